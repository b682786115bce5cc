"""The Glossary pane: terms and their usage counts."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from docurator.store.core.entries import Diagnostic, Term
from docurator.store.core.text import normalize_name
from docurator.store.freshness.model import Freshness
from docurator.store.project import Project
from docurator.store.review import usage_counts
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.formatting import render_trend, render_usage_bar, render_usage_summary
from docurator.tui.panes import evidence
from docurator.tui.panes.list_model import ENTRY_ACTIONS, ActionLabels, DeferredDetail, Detail, ListModel
from docurator.tui.panes.unmerged import UnmergedIndex
from docurator.tui.styled_text import (
    Line,
    Span,
    build_line,
    build_text,
    fit_to_width,
    join_spans,
    justify_spans,
)

_MAX_MEASURED_NAMES = 100
_STATUS_LABELS = {"deprecated": ("deprecated", "muted"), "unconfirmed": ("? unconfirmed", "warn")}


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    freshness = analysis_results.filter_freshness("glossary")
    return GlossaryModel(
        project.list_terms(),
        project.list_diagnostics("glossary"),
        usage_counts.load_usage(project, "term"),
        freshness,
        UnmergedIndex(project, "term"),
    )


def _build_name(term: Term) -> Text:
    return build_text(
        (term.name, "strikethrough" if term.status == "deprecated" else ""),
        (term.directory and f" {term.directory.rpartition('/')[2]}/", "muted"),
    )


class GlossaryModel(ListModel):
    empty_message = "No terms yet. `T` asks your agent; `n` adds one."

    def __init__(
        self,
        terms: list[Term],
        diagnostics: Sequence[Diagnostic],
        usage: dict[str, usage_counts.Usage],
        freshness: dict[str, Freshness],
        unmerged: UnmergedIndex,
    ) -> None:
        super().__init__(terms + unmerged.entries, diagnostics)
        self._unmerged = unmerged
        self._usage, self._freshness = usage, freshness
        self._max_use_count = max(map(self._count_uses, terms), default=0)
        name_widths = sorted(_build_name(term).cell_len for term in self.entries[:_MAX_MEASURED_NAMES])
        # 90th percentile; longer names overflow
        self._name_width = min(name_widths[len(name_widths) * 9 // 10], 26) if name_widths else 0
        self.sort_orders = (
            ("use", lambda term: -self._count_uses(term)),
            ("name", lambda term: normalize_name(term.name)),
            (
                "last use",
                lambda term: -self._usage.get(normalize_name(term.name), usage_counts.Usage()).last_used_at,
            ),
        )

    def _count_uses(self, term: Term) -> int:
        usage = self._usage.get(normalize_name(term.name)) if self._usage else None
        return term.frequency + (usage.unfolded_count if usage else 0)

    def render_status(self) -> Span:
        return join_spans(super().render_status(), evidence.render_worst_badge(self._freshness.values()))

    def render_empty_detail(self) -> list[Line]:
        return [
            build_line(
                detail_rendering.render_inline(
                    "A term is a word with a lasting meaning here. Press `n` to add the first, "
                    "or `T` to copy a task that asks your agent for a few."
                )
            )
        ]

    def get_freshness(self, entry: Term) -> Freshness | None:
        return None if entry.id in self._unmerged.by_id else self._freshness.get(entry.path)

    def render_entry_row(self, entry: Term, width: int) -> Span:
        name = _build_name(entry)
        column_width = min(max(self._name_width, 12) + 1, width // 2)
        usage_bar = (
            build_text(
                render_usage_bar(self._count_uses(entry), self._max_use_count),
                render_trend(self._usage.get(normalize_name(entry.name))),
                " ",
            )
            if self._max_use_count
            else ""
        )
        if badge := self._unmerged.render_badge(entry):
            usage_bar = build_text(badge)
        column_width = max(column_width, build_text(name).cell_len + 1)
        if column_width > width // 2:
            return justify_spans(
                name, join_spans(_STATUS_LABELS.get(entry.status, ""), usage_bar, separator=" "), width
            )
        status_label = join_spans(
            _STATUS_LABELS.get(entry.status, ""),
            (entry.replaced_by and f"→ {entry.replaced_by}", "muted"),
            separator=" ",
        )
        return justify_spans(
            build_text(
                fit_to_width(name, column_width),
                status_label or detail_rendering.render_excerpt(entry.definition),
            ),
            usage_bar,
            width,
        )

    def get_search_values(self, entry: Term) -> Iterable[object]:
        return (
            entry.name,
            entry.definition,
            entry.id.partition("@")[2],
            entry.status,
            entry.section,
            entry.type,
            entry.boundary,
            *entry.aliases,
            *entry.avoid,
        )

    def build_entry_detail(self, entry: Term) -> Detail:
        status = _STATUS_LABELS.get(entry.status, "")
        lines = (
            [build_line(detail_rendering.render_inline(text)) for text in entry.definition.split("\n")]
            if entry.definition
            else [build_line(("It has no definition.", "warn"))]
        )
        lines = self._unmerged.label_detail(entry, lines)
        lines += [
            build_line(),
            *detail_rendering.render_fields(
                ("Status", status),
                ("Applies in", entry.directory),
                ("Replaced by", (entry.replaced_by, "link")),
                ("Boundary", entry.boundary),
                ("Type", entry.type),
                ("Aliases", ", ".join(entry.aliases)),
                ("Avoid", ", ".join(entry.avoid)),
                ("Once meant", entry.deprecated_meaning),
                (
                    "Used",
                    render_usage_summary(
                        self._count_uses(entry), self._usage.get(normalize_name(entry.name))
                    ),
                ),
                ("Source", entry.source),
                ("Upkeep", entry.maintenance),
                ("Changed", entry.modified),
                ("Section", entry.section),
            ),
        ]
        return Detail(entry.name, lines, detail_rendering.render_location(entry))

    def load_entry_detail(self, project: Project, entry: Term) -> DeferredDetail:
        if entry.id in self._unmerged.by_id:
            return DeferredDetail([])
        return DeferredDetail(evidence.render_entry_evidence(project, self.get_freshness(entry), entry))

    def get_actions(self, item: object) -> ActionLabels:
        return super().get_actions(item) | ({"copy_prompt": "ask agent"} if item is None else {})

    def get_entry_actions(self, entry: Term) -> ActionLabels:
        if entry.id in self._unmerged.by_id:
            return {"create_entry": "new", "cycle_sort_order": "sort"}
        deprecate_label = "revive" if entry.status == "deprecated" else "deprecate"
        actions = {"edit_item": "edit", "create_entry": "new", "deprecate_entry": deprecate_label}
        return actions | ENTRY_ACTIONS | {"edit_item": "edit", "cycle_sort_order": "sort", "verify_entry": ""}
