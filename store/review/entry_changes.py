"""Split a whole-file edit into per-entry changes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from docurator.store.core.changes import FileChange
from docurator.store.core.errors import DocuratorError
from docurator.store.core.merge import compute_hunks
from docurator.store.markdown.source import Source, Splice
from docurator.store.review.comparison import is_equivalent
from docurator.store.sources import glossary
from docurator.store.sources.decisions import list_decisions, log, record
from docurator.store.sources.rules import reader as rules
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document

_READERS = {
    "record": record.read_document,
    "decision_log": log.read_document,
    "rules": rules.read_document,
    "protocol": rules.read_document,
}


class EntryChange(NamedTuple):
    """`id` is "" for a whole file and for text between entries. `revert_splice` restores the entry."""

    path: str
    id: str
    name: str
    action: str  # added, changed, removed
    before: str
    after: str
    revert_splice: Splice | None = None  # None reverts the whole file


class _Span(NamedTuple):
    name: str
    start: int
    end: int


def parse_entries(snapshot: ProjectSnapshot, path: str, data: bytes, kind: str = "") -> Sequence[Any]:
    """Return the entries of `kind` in `data`, by default those of the file's own kind."""
    kind = kind or snapshot.classify_path(path)
    if kind == "glossary":
        return glossary.parse_glossary_bytes(snapshot, path, data).terms
    if kind not in _READERS:
        return ()
    document = parse_valid_document(path, data)
    try:
        document = snapshot.select_section(document, kind)
    except DocuratorError:  # this version lacks the section
        return ()
    return _READERS[kind](document).entries


def _find_entry_spans(
    snapshot: ProjectSnapshot, path: str, data: bytes | None, kind: str
) -> dict[tuple[str, int], _Span]:
    """Return the line span of each entry in file order, keyed by id and occurrence number."""
    spans: dict[tuple[str, int], _Span] = {}
    for entry in parse_entries(snapshot, path, data, kind) if data else ():
        key = (entry.id, 0)
        while key in spans:
            key = (entry.id, key[1] + 1)
        spans[key] = _Span(getattr(entry, "name", "") or entry.title, entry.line - 1, entry.end)
    return spans


def _classify_action(before: object, after: object) -> str:
    return "added" if before is None else "removed" if after is None else "changed"


def _make_file_level_change(file: FileChange, entry_id: str = "", name: str = "") -> EntryChange:
    before, after = ((data or b"").decode("utf-8-sig", "replace") for data in file.contents)
    return EntryChange(
        file.path, entry_id, name or file.path, _classify_action(*file.contents), before, after
    )


def list_changed_ids(snapshot: ProjectSnapshot, file: FileChange) -> list[str]:
    """Return the ids of the entries that `file` changes, as the project's lists have them."""
    section_kinds = (kind for kind in ("glossary", "decision_log") if file.path in snapshot.list_paths(kind))
    entry_ids = [
        change.id
        for kind in dict.fromkeys([snapshot.classify_path(file.path), *section_kinds])
        for change in list_entry_changes(snapshot, file, kind)
        if change.id
    ]
    listed_ids = {term.id for term in glossary.list_terms(snapshot)} | {
        decision.id for decision in list_decisions(snapshot)
    }
    return [
        qualified_id if (qualified_id := f"{entry_id}@{file.path}") in listed_ids else entry_id
        for entry_id in entry_ids
    ]


def list_entry_changes(snapshot: ProjectSnapshot, file: FileChange, kind: str = "") -> list[EntryChange]:
    kind = kind or snapshot.classify_path(file.path)
    try:
        new_spans = _find_entry_spans(snapshot, file.path, file.after, kind)  # first: it is often cached
        old_spans = _find_entry_spans(snapshot, file.path, file.before, kind)
    except DocuratorError:
        return [_make_file_level_change(file)]
    if kind == "record" or not (old_spans or new_spans):
        return [
            _make_file_level_change(file, key[0], span.name) for key, span in (new_spans or old_spans).items()
        ] or [_make_file_level_change(file)]
    before, after = (Source(file.path, data or b"") for data in file.contents)
    changes = []
    for key, span in new_spans.items():
        old_span = old_spans.get(key)
        lines = before.lines[old_span.start : old_span.end] if old_span else []
        text = after.get_text(span.start, span.end)
        if not old_span or not is_equivalent(file.path, "\n".join(lines), text):
            has_blank_neighbors = (
                not old_span and _is_blank(after, span.start - 1) and _is_blank(after, span.end)
            )
            revert_splice = Splice(max(span.start - has_blank_neighbors, 0), span.end, lines)
            changes.append(
                EntryChange(
                    file.path,
                    key[0],
                    span.name,
                    _classify_action(old_span, span),
                    "\n".join(lines),
                    text,
                    revert_splice,
                )
            )
    changes += _list_removals(before, after, old_spans, new_spans)
    if file.before is not None and not is_equivalent(
        file.path, before.get_text(), Source("", revert_entries(file, changes) or b"").get_text()
    ):
        changes.append(_make_file_level_change(file, name="Other text")._replace(action="changed"))
    return changes


def _is_blank(source: Source, line: int) -> bool:
    return not 0 <= line < len(source.lines) or not source.lines[line].strip()


def _list_removals(
    before: Source,
    after: Source,
    old_spans: dict[tuple[str, int], _Span],
    new_spans: dict[tuple[str, int], _Span],
) -> list[EntryChange]:
    """Return a change for each removed entry.

    Its splice reinserts the entry after its former preceding line, or at that line's mapped position.
    """
    removed_spans = [(key, span) for key, span in old_spans.items() if key not in new_spans]
    edits = compute_hunks(before.lines, after.lines) if removed_spans else []
    changes = []
    for key, span in removed_spans:
        index = span.start
        for start, end, lines in edits:
            if start < span.start:
                index += len(lines) - (min(end, span.start) - start)
        index = next(
            (
                new_span.end if index > new_span.start + 1 else new_span.start
                for new_span in new_spans.values()
                if new_span.start < index < new_span.end
            ),
            index,
        )
        index = min(index, len(after.lines))
        lines = tuple(before.lines[span.start : span.end])
        blank_before = [""] * (_is_blank(before, span.start - 1) and not _is_blank(after, index - 1))
        blank_after = [""] * (_is_blank(before, span.end) and not _is_blank(after, index))
        revert_splice = Splice(index, index, [*blank_before, *lines, *blank_after])
        changes.append(
            EntryChange(before.path, key[0], span.name, "removed", "\n".join(lines), "", revert_splice)
        )
    return changes


def revert_entries(file: FileChange, entries: list[EntryChange]) -> bytes | None:
    """Return the content of `file` with `entries` restored to their text before the edit."""
    if any(entry.revert_splice is None for entry in entries):
        return file.before
    if not entries:
        return file.after
    return Source(file.path, file.after or b"").apply_splices(
        *(entry.revert_splice for entry in entries if entry.revert_splice)
    )
