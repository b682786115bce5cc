"""Add an entry to a single-file log, in the format of its newest entry and in its sort order."""

import re
from itertools import pairwise

from docurator.store.core.status import format_status_like
from docurator.store.markdown.document import Block, Document, parse_document
from docurator.store.markdown.source import Splice, find_text_column
from docurator.store.markdown.tables import render_new_row
from docurator.store.sources.decisions import escaping, log, rows
from docurator.store.sources.decisions.entry import DecisionSource, trim_entry_end
from docurator.store.sources.decisions.entry_template import NewDecision, make_next_list_marker, render_entry
from docurator.store.sources.decisions.fields import map_leaf_blocks
from docurator.store.sources.decisions.label_parser import detect_language, get_label
from docurator.store.sources.decisions.titles import format_date_like, format_title_like, split_title

_DEFAULT_TEMPLATE = b"## 2000-01-01 \xe2\x80\x94 Title\n\nReason.\n"
_NEWEST_FIRST_PATTERN = re.compile(
    r"(?i)(newest|latest|most recent)( \w+)? (first|on top|at the top)|reverse.chron"
    r"|倒序|最新.{0,4}在[上最前]"
)


def _is_newest_first(document: Document, entries: list[DecisionSource]) -> bool:
    """Return whether `entries` are in descending order, by number, else date, else the introduction."""
    numbers = [
        [int(part) for part in re.findall(r"\d+", s.decision.id)] for s in entries if s.decision.number
    ]
    dates = [entry.decision.date for entry in entries if entry.decision.date]
    number_order = sum((a > b) - (a < b) for a, b in pairwise(numbers))
    date_order = sum((a > b) - (a < b) for a, b in pairwise(dates))
    return (
        number_order
        or date_order
        or bool(_NEWEST_FIRST_PATTERN.search(document.get_text(0, entries[0].title_line)))
    ) > 0


def select_template(
    document: Document, entries: list[DecisionSource]
) -> tuple[DecisionSource, DecisionSource, bool]:
    """Return the template entry, the entry adjacent to a new one, and whether to insert above it."""
    entries = [entry for entry in entries if not entry.context.status] or entries
    formats = [entry.format for entry in entries]
    dominant_format = max(("heading", "row", "bullet", "record"), key=formats.count)
    entries = [entry for entry in entries if entry.format == dominant_format]
    is_newest_first = _is_newest_first(document, entries)
    newest_entries = entries if is_newest_first else entries[::-1]
    candidates = [entry for entry in newest_entries if entry.decision.number] or newest_entries
    return (
        next((s for s in candidates[:5] if s.decision.status == "active" and s.title.text), candidates[0]),
        newest_entries[0],
        is_newest_first,
    )


def render_row(
    document: Document, table: Block, template: DecisionSource | None, new_decision: NewDecision
) -> str:
    """Return `new_decision` as a row of `table`.

    Values without a column go into the reason cell or, if there is none, the title cell.
    """
    columns_by_role, header = rows.map_columns(table), table.children[0].cells
    sample_values, language = template.values if template else {}, detect_language(header, "")
    number = split_title(sample_values.get("number", "1"))
    values = {
        "number": format_title_like(number, "", new_decision.id, new_decision.date)
        if number.id
        else new_decision.id,
        "date": format_date_like(sample_values.get("date", ""), new_decision.date),
        "status": format_status_like(sample_values.get("status", ""), "active", language),
        "decision": new_decision.title,
        "title": format_title_like(template.title, new_decision.title, new_decision.id, new_decision.date)
        if template
        else new_decision.title,
        "supersedes": new_decision.supersedes,
    }
    cells = ["—"] * len(header)
    for role, value in values.items():
        if role in columns_by_role and value:
            cells[columns_by_role[role]] = value
    extra_lines = [escaping.escape_inline(line) for line in new_decision.why.split("\n") if line.strip()]
    if new_decision.supersedes and "supersedes" not in columns_by_role:
        extra_lines = [
            *(extra_lines or ["—"]),
            f"{get_label('supersedes', language)}: {new_decision.supersedes}",
        ]
    column = next(
        columns_by_role[role]
        for role in ("why", "context", "other", "decision", "title")
        if role in columns_by_role
    )
    if extra_lines:
        cells[column] = "\n".join([cells[column]] * (column == columns_by_role["title"]) + extra_lines)
    return render_new_row(document, table, cells)


