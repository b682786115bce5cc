"""Render table rows with the outer pipes, spacing and column padding of the existing rows."""

import re

lazy from wcwidth import wcswidth

from docurator.store.markdown.document import Block, Document

_PIPE = re.compile(r"(?<!\\)\|")
_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)


def escape_cell(text: str) -> str:
    return text.strip().replace("|", "\\|").replace("\n", "<br>")


def unescape_cell(cell: str) -> str:
    """Return the text of an element of `Block.cells`, whose pipes the parser has already unescaped."""
    return _BREAK_TAG.sub("\n", cell).strip()


def _measure_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return max(wcswidth(text), 0)


def _split_row(line: str) -> tuple[str, list[str], str]:
    """Return the text before the first cell, the padded cells, and the text after the last cell."""
    parts = _PIPE.split(line)
    prefix = parts.pop(0) + "|" if len(parts) > 1 and not parts[0].strip(" \t>") else ""
    suffix = "|" + parts.pop() if len(parts) > 1 and not parts[-1].strip() else ""
    return prefix, parts, suffix


def split_source_cells(line: str) -> list[str]:
    """Return the source of each cell in `line`, including excess cells, which the parser drops."""
    return [cell.strip() for cell in _split_row(line)[1]]


def _infer_column_widths(document: Document, table: Block) -> list[int]:
    """Return the width that most rows are padded to for each column, or 0 for an unpadded column."""
    rows = [_split_row(document.lines[row.start])[1] for row in table.children[:1] + table.children[1:][-20:]]
    widths = []
    for column in range(len(rows[0])):
        cells = [row[column] for row in rows if column < len(row)]
        cell_widths = [_measure_width(cell) for cell in cells]
        common_width = max(cell_widths, key=cell_widths.count)
        is_padded = any(
            cell.endswith("  ") and cell_width == common_width
            for cell, cell_width in zip(cells, cell_widths, strict=True)
        )
        widths.append(
            common_width if is_padded and cell_widths.count(common_width) * 2 > len(cell_widths) else 0
        )
    return widths


def _pad_cell(text: str, padding: str, width: int) -> str:
    cell = padding + text + (padding or " " * text.endswith("\\")) if text else " "
    return cell + " " * (width - _measure_width(cell))


def _infer_padding(cells: list[str]) -> str:
    return " " if any(cell != cell.strip() for cell in cells) else ""


def render_new_row(document: Document, table: Block, values: list[str]) -> str:
    """Return a source line for `table`. `values` has one unescaped value per column."""
    prefix, cells, suffix = _split_row(document.lines[table.children[-1].start])
    widths = _infer_column_widths(document, table)
    values = values + [""] * (len(widths) - len(values))
    row = "|".join(
        _pad_cell(escape_cell(value), _infer_padding(cells), width)
        for value, width in zip(values, widths, strict=True)
    )
    row = row if prefix else row.lstrip()
    return prefix + (row + suffix.rstrip() if suffix else row.rstrip())


def render_changed_row(document: Document, table: Block, row: Block, values: dict[int, str]) -> str:
    """Return the source line of `row` with `values` set by column index. Other cells are unchanged."""
    prefix, cells, suffix = _split_row(document.lines[row.start])
    widths, padding = _infer_column_widths(document, table), _infer_padding(cells)
    cells += [" "] * (max(values, default=0) + 1 - len(cells))
    for column, value in values.items():
        cells[column] = _pad_cell(escape_cell(value), padding, widths[column])
    line = "|".join(cells)
    return prefix + (line if prefix else line.lstrip()) + suffix
