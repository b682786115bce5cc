"""Accept the lines that the merge driver combines from two accepted edits, such as a sum of counts."""

from collections import Counter

from docurator.store.project import Project
from docurator.store.review.acceptance import ledger
from docurator.store.review.acceptance.approved_lines import (
    apply_approved_edits,
    compute_line_digests,
    list_line_edits,
    normalize_lines,
)
from docurator.store.review.reviewed_paths import is_reviewed
from docurator.store.storage.cache import compute_digest


def record_combined_lines(project: Project, path: str, base: str, sides: list[str], merged: str) -> None:
    """Add the lines of `merged` that neither of `sides` wrote to the ledger.

    Add nothing unless every edit from `base` to each side is accepted.
    """
    base_lines, merged_lines, *side_lines = (
        Counter(compute_line_digests(normalize_lines(text))) for text in (base, merged, *sides)
    )
    combined_lines = merged_lines - (side_lines[0] + side_lines[1] - base_lines)
    if not combined_lines or not is_reviewed(project, path):
        return
    history = ledger.load_history(project, path)
    if all(apply_approved_edits(path, history, base, side) == side for side in sides):
        edits = [
            edit
            for side in sides
            for edit in list_line_edits(side, merged)
            if not combined_lines.keys().isdisjoint(edit.added)
        ]
        with project.database.begin_transaction() as transaction:
            name = f"merge {compute_digest(merged.encode()):x}"
            ledger.store_record(transaction, path, name, ledger.LedgerRecord(edits))
