"""The state database: the queue, the journal, usage counts and other data outside user documents."""

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from typing import Any
lazy from contextlib import closing

from docurator.store.core.errors import DocuratorError
from docurator.store.workspace.location import ProjectLocation
lazy from docurator.store.storage import state_file

FORMAT_VERSION = 2
FILE_NAME = "state.sqlite"


def _decode_text(data: bytes) -> str:
    """Decode a TEXT value. Damaged bytes must fail the validation of one row, not the whole query."""
    return data.decode("utf-8", "surrogateescape")


def _get_inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None


class StateDatabase:
    """Each operation opens its own connection, so threads share nothing. Reads never create the file.

    A file in format 1 stays usable until `migration.migrate_database` converts it.
    """

    def __init__(self, location: ProjectLocation, timeout_seconds: float) -> None:
        self.location = location
        self.timeout_seconds = timeout_seconds
        self.path = os.path.join(location.state_dir, FILE_NAME)
        self.damaged_rows: set[str] = set()  # a description of each row that a read had to skip
        self._is_timeout_cumulative = False

    def set_cumulative_timeout(self, timeout_seconds: float) -> None:
        """Limit the total time that all later operations wait for locks to `timeout_seconds`."""
        self.timeout_seconds, self._is_timeout_cumulative = timeout_seconds, True

    def consume_timeout(self, start_time: float) -> None:
        if self._is_timeout_cumulative:
            self.timeout_seconds = max(self.timeout_seconds - (time.monotonic() - start_time), 0.0)

    def fetch_rows(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self.begin_read() as transaction:
            return transaction.fetch_rows(query, parameters)

    def report_damaged_row(self, description: str) -> None:
        self.damaged_rows.add(description)

    def begin_read(self) -> Transaction:
        """Return a context manager in which all queries see the same state."""
        return Transaction(self, is_write=False, durable=False)

    def begin_transaction(self, durable: bool = True) -> Transaction:
        """Return a context manager that holds the write lock and commits on exit. Keep the block short."""
        return Transaction(self, is_write=True, durable=durable)

    def has_lost_data(self) -> bool:
        """Return whether a state file was quarantined or a damaged row has been skipped."""
        return bool(self.damaged_rows or state_file.list_damaged_files(self.location))

    def is_unreadable(self) -> bool:
        """Return whether the state file is private to another user. Reads then return no rows."""
        return os.path.exists(self.path) and not os.access(self.path, os.R_OK)

    def list_warnings(self) -> list[str]:
        """Return a message for each damaged or unreadable state file, and for each row skipped so far."""
        warnings = [
            f"A damaged state file was renamed to {path}. The queue and journal were reset."
            for path in state_file.list_damaged_files(self.location)
        ]
        if self.is_unreadable():
            warnings.append(f"The state file {self.path} is private to another user, so it is not read.")
        return warnings + [
            f"{description} in {self.path} is damaged and is ignored."
            for description in sorted(self.damaged_rows)
        ]

    def compact_file(self) -> None:
        """Return unused pages to the file system."""
        try:
            with closing(self.open_connection()) as connection:
                connection.execute("VACUUM")
        except sqlite3.DatabaseError as error:
            raise state_file.translate_error(self.path, error) from None

    def open_connection(self) -> sqlite3.Connection:
        # Without `mode=rw`, SQLite would create an empty file if another process has just renamed this one.
        escaped_path = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        connection = sqlite3.connect(
            f"file:{'//' * escaped_path.startswith('/')}{escaped_path}?mode=rw",
            timeout=self.timeout_seconds,
            isolation_level=None,
            uri=True,
        )
        connection.text_factory = _decode_text
        return connection


class Transaction:
    """A read or write transaction. Only the table modules in this package call its SQL methods."""

    def __init__(self, database: StateDatabase, *, is_write: bool, durable: bool) -> None:
        self.location = database.location
        self.format_version = FORMAT_VERSION
        self._database, self._is_write, self._durable = database, is_write, durable
        self._connection: sqlite3.Connection | None = None  # None for a read without a readable file
        self._inode: int | None = None
        self._depth = 0

    def begin_read(self) -> Transaction:
        """Return this transaction, so that a read function accepts any `Reader`."""
        return self

    def report_damaged_row(self, description: str) -> None:
        self._database.report_damaged_row(description)

    def fetch_rows(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self._connection.execute(query, parameters).fetchall() if self._connection else []

    def execute(self, statement: str, parameters: Sequence[object] = ()) -> int:
        """Run `statement` and return the number of rows that it changed."""
        return self._get_write_connection().execute(statement, parameters).rowcount

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._get_write_connection().executemany(statement, rows)

    def _get_write_connection(self) -> sqlite3.Connection:
        assert self._connection and self._is_write, "a write requires `begin_transaction`"
        return self._connection

    def __enter__(self) -> Transaction:
        self._depth += 1
        if self._depth == 1:
            start_time = time.monotonic()
            try:
                self._begin()
            except BaseException as error:
                self._close_connection()
                if isinstance(error, OSError | sqlite3.DatabaseError):
                    raise self._translate_error(error) from None
                raise
            finally:
                self._database.consume_timeout(start_time)
        return self

    def _begin(self) -> None:
        database = self._database
        if self._is_write and not os.path.exists(database.path):
            state_file.create_state_file(self.location, database.path, database.timeout_seconds)
        if not self._is_write and not os.access(database.path, os.R_OK):
            return
        self._inode = _get_inode(database.path)
        connection = self._connection = database.open_connection()
        if self._is_write:
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'OFF'}")
            connection.execute("PRAGMA cache_spill = OFF")  # a spill blocks readers, including this process
        connection.execute("BEGIN IMMEDIATE" if self._is_write else "BEGIN")
        self.format_version = connection.execute("PRAGMA user_version").fetchone()[0]
        if self.format_version > FORMAT_VERSION:
            message = (
                f"was written by a newer docurator (format {self.format_version}) and is left untouched."
            )
            raise DocuratorError("STATE_NEWER", f"{database.path} {message}", "Upgrade docurator.")
        if self.format_version < 1:  # The file is created with its schema, so it was truncated or replaced.
            self._close_connection()
            raise state_file.quarantine_state_file(database.path, self._inode, database.timeout_seconds)

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        try:
            if error is None and self._is_write:
                self._commit()
        except sqlite3.DatabaseError as commit_error:
            error = commit_error
        finally:
            self._close_connection()
        if isinstance(error, sqlite3.DatabaseError):
            raise self._translate_error(error) from None

    def _commit(self) -> None:
        """Commit, which waits for the readers to finish."""
        connection, start_time = self._get_write_connection(), time.monotonic()
        try:
            connection.execute(f"PRAGMA busy_timeout = {int(self._database.timeout_seconds * 1000)}")
            connection.execute("COMMIT")
        finally:
            self._database.consume_timeout(start_time)

    def _close_connection(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _translate_error(self, error: OSError | sqlite3.DatabaseError) -> DocuratorError:
        path = self._database.path
        if state_file.is_corruption(error):
            return state_file.quarantine_state_file(path, self._inode, self._database.timeout_seconds)
        return state_file.translate_error(path, error)


type Reader = StateDatabase | Transaction
