"""Find the project's recurring domain words: names of types that its prose also uses."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from docurator.store.candidates.generic_words import GENERIC_WORDS
from docurator.store.claims.documents import is_changelog
from docurator.store.claims.source_code import TEST_FILE, TEST_PATH, is_code_file
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.retrieval.mentions import find_term_by_name
from docurator.store.retrieval.tokenizer import STOP_WORDS
from docurator.store.storage.fact_table import get_facts
from docurator.store.storage.import_table import IMPORT_TOPIC

_MAX_CODE_FILES, _MAX_DOCUMENTS, _MAX_FILE_CHARACTERS = 2500, 500, 40_000
_SOURCE_PATH = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|php|exs?|scala|dart"
    r"|[ch](?:pp)?|cc|sql|prisma|proto)$"
)
_DOCUMENT_PATH = re.compile(r"\.(?:mdx?|rst|adoc)$")
_DECLARATION = re.compile(
    r"(?m)^[ \t]*(?:[a-z]+(?:\(\w+\))? +){0,3}"
    r"(?:class|struct|interface|enum|trait|type|record|model|message|protocol|defmodule)"
    r" +(?:\w+\.)*([A-Z]\w+)"
)
_IDENTIFIER_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NOT_PROSE = re.compile(r"(?s)```.*?```|<[^>\n]*>|https?://\S+|\]\([^)\n]*\)")


class TermCandidate(NamedTuple):
    name: str
    location: str  # `path:line` of the declaration closest to the name
    identifier: str
    type_count: int
    document_count: int
    prompt_count: int


def _singularize_word(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "ches", "shes", "xes")) and word != "caches":
        return word[:-2]
    return word if len(word) < 4 or word.endswith(("ss", "us", "is", "ias")) else word.removesuffix("s")


def _list_phrases(words: list[str]) -> set[str]:
    """Return each word and each pair of adjacent words, in lower case and singular."""
    singular_words = [_singularize_word(word.lower()) for word in words]
    return {*singular_words, *map(" ".join, pairwise(singular_words))}


def list_prompt_phrases(text: str) -> set[str]:
    """Return the phrases of prose. Punctuation separates words, and an identifier is one word."""
    return _list_phrases(re.findall(r"\w+|[^\w\s-]", text))


def _is_domain_phrase(phrase: str) -> bool:
    words = phrase.split()
    has_function_word = any(len(word) < 3 or word in STOP_WORDS for word in words)
    return not has_function_word and not GENERIC_WORDS.issuperset(words)


def _iter_texts(project: Project, paths: list[str], max_count: int) -> Iterator[tuple[str, str]]:
    """Yield at most `max_count` of `paths`, evenly spaced, with the start of their text."""
    for path in paths[:: math.ceil(len(paths) / max_count) or 1]:
        with suppress(DocuratorError):
            yield path, project.read_text(path)[:_MAX_FILE_CHARACTERS]


def rank_term_candidates(project: Project, directory: str = "") -> list[TermCandidate]:
    """Return the candidates in the file or directory `directory` that the glossary lacks, best first."""
    paths = sorted(
        path for path in project.files.paths if not (TEST_PATH.search(path) or TEST_FILE.search(path))
    )
    source_paths = [
        path
        for path in paths
        if _SOURCE_PATH.search(path)
        and is_code_file(path)
        and f"/{path}/".startswith(f"/{directory}/".replace("//", "/"))
    ]
    declarations: dict[str, dict[str, str]] = {}  # by phrase and identifier: the location
    for path, text in _iter_texts(project, source_paths, _MAX_CODE_FILES):
        if not re.search(r"(?i)generated|do not edit", text[:300]):
            for match in _DECLARATION.finditer(text):
                location = f"{path}:{text.count('\n', 0, match.start()) + 1}"
                for phrase in filter(_is_domain_phrase, _list_phrases(_IDENTIFIER_WORD.findall(match[1]))):
                    declarations.setdefault(phrase, {}).setdefault(match[1], location)
    document_paths = [path for path in paths if _DOCUMENT_PATH.search(path) and not is_changelog(path)]
    document_counts, heading_counts = Counter[str](), Counter[str]()
    for _, text in _iter_texts(project, document_paths, _MAX_DOCUMENTS):
        prose = _NOT_PROSE.sub(" . ", text)
        document_counts.update(list_prompt_phrases(prose) & declarations.keys())
        headings = " . ".join(re.findall(r"(?m)^(?:#+|title:) (.+)", prose))
        heading_counts.update(list_prompt_phrases(headings) & declarations.keys())
    prompt_counts = get_facts(project.database, project.location.prefix, IMPORT_TOPIC).get("candidates", {})
    project_names = _list_phrases(_IDENTIFIER_WORD.findall(os.path.basename(project.root)))
    scores: dict[TermCandidate, float] = {}
    for phrase, locations in declarations.items():
        identifier = min(locations, key=lambda name: (len(name), name))
        is_type_name = " ".join(map(str.lower, _IDENTIFIER_WORD.findall(identifier))) in (
            phrase,
            f"{phrase}s",
        )
        counts = (len(locations), document_counts[phrase], prompt_counts.get(phrase, 0))
        is_noun = is_type_name or any(name.lower().endswith(phrase.replace(" ", "")) for name in locations)
        if sum(counts) > 1 and is_noun and phrase not in project_names:
            prose_weight = 0.3 + math.log1p(counts[1] + 3 * counts[2]) + math.log1p(heading_counts[phrase])
            candidate = TermCandidate(phrase, locations[identifier], identifier, *counts)
            scores[candidate] = (
                math.log1p(counts[0])
                * prose_weight
                * (2 if is_type_name else 1)
                * (1.6 if " " in phrase else 1)
            )
    ranked = sorted(scores, key=lambda candidate: (-scores[candidate], candidate.name))
    return [candidate for candidate in ranked if not find_term_by_name(project, candidate.name)]
