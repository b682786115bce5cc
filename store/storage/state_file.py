"""Create the state file, quarantine a damaged one, and describe why one cannot be used."""

import os
import time
from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.storage.local_files import create_directory, write_internal_file
from docurator.store.storage.lock import hold_lock
from docurator.store.storage.schema import build_empty_database
from docurator.store.workspace.location import ProjectLocation
lazy from docurator.store.workspace.git import run_git

_DAMAGED_FILE_PREFIX = "state.damaged-"
_LOCK_SUFFIX = ".lock"  # serializes creation and quarantine, so that neither replaces a file that is in use


def create_state_file(location: ProjectLocation, path: str, timeout_seconds: float) -> None:
    """Create `path` atomically with its schema, unless another process does so first."""
    create_directory(location, location.state_dir)
    with hold_lock(path + _LOCK_SUFFIX, timeout_seconds):
        if not os.path.exists(path):
            with suppress(FileNotFoundError):
                os.remove(path + "-journal")  # SQLite would roll the old file's pages back into the new one
            write_internal_file(location, path, build_empty_database())


def adopt_local_state(location: ProjectLocation, path: str, timeout_seconds: float) -> None:
    """Move the state file of a project that has since become a git repository to `path`.

    A file that git tracks came from another checkout, and one with a rollback journal is in use.
    """
    local_path = os.path.join(location.local_dir, os.path.basename(path))
    if not os.path.isfile(local_path) or os.path.realpath(local_path) != local_path:
        return
    with suppress(OSError, DocuratorError):  # as in a sandbox; the next command tries again
        if not run_git(location, "ls-files", "--", local_path) and not os.path.exists(
            local_path + "-journal"
        ):
            create_directory(location, location.state_dir)
            with hold_lock(path + _LOCK_SUFFIX, timeout_seconds):
                if not os.path.exists(path):
                    os.rename(local_path, path)


def quarantine_state_file(path: str, inode: int | None, timeout_seconds: float) -> DocuratorError:
    """Rename the damaged file `path` unless its `inode` has changed, and return the error to report."""
    damaged_path = os.path.join(os.path.dirname(path), f"{_DAMAGED_FILE_PREFIX}{time.time_ns()}.sqlite")
    message = f"The state file {path} was damaged and has been renamed by another process."
    try:
        with hold_lock(path + _LOCK_SUFFIX, timeout_seconds), suppress(FileNotFoundError):
            if os.stat(path).st_ino == inode:
                os.rename(path, damaged_path)
                message = f"The state file was damaged and has been renamed to {damaged_path}."
    except OSError as error:
        return translate_error(path, error)
    fix = "Your documents are untouched. Run the command again to start a new queue and journal."
    return DocuratorError("STATE_DAMAGED", message, fix)


def list_damaged_files(location: ProjectLocation) -> list[str]:
    """Return the paths of the quarantined state files that still exist."""
    directory = location.state_dir
    names = os.listdir(directory) if os.path.isdir(directory) else []
    return [os.path.join(directory, name) for name in sorted(names) if name.startswith(_DAMAGED_FILE_PREFIX)]


def is_corruption(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def translate_error(path: str, error: Exception) -> DocuratorError:
    """Return the error to report when an operation on the state file `path` raises `error`."""
    if isinstance(error, TimeoutError) or getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        return DocuratorError("STATE_BUSY", "Another process has locked the state file.", "Try again.")
    reason = getattr(error, "strerror", None) or error
    fix = "Check the directory's permissions and the free disk space."
    return DocuratorError("STATE_UNWRITABLE", f"The state file {path} cannot be used: {reason}.", fix)
