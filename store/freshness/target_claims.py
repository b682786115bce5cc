"""Assign the results of the claim resolvers to the targets whose text has the claims."""

import posixpath

from docurator.store.claims import load_claim_report, load_document_report
from docurator.store.claims.documents import DocumentScope
from docurator.store.claims.model import ClaimReport, ClaimResult
from docurator.store.freshness.targets import FreshnessTarget
from docurator.store.project import Project


def load_target_claims(
    project: Project, targets: list[FreshnessTarget]
) -> tuple[dict[str, list[ClaimResult]], ClaimReport]:
    """Return the results for each of `targets` by id, and the report that they come from.

    A skill has the results of every file in its directory and in the directories of its copies.
    """
    report = load_claim_report(project)
    scopes = {t.path: DocumentScope("document") for t in targets if t.kind in ("board", "document")}
    document_report = load_document_report(project, "dated", scopes)
    results_by_path: dict[str, list[ClaimResult]] = {}
    for result in (*(r for r in report.results if r.claim.path not in scopes), *document_report.results):
        results_by_path.setdefault(result.claim.path, []).append(result)
    skill_paths = {posixpath.dirname(path): path for path in project.list_paths("skill")}
    for path, results in list(results_by_path.items()):
        directory = posixpath.dirname(path)
        while directory and directory not in skill_paths:
            directory = posixpath.dirname(directory)
        if directory and skill_paths[directory] != path:
            results_by_path.setdefault(skill_paths[directory], []).extend(results)
    results_by_target = {
        target.id: [
            result
            for path in (target.path, *target.copies)
            for result in results_by_path.get(path, ())
            if target.contains_line(result.claim.line)
        ]
        for target in targets
    }
    return results_by_target, report._replace(error=report.error or document_report.error)
