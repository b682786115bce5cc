"""Merge a generated glossary page by row and cell, with the rules that apply to its glossary.

Git gives a driver only the versions of one file, so the page cannot be rendered from the merged glossary.
"""

import re
from html import unescape
from itertools import groupby

from docurator.store.core.text import normalize_name, split_lines
from docurator.store.merging.glossary import add_counts
from docurator.store.merging.outline import Node, nest_nodes
from docurator.store.merging.text_merge import TextMerger, UnsupportedMergeError, Versions
from docurator.store.merging.tree_merge import TreeMerger
from docurator.store.sources.glossary.page import is_foreign

_ROW = re.compile(r'<tr class="(\w+)" data-section="([^"]*)">((?:<td.*?</td>){9})</tr>\r?\n')
_EMPTY_CELL = '<td class="none">—</td>'
_NOTE = re.compile(r"<small>(.*?[:：]).*?</small>")
_DATE_COLUMN, _COUNT_COLUMN = 6, 7
type _Cells = list[str]


def _parse_row(line: str) -> tuple[str, str, _Cells]:
    """Return the status class, the section and the HTML in each cell."""
    if not (match := _ROW.fullmatch(line)):
        raise UnsupportedMergeError("the page has a row that docurator did not generate")
    return match[1], match[2], re.findall("<td>(.*?)</td>", match[3].replace(_EMPTY_CELL, "<td></td>"))


def _render_row(status: str, section: str, cells: _Cells, newline: str) -> str:
    html = "".join(
        f"<td>{cell}</td>" if cell or index in (_DATE_COLUMN, _COUNT_COLUMN) else _EMPTY_CELL
        for index, cell in enumerate(cells)
    )
    return f'<tr class="{status}" data-section="{section}">{html}</tr>{newline}'


def _split_page(text: str) -> tuple[str, list[str], str]:
    """Return the text before the rows, the rows, and the text after them."""
    match = re.fullmatch(r"(?s)(.*?<tbody>\r?\n)(.*?)(</tbody>.*)", text)
    if text and (not match or is_foreign(text.encode())):
        raise UnsupportedMergeError("docurator did not generate the page")
    return (match[1], split_lines(match[2]), match[3]) if match else ("", [], "")


def _merge_cell(cells: Versions[str]) -> str | None:
    """Merge a cell's text and each of its labelled notes. Return None if one has two new values."""
    fields = [
        {"": _NOTE.sub("", cell), **{note[1]: note[0] for note in _NOTE.finditer(cell)}} for cell in cells
    ]
    # The page lists the words to avoid before the other notes.
    labels = sorted(
        {label for side in fields for label in side}, key=lambda label: (bool(label), label[:1] not in "A避")
    )
    values = [Versions(*(side.get(label, "") for side in fields)) for label in labels]
    return (
        None if any(map(Versions.has_two_changes, values)) else "".join(map(Versions.select_changed, values))
    )


def _build_outline(rows: list[tuple[str, str, _Cells]], counts: dict[str, int], newline: str) -> Node:
    nodes = []
    for section, section_rows in groupby(rows, key=lambda row: row[1]):
        nodes.append(Node("heading", f"heading {section}", sort_key=unescape(section), level=1))
        for status, _, cells in section_rows:
            if cells[_COUNT_COLUMN] and cells[0] in counts:
                cells[_COUNT_COLUMN] = str(counts[cells[0]])
            name, text = unescape(cells[0]), _render_row(status, section, cells, newline)
            nodes.append(Node("term", f"term {normalize_name(name)}", text, sort_key=name))
    return nest_nodes(nodes)


def _merge_counts(rows: list[list[tuple[str, str, _Cells]]]) -> dict[str, int]:
    base, ours, theirs = ({cells[0]: int(cells[_COUNT_COLUMN] or 0) for _, _, cells in side} for side in rows)
    names = [[cells[0] for _, _, cells in side] for side in rows]
    repeated_names = {name for side in names for name, group in groupby(sorted(side)) if len([*group]) > 1}
    sums = {
        name: add_counts(base.get(name), ours[name], theirs[name]) for name in ours.keys() & theirs.keys()
    }
    return {name: count for name, count in (ours | theirs | sums).items() if name not in repeated_names}


def merge_page(texts: Versions[str], newline: str, text_merger: TextMerger) -> str:
    def merge_row(_: str, lines: Versions[str]) -> str:
        ours, theirs = _parse_row(lines.ours), _parse_row(lines.theirs)
        base = _parse_row(lines.base) if lines.base else ("", "", ["\0"] * len(ours[2]))
        columns = [Versions(*column) for column in zip(base[2], ours[2], theirs[2], strict=True)]
        cells = [
            max(column[1:]) if index == _DATE_COLUMN else _merge_cell(column)
            for index, column in enumerate(columns)
        ]
        if None in cells:
            return text_merger.mark_conflict(unescape(ours[2][0]), lines)
        status, section = (Versions(base[i], ours[i], theirs[i]).select_changed() for i in (0, 1))
        return _render_row(str(status), str(section), [cell or "" for cell in cells], newline)

    heads, row_lines, tails = zip(*map(_split_page, texts), strict=True)
    rows = [[*map(_parse_row, lines)] for lines in row_lines]
    counts = _merge_counts(rows)
    roots = Versions(*(_build_outline(side, counts, newline) for side in rows))
    body = TreeMerger(text_merger, merge_row).merge_outlines(roots).render_text()
    return text_merger.merge_texts(Versions(*heads)) + body + text_merger.merge_texts(Versions(*tails))
