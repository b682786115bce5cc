"""Insert an entry into a board's log, preserving the log's format and order."""

import re

from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Block, Document, walk_blocks
from docurator.store.markdown.source import Splice
from docurator.store.markdown.tables import render_new_row
from docurator.store.sources.board.log_entries import Log, LogEntry, find_log
from docurator.store.sources.board.log_style import (
    DEFAULT_ENTRY_TEMPLATE,
    FIELD_SEPARATOR,
    LogLine,
    format_date,
    format_log_entry,
    replace_timestamp,
)
from docurator.store.sources.board.outline import find_leading_date
from docurator.store.sources.board.section_types import classify_columns

_LIST_MARKER = r"\s*(?:[-*+]|\d+[.)])\s+"
_MAX_TEMPLATE_ENTRIES = 20


def insert_log_line(document: Document, line: LogLine) -> tuple[bytes, int]:
    """Return the board's new content and the 1-based number of the line that contains the entry text."""
    log = find_log(document)
    if log is None:
        splice = _insert_log_section(document, line)
    elif not log.entries:
        splice = _insert_first_entry(document, log, line)
    elif log.newest.container.kind == "table":
        splice = _insert_table_row(document, log, log.newest.container, line)
    elif log.newest.container.kind == "heading":
        splice = _insert_under_heading(document, log, line)
    else:
        splice = _insert_adjacent_entry(document, log, line)
    data = document.apply_splices(splice)
    _validate_insertion(document, document.parse_version(data), splice)
    return data, splice.start + len("\n".join(splice.lines).rstrip().split("\n"))


def _validate_insertion(before: Document, after: Document, splice: Splice) -> None:
    """Raise UNSAFE_EDIT unless the new lines are in the log and all other lines keep their block kind."""

    def list_line_kinds(document: Document, changed_lines: range) -> list[tuple[str, str]]:
        return [
            (block.kind, document.lines[line_index])
            for block in walk_blocks(document.blocks)
            if block.text or block.cells
            for line_index in range(block.start, block.end)
            if line_index not in changed_lines
        ]

    inserted_lines, log = range(splice.start, splice.start + len(splice.lines)), find_log(after)
    is_in_log = log and any(
        entry.start < inserted_lines.stop and entry.end > inserted_lines.start for entry in log.entries
    )
    if not is_in_log or list_line_kinds(before, range(splice.start, splice.end)) != list_line_kinds(
        after, inserted_lines
    ):
        message = f"A log line cannot be added to {before.path} without changing how other lines are parsed."
        raise DocuratorError(
            "UNSAFE_EDIT", message, "Look for an unclosed code fence or comment, or add the line manually."
        )


def _insert_block(document: Document, line_index: int, lines: list[str]) -> Splice:
    """Return a splice that inserts `lines` at `line_index` as a block delimited by blank lines."""
    leading_blank = [""] if line_index and document.lines[line_index - 1].strip() else []
    trailing_blank = [""] if line_index < len(document.lines) and document.lines[line_index].strip() else []
    return Splice(line_index, line_index, leading_blank + lines + trailing_blank)


def _insert_log_section(document: Document, line: LogLine) -> Splice:
    headings = "".join(block.text for block in document.blocks if block.level)
    is_chinese = re.search(r"[\u4e00-\u9fff]", headings) and not re.search(r"[\u3040-\u30ff]", headings)
    list_markers = (
        block.marker for block in document.blocks if block.kind == "list" and block.marker in "-*+"
    )
    entry = f"{next(list_markers, '-')} {format_log_entry(line, [DEFAULT_ENTRY_TEMPLATE])}"
    return _insert_block(
        document, len(document.lines), ["## 会话日志" if is_chinese else "## Session log", "", entry]
    )


def _insert_first_entry(document: Document, log: Log, line: LogLine) -> Splice:
    """Return the splice for a log without dated entries.

    The log is empty, or contains an empty list item, a table without entries, or undated list items.
    """
    container = next((block for block in log.section.blocks if block.kind in ("list", "table")), None)
    if container and container.kind == "table" and "date" in classify_columns(container.children[0].cells):
        return _insert_table_row(document, log, container, line)
    if container is None or container.kind == "table":
        return _insert_block(
            document, log.section.end, [f"- {format_log_entry(line, [DEFAULT_ENTRY_TEMPLATE])}"]
        )
    first_item = container.children[0]
    if not first_item.children:
        return Splice(
            first_item.start,
            first_item.end,
            [
                (
                    f"{document.lines[first_item.start].rstrip()} "
                    f"{format_log_entry(line, [DEFAULT_ENTRY_TEMPLATE])}"
                )
            ],
        )
    line_index = container.start if log.newest_first else container.end
    template = (
        DEFAULT_ENTRY_TEMPLATE
        if FIELD_SEPARATOR in document.get_text(log.section.start, log.section.end)
        else "2000-01-01: text"
    )
    return Splice(
        line_index,
        line_index,
        [_get_list_marker(document, first_item.start) + format_log_entry(line, [template])],
    )


