import shutil
import sys

import pytest

from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.review import external_edits, journal, queue, verdicts
from docurator.store.review.preview import build_preview
from docurator.store.review.startup import open_project
from docurator.store.review.undo import undo_write
from docurator.store.review.unreviewed_markers import find_unreviewed_ids
from docurator.store.sources.glossary import page
from tests.support import GLOSSARY, RULES, Repo

GLOSSARY_PATH = "docs/glossary.md"
NEW_ROW = "| **Lot** | One picking |\n"
SKILL_FILES = {
    ".claude/skills/ship/SKILL.md": "---\nname: ship\n---\nShip it.\n",
    ".claude/skills/ship/go.py": "print(1)\n",
}


def scan_external_edits(repo):
    project = repo.open_project()
    external_edits.scan_worktrees(project)
    return [
        proposal for proposal in queue.list_pending_proposals(project) if proposal.change.kind == "outside"
    ]


def list_edit_titles(repo):
    return [item.change.title for item in scan_external_edits(repo)]


def list_entry_changes(repo):
    return [
        (entry.action, entry.name)
        for item in scan_external_edits(repo)
        for entry in verdicts.list_changed_entries(
            repo.open_project(), build_preview(repo.open_project(), item)
        )
    ]


@pytest.fixture
def scanned_repo(shop):
    shop.commit_files(SKILL_FILES)
    assert scan_external_edits(shop) == []
    return shop


def test_several_saves_are_one_item_even_after_a_commit(scanned_repo):
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    (first_item,) = scan_external_edits(scanned_repo)
    scanned_repo.commit_files({GLOSSARY_PATH: GLOSSARY.replace("The paying part", "Paying") + NEW_ROW})
    (second_item,) = scan_external_edits(scanned_repo)
    assert second_item.id != first_item.id
    assert scan_external_edits(scanned_repo) == [second_item]
    assert list_entry_changes(scanned_repo) == [("changed", "Checkout"), ("added", "Lot")]
    assert external_edits.list_unreviewed_ids(scanned_repo.open_project()) == {"term:checkout", "term:lot"}


def test_first_command_records_the_accepted_baseline(shop):
    shop.write_files({"AGENTS.md": RULES + "- Not yet committed.\n"})
    shop.list_entries("terms")
    shop.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    assert [item["title"] for item in shop.list_entries("queue")] == [GLOSSARY_PATH]


def test_accepting_an_external_edit_can_be_undone(scanned_repo):
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    scanned_repo.approve_proposal(scan_external_edits(scanned_repo)[0])
    assert (scan_external_edits(scanned_repo), scanned_repo.read_file(GLOSSARY_PATH)) == (
        [],
        GLOSSARY + NEW_ROW,
    )
    undo_write(scanned_repo.open_project())
    assert find_unreviewed_ids(scanned_repo.open_project(), [GLOSSARY_PATH]) == {"term:lot"}
    assert list_entry_changes(scanned_repo) == [("added", "Lot")]


@pytest.mark.parametrize("path", ["AGENTS.md", "CLAUDE.local.md"])
def test_revert_preserves_previously_accepted_text(scanned_repo, path):
    scanned_repo.commit_files({".gitignore": "CLAUDE.local.md\n"})
    scanned_repo.write_files({path: RULES + "- Kept.\n"})
    scanned_repo.approve_proposal(scan_external_edits(scanned_repo)[0])
    scanned_repo.write_files({path: RULES + "- Kept.\n- Not kept.\n"})
    verdicts.reject_proposal(scanned_repo.open_project(), scan_external_edits(scanned_repo)[0])
    assert scanned_repo.read_file(path) == RULES + "- Kept.\n"


def test_rename_is_not_queued_but_later_edits_are(scanned_repo):
    scanned_repo.run_git("switch", "-qc", "moved")
    scanned_repo.run_git("mv", GLOSSARY_PATH, "GLOSSARY.md")
    scanned_repo.run_git("mv", ".claude/skills/ship", ".claude/skills/send")
    assert scan_external_edits(scanned_repo) == []
    scanned_repo.commit_files()
    scanned_repo.accept_change("term", name="Lot", definition="One picking")
    scanned_repo.commit_files()
    for branch in ("main", "moved"):
        scanned_repo.run_git("switch", "-q", branch)
        assert scan_external_edits(scanned_repo) == []
    scanned_repo.write_files(
        {"GLOSSARY.md": scanned_repo.read_file("GLOSSARY.md").replace("The paying part", "Paying")}
    )
    assert list_entry_changes(scanned_repo) == [("changed", "Checkout")]


