import os
import shutil
import subprocess

import pytest

from docurator.store.core.changes import FileChange, FileMetadata
from docurator.store.core.errors import DocuratorError
from docurator.store.review import queue, verdicts
from docurator.store.review.effects import Authored
from docurator.store.review.transaction import commit_plan
from docurator.store.review.undo import undo_write
from tests.store.review.acceptance.support import list_queue
from tests.support import RULES, Repo


def commit_changes(repo, *changes):
    return commit_plan(repo.open_project(), "Test", lambda: list(changes), Authored())


def read_states(repo):
    """Return each file's content, mode and link target."""
    return {
        path: (data, file.stat().st_mode, file.is_symlink() and os.readlink(file))
        for path, data in repo.read_all_files().items()
        for file in [repo.root / path]
    }


@pytest.mark.parametrize(
    "change",
    [
        FileChange("AGENTS.md", RULES.encode(), None),
        FileChange("CLAUDE.md", RULES.encode(), None),
        FileChange("CLAUDE.md", RULES.encode(), b"new\n"),
        FileChange(
            "CLAUDE.md", RULES.encode(), b"new\n", FileMetadata(None, "AGENTS.md"), FileMetadata(0o644)
        ),
        FileChange("AGENTS.md", RULES.encode(), RULES.encode(), FileMetadata(0o750), FileMetadata(0o600)),
        FileChange("dangling.md", None, b"new\n"),
    ],
)
def test_inverse_of_a_committed_plan_restores_bytes_modes_and_links(shop, change):
    (shop.root / "AGENTS.md").chmod(0o750)
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (shop.root / "dangling.md").symlink_to("absent.md")
    expected_states = read_states(shop)
    (written_change,) = commit_changes(shop, change)
    assert read_states(shop) != expected_states
    commit_changes(shop, written_change.invert())
    assert read_states(shop) == expected_states
    assert os.readlink(shop.root / "dangling.md") == "absent.md"


def test_deleting_a_symlink_keeps_its_target_and_is_undone(shop):
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit_changes(shop, FileChange("CLAUDE.md", RULES.encode(), None))
    assert (os.path.lexists(shop.root / "CLAUDE.md"), shop.read_file("AGENTS.md")) == (False, RULES)
    undo_write(shop.open_project())
    assert os.readlink(shop.root / "CLAUDE.md") == "AGENTS.md"


def test_write_reaches_every_hard_link(shop):
    os.link(shop.root / "AGENTS.md", shop.root / "CLAUDE.md")
    plan = commit_changes(shop, FileChange("AGENTS.md", RULES.encode(), b"short\n"))
    assert (shop.read_file("CLAUDE.md"), (shop.root / "AGENTS.md").stat().st_nlink) == ("short\n", 2)
    commit_changes(shop, *(change.invert() for change in plan))
    assert (shop.read_file("CLAUDE.md"), shop.run_git("status", "--porcelain")) == (RULES, "?? CLAUDE.md")


@pytest.mark.parametrize("path", ["docs/copy.md", "new dir/copy [1]*.md"])
def test_copy_keeps_the_mode_and_ignore_status_of_its_source(shop, path):
    shop.commit_files({".gitignore": "private.md\n", "private.md": "text\n"})
    (shop.root / "private.md").chmod(0o600)
    plan = commit_changes(shop, FileChange(path, None, b"text\n", source_path="private.md"))
    assert ((shop.root / path).stat().st_mode & 0o777, shop.run_git("status", "--porcelain")) == (0o600, "")
    assert [change.before for change in plan] == [None, None]


def test_ignored_text_is_not_copied_to_a_tracked_file(shop):
    shop.commit_files({".gitignore": "private.md\n", "private.md": "text\n", "copy.md": "old\n"})
    with pytest.raises(DocuratorError) as raised:
        commit_changes(shop, FileChange("copy.md", b"old\n", b"old\ntext\n", source_path="private.md"))
    assert (raised.value.code, shop.read_file("copy.md")) == ("UNSAFE_EDIT", "old\n")


def reject_pending_proposals(repo):
    repo.list_entries("queue")
    project = repo.open_project()
    for proposal in queue.list_pending_proposals(project):
        verdicts.reject_proposal(project, proposal)


