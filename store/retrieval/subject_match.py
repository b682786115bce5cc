"""Score how closely a passage of an entry matches the subject of a query."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from docurator.store.core.passages import locate_passages, split_sentences
from docurator.store.retrieval import tokenizer

_CODE_WEIGHT = 1.5
_NAME_WEIGHT = 1.5
_CONTEXT_CREDIT = 0.7  # for a feature in the sentence's paragraph or heading, but not in the sentence
_QUERY_EXPONENT = 0.7  # the query's share of the normalization; the sentence has the rest
_CODE_LINE_FACTOR = 0.75  # an example is less informative than a sentence
_GENERIC_WEIGHT = 0.4
_MIN_PROSE_FEATURES = 3  # a shorter sentence is a label or a lead-in
_MAX_FEATURES = 16
_MAX_TEXT_LENGTH = 1000  # characters of one sentence or query that are compared
_MAX_PASSAGES = 2000
_SUMMARY_LENGTH = 400
_IDENTIFIER = re.compile(r"^--\w|^[.$@]\w|\w[_./:]+\w\w|^[a-z]{2,}[A-Z]")
_FILLER_WORDS = frozenset(
    tokenizer.extract_keywords(
        ["don", "doesn", "avoid", "prefer", "every", "allowed", "longer", "stop", "fine", "adr", "whenever"]
    )
)
# Frequent in any project's instructions, although a small project's index may make them look rare.
_GENERIC_WORD_TEXT = """
about add against agent already another apply ask base behind build call case change check clear code
command context create current default different directly edit even existing feature file find first fix
follow full function give handle help implement include inside keep know leave line list little look main
many mean method might name note often other output own part pass pick place point project provide put
read real report require result return rule run same say see separate set show simple single small
specific start state step support sure take text thing time tool try two type update user value way
whether work write"""
_GENERIC_WORDS = frozenset(tokenizer.extract_keywords(_GENERIC_WORD_TEXT.split()))


class Feature(NamedTuple):
    word: str  # as written, for a lookup in the search index
    is_code: bool


@lru_cache(maxsize=1 << 14)  # most tokens recur
def _list_token_features(token: str, is_in_code_span: bool, is_whole_span: bool) -> list[tuple[str, Feature]]:
    word = token.rstrip("/([=").casefold()
    if len(word) < 2 or word.isdigit():
        return []
    if _IDENTIFIER.search(token) or (is_in_code_span and "-" in word):
        return [(word, Feature(word, True))]
    return [
        (stem, Feature(piece, is_whole_span))
        for piece in filter(None, word.split("-"))
        for stem in tokenizer.extract_keywords([piece])
        if stem not in _FILLER_WORDS
    ]


@lru_cache(maxsize=1 << 14)
def extract_features(text: str) -> dict[str, Feature]:
    """Return the stems, identifiers and Chinese bigrams of `text`. Callers must not mutate the result."""
    features: dict[str, Feature] = {}
    text = re.sub(r"\]\([^()\s]*\)", "]", text[:_MAX_TEXT_LENGTH])
    for index, part in enumerate(text.split("`")):
        tokens, is_code_span = tokenizer.tokenize_text(part), index % 2 == 1
        for token in tokens:
            for key, feature in _list_token_features(token, is_code_span, is_code_span and len(tokens) == 1):
                if is_code_span or feature.is_code or key not in features:
                    features[key] = feature
        has_bigrams = not part.isascii() and any(map(tokenizer.is_unspaced_script, set(tokens)))
        for keyword in tokenizer.extract_keywords(tokens) if has_bigrams else ():
            if tokenizer.is_unspaced_script(keyword):
                features[keyword] = Feature(keyword, False)
    return features


class Sentence(NamedTuple):
    line_index: int
    text: str
    passage_text: str
    heading: str
    is_code: bool = False


def _blank_front_matter(text: str) -> str:
    """Return `text` with empty lines in place of its front matter, except for the `description` value."""
    match = re.match(r"(?s)---\n.*?\n---\n", text)
    if match is None:
        return text
    lines, is_description = [], False
    for line in match[0].split("\n"):
        is_description = line.startswith("description:") or (is_description and line[:1].isspace())
        lines.append(line.removeprefix("description:").lstrip(" >|-") if is_description else "")
    return "\n".join(lines) + text[match.end() :]


class Candidate:
    """An entry or a proposal, split into sentences. `is_named` is true if `title` states its subject."""

    def __init__(self, title: str, text: str, is_named: bool) -> None:
        self.title, self._text, self.is_named = title, text, is_named

    @cached_property
    def sentences(self) -> list[Sentence]:
        sentences, heading = [], ""
        for passage in islice(locate_passages(_blank_front_matter(self._text)), _MAX_PASSAGES):
            if passage.kind == "heading":
                heading = passage.text.lstrip("# ")
            elif passage.kind != "html" and any(map(str.isalnum, passage.text)):
                sentences += [
                    Sentence(passage.start, sentence, passage.text, heading, passage.kind == "code")
                    for sentence in split_sentences(passage.text)
                ]
        return sentences or [Sentence(0, self.title, self.title, "")]

    @cached_property
    def summary_keys(self) -> set[str]:
        """The features of the start of a term or decision, which is context for each of its sentences."""
        return set(extract_features(self._text[:_SUMMARY_LENGTH])) if self.is_named else set()


class Match(NamedTuple):
    score: float
    sentence: Sentence


class Query:
    """The weighted features of a text. `get_rarity` maps a word to its inverse document frequency."""

    def __init__(self, name: str, text: str, get_rarity: Callable[[str], float]) -> None:
        name_features = extract_features(name)
        self.features = name_features | extract_features(text)
        self._name_keys = name_features.keys()
        weights = {
            key: get_rarity(feature.word)
            * (_CODE_WEIGHT if feature.is_code else _GENERIC_WEIGHT if key in _GENERIC_WORDS else 1)
            * (_NAME_WEIGHT if key in name_features else 1)
            for key, feature in self.features.items()
        }
        self.weights = dict(sorted(weights.items(), key=lambda item: -item[1])[: 2 * _MAX_FEATURES])
        # A stem is a prefix of its word, except that "ies" and "ied" become "y".
        self._key_prefixes = [key.removesuffix("y") for key in self.weights]
        self._total_weight = sum(list(self.weights.values())[:_MAX_FEATURES])

    def may_share_feature(self, text: str) -> bool:
        """Return False only if `text` has no weighted feature. It is much faster than `extract_features`."""
        return not text.isascii() or any(map(text.lower().__contains__, self._key_prefixes))

    def match_candidate(self, candidate: Candidate, is_ignored: Callable[[Sentence], bool]) -> Match | None:
        """Return the best sentence of `candidate`. The score is about 1 for equal texts."""
        title_keys = extract_features(candidate.title).keys()
        shared_title_keys = self.weights.keys() & title_keys
        best_match, best_key = None, (0.0, 0.0)
        for sentence in candidate.sentences:
            if not (candidate.is_named and shared_title_keys) and not self.may_share_feature(sentence.text):
                continue
            own_keys = extract_features(sentence.text).keys()
            shared_keys = self.weights.keys() & own_keys
            direct_keys = shared_keys | shared_title_keys if candidate.is_named else shared_keys
            if not direct_keys or is_ignored(sentence):
                continue
            context_keys = (
                shared_title_keys
                | (self.weights.keys() & extract_features(sentence.passage_text).keys())
                | (self.weights.keys() & extract_features(sentence.heading).keys())
                | (self.weights.keys() & candidate.summary_keys)
            ) - direct_keys
            is_same_name = candidate.is_named and title_keys and title_keys <= self._name_keys
            if not is_same_name and not self._is_sufficient(direct_keys | context_keys):
                continue
            weight = self._sum_weights(direct_keys) + _CONTEXT_CREDIT * self._sum_weights(context_keys)
            feature_count = len(title_keys) if candidate.is_named and not shared_keys else len(own_keys)
            length_ratio = max(feature_count / min(len(self.weights), _MAX_FEATURES), 1)
            score = weight / self._total_weight / length_ratio ** (1 - _QUERY_EXPONENT)
            is_fragment = sentence.is_code or (
                len(own_keys) < _MIN_PROSE_FEATURES and not sentence.text.endswith((".", "。"))
            )
            score *= _CODE_LINE_FACTOR if is_fragment else 1
            # A title-only match counts for the entry, but its excerpt should share words if any does.
            key = (self._sum_weights(shared_keys) > 0, score)
            if best_match is None or key > best_key:
                best_match, best_key = Match(max(score, best_match.score if best_match else 0), sentence), key
            elif score > best_match.score:
                best_match = best_match._replace(score=score)
        return best_match

    def _sum_weights(self, keys: set[str]) -> float:
        return sum(self.weights[key] for key in keys)

    def _is_sufficient(self, keys: set[str]) -> bool:
        """Return whether `keys` can identify a subject. One shared word does so only if it is code."""
        if any(self.features[key].is_code for key in keys):
            return True
        return len(keys) >= min(2, len(self.weights)) and not keys <= _GENERIC_WORDS
