"""The Checks pane: the current `docurator check` findings and the status of agent hooks."""

import os
import re
from typing import Any

from docurator.store.agents.hook_status import HookStatus, list_hook_statuses
from docurator.store.core.text import format_count
from docurator.store.loading.model import Load
from docurator.store.project import Project
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.formatting import format_time_ago, shorten_path
from docurator.tui.panes.list_model import ActionLabels, DeferredDetail, Detail, HeadingRow, ListModel
from docurator.tui.styled_text import (
    BLANK_LINE,
    Span,
    build_line,
    build_text,
    join_spans,
    justify_spans,
    truncate_start,
)
lazy from docurator.store.checks import Finding, Report
lazy from docurator.store.core.credentials import mask_credentials

_GLYPHS = {"error": ("✗", "bad"), "warning": ("⚠", "warn")}
_LONG_PATH = re.compile(r"`((?:[^`\s/]+/){3,}[^`\s/]+)`")
_MAX_UNFOLDED_FINDINGS = 8  # per rule; more are folded, so that other rules stay visible


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    return ChecksModel(analysis_results, list_hook_statuses(project))


def _build_hook_row(status: HookStatus) -> HeadingRow:
    fired_label = f"{status.event or 'an unknown event'}, {format_time_ago(status.fired_at)}"
    failed_label = (
        f"{status.error_event or 'an unknown event'}, {format_time_ago(status.error_at)}"
        if status.error
        else ""
    )
    lines = detail_rendering.render_fields(("Last fired", fired_label), ("Failed", failed_label))
    if not status.error:
        return HeadingRow(
            status.host,
            build_text(("✓ ", "good"), f"{status.host} hook"),
            (f"fired {format_time_ago(status.fired_at)}", "muted"),
            lines,
        )
    hint = "The agent went on without docurator. This clears when the same hook next works."
    lines += [
        BLANK_LINE,
        *detail_rendering.render_messages("✗", "bad", [status.error]),
        build_line((hint, "muted")),
    ]
    return HeadingRow(
        status.host,
        build_text(("✗ ", "bad"), f"{status.host} hook: {status.error}"),
        (format_time_ago(status.error_at), "muted"),
        lines,
    )


def _build_summary_row(report: Report) -> HeadingRow:
    lines = detail_rendering.render_fields(
        ("Read", format_count(report.document_count, "document")),
        ("Since", report.base),
        (
            "Baseline",
            f"holds back {format_count(len(report.baselined), 'finding')}" if report.baselined else "",
        ),
    )
    lines += [BLANK_LINE, *detail_rendering.render_messages("·", "muted", map(str, report.skipped))]
    skipped_count = sum(len(skip.rules) for skip in report.skipped)
    title = (
        build_text(("✗ ", "bad"), "Some rules could not run")
        if report.is_incomplete
        else build_text(("· ", "muted"), ("What was checked", "muted"))
        if report.findings
        else build_text(("✓ ", "good"), "All checks pass")
    )
    return HeadingRow(
        "summary",
        title,
        (f"{format_count(skipped_count, 'rule')} skipped" if skipped_count else "", "muted"),
        lines,
    )


def _build_group_row(findings: list[Finding]) -> HeadingRow:
    first_finding, files = findings[0], sorted({finding.path for finding in findings})
    lines = [
        build_line(f"{format_count(len(findings), 'finding')} in {format_count(len(files), 'file')}."),
        BLANK_LINE,
    ]
    lines += [build_line((path, "muted")) for path in files]
    title = build_text(_GLYPHS[first_finding.severity], " ", (first_finding.rule, "strong"))
    return HeadingRow(first_finding.rule, title, (str(len(findings)), "muted"), lines)


def _build_folds(findings: list[Finding]) -> dict[str, list[Finding]]:
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    return {
        rule: rule_findings
        for rule, rule_findings in by_rule.items()
        if len(rule_findings) > _MAX_UNFOLDED_FINDINGS and len(by_rule) > 1
    }


