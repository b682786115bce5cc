"""Read-only queries of opencode's session database. Each raises `OSError` if the file is unreadable."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple


class Session(NamedTuple):
    id: str
    directory: str
    parent_id: str | None


def _iter_rows(path: str, query: str, *parameters: str) -> Iterator[Any]:
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as connection:
            yield from connection.execute(query, parameters)
    except sqlite3.DatabaseError as error:
        raise OSError(f"{path}: {error}") from None


def list_sessions(path: str) -> list[Session]:
    query = "SELECT id, directory, parent_id FROM session ORDER BY time_created"
    return [*map(Session._make, _iter_rows(path, query))]


def get_session_version(path: str, session_id: str) -> str:
    """Return a value that changes when a part of the session is added or updated."""
    query = "SELECT count(*), max(time_updated) FROM part WHERE session_id = ?"
    return repr([*_iter_rows(path, query, session_id)])


def iter_parts(path: str, session_id: str) -> Iterator[tuple[str, str, Any, Any, Any]]:
    """Yield `(message id, part id, creation time of the message in ms, role, JSON of the part)`."""
    query = """
        SELECT message.id, part.id, message.time_created,
            iif(json_valid(message.data), json_extract(message.data, '$.role'), NULL), part.data
        FROM part JOIN message ON message.id = part.message_id WHERE part.session_id = ? ORDER BY part.id"""
    return _iter_rows(path, query, session_id)
