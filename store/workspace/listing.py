"""List every directory of a project. This is the only directory walk; it rescans only what changed."""

import os
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from docurator.store.core import limits
from docurator.store.workspace.file_kinds import (
    HOST_DIRECTORIES,
    KIND_BY_HOST_SUBDIRECTORY,
    RECORD_DIRECTORIES,
    TOP_LEVEL_DIRECTORIES,
)
from docurator.store.workspace.location import LOCAL_DIRECTORY, ProjectLocation
lazy from docurator.store.workspace.git import GitError, find_ignored_paths
lazy from docurator.store.workspace.git_index import GitIndex

EXCLUDED_DIRECTORIES = frozenset(
    ("node_modules", ".git", ".venv", "venv", "site-packages", "__pycache__", LOCAL_DIRECTORY)
)
_HOST_STATE_DIRECTORIES = ("worktrees", "projects", "sessions", "cache")
_BUILD_DIRECTORIES = ("build", "dist", "target", "out")  # used when git cannot say what is ignored
_MEMORY_SUBDIRECTORIES = (*RECORD_DIRECTORIES, "plans", "lessons", "skills")


class Directory(NamedTuple):
    """The entries of one directory. Names are sorted and joined by "/", which keeps the cache compact."""

    subdirectories: str = ""
    files: str = ""
    symlinks: str = ""
    error: str = ""  # why it could not be listed


class Listing(NamedTuple):
    """A project's directories by relative path; "" is the root. All values are `marshal`-serializable."""

    directories: dict[str, tuple[str, str, str, str]]
    fingerprints: dict[str, int]  # of each directory when it was scanned; 0 forces a rescan
    skipped: set[str]  # directories that git ignores

    def get_directory(self, path: str) -> Directory:
        return Directory._make(self.directories.get(path) or Directory())

    def list_files(self, directory: str) -> list[str]:
        """Return the paths of the regular files in `directory`."""
        return join_names(directory, self.get_directory(directory).files)

    def list_symlinks(self, directory: str) -> list[str]:
        return join_names(directory, self.get_directory(directory).symlinks)

    def list_tree(self, directory: str) -> list[str]:
        """Return `directory` and the listed directories below it."""
        paths = [directory] if directory in self.directories else []
        for path in paths:
            paths += filter(self.directories.__contains__, join_names(path, self.directories[path][0]))
        return paths


def join_names(directory: str, names: str) -> list[str]:
    prefix = directory + "/" if directory else ""
    return [prefix + name for name in names.split("/")] if names else []


def include_ancestors(directories: Iterable[str]) -> set[str]:
    """Return `directories` with all their ancestors, including the root."""
    result = {""}
    for directory in directories:
        while directory not in result:
            result.add(directory)
            directory = directory.rpartition("/")[0]
    return result


def _scan_directory(root: str, path: str) -> Directory:
    """Return the entries of `path`. Another repository has none."""
    subdirectories, files, symlinks = list[str](), list[str](), list[str]()
    if path.count("/") >= limits.NESTING:
        return Directory(error=f"it is nested more than {limits.NESTING} levels deep")
    try:
        with os.scandir(os.path.join(root, path)) as entries:
            for entry in entries:
                if entry.name == ".git" and path and not _is_installed_memory(path):
                    return Directory()
                if entry.name.lower() in EXCLUDED_DIRECTORIES:
                    continue
                if entry.is_symlink():
                    symlinks.append(entry.name)
                elif entry.is_dir():
                    subdirectories.append(entry.name)
                elif entry.is_file():
                    files.append(entry.name)
    except FileNotFoundError, NotADirectoryError:
        return Directory()
    except OSError as error:
        return Directory(error=error.strerror or "it cannot be opened")
    return Directory(*("/".join(sorted(names)) for names in (subdirectories, files, symlinks)))


def _is_installed_memory(path: str) -> bool:
    """Return whether a repository at `path` is a cloned skill or rule set, which hosts load."""
    return path.partition("/")[0] in (*HOST_DIRECTORIES, "skills")


