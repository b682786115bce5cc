"""The container that positions the panes, detail view and notice as `geometry` specifies."""

from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

from docurator.tui.geometry import DETAIL_ID, compute_pane_width, compute_regions
from docurator.tui.widgets.pane import Pane
from docurator.tui.widgets.status_bars import Notice


class PaneContainer(Widget):
    is_zoomed = False
    _requested_regions: dict[str, Region] | None = None

    @property
    def layout(self) -> Layout:
        return _PaneLayout()

    def get_child_regions(self, size: Size) -> dict[str, Region]:
        """Return the region of each child by widget id. A child without a region is hidden."""
        panes = [child for child in self.children if isinstance(child, Pane)]
        child_regions = {DETAIL_ID: size.region}
        if panes and not self.is_zoomed:
            row_counts = {
                pane.kind: pane.count_required_rows(compute_pane_width(size.width)) for pane in panes
            }
            child_regions = compute_regions(
                *size, next(pane.kind for pane in panes if pane.is_active), row_counts
            )
        x, _, width, _ = detail = child_regions[DETAIL_ID]
        for notice in (child for child in self.children if isinstance(child, Notice) and child.lines):
            rows = min(len(notice.wrap_rows(width - 2)), size.height - 2)
            child_regions[str(notice.id)] = Region(x + 1, detail.bottom - rows - 1, width - 2, rows)
        return child_regions

    def update_child_layout(self) -> None:
        """Request a new layout if any child's region has changed."""
        child_regions = self.get_child_regions(self.size)
        if self.children and child_regions != self._requested_regions:
            self._requested_regions = child_regions
            # only a child can request it
            self.get_child_by_id(DETAIL_ID).refresh(layout=True, repaint=False)

    def on_resize(self) -> None:
        self._requested_regions = self.get_child_regions(self.size)


class _PaneLayout(Layout):
    name = "stacked"

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        assert isinstance(parent, PaneContainer)
        child_regions = parent.get_child_regions(size)
        return [
            WidgetPlacement(child_regions[child.id], NULL_OFFSET, NULL_SPACING, child, order)
            for order, child in enumerate(children)
            if child.id in child_regions
        ]
