"""Detect the files and tasks that changed after a text that uses them was verified."""

import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

from docurator.store.claims.commit_index import PathChange
from docurator.store.claims.manifests.tasks import RUNNERS, parse_tasks
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.source_code import is_script, strip_comments
from docurator.store.core.text import format_count
from docurator.store.freshness.baseline import remove_whitespace
from docurator.store.freshness.context import AnalysisContext, get_base_name
from docurator.store.freshness.model import Evidence

_MAX_INSPECTED_COMMITS = 5  # later commits per file that are checked for whitespace-only changes
_SHORT_FILE_LINES = 40
_REWRITE_RATIO = 0.2
# These files change routinely, and their relevant content is tracked per entry or per task.
_VOLATILE_FILE = re.compile(
    r"(?i)(?:change(?:log|s)|history|news|release[-_]notes|readme|\.?agents|claude|version)(?:\.(?:md|txt|rst))?"
    r"|.*[.-](?:lock|manifest)(?:\.json|\.yaml)?|go\.(?:sum|mod)|package\.json|(?:pyproject|cargo)\.toml"
    r"|pubspec\.yaml|makefile|justfile|\.gitignore"
)
_QUOTED_NAME = re.compile(r"`([A-Za-z_-][\w.-]{3,60})(?:\(\))?`")
ContentExtractor = Callable[[str], str | None]


class _FileDrift(NamedTuple):
    """A file's text at `base_commit`, when the target was accurate, its current text and later changes."""

    base_commit: int
    base_text: str
    current_text: str
    later_changes: list[PathChange]


def check_changed_dependency(context: AnalysisContext, result: ClaimResult) -> Evidence | None:
    """Return evidence if the file or task that `result` resolves to changed after the baseline."""
    claim = result.claim
    if claim.type == "task":
        return _check_changed_task(context, claim, result.target)
    if context.target.kind == "board" or (claim.is_example and claim.syntax != "script"):
        return None
    return _check_changed_file(context, claim, result.target)


def _check_changed_file(context: AnalysisContext, claim: Claim, path: str) -> Evidence | None:
    kind = context.repository.snapshot.classify_path(path)
    if (
        kind not in ("", "document")
        or _VOLATILE_FILE.fullmatch(get_base_name(path))
        or path == context.target.path
    ):
        return None

    def normalize_content(text: str) -> str:
        return remove_whitespace(strip_comments(path, text))

    drift = _find_drift(context, path, normalize_content)
    if not drift or not (claim.syntax == "script" or is_script(path) or _is_relevant_drift(context, drift)):
        return None
    uninspected_commits = [change.commit for change in drift.later_changes[_MAX_INSPECTED_COMMITS:]]
    commits = [
        *_list_modifying_commits(
            context, path, drift.later_changes[:_MAX_INSPECTED_COMMITS], normalize_content
        ),
        *uninspected_commits,
    ]
    return _build_drift_evidence(
        context, claim.line, path, f"`{path}`", get_base_name(path), drift, commits, normalize_content
    )


def _check_changed_task(context: AnalysisContext, claim: Claim, path: str) -> Evidence | None:
    noun, name = RUNNERS[claim.owner].noun, claim.name

    def extract_recipe(text: str) -> str | None:
        task_body = (parse_tasks(claim.owner, path, text) or {}).get(name)
        return None if task_body is None else remove_whitespace(task_body)

    if not (drift := _find_drift(context, path, extract_recipe)):
        return None
    description, summary = f"The {noun} `{name}` of `{path}`", f"{noun} {name}"
    commits = _list_modifying_commits(context, path, drift.later_changes, extract_recipe)
    return _build_drift_evidence(
        context, claim.line, path, description, summary, drift, commits, extract_recipe
    )


def _find_drift(context: AnalysisContext, path: str, extract_content: ContentExtractor) -> _FileDrift | None:
    """Return the drift of `path`, or None if `extract_content` gives the same result as at the baseline.

    A reverted change is therefore not drift.
    """
    repository, baseline = context.repository, context.baseline
    current_text = repository.read_text(path)
    if baseline is None or current_text is None:
        return None
    later_changes = context.list_later_changes(path)
    is_by_date = later_changes and baseline.ancestors.has_commit(later_changes[0].commit)
    base_commit = repository.history.get_parent(later_changes[0].commit) if is_by_date else baseline.commit
    while (base_text := repository.read_at_commit(base_commit, path)) is None or extract_content(
        base_text
    ) is None:
        if not later_changes:
            return None
        base_commit = later_changes.pop(0).commit  # added after the baseline: compare with its first version
    return (
        None
        if base_commit is None or extract_content(base_text) == extract_content(current_text)
        else _FileDrift(base_commit, base_text, current_text, later_changes)
    )


def _is_relevant_drift(context: AnalysisContext, drift: _FileDrift) -> bool:
    """Return whether `drift` in a file that is referenced but not executed affects the target.

    Additions to a long file do not. At least `_REWRITE_RATIO` of its lines, or a name that the target quotes,
    must have been removed.
    """
    old_lines, new_lines = (
        set(map(str.strip, text.split("\n"))) for text in (drift.base_text, drift.current_text)
    )
    if len(old_lines) <= _SHORT_FILE_LINES or len(old_lines - new_lines) >= _REWRITE_RATIO * len(old_lines):
        return True
    target = context.target
    lines = context.repository.read_lines(target.path)[target.line - 1 : target.end or None]
    quoted_names = set(_QUOTED_NAME.findall("\n".join(lines)))
    return any(name in drift.base_text and name not in drift.current_text for name in quoted_names)


def _list_modifying_commits(
    context: AnalysisContext, path: str, changes: list[PathChange], extract_content: ContentExtractor
) -> list[int]:
    read_at_commit, read_before_change = (
        context.repository.read_at_commit,
        context.repository.read_before_change,
    )
    return [
        change.commit
        for change in changes
        if extract_content(read_at_commit(change.commit, path) or "")
        != extract_content(read_before_change(change, path) or "")
    ]


def _build_drift_evidence(
    context: AnalysisContext,
    line: int,
    path: str,
    description: str,
    summary: str,
    drift: _FileDrift,
    commits: list[int],
    extract_content: ContentExtractor,
) -> Evidence:
    commit_description = context.repository.history.describe_commit(commits[-1] if commits else None)
    commit_description = (
        f"in {format_count(len(commits), 'commit')}, last {commit_description}"
        if len(commits) > 1
        else commit_description
    )
    fingerprint = f"{description}:{zlib.crc32((extract_content(drift.current_text) or '').encode())}"
    extra_fields = {
        "target": path,
        "base": context.repository.history.get_commit(drift.base_commit).id,
        "fingerprint": fingerprint,
    }
    message = f"{description} has changed since it was verified, {commit_description}."
    return context.build_evidence(line, "changed", message, f"{summary} changed", commits, **extra_fields)
