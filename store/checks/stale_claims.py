"""Collect the stale claims that `check` or a pane reports for some files, so that they can be ignored."""

from collections.abc import Collection

from docurator.store.checks.context import CheckContext
from docurator.store.checks.links import check_dead_links
from docurator.store.claims import load_claim_report
from docurator.store.claims.documents import list_instruction_scopes
from docurator.store.freshness import build_report
from docurator.store.project import Project
from docurator.store.repairs.line_edits import ClaimLocation
from docurator.store.workspace.file_kinds import is_in_package
from docurator.store.workspace.git import GitError


def list_stale_claims(project: Project, paths: Collection[str]) -> list[ClaimLocation]:
    """Return the stale claims and dead links in `paths`, which are files or directories, in file order."""
    report = load_claim_report(project)
    if report.error:
        raise GitError(report.error, "Fix the cause and try again.")
    context = CheckContext(
        project, None, False, include_all=not list_instruction_scopes(project).keys() >= {*paths}
    )
    evidence = [item for freshness in build_report(project).values() for item in freshness.evidence]
    claims = {
        *(ClaimLocation(r.claim.path, r.claim.line, r.claim.token) for r in report.list_stale()),
        *(ClaimLocation(item.path, item.line, item.stale) for item in evidence),
        *(
            ClaimLocation(finding.path, finding.line, finding.stale or "")
            for finding in check_dead_links(context)
        ),
    }
    return sorted(
        claim
        for claim in claims
        if claim.token and any(claim.path == path or is_in_package(claim.path, path) for path in paths)
    )
