"""Reversibly escape text so that it cannot start a Markdown block or absorb the next one."""

import re

from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.glossary.keywords import resolve_field_name

_PUNCTUATION = r"!-/:-@\[-`{-~"
_BREAK_TAG = re.compile(r"(?i)<br ?/?>")
_FIRST_PUNCTUATION = re.compile(rf"^([^{_PUNCTUATION}]*)(?=[{_PUNCTUATION}])")
_FIRST_ESCAPE = re.compile(rf"^([^{_PUNCTUATION}]*)\\(?=[{_PUNCTUATION}])")
_BLOCK_START = re.compile(rf"[{_PUNCTUATION}]|\d+[.)]|[^{_PUNCTUATION}]{{1,30}}:")
_INLINE_LABEL = re.compile(r"(?<![^\s>])(\\*)(\*\*|[_*])([^\s*_:：][^*_:：\n]{0,30})(?:\2[:：]|[:：]\2)")


def escape_text(text: str, *, single_line: bool = True, escape_start: bool = False) -> str:
    """Escape `text` for use as a field value.

    `single_line` replaces newlines with `<br>`. `escape_start` escapes leading text that could start a block
    or be parsed as a label.
    """
    if _FIRST_ESCAPE.match(text) or (escape_start and _BLOCK_START.match(text)):
        text = _FIRST_PUNCTUATION.sub(r"\1\\", text)
    text = re.sub(r"(?i)&(?=(?:amp;)*lt;br ?/?>)", "&amp;", text)
    text = _BREAK_TAG.sub(lambda match: "&lt;" + match[0][1:], text)
    text = _INLINE_LABEL.sub(
        lambda match: "\\" + match[0] if resolve_field_name(match[3]) else match[0], text
    )
    return text.replace("\n", "<br>") if single_line else text


def unescape_text(text: str) -> str:
    if "<" in text:
        text = _BREAK_TAG.sub("\n", text)
    if "&" in text:
        text = re.sub(r"(?i)&(?:lt;(?=br ?/?>)|amp;(?=(?:amp;)*lt;br ?/?>))", _decode_entity, text)
    if "\\" in text:
        text = _INLINE_LABEL.sub(
            lambda match: match[0][1:] if match[1] and resolve_field_name(match[3]) else match[0], text
        )
        text = _FIRST_ESCAPE.sub(r"\1", text)
    return text.strip()


def _decode_entity(match: re.Match[str]) -> str:
    return "<" if match[0].lower() == "&lt;" else "&"


def split_inline_fields(text: str) -> tuple[str, dict[str, str]]:
    """Split `text`, such as "Words. _Boundary_: More.", into a definition and its inline fields.

    If a field occurs twice, return `text` unsplit and no fields.
    """
    if ":" not in text and "：" not in text:
        return text, {}
    label_matches = [
        match for match in _INLINE_LABEL.finditer(text) if not match[1] and resolve_field_name(match[3])
    ]
    ends = [match.start() for match in label_matches] + [len(text)]
    inline_fields = {
        resolve_field_name(match[3]): text[match.end() : end].strip()
        for match, end in zip(label_matches, ends[1:], strict=True)
    }
    if len(inline_fields) < len(label_matches) or "definition" in inline_fields:
        return text, {}
    return text[: ends[0]].rstrip(), inline_fields


def escape_name(name: str, prefix: str = "", precedes_definition: bool = False) -> str:
    """Escape `name` so that, written after `prefix`, it parses back to the same plain text.

    If `precedes_definition` is true, the definition follows on the same line, so separators are escaped too.
    """
    if prefix.endswith("`"):
        return name
    if extract_plain_text(name) != name or re.search(r"^\W|^_|^\d+[.)]|[*`\[{]|[\\_]$| #+$", name):
        name = re.sub(r"[\\`*_\[\]<&~#{]|^[-+>:=|!]|(?<=\d)[.)](?= |$)", r"\\\g<0>", name)
    if precedes_definition:
        separators = r":$|(?<= )-$|\.$" if prefix.endswith(("*", "_")) else r":|(?<= )-|\.$"
        name = re.sub(rf"(?<!^\\)(?:{separators})", r"\\\g<0>", name)
    return name
