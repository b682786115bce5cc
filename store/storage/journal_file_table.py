"""The `file_changes` table: the file changes of each write. Their contents are in `version_table`.

Format 1 has the table `journal_files` instead, with compressed whole contents and no metadata.
"""

import json
import os
import zlib
from typing import Any, NamedTuple

from docurator.store.core.changes import FileChange, FileMetadata, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.storage import version_table
from docurator.store.storage.database import FORMAT_VERSION, Reader, Transaction
lazy from docurator.store.core.proposal import EXTERNAL_EDIT_ID_PREFIX

_COLUMNS = "before_version, after_version, before_mode, before_link_target, after_mode, after_link_target"
_FORMAT_1_COLUMNS = "before, after, NULL, NULL, NULL, NULL"


class _StoredChange(NamedTuple):
    write_id: str
    worktree: str
    path: str
    change: FileChange | None  # None if its content is damaged


def make_chain_name(root: str, path: str) -> str:
    """Return the name of the version chain of `path`, which all worktrees share."""
    return ascii(f"file:{root}{path}")


def _encode_metadata(metadata: FileMetadata) -> tuple[int | None, bytes | None]:
    return metadata.mode, None if metadata.link_target is None else os.fsencode(metadata.link_target)


def _decode_metadata(mode: int | None, link_target: bytes | None) -> FileMetadata:
    return FileMetadata(mode, None if link_target is None else os.fsdecode(link_target))


def insert_file_changes(transaction: Transaction, write_id: str, plan: Plan) -> None:
    for change in plan:
        chain = make_chain_name(transaction.location.prefix, change.path)
        version_ids = [
            None if data is None else version_table.store_version(transaction, chain, data)
            for data in change.contents
        ]
        metadata = (*_encode_metadata(change.before_metadata), *_encode_metadata(change.after_metadata))
        transaction.execute(
            "INSERT INTO file_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (write_id, change.path, *version_ids, *metadata),
        )


def _get_table_name(transaction: Transaction) -> str:
    return "file_changes" if transaction.format_version == FORMAT_VERSION else "journal_files"


def _load_contents(transaction: Transaction, references: set[Any]) -> dict[Any, bytes]:
    """Return the content of each of `references`: a version id or, in format 1, a blob. Omit damaged ones."""
    if transaction.format_version == FORMAT_VERSION:
        return version_table.load_versions(transaction, [item for item in references if type(item) is int])
    contents = {}
    for blob in references:
        try:
            contents[blob] = zlib.decompress(blob)
        except zlib.error, TypeError:
            continue
    return contents


def _select_changes(reader: Reader, condition: str, *parameters: object) -> list[_StoredChange]:
    """Return the changes that match `condition`, oldest first."""
    with reader.begin_read() as transaction:
        columns = _COLUMNS if transaction.format_version == FORMAT_VERSION else _FORMAT_1_COLUMNS
        rows = transaction.fetch_rows(
            f"SELECT id, worktree, path, {columns} FROM journal JOIN {_get_table_name(transaction)} AS files"
            f" ON write = id WHERE {condition} ORDER BY seq, files.rowid",
            parameters,
        )
        references = {reference for row in rows for reference in row[3:5] if reference is not None}
        contents: dict[Any, bytes | None] = {None: None, **_load_contents(transaction, references)}
    changes: list[_StoredChange] = []
    for write_id, worktree, path, before, after, *metadata in rows:
        change = None
        if before in contents and after in contents:
            before_metadata, after_metadata = _decode_metadata(*metadata[:2]), _decode_metadata(*metadata[2:])
            change = FileChange(path, contents[before], contents[after], before_metadata, after_metadata)
        else:
            reader.report_damaged_row(f"A journalled version of {path!r}")
        changes.append(_StoredChange(write_id, worktree, path, change))
    return changes


def load_file_changes(reader: Reader, write_id: str) -> Plan:
    """Return the plan that the write `write_id` committed. Raise `DocuratorError` if it is damaged."""
    plan = []
    for *_, path, change in _select_changes(reader, "id = ?", write_id):
        if change is None:
            message = f"The journal's copy of {path} for this write is damaged."
            raise DocuratorError("STATE_DAMAGED", message, "Edit the file manually, or restore it with git.")
        plan.append(change)
    return plan


def load_document_changes(reader: Reader, write_ids: list[str]) -> dict[str, Plan]:
    """Return the plan of each of `write_ids`, without HTML pages and damaged changes.

    This reads each version chain once, whereas `load_file_changes` reads it once for every write.
    """
    condition = "id IN (SELECT value FROM json_each(?)) AND path NOT GLOB '*.html'"
    plans: dict[str, Plan] = {write_id: [] for write_id in write_ids}
    for write_id, _, _, change in _select_changes(reader, condition, json.dumps(write_ids)):
        if change:
            plans[write_id].append(change)
    return plans


def list_written_paths(reader: Reader) -> list[str]:
    """Return every path that a user has written."""
    with reader.begin_read() as transaction:
        rows = transaction.fetch_rows(
            f"SELECT DISTINCT path FROM journal JOIN {_get_table_name(transaction)} ON write = id"
            " WHERE root = ? AND actor != 'agent'",
            (reader.location.prefix,),
        )
    return [path for (path,) in rows]


def list_paths_by_worktree(reader: Reader) -> list[tuple[str, str, str]]:
    """Return each distinct (worktree, branch, path) of the user's writes that are not undone."""
    with reader.begin_read() as transaction:
        return transaction.fetch_rows(
            f"SELECT DISTINCT worktree, branch, path FROM journal JOIN {_get_table_name(transaction)}"
            " ON write = id WHERE root = ? AND actor = 'person' AND NOT undone AND typeof(path) = 'text'",
            (reader.location.prefix,),
        )


def list_user_writes(
    reader: Reader, paths: list[str], after_sequence: int | None = None
) -> list[tuple[str, FileChange]]:
    """Return (worktree, change) for user writes to `paths`, oldest first. Omit damaged changes.

    Return the writes that are not undone or, if `after_sequence` is given, all writes after it. Reverts are
    excluded, because they only restore text that was already accepted.
    """
    changes = _select_changes(
        reader,
        "root = ? AND actor != 'agent' AND proposal NOT LIKE ? AND seq > ? AND undone <= ?"
        " AND path IN (SELECT value FROM json_each(?))",
        reader.location.prefix,
        EXTERNAL_EDIT_ID_PREFIX + "%",
        after_sequence or 0,
        after_sequence is not None,
        json.dumps(paths),
    )
    return [(worktree, change) for _, worktree, _, change in changes if change]
