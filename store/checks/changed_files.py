"""Find committed and uncommitted changes since the merge base, using only git plumbing commands."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.git import find_merge_base, resolve_commit, run_git
from docurator.store.workspace.location import ProjectLocation
lazy from docurator.store.workspace.git_objects import read_blobs

_DEFAULT_BRANCHES = (
    *("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"),
    *("refs/heads/main", "refs/heads/master"),
)
FETCH_HINT = "Fetch it with its history (in GitHub Actions, `fetch-depth: 0`), or name another base."


class ComparisonBase(NamedTuple):
    """The commit to compare with. `description` names it or, if `commit` is empty, gives the reason."""

    commit: str
    description: str
    is_explicit: bool = False


def list_default_branches(location: ProjectLocation) -> dict[str, str]:
    """Return the commit of each existing ref that may be the default branch, most likely first."""
    fields = run_git(
        location, "for-each-ref", "--format=%(refname) %(objectname)", *_DEFAULT_BRANCHES
    ).split()
    commits = dict(zip(fields[::2], fields[1::2], strict=True))
    return {ref: commits[ref] for ref in _DEFAULT_BRANCHES if ref in commits}


def shorten_ref(ref: str) -> str:
    return ref.removeprefix("refs/").partition("/")[2]


def find_base(location: ProjectLocation, requested_ref: str | None, head_commit: str = "") -> ComparisonBase:
    """Return the merge base with `requested_ref`, else with the default branch, else the head.

    The head is `head_commit`, by default HEAD.
    """
    if requested_ref and len(requested_ref) >= 40 and not requested_ref.strip("0"):
        return ComparisonBase("", "the base is all zeros, as on the first push of a branch.")
    head = head_commit or resolve_commit(location)
    if requested_ref:
        requested_commit = resolve_commit(location, requested_ref)
        if head and requested_commit and (commit := find_merge_base(location, requested_commit, head)):
            return ComparisonBase(commit, f"the merge base with {requested_ref}", is_explicit=True)
        reason = "shares no history with HEAD here" if requested_commit else "is not a commit here"
        raise DocuratorError(
            "BASE_MISSING", f"The base {requested_ref} {reason}, so changes cannot be checked.", FETCH_HINT
        )
    for ref, tip in list_default_branches(location).items():
        if head and (commit := head if tip == head else find_merge_base(location, ref, head)):
            return ComparisonBase(commit, f"the merge base with {shorten_ref(ref)}")
    if head:
        return ComparisonBase(head, "the last commit")
    return ComparisonBase(
        "", "there is no commit to compare with." if location.git_dir else "this is not a git repository."
    )


def _decode_text(data: bytes | None) -> str | None:
    return None if data is None else data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class ChangedFiles:
    def __init__(
        self, project: Project, commit: str, untracked_paths: list[str], path_filter: Callable[[str], bool]
    ):
        self._project, self._commit, self._path_filter = project, commit, path_filter
        command = ("diff-tree", "-r") if project.commit_id else ("diff-index",)
        commits = filter(None, (commit, project.commit_id))
        output = run_git(
            project.location, *command, "-z", "--raw", "--relative", "--no-renames", *commits, "--"
        )
        fields = output.split("\0")
        rows = list(zip(fields[::2], fields[1::2], strict=False))
        self.added_paths = [*untracked_paths, *(path for row, path in rows if row.endswith("A"))]
        # Includes files with only a new mtime, because git's index is never refreshed.
        self._candidate_paths = {*untracked_paths, *(path for row, path in rows if "120000 " not in row[:15])}

    def read_at_base(self, *paths: str) -> list[bytes | None]:
        """Return the content of each of `paths` at the base commit, or None where it did not exist."""
        return read_blobs(self._project.location, [f"{self._commit}:./{path}" for path in paths])

    @cached_property
    def documents(self) -> dict[str, tuple[str | None, str | None]]:
        """`(base text, current text)` of each changed document by path; None where the file is absent."""
        paths = sorted(filter(self._path_filter, self._candidate_paths))
        texts_by_path = {}
        for path, base_data in zip(paths, self.read_at_base(*paths), strict=True):
            with suppress(DocuratorError):
                old_text, new_text = _decode_text(base_data), _decode_text(self._project.read_bytes(path))
                if old_text != new_text:
                    texts_by_path[path] = (old_text, new_text)
        return texts_by_path
