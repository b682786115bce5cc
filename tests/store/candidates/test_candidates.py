"""Candidates for a first glossary and decision log, and the evidence of the resulting proposals."""

import json

import pytest

from docurator.store.agents.task_prompts import build_task_prompt
from docurator.store.candidates.decisions import rank_decision_candidates
from docurator.store.candidates.terms import rank_term_candidates
from docurator.store.review.validation import validate_proposal
from docurator.store.sessions.importer import import_sessions
from tests.transcripts import write_claude_session

SOURCE = "class Config: ...\n\nclass Voucher: ...\nclass Parcel: ...\nclass Cart: ...\n"


def test_terms_are_domain_words_ranked_by_imported_counts(shop):
    shop.commit_files({"src/models.py": SOURCE, "README.md": "Config of vouchers, a parcel and a cart.\n"})
    assert [term.name for term in rank_term_candidates(shop.open_project())] == ["parcel", "voucher"]
    write_claude_session(shop.root, "a", [("prompt", "Vouchers expire")])
    import_sessions(shop.open_project())
    best = rank_term_candidates(shop.open_project())[0]
    assert (best.name, best.location, best.prompt_count) == ("voucher", "src/models.py:3", 1)
    assert best.location in build_task_prompt(shop.open_project(), "glossary", "src")
    assert rank_term_candidates(shop.open_project(), "docs") == []


def test_decisions_are_swaps_and_explained_choices(repo):
    assert rank_decision_candidates(repo.open_project()) == []
    commits = [
        repo.commit_files({"package.json": json.dumps({"dependencies": dependencies})}, message)
        for dependencies, message in (
            ({"moment": "1"}, "Start"),
            ({"moment": "2"}, "Bump moment"),
            ({"dayjs": "1"}, "Smaller bundle"),
            ({"dayjs": "1"}, "Store cents\n\nWe chose integers because floats drift."),
            ({"dayjs": "1"}, "Add migration to rename a column"),
        )
    ]
    candidates = rank_decision_candidates(repo.open_project())
    assert {c.commit: c.removed + c.added for c in candidates} == {
        commits[2]: ("moment", "dayjs"),
        commits[3]: (),
    }
    assert commits[2][:12] in build_task_prompt(repo.open_project(), "decisions")


@pytest.mark.parametrize(
    ("source", "warning_count"),
    [
        ("src/models.py:3, models.py:1-5 and commit HEAD", 0),
        ("http://example.com:8080/a, db.internal:5432 at 12:30, 20260101", 0),
        ("src/models.py:6", 1),
        ("src/missing.py:1", 1),
        ("commit 0123abc", 1),
    ],
)
def test_evidence_that_does_not_exist_is_marked(shop, source, warning_count):
    commit = shop.commit_files({"src/models.py": SOURCE})
    source = source.replace("HEAD", commit[:9])
    proposal = shop.propose_change("term", name="Voucher", definition="Prepaid credit.", source=source)
    assert len(validate_proposal(shop.open_project(), proposal).warnings) == warning_count
