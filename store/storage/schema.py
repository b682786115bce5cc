"""The tables of the state database in the current format."""

import sqlite3
from contextlib import closing

# Format 1 has these tables too, with the same columns, so a hook can use a file that is not yet migrated.
_FORMAT_1_STATEMENTS = (
    """CREATE TABLE proposals (
        seq INTEGER PRIMARY KEY, id TEXT UNIQUE, root TEXT, fingerprint TEXT, status TEXT, reason TEXT,
        decided_at REAL, repeats INTEGER, body TEXT)""",
    "CREATE INDEX proposals_by_fingerprint ON proposals (fingerprint)",
    "CREATE TABLE receipts (id TEXT PRIMARY KEY, proposal TEXT)",
    """CREATE TABLE journal (
        seq INTEGER PRIMARY KEY, id TEXT UNIQUE, root TEXT, worktree TEXT, branch TEXT, at REAL, actor TEXT,
        label TEXT, proposal TEXT, undone INTEGER)""",
    """CREATE TABLE counts (
        root TEXT, kind TEXT, name TEXT, day TEXT, uses INTEGER, last_at REAL,
        PRIMARY KEY (root, kind, name, day))""",
    "CREATE TABLE folds (write TEXT, root TEXT, name TEXT, uses INTEGER)",
    "CREATE TABLE accepted (scope TEXT, path TEXT, digest INTEGER, data BLOB, PRIMARY KEY (scope, path))",
    """CREATE TABLE facts (
        scope TEXT, topic TEXT, name TEXT, at REAL, value, PRIMARY KEY (scope, topic, name))""",
)
FORMAT_2_STATEMENTS = (
    "CREATE TABLE versions (id INTEGER PRIMARY KEY, chain TEXT, is_delta INTEGER, data BLOB)",
    "CREATE INDEX versions_by_chain ON versions (chain)",
    """CREATE TABLE file_changes (
        write TEXT, path TEXT, before_version INTEGER, after_version INTEGER,
        before_mode INTEGER, before_link_target BLOB, after_mode INTEGER, after_link_target BLOB)""",
    "CREATE INDEX file_changes_by_write ON file_changes (write)",
    "ALTER TABLE journal ADD COLUMN batch TEXT",
    "CREATE INDEX proposals_by_verdict ON proposals (root, status, decided_at)",
    """CREATE TABLE session_counts (
        root TEXT, kind TEXT, name TEXT, day TEXT, session TEXT, uses INTEGER,
        PRIMARY KEY (root, kind, name, day, session)) WITHOUT ROWID""",
    "CREATE TABLE transcripts (root TEXT, key TEXT, version TEXT, summary TEXT, PRIMARY KEY (root, key))",
    "PRAGMA user_version = 2",
)


def build_empty_database() -> bytes:
    """Return the content of a state file that has the current schema and no rows."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        for statement in (*_FORMAT_1_STATEMENTS, *FORMAT_2_STATEMENTS):
            connection.execute(statement)
        return connection.serialize()
