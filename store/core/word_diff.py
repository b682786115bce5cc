"""Compare two texts word by word."""

import re
from typing import Literal, NamedTuple

from docurator.store.core.merge import compute_hunks

_WORD = re.compile(r"[A-Za-z0-9_À-ɏЀ-ӿ]+|\s+|.", re.DOTALL)

type Operation = Literal["equal", "removed", "added"]


class Segment(NamedTuple):
    operation: Operation
    text: str


class WordBlock(NamedTuple):
    """Corresponding parts of two texts. Unchanged parts can differ in their line breaks."""

    is_changed: bool
    old: str
    new: str


def compare_words(old: str, new: str) -> list[WordBlock] | None:
    """Return the blocks that make up `old` and `new`, or None if the texts have too little in common.

    A line break compares equal to a space. Changes with no unchanged word between them form one block.
    """
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    keys = [[" " if w.lstrip(" ").startswith("\n") else w for w in side] for side in (old_words, new_words)]
    blocks: list[WordBlock] = []
    old_index = new_index = 0
    for start, end, added_words in compute_hunks(*keys):
        new_start = new_index + start - old_index
        new_end = new_start + len(added_words)
        gap = WordBlock(False, "".join(old_words[old_index:start]), "".join(new_words[new_index:new_start]))
        block = WordBlock(True, "".join(old_words[start:end]), "".join(new_words[new_start:new_end]))
        if blocks and not any(map(str.isalnum, gap.old)):
            last = blocks.pop()
            blocks.append(WordBlock(True, last.old + gap.old + block.old, last.new + gap.new + block.new))
        else:
            blocks += [gap, block]
        old_index, new_index = end, new_end
    blocks.append(WordBlock(False, "".join(old_words[old_index:]), "".join(new_words[new_index:])))
    unchanged_length = sum(len(block.new.strip()) for block in blocks if not block.is_changed)
    return blocks if unchanged_length * 4 >= min(len(old), len(new)) else None


def list_segments(old: str, new: str) -> list[Segment]:
    """Return `old` and `new` interleaved. Unrelated texts follow each other, on separate lines."""
    blocks = compare_words(old, new) if old and new else None
    segments = []
    if blocks is None:
        separator = "\n" if old and new else ""
        segments = [Segment("removed", old), Segment("equal", separator), Segment("added", new)]
    for block in blocks or ():
        if block.is_changed:
            segments += [Segment("removed", block.old), Segment("added", block.new)]
        else:
            segments.append(Segment("equal", block.new))
    return [segment for segment in segments if segment.text]
