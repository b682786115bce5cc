"""Render freshness: badges for rows and titles, and evidence for the detail view."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from docurator.store.core.entries import Entry
from docurator.store.freshness.model import STATES, Evidence, Freshness, GateRun
from docurator.store.project import Project
from docurator.tui import detail_rendering
from docurator.tui.formatting import FRESHNESS_GLYPHS, format_days_ago, format_time_ago
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, build_text, join_spans
lazy from docurator.store.freshness.evidence_diff import build_evidence_diff
lazy from docurator.tui.diffs import render_diff

STALE_STATES = ("broken", "drifted", "aging")
_MAX_DIFFS, _MAX_DIFF_LINES, _MAX_COMMITS = 4, 40, 5


def render_badge(freshness: Freshness | None) -> Text:
    """Return the glyph and name of the state, or empty text if it is not in `STALE_STATES`."""
    if freshness is None or freshness.state not in STALE_STATES:
        return build_text()
    glyph, role = FRESHNESS_GLYPHS[freshness.state]
    return build_text((f"{glyph} {freshness.state}", role))


def render_worst_badge(results: Iterable[Freshness]) -> Text:
    """Return the badge of the most severe state in `results`, for a pane's title."""
    worst = min(results, key=lambda result: STATES.index(result.state), default=None)
    return build_text(("✓ verified", "muted")) if worst and worst.state == "fresh" else render_badge(worst)


def render_verification_status(freshness: Freshness | None) -> Span:
    if freshness is None:
        return ""
    glyph, role = FRESHNESS_GLYPHS[freshness.state]
    if freshness.state == "undated":
        return ("never verified", role)
    date_label = f"verified {format_days_ago(freshness.verified)}" if freshness.verified else "never verified"
    return join_spans((f"{glyph} {freshness.state}", role), date_label)


def render_gate_runs(recent_runs: Sequence[GateRun]) -> Span:
    """Render a pass or fail mark for each of `recent_runs`, oldest first."""
    marks = (("✓", "good") if run.passed else ("✗", "bad") for run in reversed(recent_runs))
    return (
        build_text(*marks, (f" last {format_time_ago(recent_runs[0].timestamp)}", "muted"))
        if recent_runs
        else ("not run yet", "muted")
    )


def render_freshness(
    project: Project, freshness: Freshness | None, *, include_excerpts: bool = True
) -> list[Line]:
    """Render each evidence item with its source line, commits and diff, then the advisories."""
    if freshness is None:
        return []
    advisory_lines = detail_rendering.render_messages(
        "·", "muted", (advisory.message for advisory in freshness.advisories)
    )
    return _render_evidence(project, freshness.evidence, include_excerpts) + (
        [BLANK_LINE, *advisory_lines] if advisory_lines else []
    )


def render_entry_evidence(project: Project, freshness: Freshness | None, entry: Entry) -> list[Line]:
    """Render the evidence in the file's `freshness` that is within the line range of `entry`."""
    entry_evidence = (
        [evidence for evidence in freshness.evidence if entry.line <= evidence.line <= entry.end]
        if freshness
        else []
    )
    return _render_evidence(project, entry_evidence, True)


def _render_evidence(
    project: Project, evidence_items: Sequence[Evidence], include_excerpts: bool
) -> list[Line]:
    """The diffs follow all items, so that a long one cannot hide the next item."""
    lines = []
    for evidence in evidence_items:
        lines += [
            BLANK_LINE,
            *detail_rendering.render_messages(*FRESHNESS_GLYPHS[evidence.severity], [evidence.message]),
        ]
        if include_excerpts and evidence.code != "gate":
            lines += detail_rendering.render_numbered_lines(
                project.read_text(evidence.path), [evidence.line], context_lines=0
            )
        for commit in evidence.commits[:_MAX_COMMITS]:
            lines.append(
                build_line((f"{commit.id[:7]} {commit.day} ", "muted"), commit.subject, prefix="  • ")
            )
    diffs = {
        tuple(rows): evidence.target
        for evidence in evidence_items[:_MAX_DIFFS]
        if (rows := build_evidence_diff(project, evidence)[1:])
    }
    for diff_rows, path in diffs.items():
        diff = render_diff(diff_rows)
        lines += [BLANK_LINE, build_line((path, "heading"))] if len(evidence_items) > 1 else []
        omitted_count = len(diff) - _MAX_DIFF_LINES
        lines += diff[:_MAX_DIFF_LINES] + (
            [build_line((f"  … {omitted_count} more lines", "muted"))] if omitted_count > 0 else []
        )
    return lines
