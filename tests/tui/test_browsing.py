"""Browsing entries while the project files change."""

import os
import random
import shutil

from docurator.store.agents import hook_status
from docurator.store.review import usage_counts
from docurator.tui import keys
from docurator.tui.panes.glossary import GlossaryModel
from tests.tui.driver import DECISION, GLOSSARY, launch_app

GLOSSARY_PATH = "docs/glossary.md"


async def test_file_changes_refresh_panes_and_preserve_the_selection(shop):
    async with launch_app(shop) as ui:
        await ui.press_keys("2", "j")
        shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("| Cart |", "| Aisle | A row. |\n| Cart |")})
        await ui.wait_until("Aisle", "glossary")
        assert ui.main.pane.selected_item.name == "Checkout"
        for text in ("", GLOSSARY):  # a save that is not atomic
            shop.write_files({GLOSSARY_PATH: text})
            await ui.wait_until_idle()
        assert ui.main.pane.selected_item.name == "Checkout"
        for word in ("Basket", "Bag"):
            shop.write_files({"docs/new.tmp": GLOSSARY.replace("| Cart |", f"| {word} |")})
            os.replace(shop.root / "docs/new.tmp", shop.root / GLOSSARY_PATH)
            await ui.wait_until(word, "glossary")
        shutil.rmtree(shop.root / "docs")
        await ui.wait_until_idle()
        assert not ui.main.panes["decisions"].items and ui.main.panes["decisions"].size.height == 1
        shop.write_files({"docs/adr/0001-phone.md": DECISION})
        await ui.wait_until("Sign-up is by phone", "decisions")
        shop.write_files({"docs/adr/0001-phone.md": DECISION.replace("by phone", "by post")})
        await ui.wait_until("Sign-up is by post", "decisions")


async def test_branch_switch_usage_count_and_hook_error_refresh_the_screen(shop):
    shop.run_git("switch", "-qc", "trolley")
    shop.commit_files({GLOSSARY_PATH: GLOSSARY.replace("| Cart |", "| Trolley |")})
    shop.run_git("switch", "-q", "main")
    async with launch_app(shop) as ui:
        shop.run_git("switch", "-q", "trolley")
        await ui.wait_until("Trolley", "glossary")
        await ui.wait_until("shop · trolley", ui.main.headline)
        usage_counts.record_uses(shop.open_project(), [("term", "Trolley")])
        await ui.wait_until("▇ 1↑", "glossary")
        hook_status.record_hook_status(shop.open_project().location, "codex", "SessionStart", "bad input")
        await ui.wait_until("codex hook: bad input", "checks")


async def test_filter_sort_links_and_palette(shop):
    async with launch_app(shop) as ui:
        await ui.type_text("2/到货")
        await ui.press_keys("enter")
        assert [term.name for term in ui.main.pane.items] == ["预售单"]
        await ui.press_keys("escape")
        assert ui.main.pane.selected_item.name == "预售单"
        usage_counts.record_uses(shop.open_project(), [("term", "Checkout")])
        await ui.wait_until("▇", "glossary")
        await ui.press_keys("S")
        assert ui.main.pane.selected_item.name == "Checkout"
        await ui.press_keys("f")
        assert ui.main.pane.selected_item.name == "Cart"
        await ui.press_keys("escape")
        assert ui.main.pane.selected_item.name == "Checkout"
        await ui.type_text(":sign-up")
        await ui.press_keys("enter")
        assert ui.main.pane.selected_item.title == "Sign-up is by phone"
        await ui.type_text(":light and dark")
        await ui.press_keys("enter")
        assert ui.app.theme == "light"
    async with launch_app(shop) as ui:
        assert ui.app.theme == "light"


async def test_only_visible_rows_are_built(repo, monkeypatch):
    built_names, original_build_row = set(), GlossaryModel.render_entry_row
    monkeypatch.setattr(
        GlossaryModel,
        "render_entry_row",
        lambda *arguments: built_names.add(arguments[1].name) or original_build_row(*arguments),
    )
    repo.write_files(
        {
            GLOSSARY_PATH: "| Term | Meaning |\n|---|---|\n"
            + "".join(f"| T{n} | Thing. |\n" for n in range(1000))
        }
    )
    async with launch_app(repo, (60, 40)) as ui:
        await ui.press_keys("2", "G")
        assert "T999" in ui.get_plain_text("glossary")
    assert len(built_names) < 40


