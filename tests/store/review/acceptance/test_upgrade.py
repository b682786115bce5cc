import pytest

from docurator.store.core.actor import Actor
from docurator.store.review.acceptance import upgrade
from docurator.store.review.acceptance.first_run import ensure_baseline
from tests.store.review.acceptance.support import list_queue
from tests.store.storage.test_format1 import extract_repository

PENDING_EDIT = ".claude/rules/pending.md"


def list_edit_titles(repo):
    return sorted(item.change.title for item in list_queue(repo) if item.change.kind == "outside")


@pytest.fixture
def released_repo(tmp_path):
    return extract_repository("project.tar.gz", tmp_path / "shop")


def test_files_that_the_upgrade_makes_visible_are_accepted_until_they_change(released_repo):
    released_repo.write_files({"api/AGENTS.md": "Committed.\n"})
    released_repo.run_git("add", "api")
    released_repo.run_git("commit", "-qm", "Add rules")
    released_repo.write_files({"web/CLAUDE.md": "Untracked.\n", "GEMINI.md": "Was visible already.\n"})
    assert list_edit_titles(released_repo) == [PENDING_EDIT, "GEMINI.md"]
    for command in ("switch -q --detach HEAD~1", "switch -q -"):
        released_repo.run_git(*command.split())
        assert list_edit_titles(released_repo) == [PENDING_EDIT, "GEMINI.md"]
    released_repo.write_files({"api/AGENTS.md": "Edited.\n", "cli/AGENTS.md": "New.\n"})
    assert list_edit_titles(released_repo) == [PENDING_EDIT, "GEMINI.md", "api/AGENTS.md", "cli/AGENTS.md"]


def test_approvals_of_the_old_release_stay_accepted_through_a_stash(released_repo):
    for command in ("status", "stash -u", "stash pop"):
        released_repo.run_git(*command.split())
        assert list_edit_titles(released_repo) == [PENDING_EDIT] * (command != "stash -u")


def test_hook_postpones_the_upgrade_of_a_long_journal(released_repo, monkeypatch):
    monkeypatch.setattr(upgrade, "_MAX_STEPS_IN_HOOK", 3)
    assert not ensure_baseline(released_repo.open_project(Actor.HOOK))
    assert ensure_baseline(released_repo.open_project(Actor.AGENT))
    assert ensure_baseline(released_repo.open_project(Actor.HOOK))