class ChecksModel(ListModel):
    is_sorted_by_severity = True

    def __init__(self, analysis_results: AnalysisResults, hooks: list[HookStatus]) -> None:
        self._report = report = analysis_results.report
        self.is_provisional = report is None
        self._failing_hook_count = sum(bool(status.error) for status in hooks)
        always_loaded = {
            path for path, file in analysis_results.loading.files.items() if file.load == Load.ALWAYS
        }
        findings = sorted(
            report.findings if report else (),
            key=lambda finding: (
                finding.severity != "error",
                not (finding.stale and finding.path in always_loaded),
            ),
        )
        summary = _build_summary_row(report) if report else HeadingRow("summary", ("Checking…", "muted"))
        hint = [
            build_line(
                detail_rendering.render_inline(
                    "Run `docurator init` to connect your agents, then start a session."
                )
            )
        ]
        no_hook_rows = (
            [] if hooks else [HeadingRow("hooks", ("· No agent's hook has fired yet", "muted"), "", hint)]
        )
        folds = _build_folds(findings)
        rows = [
            *(_build_hook_row(status) for status in hooks if status.error),
            *(
                _build_group_row(folds[finding.rule]) if finding.rule in folds else finding
                for finding in findings
                if finding is folds.get(finding.rule, [finding])[0]
            ),
            *([] if analysis_results.list_diagnostics("report") else [summary]),
            *(_build_hook_row(status) for status in hooks if not status.error),
            *no_hook_rows,
        ]
        super().__init__(rows, analysis_results.list_diagnostics("report"))
        self.folds, self._freshness = {**folds}, analysis_results.freshness
        self._error_count, self._warning_count = (
            (report.error_count, report.warning_count) if report else (0, 0)
        )
        self.sort_orders = (("file", lambda finding: finding[:2]), ("rule", lambda finding: finding.rule))

    def get_key(self, item: Any) -> str:
        return (
            f"{item.path} {item.rule} {item.line} {item.message}"
            if hasattr(item, "rule")
            else super().get_key(item)
        )

    def format_item_count(self) -> str:
        return ""

    def render_status(self) -> Span:
        counts = join_spans(
            super().render_status(),
            (f"✗ {self._error_count}" if self._error_count else "", "bad"),
            (f"⚠ {self._warning_count}" if self._warning_count else "", "warn"),
            ("✗ hook" if self._failing_hook_count else "", "bad"),
            ("✗ incomplete" if self._report and self._report.is_incomplete else "", "bad"),
            separator=" ",
        )
        return counts or (("✓", "good") if self._report else ("…", "muted"))

    def render_headline(self) -> Span:
        error_count = self._error_count + self._failing_hook_count
        return (format_count(error_count, "error"), "bad") if error_count else ""

    def render_entry_row(self, entry: Finding, width: int) -> Span:
        """Render a finding with paths shortened to their distinctive part; the detail has full paths."""
        location = build_text((f"{shorten_path(entry.path)}:{entry.line}", "muted"))
        message = _LONG_PATH.sub(lambda match: f"`…/{shorten_path(match[1])}`", entry.message)
        return justify_spans(
            build_text(_GLYPHS[entry.severity], " ", detail_rendering.render_inline(message)),
            truncate_start(location, width - width * 3 // 5 - 1),
            width,
            min_left_width=width * 3 // 5,
        )

    def build_entry_detail(self, entry: Finding) -> Detail:
        lines = detail_rendering.render_messages(*_GLYPHS[entry.severity], [entry.message])
        lines += [build_line(detail_rendering.render_inline(entry.fix), prefix="  ")]
        return Detail(entry.rule, lines, (f"{entry.path}:{entry.line}", "muted"))

    def load_entry_detail(self, project: Project, entry: Finding) -> DeferredDetail:
        """Load the source lines around `entry`, with credentials masked as they are in findings."""
        text = project.read_text(entry.path) if os.path.isfile(project.resolve_path(entry.path)) else ""
        return DeferredDetail(
            [
                BLANK_LINE,
                *detail_rendering.render_numbered_lines(
                    mask_credentials(text), [entry.line], context_lines=2
                ),
            ]
            if text
            else []
        )

    def get_verification_key(self, item: Finding) -> str:
        """Return the key of the skill or rule whose evidence `item` reports, or "" if there is none."""
        matching_keys = (
            key
            for key, freshness in self._freshness.items()
            if any(
                (evidence.path, evidence.line) == (item.path, item.line) for evidence in freshness.evidence
            )
        )
        return next(matching_keys, "") if item.rule.endswith("-instruction") else ""

    def list_claims(self, item: Any) -> list[tuple[str, int, str]]:
        return [(item.path, item.line, item.stale)] if getattr(item, "stale", None) else []

    def get_actions(self, item: Any) -> ActionLabels:
        children = self.folds.get(item.id, ()) if isinstance(item, HeadingRow) else ()
        fix_action = {"fix_findings": "fix all"} if any(finding.fixable for finding in children) else {}
        baseline_action = {"create_baseline": "baseline"} if self._error_count or self._warning_count else {}
        return super().get_actions(item) | fix_action | baseline_action

    def get_entry_actions(self, entry: Finding) -> ActionLabels:
        fix_action = {"fix_findings": "fix all"} if entry.fixable else {}
        verify_action = {"verify_entry": "verify"} if self.get_verification_key(entry) else {}
        return {
            "open_item": "go to line",
            **fix_action,
            **verify_action,
            "cycle_sort_order": "sort",
            "open_editor": "",
            "edit_item": "",
        }
