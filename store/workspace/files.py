"""Read a file of the working tree. A file is present, absent or unavailable.

An unavailable file exists in the project, but its content is unknown in this checkout. It must never be
parsed, compared or overwritten.
"""

import os
from functools import cached_property
from stat import S_IMODE, S_ISREG
from typing import Literal, NamedTuple

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.workspace.location import ProjectLocation
lazy from docurator.store.workspace.git_index import GitIndex

type Reason = Literal["unreadable", "too-large", "sparse", "lfs", "symlink"]

_LFS_HEADERS = (b"version https://git-lfs.github.com/spec/", b"version https://hawser.github.com/spec/")
_MAX_LFS_POINTER_BYTES, _MAX_SYMLINK_BYTES = 1024, 4096
_INDEX_HEADER_WITHOUT_FLAGS = b"DIRC\0\0\0\2"  # index version 2 cannot store the skip-worktree bit
_CODE_BY_REASON = frozendict({"unreadable": "UNREADABLE", "too-large": "TOO_LARGE"})


class UnavailableError(DocuratorError):
    """The content of an `Unavailable` file is required."""


class Present(NamedTuple):
    data: bytes
    mode: int


class Absent:
    """The project has no such file."""


class Unavailable(NamedTuple):
    reason: Reason
    message: str
    fix: str

    def make_error(self) -> UnavailableError:
        code = _CODE_BY_REASON.get(self.reason, "NOT_CHECKED_OUT")
        return UnavailableError(code, self.message, self.fix, reason=self.reason)


type ReadResult = Present | Absent | Unavailable


def is_lfs_pointer(data: bytes) -> bool:
    return len(data) < _MAX_LFS_POINTER_BYTES and data.startswith(_LFS_HEADERS) and b"\noid sha256:" in data


class CheckoutIndex:
    """Git's index, for the cases where a file on disk differs in kind from the tracked one.

    Git starts at most once, and only if the index can have such an entry.
    """

    def __init__(self, location: ProjectLocation) -> None:
        self._location = location

    def is_skipped(self, path: str) -> bool:
        """Return whether `path` has the skip-worktree bit, as outside a sparse checkout."""
        return path in self.list_skipped_paths()

    def list_skipped_paths(self) -> set[str]:
        return self._index.skipped_paths if self._can_skip_paths else set()

    def is_tracked_symlink(self, path: str) -> bool:
        return path in self._index.symlink_paths

    @cached_property
    def _can_skip_paths(self) -> bool:
        git_dir = self._location.git_dir
        if not git_dir:
            return False
        try:
            with open(os.path.join(git_dir, "index"), "rb") as file:
                header = file.read(len(_INDEX_HEADER_WITHOUT_FLAGS))
        except OSError as error:
            return not isinstance(error, FileNotFoundError)
        # A split index stores its flags in another file.
        return header != _INDEX_HEADER_WITHOUT_FLAGS or os.path.exists(f"{git_dir}/info/sparse-checkout")

    @cached_property
    def _index(self) -> GitIndex:
        return GitIndex(self._location)


def classify_blob(path: str, data: bytes | None, mode: int) -> ReadResult:
    """Return the result for a committed `path`, whose `data` is None if it is not a file."""
    if data is None:
        return _describe_irregular_file(path)
    if len(data) > limits.FILE_BYTES:
        return _describe_oversized_file(path)
    return _describe_lfs_pointer(path) if is_lfs_pointer(data) else Present(data, mode)


def read_file(root: str, real_path: str, path: str, index: CheckoutIndex) -> ReadResult:
    """Read `real_path`, a resolved path below `root`. `path` is its name in messages."""
    tracked_path = real_path[len(os.path.join(root, "")) :].replace(os.sep, "/")
    try:
        file_stat = os.stat(real_path)
        if not S_ISREG(file_stat.st_mode):
            return _describe_irregular_file(path)
        if file_stat.st_size > limits.FILE_BYTES:
            return _describe_oversized_file(path)
        with open(real_path, "rb", buffering=0) as file:
            data = file.read()
    except FileNotFoundError:
        return _classify_missing_file(tracked_path, path, index)
    except NotADirectoryError:
        return _classify_path_below_file(tracked_path, path, index)
    except OSError as error:
        return Unavailable(
            "unreadable", f"{path} cannot be read: {error.strerror}.", "Check its permissions."
        )
    if is_lfs_pointer(data):
        return _describe_lfs_pointer(path)
    # The quote test excludes single-line JSON, for which git would otherwise be started.
    can_be_link_target = 0 < len(data) < _MAX_SYMLINK_BYTES and b"\n" not in data and b'"' not in data
    if can_be_link_target and index.is_tracked_symlink(tracked_path):
        return _describe_symlink_placeholder(path)
    return Present(data, S_IMODE(file_stat.st_mode))


def _classify_missing_file(tracked_path: str, path: str, index: CheckoutIndex) -> Absent | Unavailable:
    if index.is_skipped(tracked_path):
        fix = "Check it out with `git sparse-checkout add`, or clear its skip-worktree bit."
        return Unavailable("sparse", f"{path} is tracked, but not in this sparse checkout.", fix)
    return Absent()


def _classify_path_below_file(tracked_path: str, path: str, index: CheckoutIndex) -> Absent | Unavailable:
    """Classify a path whose parent is a regular file, which can be the placeholder of a directory symlink."""
    parent = tracked_path
    while parent := parent.rpartition("/")[0]:
        if index.is_tracked_symlink(parent):
            return _describe_symlink_placeholder(parent)
    return _classify_missing_file(tracked_path, path, index)


def _describe_irregular_file(path: str) -> Unavailable:
    return Unavailable("unreadable", f"{path} is not a regular file.", "Use the path of a regular file.")


def _describe_oversized_file(path: str) -> Unavailable:
    message = f"{path} is over the limit of {limits.FILE_BYTES // 10**6} MB."
    return Unavailable("too-large", message, "Split it into smaller files.")


def _describe_lfs_pointer(path: str) -> Unavailable:
    return Unavailable("lfs", f"{path} is a Git LFS pointer without its content.", "Run `git lfs pull`.")


def _describe_symlink_placeholder(path: str) -> Unavailable:
    message = f"{path} is a symbolic link that git checked out as a text file."
    return Unavailable("symlink", message, "Use its target, or check it out with `core.symlinks=true`.")
