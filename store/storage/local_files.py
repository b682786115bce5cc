"""The only writer of docurator's own files, which are written atomically and are private.

Records are small JSON files next to the state database, which hooks can use while it is locked.
"""

import json
import os
import zlib
from typing import Any
lazy from contextlib import suppress

from docurator.store.workspace.location import LOCAL_DIRECTORY, ProjectLocation

FORMAT_VERSION = 1
_PRIVATE_MODE = 0o600


def _transfer_to_project_owner(path: str, project_root: str) -> None:
    """Give `path` to the owner of `project_root` if this process is root, as in a container."""
    if os.name == "posix" and os.geteuid() == 0:
        root_stat = os.stat(project_root)
        try:
            os.chown(path, root_stat.st_uid, root_stat.st_gid)
        except OSError:  # some mounts have no ownership
            return


def restrict_permissions(path: str, project_root: str) -> None:
    """Make `path` private, without locking out the owner of `project_root`.

    In another user's project, the group and others keep access if they can write `project_root`.
    """
    mode, root_stat = _PRIVATE_MODE, os.stat(project_root)
    if os.name == "posix" and os.geteuid() not in (0, root_stat.st_uid):
        write_bits = root_stat.st_mode & 0o022
        mode |= write_bits | write_bits << 1
    try:
        os.chmod(path, mode)
    except OSError:  # only the owner can change a mode, and some mounts have none
        return
    _transfer_to_project_owner(path, project_root)


def _replace_file(path: str, data: bytes, *, mode: int, durable: bool, project_root: str = "") -> None:
    """Replace `path` with `data` atomically. An `OSError` names `path`, and leaves no temporary file."""
    temporary_path = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if project_root:
            restrict_permissions(temporary_path, project_root)
        os.replace(temporary_path, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        if os.path.lexists(temporary_path):
            with suppress(OSError):
                os.remove(temporary_path)


def write_private_file(path: str, data: bytes) -> None:
    """Write the file `path`, which belongs to the current user and to no project."""
    _replace_file(path, data, mode=_PRIVATE_MODE, durable=True)


def write_internal_file(location: ProjectLocation, path: str, data: bytes, *, durable: bool = True) -> None:
    """Write the file `path` under `location.state_dir` or `location.local_dir`, creating its directory."""
    create_directory(location, os.path.dirname(path))
    _replace_file(path, data, mode=_PRIVATE_MODE, durable=durable, project_root=location.root)


def _make_directories(location: ProjectLocation, directory: str) -> None:
    if not os.path.isdir(directory):
        _make_directories(location, os.path.dirname(directory))
        os.makedirs(directory, exist_ok=True)
        _transfer_to_project_owner(directory, location.root)


def create_directory(location: ProjectLocation, directory: str) -> str:
    """Create and return the internal `directory`. The one in the worktree always ignores itself in git."""
    if directory.startswith(location.local_dir):
        if os.path.realpath(directory) != directory:
            raise PermissionError(0, f"{LOCAL_DIRECTORY} is or contains a symbolic link", directory)
        gitignore_path = os.path.join(location.local_dir, ".gitignore")
        if not os.path.lexists(gitignore_path) or not os.lstat(gitignore_path).st_size:
            _make_directories(location, location.local_dir)
            _replace_file(gitignore_path, b"*\n", mode=0o666, durable=False)
    _make_directories(location, directory)
    return directory


def _list_directories(location: ProjectLocation, namespace: str) -> list[str]:
    """Return the directories of `namespace`: in the git directory, then in the worktree.

    The second is the fallback for a read-only git directory.
    """
    return [
        os.path.join(directory, namespace)
        for directory in dict.fromkeys((location.state_dir, location.local_dir))
    ]


def _make_file_name(location: ProjectLocation, name: str) -> str:
    key = f"{location.prefix}\0{name}".encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(key):08x}{zlib.crc32(key[::-1]):08x}.json"


def read_record(
    location: ProjectLocation, namespace: str, name: str, default: dict[str, Any]
) -> dict[str, Any]:
    """Return the record `name` if it has the keys and value types of `default`, else `default` itself."""
    for directory in _list_directories(location, namespace)[::-1]:
        try:
            with open(os.path.join(directory, _make_file_name(location, name)), "rb") as file:
                record = json.load(file)
            if record["format"] == FORMAT_VERSION and all(
                type(record[key]) is type(default[key]) for key in default
            ):
                return {key: record[key] for key in default}
        except OSError, ValueError, LookupError, TypeError, RecursionError:
            continue
    return default


def write_record(location: ProjectLocation, namespace: str, name: str, record: dict[str, Any]) -> None:
    """Write `record` atomically but without fsync. Discard it if no directory is writable."""
    directories = _list_directories(location, namespace)
    file_paths = [os.path.join(directory, _make_file_name(location, name)) for directory in directories]
    data = json.dumps({"format": FORMAT_VERSION, **record}).encode()
    for file_path in file_paths[-1:] if os.path.exists(file_paths[-1]) else file_paths:
        try:
            write_internal_file(location, file_path, data, durable=False)
        except OSError:
            continue
        return


def prune_records(location: ProjectLocation, namespace: str, cutoff_time: float) -> None:
    """Delete the records in `namespace` that were last modified before `cutoff_time`."""
    for directory in _list_directories(location, namespace):
        try:
            for entry in os.scandir(directory) if os.path.realpath(directory) == directory else ():
                if entry.stat().st_mtime < cutoff_time:
                    os.remove(entry.path)
        except OSError:
            continue
