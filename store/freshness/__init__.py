"""Staleness analysis. Starts no git process if nothing has changed since the previous call.

`stamp.write_verification_date` stamps a target, `gates.run_gate` runs a skill's gate,
`evidence_diff.build_evidence_diff` returns the diff for an `Evidence`, and `allowlist` stores the commands
that the user has allowed.
"""

import time

from docurator.store.core.dates import count_days_since, get_today
from docurator.store.core.text import format_count
from docurator.store.freshness import verification_results
from docurator.store.freshness.cache import load_analyses
from docurator.store.freshness.model import STATES, Advisory, Evidence, Freshness, GateRun
from docurator.store.freshness.targets import (
    FreshnessTarget,
    list_document_targets,
    list_rule_targets,
    list_skill_targets,
)
from docurator.store.project import Project
from docurator.store.review.usage_counts import Usage

__all__ = [
    "STATES",
    "Evidence",
    "Freshness",
    "build_report",
    "build_rule_report",
    "build_skill_report",
    "format_headline",
    "get_sort_key",
]
_MAX_CHANGE_REASONS = 3


def build_skill_report(project: Project) -> dict[str, Freshness]:
    """Return the freshness of each skill, keyed by skill id."""
    return _evaluate_targets(project, "skills", list_skill_targets(project))


def build_rule_report(project: Project) -> dict[str, Freshness]:
    """Return the freshness of each instruction file section, keyed by section id."""
    return _evaluate_targets(project, "rules", list_rule_targets(project))


def build_report(project: Project) -> dict[str, Freshness]:
    """Return the freshness of every target.

    Skills, rules and decisions are keyed by id; glossaries, boards and other dated documents by path.
    """
    return (
        build_skill_report(project)
        | build_rule_report(project)
        | _evaluate_targets(project, "documents", list_document_targets(project))
    )


def format_headline(freshness: Freshness, usage: Usage | None = None) -> str:
    """Return a one-line summary of the first evidence, or "" if `freshness` has none.

    Example with `usage`: "used 31 times since publish.py dropped --publish".
    """
    if not freshness.evidence:
        return ""
    first_evidence = freshness.evidence[0]
    use_count = usage.count_since(first_evidence.since) if usage and first_evidence.since else 0
    if not use_count:
        return first_evidence.summary
    return (
        f"used {format_count(use_count, 'time')} since "
        f"{first_evidence.summary.replace(' is gone', ' was deleted')}"
    )


def get_sort_key(freshness: Freshness, use_count: int = 0) -> tuple[int, int]:
    """Return a key that sorts by state, most severe first, then by descending `use_count`."""
    return STATES.index(freshness.state), -use_count


def _evaluate_targets(
    project: Project, cache_name: str, targets: list[FreshnessTarget]
) -> dict[str, Freshness]:
    if not targets:
        return {}
    runs, stamps = verification_results.load_gate_runs(project), verification_results.load_stamps(project)
    current_stamps = {
        s.id: stamps[s.id] for s in targets if s.id in stamps and stamps[s.id].day == s.verified
    }
    analyzable_targets = [target for target in targets if target.is_analyzable]
    analyses = load_analyses(
        project, cache_name, analyzable_targets, {key: stamp.head for key, stamp in current_stamps.items()}
    )
    return {
        target.id: _evaluate_target(
            project,
            target,
            analyses.get(target.id) or Freshness(line=target.line),
            current_stamps[target.id].acknowledged_fingerprints if target.id in current_stamps else [],
            [run for run in runs.get(target.id, ()) if run.command == target.gate],
        )
        for target in targets
    }


def _evaluate_target(
    project: Project,
    target: FreshnessTarget,
    analysis: Freshness,
    acknowledged_fingerprints: list[str],
    runs: list[GateRun],
) -> Freshness:
    evidence = [
        e
        for e in analysis.evidence
        if e.severity == "broken" or e.fingerprint not in acknowledged_fingerprints
    ]
    if runs and not runs[0].passed:
        evidence.insert(
            sum(e.severity == "broken" for e in evidence), _build_gate_evidence(project, target, runs[0])
        )
    reasons, advisories = _format_reasons(evidence), analysis.advisories
    age_days = count_days_since(target.verified) if target.verified else 0
    is_aging = age_days > project.settings["stale_after_days"] and not target.is_closed
    if is_aging:
        reasons.append(f"It was last verified {format_count(age_days, 'day')} ago, on {target.verified}.")
    elif target.date_error:
        reasons.append(f"Its verified date is not read: {target.date_error}.")
    elif not target.verified and not evidence:
        reasons.append("It has never been verified.")
    if target.verified > get_today():
        advisories += (
            Advisory("unknown", f"Its verified date, {target.verified}, is in the future.", analysis.line),
        )
    failures = [advisory.message for advisory in advisories if advisory.code == "unavailable"]
    reasons += [f"It could not be checked. {message}" for message in failures]
    state = "aging" if is_aging else "fresh" if target.verified and not failures else "undated"
    return Freshness(
        evidence[0].severity if evidence else state,
        target.verified,
        tuple(reasons),
        tuple(evidence),
        advisories,
        tuple(runs),
        analysis.change_day_count,
        target.kind,
        target.path,
        analysis.line,
    )


def _format_reasons(evidence: list[Evidence]) -> list[str]:
    """Return one message per evidence, replacing a long run of "changed" messages with a count."""
    omitted_evidence = [e for e in evidence if e.code == "changed"][_MAX_CHANGE_REASONS:]
    if len(omitted_evidence) < 2:
        return [e.message for e in evidence]
    messages = [e.message for e in evidence if e not in omitted_evidence]
    return [*messages, f"{len(omitted_evidence)} more of its dependencies have changed."]


def _build_gate_evidence(project: Project, target: FreshnessTarget, run: GateRun) -> Evidence:
    day = time.strftime("%Y-%m-%d", time.localtime(run.timestamp))
    outcome = "timed out" if run.timed_out else f"failed with exit status {run.status}"
    message = f"The last run of its gate, on {day}, {outcome}."
    lines = enumerate(project.read_text(target.path).split("\n"), 1)
    line = next((number for number, text in lines if text.lstrip().startswith("verify:")), 1)
    return Evidence(target.path, line, "broken", "gate", message, "its gate failed", day)