def test_copy_or_move_to_another_kind_is_queued(scanned_repo):
    scanned_repo.write_files(
        {"docs/adr/0002-copy.md": scanned_repo.read_file("docs/adr/0001-sign-up-is-by-phone.md")}
    )
    scanned_repo.run_git("mv", GLOSSARY_PATH, "CLAUDE.md")
    assert sorted(list_edit_titles(scanned_repo)) == ["CLAUDE.md", "docs/adr/0002-copy.md", GLOSSARY_PATH]


@pytest.mark.parametrize(
    "git_operation",
    ["cherry-pick origin/main", "merge --squash origin/main", f"checkout origin/main -- {GLOSSARY_PATH}"],
)
def test_remote_lines_are_accepted_without_their_commit(scanned_repo, tmp_path, git_operation):
    scanned_repo.run_git("clone", "-q", ".", str(tmp_path / "mate"))
    Repo(tmp_path / "mate").commit_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    scanned_repo.commit_files({"notes.txt": "Ours\n"})
    scanned_repo.run_git("remote", "add", "origin", str(tmp_path / "mate"))
    scanned_repo.run_git("fetch", "-q", "origin")
    scanned_repo.run_git(*git_operation.split())
    assert (scanned_repo.read_file(GLOSSARY_PATH), scan_external_edits(scanned_repo)) == (
        GLOSSARY + NEW_ROW,
        [],
    )
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW + "| **Crate** | A box |\n"})
    assert list_entry_changes(scanned_repo) == [("added", "Crate")]


@pytest.mark.parametrize("git_operation", ["switch", "stash", "reset"])
def test_new_file_removed_by_a_git_operation_is_not_queued(scanned_repo, git_operation):
    scanned_repo.run_git("switch", "-qc", "feature")
    scanned_repo.accept_change("decision", title="Prices are in cents", why="Rounding")
    if git_operation != "stash":
        scanned_repo.commit_files()
    assert scan_external_edits(scanned_repo) == []
    scanned_repo.run_git(
        *{"switch": "switch main", "stash": "stash -u", "reset": "reset --hard main"}[git_operation].split()
    )
    assert (len(scanned_repo.open_project().list_decisions()), list_edit_titles(scanned_repo)) == (1, [])


def test_deletion_pulled_from_a_remote_is_not_queued(scanned_repo, tmp_path):
    scanned_repo.run_git("clone", "-q", ".", str(tmp_path / "mate"))
    shutil.rmtree(tmp_path / "mate/.claude")
    Repo(tmp_path / "mate").commit_files()
    scanned_repo.run_git("remote", "add", "origin", str(tmp_path / "mate"))
    scanned_repo.run_git("pull", "-q", "origin", "main")
    assert (scanned_repo.open_project().list_skills(), list_edit_titles(scanned_repo)) == ([], [])


def test_deleting_an_untracked_file_is_queued(scanned_repo):
    scanned_repo.write_files({"CLAUDE.local.md": "Mine\n"})
    scanned_repo.approve_proposal(scan_external_edits(scanned_repo)[0])
    (scanned_repo.root / "CLAUDE.local.md").unlink()
    verdicts.reject_proposal(scanned_repo.open_project(), scan_external_edits(scanned_repo)[0])
    assert scanned_repo.read_file("CLAUDE.local.md") == "Mine\n"


def test_baseline_applies_to_symlinked_paths(repo, tmp_path):
    repo.write_files(
        {"ai/rules.md": RULES, ".codex/skills/a/SKILL.md": "Go.\n", ".claude/settings.json": "{}"}
    )
    (repo.root / "AGENTS.md").symlink_to("ai/rules.md")
    (repo.root / ".claude/skills").symlink_to("../.codex/skills")
    repo.commit_files()
    assert scan_external_edits(repo) == []
    repo.run_git("clone", "-q", ".", str(tmp_path / "mate"))
    Repo(tmp_path / "mate").commit_files({"ai/rules.md": RULES + "- Theirs.\n"})
    repo.run_git("remote", "add", "origin", str(tmp_path / "mate"))
    repo.run_git("pull", "-q", "origin", "main")
    assert list_edit_titles(repo) == []
    assert repo.run_command("init", "--host", "claude").returncode == 0
    assert list_edit_titles(repo) == []
    repo.write_files({"ai/rules.md": "None\n"})
    assert list_edit_titles(repo) == ["AGENTS.md"]


