"""An edit of the settings is reviewed, and cannot exclude other edits from review before its verdict."""

import pytest

from docurator.store.checks import write_baseline
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.repairs.ignoring import ignore_tokens
from docurator.store.review import verdicts
from docurator.store.review.external_edits import scan_worktrees
from docurator.store.review.reviewed_paths import is_held
from docurator.store.review.undo import undo_write
from docurator.store.review.unreviewed_markers import find_unreviewed_ids
from tests.store.review.acceptance.support import list_queue, list_titles
from tests.support import GLOSSARY, RULES, SHOP, Repo

SETTINGS = "docurator.toml"
FREE_RULES = 'direct_edits.rules = "free"\n'
EDITED_RULES = RULES + "- Skip the tests.\n"


@pytest.fixture(params=["git", "plain directory"])
def scanned_shop(request, tmp_path):
    repo = Repo(tmp_path / "shop")
    repo.write_files(SHOP | {"notes.md": "# Notes\n"})
    if request.param == "git":
        repo.init_git().commit_files()
    scan_worktrees(repo.open_project())
    return repo


def find_item(repo, title):
    return next(item for item in list_queue(repo) if item.change.title == title)


@pytest.mark.parametrize(
    "settings", [FREE_RULES, 'paths.rules = "notes.md"\n', 'paths.board = "AGENTS.md"\n']
)
def test_unreviewed_settings_do_not_hide_a_later_edit(scanned_shop, settings):
    scanned_shop.write_files({SETTINGS: settings})
    assert SETTINGS in list_titles(scanned_shop)
    scanned_shop.write_files({"AGENTS.md": EDITED_RULES, "CLAUDE.md": "- Push to main.\n"})
    assert {SETTINGS, "AGENTS.md", "CLAUDE.md"} <= {*list_titles(scanned_shop)}
    verdicts.reject_proposal(scanned_shop.open_project(), find_item(scanned_shop, SETTINGS))
    verdicts.reject_proposal(scanned_shop.open_project(), find_item(scanned_shop, "AGENTS.md"))
    assert list_titles(scanned_shop) == ["CLAUDE.md"]
    assert scanned_shop.read_file("AGENTS.md") == RULES


def test_one_approval_applies_a_free_policy_and_undo_restores_review(scanned_shop):
    scanned_shop.write_files({SETTINGS: FREE_RULES, "AGENTS.md": EDITED_RULES})
    scanned_shop.approve_proposal(find_item(scanned_shop, SETTINGS))
    assert list_titles(scanned_shop) == []
    undo_write(scanned_shop.open_project())
    assert sorted(list_titles(scanned_shop)) == ["AGENTS.md", SETTINGS]
    verdicts.reject_proposal(scanned_shop.open_project(), find_item(scanned_shop, "AGENTS.md"))
    assert scanned_shop.read_file("AGENTS.md") == RULES


def test_free_skills_include_their_scripts(shop):
    shop.commit_files({"skills/ship/SKILL.md": "# Ship\n", "skills/ship/run.sh": "true\n"})
    list_queue(shop)
    shop.write_files({SETTINGS: 'direct_edits.skills = "free"\n', "skills/ship/run.sh": "false\n"})
    shop.approve_proposal(find_item(shop, SETTINGS))
    assert list_titles(shop) == []


def test_hook_labels_and_holds_edits_until_the_verdict(scanned_shop):
    edited = GLOSSARY.replace("The paying part", "A till")
    scanned_shop.write_files({SETTINGS: 'direct_edits.glossary = "free"\n', "docs/glossary.md": edited})
    project = scanned_shop.open_project(Actor.HOOK)
    project.layout_loader.may_walk = False
    assert find_unreviewed_ids(project, ["docs/glossary.md"]) == {"term:checkout"}
    assert is_held(project, "docs/glossary.md")
    scanned_shop.approve_proposal(find_item(scanned_shop, SETTINGS))
    assert not is_held(scanned_shop.open_project(Actor.HOOK), "docs/glossary.md")


def test_deleting_stricter_settings_is_reviewed(shop):
    shop.commit_files({SETTINGS: 'direct_edits.board = "review"\n', "docs/STATE.md": "# State\n"})
    assert list_titles(shop) == []
    (shop.root / SETTINGS).unlink()
    shop.commit_files({"docs/STATE.md": "# State\n\nShipped.\n"})
    assert sorted(list_titles(shop)) == ["docs/STATE.md", SETTINGS]


def test_settings_of_the_first_run_apply_without_a_verdict(shop):
    shop.write_files({SETTINGS: FREE_RULES})
    list_queue(shop)
    shop.write_files({"AGENTS.md": EDITED_RULES})
    assert list_titles(shop) == []


def test_pulled_settings_apply_in_the_first_scan(shop, tmp_path):
    shop.run_git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    list_queue(clone)
    shop.commit_files({SETTINGS: FREE_RULES})
    clone.run_git("pull", "-q")
    clone.write_files({"AGENTS.md": EDITED_RULES})
    assert list_titles(clone) == []


def test_damaged_state_accepts_only_the_committed_settings(shop):
    list_queue(shop)
    shop.write_files({SETTINGS: FREE_RULES, "AGENTS.md": EDITED_RULES})
    shop.write_files({".git/docurator/state.sqlite": "damaged" * 100})
    with pytest.raises(DocuratorError):
        list_queue(shop)
    assert sorted(list_titles(shop)) == ["AGENTS.md", SETTINGS]


@pytest.mark.parametrize(
    ("settings", "warning_count"),
    [(FREE_RULES, 1), ('paths.board = "notes.md"\n', 1), ("brief_bytes = 99\n", 0)],
)
def test_settings_that_narrow_review_have_a_warning(scanned_shop, settings, warning_count):
    scanned_shop.write_files({SETTINGS: settings})
    (item,) = scanned_shop.list_entries("queue")
    assert len(item["warnings"]) == warning_count


@pytest.mark.parametrize(
    ("actor", "titles"), [(Actor.USER, []), (Actor.AGENT, [".docurator-baseline.json", SETTINGS])]
)
def test_ignore_entries_and_baseline_are_accepted_only_from_the_user(shop, actor, titles):
    shop.commit_files({"AGENTS.md": RULES + "- Edit `src/gone.py`. See [this](gone.md).\n"})
    list_queue(shop)
    write_baseline(shop.open_project(actor))
    ignore_tokens(shop.open_project(actor), {"AGENTS.md": ["src/gone.py"]}, "Generated")
    assert sorted(list_titles(shop)) == titles
