"""The base class of all dialogs. Escape always dismisses a dialog with no effect."""

import asyncio
from typing import ClassVar, TypeVar

from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from docurator.tui.widgets.text_view import TextView

T = TypeVar("T")
SCROLL_BINDINGS: list[BindingType] = [
    Binding("j,down,J", "scroll_text(1)", priority=True),
    Binding("k,up,K", "scroll_text(-1)", priority=True),
    Binding("pagedown", "scroll_text(10)", priority=True),
    Binding("pageup", "scroll_text(-10)", priority=True),
]


class Dialog(ModalScreen[T | None]):
    """A modal dialog. `opened` is set once it accepts input, so type-ahead goes to it, not a pane."""

    CSS_PATH = "dialog.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "answer(None)", priority=True)]

    def __init__(self) -> None:
        super().__init__()
        self.opened = asyncio.Event()

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.query(".typing")), None))
        self.opened.set()

    def action_answer(self, answer: T | None) -> None:
        if self.is_active:
            self.dismiss(answer)

    def action_scroll_text(self, rows: int) -> None:
        self.query(TextView).first().scroll_by_rows(rows)
