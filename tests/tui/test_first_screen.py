"""The first screen, rule groups and the context screen."""

import re

from docurator.tui import keys
from docurator.tui.geometry import compute_regions
from tests.tui.driver import RULES, launch_app


def test_empty_pane_is_one_line_until_it_is_focused():
    row_counts = dict.fromkeys(keys.PANES, 0) | {"skills": 3}
    regions = compute_regions(60, 38, "board", row_counts)
    assert [regions[name].height for name in keys.PANES] == [1, 1, 1, 3, 5, 1, 1]


async def test_focus_follows_the_work_until_the_first_key(repo):
    repo.commit_files(
        {"AGENTS.md": RULES, "docs/glossary.md": "# Glossary\n\n## Cart\n\nSee [it](gone.md).\n"}
    )
    async with launch_app(repo, size=(60, 40)) as driver:
        await driver.wait_until(lambda: driver.main.pane.kind == "checks")
        repo.propose_change("term", name="Parcel", definition="One box.")
        await driver.wait_until(lambda: driver.main.pane.kind == "queue")
        await driver.press_keys("2")
        repo.propose_change("term", name="Invoice", definition="A request for payment.")
        await driver.wait_until("2 to review")
        assert driver.main.pane.kind == "glossary"


async def test_fifty_files_are_one_row_each_and_stale_rules_lead(repo):
    files = {f"packages/p{index:02}/AGENTS.md": RULES for index in range(49)}
    repo.commit_files(
        files | {"AGENTS.md": RULES + "\n## Build\n\nRun `scripts/build.sh`.\n", "scripts/build.sh": ""}
    )
    repo.run_git("rm", "-q", "scripts/build.sh")
    repo.commit_files()
    async with launch_app(repo, size=(60, 40)) as driver:
        await driver.wait_until("1 stale")
        assert "tokens always" in driver.get_plain_text(driver.main.headline)
        await driver.press_keys("5")
        pane = driver.main.pane
        assert [item.id for item in pane.items] == ["rule:AGENTS.md#build", "AGENTS.md", *files]
        await driver.press_keys("j", "j", "enter", "j")
        assert pane.selected_key == "rule:packages/p00/AGENTS.md#prices"
        await driver.press_keys("slash")
        await driver.type_text("p07")
        await driver.wait_until("§ Tests · p07/AGENTS.md", "skills")


async def test_rule_file_row_and_headline_show_the_same_token_count(repo):
    repo.commit_files({"AGENTS.md": RULES})
    async with launch_app(repo, size=(60, 40)) as driver:
        token_count = re.search(r"~(\d+) tokens always", driver.get_plain_text(driver.main.headline))[1]
        assert f"AGENTS.md always {token_count} tok" in driver.get_plain_text("skills")


async def test_context_screen_switches_host_and_path(repo):
    repo.commit_files({"AGENTS.md": "Be brief.\n" * 4000, "api/AGENTS.md": RULES, "GEMINI.md": RULES})
    async with launch_app(repo, size=(60, 40)) as driver:
        await driver.press_keys("c")
        await driver.wait_until("cut at line 3277")
        assert "Codex" in driver.get_plain_text()
        await driver.press_keys("tab")
        await driver.wait_until("Gemini CLI")
        await driver.press_keys("shift+tab", "c")
        await driver.wait_until("cancel")
        await driver.type_text("api")
        await driver.press_keys("enter")
        await driver.wait_until("Context · api")
        assert "api/AGENTS.md" in driver.get_plain_text()
        await driver.press_keys("escape")
        assert driver.app.screen is driver.main


async def test_context_screen_opens_in_an_empty_project(repo):
    async with launch_app(repo, size=(50, 24)) as driver:
        await driver.press_keys("c")
        await driver.wait_until("Claude Code loads nothing here.")
