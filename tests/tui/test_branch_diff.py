"""The branch picker and the branch screen."""

from docurator.tui.screens.branch_diff import BranchDiffScreen
from tests.tui.driver import GLOSSARY, RULES, launch_app


def commit_branch(repo, name, files):
    repo.run_git("switch", "-qc", name, "main")
    repo.commit_files(files)
    repo.run_git("switch", "-q", "main")


async def test_picked_branch_shows_findings_and_word_changes(shop):
    shop.commit_files({"AGENTS.md": RULES + "\nRun `sh lint.sh`.\n", "lint.sh": "ruff\n"})
    shop.run_git("mv", "lint.sh", "style.sh")
    commit_branch(shop, "topic", {"docs/glossary.md": GLOSSARY.replace("One box", "One [b]crate")})
    async with launch_app(shop, size=(60, 40)) as driver:
        await driver.press_keys("b")
        await driver.wait_until("topic")
        await driver.press_keys("enter")
        await driver.wait_until("style.sh", "branch-detail")
        await driver.press_keys("j", "j")
        detail = driver.get_plain_text("branch-detail")
        assert "One box" in detail
        assert "One [b]crate" in detail
        await driver.press_keys("b")
        await driver.wait_until(lambda: not isinstance(driver.app.screen, BranchDiffScreen))
        await driver.wait_until("topic")
        await driver.press_keys("escape")
        assert driver.app.screen is driver.main
    assert shop.run_git("status", "--porcelain", "--branch") == "## main"


async def test_another_base_lists_its_unmerged_branches(shop):
    shop.run_git("tag", "v1")
    shop.commit_files({"AGENTS.md": RULES + "\n## Commits\n\n- Sign them.\n"})
    async with launch_app(shop, size=(120, 30)) as driver:
        await driver.press_keys("b")
        await driver.wait_until("Another base")
        await driver.press_keys("enter")
        await driver.type_text("v1")
        await driver.press_keys("enter")
        await driver.wait_until("main (current)")
        await driver.press_keys("enter")
        await driver.wait_until("Sign them.", "branch-detail")


async def test_failed_comparison_shows_its_error(shop):
    shop.run_git("branch", "orphan", shop.run_git("commit-tree", "-m", "Orphan", "HEAD^{tree}"))
    async with launch_app(shop, size=(60, 40)) as driver:
        await driver.press_keys("b")
        await driver.wait_until("orphan")
        await driver.press_keys("enter")
        await driver.wait_until("base missing")
