"""Cache the project's listing and its classification, and update both when the files change."""

import os
import zlib
from collections.abc import Callable
lazy from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.storage.cache import FileCache
from docurator.store.workspace.location import SETTINGS_FILE, ProjectLocation
from docurator.store.workspace.settings import Settings
lazy from docurator.store.workspace.discovery import classify_files
lazy from docurator.store.workspace.disk_paths import DiskPaths
lazy from docurator.store.workspace.file_kinds import (
    SETTING_BY_KIND,
    TOP_LEVEL_DIRECTORIES,
    classify_by_convention,
)
lazy from docurator.store.workspace.git_index import GitIndex
lazy from docurator.store.workspace.listing import DirectoryWalker, Listing, include_ancestors
lazy from docurator.store.workspace.path_patterns import CONFIGURABLE_KINDS, list_patterns, validate_patterns
lazy from docurator.store.workspace.pointers import POINTER_FILES

type Layout = dict[str, str]
"""NUL-separated values by group. The groups are the kinds of `SETTING_BY_KIND` and:

- `document`: other Markdown in the root, the standard directories and skills; `other_document`: the rest.
- `skill_file`: every file in a skill's directory, except a `skill_fixture`: test data, which is reviewed
  but not checked.
- `imported`: the rules files that are memory only because another one imports them.
- `alias`: paths that reach a listed memory file through a symlink.
- `folder`: the directories that hold memory, with their ancestors; "" is the root.
- `directory`: every listed directory.
- `document_directory`: the directory for new documents, if it is not `docs`.
- `record_folder`: directories for decision records, including empty ones.
- `outside`: symlinks that point outside the project.
- `misnamed`: files whose names are not UTF-8.
- `depends`: the files whose content the result depends on.
- `package`, `KIND section`, `unlisted`: a path, a newline, and its sub-package, the heading of its section of
  that kind, or the reason why that directory could not be listed.
"""


def join_groups(groups: dict[str, list[str]]) -> Layout:
    return {group: "\0".join(values) for group, values in groups.items() if values}


def split_group(layout: Layout, group: str) -> list[str]:
    return layout[group].split("\0") if group in layout else []


def _compute_names_key(listing: Listing) -> int:
    """Return a checksum of the listed names, except Intent's objects, so that a snap keeps the layout."""
    parts = []
    for path, (subdirectories, files, *other_fields) in sorted(listing.directories.items()):
        if path.startswith(".intent/"):
            files = "/".join([name for name in files.split("/") if not name.endswith(".json")])
        parts += [path, subdirectories, files, *other_fields]
    return zlib.crc32("\0".join(parts).encode("utf-8", "surrogatepass"))


