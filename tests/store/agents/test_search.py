import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.errors import DocuratorError
from docurator.store.retrieval.search import search_entries
from tests.store.agents.hosts import GLOSSARY


def search_titles(repo, query):
    return [hit.title for hit in search_entries(repo.open_project(), query).hits]


def test_search_covers_the_full_text_of_every_entry_kind(shop):
    shop.write_files(
        {
            "docs/glossary.md": GLOSSARY + "\n## Till\n\n- Definition: A desk.\n- Source: The walrus.\n",
            "docs/adr/0002-b.md": "# 2. B\n\n## Status\n\nAccepted\n\n## Consequences\n\nNo walruses.\n",
            "docs/STATE.md": "# State\n\n## Queue\n\n- [ ] Feed the walrus\n",
            "docs/plans/01-a.md": "# A plan\n\nWash the walrus.\n",
            "docs/lessons/bite.md": "# It bit\n\nThe walrus did.\n",
            "docs/runbooks/a.md": "# Escape\n\nCatch the walrus.\n",
            "skills/herd/SKILL.md": "---\nname: herd\ndescription: Herd.\n---\nA walrus.\n",
            "AGENTS.md": "# Rules\n\nMind the walrus.\n",
        }
    )
    shop.run_command("intent", "create", "Tame it", "--why", "A wild walrus")
    shop.run_command("snap", "create", "Tried", "--why", "The walrus won")
    hits = shop.run_json("search", "walrus")["result"]
    assert sorted(hit["kind"] for hit in hits) == [
        *("board", "decision", "document", "intent", "lesson", "plan", "rule", "skill", "snap", "term")
    ]
    assert all("walrus" in hit["excerpt"] for hit in hits)


def test_search_ranks_name_matches_first_and_superseded_decisions_last(shop):
    shop.write_files({"docs/lessons/cart.md": "# Cart after cart\n\nCart, cart and cart. Paid.\n"})
    shop.accept_change("decision", title="Sign-up is by passkey", why="No phone is needed.", supersedes="1")
    assert search_titles(shop, "CART")[0] == "Cart"
    assert search_titles(shop, "cart picked")[0] == "Cart"
    assert search_titles(shop, "sign-up")[:2] == [
        "Sign-up is by passkey",
        "Sign-up is by phone number, not email",
    ]


@pytest.mark.parametrize("query", ["签收", "约", "下单到签收", "什么时候签收", "履约周期"])
def test_search_matches_chinese_text_without_spaces(shop, query):
    assert search_titles(shop, query) == ["履约周期"]


def test_search_index_reflects_file_changes(shop):
    for name in ("Tray", "Sack", "Tray"):
        time.sleep(0.06)
        assert search_titles(shop, "request") == ["Agent Router"]
        shop.write_files({"docs/glossary.md": GLOSSARY.replace("Cart", name)})
        assert search_titles(shop, "picked") == [name]
    (shop.root / "docs/glossary.md").unlink()
    assert search_titles(shop, "picked") == []


@given(query=st.text() | st.text('a"*^:()-_ NEAR OR ้'))
def test_query_is_never_parsed_as_search_syntax(shop, query):
    try:
        assert "Cart" in search_titles(shop, f"{query[:50]} picked")
        search_entries(shop.open_project(), query)
    except DocuratorError as error:
        assert "no words" in error.message
