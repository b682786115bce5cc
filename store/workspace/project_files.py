"""A project's files with the case sensitivity of a Linux checkout. Paths are relative to the root."""

import os
import posixpath
from collections.abc import Callable, Iterable
from functools import cached_property

lazy from pathspec import GitIgnoreSpec

from docurator.store.core.text import normalize_nfc
from docurator.store.workspace.git import find_ignored_paths
from docurator.store.workspace.git_index import GitIndex
from docurator.store.workspace.listing import EXCLUDED_DIRECTORIES, Listing
from docurator.store.workspace.location import ProjectLocation
from docurator.store.workspace.settings import make_settings_error


def compile_path_matcher(setting_key: str, patterns: list[str]) -> Callable[[str], bool]:
    """Return a predicate that matches a path against the gitignore `patterns` of `setting_key`."""
    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise make_settings_error(f"`{setting_key}` contains an invalid pattern ({error}).") from None


class ProjectFiles:
    """`paths` has the tracked files and the `untracked_paths` that git does not ignore."""

    def __init__(self, location: ProjectLocation, listing: Listing) -> None:
        self._location, self._listing = location, listing
        self._listings: dict[str, dict[str, str]] = {}
        self.in_git = bool(location.git_dir)

    @cached_property
    def _index(self) -> dict[str, bool]:
        return GitIndex(self._location).paths

    @cached_property
    def _not_checked_out(self) -> set[str]:
        return {path for path, is_checked_out in self._index.items() if not is_checked_out}

    @cached_property
    def untracked_paths(self) -> list[str]:
        listing = self._listing
        paths = {
            path
            for directory in listing.directories
            for path in (*listing.list_files(directory), *listing.list_symlinks(directory))
            if path not in self._index
        }
        return sorted(paths - self.find_ignored_paths(paths, use_index=False))

    @cached_property
    def paths(self) -> list[str]:
        tracked_paths = [path for path in self._index if EXCLUDED_DIRECTORIES.isdisjoint(path.split("/"))]
        return sorted(tracked_paths + self.untracked_paths)

    def _list_names(self, directory: str) -> list[str]:
        try:
            return os.listdir(os.path.join(self._location.root, directory))
        except OSError, ValueError:
            return []

    def _list_directory(self, directory: str) -> dict[str, str]:
        if directory not in self._listings:
            names = self._list_names(directory)
            self._listings[directory] = {normalize_nfc(name): name for name in names} | {"..": "..", ".": "."}
        return self._listings[directory]

    def find_path(self, path: str) -> str | None:
        """Return `path` as spelled on disk, or None. Case must match; Unicode normalization need not."""
        disk_path = ""
        for name in normalize_nfc(path).split("/"):
            disk_name = self._list_directory(disk_path).get(name)
            if disk_name is None:
                return None
            disk_path = f"{disk_path}/{disk_name}" if disk_path else disk_name
        return disk_path

    def is_symlink(self, path: str) -> bool:
        return os.path.islink(os.path.join(self._location.root, path))

    def resolve_root_link(self, path: str) -> str:
        """Convert the link `/path`, relative to the repository root, to a project-relative path."""
        return posixpath.relpath("/" + path.lstrip("/"), "/" + self._prefix)

    @cached_property
    def _prefix(self) -> str:
        return self._location.prefix

    def is_outside_checkout(self, path: str) -> bool:
        """Return whether `path` is outside the repository, or in a part of it that is not checked out."""
        if path.startswith("..") and posixpath.normpath(self._prefix + path).split("/")[0] == "..":
            return True
        parts = path.split("/") if self._not_checked_out else []
        return any("/".join(parts[:end]) in self._not_checked_out for end in range(1, len(parts) + 1))

    def find_ignored_paths(self, paths: Iterable[str], *, use_index: bool = True) -> set[str]:
        """Return the `paths` that git ignores as a file or directory: build outputs that CI may lack."""
        return find_ignored_paths(self._location, paths, use_index=use_index)

    def find_by_name(self, name: str) -> list[str]:
        """Return the files called `name` in any directory, ignoring case."""
        return [
            path for path in self._paths_by_name.get(normalize_nfc(name).lower(), ()) if self.find_path(path)
        ]

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths_by_name: dict[str, list[str]] = {}
        for path in self.paths:
            paths_by_name.setdefault(normalize_nfc(path.rpartition("/")[2]).lower(), []).append(path)
        return paths_by_name
