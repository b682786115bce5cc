"""Recognize accepted edits by their lines, wherever git moves them. This module performs no I/O."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from docurator.store.core.merge import compute_hunks
from docurator.store.core.text import split_lines
from docurator.store.review.acceptance.alignment import align_lines
from docurator.store.review.comparison import FileText, is_equivalent
from docurator.store.storage.cache import compute_digest


class LineEdit(NamedTuple):
    """One hunk, as the digests of the non-blank lines that it removed and added.

    `anchor` is the digest of the nearest preceding line that is unique in the new text, or 0.
    """

    removed: Sequence[int]
    added: Sequence[int]
    anchor: int


type EditHistory = Sequence[Sequence[LineEdit]]  # the edits of each accepted write, oldest first


def normalize_line(line: str) -> str:
    """Return `line` without its terminator and, for a table row, without padding. A blank line yields ""."""
    line = line.removeprefix("\ufeff").rstrip("\r\n")
    if line.startswith("|") and ("  " in line or "| " in line or " |" in line):
        return "|".join(cell.strip(" ") for cell in re.split(r"(?<!\\)\|", line))
    return line if line.strip() else ""


def normalize_lines(text: FileText) -> list[str]:
    return [normalize_line(line) for line in split_lines(text or "")]


def compute_line_digests(lines: Iterable[str]) -> list[int]:
    """Return the digests of the non-blank `lines`, which must be normalized."""
    return [compute_digest(line.encode("utf-8", "surrogateescape")) for line in lines if line]


def collect_line_digests(text: FileText) -> set[int]:
    return set(compute_line_digests(normalize_lines(text)))


def _iter_hunks(old: list[str], new: list[str]) -> Iterator[tuple[slice, slice, LineEdit]]:
    """Yield the range in `old`, the range in `new` and the digests of each hunk between normalized lines."""
    counts = Counter(new)
    anchors = list(
        accumulate(new, lambda anchor, line: line if line and counts[line] == 1 else anchor, initial="")
    )
    offset = 0
    for start, end, lines in compute_hunks(old, new):
        anchor = sum(compute_line_digests([anchors[start + offset]]))
        edit = LineEdit(compute_line_digests(old[start:end]), compute_line_digests(lines), anchor)
        yield slice(start, end), slice(start + offset, start + offset + len(lines)), edit
        offset += len(lines) - (end - start)


def list_line_edits(before: FileText, after: FileText) -> list[LineEdit]:
    hunks = _iter_hunks(normalize_lines(before), normalize_lines(after))
    return [edit for _, _, edit in hunks if edit.removed or edit.added]


def compute_line_distance(first: FileText, second: FileText) -> int:
    """Return the number of lines that differ between `first` and `second`."""
    hunks = compute_hunks(normalize_lines(first), normalize_lines(second))
    existence_distance = (first is None) != (second is None)
    return sum(max(end - start, len(lines)) for start, end, lines in hunks) + existence_distance


def join_lines(lines: list[str], sample_text: str) -> str:
    """Concatenate `lines`. An unterminated line before the last gets the line ending of `sample_text`."""
    newline = "\r\n" if "\r\n" in sample_text else "\n"
    return "".join(
        [line if line.endswith(("\n", "\r")) else line + newline for line in lines[:-1]] + lines[-1:]
    )


class _ApprovedLines:
    """The lines of those edits in `history` that are complete in the text with `present_lines`.

    An edit is complete if each line that it added is present, or was removed by a later complete edit.
    """

    def __init__(self, history: EditHistory, present_lines: set[int]) -> None:
        self.added: set[int] = set()
        self.removed: set[int] = set()
        self.anchored: set[tuple[int, int]] = set()  # (anchor, line)
        for edits in reversed(history):
            complete_edits = [
                edit
                for edit in edits
                if all(line in present_lines or line in self.removed for line in edit.added)
            ]
            for edit in complete_edits:
                self.added.update(edit.added)
                self.removed.update(edit.removed)
                self.anchored.update((edit.anchor, line) for line in edit.added or edit.removed)


def collect_added_lines(history: EditHistory) -> set[int]:
    """Return the lines whose latest edit in `history` added them."""
    lines: set[int] = set()
    for edits in history:
        lines.difference_update(line for edit in edits for line in edit.removed)
        lines.update(line for edit in edits for line in edit.added)
    return lines


def _select_approved_lines(
    removed: list[str], added: list[str], removable: set[int], addable: set[int], new_counts: Counter[int]
) -> list[str]:
    """Return the lines `removed` with the approved part of a hunk that also has unreviewed changes."""
    old_keys, new_keys = ([normalize_line(line) for line in side] for side in (removed, added))
    if removable.isdisjoint(compute_line_digests(old_keys)) and addable.isdisjoint(
        compute_line_digests(new_keys)
    ):
        return removed
    lines: list[str] = []
    blank_lines: list[str] = []  # added since the last non-blank line
    follows_approved_line = False
    for old_index, new_index in align_lines(old_keys, new_keys):
        old_lines, new_lines = (
            [] if index is None else [side[index]]
            for side, index in ((removed, old_index), (added, new_index))
        )
        old_digests, new_digests = (
            compute_line_digests(map(normalize_line, side)) for side in (old_lines, new_lines)
        )
        if not (old_digests or new_digests):
            lines += old_lines
            blank_lines += [] if old_lines else new_lines
            continue
        is_approved = removable.issuperset(old_digests) and all(
            line in addable and (new_counts[line] == 1 or follows_approved_line) for line in new_digests
        )
        lines += blank_lines + new_lines if is_approved else old_lines
        blank_lines, follows_approved_line = [], is_approved
    return lines + blank_lines * follows_approved_line


def apply_approved_edits(path: str, history: EditHistory, base: FileText, text: FileText) -> FileText:
    """Return the accepted text `base` with those hunks of `text` that are in `history` or only formatting."""
    if is_equivalent(path, base, text):
        return text
    old_lines, new_lines = split_lines(base or ""), split_lines(text or "")
    old_keys, new_keys = normalize_lines(base), normalize_lines(text)
    old_counts, new_counts = Counter(compute_line_digests(old_keys)), Counter(compute_line_digests(new_keys))
    approved_lines = _ApprovedLines(history, set(new_counts))
    removable_lines = approved_lines.removed - (collect_added_lines(history) - new_counts.keys())
    unique_removable_lines = {line for line in removable_lines if old_counts[line] == 1}

    def is_approved(edit: LineEdit) -> bool:
        # A line that occurs several times, such as a status, is approved only at the position of its edit.
        lines, counts = (edit.added, new_counts) if edit.added else (edit.removed, old_counts)
        return (
            approved_lines.added.issuperset(edit.added)
            and removable_lines.issuperset(edit.removed)
            and any(counts[line] == 1 or (edit.anchor, line) in approved_lines.anchored for line in lines)
        )

    approved: list[str] = []
    reformatted: list[str] = []  # `approved`, and the hunks that are equivalent out of context
    index, has_approved_hunk = 0, False
    for old_range, new_range, edit in _iter_hunks(old_keys, new_keys):
        context, removed, added = (
            new_lines[index : new_range.start],
            old_lines[old_range],
            new_lines[new_range],
        )
        is_formatting = False
        if is_approved(edit):
            lines = added
        elif not (is_formatting := is_equivalent(path, "".join(removed), "".join(added))):
            lines = _select_approved_lines(
                removed, added, unique_removable_lines, approved_lines.added, new_counts
            )
        else:
            lines = removed
        approved += context + lines
        reformatted += context + (added if is_formatting else lines)
        index, has_approved_hunk = new_range.stop, has_approved_hunk or lines != removed
    if not has_approved_hunk and (base is None or text is None or approved == reformatted):
        return base
    approved_text, reformatted_text = (
        join_lines(lines + new_lines[index:], text or base or "") for lines in (approved, reformatted)
    )
    if has_approved_hunk and is_equivalent(path, approved_text, text or ""):
        return text
    return reformatted_text if is_equivalent(path, approved_text, reformatted_text) else approved_text
