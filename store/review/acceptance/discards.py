"""Find approvals whose text was discarded before any commit, as by `git restore`."""

from docurator.store.core.proposal import EXTERNAL_EDIT_ID_PREFIX, Proposal
from docurator.store.project import Project
from docurator.store.review.acceptance import ledger, provenance
from docurator.store.review.acceptance.approved_lines import collect_line_digests
from docurator.store.review.acceptance.ledger import LedgerEntry
from docurator.store.review.acceptance.resolution import load_trusted_commits
from docurator.store.review.comparison import FileText, decode_content, is_equivalent
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.storage import journal_table, proposal_table
from docurator.store.storage.database import Transaction

_REASON = "It was approved, but the change was discarded before any commit."


def find_discarded_approvals(
    project: Project, path: str, old_baseline: FileText, new_baseline: FileText
) -> list[LedgerEntry]:
    """Return the approvals in `old_baseline` that are neither in `new_baseline` nor in a commit or stash."""
    if is_equivalent(path, old_baseline, new_baseline):
        return []
    git_path = ledger.resolve_git_path(project, path)
    entries = [entry for entry in ledger.list_entries(project, git_path) if not entry.undone]
    if not any(_is_approval(project, entry) for entry in entries):
        return []
    old_lines, new_lines = collect_line_digests(old_baseline), collect_line_digests(new_baseline)
    lost_lines, returned_lines = old_lines - new_lines, new_lines - old_lines
    candidates = []
    for entry in reversed(entries):
        removed_lines = {line for edit in entry.record.edits for line in edit.removed}
        added_lines = {line for edit in entry.record.edits for line in edit.added} - removed_lines
        lost, returned = added_lines & lost_lines, set() if added_lines else removed_lines & returned_lines
        if lost or returned:
            lost_lines = (lost_lines - lost) | (removed_lines - new_lines)  # an earlier approval added these
            returned_lines -= returned
            candidates.append((entry, lost, returned))
    if not any(_is_approval(project, entry) for entry, _, _ in candidates):
        return []
    commits = provenance.list_all_changes(project.location, [git_path], load_trusted_commits(project))
    if any(is_equivalent(path, old_baseline, decode_content(file.after)) for file in commits):
        return []  # a formatter can rewrite the lines in a commit hook
    versions = [
        (collect_line_digests(decode_content(file.before)), collect_line_digests(decode_content(file.after)))
        for file in commits
    ]
    discarded_entries = []
    replaced_lines: set[int] = set()  # by a later edit that is committed
    for entry, lost, returned in candidates:
        if any(lost - replaced_lines <= after and returned <= before - after for before, after in versions):
            replaced_lines.update(line for edit in entry.record.edits for line in edit.removed)
        elif _is_approval(project, entry):
            discarded_entries.append(entry)
    return discarded_entries


def list_deleted_approvals(project: Project, items: list[Proposal]) -> set[str]:
    """Return the ids of the approved proposals whose file is deleted by one of the external edits `items`."""
    return {
        entry.proposal
        for item in items
        if item.worktree == project.location.worktree
        for file in extract_file_changes(item.change)
        if file.after is None
        for entry in ledger.list_entries(project, ledger.resolve_git_path(project, file.path))
        if _is_approval(project, entry)
    }


def _is_approval(project: Project, entry: LedgerEntry) -> bool:
    return (
        entry.record.is_primary
        and entry.worktree == project.location.worktree
        and bool(entry.proposal)
        and not entry.proposal.startswith(EXTERNAL_EDIT_ID_PREFIX)
    )


def requeue_approvals(transaction: Transaction, entries: list[LedgerEntry]) -> None:
    for entry in entries:
        if journal_table.mark_undone(transaction, entry.write_id):
            proposal_table.reopen_proposal(transaction, entry.proposal, _REASON)
