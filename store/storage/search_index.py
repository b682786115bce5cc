"""An in-memory SQLite FTS5 index of entries, which can be serialized into the cache as one value."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_SCHEMA = """
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, source, fingerprint, kind, id, title, status, path, line, weight, name);
CREATE INDEX entries_by_source ON entries (source);
CREATE VIRTUAL TABLE texts USING fts5 (names, body, tokenize = "porter unicode61 categories 'L* N* Co M*'");
"""


class IndexedEntry(NamedTuple):
    kind: str
    id: str
    title: str
    status: str
    path: str
    line: int
    weight: float  # multiplies the score
    normalized_name: str


class SearchIndex:
    """Every `expression` parameter is an FTS5 query, in which the caller must quote user text."""

    def __init__(self, signatures: dict[str, int | None], serialized_index: bytes) -> None:
        """`signatures` has the signature of each indexed source's files. One thread uses it at a time."""
        self.signatures = signatures
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        if serialized_index:
            self._connection.deserialize(serialized_index)
        else:
            self._connection.executescript(_SCHEMA)

    def __del__(self) -> None:
        self._connection.close()

    def discard_changes(self) -> None:
        """Revert the changes since the last `serialize_index`."""
        self._connection.rollback()

    def is_modified(self) -> bool:
        return self._connection.in_transaction

    def serialize_index(self) -> bytes:
        self._connection.commit()
        return self._connection.serialize()

    def get_row_ids(self, source: str) -> dict[str, int]:
        """Return the row id of each entry of `source`, keyed by fingerprint."""
        query = "SELECT fingerprint, row FROM entries WHERE source = ?"
        return dict(self._connection.execute(query, (source,)))

    def delete_rows(self, row_ids: Iterable[int]) -> None:
        keys = [(row_id,) for row_id in row_ids]
        self._connection.executemany("DELETE FROM entries WHERE row = ?", keys)
        self._connection.executemany("DELETE FROM texts WHERE rowid = ?", keys)

    def insert_entry(self, source: str, fingerprint: str, entry: IndexedEntry, names: str, body: str) -> None:
        row_id = self._connection.execute(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (source, fingerprint, *entry)
        ).lastrowid
        self._connection.execute(
            "INSERT INTO texts (rowid, names, body) VALUES (?, ?, ?)", (row_id, names, body)
        )

    def find_row_ids(self, expression: str) -> set[int]:
        rows = self._connection.execute("SELECT rowid FROM texts WHERE texts MATCH ?", (expression,))
        return {row_id for (row_id,) in rows}

    def score_matches(self, expression: str, normalized_name: str) -> list[tuple[int, str, bool, float]]:
        """Return `(row id, source, is_name_match, score)` for each match. A lower score is better."""
        query = (
            "SELECT row, source, name = ? AND (weight > 0.3 OR kind = 'term'), bm25(texts, 6, 1) * weight"
            " FROM texts JOIN entries ON row = texts.rowid WHERE texts MATCH ?"
        )
        return self._connection.execute(query, (normalized_name, expression)).fetchall()

    def list_best_rows(self, expression: str, sources: Sequence[str], limit: int) -> list[int]:
        """Return the row ids of the `limit` best matches among the entries of `sources`."""
        query = (
            "SELECT row FROM texts JOIN entries ON row = texts.rowid WHERE texts MATCH ?"
            f" AND +source IN ({', '.join('?' * len(sources))}) ORDER BY bm25(texts, 3, 1) LIMIT ?"
        )
        return [row_id for (row_id,) in self._connection.execute(query, (expression, *sources, limit))]

    def get_body(self, row_id: int) -> str:
        query = "SELECT body FROM texts WHERE rowid = ?"
        return str(self._connection.execute(query, (row_id,)).fetchone()[0])

    def get_entry(self, row_id: int) -> IndexedEntry:
        query = "SELECT kind, id, title, status, path, line, weight, name FROM entries WHERE row = ?"
        return IndexedEntry._make(self._connection.execute(query, (row_id,)).fetchone())

    def get_snippet(self, row_id: int, expression: str) -> str:
        query = "SELECT snippet(texts, 1, '', '', '…', 28) FROM texts WHERE texts MATCH ? AND rowid = ?"
        return str(self._connection.execute(query, (expression, row_id)).fetchone()[0])
