"""Edits that the user makes in the app."""

import re
from pathlib import Path

import pytest

from docurator.store.review import queue
from docurator.tui import editor
from docurator.tui.screens.form import Field
from tests.tui.driver import BOARD, GLOSSARY, RULES, install_fake_editor, launch_app

GLOSSARY_PATH = "docs/glossary.md"

CHECK_ALL = {"docurator.toml": "[check]\nall = true\n"}


async def test_add_edit_and_deprecate_a_term(shop):
    async with launch_app(shop) as ui:
        await ui.press_keys("2", "n")
        await ui.type_text("Coupon")
        await ui.press_keys("enter")
        assert "needs a definition" in ui.app.screen.error_message
        await ui.press_keys("tab")
        await ui.type_text("Takes money off")
        await ui.press_keys("enter")
        assert ui.main.pane.selected_item.name == "Coupon"
        await ui.press_keys("e", "tab")
        await ui.type_text(" once.")
        await ui.press_keys("enter")
        assert "| Coupon | Takes money off once. |\n\n## Shipping" in shop.read_file(GLOSSARY_PATH)
        await ui.press_keys("d", "enter")
        assert ui.main.pane.selected_item.status == "deprecated"
        assert "d revive" in ui.get_plain_text()
        await ui.press_keys("d", "enter")
        assert "| Coupon | Takes money off once. |\n" in shop.read_file(GLOSSARY_PATH)
        await ui.press_keys("u", "u", "u", "u")
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY


async def test_new_term_never_replaces_an_existing_term(shop):
    async with launch_app(shop) as ui:
        await ui.type_text("2ncart")
        await ui.press_keys("tab")
        await ui.type_text("A wagon.")
        await ui.press_keys("enter")
        assert "Cart already exists" in ui.app.screen.error_message
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY


async def test_the_editor_opens_at_the_line_and_its_edit_is_accepted(shop, tmp_path, monkeypatch):
    arguments_file = install_fake_editor(tmp_path, monkeypatch, "One box", "A crate")
    async with launch_app(shop) as ui:
        await ui.press_keys("2", "j", "j", "o")
        assert re.fullmatch(r"\+14 .*glossary\.md", arguments_file.read_text())
        assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("One box", "A crate")
        assert queue.list_pending_proposals(shop.open_project()) == []
        await ui.press_keys("u")
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY


