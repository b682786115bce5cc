"""Approval writes the displayed preview or nothing."""

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.review import external_edits, queue, undo, verdicts
from docurator.store.review.preview import build_listed_preview, build_preview, draft_amendment
from docurator.store.sources.glossary import load_glossaries
from tests.support import GLOSSARY

PATH = "docs/glossary.md"
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def preview_amendment(repo, proposal, **fields):
    project = repo.open_project()
    return build_preview(
        project, proposal, draft_amendment(project, proposal, proposal.change.fields | fields)
    )


def test_sanitized_amendment_must_be_displayed_again(shop):
    proposal = shop.propose_change("term", name="Lot", definition="One picking")
    assert not preview_amendment(shop, proposal, definition="One garden").alters_amendment
    preview = preview_amendment(shop, proposal, definition=f"Use {TOKEN}")
    assert preview.alters_amendment and len(preview.warnings) == 1
    verdicts.approve_proposal(shop.open_project(), preview)
    assert shop.read_file(PATH) == preview.plan[0].after.decode()


def test_approval_does_not_sanitize_again(shop):
    proposal = shop.propose_change("term", name="Lot", definition="See [notes](notes.md)")
    preview = build_preview(shop.open_project(), proposal)
    shop.write_files({"docs/notes.md": "# Notes\n"})
    verdicts.approve_proposal(shop.open_project(), preview)
    assert shop.read_file(PATH) == preview.plan[0].after.decode()


def test_listed_proposal_is_refused_if_sanitization_was_not_announced(shop):
    proposal = shop.propose_change("term", name="Lot", definition="See [notes](notes.md)")
    with pytest.raises(DocuratorError) as error:
        build_listed_preview(shop.open_project(), proposal, [])
    assert error.value.code == "DIFF_CHANGED"


def test_undo_queues_the_reviewers_wording_under_a_new_id(shop):
    original = proposal = shop.propose_change("term", name="Lot", definition="One picking")
    seen_ids = {original.id}
    for definition in ("One garden", "One harvest"):
        verdicts.approve_proposal(
            shop.open_project(), preview_amendment(shop, proposal, definition=definition)
        )
        undo.undo_write(shop.open_project())
        (proposal,) = queue.list_pending_proposals(shop.open_project())
        assert proposal.change.fields["definition"] == definition and proposal.id not in seen_ids
        assert shop.read_file(PATH) == GLOSSARY
        seen_ids.add(proposal.id)
    stored = queue.find_proposal(shop.open_project(), original.id)
    assert (stored.status, stored.change) == ("replaced", original.change)
    assert shop.propose_change("term", name="Lot", definition="One picking").status == "pending"
    shop.approve_proposal(proposal)
    assert "One harvest" in shop.read_file(PATH)


def test_preview_of_an_external_edit_does_not_accept_later_text(shop):
    external_edits.scan_worktrees(shop.open_project())
    shop.write_files({PATH: GLOSSARY.replace("paying", "payment")})
    external_edits.scan_worktrees(shop.open_project())
    preview = build_preview(shop.open_project(), queue.list_pending_proposals(shop.open_project())[0])
    shop.write_files({PATH: shop.read_file(PATH).replace("online", "unseen")})
    external_edits.scan_worktrees(shop.open_project())
    with pytest.raises(DocuratorError):
        verdicts.approve_proposal(shop.open_project(), preview)
    (item,) = queue.list_pending_proposals(shop.open_project())
    assert b"unseen" in build_preview(shop.open_project(), item).plan[0].after


def test_approve_command_refuses_a_diff_that_differs_from_the_shown_one(shop):
    proposal = shop.propose_change("term", name="Lot", definition="See [notes](notes.md)")
    shop.run_json("show", proposal.id, interactive=True)
    shop.write_files({"docs/notes.md": "# Notes\n"})
    assert shop.run_json("approve", proposal.id, interactive=True)["error"]["code"] == "DIFF_CHANGED"
    assert shop.read_file(PATH) == GLOSSARY
    shop.run_json("show", proposal.id, interactive=True)
    assert shop.run_json("approve", proposal.id, interactive=True)["ok"]
    assert "[notes](notes.md)" in shop.read_file(PATH)


def test_preview_has_the_gitignore_that_keeps_the_page_of_an_ignored_glossary_private(repo):
    repo.commit_files({".gitignore": "glossary.md\n"})
    original_files = repo.read_all_files()
    proposal = repo.propose_change("term", name="Lot", definition="A batch")
    displayed_files = {file.path: file.after for file in build_preview(repo.open_project(), proposal).plan}
    repo.approve_proposal(proposal)
    assert "docs/.gitignore" in displayed_files
    assert repo.read_all_files() == original_files | displayed_files


def test_edit_of_a_file_that_was_since_moved_is_a_conflict(shop):
    content = shop.read_file("AGENTS.md") + "- Be kind.\n"
    proposal = shop.propose_change("edit", path="AGENTS.md", content=content)
    shop.run_git("mv", "AGENTS.md", "CLAUDE.md")
    with pytest.raises(DocuratorError) as raised:
        shop.approve_proposal(proposal)
    assert raised.value.code == "CONFLICT"
    shop.approve_proposal(proposal, confirmed_codes={"CONFLICT"})
    assert shop.read_file("AGENTS.md") == content


def test_preview_of_an_addition_includes_a_concurrent_write(shop):
    proposal = shop.propose_change("term", name="Till", definition="Where one pays.")
    project = shop.open_project()
    load_glossaries(project)
    shop.accept_change("term", name="Aisle", definition="A row of shelves.")
    (change,) = build_preview(project, proposal).plan
    assert b"Aisle" in change.before and b"Till" in change.after


@pytest.mark.parametrize(
    ("kind", "fields", "path"),
    [
        ("term", {"name": "Checkout", "definition": "Paying."}, PATH),
        ("decision", {"deprecate": "2", "why": "Paying."}, "DECISIONS.md"),
    ],
)
def test_preview_finds_an_entry_that_a_concurrent_write_moved(repo, kind, fields, path):
    log = "# Decisions\n\n## 1. Store cents\n\nFloats round.\n\n## 2. Use one queue\n\nIt is simple.\n"
    repo.commit_files({PATH: GLOSSARY, "DECISIONS.md": log})
    proposal, project = repo.propose_change(kind, **fields), repo.open_project()
    assert project.list_terms() and project.list_decisions()
    repo.write_files({path: repo.read_file(path).replace("\n\n", "\n\nRead this first.\n\n", 1)})
    (change,) = build_preview(project, proposal).plan
    assert b"Read this first." in change.before and b"Paying." in change.after
