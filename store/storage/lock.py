"""An inter-process lock that is released when its process exits: a transaction on an empty SQLite file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from time import monotonic

_POLL_SECONDS = 0.03  # SQLite's own backoff increases, which would favor the newest waiter
_MIN_RENEWABLE_TIMEOUT_SECONDS = 1.0


@contextmanager
def hold_lock(lock_path: str, timeout_seconds: float) -> Iterator[None]:
    """Hold the lock `lock_path`. Raise `TimeoutError` after `timeout_seconds`, or another `OSError`."""
    try:
        connection = acquire_lock(lock_path, timeout_seconds)
    except sqlite3.DatabaseError as error:
        error_type = TimeoutError if error.sqlite_errorname.startswith("SQLITE_BUSY") else OSError
        raise error_type(0, str(error), lock_path) from None
    with closing(connection):
        yield


def acquire_lock(lock_path: str, timeout_seconds: float) -> sqlite3.Connection:
    """Lock `lock_path` exclusively. Closing the returned connection releases the lock.

    `timeout_seconds` applies per holder: it restarts whenever another process acquires the lock, unless it is
    below `_MIN_RENEWABLE_TIMEOUT_SECONDS`, as a hook's is.
    """
    connection = sqlite3.connect(lock_path, timeout=min(timeout_seconds, _POLL_SECONDS), isolation_level=None)
    deadline, acquired_at_ns = monotonic() + timeout_seconds, os.stat(lock_path).st_mtime_ns
    while True:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            if timeout_seconds >= _MIN_RENEWABLE_TIMEOUT_SECONDS and acquired_at_ns != (
                acquired_at_ns := os.stat(lock_path).st_mtime_ns
            ):
                deadline = monotonic() + timeout_seconds
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or monotonic() + _POLL_SECONDS > deadline:
                connection.close()
                raise
        else:
            with suppress(OSError):
                os.utime(lock_path)
            return connection
