"""The files of one commit, read from git objects. Paths are relative to the project root; "" is the root."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from docurator.store.core import limits
from docurator.store.core.text import normalize_nfc
from docurator.store.workspace.git import run_git_bytes
from docurator.store.workspace.git_objects import MissingObjectError, ObjectReader
from docurator.store.workspace.listing import EXCLUDED_DIRECTORIES, DirectoryWalker, Listing
from docurator.store.workspace.location import ProjectLocation
from docurator.store.workspace.project_files import ProjectFiles

_SYMLINK_MODE, _SUBMODULE_MODE, _DIRECTORY_MODE = 0o120000, 0o160000, 0o040000
_MAX_SYMLINK_HOPS = 40


class TreeEntry(NamedTuple):
    mode: int
    object_id: str

    @property
    def is_directory(self) -> bool:
        """A submodule is an empty directory, as in a fresh clone."""
        return self.mode in (_DIRECTORY_MODE, _SUBMODULE_MODE)


class CommitTree:
    """Paths outside the project but inside the repository start with `..`."""

    def __init__(self, location: ProjectLocation, commit_id: str, objects: ObjectReader) -> None:
        self._location, self._commit_id, self._objects = location, commit_id, objects
        self._prefix = location.prefix
        self.missing_object_error: MissingObjectError | None = None  # also if a reader has handled it

    @cached_property
    def _entries(self) -> dict[str, TreeEntry]:
        """Every file and directory, by its path in the repository."""
        output = run_git_bytes(self._location, "ls-tree", "-rtz", "--full-tree", self._commit_id)
        rows = (row.partition("\t") for row in os.fsdecode(output).split("\0")[:-1])
        entries = {path: TreeEntry(int(fields[:6], 8), fields.rpartition(" ")[2]) for fields, _, path in rows}
        return entries | {"": TreeEntry(_DIRECTORY_MODE, "")}

    @cached_property
    def _children(self) -> dict[str, dict[str, TreeEntry]]:
        children: dict[str, dict[str, TreeEntry]] = {}
        for path, entry in self._entries.items():
            if path:
                directory, _, name = path.rpartition("/")
                children.setdefault(directory, {})[name] = entry
        return children

    def _resolve_repository_path(self, path: str) -> str | None:
        """Return `path` from the repository root with symlinks resolved; None if it is outside."""
        if (self._prefix + path) in self._entries and not self.is_symlink(path):
            return self._prefix + path
        pending, resolved, hop_count = (self._prefix + path).split("/")[::-1], list[str](), 0
        while pending:
            name = pending.pop()
            if name == "..":
                if not resolved:
                    return None
                resolved.pop()
            elif name not in ("", "."):
                entry = self._entries.get("/".join((*resolved, name)))
                if entry and entry.mode == _SYMLINK_MODE and hop_count < _MAX_SYMLINK_HOPS:
                    target = os.fsdecode(self._objects.read_blob(entry.object_id) or b"")
                    if target.startswith("/"):
                        return None
                    pending += reversed(target.split("/"))
                    hop_count += 1
                else:
                    resolved.append(name)
        return None if path.startswith("/") else "/".join(resolved)

    def get_real_path(self, path: str) -> str:
        """Return `path` with symlinks resolved. The result starts with `..` if it is outside the project."""
        real_path = self._resolve_repository_path(path)
        if real_path is None:
            return ".."
        if f"{real_path}/".startswith(self._prefix):
            return real_path[len(self._prefix) :]
        return posixpath.relpath(f"/{real_path}", f"/{self._prefix}")

    def get_entry(self, path: str) -> TreeEntry | None:
        """Return the file or directory that `path` leads to; None if it is absent or a symlink loop."""
        real_path = self._resolve_repository_path(path)
        entry = None if real_path is None else self._entries.get(real_path)
        return entry if entry and entry.mode != _SYMLINK_MODE else None

    def is_file(self, path: str) -> bool:
        return (entry := self.get_entry(path)) is not None and not entry.is_directory

    def is_symlink(self, path: str) -> bool:
        entry = self._entries.get(self._prefix + path)
        return entry is not None and entry.mode == _SYMLINK_MODE

    def list_names(self, directory: str) -> list[str]:
        real_path = self._resolve_repository_path(directory)
        return [] if real_path is None else sorted(self._children.get(real_path, ()))

    def read_bytes(self, path: str) -> bytes | None:
        """Return the content of the file `path`, or None. Raise `MissingObjectError` in a partial clone."""
        entry = self.get_entry(path)
        try:
            return self._objects.read_blob(entry.object_id) if entry and not entry.is_directory else None
        except MissingObjectError:
            self.missing_object_error = MissingObjectError(f"{self._commit_id}:{path}")
            raise self.missing_object_error from None

    def list_tracked_paths(self) -> dict[str, bool]:
        """Return what `GitIndex.paths` would be in a checkout."""
        return {
            path[len(self._prefix) :]: entry.mode != _SUBMODULE_MODE
            for path, entry in self._entries.items()
            if entry.mode != _DIRECTORY_MODE and path.startswith(self._prefix)
        }

    @cached_property
    def listing(self) -> Listing:
        """The listing that a checkout would have."""
        directories, pending = {}, [""]
        for path in pending:
            subdirectories, files, symlinks = list[str](), list[str](), list[str]()
            for name, entry in sorted(self._children.get((self._prefix + path).rstrip("/"), {}).items()):
                if name.lower() in EXCLUDED_DIRECTORIES:
                    continue
                if not entry.is_directory:
                    (symlinks if entry.mode == _SYMLINK_MODE else files).append(name)
                elif path.count("/") < limits.NESTING:
                    subdirectories.append(name)
            directories[path] = ("/".join(subdirectories), "/".join(files), "/".join(symlinks), "")
            pending += (posixpath.join(path, name) for name in subdirectories)
        # With every fingerprint unchanged, the walker applies its exclusions and scans nothing.
        complete_listing = Listing(directories, dict.fromkeys(directories, 1), set())
        return DirectoryWalker(self._location, complete_listing, lambda paths: [1] * len(paths)).walk_tree()


class CommitFiles(ProjectFiles):
    """The `ProjectFiles` of a commit. Only its own `.gitignore` files apply."""

    def __init__(self, location: ProjectLocation, tree: CommitTree) -> None:
        super().__init__(location, tree.listing)
        self._tree = tree
        self._ignore_specs: dict[str, GitIgnoreSpec] = {}

    @cached_property
    def _index(self) -> dict[str, bool]:
        return self._tree.list_tracked_paths()

    def _list_names(self, directory: str) -> list[str]:
        return self._tree.list_names(directory)

    def is_symlink(self, path: str) -> bool:
        return self._tree.is_symlink(path)

    def find_ignored_paths(self, paths: Iterable[str], *, use_index: bool = True) -> set[str]:
        return {
            path
            for path in paths
            if not f"{path}/".startswith("../") and not (use_index and path in self._index)
            if self._is_ignored(normalize_nfc(self._prefix + path).split("/"))
        }

    def _is_ignored(self, names: list[str]) -> bool:
        """The innermost `.gitignore` with a matching pattern decides. `names` start at the top level."""
        for depth in reversed(range(len(names))):
            spec, path = self._load_ignore_spec("/".join(names[:depth])), "/".join(names[depth:])
            results = {spec.check_file(variant).include for variant in (path, f"{path}/")} - {None}
            if results:
                return any(results)
        return False

    def _load_ignore_spec(self, directory: str) -> GitIgnoreSpec:
        if directory not in self._ignore_specs:
            data = self._tree.read_bytes(self.resolve_root_link(f"{directory}/.gitignore")) or b""
            lines = data.decode("utf-8-sig", "replace").splitlines()
            self._ignore_specs[directory] = GitIgnoreSpec.from_lines(filter(_is_valid_pattern, lines))
        return self._ignore_specs[directory]


def _is_valid_pattern(line: str) -> bool:
    """Git skips a pattern that it cannot parse."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
