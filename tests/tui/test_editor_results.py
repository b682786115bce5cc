"""Only an editor that saves a change and exits with status 0 gives a verdict."""

from pathlib import Path

import pytest

from docurator.store.review import queue
from tests.tui.driver import RULES, install_fake_editor, launch_app

PROPOSALS = {
    "term": {"name": "Gift", "definition": "A present."},
    "edit": {"path": "AGENTS.md", "content": RULES + "- A present.\n"},
}


@pytest.mark.parametrize("kind", PROPOSALS)
@pytest.mark.parametrize(("new_text", "exit_status"), [("present", 0), ("present", 1), ("voucher", 1)])
async def test_editor_without_a_successful_save_leaves_the_proposal_pending(
    shop, tmp_path, monkeypatch, kind, new_text, exit_status
):
    arguments_file = install_fake_editor(tmp_path, monkeypatch, "present", new_text, exit_status)
    proposal, files = shop.propose_change(kind, **PROPOSALS[kind]), shop.read_all_files()
    async with launch_app(shop) as ui:
        await ui.press_keys("1", "o")
        assert ui.app.screen is ui.main
    assert shop.read_all_files() == files
    assert [item.id for item in queue.list_pending_proposals(shop.open_project())] == [proposal.id]
    draft_path = Path(arguments_file.read_text().split()[-1])
    assert draft_path.exists() == (new_text == "voucher")


async def test_aborted_editor_returns_to_the_form_that_started_it(shop, tmp_path, monkeypatch):
    install_fake_editor(tmp_path, monkeypatch, exit_status=1)
    shop.propose_change("term", **PROPOSALS["term"])
    async with launch_app(shop) as ui:
        await ui.press_keys("1", "e", "ctrl+o")
        await ui.wait_until(lambda: "status 1" in getattr(ui.app.screen, "error_message", ""))
        assert "Gift" not in shop.read_file("docs/glossary.md")
        await ui.press_keys("ctrl+s")
        await ui.wait_until(lambda: "Gift" in shop.read_file("docs/glossary.md"))
