"""The command palette: the key bindings, enabled ones first, and, given a query, entries from all panes."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from docurator.store.core.text import normalize_name
from docurator.tui import keys
from docurator.tui.panes.list_model import ListModel
from docurator.tui.screens.dialog import Dialog
from docurator.tui.screens.main import MainScreen
from docurator.tui.styled_text import Span, build_text, fit_to_width, justify_spans
from docurator.tui.widgets.pane import Pane
from docurator.tui.widgets.status_bars import KeyBar

_MAX_MATCHES_PER_PANE = 8
_HIDDEN_ACTIONS = (
    "open_palette",
    "move_down",
    "move_up",
    "move_page_down",
    "move_page_up",
    "scroll_detail_down",
    "scroll_detail_up",
)


class EntryMatch(NamedTuple):
    pane: str
    key: str
    model: ListModel
    entry: Any


class _MatchesModel(ListModel):
    empty_message = "Nothing matches."

    def __init__(self, entries: Sequence[Any], disabled_bindings: Sequence[keys.KeyBinding]) -> None:
        super().__init__([*entries, *disabled_bindings])
        self._disabled_bindings = disabled_bindings

    def get_key(self, item: keys.KeyBinding | EntryMatch) -> str:
        return item.keys if isinstance(item, keys.KeyBinding) else f"{item.pane} {item.key}"

    def render_entry_row(self, entry: keys.KeyBinding | EntryMatch, width: int) -> Span:
        if isinstance(entry, keys.KeyBinding):
            role = "muted" if entry in self._disabled_bindings else ""
            return justify_spans((entry.help, role), (entry.display_keys[0], "key"), width)
        return build_text(
            fit_to_width((entry.pane, "muted"), 10), entry.model.render_row(entry.entry, width - 10)
        )


class Palette(Dialog[keys.KeyBinding | EntryMatch]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,ctrl+n", "step(1)", priority=True),
        Binding("up,ctrl+p", "step(-1)", priority=True),
    ]

    def __init__(self, main_screen: MainScreen) -> None:
        super().__init__()
        self._commands = [binding for binding in keys.KEY_BINDINGS if binding.name not in _HIDDEN_ACTIONS]
        self._enabled_commands = {*filter(main_screen.is_binding_enabled, self._commands)}
        self._models = {name: pane.model for name, pane in main_screen.panes.items()}
        self.pane = Pane("matches", "Commands")
        self.pane.is_active = True
        self._update_matches("")

    def compose(self) -> ComposeResult:
        yield self.pane.add_class("box")
        yield Input(placeholder="A command, or any entry", classes="box framed typing")
        yield KeyBar([("enter", "choose"), ("↑↓", "move"), ("esc", "cancel")])

    def _update_matches(self, query: str) -> None:
        words = normalize_name(query).split()
        commands = [
            binding
            for binding in self._commands
            if all(word in normalize_name(f"{binding.label} {binding.help}") for word in words)
        ]
        entry_matches = [
            EntryMatch(name, model.get_key(entry), model, entry)
            for name, model in (self._models.items() if words else ())
            for entry in model.list_visible_items(query, 0, ())[:_MAX_MATCHES_PER_PANE]
        ]
        enabled_commands = [binding for binding in commands if binding in self._enabled_commands]
        disabled_commands = [binding for binding in commands if binding not in self._enabled_commands]
        self.pane.set_model(_MatchesModel([*enabled_commands, *entry_matches], disabled_commands))
        self.pane.move_cursor(0)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._update_matches(event.value)

    def on_input_submitted(self) -> None:
        self.action_answer(self.pane.selected_item)

    def action_step(self, rows: int) -> None:
        self.pane.move_cursor(self.pane.cursor + rows)

    def on_pane_clicked(self, event: Pane.Clicked) -> None:
        if event.row is not None:
            self.pane.move_cursor(event.row)
            if event.is_double_click:
                self.action_answer(self.pane.selected_item)
