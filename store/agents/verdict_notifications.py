"""Notify an agent session of the verdicts on its proposals."""

from docurator.store.agents.hook_status import HOSTS
from docurator.store.agents.hosts import HookEvent
from docurator.store.core.text import truncate_text
from docurator.store.project import Project
from docurator.store.storage import proposal_table
lazy from docurator.store.core.proposal import REPAIR_ORIGIN, Proposal
lazy from docurator.store.review.external_edits import filter_approvals_in_force
lazy from docurator.store.review.operations import format_change_label, get_kind

_MAX_VERDICTS = 500


def list_verdict_notifications(project: Project, event: HookEvent, since: float) -> list[tuple[float, str]]:
    """Return `(decided_at, line)` for each verdict after `since`, oldest first.

    `line` is "" if the proposal belongs to another session. Some shells provide no session id; a proposal
    without one belongs to every session of the same host in the same worktree.
    """
    last_verdict_time = proposal_table.find_last_verdict_time(project.database, since)
    if last_verdict_time is None:
        return []  # Fast path for most prompts: skip the imports that decode proposals.
    proposals = proposal_table.list_decided_except(
        project.database, _get_other_origins(event), since, _MAX_VERDICTS
    )[::-1]
    lines = {proposal.id: _format_verdict(project, event, proposal) for proposal in proposals}
    approved_ids = {
        proposal.id for proposal in proposals if proposal.status == "approved" and lines[proposal.id]
    }
    discarded_ids = approved_ids - filter_approvals_in_force(project, approved_ids) if approved_ids else set()
    notifications = [
        (proposal.decided_at, lines[proposal.id])
        for proposal in proposals
        if proposal.id not in discarded_ids
    ]
    if not proposals or proposals[-1].decided_at < last_verdict_time:
        notifications.append((last_verdict_time, ""))  # so that the next prompt skips the omitted ones
    return notifications


def _get_other_origins(event: HookEvent) -> set[str]:
    return {*HOSTS, "terminal", "outbox", REPAIR_ORIGIN} - {event.host}


def _format_verdict(project: Project, event: HookEvent, proposal: Proposal) -> str:
    """Return the notification of the verdict on `proposal`, or "" if it belongs to another session."""
    is_same_host_and_worktree = (
        proposal.origin not in _get_other_origins(event) and proposal.worktree == project.location.worktree
    )
    reason = f": {truncate_text(proposal.reason, 600)}" if proposal.reason else "."
    if get_kind(proposal.change).is_external:
        if is_same_host_and_worktree and proposal.status == "rejected":
            return f"- The direct edit of {truncate_text(proposal.change.title, 120)} was reverted{reason}"
    elif proposal.session == event.session if proposal.session else is_same_host_and_worktree:
        change_label = truncate_text(format_change_label(proposal.change), 120)
        return f'- {proposal.id} ("{change_label}") was {proposal.status}{reason}'
    return ""
