"""The extract of the latest claim analysis that the prompt hook reads. It may be out of date."""

from collections.abc import Iterable

from docurator.store.storage.cache import FileCache

# (path, line, token, target, message, replacement, day of the commit). A broken claim has a message, and a
# claim that holds has only the `target` that it resolved to.
type ClaimRow = tuple[str, int, str, str, str, str, str]

_ENTRY_NAME = "claims.summary"


def save_claim_summary(cache: FileCache, rows: Iterable[ClaimRow]) -> None:
    cache.put_entry(_ENTRY_NAME, None, list(rows))


def load_claim_summary(cache: FileCache) -> list[ClaimRow]:
    entry = cache.get_entry(_ENTRY_NAME)
    return entry[1] if entry else []
