"""Remember how far each search of the code got, so that a later one reads only the files that changed.

The generation is a counter that increases whenever a file has new content. Each file records the generation
since which it is unchanged, and each search records the generation at which it ran.
"""

import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from docurator.store.storage.cache import FileCache

_ENTRY_NAME = "claims.present_names"
_MAX_AGE = 50  # generations for which an unused result is kept


class SearchResult(NamedTuple):
    """`path` is the first file that matched at `generation`, or "" if none did."""

    generation: int
    path: str


class SearchCache:
    """`blob_ids` has the current files by path, with "" for one that may have uncommitted changes."""

    def __init__(self, cache: FileCache, blob_ids: Mapping[str, str]) -> None:
        self._cache = cache
        entry: tuple[int, Any] = cache.get_entry(_ENTRY_NAME) or (0, ({}, {}))
        generation, (old_files, results) = entry
        self._files: dict[str, tuple[str, int]] = {
            path: row if (row := old_files.get(path)) and row[0] == blob_id else (blob_id, generation + 1)
            for path, blob_id in blob_ids.items()
            if blob_id
        }
        self._generation: int = generation + any(row[1] > generation for row in self._files.values())
        self._results: dict[tuple[object, ...], tuple[int, str]] = results
        self._is_modified = False

    def list_changed_paths(self, paths: Mapping[str, object], generation: int) -> set[str]:
        """Return those of `paths` whose content may differ from that at `generation`."""
        return {path for path in paths if self._files.get(path, ("", sys.maxsize))[1] > generation}

    def get_result(self, query: tuple[object, ...]) -> SearchResult | None:
        return SearchResult(*row) if (row := self._results.get(query)) else None

    def put_result(self, query: tuple[object, ...], path: str) -> None:
        """Record that `path` is the first current file that matches `query`; "" if none does."""
        self._is_modified |= self._results.get(query) != (self._generation, path)
        self._results[tuple(query)] = (self._generation, path)

    def save_results(self) -> None:
        if self._is_modified:
            results = {key: row for key, row in self._results.items() if row[0] > self._generation - _MAX_AGE}
            self._cache.put_entry(_ENTRY_NAME, self._generation, (self._files, results))
