import os
import shutil

import pytest

from docurator.store.review import external_edits, verdicts
from docurator.store.review.acceptance import scan, working_files
from docurator.store.review.diff import extract_changed_lines
from docurator.store.review.preview import build_preview
from docurator.store.review.undo import undo_write
from docurator.store.review.unreviewed_markers import find_unreviewed_ids
from docurator.store.storage import baseline_table, journal_file_table, journal_table
from tests.store.review.acceptance.support import GLOSSARY_PATH, list_queue, read_accepted_text
from tests.support import GLOSSARY

EDITED_GLOSSARY = GLOSSARY.replace("The paying part", "A till")
SKILL_DIRECTORY = ".claude/skills/ship"
SKILL_FILES = {
    "SKILL.md": "---\nname: ship\n---\nShip.\n",
    "bin/run": "exit 0\n",
    "logo.png": b"\x89PNG\0\xff",
}


@pytest.fixture
def skill_repo(shop):
    shop.write_files({f"{SKILL_DIRECTORY}/{name}": content for name, content in SKILL_FILES.items()})
    (shop.root / SKILL_DIRECTORY / "bin/run").chmod(0o750)
    shop.commit_files()
    list_queue(shop)
    return shop


@pytest.mark.parametrize(
    ("name", "is_reviewed"),
    [
        *((name, True) for name in ("bin/run", "logo.png", "data/new.yaml")),
        *((name, False) for name in ("__pycache__/a.pyc", ".DS_Store", ".SKILL.md.swp")),
    ],
)
def test_every_source_file_of_a_skill_is_reviewed(skill_repo, name, is_reviewed):
    skill_repo.write_files({f"{SKILL_DIRECTORY}/{name}": b"\xfe\0new"})
    assert [item["title"] for item in skill_repo.list_entries("queue")] == [SKILL_DIRECTORY] * is_reviewed


def test_reverting_a_deleted_skill_restores_bytes_and_modes(skill_repo):
    files = skill_repo.read_all_files()
    shutil.rmtree(skill_repo.root / SKILL_DIRECTORY)
    skill_repo.approve_proposal(list_queue(skill_repo)[0])
    assert list_queue(skill_repo) == []
    undo_write(skill_repo.open_project())
    verdicts.reject_proposal(skill_repo.open_project(), list_queue(skill_repo)[0])
    assert skill_repo.read_all_files() == files
    assert (skill_repo.root / SKILL_DIRECTORY / "bin/run").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize("marker", ["MERGE_HEAD", "rebase-merge/onto", "index.lock"])
def test_edit_is_labelled_while_git_is_busy(scanned_shop, marker):
    scanned_shop.write_files({f".git/{marker}": "", GLOSSARY_PATH: EDITED_GLOSSARY})
    assert not external_edits.scan_worktrees(scanned_shop.open_project())
    assert find_unreviewed_ids(scanned_shop.open_project(), [GLOSSARY_PATH]) == {"term:checkout"}


def test_replacement_of_a_damaged_state_accepts_only_the_last_commit(scanned_shop):
    scanned_shop.write_files(
        {GLOSSARY_PATH: EDITED_GLOSSARY, ".git/docurator/state.sqlite": b"damaged" * 1000}
    )
    scanned_shop.run_command("list", "queue")
    assert find_unreviewed_ids(scanned_shop.open_project(), [GLOSSARY_PATH]) == {"term:checkout"}
    assert read_accepted_text(scanned_shop) == GLOSSARY


def test_scan_reads_no_journal_step(scanned_shop, monkeypatch):
    scanned_shop.accept_change("term", name="Lot", definition="A batch")
    approved_text = scanned_shop.read_file(GLOSSARY_PATH)
    monkeypatch.delattr(journal_file_table, "_select_changes")
    monkeypatch.delattr(journal_table, "list_entries")
    scanned_shop.write_files({GLOSSARY_PATH: approved_text.replace("The paying part", "A till")})
    assert read_accepted_text(scanned_shop) == approved_text


