"""Files that release 0.1.0 stored open whole. `tests/fixtures/format1/generate.py` wrote them."""

import tarfile
from pathlib import Path

import pytest

from tests.support import Repo

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "format1"
PENDING_TITLES = [
    "Undone",
    "Term pending",
    "Decision pending",
    "docs/pending.md",
    "Rule pending",
    "skill-pending",
    ".claude/rules/pending.md",
    "Outbox",
]


def extract_repository(archive_name, root):
    with tarfile.open(FIXTURE_DIRECTORY / archive_name) as archive:
        archive.extractall(root)
    return Repo(root)


@pytest.fixture
def released_repo(tmp_path):
    return extract_repository("project.tar.gz", tmp_path / "shop")


def test_queue_lists_stored_and_outbox_proposals(released_repo):
    items = released_repo.list_entries("queue")
    assert [item["title"] for item in items] == PENDING_TITLES
    assert {item["kind"] for item in items} == {"term", "decision", "edit", "rule", "skill", "outside"}
    assert not any(item["conflict"] for item in items)


def test_every_stored_proposal_can_be_approved(released_repo):
    for item in released_repo.list_entries("queue"):
        assert released_repo.run_json("approve", item["id"], interactive=True)["ok"]
    content = b"\n".join(released_repo.read_all_files().values()).decode()
    for text in ("A definition", "A reason", "Text", "A rule"):
        assert f"{text} that is pending." in content
    for text in ("Was undone.", "Steps, pending.", "An outside edit, pending.", "Not collected."):
        assert text in content
    assert released_repo.list_entries("queue") == []


def test_stored_journal_steps_are_undone_in_reverse_order(released_repo):
    for _ in range(14):
        assert released_repo.run_json("undo", interactive=True)["ok"]
    assert released_repo.run_json("undo", interactive=True)["error"]["code"] == "NOTHING_TO_UNDO"
    changed_paths = released_repo.run_git("diff", "--name-only").split()
    assert changed_paths == [
        *(f".claude/rules/{name}.md" for name in ("kept", "pending", "reverted")),
        "docs/STATE.md",
    ]
    assert released_repo.run_git("ls-files", "--others", "--exclude-standard") == ""
    titles = {item["title"] for item in released_repo.list_entries("queue")}
    assert {"Term approved", "Term rejected", ".claude/rules/kept.md", ".claude/rules/reverted.md"} <= titles


def test_stored_rejection_refuses_a_repeated_proposal(released_repo):
    result = released_repo.run_json(
        "propose", "term", "Term rejected", "--definition", "A definition that is rejected."
    )
    assert result["error"]["code"] == "ALREADY_REJECTED"
    assert "Not needed." in result["error"]["message"]


def test_stored_and_outbox_counts_are_reported(released_repo):
    released_repo.list_entries("queue")
    frequencies = {term["name"]: term["frequency"] for term in released_repo.list_entries("terms")}
    assert frequencies == {"Cart": 2, "Order": 1, "Term approved": 0}
    skills = {skill["name"]: skill for skill in released_repo.list_entries("skills")}
    assert (skills["deploy"]["frequency"], skills["deploy"]["last_verified"]) == (1, "2027-01-07")


def test_stored_baseline_suppresses_its_findings(released_repo):
    def count_link_findings():
        findings = released_repo.run_json("check")["result"]
        return sum(finding["rule"] in ("dead-link", "dead-anchor") for finding in findings)

    assert count_link_findings() == 0
    (released_repo.root / ".docurator-baseline.json").unlink()
    assert count_link_findings() == 3


def test_stored_unfinished_write_is_rolled_back(tmp_path):
    repo = extract_repository("unfinished.tar.gz", tmp_path / "shop")
    assert len(repo.run_git("status", "--porcelain").splitlines()) >= 2
    assert [item["title"] for item in repo.list_entries("queue")] == ["Sign-up is by email"]
    assert repo.run_git("status", "--porcelain") == ""
