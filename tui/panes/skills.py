"""The Skills pane: skills and rules ranked by staleness and usage, and other dated documents."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from docurator.store.core.entries import Diagnostic, Rule, Skill
from docurator.store.core.text import format_count, normalize_name
from docurator.store.freshness.model import Freshness
from docurator.store.loading.model import Load
from docurator.store.loading.tokens import format_tokens
from docurator.store.project import Project
from docurator.store.review import usage_counts
from docurator.store.sources.commands import list_commands
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.formatting import render_usage_summary
from docurator.tui.panes import evidence
from docurator.tui.panes.list_model import ActionLabels, DeferredDetail, Detail, HeadingRow, ListModel
from docurator.tui.panes.rule_files import (
    NestedRule,
    RuleFileRow,
    describe_load,
    group_rules,
    render_file_row,
)
from docurator.tui.panes.skill_rows import DatedDocument, Entry, SkillRowRenderer, get_entry_name
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, build_text, join_spans
lazy from docurator.store.freshness import get_sort_key

_DOCUMENTS_KEY, _DIAGNOSTICS_KEY = "dated documents", "problems"
_MAX_UNFOLDED_DIAGNOSTICS = 2  # more are folded, so that stale entries stay visible
_MAX_EXPANDED_RULES = 30  # above this many, the files start collapsed


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    diagnostics = project.list_diagnostics("skills", "rules") + analysis_results.list_diagnostics("freshness")
    return SkillsModel(
        [*project.list_skills(), *list_commands(project), *project.list_rules()],
        diagnostics,
        usage_counts.load_usage(project, "skill"),
        analysis_results,
    )


class SkillsModel(ListModel):
    empty_message = "No skills or rules yet. `n` adds one."
    is_sorted_by_severity = True

    def __init__(
        self,
        entries: list[Entry],
        diagnostics: Sequence[Diagnostic],
        usage: dict[str, usage_counts.Usage],
        analysis_results: AnalysisResults,
    ) -> None:
        self._freshness, self._entry_count = analysis_results.freshness, len(entries)
        self._loaded_files = analysis_results.loading.files
        dated_documents = [
            DatedDocument(path, path, freshness.line, freshness.line)
            for path, freshness in analysis_results.filter_freshness("document").items()
        ]
        self._row_renderer = SkillRowRenderer(
            [*entries, *dated_documents], usage, self._freshness, self._loaded_files
        )
        stale_count = sum(map(self._row_renderer.is_stale, dated_documents))
        annotation = join_spans(
            (f"{stale_count} stale" if stale_count else "", "warn"), (str(len(dated_documents)), "muted")
        )
        description_lines = [build_line("Other documents that carry a verified date.")]
        group = (
            [HeadingRow(_DOCUMENTS_KEY, ("Dated documents", "muted"), annotation, description_lines)]
            if dated_documents
            else []
        )
        super().__init__(self._rank_entries(entries), diagnostics)
        self.folds = {_DOCUMENTS_KEY: self._rank_entries([*dated_documents])} if dated_documents else {}
        self._top_level_rows = [*self._group_entries(entries), *group]
        self.items = [*diagnostics, *self._top_level_rows]
        self.is_provisional = not analysis_results.freshness
        self._stale_count = sum(map(self._row_renderer.is_stale, entries))
        if len(diagnostics) > _MAX_UNFOLDED_DIAGNOSTICS:
            self._fold_diagnostics()
        self.sort_orders = (
            ("use", lambda entry: -self._row_renderer.count_uses(entry)),
            ("name", lambda entry: normalize_name(get_entry_name(entry))),
            ("age", lambda entry: self._row_renderer.get_verification_date(entry) or "9"),
        )

    def _group_entries(self, entries: list[Entry]) -> list[Entry | RuleFileRow]:
        """Return the stale entries, the other skills, and a fold of each file's other rules.

        Files start expanded while the list is short. Otherwise the root's files precede the skills.
        """
        is_stale = self._row_renderer.is_stale
        rules = [entry for entry in entries if isinstance(entry, Rule)]
        file_rows = []
        for row, file_rules in group_rules(rules, self._loaded_files):
            file_rows.append(row)
            if nested_rules := [NestedRule(*rule) for rule in file_rules if not is_stale(rule)]:
                self.folds[row.id] = nested_rules
        if len(rules) <= _MAX_EXPANDED_RULES or len(file_rows) == 1:
            self.initially_expanded = {row.id for row in file_rows}
        leading_count = 0 if self.initially_expanded else sum("/" not in row.id for row in file_rows)
        return [
            *filter(is_stale, self.entries),
            *file_rows[:leading_count],
            *(entry for entry in self.entries if isinstance(entry, Skill) and not is_stale(entry)),
            *file_rows[leading_count:],
        ]

    @cached_property
    def all_entries(self) -> list[Any]:
        return [*self.entries, *self.folds.get(_DOCUMENTS_KEY, ())]

    def render_row(self, item: Any, width: int) -> Span:
        if not isinstance(item, RuleFileRow):
            return super().render_row(item, width)
        indent = "" if item.id in self.folds else "  "
        return build_text(indent, render_file_row(item, self._loaded_files.get(item.id), width - len(indent)))

    def load_deferred_detail(self, project: Project, item: Any) -> DeferredDetail:
        if not isinstance(item, RuleFileRow):
            return super().load_deferred_detail(project, item)
        return DeferredDetail([BLANK_LINE, *detail_rendering.render_markdown(project.read_text(item.id))])

    def get_actions(self, item: Any) -> ActionLabels:
        actions = super().get_actions(item)
        if isinstance(item, RuleFileRow):
            actions |= {"open_editor": "editor", "create_entry": "new"}
            if any(entry.path == item.id and self.list_claims(entry) for entry in self.entries):
                actions["ignore_file_claims"] = "ignore all"
        return actions

    def _fold_diagnostics(self) -> None:
        description_lines = [
            build_line(f"{diagnostic.path}:{diagnostic.line}", prefix=("⚠ ", "bad"))
            for diagnostic in self.diagnostics
        ]
        group = HeadingRow(
            _DIAGNOSTICS_KEY,
            ("Problems in files", "bad"),
            (str(len(description_lines)), "muted"),
            description_lines,
        )
        rows = self._top_level_rows
        self.items = [*rows[: self._stale_count], group, *rows[self._stale_count :]]
        self.folds[_DIAGNOSTICS_KEY] = self.diagnostics

    def _rank_entries(self, entries: list[Entry]) -> list[Entry]:
        """Sort `entries` by freshness, then always-loaded files and usage. Current rules are last."""
        if not self._freshness:
            return entries

        def get_entry_rank(entry: Entry) -> object:
            is_current_rule = isinstance(entry, Rule) and not self._row_renderer.is_stale(entry)
            state_rank, use_rank = get_sort_key(
                self.get_freshness(entry) or Freshness(), self._row_renderer.count_uses(entry)
            )
            file = self._loaded_files.get(entry.path)
            is_always_loaded = bool(file and file.load == Load.ALWAYS) and not is_current_rule
            return is_current_rule, state_rank, not is_always_loaded, use_rank

        return sorted(entries, key=get_entry_rank)  # type: ignore[arg-type]

    def get_freshness(self, entry: Entry) -> Freshness | None:
        return self._freshness.get(entry.id)

    def format_item_count(self) -> str:
        return f"{self._entry_count:,}"

    def render_status(self) -> Span:
        return join_spans(super().render_status(), self.render_headline())

    def render_headline(self) -> Span:
        return (f"{self._stale_count} stale", "warn") if self._stale_count else ""

    def render_empty_detail(self) -> list[Line]:
        return [
            build_line(
                detail_rendering.render_inline(
                    "Skills are read from each host's directory, and rules from files such as `AGENTS.md`."
                )
            )
        ]

    def render_entry_row(self, entry: Entry, width: int) -> Span:
        return self._row_renderer.render_one_line(entry, width)

    def get_two_line_keys(self, width: int) -> Collection[str]:
        return self._row_renderer.get_two_line_keys(width)

    def render_two_lines(self, item: Entry, width: int) -> tuple[Span, Span]:
        return self._row_renderer.render_two_lines(item, width)

    def get_search_values(self, entry: Entry) -> Iterable[object]:
        freshness = self.get_freshness(entry)
        return (*entry, freshness.state, freshness.kind) if freshness else entry

    def build_entry_detail(self, entry: Entry) -> Detail:
        freshness = self.get_freshness(entry)
        pairs: list[tuple[str, Span]] = [
            ("State", evidence.render_verification_status(freshness) or ("reading git's history…", "muted"))
        ]
        if freshness and freshness.evidence:
            other_count = len(freshness.evidence) - 1
            suffix = (f", and {other_count} more" if other_count else "", "muted")
            pairs.append(("Why", build_text(self._row_renderer.format_reason(entry, freshness), suffix)))
        if isinstance(entry, Skill):
            pairs += [
                (
                    "Used",
                    render_usage_summary(
                        self._row_renderer.count_uses(entry), self._row_renderer.get_usage(entry)
                    ),
                ),
                ("Gate", (entry.gate, "code")),
                ("Runs", evidence.render_gate_runs(freshness.runs) if freshness and entry.gate else ""),
                ("Copies", ", ".join(entry.copies)),
            ]
        elif isinstance(entry, Rule):
            changes_label = (
                f"on {format_count(freshness.change_day_count, 'day')} of the last 90"
                if freshness and freshness.change_day_count
                else ""
            )
            pairs += [
                ("Size", f"~{format_tokens(self._row_renderer.estimate_tokens(entry))} tokens"),
                ("Loads", describe_load(self._loaded_files.get(entry.path))),
                ("Edited", changes_label),
            ]
        annotation = "" if isinstance(entry, DatedDocument) else detail_rendering.render_location(entry)
        return Detail(get_entry_name(entry), detail_rendering.render_fields(*pairs), annotation)

    def load_entry_detail(self, project: Project, entry: Entry) -> DeferredDetail:
        text = project.read_entry_text(entry) if isinstance(entry, Rule) else project.read_text(entry.path)
        description_lines = (
            [build_line((entry.description, "strong")), BLANK_LINE]
            if isinstance(entry, Skill) and entry.description
            else []
        )
        return DeferredDetail(
            [
                *evidence.render_freshness(project, self.get_freshness(entry)),
                BLANK_LINE,
                *description_lines,
                *detail_rendering.render_markdown(text, include_title=False),
            ]
        )

    def get_location(self, item: Entry | RuleFileRow) -> tuple[str, int]:
        if isinstance(item, RuleFileRow):
            return item.id, 1
        freshness = None if isinstance(item, Diagnostic) else self.get_freshness(item)
        return item.path, freshness.evidence[0].line if freshness and freshness.evidence else item.line

    def get_entry_actions(self, entry: Entry) -> ActionLabels:
        return {
            "verify_entry": "verify",
            "edit_item": "edit",
            "create_entry": "new",
            "follow_link": "follow",
            "cycle_sort_order": "sort",
            "open_editor": "",
        }
