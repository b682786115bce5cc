"""The review queue: submit proposals, collect every worktree's outbox, and list proposals."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from docurator.store.core import limits
from docurator.store.core.changes import Change, Fields
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import (
    Proposal,
    compute_fingerprint,
    deserialize_proposal,
    serialize_proposal,
)
from docurator.store.project import Project
from docurator.store.review.operations import get_kind, get_operation
from docurator.store.storage import outbox, proposal_table
from docurator.store.storage.database import Transaction
from docurator.store.workspace.branch import get_branch
lazy from docurator.store.review import usage_counts
lazy from docurator.store.storage import count_table, receipt_table
lazy from docurator.store.workspace.atomic import remove_if_exists


class EnqueueResult(NamedTuple):
    """`is_duplicate` is true if an equivalent proposal was already pending."""

    proposal: Proposal
    is_duplicate: bool


def propose_change(
    project: Project,
    kind: str,
    fields: Fields,
    origin: str,
    wording: str = "",
    impact: str = "",
    session: str = "",
) -> EnqueueResult:
    """Queue a change of `kind` without modifying any document."""
    try:
        size = len("".join((*fields.values(), wording, impact, origin)).encode())
    except UnicodeEncodeError:
        raise DocuratorError(
            "INVALID_INPUT", "The proposal is not UTF-8 text.", "Send it as UTF-8."
        ) from None
    if size > limits.PROPOSAL_BYTES:
        message = f"The proposal is over the limit of {limits.PROPOSAL_BYTES // 10**6} MB."
        raise DocuratorError("TOO_LARGE", message, "Propose it in smaller parts.")
    change = get_operation(kind).draft_change(project, fields)
    location = project.location
    uncollected = collect_outboxes(project)
    duplicates = proposal_table.list_duplicates(project.database, change)
    duplicates += [
        proposal
        for proposal in uncollected
        if compute_fingerprint(proposal.change) == compute_fingerprint(change)
    ]
    for previous in duplicates:
        if previous.status == "rejected":
            raise make_rejected_error(previous)
    pending_duplicate = next(
        (proposal for proposal in duplicates if proposal.worktree == location.worktree), None
    )
    if not pending_duplicate and count_pending_proposals(project) + len(uncollected) >= limits.QUEUE_LENGTH:
        message = f"The queue is full: {limits.QUEUE_LENGTH:,} proposals are waiting."
        raise DocuratorError("QUEUE_FULL", message, "Ask the user to review them in `docurator`.")
    proposal_id = "p-" + os.urandom(4).hex()
    proposal = Proposal(
        proposal_id,
        change,
        origin,
        time.time(),
        location.worktree,
        get_branch(location),
        wording,
        impact,
        session,
    )
    message_id = outbox.send_message(location, "proposal", serialize_proposal(proposal))
    # the message is already in the outbox, so a database error is not fatal
    with suppress(DocuratorError):
        collect_outboxes(project)
        if stored_id := receipt_table.find_receipt(project.database, message_id):
            return EnqueueResult(find_proposal(project, stored_id), stored_id != proposal_id)
    return EnqueueResult(pending_duplicate or proposal, pending_duplicate is not None)


def make_rejected_error(previous: Proposal) -> DocuratorError:
    message = f"This was proposed before and rejected: {previous.reason or 'no reason was given'}"
    fix = "Do not propose it again unchanged. Ask the user if you think that it should be accepted."
    return DocuratorError("ALREADY_REJECTED", message, fix, id=previous.id, reason=previous.reason)


def withdraw_proposal(project: Project, proposal_id: str) -> None:
    """Delete the pending proposal `proposal_id`, as its proposer does when a later one supersedes it."""
    with project.database.begin_transaction() as transaction:
        proposal_table.delete_pending(transaction, [proposal_id])


def collect_outboxes(project: Project) -> list[Proposal]:
    """Move every worktree's outbox messages into the database.

    If the database is read-only or busy, return the proposals that remain in the outboxes.
    """
    messages = [
        message
        for location in project.location.list_worktrees().values()
        for message in outbox.list_messages(location)
    ]
    if not messages:
        return []
    try:
        with project.database.begin_transaction() as transaction:
            for message in messages:
                if receipt_table.find_receipt(transaction, message.id) is None:
                    receipt_table.insert_receipt(
                        transaction, message.id, _ingest_message(transaction, message)
                    )
    except DocuratorError as error:
        if error.code not in ("STATE_UNWRITABLE", "STATE_BUSY"):
            raise
        uncollected = [_parse_message(message) for message in messages if message.topic != "use"]
        return list(
            {
                (proposal.worktree, compute_fingerprint(proposal.change)): proposal
                for proposal in reversed(uncollected)
            }.values()
        )[::-1]
    for message in messages:
        try:
            if _parse_message(message).change.kind == "damaged" and message.topic != "use":
                os.replace(message.path, message.path + ".damaged")
            remove_if_exists(message.path)
        except OSError:
            continue  # its receipt prevents a second ingestion
    return []


def _parse_message(message: outbox.Message) -> Proposal:
    """Return the proposal in `message`, or a placeholder that can only be rejected if it is invalid."""
    error = message.error
    if not error:
        try:
            proposal = deserialize_proposal(message.body)
            if (
                not get_kind(proposal.change).is_external
                and proposal.id.isprintable()
                and proposal.id[:2] == "p-"
            ):
                return proposal
            error = "it is not a proposal"
        except ValueError as parse_error:
            error = str(parse_error)
    escaped_id = ascii(message.id)[1:-1]
    reason = f"This outbox file cannot be read: {error}. It is kept as {escaped_id}.json.damaged."
    change = Change("damaged", "read", f"{escaped_id}.json", {"why": ascii(reason)[1:-1]})
    return Proposal(f"damaged-{escaped_id}", change, "outbox", time.time())


def _ingest_message(transaction: Transaction, message: outbox.Message) -> str:
    """Store `message`. Return the id of its proposal, or "" if it reports uses."""
    if message.topic == "use":
        try:
            count_table.increment_counts(transaction, *usage_counts.deserialize_uses(message.body))
            return ""
        except ValueError as error:
            message = message._replace(error=str(error))
    proposal = _parse_message(message)
    for duplicate in reversed(proposal_table.list_duplicates(transaction, proposal.change)):
        if duplicate.status == "rejected" or duplicate.worktree == proposal.worktree:
            proposal_table.increment_repeats(transaction, duplicate.id)
            return duplicate.id
    if proposal_table.is_id_used(transaction, proposal.id):
        proposal = proposal._replace(id="p-" + os.urandom(4).hex())
    proposal_table.insert_proposal(transaction, proposal)
    return proposal.id


def get_proposal(project: Project, proposal_id: str) -> Proposal | None:
    """Return the stored proposal whose id is exactly `proposal_id`, or None."""
    return proposal_table.get_proposal(project.database, proposal_id)


def list_pending_proposals(project: Project) -> list[Proposal]:
    """Return the pending proposals of all worktrees, oldest first."""
    uncollected = collect_outboxes(project)
    stored_proposals = proposal_table.list_pending(project.database)
    stored_keys = (
        {(proposal.worktree, compute_fingerprint(proposal.change)) for proposal in stored_proposals}
        if uncollected
        else set()
    )
    return stored_proposals + [
        proposal
        for proposal in uncollected
        if (proposal.worktree, compute_fingerprint(proposal.change)) not in stored_keys
    ]


def count_pending_proposals(project: Project) -> int:
    return proposal_table.count_pending(project.database)


def list_decided_proposals(project: Project, since: float = 0.0, limit: int = 50) -> list[Proposal]:
    """Return the proposals approved or rejected after `since`, newest first."""
    return proposal_table.list_decided(project.database, since, limit)


def find_proposal(project: Project, reference: str) -> Proposal:
    """Return the proposal whose id is `reference`. A pending proposal also matches by id prefix."""
    if exact_match := get_proposal(project, reference):
        return exact_match
    matches = [
        proposal
        for proposal in list_pending_proposals(project)
        if len(reference) > 3 and proposal.id.startswith(reference)
    ]
    if len(matches) != 1:
        reason = "matches several proposals" if matches else "is not a proposal"
        raise DocuratorError("OBJECT_NOT_FOUND", f"{reference} {reason}.", "See `docurator list queue`.")
    return matches[0]
