"""The files of the work tree or of one commit, with their history. Records the paths that it depends on."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

from docurator.store.claims.commit_index import CommitIndex, PathChange
from docurator.store.claims.deadline import check_deadline
from docurator.store.claims.search_cache import SearchCache
from docurator.store.claims.source_code import is_code_file, is_peripheral
from docurator.store.core.errors import DocuratorError
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.storage.cache import MISSING
from docurator.store.workspace.files import Present, is_lfs_pointer
from docurator.store.workspace.git import run_git
from docurator.store.workspace.git_objects import MissingObjectError, ObjectReader

_SYMLINK_MODE, _SUBMODULE_MODE = "120000", "160000"
_MAX_MISSING_OBJECTS = 20


class _TreeEntry(NamedTuple):
    mode: str
    object_id: str


class Repository:
    """The current files are those of the work tree, or of the head of `history`. Call `close` after use.

    An object that a partial clone lacks reads as None and sets `missing_object_error`.
    """

    def __init__(
        self, snapshot: ProjectSnapshot, history: CommitIndex, *, uses_work_tree: bool = True
    ) -> None:
        self.snapshot, self.history, self.uses_work_tree = snapshot, history, uses_work_tree
        self.dependencies: set[str] = {".gitignore"}
        self.missing_object_error: MissingObjectError | None = None
        self._missing_object_count = 0
        # Filled by `code_search`. `vocabulary` interns the words, which most files share.
        self.words_by_path: dict[str, tuple[bytes, ...]] = {}
        self.vocabulary: dict[bytes, bytes] = {}
        self._memo: dict[object, object] = {}
        self._objects = ObjectReader(snapshot.location)
        self.read_bytes = lru_cache(maxsize=1)(self._read_bytes)
        self.read_text = lru_cache(maxsize=512)(self._read_text)
        self.read_at_commit = lru_cache(maxsize=512)(self._read_at_commit)
        self.read_lines = lru_cache(maxsize=16)(lambda path: snapshot.read_text(path).split("\n"))

    def memoize[T](self, key: object, compute: Callable[[], T]) -> T:
        """Return `compute()`, memoized under `key` for the lifetime of this object."""
        if key not in self._memo:
            self._memo[key] = compute()
        return cast(T, self._memo[key])

    def close(self) -> None:
        self._objects.close()
        if "search_cache" in vars(self):
            self.search_cache.save_results()

    @property
    def is_partial_clone(self) -> bool:
        """Whether so many objects were missing that a bulk read should stop: each one restarts git."""
        return self._missing_object_count > _MAX_MISSING_OBJECTS

    @cached_property
    def _head_entries(self) -> dict[str, _TreeEntry]:
        if self.history.head < 0:
            return {}
        listing = run_git(self.snapshot.location, "ls-tree", "-rz", self.history.get_parent_id(None))
        entries = (entry.partition("\t") for entry in listing.split("\0")[:-1])
        return {path: _TreeEntry(fields[:6], fields.rpartition(" ")[2]) for fields, _, path in entries}

    @cached_property
    def _uncommitted_statuses(self) -> dict[str, str]:
        """The status letter of each file that may differ from the head."""
        if not self.uses_work_tree:
            return {}
        fields = self._diff_index("--no-renames", "--ignore-submodules")
        statuses = dict(zip(fields[1::2], fields[::2], strict=False))
        files = self.snapshot.files
        paths = files.untracked_paths if self.history.head >= 0 else files.paths
        return statuses | dict.fromkeys(paths, "A")

    @cached_property
    def files(self) -> dict[str, str]:
        """The blob id of each current file; "" for one that is new or may be modified."""
        files = {path: entry.object_id for path, entry in self._head_entries.items()}
        for path, status in self._uncommitted_statuses.items():
            if status == "D":
                files.pop(path, None)
            else:
                files[path] = ""
        return files

    @cached_property
    def code_files(self) -> dict[str, str]:
        """The subset of `files` that is code, in search order: by path, with tests and sites last."""
        paths = sorted(filter(is_code_file, self.files), key=lambda path: (is_peripheral(path), path))
        return {path: self.files[path] for path in paths}

    @cached_property
    def search_cache(self) -> SearchCache:
        return SearchCache(self.snapshot.cache, self.code_files)

    @cached_property
    def directories(self) -> set[str]:
        directories: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in directories:
                directories.add(path)
        return directories

    @cached_property
    def paths_by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self._iter_paths()}

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths_by_name: dict[str, list[str]] = {}
        for path in self._iter_paths():
            paths_by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return paths_by_name

    @cached_property
    def path_stems(self) -> set[str]:
        """The names of all current files and directories, in lower case and without extensions."""
        return {name.lower().lstrip(".").partition(".")[0] for name in self._paths_by_name}

    @cached_property
    def uncommitted_deletions(self) -> set[str]:
        return self._head_entries.keys() - self.files.keys()

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        fields = self._diff_index("--cached", "-M", "--diff-filter=R") if self.uses_work_tree else []
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def _iter_paths(self) -> Iterator[str]:
        yield from self.files
        yield from sorted(self.directories)

    def _diff_index(self, *options: str) -> list[str]:
        location = self.snapshot.location
        if self.history.head < 0:
            return []
        self.dependencies.add(os.path.relpath(os.path.join(location.git_dir, "index"), location.root))
        arguments = ("--name-status", "--relative", "-z", self.history.get_parent_id(None), "--")
        return run_git(location, "diff-index", *options, *arguments).split("\0")

    def list_uncommitted_paths(self) -> list[str]:
        return list(self._uncommitted_statuses)

    def has_file_on_disk(self, path: str) -> bool:
        return self.uses_work_tree and self.snapshot.cache.get_fingerprints([path]) != [MISSING]

    def has_path(self, path: str) -> bool:
        """Return whether the file or directory `path` exists now in this letter case, tracked or not."""
        if path in self.files or path in self.directories:
            self.dependencies.add(path)
            return True
        top_path = path  # many absent paths share one absent ancestor, which saves a `stat` for each
        while (parent := top_path.rpartition("/")[0]) and parent not in self.directories:
            top_path = parent
        if not self.has_file_on_disk(top_path):
            self.dependencies.add(top_path)
            return False
        self.dependencies.add(path)
        is_leftover = self.history.has_path(path)  # such as a directory that only holds caches
        return (
            not is_leftover and path.lower() not in self.paths_by_lower_case and self.has_file_on_disk(path)
        )

    def find_by_suffix(self, suffix: str) -> list[str]:
        """Return the current files and directories whose last components are `suffix`."""
        paths = [
            path
            for path in self._paths_by_name.get(suffix.rpartition("/")[2], ())
            if f"/{path}".endswith(f"/{suffix}")
        ]
        self.dependencies.update(paths[:2])
        return paths

    def is_external(self, path: str) -> bool:
        """Return whether a parent of `path` is a submodule or a symlink, whose content git does not track."""
        while path := path.rpartition("/")[0]:
            if path in self.files and self._get_mode(path) in (_SYMLINK_MODE, _SUBMODULE_MODE):
                return True
        return False

    def resolve_symlink(self, path: str) -> str:
        """Return the path that `path` names once a symlink in it is resolved."""
        link = path
        while link and self._get_mode(link) != _SYMLINK_MODE:
            link = link.rpartition("/")[0]
        if not link:
            return path
        target = self.read_at_commit(self.history.head, link) or ""
        return posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + path.removeprefix(link))

    def _get_mode(self, path: str) -> str:
        return self._head_entries[path].mode if path in self._head_entries else ""

    def _read_bytes(self, path: str) -> bytes | None:
        """Return the current content of `path`; None for a directory, symlink or file that cannot be read."""
        check_deadline(self.snapshot)
        if self._get_mode(path) in (_SYMLINK_MODE, _SUBMODULE_MODE):
            return None
        with suppress(DocuratorError):  # an untracked symlink that leaves the project
            if self.uses_work_tree and isinstance(file := self.snapshot.read_file(path), Present):
                return file.data
        return self._read_blob(self.files[path]) if self.files.get(path) else None

    def _read_text(self, path: str) -> str | None:
        self.dependencies.add(path)
        return _decode_text(self.read_bytes(path))

    def read_bytes_at_commit(self, commit: int, path: str) -> bytes | None:
        name = f"{self.history.get_commit(commit).id}:./{path}"
        return self._read_blob(name, self.history.get_blob_id(path, commit))

    def _read_blob(self, name: str, blob_id: str = "") -> bytes | None:
        """Read the object `name`. Its `blob_id`, if known, spares git the lookup through the trees."""
        check_deadline(self.snapshot)
        try:
            return self._objects.read_blob(blob_id or name)
        except MissingObjectError:
            self.missing_object_error = MissingObjectError(name)
            self._missing_object_count += 1
            return None

    def _read_at_commit(self, commit: int | None, path: str) -> str | None:
        return None if commit is None or commit < 0 else _decode_text(self.read_bytes_at_commit(commit, path))

    def read_before_change(self, change: PathChange, path: str) -> str | None:
        """Return the text of `path` before `change`, using its old path if `change` is a rename."""
        old_path = change.rename_path if change.status == "A" else path
        return self.read_at_commit(self.history.get_parent(change.commit), old_path) if old_path else None


def _decode_text(data: bytes | None) -> str | None:
    return None if data is None or is_lfs_pointer(data) else data.decode("utf-8-sig", "replace")
