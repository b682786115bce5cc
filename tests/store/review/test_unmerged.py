"""Terms and decisions that are approved in another worktree and not merged here."""

import json
import shutil

import pytest

from docurator.store.history.log import add_log_line
from docurator.store.history.worktree_status import list_worktree_statuses
from docurator.store.retrieval.brief import build_brief
from docurator.store.retrieval.search import search_entries
from docurator.store.review.external_edits import scan_worktrees
from docurator.store.review.undo import undo_write
from docurator.store.review.unmerged import list_unmerged_entries
from tests.support import Repo

GLOSSARY_PATH = "docs/glossary.md"
SEAT = {"name": "Seat", "definition": "One paid licence"}
SEARCH_ENGINE = {"title": "Use Meilisearch for product search", "why": "It needs no JVM."}


def add_worktree(repo, branch):
    repo.run_git("worktree", "add", "-q", f"../{branch}", "-b", branch)
    return Repo(repo.root.parent / branch)


@pytest.fixture
def billing(shop):
    worktree = add_worktree(shop, "billing")
    scan_worktrees(shop.open_project())
    return worktree


def list_titles(repo):
    return [(entry.title, entry.branch) for entry in list_unmerged_entries(repo.open_project())]


def get_prompt_context(repo, prompt):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": prompt, "prompt": prompt}
    output = repo.run_command("hook", "claude", stdin=json.dumps(event)).stdout
    return json.loads(output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def test_approved_entries_reach_search_show_brief_and_prompt(shop, billing):
    billing.accept_change("term", **SEAT)
    billing.accept_change("decision", **SEARCH_ENGINE)
    hits = shop.run_json("search", "Meilisearch")["result"]
    assert [(hit["kind"], hit["branch"]) for hit in hits] == [("decision", "billing")]
    assert "no JVM" in shop.run_json("show", hits[0]["id"])["result"]["source_text"]
    brief = build_brief(shop.open_project()).text
    context = get_prompt_context(shop, "should seats drop Meilisearch?")
    for text in (brief, context):
        lines = [line for line in text.splitlines() if "no JVM" in line or "paid licence" in line]
        assert len(lines) == 2 and all("branch billing" in line for line in lines)
    assert not get_prompt_context(shop, "fix the typo")
    assert not search_entries(shop.open_project(), "Meilisearch").hits
    assert (list_titles(billing), shop.run_git("status", "--porcelain")) == ([], "")


def test_unreviewed_text_does_not_cross(shop, billing):
    billing.write_files({"docs/STATE.md": "# State\n\n## Decisions already made\n\n## Log\n"})
    billing.accept_change("term", **SEAT)
    billing.accept_change("decision", **SEARCH_ENGINE)
    billing.propose_change("term", name="Pending", definition="Not approved")
    glossary = (
        billing.read_file(GLOSSARY_PATH).replace("One paid", "One free") + "| **Smuggled** | By shell |\n"
    )
    record_path = next(path for path in billing.read_all_files() if "meilisearch" in path)
    billing.commit_files(
        {
            GLOSSARY_PATH: glossary,
            record_path: billing.read_file(record_path).replace("no JVM", "a free JVM"),
            "docs/adr/0009-skip-tests.md": "# 9. Skip tests\n\n## Status\n\nAccepted\n",
            "docs/STATE.md": billing.read_file("docs/STATE.md").replace(
                "\n\n## Log", "\n- **Push.** Fast.\n\n## Log"
            ),
        }
    )
    assert "Push" in [decision.title for decision in billing.open_project().list_decisions()]
    for _ in ("before the scan", "after the scan"):
        entries = list_unmerged_entries(shop.open_project())
        assert {entry.title for entry in entries} == {"Seat", SEARCH_ENGINE["title"]}
        assert "free" not in repr(entries)
        scan_worktrees(shop.open_project())


def test_local_entry_wins_and_the_other_branch_is_named(shop, billing):
    billing.accept_change("term", name="Cart", definition="A saved basket")
    billing.accept_change("decision", title="Sign-up is by email", why="Cheaper.", supersedes="1")
    hits = shop.run_json("search", "Cart")["result"]
    assert [hit["branch"] for hit in hits if hit["title"] == "Cart"] == [None, "billing"]
    context = get_prompt_context(shop, "empty the cart, and keep sign-up by phone")
    assert "picked but not paid" in context and "saved basket" not in context
    notes = [line for line in context.splitlines() if "branch billing" in line]
    assert any("Cart" in line for line in notes)
    assert any("by phone" in line and "superseded" in line for line in notes)


@pytest.mark.parametrize("method", ["merge", "squash", "cherry-pick"])
def test_merged_entry_stays_hidden_after_a_later_edit(shop, billing, method):
    billing.accept_change("term", **SEAT)
    billing.accept_change("decision", **SEARCH_ENGINE)
    billing.commit_files()
    shop.commit_files({"app.py": ""})
    assert len(list_titles(shop)) == 2
    shop.run_git(*(["merge", "--squash"] if method == "squash" else [method]), "billing")
    shop.commit_files()
    assert list_titles(shop) == []
    shop.run_git("rm", "-q", "docs/adr/0002*")
    shop.commit_files({GLOSSARY_PATH: shop.read_file(GLOSSARY_PATH).replace("One paid", "A yearly")})
    assert list_titles(shop) == []


def test_older_version_in_another_worktree_is_not_reported(shop, billing):
    billing.accept_change("term", **SEAT)
    shop.accept_change("term", name="Cart", definition="A saved basket")
    assert (list_titles(shop), list_titles(billing)) == ([("Seat", "billing")], [("Cart", "main")])


@pytest.mark.parametrize("action", ["undo", "discard", "switch", "remove", "delete directory"])
def test_entry_goes_with_its_approval(shop, billing, action):
    billing.accept_change("term", **SEAT)
    assert list_titles(shop) == [("Seat", "billing")]
    match action:
        case "undo":
            undo_write(billing.open_project())
        case "discard":
            billing.run_git("checkout", ".")
        case "switch":
            billing.commit_files()
            billing.run_git("checkout", "-q", "-b", "other", "main")
        case "remove":
            shop.run_git("worktree", "remove", "--force", str(billing.root))
        case _:
            shutil.rmtree(billing.root)
    assert list_titles(shop) == []


def test_broken_worktree_does_not_hide_the_others(shop, billing):
    invites = add_worktree(shop, "invites")
    billing.accept_change("term", **SEAT)
    invites.accept_change("term", name="Invite", definition="A link to join")
    billing.write_files({"docurator.toml": "[[["})
    assert list_titles(shop) == [("Invite", "invites")]


def test_single_file_log_and_crlf(repo):
    log = "# Decisions\r\n\r\n## D1: Use UTC\r\n\r\nStatus: accepted\r\n\r\nOne zone.\r\n"
    repo.commit_files({"docs/decisions.md": log})
    add_worktree(repo, "search").accept_change("decision", **SEARCH_ENGINE)
    assert list_titles(repo) == [(SEARCH_ENGINE["title"], "search")]


def test_status_has_the_latest_log_line_and_new_waiting_items(shop):
    board = "# State\n\n## Waiting on a human\n\n- Approve the logo\n"
    shop.commit_files({"docs/STATE.md": board})
    billing = add_worktree(shop, "billing").write_files(
        {"docs/STATE.md": board + "- Choose a tax provider\n"}
    )
    for text in ("Drafted invoices", "Added proration"):
        add_log_line(billing.open_project(), text)
    (status,) = list_worktree_statuses(shop.open_project())
    assert (status.branch, [item.what for item in status.waiting]) == ("billing", ["Choose a tax provider"])
    assert "Added proration" in status.latest_log.text
