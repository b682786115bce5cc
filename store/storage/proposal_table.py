"""The `proposals` table: the queue and its verdicts. Reads are limited to the reader's project root."""

import time
from collections.abc import Collection, Iterable

from docurator.store.storage.database import FORMAT_VERSION, Reader, Transaction
lazy from docurator.store.core.changes import Change
lazy from docurator.store.core.proposal import (
    EXTERNAL_EDIT_ID_PREFIX,
    REPAIR_ID_PREFIX,
    Proposal,
    compute_fingerprint,
    derive_amendment_id,
)
lazy from docurator.store.storage import proposal_bodies

# The conversions give a damaged value its column's type.
_VERDICT_COLUMNS = (
    "printf('%s', status), printf('%s', reason), ifnull(decided_at + 0.0, 0.0), ifnull(repeats + 0, 0)"
)
_DECIDED_SINCE = "status IN ('approved', 'rejected') AND decided_at > ?"


def _select_proposals(reader: Reader, condition: str, *parameters: object) -> list[Proposal]:
    query = f"SELECT id, body, {_VERDICT_COLUMNS} FROM proposals WHERE root = ? AND "
    with reader.begin_read() as transaction:
        rows = transaction.fetch_rows(query + condition, (reader.location.prefix, *parameters))
        proposals = proposal_bodies.decode_bodies(transaction, [row[:2] for row in rows]) if rows else []
    return [Proposal._make((*proposal[:-4], *row[2:])) for proposal, row in zip(proposals, rows, strict=True)]


def get_proposal(reader: Reader, proposal_id: str) -> Proposal | None:
    return next(iter(_select_proposals(reader, "id = ?", proposal_id)), None)


def is_id_used(reader: Reader, proposal_id: str) -> bool:
    """Return whether a proposal of any project root has the id `proposal_id`."""
    return bool(reader.fetch_rows("SELECT 1 FROM proposals WHERE id = ?", (proposal_id,)))


def list_pending(reader: Reader) -> list[Proposal]:
    """Return the pending proposals, oldest first."""
    return _select_proposals(reader, "status = 'pending' ORDER BY seq")


def list_newest_pending(reader: Reader, limit: int) -> list[Proposal]:
    return _select_proposals(reader, "status = 'pending' ORDER BY seq DESC LIMIT ?", limit)


def count_pending(reader: Reader) -> int:
    query = "SELECT count(*) FROM proposals WHERE root = ? AND status = 'pending'"
    return sum(row[0] for row in reader.fetch_rows(query, (reader.location.prefix,)))


def list_external_edits(reader: Reader, status: str) -> list[Proposal]:
    """Return the "changed outside review" items of every worktree that have `status`, oldest first."""
    items = _select_proposals(
        reader, "status = ? AND id LIKE ? ORDER BY seq", status, EXTERNAL_EDIT_ID_PREFIX + "%"
    )
    return [item for item in items if item.change.kind != "damaged"]  # the next scan queues its edit again


def list_repairs(reader: Reader, status: str) -> list[Proposal]:
    """Return the repairs of every worktree that have `status`, oldest first."""
    return _select_proposals(reader, "status = ? AND id LIKE ? ORDER BY seq", status, REPAIR_ID_PREFIX + "%")


def list_duplicates(reader: Reader, change: Change) -> list[Proposal]:
    """Return the pending and rejected proposals that are equivalent to `change`, newest first."""
    condition = "fingerprint = ? AND status IN ('pending', 'rejected') ORDER BY seq DESC"
    matches = _select_proposals(reader, condition, compute_fingerprint(change))
    # A damaged row keeps its fingerprint, but must not prevent its change from being proposed again.
    return [proposal for proposal in matches if proposal.change.kind == change.kind]


def list_decided(reader: Reader, since: float, limit: int) -> list[Proposal]:
    """Return the proposals approved or rejected after `since`, newest first."""
    return _select_proposals(reader, f"{_DECIDED_SINCE} ORDER BY decided_at DESC LIMIT ?", since, limit)


def list_decided_except(reader: Reader, origins: Collection[str], since: float, limit: int) -> list[Proposal]:
    """Like `list_decided`, but omit the proposals that have one of `origins` and no session."""
    is_excluded = (
        "json_extract(body, '$.session') = ''"
        f" AND json_extract(body, '$.origin') IN ({', '.join('?' * len(origins))})"
    )
    condition = f"{_DECIDED_SINCE} AND iif(json_valid(body), {is_excluded}, 0) IS NOT 1"
    return _select_proposals(reader, f"{condition} ORDER BY decided_at DESC LIMIT ?", since, *origins, limit)


