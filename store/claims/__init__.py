"""Find what instructions claim about the repository, and judge each claim by the files and their history.

`extraction` finds the claims, `resolvers` judge them, and every consumer reads the resulting `ClaimReport`.
"""

from collections.abc import Collection, Mapping
from typing import Any

from docurator.store.claims.cache import load_or_compute
from docurator.store.claims.documents import DocumentScope, list_instruction_scopes
from docurator.store.claims.ignored import drop_ignored_results
from docurator.store.claims.model import Claim, ClaimReport, ClaimResult, deserialize_result, serialize_result
from docurator.store.project import Project
lazy from docurator.store.claims.analysis import analyze_documents
lazy from docurator.store.claims.summary import summarize_report
lazy from docurator.store.storage.claim_summary import save_claim_summary

_INSTRUCTIONS_REPORT = "memory"


def load_claim_report(project: Project) -> ClaimReport:
    """Return the report for the project's instructions in the work tree. It is cached."""
    return project.memoize(
        "claims",
        lambda: load_document_report(project, _INSTRUCTIONS_REPORT, list_instruction_scopes(project)),
    )


def load_document_report(project: Project, name: str, scopes: Mapping[str, DocumentScope]) -> ClaimReport:
    """Return the report for the documents in `scopes`, cached under `name`."""

    def compute_report() -> tuple[Any, list[str] | None]:
        report, dependencies = analyze_documents(
            project,
            scopes,
            project.read_bytes,
            commit_id=project.commit_id,
            cache_name=f"claims.extracted.{name}",
        )
        if report.error and not report.results and project.analysis_deadline is not None:
            report = report._replace(results=_load_previous_results(project, name))
        if name == _INSTRUCTIONS_REPORT and not (report.error or project.commit_id):
            save_claim_summary(project.cache, summarize_report(project.root, report))
        return ([*map(serialize_result, report.results)], *report[1:]), None if report.error else dependencies

    if not scopes:
        return ClaimReport()
    key = [(path, *scope) for path, scope in scopes.items()]
    rows, *notes = load_or_compute(project, f"claims.report.{name}", key, compute_report)
    return drop_ignored_results(project, ClaimReport(tuple(map(deserialize_result, rows)), *notes))


def _load_previous_results(project: Project, name: str) -> tuple[ClaimResult, ...]:
    """Return the stale results of the last complete analysis whose tokens are still in position."""
    cached = project.cache.get_entry(f"claims.report.{name}")
    results = [
        result for result in map(deserialize_result, cached[1][0] if cached else ()) if result.is_stale
    ]
    lines = {path: project.read_text(path).split("\n") for path in {result.claim.path for result in results}}

    def is_in_position(claim: Claim) -> bool:
        return "".join(lines[claim.path][claim.line - 1 : claim.line]).startswith(claim.token, claim.column)

    return tuple(result for result in results if is_in_position(result.claim))


def resolve_files(project: Project, paths: Collection[str]) -> ClaimReport:
    """Return the uncached report for those of `paths` that are instructions."""
    scopes = {path: scope for path, scope in list_instruction_scopes(project).items() if path in paths}
    return resolve_texts(project, {path: project.read_bytes(path) or b"" for path in scopes}, scopes=scopes)


def resolve_texts(
    project: Project,
    texts: Mapping[str, bytes],
    *,
    commit_id: str = "",
    is_draft: bool = False,
    scopes: Mapping[str, DocumentScope] = frozendict(),
) -> ClaimReport:
    """Return the report for `texts`, the content of documents by path, which need not be on disk.

    Claims are resolved against the full commit id `commit_id`, or else the work tree. With `is_draft`, the
    texts are proposals, so a mention of something that was removed earlier is stale too. A path without an
    entry in `scopes` is read as a whole rules file.
    """
    text_scopes = {path: scopes.get(path, DocumentScope("rules")) for path in texts}
    report, _ = analyze_documents(project, text_scopes, texts.get, commit_id=commit_id, is_draft=is_draft)
    return drop_ignored_results(project, report)
