"""Find the checked-out branch, without starting git where HEAD is a plain file."""

import os

from docurator.store.workspace.location import ProjectLocation, read_first_line
lazy from docurator.store.workspace.git import run_git


def get_branch(location: ProjectLocation) -> str:
    """Return the current branch name, or "" when HEAD is detached or outside a repository."""
    head = read_first_line(os.path.join(location.git_dir, "HEAD")) if location.git_dir else ""
    if head == "ref: refs/heads/.invalid":  # the reftable format stores HEAD elsewhere
        return run_git(location, "symbolic-ref", "-q", "--short", "HEAD", success_codes=(0, 1)).strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""
