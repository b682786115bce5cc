"""Find the entries on the same subject as a text. Candidates and word rarity come from the search index."""

import math
import re
from collections.abc import Callable, Container, Iterable
from functools import cached_property, partial
from itertools import islice
from typing import Self

from docurator.store.core.passages import locate_passages
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.project import Project
from docurator.store.retrieval import search
from docurator.store.retrieval.subject_match import Candidate, Query, Sentence
from docurator.store.retrieval.tokenizer import is_unspaced_script
from docurator.store.storage.search_index import IndexedEntry, SearchIndex

MAX_RELATED = 3
NAMED_KINDS = ("term", "decision")  # kinds whose title states the subject
_SOURCES = ["term", "decision", "rule", "skill", "lesson"]
_SECTION_KINDS = ("rule", "skill")  # often copied for each host
_MAX_CANDIDATES = 25
MAX_QUERIES = 8  # for one text
_MIN_ENTRY_COUNT = 50  # keeps rarity meaningful in a small project
_MIN_SCORE = 0.28
_MIN_RELATIVE_SCORE = 0.6  # of the best match
_INACTIVE_FACTOR = 0.7
_UNKNOWN_BIGRAM_FACTOR = 0.4
# A field with no value, a date, a status or a count. Entries on any subject share these.
_METADATA_FIELD = re.compile(
    r"(?i)[^:：]{1,40}[:：][\s*_`]*(?:\d{4}-\d\d-\d\d[*_`]*)?"
    r"|[^:：]{0,30}(?:status|frequency|状态|频率)[*_]*[:：][\s*_`]*\S+"
)

type ScoredEntry = tuple[float, RelatedEntry]


def select_closest(matches: Iterable[ScoredEntry]) -> list[RelatedEntry]:
    """Return the close `matches`, best first, without repeated entries or copies of one sentence."""
    ranked = sorted(matches, key=lambda match: -match[0])
    entries: list[RelatedEntry] = []
    for score, entry in ranked:
        if len(entries) == MAX_RELATED or score < max(_MIN_SCORE, ranked[0][0] * _MIN_RELATIVE_SCORE):
            break
        if not any(
            (entry.kind, entry.id) == (other.kind, other.id)
            or (entry.kind in _SECTION_KINDS and entry.excerpt == other.excerpt)
            for other in entries
        ):
            entries.append(entry)
    return entries


class RelatedFinder:
    """A context manager for many queries against one state of `project`."""

    def __init__(self, project: Project, *, include_unmerged: bool = False) -> None:
        self._project = project
        self._includes_unmerged = include_unmerged and project.location.has_linked_worktrees()
        self._branches: dict[str, str] = {}
        self._rarities: dict[str, float] = {}
        self._candidates: dict[int, tuple[IndexedEntry, Candidate]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release_index()

    def release_index(self) -> None:
        if "_index" in vars(self):
            search.release_index(self._project, vars(self).pop("_index"))

    @cached_property
    def _index(self) -> SearchIndex:
        index = search.open_index(self._project, _SOURCES, [])
        if self._includes_unmerged:
            self._branches = search.index_unmerged_entries(index, self._project, _SOURCES)
        return index

    @cached_property
    def _row_ids(self) -> set[int]:
        """The rows of `_SOURCES`. The index also has rows of other sources, which may be outdated."""
        return {row_id for source in _SOURCES for row_id in self._index.get_row_ids(source).values()}

    def _get_rarity(self, word: str) -> float:
        if word not in self._rarities:
            phrase = search.quote_phrase(word)
            match_count = len(self._index.find_row_ids(phrase) & self._row_ids) if phrase else 0
            entry_count = max(len(self._row_ids), _MIN_ENTRY_COUNT)
            # A word that no entry has is no better evidence than a word that a few have.
            self._rarities[word] = math.log(1 + entry_count / (match_count or 3))
            if not match_count and is_unspaced_script(word):  # probably spans two words
                self._rarities[word] *= _UNKNOWN_BIGRAM_FACTOR
        return self._rarities[word]

    def _load_candidate(self, row_id: int) -> tuple[IndexedEntry, Candidate]:
        if row_id not in self._candidates:
            entry, text = self._index.get_entry(row_id), search.read_indexed_text(self._index, row_id)
            self._candidates[row_id] = entry, Candidate(entry.title, text, entry.kind in NAMED_KINDS)
        return self._candidates[row_id]

    def build_query(self, name: str, text: str) -> Query:
        return Query(name, text, self._get_rarity)

    def score_entries(
        self, query: Query, is_ignored: Callable[[IndexedEntry, Sentence], bool]
    ) -> list[ScoredEntry]:
        """Return the entries that match `query`, comparing only sentences that are not ignored."""
        phrases = filter(None, (search.quote_phrase(query.features[key].word) for key in query.weights))
        expression = " OR ".join(phrases)
        matches, sources = [], [*_SOURCES, search.UNMERGED_SOURCE]
        for row_id in self._index.list_best_rows(expression, sources, _MAX_CANDIDATES) if expression else ():
            entry, candidate = self._load_candidate(row_id)
            if match := query.match_candidate(candidate, partial(is_ignored, entry)):
                factor = 1 if entry.status in ("", "active", "unconfirmed") else _INACTIVE_FACTOR
                line = entry.line + match.sentence.line_index
                related = RelatedEntry(
                    entry.kind,
                    entry.id,
                    entry.title,
                    entry.path,
                    line,
                    match.sentence.text,
                    entry.status,
                    self._branches.get(entry.id, ""),
                )
                matches.append((match.score * factor, related))
        return matches

    def find_entries(self, title: str, text: str, excluded_ids: Container[str] = ()) -> list[RelatedEntry]:
        """Return up to three entries on the subject of `title` and `text`, closest first.

        Pass an empty `title` if it does not state the subject, as for a section of rules.
        """
        return select_closest(
            match
            for passage in list_query_texts(text)
            for match in self.score_entries(
                self.build_query(title, passage), lambda entry, _: entry.id in excluded_ids
            )
        )


def list_query_texts(text: str) -> list[str]:
    """Return the first passages of `text`. Each is a separate query, as each may have its own subject."""
    passages = (
        passage.text
        for passage in locate_passages(text)
        if passage.kind in ("prose", "row")
        and not (passage.marker and _METADATA_FIELD.fullmatch(passage.text))
    )
    return list(islice(passages, MAX_QUERIES)) or [text]