class LayoutLoader:
    """If `may_walk` is false, as in hooks, only the directories that hold memory are examined."""

    def __init__(
        self,
        location: ProjectLocation,
        cache: FileCache,
        read_text: Callable[[str], str],
        settings_id: str = "",
    ) -> None:
        """`settings_id` names settings other than the file's. They have their own cache and no validation."""
        self._settings_id = settings_id
        self._location, self._cache, self._read_text = location, cache, read_text
        self.may_walk = True
        self._cached_layout: tuple[tuple[int | None, ...], Layout] | None = None
        self._cached_listing: tuple[object, Listing] | None = None

    def load_layout(self, settings: Settings) -> Layout:
        stored = self._cached_layout or self._cache.get_entry(f"layout{self._settings_id}")
        if stored is None or not self._is_current(*stored):
            stored = self._update_layout(settings, *(stored or ((None,) * 5, {})))
            self._cache.put_entry(f"layout{self._settings_id}", *stored)
        self._cached_layout = stored
        return stored[1]

    def load_listing(self, settings: Settings) -> Listing:
        return self._update_listing(settings, None)

    def _compute_signature(self, layout: Layout, group: str) -> int | None:
        return self._cache.compute_signature([SETTINGS_FILE, *split_group(layout, group)])

    def _get_git_path(self, directory: str, name: str) -> list[str]:
        return [os.path.relpath(os.path.join(directory, name), self._location.root)] if directory else []

    def _compute_head_signature(self) -> int | None:
        return self._cache.compute_signature(self._get_git_path(self._location.git_dir, "logs/HEAD"))

    def _is_current(self, key: tuple[int | None, ...], layout: Layout) -> bool:
        _, content_key, memory_key, tree_key, head_key = key
        if content_key is None or content_key != self._compute_signature(layout, "depends"):
            return False
        if self.may_walk:
            return tree_key is not None and tree_key == self._compute_signature(layout, "directory")
        is_unchanged = memory_key is not None and memory_key == self._compute_signature(layout, "folder")
        return is_unchanged and head_key is not None and head_key == self._compute_head_signature()

    def _select_directories(self, previous: Layout, has_same_head: bool) -> set[str]:
        """Return the known memory directories, plus those in git's index after a commit or checkout."""
        directories = split_group(previous, "folder")
        with suppress(DocuratorError):
            for path in () if has_same_head or not self._location.git_dir else GitIndex(self._location).paths:
                directory, _, name = path.rpartition("/")
                if (
                    name in POINTER_FILES
                    or name[:3].isdigit()
                    or classify_by_convention(path) in SETTING_BY_KIND
                ):
                    directories += [directory] if name.endswith(".md") or not name[:3].isdigit() else []
        return include_ancestors(directories)

    def _update_layout(
        self, settings: Settings, key: tuple[int | None, ...], previous: Layout
    ) -> tuple[tuple[int | None, ...], Layout]:
        if not self._settings_id:
            validate_patterns(self._location.root, settings)
        head_key = self._compute_head_signature()
        has_same_head = head_key is not None and head_key == key[4]
        selected = None if self.may_walk else self._select_directories(previous, has_same_head)
        listing = self._update_listing(settings, selected)
        names_key = _compute_names_key(listing)
        is_unchanged = key[1] is not None and key[:2] == (
            names_key,
            self._compute_signature(previous, "depends"),
        )
        layout = previous if is_unchanged else self._classify_files(settings, listing)
        return (
            names_key,
            self._compute_signature(layout, "depends"),
            self._compute_signature(layout, "folder"),
            self._compute_signature(layout, "directory") if self.may_walk else None,
            head_key,
        ), layout

    def _classify_files(self, settings: Settings, listing: Listing) -> Layout:
        texts: dict[str, str] = {}

        def read_text(path: str) -> str:
            if path not in texts:
                self._cache.get_fingerprints([path])  # before the read, so that a concurrent write is noticed
                texts[path] = ""
                with suppress(DocuratorError):  # the file's reader reports the error
                    texts[path] = self._read_text(path)
            return texts[path]

        groups = classify_files(DiskPaths(self._location.root), settings, listing, read_text)
        groups |= {
            "depends": [*texts, *self._list_ignore_files(listing)],
            "directory": [*listing.directories],
        }
        return join_groups(groups)

    def _list_ignore_files(self, listing: Listing) -> list[str]:
        directories = (
            path for path, entries in listing.directories.items() if "/.gitignore/" in f"/{entries[1]}/"
        )
        paths = [f"{directory}/.gitignore".lstrip("/") for directory in directories]
        return paths + self._get_git_path(self._location.common_dir, "info/exclude")

    def _list_required_directories(self, settings: Settings, listing: Listing) -> list[str]:
        """Return the directories that a setting or a symlink in a memory directory names."""
        root, directories = self._location.root, list[str]()
        for key in set(CONFIGURABLE_KINDS.values()):
            for pattern in list_patterns(settings, key):
                directories.append(
                    pattern.path.partition("*")[0].rpartition("/")[0] if pattern.is_glob else pattern.path
                )
        for directory, entries in listing.directories.items():
            for link in listing.list_symlinks(directory) if entries[2] else ():
                if not TOP_LEVEL_DIRECTORIES.isdisjoint(link.split("/")) and os.path.isdir(f"{root}/{link}"):
                    directories.append(link)
        real_paths = (os.path.realpath(os.path.join(root, path)) for path in directories)
        return [
            path.removeprefix(root + os.sep).replace(os.sep, "/")
            for path in real_paths
            if path.startswith(root + os.sep)
        ]

    def _compute_ignore_key(self, listing: Listing) -> int | None:
        return self._cache.compute_signature([SETTINGS_FILE, *self._list_ignore_files(listing)])

    def _update_listing(self, settings: Settings, selected: set[str] | None) -> Listing:
        stored = self._cached_listing or self._cache.get_entry(f"listing{self._settings_id}")
        ignore_key, previous = (stored[0], Listing(*stored[1])) if stored else (None, Listing({}, {}, set()))
        listing = self._walk_tree(settings, previous, selected)
        if selected is None:
            previous_key, ignore_key = ignore_key, self._compute_ignore_key(listing)
            if stored and (ignore_key is None or ignore_key != previous_key):
                listing = self._walk_tree(settings, Listing({}, {}, set()), None)
        if not stored or (ignore_key, listing) != (stored[0], previous):
            self._cache.put_entry(f"listing{self._settings_id}", ignore_key, tuple(listing))
        self._cached_listing = (ignore_key, listing)
        return listing

    def _walk_tree(self, settings: Settings, listing: Listing, selected: set[str] | None) -> Listing:
        """Walk a second time if the first walk finds a symlink to a directory that it skipped."""
        required: list[str] | None = None
        while required != (required := self._list_required_directories(settings, listing)):
            walker = DirectoryWalker(self._location, listing, self._cache.get_fingerprints, required)
            listing = walker.walk_tree(selected)
        return listing
