"""The `facts` table: small JSON values, keyed by scope, topic and name.

A scope is `location.scope`, or `location.prefix` for values that all worktrees share.
"""

import json
import time
from typing import Any

from docurator.store.storage.database import Reader, Transaction

SCAN_TOPIC = "outside"  # the topic used by scans for external edits
WATCH_TOPIC = "watched documents"  # by path: an uncommitted approval in a document without a baseline


def _decode_values(reader: Reader, topic: str, rows: list[tuple[str, str]]) -> dict[str, Any]:
    """Decode each `(name, JSON value)` in `rows`. Report and omit a damaged one."""
    values = {}
    for name, value in rows:
        try:
            values[name] = json.loads(value)
        except ValueError, TypeError:
            reader.report_damaged_row(f"The fact {name!r} of topic {topic!r}")
    return values


def get_facts(reader: Reader, scope: str, topic: str) -> dict[str, Any]:
    """Return the values stored under `scope` and `topic`, keyed by name."""
    rows = reader.fetch_rows("SELECT name, value FROM facts WHERE scope = ? AND topic = ?", (scope, topic))
    return _decode_values(reader, topic, rows)


def has_fact(reader: Reader, scope: str, topic: str, name: str) -> bool:
    query = "SELECT name, value FROM facts WHERE scope = ? AND topic = ? AND name = ?"
    return bool(_decode_values(reader, topic, reader.fetch_rows(query, (scope, topic, name))))


def list_scopes(reader: Reader, topic: str, name: str) -> list[str]:
    """Return every scope that has the fact `name` under `topic`."""
    rows = reader.fetch_rows("SELECT scope FROM facts WHERE topic = ? AND name = ?", (topic, name))
    return [scope for (scope,) in rows]


def list_write_facts(reader: Reader, scope: str, topic: str) -> list[Any]:
    """Return the values whose name is the id of a write that is not undone, oldest write first."""
    rows = reader.fetch_rows(
        "SELECT name, value FROM facts JOIN journal ON journal.id = name"
        " WHERE scope = ? AND topic = ? AND NOT undone ORDER BY seq",
        (scope, topic),
    )
    return list(_decode_values(reader, topic, rows).values())


def list_facts_with_writes(reader: Reader, scope: str, topic: str) -> list[tuple[str, Any, str, str, bool]]:
    """Return `(name, value, worktree, proposal, undone)` for each fact, oldest first.

    The last three describe the write whose id is `name`, and are empty if there is no such write.
    """
    rows = reader.fetch_rows(
        "SELECT name, value, worktree, proposal, undone FROM facts LEFT JOIN journal ON journal.id = name"
        " WHERE scope = ? AND topic = ?"
        " ORDER BY coalesce(journal.at, iif(name LIKE 'first run%', 0, facts.at)), seq",
        (scope, topic),
    )
    values = _decode_values(reader, topic, [row[:2] for row in rows])
    return [
        (name, values[name], worktree or "", proposal or "", bool(undone))
        for name, _, worktree, proposal, undone in rows
        if name in values
    ]


def put_fact(transaction: Transaction, scope: str, topic: str, name: str, value: object) -> None:
    row = (scope, topic, name, time.time(), json.dumps(value))
    transaction.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", row)


def delete_facts(transaction: Transaction, scope: str, topic: str, names: list[str]) -> None:
    keys = [(scope, topic, name) for name in names]
    transaction.execute_many("DELETE FROM facts WHERE scope = ? AND topic = ? AND name = ?", keys)


def delete_scope(transaction: Transaction, scope: str) -> None:
    transaction.execute("DELETE FROM facts WHERE scope = ?", (scope,))
