"""Compute the regions of the panes and the detail view for any terminal size."""

from collections.abc import Mapping

from textual.geometry import Region

WIDE_LAYOUT_COLUMNS = 100  # minimum width with the detail view on the right
DETAIL_ID = "detail"
_SECONDARY_PANES = ("history", "checks")  # share one title line in a short terminal
_UNFOCUSED_ROWS = 2  # rows of an unfocused pane before the focused one takes the rest
# the only panes that get a second row while a proposal's diff is displayed
_QUEUE_CONTEXT_PANES = ("skills", "glossary")
_BORDER_ROWS = 2


def compute_pane_width(width: int) -> int:
    return min(max(width // 2, width - 72), 96) if width >= WIDE_LAYOUT_COLUMNS else width


def compute_regions(
    width: int, height: int, focused_pane: str, row_counts: Mapping[str, int]
) -> dict[str, Region]:
    """Return the region of each pane and of the detail view.

    `row_counts` maps each pane, from top to bottom, to its number of rows. A region of height 1 displays only
    the title, as an empty pane does unless it is focused.
    """
    is_wide = width >= WIDE_LAYOUT_COLUMNS
    pane_width = compute_pane_width(width)
    detail_height = (
        max(height * 2 // 5, min(height // 2, 12)) if focused_pane == "queue" else max(height // 3, 4)
    )
    available_rows = height if is_wide else height - detail_height
    heights = _allocate_heights(available_rows, focused_pane, row_counts, is_wide)
    regions: dict[str, Region] = {}
    y = 0
    for name, rows in heights.items():
        regions[name] = Region(0, y, pane_width, rows)
        y += rows
    if heights[_SECONDARY_PANES[1]] == 0:
        half_width = pane_width // 2
        regions[_SECONDARY_PANES[0]] = Region(0, y - 1, half_width, 1)
        regions[_SECONDARY_PANES[1]] = Region(half_width, y - 1, pane_width - half_width, 1)
    regions[DETAIL_ID] = (
        Region(pane_width, 0, width - pane_width, height)
        if is_wide
        else Region(0, y, width, max(height - y, 0))
    )
    return regions


def _allocate_heights(
    available_rows: int, focused_pane: str, row_counts: Mapping[str, int], is_wide: bool
) -> dict[str, int]:
    bordered_panes = [focused_pane]
    for additional_panes in (
        [name for name in row_counts if name not in _SECONDARY_PANES],
        list(row_counts) if is_wide else [],
    ):
        candidate_panes = list(dict.fromkeys([*bordered_panes, *filter(row_counts.get, additional_panes)]))
        if (
            len(candidate_panes) * (_BORDER_ROWS + 1) + len(row_counts) - len(candidate_panes) + 3
            <= available_rows
        ):
            bordered_panes = candidate_panes
    heights = {name: _BORDER_ROWS + 1 if name in bordered_panes else 1 for name in row_counts}
    if not set(bordered_panes) & set(_SECONDARY_PANES):
        heights[_SECONDARY_PANES[1]] = 0

    def grow_panes(names: list[str], limit: int) -> None:
        for rows in range(2, limit + 1):
            for name in names:
                if (
                    heights[name] - _BORDER_ROWS < rows <= row_counts[name]
                    and sum(heights.values()) < available_rows
                ):
                    heights[name] += 1

    other_panes = bordered_panes[1:]
    if is_wide:
        grow_panes([focused_pane], available_rows // 4)
        grow_panes(other_panes, _UNFOCUSED_ROWS)
    grow_panes([focused_pane], available_rows)
    if not is_wide and focused_pane == "queue" and row_counts[focused_pane]:
        other_panes = [name for name in _QUEUE_CONTEXT_PANES if name in other_panes]
        collapsed_count = sum(not row_counts[name] for name in row_counts if name not in _SECONDARY_PANES)
        grow_panes(other_panes, _UNFOCUSED_ROWS + collapsed_count)
    else:
        grow_panes(other_panes, available_rows)
    if is_wide:
        heights[focused_pane] += max(available_rows - sum(heights.values()), 0)
    return heights
