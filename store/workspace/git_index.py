"""List the entries of git's index."""

import os
from functools import cached_property

from docurator.store.workspace.git import run_git_bytes
from docurator.store.workspace.location import ProjectLocation


class GitIndex:
    """Each property is parsed on first use, because an index can have many thousand entries."""

    def __init__(self, location: ProjectLocation) -> None:
        output = run_git_bytes(location, "ls-files", "-z", "-t", "--stage")
        self._rows = os.fsdecode(output).split("\0")[:-1]  # as in "H 100644 OBJECT 0<TAB>PATH"

    @cached_property
    def paths(self) -> dict[str, bool]:
        """Whether each path is checked out: not a submodule or sparsely excluded."""
        return {
            row.partition("\t")[2]: row[0] != "S" and not row.startswith("160000", 2) for row in self._rows
        }

    @cached_property
    def skipped_paths(self) -> set[str]:
        """The paths that have the skip-worktree bit."""
        return {row.partition("\t")[2] for row in self._rows if row[0] == "S"}

    @cached_property
    def symlink_paths(self) -> set[str]:
        return {row.partition("\t")[2] for row in self._rows if row.startswith("120000", 2)}
