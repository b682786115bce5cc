"""Render the parts of a detail view: field tables, messages and file contents."""

import re
from collections.abc import Collection, Iterable

from rich.cells import cell_len
from rich.text import Text

from docurator.store.core.entries import Entry
from docurator.store.core.text import collapse_whitespace
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, build_text, fit_to_width
lazy from docurator.store.markdown.document import Document, walk_blocks

_INLINE = re.compile(r"`([^`]+)`|\*\*([^*]+)\*\*|\[([^\[\]]+)\]\([^()\s]*\)")
_MARKER = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +(?:\[[ xX]\] )?)?")
_MAX_LINES = 2000


def render_fields(*pairs: tuple[str, Span]) -> list[Line]:
    """Render (label, value) `pairs` in two columns, omitting pairs with an empty value."""
    populated_pairs = [
        (label, value) for label, value in pairs if (value[0] if isinstance(value, tuple) else value)
    ]
    label_width = max((cell_len(label) for label, _ in populated_pairs), default=0) + 2
    lines = []
    for label, value in populated_pairs:
        parts: list[Span] = [*value.split("\n")] if isinstance(value, str) else [value]
        lines += [
            build_line(part, prefix=fit_to_width(("" if index else label, "muted"), label_width))
            for index, part in enumerate(parts)
        ]
    return lines


def render_location(entry: Entry) -> Span:
    return (f"{entry.path}:{entry.line}", "muted")


def render_heading(text: str, *suffix_spans: Span) -> list[Line]:
    return [BLANK_LINE, build_line((text, "heading"), *suffix_spans)]


def render_messages(glyph: str, role: str, messages: Iterable[str]) -> list[Line]:
    return [build_line(render_inline(message, role), prefix=(f"{glyph} ", role)) for message in messages]


def render_inline(source: str, role: str = "") -> Text:
    """Style code, bold and links, and remove their delimiters. Comments and HTML stay visible."""
    spans: list[Span] = []
    position = 0
    for match in _INLINE.finditer(source):
        group_index = match.lastindex or 0
        spans += [
            (source[position : match.start()], role),
            (match[group_index], ("code", "strong", "link")[group_index - 1]),
        ]
        position = match.end()
    return build_text(*spans, (source[position:], role))


def render_excerpt(source: str) -> Span:
    """Return the start of `source` as a muted single line, to fill the remainder of a row."""
    return (render_inline(collapse_whitespace(source[:200])).plain, "muted")


def render_markdown(source: str, *, include_title: bool = True) -> list[Line]:
    """Render `source` with reflowed paragraphs and muted front matter.

    If `include_title` is false, omit the front matter and a leading heading.
    """
    document = Document("", source.replace("\0", "␀").encode())
    source_lines = document.lines[:_MAX_LINES]
    rendered_lines = {index: build_line(text) for index, text in enumerate(source_lines)}
    rendered_lines |= {
        index: build_line((text, "muted"))
        for index, text in enumerate(source_lines[: document.front_matter.end])
    }
    for block in walk_blocks(document.blocks):
        if block.end > len(source_lines) or block.kind not in (
            "heading",
            "paragraph",
            "row",
            "fence",
            "code",
        ):
            continue
        if block.kind in ("fence", "code"):
            rendered_lines |= {
                index: build_line((source_lines[index], "code")) for index in range(block.start, block.end)
            }
            continue
        for index in range(block.start, block.end):
            rendered_lines.pop(index, None)
        if block.kind == "heading":
            rendered_lines[block.start] = build_line(render_inline(block.text, "heading"))
        elif block.kind == "row":
            rendered_lines[block.start] = build_line(
                build_text((" │ ", "frame")).join(map(render_inline, block.cells)), prefix="  "
            )
        else:
            marker = match[0] if (match := _MARKER.match(source_lines[block.start])) else ""
            paragraph_text = re.sub(r"^\[[ xX]\] ", "", block.text) if "[" in marker else block.text
            rendered_lines[block.start] = build_line(
                render_inline(_unwrap_paragraph(paragraph_text)),
                prefix=(marker[-12:], "muted") if marker else "",
            )
    body_starts = [
        block.start
        for block in document.blocks[:2]
        if block is not document.blocks[0] or block.kind != "heading"
    ]
    first_index = 0 if include_title else min(body_starts, default=len(source_lines))
    return [
        rendered_lines[index] for index in sorted(rendered_lines) if index >= first_index
    ] + _render_truncation_notice(len(document.lines))


def _unwrap_paragraph(paragraph: str) -> str:
    """Join the lines of `paragraph`.

    A line that starts with a bold or italic label is a field, and is preceded by two spaces.
    """
    first_line, *remaining_lines = (part.strip() for part in paragraph.split("\n"))
    return first_line + "".join(
        ("  " if part.startswith(("**", "_")) else " ") + part for part in remaining_lines
    )


def render_numbered_lines(
    source: str, marked_lines: Collection[int], context_lines: int | None = None, first_line_number: int = 1
) -> list[Line]:
    """Render `source` with line numbers, highlighting `marked_lines`.

    If `context_lines` is given, include only lines within that distance of a marked line.
    """
    rows = source.removesuffix("\n").split("\n")
    numbers: Iterable[int] = range(first_line_number, first_line_number + min(len(rows), _MAX_LINES))
    if context_lines is not None:
        nearby_numbers = {
            number
            for marked_line in marked_lines
            for number in range(marked_line - context_lines, marked_line + context_lines + 1)
        }
        numbers = sorted(number for number in nearby_numbers if 0 <= number - first_line_number < len(rows))
    digit_count = len(str(first_line_number + len(rows) - 1))
    lines = [
        build_line(
            rows[number - first_line_number],
            prefix=(f"▶{number:>{digit_count}} ", "bad"),
            fill_role="offending",
        )
        if number in marked_lines
        else build_line(rows[number - first_line_number], prefix=(f" {number:>{digit_count}} ", "muted"))
        for number in numbers
    ]
    return lines + (_render_truncation_notice(len(rows)) if context_lines is None else [])


def _render_truncation_notice(line_count: int) -> list[Line]:
    notice = f"… {line_count - _MAX_LINES:,} more lines. Press o to open the file."
    return [build_line((notice, "muted"))] if line_count > _MAX_LINES else []
