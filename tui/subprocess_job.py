"""Run a store job in a subprocess, where it neither competes with the UI for the GIL nor retains memory."""

import gc
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import cast
lazy import asyncio

from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.location import locate_project
from docurator.store.workspace.subprocesses import build_module_command, lower_priority
from docurator.tui.error_handling import normalize_error


async def run_in_subprocess[T](root: str, job: Callable[[Project], T]) -> T:
    """Return the picklable `job` of the project at `root`. Cancelling the call kills the subprocess."""
    process = await asyncio.create_subprocess_exec(
        *build_module_command(__name__, root),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    lower_priority(process.pid)
    try:
        output, _ = await process.communicate(pickle.dumps(job))
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        raise RuntimeError(f"the background process exited with status {process.returncode}")
    result, error_arguments = pickle.loads(output)
    if error_arguments:
        raise DocuratorError(*error_arguments)
    return cast(T, result)


def _run_job(root: str) -> None:
    gc.set_threshold(50_000)
    result, error_arguments = None, None
    try:
        result = pickle.load(sys.stdin.buffer)(Project(locate_project(root), Actor.SCRIPT))
    except Exception as exception:
        error = normalize_error(exception)
        error_arguments = (error.code, error.message, error.fix)
    pickle.dump((result, error_arguments), sys.stdout.buffer)


if __name__ == "__main__":
    _run_job(sys.argv[1])
