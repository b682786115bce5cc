"""Commands from instructions that were unknown in past sessions. This evidence is local: `check` omits it."""

import posixpath
import time
from collections.abc import Iterable
from typing import NamedTuple

from docurator.store.core.text import format_count
from docurator.store.freshness.model import Evidence, Freshness
from docurator.store.project import Project
from docurator.store.storage.fact_table import get_facts
from docurator.store.storage.import_table import IMPORT_TOPIC
lazy from docurator.store.claims import load_claim_report
lazy from docurator.store.claims.ignored import is_ignored
lazy from docurator.store.freshness.targets import list_rule_targets, list_skill_targets
lazy from docurator.store.sessions.commands import InstructionCommand, list_instruction_commands
lazy from docurator.store.sessions.summary import Summary

type FailuresByKey = dict[str, list[tuple[str, float, str]]]  # session, time, working directory


class CommandFailure(NamedTuple):
    command: InstructionCommand
    session_count: int
    first_day: str
    last_day: str


def collect_failures(summaries: Iterable[Summary]) -> FailuresByKey:
    """Return each command's failures since its last success."""
    failures: FailuresByKey = {}
    outcomes = (outcome for summary in summaries for outcome in summary["outcomes"])
    for key, session, timestamp, directory, has_succeeded in sorted(outcomes, key=lambda outcome: outcome[2]):
        if has_succeeded:
            failures.pop(key, None)
        else:
            failures.setdefault(key, []).append((session, timestamp, directory))
    return failures


def match_failures(project: Project, failures: FailuresByKey) -> list[CommandFailure]:
    """Return the instructions' commands that failed in the directory where they should work.

    A target or script that exists now is omitted.
    """
    if not failures:
        return []
    results = load_claim_report(project).results
    existing = {r.claim for r in results if r.verdict == "holds" and r.claim.type in ("task", "path")}
    matches = []
    for command in list_instruction_commands(project):
        claim = command.claim
        directories = {claim.directory} if claim.directory else {"", posixpath.dirname(claim.path)}
        runs = [run for run in failures.get(command.key, ()) if run[2] in directories]
        if runs and claim not in existing and not is_ignored(project, claim.path, claim.token):
            days = [time.strftime("%Y-%m-%d", time.localtime(run[1])) for run in runs]
            matches.append(CommandFailure(command, len({run[0] for run in runs}), days[0], days[-1]))
    return matches


def _add_failure(freshness: Freshness, failure: CommandFailure) -> Freshness:
    """Extend the evidence about the same token, or else add new evidence."""
    claim, clause = failure.command.claim, f"failed in {format_count(failure.session_count, 'session')}"
    message = f"`{failure.command.key}` {clause}, last on {failure.last_day}."
    if message in freshness.reasons:
        return freshness
    evidence = list(freshness.evidence)
    index = next((index for index, item in enumerate(evidence) if item.stale == claim.token), None)
    if index is not None:
        item = evidence[index]
        evidence[index] = item._replace(
            message=f"{item.message} {message}",
            summary=f"{item.summary} ({clause})",
            since=item.since or failure.first_day,
        )
    elif failure.last_day > freshness.verified:
        summary = f"{failure.command.key} {clause}"
        item = Evidence(claim.path, claim.line, "drifted", "failed", message, summary, failure.first_day)
        evidence.append(item._replace(stale=claim.token))
    else:
        return freshness
    return freshness._replace(
        state=evidence[0].severity, evidence=tuple(evidence), reasons=(*freshness.reasons, message)
    )


def add_failure_evidence(project: Project, report: dict[str, Freshness]) -> dict[str, Freshness]:
    """Return `report` with the imported failures added to the skills and rules that give the commands."""
    stored = get_facts(project.database, project.location.prefix, IMPORT_TOPIC).get("failures", {})
    report = dict(report)
    for failure in match_failures(project, stored):
        claim = failure.command.claim
        for target in (*list_skill_targets(project), *list_rule_targets(project)):
            if target.path == claim.path and target.contains_line(claim.line) and target.id in report:
                report[target.id] = _add_failure(report[target.id], failure)
    return report
