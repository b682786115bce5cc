"""The main screen: seven panes and a detail view, between the headline and the footer."""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.timer import Timer

from docurator.store.core.errors import DocuratorError
from docurator.store.loading.tokens import format_tokens
from docurator.store.project import Project
from docurator.tui import detail_rendering, keys, watcher
from docurator.tui.error_handling import normalize_error
from docurator.tui.initial_focus import choose_initial_pane
from docurator.tui.loader import Loader
from docurator.tui.panes.list_model import ListModel
from docurator.tui.screens.session import Cancelled, Session
from docurator.tui.selection_guard import SelectionGuard
from docurator.tui.styled_text import Span, build_line, join_spans
from docurator.tui.widgets.detail import DetailView
from docurator.tui.widgets.pane import Pane
from docurator.tui.widgets.pane_layout import PaneContainer
from docurator.tui.widgets.status_bars import Headline, KeyBar, Notice
lazy from docurator.store.sessions.offer import take_import_offer

_FIRST_PAINT_SECONDS = 0.08  # maximum wait for entries, to avoid painting an empty first frame
_NOTICE_SECONDS = 6
_WIDE_FOOTER_COLUMNS = 120  # width at which all of a row's hints fit
_GLOBAL_ACTIONS = ("show_context", "toggle_zoom", "open_palette", "quit_app", "show_help")
_FILTER_MODE_ACTIONS = (
    "move_down",
    "move_up",
    "move_page_down",
    "move_page_up",
    "navigate_back",
)


def _get_key_hint(name: str) -> tuple[str, str]:
    return keys.BINDINGS_BY_NAME[name].display_keys[0], keys.BINDINGS_BY_NAME[name].label


