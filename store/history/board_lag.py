"""Measure the number of commits and days since the board last changed."""

import os
import time
from typing import NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources import board
from docurator.store.workspace.git import resolve_commit, run_git
from docurator.store.workspace.git_objects import read_blobs


class BoardLag(NamedTuple):
    """`commit_count` commits and `age_days` days since a board last changed, at Unix time `changed_at`."""

    commit_count: int
    age_days: int
    changed_at: float


def compute_board_lag(project: Project) -> BoardLag | None:
    """Return the lag, or None without a board or a commit. An uncommitted edit is dated by its mtime."""
    location = project.location
    lines_by_path = {
        path: data
        for path in board.list_board_paths(project)
        if (data := _read_lines(project, path)) is not None
    }
    if not lines_by_path or not resolve_commit(location):
        return None
    last_commit = run_git(location, "rev-list", "-1", "--timestamp", "HEAD", "--", *lines_by_path)
    committed_blobs = read_blobs(location, [f"HEAD:./{path}" for path in lines_by_path])
    modified_paths = [
        path
        for path, blob in zip(lines_by_path, committed_blobs, strict=True)
        if not blob or _split_lines(blob) != lines_by_path[path]
    ]
    if modified_paths or not last_commit:
        changed_at = max(
            os.path.getmtime(project.resolve_path(path)) for path in modified_paths or lines_by_path
        )
        revision_arguments = [f"--max-age={int(changed_at) + 1}", "HEAD"]
    else:
        timestamp, commit = last_commit.split()
        changed_at, revision_arguments = float(timestamp), [f"{commit}..HEAD"]
    commit_count = run_git(location, "rev-list", "--count", "--no-merges", *revision_arguments, "--", ".")
    return BoardLag(int(commit_count), max(int(time.time() - changed_at) // 86400, 0), changed_at)


def _split_lines(data: bytes) -> list[bytes]:
    """Split `data` into lines, so that git's line-ending conversion on checkout does not count as an edit."""
    return data.splitlines()


def _read_lines(project: Project, path: str) -> list[bytes] | None:
    try:
        data = project.read_bytes(path)
    except DocuratorError:
        return None
    return None if data is None else _split_lines(data)
