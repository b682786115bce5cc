import sqlite3
from contextlib import closing

from docurator.store.retrieval.lookup_table import LookupTable

VALUES = {"cart": [1], "术语": (True, []), "\udc80": "surrogate", **{f"key {n}": n for n in range(12_000)}}


def fail_build():
    raise AssertionError("the table is cached")


def test_cached_table_returns_every_value_without_a_rebuild(shop):
    assert LookupTable(shop.open_project(), "names", 1, lambda: VALUES).get_value("cart") == [1]
    table = LookupTable(shop.open_project(), "names", 1, fail_build)
    assert table.get_value("absent") is None
    table.prefetch_keys(VALUES)
    assert {key: table.get_value(key) for key in VALUES} == VALUES


def test_table_replaced_by_another_process_is_rebuilt_and_not_mixed(shop):
    old_values = {"cart": "old", "order": "old"}
    LookupTable(shop.open_project(), "names", 1, lambda: old_values).get_value("cart")
    table = LookupTable(shop.open_project(), "names", 1, lambda: old_values)
    assert table.get_value("cart") == "old"
    assert LookupTable(shop.open_project(), "names", 2, lambda: {"cart": "new"}).get_value("order") is None
    assert table.get_value("order") == "old"


def test_damaged_value_is_rebuilt(shop):
    project = shop.open_project()
    LookupTable(project, "names", 1, lambda: {"cart": 1}).get_value("cart")
    with closing(sqlite3.connect(project.cache.path, isolation_level=None)) as connection:
        assert connection.execute("UPDATE lookups SET payload = x'4e'").rowcount == 1
    assert LookupTable(shop.open_project(), "names", 1, lambda: {"cart": 1}).get_value("cart") == 1
