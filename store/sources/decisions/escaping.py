"""Escape proposed text so that it renders the same but cannot start, end or relabel an entry."""

import re
import string

from docurator.store.core.text import collapse_whitespace
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.markdown.source import find_text_column
from docurator.store.sources.decisions.bullets import has_entry_prefix
from docurator.store.sources.decisions.fields import is_status_notice, parse_line_fields
from docurator.store.sources.decisions.label_parser import classify_label
from docurator.store.sources.decisions.titles import split_title

_CODE_SPAN_PATTERN = re.compile(r"(`[^`]+`)")
_HTML_TAG_PATTERN = re.compile(r"(?<!\\)<(?=[A-Za-z/!?])(?!https?:)")
_FENCE_PATTERN = re.compile(r"(`{3,}|~{3,})[^`]*")
_BLOCK_START_PATTERN = re.compile(r"#{1,6}(\s|$)|```|~~~|<|\[.*\]:|[:~](\s|$)|[-=_*|:\s]+$")


def _escape_first_character(text: str) -> str:
    """Return `text` with its start escaped, so that it renders the same but matches no line prefix."""
    if text[0] == "\\":
        return text
    if text[0] in string.punctuation and text[:2] != "**" and not _CODE_SPAN_PATTERN.match(text):
        return "\\" + text
    return f"&#{ord(text[0])};{text[1:]}" if text[0].isalnum() else "<!-- -->" + text


def escape_title(title: str) -> str:
    """Escape all of `title` except code spans, so that no part parses as markup, number, date or status."""
    parts = _CODE_SPAN_PATTERN.split(title) if "``" not in title else [title]
    expected_text = collapse_whitespace(
        "".join(part[1:-1] if index % 2 else part for index, part in enumerate(parts))
    )
    text = title
    if extract_plain_text(title) != expected_text or re.search(
        r"^[#<>*+~-]|^\d+[.)] |[#*\\]$|\*\*|~~|``|<br|\]:", title
    ):
        text = "".join(
            part if index % 2 else re.sub(r"([\\`*_\[\]<>&~#])", r"\\\1", part)
            for index, part in enumerate(parts)
        )
    text = _escape_labels(text)
    if split_title(text).start or classify_label(text) or find_text_column(text):
        text = _escape_first_character(text)
    if split_title(text).end < len(text):
        text = re.sub(r"(?<=\s)[—–·|-](?=\s[^—–·|]*$)|[)）\]】}]$", lambda match: f"&#{ord(match[0])};", text)
    return re.sub(r"\\?([:：])$", lambda match: f"&#{ord(match[1])};", text)


def _escape_labels(text: str) -> str:
    """Escape labels such as `Status: x` in `text`, so that they do not parse as fields of the entry."""
    while fields := parse_line_fields(text)[:1] or parse_line_fields(text, start_column=1):
        label_index = text.index(fields[0].label, fields[0].start)
        colon_index = text.find(":", label_index, fields[0].column)
        if colon_index > 0:
            text = text[:colon_index] + "\\" + text[colon_index:]
        else:
            text = f"{text[:label_index]}&#{ord(text[label_index])};{text[label_index + 1 :]}"
    return text


def _escape_html_tags(text: str) -> str:
    """Escape `<` outside code spans, because `List<T>` and `<!--` would be parsed as HTML and hidden."""
    parts = _CODE_SPAN_PATTERN.split(text)
    return "".join(
        part if index % 2 else _HTML_TAG_PATTERN.sub(r"\\<", part) for index, part in enumerate(parts)
    )


def escape_inline(text: str) -> str:
    """Return `text` collapsed to one line and escaped for appending to other text."""
    return _escape_labels(_escape_html_tags(collapse_whitespace(text))).replace("~~", "\\~\\~")


def escape_block(text: str) -> list[str]:
    """Return the lines of `text`, keeping paragraphs, lists and closed code blocks.

    All other markup that would change the structure of the file is escaped.
    """
    lines, escaped_lines, fence_end = text.split("\n"), [], 0
    for index, line in enumerate(lines):
        if index >= fence_end and index and (fence_match := _FENCE_PATTERN.fullmatch(line)):
            closing_indexes = (
                n for n in range(index + 1, len(lines)) if lines[n].strip().startswith(fence_match[1])
            )
            closing_index = next(closing_indexes, 0)
            fence_end = closing_index + 1 if closing_index and lines[closing_index] == fence_match[1] else 0
        escaped_lines.append(
            line if index < fence_end and not line.startswith("<<<<<<< ") else _escape_line(line, index == 0)
        )
    return escaped_lines


def _escape_line(line: str, is_first_line: bool) -> str:
    line = line.strip() if is_first_line else line.rstrip()
    start = find_text_column(line)
    if is_first_line or not line[start:] or _BLOCK_START_PATTERN.match(line.lstrip()):
        line, start = line.strip(), 0
    text = _escape_labels(_escape_html_tags(line[start:]))
    if text and (
        _BLOCK_START_PATTERN.match(text) or find_text_column(text) or has_entry_prefix(split_title(text))
    ):
        text = _escape_first_character(text)
    if is_status_notice(line[:start] + text):
        text = re.sub(r"[^\W\d_]", lambda letter: _escape_first_character(letter[0]), text, count=1)
    return line[:start] + text
