"""Dialogs for a single-key answer, a line of text input and a selection from a list."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from docurator.tui.panes.list_model import HeadingRow, ListModel
from docurator.tui.screens.dialog import SCROLL_BINDINGS, Dialog
from docurator.tui.styled_text import Line, Span, build_text
from docurator.tui.widgets.pane import Pane
from docurator.tui.widgets.status_bars import KeyBar
from docurator.tui.widgets.text_view import TextView

_MAX_DIALOG_WIDTH = 100


class QuestionDialog(Dialog[str]):
    """A dialog whose result is the pressed key. `answers` maps each accepted key to its label."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *SCROLL_BINDINGS,
        Binding("q,question_mark", "answer(None)", priority=True),
    ]

    def __init__(self, title: str, lines: Sequence[Line], answers: Mapping[str, str]) -> None:
        super().__init__()
        self.text_view, self._answers = TextView("question", (title, "heading"), lines), answers
        self.text_view.is_active = True

    def compose(self) -> ComposeResult:
        yield self.text_view.add_class("box")
        scroll_hints = [("j", "down"), ("k", "up"), ("esc", "close")]
        cancel_hints = [] if "n" in self._answers else [("esc", "cancel")]
        yield KeyBar([*self._answers.items(), *cancel_hints] if self._answers else scroll_hints)

    def on_resize(self, event: events.Resize) -> None:
        self.text_view.styles.height = self.text_view.measure_height(min(event.size.width, _MAX_DIALOG_WIDTH))

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            self.action_answer(event.key)
        elif event.key == "n":
            self.action_answer(None)


class InputDialog(Dialog[str]):
    def __init__(self, title: str, placeholder: str, submit_label: str) -> None:
        super().__init__()
        self._title, self._placeholder, self._submit_label = title, placeholder, submit_label

    def compose(self) -> ComposeResult:
        field = Input(placeholder=self._placeholder, classes="box framed typing")
        field.border_title = Content(build_text(self._title).plain)
        yield field
        yield KeyBar([("enter", self._submit_label), ("esc", "cancel")])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_answer(event.value.strip())


class ListDialog(Dialog[Any]):
    """A dialog that contains a pane."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "step(1)", priority=True),
        Binding("k,up", "step(-1)", priority=True),
        Binding("pagedown", "step(10)", priority=True),
        Binding("pageup", "step(-10)", priority=True),
        Binding("q", "answer(None)", priority=True),
    ]

    def __init__(self, title: str, model: ListModel) -> None:
        super().__init__()
        self.pane = Pane("choices", title)
        self.pane.is_active = True
        self.pane.set_model(model)

    def action_step(self, rows: int) -> None:
        self.pane.move_cursor(self.pane.cursor + rows)

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        if event.row is not None:
            self.action_step(event.row - self.pane.cursor)


class PickerDialog(ListDialog):
    """A dialog whose result is the selected index. Each of `options` is a (label, annotation) pair."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "pick", priority=True)]

    def __init__(self, title: str, options: Sequence[tuple[Span, Span]]) -> None:
        super().__init__(
            title, ListModel([HeadingRow(str(index), *option) for index, option in enumerate(options)])
        )

    def compose(self) -> ComposeResult:
        self.pane.styles.height = len(self.pane.items) + 2
        yield self.pane.add_class("box")
        yield KeyBar([("enter", "choose"), ("j", "down"), ("k", "up"), ("esc", "cancel")])

    def action_pick(self) -> None:
        self.action_answer(self.pane.cursor)

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        if event.is_double_click:
            self.action_pick()
