"""Fit ranked sections of complete lines into a byte budget, and report the omitted entries."""

import heapq
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.core.redaction import RedactedText, redact_text
from docurator.store.core.text import escape_control_characters

_MAX_SKIPPED_LINES = 8  # Stop processing a section after this many lines did not fit.
_MIN_LINE_BYTES = 20


class BriefSection(NamedTuple):
    """One section of a brief. `entries` are in rank order and are formatted lazily by `format_entry`.

    Sections receive bytes in proportion to `weight`, after the first `priority_count` entries of each. The
    footer uses `label` and `command` to name the omitted entries and the command that lists them.
    """

    heading: str
    entries: Sequence[Any]
    format_entry: Callable[[Any], str] = str
    weight: float = 1.0
    label: str = ""
    command: str = ""
    priority_count: int = 0


class FitResult(NamedTuple):
    text: RedactedText
    omitted_counts: dict[str, int]


def count_bytes(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def fit_sections(title: str, sections: list[BriefSection], budget: int) -> FitResult:
    """Render `sections` under `title` in at most `budget` bytes, including the trailing newline."""
    sections = [section for section in sections if section.entries]
    get_line = cache(
        lambda index, rank: (
            escape_control_characters(
                redact_text(sections[index].format_entry(sections[index].entries[rank]))
            )
            + "\n"
        )
    )
    selected_lines = _select_lines(sections, get_line, budget - count_bytes(title) - 1)
    footer = ""
    if any(_count_omitted(sections, selected_lines)):
        entry_counts = [len(section.entries) for section in sections]
        format_footer = (
            _format_footer
            if count_bytes(_format_footer(sections, entry_counts)) * 3 < budget
            else _format_short_footer
        )
        available_bytes = budget - count_bytes(title + format_footer(sections, entry_counts)) - 1
        if available_bytes < 0:
            message = f"A brief does not fit in {budget} bytes."
            raise DocuratorError(
                "INVALID_INPUT", message, f"Give a budget of {budget - available_bytes} or more."
            )
        selected_lines = _select_lines(sections, get_line, available_bytes)
        footer = format_footer(sections, _count_omitted(sections, selected_lines))
    body = (
        _format_heading(s) + "".join(lines)
        for s, lines in zip(sections, selected_lines, strict=True)
        if lines
    )
    omitted_counts = {
        s.label: count
        for s, count in zip(sections, _count_omitted(sections, selected_lines), strict=True)
        if count
    }
    return FitResult(redact_text(f"{title}\n{''.join(body)}{footer}"), omitted_counts)


def _format_heading(section: BriefSection) -> str:
    return f"\n## {section.heading}\n"


def _count_omitted(sections: list[BriefSection], selected_lines: list[list[str]]) -> list[int]:
    return [
        len(section.entries) - len(lines) for section, lines in zip(sections, selected_lines, strict=True)
    ]


def _select_lines(
    sections: list[BriefSection], get_line: Callable[[int, int], str], available_bytes: int
) -> list[list[str]]:
    """Select lines by weighted fair queuing on bytes, so long lines do not starve other sections."""
    selected_lines: list[list[str]] = [[] for _ in sections]
    heap = [
        (-1.0 if section.priority_count else 0.0, index, 0, 0, 0) for index, section in enumerate(sections)
    ]
    heapq.heapify(heap)
    while heap and available_bytes >= _MIN_LINE_BYTES:
        _, index, rank, used_bytes, skipped_count = heapq.heappop(heap)
        section = sections[index]
        line = get_line(index, rank)
        byte_count = count_bytes(line) + (
            0 if selected_lines[index] else count_bytes(_format_heading(section))
        )
        if byte_count <= available_bytes:
            selected_lines[index].append(line)
            available_bytes, used_bytes = available_bytes - byte_count, used_bytes + byte_count
        else:
            skipped_count += 1
        if rank + 1 < len(section.entries) and skipped_count < _MAX_SKIPPED_LINES:
            priority = -1 / (rank + 2) if rank + 1 < section.priority_count else used_bytes / section.weight
            heapq.heappush(heap, (priority, index, rank + 1, used_bytes, skipped_count))
    return selected_lines


def _format_footer(sections: list[BriefSection], omitted_counts: list[int]) -> str:
    lines = (
        f"- {s.label}: {count} (`{s.command}`)\n"
        for s, count in zip(sections, omitted_counts, strict=True)
        if count
    )
    return f"\n## Left out for space\n{''.join(lines)}`docurator brief WORDS` ranks all this for one task.\n"


def _format_short_footer(_: list[BriefSection], omitted_counts: list[int]) -> str:
    return f"\nLeft out: {sum(omitted_counts)}. See `docurator brief --budget BYTES`.\n"
