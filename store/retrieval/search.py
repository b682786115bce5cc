"""Ranked full-text search over every entry kind, using SQLite FTS5.

The index is in memory and is serialized into the cache as one value, so it needs no separate lock. When
files change, only their entries are reindexed.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.core.redaction import redact_text
from docurator.store.core.text import collapse_whitespace, normalize_name
from docurator.store.project import Project
from docurator.store.retrieval import search_documents, tokenizer
from docurator.store.storage.search_index import IndexedEntry, SearchIndex
from docurator.store.workspace.location import SETTINGS_FILE
lazy from docurator.store.review.unmerged import list_unmerged_entries

# Separates unspaced-script characters, so that any substring matches as a phrase.
_CHARACTER_SEPARATOR = "\u200b"
_MAX_PHRASES = 60
UNMERGED_SOURCE = "unmerged"
_UNMERGED_WEIGHT = 0.9
_WEIGHT_BY_STATUS = {"superseded": 0.3, "deprecated": 0.3, "rejected": 0.3, "proposed": 0.8}
_WEIGHT_BY_KIND = {"document": 0.5, "board": 0.7, "snap": 0.8}


class SearchHit(NamedTuple):
    kind: str
    id: str
    title: str
    status: str
    path: str
    line: int
    excerpt: str
    branch: str | None = None  # for an entry that is approved in another worktree and not merged here


class SearchResult(NamedTuple):
    """The ranked `hits`, and one message in `warnings` for each kind that could not be searched."""

    hits: list[SearchHit]
    warnings: list[str]


def search_entries(
    project: Project,
    query: str,
    limit: int = 20,
    kinds: Collection[str] = (),
    include_excerpts: bool = True,
    *,
    include_unmerged: bool = False,
) -> SearchResult:
    """Return up to `limit` hits: exact name matches, then matches of all words, then partial matches."""
    phrases = list(dict.fromkeys(_build_phrases(query)))[:_MAX_PHRASES]
    if not phrases:
        raise DocuratorError("INVALID_INPUT", "There are no words to search for.", "Give at least one word.")
    sources = [source for source in search_documents.SOURCES if not kinds or source in kinds]
    warnings: list[str] = []
    index = open_index(project, sources, warnings)
    try:
        branches = {}
        if include_unmerged and project.location.has_linked_worktrees():
            branches = index_unmerged_entries(index, project, sources)
            sources.append(UNMERGED_SOURCE)
        full_match_rows = index.find_row_ids(" AND ".join(phrases))
        match_expression = " OR ".join([*phrases, *_iter_bigram_phrases(phrases)])
        ranked = sorted(
            (
                not is_name_match,
                is_name_match and source == UNMERGED_SOURCE,
                row_id not in full_match_rows,
                score,
                row_id,
            )
            for row_id, source, is_name_match, score in index.score_matches(
                match_expression, normalize_name(query)
            )
            if source in sources
        )
        hits = [
            _fetch_hit(index, match_expression, row_id, include_excerpts) for *_, row_id in ranked[:limit]
        ]
    finally:
        release_index(project, index)
    return SearchResult([hit._replace(branch=branches.get(hit.id)) for hit in hits], warnings)


def index_unmerged_entries(index: SearchIndex, project: Project, kinds: list[str]) -> dict[str, str]:
    """Add other worktrees' entries to `index`, not to its cached copy. Return their branches by id."""
    entries = [unmerged for unmerged in list_unmerged_entries(project) if unmerged.kind in kinds]
    _update_source(index, UNMERGED_SOURCE, [*map(search_documents.build_unmerged_document, entries)], project)
    return {unmerged.entry.id: unmerged.branch for unmerged in entries}


def _fetch_hit(index: SearchIndex, match_expression: str, row_id: int, include_excerpt: bool) -> SearchHit:
    text = index.get_snippet(row_id, match_expression) if include_excerpt else ""
    excerpt = collapse_whitespace(re.sub(r"(?m)^#+ ", "", text.replace(_CHARACTER_SEPARATOR, "")))
    return SearchHit(*index.get_entry(row_id)[:6], excerpt)


def _normalize_text(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.encode("utf-8", "replace").decode())
    return tokenizer.pad_unspaced_characters(text, _CHARACTER_SEPARATOR)


