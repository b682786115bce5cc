"""Build the `Preview` that a reviewer sees. Approval takes one, and writes its diff or nothing."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from docurator.store.core.changes import Change, Fields, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.project import Project
from docurator.store.review import queue
from docurator.store.review.decision_records import plan_index_update
from docurator.store.review.diff import extract_changed_lines
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.review.html_pages import plan_page_updates
from docurator.store.review.operations import get_kind, get_operation
from docurator.store.review.plan_completion import list_ignore_changes
from docurator.store.review.sanitization import sanitize_change
from docurator.store.review.worktrees import open_worktree
from docurator.store.review.write_paths import validate_write_path
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.git import find_merge_base, resolve_commit, run_git


class Preview(NamedTuple):
    """What approving `proposal` does. Only `build_preview` creates one."""

    proposal: Proposal
    amendment: Change | None  # the reviewer's replacement for `proposal.change`, as typed
    change: Change  # the amendment or the proposed change, after sanitization
    plan: Plan  # the diff to display
    warnings: tuple[str, ...]  # what sanitization changed

    @property
    def alters_amendment(self) -> bool:
        """Whether sanitization changed the reviewer's text, which must then be displayed again."""
        return self.amendment not in (None, self.change)


def resolve_target(project: Project, proposal: Proposal) -> tuple[Project, DocuratorError | None]:
    """Return the worktree that approving `proposal` writes to, and any error to confirm first."""
    target = open_worktree(project, proposal.worktree)
    if (kind := get_kind(proposal.change)).is_external or not kind.load_operation:
        return target or project, None
    current_branch = get_branch(project.location) or "this worktree"
    if target is None or (target is not project and _is_merged(project, target)):
        status = "no longer exists" if target is None else "is already merged"
        message = f"The worktree that proposed this ({proposal.branch or proposal.worktree}) {status}."
        return project, DocuratorError(
            "WORKTREE_GONE", message, f"Write it to {current_branch} instead?", for_all=True
        )
    branch = get_branch(target.location)
    if proposal.branch != branch:
        message = f"This was proposed on {proposal.branch or 'a detached HEAD'}."
        return target, DocuratorError(
            "OTHER_BRANCH", message, f"Write it to {branch or 'the detached HEAD'} anyway?", for_all=True
        )
    return target, None


def _is_merged(project: Project, other: Project) -> bool:
    """Return whether the branch of `other` has its own commits and all are in the HEAD of `project`."""
    ref = f"refs/heads/{get_branch(other.location)}"
    tip, head = resolve_commit(other.location, ref), resolve_commit(project.location)
    if not tip or not head:
        return False
    reflog_lines = run_git(other.location, "reflog", "--format=%gs", ref, "--").splitlines()
    has_own_commits = any(line.startswith("commit") for line in reflog_lines)
    return has_own_commits and find_merge_base(project.location, tip, head) == tip


def draft_amendment(project: Project, proposal: Proposal, fields: Fields, kind: str = "") -> Change:
    """Return the change that has the reviewer's `fields`. `kind` defaults to the kind of `proposal`."""
    change, kind = proposal.change, kind or proposal.change.kind
    if (kind, fields) == (change.kind, change.fields):
        return change
    redrafted = get_operation(kind).draft_change(resolve_target(project, proposal)[0], fields)
    is_same_entry = (redrafted.kind, redrafted.title) == (change.kind, change.title)
    has_same_target = redrafted.fields.get("supersedes") == change.fields.get("supersedes")
    return redrafted._replace(base=change.base) if is_same_entry and has_same_target else redrafted


def build_write_plan(target: Project, change: Change) -> Plan:
    """Return the plan for `change` as it is, with the derived pages and index entries."""
    kind, plan = get_kind(change), get_operation(change.kind).build_plan(target, change)
    if kind.is_whole_file:
        plan += plan_page_updates(target, extract_file_changes(change) if kind.is_external else plan)
        plan += plan_index_update(target, change)
    elif kind.is_repair:
        plan += plan_page_updates(target, plan)
    for file in plan:
        validate_write_path(target, file.path)
    return plan


def build_preview(project: Project, proposal: Proposal, amendment: Change | None = None) -> Preview:
    """Return the preview of the pending `proposal`, or of the reviewer's `amendment` in its place."""
    require_pending(project, proposal)
    amendment = None if amendment == proposal.change else amendment
    change = amendment or proposal.change
    if get_kind(change).is_external:
        return Preview(proposal, amendment, change, extract_file_changes(change), ())
    target, _ = resolve_target(project, proposal)
    get_original_plan = cache(lambda: build_write_plan(target, change))

    def get_target_path() -> str:
        """Return the path of the file that grows most. The index and the board only link to the entry."""
        files = (file for file in get_original_plan() if not file.path.endswith(".html"))
        return max(files, key=lambda file: len(file.after or b"") - len(file.before or b"")).path

    sanitized_change, warnings = sanitize_change(target, change, get_target_path)
    plan = get_original_plan() if sanitized_change == change else build_write_plan(target, sanitized_change)
    displayed_plan = plan + list_ignore_changes(target, plan)
    return Preview(proposal, amendment, sanitized_change, displayed_plan, tuple(warnings))


def build_listed_preview(project: Project, proposal: Proposal, listed_warnings: Collection[str]) -> Preview:
    """Return the preview of a proposal that the reviewer approves by its listed text, as in a bulk approval.

    Raise DIFF_CHANGED if sanitization changes that text in a way that `listed_warnings` did not announce.
    """
    preview = build_preview(project, proposal)
    if new_warnings := [warning for warning in preview.warnings if warning not in listed_warnings]:
        message = f"{proposal.change.title} was not written. {new_warnings[0]}"
        raise DocuratorError("DIFF_CHANGED", message, "Review its diff and approve again.")
    return preview


def require_pending(project: Project, proposal: Proposal) -> None:
    """Raise `DocuratorError` unless the queue holds `proposal` as pending, with the same change."""
    stored_proposal = queue.find_proposal(project, proposal.id)
    if stored_proposal.status != "pending":
        message = f"{proposal.id} is already {stored_proposal.status}."
        raise DocuratorError("STATE_CONFLICT", message, "See `docurator list queue`.")
    if stored_proposal.change != proposal.change:
        raise _make_changed_error()


def rebuild_plan(target: Project, preview: Preview) -> Plan:
    """Return the plan that writes `preview` to the current files. Call it under the write lock.

    Edits elsewhere in a file are preserved. Raise DIFF_CHANGED if the changed lines differ from the preview.
    """
    plan = build_write_plan(target, preview.change)
    displayed_plan = plan + list_ignore_changes(target, plan)  # `commit_plan` adds the same changes
    if not (
        get_kind(preview.change).is_external  # its operation has compared the files
        or displayed_plan == preview.plan
        or extract_changed_lines(displayed_plan) == extract_changed_lines(preview.plan)
    ):
        raise _make_changed_error()
    return plan


def _make_changed_error() -> DocuratorError:
    message = "The file has changed, and so has the diff. Nothing was written."
    return DocuratorError("DIFF_CHANGED", message, "Review the new diff and approve again.")
