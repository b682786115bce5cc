"""Clearing stale instructions without leaving the app."""

import pytest

from docurator.store.core.changes import Change
from docurator.tui.panes.repairs import abbreviate_title
from tests.tui.driver import launch_app

SKILL = "---\nname: ship\ndescription: Ship.\n---\n\n- Tag it.\n- Run `python tools/a.py`.\n"
COPIES = (".agents/skills/ship/SKILL.md", ".claude/skills/ship/SKILL.md")
RULES = "# Rules\n\n## Build\n\n- Run `python tools/b.py`.\n- Run `python tools/c.py`.\n"
RULES_TOKENS = {"AGENTS.md": ["tools/a.py", "tools/b.py", "tools/c.py"]}


@pytest.fixture
def shop(repo):
    scripts = {f"tools/{name}.py": f"print('{name}')\n" for name in "abc"}
    repo.commit_files(scripts | {"AGENTS.md": RULES, **dict.fromkeys(COPIES, SKILL)})
    return repo


async def test_app_queues_a_repair_and_one_key_writes_it(shop):
    shop.run_git("mv", "tools/a.py", "tools/ship.py")
    async with launch_app(shop, size=(60, 40)) as driver:
        await driver.wait_until("repair tools/a.py → tools/ship.py 2 files", "queue")
        await driver.press_keys("1", "a")
        assert {shop.read_file(path) for path in COPIES} == {SKILL.replace("a.py", "ship.py")}
        await driver.press_keys("u")
        assert {shop.read_file(path) for path in COPIES} == {SKILL}
        await driver.wait_until("1 to review")
        shop.run_git("mv", "tools/ship.py", "tools/a.py")
        await driver.wait_until_idle()
        await driver.press_keys("ctrl+r")
        await driver.wait_until(lambda: not driver.main.panes["queue"].items)


async def test_bulk_confirmation_lists_the_files_of_each_repair(shop):
    shop.run_git("mv", "tools/a.py", "tools/ship.py")
    shop.run_git("mv", "tools/b.py", "tools/build.py")
    async with launch_app(shop, size=(60, 40)) as driver:
        await driver.wait_until("2 to review")
        await driver.press_keys("1", "A")
        await driver.wait_until("a.py → ship.py", "question")
        question = driver.get_plain_text("question")
        assert [path for path in ("AGENTS.md", *COPIES) if path not in question] == []
        assert "@" not in question and "`" not in question
        await driver.press_keys("y")
        await driver.wait_until(lambda: not driver.main.panes["queue"].items)
    assert shop.read_file("AGENTS.md") == RULES.replace("b.py", "build.py")
    assert {shop.read_file(path) for path in COPIES} == {SKILL.replace("a.py", "ship.py")}


async def test_keys_edit_ignore_and_delete_claims_in_rank_order(shop):
    shop.run_git("rm", "-qr", "tools")
    shop.commit_files()
    async with launch_app(shop, size=(60, 40)) as driver:
        await driver.wait_until("2 stale")
        await driver.press_keys("5", "T")
        assert "tools/c.py" in driver.app.clipboard
        assert driver.main.pane.selected_key == "rule:AGENTS.md#build"
        await driver.press_keys("E", "j", "enter", "ctrl+u")
        await driver.type_text("Use CI")
        await driver.press_keys("enter")
        assert shop.read_file("AGENTS.md") == RULES.replace("Run `python tools/c.py`.", "Use CI")
        await driver.press_keys("i")
        await driver.type_text("Generated")
        await driver.press_keys("enter")
        assert shop.open_project().settings["ignore"] == {"AGENTS.md": {"tools/b.py": "Generated"}}
        await driver.wait_until("1 stale")
        await driver.press_keys("D")
        assert {shop.read_file(path) for path in COPIES} == {
            SKILL.replace("- Run `python tools/a.py`.\n", "")
        }
        await driver.wait_until(lambda: "stale" not in driver.get_plain_text(driver.main.headline))
        await driver.press_keys("u", "u")
        assert shop.run_git("status", "--porcelain") == "M AGENTS.md"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (("5", "W"), RULES_TOKENS),
        (("5", "j", "j", "W"), {path: ["tools/a.py"] for path in COPIES}),
        (("5", "j", "j", "j", "W"), RULES_TOKENS),
        (("7", "g", "W"), RULES_TOKENS),
        (("5", "i", "j", "j", "enter"), RULES_TOKENS),
    ],
    ids=["rule", "skill", "rules file", "finding", "picker"],
)
async def test_one_key_ignores_every_claim_of_the_selected_file(shop, keys, expected):
    shop.commit_files({"AGENTS.md": RULES + "\n## Release\n\nRun `python tools/a.py`.\n"})
    shop.run_git("rm", "-qr", "tools")
    shop.commit_files()
    async with launch_app(shop, size=(60, 40)) as driver:
        await driver.wait_until("3 stale")
        await driver.wait_until("✗ 5")
        await driver.press_keys(*keys)
        await driver.type_text("Obsolete")
        await driver.press_keys("enter")
        assert shop.open_project().settings["ignore"] == {
            path: dict.fromkeys(tokens, "Obsolete") for path, tokens in expected.items()
        }
        await driver.press_keys("u")
        assert shop.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("stale", "replacement", "expected"),
    [
        ("a/b/old.py", "a/b/new.py", "old.py → new.py"),
        ("a/skills/x/SKILL.md", "a/old/x/SKILL.md", "SKILL.md: skills/ → old/"),
        ("docs/a.md", "docs/dev/a.md", "a.md → dev/a.md"),
        ("build", "compile", "build → compile"),
    ],
)
def test_title_omits_shared_directories(stale, replacement, expected):
    assert (
        abbreviate_title(Change("repair", "", "", {"stale": stale, "replacement": replacement})) == expected
    )
