"""Parse a board's log into dated entries: list items, table rows, headings or paragraph lines."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from docurator.store.core.dates import find_date
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.board.outline import (
    OutlineSection,
    find_leading_date,
    get_item_text,
    split_sections,
)
from docurator.store.sources.board.reader import classify_section
from docurator.store.sources.board.section_types import classify_columns, classify_heading

TIME_PATTERN = r"(?<!\d)\d\d?:\d\d(?::\d\d)?"
_OLDEST_FIRST = (
    r"(?i)oldest (?:first|on top|at the top)|(?:newest|latest) (?:last|at the (?:bottom|end))|追加|最新在下"
)


class LogEntry(NamedTuple):
    """An entry on the 0-based lines `start` to `end`.

    `container` is the enclosing list, table, heading or paragraph.
    """

    start: int
    end: int
    day: str
    text: str
    container: Block


class Log(NamedTuple):
    section: OutlineSection
    entries: list[LogEntry]
    newest_first: bool

    @property
    def newest(self) -> LogEntry:
        return self.entries[0 if self.newest_first else -1]


@lru_cache(maxsize=2)
def find_log(document: Document) -> Log | None:
    """Return the best log candidate, or None. Prefer one with dated entries, then one with a log heading."""
    logs = [_parse_log(document, section) for section in _find_log_sections(document)]
    return max(
        logs, key=lambda log: (bool(log.entries), classify_heading(log.section.title) == "log"), default=None
    )


def _find_log_sections(document: Document) -> list[OutlineSection]:
    """Return the log sections, including logs under a subheading of another section."""
    log_sections = []
    for section in split_sections(document):
        if classify_section(section) == "log":
            log_sections.append(section)
            continue
        for index, block in enumerate(section.blocks):
            if block.level > 2 and classify_heading(extract_plain_text(block.text)) == "log":
                body_blocks = _get_heading_body(section.blocks, index)
                log_sections.append(
                    OutlineSection(
                        extract_plain_text(block.text),
                        block.start,
                        [block, *body_blocks][-1].end,
                        body_blocks,
                    )
                )
    return log_sections


def _get_heading_body(blocks: list[Block], heading_index: int) -> list[Block]:
    """Return the blocks under the heading `blocks[heading_index]`."""
    end_indexes = (
        index
        for index in range(heading_index + 1, len(blocks))
        if 0 < blocks[index].level <= blocks[heading_index].level
    )
    return blocks[heading_index + 1 : next(end_indexes, len(blocks))]


def _parse_log(document: Document, section: OutlineSection) -> Log:
    entries = _parse_heading_entries(section) or [
        entry for block in section.blocks for entry in _parse_block_entries(document, block)
    ]
    timestamps = [
        (entry.day, *re.findall(TIME_PATTERN, entry.text[:40])[:1]) for entry in entries if entry.day
    ]
    descending_score = sum(
        (previous > current) - (previous < current)
        for previous, current in pairwise(timestamps)
        if previous[0] != current[0] or len(previous) == len(current)
    )
    preamble = document.get_text(section.start, entries[0].start if entries else section.end)
    return Log(
        section, entries, descending_score > 0 if descending_score else not re.search(_OLDEST_FIRST, preamble)
    )


def _parse_heading_entries(section: OutlineSection) -> list[LogEntry]:
    """Return one entry for each dated heading, spanning the heading and its body."""
    entries: list[LogEntry] = []
    for index, block in enumerate(section.blocks):
        date = (
            find_date(block.text) if block.level and not (entries and block.start < entries[-1].end) else None
        )
        if date and any(
            char.isdigit() for char in block.text[date.start : date.end].replace(date.day[:4], "")
        ):
            entries.append(
                LogEntry(
                    block.start,
                    [block, *_get_heading_body(section.blocks, index)][-1].end,
                    date.day,
                    block.text,
                    block,
                )
            )
    return entries


def _parse_block_entries(document: Document, block: Block) -> list[LogEntry]:
    if block.kind == "table":
        column = classify_columns(block.children[0].cells).get("date", 0)
        dated_blocks = ((row, find_date(row.cells[column])) for row in block.children[1:])
        return [
            LogEntry(row.start, row.end, date.day, row.cells[column], block)
            for row, date in dated_blocks
            if date
        ]
    if block.kind == "list":
        dated_blocks = ((item, find_leading_date(get_item_text(item))) for item in block.children)
        return [
            LogEntry(item.start, item.end, date.day, get_item_text(item), block)
            for item, date in dated_blocks
            if date
        ]
    if block.kind != "paragraph" or not find_leading_date(block.text):
        return []
    lines = (
        (line_index, find_leading_date(document.lines[line_index]))
        for line_index in range(block.start, block.end)
    )
    starts = [(line_index, date.day) for line_index, date in lines if date]
    return [
        LogEntry(start, end, day, document.get_text(start, end).strip(), block)
        for (start, day), (end, _) in pairwise([*starts, (block.end, "")])
    ]
