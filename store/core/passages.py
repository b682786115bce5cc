"""Split Markdown into short passages with line numbers, without loading the Markdown parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"[ \t]*(```|~~~)")
_LIST_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d+[.)]) ")
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z`*\[])|(?<=。)")
_KIND_BY_FIRST_CHARACTER = frozendict({"#": "heading", "<": "html", "|": "row"})


class LocatedPassage(NamedTuple):
    kind: str  # prose (a paragraph or list item), heading, row, html or code
    start: int  # 0-based line index
    end: int  # exclusive
    text: str  # on one line, without `marker`
    marker: str = ""  # the indentation and list marker of a list item


def locate_passages(text: str) -> Iterator[LocatedPassage]:
    """Yield each paragraph and list item of `text`, and each other non-blank line on its own."""
    lines = text.replace("\r\n", "\n").split("\n")
    fence, marker, start, words = "", "", 0, list[str]()
    for index, line in enumerate([*lines, ""]):
        fence_match, marker_match = _FENCE.match(line), _LIST_MARKER.match(line)
        line_words = line.split()
        kind = "code" if fence else _KIND_BY_FIRST_CHARACTER.get(line.lstrip()[:1], "prose")
        if words and (fence_match or marker_match or kind != "prose" or not line_words):
            yield LocatedPassage("prose", start, index, " ".join(words), marker)
            words = []
        if fence_match and fence in ("", fence_match[1]):
            fence = "" if fence else fence_match[1]
        elif kind != "prose" and line_words:
            yield LocatedPassage(kind, index, index + 1, " ".join(line_words))
        elif words:
            words += line_words
        else:
            marker, start = marker_match[0] if marker_match else "", index
            words = line[len(marker) :].split()


def split_sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_BOUNDARY.split(text) if (sentence := part.strip())]
