import errno
import json

import pytest

from docurator.store.review import external_edits, queue
from docurator.store.storage import outbox
from tests.support import Repo


@pytest.fixture
def propose_in_sandbox(monkeypatch):
    """Return a function that proposes a change from `api/`, the only writable directory."""
    write_file = outbox.write_internal_file

    def write_in_subdirectory(location, path, data):
        if "/api/" not in path:
            raise OSError(errno.EROFS, "Read-only file system")
        write_file(location, path, data)

    def propose_change(repo, kind, **fields):
        repo.commit_files({"api/server.py": ""})
        with monkeypatch.context() as patch:
            patch.chdir(repo.root / "api")
            patch.setattr(outbox, "write_internal_file", write_in_subdirectory)
            return repo.propose_change(kind, **fields)

    return propose_change


def scan_queue(repo):
    project = repo.open_project()
    external_edits.scan_worktrees(project)
    return queue.list_pending_proposals(project)


def test_hook_collects_the_outbox_of_its_directory(shop, propose_in_sandbox):
    proposal = propose_in_sandbox(shop, "rule", title="Money", text="Store cents.", path="AGENTS.md")
    assert shop.run_git("status", "--porcelain") == ""
    payload = {"hook_event_name": "PreToolUse", "cwd": str(shop.root / "api")}
    shop.run_command("hook", "codex", stdin=json.dumps(payload))
    assert queue.list_pending_proposals(shop.open_project()) == [proposal]
    assert not (shop.root / "api/.docurator").exists()


def test_scan_collects_a_proposal_that_release_0_1_left_in_a_worktree(shop, tmp_path, propose_in_sandbox):
    shop.run_git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    worktree = Repo(tmp_path / "side")
    propose_in_sandbox(worktree, "rule", title="Money", text="Store cents.", path="AGENTS.md")
    (message_path,) = worktree.root.glob("api/.docurator/outbox/*.json")
    body = json.loads(message_path.read_text())["body"] | {"worktree": "", "branch": ""}
    message_path.write_text(json.dumps({"format": 1, "topic": "proposal", "body": body}))
    (proposal,) = scan_queue(shop)
    assert (proposal.worktree, proposal.branch) == ("side", "side")
    assert proposal.change.fields["path"] == "api/AGENTS.md"


def test_outbox_of_a_nested_project_is_not_collected(shop, propose_in_sandbox):
    propose_in_sandbox(shop, "term", name="Till", definition="Where one pays.")
    shop.write_files({"api/docurator.toml": ""})
    assert scan_queue(shop) == []
    assert len(list(shop.root.glob("api/.docurator/outbox/*.json"))) == 1
