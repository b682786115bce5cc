"""Open a project in another worktree. All worktrees of a repository share one queue."""

import os
from contextlib import suppress
from functools import partial

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.branch import get_branch


def open_worktree(project: Project, name: str) -> Project | None:
    """Return `project` in the worktree `name`, or None if that worktree no longer exists."""
    if name == project.location.worktree:
        return project

    def open_project() -> Project | None:
        location = project.location.list_worktrees().get(name)
        return project.open_location(location) if location else None

    return project.memoize(("worktree", name), open_project)


def list_other_worktrees(project: Project) -> list[Project]:
    """Return `project` in each other worktree, ordered by name. Nothing in them is read yet."""

    def open_projects() -> list[Project]:
        return [
            project.memoize(("worktree", name), partial(project.open_location, location))
            for name, location in sorted(project.location.list_worktrees().items())
            if name != project.location.worktree
        ]

    return project.memoize("other worktrees", open_projects)


def get_worktree_label(project: Project) -> str:
    """Return the branch of `project` or, with a detached HEAD, the name of its worktree's directory."""
    return get_branch(project.location) or os.path.basename(project.location.worktree_root)


def list_readable_worktrees(project: Project) -> list[Project]:
    """Return `project`, and each other worktree whose settings load. That one reports its own errors."""
    worktrees = [project]
    for worktree in list_other_worktrees(project):
        with suppress(DocuratorError):
            worktree.list_paths()
            worktrees.append(worktree)
    return worktrees