def _is_memory_directory(path: str) -> bool:
    """Return whether `path` is listed even if git ignores it, because users keep private memory there."""
    *parents, name = path.lower().split("/")
    if not parents:
        return name in TOP_LEVEL_DIRECTORIES
    if name in HOST_DIRECTORIES or (parents[-1] in HOST_DIRECTORIES and name in KIND_BY_HOST_SUBDIRECTORY):
        return True
    if name in _MEMORY_SUBDIRECTORIES:
        return not TOP_LEVEL_DIRECTORIES.isdisjoint(parents)
    return "skills" in parents[-2:] and any(parent in HOST_DIRECTORIES for parent in parents)


class DirectoryWalker:
    """Update a `Listing`. Git is asked only about directories that the previous listing does not have."""

    def __init__(
        self,
        location: ProjectLocation,
        previous: Listing,
        get_fingerprints: Callable[[list[str]], list[int]],
        required_directories: Collection[str] = (),
    ) -> None:
        """`required_directories` are listed even if git ignores them."""
        self._location, self._previous, self._get_fingerprints = location, previous, get_fingerprints
        self._required = include_ancestors(required_directories)
        self._tracked_directories: set[str] | None = None
        self.listing = Listing({}, {}, set())

    def walk_tree(self, selected: Collection[str] | None = None) -> Listing:
        """List the project.

        If `selected` is given, examine only those directories and the standard memory directories, and reuse
        the previous entries of all others.
        """
        pending, undecided = [""], list[str]()
        while pending:
            for path in pending:
                for child in self._visit_directory(path, selected):
                    if child in self._previous.directories or self._is_required(child):
                        pending.append(child)
                    elif child in self._previous.skipped:
                        self.listing.skipped.add(child)
                    elif _is_selected(child, selected):
                        (pending if self._is_tracked(child) else undecided).append(child)
            ignored = self._find_ignored(undecided)
            self.listing.skipped.update(ignored)
            pending, undecided = [path for path in undecided if path not in ignored], []
        return self.listing

    def _visit_directory(self, path: str, selected: Collection[str] | None) -> list[str]:
        """Add `path` to the listing and return its subdirectories."""
        fingerprint, entries = self._previous.fingerprints.get(path, 0), self._previous.directories.get(path)
        if entries is None or _is_selected(path, selected):
            previous_fingerprint, [fingerprint] = fingerprint, self._get_fingerprints([path])
            if entries is None or entries[3] or not fingerprint or fingerprint != previous_fingerprint:
                entries = (*_scan_directory(self._location.root, path),)
        if len(self.listing.directories) >= limits.DIRECTORY_COUNT and not _is_selected(path, self._required):
            reason = f"it has more than {limits.DIRECTORY_COUNT:,} subdirectories"
            self.listing.directories[""] = (*self.listing.directories[""][:3], reason)
            return []
        self.listing.directories[path], self.listing.fingerprints[path] = entries, fingerprint
        children = join_names(path, entries[0])
        if path.rpartition("/")[2] in HOST_DIRECTORIES:
            return [child for child in children if child.rpartition("/")[2] not in _HOST_STATE_DIRECTORIES]
        return children

    def _is_required(self, path: str) -> bool:
        return path in self._required or _is_memory_directory(path)

    def _is_tracked(self, path: str) -> bool:
        if self._tracked_directories is None:
            try:
                paths = GitIndex(self._location).paths if self._location.git_dir else {}
            except GitError:
                paths = {}
            self._tracked_directories = include_ancestors({path.rpartition("/")[0] for path in paths})
        return path in self._tracked_directories

    def _find_ignored(self, paths: list[str]) -> set[str]:
        """Return the `paths` to skip. Everything below an ignored but listed directory is listed."""
        if not paths:
            return set()
        if self._location.git_dir:
            parents = {path.rpartition("/")[0] for path in paths} - {""}
            try:
                ignored = find_ignored_paths(self._location, {*paths, *parents}, use_index=False)
            except GitError:
                pass  # `check` and the review scan report the failure; the memory is still listed
            else:
                return {
                    path
                    for path in paths
                    if path in ignored and not self._inherits_listing(path.rpartition("/")[0], ignored)
                }
        names = ((path, path.rpartition("/")[2]) for path in paths)
        return {path for path, name in names if name in _BUILD_DIRECTORIES or name.startswith(".")}

    def _inherits_listing(self, parent: str, ignored: set[str]) -> bool:
        return parent in ignored and not self._is_tracked(parent)


def _is_selected(path: str, selected: Collection[str] | None) -> bool:
    return selected is None or path in selected or path.partition("/")[0].lower() in TOP_LEVEL_DIRECTORIES
