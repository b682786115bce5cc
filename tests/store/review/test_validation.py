"""Every kind of proposal passes the same validators."""

import pytest

from docurator.store.review import external_edits
from docurator.store.review.validation import validate_pending_proposals, validate_proposal
from tests.support import RULES

SENTENCE = "Rotate the signing keys before every public release"
REWORDED = "Rotate signing keys before every public release."
KINDS = ["term", "decision", "rule", "skill", "edit"]


def propose_text(repo, kind, name, text):
    fields = {
        "term": {"name": name, "definition": text},
        "decision": {"title": text, "why": text},
        "rule": {"title": name, "text": text},
        "skill": {"name": name, "description": text, "text": text},
        "edit": {"path": "AGENTS.md", "content": f"{repo.read_file('AGENTS.md')}- {text}\n"},
    }
    return repo.propose_change(kind, **fields[kind])


def list_warnings(repo, proposal):
    return validate_proposal(repo.open_project(), proposal).warnings


@pytest.mark.parametrize("kind", KINDS)
def test_near_duplicate_of_a_pending_proposal_names_it(shop, kind):
    first = propose_text(shop, kind, "alpha", SENTENCE)
    assert list_warnings(shop, propose_text(shop, kind, "bravo", "Never mock the orders database")) == []
    second = propose_text(shop, kind, "gamma", REWORDED)
    assert [first.id in warning for warning in list_warnings(shop, second)] == [True]
    validated = validate_pending_proposals(shop.open_project())
    assert [len(item.warnings) for item in validated] == [1, 0, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_near_duplicate_of_existing_text_quotes_it(shop, kind):
    shop.approve_proposal(propose_text(shop, kind, "alpha", SENTENCE))
    warnings = list_warnings(shop, propose_text(shop, kind, "gamma", REWORDED))
    assert [SENTENCE in warning for warning in warnings] == [True]


def test_external_edit_that_repeats_a_line_has_a_warning(shop):
    shop.commit_files({"AGENTS.md": f"{RULES}- {SENTENCE}\n"})
    external_edits.scan_worktrees(shop.open_project())
    shop.write_files({"AGENTS.md": f"{RULES}- {SENTENCE}\n- {REWORDED}\n"})
    external_edits.scan_worktrees(shop.open_project())
    assert SENTENCE in validate_pending_proposals(shop.open_project())[0].warnings[0]


def test_rewording_does_not_duplicate_the_text_that_it_replaces(shop):
    shop.accept_change("term", name="alpha", definition=SENTENCE)
    shop.write_files({"AGENTS.md": f"{RULES}- {SENTENCE}\n"})
    assert list_warnings(shop, propose_text(shop, "term", "alpha", REWORDED)) == []
    edit = shop.propose_change("edit", path="AGENTS.md", content=f"{RULES}- {REWORDED}\n")
    assert list_warnings(shop, edit) == []


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "text", ["Run `sh scripts/ship.sh` to publish", "See [steps](scripts/ship.sh) first"]
)
def test_missing_reference_is_reported_until_the_file_exists(shop, kind, text):
    proposal = propose_text(shop, kind, "alpha", text)
    assert ["scripts/ship.sh" in warning for warning in list_warnings(shop, proposal)] == [True]
    shop.write_files({"scripts/ship.sh": "true\n"})
    assert list_warnings(shop, proposal) == []


def test_missing_gate_script_is_reported(shop):
    proposal = shop.propose_change(
        "skill", name="ship", description="Ship", text="Go", verify="./bin/gate.py"
    )
    assert "bin/gate.py" in list_warnings(shop, proposal)[0]


@pytest.mark.parametrize("kind", KINDS)
def test_credential_is_reported(shop, kind):
    proposal = propose_text(shop, kind, "alpha", "Use ghp_" + "a1B2c3D4e5F6" * 3)
    assert ["GitHub token" in warning for warning in list_warnings(shop, proposal)] == [True]


@pytest.mark.parametrize(
    ("section_path", "expected_path"),
    [("GEMINI.md", "GEMINI.md"), (".claude/CLAUDE.md", ".claude/CLAUDE.md"), ("api/AGENTS.md", "AGENTS.md")],
)
def test_rule_goes_to_the_project_wide_file_that_has_its_section(shop, section_path, expected_path):
    shop.commit_files({section_path: "# More\n\n## Git\n\n- Rebase.\n"})
    proposal = shop.propose_change("rule", title="git", text="Sign each commit.")
    assert list_warnings(shop, proposal) == []
    shop.approve_proposal(proposal)
    assert [path for path, data in shop.read_all_files().items() if b"Sign each" in data] == [expected_path]
