"""Compare the head of a branch with its merge base."""

from collections.abc import Iterator
from contextlib import suppress

from docurator.store.agents.setup.generated_text import adds_only_instruction_block, is_generated_file
from docurator.store.checks import Report, check_project
from docurator.store.commit_project import CommitProject, open_commit
from docurator.store.core.merge import compute_hunks
from docurator.store.loading.context import compute_context
from docurator.store.loading.host_settings import list_hosts_in_use
from docurator.store.loading.tree import WorkTree
from docurator.store.project import Project
from docurator.store.pull_requests.memory_changes import MemoryComparison
from docurator.store.pull_requests.model import BranchDiff, MemoryChange, TokenChange, TouchedDecision
from docurator.store.pull_requests.revisions import list_changed_paths, resolve_range
from docurator.store.retrieval.related import NAMED_KINDS, RelatedFinder
from docurator.store.sources.decisions.governed_paths import list_governing_decisions
from docurator.store.workspace.files import UnavailableError

_KINDS_WITH_RELATED = ("term", "decision", "rule", "skill", "lesson")
_MAX_RELATED_QUERIES = 200


def compare_branch(project: Project, base: str = "", head: str = "") -> BranchDiff:
    """Return what the commits of `head` (default: HEAD) do since its merge base with `base`.

    `base` defaults to the default branch. The work tree and the index are neither read nor changed.
    """
    revisions = resolve_range(project.location, base, head)
    changed_paths = list_changed_paths(project.location, revisions)
    with (
        open_commit(project, revisions.head_commit) as head_project,
        open_commit(head_project, revisions.merge_base_commit) as base_project,
    ):
        comparison = MemoryComparison(base_project, head_project)
        changes, warnings = comparison.list_changes(), comparison.warnings
        if error := head_project.tree.missing_object_error or base_project.tree.missing_object_error:
            raise error
        findings = []
        if changed_paths:
            report = check_project(head_project, revisions.merge_base_commit, new_only=True)
            findings, warnings = report.findings, warnings + _list_check_warnings(report)
        if head_project.settings_error:
            warnings.append(f"At the head, the default settings apply: {head_project.settings_error.message}")
        return BranchDiff(
            *revisions,
            _add_related_entries(head_project, [_mark_init_text(head_project, c) for c in changes], warnings),
            findings,
            _list_touched_decisions(base_project, head_project, changed_paths),
            [*_iter_token_changes(base_project, head_project)],
            warnings,
        )


def _list_check_warnings(report: Report) -> list[str]:
    """Return the skips that may hide a finding or misreport an old one as new."""
    return [
        str(skip._replace(is_failure=False))
        for skip in report.skipped
        if skip.is_failure
        or any(rule.startswith(("--", "local/")) or rule.endswith("at the base") for rule in skip.rules)
        or ("broken-instruction" in skip.rules and "switched off" not in skip.reason)
    ]


def _mark_init_text(head: Project, change: MemoryChange) -> MemoryChange:
    is_new_template = False
    with suppress(UnavailableError):
        is_new_template = change.change == "added" and head.memoize(
            ("is generated", change.path), lambda: is_generated_file(head.read_text(change.path))
        )
    is_from_init = is_new_template or adds_only_instruction_block(
        change.before, change.after, head.list_paths("protocol")
    )
    return change._replace(is_from_init=is_from_init and not change.list_transitions())


def _add_related_entries(
    head: Project, changes: list[MemoryChange], warnings: list[str]
) -> list[MemoryChange]:
    """Return `changes` with the entries of `head` on the subject of the lines that each one adds."""
    indexes = [
        i
        for i, change in enumerate(changes)
        if change.after and not change.is_from_init and change.kind in _KINDS_WITH_RELATED
    ]
    if len(indexes) > _MAX_RELATED_QUERIES:
        warnings.append(f"Related entries are shown for the first {_MAX_RELATED_QUERIES} changes only.")
    changes = list(changes)
    with RelatedFinder(head) as finder:
        for index in indexes[:_MAX_RELATED_QUERIES]:
            change = changes[index]
            hunks = compute_hunks(change.before.split("\n"), change.after.split("\n"))
            if added_text := "\n\n".join("\n".join(hunk.lines) for hunk in hunks).strip():
                title = change.title if change.kind in NAMED_KINDS else ""
                related = finder.find_entries(title, added_text, {change.id})
                changes[index] = change._replace(related=tuple(related))
    return changes


def _list_touched_decisions(base: Project, head: Project, paths: list[str]) -> list[TouchedDecision]:
    """A decision that the branch retires still counts, with its status at `head`."""
    head_decisions = {decision.id: decision for decision in head.list_decisions()}
    touched: dict[str, TouchedDecision] = {}
    for project in (base, head):
        for decision, governed_paths in list_governing_decisions(project, paths):
            known_paths = touched[decision.id].paths if decision.id in touched else []
            if merged_paths := sorted({*known_paths, *governed_paths} - {decision.path}):
                touched[decision.id] = TouchedDecision(
                    head_decisions.get(decision.id, decision), merged_paths
                )
    return [*touched.values()]


def _iter_token_changes(base: CommitProject, head: CommitProject) -> Iterator[TokenChange]:
    trees = WorkTree(base), WorkTree(head)
    for host in dict.fromkeys(host for tree in trees for host in list_hosts_in_use(tree)):
        before, after = (compute_context(tree, host) for tree in trees)
        yield TokenChange(host, after.title, before.always_tokens, after.always_tokens)