async def test_partial_repaints_equal_a_full_repaint(shop):
    rows = "".join(f"| T{index} | {'Some words. ' * (index % 7 * 9 + 1)} |\n" for index in range(30))
    shop.write_files({GLOSSARY_PATH: GLOSSARY + rows})
    shop.propose_change("term", name="Router", definition="Hands a request on.")
    async with launch_app(shop, (100, 30)) as ui:
        for key in ("2", *random.Random(1).choices([*"jjjjkkGg1225J", "pagedown"], k=30)):
            await ui.press_keys(key)
            for widget in (*ui.main.panes.values(), ui.main.detail):
                painted_lines = [strip.text for strip in widget.render_lines(widget.size.region)]
                assert painted_lines == ui.render_text(widget).split("\n"), key


async def test_mouse_selects_rows_and_activates_footer_keys(shop):
    async with launch_app(shop) as ui:
        await ui.click_widget("#glossary", offset=(5, 3))
        assert ui.main.pane.selected_item.name == "Parcel"
        await ui.click_widget(ui.main.footer, offset=(2, 0))
        await ui.wait_until(lambda: ui.app.screen is not ui.main)
        assert ui.app.focused.text == "Parcel"


async def test_invalid_file_shows_a_diagnostic_and_other_panes_still_load(shop):
    shop.write_files({GLOSSARY_PATH: "# Glossary\n\n<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs\n"})
    async with launch_app(shop) as ui:
        await ui.press_keys("2")
        assert "docs/glossary.md:3 conflict markers" in ui.get_plain_text("glossary")
        assert "▶3 <<<<<<< ours" in ui.get_plain_text("detail")
        assert "Sign-up is by phone" in ui.get_plain_text("decisions")
        shop.write_files({"docurator.toml": "stale_after_day = 3\n"})
        await ui.wait_until("Did you mean stale_after_days?", "detail")
        shop.write_files({"docurator.toml": "", GLOSSARY_PATH: GLOSSARY})
        await ui.wait_until("Cart", "glossary")


async def test_empty_project_shows_setup_hint_and_reasons_for_unavailable_keys(repo):
    async with launch_app(repo, (50, 24)) as ui:
        assert "Run docurator init" in ui.get_plain_text("detail")
        for key in (key for key in keys.KEY_BINDINGS if key.requirement):
            await ui.press_keys(key.keys.split(",")[0])
            assert key.requirement in ui.get_plain_text("notice")


async def test_browsing_writes_no_files_and_triggers_no_reload(shop):
    original_files = shop.read_all_files()
    async with launch_app(shop) as ui:
        list_models = [pane.model for pane in ui.main.panes.values()]
        for pane_key in "234567":
            await ui.press_keys(pane_key, "G", "z", "escape")
        await ui.press_keys("question_mark")
        assert "u undo" in ui.get_plain_text("question")
        await ui.press_keys("escape")
        assert list_models == [pane.model for pane in ui.main.panes.values()]
    assert shop.read_all_files() == original_files
    assert shop.run_git("status", "--porcelain") == ""


async def test_footer_omits_unavailable_keys(repo):
    repo.commit_files({"docs/STATE.md": "# State\n\n## Log\n\n- 2020-01-01 Began\n"})
    async with launch_app(repo, (120, 40)) as ui:
        await ui.press_keys("1")
        assert ui.get_plain_text(ui.main.footer) == "n new c context : commands q quit ? help"
        repo.propose_change("term", name="Cart", definition="What is picked.")
        await ui.wait_until("a approve", ui.main.footer)
        assert "m move" not in ui.get_plain_text(ui.main.footer)
        await ui.press_keys("a", "4")
        assert "u undo" in ui.get_plain_text(ui.main.footer) and "archive" not in ui.get_plain_text(
            ui.main.footer
        )


async def test_footer_retains_undo_when_space_is_limited(shop):
    for name in ("Lot", "Van", "Till"):
        shop.propose_change("term", name=name, definition=f"The {name}.")
    async with launch_app(shop, (80, 24)) as ui:
        await ui.press_keys("a")
        assert ui.get_plain_text(ui.main.footer).startswith("a approve r reject e edit u undo / find s skip")
