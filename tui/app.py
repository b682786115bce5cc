"""The Textual app, which connects the main screen to a project, the themes and the terminal."""

import asyncio
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import escape_control_characters
from docurator.store.project import Project
from docurator.store.review import app_state
from docurator.tui import themes
from docurator.tui.actions.dispatch import get_action
from docurator.tui.keys import BINDINGS_BY_NAME
from docurator.tui.screens.main import MainScreen
from docurator.tui.terminal_disconnect import register_disconnect_handler

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"


class Docurator(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # opened by a binding in `keys.py` instead
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True, show=False)]

    def __init__(self, project: Project, is_first_run: bool = False) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.project, self._is_first_run = project, is_first_run
        self.animation_level = "none"
        for theme in themes.build_textual_themes():
            self.register_theme(theme)
        self.theme = themes.PLAIN if self.no_color else _select_theme(project)
        if self.no_color:
            # Textual unsets it, but editors and gates should inherit it
            os.environ["NO_COLOR"] = "1"

    def get_default_screen(self) -> MainScreen:
        self.main_screen = MainScreen(self.project, get_action, self._is_first_run)
        return self.main_screen

    def watch_title(self, title: str) -> None:
        self._write_escape_sequence(f"\x1b]2;{escape_control_characters(title, keep='')}\x07")

    def _write_escape_sequence(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    def on_mount(self) -> None:
        self.app_resume_signal.subscribe(
            self, lambda _: self.refresh(layout=True)
        )  # otherwise the screen is blank after `fg`
        self.run_worker(self._preload_review_actions())
        if self.is_headless:
            return
        loop = asyncio.get_running_loop()
        register_disconnect_handler(lambda: loop.call_soon_threadsafe(self.exit))
        for name in ("SIGTERM", "SIGHUP"):
            with suppress(AttributeError, NotImplementedError):  # Windows has neither
                loop.add_signal_handler(getattr(signal, name), self.exit)

    async def _preload_review_actions(self) -> None:
        """Import the review actions once the app is idle, so that the first verdict does not block the UI."""
        await self.main_screen.loader.painted.wait()
        await self.main_screen.loader.load_task.idle.wait()
        await asyncio.to_thread(get_action, BINDINGS_BY_NAME["approve_selection"])

    def on_app_focus(self) -> None:
        self.main_screen.loader.refresh_if_idle()


def _select_theme(project: Project) -> str:
    """Return the theme last selected with `t`, or else the one that matches $COLORFGBG."""
    saved_theme = None
    with suppress(DocuratorError):
        saved_theme = app_state.load_theme(project)
    has_light_background = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
    return (
        themes.LIGHT
        if saved_theme == themes.LIGHT or (has_light_background and saved_theme != themes.DARK)
        else themes.DARK
    )


def run(project: Project, is_first_run: bool = False) -> int:
    """Run the app in the current terminal and return its exit status."""
    sys.setswitchinterval(0.001)  # limit input latency while another thread is parsing
    gc.freeze()
    gc.set_threshold(10_000)  # lower than for CLI commands, because the app is long-running
    app = Docurator(project, is_first_run)
    print(_SAVE_TITLE, end="", flush=True)
    try:
        with app_state.hold_app_lock(project):
            app.run()
    finally:
        with suppress(OSError):
            print(_RESTORE_TITLE, end="", flush=True)
    return app.return_code or 0
