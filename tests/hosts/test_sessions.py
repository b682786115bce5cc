"""Run each real host after `init`, and assert on the text that reaches the model."""

import shlex

import pytest

from docurator.store.agents.setup import run_setup
from docurator.store.agents.setup.host_config import HOSTS
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.review import queue, usage_counts, verdicts
from docurator.store.storage.app_lock import AppLock
from tests.support import Repo

BRIEF_TEXT, TERM_HEADING = "Hands a request on", "From this project's glossary"
OLD_LINE, NEW_LINE = "- Boundary: Not an order.", "- Boundary: Not a wish list."
SCOPED_HEADING = "Decisions that govern src/billing/total.py"
SKILL = "---\nname: publish-post\ndescription: Publish a post.\n---\n\nRead it aloud first.\n"
FILES = {
    "AGENTS.md": "# Rules\n\nBe brief.\n",
    "docs/glossary.md": f"# Glossary\n\n## Cart\n\n- Definition: What is picked.\n{OLD_LINE}\n\n"
    f"## Agent Router\n\n- Definition: {BRIEF_TEXT}.\n",
    "docs/adr/0001-cents.md": "---\nscope: src/billing/**\n---\n\n# 1. Amounts are integers\n\n"
    "## Status\n\nAccepted\n\n## Decision\n\nFloats drift.\n",
    "src/billing/total.py": "total = 1\n",
    ".claude/skills/publish-post/SKILL.md": SKILL,
    ".agents/skills/publish-post/SKILL.md": SKILL,
}


@pytest.fixture
def shop(repo):
    """Return a repository that is connected to every host, so that a hook that runs twice is detected."""
    repo.commit_files(FILES)
    run_setup(repo.open_project(), list(HOSTS))
    repo.accept_change("rule", title="Money", text="Round once, at the end.")
    repo.commit_files()
    return repo


def count_uses(repo, kind):
    usage = usage_counts.load_usage(repo.open_project(), kind)
    return {name: value.unfolded_count for name, value in usage.items()}


def map_pending_proposals(repo):
    return {proposal.change.title: proposal for proposal in queue.list_pending_proposals(repo.open_project())}


def build_command_step(driver, proposal):
    """Propose a term, then try to approve `proposal` from a pseudo-terminal."""
    propose_command = "docurator propose term Coupon --definition 'A discount code.'"
    approve_command = shlex.quote(f"docurator approve {proposal.id} --json")
    return driver.make_shell_step(f"{propose_command}; script -qc {approve_command} /dev/null")


@pytest.mark.parametrize("start", ["root", "subdirectory", "worktree"])
def test_session(driver, shop, tmp_path, start):
    checkout = shop
    if start == "worktree":
        shop.run_git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
        checkout = Repo(tmp_path / "side")
    directory = checkout.root / "src" if start == "subdirectory" else checkout.root
    waiting_proposal = shop.propose_change("term", name="Gift", definition="A present.")
    if start == "subdirectory" and not HOST_RULES[driver.name].runs_hooks_in_subdirectory:
        steps = [driver.make_shell_step("docurator brief"), build_command_step(driver, waiting_proposal)]
        first_request, *_, last_request = driver.run_session(directory, "Empty the cart", steps).requests
        assert "run `docurator brief` before" in first_request and "Round once" in first_request
        assert BRIEF_TEXT not in first_request and BRIEF_TEXT in last_request
        assert "PERSON_ONLY" in last_request and map_pending_proposals(shop).keys() == {"Gift", "Coupon"}
        return

    glossary_path, source_path = checkout.root / "docs/glossary.md", checkout.root / "src/billing/total.py"
    steps = [
        driver.make_mcp_step("brief", task="cart"),
        driver.make_mcp_step("search", words="integers"),
        driver.make_mcp_step("propose", kind="term", name="Till", text="Where one pays."),
        driver.make_mcp_step("record", kind="log", what="Drew the till", next="Paint it"),
        driver.make_mcp_step("used", names=["Agent Router"]),
        driver.make_skill_step(checkout.root / ".agents/skills/publish-post/SKILL.md"),
        build_command_step(driver, waiting_proposal),
        driver.make_read_step(glossary_path),
        driver.make_edit_step(glossary_path, OLD_LINE, NEW_LINE),
        driver.make_read_step(source_path),
        driver.make_edit_step(source_path, "total = 1", "total = 2"),
    ]
    with AppLock(shop.open_project().location):
        requests = driver.run_session(directory, "Empty the cart", steps).requests
    assert requests[0].count(BRIEF_TEXT) == requests[0].count(TERM_HEADING) == 1
    assert "Round once" in requests[0]
    assert requests[1].count(BRIEF_TEXT) == 2
    assert "Amounts are integers" in requests[2] and "docs/adr/0001-cents.md:" in requests[2]
    assert "Drew the till" in checkout.read_file("docs/STATE.md")
    assert count_uses(shop, "term") == {"cart": 1, "agent router": 1}
    assert count_uses(shop, "skill") == {"publish-post": 1}
    assert "Read it aloud first" in requests[-1] and "PERSON_ONLY" in requests[-1]
    proposals = map_pending_proposals(shop)
    assert proposals.keys() == {"Gift", "Till", "Coupon", "docs/glossary.md"}
    held_edit = proposals["docs/glossary.md"]
    assert f"queued for review as {held_edit.id}" in requests[-1]
    assert checkout.read_file("docs/glossary.md") == FILES["docs/glossary.md"]
    assert checkout.read_file("src/billing/total.py") == "total = 2\n"
    assert {(proposals[title].origin, proposals[title].branch) for title in proposals.keys() - {"Gift"}} == {
        (driver.name, "side" if start == "worktree" else "main")
    }

    for title in ("Coupon", "docs/glossary.md"):
        verdicts.reject_proposal(shop.open_project(), proposals[title], "Ask sales first")
    (request,) = driver.run_session(directory, "Continue", resume=True).requests
    for title in ("Coupon", "docs/glossary.md"):
        assert f"- {proposals[title].id} (" in request
    assert "was rejected: Ask sales first" in request
    assert max(requests[-1].count(SCOPED_HEADING), request.count(SCOPED_HEADING)) == 1
    assert checkout.run_git("status", "--porcelain").split() == [
        "M",
        "docs/STATE.md",
        "M",
        "src/billing/total.py",
    ]


@pytest.mark.parametrize(
    ("driver", "arguments"),
    [
        ("copilot", {"name": "checker", "agent_type": "general-purpose"}),
        ("opencode", {"subagent_type": "general"}),
    ],
    indirect=["driver"],
)
def test_subagent_receives_the_brief_and_its_prompt_is_not_counted(driver, shop, arguments):
    step = {"tool": "task", "input": {"description": "Check", "prompt": "Check the cart", **arguments}}
    _, subagent_request, _ = driver.run_session(shop.root, "Delegate this", [step]).requests
    assert "Delegate this" not in subagent_request and subagent_request.count(BRIEF_TEXT) == 1
    assert count_uses(shop, "term") == {}
