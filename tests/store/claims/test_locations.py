"""Claims about names that survive elsewhere, and about counts and routes."""

import pytest

from tests.store.claims.scenarios import (
    commit_rules,
    delete_paths,
    list_stale_results,
    list_verdicts,
    move_path,
)

FUNCTION = "def compute_total(): ...\n"
CART = "class Cart:\n    def {}(self):\n        return 1\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`compute_total()` in `shop/cart.py` adds prices.", ("broken", "shop/cart.py", "shop/prices.py")),
        ("- `shop/cart.py`: has `compute_total`", ("doubtful", "compute_total", None)),
    ],
)
def test_symbol_that_moved_to_another_file(repo, text, expected):
    commit_rules(repo, text, {"shop/cart.py": FUNCTION})
    assert list_verdicts(repo) == []
    commit = repo.commit_files({"shop/cart.py": "x = 1\n", "shop/prices.py": FUNCTION})
    assert list_verdicts(repo) == [expected]
    [result] = list_stale_results(repo)
    assert result.commit.id == commit
    assert "`shop/prices.py`" in result.message


def test_file_that_keeps_another_symbol_of_the_line_is_not_replaced(repo):
    commit_rules(
        repo, "`add_item` and `compute_total` in `cart.py`", {"cart.py": FUNCTION + "add_item = 1\n"}
    )
    repo.commit_files({"cart.py": "add_item = 1\n", "prices.py": FUNCTION})
    assert list_verdicts(repo) == [("broken", "cart.py", None)]


def test_symbol_is_traced_through_a_rename_of_its_file(repo):
    commit_rules(
        repo, "Call `Cart.get_total()`.", {"cart.py": CART.format("get_total"), "a.py": "get_total = 1\n"}
    )
    move_path(repo, "cart.py", "shop/cart.py")
    repo.commit_files({"shop/cart.py": CART.format("sum_prices")})
    assert list_verdicts(repo) == [("broken", "get_total", "sum_prices")]


def test_acronym_in_another_case_than_its_file(repo):
    commit_rules(repo, "Register `SSLPlugin`.", {"SslPlugin.kt": "class SslPlugin\n"})
    assert list_verdicts(repo) == [("doubtful", "SSLPlugin", None)]


@pytest.mark.parametrize(("other_text", "is_stale"), [("Also see `items_path`.", True), ("", False)])
def test_skill_that_spells_a_name_in_two_ways(repo, other_text, is_stale):
    text = f"Set `item_path`. {other_text}"
    commit_rules(repo, text, {"a.py": "items_path = 1\n"}, path=".claude/skills/setup/SKILL.md")
    assert list_verdicts(repo) == [("doubtful", "item_path", None)] * is_stale


def test_file_that_still_imports_the_symbol_holds(repo):
    commit_rules(repo, "`compute_total` in `cart.py`", {"cart.py": FUNCTION})
    repo.commit_files({"cart.py": "from prices import compute_total\n", "prices.py": FUNCTION})
    assert list_verdicts(repo) == []


def test_file_that_never_declared_the_symbol_holds(repo):
    commit_rules(repo, "Call `compute_total` in `cart.py`.", {"cart.py": "x = 1\n", "prices.py": FUNCTION})
    assert list_verdicts(repo) == []


@pytest.mark.parametrize("member", ["total", "get_total"])
def test_renamed_member_whose_name_another_type_has(repo, member):
    files = {"cart.py": CART.format(member), "order.py": CART.replace("Cart", "Order").format(member)}
    commit_rules(repo, f"Call `Cart.{member}()`.", files)
    repo.commit_files({"cart.py": CART.format("sum_prices")})
    assert list_verdicts(repo) == [("broken", member, "sum_prices")]


def test_member_that_moved_to_a_base_class_holds(repo):
    commit_rules(repo, "Call `Cart.get_total()`.", {"cart.py": CART.format("get_total")})
    base_class = CART.replace("Cart", "Priced").format("get_total")
    repo.commit_files({"cart.py": "class Cart(Priced): ...\n", "priced.py": base_class})
    assert list_verdicts(repo) == []


def test_namespaced_class_whose_name_another_namespace_has(repo):
    files = {"lib/shop/base.rb": "class Base\nend\n", "lib/shop/pay/base.rb": "class Base\nend\n"}
    commit_rules(repo, "Start from `Shop::Base`.", files)
    delete_paths(repo, "lib/shop/base.rb")
    assert list_verdicts(repo) == [("broken", "Shop::Base", None)]


@pytest.mark.parametrize(
    ("content", "is_stale"),
    [('{"help": "Limits compute_total to ten."}', True), ('{"handler": "compute_total"}', False)],
)
def test_sentence_in_a_data_file_does_not_keep_a_name_alive(repo, content, is_stale):
    commit_rules(repo, "Call `compute_total()`.", {"cart.py": FUNCTION, "en.json": content})
    repo.commit_files({"cart.py": ""})
    assert list_verdicts(repo) == [("broken", "compute_total", None)] * is_stale


def test_file_under_a_directory_heading_is_not_one_of_its_name_elsewhere(repo):
    files = {"src/api/cache.py": "a\n", "src/api/b.py": "b\n", "src/db/cache.py": "c\n"}
    commit_rules(repo, "## `src/api/`\n\n- `cache.py`: responses", files)
    delete_paths(repo, "src/api/cache.py")
    assert list_verdicts(repo) == [("broken", "cache.py", None)]


@pytest.mark.parametrize(("new_code", "is_stale"), [("", True), ('@orders.get("/export")\n', False)])
def test_removed_route(repo, new_code, is_stale):
    commit_rules(repo, "- `GET /api/orders/export` - CSV", {"a.py": '@app.get("/api/orders/export")\n'})
    repo.commit_files({"a.py": new_code})
    assert [token for _, token, _ in list_verdicts(repo)] == ["/api/orders/export"] * is_stale


@pytest.mark.parametrize(
    ("text", "expected_tokens"),
    [
        ("The workspace has 5 crates.", ["5 crates"]),
        ("- `crates/` - 5 library packages", ["5 library packages"]),
        ("The workspace has 5+ crates.", []),
        ("The workspace has 4 crates.", []),  # it never matched, so it counts something else
        ("- `crates/` - 5 endpoints", []),
    ],
)
def test_count_of_directory_entries(repo, text, expected_tokens):
    commit_rules(repo, text, {f"crates/{name}/lib.rs": name for name in "abcde"})
    assert list_verdicts(repo) == []
    repo.commit_files({"crates/f/lib.rs": "f"})
    assert list_verdicts(repo) == [("doubtful", token, None) for token in expected_tokens]
