"""Find the new path of a renamed file."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

lazy from rapidfuzz import fuzz, process

from docurator.store.checks.context import CheckContext, RuleSkipped
from docurator.store.workspace.git import GitError, resolve_commit, run_git

_MAX_COMMITS = 300
_MIN_SIMILARITY = 80
_COMMON_NAMES = ("readme", "index", "skill", "_index")
_RENAME_OPTIONS = ("-z", "-M", "-l200", "--diff-filter=R", "--name-status", "--relative")


def _parse_rename_pairs(output: str) -> Iterator[tuple[str, str]]:
    fields = output.split("\0")
    return zip(fields[1::3], fields[2::3], strict=False)


class RenameResolver:
    def __init__(self, context: CheckContext) -> None:
        self._context = context

    def find_new_path(self, path: str) -> str | None:
        """Return the new path of `path` from git renames, else similar content, else a unique file name."""
        files, current_path, visited_paths = self._context.files, path, set()
        while current_path in self._git_renames and current_path not in visited_paths:
            visited_paths.add(current_path)
            current_path = self._git_renames[current_path]
            if files.find_path(current_path):
                return current_path
        name = posixpath.basename(path)
        name_matches = files.find_by_name(name)
        if len(name_matches) > 1 or name.lower().partition(".")[0] in _COMMON_NAMES:
            name_matches = [candidate for candidate in name_matches if candidate.lower() == path.lower()]
        return self._find_by_content(current_path) or (name_matches[0] if len(name_matches) == 1 else None)

    @cached_property
    def _git_renames(self) -> dict[str, str]:
        project = self._context.project
        head = project.commit_id or resolve_commit(project.location)
        if not head:
            return {}

        def list_renames(*command: str, revisions: tuple[str, ...] = (), stdin: str = "") -> dict[str, str]:
            arguments = (*command, *_RENAME_OPTIONS)
            try:
                output = run_git(project.location, *arguments, *revisions, stdin=stdin)
            except GitError:  # a partial clone lacks the blobs for similarity-based detection
                output = run_git(project.location, *arguments, "-M100%", *revisions, stdin=stdin)
            return dict(_parse_rename_pairs(output))

        def read_committed_renames() -> dict[str, str]:
            commits = run_git(project.location, "rev-list", f"-{_MAX_COMMITS}", "--reverse", head, "--")
            return list_renames("diff-tree", "--stdin", "--no-commit-id", "-r", stdin=commits)

        staged_renames = (
            {} if project.commit_id else list_renames("diff-index", "--cached", revisions=(head, "--"))
        )
        return project.cache.get_or_compute("check.renames", head, read_committed_renames) | staged_renames

    def _find_by_content(self, path: str) -> str | None:
        with suppress(RuleSkipped, GitError):
            changed_documents = self._context.changes.documents
            if text := changed_documents.get(path, (None, None))[0]:
                added_documents = {
                    name: new_text
                    for name, (old_text, new_text) in changed_documents.items()
                    if old_text is None
                }
                best_match = process.extractOne(
                    text, added_documents, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY
                )
                return best_match[2] if best_match else None
        return None
