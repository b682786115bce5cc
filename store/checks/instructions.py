"""Check rules for the claims that instructions make, and for the drift of dated skills and rules."""

from collections.abc import Iterator

from docurator.store.checks.context import CheckContext, RuleSkipped
from docurator.store.checks.finding import Finding
from docurator.store.checks.links import list_unresolved_links
from docurator.store.claims import load_claim_report
from docurator.store.claims.model import ClaimResult
from docurator.store.freshness import Freshness, build_rule_report, build_skill_report
from docurator.store.freshness.targets import list_rule_targets, list_skill_targets
from docurator.store.workspace.git import GitError


def _list_freshness_results(context: CheckContext) -> list[Freshness]:
    """Return results for skills and rules only: the full report would analyze every dated document."""
    return [*build_skill_report(context.project).values(), *build_rule_report(context.project).values()]


def _iter_stale_claims(context: CheckContext, verdict: str) -> Iterator[ClaimResult]:
    """Yield the results with `verdict`, except for links that `dead-link` reports."""
    dead_links = {(link.source, link.path) for link in context.compute_once(list_unresolved_links)}
    for result in load_claim_report(context.project).results:
        if result.verdict == verdict and not (
            result.claim.type == "link" and (result.claim.path, result.target) in dead_links
        ):
            yield result


def make_claim_finding(result: ClaimResult) -> Finding:
    claim, new_text = result.claim, result.replacement or result.renamed_to
    fix = f"Use {new_text} instead." if new_text else "Update the instruction to the current procedure."
    return Finding(
        claim.path,
        claim.line,
        result.message,
        fix,
        subject=result.summary,
        stale=claim.token,
        replacement=result.replacement,
    )


def check_broken_instructions(context: CheckContext) -> Iterator[Finding]:
    """Report broken claims.

    Gate failures are excluded: they are stored on one machine, and CI must match a local run.
    """
    yield from map(make_claim_finding, _iter_stale_claims(context, "broken"))
    report = load_claim_report(context.project)
    if report.error:
        raise GitError(report.error)
    if report.history_note:
        raise RuleSkipped(report.history_note)


def check_drifted_instructions(context: CheckContext) -> Iterator[Finding]:
    """Report each doubtful claim that no stamp confirms, and one warning per otherwise drifted target."""
    project, results = context.project, context.compute_once(_list_freshness_results)
    dated_targets = [t for t in (*list_skill_targets(project), *list_rule_targets(project)) if t.verified]
    unconfirmed = {(evidence.path, evidence.message) for result in results for evidence in result.evidence}
    for result in _iter_stale_claims(context, "doubtful"):
        claim = result.claim
        is_dated = any(t.path == claim.path and t.contains_line(claim.line) for t in dated_targets)
        if not is_dated or (claim.path, result.message) in unconfirmed:
            yield make_claim_finding(result)
    for freshness in results:
        drift = [evidence for evidence in freshness.evidence if not evidence.stale]
        if freshness.state == "drifted" and drift:
            message = drift[0].message + f" (And {len(drift) - 1} more.)" * (len(drift) > 1)
            fix = "Read it again, then fix it or stamp it with `v` in the app."
            yield Finding(drift[0].path, drift[0].line, message, fix, subject="drift")
    for advisory in (advisory for freshness in results for advisory in freshness.advisories):
        if advisory.code == "unavailable":
            raise GitError(advisory.message)
