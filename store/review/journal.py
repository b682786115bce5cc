"""Read the journal of writes and verdicts, and group verdicts into one undo step."""

import os

from docurator.store.core.changes import Plan
from docurator.store.project import Project
from docurator.store.storage import journal_file_table, journal_table
from docurator.store.storage.journal_table import JournalEntry, record_in_batch

__all__ = [
    "JournalEntry",
    "create_batch_id",
    "list_entries",
    "list_latest_batch",
    "load_file_changes",
    "record_in_batch",
]


def list_entries(project: Project, limit: int = 200, include_undone: bool = True) -> list[JournalEntry]:
    """Return the user's journal entries from all worktrees, newest first.

    If `include_undone` is false, omit the entries that were undone.
    """
    return journal_table.list_entries(project.database, limit, include_undone)


def create_batch_id() -> str:
    """Return a new id for `record_in_batch`."""
    return os.urandom(8).hex()


def list_latest_batch(project: Project) -> list[JournalEntry]:
    """Return the entries of the next undo step, newest first: one write, or every verdict of a batch."""
    return journal_table.list_latest_batch(project.database)


def load_file_changes(project: Project, write_id: str) -> Plan:
    return journal_file_table.load_file_changes(project.database, write_id)
