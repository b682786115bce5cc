"""Import the transcripts that each real host writes, with and without the hooks."""

import pytest

from docurator.store.agents.setup import run_setup
from docurator.store.review.usage_counts import load_usage
from docurator.store.sessions.importer import import_sessions

SKILL = "---\nname: ship\ndescription: Ship it.\n---\n\nShip the cart with `make deploy`.\n"


@pytest.mark.parametrize("has_hooks", [False, True])
def test_import_counts_each_use_once(driver, shop, has_hooks):
    if driver.name == "copilot":
        pytest.skip("`import` does not read Copilot's sessions")
    path = f"{'.claude' if driver.name == 'claude' else '.agents'}/skills/ship/SKILL.md"
    shop.commit_files({path: SKILL, "Makefile": "all:\n"})
    if has_hooks:
        run_setup(shop.open_project(), [driver.name])
    steps = [driver.make_skill_step(shop.root / path), driver.make_shell_step("make deploy")]
    driver.run_session(shop.root, "Why is the cart empty?", steps)
    report = import_sessions(shop.open_project())
    assert (report.term_uses, report.skill_uses) == ((0, 0) if has_hooks else (1, 1))
    assert report.failed_commands == {"make deploy": 1}
    assert {
        name: usage.unfolded_count for name, usage in load_usage(shop.open_project(), "term").items()
    } == {"cart": 1}
