"""A scrollable text box for the detail view and dialogs. Lines are wrapped lazily."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual.geometry import Region

from docurator.tui.styled_text import Line, Span, build_text, fit_to_width
from docurator.tui.widgets.frame import Frame

_IDEOGRAPHS = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
# Chinese and Japanese have no spaces: a line may break after any character, but not before punctuation.
_WRAP_TOKEN = re.compile(
    rf"\s*(?:[（「『《]?[{_IDEOGRAPHS}]|[^\s{_IDEOGRAPHS}]+)[，。、；：！？）」』》]*\s*"
)
_PATH_SEGMENT = re.compile(r"[^/]*/|[^/]+")  # a path that is longer than a line breaks after a slash


def _iter_break_offsets(text: str, available_width: int) -> Iterator[int]:
    used_width = 0
    for token in _WRAP_TOKEN.finditer(text.rstrip()):
        word, offset = token[0].rstrip(), token.start()
        for segment in _PATH_SEGMENT.findall(word) if cell_len(word) > available_width else [word]:
            if used_width and used_width + cell_len(segment) > available_width:
                yield offset
                used_width = 0
            *full_chunks, last_chunk = (
                chop_cells(segment, available_width) if cell_len(segment) > available_width else [segment]
            )
            for part in full_chunks:
                offset += len(part)
                yield offset
            offset, used_width = offset + len(last_chunk), used_width + cell_len(last_chunk)
        used_width += cell_len(text[offset : token.end()])


def wrap_line(line: Line, width: int) -> list[Text]:
    """Wrap `line` into rows of `width` cells, including a one-cell margin on each side."""
    prefix = line.prefix or build_text()
    available_width = max(width - 2 - prefix.cell_len, 2)
    parts = (
        line.body.divide(_iter_break_offsets(line.body.plain, available_width))
        if line.body.cell_len > available_width
        else [build_text(line.body)]
    )
    rows = []
    for index, part in enumerate(parts):
        part.truncate(available_width, overflow="crop")
        rows.append(fit_to_width(build_text(" ", " " * prefix.cell_len if index else prefix, part), width))
        if line.fill_role:
            rows[-1].stylize_before(line.fill_role)
    return rows


class TextView(Frame):
    def __init__(self, id: str, title: Span = "", lines: Sequence[Line] = ()) -> None:
        super().__init__(id=id)
        self.lines = lines
        self._labels: tuple[Span, Span] = (title, "")
        self._wrapped_rows: list[Text] = []
        self._wrapped_line_count = self._wrap_width = 0

    def set_lines(
        self, title: Span, lines: Sequence[Line], annotation: Span = "", *, reset_scroll: bool = True
    ) -> None:
        self._labels, self.lines = (title, annotation), lines
        previous_row_count = len(self._wrapped_rows)
        self._wrapped_rows, self._wrapped_line_count = [], 0
        self._move_top_index(-self.top_index if reset_scroll else 0)
        # Rows below both the old and the new text stay blank.
        row_count, (width, height) = max(previous_row_count, len(self._wrapped_rows)), self.size
        if row_count < self.viewport_rows:
            self.refresh(Region(0, 0, width, row_count + 1), Region(0, height - 1, width, 1))
        else:
            self.refresh()

    def scroll_by_rows(self, rows: int) -> None:
        self._move_top_index(rows)
        self.refresh()

    def _move_top_index(self, rows: int) -> None:
        self._wrap_until_row(self.top_index + rows + self.viewport_rows)
        self.top_index = max(0, min(self.top_index + rows, len(self._wrapped_rows) - self.viewport_rows))

    def scroll_to_fill_role(self, fill_role: str) -> None:
        """Scroll to the first line that has `fill_role`."""
        index = next((index for index, line in enumerate(self.lines) if line.fill_role == fill_role), 0)
        row = sum(len(wrap_line(line, self.size.width - 2)) for line in self.lines[:index])
        self.scroll_by_rows(row - self.viewport_rows // 2 - self.top_index)

    def measure_height(self, width: int) -> int:
        """Return the height needed at `width`. Only 200 lines are measured, more than any screen fits."""
        return 2 + sum(len(wrap_line(line, width - 2)) for line in self.lines[:200])

    def _wrap_until_row(self, rows: int) -> None:
        width = self.size.width - 2
        if width != self._wrap_width:
            self._wrapped_rows, self._wrapped_line_count, self._wrap_width = [], 0, width
        while len(self._wrapped_rows) < rows and self._wrapped_line_count < len(self.lines) and width > 0:
            self._wrapped_rows += wrap_line(self.lines[self._wrapped_line_count], width)
            self._wrapped_line_count += 1

    def get_scroll_extent(self) -> int:
        self._wrap_until_row(self.top_index + self.viewport_rows)
        return len(self._wrapped_rows) + len(self.lines) - self._wrapped_line_count

    def get_border_labels(self) -> tuple[Span, Span]:
        return self._labels

    def draw_content_line(self, y: int, width: int) -> Text:
        self._wrap_until_row(self.top_index + self.viewport_rows)
        return (
            self._wrapped_rows[self.top_index + y]
            if self.top_index + y < len(self._wrapped_rows)
            else fit_to_width("", width)
        )

    def on_resize(self) -> None:
        self.scroll_by_rows(0)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by_rows(2)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by_rows(-2)
