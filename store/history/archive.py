"""Move old log entries from the board to an archive file, in one undoable write."""

import itertools
import posixpath
from typing import NamedTuple
from urllib.parse import quote

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.dates import count_days_since, get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import format_count
from docurator.store.history.direct_writes import commit_with_retry
from docurator.store.history.log import find_log_board
from docurator.store.markdown.document import Document, parse_document
from docurator.store.markdown.source import Splice
from docurator.store.markdown.text_move import TextMove
from docurator.store.project import Project
from docurator.store.review.effects import Mechanical
from docurator.store.sources.board.log_entries import Log, LogEntry, find_log
from docurator.store.sources.board.outline import get_stem

MIN_RETAINED_ENTRIES, MAX_RETAINED_ENTRIES, RETENTION_DAYS = 5, 20, 30


class ArchiveResult(NamedTuple):
    entry_count: int
    path: str
    label: str


def archive_log(project: Project) -> ArchiveResult:
    """Archive the log, retaining the newest 5 entries and up to 20 from the last 30 days."""
    attempts = [_plan_archive(project)]

    def make_plan() -> Plan:
        attempts.append(_plan_archive(project))
        return attempts[-1][0]

    commit_with_retry(project, attempts[0][1].label, make_plan, Mechanical())
    return attempts[-1][1]


def can_archive(entry_dates: list[str]) -> bool:
    """Return whether any entry is archivable, given `entry_dates` (newest first). Reads no file."""
    return len(entry_dates) > MAX_RETAINED_ENTRIES or (
        len(entry_dates) > MIN_RETAINED_ENTRIES and count_days_since(entry_dates[-1]) > RETENTION_DAYS
    )


def _select_expired_entries(log: Log) -> list[LogEntry]:
    """Return the entries to archive, in file order. Entries with an unparsable date are retained."""
    dated_entries = [entry for entry in (log.entries if log.newest_first else log.entries[::-1]) if entry.day]
    dated_entries.sort(key=lambda entry: entry.day, reverse=True)
    expired_entries = [
        entry
        for entry in dated_entries[MIN_RETAINED_ENTRIES:MAX_RETAINED_ENTRIES]
        if count_days_since(entry.day) > RETENTION_DAYS
    ]
    return sorted(expired_entries + dated_entries[MAX_RETAINED_ENTRIES:], key=lambda entry: entry.start)


def _plan_archive(project: Project) -> tuple[Plan, ArchiveResult]:
    document = find_log_board(project)
    log = find_log(document) if document else None
    expired_entries = _select_expired_entries(log) if log else []
    if not document or not log or not expired_entries:
        retention_hint = (
            f"The newest {MIN_RETAINED_ENTRIES} entries are retained, and up to {MAX_RETAINED_ENTRIES} "
            f"from the last {RETENTION_DAYS} days."
        )
        raise DocuratorError("NOTHING_TO_ARCHIVE", "No log line is old enough to archive.", retention_hint)
    document = parse_document(document.path, document.data)  # link definitions can be outside a section
    directory = posixpath.dirname(document.path) or "docs"
    path = f"{directory}/_attic/{get_stem(document.path)}-session-archive.md"
    before = project.read_bytes(path)
    title = f"# Archived {get_stem(document.path)} session history\n"
    archive = project.load_document(path) if before else parse_document(path, title.encode())
    move = TextMove(document, [(entry.start, entry.end) for entry in expired_entries], archive)
    archive_data = _append_entries(archive, expired_entries, move)
    board_data = _remove_lines(document, log, move.removed_lines, path)
    move.verify_result(parse_document(document.path, board_data), parse_document(path, archive_data))
    plan = [
        FileChange(path, before, archive_data, source_path=document.path),
        FileChange(document.path, document.data, board_data),
    ]
    return plan, ArchiveResult(
        len(expired_entries), path, f"Archive {format_count(len(expired_entries), 'log line')}"
    )


def _append_entries(archive: Document, expired_entries: list[LogEntry], move: TextMove) -> bytes:
    lines = ["", f"## Archived on {get_today()}"]
    for previous, entry in zip([None, *expired_entries], expired_entries, strict=False):
        if previous is None or previous.container is not entry.container:
            start = entry.container.start
            lines += ["", *move.render_span(start, start + 2)] if entry.container.kind == "table" else [""]
        lines += move.render_span(entry.start, entry.end)
    end = len(archive.lines)
    return archive.apply_splices(Splice(end, end, lines + move.render_definitions()))


def _remove_lines(document: Document, log: Log, moved_lines: set[int], archive_path: str) -> bytes:
    """Return the board content without `moved_lines`, adding a link to `archive_path` if it has none."""

    def is_blank(line_index: int) -> bool:
        return line_index >= len(document.lines) or not document.lines[line_index].strip()

    removed_lines = set(moved_lines)
    for start in moved_lines - {line_index + 1 for line_index in moved_lines}:
        end = next(line_index for line_index in itertools.count(start) if line_index not in moved_lines)
        if start and is_blank(start - 1) and is_blank(end):
            removed_lines.add(start - 1)
    splices = [Splice(line_index, line_index + 1, []) for line_index in removed_lines]
    target = quote(posixpath.relpath(f"/{archive_path}", f"/{posixpath.dirname(document.path)}"))
    if f"({target})" not in document.get_text():
        line_index = log.section.blocks[0].start if log.section.title else log.entries[0].start
        link_lines = [f"Archived session history: [open archive]({target})", ""]
        splices.append(
            Splice(
                line_index,
                line_index,
                link_lines if line_index and is_blank(line_index - 1) else ["", *link_lines],
            )
        )
    return document.apply_splices(*splices)
