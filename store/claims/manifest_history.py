"""What the project's manifests declare, now and at earlier commits."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property

from docurator.store.claims.manifests.requirements import MANIFEST_PATH, Requirement, parse_requirements
from docurator.store.claims.repository import Repository
from docurator.store.claims.source_code import TEST_PATH, is_code_file

_MAX_MANIFESTS = 120  # those nearest to the root
_SAMPLE_COUNT = 24  # versions per manifest that are read to list former dependencies
_NAMES_CACHE = "claims.declared_names"

type Declaration = tuple[str, Requirement]  # the manifest's path, and what it declares


class ManifestHistory:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._history = repository, repository.history
        self._declarations: dict[int | None, list[Declaration]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """The current and former manifests, without those of fixtures and vendored code."""
        paths = {*self._history.list_paths(), *self._repository.files}
        manifests = [
            path
            for path in paths
            if MANIFEST_PATH.search(path)
            and is_code_file(path)
            and not TEST_PATH.search(posixpath.dirname(path))
        ]
        return sorted(manifests, key=lambda path: (path.count("/"), path))[:_MAX_MANIFESTS]

    def read_requirements(self, path: str, commit: int | None) -> tuple[Requirement, ...]:
        """Return what `path` declares at `commit` (None: now). A malformed edit counts as its last commit."""
        repository = self._repository
        text = repository.read_text(path) if commit is None else repository.read_at_commit(commit, path)
        requirements = parse_requirements(path, text or "")
        if requirements is None and commit is None:
            return self.read_requirements(path, self._history.head)
        return requirements or ()

    def list_declarations(self, commit: int | None = None) -> list[Declaration]:
        if commit not in self._declarations:
            paths = [
                path
                for path in self.paths
                if (
                    path in self._repository.files
                    if commit is None
                    else self._history.existed_at(path, commit)
                )
            ]
            self._declarations[commit] = [
                (path, requirement) for path in paths for requirement in self.read_requirements(path, commit)
            ]
        return self._declarations[commit]

    @cached_property
    def former_declarations(self) -> dict[str, dict[str, int]]:
        """For each name that no manifest declares any more, a commit that had it, by manifest."""
        current_names = {requirement.name for _, requirement in self.list_declarations()}
        former: dict[str, dict[str, int]] = {}
        for (path, commit), names in self._load_sampled_names().items():
            for name in names:
                if name not in current_names:
                    former.setdefault(name, {})[path] = commit
        return former

    def _load_sampled_names(self) -> dict[tuple[str, int], list[str]]:
        """Return the declared names by manifest and commit, for a sample of versions. Cached by blob id."""
        cache = self._repository.snapshot.cache
        cached = (cache.get_entry(_NAMES_CACHE) or (None, {}))[1]
        names_by_blob, names_by_version = {}, {}
        for path in self.paths:
            changes = [change for change in self._history.list_changes(path) if change.status != "D"]
            for change in sorted({*changes[:: len(changes) // _SAMPLE_COUNT + 1], *changes[-3:]}):
                if (names := cached.get((path, change.blob_id))) is None:
                    names = [requirement.name for requirement in self.read_requirements(path, change.commit)]
                names_by_version[path, change.commit] = names
                if names or not self._repository.missing_object_error:
                    names_by_blob[path, change.blob_id] = names
        if names_by_blob.keys() != cached.keys():
            cache.put_entry(_NAMES_CACHE, None, names_by_blob)
        return names_by_version

    def find_change(
        self, path: str, start: int, holds: Callable[[tuple[Requirement, ...]], bool]
    ) -> int | None:
        """Return the first commit after `start` at which `path` fails `holds`; None if it is uncommitted."""
        commits = [change.commit for change in self._history.list_changes(path) if change.commit > start]
        index = bisect_left(commits, True, key=lambda commit: not holds(self.read_requirements(path, commit)))
        return commits[index] if index < len(commits) else None
