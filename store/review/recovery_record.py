"""The recovery record: a copy of the plan, kept in the worktree while its files are being written.

Recovery modifies files, so it trusts only a record that this checkout wrote. A record that git tracks, or one
without the inode of this checkout's lock file, is left alone and reported. Format 1 has no inode, so such a
record counts only beside a state file that is still in format 1.
"""

import json
import os
from typing import Any, NamedTuple

from docurator.store.core.changes import FileChange, FileMetadata, Plan
from docurator.store.storage.database import StateDatabase
from docurator.store.storage.local_files import write_internal_file
from docurator.store.workspace.location import LOCAL_DIRECTORY, ProjectLocation
lazy from docurator.store.core.entries import Diagnostic
lazy from docurator.store.workspace.git import run_git

FORMAT_VERSION = 2
_RETAINED_PREFIX = "interrupted-"
_STATE_TIMEOUT_SECONDS = 1.0


class RecoveryRecord(NamedTuple):
    file_path: str
    write_id: str
    plan: Plan
    format_version: int = FORMAT_VERSION


def get_lock_path(location: ProjectLocation) -> str:
    return os.path.join(location.local_dir, "lock")


def _list_record_paths(location: ProjectLocation) -> list[str]:
    """Return the default path, and the one to use while an untrusted record occupies it."""
    if not os.path.exists(get_lock_path(location)):
        return [location.unfinished_write_path]
    return [location.unfinished_write_path, f"{location.unfinished_write_path}.{_get_lock_inode(location)}"]


def _get_lock_inode(location: ProjectLocation) -> int:
    return os.stat(get_lock_path(location)).st_ino


def save_record(location: ProjectLocation, write_id: str, plan: Plan) -> RecoveryRecord:
    """Write the record of `plan`. The caller holds the write lock."""
    default_path, fallback_path = _list_record_paths(location)
    files = [
        [
            change.path,
            *(None if data is None else data.decode("latin-1") for data in change.contents),
            change.before_metadata,
            change.after_metadata,
        ]
        for change in plan
    ]
    body = {"format": FORMAT_VERSION, "id": write_id, "lock": _get_lock_inode(location), "files": files}
    file_path = fallback_path if os.path.lexists(default_path) else default_path
    write_internal_file(location, file_path, json.dumps(body).encode())
    return RecoveryRecord(file_path, write_id, plan)


def find_trusted_record(location: ProjectLocation) -> RecoveryRecord | None:
    records = (_load_record(location, file_path) for file_path in _list_record_paths(location))
    return next(filter(None, records), None)


def retain_record(location: ProjectLocation, record: RecoveryRecord) -> None:
    """Rename `record`, which has the only copy of the old contents, so that it is not replayed."""
    os.replace(
        record.file_path, os.path.join(location.local_dir, f"{_RETAINED_PREFIX}{record.write_id}.json")
    )


def list_record_diagnostics(location: ProjectLocation) -> list[Diagnostic]:
    """Return a diagnostic for each retained record, and for an untrusted one."""
    names = sorted(os.listdir(location.local_dir)) if os.access(location.local_dir, os.R_OK | os.X_OK) else []
    retained_message = (
        "records an interrupted write that conflicts with later edits, so it was not rolled back."
        " It has each file's old and new content. Check those files, then delete it."
    )
    problems = [
        (name, "WRITE_INTERRUPTED", retained_message) for name in names if name.startswith(_RETAINED_PREFIX)
    ]
    file_path = location.unfinished_write_path
    # Test for existence last: a concurrent write removes its own record.
    if not _load_record(location, file_path) and os.path.lexists(file_path):
        message = (
            "is tracked by git, was copied from another checkout or is damaged. It is ignored; delete it."
        )
        problems.append((os.path.basename(file_path), "RECORD_IGNORED", message))
    return [
        Diagnostic(f"{LOCAL_DIRECTORY}/{name}", 1, code, f"{LOCAL_DIRECTORY}/{ascii(name)[1:-1]} {message}")
        for name, code, message in problems
    ]


def _load_record(location: ProjectLocation, file_path: str) -> RecoveryRecord | None:
    """Return the record at `file_path`, or None if it is absent, invalid or untrusted."""
    if not os.path.isfile(file_path) or os.path.realpath(file_path) != file_path:
        return None
    try:
        with open(file_path, "rb") as file:
            body = json.load(file)
        lock_inode = _get_lock_inode(location)
        is_local = body["format"] == 1 or (body["format"], body["lock"]) == (FORMAT_VERSION, lock_inode)
        plan = [_decode_change(*fields) for fields in body["files"]]
        if not is_local or not body["id"].isalnum():
            return None
    except OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return None
    if body["format"] == 1:
        with StateDatabase(location, _STATE_TIMEOUT_SECONDS).begin_read() as reader:
            if reader.format_version != 1:
                return None
    pathspec = f":(icase,literal){LOCAL_DIRECTORY}/{os.path.basename(file_path)}"
    if run_git(location, "--no-literal-pathspecs", "ls-files", "--", pathspec):
        return None
    return RecoveryRecord(file_path, body["id"], plan, body["format"])


def _decode_change(path: Any, before: Any, after: Any, *metadata_fields: Any) -> FileChange:
    """Decode one file of a record. Format 1 has no `metadata_fields`."""
    old, new = [FileMetadata(*fields) for fields in metadata_fields] or [FileMetadata()] * 2
    before, after = (None if text is None else text.encode("latin-1") for text in (before, after))
    return FileChange(os.fspath(path), before, after, old, new)
