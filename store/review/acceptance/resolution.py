"""Determine the accepted text of files that differ from the baseline.

A difference is accepted if it is only formatting, a rename, in the ledger, in the history at the first run,
or in a commit from a remote.
"""

from contextlib import suppress

from docurator.store.project import Project
from docurator.store.review.acceptance import ledger, provenance
from docurator.store.review.acceptance.approved_lines import (
    EditHistory,
    apply_approved_edits,
    collect_added_lines,
    collect_line_digests,
    compute_line_distance,
    list_line_edits,
)
from docurator.store.review.acceptance.format1_listing import was_reviewed_in_format1
from docurator.store.review.acceptance.own_commits import withdraw_edit
from docurator.store.review.acceptance.remote_commits import list_remote_tips
from docurator.store.review.comparison import (
    FileText,
    decode_content,
    encode_content,
    extract_alphanumerics,
    is_equivalent,
)
from docurator.store.storage import baseline_table, fact_table
from docurator.store.storage.cache import compute_digest
from docurator.store.storage.fact_table import SCAN_TOPIC
from docurator.store.workspace.file_kinds import SETTING_BY_KIND
from docurator.store.workspace.git_objects import MissingObjectError

type Texts = dict[str, FileText]
_MAX_EARLIER_TIPS = 100


def load_baselines(project: Project, current_texts: Texts) -> Texts:
    """Return the stored accepted text of each path in `current_texts`.

    A worktree that was never scanned inherits each file that another worktree has accepted.
    """
    database, scope = project.database, project.location.scope
    contents = baseline_table.load_contents(database, scope, [*current_texts])
    baselines = {path: decode_content(contents.get(path)) for path in current_texts}
    if not fact_table.has_fact(database, scope, SCAN_TOPIC, "seen"):
        accepted_digests = baseline_table.load_all_digests(database, project.location.prefix)
        for path, text in current_texts.items():
            if (data := encode_content(text)) is not None and (
                path,
                compute_digest(data),
            ) in accepted_digests:
                baselines[path] = text
    return baselines


def load_trusted_commits(project: Project) -> list[str]:
    """Return the tips of the history that existed at the first run."""
    return list(fact_table.get_facts(project.database, project.location.prefix, SCAN_TOPIC)["trusted"])


def list_known_remote_tips(project: Project) -> list[str]:
    """Return the current remote tips, then those of earlier scans, which git forgets at the next fetch."""
    facts = fact_table.get_facts(project.database, project.location.prefix, SCAN_TOPIC)
    current_tips = project.memoize("remote tips", lambda: list_remote_tips(project.location))
    return [*dict.fromkeys([*current_tips, *facts.get("remote tips", [])])][
        : len(current_tips) + _MAX_EARLIER_TIPS
    ]


def resolve_accepted_texts(project: Project, current_texts: Texts, baselines: Texts) -> Texts:
    """Return, for each path, the accepted text that is closest to its text in `current_texts`."""
    accepted_texts = {
        path: text for path, text in current_texts.items() if is_equivalent(path, baselines[path], text)
    }
    git_paths = {
        path: ledger.resolve_git_path(project, path) for path in current_texts if path not in accepted_texts
    }
    if not git_paths:
        return accepted_texts
    histories, git_versions = _load_provenance(
        project, {git_path: path for path, git_path in git_paths.items()}, baselines
    )
    missing_paths = {
        git_path: path
        for path, git_path in git_paths.items()
        if current_texts[path] is None and git_path in git_versions and not any(git_versions[git_path])
    }
    recoverable_paths = {  # removed by a branch switch, a stash or a pull
        missing_paths[file.path]
        for file in provenance.list_all_changes(project.location, [*missing_paths])
        for data in (file.before, file.after)
        if is_equivalent(file.path, baselines[missing_paths[file.path]], decode_content(data))
    }
    renames = _RenameDetector(project)
    for path in sorted(git_paths, key=lambda path: current_texts[path] is not None):
        current_text = current_texts[path]
        accepted, *local_versions = git_versions.get(git_paths[path], [baselines[path]])
        if all("\r\n" in (text or "") for text in (baselines[path], current_text or baselines[path])):
            accepted, *local_versions = map(_convert_to_crlf, [accepted, *local_versions])
        is_untracked = accepted is None and not any(local_versions) and path not in recoverable_paths
        for text in [*local_versions, current_text]:
            if accepted is None and text and current_text and (source := renames.pop_source(path, text)):
                accepted, accepted_texts[source] = text, None
            accepted = apply_approved_edits(path, histories[git_paths[path]], accepted, text)
        # Git knows nothing about a file that it never tracked.
        candidates = [baselines[path]] if is_untracked and accepted is None else [accepted, baselines[path]]
        nearest = accepted_texts[path] = _select_nearest(candidates, current_text, histories[git_paths[path]])
        if nearest and current_text is None:
            renames.add_deleted_file(path, nearest)
    return accepted_texts


