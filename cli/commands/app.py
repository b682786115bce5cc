"""Open the app. This is the default when no command is given."""

import argparse
import gc
import os
import sys

from docurator.cli.output import CommandResult
from docurator.cli.progress import PROGRESS_LINE
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
lazy from docurator.tui.cache_warmup import warm_empty_cache


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    if not all(stream and stream.isatty() for stream in streams) or os.environ.get("TERM") == "dumb":
        fix = "Run it in one, or use the plain commands: `docurator list queue`, `docurator --help`."
        raise DocuratorError("NO_TERMINAL", "The app needs a terminal.", fix)
    PROGRESS_LINE.suspend_line()  # `demo` tracks its progress up to here
    # The Kitty keyboard protocol drops text composed with an IME.
    os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    gc.disable()  # Imports allocate many objects but create no garbage.
    with warm_empty_cache(project) as is_first_run:
        try:
            from docurator.tui import app  # noqa: PLC0415
        finally:
            gc.enable()
        return CommandResult(exit_status=app.run(project, is_first_run))
