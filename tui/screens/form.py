"""A form for the fields of an entry."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, TextArea

from docurator.store.core.changes import Fields
from docurator.store.core.text import escape_control_characters
from docurator.tui.screens.dialog import Dialog
from docurator.tui.widgets.status_bars import KeyBar


class FormResult(NamedTuple):
    values: Fields
    use_editor: bool = False


class Field(TextArea):
    """A text area that wraps and grows. Enter submits the form, and Ctrl+J inserts a newline."""

    class Submitted(Message):
        pass

    def on_key(self, event: events.Key) -> None:
        if event.key in ("enter", "ctrl+j"):
            event.stop()
            event.prevent_default()
            if event.key == "enter":
                self.post_message(self.Submitted())
            else:
                self.insert("\n")


class Form(Dialog[FormResult]):
    """A form. `labels` maps field names to labels. An unedited field keeps its value in `values`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "send(False)"),
        Binding("ctrl+o", "send(True)"),
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]

    def __init__(
        self, title: str, labels: Mapping[str, str], values: Fields, submit_label: str, error_message: str
    ) -> None:
        super().__init__()
        self._title, self._labels, self._values, self._submit_label, self.error_message = (
            title,
            labels,
            values,
            submit_label,
            error_message,
        )

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box framed", can_focus=False) as box:
            box.border_title = Content(escape_control_characters(self._title, keep=""))
            if self.error_message:
                yield Static(Content(escape_control_characters(f"✗ {self.error_message}")), classes="error")
            for name, label in self._labels.items():
                yield Static(Content(label), classes="label")
                text = escape_control_characters(self._values.get(name, ""))
                field = Field(
                    text, name=name, compact=True, highlight_cursor_line=False, classes="field typing"
                )
                field.cursor_blink = False
                yield field
        hints = [("enter", self._submit_label), ("tab", "next"), ("ctrl+o", "editor"), ("ctrl+j", "new line")]
        yield KeyBar([*hints, ("esc", "cancel")])

    def on_mount(self) -> None:
        for field in self.query(Field):
            field.move_cursor(field.document.end)

    def on_field_submitted(self) -> None:
        self.action_send(False)

    def action_send(self, use_editor: bool) -> None:
        entered_values = {str(field.name): field.text for field in self.query(Field)}
        changed_values = {
            name: text.strip()
            for name, text in entered_values.items()
            if text != escape_control_characters(self._values.get(name, ""))
        }
        self.action_answer(FormResult(self._values | changed_values, use_editor))