class MainScreen(Screen[None]):
    # Priority bindings run before the next key is dispatched, so type-ahead is never run as commands.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(binding.keys, f"do({index})", binding.label, priority=True)
        for index, binding in enumerate(keys.KEY_BINDINGS)
    ]
    AUTO_FOCUS = ""

    def __init__(
        self,
        project: Project,
        get_action: Callable[[keys.KeyBinding], Callable[[MainScreen], object]],
        is_first_run: bool,
    ) -> None:
        super().__init__()
        self._get_action = get_action
        self.project_name = os.path.basename(project.root)
        self.loader = Loader(project, self, is_first_run)
        self.session = Session(
            self.app, project, lambda: self.loader.handle_changes({watcher.STATE, watcher.LAYOUT})
        )
        self.panes = {
            name: Pane(name, name.capitalize(), str(number)) for number, name in enumerate(keys.PANES, 1)
        }
        self.pane = self.panes["queue"]
        self.pane.is_active = self.pane.was_visited = True
        self.detail = DetailView(self.session.run_read, self.session.run_search, self.loader.bursts)
        self.notice, self.headline, self.footer = Notice(id="notice"), Headline(), KeyBar()
        self.pane_container = PaneContainer(*self.panes.values(), self.detail, self.notice)
        self.selection_guard = SelectionGuard()
        self.link_history: list[tuple[str, str]] = []  # (pane name, item key) of each link's origin
        self._git_status: Span = ""
        self._analysis_progress = ""
        self._notice_timer: Timer | None = None
        self._shows_error = False
        self._has_user_input = False

    def compose(self) -> ComposeResult:
        yield from (self.headline, self.pane_container, self.footer)

    async def on_mount(self) -> None:
        self.run_worker(self.loader.run_tasks(), group="background")
        for task in (self.detail.load_task, self.detail.related_task):
            self.run_worker(task.run_forever(), group="background")
        with suppress(TimeoutError):
            await asyncio.wait_for(self.loader.ready_to_paint.wait(), _FIRST_PAINT_SECONDS)
        self.sync_widgets()
        self.call_after_refresh(self.loader.painted.set)
        self.run_worker(self._offer_import())

    async def _offer_import(self) -> None:
        """Offer the import once, when the panes have loaded and no other notice is displayed."""
        await self.loader.painted.wait()
        await self.loader.load_task.idle.wait()
        with suppress(DocuratorError):  # a read-only state file
            if not self.notice.lines and await self.session.run_read(
                lambda project: take_import_offer(project)
            ):
                hint = "It reads your agents' transcripts, and stores no prompt text"
                self.show_notice(
                    "Press I to count uses in past sessions.", glyph=("●", "accent"), hint=hint, expires=False
                )

    def on_unmount(self) -> None:
        self.session.close()
        self.loader.close()

    def show_model(self, name: str, model: ListModel) -> None:
        pane = self.panes[name]
        was_loaded, previous_item = pane.is_loaded, pane.selected_item
        pane.set_model(model)
        if name == "queue":
            for other_pane in (
                other_pane
                for other_pane in self.panes.values()
                if other_pane.unreviewed_keys != model.unreviewed_keys
            ):
                other_pane.unreviewed_keys = model.unreviewed_keys
                other_pane.refresh()
            notice_text = self.selection_guard.record_reload(model.entries, previous_item, pane.selected_item)
            if notice_text and was_loaded and not self._shows_error:
                self.show_notice(notice_text, glyph=("●", "accent"))
            count_prefix = f"({len(model.entries)}) " if model.entries else ""
            self.app.title = f"{count_prefix}docurator · {self.project_name}"
        if not self._has_user_input:
            self._focus_initial_pane()
        self.sync_widgets(update_detail=pane.is_active or not self._has_user_input)

    def _focus_initial_pane(self) -> None:
        name = choose_initial_pane({name: pane.model for name, pane in self.panes.items()})
        if name != self.pane.kind:
            self.activate_pane(name)
        if name != "queue":
            self.pane.move_cursor(0)

    def show_progress(self, name: str, progress: str) -> None:
        self.panes[name].progress = progress
        self.panes[name].refresh()

    def show_analysis_progress(self, progress: str) -> None:
        if progress != self._analysis_progress:
            self._analysis_progress = progress
            self.sync_widgets(update_detail=False)

    def show_git_status(self, branch: str, operation: str) -> None:
        self._git_status = join_spans((branch, "muted"), (operation and f"{operation} under way", "warn"))
        self.sync_widgets(update_detail=False)

    def sync_widgets(self, *, update_detail: bool = True) -> None:
        """Update the headline, footer, layout and, if `update_detail`, the detail view from the panes."""
        headlines = [pane.model.render_headline() for pane in self.panes.values()]
        token_count = self.loader.analysis_results.loading.always_tokens
        total = (f"~{format_tokens(token_count)} tokens always", "muted") if token_count else ""
        if self._analysis_progress:
            total = (self._analysis_progress, "muted")
        self.headline.set_sections(
            join_spans((self.project_name, "strong"), self._git_status), headlines, total
        )
        self.footer.set_hints(self._build_key_hints())
        self.pane_container.update_child_layout()
        if update_detail:
            self.detail.show_selected_item(self.pane)

    def _build_key_hints(self) -> list[tuple[str, str]]:
        """Return the footer hints.

        The footer drops hints from the end, so undo and find are placed earlier in a narrow terminal.
        """
        if self.footer.is_filter_open:
            return [("enter", "keep"), ("esc", "clear")]
        pane = self.pane
        actions = pane.model.get_actions(pane.selected_item)
        if pane.selected_key in pane.model.folds and pane.model.is_expanded(
            pane.selected_key, pane.toggled_folds
        ):
            actions |= {"open_item": "close"}
        if pane.marked_keys:
            actions = {
                f"{name}_selection": f"{name} {len(pane.marked_keys)}" for name in ("approve", "reject")
            } | {"toggle_mark": "mark"}
        can_clear = (pane.filter_query or pane.marked_keys) and not self.pane_container.is_zoomed
        if can_clear or self.pane_container.is_zoomed or self.link_history:
            actions = {"navigate_back": "clear" if can_clear else "back"} | actions
        hints = [
            (keys.BINDINGS_BY_NAME[name].display_keys[0], label) for name, label in actions.items() if label
        ]
        availability = {
            "undo_journal_entry": self.panes["history"].model.can_undo(),
            "open_filter": bool(pane.model.entries),
            "show_context": pane.kind == "skills",
        }
        priority_hints = [_get_key_hint(name) for name, is_available in availability.items() if is_available]
        global_hints = [
            _get_key_hint(name)
            for name in _GLOBAL_ACTIONS
            if not availability.get(name)
            and (name != "toggle_zoom" or (pane.items and not self.pane_container.is_zoomed))
        ]
        return (
            hints[:3] + priority_hints + hints[3:]
            if self.size.width < _WIDE_FOOTER_COLUMNS
            else hints + priority_hints
        ) + global_hints

    def on_resize(self) -> None:
        self.footer.set_hints(self._build_key_hints())

    def activate_pane(self, name: str) -> None:
        for pane in (self.pane, self.panes[name]):
            pane.set_active(pane.kind == name)
        self.pane = self.panes[name]

    def show_notice(
        self, message: str, *, glyph: tuple[str, str] = ("·", "muted"), hint: str = "", expires: bool = True
    ) -> None:
        """Show `message` until the next key press. With `expires`, a non-error also ends on a timer."""
        lines = [
            build_line(message, prefix=(f"{glyph[0]} ", glyph[1])),
            build_line(detail_rendering.render_inline(hint, "muted"), prefix="  "),
        ]
        self.notice.lines = [part for part in lines if part.body]
        self.detail.set_covered_rows(len(self.notice.wrap_rows(self.detail.size.width - 2)))
        self.notice.refresh()
        self.pane_container.update_child_layout()
        if self._notice_timer:
            self._notice_timer.stop()
        self._shows_error = glyph[1] == "bad"
        if message and expires and not self._shows_error:
            self._notice_timer = self.set_timer(_NOTICE_SECONDS, partial(self.show_notice, ""))

    def show_success(self, message: str) -> None:
        self.show_notice(message, glyph=("✓", "good"), hint="`u` undoes")

    def show_error(self, error: Exception) -> None:
        normalized_error = normalize_error(error)
        self.show_notice(normalized_error.message, glyph=("✗", "bad"), hint=normalized_error.fix)

    def is_binding_enabled(self, binding: keys.KeyBinding) -> bool:
        return not binding.requirement or binding.name in self.pane.model.get_actions(self.pane.selected_item)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "do" or self.focused is None:
            return True
        return keys.KEY_BINDINGS[cast(int, parameters[0])].name in _FILTER_MODE_ACTIONS

    async def action_do(self, index: int) -> None:
        await self.run_binding(keys.KEY_BINDINGS[index])

    async def run_binding(self, binding: keys.KeyBinding) -> None:
        self._has_user_input = True
        if self.notice.lines:
            self.show_notice("")
        if not self.is_binding_enabled(binding):
            self.show_notice(f"{binding.label.capitalize()} needs {binding.requirement}.")
            return
        previous_selection = (self.pane, self.pane.selected_key)
        result = self._get_action(binding)(self)
        if inspect.isawaitable(result):
            self.run_worker(self._await_action(result), group="actions")
            await self._wait_for_input_focus()
        self.sync_widgets(
            update_detail=previous_selection != (self.pane, self.pane.selected_key)
            or self.pane.selected_item is None
        )

    async def _await_action(self, action: Awaitable[Any]) -> None:
        try:
            await action
        except Cancelled:
            self.show_notice("Nothing was changed.")
        except Exception as error:
            self.show_error(error)
        self.sync_widgets()

    async def _wait_for_input_focus(self) -> None:
        """Yield to the action. If it opens a dialog or the filter, delay the next key until that has
        focus.
        """
        await asyncio.sleep(0)
        for node in (self.app.screen, *self.query("#filter")):
            if opened_event := getattr(node, "opened", None):
                await opened_event.wait()

    async def on_pane_clicked(self, event: Pane.Clicked) -> None:
        self._has_user_input = True
        self.set_focus(None)
        self.activate_pane(event.pane.kind)
        if event.row is not None:
            event.pane.move_cursor(event.row)
        self.sync_widgets()
        if event.is_double_click and event.row is not None:
            await self.run_binding(keys.BINDINGS_BY_NAME["open_item"])