def read_indexed_text(index: SearchIndex, row_id: int) -> str:
    """Return the redacted body of an entry, with the line breaks of its file."""
    return index.get_body(row_id).replace(_CHARACTER_SEPARATOR, "")


def _split_words(text: str) -> list[str]:
    return re.findall(r"(?:[^\W_]|[\u0300-\u0e7f])+", _normalize_text(text))


def quote_phrase(text: str) -> str:
    """Return `text` as one FTS phrase, or "" if it has no letters or digits."""
    return f'"{" ".join(words)}"' if (words := _split_words(text)) else ""


def _build_phrases(query: str) -> list[str]:
    """Convert `query` to quoted FTS phrases of letters and digits, so it cannot inject FTS syntax."""
    runs = [_split_words(word) for word in query.split()]
    significant_runs = [run for run in runs if " ".join(run).casefold() not in tokenizer.STOP_WORDS]
    return [f'"{" ".join(run)}"' + "*" * (len(run[-1]) > 3) for run in significant_runs or runs if run]


def _iter_bigram_phrases(phrases: list[str]) -> Iterator[str]:
    """Yield the bigrams of long Chinese or Japanese phrases, which usually contain several words."""
    for phrase in phrases:
        run = phrase.strip('"*').split()
        if len(run) > 2 and any(map(tokenizer.is_unspaced_script, run)):
            yield from (
                f'"{" ".join(bigram)}"'
                for bigram in tokenizer.extract_keywords(run)
                if tokenizer.is_unspaced_script(bigram)
            )
            yield from (f'"{word}"' for word in run if not tokenizer.is_unspaced_script(word))


def open_index(project: Project, sources: list[str], warnings: list[str]) -> SearchIndex:
    """Return the index with `sources` up to date. Pass it to `release_index` after use."""
    index, project.idle_search_index = project.idle_search_index, None
    index = index or SearchIndex(*project.cache.get_entry("search") or ({}, b""))
    signatures = index.signatures
    for source in sources:
        try:
            signature = project.cache.compute_signature(
                [SETTINGS_FILE, *search_documents.SOURCES[source].list_paths(project)]
            )
            if signature is None or signatures.get(source) != signature:
                _update_source(
                    index, source, search_documents.SOURCES[source].list_documents(project), project
                )
        except DocuratorError as error:
            signature = None
            _update_source(index, source, [], project)
            warnings.append(f"{source.capitalize()} entries were not searched: {error.message}")
        signatures[source] = signature
    if index.is_modified():
        project.cache.put_entry("search", signatures, index.serialize_index())
    return index


def release_index(project: Project, index: SearchIndex) -> None:
    """Keep `index` for the next `open_index`, because loading it costs more than a query."""
    index.discard_changes()
    project.idle_search_index = index


def _update_source(
    index: SearchIndex,
    source: str,
    documents: list[search_documents.SearchDocument],
    project: Project,
) -> None:
    row_id_by_fingerprint = index.get_row_ids(source)
    fingerprints = search_documents.compute_fingerprints(project, documents)
    current_fingerprints = set(fingerprints)
    index.delete_rows(
        row_id
        for fingerprint, row_id in row_id_by_fingerprint.items()
        if fingerprint not in current_fingerprints
    )
    new_documents = {
        fingerprint: document
        for fingerprint, document in zip(fingerprints, documents, strict=True)
        if fingerprint not in row_id_by_fingerprint
    }
    for (fingerprint, document), text in zip(
        new_documents.items(),
        search_documents.iter_document_texts(project, new_documents.values()),
        strict=True,
    ):
        weight = _WEIGHT_BY_STATUS.get(document.status, 1) * _WEIGHT_BY_KIND.get(document.kind, 1)
        weight *= _UNMERGED_WEIGHT if source == UNMERGED_SOURCE else 1
        kind, entry_id, title, status, path = (
            value.encode("utf-8", "replace").decode() for value in document[:5]
        )
        entry = IndexedEntry(
            kind, entry_id, title, status, path, document.line, weight, normalize_name(title)
        )
        names = _normalize_text(redact_text(f"{document.title}\n{document.names}"))
        index.insert_entry(source, fingerprint, entry, names, _normalize_text(redact_text(text)))
