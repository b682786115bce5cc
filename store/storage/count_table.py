"""Daily uses (`counts`), their sessions (`session_counts`) and those added to a glossary (`folds`)."""

import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from docurator.store.core.text import normalize_name
from docurator.store.storage.database import Reader, Transaction


class DailyCount(NamedTuple):
    kind: str
    name: str  # normalized
    day: str
    uses: int
    last_at: float


def _format_day(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(timestamp))


def format_session_key(session_id: str) -> str:
    """Return `session_id` as a short ASCII string, because a host can send any text."""
    return ascii(session_id[:100])[1:-1]


def add_counts(transaction: Transaction, counts: Iterable[DailyCount]) -> None:
    transaction.execute_many(
        "INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET uses = uses + excluded.uses, last_at = max(last_at, excluded.last_at)",
        [(transaction.location.prefix, *count) for count in counts],
    )


def increment_counts(
    transaction: Transaction, uses: Iterable[tuple[str, str]], timestamp: float, session_id: str = ""
) -> None:
    """Count one use at `timestamp` for each `(kind, name)` in `uses`, which happened in `session_id`."""
    day = _format_day(timestamp)
    counts = [DailyCount(kind, normalize_name(name), day, 1, timestamp) for kind, name in uses]
    add_counts(transaction, counts)
    if session_id and transaction.format_version > 1:
        transaction.execute_many(
            "INSERT INTO session_counts VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1",
            [(transaction.location.prefix, *count[:3], format_session_key(session_id)) for count in counts],
        )


def compute_missing_counts(reader: Reader, uses: Iterable[tuple[str, float, str, str]]) -> list[DailyCount]:
    """Return what `counts` lacks, given every `(session key, time, kind, normalized name)` in transcripts.

    Each session contributes the larger of its count in `session_counts` and its count in `uses`. Counts
    without a session, as earlier imports and format 1 recorded them, are taken to be among `uses`.
    """
    session_counts: dict[tuple[str, str, str], dict[str, int]] = {}
    last_times: dict[tuple[str, str, str], float] = {}
    for session, timestamp, kind, name in uses:
        key = (kind, name, _format_day(timestamp))
        counts = session_counts.setdefault(key, {})
        counts[session] = counts.get(session, 0) + 1
        last_times[key] = max(last_times.get(key, 0.0), timestamp)
    query = """SELECT kind, name, day, session, uses FROM session_counts
        WHERE root = ? AND typeof(uses) = 'integer' """
    for kind, name, day, session, count in reader.fetch_rows(query, (reader.location.prefix,)):
        if counts := session_counts.get((kind, name, day), {}):
            counts[session] = max(counts.get(session, 0), count)
    stored_counts = {
        (kind, name, day): count
        for kind in ("term", "skill")
        for name, day, count, _ in list_daily_counts(reader, kind)
    }
    return [
        DailyCount(*key, missing_count, last_times[key])
        for key, counts in session_counts.items()
        if (missing_count := sum(counts.values()) - stored_counts.get(key, 0)) > 0
    ]


def list_daily_counts(reader: Reader, kind: str) -> list[tuple[str, str, int, float]]:
    """Return `(normalized name, day, use count, time of the last use)` for the entries of `kind`."""
    query = "SELECT name, day, uses, last_at FROM counts WHERE root = ? AND kind = ?"
    rows = reader.fetch_rows(query, (reader.location.prefix, kind))
    valid_rows = [row for row in rows if tuple(map(type, row)) == (str, str, int, float)]
    if len(valid_rows) < len(rows):
        reader.report_damaged_row(f"A usage count of kind {kind!r}")
    return valid_rows


def record_folds(transaction: Transaction, write_id: str, counts_by_name: Mapping[str, int]) -> None:
    """Record that the write `write_id` added `counts_by_name` to the terms' frequency fields."""
    root = transaction.location.prefix
    rows = [(write_id, root, normalize_name(name), count) for name, count in counts_by_name.items()]
    transaction.execute_many("INSERT INTO folds VALUES (?, ?, ?, ?)", rows)


def load_folded_counts(reader: Reader) -> dict[str, int]:
    """Return, by normalized term name, the uses folded by writes that are not undone."""
    rows = reader.fetch_rows(
        "SELECT name, sum(uses) FROM folds JOIN journal ON journal.id = write"
        " WHERE folds.root = ? AND NOT undone GROUP BY name",
        (reader.location.prefix,),
    )
    return dict(rows)
