"""The app displays the text that it writes."""

import pytest

from docurator.store.review import queue
from tests.tui.driver import GLOSSARY, RULES, install_fake_editor, launch_app

PATH = "docs/glossary.md"


async def test_typed_text_that_is_masked_is_displayed_before_it_is_written(shop):
    shop.propose_change("term", name="Retry", definition="Send")
    async with launch_app(shop) as ui:
        await ui.press_keys("e", "tab")
        await ui.type_text(" ghp" + "_" + "a1B2c3D4e5F6" * 3)
        await ui.press_keys("ctrl+s")
        await ui.wait_until("[GitHub token masked]")
        await ui.press_keys("n", "ctrl+s")
        await ui.wait_until("[GitHub token masked]")
        assert shop.read_file(PATH) == GLOSSARY
        await ui.press_keys("y")
        await ui.wait_until(lambda: "Send [GitHub token masked]" in shop.read_file(PATH))


async def test_undo_selects_the_reviewers_wording(shop, tmp_path, monkeypatch):
    install_fake_editor(tmp_path, monkeypatch, "present", "voucher")
    shop.propose_change("term", name="Gift", definition="A present.")
    shop.propose_change("term", name="Till", definition="Where one pays.")
    async with launch_app(shop) as ui:
        await ui.press_keys("o", "u")
        await ui.wait_until("+ | Gift | A voucher. |", "detail")
        assert "Undone" in ui.get_plain_text("notice")


async def test_bulk_confirmation_displays_each_text_and_binds_each_diff(shop):
    shop.propose_change("term", name="Gift", definition="A present.")
    edit = shop.propose_change("edit", path="AGENTS.md", content=RULES + "- Be kind.\n")
    async with launch_app(shop) as ui:
        await ui.press_keys("A")
        await ui.wait_until("A present.", "question")
        assert "+ - Be kind." in ui.get_plain_text("question")
        shop.write_files({"AGENTS.md": RULES.replace("\n", "\r\n")})
        await ui.wait_until_idle()
        await ui.press_keys("y")
    assert "Gift" in shop.read_file(PATH) and "Be kind" not in shop.read_file("AGENTS.md")
    assert edit.id in [item.id for item in queue.list_pending_proposals(shop.open_project())]


async def test_diff_starts_on_a_small_screen(shop):
    fields = dict.fromkeys(("definition", "boundary", "type", "source"), "Some words that wrap. " * 4)
    shop.propose_change("term", name="Router", **fields)
    async with launch_app(shop, (100, 50)) as ui:
        await ui.pilot.resize_terminal(50, 24)
        await ui.wait_until(lambda: ui.main.detail.size.width == 50)
        await ui.wait_until("+ | Router", "detail")
        await ui.press_keys(*"JJJJJJJJ")
        assert "From test" in ui.get_plain_text("detail")


@pytest.mark.parametrize("is_external", [False, True])
@pytest.mark.parametrize("keys", ["aa", "  a"], ids=["typed ahead", "marked"])
async def test_file_edit_is_approved_only_after_its_diff_was_displayed(shop, keys, is_external):
    shop.propose_change("term", name="Gift", definition="A present.")
    if is_external:
        shop.write_files({"AGENTS.md": RULES + "- Be kind.\n"})
    else:
        shop.propose_change("edit", path="AGENTS.md", content=RULES + "- Be kind.\n")
    async with launch_app(shop) as ui:
        await ui.wait_until("2 to review")
        ui.main.detail.load_task.request_run = lambda: None  # no further diff loads before the last key
        await ui.type_text(keys)
        await ui.wait_until(lambda: ui.app.screen is not ui.main)
        await ui.wait_until("+ - Be kind.")
        assert "AGENTS.md" in [
            item.change.title for item in queue.list_pending_proposals(shop.open_project())
        ]
        await ui.press_keys("y")
        await ui.wait_until(lambda: not queue.list_pending_proposals(shop.open_project()))
    assert shop.read_file("AGENTS.md") == RULES + "- Be kind.\n"
