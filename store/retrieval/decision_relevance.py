"""Find the active decisions that a text cites by number or matches by title keywords."""

import re
from collections import Counter
from functools import partial
from typing import Any

from docurator.store.project import Project
from docurator.store.retrieval import tokenizer
from docurator.store.retrieval.lookup_table import LookupTable, compute_table_signature, get_table
from docurator.store.sources import decisions
lazy from docurator.store.core.decision import Decision

_TABLE_NAME, _SIGNATURE_NAME = "decision titles", "decision signature"
_CITATION_PATTERN = r"(?i)(?:\badr|\bdecisions?|决策|決定)[ /#:-]{0,2}(\d{1,9})(?![\d.]\d)"
_MIN_SCORE = 0.4  # Fraction of a title's keywords, weighted by rarity.
_TITLE_WINDOW = 40  # Maximum distance, in keywords, between matches of one title.
_RATIONALE_WINDOW = 5
_MAX_CANDIDATES = 30
_MAX_TITLE_FREQUENCY = 200  # A keyword that occurs in more titles than this is ignored.
_MAX_RARE_FREQUENCY = 2
_GENERIC_VERBS = (
    "add adopt allow avoid choose keep move prefer record remove replace require run store switch"
)


def find_relevant_decisions(project: Project, text: str) -> list[Decision]:
    """Return the project's decisions relevant to `text`: cited ones first, then by descending score."""
    title_index = get_table(
        project, _TABLE_NAME, decisions.list_source_paths, partial(_index_titles, project)
    )
    return [_get_decision(project, decision_id) for decision_id in _match_ids(title_index, text)]


def find_prompt_decisions(project: Project, prompt: str) -> list[Decision]:
    """Like `find_relevant_decisions`, but only a match is validated against every decision file.

    The absence of a match is validated against `decisions.list_watched_paths`.
    """
    signature = project.cache.get_or_compute(
        _SIGNATURE_NAME, _compute_watched_signature(project), partial(_compute_full_signature, project)
    )
    title_index = LookupTable(project, _TABLE_NAME, signature, partial(_index_titles, project))
    if signature is not None and not _match_ids(title_index, prompt):
        return []
    if signature != _compute_full_signature(project):
        validate_all_files(project)
    return find_relevant_decisions(project, prompt)


def validate_all_files(project: Project) -> None:
    """Make later hooks reflect the current content of every decision file."""
    project.cache.put_entry(
        _SIGNATURE_NAME, _compute_watched_signature(project), _compute_full_signature(project)
    )


def _compute_watched_signature(project: Project) -> int | None:
    return project.cache.compute_signature(decisions.list_watched_paths(project))


def _compute_full_signature(project: Project) -> int | None:
    return compute_table_signature(project, decisions.list_source_paths)


def filter_relevant_decisions(project: Project, text: str, candidates: list[Decision]) -> list[Decision]:
    """Like `find_relevant_decisions`, but for `candidates`, which are indexed in memory."""
    title_index = LookupTable(project, "", None, lambda: _build_title_index(candidates))
    decisions_by_id = {decision.id: decision for decision in candidates}
    return [decisions_by_id[decision_id] for decision_id in _match_ids(title_index, text)]


def _index_titles(project: Project) -> dict[str, Any]:
    return _build_title_index(project.list_decisions())


def _match_ids(title_index: LookupTable, text: str) -> list[str]:
    if not title_index.get_value("#"):
        return []
    text = tokenizer.strip_code(text)
    numbers = re.findall(_CITATION_PATTERN, text) if any(digit in text for digit in "0123456789") else []
    cited_ids = [
        decision_id for number in numbers for decision_id in title_index.get_value(f"#{int(number)}") or ()
    ]
    keywords = tokenizer.extract_keywords(tokenizer.tokenize_text(text))
    title_index.prefetch_keys(keywords)
    candidate_weights: Counter[str] = Counter()
    for keyword in dict.fromkeys(keywords):
        ids = title_index.get_value(keyword) or ()
        candidate_weights.update(
            dict.fromkeys(ids, _compute_weight(len(ids))) if len(ids) <= _MAX_TITLE_FREQUENCY else ()
        )
    scores = {
        decision_id: _score_title(title_index, decision_id, keywords)
        for decision_id, _ in candidate_weights.most_common()[:_MAX_CANDIDATES]
    }
    matching_ids = sorted(
        (decision_id for decision_id in scores if scores[decision_id] >= _MIN_SCORE),
        key=lambda decision_id: -scores[decision_id],
    )
    return [*dict.fromkeys([*cited_ids, *matching_ids])]


