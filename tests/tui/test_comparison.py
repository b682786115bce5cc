"""Related entries in the queue, and the dialog that compares a proposal with them."""

import pytest

from docurator.store.review import external_edits, queue
from tests.tui.driver import launch_app

RULES = "# Rules\n\n## Git\n\n- Commits are small. Never push with\n  `--force`. Sign them.\n- Use tabs.\n"
DECISION = "# 1. Invoices are stored in PostgreSQL\n\n## Status\n\nAccepted\n"


@pytest.fixture
def project(repo):
    glossary = "# Glossary\n\n## Basket\n\nWhat a customer has picked but not paid for.\n"
    repo.commit_files(
        {"AGENTS.md": RULES, "docs/adr/0001-invoices.md": DECISION, "docs/glossary.md": glossary}
    )
    external_edits.scan_worktrees(repo.open_project())
    return repo


def list_pending_ids(repo):
    return [proposal.id for proposal in queue.list_pending_proposals(repo.open_project())]


def propose_seats(repo):
    return [
        repo.propose_change("term", name=name, definition=definition).id
        for name, definition in [
            ("Seat", "One paid licence."),
            ("Van", "Delivers."),
            ("Seat", "A membership."),
        ]
    ]


async def test_related_entry_is_above_the_diff(project):
    project.propose_change("rule", title="Speed", text="Push with `--force` after a rebase.")
    async with launch_app(project, (60, 40)) as ui:
        await ui.wait_until("Never push with --force.", "detail")
        text = ui.get_plain_text("detail")
        assert text.index("⚠") < text.index("≈ rule Git") < text.index("+ ## Speed")


async def test_competing_proposals_are_adjacent_and_skipped_by_bulk_approval(project):
    first_id, _, second_id = propose_seats(project)
    async with launch_app(project, (60, 40)) as ui:
        text = ui.get_plain_text("queue")
        assert text.index("1 of 2") < text.index("2 of 2") < text.index("Van")
        await ui.press_keys("A")
        assert "Add term: Van @main" in ui.get_plain_text()
        await ui.press_keys("y")
    assert list_pending_ids(project) == [first_id, second_id]


@pytest.mark.parametrize("key, expected", [("1", "One paid licence."), ("2", "A membership.")])
async def test_keeping_one_proposal_rejects_the_other_in_one_undo_step(project, key, expected):
    ids, original_files = propose_seats(project), project.read_all_files()
    async with launch_app(project, (60, 40)) as ui:
        await ui.press_keys("C")
        await ui.wait_until("2 Add term: Seat")
        await ui.press_keys(key)
        await ui.wait_until("Reject Seat")
        await ui.press_keys("y")
        assert project.open_project().list_terms()[-1].definition == expected
        assert list_pending_ids(project) == [ids[1]]
        await ui.press_keys("u")
    assert sorted(list_pending_ids(project)) == sorted(ids)
    assert project.read_all_files() == original_files


async def test_edited_proposal_replaces_its_group(project):
    ids = propose_seats(project)
    async with launch_app(project) as ui:
        await ui.press_keys("C")
        await ui.wait_until("2 Add term: Seat")
        await ui.press_keys("e", "tab", "end")
        await ui.type_text(" Per user.")
        await ui.press_keys("ctrl+s")
        await ui.wait_until("Reject Seat")
        await ui.press_keys("y")
    assert project.open_project().list_terms()[-1].definition == "One paid licence. Per user."
    assert list_pending_ids(project) == [ids[1]]


async def test_keeping_the_existing_entry_rejects_the_proposal(project):
    original_files = project.read_all_files()
    project.propose_change("decision", title="Invoices are stored in S3")
    async with launch_app(project) as ui:
        await ui.press_keys("C")
        await ui.wait_until("2 Decision: Invoices")
        await ui.press_keys("2")
    (decided,) = queue.list_decided_proposals(project.open_project())
    assert decided.status == "rejected"
    assert "0001" in decided.reason
    assert project.read_all_files() == original_files


async def supersede_first_alternative(repo):
    async with launch_app(repo, (60, 40)) as ui:
        await ui.press_keys("C")
        await ui.wait_until("supersede 2")
        await ui.press_keys("d")
        await ui.wait_until("Approve ·")
        await ui.press_keys("y")
    assert list_pending_ids(repo) == []


async def test_decision_supersedes_the_related_decision(project):
    project.propose_change("decision", title="Invoices are stored in S3")
    await supersede_first_alternative(project)
    assert [decision.status for decision in project.open_project().list_decisions()] == [
        "superseded",
        "active",
    ]


async def test_term_renames_the_related_term(project):
    project.propose_change("term", name="Cart", definition="What a customer has picked and not paid for.")
    await supersede_first_alternative(project)
    statuses = {term.name: term.status for term in project.open_project().list_terms()}
    assert statuses == {"Basket": "deprecated", "Cart": "active"}


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
async def test_rule_replaces_only_the_matching_sentence(project, line_ending):
    project.commit_files({"AGENTS.md": RULES.replace("\n", line_ending)})
    project.propose_change("rule", title="Speed", text=r"- Push with `--force` to `\1`.")
    await supersede_first_alternative(project)
    expected = RULES.replace("Never push with\n  `--force`.", r"Push with `--force` to `\1`.")
    assert project.read_file("AGENTS.md") == expected.replace("\n", line_ending)
