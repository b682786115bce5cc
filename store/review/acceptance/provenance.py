"""Read a file's provenance from git: its accepted version and the local commits after it."""

from collections.abc import Collection, Sequence

from docurator.store.core.changes import FileChange
from docurator.store.core.merge import Merged, merge_text
from docurator.store.review.acceptance.remote_commits import list_local_commits
from docurator.store.review.comparison import FileText, decode_content
from docurator.store.workspace.git import find_merge_base, run_git
from docurator.store.workspace.git_objects import read_available_blobs, read_blobs
from docurator.store.workspace.location import ProjectLocation

_MAX_LOCAL_VERSIONS = 30
_MAX_CHANGES_PER_FILE, _MAX_COMMITS = 30, 2_000  # the newest ones are used


def list_all_tips(location: ProjectLocation, include_stashes: bool = True) -> list[str]:
    """Return the commits that all branches, tags and worktrees, and optionally stashes, point to."""
    tips = run_git(location, "rev-list", "--exclude=refs/stash", "--all", "--no-walk").split()
    return sorted({*tips, *(list_stashes(location) if include_stashes else ())})


def list_stashes(location: ProjectLocation) -> list[str]:
    return run_git(location, "rev-list", "--ignore-missing", "--walk-reflogs", "refs/stash", "--").split()


def list_own_commits(location: ProjectLocation, tips: list[str], excluded_tips: list[str]) -> list[str]:
    """Return the commits made in this repository that only the history of `tips` has, newest first."""
    local_commits = list_local_commits(location) if tips else set()
    if not local_commits:
        return []
    revisions = [*filter(str.isalnum, tips), *(f"^{tip}" for tip in excluded_tips if tip.isalnum())]
    rev_list_args = ("rev-list", "--ignore-missing", "--no-merges", "--topo-order", "--stdin")
    commits = run_git(location, *rev_list_args, stdin="".join(f"{line}\n" for line in revisions)).split()
    return [commit for commit in commits if commit in local_commits]


def list_commit_changes(location: ProjectLocation, commits: list[str], paths: list[str]) -> list[FileChange]:
    """Return the changes of `commits` to `paths`, in the order of `commits` for each path."""
    request = "".join(f"{commit}\n" for commit in commits)
    return _load_changes(location, _list_blob_transitions(location, request, paths))


def list_versions(
    location: ProjectLocation, trusted_commits: list[str], paths: list[str]
) -> dict[str, list[FileText]]:
    """Return, for each path, its accepted text in HEAD's history, then its text in each later local commit.

    The versions are ordered oldest first.
    """
    excluded = "".join(f"^{tip}\n" for tip in trusted_commits if tip.isalnum())
    rev_list_args = ("rev-list", "--ignore-missing", "HEAD", "--stdin")
    commits = run_git(location, *rev_list_args, "--boundary", stdin=excluded).split()
    boundaries = [commit[1:] for commit in commits if commit.startswith("-")] if commits else ["HEAD"]
    if len(boundaries) > 1:
        boundaries = run_git(location, "merge-base", "--independent", *boundaries).split()

    def read_texts(commit: str) -> list[FileText]:
        return [
            decode_content(data) for data in read_blobs(location, [f"{commit}:./{path}" for path in paths])
        ]

    base: list[FileText] = read_texts(boundaries[0]) if boundaries else [None] * len(paths)
    for boundary in boundaries[1:]:
        merge_base = find_merge_base(location, boundaries[0], boundary)
        base = [
            _merge_versions(*merge_inputs)
            for merge_inputs in zip(read_texts(merge_base or "none"), base, read_texts(boundary), strict=True)
        ]
    versions_by_path = {path: [text] for path, text in zip(paths, base, strict=True)}

    first_parent_commits = (
        run_git(location, *rev_list_args, "--first-parent", "--reverse", stdin=excluded) if commits else ""
    )
    transitions = _list_blob_transitions(location, first_parent_commits, paths)
    requests = [(path, after) for path in paths for _, after in transitions[path][-_MAX_LOCAL_VERSIONS:]]
    for (path, _), data in zip(requests, read_blobs(location, [name for _, name in requests]), strict=True):
        versions_by_path[path].append(decode_content(data))
    return versions_by_path


def list_unmerged_changes(
    location: ProjectLocation, trusted_commits: list[str], own_commits: Collection[str], paths: list[str]
) -> list[FileChange]:
    """Return accepted changes that are not in HEAD's history. A cherry-pick or squash can add their lines."""
    tips = "".join(f"{tip}\n" for tip in trusted_commits if tip.isalnum())
    rev_list_args = ("rev-list", "--ignore-missing", "--no-merges", f"--max-count={_MAX_COMMITS}")
    commits = run_git(location, *rev_list_args, "^HEAD", "--stdin", stdin=tips).split()
    return list_commit_changes(location, [commit for commit in commits if commit not in own_commits], paths)


def list_all_changes(
    location: ProjectLocation, paths: list[str], excluded_commits: Sequence[str] = ()
) -> list[FileChange]:
    """Return the changes to `paths` on any branch, in any stash, or in a commit reachable only by reflog.

    The history of `excluded_commits` is omitted.
    """
    rev_list_args = (
        "rev-list",
        "--ignore-missing",
        "--all",
        "--reflog",
        "--full-history",
        f"--max-count={_MAX_COMMITS}",
        "--stdin",
    )
    commits = (
        run_git(
            location,
            *rev_list_args,
            stdin="".join(
                f"{line}\n"
                for line in (*(f"^{tip}" for tip in excluded_commits if tip.isalnum()), "--", *paths)
            ),
        )
        if paths
        else ""
    )
    return _load_changes(location, _list_blob_transitions(location, commits, paths))


def _load_changes(
    location: ProjectLocation, transitions: dict[str, list[tuple[str, str]]]
) -> list[FileChange]:
    requests = [
        (path, *transition)
        for path in transitions
        for transition in transitions[path][:_MAX_CHANGES_PER_FILE]
    ]
    blobs = read_available_blobs(location, [name for _, *names in requests for name in names])
    return [
        FileChange(path, blobs[before], blobs[after])
        for path, before, after in requests
        if before in blobs and after in blobs
    ]


def _list_blob_transitions(
    location: ProjectLocation, commits: str, paths: list[str]
) -> dict[str, list[tuple[str, str]]]:
    """Return, for each path, its blob ids before and after each of `commits` that changes it, in order."""
    diff_tree_args = ("diff-tree", "--stdin", "-r", "-z", "--root", "--relative", "--no-commit-id")
    output = (
        run_git(location, *diff_tree_args, "--diff-merges=first-parent", stdin=commits) if commits else ""
    )
    records = output.split("\0")
    transitions: dict[str, list[tuple[str, str]]] = {path: [] for path in paths}
    for record, path in zip(records[::2], records[1::2], strict=False):
        if path in transitions:
            _, _, before, after, _ = record.split()
            transitions[path].append((before, after))
    return transitions


def _merge_versions(merge_base: FileText, first: FileText, second: FileText) -> FileText:
    if merge_base in (first, second) or first is None or second is None:
        return second if first == merge_base else first
    result = merge_text(merge_base or "", first, second)
    return result.text if isinstance(result, Merged) else second