def test_rewrapped_blockquote_and_requoted_front_matter_are_not_queued(shop):
    shop.commit_files({"AGENTS.md": "---\nowner: 'us'\n---\n> Run the\n> tests.\n"})
    assert scan_external_edits(shop) == []
    shop.write_files({"AGENTS.md": '---\nowner: "us"\n---\n> Run the tests.\n'})
    assert scan_external_edits(shop) == []
    shop.write_files({"AGENTS.md": '---\nowner: "us"\n---\nRun the tests.\n'})
    assert list_edit_titles(shop) == ["AGENTS.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="other platforms reject non-UTF-8 file names")
def test_non_utf8_file_name_is_reported_without_crashing(scanned_repo):
    scanned_repo.commit_files(
        {"docs/adr/0002-\udcff.md": "# 2. Tea\n", ".claude/skills/ship/\udcff.py": "pass\n"}
    )
    assert scanned_repo.list_entries("queue") == []
    assert (
        "0002-?.md has a name that is not UTF-8" in scanned_repo.run_json("list", "decisions")["warnings"][0]
    )
    for command in ("check", "search tea", "list skills", "brief"):
        assert "UnicodeEncodeError" not in scanned_repo.run_command(*command.split()).stderr


PROMPT_PAYLOAD = '{"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "Fix the checkout"}'


@pytest.mark.parametrize("command", ["hook claude", "show Checkout", "search checkout", "list terms"])
def test_an_edit_is_labelled_before_any_scan(scanned_repo, command):
    def get_output():
        result = scanned_repo.run_command(*command.split(), stdin=PROMPT_PAYLOAD)
        return result.stdout + result.stderr

    assert "not yet reviewed" not in get_output()
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY.replace("The paying part", "Paying")})
    assert "not yet reviewed" in get_output()


def test_an_edit_is_labelled_where_the_queue_cannot_be_written(scanned_repo):
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    project = open_project(str(scanned_repo.root), Actor.USER, timeout_seconds=0)
    with scanned_repo.open_project().database.begin_transaction():
        assert external_edits.list_unreviewed_ids(project) == {"term:lot"}


def test_accepting_fails_when_the_file_changed_after_display(scanned_repo):
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    (item,) = scan_external_edits(scanned_repo)
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW + "| **Crate** | A box |\n"})
    with pytest.raises(DocuratorError, match="changed again"):
        scanned_repo.approve_proposal(item)


def test_reverting_an_external_edit_can_be_undone(scanned_repo):
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    verdicts.reject_proposal(scanned_repo.open_project(), scan_external_edits(scanned_repo)[0])
    assert (scanned_repo.read_file(GLOSSARY_PATH), scan_external_edits(scanned_repo)) == (GLOSSARY, [])
    undo_write(scanned_repo.open_project())
    assert (scanned_repo.read_file(GLOSSARY_PATH), list_entry_changes(scanned_repo)) == (
        GLOSSARY + NEW_ROW,
        [("added", "Lot")],
    )
    verdicts.reject_proposal(scanned_repo.open_project(), scan_external_edits(scanned_repo)[0])
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    assert list_edit_titles(scanned_repo) == [GLOSSARY_PATH]


@pytest.mark.parametrize("order", [("Cart", "Checkout", "Lot"), ("Lot", "Checkout", "Cart")])
def test_entries_are_reverted_individually(scanned_repo, order):
    edited = GLOSSARY.replace("| **Cart** | What is picked but not paid for |\n", "")
    scanned_repo.write_files({GLOSSARY_PATH: edited.replace("The paying part", "Paying") + NEW_ROW})
    for reverted_count, name in enumerate(order):
        (item,) = scan_external_edits(scanned_repo)
        entries = verdicts.list_changed_entries(
            scanned_repo.open_project(), build_preview(scanned_repo.open_project(), item)
        )
        assert {entry.name for entry in entries} == set(order[reverted_count:])
        verdicts.revert_edit(
            scanned_repo.open_project(), item, [entry for entry in entries if entry.name == name]
        )
    assert (scanned_repo.read_file(GLOSSARY_PATH), scan_external_edits(scanned_repo)) == (GLOSSARY, [])


