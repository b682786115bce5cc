"""Read git objects through one `git cat-file --batch` process.

A path that a commit does not have is None. An object that exists in the history but not in this clone, as in
a partial clone, raises `MissingObjectError`.
"""

import posixpath
import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

from docurator.store.workspace.git import GitError, resolve_commit, start_git
from docurator.store.workspace.location import ProjectLocation

_OBJECT_ID = re.compile(r"(?!0+$)(?:[0-9a-f]{40}|[0-9a-f]{64})")
_SUBMODULE_MODE = b"160000"
# Git scans a tree for each path lookup. Above this many paths per commit, parsing the trees once is faster.
_MAX_DIRECT_LOOKUPS = 200


class MissingObjectError(GitError):
    def __init__(self, name: str) -> None:
        revision, separator, path = name.partition(":")
        description = f"{path.removeprefix('./')} at {revision[:12]}" if separator else f"object {name[:12]}"
        super().__init__(
            f"This clone lacks the content of {description}.",
            "Clone without `--filter`, or run `git backfill` in a partial clone.",
            "GIT_OBJECT_MISSING",
        )


class GitObject(NamedTuple):
    id: str
    type: str  # blob, tree, commit, tag
    data: bytes


class ObjectReader:
    """A context manager. Names are object ids, `REVISION:./project/path` or `REVISION:repository/path`."""

    def __init__(self, location: ProjectLocation) -> None:
        self._location, self._prefix = location, location.prefix
        self._process: subprocess.Popen[bytes] | None = None
        self._is_repository_readable = False
        self._trees: dict[str, dict[str, str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def read_blob(self, name: str, *, use_trees: bool = False) -> bytes | None:
        """Return the content of the file `name`, or None if there is no such file."""
        git_object = self._read_object(name, use_trees)
        return git_object.data if git_object and git_object.type == "blob" else None

    def list_tree(self, name: str) -> dict[str, str]:
        """Return the object ids in the directory `name` by entry name, without submodules."""
        if name not in self._trees:
            tree = self._read_object(name)
            self._trees[name] = _parse_tree(tree) if tree and tree.type == "tree" else {}
        return self._trees[name]

    def _read_object(self, name: str, use_trees: bool = False) -> GitObject | None:
        revision, separator, path = name.partition(":")
        if path.startswith("./"):
            path = posixpath.normpath(self._prefix + path)
        path = "" if path == "." else path
        if not self._location.git_dir or "\0" in name or f"{path}/".startswith(("../", "./")):
            return None
        # The batch protocol is line-based, so a path with a line break is only resolved through its tree.
        is_direct = not (use_trees and path) and "\n" not in name and "\r" not in name
        if is_direct and (git_object := self._request_object(revision + separator + path)):
            return git_object
        if path:
            directory, _, entry_name = path.rpartition("/")
            if not (object_id := self.list_tree(f"{revision}:{directory}").get(entry_name)):
                return None
            if git_object := self._request_object(object_id):
                return git_object
        elif not _OBJECT_ID.fullmatch(revision) and not self._request_object(revision):
            return None  # such as HEAD before the first commit, or the null id
        raise MissingObjectError(name)

    def _request_object(self, name: str) -> GitObject | None:
        if self._process is None:
            self._process = start_git(self._location.root, "cat-file", "--batch", stderr=subprocess.DEVNULL)
        requests, responses = self._process.stdin, self._process.stdout
        assert requests and responses
        with suppress(BrokenPipeError):
            requests.write(name.encode("utf-8", "surrogateescape") + b"\n")
            requests.flush()
        header = responses.readline().split()
        if header and not header[-1].isdigit():
            return None
        if header and len(data := responses.read(int(header[2]) + 1)) > int(header[2]):
            return GitObject(header[0].decode(), header[1].decode(), data[:-1])
        # Git exited: either it refuses the repository, or it may not fetch a promised object.
        self.close()
        if not self._is_repository_readable:
            resolve_commit(self._location)
            self._is_repository_readable = True
        return None


def _parse_tree(tree: GitObject) -> dict[str, str]:
    entries = re.findall(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(tree.id) // 2), tree.data, re.DOTALL)
    return {
        name.decode("utf-8", "surrogateescape"): object_id.hex()
        for mode, name, object_id in entries
        if mode != _SUBMODULE_MODE
    }


def _find_bulk_revisions(names: Iterable[str]) -> tuple[str, ...]:
    path_counts = Counter(name.partition(":")[0] for name in names)
    return tuple(f"{revision}:" for revision, count in path_counts.items() if count > _MAX_DIRECT_LOOKUPS)


def read_blobs(location: ProjectLocation, names: list[str]) -> list[bytes | None]:
    """Return the content of each of `names`, such as `HEAD:./docs/a.md`; None where there is no such file."""
    bulk_revisions = _find_bulk_revisions(names)
    with ObjectReader(location) as reader:
        return [reader.read_blob(name, use_trees=name.startswith(bulk_revisions)) for name in names]


def read_available_blobs(location: ProjectLocation, names: list[str]) -> dict[str, bytes | None]:
    """Like `read_blobs`, but return a mapping by name that omits the objects which this clone lacks."""
    bulk_revisions, blobs = _find_bulk_revisions(names), {}
    with ObjectReader(location) as reader:
        for name in dict.fromkeys(names):
            with suppress(MissingObjectError):
                blobs[name] = reader.read_blob(name, use_trees=name.startswith(bulk_revisions))
    return blobs
