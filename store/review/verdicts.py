"""User actions: approve or reject a proposal, or change an entry directly."""

from collections.abc import Collection

from docurator.store.core.changes import Change, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.project import Project
from docurator.store.review.diff import is_generated_page
from docurator.store.review.effects import Authored, Effect, Keep, Mechanical, Revert
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.review.html_pages import plan_page_updates
from docurator.store.review.operations import format_change_label, get_kind, get_operation
from docurator.store.review.preview import (
    Preview,
    build_write_plan,
    rebuild_plan,
    require_pending,
    resolve_target,
)
from docurator.store.review.transaction import commit_plan
from docurator.store.review.validation import describe_conflict
from docurator.store.review.worktrees import open_worktree
from docurator.store.storage import proposal_table
from docurator.store.storage.database import Transaction
lazy from docurator.store.core.changes import FileChange
lazy from docurator.store.review.entry_changes import EntryChange, list_entry_changes, revert_entries
lazy from docurator.store.review.external_edit_operation import build_plan
lazy from docurator.store.review.orphaned_links import plan_link_removals
lazy from docurator.store.review.repair_operation import require_stale_tokens

# Error codes that a user can override by passing them in `confirmed_codes`.
CONFIRMABLE_CODES = ("OTHER_BRANCH", "WORKTREE_GONE", "CONFLICT")


def set_status(transaction: Transaction, proposal: Proposal, status: str, reason: str = "") -> None:
    if not proposal_table.record_verdict(transaction, proposal.id, status, reason):
        message = f"{proposal.id} is already decided."
        raise DocuratorError("STATE_CONFLICT", message, "See `docurator list queue`.")


def approve_proposal(project: Project, preview: Preview, *, confirmed_codes: Collection[str] = ()) -> str:
    """Write the diff of `preview` and return its label, or raise `DocuratorError` and write nothing."""
    project.refresh()
    proposal, change = preview.proposal, preview.change
    target, confirmation = resolve_target(project, proposal)
    if confirmation and confirmation.code not in confirmed_codes:
        raise confirmation
    effect: Effect = Keep(extract_file_changes(change)) if get_kind(change).is_external else Authored()
    if get_kind(change).is_repair:
        require_stale_tokens(target, change)
        effect = Mechanical()  # the rest of a repaired line may be unreviewed

    def make_plan() -> Plan:
        require_pending(project, proposal)
        if "CONFLICT" not in confirmed_codes and (
            conflict := get_operation(change.kind).find_conflict(target, change)
        ):
            message = f"{change.title} {describe_conflict(conflict)}."
            raise DocuratorError("CONFLICT", message, "Overwrite that change with the proposal?")
        return rebuild_plan(target, preview)

    def on_commit(transaction: Transaction, _: str) -> None:
        set_status(transaction, proposal, "approved", "edited by the reviewer" if preview.amendment else "")
        if preview.amendment:
            proposal_table.record_amendment(transaction, proposal, preview.amendment)

    commit_plan(
        target, format_change_label(change), make_plan, effect, proposal=proposal.id, on_commit=on_commit
    )
    project.refresh()
    return format_change_label(change)


def reject_proposal(project: Project, proposal: Proposal, reason: str = "") -> str:
    """Reject `proposal` and future duplicates of it with `reason`. Return its label."""
    require_pending(project, proposal)
    if get_kind(proposal.change).is_external:
        return revert_edit(project, proposal, reason=reason)
    commit_plan(
        project,
        f"Reject {format_change_label(proposal.change)[0].lower()}{format_change_label(proposal.change)[1:]}",
        list,
        Authored(),
        proposal=proposal.id,
        on_commit=lambda transaction, _: set_status(transaction, proposal, "rejected", reason),
    )
    return format_change_label(proposal.change)


def apply_change(project: Project, change: Change, *, confirmed_codes: Collection[str] = ()) -> str:
    """Write the user's `change`, from an operation's `draft_change`, without queueing. Return its label."""

    def make_plan() -> Plan:
        if "CONFLICT" not in confirmed_codes and get_operation(change.kind).find_conflict(project, change):
            message = f"{change.title} has changed while you were editing it."
            raise DocuratorError("CONFLICT", message, "Replace that change with yours?")
        return build_write_plan(project, change)

    commit_plan(project, format_change_label(change), make_plan, Authored())
    return format_change_label(change)


def list_changed_entries(project: Project, preview: Preview) -> list[EntryChange]:
    """Return the per-entry changes in `preview`, of an external or intercepted whole-file edit."""
    files = [file for file in preview.plan if not is_generated_page(file)]
    return [entry for file in files for entry in list_entry_changes(project, file)]


def revert_edit(
    project: Project, proposal: Proposal, entries: Collection[EntryChange] | None = None, reason: str = ""
) -> str:
    """Restore the accepted text of `proposal`, or only of `entries`. Return the journal label."""
    target = open_worktree(project, proposal.worktree)
    if target is None:
        raise DocuratorError(
            "WORKTREE_GONE", "The worktree of that edit no longer exists.", "There is nothing to revert."
        )
    files = extract_file_changes(proposal.change)
    allowed_paths = [file.path for file in files]

    def make_plan() -> Plan:
        build_plan(target, proposal.change)
        if entries is None:
            reverse_plan = [file.invert() for file in files]
        else:
            entries_by_file = ([entry for entry in entries if entry.path == file.path] for file in files)
            reverse_plan = [
                FileChange(file.path, file.after, revert_entries(file, file_entries))
                for file, file_entries in zip(files, entries_by_file, strict=True)
            ]
        link_removals = plan_link_removals(target, reverse_plan)
        allowed_paths.extend(link.path for link in link_removals)
        return link_removals + reverse_plan + plan_page_updates(target, reverse_plan)

    def on_commit(transaction: Transaction, _: str) -> None:
        if entries is None:
            set_status(transaction, proposal, "rejected", reason)

    entry_prefix = "" if entries is None else ", ".join(entry.name for entry in entries) + " in "
    label = f"Revert {entry_prefix}{proposal.change.title}"
    commit_plan(
        target,
        label,
        make_plan,
        Revert(),
        proposal=proposal.id,
        on_commit=on_commit,
        allowed_paths=allowed_paths,
    )
    project.refresh()
    return label
