"""The History pane: intents with their snaps, and past verdicts."""

from collections import Counter
from typing import Any

from docurator.store.core.entries import Intent, Snap
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.review import journal, queue
from docurator.store.review.journal import JournalEntry
from docurator.store.sources import intents
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.formatting import format_age, format_time_ago
from docurator.tui.panes.decisions import get_short_name
from docurator.tui.panes.list_model import ActionLabels, DeferredDetail, Detail, HeadingRow, ListModel
from docurator.tui.styled_text import (
    BLANK_LINE,
    Line,
    Span,
    build_line,
    build_text,
    join_spans,
    justify_spans,
)
lazy from docurator.store.history.timeline import build_timeline, to_local_date
lazy from docurator.tui.diffs import render_plan

Entry = Intent | Snap | JournalEntry
_MAX_DETAIL_ITEMS = 60  # snaps or decisions per detail
_VERDICTS_KEY = "past verdicts"
_STATUS_LABELS = {"active": ("active", "good"), "suspend": ("suspended", "warn"), "done": ("done", "muted")}
_ACTIONS_BY_STATUS = {
    "active": {"toggle_completion": "finish", "toggle_intent_suspension": "suspend"},
    "suspend": {"toggle_intent_suspension": "resume"},
}


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    return HistoryModel(project)


def _format_day(created_at: str) -> str:
    return to_local_date(created_at)


def _render_intent_status(intent: Intent) -> Span:
    return _STATUS_LABELS.get(intent.status, (intent.status, "muted"))


