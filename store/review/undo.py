"""Undo or redo a journal entry, preserving later edits."""

from collections.abc import Collection

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review import journal, queue
from docurator.store.review.diff import is_generated_page
from docurator.store.review.effects import Redo, Undo
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.review.html_pages import plan_page_updates
from docurator.store.review.journal import JournalEntry
from docurator.store.review.operations import get_kind
from docurator.store.review.plan_rebase import rebase_change, rebase_onto_content
from docurator.store.review.transaction import commit_plan, validate_target
from docurator.store.review.worktrees import open_worktree
from docurator.store.storage import journal_table, proposal_table
from docurator.store.storage.database import Transaction
from docurator.store.workspace.branch import get_branch


def undo_latest_step(project: Project, *, confirmed_codes: Collection[str] = ()) -> list[JournalEntry]:
    """Undo the user's latest write, or every verdict of its batch. Return the entries, newest first.

    A batch is validated first, so that a conflict or a declined confirmation leaves all of it applied.
    """
    entries = journal.list_latest_batch(project)
    if len(entries) > 1:
        _validate_batch(project, entries, confirmed_codes)
    return [undo_write(project, entry, confirmed_codes=confirmed_codes) for entry in entries]


def _validate_batch(project: Project, entries: list[JournalEntry], confirmed_codes: Collection[str]) -> None:
    """Raise the `DocuratorError` that undoing `entries` in order would raise. Write nothing."""
    contents: dict[str, bytes | None] = {}  # by real path, after the entries so far
    for entry in entries:
        target = open_worktree(project, entry.worktree)
        changes = journal.load_file_changes(project, entry.id)
        if target is None or not changes:
            continue
        _require_branch(target, entry, "Undo", confirmed_codes)
        for change in changes:
            if change.contents == (None, None):
                continue
            validate_target(target, change.invert())
            if change is not changes[0] and is_generated_page(change):
                continue
            real_path = target.resolve_path(change.path)
            current = contents[real_path] if real_path in contents else target.read_bytes(change.path)
            if not (inverse := rebase_onto_content(change.invert(), current)):
                raise _make_conflict_error(change, f'"{entry.label}" cannot be undone')
            contents[real_path] = inverse.after


def undo_write(
    project: Project, entry: JournalEntry | None = None, *, confirmed_codes: Collection[str] = ()
) -> JournalEntry:
    """Undo `entry`, by default the user's latest. The proposal that it decided becomes pending again."""
    selected_entry = entry or next(iter(journal.list_entries(project, 1, include_undone=False)), None)
    if selected_entry is None or selected_entry.undone:
        raise DocuratorError("NOTHING_TO_UNDO", "There is nothing to undo.")
    written_changes = journal.load_file_changes(project, selected_entry.id)
    target = open_worktree(project, selected_entry.worktree)
    if target is None:
        target, written_changes = project, []  # its files were deleted with the worktree
    if written_changes:
        _require_branch(target, selected_entry, "Undo", confirmed_codes)

    def on_commit(transaction: Transaction, _: str) -> None:
        if not journal_table.mark_undone(transaction, selected_entry.id):
            raise DocuratorError(
                "NOTHING_TO_UNDO", f'"{selected_entry.label}" has just been undone elsewhere.'
            )
        proposal_table.reopen_proposal(transaction, selected_entry.proposal)

    item = queue.get_proposal(project, selected_entry.proposal)
    is_same_worktree = target.location.worktree == selected_entry.worktree
    accepted_files = (
        extract_file_changes(item.change)
        if item and item.status == "approved" and is_same_worktree and get_kind(item.change).is_external
        else []
    )
    commit_plan(
        target,
        f"Undo: {selected_entry.label}",
        lambda: _invert_plan(target, written_changes, f'"{selected_entry.label}" cannot be undone'),
        Undo(selected_entry.id, accepted_files),
        proposal=selected_entry.proposal,
        on_commit=on_commit,
        allowed_paths=[change.path for change in written_changes],
    )
    project.refresh()
    return selected_entry


def redo_write(
    project: Project, entry: JournalEntry, *, confirmed_codes: Collection[str] = ()
) -> JournalEntry:
    """Reapply the undone `entry` as the latest one. A verdict must be repeated in the queue instead."""
    target = open_worktree(project, entry.worktree)
    if target is None:
        raise DocuratorError(
            "STATE_CONFLICT", "Its worktree no longer exists.", "Its diff is in the History pane."
        )
    if entry.proposal:
        raise DocuratorError("STATE_CONFLICT", "A verdict cannot be redone.", "Give it again in the queue.")
    _require_branch(target, entry, "Redo", confirmed_codes)
    inverse_changes = [change.invert() for change in journal.load_file_changes(project, entry.id)]

    def on_commit(transaction: Transaction, _: str) -> None:
        if not journal_table.mark_redone(transaction, entry.id, get_branch(target.location)):
            raise DocuratorError("STATE_CONFLICT", f'"{entry.label}" is already applied.')

    commit_plan(
        target,
        f"Redo: {entry.label}",
        lambda: _invert_plan(target, inverse_changes, f'"{entry.label}" cannot be redone'),
        Redo(entry.id),
        on_commit=on_commit,
        allowed_paths=[change.path for change in inverse_changes],
    )
    project.refresh()
    return entry


def _require_branch(
    target: Project, entry: JournalEntry, verb: str, confirmed_codes: Collection[str]
) -> None:
    current_branch = get_branch(target.location)
    if current_branch != entry.branch and "OTHER_BRANCH" not in confirmed_codes:
        message = f'"{entry.label}" was written on {entry.branch or "a detached HEAD"}.'
        raise DocuratorError("OTHER_BRANCH", message, f"{verb} it on {current_branch or 'this HEAD'} anyway?")


def _invert_plan(project: Project, written_changes: Plan, error_prefix: str) -> Plan:
    """Return the plan that reverses `written_changes`.

    A generated page that has changed since is regenerated from its glossary instead of merged.
    """
    modified_pages = [
        change
        for change in written_changes[1:]
        if is_generated_page(change) and project.read_bytes(change.path) != change.after
    ]
    plan = [
        _invert_change(project, change, error_prefix)
        for change in written_changes
        if change not in modified_pages
    ]
    paths = {change.path for change in written_changes}
    return plan + [
        page for page in plan_page_updates(project, plan if modified_pages else []) if page.path in paths
    ]


def _invert_change(project: Project, change: FileChange, error_prefix: str) -> FileChange:
    if inverse := rebase_change(project, change.invert()):
        return inverse
    raise _make_conflict_error(change, error_prefix)


def _make_conflict_error(change: FileChange, error_prefix: str) -> DocuratorError:
    message = f"{error_prefix}: those lines of {change.path} have been edited since."
    return DocuratorError("EDITED_SINCE", message, "Edit the file manually. The History pane has its diff.")