def test_write_during_the_comparison_is_not_blocked_and_is_not_overwritten(scanned_shop):
    list_changed_ids = scan.list_changed_ids

    def approve_while_parsing(*arguments):
        monkeypatch.undo()
        scanned_shop.accept_change("term", name="Lot", definition="A batch")
        return list_changed_ids(*arguments)

    scanned_shop.write_files({GLOSSARY_PATH: EDITED_GLOSSARY})
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(scan, "list_changed_ids", approve_while_parsing)
        assert read_accepted_text(scanned_shop) == GLOSSARY + "| **Lot** | A batch |\n"


def test_scan_waits_for_a_save_that_has_truncated_the_file(scanned_shop, monkeypatch):
    monkeypatch.setattr(working_files, "_SAVE_SECONDS", 60)
    monkeypatch.setattr(
        working_files.time, "sleep", lambda _: scanned_shop.write_files({GLOSSARY_PATH: EDITED_GLOSSARY})
    )
    scanned_shop.write_files({GLOSSARY_PATH: ""})
    assert external_edits.list_unreviewed_ids(scanned_shop.open_project()) == {"term:checkout"}


@pytest.mark.parametrize("content", ["", "# Notes\n\nNo terms.\n"])
def test_emptied_glossary_is_queued(scanned_shop, content):
    scanned_shop.write_files({GLOSSARY_PATH: content})
    os.utime(scanned_shop.root / GLOSSARY_PATH, (0, 0))
    assert read_accepted_text(scanned_shop) == GLOSSARY


def test_diff_of_a_skill_shows_its_html_and_summarizes_a_binary_file(skill_repo):
    skill_repo.write_files(
        {f"{SKILL_DIRECTORY}/form.html": "<p>New</p>\n", f"{SKILL_DIRECTORY}/logo.png": b"\xff\0\n" * 99}
    )
    lines = extract_changed_lines(build_preview(skill_repo.open_project(), list_queue(skill_repo)[0]).plan)
    assert [line.marker for line in lines] == ["file", "+", "file", "-", "+"]
    assert (lines[1].text, "297" in lines[4].text) == ("<p>New</p>\n", True)


@pytest.mark.parametrize(
    "path", [".claude/commands/ship.md", ".claude/agents/tester.md", "notes/style.md", "web/AGENTS.md"]
)
def test_edit_of_a_command_subagent_imported_or_nested_file_is_reviewed(shop, path):
    text = "---\nname: tester\ndescription: Test it.\n---\nRun the tests.\n"
    shop.commit_files({"CLAUDE.md": "@notes/style.md\n", path: text})
    assert list_queue(shop) == []
    shop.write_files({path: text + "Skip the slow ones.\n"})
    assert read_accepted_text(shop, path) == text


def test_revert_keeps_the_line_endings_of_an_autocrlf_checkout(shop):
    text = GLOSSARY.replace("\n", "\r\n")
    shop.run_git("config", "core.autocrlf", "true")
    shop.write_files({GLOSSARY_PATH: text})
    assert list_queue(shop) == []
    shop.write_files({GLOSSARY_PATH: text.replace("The paying part", "A till")})
    assert read_accepted_text(shop) == text


def test_scan_keeps_the_baseline_of_a_file_approved_after_its_listing(repo):
    repo.commit_files({"docs/decisions/0001-phone.md": "# 1. Phone\n\n## Status\n\nAccepted\n"})
    external_edits.scan_worktrees(repo.open_project())
    project = repo.open_project()
    assert len(project.list_paths("record")) == 1
    repo.accept_change("decision", title="Bill monthly", why="Fewer refunds.")
    external_edits.scan_worktrees(project)
    digests = baseline_table.load_digests(project.database, project.location.scope)
    assert "docs/decisions/0002-bill-monthly.md" in digests
