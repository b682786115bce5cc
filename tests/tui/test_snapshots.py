"""Full-screen snapshot tests.

After a visual change, run `pytest tests/tui/test_snapshots.py --snapshot-update`.
"""

import pytest

from docurator.store.review import queue
from docurator.tui.app import Docurator
from tests.tui.driver import Driver


@pytest.mark.parametrize(
    ("size", "keys"),
    [((60, 40), ()), ((120, 40), ()), ((60, 40), ("t", "2", "j"))],
    ids=["narrow", "wide", "light"],
)
def test_picture(shop, snap_compare, monkeypatch, size, keys):
    monkeypatch.delenv("COLORFGBG", raising=False)
    monkeypatch.setattr("docurator.tui.panes.queue.format_age", lambda timestamp: "2m")
    monkeypatch.setattr("docurator.tui.panes.queue.format_time_ago", lambda timestamp: "2m ago")
    monkeypatch.setattr("docurator.tui.panes.board.format_days_ago", lambda day: "today")
    fields = {"name": "Cart", "definition": "What is chosen but not paid for."}
    queue.propose_change(
        shop.open_project(), "term", fields, "claude", "people choose, they do not pick", "workflow"
    )
    queue.propose_change(
        shop.open_project(), "term", {"name": "Batch", "definition": "Today's import."}, "codex"
    )

    async def prepare_screen(pilot):
        ui = Driver(pilot)
        await ui.wait_until_idle()
        await ui.press_keys(*keys)

    assert snap_compare(Docurator(shop.open_project()), terminal_size=size, run_before=prepare_screen)
