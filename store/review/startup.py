"""Open a project for an entry point."""

import os

from docurator.store.core.actor import Actor
from docurator.store.project import Project
from docurator.store.workspace.location import locate_project
lazy from docurator.store.review.transaction import recover_interrupted_write
lazy from docurator.store.storage.state_file import adopt_local_state


def open_project(directory: str, actor: Actor, timeout_seconds: float = 10.0) -> Project:
    """Open the project that contains `directory`, and roll back any write interrupted by a crash."""
    project = Project(locate_project(directory), actor, timeout_seconds)
    location = project.location
    if location.git_dir and not location.prefix and not os.path.exists(project.database.path):
        adopt_local_state(location, project.database.path, timeout_seconds)
    if os.path.exists(location.unfinished_write_path):
        recover_interrupted_write(project)
    return project
