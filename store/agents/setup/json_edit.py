"""Edit a JSON settings file with text splices, preserving its formatting and comments."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_STRING_PATTERN = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT_PATTERN = r"//[^\n]*|/\*.*?\*/"
_TOKEN_PATTERN = re.compile(
    rf"{_STRING_PATTERN}|{_COMMENT_PATTERN}|[{{}}\[\]:,]|[^\s{{}}\[\]:,\ufeff/]+", re.DOTALL
)


class _Node(NamedTuple):
    """A JSON value at offsets `start` to `end`. For an object member, `member_start` is its key's offset."""

    key: str
    member_start: int
    start: int
    end: int
    members: list[_Node]


def parse_jsonc(text: str) -> Any:
    """Parse JSON with optional comments and trailing commas. Raise `ValueError` if it is invalid."""

    def mask_match(match: re.Match[str]) -> str:
        return match[0] if match[0][0] == '"' else re.sub(r"[^\n]", " ", match[0])

    uncommented_text = re.sub(
        rf"{_STRING_PATTERN}|{_COMMENT_PATTERN}|^\ufeff", mask_match, text, flags=re.DOTALL
    )
    return json.loads(re.sub(rf"{_STRING_PATTERN}|,(?=\s*[}}\]])", mask_match, uncommented_text))


def _parse_tree(text: str) -> _Node:
    tokens = [token for token in _TOKEN_PATTERN.finditer(text) if token[0] not in ",:" and token[0][0] != "/"]
    tokens.reverse()

    def parse_node(has_key: bool) -> _Node:
        first_token = tokens.pop()
        value_token = tokens.pop() if has_key else first_token
        members, end = [], value_token.end()
        if value_token[0] in ("{", "["):
            while tokens[-1][0] not in ("}", "]"):
                members.append(parse_node(value_token[0] == "{"))
            end = tokens.pop().end()
        return _Node(
            json.loads(first_token[0]) if has_key else "",
            first_token.start(),
            value_token.start(),
            end,
            members,
        )

    return parse_node(False)


def _find_node_path(text: str, keys: tuple[str, ...]) -> list[_Node]:
    """Return the nodes from the root along `keys`, stopping at the first missing key."""
    node_path = [_parse_tree(text)]
    for key in keys:
        if text[node_path[-1].start] != "{":
            raise ValueError(f"the parent of `{key}` is not an object")
        matches = [member for member in node_path[-1].members if member.key == key]
        if not matches:
            break
        node_path.append(matches[-1])
    return node_path


def _get_indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _append_member(text: str, parent: _Node, key: str, value: Any) -> str:
    root = _parse_tree(text)
    indent_unit = (_get_indent(text, root.members[0].member_start) if root.members else "") or "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    outer_indent = newline + _get_indent(text, parent.start)
    inner_indent = outer_indent + indent_unit
    member = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=indent_unit).replace(
        "\n", inner_indent
    )
    if parent.members:
        offset = parent.members[-1].end
        return f"{text[:offset]},{inner_indent}{member}{text[offset:]}"
    return text[: parent.end - 1].rstrip() + inner_indent + member + outer_indent + text[parent.end - 1 :]


def add_value(
    text: str, keys: tuple[str, ...], value: Any, is_managed: Callable[[Any], bool] | None = None
) -> str:
    """Return `text` with `value` set at the path `keys`, unless that path is already set.

    With `is_managed`, append `value` to the list at `keys` unless an item satisfies `is_managed`.
    """
    node_path = _find_node_path(text, keys)
    missing_keys = keys[len(node_path) - 1 :]
    if missing_keys:
        value = [value] if is_managed else value
        for key in reversed(missing_keys[1:]):
            value = {key: value}
        return _append_member(text, node_path[-1], missing_keys[0], value)
    if is_managed is None:
        return text
    items = parse_jsonc(text[node_path[-1].start : node_path[-1].end])
    if not isinstance(items, list):
        raise ValueError(f"`{'.'.join(keys)}` is not a list")
    return text if any(map(is_managed, items)) else _append_member(text, node_path[-1], "", value)


def remove_values(text: str, is_managed: Callable[[Any], bool]) -> str:
    """Remove each value that satisfies `is_managed`, and each object or list that this leaves empty."""

    def is_removable(node: _Node) -> bool:
        source = text[node.start : node.end]
        if is_managed(parse_jsonc(source)):
            return True
        # A hook group is a `hooks` list plus a `matcher`; the `matcher` alone has no effect.
        members = [member for member in node.members if member.key != "matcher"]
        has_no_comments = not any(token[0][0] == "/" for token in _TOKEN_PATTERN.finditer(source))
        return bool(members) and has_no_comments and all(map(is_removable, members))

    def find_removable_span(parent: _Node) -> tuple[int, int] | None:
        for index, node in enumerate(parent.members):
            if is_removable(node):
                if index and not text[parent.members[index - 1].end : node.member_start].strip(", \t\r\n"):
                    return parent.members[index - 1].end, node.end
                start = len(text[: node.member_start].rstrip())
                comma = re.match(r"\s*,", text[node.end :])
                return start, node.end + (comma.end() if comma else 0)
            if span := find_removable_span(node):
                return span
        return None

    while span := find_removable_span(_parse_tree(text)):
        text = text[: span[0]] + text[span[1] :]
    return text
