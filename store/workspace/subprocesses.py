"""Run one of docurator's own modules in a subprocess."""

import os
import sys
from contextlib import suppress


def build_module_command(module_name: str, root: str) -> list[str]:
    """Return the command that runs `module_name` for the project at `root`.

    `-P` keeps the working directory off `sys.path`, so that a project's file cannot shadow a module.
    """
    return [sys.executable, "-P", "-m", module_name, root]


def lower_priority(process_id: int, niceness: int = 5) -> None:
    """Make the niceness of `process_id` exceed this process's by `niceness`, also during its imports."""
    with suppress(AttributeError, OSError):  # Windows has no niceness
        os.setpriority(os.PRIO_PROCESS, process_id, os.getpriority(os.PRIO_PROCESS, 0) + niceness)
