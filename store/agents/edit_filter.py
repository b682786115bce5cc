"""Select the edits to intercept for review. This runs before every edit, so it exits early."""

import os
from typing import NamedTuple

from docurator.store.agents.edit_tools import FileEdit, parse_edits
from docurator.store.agents.hosts import HookEvent
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.storage.app_lock import is_app_running
from docurator.store.workspace.location import locate_project
lazy from docurator.store.review.reviewed_paths import is_held


class InterceptedEdit(NamedTuple):
    project: Project
    path: str
    edit: FileEdit


def select_intercepted_edits(project: Project, event: HookEvent) -> list[InterceptedEdit]:
    """Return all edits of the tool call or none, because a host can only deny a call as a whole."""
    intercepted_edits = []
    for edit in parse_edits(event):
        if not (intercepted := _match_edit(project, edit)):
            return []
        intercepted_edits.append(intercepted)
    return intercepted_edits


def _match_edit(project: Project, edit: FileEdit) -> InterceptedEdit | None:
    owning_project = _find_project_with_app(project, edit.file_path)
    if owning_project is None:
        return None
    try:
        path = owning_project.make_relative_path(edit.file_path)
        resolved_path = owning_project.make_relative_path(owning_project.resolve_path(path))
    except DocuratorError:
        return None
    for candidate_path in (resolved_path, path):
        if is_held(owning_project, candidate_path):
            return InterceptedEdit(owning_project, candidate_path, edit)
    return None


def _find_project_with_app(project: Project, file_path: str) -> Project | None:
    """Return the nearest root above `file_path`, in its worktree, whose app is running.

    An outer root also reviews the files of a nested one, so a new `docurator.toml` must not end its hold.
    """
    owner = find_owning_project(project, file_path)
    while owner and not is_app_running(owner.location):
        owner = find_owning_project(project, owner.root) if owner.location.prefix else None
    return owner


def find_owning_project(project: Project, file_path: str) -> Project | None:
    """Return the project that contains `file_path`, or `None` if it is in another repository.

    The file may be in another worktree than the agent's, or under another root of a monorepo.
    """
    directory = os.path.dirname(file_path)
    return project.memoize(("owning project", directory), lambda: _open_project(project, directory))


def _open_project(project: Project, directory: str) -> Project | None:
    try:
        location = locate_project(directory)
    except ValueError:
        return None
    if location == project.location or (not location.git_dir and not project.location.git_dir):
        return project
    if location.common_dir != project.location.common_dir:
        return None
    return project.open_location(location)
