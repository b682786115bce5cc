"""Locate a project's root, worktree and git directories by reading files, without starting git."""

import os
from collections.abc import Callable
from typing import NamedTuple

SETTINGS_FILE = "docurator.toml"
BASELINE_FILE = ".docurator-baseline.json"  # the findings that `check` accepts
LOCAL_DIRECTORY = ".docurator"
_OPERATION_BY_MARKER = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def read_first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline().strip()
    except OSError:
        return ""


def _is_worktree_root(directory: str) -> bool:
    """Return whether `directory` has a valid `.git`. A sandbox can mount an empty one in any directory."""
    git_path = os.path.join(directory, ".git")
    if os.path.isdir(git_path):
        return os.path.lexists(os.path.join(git_path, "HEAD")) or not os.access(git_path, os.X_OK)
    return os.path.isfile(git_path) and read_first_line(git_path).startswith("gitdir: ")


def _is_project_root(directory: str) -> bool:
    return os.path.exists(os.path.join(directory, SETTINGS_FILE)) or _is_worktree_root(directory)


def _find_ancestor(directory: str, is_match: Callable[[str], bool]) -> str:
    while not is_match(directory):
        if os.path.dirname(directory) == directory:
            return ""
        directory = os.path.dirname(directory)
    return directory


class ProjectLocation(NamedTuple):
    """Absolute, resolved paths. Outside git, `worktree_root` is `root` and the git directories are ""."""

    root: str
    worktree_root: str
    git_dir: str = ""
    common_dir: str = ""

    @property
    def prefix(self) -> str:
        """The project root relative to `worktree_root`: "" or, in a monorepo, a path like "apps/shop/"."""
        return (
            ""
            if self.root == self.worktree_root
            else os.path.relpath(self.root, self.worktree_root).replace(os.sep, "/") + "/"
        )

    @property
    def worktree(self) -> str:
        """Git's name for a linked worktree, or "" for the main worktree."""
        return "" if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    @property
    def scope(self) -> str:
        """The storage key of this root in this worktree, independent of the mount point."""
        return f"{self.worktree}:{self.prefix}"

    @property
    def local_dir(self) -> str:
        return os.path.join(self.root, LOCAL_DIRECTORY)

    @property
    def state_dir(self) -> str:
        return os.path.join(self.common_dir, "docurator") if self.common_dir else self.local_dir

    @property
    def unfinished_write_path(self) -> str:
        """The path of the file that stores a plan while it is being written."""
        return os.path.join(self.local_dir, "unfinished.json")

    def get_git_operation(self) -> str:
        """Return the git operation in progress, such as "merge", or "" if there is none."""
        markers = _OPERATION_BY_MARKER.items() if self.git_dir else ()
        return next(
            (name for marker, name in markers if os.path.exists(os.path.join(self.git_dir, marker))), ""
        )

    def has_linked_worktrees(self) -> bool:
        """Return False if the repository certainly has one worktree. This costs one `stat` call."""
        return bool(self.common_dir) and os.path.isdir(os.path.join(self.common_dir, "worktrees"))

    def list_worktrees(self) -> dict[str, ProjectLocation]:
        """Return this project's location in every existing worktree, keyed by worktree name."""
        worktree_roots = (
            [os.path.dirname(self.common_dir)] if os.path.basename(self.common_dir) == ".git" else []
        )
        worktrees_dir = os.path.join(self.common_dir, "worktrees")
        for name in os.listdir(worktrees_dir) if self.has_linked_worktrees() else ():
            gitdir_path = read_first_line(os.path.join(worktrees_dir, name, "gitdir"))
            worktree_roots.append(os.path.dirname(os.path.join(worktrees_dir, name, gitdir_path)))
        roots = (
            os.path.realpath(os.path.join(worktree_root, self.prefix)) for worktree_root in worktree_roots
        )
        locations = [_locate_root(root) for root in roots if os.path.isdir(root)]
        matching_locations = [
            candidate
            for candidate in locations
            if candidate.common_dir == self.common_dir and candidate.prefix == self.prefix
        ]
        return {location.worktree: location for location in [*matching_locations, self]}


def _locate_root(root: str) -> ProjectLocation:
    worktree_root = _find_ancestor(root, _is_worktree_root)
    git_dir = os.path.join(worktree_root, ".git")
    if worktree_root and os.path.isfile(git_dir):
        git_dir = os.path.join(worktree_root, read_first_line(git_dir).removeprefix("gitdir: "))
    if not worktree_root or not os.path.isdir(git_dir):
        return ProjectLocation(root, root)
    common_dir = os.path.join(git_dir, read_first_line(os.path.join(git_dir, "commondir")))
    return ProjectLocation(root, worktree_root, os.path.realpath(git_dir), os.path.realpath(common_dir))


def locate_project(start_directory: str) -> ProjectLocation:
    """Locate the nearest ancestor with the settings file or a valid `.git`, else `start_directory`."""
    start_directory = os.path.realpath(start_directory)
    return _locate_root(_find_ancestor(start_directory, _is_project_root) or start_directory)
