"""The cache of a commit's files: an in-memory layer over the work tree's cache."""

import marshal
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from docurator.store.storage.cache import MISSING, FileCache


class CommitCache(FileCache):
    """Reads fall through to `parent`, so a file with the same content is not parsed again.

    A fingerprint depends on the commit, so no other result that is keyed by fingerprints is shared.
    """

    def __init__(self, parent: FileCache, commit_id: str, has_path: Callable[[str], bool]) -> None:
        super().__init__(parent._location)
        self._parent, self._commit_id, self._has_path = parent, commit_id, has_path
        self._payloads: dict[str, dict[str, bytes]] = {}

    def get_fingerprints(self, paths: Iterable[str]) -> list[int]:
        seed = (int(self._commit_id[:7], 16) + 1) << 32
        return [
            seed + zlib.crc32(ascii(path).encode()) if self._has_path(path) else MISSING for path in paths
        ]

    def load_table_values(self, name: str, signature: int, keys: Sequence[str]) -> None:
        return None

    def save_table(self, name: str, signature: int, values: Mapping[str, Any]) -> None:
        """Lookup tables serve later processes, so a commit stores none."""

    def _load_rows(self, namespace: str, name: str | None = None) -> list[tuple[str, Any, Any]]:
        payloads = self._payloads.get(namespace, {})
        if name is not None:
            return [marshal.loads(payloads[name])] if name in payloads else self._parent._load_rows("", name)
        inherited_rows = [row for row in self._parent._load_rows(namespace) if row[0] not in payloads]
        return [*inherited_rows, *map(marshal.loads, payloads.values())]

    def _save_rows(
        self, namespace: str, rows: Sequence[tuple[str, Any, Any]], removed_names: Iterable[str]
    ) -> None:
        self._payloads.setdefault(namespace, {}).update((row[0], marshal.dumps(row)) for row in rows)
