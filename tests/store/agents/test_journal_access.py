import sqlite3

from docurator.store.review.unreviewed_markers import NOT_REVIEWED
from docurator.store.storage.database import StateDatabase


def test_hooks_read_no_journalled_file_after_approvals_and_an_external_edit(shop, make_agent, monkeypatch):
    shop.list_entries("queue")
    for name in ("Pallet", "Crate"):
        shop.accept_change("term", name=name, definition=f"A {name.lower()} of goods.")
    (path,) = {term["path"] for term in shop.list_entries("terms")}
    shop.write_files({path: shop.read_file(path).replace("pallet of goods", "pallet of bricks")})
    read_tables = set()
    open_connection = StateDatabase.open_connection

    def record_access(action, table, *_):
        if action == sqlite3.SQLITE_READ:
            read_tables.add(table)
        return sqlite3.SQLITE_OK

    def open_traced_connection(database):
        connection = open_connection(database)
        connection.set_authorizer(record_access)
        return connection

    monkeypatch.setattr(StateDatabase, "open_connection", open_traced_connection)
    assert NOT_REVIEWED in make_agent().submit_prompt("the pallet")
    assert make_agent(session="s2").start_session()
    assert "accepted" in read_tables
    assert read_tables.isdisjoint({"file_changes", "versions"})
