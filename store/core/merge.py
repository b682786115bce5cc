"""Line diffs, and a three-way merge in which edits to adjacent lines or separate words do not conflict."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

lazy from rapidfuzz.distance import Levenshtein

from docurator.store.core.text import split_lines

# CJK text has no spaces, so its punctuation delimits tokens. So does the cell separator of a table.
_DELIMITERS = r"|\u3001\u3002\uff0c\uff1a\uff1b"
_TOKEN = rf"\s+|[{_DELIMITERS}]|[^\s{_DELIMITERS}]+"


class Hunk(NamedTuple):
    """A replacement of the old lines `start:end` with `lines`."""

    start: int
    end: int
    lines: tuple[str, ...]


class Merged(NamedTuple):
    """A text with the changes of both sides."""

    text: str


class Conflict(NamedTuple):
    """A (base, current) pair of texts for each region that the two sides change incompatibly."""

    regions: list[tuple[str, str]]


class Region(NamedTuple):
    """The base items `start:end`, and their replacement on each side."""

    start: int
    end: int
    current: list[str]
    incoming: list[str]


def compute_hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    line_ids: dict[str, int] = {}
    before, after = ([line_ids.setdefault(line, len(line_ids)) for line in side] for side in (old, new))
    hunks: list[Hunk] = []
    for opcode in Levenshtein.opcodes(before, after, score_hint=64):
        if opcode.tag != "equal":
            start, lines = opcode.src_start, tuple(new[opcode.dest_start : opcode.dest_end])
            if hunks and hunks[-1].end == start:
                previous = hunks.pop()
                start, lines = previous.start, previous.lines + lines
            hunks.append(Hunk(start, opcode.src_end, lines))
    return hunks


def _apply_hunks(base: list[str], start: int, end: int, changes: list[Hunk]) -> list[str]:
    lines = []
    for change in changes:
        lines += [*base[start : change.start], *change.lines]
        start = change.end
    return lines + base[start:end]


def _combine_insertions(current_lines: list[str], incoming_lines: list[str]) -> list[str]:
    """Concatenate two insertions at one position. If one is a subsequence of the other, return the longer."""
    for longer, shorter in ((current_lines, incoming_lines), (incoming_lines, current_lines)):
        remaining = iter(longer)
        if all(line in remaining for line in shorter):
            return longer
    return current_lines + incoming_lines


def list_changed_regions(
    base: list[str], current: list[str], incoming: list[str], is_contiguous: Callable[[int, int], bool]
) -> list[Region]:
    """Group the overlapping hunks of both sides.

    A hunk also joins the previous group if `is_contiguous(group_end, hunk_start)` is true.
    """
    changes = [
        (hunk, side) for side, items in enumerate((current, incoming)) for hunk in compute_hunks(base, items)
    ]
    groups: list[tuple[int, int, tuple[list[Hunk], list[Hunk]]]] = []
    for hunk, side in sorted(changes, key=lambda change: (change[0].start, change[0].end, change[1])):
        if not groups or not (
            hunk.start < groups[-1][1]
            or (hunk.start, hunk.end) == groups[-1][:2]
            or is_contiguous(groups[-1][1], hunk.start)
        ):
            groups.append((hunk.start, hunk.end, ([], [])))
        start, end, sides = groups[-1]
        sides[side].append(hunk)
        groups[-1] = (start, max(end, hunk.end), sides)
    return [
        Region(start, end, *(_apply_hunks(base, start, end, hunks) for hunks in sides))
        for start, end, sides in groups
    ]


def _select_changed_side(base: list[str], region: Region) -> list[str] | None:
    """Return the replacement for `region`, or None if the two sides change it differently."""
    base_items = base[region.start : region.end]
    if region.current in (base_items, region.incoming):
        return region.incoming
    return region.current if region.incoming == base_items else None


def _merge_words(*sides: list[str]) -> list[str] | None:
    """Merge the base, current and incoming lines by word. Return None on a conflict.

    Edits need an unchanged word between them: "30 days" and "14 weeks" must not merge into "30 weeks".
    """
    base, current, incoming = (re.findall(_TOKEN, "".join(lines)) for lines in sides)
    hunks = []
    for region in list_changed_regions(
        base, current, incoming, lambda end, start: all(map(str.isspace, base[end:start]))
    ):
        if (tokens := _select_changed_side(base, region)) is None:
            return None
        hunks.append(Hunk(region.start, region.end, tuple(tokens)))
    return _apply_hunks(base, 0, len(base), hunks)


def _merge_lines(base: str, current: str, incoming: str) -> tuple[str, list[tuple[str, str]]]:
    """Return the merged text, with the incoming side of each conflict, and the conflicting regions."""
    if current in (base, incoming):
        return incoming, []
    newline = "\r\n" if "\r\n" in current else "\n"
    texts = (base, current, incoming)
    unterminated = [bool(text) and not text.endswith(("\n", "\r")) for text in texts]
    base_lines, current_lines, incoming_lines = (
        split_lines(text + newline * is_unterminated)
        for text, is_unterminated in zip(texts, unterminated, strict=True)
    )
    hunks, conflicts = [], []
    for region in list_changed_regions(base_lines, current_lines, incoming_lines, lambda end, start: False):
        replaced_lines = base_lines[region.start : region.end]
        lines = _select_changed_side(base_lines, region)
        if lines is None and replaced_lines:
            lines = _merge_words(replaced_lines, region.current, region.incoming)
        elif lines is None and base:
            lines = _combine_insertions(region.current, region.incoming)
        if lines is None:
            conflicts.append(("".join(replaced_lines), "".join(region.current)))
        hunks.append(Hunk(region.start, region.end, tuple(region.incoming if lines is None else lines)))
    text = "".join(_apply_hunks(base_lines, 0, len(base_lines), hunks))
    omit_final_newline = unterminated[2] if unterminated[0] == unterminated[1] else unterminated[1]
    return text.removesuffix(newline) if omit_final_newline else text, conflicts


def merge_text(base: str, current: str, incoming: str) -> Merged | Conflict:
    """Apply the changes from `base` to `incoming` to `current`. Keep both insertions at one position."""
    text, conflicts = _merge_lines(base, current, incoming)
    return Conflict(conflicts) if conflicts else Merged(text)


def merge_overwriting(base: str, current: str, incoming: str) -> str:
    """Merge like `merge_text`, but discard the `current` side of each conflict, as the user confirmed."""
    return _merge_lines(base, current, incoming)[0]
