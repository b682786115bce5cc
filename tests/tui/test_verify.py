"""Staleness evidence, gates and stamps in the app."""

import re

import psutil
import pytest

from docurator.store.core.dates import get_today
from docurator.store.review import usage_counts
from tests.tui.driver import launch_app

SKILL_PATH = ".claude/skills/publish/SKILL.md"


def make_skill(name, gate="", body="Run `python scripts/publish.py`."):
    verify_line = f"  verify: {gate}\n" if gate else ""
    metadata = f'metadata:\n  last_verified: "2020-02-01"\n{verify_line}'
    return f"---\nname: {name}\ndescription: Do it.\n{metadata}---\n\n{body}\n"


async def test_stalest_skill_is_listed_first_with_its_evidence(shop):
    files = {
        ".claude/skills/answer/SKILL.md": make_skill("answer", body="Be kind."),
        SKILL_PATH: make_skill("publish"),
        "scripts/publish.py": "print('published')\n",
        "docs/runbook.md": "# Runbook\n\nLast verified: 2020-02-01\n",
    }
    shop.commit_files(files, day="2020-02-01")
    async with launch_app(shop) as ui:
        assert "✗" not in ui.get_plain_text("skills")
        (shop.root / "scripts/publish.py").unlink()
        await ui.wait_until("✗ publish", "skills")
        await ui.press_keys("5")
        assert "▶8 Run `python scripts/publish.py`." in ui.get_plain_text("detail")
        assert "runbook" not in ui.get_plain_text("skills")
        await ui.press_keys("G", "enter")
        assert "◔ docs/runbook.md" in ui.get_plain_text("skills")


async def test_gate_prompts_once_and_passing_allows_the_stamp(shop):
    shop.commit_files({SKILL_PATH: make_skill("publish", "echo checked | tee ran")})
    async with launch_app(shop) as ui:
        await ui.press_keys("5", "v")
        assert "$ echo checked | tee ran" in ui.get_plain_text("gate")
        assert not (shop.root / "ran").exists()
        await ui.press_keys("y")
        await ui.wait_until("✓ passed", "gate")
        await ui.press_keys("escape", "v")
        await ui.wait_until("checked Exit status 0", "gate")
        await ui.press_keys("y")
        assert shop.read_file(SKILL_PATH) == make_skill("publish", "echo checked | tee ran").replace(
            "2020-02-01", get_today()
        )
        await ui.wait_until("gate ✓✓", "skills")


async def test_failed_gate_blocks_the_stamp(shop):
    shop.commit_files({SKILL_PATH: make_skill("publish", "exit 4")})
    async with launch_app(shop) as ui:
        await ui.press_keys("5", "v", "y")
        await ui.wait_until("Exit status 4", "gate")
        assert "✗ broken · its gate has just failed" in ui.get_plain_text("evidence")
        await ui.press_keys("y")
        assert "No stamp until the gate passes" in ui.get_plain_text("gate")
    assert shop.read_file(SKILL_PATH) == make_skill("publish", "exit 4")


async def test_gate_streams_output_and_terminates_on_cancel_or_exit(shop):
    shop.commit_files({SKILL_PATH: make_skill("publish", "echo $$ > pid; expr 6 + 7; exec sleep 600")})
    async with launch_app(shop) as ui:
        await ui.press_keys("5", "v", "y")
        await ui.wait_until("13", "gate")
        await ui.press_keys("n")
        await ui.wait_until("cancelled", "gate")
        assert not psutil.pid_exists(int(shop.read_file("pid")))
        await ui.press_keys("v")
        await ui.wait_until("13", "gate")
    assert not psutil.pid_exists(int(shop.read_file("pid")))