async def test_editor_failure_leaves_the_file_unchanged_and_preserves_the_draft(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    async with launch_app(shop) as ui:
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await ui.press_keys("2", "o")
        assert "no-such-editor could not be started" in ui.get_plain_text("notice")
        arguments_file = install_fake_editor(tmp_path, monkeypatch, "One box", "A crate", exit_status=3)
        await ui.press_keys("o")
        assert "ended with status 3" in ui.get_plain_text("notice")
        assert "Your text is kept" in ui.get_plain_text("notice")
    assert "A crate" in Path(arguments_file.read_text().split(" ", 1)[1]).read_text()
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY


@pytest.mark.parametrize(
    ("editor_command", "expected_arguments"),
    [
        ("vim -p", ["-p", "+7", "a.md"]),
        ("code", ["--wait", "--goto", "a.md:7"]),
        ("'/my tools/hx'", ["a.md:7"]),
    ],
)
def test_editor_command_uses_editor_specific_line_syntax(editor_command, expected_arguments, monkeypatch):
    monkeypatch.setenv("VISUAL", editor_command)
    assert editor.build_command("a.md", 7)[1:] == expected_arguments


async def test_toggle_checkbox_promote_log_and_undo_an_older_journal_entry(shop):
    async with launch_app(shop) as ui:
        await ui.type_text("4/failed")
        await ui.press_keys("enter", "x")
        assert shop.read_file("docs/STATE.md") == BOARD.replace("[ ]", "[x]")
        await ui.press_keys("p", "r")
        await ui.type_text("Payments")
        await ui.press_keys("enter")
        assert "Show a failed payment" in shop.read_file("AGENTS.md").removeprefix(RULES)
        await ui.press_keys("6", "G", "U")
        assert shop.read_file("docs/STATE.md") == BOARD
        assert "Show a failed payment" in shop.read_file("AGENTS.md")
        await ui.press_keys("4", "n")
        await ui.type_text("Paid orders ship")
        await ui.press_keys("enter")
        assert "Paid orders ship" in shop.read_file("docs/STATE.md")


async def test_old_log_lines_are_archived(shop):
    log = "".join(f"- 2020-01-{day:02} Step {day}\n" for day in range(9, 0, -1))
    shop.commit_files({"docs/STATE.md": f"{BOARD}\n## Log\n\n{log}"})
    async with launch_app(shop) as ui:
        await ui.press_keys("4", "X")
        assert "Moved 4 log lines" in ui.get_plain_text("notice")
    assert "Step 1" not in shop.read_file("docs/STATE.md")


async def test_an_intent_is_suspended_resumed_and_finished(shop):
    shop.run_json("intent", "create", "Take one order")
    async with launch_app(shop) as ui:
        await ui.press_keys("6")
        shop.run_json("snap", "create", "The cart works")
        await ui.wait_until("The cart works", "history")
        await ui.wait_until("0001 Sign-up is by phone", "detail")
        for key, state in (("P", "suspend"), ("P", "active"), ("x", "done")):
            await ui.press_keys(key)
            assert f'"status": "{state}"' in shop.read_file(".intent/intents/intent-001.json")


async def test_findings_update_live_and_enter_opens_the_editor_at_the_line(shop, tmp_path, monkeypatch):
    arguments_file = install_fake_editor(tmp_path, monkeypatch, "gone.md", "STATE.md")
    shop.write_files(CHECK_ALL | {"docs/notes.md": "# Notes\n\nSee [this](gone.md).\n"})
    async with launch_app(shop) as ui:
        await ui.wait_until("notes.md:3", "checks")
        await ui.press_keys("7")
        assert "▶3 See [this](gone.md)." in ui.get_plain_text("detail")
        await ui.press_keys("enter")
        assert arguments_file.read_text().startswith("+3 ")
        await ui.wait_until("All checks pass", "checks")


async def test_declining_a_confirmation_restores_the_form(shop):
    async with launch_app(shop) as ui:
        await ui.press_keys("2", "e", "tab")
        await ui.type_text(" Mine.")
        shop.accept_change("term", name="Cart", definition="Theirs.")
        await ui.wait_until_idle()
        await ui.press_keys("enter")
        await ui.wait_until("has changed while you were editing")
        await ui.press_keys("n")
        await ui.wait_until(lambda: ui.app.screen.query(Field))
        assert ui.app.screen.query(Field)[1].text == "What is picked but not paid for. Mine."
    assert "| Cart | Theirs. |" in shop.read_file(GLOSSARY_PATH)


async def test_declining_a_confirmation_reports_the_draft_path(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    arguments_file = install_fake_editor(tmp_path, monkeypatch, "Be kind", "Be brief")
    shop.propose_change("edit", path="AGENTS.md", content=RULES + "- Be kind.\n")
    shop.run_git("switch", "-qc", "other")
    async with launch_app(shop) as ui:
        await ui.press_keys("o")
        await ui.wait_until("Write it to other anyway?")
        await ui.press_keys("n")
        assert "Nothing was written. Your text is kept in" in ui.get_plain_text("notice")
    assert Path(arguments_file.read_text().split(" ", 1)[1]).read_text() == RULES + "- Be brief.\n"


async def test_redo_reapplies_an_edit_as_the_latest_journal_entry(shop):
    async with launch_app(shop) as ui:
        await ui.press_keys("2", "e", "tab")
        await ui.type_text(" Mine.")
        await ui.press_keys("enter", "u")
        await ui.type_text("4/failed")
        await ui.press_keys("enter", "x", "6", "G")
        assert (shop.read_file(GLOSSARY_PATH), "U redo" in ui.get_plain_text()) == (GLOSSARY, True)
        await ui.press_keys("U")
        assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("paid for.", "paid for. Mine.")
        assert queue.list_pending_proposals(shop.open_project()) == []
        await ui.press_keys("u")
    assert (shop.read_file(GLOSSARY_PATH), shop.read_file("docs/STATE.md")) == (
        GLOSSARY,
        BOARD.replace("[ ]", "[x]"),
    )


async def test_many_findings_of_one_rule_collapse_into_one_row(shop):
    dead_links = "".join(f"[{n}](gone-{n}.md)\n" for n in range(20))
    shop.write_files(CHECK_ALL | {"docs/a.md": f"# A\n\n{dead_links}", "docs/z.md": "# Z\n\n[x](#nowhere)\n"})
    async with launch_app(shop) as ui:
        await ui.wait_until("dead-link 20", "checks")
        await ui.press_keys("7")
        assert "z.md:3" in ui.get_plain_text("checks") and "gone-1" not in ui.get_plain_text("checks")
        await ui.press_keys("enter")
        assert "gone-1.md" in ui.get_plain_text("checks") and "enter close" in ui.get_plain_text(
            ui.main.footer
        )


async def test_findings_are_accepted_into_the_baseline(shop):
    shop.commit_files(CHECK_ALL | {"docs/guide.md": "See [this](gone.md).\n"})
    async with launch_app(shop) as ui:
        await ui.press_keys("7", "B", "y")
        assert "The baseline holds 1 finding" in ui.get_plain_text("notice")
        await ui.wait_until("All checks pass", "checks")
    assert shop.run_command("check").returncode == 0
