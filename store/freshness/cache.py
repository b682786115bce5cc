"""Cache the results of `analyze_targets` until HEAD or a file that it read changes."""

import zlib
from typing import Any

from docurator.store.claims.cache import load_or_compute
from docurator.store.claims.model import Commit, serialize_result
from docurator.store.core.dates import get_today
from docurator.store.freshness.model import Advisory, Evidence, Freshness, make_claim_evidence
from docurator.store.freshness.target_claims import load_target_claims
from docurator.store.freshness.targets import FreshnessTarget
from docurator.store.project import Project
lazy from docurator.store.freshness.analyzer import analyze_targets
lazy from docurator.store.workspace.git import GitError


def load_analyses(
    project: Project, cache_name: str, targets: list[FreshnessTarget], stamp_commits: dict[str, str]
) -> dict[str, Freshness]:
    if not targets:
        return {}
    namespace = f"freshness.{cache_name}"
    claim_results, report = load_target_claims(project, targets)

    def compute_analyses() -> tuple[dict[str, tuple[Any, ...]], list[str] | None]:
        analyses, dependencies = analyze_targets(project, namespace, targets, stamp_commits, claim_results)
        is_complete = all(
            a.code != "unavailable" for analysis in analyses.values() for a in analysis.advisories
        )
        rows = {target_id: _serialize_freshness(analysis) for target_id, analysis in analyses.items()}
        return rows, dependencies if is_complete else None

    # a rule's change count depends on today's date
    day = get_today() if any(target.kind == "rule" for target in targets) else ""
    claims_key = [[*map(serialize_result, results)] for results in claim_results.values()]
    key = (day, [*map(tuple, targets)], stamp_commits, _compute_deprecation_key(project), claims_key)
    try:
        rows = load_or_compute(project, namespace, key, compute_analyses)
    except GitError as error:
        advisory = Advisory("unavailable", f"{error.message} {error.fix}".strip())
        return {
            target.id: Freshness(
                evidence=tuple(
                    make_claim_evidence(r) for r in claim_results[target.id] if r.verdict == "broken"
                ),
                advisories=(advisory,),
                line=target.line,
            )
            for target in targets
        }
    messages = (("unavailable", report.error), ("unknown", report.history_note))
    limits = [Advisory(code, message) for code, message in messages if message]
    return {target_id: _deserialize_freshness(row, limits) for target_id, row in rows.items()}


def _compute_deprecation_key(project: Project) -> object:
    """Return a checksum of the glossary and decision data that evidence depends on.

    Active names affect the result only if some entry is deprecated or superseded; otherwise return 0.
    """

    def compute_checksum() -> object:
        terms, decisions = project.list_terms(), project.list_decisions()
        deprecated_terms = [term._replace(frequency=0) for term in terms if term.status == "deprecated"]
        inactive_decisions = [d for d in decisions if d.status in ("deprecated", "superseded")]
        if not deprecated_terms and not inactive_decisions:
            return 0
        names = [term.name for term in terms], [(d.title, d.number, d.status) for d in decisions]
        return zlib.crc32(ascii((deprecated_terms, inactive_decisions, names)).encode())

    source_paths = project.list_paths("glossary", "record", "decision_log", "board")
    return project.cache.get_or_compute(
        "freshness.retired", project.cache.compute_signature(source_paths), compute_checksum
    )


def _serialize_freshness(freshness: Freshness) -> tuple[Any, ...]:
    evidence = [tuple(e._replace(commits=tuple(map(tuple, e.commits)))) for e in freshness.evidence]  # type: ignore[arg-type]
    return evidence, [*map(tuple, freshness.advisories)], freshness.change_day_count, freshness.line


def _deserialize_freshness(row: tuple[Any, ...], limits: list[Advisory]) -> Freshness:
    raw_evidence = (Evidence(*values) for values in row[0])
    evidence = tuple(e._replace(commits=tuple(map(Commit._make, e.commits))) for e in raw_evidence)
    return Freshness(
        evidence=evidence,
        advisories=tuple(dict.fromkeys([*limits, *map(Advisory._make, row[1])])),
        change_day_count=row[2],
        line=row[3],
    )
