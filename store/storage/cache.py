"""A disposable cache of parsed files. It never returns a result for a file that has changed.

A file's fingerprint is a hash of its mtime, ctime, size and inode. A file modified within the last clock tick
could change again with the same fingerprint, so it is marked `UNSTABLE` and compared by content.
"""

import marshal
import os
import sqlite3
import sys
import time
import zlib
from _thread import RLock
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any

from docurator.store.core.errors import DocuratorError
from docurator.store.storage.local_files import create_directory, restrict_permissions
from docurator.store.workspace.location import ProjectLocation

UNSTABLE, MISSING = 0, 1
_TICK_NS, _WHOLE_SECOND_TICK_NS = 50_000_000, 2_100_000_000
_BUSY_TIMEOUT_MS = 20  # spent at most once between two refreshes
_KEYS_PER_QUERY = 10_000
_RESET_SCRIPT = """
DROP TABLE IF EXISTS cache; DROP TABLE IF EXISTS lookup_tables; DROP TABLE IF EXISTS lookups;
CREATE TABLE cache (namespace, name, checksum, payload, PRIMARY KEY (namespace, name));
CREATE TABLE lookup_tables (id INTEGER PRIMARY KEY, name UNIQUE, signature);
CREATE TABLE lookups (table_id INTEGER, key, checksum, payload, PRIMARY KEY (table_id, key)) WITHOUT ROWID;
"""
type _Row = tuple[int, int, Any]  # fingerprint, digest, value


def _compute_build_id() -> int:
    """Return a number that changes with docurator's code, so that an upgrade invalidates the cache."""
    # an installer rewrites every file, so checking one is sufficient
    if "site-packages" in __file__:
        module_stat = os.stat(__file__)
        return (
            hash((sys.hexversion, module_stat.st_mtime_ns, module_stat.st_ctime_ns, module_stat.st_ino))
            % 2**31
            or 1
        )
    components, directories = [sys.hexversion], [os.path.dirname(os.path.dirname(__file__))]
    for directory in directories:
        for entry in os.scandir(directory):
            if entry.name.endswith(".py"):
                components.append(entry.stat().st_mtime_ns)
            elif entry.is_dir() and entry.name != "__pycache__":
                directories.append(entry.path)
    return hash(tuple(sorted(components))) % 2**31 or 1


def compute_digest(data: bytes) -> int:
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)


