"""Find glossary terms in a text: whole words, case-insensitive, longest match first."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from docurator.store.core.term import Term
from docurator.store.project import Project
from docurator.store.retrieval import tokenizer
from docurator.store.retrieval.lookup_table import LookupTable, get_table
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.retrieval.ambiguity import is_acronym_mismatch, is_generic_use

# Roles in priority order: if a name matches several terms, the lowest value wins.
_NAME, _DEPRECATED, _ALIAS, _AVOIDED, _VARIANT = range(5)
_MAX_REPLACEMENT_DEPTH = 20


class Mention(NamedTuple):
    """One occurrence of `term`. `name` is the matched name, alias or avoided word as the glossary
    spells it.
    """

    term: Term
    name: str
    line: int
    is_avoided: bool = False

    @property
    def is_outdated(self) -> bool:
        return self.is_avoided or self.term.status == "deprecated"


def find_mentions(project: Project, text: str) -> list[Mention]:
    """Return every mention in `text` outside code and identifiers, in text order."""
    return _match_terms(_get_name_table(project), partial(_get_term, project), text)


def filter_mentioned_terms(project: Project, text: str, terms: list[Term]) -> list[Term]:
    """Return those of `terms`, which are indexed in memory, that `text` mentions."""
    name_table = LookupTable(project, "", None, lambda: _build_name_index(terms))
    mentions = _match_terms(name_table, {term.id: term for term in terms}.__getitem__, text)
    return [mention.term for mention in mentions]


def _match_terms(name_table: LookupTable, get_term: Callable[[str], Term], text: str) -> list[Mention]:
    tokens, line_numbers, line_number = [], [], 1
    for token in tokenizer.tokenize_text(tokenizer.strip_code(text)):
        if token == "\n":
            line_number += 1
        else:
            tokens.append(token)
            line_numbers.append(line_number)
    matched_indexes: set[int] = set()
    selected_matches = []
    for start, end, meanings in sorted(
        _iter_matches(name_table, tokens), key=lambda match: (match[0] - match[1], match[0])
    ):
        if matched_indexes.isdisjoint(range(start, end)):
            matched_indexes.update(range(start, end))
            selected_matches.append((start, end, meanings))
    return [
        Mention(get_term(term_id), name, line_numbers[start], role == _AVOIDED)
        for start, end, meanings in sorted(selected_matches)
        for role, name, term_id in meanings
        if role != _AVOIDED or not is_generic_use(get_term(term_id), name, tokens, start, end)
    ]


def find_term_by_name(project: Project, name: str) -> Term | None:
    """Return the term whose name or alias is `name`, or `None`."""
    _, meanings = _get_name_table(project).get_value(_make_key(name)) or (False, [])
    return next((_get_term(project, term_id) for role, _, term_id in meanings if role != _AVOIDED), None)


def find_successor(project: Project, term: Term) -> Term | None:
    """Follow `replaced_by` from `term` to the first term that is not deprecated, or return `None`."""
    for _ in range(_MAX_REPLACEMENT_DEPTH):
        replacement = find_term_by_name(project, term.replaced_by) if term.replaced_by else None
        if replacement is None or replacement.status != "deprecated":
            return replacement
        term = replacement
    return None


def _iter_matches(name_table: LookupTable, tokens: list[str]) -> Iterator[tuple[int, int, list[Any]]]:
    folded_tokens = [word.casefold() for word in tokens]
    name_table.prefetch_keys(
        key for word in set(folded_tokens) for key in (word, *tokenizer.list_singular_forms(word))
    )
    lookup_cache: dict[str, tuple[bool, list[Any]]] = {}
    for start in range(len(tokens)):
        prefix = ""
        for end in range(start, len(tokens)):
            key = prefix + folded_tokens[end]
            if key not in lookup_cache:
                is_prefix, meanings = name_table.get_value(key) or (False, [])
                for singular in tokenizer.list_singular_forms(folded_tokens[end]):
                    meanings = meanings or (name_table.get_value(prefix + singular) or (False, []))[1]
                lookup_cache[key] = (is_prefix, meanings)
            is_prefix, meanings = lookup_cache[key]
            if meanings and not tokens[end].isupper():
                meanings = [
                    meaning
                    for meaning in meanings
                    if not (meaning[1].isupper() and is_acronym_mismatch(meaning[1], tokens[end]))
                ]
            if meanings:
                yield start, end + 1, meanings
            if not is_prefix:
                break
            prefix = key + " "


def _make_key(name: str) -> str:
    return " ".join(word for word in tokenizer.tokenize_text(name) if word != "\n").casefold()


def _derive_name_variants(name: str) -> list[str]:
    """Return the variants of a name such as "Sign-up", "Buyer / Shopper" or "Stock Keeping Unit (SKU)"."""
    variants = [name.replace("-", " ")] if "-" in name else []
    if " / " in name:
        variants += name.split(" / ")
    if name.endswith((")", "）")) and (match := re.fullmatch(r"([^(（]+)[(（](.+).", name)):
        outer, inner = match[1].strip(), match[2].strip()
        is_inner_name = inner.isupper() or outer.isupper() or inner.isascii() != outer.isascii()
        variants += [outer, inner] if is_inner_name else [outer]
    return variants


def _iter_spellings(term: Term) -> Iterator[tuple[int, str]]:
    yield (_DEPRECATED if term.status == "deprecated" else _NAME), term.name
    yield from ((_ALIAS, alias) for alias in term.aliases)
    yield from ((_AVOIDED, word) for word in term.avoid if term.status != "deprecated")
    yield from ((_VARIANT, variant) for variant in _derive_name_variants(term.name))


def _list_glossary_paths(snapshot: ProjectSnapshot) -> list[str]:
    return snapshot.list_paths("glossary")


def _build_name_index(terms: list[Term]) -> dict[str, Any]:
    """Return the table from a token sequence to `(is_prefix, [(role, spelling, term_id)])`.

    `is_prefix` is true if a longer name starts with that sequence.
    """
    meanings: dict[str, list[tuple[int, str, str]]] = {}
    for term in (term for term in terms if not term.is_uncertain):
        for role, spelling in _iter_spellings(term):
            if any(map(str.isalpha, spelling)):
                existing = meanings.setdefault(_make_key(spelling), [])
                if existing and role < existing[0][0]:
                    existing.clear()
                if not existing or (role == existing[0][0] and term.id != existing[-1][2]):
                    existing.append((role, spelling, term.id))
    prefixes = {key[:index] for key in meanings for index, char in enumerate(key[:400]) if char == " "}
    return {key: (key in prefixes, meanings.get(key, [])) for key in prefixes.union(meanings)}


def _get_name_table(project: Project) -> LookupTable:
    return get_table(
        project, "term names", _list_glossary_paths, lambda: _build_name_index(project.list_terms())
    )


def _get_term(project: Project, term_id: str) -> Term:
    def build_values() -> dict[str, Any]:
        return {term.id: tuple(term) for term in project.list_terms()}

    return Term(*get_table(project, "terms by id", _list_glossary_paths, build_values).get_value(term_id))
