"""Requeue, once, an approval whose worktree was removed before the change was committed."""

from docurator.store.core.proposal import EXTERNAL_EDIT_ID_PREFIX
from docurator.store.project import Project
from docurator.store.review import journal
from docurator.store.review.diff import extract_changed_lines
from docurator.store.storage import baseline_table, fact_table, journal_table, proposal_table
from docurator.store.workspace.git import GitError, resolve_commit, run_git

_TOPIC = "vanished"


def _is_committed(project: Project, write_id: str) -> bool:
    """Return whether a reachable commit contains the longest line that the write `write_id` added."""
    files = journal.load_file_changes(project, write_id)
    added = [line.text.strip() for line in extract_changed_lines(files[:1]) if line.marker == "+"]
    if not any(added):
        return True
    search_text = max(added, key=len)[:500]
    arguments = ("log", "--all", "-1", "--format=%H", f"-S{search_text}", "--", files[0].path)
    try:
        return bool(run_git(project.location, *arguments))
    except GitError:
        resolve_commit(project.location)  # raises GitError if git refuses the repository
        return False  # a partial clone lacks old blobs; queuing the approval again loses nothing


def _delete_worktree_state(project: Project, removed_worktrees: set[str]) -> None:
    """Delete the scan state and external edits of `removed_worktrees`, whose names can be reused."""
    root = project.location.prefix
    for worktree in removed_worktrees:
        with project.database.begin_transaction() as transaction:
            fact_table.delete_scope(transaction, f"{worktree}:{root}")
            baseline_table.delete_scope(transaction, f"{worktree}:{root}")
            items = proposal_table.list_external_edits(transaction, "pending")
            proposal_table.delete_pending(
                transaction, [item.id for item in items if item.worktree == worktree]
            )


def requeue_orphaned_approvals(project: Project, scanned_worktrees: set[str]) -> None:
    """Requeue orphaned approvals. `scanned_worktrees` names every worktree scanned, even if removed."""
    root, existing_worktrees = project.location.prefix, project.location.list_worktrees()
    processed = fact_table.get_facts(project.database, root, _TOPIC)
    orphaned = [
        (entry.id, entry.proposal)
        for entry in reversed(journal_table.list_entries(project.database, None, include_undone=False))
        if entry.worktree not in existing_worktrees
        and entry.proposal
        and not entry.proposal.startswith(EXTERNAL_EDIT_ID_PREFIX)
        and entry.proposal not in processed
    ]
    uncommitted = {
        proposal_id: write_id for write_id, proposal_id in orphaned if not _is_committed(project, write_id)
    }
    _delete_worktree_state(project, scanned_worktrees - existing_worktrees.keys())
    if orphaned:
        with project.database.begin_transaction() as transaction:
            for _, proposal_id in orphaned:
                fact_table.put_fact(transaction, root, _TOPIC, proposal_id, proposal_id in uncommitted)
            for proposal_id, write_id in uncommitted.items():
                reason = "It was approved, but went with its worktree before any commit."
                proposal_table.reopen_proposal(transaction, proposal_id, reason)
                journal_table.mark_undone(transaction, write_id)
