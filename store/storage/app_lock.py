"""Detect a running app. Each app holds a shared lock that is released when its process exits."""

import os
import sqlite3
import zlib

from docurator.store.storage.local_files import create_directory
from docurator.store.workspace.location import ProjectLocation


def _get_lock_path(location: ProjectLocation) -> str:
    return os.path.join(location.state_dir, f"app-{zlib.crc32(os.fsencode(location.prefix)):08x}.lock")


class AppLock:
    """A context manager that holds the shared lock while the app runs."""

    def __init__(self, location: ProjectLocation) -> None:
        self._location = location
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> AppLock:
        try:
            create_directory(self._location, self._location.state_dir)
            self._connection = sqlite3.connect(
                _get_lock_path(self._location), isolation_level=None, check_same_thread=False
            )
            self._connection.execute("BEGIN")
            self._connection.execute("SELECT * FROM sqlite_master").fetchall()
        except OSError, sqlite3.DatabaseError:
            # an app without write access cannot review intercepted edits either
            self._connection = None
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()


def is_app_running(location: ProjectLocation) -> bool:
    if not os.path.exists(_get_lock_path(location)):
        return False
    try:
        connection = sqlite3.connect(_get_lock_path(location), timeout=0.01, isolation_level=None)
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        finally:
            connection.close()
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname == "SQLITE_BUSY"
    return False
