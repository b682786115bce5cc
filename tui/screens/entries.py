"""A dialog for reviewing a whole-file edit one entry at a time."""

from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from docurator.store.core.changes import FileChange
from docurator.store.review.diff import diff_file
from docurator.store.review.entry_changes import EntryChange
from docurator.tui.diffs import render_diff
from docurator.tui.geometry import WIDE_LAYOUT_COLUMNS
from docurator.tui.panes.list_model import ListModel
from docurator.tui.screens.prompts import ListDialog
from docurator.tui.styled_text import Span, build_text, justify_spans
from docurator.tui.widgets.status_bars import KeyBar
from docurator.tui.widgets.text_view import TextView

_GLYPHS = {"added": ("+", "good"), "removed": ("-", "bad"), "changed": ("~", "accent")}


class _EntryChangesModel(ListModel):
    """A list model whose items are (index, change) pairs."""

    def get_key(self, item: Any) -> str:
        return str(item[0])

    def render_entry_row(self, entry: tuple[int, EntryChange], width: int) -> Span:
        change = entry[1]
        return justify_spans(
            build_text(_GLYPHS[change.action], " ", change.name), (change.action, "muted"), width
        )


class EntriesScreen(ListDialog):
    """A dialog whose result is the list of rejected changes, empty if the whole edit is accepted."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", priority=True),
        Binding("r", "refuse", priority=True),
        Binding("a", "answer([])", priority=True),
        Binding("J", "scroll_text(5)", priority=True),
        Binding("K", "scroll_text(-5)", priority=True),
    ]

    def __init__(self, title: str, changes: list[EntryChange], is_external_edit: bool) -> None:
        super().__init__(title, _EntryChangesModel(list(enumerate(changes))))
        self._changes, self._is_external_edit, self._diff_view = changes, is_external_edit, TextView("diff")

    def compose(self) -> ComposeResult:
        yield Container(self.pane, self._diff_view, classes="whole")
        labels = ("revert this", "keep all") if self._is_external_edit else ("all but this", "approve all")
        yield KeyBar([("r", labels[0]), ("a", labels[1]), ("space", "mark"), ("esc", "back")])

    def on_resize(self, event: events.Resize) -> None:
        is_wide = event.size.width >= WIDE_LAYOUT_COLUMNS
        self.query_one(Container).set_class(is_wide, "side-by-side")
        self.pane.styles.height = "1fr" if is_wide else min(len(self._changes) + 2, event.size.height // 3)
        self.action_step(0)

    def action_step(self, rows: int) -> None:
        super().action_step(rows)
        change = self._changes[self.pane.cursor]
        before, after = (f"{text}\n".encode() if text else b"" for text in (change.before, change.after))
        self._diff_view.set_lines(
            (change.name, "strong"), render_diff(diff_file(FileChange(change.path, before, after), 5)[1:])
        )

    def action_mark(self) -> None:
        self.pane.marked_keys ^= {self.pane.selected_key}
        self.action_step(1)

    def action_refuse(self) -> None:
        self.action_answer(
            [
                self._changes[index]
                for index in sorted(map(int, self.pane.marked_keys or [self.pane.selected_key]))
            ]
        )