def create_stale_skills(shop):
    """Commit three skills whose script then drops a flag, and record 31 uses of the first."""
    script = "import argparse\nargparse.ArgumentParser().add_argument('--publish')\n"
    body = "Run `python scripts/publish.py --publish`."
    files = {
        f".claude/skills/{name}/SKILL.md": make_skill(name, body=body) for name in ("publish", "post", "push")
    }
    shop.commit_files(files | {"scripts/publish.py": script}, day="2020-02-01")
    shop.commit_files({"scripts/publish.py": script.replace("--publish", "--dry")}, day="2020-03-01")
    for _ in range(31):
        usage_counts.record_uses_by_name(shop.open_project(), ["publish"])


@pytest.mark.parametrize("size", [(60, 40), (120, 40), (220, 45)])
async def test_skill_row_shows_the_reason_at_any_width(shop, size):
    create_stale_skills(shop)
    async with launch_app(shop, size) as ui:
        assert "used 31 times since publish.py dropped --publish" in ui.get_plain_text("skills")
        await ui.press_keys("5")
        assert re.search(r"31↑ \d+d", ui.render_text("skills"))
        assert len({row.index(" tok ") for row in ui.render_text("skills").split("\n") if "§" in row}) == 1


async def test_two_line_rows_scroll_and_handle_clicks(shop):
    create_stale_skills(shop)
    async with launch_app(shop, (50, 20)) as ui:
        await ui.press_keys("5")
        await ui.click_widget("#skills", (10, 2))
        assert ui.main.pane.selected_item.name == "publish"
        await ui.click_widget("#skills", (10, 3))
        await ui.wait_until(lambda: ui.main.pane.selected_item.name == "post")
        for key in "jjjjkkkk":
            await ui.press_keys(key)
            item = ui.main.pane.selected_item
            assert re.search(f"▸.*{getattr(item, 'name', None) or item.title}", ui.render_text("skills"))


async def test_stamp_selects_the_next_stale_skill(shop):
    shop.commit_files(
        {f".claude/skills/{name}/SKILL.md": make_skill(name, body="Be kind.") for name in "abc"}
    )
    async with launch_app(shop) as ui:
        await ui.press_keys("5", "v", "y")
        await ui.wait_until("✓ a", "skills")
        assert (ui.main.pane.selected_item.name, ui.main.pane.cursor) == ("b", 0)


async def test_stale_skills_are_listed_before_grouped_diagnostics(shop):
    invalid_skills = {
        f".claude/skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: a: b\n---\n" for name in "abc"
    }
    shop.commit_files(invalid_skills | {SKILL_PATH: make_skill("publish", body="Be kind.")})
    async with launch_app(shop) as ui:
        await ui.press_keys("5")
        assert ui.main.pane.selected_item.name == "publish"
        await ui.press_keys("j", "enter")
        assert ui.get_plain_text("skills").count("bad front matter") == 3


@pytest.mark.parametrize("movement_keys", ["", "jjjj"])
async def test_newly_broken_skill_is_visible_in_a_previously_focused_pane(shop, movement_keys):
    files = {f".claude/skills/{name}/SKILL.md": make_skill(name, body="Be kind.") for name in "abcde"}
    shop.commit_files(
        files | {SKILL_PATH: make_skill("publish"), "scripts/publish.py": "pass\n"}, day="2020-02-01"
    )
    async with launch_app(shop, (60, 40)) as ui:
        await ui.press_keys("5", *movement_keys, "1")
        (shop.root / "scripts/publish.py").unlink()
        await ui.wait_until("✗ publish", "skills")
        await ui.press_keys("5")
        assert ui.main.pane.selected_item.name == ("e" if movement_keys else "publish")


async def test_drift_finding_is_verified_from_the_checks_pane(shop):
    shop.commit_files({SKILL_PATH: make_skill("publish"), "scripts/publish.py": "pass\n"}, day="2020-02-01")
    shop.commit_files({"scripts/publish.py": "print(1)\n"}, day="2020-03-01")
    async with launch_app(shop) as ui:
        await ui.press_keys("7", "v", "y")
        await ui.wait_until("All checks pass", "checks")
    assert get_today() in shop.read_file(SKILL_PATH)
