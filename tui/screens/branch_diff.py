"""The branch screen: what a branch does to the memory. It opens before the result is ready."""

from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from docurator.tui.background_jobs import compare_branch
from docurator.tui.error_handling import make_error_diagnostic
from docurator.tui.geometry import WIDE_LAYOUT_COLUMNS
from docurator.tui.panes.branch_diff import BranchDiffModel
from docurator.tui.panes.list_model import HeadingRow, ListModel
from docurator.tui.screens.prompts import ListDialog
from docurator.tui.styled_text import build_text
from docurator.tui.subprocess_job import run_in_subprocess
from docurator.tui.widgets.status_bars import KeyBar
from docurator.tui.widgets.text_view import TextView


class BranchDiffScreen(ListDialog):
    """The result is True if the user wants to pick another branch."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "answer(True)", priority=True),
        Binding("g,home", "step(-1000000)", priority=True),
        Binding("G,end", "step(1000000)", priority=True),
        Binding("J", "scroll_text(5)", priority=True),
        Binding("K", "scroll_text(-5)", priority=True),
    ]

    def __init__(self, root: str, base: str, head_name: str, head_ref: str) -> None:
        super().__init__(f"{base}...{head_name}", ListModel([HeadingRow("pending", ("Comparing…", "muted"))]))
        self._root, self._detail_view = root, TextView("branch-detail")
        self._job = partial(compare_branch, base=base, head=head_ref)

    def compose(self) -> ComposeResult:
        yield Container(self.pane, self._detail_view, classes="whole")
        yield KeyBar([("j", "down"), ("J", "scroll"), ("b", "other branch"), ("esc", "back")])

    def on_mount(self) -> None:
        self.run_worker(self._load_diff())

    async def _load_diff(self) -> None:
        try:
            model: ListModel = BranchDiffModel(await run_in_subprocess(self._root, self._job))
        except Exception as error:
            model = ListModel(diagnostics=[make_error_diagnostic(error)])
        self.pane.set_model(model)
        self.pane.move_cursor(
            next((i for i, row in enumerate(model.items) if type(row) is not HeadingRow), 0)
        )
        self._arrange_widgets()

    def on_resize(self, event: events.Resize) -> None:
        self._arrange_widgets()

    def _arrange_widgets(self) -> None:
        width, height = self.app.size
        is_wide = width >= WIDE_LAYOUT_COLUMNS
        self.query_one(Container).set_class(is_wide, "side-by-side")
        self.pane.styles.height = "1fr" if is_wide else min(len(self.pane.items) + 2, height // 2)
        self.action_step(0)

    def action_step(self, rows: int) -> None:
        super().action_step(rows)
        title, lines, _ = self.pane.model.build_detail(self.pane.selected_item)
        self._detail_view.set_lines((build_text(title).plain, "strong"), lines)
