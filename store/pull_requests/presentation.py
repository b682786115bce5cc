"""The wording and the word-level excerpts that the text, Markdown and app views of a `BranchDiff` share."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from docurator.store.core.merge import compute_hunks
from docurator.store.core.text import format_count
from docurator.store.core.word_diff import Segment, list_segments
from docurator.store.loading.tokens import format_tokens
from docurator.store.pull_requests.model import BranchDiff, MemoryChange, TokenChange

CHANGE_SYMBOLS = frozendict(added="+", changed="~", removed="-")
_BLOCK_BOUNDARY = re.compile(r"\n\n+|\n(?=[ \t]*(?:[|#>]|[-*+] |\d+[.)] ))")
_MIN_BLOCK_SIMILARITY = 55  # percent; unrelated English sentences reach about 45
_MAX_COMPARED_CHARACTERS, _LOOKAHEAD = 2000, 20
_ELISION = [Segment("equal", "⋯")]


class Excerpt(NamedTuple):
    lines: list[list[Segment]]
    omitted_line_count: int


def build_excerpt(change: MemoryChange, max_lines: int) -> Excerpt:
    """Return the first `max_lines` differing lines of `change`, with both versions' words interleaved."""
    old_lines, new_lines = (text.split("\n") if text else [] for text in (change.before, change.after))
    lines: list[list[Segment]] = []
    for hunk in compute_hunks(old_lines, new_lines):
        block_pairs = _pair_blocks(_split_blocks(old_lines[hunk.start : hunk.end]), _split_blocks(hunk.lines))
        if hunk_lines := [line for pair in block_pairs for line in _split_segments(list_segments(*pair))]:
            lines += [_ELISION, *hunk_lines] if lines else hunk_lines
    return Excerpt(lines[:max_lines], max(len(lines) - max_lines, 0))


def _split_blocks(lines: Sequence[str]) -> list[str]:
    """Group `lines` into paragraphs, list items and table rows."""
    return [block for block in _BLOCK_BOUNDARY.split("\n".join(lines).strip("\n")) if block]


def _pair_blocks(old_blocks: list[str], new_blocks: list[str]) -> list[tuple[str, str]]:
    """Return the blocks in order. An old block is paired with a similar new one, or else with ""."""
    pairs: list[tuple[str, str]] = []
    next_index = 0
    for old in old_blocks:
        candidates = [block[:_MAX_COMPARED_CHARACTERS] for block in new_blocks[next_index:][:_LOOKAHEAD]]
        match = process.extractOne(
            old[:_MAX_COMPARED_CHARACTERS], candidates, scorer=fuzz.ratio, score_cutoff=_MIN_BLOCK_SIMILARITY
        )
        if match:
            index = next_index + match[2]
            pairs += [*(("", new) for new in new_blocks[next_index:index]), (old, new_blocks[index])]
            next_index = index + 1
        else:
            pairs.append((old, ""))
    return pairs + [("", new) for new in new_blocks[next_index:]]


def _split_segments(segments: list[Segment]) -> list[list[Segment]]:
    """Return the non-blank lines of `segments`."""
    lines: list[list[Segment]] = [[]]
    for operation, text in segments:
        for index, part in enumerate(text.split("\n")):
            lines += [[]] * bool(index)
            lines[-1] += [Segment(operation, part)] * bool(part)
    return [line for line in lines if any(segment.text.strip() for segment in line)]


def format_token_change(tokens: TokenChange) -> str:
    """Format `tokens` as, for example, "~4.1k → ~4.3k (+212)"."""
    delta = tokens.after - tokens.before
    return f"~{format_tokens(tokens.before)} → ~{format_tokens(tokens.after)} ({delta:+,})"


def format_summary(diff: BranchDiff) -> str:
    """Return one sentence of counts, which contains no text of the project."""
    counts = Counter[str](change.change for change in diff.changes)
    parts = [f"{counts[change]} {change}" for change in CHANGE_SYMBOLS if change in counts]
    clauses = [f"Entries: {', '.join(parts)}" if parts else "No entry changed"]
    clauses.append(format_count(len(diff.findings), "new finding") if diff.findings else "no new finding")
    if diff.decisions:
        clauses.append(f"{format_count(len(diff.decisions), 'decision')} in scope")
    if deltas := [tokens.after - tokens.before for tokens in diff.token_changes]:
        clauses.append(f"{max(deltas, key=abs):+,} tokens always loaded")
    return "; ".join(clauses) + "."