class HistoryModel(ListModel):
    empty_message = "No intents or verdicts yet."

    def __init__(self, project: Project) -> None:
        all_intents, journal_entries = intents.list_intents(project)[::-1], journal.list_entries(project)
        snaps = {snap.id: snap for snap in intents.list_snaps(project)}
        intents_by_status = {
            status: [intent for intent in all_intents if intent.status == status]
            for status in _ACTIONS_BY_STATUS
        }
        verdict_headings = [
            HeadingRow(
                _VERDICTS_KEY,
                ("Past verdicts", "strong"),
                (str(len(journal_entries)), "muted"),
                [build_line("Every verdict and edit made here, newest first. Any of them can be undone.")],
            )
        ]
        closed_intents = [intent for intent in all_intents if intent.status not in _ACTIONS_BY_STATUS]
        super().__init__(
            [
                *intents_by_status["active"],
                *intents_by_status["suspend"],
                *verdict_headings[: len(journal_entries)],
                *closed_intents,
            ],
            intents.list_diagnostics(project),
        )
        self.folds = {
            intent.id: [snaps[snap_id] for snap_id in reversed(intent.snap_ids) if snap_id in snaps]
            for intent in all_intents
        }
        self.folds |= {_VERDICTS_KEY: journal_entries} if journal_entries else {}
        self.initially_expanded = {_VERDICTS_KEY, *(intent.id for intent in intents_by_status["active"])}
        self._status_counts, self._journal_entry_count = (
            Counter(intent.status for intent in all_intents),
            len(journal_entries),
        )

    def format_item_count(self) -> str:
        status = next((status for status in _STATUS_LABELS if self._status_counts[status]), "")
        return (
            f"{self._status_counts[status]} {_STATUS_LABELS[status][0]}"
            if status
            else format_count(self._journal_entry_count, "verdict")
            if self._journal_entry_count
            else ""
        )

    def can_undo(self) -> bool:
        return any(not journal_entry.undone for journal_entry in self.folds.get(_VERDICTS_KEY, ()))

    def render_empty_detail(self) -> list[Line]:
        text = (
            "An intent says what is being solved, and its snaps how far that got. "
            "Start one with `docurator intent create WHAT`. Your verdicts are listed here too."
        )
        return [build_line(detail_rendering.render_inline(text))]

    def render_entry_row(self, entry: Entry, width: int) -> Span:
        if isinstance(entry, JournalEntry):
            label = build_text(("│ ", "frame"), (entry.label, "strikethrough" if entry.undone else ""))
            return justify_spans(
                label, ("undone " * entry.undone + format_age(entry.timestamp), "muted"), width
            )
        if isinstance(entry, Snap):
            return build_text(("│ ", "frame"), (f"{_format_day(entry.created_at)[5:]} ", "muted"), entry.what)
        title = (entry.what, "strong" if entry.status == "active" else "")
        return justify_spans(
            title,
            join_spans(_render_intent_status(entry), (f"{len(entry.snap_ids):>2}", "muted"), separator=" "),
            width,
        )

    def build_entry_detail(self, entry: Entry) -> Detail:
        if isinstance(entry, JournalEntry):
            status = ("undone", "warn") if entry.undone else ""
            return Detail(
                entry.label,
                detail_rendering.render_fields(
                    ("When", join_spans(format_time_ago(entry.timestamp), entry.branch, status))
                ),
            )
        creation_summary = join_spans(_format_day(entry.created_at), entry.origin)
        if isinstance(entry, Snap):
            field_lines = detail_rendering.render_fields(
                ("Why", entry.why),
                ("Asked", entry.query),
                ("Next", entry.next),
                ("Feedback", entry.feedback),
                ("Made", creation_summary),
            )
            return Detail(
                entry.id, [build_line((entry.what, "strong")), *field_lines], (entry.intent_id, "muted")
            )
        return Detail(
            entry.id,
            [
                build_line((entry.what, "strong")),
                *detail_rendering.render_fields(("Why", entry.why), ("Began", creation_summary)),
            ],
            _render_intent_status(entry),
        )

    def load_entry_detail(self, project: Project, entry: Entry) -> DeferredDetail:
        if isinstance(entry, JournalEntry):
            proposal = None if entry.undone else queue.get_proposal(project, entry.proposal)
            reasons = [proposal.reason] if proposal and proposal.reason else []
            return DeferredDetail(
                [
                    *detail_rendering.render_messages("·", "muted", reasons),
                    BLANK_LINE,
                    *render_plan(journal.load_file_changes(project, entry.id)),
                ]
            )
        if isinstance(entry, Snap):
            return DeferredDetail([])
        _, snaps, decisions = build_timeline(
            project, entry._replace(snap_ids=entry.snap_ids[-_MAX_DETAIL_ITEMS:])
        )
        truncation_notice = (
            f"  the last {_MAX_DETAIL_ITEMS} of {len(entry.snap_ids):,}"
            if len(entry.snap_ids) > _MAX_DETAIL_ITEMS
            else ""
        )
        lines = detail_rendering.render_heading("Timeline", (truncation_notice, "muted")) if snaps else []
        lines += [
            build_line(
                snap.what,
                prefix=build_text(("● ", "accent"), (f"{_format_day(snap.created_at)[5:]} ", "muted")),
            )
            for snap in snaps
        ]
        lines += [build_line(snap.next, prefix=("○ next  ", "muted")) for snap in snaps[-1:] if snap.next]
        lines += (
            detail_rendering.render_heading(f"Bound by {format_count(len(decisions), 'decision')}")
            if decisions
            else []
        )
        lines += [
            build_line(
                (decision.title, "" if decision.status == "active" else "strikethrough"),
                prefix=(f"{get_short_name(decision) or '•'} ", "muted"),
            )
            for decision in decisions[-_MAX_DETAIL_ITEMS:]
        ]
        return DeferredDetail(lines)

    def get_entry_actions(self, entry: Any) -> ActionLabels:
        if isinstance(entry, JournalEntry):
            if entry.undone:
                return {} if entry.proposal else {"undo_selection": "redo"}
            return {"undo_selection": "undo this"}
        if isinstance(entry, Snap):
            return {"promote_entry": "promote", "follow_link": "follow"}
        return _ACTIONS_BY_STATUS.get(entry.status, {}) | {
            "open_item": "snaps",
            "follow_link": "follow",
            "open_editor": "",
        }
