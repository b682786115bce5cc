"""Resolve the two revisions of a comparison, and list the branches that can be compared."""

import os
from typing import NamedTuple

from docurator.store.checks.changed_files import FETCH_HINT, list_default_branches, shorten_ref
from docurator.store.core.errors import DocuratorError
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.git import find_merge_base, resolve_commit, run_git, run_git_bytes
from docurator.store.workspace.location import ProjectLocation

_MAX_BRANCHES = 200


class RevisionRange(NamedTuple):
    base: str
    head: str
    merge_base_commit: str
    head_commit: str


class Branch(NamedTuple):
    name: str
    ref: str
    day: str  # of its last commit
    subject: str
    is_current: bool


def _require_repository(location: ProjectLocation) -> None:
    if not location.git_dir:
        message = "This is not a git repository, so it has no branches to compare."
        raise DocuratorError("NO_REPOSITORY", message, "Run the command in a repository.")


def find_default_branch(location: ProjectLocation) -> str:
    """Return the short name of the default branch, or "" if there is none."""
    ref = next(iter(list_default_branches(location)), "")
    target = run_git(location, "symbolic-ref", "-q", ref, success_codes=(0, 1)).strip() if ref else ""
    return shorten_ref(target or ref)


def resolve_range(location: ProjectLocation, base: str = "", head: str = "") -> RevisionRange:
    """Resolve `base` (default: the default branch) and `head` (default: HEAD)."""
    _require_repository(location)
    base, head = base or find_default_branch(location), head or "HEAD"
    if not base:
        fix = "Name the base, as in `docurator diff develop`."
        raise DocuratorError("BASE_MISSING", "There is no default branch to compare with.", fix)
    base_commit, head_commit = resolve_commit(location, base), resolve_commit(location, head)
    for role, name, commit in (("base", base, base_commit), ("head", head, head_commit)):
        if not commit:
            fix = FETCH_HINT.replace("another base", f"another {role}")
            raise DocuratorError(f"{role.upper()}_MISSING", f"The {role} {name} is not a commit here.", fix)
    if not (merge_base := find_merge_base(location, base_commit, head_commit)):
        raise DocuratorError(
            "BASE_MISSING", f"The base {base} shares no history with {head} here.", FETCH_HINT
        )
    return RevisionRange(base, head, merge_base, head_commit)


def list_changed_paths(location: ProjectLocation, revisions: RevisionRange) -> list[str]:
    """Return the files that differ. A renamed file is listed under both paths."""
    options = ("-r", "-z", "--name-only", "--relative", "--no-renames")
    output = run_git_bytes(
        location, "diff-tree", *options, revisions.merge_base_commit, revisions.head_commit
    )
    return os.fsdecode(output).split("\0")[:-1]


def list_unmerged_branches(location: ProjectLocation, base: str) -> list[Branch]:
    """Return the branches with commits that `base` lacks: the current one, then the newest first.

    A remote-tracking branch is omitted if a local branch has the same commit.
    """
    _require_repository(location)
    if not (base_commit := resolve_commit(location, base)):
        raise DocuratorError("BASE_MISSING", f"The base {base} is not a commit here.", FETCH_HINT)
    output = run_git(
        location,
        "for-each-ref",
        f"--no-merged={base_commit}",
        "--sort=-committerdate",
        "--format=%(refname)%00%(objectname)%00%(symref)%00%(committerdate:short)%00%(subject)",
        *("refs/heads", "refs/remotes"),
    )
    rows = [line.split("\0", 4) for line in output.split("\n")[:-1]]
    local_commits = {commit for ref, commit, *_ in rows if ref.startswith("refs/heads/")}
    current_ref = f"refs/heads/{get_branch(location)}"
    branches = [
        Branch(shorten_ref(ref), ref, day, subject, ref == current_ref)
        for ref, commit, symbolic_target, day, subject in rows
        if not symbolic_target and (ref.startswith("refs/heads/") or commit not in local_commits)
    ]
    return sorted(branches, key=lambda branch: not branch.is_current)[:_MAX_BRANCHES]
