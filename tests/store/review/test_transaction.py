import os
import sqlite3
import stat
import sys

import pytest

from docurator.store.core.changes import FileChange
from docurator.store.core.errors import DocuratorError
from docurator.store.review import queue
from docurator.store.review.effects import Authored
from docurator.store.review.transaction import commit_plan
from docurator.store.workspace import atomic
from tests.support import GLOSSARY, RULES


def commit_texts(repo, **texts):
    project = repo.open_project()
    paths = {name.replace("_", "/") + ".md": text for name, text in texts.items()}
    return commit_plan(
        project,
        "Test",
        lambda: [FileChange(path, project.read_bytes(path), text.encode()) for path, text in paths.items()],
        Authored(),
    )


def test_write_preserves_file_mode_and_symlink(shop):
    (shop.root / "AGENTS.md").chmod(0o640)
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit_texts(shop, CLAUDE="new\n")
    assert (shop.root / "CLAUDE.md").is_symlink()
    assert (shop.read_file("AGENTS.md"), stat.S_IMODE((shop.root / "AGENTS.md").stat().st_mode)) == (
        "new\n",
        0o640,
    )


@pytest.mark.parametrize("target", ["../outside.md", "run.py", ".git/config"])
def test_symlink_to_a_non_document_is_rejected(shop, target):
    shop.write_files({"../outside.md": "theirs", "run.py": "theirs"})
    before = shop.read_file(target)
    (shop.root / "CLAUDE.md").symlink_to(target)
    with pytest.raises(DocuratorError, match=r"outside the project|not a memory document|not a place"):
        commit_texts(shop, CLAUDE="new\n")
    assert shop.read_file(target) == before


def test_a_read_only_file_leaves_the_proposal_pending(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    (shop.root / "docs/glossary.md").chmod(0o444)
    with pytest.raises(DocuratorError, match=r"docs/glossary\.md is read-only"):
        shop.approve_proposal(proposal)
    assert (shop.read_file("docs/glossary.md"), queue.list_pending_proposals(shop.open_project())) == (
        GLOSSARY,
        [proposal],
    )


def test_concurrent_save_after_planning_is_preserved_and_other_files_roll_back(shop):
    project, before = shop.open_project(), shop.read_all_files()

    def make_plan():
        plan = [
            FileChange(path, project.read_bytes(path), b"ours\n") for path in ("docs/new.md", "AGENTS.md")
        ]
        shop.write_files({"AGENTS.md": "saved in an editor\n"})
        return plan

    with pytest.raises(DocuratorError, match="modified by another process"):
        commit_plan(project, "Test", make_plan, Authored())
    assert shop.read_all_files() == before | {"AGENTS.md": b"saved in an editor\n"}


@pytest.mark.parametrize("save_method", ["in place", "by rename"])
def test_concurrent_save_during_the_swap_is_preserved(shop, monkeypatch, save_method):
    original_swap, pending_saves = atomic._swap_files, ["saved in an editor\n"]

    def save_then_swap(staged_path, target_path):
        if pending_saves and target_path.endswith("AGENTS.md"):
            shop.write_files(
                {"AGENTS.md" if save_method == "in place" else "saving.tmp": pending_saves.pop()}
            )
            if save_method == "by rename":
                os.replace(shop.root / "saving.tmp", target_path)
        return original_swap(staged_path, target_path)

    monkeypatch.setattr(atomic, "_swap_files", save_then_swap)
    before = shop.read_all_files()
    with pytest.raises(DocuratorError, match="modified by another process"):
        commit_texts(shop, AGENTS="ours\n")
    assert shop.read_all_files() == before | {"AGENTS.md": b"saved in an editor\n"}


def test_journal_failure_rolls_back_the_files(shop):
    def raise_conflict(database, _):
        raise DocuratorError("STATE_CONFLICT", "no")

    with pytest.raises(DocuratorError):
        commit_plan(
            shop.open_project(),
            "Test",
            lambda: [FileChange("AGENTS.md", RULES.encode(), b"x")],
            Authored(),
            on_commit=raise_conflict,
        )
    assert shop.read_file("AGENTS.md") == RULES


def test_corrupt_database_is_renamed_and_reported(shop):
    shop.propose_change("term", name="Lot", definition="One picking")
    database_path = shop.root / ".git/docurator/state.sqlite"
    database_path.write_bytes(b"not a database " * 100)
    assert shop.run_json("list", "queue")["error"]["code"] == "STATE_DAMAGED"
    (renamed_path,) = database_path.parent.glob("state.damaged-*")
    assert renamed_path.read_bytes() == b"not a database " * 100
    assert str(renamed_path) in shop.run_json("list", "queue")["warnings"][0]


def test_database_from_a_newer_version_is_rejected_unmodified(shop):
    shop.propose_change("term", name="Lot", definition="One picking")
    database_path = shop.root / ".git/docurator/state.sqlite"
    with sqlite3.connect(database_path) as database:
        database.execute("PRAGMA user_version = 99")
    before = database_path.read_bytes()
    for arguments in (("list", "queue"), ("propose", "term", "Crate", "--definition", "A box"), ("undo",)):
        assert shop.run_json(*arguments, interactive=True)["error"]["code"] == "STATE_NEWER"
    assert database_path.read_bytes() == before


def test_python_without_zstd_is_reported_before_any_write(shop, monkeypatch):
    proposal = shop.propose_change("term", name="Lot", definition="A batch")
    monkeypatch.setitem(sys.modules, "_zstd", None)
    inode = (shop.root / "docs/glossary.md").stat().st_ino
    with pytest.raises(DocuratorError) as raised:
        shop.approve_proposal(proposal)
    assert (raised.value.code, (shop.root / "docs/glossary.md").stat().st_ino) == (
        "PYTHON_UNSUPPORTED",
        inode,
    )
