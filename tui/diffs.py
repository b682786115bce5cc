"""Render a source diff with word-level highlights.

Markup is not interpreted, so it cannot hide any text.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.text import split_lines
from docurator.store.core.word_diff import compare_words
from docurator.store.review.diff import DiffLine, diff_plan, is_generated_page
from docurator.tui.styled_text import Line, Span, build_line

_HEADING = re.compile(r"#{2,6} ")
_BLOCK_START = re.compile(r"\s*(?:$|[|#>]|[-*+] |\d+[.)] )")
_MAX_REWRAPPED_CHARACTERS = 20_000
_ROLES = {"+": ("added", "good"), "-": ("removed", "bad")}


def render_plan(plan: Plan) -> list[Line]:
    """Render the diff of each file in `plan`.

    A generated HTML page derives from the other files, so in a multi-file plan only its path is listed.
    """
    lines = []
    for change in (change for change in plan if change.before != change.after):
        is_generated = is_generated_page(change) and len(plan) > 1
        status = "regenerated" if is_generated else _describe_file_status(change)
        lines.append(build_line((change.path, "heading"), (f"  {status}", "muted")))
        lines += [] if is_generated else render_diff(diff_plan([change], 1)[1:], _list_line_headings(change))
    return lines


def _describe_file_status(change: FileChange) -> str:
    return "new file" if change.before is None else "deleted" if change.after is None else ""


def _list_line_headings(change: FileChange) -> list[str]:
    """Return the nearest preceding heading for each line of `change.before`."""
    old_lines = (
        split_lines((change.before or b"").decode("utf-8", "replace")) if change.path.endswith(".md") else []
    )
    headings, heading, in_fence = [], "", False
    for row in old_lines:
        in_fence ^= row.lstrip().startswith(("```", "~~~"))
        is_heading = not in_fence and _HEADING.match(row)
        heading = row.strip() if is_heading else heading
        headings.append("" if is_heading else heading)
    return headings


def _find_hunk_heading(rows: Sequence[DiffLine], index: int, headings: Sequence[str]) -> str:
    """Return the heading above the hunk at `rows[index]`, or "" if its change starts with one."""
    start = int(re.findall(r"\d+", rows[index].text)[0])
    first_changed_line = next(
        (row.text for row in rows[index + 1 : index + 4] if row.marker != " " and row.text.strip()), ""
    )
    return (
        headings[start - 1] if 0 < start <= len(headings) and not _HEADING.match(first_changed_line) else ""
    )


def render_diff(rows: Sequence[DiffLine], headings: Sequence[str] = ()) -> list[Line]:
    """Render the diff `rows`. If `headings` is given, label each hunk with its entry's heading."""
    hunk_headings = (
        _find_hunk_heading(rows, index, headings) for index, row in enumerate(rows) if row.marker == "@"
    )
    lines: list[Line] = []
    for is_changed, group in groupby(rows, lambda row: row.marker in _ROLES):
        group_rows = list(group)
        if is_changed:
            lines += _render_changed_lines(
                *([row.text for row in group_rows if row.marker == mark] for mark in "-+")
            )
            continue
        for mark, text in group_rows:
            if mark == " ":
                lines.append(build_line((text.rstrip("\r\n"), "muted"), prefix="  "))
            elif mark == "@" and ((heading := next(hunk_headings)) or lines):
                lines.append(build_line((f"⋯ {heading}".rstrip(), "muted"), prefix="  "))
    return lines


def _render_changed_lines(old: list[str], new: list[str]) -> list[Line]:
    """Render the removed lines `old` and the added lines `new` with word-level highlights.

    Lines are paired in order unless a paragraph was rewrapped. If a pair differs only in its line ending, the
    ending is displayed.
    """
    stripped_sides = [[row.rstrip("\r\n") for row in side] for side in (old, new)]
    sides: tuple[list[list[Span]], ...] = tuple([[row] for row in side] for side in stripped_sides)
    if old and new and _is_rewrapped(*stripped_sides):
        sides = tuple(
            map(_split_span_lines, highlight_word_changes(*("\n".join(side) for side in stripped_sides)))
        )
    else:
        for index, pair in enumerate(zip(old, new, strict=False)):
            is_equal = stripped_sides[0][index] == stripped_sides[1][index]
            sides[0][index], sides[1][index] = highlight_word_changes(
                *(pair if is_equal else (stripped_sides[0][index], stripped_sides[1][index]))
            )
    return [
        build_line(*spans, prefix=(f"{mark} ", _ROLES[mark][1]), fill_role=_ROLES[mark][0])
        for mark, side in zip("-+", sides, strict=True)
        for spans in side
    ]


def _is_rewrapped(old: list[str], new: list[str]) -> bool:
    """Return whether `old` and `new` may be a rewrapped paragraph.

    Table rows and list items keep their lines, whereas a paragraph's words move between lines.
    """
    is_prose = any(not _BLOCK_START.match(row) for side in (old, new) for row in side[1:])
    return is_prose and old != new and sum(map(len, old + new)) < _MAX_REWRAPPED_CHARACTERS


def _split_span_lines(spans: list[Span]) -> list[list[Span]]:
    rows: list[list[Span]] = [[]]
    for span in spans:
        text, role = span if isinstance(span, tuple) else (str(span), "")
        for index, part in enumerate(text.split("\n")):
            rows += [[]] * bool(index)
            rows[-1].append((part, role))
    return rows


def highlight_word_changes(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """Return spans for `old` and `new` with the differing words highlighted.

    A line break compares equal to a space.
    """
    blocks = compare_words(old, new)
    if blocks is None:
        return [old], [new]
    return (
        [(block.old, "removed_word" * block.is_changed) for block in blocks],
        [(block.new, "added_word" * block.is_changed) for block in blocks],
    )
