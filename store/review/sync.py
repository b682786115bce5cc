"""Regenerate the HTML pages and optionally add local usage counts to the glossaries' frequencies."""

from typing import NamedTuple

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.review import queue, usage_counts
from docurator.store.review.effects import Mechanical
from docurator.store.review.transaction import commit_plan
from docurator.store.sources.glossary import Glossary, page
from docurator.store.storage import count_table
from docurator.store.storage.database import Transaction
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.git import run_git
from docurator.store.workspace.location import ProjectLocation
lazy from docurator.store.sources.glossary.plan_builder import load_editor

_COMMON_DEFAULT_BRANCHES = ("main", "master", "trunk")


class SyncResult(NamedTuple):
    written_paths: list[str]
    folded_counts: dict[str, int]  # the amount added to each term's frequency
    # by path of a page that docurator did not generate: the proposal to replace it
    proposal_ids: dict[str, str]
    warnings: list[str]


def get_default_branch(location: ProjectLocation) -> str:
    """Return the remote's default branch, the first common name that exists, the only branch, or ""."""
    for target in (
        run_git(location, "for-each-ref", "--format=%(symref)", "refs/remotes/origin/HEAD")
    ).split():
        return target.removeprefix("refs/remotes/origin/")
    branches = run_git(location, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    candidates = [name for name in _COMMON_DEFAULT_BRANCHES if name in branches]
    return candidates[0] if candidates else "" if len(branches) > 1 else [*branches, get_branch(location)][0]


def _require_default_branch(location: ProjectLocation) -> None:
    """Raise unless on the default branch: git merges two increments from 3 to 5 into 5, not 7."""
    if location.git_dir and (
        not (default := get_default_branch(location)) or get_branch(location) != default
    ):
        current_branch = get_branch(location) or "a detached HEAD"
        fix = f"Switch to {default}" if default else "Name it with `git remote set-head origin BRANCH`"
        message = f"Counts are folded only on the default branch, and this is {current_branch}."
        raise DocuratorError(
            "NOT_DEFAULT_BRANCH", message, f"{fix}, or run `docurator sync` without --counts."
        )


def _fold_counts(
    project: Project,
    path: str,
    glossary: Glossary,
    unfolded_counts: dict[str, int],
    folded_counts: dict[str, int],
    warnings: list[str],
) -> tuple[Plan, Glossary]:
    """Return the plan that adds `unfolded_counts` to the frequencies, and the updated glossary.

    Each count moves to `folded_counts`, so only the first of two terms with the same name receives it.
    """
    frequencies = {}
    editor = None
    for term, layout in glossary.entries:
        if "frequency" in layout.fields and (count := unfolded_counts.pop(normalize_name(term.name), 0)):
            editor = editor or load_editor(project, path)
            if text := editor.render_frequency((term, layout), term.frequency + count):
                frequencies[term, layout], folded_counts[term.name] = text, count
            else:
                warnings.append(f"The trigger frequency of {term.name} is not a count, so it is unchanged.")
    if not editor or not frequencies:
        return [], glossary
    data, glossary = editor.set_frequencies(frequencies)
    return [FileChange(path, editor.document.data, data)], glossary


def sync_glossaries(project: Project, origin: str, fold_counts: bool = False) -> SyncResult:
    """Synchronize the glossaries and their pages as one undoable write.

    For a page that docurator did not generate, propose a replacement instead of overwriting it.
    """
    if not page.load_renderable_glossaries(project):
        if diagnostics := project.list_diagnostics("glossary"):
            raise DocuratorError(diagnostics[0].code, diagnostics[0].message)
        raise DocuratorError(
            "OBJECT_NOT_FOUND", "There is no glossary.", "Run `docurator init`, or propose a term."
        )
    if fold_counts:
        queue.collect_outboxes(project)
    folded_counts: dict[str, int] = {}
    foreign_page_glossaries: list[str] = []
    warnings: list[str] = []

    def make_plan() -> Plan:
        unfolded_counts = {}
        if fold_counts:
            _require_default_branch(project.location)
            usage = usage_counts.load_usage(project, "term")
            unfolded_counts = {
                name: term_usage.unfolded_count
                for name, term_usage in usage.items()
                if term_usage.unfolded_count > 0
            }
        plan: Plan = []
        for path, glossary in page.load_renderable_glossaries(project).items():
            changes, glossary = _fold_counts(
                project, path, glossary, unfolded_counts, folded_counts, warnings
            )
            change = page.regenerate_page(project, path, glossary)
            if page.is_foreign(change.before):
                foreign_page_glossaries.append(path)
            elif change.before != change.after:
                changes.append(change)
            plan += changes
        if not plan:
            raise DocuratorError("NO_CHANGE", "Everything is up to date.")
        return plan

    def on_commit(transaction: Transaction, write_id: str) -> None:
        count_table.record_folds(transaction, write_id, folded_counts)

    try:
        plan = commit_plan(
            project,
            "Fold counts" if fold_counts else "Sync the HTML page",
            make_plan,
            Mechanical(),
            on_commit=on_commit,
        )
    except DocuratorError as error:
        if error.code != "NO_CHANGE":
            raise
        plan = []
    result = SyncResult([change.path for change in plan], folded_counts, {}, warnings)
    result.warnings.extend(diagnostic.message for diagnostic in project.list_diagnostics("glossary"))
    has_frequency_field = (
        "frequency" in entry[1].fields
        for glossary in page.load_renderable_glossaries(project).values()
        for entry in glossary.entries
    )
    if fold_counts and not any(has_frequency_field):
        result.warnings.append("No glossary has a trigger frequency field, so the counts stay local.")
    for path in foreign_page_glossaries:
        _propose_page(project, path, origin, result)
    return result


def _propose_page(project: Project, path: str, origin: str, result: SyncResult) -> None:
    try:
        proposal = queue.propose_change(project, "page", {"glossary": path}, origin).proposal
        result.proposal_ids[page.get_page_path(path)] = proposal.id
    except DocuratorError as error:
        if error.code != "ALREADY_REJECTED":
            raise
        result.warnings.append(f"{page.get_page_path(path)} is left as it is: replacing it was rejected.")
