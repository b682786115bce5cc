"""Order the entries of a brief by relevance to a task."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from docurator.store.retrieval.budget import BriefSection

_MAX_PRIORITY_ENTRIES = 6  # This many top matches per section are selected before all other entries.


class Ranking(NamedTuple):
    """`ranks` maps `(kind, id)` to the rank of each entry that is relevant to the task."""

    ranks: dict[tuple[str, str], int]
    unreviewed_ids: set[str]

    def rank_section(
        self, kind: str, section: BriefSection, get_id: Callable[[Any], str] = lambda e: e.id
    ) -> BriefSection:
        """Return `section` with the relevant entries first and the others in their original order."""
        if not self.ranks:
            return section
        relevant_entries = self.select_relevant(kind, section.entries, get_id)
        other_entries = [entry for entry in section.entries if (kind, get_id(entry)) not in self.ranks]
        return section._replace(
            entries=relevant_entries + other_entries,
            priority_count=min(len(relevant_entries), _MAX_PRIORITY_ENTRIES),
        )

    def select_relevant(self, kind: str, entries: Iterable[Any], get_id: Callable[[Any], str]) -> list[Any]:
        relevant_entries = [entry for entry in entries if (kind, get_id(entry)) in self.ranks]
        return sorted(relevant_entries, key=lambda entry: self.ranks[kind, get_id(entry)])
