"""Fill an empty cache in a subprocess while the app imports Textual, which this module must not import."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from docurator.store.core.actor import Actor
from docurator.store.project import Project
from docurator.store.workspace.location import locate_project
from docurator.store.workspace.subprocesses import build_module_command


@contextmanager
def warm_empty_cache(project: Project) -> Iterator[bool]:
    """Yield whether `project` had no cache. The app never waits for the subprocess, and leaving kills it."""
    if os.path.exists(project.cache.path):
        yield False
        return
    streams = subprocess.DEVNULL
    command = build_module_command(__name__, project.root)
    with subprocess.Popen(command, stdin=streams, stdout=streams, stderr=streams) as process:
        threading.Thread(target=process.wait, daemon=True).start()  # reaps it
        try:
            yield True
        finally:
            process.kill()


def read_instructions(project: Project) -> None:
    project.list_rules()
    project.list_skills()


if __name__ == "__main__":
    read_instructions(Project(locate_project(sys.argv[1]), Actor.SCRIPT))
