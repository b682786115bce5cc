"""Run the user's editor, and restore the terminal state however the editor exits."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any
lazy import termios

from textual.app import App

from docurator.store.core.errors import DocuratorError
from docurator.tui.screens.session import Cancelled

_GOTO_FLAG_EDITORS = ("code", "code-insiders", "codium", "cursor", "windsurf")
_COLON_SYNTAX_EDITORS = {"subl": ["--wait"], "zed": ["--wait"], "hx": [], "helix": []}
_MIN_EDIT_SECONDS = 0.5
_WAIT_FLAG_NOTICE = (
    "The editor exited immediately without changes. If it opens a separate window, add its wait flag to "
    "$EDITOR."
)
_EDITOR_HINT = "Set $VISUAL or $EDITOR to an editor, such as `nano` or `code --wait`."


@dataclass(frozen=True)
class Saved:
    """The editor exited with status 0, and `text` differs from the initial text."""

    text: str


@dataclass(frozen=True)
class Unchanged:
    """The editor exited with status 0 and left the text as it was, as after `:q!`."""

    notice: str = "Nothing was changed."


@dataclass(frozen=True)
class Aborted:
    """The editor exited with another status, as after `:cq`, or was killed."""

    notice: str


type EditorResult = Saved | Unchanged | Aborted


def build_command(file_path: str, line_number: int) -> list[str]:
    editor_command = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    editor_command = editor_command or next(filter(shutil.which, ("editor", "nano", "vi", "notepad")), "")
    try:
        arguments = [word.strip('"') for word in shlex.split(editor_command, posix=os.name != "nt")]
    except ValueError as error:
        raise DocuratorError(
            "EDITOR_FAILED", f"The editor command cannot be parsed: {error}.", _EDITOR_HINT
        ) from None
    if not arguments:
        raise DocuratorError("EDITOR_FAILED", "No editor was found.", _EDITOR_HINT)
    name = os.path.splitext(os.path.basename(arguments[0]))[0].lower()
    arguments[0] = shutil.which(arguments[0]) or arguments[0]
    if name in _GOTO_FLAG_EDITORS:
        return [*arguments, "--wait", "--goto", f"{file_path}:{line_number}"]
    if name in _COLON_SYNTAX_EDITORS:
        return [*arguments, *_COLON_SYNTAX_EDITORS[name], f"{file_path}:{line_number}"]
    return [*arguments, file_path] if name == "notepad" else [*arguments, f"+{line_number}", file_path]


def run_editor(app: App[Any], file_path: str, line_number: int) -> Aborted | None:
    """Edit `file_path` in place. Return `Aborted` if the editor's exit status is not 0."""
    arguments, exit_status, start_error = build_command(file_path, line_number), 0, None
    with nullcontext() if app.is_headless else app.suspend(), _preserve_terminal_state():
        try:  # catch inside the `with`: Textual does not resume after an exception
            exit_status = subprocess.run(arguments).returncode
        except OSError as error:
            start_error = error
    name = os.path.basename(arguments[0])
    if start_error:
        message = f"{name} could not be started: {start_error.strerror}."
        raise DocuratorError("EDITOR_FAILED", message, _EDITOR_HINT)
    if exit_status:
        return Aborted(
            f"{name} ended with status {exit_status}." if exit_status > 0 else f"{name} was killed."
        )
    return None


@contextmanager
def _preserve_terminal_state() -> Iterator[None]:
    """Ignore SIGINT in this process and restore the terminal attributes on exit.

    Ctrl+C then affects only the editor, and an editor that crashes cannot leave the terminal in raw mode.
    """
    previous_handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        if sys.platform == "win32" or not os.isatty(0):
            yield
        else:
            terminal_attributes = termios.tcgetattr(0)
            yield
            termios.tcsetattr(0, termios.TCSADRAIN, terminal_attributes)
    finally:
        signal.signal(signal.SIGINT, previous_handler)


@contextmanager
def edit_temporary_copy(app: App[Any], name: str, text: str, line_number: int = 1) -> Iterator[EditorResult]:
    """Open a temporary copy of `text` in the editor and yield the result. Only `Saved` has text to write.

    A modified copy is preserved if the editor aborts or the `with` block fails or is cancelled. The notice or
    the raised error then includes its path.
    """
    temporary_directory = tempfile.mkdtemp(prefix="docurator-")
    file_path = os.path.join(temporary_directory, os.path.basename(name))
    with open(file_path, "wb") as copy:
        copy.write(text.encode())

    def read_copy() -> bytes:
        with open(file_path, "rb") as copy:
            return copy.read()

    try:
        start_time = time.monotonic()
        aborted = run_editor(app, file_path, line_number)
        is_modified = read_copy() != text.encode()
        if aborted and is_modified:
            yield Aborted(f"{aborted.notice} Nothing was written. Your text is kept in {file_path}")
            return
        if not (aborted or is_modified) and time.monotonic() - start_time < _MIN_EDIT_SECONDS:
            yield Unchanged(_WAIT_FLAG_NOTICE)
        else:
            yield aborted or (Saved(read_copy().decode()) if is_modified else Unchanged())
    except OSError, UnicodeDecodeError:
        raise DocuratorError(
            "EDITOR_FAILED", f"{file_path} is missing or is not UTF-8 text.", "Nothing was changed."
        ) from None
    except (DocuratorError, Cancelled) as error:
        if not os.path.isfile(file_path) or read_copy() == text.encode():
            shutil.rmtree(temporary_directory, ignore_errors=True)
            raise
        reported_error = (
            error
            if isinstance(error, DocuratorError)
            else DocuratorError("CANCELLED", "Nothing was written.")
        )
        reported_error.fix = f"{reported_error.fix} Your text is kept in {file_path}".strip()
        raise reported_error from None
    shutil.rmtree(temporary_directory, ignore_errors=True)
