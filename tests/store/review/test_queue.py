import json

import pytest

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.review import queue, validation, verdicts
from docurator.store.review.preview import build_preview, draft_amendment
from docurator.store.review.undo import undo_write
from docurator.store.storage import outbox
from tests.support import GLOSSARY, RULES, Repo

GLOSSARY_PATH = "docs/glossary.md"


def capture_error(action, *arguments, **options):
    with pytest.raises(DocuratorError) as exception_info:
        action(*arguments, **options)
    return exception_info.value


def list_validated_proposals(repo):
    return validation.validate_pending_proposals(repo.open_project())


def test_proposing_changes_no_file_and_leaves_git_clean(shop):
    before = shop.read_all_files()
    proposal = queue.propose_change(
        shop.open_project(), "term", {"name": "Lot", "definition": "One picking."}, "codex", "a lot", "roles"
    ).proposal
    assert shop.read_all_files() == before
    assert shop.run_git("status", "--porcelain") == ""
    assert (proposal.origin, proposal.branch, proposal.wording, proposal.impact) == (
        "codex",
        "main",
        "a lot",
        "roles",
    )
    assert queue.list_pending_proposals(shop.open_project()) == [proposal]


def test_approval_adds_one_row_and_undo_restores_the_bytes(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    assert shop.approve_proposal(proposal) == "Add term: Lot"
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY + "| **Lot** | One picking |\n"
    assert list_validated_proposals(shop) == []
    assert undo_write(shop.open_project()).label == "Add term: Lot"
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY
    assert [item.proposal.id for item in list_validated_proposals(shop)] == [proposal.id]
    assert capture_error(undo_write, shop.open_project()).code == "NOTHING_TO_UNDO"


def test_sequential_approvals_preserve_earlier_approvals(shop):
    proposals = [
        shop.propose_change("term", name=name, definition=f"About {name}")
        for name in ("Lot", "Batch", "Crate")
    ]
    for proposal in proposals:
        shop.approve_proposal(proposal)
    assert [term.name for term in shop.open_project().list_terms()][-3:] == ["Lot", "Batch", "Crate"]


def test_duplicate_is_merged_into_the_pending_proposal(shop):
    first_proposal = shop.propose_change("term", name="Lot", definition="One picking.")
    duplicate = queue.propose_change(
        shop.open_project(), "term", {"name": "lot", "definition": "One  picking"}, "other"
    )
    assert (duplicate.proposal.id, duplicate.is_duplicate, duplicate.proposal.repeats) == (
        first_proposal.id,
        True,
        1,
    )
    assert len(list_validated_proposals(shop)) == 1


def test_duplicate_of_a_rejected_proposal_fails_with_the_reason(shop):
    verdicts.reject_proposal(
        shop.open_project(), shop.propose_change("term", name="Lot", definition="One picking."), "Too vague"
    )
    error = capture_error(shop.propose_change, "term", name="Lot", definition="One picking.")
    assert (error.code, "Too vague" in error.message) == ("ALREADY_REJECTED", True)
    undo_write(shop.open_project())
    assert len(list_validated_proposals(shop)) == 1


def test_changed_entry_is_a_conflict_until_the_user_confirms(shop):
    proposal = shop.propose_change("term", name="Cart", definition="A basket")
    shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("What is picked", "All that is picked")})
    base_text, current_text = list_validated_proposals(shop)[0].conflict
    assert "What is picked" in base_text and "All that is picked" in current_text
    assert capture_error(shop.approve_proposal, proposal).code == "CONFLICT"
    shop.approve_proposal(proposal, confirmed_codes={"CONFLICT"})
    assert "| **Cart** | A basket |" in shop.read_file(GLOSSARY_PATH)


def test_approval_fails_when_the_diff_differs_from_the_preview(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    preview = build_preview(shop.open_project(), proposal)
    shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("**", "")})
    assert capture_error(verdicts.approve_proposal, shop.open_project(), preview).code == "DIFF_CHANGED"
    shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("# Glossary", "# Words\n\nAn intro.")})
    verdicts.approve_proposal(shop.open_project(), preview)
    assert shop.read_file(GLOSSARY_PATH).startswith("# Words") and "**Lot**" in shop.read_file(GLOSSARY_PATH)


