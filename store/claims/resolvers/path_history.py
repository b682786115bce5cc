"""Find the commit that deleted a file or directory, and the path that git says it has now."""

import posixpath
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from docurator.store.claims.commit_index import PathChange
from docurator.store.claims.repository import Repository
from docurator.store.workspace.git import GitError, run_git

_MIN_MOVED_SHARE = 0.6  # of a directory's files, for the directory to count as renamed
_MODULE_ENTRY_STEMS = ("mod", "index", "__init__")


class Deletion(NamedTuple):
    commit: int | None  # None if not yet committed
    new_path: str
    is_directory: bool


def find_deletion(repository: Repository, path: str) -> Deletion | None:
    """Return how `path`, which history has and the current tree lacks, went away.

    Return None if it only existed on a merged branch.
    """
    history = repository.history
    files = history.list_files_under(path) or [path]
    uncommitted = [file for file in files if file in repository.uncommitted_deletions]
    deletions = {file: change for file in files if (change := _get_last_deletion(repository, file))}
    if not (uncommitted or deletions):
        return None
    commit = None if uncommitted else max(deletions.values()).commit
    last_files = uncommitted or [file for file, change in deletions.items() if change.commit == commit]
    if files == [path]:
        new_path = follow_renames(repository, path)
        if not new_path and commit is not None and not deletions[path].rename_path:
            new_path = follow_renames(repository, _find_rewritten_file(repository, path, commit))
        return Deletion(commit, new_path, is_directory=False)
    return Deletion(commit, _find_new_directory(repository, path, last_files, files), is_directory=True)


def _get_last_deletion(repository: Repository, path: str) -> PathChange | None:
    """Return the change that deleted the absent file `path`. A parallel branch may have modified it later."""
    changes = (change for change in reversed(repository.history.list_changes(path)) if change.status != "M")
    change = next(changes, None)
    return change if change and change.status == "D" else None


def _find_rewritten_file(repository: Repository, path: str, commit: int) -> str:
    """Return the file beside `path`, or of the same name, to which git pairs it at a lower similarity."""
    history, (directory, name) = repository.history, posixpath.split(path)
    added_paths = [
        other
        for other in history.paths_by_commit[commit]
        if (posixpath.dirname(other) == directory or posixpath.basename(other) == name)
        and posixpath.splitext(other)[1] == posixpath.splitext(path)[1]
        and any(change[:3] == (commit, "A", "") for change in history.list_changes(other))
    ]
    if len(added_paths) != 1:
        return ""
    options = ("-r", "-z", "-M30%", "--diff-filter=R", "--name-only", "--no-commit-id")
    with suppress(GitError):  # a partial clone lacks the content to compare
        if run_git(
            repository.snapshot.location,
            "diff-tree",
            *options,
            history.get_commit(commit).id,
            "--",
            path,
            *added_paths,
        ):
            return added_paths[0]
    return ""


def _find_new_directory(repository: Repository, path: str, last_files: list[str], files: list[str]) -> str:
    """Return where most of `last_files` went, else a directory of the same name that took most `files`."""
    new_paths = {file: follow_renames(repository, file) for file in files}
    tails = {file: file.removeprefix(path) for file in last_files}
    counts = Counter(
        new_paths[file].removesuffix(tail) for file, tail in tails.items() if new_paths[file].endswith(tail)
    )
    for new_path, count in counts.most_common(1):
        if count >= _MIN_MOVED_SHARE * len(last_files) and not path.startswith(new_path + "/"):
            return new_path
    moved_count = sum(map(bool, new_paths.values()))
    same_name_paths = [
        directory
        for directory in repository.find_by_suffix(posixpath.basename(path))
        if sum(new.startswith(directory + "/") for new in new_paths.values()) > moved_count / 2
    ]
    return same_name_paths[0] if len(same_name_paths) == 1 else ""


def follow_renames(repository: Repository, path: str) -> str:
    """Return the current path of the deleted file `path`, through any number of renames, or ""."""
    visited = set()
    while path and path not in visited and path not in repository.files:
        visited.add(path)
        if path in repository.uncommitted_deletions:
            new_path = repository.staged_renames.get(path, "")
        else:
            deletion = _get_last_deletion(repository, path)
            new_path = deletion.rename_path if deletion else ""
        if package := _find_package_directory(repository, path, new_path):
            return package
        path = new_path
    return "" if path in visited else path


def _find_package_directory(repository: Repository, path: str, new_path: str) -> str:
    """Return the directory into which the commit that deleted the module `path` split it, or ""."""
    directory, history = posixpath.splitext(path)[0], repository.history
    if directory == path or directory not in repository.directories:
        return ""
    if new_path and posixpath.splitext(posixpath.basename(new_path))[0] in _MODULE_ENTRY_STEMS:
        return ""
    first_commits = [history.list_changes(file)[0].commit for file in history.list_files_under(directory)]
    is_split = min(first_commits, default=-1) == history.get_last_commit(path)
    return directory if is_split and (not new_path or new_path.startswith(directory + "/")) else ""
