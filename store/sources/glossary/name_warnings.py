"""Warnings for the reviewer of a proposed term."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

lazy from rapidfuzz import fuzz, process

from docurator.store.core.changes import Fields
from docurator.store.core.entries import Term
from docurator.store.core.text import normalize_name
from docurator.store.sources.glossary import find_terms_by_name, list_terms
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.glossary.keywords import is_same_title

_SIMILARITY_THRESHOLD = 86  # out of 100; allows one typo in an eight-letter name


def _make_comparison_key(name: str) -> str:
    """Return a key that is equal for names that differ only in spacing, punctuation or a plural."""
    return re.sub(r"[\W_]+|(?<=\w\w)s\b", "", name)


def _can_reach_score(name: str, other_names: Iterable[str], min_score: int) -> bool:
    """Return False only if `fuzz.ratio` is below `min_score` for each of `other_names`.

    Each character that occurs in only one of two names needs an edit.
    """
    characters = set(name)
    return any(
        len(characters.symmetric_difference(other)) * 100 <= (100 - min_score) * (len(name) + len(other))
        for other in other_names
    )


@lru_cache(maxsize=2)
def _build_similarity_matcher(names: tuple[str, ...]) -> Callable[[str], int | None]:
    """Return a memoized function that finds the index of a similar name in `names`.

    Every change revalidates the whole queue, so results are cached until `names` changes.
    """

    @cache
    def find_similar_name(name: str) -> int | None:
        min_score = _SIMILARITY_THRESHOLD - 20 * (len(name) < 8)
        if "rapidfuzz" not in sys.modules and not _can_reach_score(name, names, min_score):
            return None  # the import would take a sixth of the time of `propose`
        digits = re.findall(r"\d+", name)
        matches = process.extract(name, names, scorer=fuzz.ratio, score_cutoff=min_score)
        for other_name, score, index in matches:
            if _make_comparison_key(other_name) == _make_comparison_key(name) or (
                score >= _SIMILARITY_THRESHOLD and re.findall(r"\d+", other_name) == digits
            ):
                return index
        return None

    return find_similar_name


def _describe_alternative_names(snapshot: ProjectSnapshot) -> dict[str, str]:
    """Map each normalized alias and avoided word to a phrase that relates it to its term."""
    alias_descriptions = {
        normalize_name(word): f"is an alias of {term.name}"
        for term in list_terms(snapshot)
        for word in term.aliases
    }
    return alias_descriptions | {
        normalize_name(word): f"is a word to avoid for {term.name}"
        for term in list_terms(snapshot)
        for word in term.avoid
    }


def _check_new_name(snapshot: ProjectSnapshot, name: str, old_term: Term | None) -> list[str]:
    if description := snapshot.memoize("other names", lambda: _describe_alternative_names(snapshot)).get(
        normalize_name(name)
    ):
        return [f"{name} {description}."]
    existing_terms = list_terms(snapshot)
    find_similar_name = snapshot.memoize(
        "lookalikes",
        lambda: _build_similarity_matcher(tuple(normalize_name(term.name) for term in existing_terms)),
    )
    index = find_similar_name(normalize_name(name)) if existing_terms else None
    if index is None or existing_terms[index] == old_term:
        return []
    status_suffix = ", which is deprecated" if existing_terms[index].status == "deprecated" else ""
    return [f"{name} is close to the existing term {existing_terms[index].name}{status_suffix}."]


def _check_section(snapshot: ProjectSnapshot, section: str, term: Term | None) -> list[str]:
    if term:
        is_different_section = section != term.path and not is_same_title(section, term.section)
        return [f"{term.name} is not moved: a section applies only to a new term."] * is_different_section
    section_names = snapshot.memoize(
        "term places",
        lambda: {section_name for term in list_terms(snapshot) for section_name in (term.section, term.path)},
    )
    if any(is_same_title(section, section_name) for section_name in section_names):
        return []
    return [f'No section "{section}" contains terms yet.']


def list_term_warnings(snapshot: ProjectSnapshot, fields: Fields, term: Term | None) -> list[str]:
    warnings = []
    if new_name := fields.get("rename_to") if term else fields["name"]:
        warnings += _check_new_name(snapshot, new_name, term)
    if term and term.status == "deprecated" and "deprecate" not in fields:
        replacement_hint = f" Use {term.replaced_by} instead." if term.replaced_by else ""
        revival_warning = f"This revives {term.name}, which is deprecated."
        warnings.append(
            revival_warning if "revive" in fields else f"{term.name} is deprecated.{replacement_hint}"
        )
    if replacement := fields.get("replaced_by"):
        statuses = [other_term.status for other_term in find_terms_by_name(snapshot, replacement)]
        if all(status == "deprecated" for status in statuses):
            warnings.append(
                f"Its replacement, {replacement}, is {'deprecated' if statuses else 'not a term'}."
            )
    for alias in filter(None, fields.get("alias", "").split("\n")):
        if any(other_term != term for other_term in find_terms_by_name(snapshot, alias)):
            warnings.append(f"The alias {alias} is already a term.")
    return warnings + (_check_section(snapshot, fields["section"], term) if "section" in fields else [])
