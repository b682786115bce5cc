"""A session hears once of the instructions that go stale while it works."""

import subprocess

import pytest

from docurator.store.claims import load_claim_report
from docurator.store.repairs.ignoring import ignore_tokens

RULES = "# Rules\n\nRun `python tools/build.py`.\n\nRun `python tools/old.py`.\n\nCall `compute_total()`.\n"
CODE = {
    "cart.py": "def compute_total(items):\n    return 1\n",
    "order.py": "from cart import compute_total\n",
}


@pytest.fixture
def agent(shop, make_agent):
    shop.commit_files({"AGENTS.md": RULES, "tools/build.py": "x = 1\n", "tools/old.py": "y = 2\n", **CODE})
    shop.run_git("rm", "-q", "tools/old.py")
    shop.commit_files()
    load_claim_report(shop.open_project())
    agent = make_agent()
    agent.start_session()
    return agent


def test_moved_path_is_reported_once_without_starting_a_process(shop, agent, monkeypatch):
    assert not agent.submit_prompt("go on")
    shop.run_git("mv", "tools/build.py", "tools/compile.py")
    with monkeypatch.context() as patch:
        patch.delattr(subprocess.Popen, "_execute_child")
        context = agent.submit_prompt("go on")
    assert "`AGENTS.md:3` `tools/build.py`" in context
    assert "old.py" not in context
    load_claim_report(shop.open_project())
    assert not agent.submit_prompt("go on")


def test_renamed_symbol_is_reported_after_the_next_analysis(shop, agent, make_agent):
    shop.commit_files({path: text.replace("compute_total", "sum_prices") for path, text in CODE.items()})
    assert not agent.submit_prompt("go on")
    load_claim_report(shop.open_project())
    assert "sum_prices" in agent.submit_prompt("go on")
    later_agent = make_agent(session="s2")
    assert not later_agent.submit_prompt("go on")
    assert not later_agent.submit_prompt("go on")


@pytest.mark.parametrize("cause", ["fixed", "ignored", "older commit"])
def test_claim_that_needs_no_work_is_not_reported(shop, agent, cause):
    shop.run_git("rm", "-q", "tools/build.py")
    if cause == "fixed":
        shop.write_files({"AGENTS.md": RULES.replace("tools/build.py", "-m build")})
    elif cause == "ignored":
        ignore_tokens(shop.open_project(), {"AGENTS.md": ["tools/build.py"]}, "Generated")
    else:
        shop.commit_files(day="2020-01-02")
        load_claim_report(shop.open_project())
    assert not agent.submit_prompt("go on")
