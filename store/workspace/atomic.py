"""Replace a file atomically, preserving its mode and owner."""

import os
import sys
from stat import S_IMODE
lazy import ctypes


def remove_if_exists(path: str) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        return


def get_staging_path(target_path: str, tag: str) -> str:
    directory, name = os.path.split(target_path)
    return os.path.join(directory, f".{name[:40]}.{tag}.tmp")


def stage_file(target_path: str, data: bytes, tag: str, mode: int | None = None) -> str:
    """Write and fsync `data` to a temporary file next to `target_path`, and return its path.

    `mode` defaults to that of `target_path`.
    """
    staged_path = get_staging_path(target_path, tag)
    os.makedirs(os.path.dirname(target_path), exist_ok=True)
    try:
        with open(staged_path, "xb") as file:
            if os.path.exists(target_path):
                file_stat = os.stat(target_path)
                if hasattr(os, "geteuid") and os.geteuid() == 0:
                    os.chown(staged_path, file_stat.st_uid, file_stat.st_gid)
                mode = file_stat.st_mode if mode is None else mode
            if mode is not None:
                os.chmod(staged_path, mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        remove_if_exists(staged_path)
        raise
    return staged_path


def stage_link(target_path: str, link_target: str, tag: str) -> str:
    """Create a temporary symbolic link to `link_target` next to `target_path`, and return its path."""
    staged_path = get_staging_path(target_path, tag)
    os.makedirs(os.path.dirname(target_path), exist_ok=True)
    os.symlink(link_target, staged_path)
    return staged_path


def read_if_exists(target_path: str) -> bytes | None:
    try:
        with open(target_path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _swap_files(staged_path: str, target_path: str) -> bool:
    """Rename `staged_path` to `target_path`. Return True if they were exchanged, which requires Linux."""
    if sys.platform == "linux":
        renameat2, at_fdcwd, rename_exchange = getattr(ctypes.CDLL(None), "renameat2", None), -100, 2
        if (
            renameat2
            and renameat2(
                at_fdcwd, os.fsencode(staged_path), at_fdcwd, os.fsencode(target_path), rename_exchange
            )
            == 0
        ):
            return True
    os.replace(staged_path, target_path)
    return False


def replace_if_unchanged(target_path: str, staged_path: str | None, expected: bytes | None) -> bool:
    """Replace `target_path` with `staged_path`, or delete it for None, if it contains `expected`.

    Return whether it did. Editors do not take docurator's lock, so after an exchange the old file is read
    again, and restored if it was saved after the first comparison.
    """
    if read_if_exists(target_path) != expected:
        return False
    if staged_path is None:
        os.remove(target_path)
    elif expected is None:
        os.replace(staged_path, target_path)
    elif _swap_files(staged_path, target_path):
        if read_if_exists(staged_path) != expected:
            os.replace(staged_path, target_path)
            return False
        os.remove(staged_path)
    return True


def replace_link_if_unchanged(link_path: str, staged_path: str | None, expected_target: str) -> bool:
    """Like `replace_if_unchanged`, for a symbolic link to `expected_target`. Its target is not modified."""
    if not os.path.islink(link_path) or os.readlink(link_path) != expected_target:
        return False
    if staged_path is None:
        os.remove(link_path)
    else:
        os.replace(staged_path, link_path)
    return True


def overwrite_if_unchanged(target_path: str, staged_path: str, expected: bytes) -> bool:
    """Like `replace_if_unchanged`, but in place, so that the file's hard links remain.

    This is not atomic: the caller must be able to restore `expected` after a crash.
    """
    with open(staged_path, "rb") as staged_file, open(target_path, "r+b") as file:
        data, mode = staged_file.read(), S_IMODE(os.stat(staged_path).st_mode)
        if file.read() != expected:
            return False
        if mode != S_IMODE(os.stat(target_path).st_mode):
            os.chmod(target_path, mode)
        file.seek(0)
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
    os.remove(staged_path)
    return True
