"""Apply an edit of a file to its accepted text, which may differ. This module performs no I/O."""

from docurator.store.core.merge import Merged, compute_hunks, merge_text
from docurator.store.core.text import split_lines
from docurator.store.review.acceptance.alignment import align_lines
from docurator.store.review.acceptance.approved_lines import (
    LineEdit,
    join_lines,
    list_line_edits,
    normalize_line,
    normalize_lines,
)
from docurator.store.review.acceptance.ledger import LedgerRecord
from docurator.store.review.comparison import FileText


def transfer_edit(accepted: FileText, before: FileText, after: FileText) -> FileText:
    """Return `accepted` with the edit from `before` to `after`, or unchanged on a conflict."""
    if accepted == before:
        return after
    if accepted is None or before is None or after is None:
        return accepted
    merged = merge_text(before, accepted, after)
    if not isinstance(merged, Merged):
        return accepted
    moves_unreviewed_line = not _find_unreviewed_lines(accepted, before).isdisjoint(
        normalize_lines(merged.text)
    )
    return accepted if moves_unreviewed_line else merged.text


def transfer_user_edit(accepted: FileText, before: FileText, after: FileText) -> FileText:
    """Like `transfer_edit`, but on a conflict the lines that the user wrote replace the accepted ones.

    Unreviewed lines that the edit leaves in the file stay unreviewed.
    """
    if before == after or (transferred := transfer_edit(accepted, before, after)) != accepted:
        return accepted if before == after else transferred
    if after is None:
        return None
    accepted_lines, after_lines = split_lines(accepted or ""), split_lines(after)
    before_keys, after_keys = normalize_lines(before), normalize_lines(after)
    unreviewed_keys = _find_unreviewed_lines(accepted, before).intersection(after_keys)
    removed_indexes: set[int] = set()
    insertions: dict[int, list[str]] = {}
    offset = 0
    for start, end, keys in compute_hunks(before_keys, after_keys):
        removed_indexes.update(
            index for index in range(start, end) if before_keys[index] not in unreviewed_keys
        )
        added_lines = after_lines[start + offset : start + offset + len(keys)]
        insertions[start] = [line for line in added_lines if normalize_line(line) not in unreviewed_keys]
        offset += len(keys) - (end - start)
    lines = []
    for accepted_index, before_index in align_lines(normalize_lines(accepted), before_keys):
        if before_index is not None:
            lines += insertions.get(before_index, [])
        if accepted_index is not None and before_index not in removed_indexes:
            lines.append(accepted_lines[accepted_index])
    lines += insertions.get(len(before_keys), [])
    return join_lines(lines, after) if lines or accepted is not None else None


def _find_unreviewed_lines(accepted: FileText, text: FileText) -> set[str]:
    return {*normalize_lines(text)} - {*normalize_lines(accepted), ""}


def build_record(
    old_accepted: FileText, new_accepted: FileText, before: FileText, after: FileText
) -> LedgerRecord:
    """Return the record of a write that changed a file from `before` to `after`, and its accepted text."""
    edits = list_line_edits(old_accepted, new_accepted)
    overlaps_unreviewed_text = old_accepted != before and (
        _collect_changed_lines(edits) != _collect_changed_lines(list_line_edits(before, after))
    )
    return LedgerRecord(edits, versions=(old_accepted, new_accepted) if overlaps_unreviewed_text else None)


def _collect_changed_lines(edits: list[LineEdit]) -> tuple[set[int], set[int]]:
    return {line for edit in edits for line in edit.removed}, {line for edit in edits for line in edit.added}
