"""A dialog that displays a proposal beside each entry or proposal on the same subject."""

from typing import Any, ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from docurator.store.core.related_entry import RelatedEntry
from docurator.tui.geometry import WIDE_LAYOUT_COLUMNS
from docurator.tui.panes.list_model import ListModel
from docurator.tui.related_entries import render_entry_label
from docurator.tui.screens.prompts import ListDialog
from docurator.tui.styled_text import Line, Span, build_text, justify_spans
from docurator.tui.widgets.status_bars import KeyBar
from docurator.tui.widgets.text_view import TextView


class ComparedText(NamedTuple):
    title: str
    lines: list[Line]
    annotation: str


class Alternative(NamedTuple):
    entry: RelatedEntry
    text: ComparedText
    is_rival: bool
    actions: dict[str, str]  # key -> label


class _AlternativesModel(ListModel):
    def get_key(self, item: Any) -> str:
        return f"{item.entry.kind} {item.entry.id}"

    def render_entry_row(self, entry: Alternative, width: int) -> Span:
        glyph = ("⚠ ", "warn") if entry.is_rival else ("≈ ", "link")
        label = build_text(glyph, render_entry_label(entry.entry))
        return justify_spans(label, (entry.entry.location, "muted"), width, min_left_width=width // 2)


class ComparisonScreen(ListDialog):
    """A dialog whose result is a key of the selected alternative's `actions`, and that alternative."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"choose('{key}')", priority=True) for key in "12ed"),
        Binding("J", "scroll_text(5)", priority=True),
        Binding("K", "scroll_text(-5)", priority=True),
    ]

    def __init__(self, proposal_text: ComparedText, alternatives: list[Alternative]) -> None:
        super().__init__("Compare with", _AlternativesModel(alternatives))
        self._proposal_text, self._alternatives = proposal_text, alternatives
        self._views, self._key_bar = (TextView("first"), TextView("second")), KeyBar([])

    def compose(self) -> ComposeResult:
        yield Container(self.pane, Container(*self._views, id="texts"), classes="whole")
        yield self._key_bar

    def on_resize(self, event: events.Resize) -> None:
        is_wide = event.size.width >= WIDE_LAYOUT_COLUMNS
        self.query_one("#texts").set_class(is_wide, "side-by-side")
        self.pane.styles.width = "100%"
        self.pane.styles.height = min(len(self._alternatives) + 2, event.size.height // 3)
        self._show_text(0, self._proposal_text)
        first_height = min(self._views[0].measure_height(event.size.width), event.size.height * 2 // 5)
        self._views[0].styles.height = "1fr" if is_wide else first_height
        self.call_after_refresh(self.action_step, 0)

    def _show_text(self, index: int, text: ComparedText) -> None:
        title = build_text((f"{index + 1} ", "key"), (text.title, "strong"))
        self._views[index].set_lines(title, text.lines, (text.annotation, "link"))

    def action_step(self, rows: int) -> None:
        super().action_step(rows)
        alternative = self._alternatives[self.pane.cursor]
        self._show_text(1, alternative.text)
        self._views[1].scroll_to_fill_role("offending")
        self._key_bar.set_hints([*alternative.actions.items(), ("esc", "back")])

    def action_scroll_text(self, rows: int) -> None:
        for view in self._views:
            view.scroll_by_rows(rows)

    def action_choose(self, key: str) -> None:
        alternative = self._alternatives[self.pane.cursor]
        if key in alternative.actions:
            self.action_answer((key, alternative))
