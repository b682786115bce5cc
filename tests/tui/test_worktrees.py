"""The panes show the approved entries and the work status of other worktrees."""

from docurator.store.history.log import add_log_line
from tests.support import Repo
from tests.tui.driver import BOARD, launch_app


async def test_panes_follow_another_worktree(shop):
    shop.run_git("worktree", "add", "-q", "../billing", "-b", "billing")
    billing = Repo(shop.root.parent / "billing")
    async with launch_app(shop) as ui:
        billing.accept_change("term", name="Seat", definition="One paid licence.")
        billing.accept_change("term", name="Cart", definition="A saved basket.")
        billing.accept_change("decision", title="Bill monthly", why="Fewer refunds.")
        await ui.wait_until("Bill monthly on billing", "decisions")
        await ui.press_keys("2")
        await ui.wait_until("Seat One paid licence. on billing", "glossary")
        await ui.wait_until("≠ billing", "glossary")
        await ui.wait_until("A saved basket.")
        await ui.press_keys("G")
        assert "edit_item" not in ui.main.pane.model.get_actions(ui.main.pane.selected_item)
        await ui.press_keys("3", "G")
        await ui.wait_until("Fewer refunds.")
        await ui.press_keys("4")
        billing.write_files({"docs/STATE.md": BOARD + "- Which tax provider\n"})
        await ui.wait_until("Which tax provider", "board")
        add_log_line(billing.open_project(), "Added proration")
        await ui.wait_until("billing Added proration", "board")
