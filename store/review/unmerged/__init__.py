"""List the terms and decisions that are approved in another worktree and not merged into this one.

The prompt hook calls this. A cached result costs two queries and a few `stat` calls for each worktree.
"""

import os
from contextlib import suppress
from typing import Any

from docurator.store.core.entries import Decision, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.unmerged.model import UnmergedEntry
from docurator.store.review.worktrees import get_worktree_label, list_other_worktrees
from docurator.store.sources import decisions
from docurator.store.storage import baseline_table, journal_table
from docurator.store.workspace.location import SETTINGS_FILE
lazy from docurator.store.review.unmerged.comparison import compare_worktree
lazy from docurator.store.storage import journal_file_table


def list_unmerged_entries(project: Project) -> list[UnmergedEntry]:
    """Return the entries of every other worktree. An unreadable worktree reports its own errors."""

    def collect_entries() -> list[UnmergedEntry]:
        entries: dict[tuple[str, str], UnmergedEntry] = {}
        for worktree in list_other_worktrees(project):
            with suppress(DocuratorError):
                for unmerged in _load_entries(project, worktree):
                    entries.setdefault((unmerged.title, unmerged.text), unmerged)
        return list(entries.values())

    return project.memoize("unmerged entries", collect_entries)


def find_unmerged_entry(project: Project, reference: str) -> UnmergedEntry | None:
    """Return the first entry whose id, with or without its branch, or whose title is `reference`."""
    return next(
        (
            unmerged
            for unmerged in list_unmerged_entries(project)
            if reference in (unmerged.entry.id, unmerged.entry.id.removesuffix(f"@{unmerged.branch}"))
            or reference.casefold() == unmerged.title.casefold()
        ),
        None,
    )


def _list_written_paths(project: Project) -> list[tuple[str, str, str]]:
    def query_paths() -> list[tuple[str, str, str]]:
        return journal_file_table.list_paths_by_worktree(project.database) if sequence else []

    sequence = journal_table.get_latest_sequence(project.database)
    return project.cache.get_or_compute("written paths", sequence, query_paths)


def _compute_signature(project: Project, paths: list[str]) -> int | None:
    """Return a value that changes with `paths`, the settings and the checked-out commit."""
    git_dir = os.path.relpath(project.location.git_dir, project.root)
    return project.cache.compute_signature([SETTINGS_FILE, f"{git_dir}/HEAD", f"{git_dir}/logs/HEAD", *paths])


def _load_entries(project: Project, worktree: Project) -> list[UnmergedEntry]:
    name, branch = worktree.location.worktree, get_worktree_label(worktree)
    writes = project.memoize("written paths", lambda: _list_written_paths(project))
    paths = sorted({row[2] for row in writes if row[0] == name or row[1] == branch})
    if not paths:
        return []
    local_signature = project.memoize(
        "entry signature",
        lambda: _compute_signature(
            project, project.list_paths("glossary") + decisions.list_source_paths(project)
        ),
    )
    digests = baseline_table.load_digests(project.database, worktree.location.scope, paths)
    key = (branch, local_signature, _compute_signature(worktree, paths), hash(tuple(digests.values())))
    return project.cache.get_or_compute(
        f"unmerged entries of {name}",
        None if None in key else key,
        lambda: compare_worktree(project, worktree, paths),
        lambda entries: [(entry.kind, tuple(entry.entry), *entry[1:]) for entry in entries],
        lambda rows: [*map(_unpack_entry, rows)],
    )


def _unpack_entry(row: tuple[Any, ...]) -> UnmergedEntry:
    return UnmergedEntry(Term._make(row[1]) if row[0] == "term" else Decision._make(row[1]), *row[2:])
