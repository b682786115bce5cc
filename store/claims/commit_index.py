"""An index of the paths that each commit changed: read in bulk, cached and extended as HEAD moves."""

import heapq
import os
from bisect import bisect_left
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from docurator.store.claims.deadline import check_deadline
from docurator.store.claims.model import Commit
from docurator.store.core.text import truncate_text
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.git import GitError, resolve_commit, run_git

_CACHE_NAMESPACE = "freshness.history"
_MAX_PROCESSES, _MIN_COMMITS_PER_PROCESS = 4, 500
_SUBMODULE_MODE = "160000"
_CommitRow = tuple[str, list[int], str, str, str]  # id, parents, commit date, author date, subject


class PathChange(NamedTuple):
    """One commit's change to a path.

    `commit` is a position in `CommitIndex`. `rename_path` is the source or destination of a rename.
    """

    commit: int
    status: str  # A added, M modified, D deleted
    rename_path: str = ""
    blob_id: str = ""  # of the new content; "" for a deletion or a submodule


class AncestorSet(NamedTuple):
    """A commit and its ancestors: every position up to `prefix_end`, plus `later_commits`."""

    prefix_end: int
    later_commits: frozenset[int]

    def has_commit(self, commit: int) -> bool:
        return commit <= self.prefix_end or commit in self.later_commits


class CommitIndex:
    """Commits by position from 0, parents first. Paths are relative to the project root."""

    def __init__(
        self, rows: list[_CommitRow], changes_by_path: dict[str, list[Any]], is_shallow: bool
    ) -> None:
        self._rows, self._changes_by_path, self.is_shallow = rows, changes_by_path, is_shallow
        self.head = len(rows) - 1
        self.list_versions = lru_cache(maxsize=1024)(self._list_versions)

    def get_commit(self, position: int) -> Commit:
        row = self._rows[position]
        return Commit(row[0], row[2], row[4])

    def get_author_date(self, position: int) -> str:
        """Return the author date of the commit at `position`, which a rebase preserves."""
        return self._rows[position][3]

    def get_parent(self, position: int) -> int | None:
        return next(iter(self._rows[position][1]), None)

    def get_parent_id(self, position: int | None) -> str:
        """Return the id of the first parent of `position`, or of the head if `position` is None."""
        parent = self.head if position is None else self.get_parent(position)
        return "" if parent is None or parent < 0 else self._rows[parent][0]

    def get_order(self, position: int | None) -> int:
        """Return a sort key for `position` in which None, the work tree, is latest."""
        return self.head + 1 if position is None else position

    def describe_commit(self, position: int | None) -> str:
        if position is None:
            return "in the working tree, not yet committed"
        return f"in {self._rows[position][0][:7]} on {self._rows[position][2]}"

    def list_paths(self) -> Collection[str]:
        """Return every file in the history."""
        return self._changes_by_path.keys()

    def get_last_commit(self, path: str) -> int:
        """Return the last commit that changed the file or directory `path`, or -1."""
        files = self.list_files_under(path) or [path]
        return max((self._changes_by_path[f][-1][0] for f in files if f in self._changes_by_path), default=-1)

    def get_rename(self, path: str, position: int) -> str:
        """Return the path to which the commit at `position` renamed `path`, or ""."""
        return next((c.rename_path for c in self.list_changes(path) if c[:2] == (position, "D")), "")

    def existed_at(self, path: str, position: int | None) -> bool:
        """Return whether the file or directory `path` existed at `position`; None stands for the head."""
        position = self.head if position is None else position
        for file in (path, *self.list_files_under(path)):
            statuses = [change[1] for change in self._changes_by_path.get(file, ()) if change[0] <= position]
            if statuses and statuses[-1] != "D":
                return True
        return False

    def find_by_suffix(self, suffix: str) -> list[str]:
        """Return the files and directories in the history whose last components are `suffix`."""
        paths = self.paths_by_name.get(suffix.rpartition("/")[2], ())
        return [path for path in paths if f"/{path}".endswith(f"/{suffix}")]

    def list_changes(self, path: str) -> list[PathChange]:
        """Return the changes to `path`, oldest first."""
        return [PathChange(*change) for change in self._changes_by_path.get(path, ())]

    def get_blob_id(self, path: str, position: int) -> str:
        """Return the id of the content that the commit at `position` wrote to `path`, or ""."""
        changes = self._changes_by_path.get(path, [])
        index = bisect_left(changes, (position,))
        return changes[index][3] if index < len(changes) and changes[index][0] == position else ""

    def _list_versions(self, path: str) -> list[tuple[PathChange, str]]:
        """Return `(change, path at that commit)` for each version of `path`, newest first, across renames."""
        versions: list[tuple[PathChange, str]] = []
        while path:
            upper_bound = versions[-1][0].commit if versions else len(self._rows)
            earlier_changes, name, path = (
                [t for t in self.list_changes(path) if t.commit < upper_bound],
                path,
                "",
            )
            for change in reversed(earlier_changes):
                if change.status != "D":
                    versions.append((change, name))
                if change.status == "A":
                    path = change.rename_path
                    break
        return versions

    def has_path(self, path: str) -> bool:
        return path in self._changes_by_path or path in self.children_by_directory

    @cached_property
    def positions(self) -> dict[str, int]:
        return {row[0]: position for position, row in enumerate(self._rows)}

    @cached_property
    def children_by_directory(self) -> dict[str, list[str]]:
        """The direct children, files and directories, of every directory in the history."""
        children: dict[str, list[str]] = {}
        for path in self._changes_by_path:
            while path:
                directory = path.rpartition("/")[0]
                is_new = directory not in children
                children.setdefault(directory, []).append(path)
                path = directory if is_new else ""
        return children

    @cached_property
    def paths_by_name(self) -> dict[str, list[str]]:
        """Every file and directory path in the history, keyed by base name."""
        paths_by_name: dict[str, list[str]] = {}
        for paths in self.children_by_directory.values():
            for path in paths:
                paths_by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return paths_by_name

    def list_files_under(self, directory: str) -> list[str]:
        descendants = list(self.children_by_directory.get(directory, ()))
        for path in descendants:
            descendants += self.children_by_directory.get(path, ())
        return [path for path in descendants if path in self._changes_by_path]

    @cached_property
    def paths_by_commit(self) -> dict[int, list[str]]:
        paths_by_commit: dict[int, list[str]] = {}
        for path, changes in self._changes_by_path.items():
            for change in changes:
                paths_by_commit.setdefault(change[0], []).append(path)
        return paths_by_commit

    def find_ancestors(self, commit: int) -> AncestorSet:
        """Return `commit` and its ancestors.

        The traversal stops at the first commit that has every earlier commit as an ancestor.
        """
        heap = [-commit]
        visited: set[int] = set()
        while heap:
            position = -heapq.heappop(heap)
            if position in self._convergence_commits:
                return AncestorSet(position, frozenset(visited))
            if position not in visited:
                visited.add(position)
                for parent in self._rows[position][1]:
                    heapq.heappush(heap, -parent)
        return AncestorSet(-1, frozenset(visited))

    @cached_property
    def _convergence_commits(self) -> set[int]:
        tips: set[int] = set()
        positions: set[int] = set()
        for position, row in enumerate(self._rows):
            tips.difference_update(row[1])
            if not tips:
                positions.add(position)
            tips.add(position)
        return positions


