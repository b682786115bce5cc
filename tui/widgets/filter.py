"""The filter input, which overlays the footer while it has focus."""

import asyncio
from collections.abc import Callable

from textual.widgets import Input


class FilterInput(Input):
    """A filter query input. `opened` is set when it first receives focus."""

    def __init__(
        self, on_query_change: Callable[[str], None], on_visibility_change: Callable[[bool], None]
    ) -> None:
        super().__init__(placeholder="Type to filter", id="filter", compact=True, select_on_focus=False)
        self.opened = asyncio.Event()
        self.cursor_blink = False
        self._query_callback, self._visibility_callback = on_query_change, on_visibility_change

    def start_editing(self, query: str) -> None:
        self.value, self.display = query, True
        self.cursor_position = len(query)
        self.screen.set_focus(self, scroll_visible=False)
        self._visibility_callback(True)
        self.opened.set()

    def watch_value(self, value: str) -> None:
        if self.is_mounted and self.screen.focused is self:
            self._query_callback(value)

    def on_input_submitted(self) -> None:
        self.screen.set_focus(None)

    def on_blur(self) -> None:
        """Hide the input, unless the blur was caused by the terminal losing focus."""
        if self.app.app_focus and self.screen.focused is not self:
            self.display = False
            self._visibility_callback(False)
