"""Styled text.

All displayed text passes through `build_text`, so untrusted text cannot send control sequences to the
terminal.
"""

from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Span as RichSpan
from rich.text import Text

from docurator.store.core.text import escape_control_characters

Span = str | tuple[str, str] | Text  # plain text, (text, role from `themes.py`), or styled text


class Line(NamedTuple):
    """One logical line of a detail view.

    `body` wraps with a hanging indent after `prefix`. `fill_role` styles the full width.
    """

    body: Text
    prefix: Text | None = None
    fill_role: str = ""


def build_text(*spans: Span) -> Text:
    """Concatenate `spans` into one line. Markup is not parsed; control characters become symbols."""
    plain_text, style_spans = "", []
    for span in spans:
        offset = len(plain_text)
        if isinstance(span, Text):
            text, role, inner_spans = span.plain, span.style, span.spans
        else:
            text, role = (span, "") if isinstance(span, str) else span
            text, inner_spans = escape_control_characters(text.replace("\t", "    "), keep=""), []
        plain_text += text
        if role and text:
            style_spans.append(RichSpan(offset, len(plain_text), role))
        style_spans += (
            [RichSpan(start + offset, end + offset, style) for start, end, style in inner_spans]
            if offset
            else inner_spans
        )
    return Text(plain_text, end="", spans=style_spans)


def build_line(*spans: Span, prefix: Span = "", fill_role: str = "") -> Line:
    return Line(build_text(*spans), build_text(prefix) if prefix else None, fill_role)


BLANK_LINE = build_line()


def fit_to_width(span: Span, width: int) -> Text:
    """Pad `span`, or truncate it with an ellipsis, to exactly `width` cells."""
    text = build_text(span)
    text.truncate(max(width, 0), overflow="ellipsis" if width > 0 else "crop", pad=True)
    return text


def truncate_start(text: Text, width: int) -> Text:
    """Truncate the start of `text` to fit `width` cells; a path's end is the most informative."""
    if text.cell_len <= width:
        return text
    start = next(index for index in range(1, len(text) + 1) if cell_len(text.plain[index:]) < width)
    return build_text(("…", "muted"), text[start:])


def truncate_path(path: str, width: int) -> Text:
    """Truncate `path` to at most `width` cells.

    Directories are removed first, then the end of the file name, because its start may contain a number.
    """
    name = build_text(path.rpartition("/")[2])
    return fit_to_width(name, width) if name.cell_len >= width else truncate_start(build_text(path), width)


def justify_spans(left: Span, right: Span, width: int, min_left_width: int = 16) -> Text:
    """Left-align `left` and right-align `right` within `width` cells.

    `right` is truncated only to preserve `min_left_width` cells of `left`.
    """
    left_text, right_text = build_text(left), build_text(right)
    right_width = min(right_text.cell_len, width - min(left_text.cell_len, min_left_width) - 1)
    if right_width <= 0:
        return fit_to_width(left_text, width)
    return build_text(
        fit_to_width(left_text, width - right_width - 1), " ", fit_to_width(right_text, right_width)
    )


def join_spans(*spans: Span, separator: str = " · ") -> Text:
    """Join the non-empty `spans` with `separator`."""
    return build_text((separator, "muted")).join(text for text in map(build_text, spans) if text)
