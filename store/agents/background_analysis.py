"""Finish the analysis that a hook had no time for, in a process that fills the cache and exits."""

import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
lazy import gc
lazy import subprocess

from docurator.store.core.actor import Actor
from docurator.store.project import Project
from docurator.store.workspace.location import ProjectLocation, locate_project
lazy from docurator.store.claims import load_claim_report
lazy from docurator.store.claims.deadline import limit_analysis
lazy from docurator.store.freshness import build_skill_report
lazy from docurator.store.storage.local_files import restrict_permissions
lazy from docurator.store.storage.lock import hold_lock
lazy from docurator.store.workspace.subprocesses import build_module_command, lower_priority

_TIMEOUT_SECONDS = 900
_LOCK_TIMEOUT_SECONDS = 0.2  # a hook holds the lock briefly to test it
_NICENESS = 10


@contextmanager
def continue_in_background(project: Project) -> Iterator[None]:
    """Start the background process if the block passes `project.analysis_deadline`.

    If that process is already running, the deadline expires at once, so that the block uses cached results.
    """
    is_running = _is_analysis_running(project.location)
    if is_running:
        project.analysis_deadline = 0
    yield
    deadline = project.analysis_deadline
    if not is_running and deadline is not None and time.monotonic() > deadline:
        with suppress(OSError):  # the next hook tries again
            _start_analysis(project.root)


def _get_lock_path(location: ProjectLocation) -> str:
    return os.path.join(location.state_dir, f"analysis-{zlib.crc32(os.fsencode(location.root)):08x}.lock")


def _is_analysis_running(location: ProjectLocation) -> bool:
    if not os.path.exists(_get_lock_path(location)):
        return False
    try:
        with hold_lock(_get_lock_path(location), 0):
            return False
    except OSError as error:
        return isinstance(error, TimeoutError)


def _start_analysis(root: str) -> subprocess.Popen[bytes]:
    """The process inherits no pipe or process group, so the host neither waits for it nor ends it."""
    process = subprocess.Popen(
        build_module_command(__name__, root),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    lower_priority(process.pid, _NICENESS)
    return process


def _run_analysis(root: str) -> None:
    """Compute what the brief needs. Raise `OSError` if the lock is held or the cache is read-only."""
    gc.set_threshold(50_000)
    project = Project(locate_project(root), Actor.SCRIPT)
    with (
        hold_lock(_get_lock_path(project.location), _LOCK_TIMEOUT_SECONDS),
        limit_analysis(project, _TIMEOUT_SECONDS),
    ):
        restrict_permissions(_get_lock_path(project.location), project.root)
        load_claim_report(project)
        build_skill_report(project)


if __name__ == "__main__":
    _run_analysis(sys.argv[1])
