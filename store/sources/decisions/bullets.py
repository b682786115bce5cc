"""Parse decisions written as bullets or paragraphs, such as `[2026-01-05 10:00:00] - Use SQLite`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.source import find_text_column
from docurator.store.sources.decisions.entry import (
    DecisionSource,
    HeadingContext,
    attach_record_link,
    build_decision,
    extract_field_values,
    trim_entry_end,
)
from docurator.store.sources.decisions.fields import map_leaf_blocks, parse_line_fields, scan_fields
from docurator.store.sources.decisions.label_parser import classify_label
from docurator.store.sources.decisions.outline import starts_with_timestamp
from docurator.store.sources.decisions.titles import Title, split_title

BOLD_PATTERN = re.compile(r"(~~)?\*\*(?=\S)((?:[^*\\]|\\.|\*(?!\*))+)\*\*(~~)?")
_STATEMENT_PATTERN = re.compile(r"[.。]$|\s\S+\s.*[^:：]$", re.DOTALL)
_PLACEHOLDER_PATTERN = re.compile(
    r"(?i)(log of updates made|(decision )?log (created|initiali[sz]ed)|none( yet)?|no decisions.*|暂无"
    r"|\[(summary|decision).*\])?\W*"
)


class EntryStart(NamedTuple):
    """The first line of an entry, with its containing list item or paragraph and its title."""

    line: int
    block: Block
    title: Title


def has_entry_prefix(title: Title) -> bool:
    """Return whether `title` starts with a date, a labelled id or `Decision:`."""
    return bool(
        (title.date_span and title.date_span[0] < title.start)
        or title.has_labelled_id
        or title.has_decision_label
    )


def _list_entry_blocks(block: Block) -> list[Block]:
    """Return the items of a list, `[block]` for an item or a paragraph, and [] for other blocks."""
    return block.children if block.kind == "list" else [block] * (block.kind in ("paragraph", "item"))


def parse_entry_start(document: Document, line: int, block: Block) -> EntryStart:
    text = document.lines[line]
    return EntryStart(line, block, split_title(text[find_text_column(text) :].rstrip()))


def _iter_block_entry_starts(
    document: Document, block: Block, include_unmarked: bool
) -> Iterator[EntryStart]:
    """Yield each entry start in `block`.

    A block can contain several, because entries are often appended without a blank line.
    """
    first_start, is_item = parse_entry_start(document, block.start, block), block.kind == "item"
    has_label = any(field.role for field in parse_line_fields(document.lines[block.start])[:1])
    if has_entry_prefix(first_start.title) or (include_unmarked and is_item and not has_label):
        yield first_start
    for line_index in range(block.start + 1, block.end):
        if starts_with_timestamp(document.lines[line_index]) or (
            not is_item and has_entry_prefix(first_start.title)
        ):
            entry_start = parse_entry_start(document, line_index, Block("paragraph", line_index, block.end))
            if has_entry_prefix(entry_start.title) and not find_text_column(document.lines[line_index]):
                yield entry_start


def iter_entry_starts(
    document: Document, blocks: list[Block], include_unmarked: bool = False
) -> Iterator[EntryStart]:
    """Yield the lines of `blocks` that start with a date, an id or `Decision:`.

    If `include_unmarked` is true, also yield bullets without such a prefix.
    """
    entry_starts = (
        entry_start
        for outer_block in blocks
        for block in _list_entry_blocks(outer_block)
        for entry_start in _iter_block_entry_starts(document, block, include_unmarked)
    )
    return (
        entry_start
        for entry_start in entry_starts
        if not _PLACEHOLDER_PATTERN.fullmatch(entry_start.title.text)
    )


def count_bold_statements(blocks: list[Block]) -> int:
    """Count the bullets that start with bold text that is a sentence or is too long for a label."""
    items = (item for block in blocks if block.kind == "list" for item in block.children)
    bold_matches = (BOLD_PATTERN.match(item.children[0].text[:400]) for item in items if item.children)
    return sum(
        bool(match and _STATEMENT_PATTERN.search(match[2]) and not classify_label(match[2]))
        for match in bold_matches
    )


def find_first_entry_start(document: Document, blocks: list[Block]) -> list[EntryStart]:
    """Return the first non-placeholder paragraph or bullet of `blocks[0]`, as a list of at most one."""
    entry_starts = (
        parse_entry_start(document, block.start, block)
        for outer_block in blocks[:1]
        for block in _list_entry_blocks(outer_block)
    )
    return [
        entry_start
        for entry_start in entry_starts
        if not _PLACEHOLDER_PATTERN.fullmatch(entry_start.title.text)
    ][:1]


def _find_title_end(document: Document, entry_start: EntryStart, end: int) -> int:
    """Return the exclusive end line of the title. A sentence or a bold span can wrap over lines."""
    paragraph = entry_start.block.children[0] if entry_start.block.children else entry_start.block
    line_index, bold_marker_count = entry_start.line + 1, entry_start.title.source.count("**")
    while line_index < min(paragraph.end, end):
        text = document.lines[line_index].strip()
        if parse_line_fields(text) or not (
            bold_marker_count % 2 or text[:1].islower() or entry_start.block is not paragraph
        ):
            break
        line_index, bold_marker_count = line_index + 1, bold_marker_count + text.count("**")
    return line_index


def parse_entry(
    document: Document, entry_start: EntryStart, start: int, end: int, context: HeadingContext
) -> DecisionSource:
    """Parse the entry that begins at `entry_start` and spans lines `start` to `end`.

    If it starts with bold text, that text is the whole title.
    """
    end = trim_entry_end(document, entry_start.line, end)
    body_start = _find_title_end(document, entry_start, end)
    source = " ".join(
        [
            entry_start.title.source,
            *(line.strip() for line in document.lines[entry_start.line + 1 : body_start]),
        ]
    )
    title = split_title(source)
    is_bold_open = source[: title.start].count("**") % 2
    bold_match = BOLD_PATTERN.match("**" + source[title.start :] if is_bold_open else source[title.start :])
    inline_fields = parse_line_fields(source, entry_start.line, title.start + 1)
    title_end = (
        title.start + bold_match.end() - 2 * is_bold_open
        if bold_match
        else inline_fields[0].start
        if inline_fields
        else len(source)
    )
    title = split_title(source[:title_end].rstrip())
    leaf = map_leaf_blocks(document).get(entry_start.line)
    fields = scan_fields(
        document, body_start, end, 1 + (leaf.depth if leaf else 1) if entry_start.block.kind == "item" else 1
    )
    values = {field.role: source[field.column : field.stop] for field in inline_fields}
    values = extract_field_values(document, fields, body_start, end) | values
    title_suffix = source[title_end:] if bold_match else ""
    values["title_suffix"] = title_suffix
    values["prose"] = f"{title_suffix.lstrip(' :：—–-.')}\n{values['prose']}"
    decision = build_decision(document.path, start, end, title, values, context)
    if title.source.endswith((":**", "：**")):
        decision = decision._replace(title=decision.title.rstrip(":："))
    return DecisionSource(
        "bullet",
        attach_record_link(decision, document, [source]),
        title,
        entry_start.line,
        fields,
        values,
        context,
    )


def locate_entries(
    document: Document, entry_starts: list[EntryStart], end: int, context: HeadingContext
) -> list[DecisionSource]:
    """Parse one entry for each of `entry_starts`, ending where the next one starts.

    A bullet entry ends with its list item, unless labelled lines directly follow the item.
    """
    entries = []
    for entry_start, entry_end in zip(
        entry_starts, [*(entry_start.line for entry_start in entry_starts[1:]), end], strict=False
    ):
        if entry_start.block.kind == "item":
            trailing_fields = [
                field for field in scan_fields(document, entry_start.block.end, entry_end) if field.role
            ]
            if (
                not trailing_fields
                or document.get_text(entry_start.block.end, trailing_fields[0].line).strip()
            ):
                entry_end = min(entry_end, entry_start.block.end)
        entries.append(parse_entry(document, entry_start, entry_start.line, entry_end, context))
    return entries
