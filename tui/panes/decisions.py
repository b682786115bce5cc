"""The Decisions pane: one list of the decisions from all of the project's sources."""

from collections.abc import Sequence

from docurator.store.core.entries import Decision, Diagnostic
from docurator.store.core.text import normalize_name, truncate_text
from docurator.store.freshness.model import Freshness
from docurator.store.project import Project
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.panes import evidence
from docurator.tui.panes.list_model import ENTRY_ACTIONS, ActionLabels, DeferredDetail, Detail, ListModel
from docurator.tui.panes.unmerged import UnmergedIndex
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, join_spans, justify_spans

_STATUS_ROLES = {"active": "good", "proposed": "warn"}
_CURRENT_STATUSES = ("active", "proposed")
_WIDE_ROW_CELLS = 50
_MAX_RATIONALE_CHARACTERS = 160  # applies when the full record is displayed below


def _has_text(entry: Decision) -> bool:
    return not entry.path.endswith(".json") and entry.end > entry.line


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    return DecisionsModel(
        project.list_decisions(),
        project.list_diagnostics("decisions"),
        analysis_results.freshness,
        UnmergedIndex(project, "decision"),
    )


def get_short_name(decision: Decision) -> str:
    if decision.series:
        return f"{decision.series}-{decision.number}"
    return decision.number or (
        decision.id.removeprefix("decision-") if decision.path.endswith(".json") else ""
    )


class DecisionsModel(ListModel):
    empty_message = "No decisions yet. `T` asks your agent; `n` adds one."

    def __init__(
        self,
        decisions: list[Decision],
        diagnostics: Sequence[Diagnostic],
        freshness: dict[str, Freshness],
        unmerged: UnmergedIndex,
    ) -> None:
        super().__init__(decisions + unmerged.entries, diagnostics)
        self._freshness, self._unmerged = freshness, unmerged
        self.sort_orders = (
            ("newest", lambda decision: -int(decision.date.replace("-", "") or 0)),
            ("status", lambda decision: (decision.status not in _CURRENT_STATUSES, decision.status)),
            ("title", lambda decision: normalize_name(decision.title)),
        )

    def render_empty_detail(self) -> list[Line]:
        return [
            build_line(
                detail_rendering.render_inline(
                    "A decision is a choice that agents should not reopen. Press `n` to record the first, "
                    "or `T` to copy a task that asks your agent for a few."
                )
            )
        ]

    def get_freshness(self, entry: Decision) -> Freshness | None:
        return self._freshness.get(entry.id) if entry.status in _CURRENT_STATUSES else None

    def render_entry_row(self, entry: Decision, width: int) -> Span:
        title = (entry.title, "" if entry.status in _CURRENT_STATUSES else "muted")
        status = (entry.status, _STATUS_ROLES.get(entry.status, "muted"))
        badge = join_spans(
            evidence.render_badge(self.get_freshness(entry)),
            self._unmerged.render_badge(entry),
            separator=" ",
        )
        package = entry.directory and entry.directory.rpartition("/")[2] + "/"
        left, right = (
            join_spans((package + get_short_name(entry), "muted"), title, separator=" "),
            join_spans(badge, status, separator=" "),
        )
        if entry.status == "active" and (badge or width < _WIDE_ROW_CELLS):
            right = badge  # omit the default status to leave space for the title
        return justify_spans(left, right, width)

    def build_entry_detail(self, entry: Decision) -> Detail:
        status = join_spans(
            (entry.status, _STATUS_ROLES.get(entry.status, "muted")),
            entry.date,
            entry.ended and f"until {entry.ended}",
        )
        lines = detail_rendering.render_fields(
            ("Decided", entry.title if len(entry.title) > 40 else ""),
            ("Status", status),
            ("Applies in", entry.directory),
            ("Why", truncate_text(entry.why, _MAX_RATIONALE_CHARACTERS) if _has_text(entry) else entry.why),
            ("Supersedes", (", ".join(entry.supersedes), "link")),
            ("Replaced by", (entry.superseded_by, "link")),
            (
                "Verified",
                evidence.render_verification_status(self.get_freshness(entry)) if entry.verified else "",
            ),
            ("Tags", ", ".join(entry.tags)),
            ("Board", "listed as not to be asked again" if entry.board_line else ""),
        )
        return Detail(
            join_spans(get_short_name(entry), entry.title, separator=" "),
            self._unmerged.label_detail(entry, lines),
            detail_rendering.render_location(entry),
        )

    def load_entry_detail(self, project: Project, entry: Decision) -> DeferredDetail:
        lines = evidence.render_freshness(project, self.get_freshness(entry))
        if _has_text(entry):
            unmerged = self._unmerged.by_id.get(entry.id)
            text = unmerged.text if unmerged else project.read_entry_text(entry)
            lines += [BLANK_LINE, *detail_rendering.render_markdown(text, include_title=False)]
        return DeferredDetail(lines)

    def get_actions(self, item: object) -> ActionLabels:
        return super().get_actions(item) | ({"copy_prompt": "ask agent"} if item is None else {})

    def get_entry_actions(self, entry: Decision) -> ActionLabels:
        if entry.id in self._unmerged.by_id:
            return {"create_entry": "new", "cycle_sort_order": "sort"}
        actions = {"create_entry": "new"} | (
            {"deprecate_entry": "deprecate"} if entry.status in _CURRENT_STATUSES else {}
        )
        can_stamp = entry.status in _CURRENT_STATUSES and not entry.path.endswith(".json")
        return (
            actions
            | ({"verify_entry": "verify"} if can_stamp else {})
            | ENTRY_ACTIONS
            | {"cycle_sort_order": "sort"}
        )
