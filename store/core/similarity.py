"""Find near-duplicate passages by the keywords that they share."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from docurator.store.core.passages import locate_passages
from docurator.store.core.text import normalize_name

_STOP_WORDS = (
    "a all an and are as at be by do for from in into is it its no not of on only or our over that the to"
    " use used uses using we will with"
)
_STOP_WORD_SET = frozenset(_STOP_WORDS.split())
_UNSPACED_PATTERN = r"[\u3040-\u30ff\u3400-\u9fff]+"
_LEAD_IN_PATTERN = r".{0,40}[:：][*_]*"
_MIN_JACCARD_INDEX = 0.75
_MIN_TITLE_OVERLAP = 0.6
_MAX_PASSAGE_LENGTH = 1000  # characters that are compared


class Passage(NamedTuple):
    text: str
    source: str  # names its entry or file in a warning
    key: str = ""  # identifies its entry or proposal


@lru_cache(maxsize=1 << 15)
def extract_keywords(text: str) -> frozenset[str]:
    """Return the words of `text` without plural suffixes, or bigrams for scripts without spaces."""
    text, bigrams = normalize_name(text), list[str]()
    if not text.isascii():  # compiling the pattern takes milliseconds
        runs, text = re.findall(_UNSPACED_PATTERN, text), re.sub(_UNSPACED_PATTERN, " ", text)
        bigrams = [run[index : index + 2] for run in runs for index in range(max(len(run) - 1, 1))]
    words = [
        word[:-1] if word[-1] == "s" and len(word) > 3 and word != "uses" else word
        for word in re.findall(r"[^\W_]+", text)
    ]
    return frozenset(words + bigrams) - _STOP_WORD_SET


def is_title_overlap(keywords: frozenset[str], other_keywords: frozenset[str]) -> bool:
    """Return whether two titles share several keywords, and most keywords of the shorter one."""
    shared_count = len(keywords & other_keywords)
    return shared_count > 1 and shared_count >= _MIN_TITLE_OVERLAP * min(len(keywords), len(other_keywords))


@lru_cache(maxsize=8)  # each validator of an edit splits both versions of the file
def split_passages(text: str) -> list[str]:
    """Return the paragraphs and list items of the Markdown `text`, without their markers.

    Headings, code blocks, tables, HTML lines and lead-ins such as "Examples:" are omitted, as they recur.
    The result is cached, so do not mutate it.
    """
    return [
        passage.text
        for passage in locate_passages(text)
        if passage.kind == "prose" and not re.fullmatch(_LEAD_IN_PATTERN, passage.text)
    ]


class PassageIndex:
    """An inverted index from keyword to passages, built by the first query that needs it."""

    def __init__(self, passages: Iterable[Passage] = ()) -> None:
        self._passages = list(passages)

    @cached_property
    def _postings(self) -> dict[str, list[tuple[frozenset[str], Passage]]]:
        postings = defaultdict(list)
        for passage in self._passages:
            entry = (extract_keywords(passage.text[:_MAX_PASSAGE_LENGTH]), passage)
            for keyword in entry[0]:
                postings[keyword].append(entry)
        return postings

    def find_near_duplicates(self, text: str, min_keyword_count: int) -> Iterator[Passage]:
        """Yield the passages that share most keywords with `text`, possibly more than once.

        Passages with different numbers are distinct, as "Step 1" and "Step 2" are.
        """
        keywords = extract_keywords(text[:_MAX_PASSAGE_LENGTH])
        if len(keywords) < min_keyword_count:
            return
        # Prefix filter: a near-duplicate lacks fewer than `probe_count` of the keywords.
        probe_count = len(keywords) - math.ceil(len(keywords) * _MIN_JACCARD_INDEX) + 1
        numbers = {word for word in keywords if not word.isalpha()}
        ranked_keywords = sorted(keywords, key=lambda word: (len(self._postings.get(word, ())), word))
        required_numbers = [word for word in ranked_keywords if word in numbers]
        for keyword in required_numbers[:1] or ranked_keywords[:probe_count]:
            for other_keywords, passage in self._postings.get(keyword, ()):
                shared_count, differing = len(keywords & other_keywords), keywords ^ other_keywords
                if shared_count >= _MIN_JACCARD_INDEX * (shared_count + len(differing)) and all(
                    map(str.isalpha, differing)
                ):
                    yield passage


def list_added_passages(old_text: str, new_text: str) -> list[str]:
    old_passages = set(split_passages(old_text))
    return [text for text in dict.fromkeys(split_passages(new_text)) if text not in old_passages]


def index_kept_passages(path: str, old_text: str, new_text: str) -> PassageIndex:
    """Index the passages of `path` that an edit keeps, so that a rewording does not match its old text."""
    new_passages = set(split_passages(new_text))
    return PassageIndex(
        Passage(text, path) for text in dict.fromkeys(split_passages(old_text)) if text in new_passages
    )
