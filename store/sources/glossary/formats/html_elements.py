"""Match HTML elements in a glossary, and find the columns of its HTML tables."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.core.text import collapse_whitespace
from docurator.store.sources.glossary import keywords
from docurator.store.sources.glossary.formats.tables import infer_columns

_CODE_SPAN_OR_TAG = re.compile(r"(?i)(`[^`\n]{1,200}`)|</?(?!br\b)[a-z][^<>]*>")
_PERMALINK = re.compile(r"(?i)<a\b[^<>]*>\s*[#¶🔗]\s*</a>")
_MAX_HEADER_WORDS = 3
_DEFAULT_FIELDS: tuple[str, ...] = ("name", "definition")
_READ_FIELDS = (*_DEFAULT_FIELDS, "aliases")


class TableBody(NamedTuple):
    """The offsets of a table's rows after its header, and one of `_READ_FIELDS` or "" for each cell."""

    start: int
    end: int
    fields: tuple[str, ...]


def build_element_pattern(tag: str, group: str = "") -> str:
    """Return a pattern for one `tag` element. It stops at the next such tag, so matching is linear."""
    content = rf"(?:(?!</?(?:{tag})\b).)*+"
    return rf"<(?:{tag})\b[^<>]*>{f'(?P<{group}>{content})' if group else content}</(?:{tag})>"


_CELL_PATTERN = "(?is)" + build_element_pattern("t[dh]", "cell")


def find_cell(row: re.Match[str], fields: tuple[str, ...], field: str) -> re.Match[str] | None:
    """Return the cell of `field` in `row`, with its content as the group "cell", or None if it has none."""
    cells = re.compile(_CELL_PATTERN).finditer(row.string, *row.span())
    return next((cell for name, cell in zip(fields, cells, strict=False) if name == field), None)


def build_row_pattern(fields: tuple[str, ...]) -> str:
    name_index, body_index = fields.index("name"), fields.index("definition")
    cell = rf"(?:\s*{build_element_pattern('t[dh]')})"
    return (
        rf"<tr\b[^<>]*>{cell}{{{name_index}}}\s*{build_element_pattern('t[dh]', 'name')}"
        rf"{cell}{{{body_index - name_index - 1}}}\s*{build_element_pattern('td', 'body')}{cell}*\s*</tr>"
    )


def decode_html(source: str) -> str:
    """Return the text of `source`, with code as Markdown code spans and line breaks as `<br>`."""
    source = re.sub(r"(?i)</(?:p|li|dd)>", " ", _PERMALINK.sub("", source).replace("</br>", "<br>"))
    text = _CODE_SPAN_OR_TAG.sub(
        lambda match: match[1] or "`" * (match[0].lower() in ("<code>", "</code>")), source
    )
    return collapse_whitespace(html.unescape(text))


def _is_header(row_source: str, cells: list[str]) -> bool:
    """Return whether a table's first row is a header, which can also consist of `td` cells."""
    fields = {keywords.resolve_column_field(cell) for cell in cells if len(cell.split()) <= _MAX_HEADER_WORDS}
    return "<td" not in row_source.lower() or {"name", "definition"} <= fields


def iter_table_bodies(text: str) -> Iterator[TableBody]:
    row_pattern = re.compile(build_element_pattern("tr"), re.IGNORECASE | re.DOTALL)
    for table in re.finditer(r"(?is)<table\b(?:(?!</?table\b).)*+", text):
        rows = [
            (row, cells)
            for row in row_pattern.finditer(text, *table.span())
            if (cells := [decode_html(cell) for cell in re.findall(_CELL_PATTERN, row[0])])
        ]
        start, fields = table.start(), _DEFAULT_FIELDS
        if rows and (_is_header(rows[0][0][0], rows[0][1]) or "<thead" in text[start : rows[0][0].start()]):
            start, columns = rows[0][0].end(), infer_columns(rows[0][1], [cells for _, cells in rows[1:]])
            if "definition" in columns[columns.index("name") :]:
                fields = tuple(field if field in _READ_FIELDS else "" for field in columns)
        yield TableBody(start, table.end(), fields)