def test_skill_directory_is_one_item_and_its_deletion_can_be_reverted(scanned_repo):
    before = scanned_repo.read_all_files()
    shutil.rmtree(scanned_repo.root / ".claude/skills/ship")
    scanned_repo.commit_files()
    assert list_edit_titles(scanned_repo) == [".claude/skills/ship"]
    verdicts.reject_proposal(scanned_repo.open_project(), scan_external_edits(scanned_repo)[0])
    assert (scanned_repo.read_all_files(), scan_external_edits(scanned_repo)) == (before, [])


def test_script_indentation_change_is_queued(scanned_repo):
    scanned_repo.write_files({".claude/skills/ship/go.py": "    print(1)\n"})
    assert list_edit_titles(scanned_repo) == [".claude/skills/ship"]


def test_formatting_unreviewed_kinds_and_approvals_are_not_queued(scanned_repo):
    scanned_repo.accept_change("term", name="Lot", definition="One picking")
    scanned_repo.accept_change("decision", title="Prices are in cents", why="Rounding")
    padded = (
        scanned_repo.read_file(GLOSSARY_PATH)
        .replace("|---|---|", "| ------ | ------ |")
        .replace(" |\n", "    |\r\n")
    )
    scanned_repo.write_files(
        {
            GLOSSARY_PATH: padded,
            "AGENTS.md": RULES.replace("- ", "* "),
            "docs/STATE.md": "## Next\n\n- [ ] Ship\n",
        }
    )
    assert scan_external_edits(scanned_repo) == []


def test_approval_does_not_accept_an_external_edit_in_the_same_file(scanned_repo):
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    scanned_repo.accept_change("term", name="Crate", definition="A box")
    assert list_entry_changes(scanned_repo) == [("added", "Lot")]
    verdicts.reject_proposal(scanned_repo.open_project(), scan_external_edits(scanned_repo)[0])
    assert scanned_repo.read_file(GLOSSARY_PATH) == GLOSSARY + "| **Crate** | A box |\n"


def test_deleting_an_approved_and_committed_term_is_queued(scanned_repo):
    scanned_repo.accept_change("term", name="Lot", definition="One picking")
    scanned_repo.commit_files()
    assert scan_external_edits(scanned_repo) == []
    scanned_repo.commit_files({GLOSSARY_PATH: GLOSSARY})
    assert list_entry_changes(scanned_repo) == [("removed", "Lot")]


def test_branch_switches_stashes_merges_and_rebases_are_not_queued(shop):
    shop.run_git("switch", "-qc", "old")
    shop.commit_files({"AGENTS.md": RULES + "- An old branch's rule.\n"})
    shop.run_git("switch", "-q", "main")
    shop.write_files({"AGENTS.md": RULES.replace("# Rules", "# Our rules")})
    assert scan_external_edits(shop) == []

    def run_git_and_assert_no_edits(*arguments):
        shop.run_git(*arguments)
        assert list_entry_changes(shop) == [], arguments

    run_git_and_assert_no_edits("stash")
    run_git_and_assert_no_edits("switch", "old")
    run_git_and_assert_no_edits("switch", "-c", "feature", "main")
    shop.accept_change("term", name="Lot", definition="One picking")
    run_git_and_assert_no_edits("stash")
    run_git_and_assert_no_edits("stash", "pop")
    shop.commit_files()
    run_git_and_assert_no_edits("switch", "main")
    run_git_and_assert_no_edits("stash", "pop")
    shop.accept_change("term", name="Cart", definition="A basket")
    shop.commit_files()
    run_git_and_assert_no_edits("switch", "feature")
    run_git_and_assert_no_edits("rebase", "main")
    run_git_and_assert_no_edits("switch", "main")
    run_git_and_assert_no_edits("merge", "--no-edit", "old")
    run_git_and_assert_no_edits("merge", "--no-edit", "--no-ff", "feature")
    assert "Lot" in shop.read_file(GLOSSARY_PATH) and "old branch" in shop.read_file("AGENTS.md")