def load_commit_index(snapshot: ProjectSnapshot, commit_id: str = "") -> CommitIndex:
    """Return the index for `commit_id`, by default HEAD. It is empty outside git and with no commits."""
    location = snapshot.location
    shallow_path = os.path.join(location.common_dir, "shallow")
    shallow_mtime = (
        os.stat(shallow_path).st_mtime_ns if location.git_dir and os.path.exists(shallow_path) else 0
    )
    head = commit_id or resolve_commit(location)
    if not head:
        return CommitIndex([], {}, False)
    return snapshot.memoize(
        ("commit index", head, shallow_mtime),
        lambda: _update_index(snapshot, head, shallow_mtime, is_checked_out=not commit_id),
    )


def _update_index(
    snapshot: ProjectSnapshot, head: str, shallow_mtime: int, *, is_checked_out: bool
) -> CommitIndex:
    """Extend the cached index to `head`. It replaces the cached one only if `is_checked_out`."""
    location = snapshot.location
    cached = snapshot.cache.get_entry(_CACHE_NAMESPACE)
    if cached and cached[0] == (head, shallow_mtime):
        return CommitIndex(cached[1][0], cached[1][1], bool(shallow_mtime))
    rows, changes_by_path = cached[1] if cached and cached[0][1] == shallow_mtime else ([], {})
    cached_head = rows[-1][0] if rows and resolve_commit(location, rows[-1][0]) else ""
    new_commits = _list_commits(snapshot, head, *(["^" + cached_head] if cached_head else []))
    shared_ids = {parent for ids, *_ in new_commits for parent in ids[1:]} | {head}
    if cached_head not in shared_ids:
        rows, changes_by_path = _keep_ancestors(rows, changes_by_path, shared_ids if cached_head else set())
    _append_commits(snapshot, rows, changes_by_path, new_commits)
    if is_checked_out or not cached:
        snapshot.cache.put_entry(_CACHE_NAMESPACE, (head, shallow_mtime), (rows, changes_by_path))
    return CommitIndex(rows, changes_by_path, bool(shallow_mtime))


