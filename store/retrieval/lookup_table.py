"""A large dictionary that is derived from project files, cached, and read by key."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.location import SETTINGS_FILE

type PathLister = Callable[[ProjectSnapshot], Sequence[str]]
type ValuesBuilder = Callable[[], dict[str, Any]]


class LookupTable:
    def __init__(
        self, snapshot: ProjectSnapshot, name: str, signature: int | None, build_values: ValuesBuilder
    ) -> None:
        self._cache = snapshot.cache
        self._name = name
        self._signature = signature
        self._build_values = build_values
        self._values: dict[str, Any] = {}
        self._is_complete = False

    def get_value(self, key: str) -> Any:
        """Return the value of `key`, or None."""
        if not self._is_complete and key not in self._values:
            self.prefetch_keys([key])
        return self._values.get(key)

    def prefetch_keys(self, keys: Iterable[str]) -> None:
        """Load `keys` with one query, which is faster than one `get_value` query for each."""
        missing_keys = [] if self._is_complete else list({key for key in keys if key not in self._values})
        if not missing_keys:
            return
        if self._signature is not None:
            cached_values = self._cache.load_table_values(self._name, self._signature, missing_keys)
            if cached_values is not None:
                self._values |= dict.fromkeys(missing_keys) | cached_values
                return
        self._values, self._is_complete = self._build_values(), True
        if self._signature is not None:
            self._cache.save_table(self._name, self._signature, self._values)


def compute_table_signature(snapshot: ProjectSnapshot, list_paths: PathLister) -> int | None:
    return snapshot.memoize(
        list_paths, lambda: snapshot.cache.compute_signature([SETTINGS_FILE, *list_paths(snapshot)])
    )


def get_table(
    snapshot: ProjectSnapshot,
    name: str,
    list_paths: PathLister,
    build_values: ValuesBuilder,
) -> LookupTable:
    """Return the cached table `name`.

    `build_values()` must return data that `marshal` can serialize. It runs only if the settings or a file in
    `list_paths(snapshot)` changed.
    """
    signature = compute_table_signature(snapshot, list_paths)
    return snapshot.memoize(name, lambda: LookupTable(snapshot, name, signature, build_values))
