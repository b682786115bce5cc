"""The Board pane: active work and items waiting on a human, then sections, plans and lessons."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from docurator.store.core.entries import BoardItem, BoardSection, Lesson, WorkPlan
from docurator.store.core.text import format_count
from docurator.store.freshness.model import Freshness
from docurator.store.history.work_status import WorkItem, get_work_status
from docurator.store.history.worktree_status import list_worktree_statuses
from docurator.store.project import Project
from docurator.store.sessions.notes import Note, list_notes
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.formatting import format_days_ago
from docurator.tui.panes import evidence
from docurator.tui.panes.list_model import (
    ENTRY_ACTIONS,
    ActionLabels,
    DeferredDetail,
    Detail,
    HeadingRow,
    ListModel,
)
from docurator.tui.panes.unmerged import build_worktree_rows
from docurator.tui.styled_text import (
    BLANK_LINE,
    Line,
    Span,
    build_line,
    build_text,
    join_spans,
    justify_spans,
)
lazy from docurator.store.history.archive import can_archive
lazy from docurator.tui.panes.notes import build_note_detail, render_note_row

Entry = WorkItem | BoardSection | BoardItem | WorkPlan | Lesson | Note
_CHECKBOX_GLYPHS = {True: ("[x] ", "good"), False: ("[ ] ", "accent"), None: ("• ", "muted")}


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    return BoardModel(project, analysis_results)


def _format_progress(done_count: int, total_count: int) -> str:
    return f"{done_count}/{total_count}" if total_count else ""


class BoardModel(ListModel):
    empty_message = "No board yet. `n` starts its log."

    def __init__(self, project: Project, analysis_results: AnalysisResults) -> None:
        self._work_status, self._lag = get_work_status(project), analysis_results.lag
        self._note_claims = analysis_results.note_claims
        self._freshness = analysis_results.filter_freshness("board")
        self._waiting_items = {
            waiting_item.item.id: waiting_item for waiting_item in self._work_status.waiting
        }
        self._sections = {section.id: section for section in project.list_sections()}
        self._plans = {plan.id: plan for plan in project.list_plans()}
        self._items_by_section: dict[str, list[BoardItem]] = defaultdict(list)
        for item in project.list_items():
            self._items_by_section[item.section].append(item)
        rows: list[Any] = [
            *self._work_status.active,
            *(waiting_item.item for waiting_item in self._work_status.waiting),
            *(row for status in list_worktree_statuses(project) for row in build_worktree_rows(status)),
        ]
        for section in sorted(self._sections.values(), key=lambda section: section.role == "log"):
            items = [
                item for item in self._items_by_section[section.id] if item.id not in self._waiting_items
            ]
            if items or (section.title and not self._items_by_section[section.id]):
                rows += [section, *items]
        folds: dict[str, Sequence[Any]] = {
            "Plans": project.list_plans(),
            "Lessons": project.list_lessons(),
            "Agents' notes": list_notes(project),
        }
        groups = [
            HeadingRow(name, (name, "strong"), (str(len(children)), "muted"))
            for name, children in folds.items()
            if children
        ]
        index = next(
            (index for index, row in enumerate(rows) if type(row) is BoardSection and row.role == "log"),
            len(rows),
        )
        rows[index:index] = groups
        super().__init__(
            rows or list(self._sections.values()),
            project.list_diagnostics("board") + analysis_results.list_diagnostics("lag"),
        )
        self.folds = {name: children for name, children in folds.items() if children}
        self.initially_expanded = {"Lessons"}

    def get_key(self, item: Any) -> str:
        return f"active {item.id}" if type(item) is WorkItem else super().get_key(item)

    def format_item_count(self) -> str:
        return ""

    def render_status(self) -> Span:
        updated_label = self._work_status.updated and f"updated {format_days_ago(self._work_status.updated)}"
        lag_label = f"{self._lag.commit_count} behind" if self._lag and self._lag.commit_count else ""
        stale_results = (
            freshness for freshness in self._freshness.values() if freshness.state in evidence.STALE_STATES
        )
        lag_role = "warn" if self._lag and self._lag.age_days > 7 else "muted"
        return join_spans(
            super().render_status(),
            evidence.render_worst_badge(stale_results),
            (updated_label, "muted"),
            (lag_label, lag_role),
        )

    def render_empty_detail(self) -> list[Line]:
        return [
            build_line(
                detail_rendering.render_inline(
                    "The board says where work stands. Run `docurator init`, or press `n` to log a line."
                )
            )
        ]

    def get_freshness(self, entry: Entry) -> Freshness | None:
        return self._freshness.get(entry.path)

    def render_entry_row(self, entry: Entry, width: int) -> Span:
        if isinstance(entry, Note):
            return render_note_row(entry, self._note_claims.get(entry.id, ()), width)
        if isinstance(entry, WorkItem):
            waiting_count = len(self._waiting_items) if entry is self._work_status.active[0] else 0
            waiting_label = (
                f"{waiting_count} waiting{' on a human' if width > 50 else ''}" if waiting_count else ""
            )
            state = join_spans(
                (entry.status, "accent"), _format_progress(entry.done, entry.total), separator=" "
            )
            return justify_spans(
                (entry.title, "strong"), join_spans(state, (waiting_label, "warn")), width, min_left_width=20
            )
        if isinstance(entry, BoardSection):
            checkbox_states = [
                item.checked for item in self._items_by_section[entry.id] if item.checked is not None
            ]
            summary = ("" if self._items_by_section[entry.id] else entry.summary or "empty", "muted")
            title = join_spans((entry.title or entry.path, "strong"), summary, separator="  ")
            return justify_spans(
                title, (_format_progress(sum(checkbox_states), len(checkbox_states)), "muted"), width
            )
        if isinstance(entry, WorkPlan):
            return justify_spans(
                f"  {entry.title}",
                (f"{entry.status} {_format_progress(entry.done, entry.total)}".strip(), "muted"),
                width,
            )
        if isinstance(entry, Lesson):
            return build_text(_CHECKBOX_GLYPHS[None], entry.title)
        if waiting_item := self._waiting_items.get(entry.id):
            days = "" if waiting_item.days is None else f"{waiting_item.days}d"
            return justify_spans(
                build_text(("? ", "warn"), waiting_item.what),
                join_spans((waiting_item.who, "muted"), (days, "warn"), separator=" "),
                width,
                min_left_width=28,
            )
        return build_text(
            "  " * min(entry.depth, 4),
            _CHECKBOX_GLYPHS[entry.checked],
            (entry.text[:300], "muted" if entry.checked else ""),
        )

    def get_search_values(self, entry: Entry) -> Iterable[object]:
        return [value for name, value in entry._asdict().items() if name not in ("id", "path", "section")]

    def build_entry_detail(self, entry: Entry) -> Detail:
        if isinstance(entry, Note):
            return build_note_detail(entry, self._note_claims.get(entry.id, ()))
        location = (f"{entry.path}:{entry.line}", "muted")
        if isinstance(entry, BoardItem):
            waiting_item = self._waiting_items.get(entry.id)
            since_label = (
                f"{entry.date}, {format_days_ago(entry.date)}" if waiting_item and entry.date else ""
            )
            field_lines = detail_rendering.render_fields(
                ("Waits on", entry.who if waiting_item else ""),
                ("Since", since_label),
                ("Links", (", ".join(entry.links), "link")),
            )
            lines = [
                build_line(waiting_item.what if waiting_item else entry.text),
                *([BLANK_LINE, *field_lines] if field_lines else []),
            ]
            return Detail(self._sections[entry.section].title or entry.path, lines, location)
        if isinstance(entry, WorkItem):
            lag = self._lag
            lag_label = (
                (
                    f"{format_count(lag.commit_count, 'commit')} since it changed, "
                    f"{format_count(lag.age_days, 'day')} ago"
                )
                if lag and lag.commit_count
                else ""
            )
            lines = detail_rendering.render_fields(
                (
                    "Status",
                    join_spans(entry.status, f"{entry.done} of {entry.total} done" if entry.total else ""),
                ),
                ("Waiting", "\n".join(waiting_item.what for waiting_item in self._work_status.waiting[:3])),
                ("Board", lag_label),
                ("Last log", self._work_status.log[0].text if self._work_status.log else ""),
            )
            return Detail(entry.title, lines + [BLANK_LINE] * bool(lines), location)
        return Detail(entry.title or entry.path, [], location)

    def load_entry_detail(self, project: Project, entry: Entry) -> DeferredDetail:
        source = (
            (self._plans.get(entry.id) or self._sections.get(entry.id))
            if isinstance(entry, WorkItem)
            else entry
        )
        if source is None or isinstance(source, Note):
            return DeferredDetail([])
        text = (
            []
            if isinstance(source, BoardItem)
            else detail_rendering.render_markdown(project.read_entry_text(source), include_title=False)
        )
        if isinstance(source, BoardSection) and not text:
            text = [
                build_line(
                    detail_rendering.render_inline(
                        "Nothing here yet. `o` opens the board at this section.", "muted"
                    )
                )
            ]
        return DeferredDetail(
            text + evidence.render_entry_evidence(project, self.get_freshness(entry), source)
        )

    @cached_property
    def _can_archive(self) -> bool:
        return can_archive([entry.date for entry in self._work_status.log if entry.date])

    def get_actions(self, item: Any) -> ActionLabels:
        return super().get_actions(item) | {"archive_board_log": "archive" * self._can_archive}

    def get_entry_actions(self, entry: Entry) -> ActionLabels:
        if isinstance(entry, Note):
            return {"promote_entry": "promote", "create_entry": "log"}
        actions: ActionLabels = {}
        if isinstance(entry, BoardItem) and entry.checked is not None:
            actions["toggle_completion"] = "uncheck" if entry.checked else "check"
        if isinstance(entry, BoardItem | Lesson):
            actions["promote_entry"] = "promote"
        actions |= (
            {"create_entry": "log"}
            | ENTRY_ACTIONS
            | ({"verify_entry": ""} if entry.path in self._freshness else {})
        )
        return {
            name: label
            for name, label in actions.items()
            if name != "follow_link" or not isinstance(entry, WorkItem)
        }
