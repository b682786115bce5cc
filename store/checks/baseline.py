"""The baseline: findings that a project has accepted, so that only new findings fail the check.

An entry has no line number, so it survives nearby edits. Identical findings are counted.
"""

import json
from collections import Counter

from docurator.store.checks.finding import Finding
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.location import BASELINE_FILE as BASELINE_FILE

FORMAT_VERSION = 1
# These rules apply to one change; a baseline entry would disable them for every later change.
EXCLUDED_RULES = ("missing-handoff", "board-behind")
BaselineEntries = Counter[tuple[str, str, str]]


def get_finding_key(finding: Finding) -> tuple[str, str, str]:
    return (finding.path, finding.rule, finding.subject or finding.message)


def read_baseline(project: Project) -> BaselineEntries:
    entries: BaselineEntries = Counter()
    if project.read_bytes(BASELINE_FILE) is None:
        return entries
    try:
        payload = json.loads(project.read_text(BASELINE_FILE))
        if payload["format"] > FORMAT_VERSION:
            message = f"{BASELINE_FILE} was written by a newer docurator (format {payload['format']})."
            raise DocuratorError("BASELINE_NEWER", message, "Upgrade docurator.")
        for entry in payload["findings"]:
            entries[entry["path"], entry["rule"], entry["subject"]] += int(entry["count"])
    except ValueError, KeyError, TypeError, RecursionError, OverflowError:
        hint = "Restore it from git, or regenerate it with `docurator check --write-baseline`."
        raise DocuratorError("BAD_BASELINE", f"{BASELINE_FILE} cannot be read as a baseline.", hint) from None
    return entries


def partition_findings(
    findings: list[Finding], entries: BaselineEntries
) -> tuple[list[Finding], list[Finding], BaselineEntries]:
    """Return the new findings, the baselined findings and the `entries` that matched no finding."""
    new_findings, baselined_findings, unmatched_entries = [], [], entries.copy()
    for finding in findings:
        if unmatched_entries[get_finding_key(finding)] > 0 and finding.rule not in EXCLUDED_RULES:
            unmatched_entries[get_finding_key(finding)] -= 1
            baselined_findings.append(finding)
        else:
            new_findings.append(finding)
    return new_findings, baselined_findings, +unmatched_entries


def serialize_baseline(entries: BaselineEntries) -> bytes:
    """Serialize `entries` sorted and one per line, to keep diffs readable and merges clean."""
    lines = (
        json.dumps({"path": path, "rule": rule, "subject": subject, "count": count})
        for (path, rule, subject), count in sorted(entries.items())
    )
    return (f'{{"format": {FORMAT_VERSION}, "findings": [\n' + ",\n".join(lines) + "\n]}\n").encode()