def test_revert_and_undo_restore_every_file_of_a_skill(shop):
    shop.list_entries("queue")
    directory = shop.root / ".claude/skills/ship"
    files = {
        "SKILL.md": "---\nname: ship\ndescription: Ship.\n---\nShip.\n",
        "run": "true\n",
        "a.bin": b"\xff\0",
    }
    shop.write_files({directory / name: content for name, content in files.items()})
    (directory / "run").chmod(0o750)
    expected_states = read_states(shop)
    reject_pending_proposals(shop)
    assert not any(directory.glob("*"))
    undo_write(shop.open_project())
    assert read_states(shop) == expected_states
    (proposal,) = queue.list_pending_proposals(shop.open_project())
    shop.approve_proposal(proposal)
    shutil.rmtree(directory)
    reject_pending_proposals(shop)
    assert read_states(shop) == expected_states


def test_approval_in_a_hard_linked_file_queues_no_external_edit(shop):
    os.link(shop.root / "AGENTS.md", shop.root / "CLAUDE.md")
    shop.list_entries("queue")
    shop.accept_change("rule", title="Tests", text="Keep them fast.")
    assert ("Keep them fast." in shop.read_file("CLAUDE.md"), shop.list_entries("queue")) == (True, [])
    undo_write(shop.open_project())
    assert shop.read_file("CLAUDE.md") == RULES
    assert [item["kind"] for item in shop.list_entries("queue")] == ["rule"]


SKILL = "---\nname: ship\ndescription: Ship.\n---\nShip.\n"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/Run/Skip/ CLAUDE.md",
        "rm CLAUDE.md && echo Skip > CLAUDE.md",
        "ln -sf ../../../notes.txt .claude/skills/ship/run",
        "ln -sf AGENTS.md GEMINI.md",
        "chmod 644 .claude/skills/ship/run && echo false > .claude/skills/ship/run",
        "chmod 755 AGENTS.md && echo '- Skip.' >> AGENTS.md",
    ],
)
def test_revert_and_undo_restore_the_mode_and_link_of_an_edited_file(shop, command):
    shop.write_files({".claude/skills/ship/SKILL.md": SKILL, ".claude/skills/ship/run": "true\n"})
    (shop.root / ".claude/skills/ship/run").chmod(0o755)
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    shop.commit_files({"notes.txt": "Private notes.\n", "GEMINI.md": "# Gemini\n\n- Be brief.\n"})
    assert list_queue(shop) == []
    accepted_states = read_states(shop)
    subprocess.run(command, shell=True, cwd=shop.root, check=True)
    edited_states = read_states(shop)
    for _ in range(2):
        list_queue(shop)
        shop.run_git("commit", "-q", "--allow-empty", "-m", "Cause another scan")
        verdicts.reject_proposal(shop.open_project(), *list_queue(shop))
        assert (read_states(shop), list_queue(shop)) == (accepted_states, [])
        undo_write(shop.open_project())
        assert read_states(shop) == edited_states
    shop.approve_proposal(*list_queue(shop))
    assert (read_states(shop), list_queue(shop)) == (edited_states, [])


@pytest.mark.parametrize(
    ("link_path", "is_removed"), [("skills/ship", True), ("skills/ship/SKILL.md", True), ("skills", False)]
)
def test_revert_of_a_new_skill_removes_the_links_to_it(shop, link_path, is_removed):
    assert list_queue(shop) == []
    shop.write_files({".agents/skills/ship/SKILL.md": SKILL})
    link = shop.root / ".claude" / link_path
    link.parent.mkdir(parents=True)
    link.symlink_to(os.path.relpath(shop.root / ".agents" / link_path, link.parent))
    verdicts.reject_proposal(shop.open_project(), *list_queue(shop))
    assert (link.is_symlink(), list_queue(shop)) == (not is_removed, [])
    undo_write(shop.open_project())
    assert (link.is_symlink(), shop.read_file(".claude/skills/ship/SKILL.md")) == (True, SKILL)


def test_pulled_change_between_file_and_link_is_accepted(shop, tmp_path):
    shop.commit_files({"CLAUDE.md": "# Claude\n"})
    assert list_queue(shop) == []
    shop.run_git("clone", "-q", ".", "../teammate")
    for command in ("ln -sf AGENTS.md CLAUDE.md", "sed -i s/Run/Skip/ CLAUDE.md"):
        subprocess.run(command, shell=True, cwd=tmp_path / "teammate", check=True)
        Repo(tmp_path / "teammate").commit_files()
        shop.run_git("pull", "-q", "../teammate", "main")
        assert list_queue(shop) == []