def _keep_ancestors(
    rows: list[_CommitRow], changes_by_path: dict[str, list[Any]], commit_ids: set[str]
) -> tuple[list[_CommitRow], dict[str, list[Any]]]:
    """Return the index data for `commit_ids` and their ancestors only, with new positions."""
    kept = {position for position, row in enumerate(rows) if row[0] in commit_ids}
    for position in reversed(range(len(rows))):
        kept.update(rows[position][1] if position in kept else ())
    positions = {old: new for new, old in enumerate(sorted(kept))}
    kept_rows = [
        (rows[old][0], [positions[parent] for parent in rows[old][1]], *rows[old][2:]) for old in positions
    ]
    kept_changes = {
        path: [(positions[change[0]], *change[1:]) for change in changes if change[0] in positions]
        for path, changes in changes_by_path.items()
    }
    return kept_rows, {path: changes for path, changes in kept_changes.items() if changes}


def _list_commits(snapshot: ProjectSnapshot, *revisions: str) -> list[tuple[list[str], str, str, str]]:
    options = ("--topo-order", "--reverse", "--parents", "--encoding=UTF-8", "--format=%cs %as %s")
    lines = run_git(
        snapshot.location, "rev-list", *options, *revisions, "--", timeout_seconds=check_deadline(snapshot)
    ).split("\n")
    return [
        (
            ids.split()[1:],
            metadata[:10],
            metadata[11:21],
            metadata[22:] if len(metadata) < 140 else truncate_text(metadata[22:], 120),
        )
        for ids, metadata in zip(lines[::2], lines[1::2], strict=False)
    ]


def _diff_commits(snapshot: ProjectSnapshot, commits: list[str]) -> str:
    """Return the `git diff-tree` output for `commits`, splitting a long list across processes."""

    def diff_batch(batch: list[str]) -> str:
        options = ("diff-tree", "--stdin", "-r", "-z", "--root", "--relative", "--raw")
        commit_lines = "".join(commit_id + "\n" for commit_id in batch)
        try:
            return run_git(
                snapshot.location,
                *options,
                "-M",
                stdin=commit_lines,
                timeout_seconds=check_deadline(snapshot),
            )
        except GitError:  # a partial clone lacks the old blobs that similarity-based rename detection needs
            return run_git(
                snapshot.location,
                *options,
                "-M100%",
                stdin=commit_lines,
                timeout_seconds=check_deadline(snapshot),
            )

    batch_size = max(len(commits) // min(os.cpu_count() or 1, _MAX_PROCESSES) + 1, _MIN_COMMITS_PER_PROCESS)
    with ThreadPoolExecutor(_MAX_PROCESSES) as pool:
        outputs = list(
            pool.map(
                diff_batch,
                (commits[offset : offset + batch_size] for offset in range(0, len(commits), batch_size)),
            )
        )
    return "".join(outputs)


def _append_commits(
    snapshot: ProjectSnapshot,
    rows: list[_CommitRow],
    changes_by_path: dict[str, list[Any]],
    new_commits: list[tuple[list[str], str, str, str]],
) -> None:
    """Add `new_commits` to `rows` and `changes_by_path`."""
    positions = {row[0]: position for position, row in enumerate(rows)}
    for (commit_id, *parents), commit_date, author_date, subject in new_commits:
        positions[commit_id] = len(rows)
        rows.append(
            (commit_id, [positions[p] for p in parents if p in positions], commit_date, author_date, subject)
        )
    output = _diff_commits(snapshot, [ids[0] for ids, *_ in new_commits])
    fields, position = iter(output.split("\0")[:-1]), 0
    for field in fields:
        if field[0] != ":":
            position = positions[field]
            continue
        _, mode, _, blob_id, status = field.split(" ")
        if status == "D" or mode == _SUBMODULE_MODE:
            blob_id = ""
        if status[0] == "R":
            old_path, new_path = next(fields), next(fields)
            changes_by_path.setdefault(old_path, []).append((position, "D", new_path, ""))
            changes_by_path.setdefault(new_path, []).append((position, "A", old_path, blob_id))
        else:
            change = (position, status if status in "AD" else "M", "", blob_id)
            changes_by_path.setdefault(next(fields), []).append(change)
