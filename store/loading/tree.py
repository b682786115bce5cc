"""The files that `loading` reads: an interface, and its implementation for a project snapshot."""

import posixpath
from collections.abc import Iterator
from typing import Protocol

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.sources.snapshot import ProjectSnapshot


class FileTree(Protocol):
    """Read-only access to a work tree or commit. Paths are project-relative; "" is the root."""

    def list_memory_paths(self) -> list[str]:
        """Return the paths of the rules files and skills at any depth."""

    def list_directory(self, path: str) -> dict[str, bool]:
        """Return whether each entry of `path` is a directory, by name. Symlinks are followed."""

    def get_real_path(self, path: str) -> str:
        """Return `path` with symlinks resolved."""

    def read_bytes(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if it cannot be read."""


class WorkTree:
    """A `FileTree` of a snapshot's files. Symlinks that leave the project are omitted."""

    def __init__(self, snapshot: ProjectSnapshot) -> None:
        self._snapshot = snapshot

    def list_memory_paths(self) -> list[str]:
        return self._snapshot.list_paths("rules", "skill")

    def list_directory(self, path: str) -> dict[str, bool]:
        return self._snapshot.memoize(
            ("directory entries", path), lambda: self._snapshot.scan_directory(path)
        )

    def get_real_path(self, path: str) -> str:
        return self._snapshot.get_real_path(path)

    def read_bytes(self, path: str) -> bytes | None:
        try:
            return self._snapshot.read_bytes(path)
        except DocuratorError:  # the file's reader reports it
            return None


class RecordingTree(WorkTree):
    """Records the files and directories that were read, which a cached result depends on."""

    def __init__(self, snapshot: ProjectSnapshot) -> None:
        super().__init__(snapshot)
        self.accessed_paths: set[str] = set()

    def list_directory(self, path: str) -> dict[str, bool]:
        self.accessed_paths.add(path)
        return super().list_directory(path)

    def read_bytes(self, path: str) -> bytes | None:
        self.accessed_paths.add(path)
        return super().read_bytes(path)


def get_entry_type(tree: FileTree, path: str) -> str:
    """Return "file", "directory" or "" for the normalized `path`. Names are case-sensitive."""
    directory, name = posixpath.split(path)
    if not name or path.count("/") > limits.NESTING:
        return "" if path else "directory"
    if get_entry_type(tree, directory) != "directory":
        return ""
    return {True: "directory", False: "file", None: ""}[tree.list_directory(directory).get(name)]


def walk_files(tree: FileTree, directory: str) -> Iterator[str]:
    """Yield the files below `directory`. Each real directory is visited once."""
    pending, visited = [directory] * (get_entry_type(tree, directory) == "directory"), set[str]()
    while pending:
        current = pending.pop()
        if (real_path := tree.get_real_path(current)) in visited:
            continue
        visited.add(real_path)
        entries = [
            (posixpath.join(current, name), flag) for name, flag in tree.list_directory(current).items()
        ]
        yield from (path for path, is_directory in entries if not is_directory)
        pending += [
            path
            for path, is_directory in reversed(entries)
            if is_directory and posixpath.basename(path) not in (".git", "node_modules")
        ]


def list_ancestors(directory: str) -> list[str]:
    """Return the directories from the root to `directory`, inclusive."""
    parts = directory.split("/") if directory else []
    return ["/".join(parts[:count]) for count in range(len(parts) + 1)]


def list_memory_directories(tree: FileTree) -> list[str]:
    """Return the root and each directory that is an ancestor of a rules file or skill, parents first.

    A host's own directory, such as `.claude`, belongs to its parent.
    """
    directories = {""}
    for path in tree.list_memory_paths():
        parts = path.split("/")[:-1]
        hidden_index = next((index for index, part in enumerate(parts) if part.startswith(".")), len(parts))
        has_own_rules = posixpath.basename(path) in ("AGENTS.md", "CLAUDE.md") and parts[-1:] != [".claude"]
        directories.update(list_ancestors("/".join(parts if has_own_rules else parts[:hidden_index])))
    return sorted(directories, key=lambda directory: directory.split("/"))
