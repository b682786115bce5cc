import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.retrieval import decision_relevance, mentions, tokenizer
from tests.support import Repo

NAMES = (
    *("Cart", "Order", "Order Line", "Line Item Total", "Policy", "Box", "Sign-up", "Node.js", "C++", "IT"),
    *("Stock Keeping Unit (SKU)", "Café", "履约", "履约周期", "カート", "장바구니", "Test key / live key"),
)
TITLES = (
    *(
        "Sign-up is by phone number, not email",
        "Use PostgreSQL for storage",
        "Prices are kept in whole cents",
    ),
    "使用手机号注册，不用邮箱",
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    rows = "".join(f"| {name} | Meaning. | {'trolley' * (name == 'Cart')} |\n" for name in NAMES)
    files = {"GLOSSARY.md": f"# Glossary\n\n| Term | Definition | Aliases |\n|---|---|---|\n{rows}"}
    for number, title in enumerate([*TITLES, "Invoices are sent by fax"], 1):
        status = "Accepted" if title in TITLES else "Deprecated"
        files[f"docs/adr/000{number}-x.md"] = f"# {number}. {title}\n\n## Status\n\n{status}\n"
        files[f"docs/adr/000{number}-x.md"] += "\n## Context\n\nFloats drift for customers.\n"
    return Repo(tmp_path_factory.mktemp("names")).write_files(files).open_project()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Empty the CART.", ["Cart"]),
        ("two carts, three policies and four boxes", ["Cart", "Policy", "Box"]),
        ("the cart's **order** and _box_", ["Cart", "Order", "Box"]),
        ("fill the trolleys", ["Cart"]),
        ("all order\nlines", ["Order Line"]),
        ("the order line item total", ["Order", "Line Item Total"]),
        ("an order. Line two", ["Order"]),
        ("cartography in disorder", []),
        ("cart_id cartTotal cart.total src/cart cart.py cart() --cart $cart cart-service cart=1", []),
        ("see https://example.com/?q=a&cart and `cart` and ``a ` cart``", []),
        ("```py\ncart = 1\n```\norder", ["Order"]),
        ("~~~\ncart\n```\ncart\n~~~\n````\nbox", []),
        ("see:\r\n\r\n    cart = 1\r\n\r\nbox", ["Box"]),
        ("- one\n\n    the cart\n", ["Cart"]),
        ("sign up with node.js in C++", ["Sign-up", "Node.js", "C++"]),
        ("ask IT about it", ["IT"]),
        ("SKUs and a live key", ["Stock Keeping Unit (SKU)", "Test key / live key"]),
        ("ＣＡＲＴ cafe\u0301", ["Cart", "Café"]),
        ("请缩短履约周期，并检查Cart的履约", ["履约周期", "Cart", "履约"]),
        ("注文のカートを空にして", ["カート"]),
        ("장바구니를 비워", ["장바구니"]),
    ],
)
def test_mentions_match_term_names_in_prose_only(project, text, expected):
    assert [mention.term.name for mention in mentions.find_mentions(project, text)] == expected


def test_mention_records_line_number_and_matched_name(project):
    (mention,) = mentions.find_mentions(project, "one\n```\ntwo\n```\na trolley")
    assert (mention.line, mention.name, mention.is_outdated) == (5, "trolley", False)


@given(st.text(), st.sampled_from(NAMES))
def test_name_on_the_first_line_is_matched_regardless_of_following_text(project, text, name):
    assert mentions.find_mentions(project, f"{name}\n.\n{text}")[0].term.name == name


@given(st.text(alphabet="`~ \n\ta->"))
def test_stripping_code_preserves_line_count(text):
    assert tokenizer.strip_code(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Should we let people sign up with email?", [0]),
        ("move off postgresql", [1]),
        ("store the price in cents", [2]),
        ("加一个邮箱注册", [3]),
        ("why ADR-0003?", [2]),
        ("make the price a float", [2]),
        ("make the price bold", []),
        ("the number of customers", []),
        ("send an email to the team", []),
        ("what is the number of open files", []),
        ("email " + "filler " * 60 + "phone", []),
        ("are invoices sent by fax? see decision 5", []),
        ("```\nsign-up by phone number\n```", []),
    ],
)
def test_relevant_decisions_are_selected_for_text(project, text, expected):
    assert [decision.title for decision in decision_relevance.find_relevant_decisions(project, text)] == [
        TITLES[index] for index in expected
    ]
