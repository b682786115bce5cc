"""The status widgets: the headline, the footer of key hints, and the notice."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events

from docurator.tui.styled_text import Line, Span, build_text, join_spans, justify_spans
from docurator.tui.widgets.frame import LineWidget
from docurator.tui.widgets.text_view import wrap_line

Hint = tuple[str, str]  # (displayed key, label)
_PROJECT_LABEL_CELLS = 24
_TEXTUAL_KEY_NAMES = {"esc": "escape", "?": "question_mark", "/": "slash"}


class Headline(LineWidget):
    _sections: tuple[Span, Sequence[Span], Span] = ("", (), "")

    def set_sections(self, left: Span, counts: Sequence[Span], total: Span) -> None:
        if (left, counts, total) != self._sections:
            self._sections = (left, counts, total)
            self.refresh()

    def draw_line(self, y: int) -> Text:
        """Render the headline, dropping trailing counts before truncating a short project label.

        The pane titles display the same counts. The total is dropped only if it does not fit with the first.
        """
        label, counts, total = self._sections
        left, counts, width = build_text(label), [*filter(None, counts)] or [""], self.size.width - 2
        available_width = width - min(left.cell_len, _PROJECT_LABEL_CELLS)
        candidates = [
            join_spans(*counts[:length], suffix)
            for suffix in (total, "")
            for length in range(len(counts), 0, -1)
        ]
        right = next((text for text in candidates if text.cell_len < available_width), candidates[-1])
        return build_text(" ", justify_spans(left, right, width, min_left_width=12))


class KeyBar(LineWidget):
    """Displays as many hints as fit, always including the last. A click simulates the key press."""

    is_filter_open = False

    def __init__(self, hints: Sequence[Hint] = ()) -> None:
        super().__init__()
        self.hints = hints

    def set_hints(self, hints: Sequence[Hint]) -> None:
        if hints != self.hints:
            self.hints = hints
            self.refresh()

    def _list_visible_hints(self) -> list[Hint]:
        hints = list(self.hints)
        while len(hints) > 1 and sum(map(_measure_hint, hints)) > self.size.width:
            del hints[-2]
        return hints

    def draw_line(self, y: int) -> Text:
        hints = build_text(
            *(build_text((key, "key"), (f" {label}  ", "muted")) for key, label in self._list_visible_hints())
        )
        return build_text(
            " ", justify_spans(("/", "key"), hints, self.size.width) if self.is_filter_open else hints
        )

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for hint in () if self.is_filter_open else self._list_visible_hints():
            x -= _measure_hint(hint)
            if x < 0:
                self.app.simulate_key(_TEXTUAL_KEY_NAMES.get(hint[0], hint[0]))
                return


def _measure_hint(hint: Hint) -> int:
    return cell_len("".join(hint)) + 3


class Notice(LineWidget):
    """A status message that overlays the bottom of the detail view."""

    lines: Sequence[Line] = ()

    def wrap_rows(self, width: int) -> list[Text]:
        """Wrap the lines to `width`, joining them if that takes fewer rows."""
        lines = list(self.lines)
        if len(lines) > 1:
            joined_line = lines[0]._replace(body=build_text(" ").join(line.body for line in lines))
            separate_row_count = sum(len(wrap_line(line, width)) for line in lines)
            lines = [joined_line] if len(wrap_line(joined_line, width)) < separate_row_count else lines
        return [row for line in lines for row in wrap_line(line._replace(fill_role="notice"), width)]

    def draw_line(self, y: int) -> Text:
        rows = self.wrap_rows(self.size.width)
        return rows[y] if y < len(rows) else build_text()
