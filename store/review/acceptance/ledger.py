"""The ledger: the line digests of each accepted edit, by file. All worktrees share it.

A baseline describes one worktree at one time. The ledger recognizes its edits after a branch switch, a merge
or a stash, without reading the journal's file contents.
"""

from typing import NamedTuple

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import EXTERNAL_EDIT_ID_PREFIX
from docurator.store.project import Project
from docurator.store.review.acceptance.approved_lines import EditHistory, LineEdit
from docurator.store.review.comparison import FileText
from docurator.store.storage import fact_table
from docurator.store.storage.database import Transaction

_TOPIC_PREFIX = "accepted edits:"


class LedgerRecord(NamedTuple):
    """What one write changed in the accepted text of one file.

    `versions` is the accepted text before and after the write. It is stored only if the write overlapped
    unreviewed text, because undo can otherwise derive it from the file. `is_primary` marks the file that has
    the approved entry, as opposed to an index that links to it.
    """

    edits: list[LineEdit]
    is_primary: bool = False
    versions: tuple[FileText, FileText] | None = None


type Records = dict[tuple[str, str], LedgerRecord]  # by git path and record name


class LedgerEntry(NamedTuple):
    """A record with the state of its journal step. A scan's record has no step, and so no `proposal`."""

    write_id: str
    record: LedgerRecord
    worktree: str
    proposal: str
    undone: bool


def resolve_git_path(project: Project, path: str) -> str:
    """Return the path under which git tracks `path`, resolving symlinks."""
    try:
        return project.make_relative_path(project.resolve_path(path))
    except DocuratorError:
        return path


def find_primary_file(files: Plan) -> FileChange:
    """Return the file that grows most. An index and the board only link to an approved entry."""
    return max(files, key=lambda file: len(file.after or b"") - len(file.before or b""))


def store_record(transaction: Transaction, git_path: str, write_id: str, record: LedgerRecord) -> None:
    if record.edits:
        fact_table.put_fact(
            transaction, transaction.location.prefix, _TOPIC_PREFIX + git_path, write_id, record
        )


def list_entries(project: Project, git_path: str) -> list[LedgerEntry]:
    """Return the entries of `git_path`, oldest first."""
    rows = fact_table.list_facts_with_writes(
        project.database, project.location.prefix, _TOPIC_PREFIX + git_path
    )
    return [
        LedgerEntry(
            write_id,
            LedgerRecord([LineEdit(*edit) for edit in edits], *attributes),
            worktree,
            proposal,
            undone,
        )
        for write_id, (edits, *attributes), worktree, proposal, undone in rows
    ]


def load_history(project: Project, git_path: str) -> EditHistory:
    """Return the accepted edits of `git_path`. An undo is the inverse edit, unless it changed no file."""
    return [
        [edit._replace(removed=edit.added, added=edit.removed) for edit in entry.record.edits]
        if entry.undone
        else entry.record.edits
        for entry in list_entries(project, git_path)
        if not (entry.undone and entry.proposal.startswith(EXTERNAL_EDIT_ID_PREFIX))
    ]
