"""Warnings about entries and proposals that cannot stand together."""

import pytest

from docurator.store.review.rivals import group_competing_ids
from docurator.store.review.validation import validate_pending_proposals, validate_proposal
from tests.support import Repo

BAN = "# Rules\n\n## Git\n\n- Never push with `--force`.\n"


def list_rivals(repo, proposal):
    validated = validate_proposal(repo.open_project(), proposal)
    assert validated.warnings or not validated.rivals
    return [(rival.kind, rival.id) for rival in validated.rivals]


@pytest.fixture
def billing(shop, tmp_path):
    shop.run_git("worktree", "add", "-q", str(tmp_path / "billing"), "-b", "billing")
    return Repo(tmp_path / "billing")


@pytest.mark.parametrize(
    "kind, fields",
    [
        ("rule", {"title": "Speed", "text": "After a rebase, push with --force."}),
        ("decision", {"title": "History is linear", "why": "We use `--force` after a rebase."}),
        ("skill", {"name": "ship", "description": "Ship it.", "text": "Run `git push --force`."}),
        ("edit", {"path": "AGENTS.md", "content": BAN + "\n## Speed\n\nUse `--force` after a rebase.\n"}),
    ],
)
def test_every_kind_is_checked_against_existing_directives(repo, kind, fields):
    repo.commit_files({"AGENTS.md": BAN})
    assert list_rivals(repo, repo.propose_change(kind, **fields)) == [("rule", "rule:AGENTS.md#git")]


def test_rules_of_separate_packages_do_not_conflict(repo):
    repo.commit_files({"api/AGENTS.md": BAN, "web/AGENTS.md": "# Web\n\nUse tabs.\n"})
    proposal = repo.propose_change("rule", title="Git", text="Use `--force`.", path="web/AGENTS.md")
    assert list_rivals(repo, proposal) == []


def test_inactive_decision_is_no_rival(repo):
    record = "# 1. No rewrites\n\nStatus: {}\n\nNever push with `--force`.\n"
    repo.commit_files({"docs/adr/0001-a.md": record.format("accepted")})
    proposal = repo.propose_change("rule", title="Git", text="Use `--force`.")
    assert list_rivals(repo, proposal) == [("decision", "0001")]
    repo.commit_files({"docs/adr/0001-a.md": record.format("deprecated")})
    assert list_rivals(repo, proposal) == []


@pytest.mark.parametrize(
    "definition, expected_count",
    [("A trolley in the warehouse", 1), ("What is picked but not paid for, kept for a week", 0)],
)
def test_replaced_definition_is_a_rival_but_an_extended_one_is_not(shop, definition, expected_count):
    assert (
        len(list_rivals(shop, shop.propose_change("term", name="cart", definition=definition)))
        == expected_count
    )


COMPETING_CHANGES = [
    ("term", {"name": "Seat", "definition": "A licence."}, {"name": "seat", "definition": "A member."}),
    ("decision", {"title": "Refunds go to the card"}, {"title": "Refunds go to store credit"}),
]


@pytest.mark.parametrize(
    "kind, fields, other_fields",
    [
        *COMPETING_CHANGES,
        ("decision", {"title": "Use passkeys", "supersedes": "1"}, {"deprecate": "1"}),
        (
            "rule",
            {"title": "A", "text": "Never use `yarn`."},
            {"title": "B", "text": "Run `yarn add` to install."},
        ),
        (
            "rule",
            {"title": "A", "text": "Keep commits small."},
            {"title": "B", "text": "Keep all commits small"},
        ),
    ],
)
def test_proposals_compete_across_worktrees(shop, billing, kind, fields, other_fields):
    first = shop.propose_change(kind, **fields)
    unrelated = shop.propose_change("term", name="Van", definition="Delivers orders.")
    second = billing.propose_change(kind, **other_fields)
    items = validate_pending_proposals(shop.open_project())
    assert [bool(item.warnings) for item in items] == [True, False, True]
    groups = group_competing_ids({item.proposal.id: item.rivals for item in items})
    assert groups == [[first.id, second.id], [unrelated.id]]


def test_same_change_in_two_worktrees_does_not_compete(shop, billing):
    shop.propose_change("term", name="Seat", definition="One paid licence for a named user.")
    proposal = billing.propose_change("term", name="Seat", definition="One paid licence for a named user.")
    assert list_rivals(billing, proposal) == []


@pytest.mark.parametrize("kind, fields, other_fields", COMPETING_CHANGES)
def test_entry_approved_in_another_worktree_is_a_rival(shop, billing, kind, fields, other_fields):
    billing.accept_change(kind, **fields)
    (rival,) = validate_proposal(shop.open_project(), shop.propose_change(kind, **other_fields)).rivals
    assert (rival.kind, rival.branch) == (kind, "billing")


@pytest.mark.parametrize(
    "path, definition, expected",
    [
        ("GLOSSARY.md", "A trolley.", ["conflicting-term"]),
        ("GLOSSARY.md", "what is picked but not paid for.", []),
        ("packages/depot/GLOSSARY.md", "A trolley.", []),
    ],
)
def test_two_definitions_in_one_scope_are_a_finding(shop, path, definition, expected):
    shop.commit_files({path: f"# Glossary\n\n## Cart\n\n{definition}\n", "packages/depot/package.json": "{}"})
    assert [term["name"] for term in shop.list_entries("terms")].count("Cart") == 2
    assert [item["rule"] for item in shop.run_json("check")["result"] if "term" in item["rule"]] == expected
