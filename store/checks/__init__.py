"""Check a project's documents.

`check_project` is read-only. `fix_findings` and `write_baseline` write files, and can be undone.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from docurator.store.checks import baseline
from docurator.store.checks.context import CheckContext, RuleSkipped
from docurator.store.checks.finding import ERROR, OFF, Finding, Report, Rule, SkippedRules
from docurator.store.checks.rules import build_configured_rules
from docurator.store.checks.scope import is_in_scope, list_covered_documents
from docurator.store.core.credentials import mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.workspace.files import UnavailableError
from docurator.store.workspace.git import GitError
lazy from docurator.store.checks.fixes import FIXABLE_RULES, FixPlanner
lazy from docurator.store.checks.preexisting import find_preexisting
lazy from docurator.store.commit_project import open_commit
lazy from docurator.store.core.changes import FileChange, Plan
lazy from docurator.store.review.effects import Mechanical, Regenerated
lazy from docurator.store.review.transaction import commit_plan

__all__ = ["Finding", "Report", "SkippedRules", "check_project", "fix_findings", "write_baseline"]


def check_project(
    project: Project,
    base: str | None = None,
    allow_commands: bool = False,
    on_rule: Callable[[str], None] | None = None,
    include_all: bool = False,
    new_only: bool = False,
) -> Report:
    """Check the files as of the last project refresh.

    `allow_commands` permits the commands in `check.commands` for this call only. `include_all` extends
    the scope from the memory and what it links to, to every document. `new_only` omits the findings that
    the base has.
    """
    baseline_entries = baseline.read_baseline(project)
    context = CheckContext(project, base, allow_commands, include_all)
    findings, skipped = _run_rules(build_configured_rules(project.settings), context, on_rule)
    preexisting = _find_preexisting(context, findings, skipped, on_rule) if new_only else set()
    # A baseline entry covers the finding that the base has, not a new one with the same key.
    unaccepted_findings, baselined_findings, unmatched_entries = baseline.partition_findings(
        sorted(findings, key=lambda finding: finding not in preexisting), baseline_entries
    )
    new_findings = [finding for finding in unaccepted_findings if finding not in preexisting]
    skipped_rule_ids = {rule for skip in skipped for rule in skip.rules}
    outdated_count = sum(
        count
        for (path, rule, _), count in unmatched_entries.items()
        if rule not in skipped_rule_ids and is_in_scope(context, rule, path)
    )
    sample_count = sum(map(context.is_sample, context.documents))
    base_description = context.base.description if context.base.commit else ""
    return Report(
        new_findings,
        skipped,
        baselined_findings,
        outdated_count,
        len(context.compute_once(list_covered_documents)),
        sample_count,
        base_description,
        len(unaccepted_findings) - len(new_findings),
    )


def _find_preexisting(
    context: CheckContext,
    findings: list[Finding],
    skipped: list[SkippedRules],
    on_rule: Callable[[str], None] | None,
) -> set[Finding]:
    """Return the `findings` that the base has. Append to `skipped` what could not be checked there."""
    if not findings:
        return set()
    if not context.base.commit:
        skipped.append(SkippedRules(("--new-only",), context.base.description))
        return set()
    rule_ids = {finding.rule for finding in findings}
    with open_commit(context.project, context.base.commit) as base_project:
        try:
            rules = [rule for rule in build_configured_rules(base_project.settings) if rule.id in rule_ids]
            base_context = CheckContext(base_project, context.base.commit, False, include_all=True)
        except DocuratorError as error:
            if error.code != "BAD_SETTINGS":
                raise
            skipped.append(SkippedRules(("--new-only",), f"at the base, {error.message}"))
            return set()
        base_findings, base_skipped = _run_rules(rules, base_context, on_rule)
        skipped += [
            SkippedRules(tuple(f"{rule} at the base" for rule in skip.rules), skip.reason)
            for skip in base_skipped
            if skip.is_failure or skip.rules[0].startswith("local/")
        ]
        if missing := base_project.tree.missing_object_error:
            skipped.append(SkippedRules(("files at the base",), f"{missing.message} {missing.fix}"))
        return find_preexisting(context.project, findings, base_project, base_findings)


def _run_rules(
    rules: list[Rule], context: CheckContext, on_rule: Callable[[str], None] | None = None
) -> tuple[list[Finding], list[SkippedRules]]:
    findings: dict[tuple[str, int, str, str], Finding] = {}
    rule_ids_by_reason: dict[tuple[str, bool], list[str]] = {}
    for rule in rules:
        if on_rule:
            on_rule(rule.id)
        try:
            if rule.severity == OFF:
                raise RuleSkipped("switched off in the settings.")
            for finding in rule.find_violations(context):
                if not context.is_excluded(finding.path) and is_in_scope(context, rule.id, finding.path):
                    findings[finding.path, finding.line, rule.id, finding.subject or finding.message] = (
                        finding._replace(
                            rule=rule.id,
                            severity=finding.severity or rule.severity,
                            message=mask_credentials(finding.message),
                            subject=mask_credentials(finding.subject),
                        )
                    )
        except RuleSkipped as skip:
            rule_ids_by_reason.setdefault((str(skip), False), []).append(rule.id)
        except (GitError, UnavailableError) as error:
            # The target of a symlink is checked under its own path.
            is_failure = rule.severity == ERROR and error.details.get("reason") != "symlink"
            reason = f"{error.message} {error.fix}".strip()
            rule_ids_by_reason.setdefault((reason, is_failure), []).append(rule.id)
    skipped = [SkippedRules(tuple(rule_ids), *key) for key, rule_ids in rule_ids_by_reason.items()]
    real_paths = {path: context.project.get_real_path(path) for path in {key[0] for key in findings}}
    # A symlink repeats the findings of its target.
    keys = (
        key
        for key in findings
        if real_paths[key[0]] == key[0] or (real_paths[key[0]], *key[1:]) not in findings
    )
    return [findings[key] for key in sorted(keys)], skipped


def fix_findings(project: Project, base: str | None = None, include_all: bool = False) -> list[Finding]:
    """Fix every fixable finding, baselined ones included, in one write. Return the fixed findings."""
    fixed_findings: list[Finding] = []

    def make_plan() -> Plan:
        rules = [rule for rule in build_configured_rules(project.settings) if rule.id in FIXABLE_RULES]
        planner = FixPlanner(project, _run_rules(rules, CheckContext(project, base, False, include_all))[0])
        if not planner.fixed_findings:
            raise RuleSkipped("Nothing to fix: an empty journal entry would block `undo`.")
        fixed_findings.extend(planner.fixed_findings)
        return planner.plan

    with suppress(RuleSkipped):
        commit_plan(project, "Fix what check found", make_plan, Mechanical())
    return fixed_findings


def write_baseline(
    project: Project, base: str | None = None, allow_commands: bool = False, include_all: bool = False
) -> int:
    """Write the current findings to the baseline and return its size.

    Entries of skipped rules, and of documents outside the scope, are kept.
    """
    try:
        previous_entries = baseline.read_baseline(project)
    except DocuratorError as error:
        if error.code != "BAD_BASELINE":
            raise
        previous_entries = Counter()
    context = CheckContext(project, base, allow_commands, include_all)
    findings, skipped = _run_rules(build_configured_rules(project.settings), context)
    skipped_rule_ids = {rule for skip in skipped for rule in skip.rules}
    entries = Counter(
        baseline.get_finding_key(finding)
        for finding in findings
        if finding.rule not in baseline.EXCLUDED_RULES
    )
    entries |= Counter(
        {
            key: count
            for key, count in previous_entries.items()
            if key[1] in skipped_rule_ids or not is_in_scope(context, key[1], key[0])
        }
    )
    data = baseline.serialize_baseline(entries)
    if data != project.read_bytes(baseline.BASELINE_FILE):
        commit_plan(
            project,
            "Write the baseline",
            lambda: [FileChange(baseline.BASELINE_FILE, project.read_bytes(baseline.BASELINE_FILE), data)],
            Regenerated(),
            allowed_paths=[baseline.BASELINE_FILE],
        )
    return entries.total()