def _compute_weight(title_frequency: int) -> int:
    return max(12 - title_frequency.bit_length(), 1)


def _score_title(title_index: LookupTable, decision_id: str, keywords: list[str]) -> float:
    """Return the weighted fraction of the decision's title that occurs in `keywords`.

    One keyword reaches `_MIN_SCORE` if it is the entire title, a rare proper noun such as "PostgreSQL", or
    the title's rare subject near a keyword of the decision's rationale.
    """
    weights, proper_nouns, subject, rationale = title_index.get_value(f"={decision_id}")
    hits = [(index, keyword) for index, keyword in enumerate(keywords) if keyword in weights]
    best_score = _MIN_SCORE if any(keyword in proper_nouns for _, keyword in hits) else 0.0
    last_index_by_keyword: dict[str, int] = {}
    for index, keyword in hits:
        last_index_by_keyword[keyword] = index
        window_weights = [
            weights[other]
            for other, other_index in last_index_by_keyword.items()
            if index - other_index <= _TITLE_WINDOW
        ]
        if len(window_weights) >= min(2, len(weights)):
            best_score = max(best_score, sum(window_weights) / sum(weights.values()))
    if best_score < _MIN_SCORE and subject in last_index_by_keyword:
        rationale_keywords = set(tokenizer.extract_keywords(tokenizer.tokenize_text(rationale))).difference(
            weights
        )
        index = last_index_by_keyword[subject]
        return (
            _MIN_SCORE
            if rationale_keywords.intersection(
                keywords[max(index - _RATIONALE_WINDOW, 0) : index + _RATIONALE_WINDOW + 1]
            )
            else best_score
        )
    return best_score


def _extract_proper_nouns(title_tokens: list[str]) -> list[str]:
    """Return the keywords whose capitalization is not due to the first position or to Title Case."""
    latin_words = [word for word in title_tokens if word.isascii() and word[0].isalpha() and len(word) > 3]
    is_sentence_case = (
        any(word.islower() and word not in tokenizer.STOP_WORDS for word in latin_words)
        or len(latin_words) == 1
    )
    mixed_case_words = [
        word for word in latin_words if not word[1:].islower() and not word.isupper() and "-" not in word
    ]
    return tokenizer.extract_keywords(
        mixed_case_words
        + [w for w in latin_words if is_sentence_case and w.istitle() and w != title_tokens[0]]
    )


def _build_title_index(candidates: list[Decision]) -> dict[str, Any]:
    """Build the lookup table of active decision titles.

    A keyword or "#number" maps to decision ids, "=id" to the inputs of `_score_title`, and "#" to the number
    of active decisions.
    """
    active = [decision for decision in candidates if decision.status == "active"]
    tokens_by_id = {decision.id: tokenizer.tokenize_text(decision.title) for decision in active}
    keywords_by_id = {
        decision_id: dict.fromkeys(tokenizer.extract_keywords(title_tokens))
        for decision_id, title_tokens in tokens_by_id.items()
    }
    rationales = {decision.id: decision.why for decision in active}
    verbs = tokenizer.extract_keywords(_GENERIC_VERBS.split())
    title_index: dict[str, Any] = {"#": len(active)}
    for decision in active:
        numbers = [f"#{int(digits)}" for digits in re.findall(r"\d{1,9}", decision.number or decision.id)[:1]]
        for key in [*keywords_by_id[decision.id], *numbers]:
            title_index.setdefault(key, []).append(decision.id)
    for decision_id, title_tokens in tokens_by_id.items():
        rare_proper_nouns = [
            keyword
            for keyword in _extract_proper_nouns(title_tokens)
            if len(title_index[keyword]) <= _MAX_RARE_FREQUENCY
        ]
        subject = next((keyword for keyword in keywords_by_id[decision_id] if keyword not in verbs), "")
        is_rare_subject = len(title_index.get(subject, ())) <= _MAX_RARE_FREQUENCY
        weights = {
            keyword: _compute_weight(len(title_index[keyword])) for keyword in keywords_by_id[decision_id]
        }
        title_index[f"={decision_id}"] = (
            weights,
            rare_proper_nouns,
            subject if is_rare_subject else "",
            rationales[decision_id] if is_rare_subject else "",
        )
    return title_index


def _get_decision(project: Project, decision_id: str) -> Decision:
    def build_values() -> dict[str, Any]:
        return {decision.id: tuple(decision) for decision in project.list_decisions()}

    return Decision(
        *get_table(project, "decisions by id", decisions.list_source_paths, build_values).get_value(
            decision_id
        )
    )
