"""Remove from remote history the unreviewed text of commits that were made in this repository.

A commit from a remote accepts the lines that it wrote, not those of the own commits that it builds on.
"""

from docurator.store.core.merge import compute_hunks
from docurator.store.core.text import split_lines
from docurator.store.review.acceptance.alignment import align_lines
from docurator.store.review.acceptance.approved_lines import join_lines, normalize_lines
from docurator.store.review.comparison import FileText


def withdraw_edit(text: FileText, accepted: FileText, committed: FileText, baseline: FileText) -> FileText:
    """Return `text` without what is left in it of the edit from `accepted` to `committed`.

    A line that a later commit rewrote stays, and so does each change that `baseline` already has.
    """
    if text is None or committed is None:
        return accepted if text is None and committed is None and baseline is not None else text
    committed_keys, accepted_keys, text_keys = map(normalize_lines, (committed, accepted, text))
    baseline_keys, accepted_lines = {*normalize_lines(baseline), ""}, split_lines(accepted or "")
    restorable_keys = baseline_keys.difference(text_keys, [""])
    text_indexes = {
        old_index: new_index
        for old_index, new_index in align_lines(committed_keys, text_keys)
        if old_index is not None and new_index is not None
    }
    rows = [[], *([line] for line in split_lines(text))]  # row 0 takes insertions before the first line
    offset = 0
    for start, end, keys in compute_hunks(committed_keys, accepted_keys):
        old_lines = accepted_lines[start + offset : start + offset + len(keys)]
        offset += len(keys) - (end - start)
        unchanged_indexes = {
            index
            for index in range(start, end)
            if index in text_indexes and text_keys[text_indexes[index]] == committed_keys[index]
        }
        if any(committed_keys[start:end]):
            if baseline_keys.issuperset(committed_keys[index] for index in unchanged_indexes):
                continue
        elif restorable_keys.isdisjoint(keys):
            continue
        row = next((text_indexes[index] + 1 for index in reversed(range(start)) if index in text_indexes), 0)
        for index, old_index in align_lines(committed_keys[start:end], list(keys)):
            if index is not None:
                row = text_indexes.get(start + index, row - 1) + 1
                if start + index not in unchanged_indexes:
                    continue
                rows[row] = []
            if old_index is not None:
                rows[row].append(old_lines[old_index])
    lines = [line for row_lines in rows for line in row_lines]
    return join_lines(lines, text) if lines or accepted is not None else None
