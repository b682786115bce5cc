"""The host-independent form of a transcript."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from docurator.store.workspace.location import ProjectLocation, locate_project


class SessionEvent(NamedTuple):
    """One record that can count. `id` is the same in every copy of the record, or "" if it has none."""

    id: str
    session: str
    timestamp: float
    directory: str
    prompt: str = ""  # what the user typed
    skill: str = ""  # the name of a skill that the host loaded
    command: str = ""  # a finished shell command
    output: str = ""
    has_succeeded: bool = False


class Transcript(NamedTuple):
    """`key` identifies the transcript, and `version` changes whenever it does."""

    host: str
    key: str
    version: str
    read_events: Callable[[], Iterator[SessionEvent]]


class ProjectDirectories:
    """The project's root in every worktree."""

    def __init__(self, location: ProjectLocation) -> None:
        self.roots = sorted({worktree.root for worktree in location.list_worktrees().values()}, key=len)
        self._relative_paths: dict[str, str | None] = {}

    def get_relative_path(self, directory: Any) -> str | None:
        """Return `directory` relative to its root ("" for the root), or None if it is in another project."""
        if not isinstance(directory, str) or not os.path.isabs(directory) or "\0" in directory:
            return None
        if directory not in self._relative_paths:
            real_path, root = os.path.realpath(directory), locate_project(directory).root
            if root == real_path and root not in self.roots and not os.path.lexists(f"{root}/.git"):
                # Outside git, `locate_project` returns its argument.
                root = next((r for r in self.roots[::-1] if real_path.startswith(r + os.sep)), "")
                root = "" if os.path.exists(os.path.join(real_path, "docurator.toml")) else root
            relative_path = real_path[len(root) + 1 :].replace(os.sep, "/")
            self._relative_paths[directory] = relative_path if root in self.roots else None
        return self._relative_paths[directory]

    def __contains__(self, directory: object) -> bool:
        return self.get_relative_path(directory) is not None
