"""Parse front matter into flat string fields with line ranges. It is never reserialized as YAML."""

import re
from typing import NamedTuple
lazy import json

lazy import yaml

from docurator.store.core import limits
from docurator.store.markdown.source import Splice

_KEY_LINE = re.compile(r"(\s*)([\w.-]+)\s*[:：]\s*(.*)")
_VALUE = re.compile(r"""(\s*["']?[\w.-]+["']?\s*[:：][ \t]*)(["']?)(.*?)(\s+#.*|\s*)$""")
_PLAIN_SCALAR = re.compile(r"\w[\w ./-]*")


class Field(NamedTuple):
    value: str
    line: int  # 0-based
    end: int  # exclusive
    items: tuple[str, ...] = ()


class FrontMatter(NamedTuple):
    """Parsed front matter. `fields` has dotted keys, such as `metadata.verify`.

    `end` is the first line of the body, or 0 without front matter. If the YAML is invalid, `error` describes
    why and `fields` has the result of a lenient line-based parse.
    """

    fields: dict[str, Field]
    end: int = 0
    error: str = ""
    error_line: int = 0

    def get(self, *keys: str) -> str:
        return next((self.fields[key].value for key in keys if key in self.fields), "")


def read_front_matter(lines: list[str]) -> FrontMatter:
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[start].rstrip() != "---":
        return FrontMatter({})
    closing_index = next(
        (index for index in range(start + 1, len(lines)) if lines[index].rstrip() in ("---", "...")), None
    )
    yaml_lines = lines[start + 1 : closing_index]
    first_line = next((line for line in yaml_lines if line.strip() and not line.startswith("#")), "")
    if first_line and not _KEY_LINE.match(first_line.replace('"', "")):
        return FrontMatter({})
    if closing_index is None:
        return FrontMatter(
            {}, 0, "the front matter is never closed with ---" if first_line else "", start + 1
        )
    if not first_line and any(yaml_lines):
        return FrontMatter({})
    text = "\n".join(yaml_lines)
    if len(text) > limits.FRONT_MATTER_BYTES:
        message = f"the front matter is over the limit of {limits.FRONT_MATTER_BYTES:,} characters"
        return FrontMatter({}, closing_index + 1, message, start + 1)
    try:
        return FrontMatter(_parse_yaml_fields(text, start + 1), closing_index + 1)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        message = f"the front matter is not valid YAML ({getattr(error, 'problem', error)})"
        line = min(start + 2 + (mark.line if mark else 0), closing_index)
        return FrontMatter(_parse_fields_by_line(yaml_lines, start + 1), closing_index + 1, message, line)


def _parse_yaml_fields(text: str, offset: int) -> dict[str, Field]:
    """Build fields from YAML parser events, so that values remain strings and aliases are not expanded."""
    fields: dict[str, Field] = {}
    items: dict[str, list[str]] = {}
    keys: list[str | None] = []  # for each open mapping, the key whose value is being parsed
    sequence_depth = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        if len(keys) + sequence_depth > limits.NESTING:
            raise yaml.YAMLError(f"nested deeper than {limits.NESTING} levels")
        name = ".".join(key or "" for key in keys)
        is_scalar = isinstance(event, yaml.ScalarEvent | yaml.AliasEvent)
        if isinstance(event, yaml.SequenceStartEvent) or (
            sequence_depth and isinstance(event, yaml.MappingStartEvent)
        ):
            sequence_depth += 1
        elif isinstance(event, yaml.MappingStartEvent):
            keys.append(None)
        elif sequence_depth and isinstance(event, yaml.CollectionEndEvent):
            sequence_depth -= 1
            if keys and not sequence_depth:
                keys[-1] = None
        elif isinstance(event, yaml.MappingEndEvent):
            keys[-2:] = [None] * (len(keys) - 1 > 0)
        elif is_scalar and keys and event.start_mark and event.end_mark:
            value = getattr(event, "value", "").strip()
            if keys[-1] is None and not sequence_depth:
                keys[-1] = value
                line = offset + event.start_mark.line
                fields[name + value] = Field("", line, line + 1)
            elif name in fields:
                field = fields[name]
                end = max(field.line + 1, offset + event.end_mark.line + (event.end_mark.column > 0))
                fields[name] = Field(value, field.line, end)
                if sequence_depth:
                    items.setdefault(name, []).append(value)
                else:
                    keys[-1] = None
    for name, values in items.items():
        fields[name] = fields[name]._replace(value=", ".join(values), items=tuple(values))
    return fields


def _parse_fields_by_line(lines: list[str], offset: int) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    parent_key = last_key = ""
    for index, line in enumerate(lines, offset):
        match = _KEY_LINE.match(line)
        if match and (not match[1] or (parent_key and not fields[parent_key].value)):
            last_key = f"{parent_key}.{match[2]}" if match[1] else match[2]
            parent_key = parent_key if match[1] else last_key
            value = match[3].strip()
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            fields[last_key] = Field(value[1:-1] if is_quoted else value, index, index + 1)
        elif last_key and line.strip():
            field = fields[last_key]
            value = "" if field.value.rstrip("+-") in ("|", ">") else field.value
            fields[last_key] = Field(f"{value} {line.strip()}".strip(), field.line, index + 1)
    return fields


def format_yaml_scalar(value: str, quote: str = "") -> str:
    """Format `value` as a single-line YAML scalar, using `quote` if that style can represent it."""
    if not quote and _PLAIN_SCALAR.fullmatch(value):
        return value
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    return json.dumps(value, ensure_ascii=False)


def set_field(lines: list[str], front_matter: FrontMatter, key: str, value: str) -> Splice:
    """Return a splice that sets `key` to `value`, preserving the field's quotes and comment.

    A missing key is appended as a top-level field.
    """
    field = front_matter.fields.get(key)
    match = _VALUE.match(lines[field.line]) if field else None
    if not field or not match:
        return Splice(front_matter.end - 1, front_matter.end - 1, [f"{key}: {format_yaml_scalar(value)}"])
    prefix = match[1] if match[1][-1] in " \t：" else match[1] + " "
    comment = "" if "#" in field.value else match[4]
    return Splice(field.line, field.end, [prefix + format_yaml_scalar(value, match[2]) + comment])
