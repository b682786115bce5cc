"""The table format: each term is a row, and the header maps columns to fields."""

import re

from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.tables import render_changed_row, render_new_row, split_source_cells
from docurator.store.sources.glossary import Layout, keywords
from docurator.store.sources.glossary.formats import TermCandidate, extract_name

_NON_TERM_HEADER = re.compile(r"\W*(?:date|version|file|path|document|old|wrong|instead|误用|日期|版本|文件)")
_MAX_ALIAS_CELL_LENGTH = 80
_GENERIC_DEFINITION_HEADER = re.compile(r"descri|说明|描述|説明|설명")


def parse_cells(line: str) -> list[str]:
    return [cell.replace("\\|", "|") for cell in split_source_cells(line)]


def _is_category_column(cells: list[str]) -> bool:
    """Return whether `cells` has a few recurring values, which indicates categories instead of names."""
    return len(cells) > 3 and len(set(cells)) * 2 <= len(cells)


def infer_columns(header: list[str], rows: list[list[str]]) -> list[str]:
    """Return the field name of each column.

    If `header` does not identify them, the first text column is the name and the longest is the definition.
    """
    header_fields = [keywords.resolve_column_field(cell) for cell in header]
    columns = [
        field if field not in header_fields[:index] else "" for index, field in enumerate(header_fields)
    ]
    if "name" not in columns and columns[0] in ("type", "status", "source"):
        columns[0] = ""  # the types or statuses are themselves the terms
    column_cells = [[row[index] for row in rows if index < len(row)] for index in range(len(header))]
    text_columns = [
        index
        for index, cells in enumerate(column_cells)
        if not cells or any(re.search(r"[^\W\d]", cell) for cell in cells)
    ]
    text_columns = [
        index
        for index in text_columns
        if columns[index] == "name" or not _is_category_column(column_cells[index])
    ]
    name_candidates = [
        index
        for index in text_columns
        if columns[index] in ("", "name") and normalize_name(header[index]) not in ("id", "#")
    ]
    if "name" not in columns[:3] or (
        name_candidates and not columns[name_candidates[0]] and columns.index("name") > name_candidates[0] + 1
    ):
        name_index = next(
            iter(name_candidates or [index for index in text_columns if columns[index] != "definition"]), 0
        )
        columns = [
            "name" if index == name_index else "" if field == "name" else field
            for index, field in enumerate(columns)
        ]
    if "definition" not in columns:
        unassigned_columns = [index for index, field in enumerate(columns) if not field]
        if unassigned_columns:
            columns[max(unassigned_columns, key=lambda index: sum(map(len, column_cells[index])))] = (
                "definition"
            )
    if "aliases" not in columns:
        for index, cells in enumerate(column_cells):
            is_name_list = all(len(cell) <= _MAX_ALIAS_CELL_LENGTH for cell in cells)
            if (
                not columns[index]
                and is_name_list
                and keywords.OTHER_NAME_HEADER.search(header[index].lower())
            ):
                columns[index] = "aliases"
                break
    return columns


def find_candidates(lines: list[str], table: Block, following_blocks: list[Block]) -> list[TermCandidate]:
    """Return a candidate for each row of `table`, and of `following_blocks` that continue it after a blank
    line.
    """
    row_lines = [row.start for row in table.children[1:] if "|" in lines[row.start]]
    for block in following_blocks:
        if block.kind != "paragraph" or not all(line[:1] == "|" for line in lines[block.start : block.end]):
            break
        row_lines += range(block.start, block.end)
    header, rows = (
        parse_cells(lines[table.start]),
        [parse_cells(lines[line_index]) for line_index in row_lines],
    )
    columns = infer_columns(header, rows[:50])
    if "name" not in columns or "definition" not in columns:
        return []
    name_index, definition_index = columns.index("name"), columns.index("definition")
    if (
        _NON_TERM_HEADER.match(normalize_name(header[name_index]))
        or keywords.resolve_column_field(header[0]) == "avoid"
    ):
        return []
    is_confident = keywords.resolve_column_field(header[definition_index]) == "definition" and (
        keywords.resolve_column_field(header[name_index]) == "name"
        or not _GENERIC_DEFINITION_HEADER.search(normalize_name(header[definition_index]))
    )
    base_layout = Layout(
        "table", header_line=table.start, columns=tuple(columns), fields=tuple(filter(None, columns))
    )
    layouts = {
        delimiter: base_layout._replace(name_prefix=delimiter, name_suffix=delimiter)
        for delimiter in ("**", "`", "")
    }
    candidates = []
    for line_index, cells in zip(row_lines, rows, strict=True):
        source = cells[name_index] if name_index < len(cells) else ""
        name = extract_name(source)
        is_divider = len(name) == 1 and sum(map(bool, cells)) == 1
        if name.strip("-: ") and not is_divider and cells != header:
            delimiter = next(delimiter for delimiter in layouts if source.startswith(delimiter))
            candidates.append(
                TermCandidate(name, line_index, line_index + 1, layouts[delimiter], is_confident)
            )
    return candidates or [TermCandidate("", table.end - 1, table.end, base_layout, is_confident)]


def parse_row_fields(line: str, layout: Layout) -> dict[str, str]:
    return {field: cell for field, cell in zip(layout.columns, parse_cells(line), strict=False) if field}


def render_row(
    document: Document, line_index: int, layout: Layout, field_texts: dict[str, str], is_new: bool
) -> str:
    """Return the row at `line_index` with the cells in `field_texts` replaced.

    If `is_new` is true, return a new row in the same style that contains only `field_texts`.
    """
    table = Block("table", layout.header_line, line_index + 1)
    nearby_rows = [
        row_line
        for row_line in range(max(layout.header_line + 2, line_index - 20), line_index + 1)
        if "|" in document.lines[row_line]
    ]
    table.children = [Block("row", row_line, row_line + 1) for row_line in (layout.header_line, *nearby_rows)]
    if not is_new:
        cells = {layout.columns.index(field): text for field, text in field_texts.items()}
        return render_changed_row(document, table, table.children[-1], cells)
    values = [field_texts.get(field, "") for field in layout.columns]
    row_number = parse_cells(document.lines[line_index])[0]
    if not layout.columns[0] and row_number.isdecimal():
        values[0] = str(int(row_number) + 1).zfill(len(row_number))
    return render_new_row(document, table, values)
