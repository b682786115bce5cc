"""The list widget: a cursor, filter and marks over a `ListModel`. Rows are built on render."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.message import Message

from docurator.tui.detail_rendering import render_inline
from docurator.tui.panes.list_model import ListModel
from docurator.tui.styled_text import Span, build_text, fit_to_width, join_spans
from docurator.tui.widgets.frame import Frame

_MARGIN_CELLS = 5  # the borders, the gutter and the right padding
_MAX_MEASURED_ITEMS = 200  # exceeds any terminal's height


class Pane(Frame):
    class Clicked(Message):
        def __init__(self, pane: Pane, row: int | None, is_double_click: bool) -> None:
            super().__init__()
            self.pane, self.row, self.is_double_click = pane, row, is_double_click

    def __init__(self, kind: str, title: str, number: str = "") -> None:
        super().__init__(id=kind)
        self.kind, self._title, self._number = kind, title, number
        self.model = ListModel()
        self.is_loaded = False
        self.progress = ""
        self.items: list[Any] = []
        self.cursor = 0
        self.filter_query = ""
        self.sort_index = 0
        self.marked_keys: set[str] = set()
        self.toggled_folds: set[str] = set()  # folds that differ from their initial state
        self.pending_removal_keys: set[str] = set()  # rows whose verdict is being written
        self.unreviewed_keys: Collection[str] = ()
        self.was_visited = False
        self._last_selected_key = ""

    @property
    def selected_item(self) -> Any:
        """The item at the cursor, or None if the pane is empty."""
        return self.items[self.cursor] if self.items else None

    @property
    def selected_key(self) -> str:
        return self.model.get_key(self.selected_item) if self.items else ""

    def set_model(self, model: ListModel) -> None:
        """Replace the model, keeping the selected entry on the same screen row.

        A pane whose cursor was left on the first row stays at the top. When the selected entry's last stale
        claim is cleared, the cursor moves to the first entry that has one. The selection survives an empty
        model, which a reload gets between an editor's truncation of the file and its write.
        """
        has_selection = self.cursor or (self.is_active and not self.model.is_provisional)
        key = self.selected_key if self.was_visited and has_selection else ""
        had_claims = bool(key and self.model.list_claims(self.selected_item))
        self.model, self.is_loaded, self.progress = model, True, ""
        self._last_selected_key = key if self.items else self._last_selected_key
        self.rebuild_items(self._last_selected_key)
        if had_claims and model.is_sorted_by_severity and not model.list_claims(self.selected_item):
            stale_rows = (index for index, item in enumerate(self.items) if model.list_claims(item))
            self.move_cursor(next(stale_rows, self.cursor))

    def rebuild_items(self, key: str) -> None:
        """Apply the filter, sort order and folds, and select `key` if it is still listed."""
        get_key = self.model.get_key
        items = self.model.list_visible_items(self.filter_query, self.sort_index, self.toggled_folds)
        self.items = (
            [item for item in items if get_key(item) not in self.pending_removal_keys]
            if self.pending_removal_keys
            else items
        )
        if self.marked_keys:
            self.marked_keys &= set(map(get_key, self.model.items))
        item_index = self._find_item_index(key) if key else 0
        if key and item_index is not None and self.top_index:
            self.top_index += item_index - self.cursor
        self.move_cursor(self.cursor if item_index is None else item_index)

    def _find_item_index(self, key: str) -> int | None:
        get_key = self.model.get_key
        if self.cursor < len(self.items) and get_key(self.items[self.cursor]) == key:
            return self.cursor
        return next((index for index, item in enumerate(self.items) if get_key(item) == key), None)

    def reveal_item(self, key: str) -> bool:
        """Select the item with `key`, clearing a filter or expanding a fold that hides it."""
        if self._find_item_index(key) is None:
            self.filter_query, fold = "", self.model.find_parent_fold(key)
            if fold and not self.model.is_expanded(fold, self.toggled_folds):
                self.toggled_folds ^= {fold}
            self.rebuild_items(self.selected_key)
        item_index = self._find_item_index(key)
        self.move_cursor(self.cursor if item_index is None else item_index)
        return item_index is not None

    def move_cursor(self, row: int) -> None:
        self.cursor = max(0, min(row, len(self.items) - 1))
        self._scroll_to_cursor()

    def step_cursor(self, rows: int) -> None:
        """Move the cursor by `rows`. Unless the pane scrolls, repaint only its title and the two items."""
        previous_cursor, previous_top_index = self.cursor, self.top_index
        self.cursor = max(0, min(self.cursor + rows, len(self.items) - 1))
        self._update_top_index()
        if self.top_index != previous_top_index:
            self.refresh()
            return
        changed_lines = [
            y
            for y, (index, _) in enumerate(self._iter_line_positions(), 1)
            if index in (previous_cursor, self.cursor)
        ]
        self.refresh(*(Region(0, y, self.size.width, 1) for y in (0, *changed_lines)))

    def count_required_rows(self, width: int) -> int:
        """Return the number of rows needed at `width`. A filter does not reduce it."""
        items, two_line_keys = (
            self.model.items if self.filter_query else self.items,
            self.model.get_two_line_keys(width - _MARGIN_CELLS),
        )
        return len(items) + (
            sum(self.model.get_key(item) in two_line_keys for item in items[:_MAX_MEASURED_ITEMS])
            if two_line_keys
            else 0
        )

    def _get_item_height(self, index: int) -> int:
        two_line_keys = self.model.get_two_line_keys(self.size.width - _MARGIN_CELLS)
        return (
            2
            if two_line_keys
            and self.viewport_rows > 1
            and self.model.get_key(self.items[index]) in two_line_keys
            else 1
        )

    def _find_top_index(self, last_index: int) -> int:
        """Return the index of the first visible item when `last_index` is on the bottom row."""
        top_index, remaining_rows = min(last_index + 1, len(self.items)), self.viewport_rows
        while (
            top_index > 0 and (remaining_rows := remaining_rows - self._get_item_height(top_index - 1)) >= 0
        ):
            top_index -= 1
        return top_index

    def _find_item_at_line(self, y: int) -> tuple[int, int] | None:
        return next(islice(self._iter_line_positions(), y, None), None)

    def _iter_line_positions(self) -> Iterator[tuple[int, int]]:
        """Yield (item index, line offset within the item) for each visible content line."""
        positions = (
            (index, line_offset)
            for index in range(self.top_index, len(self.items))
            for line_offset in range(self._get_item_height(index))
        )
        return islice(positions, self.viewport_rows)

    def _set_top_index(self, top_index: int) -> None:
        self.top_index = max(0, min(top_index, self._find_top_index(len(self.items))))

    def _scroll_to_cursor(self) -> None:
        self._update_top_index()
        self.refresh()

    def _update_top_index(self) -> None:
        if self.model.is_sorted_by_severity and not self.is_active:
            self.top_index = 0
        elif self.viewport_rows:
            margin = 1 if self.viewport_rows > 4 else 0
            self._set_top_index(
                min(max(self.top_index, self._find_top_index(self.cursor + margin)), self.cursor - margin)
            )

    def set_active(self, is_active: bool) -> None:
        self.is_active, self.was_visited = is_active, True
        self._scroll_to_cursor()

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def get_scroll_extent(self) -> int:
        """Return the scrollable length in scroll steps, each of which is one item."""
        return self.viewport_rows + self._find_top_index(len(self.items)) if self.is_active else 0

    def get_border_labels(self) -> tuple[Span, Span]:
        name = (self._title, "heading" if self.is_active else "strong")
        title = join_spans((self._number, "focus" if self.is_active else "muted"), name, separator=" ")
        if not self.is_loaded:
            return title, (self.progress or "…", "muted")
        position_label = f"{self.cursor + 1}/{len(self.items)}" if self.is_active and self.items else ""
        return title, join_spans(
            (f"/{self.filter_query}", "accent") if self.filter_query else "",
            (f"by {self.model.sort_orders[self.sort_index - 1][0]}", "muted") if self.sort_index else "",
            (f"{len(self.marked_keys)} marked", "accent") if self.marked_keys else "",
            self.model.render_status(),
            (position_label or self.model.format_item_count(), "muted"),
        )

    def draw_content_line(self, y: int, width: int) -> Text:
        item_position = self._find_item_at_line(y)
        if item_position is None:
            return fit_to_width(
                ""
                if y or self.items
                else build_text("  ", render_inline(self._get_empty_message(), "muted")),
                width,
            )
        index, line_offset = item_position
        item = self.items[index]
        is_selected = self.is_active and index == self.cursor
        key = self.model.get_key(item)
        marker = (
            ("●", "accent")
            if key in self.marked_keys
            else ("!", "warn")
            if key in self.unreviewed_keys
            else " "
        )
        gutter = build_text(("▸" if is_selected else " ", "key"), marker)
        if key in self.model.folds:
            gutter.append_text(
                build_text(("▿ " if self.model.is_expanded(key, self.toggled_folds) else "▹ ", "muted"))
            )
        available_width = width - gutter.cell_len - 1
        fits_two_lines = self._get_item_height(index) == 2 and y - line_offset + 2 <= self.viewport_rows
        text = (
            self.model.render_two_lines(item, available_width)[line_offset]
            if fits_two_lines
            else self.model.render_row(item, available_width)
        )
        row = build_text("  " if line_offset else gutter, fit_to_width(text, available_width), " ")
        if is_selected:
            row.stylize_before("selected")
        return row

    def _get_empty_message(self) -> str:
        if not self.is_loaded:
            return f"Reading… {self.progress}"
        return "Nothing matches. `esc` clears the filter." if self.filter_query else self.model.empty_message

    def on_click(self, event: events.Click) -> None:
        item_position = self._find_item_at_line(event.y - 1) if 0 < event.y <= self.viewport_rows else None
        self.post_message(self.Clicked(self, item_position[0] if item_position else None, event.chain == 2))

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by_wheel(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by_wheel(-2)

    def _scroll_by_wheel(self, rows: int) -> None:
        if self.is_active:
            self.post_message(self.Clicked(self, self.cursor + rows // 2, False))
        else:
            self._set_top_index(self.top_index + rows)
            self.refresh()
