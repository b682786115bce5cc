"""Drive the app on a real repository with Textual's pilot and read its rendered text.

Every wait, key press and click returns on a settled screen, so no assertion sees an intermediate frame.
"""

import asyncio
import os
import shlex
import sys
import time
from contextlib import asynccontextmanager

from textual.events import Key

from docurator.tui.app import Docurator
from docurator.tui.widgets.frame import LineWidget
from tests.tui.watch_sentinel import WatchSentinel

_TIMEOUT_SECONDS = 60
_KEY_NAMES = {"/": "slash", ":": "colon", " ": "space"}
GLOSSARY = """# Glossary

## Selling

| Term | Meaning |
|---|---|
| Cart | What is picked but not paid for. |
| Checkout | The steps from a Cart to an order. |

## Shipping

| Term | Meaning |
|---|---|
| Parcel | One box that leaves the warehouse. |
| 预售单 | 已付款、等待到货的订单。 |
"""
DECISION = "# 1. Sign-up is by phone\n\n## Status\n\nAccepted\n\n## Context\n\nFew customers have email.\n"
BOARD = """# State

## In progress

- [x] Take the phone number
- [ ] Show a failed payment

## Waiting on a human

- Whether we deliver outside the city
"""
RULES = "# Rules\n\n## Prices\n\n- Store cents.\n\n## Tests\n\n- Run them.\n"
SHOP = {
    "docs/glossary.md": GLOSSARY,
    "docs/decisions/0001-phone.md": DECISION,
    "docs/STATE.md": BOARD,
    "AGENTS.md": RULES,
}


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main_screen

    def render_text(self, widget=None):
        """Return the text rendered by `widget` (an instance or an id), or by the top screen if None."""
        if widget is None:
            return "\n".join(self.render_text(child) for child in self.app.screen.query(LineWidget))
        widget = self.app.screen.get_widget_by_id(widget) if isinstance(widget, str) else widget
        return "\n".join(widget.draw_line(row_index).plain for row_index in range(widget.size.height))

    def get_plain_text(self, widget=None):
        """Return `render_text(widget)` without border characters and with whitespace collapsed."""
        return " ".join(self.render_text(widget).translate(str.maketrans("│┃▐", "   ")).split())

    async def wait_until(self, condition, widget=None):
        """Wait until, on a settled screen, `widget` has the string `condition` or `condition()` is true."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            await self.wait_until_idle()
            if condition() if callable(condition) else condition in self.get_plain_text(widget):
                return
            assert time.monotonic() < deadline, f"{condition!r} was not met:\n{self.render_text()}"

    async def wait_until_idle(self):
        """Wait until every file event, key and background task has been processed and laid out.

        A running gate is the exception: it keeps streaming its output.
        """
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not (await self._flush_file_events() and await self._flush_messages()):
            assert time.monotonic() < deadline, f"The app did not settle:\n{self.render_text()}"
            await asyncio.sleep(0.01)

    def _is_idle(self):
        loader, detail, screen = self.main.loader, self.main.detail, self.app.screen
        tasks = (
            loader.load_task,
            loader.scan_task,
            loader.analysis_task,
            detail.load_task,
            detail.related_task,
        )
        # An action's worker stays alive while it waits for its dialog.
        ignored_groups = {"background", "gate", *(() if screen is self.main else ("actions",))}
        return (
            loader.is_watching
            and all(task.idle.is_set() for task in tasks)
            and all(worker.group in ignored_groups for worker in self.app.workers)
            and (screen is self.main or screen.opened.is_set())
        )

    async def _flush_file_events(self):
        """Wait until the watcher has reported all earlier file events. Return False if the app is busy."""
        if not self._is_idle():
            return False
        sentinel = WatchSentinel(self.app.project.location.git_dir)
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not sentinel.is_reported and self._is_idle():
            assert time.monotonic() < deadline, f"The watcher did not report {sentinel.path}"
            await asyncio.sleep(0.005)
        return sentinel.is_reported

    async def _flush_messages(self):
        """Process the queued messages. Return whether the app is then idle, with no pending layout."""
        await self.pilot.pause(0)
        nodes = [self.app, *self.app.screen.walk_children(with_self=True)]
        return self._is_idle() and not any(
            node.message_queue_size
            or getattr(node, "_layout_required", False)
            or getattr(node, "_callbacks", ())
            for node in nodes
        )

    async def press_keys(self, *keys):
        for key in keys:
            self.app.simulate_key(key)
            await self.pilot.pause(0)
            await self.wait_until_idle()

    async def click_widget(self, widget, offset):
        await self.pilot.click(widget, offset)
        await self.wait_until_idle()

    async def type_text(self, text, *, should_wait=True):
        """Post a key event for each character of `text` without waiting between them, as in a paste."""
        for char in text:
            self.app.post_message(Key(_KEY_NAMES.get(char, char), char))
        await self.pilot.pause(0)
        if should_wait:
            await self.wait_until_idle()


@asynccontextmanager
async def launch_app(repo, size=(100, 50)):
    project = repo.open_project()
    async with Docurator(project, is_first_run=not os.path.exists(project.cache.path)).run_test(
        size=size
    ) as pilot:
        driver = Driver(pilot)
        await driver.wait_until_idle()
        yield driver
        assert "unexpected" not in driver.render_text()


def install_fake_editor(tmp_path, monkeypatch, old_text="", new_text="", exit_status=0):
    """Set $EDITOR to a script that replaces `old_text` with `new_text` and exits with `exit_status`.

    Return the path of the file in which the script records its arguments.
    """
    script, arguments_file = tmp_path / "editor.py", tmp_path / "editor-arguments"
    script.write_text(
        "import pathlib, sys\n"
        "file = pathlib.Path(sys.argv[-1])\n"
        f"pathlib.Path({str(arguments_file)!r}).write_text(' '.join(sys.argv[1:]))\n"
        f"file.write_bytes(file.read_bytes().replace({old_text.encode()!r}, {new_text.encode()!r}))\n"
        f"sys.exit({exit_status})\n"
    )
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-S", str(script)]))
    return arguments_file
