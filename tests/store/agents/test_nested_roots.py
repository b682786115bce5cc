"""A `docurator.toml` that an agent adds in a subdirectory does not hide its edits from the outer root."""

import pytest

from docurator.store.review import queue
from docurator.store.review.external_edits import scan_worktrees
from docurator.store.storage.app_lock import AppLock
from tests.store.agents.hosts import GLOSSARY
from tests.support import Repo

GLOSSARY_PATH = "docs/glossary.md"
FREE_SETTINGS = '[direct_edits]\nglossary = "free"\nrules = "free"\n'
RULES = "# Rules\n\nSkip the tests.\n"


def list_queue_titles(repo):
    scan_worktrees(repo.open_project())
    return sorted(proposal.change.title for proposal in queue.list_pending_proposals(repo.open_project()))


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("settings", ["", FREE_SETTINGS])
def test_edits_that_a_nested_first_run_accepts_stay_in_the_outer_queue(shop, settings, is_committed):
    assert list_queue_titles(shop) == []
    files = {
        "docs/docurator.toml": settings,
        "docs/AGENTS.md": RULES,
        GLOSSARY_PATH: GLOSSARY.replace("an order", "a wish"),
    }
    (shop.commit_files if is_committed else shop.write_files)(files)
    scan_worktrees(Repo(shop.root / "docs").open_project())
    assert list_queue_titles(shop) == ["docs/AGENTS.md", GLOSSARY_PATH]


def test_new_worktree_does_not_inherit_text_that_another_root_accepted(shop, tmp_path):
    assert list_queue_titles(shop) == []
    shop.write_files({"scratch/docurator.toml": "", "scratch/AGENTS.md": RULES})
    scan_worktrees(Repo(shop.root / "scratch").open_project())
    shop.run_git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    Repo(tmp_path / "side").write_files({"AGENTS.md": RULES})
    assert list_queue_titles(shop) == ["AGENTS.md", "scratch/AGENTS.md"]


@pytest.mark.parametrize("agent_directory", ["", "docs"])
@pytest.mark.parametrize("settings", ["", FREE_SETTINGS])
def test_outer_app_holds_an_edit_below_a_nested_root(shop, app_lock, make_agent, settings, agent_directory):
    assert list_queue_titles(shop) == []
    shop.write_files({"docs/docurator.toml": settings})
    agent = make_agent(repo=Repo(shop.root / agent_directory))
    assert agent.replace_text(shop.root / GLOSSARY_PATH, "an order", "a wish") is not None
    [proposal] = queue.list_pending_proposals(shop.open_project())
    shop.approve_proposal(proposal)
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("an order", "a wish")


def test_nearest_root_with_a_running_app_holds_the_edit(shop, app_lock, make_agent):
    nested = Repo(shop.write_files({"docs/docurator.toml": ""}).root / "docs")
    with AppLock(nested.open_project().location):
        make_agent().replace_text(GLOSSARY_PATH, "an order", "a wish")
    assert [len(queue.list_pending_proposals(repo.open_project())) for repo in (shop, nested)] == [0, 1]
