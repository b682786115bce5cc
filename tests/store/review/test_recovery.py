import json
import os
import shutil

import pytest

from docurator.store.core.changes import FileChange
from docurator.store.review import transaction
from docurator.store.review.effects import Authored
from docurator.store.review.recovery_record import list_record_diagnostics
from docurator.store.workspace import atomic
from tests.support import Repo

SOURCE, SHORTENED, MOVED = b"title\n\nkept\n\nmoved\n", b"title\n\nkept\n", b"moved\n"
MOVE_PLAN = [FileChange("archive.md", None, MOVED), FileChange("source.md", SOURCE, SHORTENED)]


class Crash(BaseException):
    pass


@pytest.fixture
def crash_write(shop, monkeypatch):
    """Return a function that interrupts a write after `replaced_count` files, with no rollback."""
    shop.commit_files({"source.md": SOURCE})

    def run_write(replaced_count, plan=MOVE_PLAN):
        replace_file, calls = atomic.replace_if_unchanged, []

        def raise_crash(*arguments):
            raise Crash

        def replace_until_crash(*arguments):
            calls.append(arguments)
            return (replace_file if len(calls) <= replaced_count else raise_crash)(*arguments)

        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(atomic, "replace_if_unchanged", replace_until_crash)
            patch.setattr(transaction.journal_table, "record_write", raise_crash)
            patch.setattr(transaction, "recover_write", lambda *arguments: None)
            transaction.commit_plan(shop.open_project(), "Move", lambda: plan, Authored())

    return run_write


def list_codes(repo):
    return [diagnostic.code for diagnostic in list_record_diagnostics(repo.open_project().location)]


@pytest.mark.parametrize("replaced_count", [0, 1, 2])
def test_rollback_keeps_a_later_edit_and_restores_the_moved_text(shop, crash_write, replaced_count):
    expected_files = shop.read_all_files() | {"source.md": SOURCE.replace(b"title", b"edited")}
    crash_write(replaced_count)
    shop.write_files({"source.md": shop.read_file("source.md").replace("title", "edited")})
    assert list_codes(shop) == []
    assert shop.read_all_files() == expected_files


def test_conflicting_edit_of_an_unwritten_file_does_not_prevent_rollback(shop, crash_write):
    expected_files = shop.read_all_files() | {"source.md": b"rewritten\n"}
    crash_write(1)
    shop.write_files({"source.md": "rewritten\n"})
    assert (list_codes(shop), shop.read_all_files()) == ([], expected_files)


@pytest.mark.parametrize("replaced_count", [1, 2])
def test_write_is_completed_and_reported_if_one_file_cannot_be_rolled_back(shop, crash_write, replaced_count):
    expected_files = shop.read_all_files() | {"archive.md": MOVED + b"note\n", "source.md": SHORTENED}
    crash_write(replaced_count)
    shop.write_files({"archive.md": MOVED + b"note\n"})
    assert (list_codes(shop), shop.read_all_files()) == (["WRITE_INTERRUPTED"], expected_files)


def test_rollback_restores_modes_and_links(shop, crash_write):
    (shop.root / "source.md").chmod(0o700)
    (shop.root / "link.md").symlink_to("source.md")
    crash_write(2, [FileChange("link.md", SOURCE, None), FileChange("source.md", SOURCE, None)])
    assert not os.path.lexists(shop.root / "link.md")
    assert (shop.root / ".docurator/unfinished.json").stat().st_mode & 0o777 == 0o600
    shop.open_project()
    assert (os.readlink(shop.root / "link.md"), shop.read_file("link.md")) == ("source.md", SOURCE.decode())
    assert (shop.root / "source.md").stat().st_mode & 0o777 == 0o700


def test_partial_write_of_a_hard_linked_file_is_rolled_back(shop, crash_write, monkeypatch):
    def write_part(target_path, staged_path, expected):
        with open(target_path, "r+b") as file:
            file.write(b"new")
        raise Crash

    os.link(shop.root / "source.md", shop.root / "other.md")
    expected_files = shop.read_all_files()
    with monkeypatch.context() as patch:
        patch.setattr(atomic, "overwrite_if_unchanged", write_part)
        crash_write(0, [FileChange("source.md", SOURCE, b"new content\n")])
    assert (list_codes(shop), shop.read_all_files()) == ([], expected_files)
    assert (shop.root / "source.md").stat().st_nlink == 2


def test_copied_record_is_ignored_and_reported(shop, crash_write, tmp_path):
    crash_write(2)
    copy = Repo(shutil.copytree(shop.root, tmp_path / "copy"))
    expected_files = copy.read_all_files()
    assert (list_codes(copy), copy.read_all_files()) == (["RECORD_IGNORED"], expected_files)


@pytest.mark.parametrize("format_version", [1, 2])
def test_tracked_record_is_ignored_and_survives_a_write_and_its_recovery(shop, crash_write, format_version):
    shop.write_files({".docurator/lock": ""})
    record = {
        "format": format_version,
        "id": "a1",
        "lock": (shop.root / ".docurator/lock").stat().st_ino,
        "files": [["source.md", None, SOURCE.decode()]],
    }
    shop.write_files({".docurator/unfinished.json": json.dumps(record)})
    shop.run_git("add", "-f", ".docurator/unfinished.json")
    shop.run_git("commit", "-qm", "Add a record")
    crash_write(2)
    assert list_codes(shop) == ["RECORD_IGNORED"]
    assert shop.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "content", ["", "[]", '{"format": 2}', '{"format": 1, "id": "a", "files": [[1, 2]]}']
)
def test_invalid_record_is_reported(shop, content):
    shop.write_files({".docurator/lock": "", ".docurator/unfinished.json": content})
    assert list_codes(shop) == ["RECORD_IGNORED"]


@pytest.mark.parametrize("has_state", [False, True])
def test_untracked_format1_record_is_ignored_without_format1_state(shop, has_state):
    if has_state:
        shop.list_entries("queue")
    record = {"format": 1, "id": "a1", "files": [["AGENTS.md", None, shop.read_file("AGENTS.md")]]}
    shop.write_files({".docurator/lock": "", ".docurator/unfinished.json": json.dumps(record)})
    expected_files = shop.read_all_files()
    assert (list_codes(shop), shop.read_all_files()) == (["RECORD_IGNORED"], expected_files)
