"""Show a progress line on a terminal while a command runs for longer than `_DELAY_SECONDS`.

A thread draws the line, so it also advances while the command waits for git or a lock.
"""

import os
import sys
import time
from _thread import RLock
from collections.abc import Iterator
from contextlib import contextmanager, suppress
lazy import threading

lazy from docurator.store.core.text import escape_control_characters

_DELAY_SECONDS, _INTERVAL_SECONDS = 0.6, 0.15
_SPINNER_FRAMES = "-\\|/"
_ERASE_LINE = "\r\x1b[K"
_DISABLE_WRAP, _ENABLE_WRAP = "\x1b[?7l", "\x1b[?7h"  # a wrapped line could not be erased


class ProgressLine:
    """The progress line on stderr. There is one terminal, so `PROGRESS_LINE` is the only instance."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._status = ""
        self._is_visible = False
        self._hidden_until = float("inf")

    @contextmanager
    def track_command(self, name: str) -> Iterator[None]:
        """Draw the line while the block runs, if stderr is a terminal."""
        if not (sys.stderr and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
            yield
            return
        stop_event = threading.Event()
        thread = threading.Thread(target=self._draw_until_stopped, args=(name, stop_event), daemon=True)
        self.resume_line()
        thread.start()
        try:
            yield
        finally:
            self.suspend_line()
            stop_event.set()

    def set_status(self, status: str) -> None:
        self._status = status

    def set_file_count(self, namespace: str, completed_count: int, total_count: int) -> None:
        """The `FileCache.on_progress` callback."""
        is_finished = completed_count == total_count
        self._status = "" if is_finished else f"reading file {completed_count + 1:,} of {total_count:,}"

    def suspend_line(self) -> None:
        """Erase the line and keep it hidden until `resume_line`. Call this before any other output."""
        with self._lock:
            self._hidden_until = float("inf")
            if self._is_visible:
                self._is_visible = False
                _write_stderr(_ERASE_LINE)

    def resume_line(self) -> None:
        """Allow the line again after the delay. The cursor must be at the start of an empty line."""
        self._hidden_until = time.monotonic() + _DELAY_SECONDS

    def _draw_until_stopped(self, name: str, stop_event: threading.Event) -> None:
        start_time = time.monotonic()
        while not stop_event.wait(_INTERVAL_SECONDS):
            with self._lock:
                now = time.monotonic()
                if now >= self._hidden_until and _is_foreground_process():
                    elapsed = now - start_time
                    frame = _SPINNER_FRAMES[int(elapsed / _INTERVAL_SECONDS) % len(_SPINNER_FRAMES)]
                    text = escape_control_characters(f"{frame} {name} {elapsed:.0f}s  {self._status}", "")
                    self._is_visible = True
                    _write_stderr(f"{_ERASE_LINE}{_DISABLE_WRAP}{text.rstrip()}{_ENABLE_WRAP}\r")


def _is_foreground_process() -> bool:
    """Return False for a background job, whose line would overwrite the shell's prompt."""
    if sys.platform != "win32":
        with suppress(OSError):  # not the controlling terminal
            return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    return True


def _write_stderr(text: str) -> None:
    with suppress(OSError):  # the terminal was closed
        sys.stderr.write(text)
        sys.stderr.flush()


PROGRESS_LINE = ProgressLine()
