"""Convert intercepted edits into proposals.

The file on disk does not change, but the agent continues to edit it. A later edit that contains a pending
proposal of the same session, or edits its text, supersedes that proposal. Any other edit becomes a separate
proposal, also if the two conflict.
"""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from docurator.store.agents.edit_filter import InterceptedEdit
from docurator.store.agents.hosts import HookEvent
from docurator.store.core.changes import Fields
from docurator.store.core.errors import DocuratorError
from docurator.store.core.merge import Merged, merge_text
from docurator.store.core.proposal import Proposal
from docurator.store.review import queue
from docurator.store.review.operations import get_operation

_CONTINUE_INSTRUCTIONS = (
    "This is not an error. The file stays as it is until the user approves, and you will be told the"
    " verdict. Do not repeat the edit or make it another way; carry on with your task."
)
# Codex calls tools from a script, in which a denied call raises an exception.
_ABORTED_SCRIPT_NOTICE = (
    "If this call was part of a script, the later statements did not run: run them without this edit."
)


class _ProposalDraft(NamedTuple):
    intercepted: InterceptedEdit
    fields: Fields
    superseded: list[Proposal]


def queue_edits(event: HookEvent, edits: list[InterceptedEdit]) -> str:
    """Queue `edits` and return the denial message for the agent, or "" if not all can be queued."""
    message = _queue_drafts(event, edits)
    return f"{message} {_ABORTED_SCRIPT_NOTICE}" if message and event.host == "codex" else message


def _queue_drafts(event: HookEvent, edits: list[InterceptedEdit]) -> str:
    if len({(intercepted.project.root, intercepted.path) for intercepted in edits}) < len(edits):
        return ""
    try:
        drafts = [_build_draft(event, intercepted) for intercepted in edits]
        proposals = _propose_drafts(event, drafts)
    except ValueError:
        return ""
    except DocuratorError as error:
        if error.code == "ALREADY_REJECTED":
            return f"docurator did not make or queue this edit. {error.message}\n{error.fix}"
        if error.code in ("NO_CHANGE", "INVALID_INPUT", "OBJECT_NOT_FOUND", "NOT_WRITABLE"):
            return ""
        raise
    sentences = []
    for draft, proposal in zip(drafts, proposals, strict=True):
        withdrawn_ids = []
        # The edit is already queued, so the tool call must still be denied.
        with suppress(DocuratorError):
            for previous in draft.superseded:
                if previous.id != proposal.id:
                    queue.withdraw_proposal(draft.intercepted.project, previous.id)
                    withdrawn_ids.append(previous.id)
        suffix = f", together with your earlier {' and '.join(withdrawn_ids)}" if withdrawn_ids else ""
        sentences.append(
            f"Your edit of {draft.intercepted.path} is queued for review as {proposal.id}{suffix}."
        )
    return " ".join(["docurator:", *sentences, _CONTINUE_INSTRUCTIONS])


def _propose_drafts(event: HookEvent, drafts: list[_ProposalDraft]) -> list[Proposal]:
    queued_results: list[queue.EnqueueResult] = []
    try:
        for intercepted, fields, _ in drafts:
            queued_results.append(
                queue.propose_change(intercepted.project, "edit", fields, event.host, session=event.session)
            )
    except DocuratorError:
        for draft, (proposal, is_duplicate) in zip(drafts, queued_results, strict=False):
            if not is_duplicate:
                queue.withdraw_proposal(draft.intercepted.project, proposal.id)
        raise
    return [proposal for proposal, _ in queued_results]


def _build_draft(event: HookEvent, intercepted: InterceptedEdit) -> _ProposalDraft:
    project, path, _ = intercepted
    disk_text = None if project.read_bytes(path) is None else project.read_text(path)
    pending_proposals = [
        proposal
        for proposal in queue.list_pending_proposals(project)
        if _is_edit_of_path(proposal, path)
        and (proposal.origin, proposal.session) == (event.host, event.session)
        and proposal.worktree == project.location.worktree
    ]
    content, superseded = _resolve_content(intercepted, disk_text, pending_proposals)
    if content is not None:
        _raise_if_rejected(intercepted, _diff_lines(disk_text or "", content))
    fields = {"path": path, "delete": "yes"} if content is None else {"path": path, "content": content}
    get_operation("edit").draft_change(project, fields)
    return _ProposalDraft(intercepted, fields, superseded)


def _resolve_content(
    intercepted: InterceptedEdit, disk_text: str | None, pending_proposals: list[Proposal]
) -> tuple[str | None, list[Proposal]]:
    """Return the file content that the agent requests and the pending proposals that it supersedes."""
    current_text = disk_text or ""
    merge_results = [
        (pending, merge_text(_get_base_text(pending), current_text, pending.change.fields["content"]))
        for pending in pending_proposals
        if _has_content(pending)
    ]
    proposed_texts = [
        (pending, result.text) for pending, result in merge_results if isinstance(result, Merged)
    ]
    try:
        requested_text = intercepted.edit.apply(disk_text)
    except ValueError:
        for proposal, text in reversed(proposed_texts):
            try:
                return intercepted.edit.apply(text), [proposal]
            except ValueError:
                continue
        raise
    if requested_text is None or disk_text is None:
        return requested_text, pending_proposals
    superseded = [proposal for proposal in pending_proposals if not _has_content(proposal)]
    superseded += [
        proposal
        for proposal, text in proposed_texts
        if merge_text(current_text, text, requested_text) == Merged(requested_text)
    ]
    return requested_text, superseded


def _raise_if_rejected(intercepted: InterceptedEdit, line_diff: Counter[str]) -> None:
    """Raise ALREADY_REJECTED if a rejected edit of the same file has the same `line_diff`.

    The queue detects duplicates by full content, so it misses them after any other change to the file.
    """
    for previous in queue.list_decided_proposals(intercepted.project) if line_diff else ():
        is_rejected_edit = (
            previous.status == "rejected"
            and _is_edit_of_path(previous, intercepted.path)
            and _has_content(previous)
        )
        if (
            is_rejected_edit
            and _diff_lines(_get_base_text(previous), previous.change.fields["content"]) == line_diff
        ):
            raise queue.make_rejected_error(previous)


def _is_edit_of_path(proposal: Proposal, path: str) -> bool:
    return proposal.change.kind == "edit" and proposal.change.fields.get("path") == path


def _has_content(proposal: Proposal) -> bool:
    return "content" in proposal.change.fields


def _get_base_text(proposal: Proposal) -> str:
    return proposal.change.base.removeprefix("\ufeff").replace("\r\n", "\n")


def _diff_lines(old_text: str, new_text: str) -> Counter[str]:
    """Return the multiset of removed (`-`) and added (`+`) lines, ignoring their positions."""
    old_lines, new_lines = (
        Counter(filter(None, map(str.strip, text.split("\n")))) for text in (old_text, new_text)
    )
    removed = (f"-{line}" for line in (old_lines - new_lines).elements())
    return Counter([*removed, *(f"+{line}" for line in (new_lines - old_lines).elements())])
