"""The detail view of the selected row.

In-memory data is rendered immediately; content that requires file access loads asynchronously.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import accumulate, takewhile
from typing import Any

from docurator.store.core.related_entry import RelatedEntry
from docurator.store.project import Project
from docurator.store.review.diff import extract_changed_lines
from docurator.store.review.validation import ValidatedProposal
from docurator.tui import detail_rendering
from docurator.tui.change_bursts import BurstDetector
from docurator.tui.coalescing_task import CoalescingTask
from docurator.tui.error_handling import normalize_error
from docurator.tui.geometry import DETAIL_ID
from docurator.tui.panes.list_model import DeferredDetail, Detail, ListModel
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_text
from docurator.tui.widgets.pane import Pane
from docurator.tui.widgets.text_view import TextView, wrap_line
lazy from docurator.tui.related_entries import load_related_entries, render_related_entries

_MIN_CHANGED_ROWS = 2

type JobRunner = Callable[[Callable[[Project], Any]], Awaitable[Any]]

_SELECTION_POLL_SECONDS = 0.02


def _load_deferred_detail(model: ListModel, item: Any, project: Project) -> DeferredDetail:
    try:
        return model.load_deferred_detail(project, item)
    except Exception as error:
        normalized_error = normalize_error(error)
        return DeferredDetail(
            [
                BLANK_LINE,
                *detail_rendering.render_messages(
                    "✗", "bad", [f"{normalized_error.message} {normalized_error.fix}"]
                ),
            ]
        )


def _reload_deferred_detail(
    model: ListModel, item: Any, displayed_detail: DeferredDetail | None, project: Project
) -> tuple[DeferredDetail, bool]:
    """Return the deferred detail of `item` and whether its diff differs from `displayed_detail`.

    If nothing changed, the returned detail is the `displayed_detail` object itself.
    """
    deferred_detail = _load_deferred_detail(model, item, project)
    if displayed_detail is None or deferred_detail == displayed_detail:
        return displayed_detail or deferred_detail, False
    old_lines, new_lines = (
        extract_changed_lines(detail.preview.plan if detail.preview else [])
        for detail in (displayed_detail, deferred_detail)
    )
    return deferred_detail, old_lines != new_lines


class DetailView(TextView):
    """Displays the detail of the selected item.

    `deferred_detail` is None until it is displayed. `diff_changed_at` is the time at which the diff last
    changed while the same row was selected.
    """

    def __init__(self, run_read: JobRunner, run_search: JobRunner, bursts: BurstDetector) -> None:
        super().__init__(DETAIL_ID)
        self._run_read, self._run_search = run_read, run_search
        self._bursts = bursts
        self._related_entries: list[RelatedEntry] = []
        self.related_task = CoalescingTask(self._load_related_entries)
        self._pane: Pane | None = None
        self._selection_key = ("", "")
        self.deferred_detail: DeferredDetail | None = None
        self.diff_changed_at = 0.0
        self._covered_rows = 0
        self.load_task = CoalescingTask(self._load_deferred_content, self._wait_for_saves)

    async def _wait_for_saves(self) -> None:
        """Defer reloading a displayed diff during a series of saves. A newly selected row does not wait."""
        request_time = time.monotonic()
        while self.deferred_detail and self._bursts.compute_delay(time.monotonic(), request_time):
            await asyncio.sleep(_SELECTION_POLL_SECONDS)

    def set_covered_rows(self, row_count: int) -> None:
        """Record that a notice overlays the last `row_count` rows."""
        self._covered_rows = row_count
        self.refresh()

    def get_footer_label(self) -> Span:
        has_hidden_rows = self.top_index + self.viewport_rows - self._covered_rows < self.get_scroll_extent()
        return build_text(" ", ("J", "key"), (" more ", "muted")) if has_hidden_rows else ""

    def show_selected_item(self, pane: Pane) -> None:
        selection_changed = (pane.kind, pane.selected_key) != self._selection_key
        self._pane, self._selection_key = pane, (pane.kind, pane.selected_key)
        if selection_changed:
            self.deferred_detail, self.diff_changed_at, self._related_entries = None, 0.0, []
        self._update_content(pane, reset_scroll=selection_changed)
        if pane.selected_item is not None:
            self.load_task.request_run()

    def _update_content(self, pane: Pane, *, reset_scroll: bool) -> None:
        model = pane.model
        if pane.selected_item is None:
            title, lines, annotation = Detail(
                pane.kind.capitalize(), [] if pane.filter_query else model.render_empty_detail()
            )
        else:
            title, lines, annotation = model.build_detail(pane.selected_item)
        self.set_lines(
            build_text((build_text(title).plain, "strong")),
            self._combine_lines(lines),
            annotation,
            reset_scroll=reset_scroll,
        )

    def _combine_lines(self, lines: list[Line]) -> list[Line]:
        """Return `lines`, the related entries and the deferred lines.

        The lines that would push a proposal's first changed line off the screen follow the diff. The
        warnings and the first field take precedence over related entries, and those over the other lines.
        """
        detail = self.deferred_detail
        if detail is None or detail.preview is None:
            return lines + (detail.lines if detail else [])
        width, diff_lines = self.size.width - 2, detail.lines
        first_change = next((index for index, line in enumerate(diff_lines) if line.fill_role), 0)
        lead_rows = sum(len(wrap_line(line, width)) for line in diff_lines[:first_change])
        available_rows = self.viewport_rows - lead_rows - _MIN_CHANGED_ROWS
        related_lines = render_related_entries(self._related_entries, width) if self._related_entries else []
        item = self._pane.selected_item if self._pane else None
        pinned_count = (
            len(item.warnings) + bool(item.conflict) + 1 if isinstance(item, ValidatedProposal) else 0
        )
        ranked_lines = [*lines[:pinned_count], *related_lines, *lines[pinned_count:]]
        row_totals = accumulate(len(wrap_line(line, width)) for line in ranked_lines)
        fitting_count = sum(1 for _ in takewhile(lambda total: total <= available_rows, row_totals))
        related_count = min(max(fitting_count - pinned_count, 0), len(related_lines))
        line_count = fitting_count - related_count
        hidden_lines = [*lines[line_count:], *related_lines[related_count:]]
        diff_lines = diff_lines if fitting_count else diff_lines[1:]  # without the leading blank line
        return [
            *lines[:line_count],
            *related_lines[:related_count],
            *diff_lines,
            *([BLANK_LINE, *hidden_lines] if hidden_lines else []),
        ]

    def on_resize(self) -> None:
        if self._pane and self.deferred_detail and self.deferred_detail.preview:
            self._update_content(self._pane, reset_scroll=False)

    async def _load_deferred_content(self) -> None:
        pane, selection_key = self._pane, self._selection_key
        if pane is None or pane.selected_item is None:
            return
        deferred_detail, diff_changed = await self._run_read(
            partial(_reload_deferred_detail, pane.model, pane.selected_item, self.deferred_detail)
        )
        if selection_key == self._selection_key and deferred_detail is not self.deferred_detail:
            has_content = self.deferred_detail is not None or any(deferred_detail)
            self.deferred_detail = deferred_detail
            self.diff_changed_at = time.monotonic() if diff_changed else self.diff_changed_at
            if has_content:
                self._update_content(pane, reset_scroll=False)
        if selection_key == self._selection_key and deferred_detail.preview:
            self.related_task.request_run()

    async def _load_related_entries(self) -> None:
        pane, selection_key = self._pane, self._selection_key
        if pane is None or not isinstance(item := pane.selected_item, ValidatedProposal):
            return
        entries = await self._run_search(lambda project: load_related_entries(project, item))
        if selection_key == self._selection_key and entries != self._related_entries:
            self._related_entries = entries
            self._update_content(pane, reset_scroll=False)
