"""Identify the commits that arrived from a remote, as opposed to own commits that were fetched back."""

import os
import re
from collections.abc import Iterator

from docurator.store.workspace.git import run_git
from docurator.store.workspace.location import ProjectLocation

_PUSH_MESSAGE = "update by push"
_CREATION_MESSAGE = re.compile(
    r"(?:commit|am|revert|cherry-pick)\b(?![^:]*: fast-forward$)"
    r"|(?:rebase|pull)\b[^:]*\((?:pick|reword|edit|squash|fixup|continue|merge)\):"
    r"|(?:merge|pull)\b.*: Merge made by "
)


def _read_lines(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readlines()
    except OSError:
        return []


def _read_reflog(path: str) -> list[tuple[str, str]]:
    """Return the new commit id and the message of each entry in the reflog file `path`, oldest first."""
    entries = (line.rstrip().partition("\t") for line in _read_lines(path))
    return [(fields[1], message) for header, _, message in entries if len(fields := header.split()) > 1]


def _iter_reflog_entries(directory: str) -> Iterator[tuple[str, str]]:
    for parent, _, names in os.walk(directory):
        for name in names:
            yield from _read_reflog(os.path.join(parent, name))


def list_local_commits(location: ProjectLocation) -> set[str]:
    """Return the commits that a reflog of any worktree records as created in this repository."""
    worktrees_directory = os.path.join(location.common_dir, "worktrees")
    names = os.listdir(worktrees_directory) if os.path.isdir(worktrees_directory) else []
    git_directories = [location.common_dir, *(os.path.join(worktrees_directory, name) for name in names)]
    return {
        commit
        for directory in git_directories
        for commit, message in _iter_reflog_entries(os.path.join(directory, "logs"))
        if _CREATION_MESSAGE.match(message)
    }


def _list_fetched_tips(location: ProjectLocation) -> set[str]:
    """Return the commits that were last fetched, excluding those that were pushed from this repository."""
    tips = {
        line.split()[0]
        for line in _read_lines(os.path.join(location.git_dir, "FETCH_HEAD"))
        if " of " in line and not line.rstrip().endswith(" of .")
    }
    logs_directory = os.path.join(location.common_dir, "logs")
    references = run_git(
        location, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/remotes"
    )
    for tip, name, *symref in map(str.split, references.splitlines()):
        entries = _read_reflog(os.path.join(logs_directory, name))
        if entries and entries[-1][1] == _PUSH_MESSAGE:
            tips.update([commit for commit, message in entries if message != _PUSH_MESSAGE][-1:])
        elif not symref:
            tips.add(tip)
    remote_entries = _iter_reflog_entries(os.path.join(logs_directory, "refs", "remotes"))
    return tips - {commit for commit, message in remote_entries if message == _PUSH_MESSAGE}


def list_remote_tips(location: ProjectLocation) -> list[str]:
    """Return the newest fetched commits that were not created in this repository."""
    tips = {tip for tip in _list_fetched_tips(location) if tip.isalnum()}
    local_commits = list_local_commits(location) if tips else set()
    if tips & local_commits:
        request = "".join(f"{commit}\n" for commit in local_commits if commit.isalnum())
        output = run_git(
            location, "rev-list", "--ignore-missing", "--no-walk", "--parents", "--stdin", stdin=request
        )
        parents_by_commit = {commit: parents for commit, *parents in map(str.split, output.splitlines())}
        while local_tips := tips & parents_by_commit.keys():
            tips = tips - local_tips | {parent for tip in local_tips for parent in parents_by_commit.pop(tip)}
    return sorted(tips - local_commits)
