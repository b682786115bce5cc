"""The `accepted` table: each worktree's baseline, the accepted content of every reviewed file."""

import json
import zlib
from collections.abc import Mapping

from docurator.store.storage.cache import compute_digest
from docurator.store.storage.database import Reader, Transaction

_PATH_FILTER = " AND path IN (SELECT value FROM json_each(?))"


def store_baseline(transaction: Transaction, scope: str, contents: Mapping[str, bytes | None]) -> None:
    """Store `contents`, keyed by path, as the baseline of `scope`. None records an accepted deletion."""
    deleted_keys = [(scope, path) for path, data in contents.items() if data is None]
    transaction.execute_many("DELETE FROM accepted WHERE scope = ? AND path = ?", deleted_keys)
    rows = [
        (scope, path, compute_digest(data), zlib.compress(data, 1))
        for path, data in contents.items()
        if data is not None
    ]
    transaction.execute_many("INSERT OR REPLACE INTO accepted VALUES (?, ?, ?, ?)", rows)


def load_contents(reader: Reader, scope: str, paths: list[str]) -> dict[str, bytes]:
    """Return the accepted content of those `paths` that have one. Report and omit a damaged one."""
    query = "SELECT path, data FROM accepted WHERE scope = ?" + _PATH_FILTER
    contents = {}
    for path, data in reader.fetch_rows(query, (scope, json.dumps(paths))):
        try:
            contents[path] = zlib.decompress(data)
        except zlib.error, TypeError:
            reader.report_damaged_row(f"The accepted text of {path!r}")
    return contents


def load_digests(reader: Reader, scope: str, paths: list[str] | None = None) -> dict[str, int]:
    """Return the digest of the accepted content of `paths`, by default of every file in `scope`."""
    query = "SELECT path, digest FROM accepted WHERE scope = ?"
    if paths is None:
        return dict(reader.fetch_rows(query, (scope,)))
    return dict(reader.fetch_rows(query + _PATH_FILTER, (scope, json.dumps(paths))))


def load_all_digests(reader: Reader, prefix: str) -> set[tuple[str, int]]:
    """Return `(path, digest)` for the accepted files of the root `prefix` in every worktree."""
    query = "SELECT path, digest FROM accepted WHERE substr(scope, instr(scope, ':') + 1) = ?"
    return set(reader.fetch_rows(query, (prefix,)))


def delete_scope(transaction: Transaction, scope: str) -> None:
    transaction.execute("DELETE FROM accepted WHERE scope = ?", (scope,))