def _convert_to_crlf(text: FileText) -> FileText:
    """Return a blob's `text` as `core.autocrlf` checks it out, so that a revert keeps the line endings."""
    return text.replace("\n", "\r\n") if text and "\r" not in text else text


def _select_nearest(candidates: list[FileText], text: FileText, history: EditHistory) -> FileText:
    """Return the candidate nearest to `text`. On a tie, return the first with the most approved lines."""
    if text in candidates:
        return text
    if len(set(candidates)) == 1:
        return candidates[0]
    approved_lines = collect_added_lines(history)
    return min(
        candidates,
        key=lambda candidate: (
            compute_line_distance(candidate, text),
            -len(approved_lines & collect_line_digests(candidate)),
        ),
    )


def _load_provenance(
    project: Project, git_paths: dict[str, str], baselines: Texts
) -> tuple[dict[str, EditHistory], dict[str, list[FileText]]]:
    """Return the accepted edits and the `provenance.list_versions` of each key of `git_paths`.

    `git_paths` maps a git path to its reviewed path.
    """
    histories = {git_path: ledger.load_history(project, git_path) for git_path in git_paths}
    if not project.location.git_dir:
        return histories, {}
    facts = fact_table.get_facts(project.database, project.location.prefix, SCAN_TOPIC)
    upgrade_tips, remote_tips = facts.get("trusted at upgrade", []), list_known_remote_tips(project)
    newly_visible_paths = [
        path for path in git_paths if upgrade_tips and not was_reviewed_in_format1(project, git_paths[path])
    ]
    other_paths = sorted({*git_paths}.difference(newly_visible_paths))
    versions: dict[str, list[FileText]] = {}
    for paths, extra_tips in ((other_paths, []), (newly_visible_paths, upgrade_tips)):
        if paths:
            trusted_tips = [*facts["trusted"], *extra_tips]
            tips = [*trusted_tips, *remote_tips]
            own_commits = provenance.list_own_commits(project.location, remote_tips, trusted_tips)
            with suppress(MissingObjectError):  # in a partial clone: the baseline and the ledger decide
                versions |= provenance.list_versions(project.location, tips, paths)
            unmerged_files = provenance.list_unmerged_changes(project.location, tips, {*own_commits}, paths)
            for file in unmerged_files:  # newest first
                edits = list_line_edits(decode_content(file.before), decode_content(file.after))
                histories[file.path] = [edits, *histories[file.path]]
            for file in provenance.list_commit_changes(project.location, own_commits, paths):
                if texts := versions.get(file.path):
                    path, (before, after) = git_paths[file.path], map(decode_content, file.contents)
                    accepted = apply_approved_edits(path, histories[file.path], before, after)
                    texts[0] = withdraw_edit(texts[0], accepted, after, baselines[path])
    return histories, versions


class _RenameDetector:
    """Match a new file with a deleted one of the same kind and content."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._deleted_files: dict[tuple[str, str], dict[str, str]] = {}

    def _get_key(self, path: str, text: str) -> tuple[str, str]:
        kind = self._project.classify_path(path)
        return SETTING_BY_KIND.get(kind, ""), extract_alphanumerics(text)

    def add_deleted_file(self, path: str, accepted_text: str) -> None:
        self._deleted_files.setdefault(self._get_key(path, accepted_text), {})[path] = accepted_text

    def pop_source(self, path: str, text: str) -> str:
        """Remove and return the deleted file that `path` was renamed from, or return ""."""
        candidates = self._deleted_files.get(self._get_key(path, text), {}) if self._deleted_files else {}
        source = next(
            (name for name, old_text in candidates.items() if is_equivalent(path, old_text, text)), ""
        )
        candidates.pop(source, None)
        return source
