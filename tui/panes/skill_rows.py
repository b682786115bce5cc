"""Render the rows of the Skills pane: name, staleness reason and metrics in aligned columns."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from docurator.store.core.dates import count_days_since
from docurator.store.core.entries import Rule, Skill
from docurator.store.core.text import normalize_name
from docurator.store.freshness.model import Freshness
from docurator.store.loading.model import LoadedFile
from docurator.store.review import usage_counts
from docurator.tui.formatting import FRESHNESS_GLYPHS, render_trend, render_usage_bar, shorten_path
from docurator.tui.panes import evidence
from docurator.tui.panes.rule_files import (
    TOKEN_COLUMN_CELLS,
    NestedRule,
    estimate_rule_tokens,
    render_token_column,
)
from docurator.tui.styled_text import Span, build_text, fit_to_width, join_spans
lazy from docurator.store.freshness import format_headline

_ADVISORY_LABELS = {
    "wrong-layer": "wrong layer",
    "passing-state": "time-dependent",
    "repeated": "repeated",
    "no-check": "no check",
}
_WIDE_ROW_CELLS = 70
_FREQUENT_EDIT_DAYS = 5  # of the last 90


class DatedDocument(NamedTuple):
    """A document that has a verification date and is neither a skill nor a rule."""

    id: str
    path: str
    line: int
    end: int


Entry = Skill | Rule | DatedDocument

_NAME_PREFIXES = frozendict({"command": "/", "subagent": "@"})  # as a user invokes them


def get_entry_name(entry: Entry) -> str:
    return (
        _NAME_PREFIXES.get(entry.id.partition(":")[0], "") + entry.name
        if isinstance(entry, Skill)
        else entry.title or entry.path
        if isinstance(entry, Rule)
        else entry.path
    )


class SkillRowRenderer:
    def __init__(
        self,
        entries: Sequence[Entry],
        usage: dict[str, usage_counts.Usage],
        freshness: dict[str, Freshness],
        loaded_files: Mapping[str, LoadedFile],
    ) -> None:
        self._loaded_files = loaded_files
        self._usage, self._freshness = usage, freshness
        self._max_use_count = max(map(self.count_uses, entries), default=0)
        self._rule_file_count = len({entry.path for entry in entries if isinstance(entry, Rule)})
        self._name_width = max(
            (cell_len(get_entry_name(e)) for e in entries if isinstance(e, Skill)), default=24
        )
        self._reasons = [
            (entry, self.format_reason(entry, entry_freshness))
            for entry in entries
            if (entry_freshness := freshness.get(entry.id)) and entry_freshness.evidence
        ]
        self._two_line_keys: dict[int, set[str]] = {}
        oldest_entry = min(entries, key=lambda entry: self.get_verification_date(entry) or "9", default=None)
        self._age_width = len(age) + 1 if oldest_entry and (age := self._format_age(oldest_entry)) else 0

    def get_usage(self, entry: Entry) -> usage_counts.Usage | None:
        return self._usage.get(normalize_name(entry.name)) if isinstance(entry, Skill) else None

    def count_uses(self, entry: Entry) -> int:
        return (self.get_usage(entry) or usage_counts.Usage()).unfolded_count

    def estimate_tokens(self, rule: Rule) -> int:
        return estimate_rule_tokens(rule.size, self._loaded_files.get(rule.path))

    def get_verification_date(self, entry: Entry) -> str:
        return self._freshness[entry.id].verified if isinstance(entry, DatedDocument) else entry.verified

    def is_stale(self, entry: Entry) -> bool:
        return (self._freshness.get(entry.id) or Freshness()).state in evidence.STALE_STATES

    def render_one_line(self, entry: Entry, width: int) -> Span:
        """Render `entry` on one line. If the full reason does not fit, omit its usage count."""
        entry_freshness = self._freshness.get(entry.id)
        if not entry_freshness or not entry_freshness.evidence:
            return self._render_row(entry, self._render_advisories(entry_freshness), width)
        use_short_reason = entry.id in self.get_two_line_keys(width)
        reason = (
            entry_freshness.evidence[0].summary
            if use_short_reason
            else self.format_reason(entry, entry_freshness)
        )
        return self._render_row(
            entry, (reason, FRESHNESS_GLYPHS[entry_freshness.state][1]), width, min_name_width=width // 4
        )

    def get_two_line_keys(self, width: int) -> Collection[str]:
        if width not in self._two_line_keys:
            available_width = width - self._get_metrics_width(width) - self._get_annotation_column(width) - 1
            self._two_line_keys[width] = {
                entry.id
                for entry, reason in self._reasons
                if cell_len(reason)
                + max(self._render_name(entry, width).cell_len + 2 - self._get_annotation_column(width), 0)
                > available_width
            }
        return self._two_line_keys[width]

    def render_two_lines(self, item: Entry, width: int) -> tuple[Span, Span]:
        entry_freshness = self._freshness[item.id]
        return self._render_row(item, "", width), (
            f"  {self.format_reason(item, entry_freshness)}",
            FRESHNESS_GLYPHS[entry_freshness.state][1],
        )

    def _render_row(self, entry: Entry, annotation: Span, width: int, min_name_width: int = 0) -> Text:
        """Render the name, `annotation` and the right-aligned metrics.

        If `min_name_width` is nonzero, the name may be truncated to that width.
        """
        name, annotation = self._render_name(entry, width), build_text(annotation)
        available_width = width - self._get_metrics_width(width)
        max_name_width = available_width - annotation.cell_len - 1
        name_width = max(
            min(max(self._get_annotation_column(width), name.cell_len + 2), max_name_width),
            min_name_width or name.cell_len + 2,
        )
        left = (
            build_text(fit_to_width(name, name_width - 1), " ", annotation)
            if annotation and available_width - name_width > 8
            else name
        )
        return build_text(fit_to_width(left, available_width - 1), " ", self._render_metrics(entry, width))

    def _render_name(self, entry: Entry, width: int) -> Text:
        """Render the glyph and name. A rule that is not below its file's row also names the file."""
        freshness, is_nested = self._freshness.get(entry.id), isinstance(entry, NestedRule)
        names_file = type(entry) is Rule and self._rule_file_count > 1
        name = build_text(get_entry_name(entry))
        if names_file and name.cell_len > width // 2:
            name = fit_to_width(name, width // 2)
        return build_text(
            "  " * is_nested,
            FRESHNESS_GLYPHS[freshness.state] if freshness else " ",
            (" § " if isinstance(entry, Rule) else " ", "muted"),
            name,
            (f" · {shorten_path(entry.path)}" if names_file else "", "muted"),
        )

    def _get_annotation_column(self, width: int) -> int:
        return min(self._name_width + 4, width * 2 // 5)

    def _render_usage(self, entry: Entry | None, width: int) -> Text:
        use_count, usage = (self.count_uses(entry), self.get_usage(entry)) if entry else (0, None)
        return (
            build_text(
                render_usage_bar(use_count, self._max_use_count, 5 if width >= _WIDE_ROW_CELLS else 3),
                render_trend(usage),
            )
            if self._max_use_count
            else build_text()
        )

    def _get_metrics_width(self, width: int) -> int:
        return (
            max(self._render_usage(None, width).cell_len, TOKEN_COLUMN_CELLS * bool(self._rule_file_count))
            + self._age_width
        )

    def _render_metrics(self, entry: Entry, width: int) -> Text:
        """Render two columns: a skill's usage or a rule's tokens, and the days since verification."""
        metric = (
            render_token_column(self.estimate_tokens(entry))
            if isinstance(entry, Rule)
            else self._render_usage(entry, width)
        )
        age = self._format_age(entry).rjust(self._age_width)
        metrics = build_text(metric, (age, "warn" if self.is_stale(entry) else "muted"))
        return build_text(" " * (self._get_metrics_width(width) - metrics.cell_len), metrics)

    def _format_age(self, entry: Entry) -> str:
        verification_date = self.get_verification_date(entry)
        return f"{count_days_since(verification_date)}d" if verification_date else ""

    def _render_advisories(self, entry_freshness: Freshness | None) -> Span:
        if entry_freshness is None:
            return ""
        advisory_labels = dict.fromkeys(
            _ADVISORY_LABELS[advisory.code]
            for advisory in entry_freshness.advisories
            if advisory.code in _ADVISORY_LABELS
        )
        changes_label = "often edited" if entry_freshness.change_day_count >= _FREQUENT_EDIT_DAYS else ""
        gate_runs = (
            build_text(("gate ", "muted"), evidence.render_gate_runs(entry_freshness.runs))
            if entry_freshness.runs
            else ""
        )
        return join_spans(gate_runs, *((label, "muted") for label in (*advisory_labels, changes_label)))

    def format_reason(self, entry: Entry, entry_freshness: Freshness) -> str:
        return format_headline(entry_freshness, self.get_usage(entry))
