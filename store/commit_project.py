"""A read-only `Project` over one commit, so that every reader and check rule works without a checkout."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from stat import S_IMODE

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import is_valid_utf8
from docurator.store.project import Project
from docurator.store.sources.layout import Layout, join_groups
from docurator.store.storage.commit_cache import CommitCache
from docurator.store.workspace.commit_tree import CommitFiles, CommitTree
from docurator.store.workspace.discovery import classify_files
from docurator.store.workspace.files import Absent, CheckoutIndex, ReadResult, classify_blob
from docurator.store.workspace.git_objects import ObjectReader
from docurator.store.workspace.location import ProjectLocation
from docurator.store.workspace.settings import DEFAULTS, Settings


class CommitProject(Project):
    """Invalid settings read as the defaults and set `settings_error`: a commit cannot be corrected."""

    def __init__(self, parent: Project, commit_id: str, objects: ObjectReader) -> None:
        super().__init__(parent.location, parent.actor, parent.database.timeout_seconds)
        self.commit_id = commit_id
        self.tree = tree = CommitTree(parent.location, commit_id, objects)
        self.cache = CommitCache(parent.cache, commit_id, lambda path: tree.get_entry(path) is not None)
        self.settings_error: DocuratorError | None = None

    def _load_settings(self) -> Settings:
        try:
            return super()._load_settings()
        except DocuratorError as error:
            if error.code != "BAD_SETTINGS":
                raise
            self.settings_error = error
            return DEFAULTS

    def _get_layout(self) -> Layout:
        return self.memoize("layout", self._classify_files)

    def _classify_files(self) -> Layout:
        def read_text(path: str) -> str:
            with suppress(DocuratorError):  # the file's reader reports the error
                return self.memoize(("text", path), lambda: self.read_text(path))
            return ""

        listing = self.tree.listing
        groups = classify_files(self.tree, self.settings, listing, read_text)
        return join_groups(groups | {"directory": [*listing.directories]})

    @property
    def files(self) -> CommitFiles:
        return self.memoize("files", lambda: CommitFiles(self.location, self.tree))

    @property
    def checkout_index(self) -> CheckoutIndex:
        """A commit has no sparse or placeholder files, like a directory outside git."""
        return CheckoutIndex(ProjectLocation(self.root, self.root))

    def get_real_path(self, path: str) -> str:
        return self.tree.get_real_path(path)

    def _is_outside_project(self, path: str) -> bool:
        return f"{self.get_real_path(path)}/".startswith("../")

    def resolve_path(self, path: str) -> str:
        """Return the real path that `path` would have in a checkout."""
        if self._is_outside_project(path):
            raise self._make_outside_error(path)
        return os.path.join(self.root, *self.get_real_path(path).split("/"))

    def list_names(self, directory: str) -> list[str]:
        return [] if self._is_outside_project(directory) else self.tree.list_names(directory)

    def scan_directory(self, directory: str) -> dict[str, bool]:
        paths = {name: posixpath.join(directory, name) for name in self.list_names(directory)}
        return {
            name: entry.is_directory
            for name, path in paths.items()
            if is_valid_utf8(name) and (entry := self.tree.get_entry(path))
            if not self._is_outside_project(path)
        }

    def read_file(self, path: str) -> ReadResult:
        if self._is_outside_project(path):
            raise self._make_outside_error(path)
        entry = self.tree.get_entry(path)
        return classify_blob(path, self.tree.read_bytes(path), S_IMODE(entry.mode)) if entry else Absent()


@contextmanager
def open_commit(parent: Project, commit_id: str) -> Iterator[CommitProject]:
    """Yield the project at the full commit id `commit_id`. It reuses the parse results of `parent`."""
    with ObjectReader(parent.location) as objects:
        yield CommitProject(parent, commit_id, objects)