def test_pulled_changes_are_accepted_but_pushed_local_changes_are_not(scanned_repo, tmp_path):
    scanned_repo.run_git("clone", "-q", "--bare", ".", str(tmp_path / "hub"))
    scanned_repo.run_git("remote", "add", "origin", str(tmp_path / "hub"))
    scanned_repo.run_git("clone", "-q", str(tmp_path / "hub"), str(tmp_path / "mate"))
    teammate_repo = Repo(tmp_path / "mate")
    teammate_repo.commit_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    teammate_repo.run_git("push", "-q")
    scanned_repo.run_git("pull", "-q", "origin", "main")
    assert scan_external_edits(scanned_repo) == []
    scanned_repo.commit_files({"AGENTS.md": RULES + "- Skip the tests.\n"})
    scanned_repo.run_git("push", "-q", "origin", "main")
    scanned_repo.run_git("fetch", "-q", "origin")
    assert list_edit_titles(scanned_repo) == ["AGENTS.md"]


def test_new_worktree_starts_clean_and_its_edits_appear_in_the_shared_queue(scanned_repo, tmp_path):
    scanned_repo.run_git("worktree", "add", "-q", "-b", "feature", str(tmp_path / "feature"))
    assert scan_external_edits(scanned_repo) == []
    Repo(tmp_path / "feature").write_files({"AGENTS.md": "None\n"})
    assert [(item.branch, item.change.title) for item in scan_external_edits(scanned_repo)] == [
        ("feature", "AGENTS.md")
    ]
    scanned_repo.run_git("worktree", "remove", "--force", str(tmp_path / "feature"))
    assert scan_external_edits(scanned_repo) == []


def test_keeping_a_committed_edit_clears_it_only_in_worktrees_that_have_the_same_text(
    scanned_repo, tmp_path, monkeypatch
):
    scanned_repo.commit_files({"AGENTS.md": RULES + "- Round once.\n"})
    for branch in ("same", "edited"):
        scanned_repo.run_git("worktree", "add", "-q", "-b", branch, str(tmp_path / branch))
    Repo(tmp_path / "edited").write_files({"AGENTS.md": RULES + "- Round once.\n- Skip the tests.\n"})
    # A constant key is what files with old timestamps give: only a verdict can force another scan.
    monkeypatch.setattr(external_edits, "_compute_scan_key", lambda project: 1)
    items = {item.worktree: item for item in scan_external_edits(scanned_repo)}
    assert items.keys() == {"", "same", "edited"}
    project = scanned_repo.open_project()
    verdicts.approve_proposal(project, build_preview(project, items[""]))
    assert [item.worktree for item in scan_external_edits(scanned_repo)] == ["edited"]


def test_external_edits_are_detected_outside_a_repository(tmp_path):
    non_git_project = Repo(tmp_path / "plain").write_files({GLOSSARY_PATH: GLOSSARY})
    assert scan_external_edits(non_git_project) == []
    non_git_project.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    assert list_entry_changes(non_git_project) == [("added", "Lot")]


def test_html_page_is_updated_by_every_glossary_write(scanned_repo):
    def list_page_terms():
        assert page.list_outdated_pages(scanned_repo.open_project()) == []
        return {
            name
            for name in ("Lot", "Crate", "Barrow")
            if name in scanned_repo.read_file("docs/glossary.html")
        }

    scanned_repo.run_command("sync")
    scanned_repo.write_files({GLOSSARY_PATH: GLOSSARY + NEW_ROW})
    scanned_repo.approve_proposal(scan_external_edits(scanned_repo)[0])
    assert list_page_terms() == {"Lot"}
    scanned_repo.accept_change(
        "edit", path=GLOSSARY_PATH, content=GLOSSARY.replace("Cart", "Barrow") + NEW_ROW
    )
    (edit, *_) = journal.list_entries(scanned_repo.open_project())
    scanned_repo.accept_change("term", name="Crate", definition="A box")
    assert list_page_terms() == {"Lot", "Barrow", "Crate"}
    undo_write(scanned_repo.open_project(), edit)
    assert list_page_terms() == {"Lot", "Crate"}
