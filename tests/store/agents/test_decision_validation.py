"""The prompt hook checks only some of many decision records, unless it is about to serve one."""

import os
import time

import pytest

from docurator.store.sources import decisions

OLDEST, NEWEST = "docs/decisions/0011-a.md", "docs/decisions/0013-c.md"
PROMPT = "Should invoices be archived in Glacier?"


def format_record(number, title, status="Accepted"):
    return f"# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\nIt costs less.\n"


@pytest.fixture
def submit_prompt(shop, make_agent, monkeypatch):
    monkeypatch.setattr(decisions, "_MAX_WATCHED_FILES", 1)
    shop.commit_files(
        {
            OLDEST: format_record(11, "Parcels ship on Tuesdays"),
            "docs/decisions/0012-b.md": format_record(12, "Coupons expire monthly"),
            NEWEST: format_record(13, "Receipts carry barcodes"),
        }
    )
    sessions = map(str, range(100))

    def submit_in_new_session(prompt):
        time.sleep(0.06)  # a file that was modified in the current clock tick is not cached
        return make_agent(session=next(sessions)).submit_prompt(prompt) or ""

    make_agent().start_session()
    assert "Tuesdays" in submit_in_new_session("Do parcels ship on Tuesdays?")
    assert submit_in_new_session(PROMPT) == ""
    return submit_in_new_session


def test_prompt_without_match_does_not_stat_older_records(shop, submit_prompt, monkeypatch):
    paths, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **options: paths.append(str(path)) or stat(path, **options))
    submit_prompt(PROMPT)
    assert str(shop.root / "docs/decisions") in paths
    assert str(shop.root / OLDEST) not in paths


def test_record_deprecated_in_place_is_not_served(shop, submit_prompt):
    (shop.root / OLDEST).write_text(format_record(11, "Parcels ship on Tuesdays", "Deprecated"))
    assert submit_prompt("Do parcels ship on Tuesdays?") == ""


def test_record_edited_in_place_is_served_as_unreviewed(shop, submit_prompt):
    (shop.root / OLDEST).write_text(format_record(11, "Parcels ship on Tuesdays and Fridays"))
    context = submit_prompt("Do parcels ship on Tuesdays?")
    assert "Fridays" in context
    assert "not yet reviewed" in context


def test_replaced_record_matches_at_once(shop, submit_prompt):
    (shop.root / "new.tmp").write_text(format_record(11, "Invoices are archived in Glacier"))
    os.replace(shop.root / "new.tmp", shop.root / OLDEST)
    assert "Glacier" in submit_prompt(PROMPT)


def test_newest_record_edited_in_place_matches_at_once(shop, submit_prompt):
    (shop.root / NEWEST).write_text(format_record(13, "Invoices are archived in Glacier"))
    assert "Glacier" in submit_prompt(PROMPT)


def test_older_record_edited_in_place_matches_after_session_start(shop, submit_prompt, make_agent):
    (shop.root / OLDEST).write_text(format_record(11, "Invoices are archived in Glacier"))
    time.sleep(0.06)
    make_agent().start_session()
    assert "Glacier" in submit_prompt(PROMPT)