def _detect_entry_separator(
    document: Document, entries: list[DecisionSource], adjacent_entry: DecisionSource, is_newest_first: bool
) -> list[str]:
    """Return the lines that separate two entries: none, a blank line or a thematic break."""
    index = entries.index(adjacent_entry)
    pair = entries[index : index + 2] if is_newest_first else entries[max(index - 1, 0) : index + 1]
    separator_lines = document.lines[pair[0].decision.end : pair[-1].decision.line - 1]
    thematic_break = next(
        (line for line in separator_lines if re.fullmatch(r"\s*([-*_])\1\1+\s*", line)), None
    )
    if thematic_break:
        return ["", thematic_break, *[""] * (separator_lines[-1] != thematic_break)]
    return [""] * (
        bool(separator_lines)
        or adjacent_entry.format != "bullet"
        or not find_text_column(document.lines[adjacent_entry.decision.line - 1])
    )


def _insert_first_entry(document: Document, new_decision: NewDecision) -> Splice:
    for table in document.blocks:
        if table.kind == "table" and rows.map_columns(table):
            return Splice(
                table.end, table.end, [render_row(document, table, None, new_decision._replace(id="1"))]
            )
    template_document = parse_document("", _DEFAULT_TEMPLATE)
    line_index = len(document.lines)
    lines = render_entry(template_document, log.locate_entries(template_document)[0], new_decision)
    return Splice(line_index, line_index, [""] * bool(line_index and document.lines[-1].strip()) + lines)


def insert_entry(document: Document, entries: list[DecisionSource], new_decision: NewDecision) -> Splice:
    if not entries:
        return _insert_first_entry(document, new_decision)
    template, adjacent_entry, is_newest_first = select_template(document, entries)
    line_index = adjacent_entry.decision.line - 1 if is_newest_first else adjacent_entry.decision.end
    if adjacent_entry.table:
        line_index = line_index if is_newest_first else max(line_index, adjacent_entry.table.end)
        return Splice(
            line_index,
            line_index,
            [
                render_row(
                    document,
                    adjacent_entry.table,
                    template if template.table is adjacent_entry.table else adjacent_entry,
                    new_decision,
                )
            ],
        )
    lines, separator_lines = (
        render_entry(document, template, new_decision),
        _detect_entry_separator(document, entries, adjacent_entry, is_newest_first),
    )
    date_block = adjacent_entry.context.date_block
    if date_block and (title := split_title(date_block.leading_text)).get_span_text(
        title.date_span
    ) != format_date_like(date_block.leading_text, new_decision.date):
        date_title = format_title_like(title, "", "", new_decision.date)
        if date_block.kind == "item":
            lines = [make_next_list_marker(document.lines[date_block.start]) + date_title, *lines]
            line_index = date_block.start if is_newest_first else date_block.end
        else:
            lines = [
                f"{'#' * date_block.level} {date_title}",
                *[""] * (date_block.end not in map_leaf_blocks(document)),
                *lines,
            ]
            line_index, separator_lines = (
                date_block.start if is_newest_first else _find_section_end(document, date_block),
                separator_lines or [""],
            )
    if is_newest_first:
        return Splice(line_index, line_index, lines + separator_lines)
    needs_blank_line = line_index < len(document.lines) and document.lines[line_index].strip()
    return Splice(
        line_index, line_index, separator_lines + lines + [""] * bool(needs_blank_line and separator_lines)
    )


def _find_section_end(document: Document, heading: Block) -> int:
    heading_lines = (
        block.start
        for block in document.blocks
        if block.start > heading.start and 0 < block.level <= heading.level
    )
    return trim_entry_end(document, heading.start, next(heading_lines, len(document.lines)))
