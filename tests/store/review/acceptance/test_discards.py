import json

import pytest

from docurator.store.review import journal
from docurator.store.review.external_edits import filter_approvals_in_force
from tests.store.review.acceptance.support import GLOSSARY_PATH, list_queue, list_titles
from tests.support import GLOSSARY

CHANGES = {
    "addition": ("term", {"name": "Lot", "definition": "A batch"}),
    "change": ("term", {"name": "Cart", "definition": "A basket"}),
    "removal": ("edit", {"path": GLOSSARY_PATH, "content": GLOSSARY.partition("\n## Work")[0]}),
}


@pytest.mark.parametrize("git_command", ["restore .", "reset -q --hard"])
@pytest.mark.parametrize(("kind", "fields"), CHANGES.values(), ids=CHANGES)
def test_discarded_approval_is_offered_again(scanned_shop, git_command, kind, fields):
    proposal = scanned_shop.propose_change(kind, **fields)
    scanned_shop.approve_proposal(proposal)
    approved_text = scanned_shop.read_file(GLOSSARY_PATH)
    scanned_shop.run_git(*git_command.split())
    (item,) = list_queue(scanned_shop)
    assert (item.id, journal.list_entries(scanned_shop.open_project())[0].undone) == (proposal.id, True)
    scanned_shop.approve_proposal(item)
    assert (scanned_shop.read_file(GLOSSARY_PATH), list_queue(scanned_shop)) == (approved_text, [])


def test_only_the_uncommitted_approvals_are_offered_again(scanned_shop):
    scanned_shop.accept_change("term", name="Lot", definition="A batch")
    scanned_shop.commit_files()
    scanned_shop.accept_change("term", name="Crate", definition="A box")
    scanned_shop.accept_change("term", name="Crate", definition="A large box")
    scanned_shop.run_git("restore", ".")
    scanned_shop.accept_change("term", name="Pallet", definition="A platform")  # before any scan
    assert list_titles(scanned_shop) == ["Crate", "Crate"]


@pytest.mark.parametrize("is_git_busy", [False, True])
@pytest.mark.parametrize("is_discarded", [False, True])
def test_hook_reports_only_an_approval_that_is_in_force(scanned_shop, is_discarded, is_git_busy):
    def run_hook():
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": "Continue"}
        return scanned_shop.run_command("hook", "claude", stdin=json.dumps(payload)).stdout

    run_hook()
    proposal = scanned_shop.propose_change("term", name="Lot", definition="A batch")
    scanned_shop.approve_proposal(proposal)
    if is_discarded:
        scanned_shop.run_git("restore", ".")
    if is_git_busy:
        scanned_shop.write_files({".git/index.lock": ""})
    assert (proposal.id in run_hook()) != is_discarded


@pytest.mark.parametrize(
    ("git_commands", "titles"),
    [
        (["restore ."], ["docs/guide.md"]),
        (["stash"], []),
        (["commit -qam edit", "switch -q --detach HEAD~1"], []),
    ],
)
def test_discarded_approval_of_an_unreviewed_document_is_offered_again(scanned_shop, git_commands, titles):
    scanned_shop.commit_files({"docs/guide.md": "# Guide\n"})
    scanned_shop.accept_change("edit", path="docs/guide.md", content="# Guide\n\nApproved.\n")
    scanned_shop.write_files({"docs/guide.md": "# Guide\n\nReworded freely.\n"})
    assert list_queue(scanned_shop) == []
    for command in git_commands:
        scanned_shop.run_git(*command.split())
    assert list_titles(scanned_shop) == titles


def test_approval_whose_new_file_was_cleaned_is_not_in_force(scanned_shop):
    proposal = scanned_shop.propose_change("decision", title="Prices are in cents", why="Rounding")
    scanned_shop.approve_proposal(proposal)
    assert filter_approvals_in_force(scanned_shop.open_project(), [proposal.id]) == {proposal.id}
    scanned_shop.run_git("clean", "-fdq")
    assert filter_approvals_in_force(scanned_shop.open_project(), [proposal.id]) == set()
    assert [item.change.kind for item in list_queue(scanned_shop)] == ["outside"]


def test_stash_of_a_later_approval_does_not_hide_an_overwritten_one(scanned_shop):
    scanned_shop.accept_change("term", name="Cart", definition="A basket")
    scanned_shop.accept_change("term", name="Lot", definition="A batch")
    scanned_shop.write_files(
        {GLOSSARY_PATH: scanned_shop.read_file(GLOSSARY_PATH).replace("A basket", "A bag")}
    )
    scanned_shop.run_git("stash")
    assert list_titles(scanned_shop) == ["Cart"]


@pytest.mark.parametrize(
    ("git_commands", "is_lost"),
    [
        (["stash drop"], True),
        (["stash pop"], False),
        (["stash apply", "add -A", "commit -qm edit", "switch -q --detach HEAD~1", "stash drop"], False),
        (["worktree add -q ../other", "-C ../other stash pop"], False),
    ],
)
@pytest.mark.parametrize(
    ("kind", "fields"), [CHANGES["change"], ("decision", {"title": "Prices are in cents", "why": "Rounding"})]
)
def test_stashed_approval_is_offered_again_only_if_it_is_lost(
    scanned_shop, kind, fields, git_commands, is_lost
):
    proposal = scanned_shop.propose_change(kind, **fields)
    scanned_shop.approve_proposal(proposal)
    scanned_shop.run_git("stash", "-u")
    assert list_queue(scanned_shop) == []
    for command in git_commands:
        scanned_shop.run_git(*command.split())
    assert [item.id for item in list_queue(scanned_shop)] == [proposal.id] * is_lost


def test_dropping_a_stash_does_not_offer_an_approval_that_was_replaced(scanned_shop):
    scanned_shop.accept_change("term", name="Cart", definition="A basket")
    scanned_shop.run_git("stash")
    assert list_queue(scanned_shop) == []
    scanned_shop.run_git("stash", "apply")
    scanned_shop.accept_change("term", name="Cart", definition="A bag")
    scanned_shop.run_git("stash", "drop")
    assert list_queue(scanned_shop) == []
