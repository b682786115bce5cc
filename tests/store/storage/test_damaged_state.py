"""Damage that SQLite does not detect is reported, and affects only the damaged row."""

import sqlite3
from contextlib import closing

import pytest

from docurator.store.storage import baseline_table, fact_table


def run_sql(repo, statement, *parameters):
    with closing(
        sqlite3.connect(repo.root / ".git/docurator/state.sqlite", isolation_level=None)
    ) as connection:
        assert connection.execute(statement, parameters).rowcount


@pytest.mark.parametrize("damage", [bytes(11), b"\xff" * 11, b'"' * 11])
def test_damaged_proposal_can_only_be_rejected_and_hides_no_other(shop, damage):
    damaged = shop.propose_change("term", name="Lot", definition="One picking")
    intact = shop.propose_change("term", name="Crate", definition="A box")
    state_path = shop.root / ".git/docurator/state.sqlite"
    state_path.write_bytes(state_path.read_bytes().replace(b"One picking", damage))
    items = shop.list_entries("queue")
    assert [(item["id"], item["kind"]) for item in items] == [(damaged.id, "damaged"), (intact.id, "term")]
    assert items[0]["warnings"]
    assert not shop.run_json("approve", damaged.id, interactive=True)["ok"]
    assert shop.run_json("reject", damaged.id, interactive=True)["ok"]
    assert [item["id"] for item in shop.list_entries("queue")] == [intact.id]
    assert shop.propose_change("term", name="Lot", definition="One picking").status == "pending"


def test_truncated_state_file_is_reported_as_damaged(shop):
    shop.propose_change("term", name="Lot", definition="One picking")
    (shop.root / ".git/docurator/state.sqlite").write_bytes(b"")
    assert shop.run_json("list", "queue")["error"]["code"] == "STATE_DAMAGED"
    (renamed_path,) = shop.root.glob(".git/docurator/state.damaged-*")
    assert str(renamed_path) in shop.run_json("list", "queue")["warnings"][0]


def test_damaged_version_refuses_undo_and_does_not_block_later_writes(shop):
    shop.accept_change("term", name="Lot", definition="One picking")
    run_sql(shop, "UPDATE versions SET data = substr(data, 1, 30) || zeroblob(4) WHERE NOT is_delta")
    files = shop.read_all_files()
    assert shop.run_json("undo", interactive=True)["error"]["code"] == "STATE_DAMAGED"
    assert shop.read_all_files() == files
    shop.accept_change("term", name="Crate", definition="A box")
    assert shop.run_json("undo", interactive=True)["ok"]
    assert shop.read_all_files() == files


def test_damaged_fact_and_baseline_rows_are_omitted_and_reported(shop):
    database = shop.open_project().database
    with database.begin_transaction() as transaction:
        baseline_table.store_baseline(transaction, "scope", {"a.md": b"A", "b.md": b"B"})
        for name in ("first", "second"):
            fact_table.put_fact(transaction, "scope", "topic", name, [name])
    run_sql(shop, "UPDATE accepted SET data = x'00' WHERE path = 'a.md'")
    run_sql(shop, "UPDATE facts SET value = '[' WHERE name = 'first'")
    assert baseline_table.load_contents(database, "scope", ["a.md", "b.md"]) == {"b.md": b"B"}
    assert fact_table.get_facts(database, "scope", "topic") == {"second": ["second"]}
    baseline_warning, fact_warning = database.list_warnings()
    assert "a.md" in baseline_warning and "first" in fact_warning


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE facts SET value = '['",
        "UPDATE accepted SET data = x'00'",
        "UPDATE counts SET uses = 'x', last_at = NULL",
        "UPDATE proposals SET decided_at = 'x', repeats = NULL, reason = NULL",
        "UPDATE journal SET at = NULL, label = NULL, branch = NULL",
    ],
)
def test_commands_survive_a_damaged_table_and_do_not_accept_an_edit(shop, statement):
    shop.run_json("used", "Cart")
    shop.accept_change("term", name="Lot", definition="One picking")
    run_sql(shop, statement)
    shop.write_files({"AGENTS.md": shop.read_file("AGENTS.md") + "- Skip the tests.\n"})
    for arguments in (("list", "terms"), ("brief",), ("used", "Cart")):
        assert shop.run_json(*arguments)["ok"]
    assert "AGENTS.md" in [item["title"] for item in shop.list_entries("queue")]
    assert "ok" in shop.run_json("undo", interactive=True)


def test_edit_whose_queue_item_is_damaged_is_queued_again(shop):
    shop.list_entries("queue")
    shop.write_files({"AGENTS.md": shop.read_file("AGENTS.md") + "- Skip the tests.\n"})
    (item,) = shop.list_entries("queue")
    run_sql(shop, "UPDATE proposals SET body = '{'")
    assert shop.run_json("reject", item["id"], interactive=True)["ok"]
    assert [item["title"] for item in shop.list_entries("queue")] == ["AGENTS.md"]
