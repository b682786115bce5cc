"""The context screen: what one host loads, in load order, with a bar of estimated tokens."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from docurator.store.loading.model import HostContext, Load, Omission
from docurator.store.loading.outline import ContextGroup, ContextRow, format_token_bar, list_groups
from docurator.store.loading.tokens import format_tokens
from docurator.tui import detail_rendering
from docurator.tui.formatting import format_size
from docurator.tui.geometry import WIDE_LAYOUT_COLUMNS
from docurator.tui.panes.list_model import Detail, HeadingRow, ListModel
from docurator.tui.panes.rule_files import describe_load
from docurator.tui.screens.prompts import ListDialog
from docurator.tui.styled_text import (
    Line,
    Span,
    build_line,
    build_text,
    fit_to_width,
    join_spans,
    truncate_path,
)
from docurator.tui.widgets.status_bars import KeyBar
from docurator.tui.widgets.text_view import TextView

_BAR_CELLS = 8
_DETAIL_ROWS = 9
_GROUP_DESCRIPTIONS = frozendict(
    {
        Load.ALWAYS: "Loads at the start of every session, in this order.",
        Load.PATH: "Loads when the agent reads a file in its scope.",
        Load.ON_DEMAND: "Loads when the agent or the user asks for it.",
    }
)


class PathRequest(NamedTuple):
    """The screen's result if the user wants to see `host` at another path."""

    host: str


def _build_group_heading(group: ContextGroup) -> HeadingRow:
    lines = [build_line(_GROUP_DESCRIPTIONS[group.load])]
    return HeadingRow(
        group.load, (group.title, "strong"), (f"~{format_tokens(group.tokens)}", "strong"), lines
    )


class _ContextModel(ListModel):
    def __init__(self, context: HostContext) -> None:
        self._context, groups = context, list_groups(context)
        self._max_tokens = max((row.tokens for group in groups for row in group.rows), default=0)
        sections: list[list[Any]] = [[_build_group_heading(group), *group.rows] for group in groups]
        if context.omissions:
            lines = [build_line(f"{context.title} drops this text without a message.")]
            heading = HeadingRow("dropped", ("Dropped", "warn"), (str(len(context.omissions)), "warn"), lines)
            sections.insert(bool(context.always_tokens), [heading, *context.omissions])
        empty_row = HeadingRow("empty", (f"{context.title} loads nothing here.", "muted"))
        super().__init__([row for section in sections for row in section] or [empty_row])

    def get_key(self, item: Any) -> str:
        return str(id(item))

    def render_status(self) -> Span:
        return (self._context.title, "accent")

    def render_entry_row(self, entry: ContextRow | Omission, width: int) -> Span:
        if isinstance(entry, Omission):
            return build_text((" ⚠ ", "warn"), truncate_path(entry.path, width - 3))
        bar = format_token_bar(entry.tokens, self._max_tokens, _BAR_CELLS)
        metrics = build_text(
            (f" {entry.warning}" if entry.warning else "", "warn"),
            (f" {bar}", "accent"),
            f"{format_tokens(entry.tokens):>5}",
        )
        label_width = width - metrics.cell_len - 1
        label = truncate_path(entry.label.removesuffix("/SKILL.md"), label_width)
        note = (f"  {entry.note}" if label_width - label.cell_len > 8 and entry.note else "", "muted")
        return build_text(" ", fit_to_width(build_text(label, note), label_width), metrics)

    def build_entry_detail(self, entry: ContextRow | Omission) -> Detail:
        if isinstance(entry, Omission):
            return Detail(entry.path, self._render_omissions([entry]))
        file, tokens = entry.file, f"~{format_tokens(entry.tokens)} tokens"
        if file is None:
            return Detail(entry.label, [build_line(f"Every session lists the skills, in {tokens}.")])
        notes = {
            "user": "Outside the project, so it is measured but not read.",
            "brief": "A hook injects it.",
        }
        lines = detail_rendering.render_fields(
            ("Loads", describe_load(file)),
            ("Size", f"{format_size(file.bytes)}, {tokens}"),
            ("From", file.imported_by),
            ("Note", notes.get(file.kind, "")),
        )
        omissions = [omission for omission in self._context.omissions if omission.path == file.path]
        return Detail(entry.label, lines + self._render_omissions(omissions))

    @staticmethod
    def _render_omissions(omissions: list[Omission]) -> list[Line]:
        return detail_rendering.render_messages(
            "⚠", "warn", [f"{item.message} {item.fix}" for item in omissions]
        )


class ContextScreen(ListDialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab,l", "switch_host(1)", priority=True),
        Binding("shift+tab,h", "switch_host(-1)", priority=True),
        Binding("c", "request_path", priority=True),
        Binding("g,home", "step(-1000000)", priority=True),
        Binding("G,end", "step(1000000)", priority=True),
        Binding("J", "scroll_text(3)", priority=True),
        Binding("K", "scroll_text(-3)", priority=True),
    ]

    def __init__(self, contexts: Sequence[HostContext], host: str, path: str) -> None:
        self._contexts, self._detail_view = contexts, TextView("context-detail")
        self._host_index = [context.host for context in contexts].index(host)
        title = join_spans("Context", path).plain
        super().__init__(title, _ContextModel(contexts[self._host_index]))

    def compose(self) -> ComposeResult:
        yield Container(self.pane, self._detail_view, classes="whole")
        yield KeyBar([("tab", "next host"), ("c", "other path"), ("esc", "back")])

    def on_resize(self, event: events.Resize) -> None:
        is_wide = event.size.width >= WIDE_LAYOUT_COLUMNS
        self.query_one(Container).set_class(is_wide, "side-by-side")
        self._detail_view.styles.height = "1fr" if is_wide else min(_DETAIL_ROWS, event.size.height // 3)
        self.action_step(0)

    def action_step(self, rows: int) -> None:
        super().action_step(rows)
        title, lines, _ = self.pane.model.build_detail(self.pane.selected_item)
        self._detail_view.set_lines((build_text(title).plain, "strong"), lines)

    def action_switch_host(self, offset: int) -> None:
        self._host_index = (self._host_index + offset) % len(self._contexts)
        self.pane.set_model(_ContextModel(self._contexts[self._host_index]))
        self.action_step(0)

    def action_request_path(self) -> None:
        self.action_answer(PathRequest(self._contexts[self._host_index].host))