def _get_list_marker(document: Document, line_index: int, increment: int = 0) -> str:
    marker = re.match(_LIST_MARKER, document.lines[line_index] + " ")
    return re.sub(r"\d+", lambda number: str(int(number[0]) + increment), marker[0]) if marker else ""


def _insert_adjacent_entry(document: Document, log: Log, line: LogLine) -> Splice:
    """Return a splice that adds a list item or paragraph line next to the newest entry.

    Add a blank separator line if the existing entries have one.
    """
    recent_entries: list[LogEntry] = (log.entries if log.newest_first else log.entries[::-1])[
        :_MAX_TEMPLATE_ENTRIES
    ]
    newest = log.newest
    text = format_log_entry(line, [entry.text for entry in recent_entries])
    newest_pair = sorted(recent_entries[:2])
    has_blank_separator = (
        not "".join(document.lines[newest_pair[0].end : newest_pair[-1].start]).strip()
        and newest_pair[0].end < newest_pair[-1].start
    )
    if newest.container.kind == "list":
        text = _get_list_marker(document, newest.start, not log.newest_first) + text
    lines = (
        [text, ""]
        if has_blank_separator or (len(newest_pair) == 1 and newest.container.kind == "paragraph")
        else [text]
    )
    if log.newest_first:
        return Splice(newest.start, newest.start, lines)
    return Splice(newest.end, newest.end, lines[::-1])


def _insert_table_row(document: Document, log: Log, table: Block, line: LogLine) -> Splice:
    header = table.children[0].cells
    columns = {"date": 0} | classify_columns(header)
    unassigned_columns = [index for index in range(len(header)) if index not in columns.values()]
    newest_cells = next(
        (row.cells for row in table.children if log.entries and row.start == log.newest.start), header
    )
    columns.setdefault(
        "what", max(unassigned_columns, key=lambda index: len(newest_cells[index]), default=len(header) - 1)
    )
    text = line.text if "next" in columns or not line.next_step else f"{line.text}; next: {line.next_step}"
    prefix, suffix = replace_timestamp(log.newest.text if log.entries else "", line.timestamp)
    date = prefix + re.findall(r"^[`*_\])]*", suffix)[0]
    values = [""] * len(header)
    cells = {"date": date, "who": line.author, "plan": line.plan or "—", "next": line.next_step, "what": text}
    for role, value in cells.items():
        if role in columns:
            values[columns[role]] = f"{values[columns[role]]} {value}".strip()
    first_row_index = log.newest.start if log.entries else table.start + 2
    index = first_row_index if log.newest_first else table.end
    return Splice(index, index, [render_new_row(document, table, values)])


def _insert_under_heading(document: Document, log: Log, line: LogLine) -> Splice:
    """Return a splice that adds a list item under today's heading, creating the heading if necessary."""
    newest = log.newest
    text = f"{line.text}; next: {line.next_step}" if line.next_step else line.text
    text = re.sub(r"^(\d+)(?=[.)])|^(?=[#>+~<|=]|[-*_](?:[-*_ ]|$)|```|\[[ xX]\]|\[.*\]:)", r"\1\\", text)
    lists = [
        block
        for block in log.section.blocks
        if block.kind == "list" and newest.start < block.start < newest.end
    ]
    bullet = (
        _get_list_marker(document, lists[-1].start) if lists and lists[-1].marker in "-*+" else "- "
    ) + text
    if newest.day == format_date("", line.timestamp):
        in_list = lists and lists[-1].end == newest.end
        return (
            Splice(newest.end, newest.end, [bullet])
            if in_list
            else _insert_block(document, newest.end, [bullet])
        )
    prefix, suffix = replace_timestamp(newest.text, line.timestamp)
    title = prefix + re.findall(r"^[`*_\])]*", suffix)[0]
    if not find_leading_date(newest.text) or title.count("**") % 2:
        title = format_date("", line.timestamp)
    blank_lines = [] if "".join(document.lines[newest.container.end :][:1]).strip() else [""]
    lines = [f"{'#' * newest.container.level} {title}", *blank_lines, bullet]
    return _insert_block(document, newest.start if log.newest_first else newest.end, lines)
