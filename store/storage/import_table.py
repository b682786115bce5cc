"""The `transcripts` table: for each imported transcript, a summary that contains none of its text."""

import json
from typing import Any

from docurator.store.storage.database import Reader, Transaction

IMPORT_TOPIC = "import"  # the facts derived from all summaries, scoped by `location.prefix`


def load_summaries(reader: Reader) -> dict[str, tuple[str, Any]]:
    """Return `(version, summary)` by transcript key, in the order of their first import."""
    query = (
        "SELECT key, version, summary FROM transcripts WHERE root = ? AND json_valid(summary) ORDER BY rowid"
    )
    rows = reader.fetch_rows(query, (reader.location.prefix,))
    return {key: (version, json.loads(summary)) for key, version, summary in rows}


def put_summaries(transaction: Transaction, summaries: dict[str, tuple[str, Any]]) -> None:
    root = transaction.location.prefix
    transaction.execute_many(
        "INSERT INTO transcripts VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET version = excluded.version, summary = excluded.summary",
        [(root, key, version, json.dumps(summary)) for key, (version, summary) in summaries.items()],
    )
