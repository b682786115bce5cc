"""The `journal` table: one row for each write or verdict. `journal_file_table` stores its file changes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from docurator.store.storage.database import FORMAT_VERSION, Reader, Transaction
lazy from docurator.store.core.changes import Plan
lazy from docurator.store.storage import journal_file_table, migration

# The conversions give a damaged value its column's type, so that its entry can still be listed and undone.
_ENTRY_COLUMNS = (
    "printf('%s', id), printf('%s', worktree), printf('%s', branch), ifnull(at + 0.0, 0.0),"
    " printf('%s', label), printf('%s', proposal), undone"
)
_batch_id: ContextVar[str | None] = ContextVar("batch_id", default=None)


class JournalEntry(NamedTuple):
    id: str
    worktree: str
    branch: str
    timestamp: float
    label: str
    proposal: str
    undone: bool


@contextmanager
def record_in_batch(batch_id: str) -> Iterator[None]:
    """Make the writes that this thread records in the block part of the batch `batch_id`: one undo step."""
    with _batch_id.set(batch_id):
        yield


def record_write(
    transaction: Transaction, write_id: str, branch: str, actor: str, label: str, proposal: str, plan: Plan
) -> None:
    migration.migrate_tables(transaction)
    location = transaction.location
    row = (write_id, location.prefix, location.worktree, branch, time.time(), actor, label, proposal)
    insert = "INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)"
    transaction.execute(insert, (*row, _batch_id.get()))
    journal_file_table.insert_file_changes(transaction, write_id, plan)


def has_write(reader: Reader, write_id: str) -> bool:
    return bool(reader.fetch_rows("SELECT 1 FROM journal WHERE id = ?", (write_id,)))


def _select_entries(reader: Reader, condition: str, *parameters: object) -> list[JournalEntry]:
    query = f"SELECT {_ENTRY_COLUMNS} FROM journal"
    rows = reader.fetch_rows(
        f"{query} WHERE root = ? AND actor = 'person' AND {condition}", (reader.location.prefix, *parameters)
    )
    return [JournalEntry._make((*row[:-1], bool(row[-1]))) for row in rows]


def list_entries(reader: Reader, limit: int | None, include_undone: bool) -> list[JournalEntry]:
    """Return up to `limit` of the user's entries from all worktrees, newest first."""
    condition = "undone <= ? ORDER BY seq DESC LIMIT ?"
    return _select_entries(reader, condition, include_undone, -1 if limit is None else limit)


def list_latest_batch(reader: Reader) -> list[JournalEntry]:
    """Return the user's latest entry that is not undone and the others in its batch, newest first."""
    with reader.begin_read() as transaction:
        entries = list_entries(transaction, 1, include_undone=False)
        if not entries or transaction.format_version < FORMAT_VERSION:
            return entries
        condition = "NOT undone AND batch = (SELECT batch FROM journal WHERE id = ?) ORDER BY seq DESC"
        return _select_entries(transaction, condition, entries[0].id) or entries


def list_ids_by_label(reader: Reader, label: str) -> list[str]:
    """Return the ids of the writes labelled `label`, newest first."""
    rows = reader.fetch_rows("SELECT id FROM journal WHERE label = ? ORDER BY seq DESC", (label,))
    return [write_id for (write_id,) in rows]


def get_latest_sequence(reader: Reader) -> int:
    """Return a sequence number that increases with every user write or undo."""
    rows = reader.fetch_rows("SELECT seq FROM journal WHERE actor != 'agent' ORDER BY seq DESC LIMIT 1")
    return int(rows[0][0]) if rows else 0


def mark_undone(transaction: Transaction, write_id: str) -> bool:
    """Mark the write `write_id` as undone. Return False if it already is."""
    return bool(transaction.execute("UPDATE journal SET undone = 1 WHERE id = ? AND NOT undone", (write_id,)))


def mark_redone(transaction: Transaction, write_id: str, branch: str) -> bool:
    """Make the undone write `write_id` the latest one, on `branch`. Return False if it is not undone."""
    update = (
        "UPDATE journal SET undone = 0, seq = (SELECT max(seq) + 1 FROM journal), at = ?, branch = ?"
        " WHERE id = ? AND undone"
    )
    return bool(transaction.execute(update, (time.time(), branch, write_id)))