def find_last_verdict_time(reader: Reader, since: float) -> float | None:
    """Return the time of the last verdict, or None if there is none after `since`."""
    query = f"SELECT max(decided_at + 0.0) FROM proposals WHERE root = ? AND {_DECIDED_SINCE}"
    return next((row[0] for row in reader.fetch_rows(query, (reader.location.prefix, since))), None)


def list_rejected(reader: Reader, since: float, limit: int) -> list[Proposal]:
    """Return the proposals rejected after `since`, newest first."""
    condition = "status = 'rejected' AND decided_at > ? ORDER BY decided_at DESC LIMIT ?"
    return _select_proposals(reader, condition, since, limit)


def insert_proposal(transaction: Transaction, proposal: Proposal) -> None:
    """Insert `proposal` as pending."""
    fingerprint = compute_fingerprint(proposal.change)
    row = (proposal.id, transaction.location.prefix, fingerprint, proposal_bodies.encode_body(proposal))
    transaction.execute("INSERT INTO proposals VALUES (NULL, ?, ?, ?, 'pending', '', 0, 0, ?)", row)


def replace_body(transaction: Transaction, proposal: Proposal) -> None:
    transaction.execute(
        "UPDATE proposals SET body = ? WHERE id = ?", (proposal_bodies.encode_body(proposal), proposal.id)
    )


def increment_repeats(transaction: Transaction, proposal_id: str) -> None:
    transaction.execute("UPDATE proposals SET repeats = repeats + 1 WHERE id = ?", (proposal_id,))


def record_verdict(transaction: Transaction, proposal_id: str, status: str, reason: str) -> bool:
    """Set the `status` of a pending proposal. Return False if `proposal_id` is not pending."""
    update = "UPDATE proposals SET status = ?, reason = ?, decided_at = ? WHERE id = ? AND status = 'pending'"
    was_pending = bool(transaction.execute(update, (status, reason, time.time(), proposal_id)))
    if was_pending and transaction.format_version == FORMAT_VERSION:
        _compact_body(transaction, proposal_id)
    return was_pending


def _compact_body(transaction: Transaction, proposal_id: str) -> None:
    query = "SELECT root, body FROM proposals WHERE id = ? AND length(body) >= ?"
    for root, body in transaction.fetch_rows(query, (proposal_id, proposal_bodies.MIN_COMPACTED_LENGTH)):
        if (compacted_body := proposal_bodies.compact_body(transaction, root, body)) != body:
            transaction.execute("UPDATE proposals SET body = ? WHERE id = ?", (compacted_body, proposal_id))


def compact_decided(transaction: Transaction) -> None:
    """Compact the body of every decided proposal of every project root."""
    query = "SELECT CAST(id AS BLOB) FROM proposals WHERE status != 'pending' ORDER BY seq"
    for (proposal_id,) in transaction.fetch_rows(query):
        _compact_body(transaction, proposal_id.decode("utf-8", "replace"))


def record_amendment(transaction: Transaction, proposal: Proposal, amendment: Change) -> None:
    """Store the change that the reviewer approved in place of `proposal.change`, for `reopen_proposal`."""
    amendment_id = derive_amendment_id(proposal.id)
    insert_proposal(transaction, proposal._replace(id=amendment_id, change=amendment))
    record_verdict(transaction, amendment_id, "amendment", "")


def reopen_proposal(transaction: Transaction, proposal_id: str, reason: str = "") -> None:
    """Make `proposal_id` pending again.

    Proposals are immutable, so an amended one gets the status "replaced" and its amendment becomes pending.
    """
    amendment_id = derive_amendment_id(proposal_id)
    update = "UPDATE proposals SET status = 'pending', reason = ?, decided_at = 0 WHERE id = ? AND status "
    if transaction.execute(update + "= 'amendment'", (reason, amendment_id)):
        transaction.execute(
            "UPDATE proposals SET status = 'replaced', reason = ? WHERE id = ?",
            (f"the reviewer's wording is {amendment_id}", proposal_id),
        )
    else:
        transaction.execute(update + "!= 'replaced'", (reason, proposal_id))


def delete_pending(transaction: Transaction, proposal_ids: Iterable[str]) -> None:
    """Delete those of `proposal_ids` that are still pending."""
    keys = [(proposal_id,) for proposal_id in proposal_ids]
    transaction.execute_many("DELETE FROM proposals WHERE id = ? AND status = 'pending'", keys)