def _encode_key(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


def _pass_through(value: Any) -> Any:
    return value


class FileCache:
    """A persistent cache. Values must be `marshal`-serializable, or be converted by `pack` and `unpack`."""

    def __init__(self, location: ProjectLocation) -> None:
        self.on_progress: Callable[[str, int, int], None] | None = None
        self.path = os.path.join(location.state_dir, "index.sqlite")
        self._location = location
        self._scope = location.scope
        self._lock = RLock()
        self._connection: sqlite3.Connection | None = None
        self._fingerprints: dict[str, int] = {}
        self._busy_timeout_ms = _BUSY_TIMEOUT_MS
        self._namespaces: dict[str, dict[str, _Row]] = {}
        self._values: dict[str, tuple[object, Any]] = {}

    def share_entries(self, other: FileCache) -> None:
        """Share the in-memory entries with `other`. Each cache still computes its own fingerprints."""
        other._namespaces, other._values = self._namespaces, self._values

    def refresh(self) -> None:
        """Clear the memoized fingerprints. Each file is fingerprinted once between two calls."""
        self._fingerprints = {}
        self._busy_timeout_ms = _BUSY_TIMEOUT_MS

    def list_accessed_paths(self) -> list[str]:
        """Return every path that was fingerprinted since the last `refresh`."""
        return list(self._fingerprints)

    def get_fingerprints(self, paths: Iterable[str]) -> list[int]:
        paths, memoized, root, stat = [*paths], self._fingerprints, self._location.root + os.sep, os.stat
        now = time.time_ns()
        stable_before_ns = now - _WHOLE_SECOND_TICK_NS
        for path in filterfalse(memoized.__contains__, paths):
            try:
                file_stat = stat(root + path)
            except OSError, ValueError:
                memoized[path] = MISSING
                continue
            mtime_ns, ctime_ns = file_stat.st_mtime_ns, file_stat.st_ctime_ns
            if ctime_ns > stable_before_ns or mtime_ns > stable_before_ns:
                tick = _TICK_NS if ctime_ns % 1_000_000_000 else _WHOLE_SECOND_TICK_NS
                if now - ctime_ns < tick or -tick < now - mtime_ns < tick:
                    memoized[path] = UNSTABLE
                    continue
            memoized[path] = hash((mtime_ns, ctime_ns, file_stat.st_size, file_stat.st_ino))
        return [*map(memoized.__getitem__, paths)]

    def compute_signature(self, paths: Sequence[str]) -> int | None:
        """Return a combined hash of the fingerprints of `paths`, or None if any is `UNSTABLE`."""
        fingerprints = self.get_fingerprints(paths)
        paths_checksum = zlib.crc32("\0".join(paths).encode("utf-8", "surrogateescape"))
        return None if UNSTABLE in fingerprints else hash((paths_checksum, *fingerprints))

    def parse_files[T](
        self,
        namespace: str,
        paths: Sequence[str],
        read_file: Callable[[str], bytes | None],
        parse_file: Callable[[str, bytes], T],
        on_error: Callable[[str, DocuratorError], T],
        pack: Callable[[T], Any] = _pass_through,
        unpack: Callable[[Any], T] = _pass_through,
    ) -> dict[str, T]:
        """Return `parse_file(path, data)` for each existing path, parsing only the files that changed.

        `paths` is the complete content of `namespace`: entries for other paths are evicted.
        """
        cached_rows = self._namespaces.get(namespace)
        if cached_rows is None:
            cached_rows = {
                name: (key[0], key[1], unpack(value)) for name, key, value in self._load_rows(namespace)
            }
        rows: dict[str, _Row] = {}
        error_results: dict[str, T] = {}
        changed_rows = []
        for index, (path, fingerprint) in enumerate(zip(paths, self.get_fingerprints(paths), strict=True)):
            row = cached_rows.get(path)
            if row is None or row[0] != fingerprint or fingerprint == UNSTABLE:
                if self.on_progress and not index % 50:
                    self.on_progress(namespace, index, len(paths))
                try:
                    data = read_file(path)
                    if data is None:
                        continue
                    digest = compute_digest(data)
                    value = row[2] if row and row[1] == digest else parse_file(path, data)
                except DocuratorError as error:
                    error_results[path] = on_error(path, error)
                    continue
                if row is None or row[:2] != (fingerprint, digest):
                    row = (fingerprint, digest, value)
                    changed_rows.append((path, (fingerprint, digest), pack(value)))
            rows[path] = row
        self._namespaces[namespace] = rows
        self._save_rows(namespace, changed_rows, cached_rows.keys() - rows.keys())
        return {
            path: rows[path][2] if path in rows else error_results[path]
            for path in paths
            if path in rows or path in error_results
        }

    def get_or_compute[T](
        self,
        name: str,
        key: object,
        compute: Callable[[], T],
        pack: Callable[[T], Any] = _pass_through,
        unpack: Callable[[Any], T] = _pass_through,
    ) -> T:
        """Return `compute()`, cached under `name` while the serializable `key` is unchanged.

        A `key` of None disables caching.
        """
        if key is not None:
            entry = self._values.get(name)
            if entry is None or entry[0] != key:
                stored_entry = self.get_entry(name)
                entry = (key, unpack(stored_entry[1])) if stored_entry and stored_entry[0] == key else None
            if entry is not None:
                self._values[name] = entry
                return entry[1]
        value = compute()
        if key is not None:
            self._values[name] = (key, value)
            self.put_entry(name, key, pack(value))
        return value

    def get_entry(self, name: str) -> tuple[Any, Any] | None:
        """Return the key and value last stored under `name`, or None."""
        return next(((key, value) for _, key, value in self._load_rows("", name)), None)

    def put_entry(self, name: str, key: object, value: object) -> None:
        self._save_rows("", [(name, key, value)], ())

    def load_table_values(self, name: str, signature: int, keys: Sequence[str]) -> dict[str, Any] | None:
        """Return the values that the table `name` has for `keys`, or None unless it has `signature`."""
        values = {}
        with self._lock:
            try:
                for start in range(0, len(keys), _KEYS_PER_QUERY):
                    encoded_keys = [*map(_encode_key, keys[start : start + _KEYS_PER_QUERY])]
                    query = (
                        "SELECT key, checksum, payload FROM lookup_tables LEFT JOIN lookups ON table_id = id"
                        f" AND key IN ({'?,' * (len(encoded_keys) - 1)}?) WHERE name = ? AND signature = ?"
                    )
                    parameters = (*encoded_keys, self._scope + name, signature)
                    rows = self._get_connection().execute(query, parameters).fetchall()
                    if not rows or any(
                        key is not None and zlib.crc32(data) != checksum for key, checksum, data in rows
                    ):
                        return None
                    for key, _, data in rows:
                        if key is not None:
                            values[key.decode("utf-8", "surrogatepass")] = marshal.loads(data)
            except (sqlite3.DatabaseError, TypeError, ValueError) as error:
                self._handle_error(error)
                return None
        return values

    def save_table(self, name: str, signature: int, values: Mapping[str, Any]) -> None:
        """Replace the table `name` with `values`."""
        payloads = sorted((_encode_key(key), marshal.dumps(value)) for key, value in values.items())
        upsert = (
            "INSERT INTO lookup_tables VALUES (NULL, ?, ?)"
            " ON CONFLICT DO UPDATE SET signature = excluded.signature RETURNING id"
        )
        with self._lock:
            try:
                with self._get_connection() as connection:
                    ((table_id,),) = connection.execute(upsert, (self._scope + name, signature)).fetchall()
                    connection.execute("DELETE FROM lookups WHERE table_id = ?", (table_id,))
                    connection.executemany(
                        "INSERT INTO lookups VALUES (?, ?, ?, ?)",
                        [(table_id, key, zlib.crc32(data), data) for key, data in payloads],
                    )
            except sqlite3.DatabaseError as error:
                self._handle_error(error)

    def _load_rows(self, namespace: str, name: str | None = None) -> list[tuple[str, Any, Any]]:
        query = "SELECT checksum, payload FROM cache WHERE namespace = ?" + (" AND name = ?" if name else "")
        with self._lock:
            try:
                rows = (
                    self._get_connection()
                    .execute(query, (self._scope + namespace, name)[: 2 if name else 1])
                    .fetchall()
                )
                return [marshal.loads(data) for checksum, data in rows if zlib.crc32(data) == checksum]
            except (sqlite3.DatabaseError, TypeError, ValueError) as error:
                self._handle_error(error)
                return []

    def _save_rows(
        self, namespace: str, rows: Sequence[tuple[str, Any, Any]], removed_names: Iterable[str]
    ) -> None:
        namespace = self._scope + namespace
        serialized_rows = [
            (ascii(row[0])[1:-1] if namespace != self._scope else row[0], marshal.dumps(row)) for row in rows
        ]
        removed_keys = [(namespace, ascii(name)[1:-1]) for name in removed_names]
        if not serialized_rows and not removed_keys:
            return
        with self._lock:
            try:
                with self._get_connection() as connection:
                    connection.executemany("DELETE FROM cache WHERE namespace = ? AND name = ?", removed_keys)
                    connection.executemany(
                        "INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?)",
                        [(namespace, name, zlib.crc32(data), data) for name, data in serialized_rows],
                    )
            except sqlite3.DatabaseError as error:
                self._handle_error(error)

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None:
            try:
                create_directory(self._location, self._location.state_dir)
                self._connection = self._open_database(self.path)
            except OSError, sqlite3.OperationalError:
                self._connection = self._open_database(":memory:")
        self._connection.execute(f"PRAGMA busy_timeout = {self._busy_timeout_ms}")
        return self._connection

    def _open_database(self, path: str) -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=self._busy_timeout_ms / 1000, check_same_thread=False)
        connection.execute("PRAGMA synchronous = OFF")
        build_id = _compute_build_id()
        if connection.execute("PRAGMA user_version").fetchone()[0] != build_id:
            if path == self.path:
                restrict_permissions(path, self._location.root)
            connection.executescript(
                f"BEGIN IMMEDIATE; {_RESET_SCRIPT} PRAGMA user_version = {build_id}; COMMIT"
            )
        return connection

    def _handle_error(self, error: Exception) -> None:
        """Bypass a locked, read-only or full cache. Delete a corrupt one so that it is rebuilt."""
        if getattr(error, "sqlite_errorname", "").startswith(
            ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_FULL")
        ):
            self._busy_timeout_ms = 0
            return
        if self._connection:
            self._connection.close()
        self._connection = None
        try:
            os.remove(self.path)
        except OSError:
            self._connection = self._open_database(":memory:")
