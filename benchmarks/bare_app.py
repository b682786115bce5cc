"""The baseline: a Textual app with four lists that only render their visible rows."""

from rich.segment import Segment
from textual.app import App, ComposeResult
from textual.strip import Strip
from textual.widget import Widget


class RowList(Widget, can_focus=True):
    DEFAULT_CSS = "RowList { height: 1fr; border: round white; }"
    cursor = 0

    def key_j(self) -> None:
        self.cursor += 1
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return Strip([Segment(f"Aardvark {self.cursor + y}")])


class BaselineApp(App[None]):
    def compose(self) -> ComposeResult:
        yield from (RowList() for _ in range(4))


if __name__ == "__main__":
    BaselineApp().run()
