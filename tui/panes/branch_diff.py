"""The rows and details of a branch comparison."""

from typing import Any

from docurator.store.checks.finding import ERROR, Finding
from docurator.store.core.changes import FileChange
from docurator.store.core.text import format_count, truncate_text
from docurator.store.pull_requests.model import BranchDiff, MemoryChange, TokenChange, TouchedDecision
from docurator.store.pull_requests.presentation import CHANGE_SYMBOLS, format_summary, format_token_change
from docurator.store.review.diff import diff_file
from docurator.tui.detail_rendering import render_fields, render_heading, render_inline, render_messages
from docurator.tui.diffs import render_diff
from docurator.tui.panes.list_model import Detail, HeadingRow, ListModel
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, build_text, justify_spans

_ROLE_BY_CHANGE = frozendict(added="good", changed="accent", removed="bad")
_MAX_LISTED_PATHS, _EXCERPT_LENGTH = 200, 160
type _Row = MemoryChange | Finding | TouchedDecision | TokenChange


def _get_severity_symbol(finding: Finding) -> tuple[str, str]:
    return ("✗", "bad") if finding.severity == ERROR else ("!", "warn")


def _render_change(change: MemoryChange) -> list[Line]:
    lines = [build_line((f"{change.path}:{change.line}", "muted"))]
    lines += [build_line((f"{label} ", "muted"), value) for label, value in change.list_transitions()]
    for entry in change.related:
        lines.append(build_line(entry.title, (f"  {entry.kind}", "muted"), prefix=("≈ ", "accent")))
        lines.append(build_line(render_inline(truncate_text(entry.excerpt, _EXCERPT_LENGTH)), prefix="  "))
    before, after = (f"{text}\n".encode() if text else b"" for text in (change.before, change.after))
    return [*lines, BLANK_LINE, *render_diff(diff_file(FileChange(change.path, before, after), 0)[1:])]


def _render_decision(touched: TouchedDecision) -> list[Line]:
    decision, paths = touched
    why = truncate_text(decision.why, _EXCERPT_LENGTH)
    lines = render_fields(("Status", decision.status), ("Why", why), ("File", decision.path))
    lines += render_heading(f"{format_count(len(paths), 'changed file')} in its scope")
    return lines + [build_line(path) for path in paths[:_MAX_LISTED_PATHS]]


class BranchDiffModel(ListModel):
    def __init__(self, diff: BranchDiff) -> None:
        summary = [build_line(format_summary(diff)), *render_messages("⚠", "warn", diff.warnings)]
        summary += [
            BLANK_LINE,
            *render_fields(("Head", diff.head_commit[:12]), ("Base", diff.merge_base_commit[:12])),
        ]
        summary.append(build_line(("Uncommitted changes are not included.", "muted")))
        groups: dict[str, list[Any]] = {
            "New findings": diff.findings,
            "Entries": diff.changes,
            "Decisions in scope": diff.decisions,
            "Tokens always loaded": diff.token_changes,
        }
        rows: list[Any] = []
        if diff.warnings:
            rows.append(HeadingRow("warnings", ("⚠ Incomplete", "warn"), str(len(diff.warnings)), summary))
        for title, items in groups.items():
            rows += [HeadingRow(title, (title, "strong"), str(len(items)), summary), *items] if items else []
        super().__init__(rows or [HeadingRow("empty", ("No effect on the memory", "muted"), lines=summary)])

    def get_key(self, item: Any) -> str:
        return str(id(item))

    def format_item_count(self) -> str:
        return ""

    def render_entry_row(self, entry: _Row, width: int) -> Span:
        label: tuple[Span, ...]
        match entry:
            case MemoryChange():
                symbol = (CHANGE_SYMBOLS[entry.change], _ROLE_BY_CHANGE[entry.change])
                label = (symbol, (f" {entry.kind:9}", "muted"), entry.title)
                note = f"≈{len(entry.related)}" if entry.related else ""
            case Finding():
                label = (_get_severity_symbol(entry), " ", entry.stale or entry.rule)
                note = f"{entry.path.removesuffix('/SKILL.md').rpartition('/')[2]}:{entry.line}"
            case TouchedDecision(decision, paths):
                label = (("· ", "muted"), decision.title)
                note = format_count(len(paths), "file") if decision.status == "active" else decision.status
            case TokenChange():
                label, note = ("  ", entry.title), format_token_change(entry)
        return justify_spans(build_text(" ", *label), (note, "muted"), width, min_left_width=width // 2)

    def build_entry_detail(self, entry: _Row) -> Detail:
        match entry:
            case MemoryChange():
                return Detail(
                    f"{entry.change.capitalize()} {entry.kind}: {entry.title}", _render_change(entry)
                )
            case Finding():
                lines = render_messages(*_get_severity_symbol(entry), [entry.message])
                lines += render_messages("→", "accent", [entry.fix])
                return Detail(entry.rule, [build_line((f"{entry.path}:{entry.line}", "muted")), *lines])
            case TouchedDecision():
                return Detail(entry.decision.title, _render_decision(entry))
            case TokenChange():
                note = "Estimated tokens of the project's files that load in every session."
                fields = render_fields(("Before", f"{entry.before:,}"), ("After", f"{entry.after:,}"))
                return Detail(entry.title, [build_line(note), *fields])
