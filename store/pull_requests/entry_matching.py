"""Pair the entries of two commits, so that an edit, a rename or a move is one change."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from docurator.store.core.text import normalize_name

_MIN_SIMILARITY = 0.7
_MAX_SIMILARITY_PAIRS = 250_000  # for one kind; beyond it, a renamed entry is a removal and an addition
_MAX_COMPARED_WORDS = 500
_WORD = re.compile(r"[a-z0-9_À-ɏЀ-ӿ]+|\w")


class EntryVersion(NamedTuple):
    """An entry at one commit. `content` is the part of `text` that identifies it under another title."""

    kind: str
    id: str
    title: str
    status: str
    path: str
    line: int
    text: str
    content: str


type EntryPair = tuple[EntryVersion | None, EntryVersion | None]

# From most to least specific. A key of None matches nothing.
_MATCH_KEYS: tuple[Callable[[EntryVersion], object], ...] = (
    lambda entry: (entry.path, entry.title, entry.text),
    lambda entry: (entry.path, entry.title),
    lambda entry: (entry.title, entry.text),
    lambda entry: entry.path if entry.line == 1 and entry.kind not in ("rule", "board") else None,
    lambda entry: normalize_name(entry.title) if entry.kind not in ("rule", "board", "document") else None,
)


def pair_entries(old_entries: list[EntryVersion], new_entries: list[EntryVersion]) -> list[EntryPair]:
    """Return each entry of one kind in exactly one pair, with None as the partner of an unmatched one."""
    old, new = dict(enumerate(old_entries)), dict(enumerate(new_entries))
    pairs: list[EntryPair] = []
    for get_key in _MATCH_KEYS:
        indexes_by_key: dict[object, list[int]] = {}
        for index, entry in reversed(old.items()):
            indexes_by_key.setdefault(get_key(entry), []).append(index)
        indexes_by_key.pop(None, None)
        for index, entry in list(new.items()):
            if old_indexes := indexes_by_key.get(get_key(entry)):
                pairs.append((old.pop(old_indexes.pop()), new.pop(index)))
    for _, old_index, new_index in sorted(_list_similar(old, new)):
        if old_index in old and new_index in new:
            pairs.append((old.pop(old_index), new.pop(new_index)))
    return [*pairs, *((entry, None) for entry in old.values()), *((None, entry) for entry in new.values())]


def _list_similar(old: dict[int, EntryVersion], new: dict[int, EntryVersion]) -> list[tuple[float, int, int]]:
    """Return `(distance, old index, new index)` for the entries that have mostly the same words."""
    if len(old) * len(new) > _MAX_SIMILARITY_PAIRS:
        return []
    old_words, new_words = (
        {
            index: words
            for index, entry in side.items()
            if (words := _WORD.findall(entry.content.lower())[:_MAX_COMPARED_WORDS])
        }
        for side in (old, new)
    )
    return [
        (distance, old_index, new_index)
        for new_index, words in new_words.items()
        for _, distance, old_index in process.extract(
            words, old_words, scorer=Indel.normalized_distance, score_cutoff=1 - _MIN_SIMILARITY
        )
    ]
