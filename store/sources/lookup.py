"""Make entry ids unique, and resolve a reference to a single entry."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from docurator.store.core.entries import Entry
from docurator.store.core.errors import DocuratorError


def assign_unique_ids[E: Entry](entries: Iterable[E]) -> list[E]:
    """Rename duplicate ids to `id@path`, and to `id@path#2` for a second duplicate in one file."""
    unique_entries = list(entries)
    id_counts = Counter(entry.id for entry in unique_entries)
    if len(id_counts) == len(unique_entries):
        return unique_entries
    qualified_id_counts: Counter[str] = Counter()
    for index, entry in enumerate(unique_entries):
        if id_counts[entry.id] > 1:
            qualified_id = f"{entry.id}@{entry.path}"
            qualified_id_counts[qualified_id] += 1
            unique_entries[index] = entry._replace(
                id=qualified_id
                if qualified_id_counts[qualified_id] == 1
                else f"{qualified_id}#{qualified_id_counts[qualified_id]}"
            )  # type: ignore[assignment]
    return unique_entries


def find_unique_entry[E: Entry](
    entries: Sequence[E], reference: str, predicate: Callable[[E], bool]
) -> E | None:
    """Return the entry whose id is `reference`, else the one that satisfies `predicate`, else None.

    Raise AMBIGUOUS, listing the candidates, if several match.
    """
    candidates = [entry for entry in entries if entry.id == reference] or [e for e in entries if predicate(e)]
    if len(candidates) > 1:
        locations = " and ".join(f"{entry.path}:{entry.line}" for entry in candidates)
        ids = [entry.id for entry in candidates]
        fix = "Specify an id: " + " or ".join(f'"{entry_id}"' for entry_id in ids) + "."
        raise DocuratorError(
            "AMBIGUOUS", f"{reference} is ambiguous: it is defined at {locations}.", fix, candidates=ids
        )
    return candidates[0] if candidates else None
