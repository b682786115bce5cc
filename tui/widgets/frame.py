"""A bordered box with a title on the left and an annotation on the right.

At height 1, only the title line is rendered.
"""

import re
from functools import lru_cache

from rich.style import Style
from rich.text import Span as RichSpan
from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from docurator.tui import themes
from docurator.tui.styled_text import Span, build_text, fit_to_width, truncate_start


@lru_cache(maxsize=400)
def _build_strip(
    plain_text: str,
    spans: tuple[RichSpan, ...],
    base_style: str | Style,
    theme: str,
    width: int,
    widget_style: Style,
) -> Strip:
    """Build a strip. Cached because most lines repeat between frames, and a strip caches its escape codes."""
    text = Text(plain_text, base_style, end="", spans=list(spans))
    return Strip(text.render(themes.get_console(theme))).adjust_cell_length(width).apply_style(widget_style)


class LineWidget(Widget):
    """A widget that renders each line from the styled text that `draw_line` returns."""

    ALLOW_SELECT = False
    # cached because Textual recomputes both on every access
    _render_state: tuple[Size, Style] | None = None

    @property
    def size(self) -> Size:
        return self._render_state[0] if self._render_state else super().size

    def render_lines(self, crop: Region) -> list[Strip]:
        self._render_state = (self.size, self.rich_style)
        try:
            return super().render_lines(crop)
        finally:
            self._render_state = None

    def draw_line(self, y: int) -> Text:
        raise NotImplementedError

    def render_line(self, y: int) -> Strip:
        text, (size, style) = self.draw_line(y), self._render_state or (self.size, self.rich_style)
        return _build_strip(text.plain, tuple(text.spans), text.style, self.app.theme, size.width, style)


class Frame(LineWidget):
    """A bordered widget.

    Subclasses implement `get_border_labels`, `draw_content_line` and, for the scrollbar thumb,
    `get_scroll_extent`.
    """

    is_active = False
    top_index = 0

    @property
    def viewport_rows(self) -> int:
        return max(self.size.height - 2, 0)

    def get_border_labels(self) -> tuple[Span, Span]:
        raise NotImplementedError

    def draw_content_line(self, y: int, width: int) -> Text:
        """Return content line `y`, exactly `width` cells wide."""
        raise NotImplementedError

    def get_scroll_extent(self) -> int:
        raise NotImplementedError

    def get_footer_label(self) -> Span:
        return ""

    def draw_line(self, y: int) -> Text:
        width, height = self.size
        role = "focus" if self.is_active else "frame"
        border_glyphs = "┏┓┗┛━┃" if self.is_active and self.app.no_color else "╭╮╰╯─│"
        if y == 0:
            return self._draw_title_line(border_glyphs[:2] if height > 1 else "╶╴", border_glyphs[4], role)
        if y == height - 1:
            footer_label = build_text(self.get_footer_label())
            rule = border_glyphs[4] * (width - 3 - footer_label.cell_len)
            return build_text(
                (border_glyphs[2] + rule, role), footer_label, (border_glyphs[4] + border_glyphs[3], role)
            )
        content = self.draw_content_line(y - 1, width - 2)
        right_border = (
            ("▐", "focus" if self.is_active else "muted")
            if self._is_thumb_row(y - 1)
            else (border_glyphs[5], role)
        )
        return build_text((border_glyphs[5], role), content, right_border)

    def _draw_title_line(self, end_glyphs: str, rule: str, role: str) -> Text:
        title, annotation = map(build_text, self.get_border_labels())
        available_width = self.size.width - 6
        annotation_width = min(
            annotation.cell_len, available_width - min(title.cell_len, available_width * 2 // 3) - 2
        )
        if annotation.cell_len > annotation_width and (
            count_match := re.fullmatch(r"([\d,]+) [a-z]+", annotation.plain)
        ):
            annotation = annotation[: count_match.end(1)]  # "12", not "…erdicts"
        annotation = (
            build_text(" ", truncate_start(annotation, annotation_width), " ")
            if annotation_width > 0
            else build_text()
        )
        title = fit_to_width(title, min(title.cell_len, available_width - annotation.cell_len))
        gap = rule * (available_width - title.cell_len - annotation.cell_len)
        return build_text(
            (end_glyphs[0] + rule, role),
            " ",
            title,
            " ",
            (gap, role),
            annotation,
            (rule + end_glyphs[1], role),
        )

    def _is_thumb_row(self, y: int) -> bool:
        scroll_extent, viewport_rows = self.get_scroll_extent(), self.viewport_rows
        if scroll_extent <= viewport_rows or viewport_rows < 3:
            return False
        thumb_length = max(1, viewport_rows * viewport_rows // scroll_extent)
        thumb_start = round(
            (viewport_rows - thumb_length) * min(self.top_index / (scroll_extent - viewport_rows), 1)
        )
        return thumb_start <= y < thumb_start + thumb_length