def test_the_reviewer_can_edit_and_move_a_term(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    project = shop.open_project()
    amendment = draft_amendment(
        project, proposal, {"name": "Lot", "definition": "One garden", "section": "Shop"}
    )
    verdicts.approve_proposal(project, build_preview(project, proposal, amendment))
    assert "| **Checkout** | The paying part |\n| **Lot** | One garden |\n" in shop.read_file(GLOSSARY_PATH)


@pytest.mark.parametrize(
    ("definition", "expected_phrase"),
    [
        ("The batch that failed today", "transient state"),
        ("The import that is still running", "transient state"),
        ("See [a](GONE.md), [b](../AGENTS.md), [c](AGENTS.md)", "link to GONE.md is broken"),
        ("Use ghp_" + "a1B2c3D4e5F6" * 3, "credential"),
    ],
)
def test_temporal_words_dead_links_and_credentials_produce_warnings(shop, definition, expected_phrase):
    shop.propose_change("term", name="Lot", definition=definition)
    assert [expected_phrase in warning for warning in list_validated_proposals(shop)[0].warnings] == [True]


@pytest.mark.parametrize("definition", ["A machine running an agent", "A long-running job"])
def test_running_as_a_modifier_produces_no_warning(shop, definition):
    shop.propose_change("term", name="Host", definition=definition)
    assert not list_validated_proposals(shop)[0].warnings


def test_edit_is_merged_with_other_edits_and_preserves_line_endings(shop):
    shop.write_files({"AGENTS.md": "\ufeff" + RULES.replace("\n", "\r\n")})
    proposal = shop.propose_change("edit", path="AGENTS.md", content=RULES.replace("the tests", "every test"))
    later_content = "\ufeff" + (RULES + "- Round once.\n").replace("\n", "\r\n")
    shop.write_files({"AGENTS.md": later_content})
    shop.approve_proposal(proposal)
    assert shop.read_file("AGENTS.md") == later_content.replace("the tests", "every test")


def test_conflicting_edit_of_the_same_line_reports_both_texts(shop):
    shop.propose_change("edit", path="AGENTS.md", content=RULES.replace("the tests", "every test"))
    shop.write_files({"AGENTS.md": RULES.replace("the tests", "no tests")})
    assert list_validated_proposals(shop)[0].conflict == ("- Run the tests.\n", "- Run no tests.\n")


def test_undo_preserves_unrelated_later_edits_and_fails_on_overlapping_edits(shop):
    shop.accept_change("term", name="Cart", definition="A basket")
    approved = shop.read_file(GLOSSARY_PATH)
    shop.write_files({GLOSSARY_PATH: approved.replace("A basket", "A trolley")})
    assert capture_error(undo_write, shop.open_project()).code == "EDITED_SINCE"
    assert "A trolley" in shop.read_file(GLOSSARY_PATH)
    shop.write_files({GLOSSARY_PATH: approved.replace("The paying part", "Paying")})
    undo_write(shop.open_project())
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("The paying part", "Paying")


def test_approval_on_another_branch_requires_confirmation(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    shop.run_git("switch", "-qc", "other")
    assert capture_error(shop.approve_proposal, proposal).code == "OTHER_BRANCH"
    shop.approve_proposal(proposal, confirmed_codes={"OTHER_BRANCH"})
    assert "Lot" in shop.read_file(GLOSSARY_PATH)


def test_nothing_is_written_during_a_merge(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    shop.run_git("switch", "-qc", "other")
    shop.commit_files({"other.txt": "x"})
    shop.run_git("switch", "-q", "main")
    shop.run_git("merge", "--no-ff", "--no-commit", "other")
    assert capture_error(shop.approve_proposal, proposal).code == "GIT_BUSY"
    assert (shop.read_file(GLOSSARY_PATH), len(list_validated_proposals(shop))) == (GLOSSARY, 1)


@pytest.fixture
def feature_worktree(shop, tmp_path):
    shop.run_git("worktree", "add", "-q", "-b", "feature", str(tmp_path / "feature"))
    return Repo(tmp_path / "feature")


def test_approval_writes_to_the_worktree_that_proposed(shop, feature_worktree):
    feature_worktree.propose_change("term", name="Lot", definition="One picking")
    (item,) = list_validated_proposals(shop)
    assert item.proposal.branch == "feature"
    shop.approve_proposal(item.proposal)
    assert ("Lot" in feature_worktree.read_file(GLOSSARY_PATH), shop.read_file(GLOSSARY_PATH)) == (
        True,
        GLOSSARY,
    )
    undo_write(shop.open_project())
    assert feature_worktree.read_file(GLOSSARY_PATH) == GLOSSARY


@pytest.mark.parametrize("worktree_state", ["removed", "merged"])
def test_removed_or_merged_worktree_falls_back_to_the_current_worktree(
    shop, feature_worktree, worktree_state
):
    proposal = feature_worktree.propose_change("term", name="Lot", definition="One picking")
    feature_worktree.commit_files({"work.txt": "done"})
    shop.run_git(
        *(
            ("merge", "feature")
            if worktree_state == "merged"
            else ("worktree", "remove", str(feature_worktree.root))
        )
    )
    assert capture_error(shop.approve_proposal, proposal).code == "WORKTREE_GONE"
    shop.approve_proposal(proposal, confirmed_codes={"WORKTREE_GONE"})
    assert "Lot" in shop.read_file(GLOSSARY_PATH)


def test_approval_lost_with_its_worktree_is_requeued(shop, feature_worktree):
    assert shop.list_entries("queue") == []
    feature_worktree.accept_change("term", name="Kept", definition="Committed in time")
    feature_worktree.commit_files()
    feature_worktree.accept_change("term", name="Lot", definition="One picking")
    shop.run_git("worktree", "remove", "--force", str(feature_worktree.root))
    (item,) = shop.list_entries("queue")
    assert (item["title"], "went with its worktree" in item["warnings"][0]) == ("Lot", True)
    verdicts.reject_proposal(shop.open_project(), queue.find_proposal(shop.open_project(), item["id"]))
    assert shop.list_entries("queue") == []


def test_each_root_of_a_monorepo_has_its_own_queue(repo):
    repo.commit_files(
        {
            f"{app}/{name}": text
            for app in "ab"
            for name, text in (("docurator.toml", ""), (GLOSSARY_PATH, GLOSSARY))
        }
    )
    first_project, second_project = Repo(repo.root / "a"), Repo(repo.root / "b")
    proposal = first_project.propose_change("term", name="Lot", definition="One picking")
    assert (len(list_validated_proposals(first_project)), len(list_validated_proposals(second_project))) == (
        1,
        0,
    )
    first_project.approve_proposal(proposal)
    assert ("Lot" in first_project.read_file(GLOSSARY_PATH), second_project.read_file(GLOSSARY_PATH)) == (
        True,
        GLOSSARY,
    )


def test_the_queue_survives_git_clean_and_a_move(shop, tmp_path):
    shop.propose_change("term", name="Lot", definition="One picking")
    shop.run_git("clean", "-fdxq")
    moved_repo = Repo(shop.root.rename(tmp_path / "elsewhere"))
    moved_repo.approve_proposal(list_validated_proposals(moved_repo)[0].proposal)
    assert "Lot" in moved_repo.read_file(GLOSSARY_PATH)


def test_proposing_works_when_the_state_cannot_be_written(shop):
    (shop.root / ".git" / "docurator").write_text("in the way")
    first_proposal = shop.propose_change("term", name="Lot", definition="One picking")
    assert shop.propose_change("term", name="Lot", definition="One picking").id == first_proposal.id
    assert shop.run_json("used", "Cart")["ok"]
    assert [item.proposal.id for item in list_validated_proposals(shop)] == [first_proposal.id]
    (shop.root / ".git" / "docurator").unlink()
    assert [(item.proposal.id, item.proposal.repeats) for item in list_validated_proposals(shop)] == [
        (first_proposal.id, 1)
    ]
    assert shop.list_entries("terms")[0]["frequency"] == 1
    assert outbox.list_messages(shop.open_project().location) == []


@pytest.mark.parametrize(
    "content", ['{"format": 1, "topic": "propo', "[]", json.dumps({"format": 1, "body": {"id": 3}})]
)
def test_corrupt_outbox_file_is_reported_and_preserved(shop, content):
    shop.write_files({".docurator/outbox/cut.json": content})
    (item,) = list_validated_proposals(shop)
    assert "cannot be read" in item.warnings[0]
    assert shop.read_file(".docurator/outbox/cut.json.damaged") == content
    assert capture_error(shop.approve_proposal, item.proposal).code == "INVALID_INPUT"
    verdicts.reject_proposal(shop.open_project(), item.proposal)
    assert list_validated_proposals(shop) == []


@pytest.mark.parametrize("path", ["../escape.md", ".git/hooks/note.md", "run.py"])
def test_forged_proposal_cannot_write_to_disallowed_paths(shop, path):
    fields = {"path": path, "content": "x"}
    body = {
        "id": "p-forged",
        "kind": "edit",
        "action": "create",
        "title": "AGENTS.md",
        "fields": fields,
        "created_at": 1,
        "branch": "main",
    }
    outbox.send_message(shop.open_project().location, "proposal", body)
    assert capture_error(shop.approve_proposal, list_validated_proposals(shop)[0].proposal).code in (
        "OUTSIDE_PROJECT",
        "NOT_WRITABLE",
    )
    assert not (shop.root / path).exists()


def test_proposal_size_and_queue_length_limits_are_enforced(shop, monkeypatch):
    assert (
        capture_error(shop.propose_change, "term", name="Lot", definition="x" * limits.PROPOSAL_BYTES).code
        == "TOO_LARGE"
    )
    monkeypatch.setattr(limits, "QUEUE_LENGTH", 1)
    first_proposal = shop.propose_change("term", name="Lot", definition="One picking")
    assert capture_error(shop.propose_change, "term", name="Crate", definition="A box").code == "QUEUE_FULL"
    assert shop.propose_change("term", name="Lot", definition="One picking").id == first_proposal.id
