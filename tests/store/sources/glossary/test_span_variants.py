"""Structures that public HTML, block-quote and file-per-term glossaries have."""

import pytest

PATH, TERM_PATH = "docs/glossary.md", "docs/glossary/cart.md"
TERMS = {"Cart": "Picked goods.", "Order": "A paid cart."}
HEADER_QUOTES = (
    "> **Type:** reference\n> **Status:** Current\n> **Last verified vs code:** 1.2\n> **Needs:** none\n",
    "> **Navigation**: [Up](a.md)\n> **Prerequisites:** None\n> **Reading time:** 2 min\n",
)


def read_definitions(repo):
    project = repo.open_project()
    assert project.list_diagnostics("glossary") == []
    return {term.name: term.definition for term in project.list_terms()}


def render_table(header, row):
    rows = (row.format(name=name, text=text) for name, text in TERMS.items())
    lines = (f"<tr><td>{'</td><td>'.join(cells.split('|'))}</td></tr>\n" for cells in (header, *rows))
    return f"<table>\n{''.join(lines)}</table>\n"


@pytest.mark.parametrize(
    "body",
    [
        render_table("<b>Word</b>|<b>Description</b>", "{name}|{text}"),
        render_table("Name|Description|Side notes", "{name}|{text}|Other text"),
        render_table("Term|Abbreviation|Definition", "{name}|Other text|{text}"),
        render_table("#|Term|Definition", "7|{name}|{text}"),
        ">  **Cart:** Picked goods.  \n>  **Order:** A paid cart.\n",
        ">\xa0**Cart**\xa0—\xa0Picked goods.\n>\u3000**Order**: A paid cart.\n",
        "> **Version:** 2\n\n> **Cart** — Picked goods.\n\n> **Order** — A paid cart.\n",
        *(f"{quote}\n## Cart\n\nPicked goods.\n\n## Order\n\nA paid cart.\n" for quote in HEADER_QUOTES),
        *(
            f"{quote}\n| Term | Meaning |\n|---|---|\n| Cart | Picked goods. |\n| Order | A paid cart. |\n"
            for quote in HEADER_QUOTES
        ),
    ],
)
def test_headers_and_other_columns_are_not_terms(repo, body):
    repo.write_files({PATH: f"# Glossary\n\n{body}"})
    assert read_definitions(repo) == TERMS
    repo.accept_change("term", name="Refund", definition="Money back.")
    repo.accept_change("term", name="Cart", definition="Unpaid goods.")
    assert read_definitions(repo) == TERMS | {"Cart": "Unpaid goods.", "Refund": "Money back."}
    for cell in ("Other text", "<td>7<"):
        assert repo.read_file(PATH).count(cell) == body.count(cell)


def read_aliases(repo):
    return {term.name: term.aliases for term in repo.open_project().list_terms()}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Term|Aliases|Definition", "{name}|{name} A, {name} B|{text}"),
        ("Term|Definition|Synonyms", "{name}|{text}|{name} A<br/>{name} B"),
        ("Term|English|Definition", "{name}|<ul><li>{name} A</li><li><code>{name} B</code></li></ul>|{text}"),
    ],
)
def test_alias_column_of_an_html_table_is_read_and_written(repo, header, row):
    repo.write_files({PATH: f"# Glossary\n\n{render_table(header, row)}"})
    assert read_aliases(repo) == {name: (f"{name} A", f"{name} B") for name in TERMS}
    repo.accept_change("term", name="Order", definition="A sale.")
    repo.accept_change("term", name="Cart", alias="Bag & box")
    repo.accept_change("term", name="Refund", definition="Money back.", alias="Return")
    repo.accept_change("term", name="Coupon", definition="A discount.")
    assert read_aliases(repo) == {
        "Cart": ("Bag & box", "Cart A", "Cart B"),
        "Order": ("Order A", "Order B"),
        "Refund": ("Return",),
        "Coupon": (),
    }
    old_cell = next(cell for cell in row.format(name="Cart", text="").split("|") if "Cart A" in cell)
    for cell in (f"Bag &amp; box, {old_cell}", "Picked goods.", "Return", "Money back."):
        assert f"<td>{cell}</td>" in repo.read_file(PATH)


def test_html_row_without_its_alias_cell_keeps_aliases_in_the_definition(repo):
    repo.write_files({PATH: f"# Glossary\n\n{render_table('Term|Definition|Aliases', '{name}|{text}')}"})
    repo.accept_change("term", name="Cart", alias="Bag")
    assert read_aliases(repo) == {"Cart": ("Bag",), "Order": ()}


def test_quoted_term_can_have_the_name_of_a_metadata_label(repo):
    repo.write_files(
        {PATH: "# Terms\n\n> **Project** — A unit.\n\n> **Task** — A step.\n\n> **Owner** — Its lead.\n"}
    )
    assert list(read_definitions(repo)) == ["Project", "Task", "Owner"]


def test_quoted_labels_within_each_term_are_not_terms(repo):
    entries = (
        f"## {name}\n\n> **In short:** {text}\n\n> **In use:** Often.\n\n" for name, text in TERMS.items()
    )
    repo.write_files({PATH: "# Glossary\n\n" + "".join(entries)})
    assert list(read_definitions(repo)) == list(TERMS)


def test_definition_has_all_dd_elements_and_its_code(repo):
    repo.write_files({PATH: "<dl>\n<dt>Cart</dt>\n<dd>A `List<Item>`.</dd>\n<dd>Not</br>paid.</dd>\n</dl>\n"})
    assert read_definitions(repo) == {"Cart": "A `List<Item>`. Not\npaid."}
    repo.accept_change("term", name="Cart", alias="Basket")
    assert "</dd>\n<dd>Not</br>paid. _Aliases_: Basket</dd>" in repo.read_file(PATH)


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Cart\n---\n Picked goods.\n<!--more-->\nLonger text.\n",
        "---\ntitle: Cart\n---\n\n{{GlossarySidebar}}\n\nPicked goods.\n",
        '---\ntitle: Cart\n---\nimport X from "./x";\n\n![A cart](a.png)\n\nPicked goods.\n',
        "---\ntitle: Cart\n---\n<p>Picked <b>goods</b>.</p>\n\n<p>Longer text.</p>\n",
        '---\ntitle: "Cart"\nshort_definition: Picked goods.\n---\n',
        "# Cart\n\n> **Status:** Draft\n\n> Picked goods.\n\nLonger text.\n",
    ],
)
def test_term_file_is_read_and_renamed(repo, text):
    repo.write_files({TERM_PATH: text})
    assert read_definitions(repo) == {"Cart": "Picked goods."}
    repo.accept_change("term", name="Cart", rename_to="Basket: large", definition="Unpaid goods.")
    terms = [(t.name, t.definition, t.status, t.replaced_by) for t in repo.open_project().list_terms()]
    assert terms == [
        ("Basket: large", "Unpaid goods.", "active", ""),
        ("Cart", "Picked goods.", "deprecated", "Basket: large"),
    ]
    assert repo.read_file("docs/glossary/basket-large.md").count("Longer text.") == text.count("Longer text.")


def test_front_matter_gives_aliases_and_a_copy_omits_its_identity(repo):
    front_matter = "---\ntitle: Cart\nid: cart\naka:\n- Trolley\naliases: [/old/cart/]\ntags: [shop]\n---\n"
    repo.write_files({TERM_PATH: f"{front_matter}Picked goods.\n"})
    repo.accept_change("term", name="Cart", alias="Bag")
    assert {*repo.open_project().list_terms()[0].aliases} == {"Bag", "Trolley"}
    repo.accept_change("term", name="Cart", rename_to="Basket")
    repo.accept_change("term", name="Basket", rename_to="BASKET")
    assert repo.read_file("docs/glossary/basket.md").startswith(
        "---\ntitle: BASKET\naka:\n- Trolley\ntags: [shop]\n---\nPicked goods."
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Payment terms\n\nWhen to pay.\n", [("Payment terms", "active")]),
        (
            "# Payment terms\n\nIntro.\n\n## Net\n\nLater.\n\n## Cash\n\nNow.\n",
            [("Net", "active"), ("Cash", "active")],
        ),
        ("---\ntitle: Cart\nstatus: Deprecated\n---\nGoods.\n", [("Cart", "deprecated")]),
        ("---\ntitle: Cart\nstatus: Completed\n---\nGoods.\n", [("Cart", "active")]),
    ],
)
def test_title_and_status_of_a_term_file(repo, text, expected):
    project = repo.write_files({TERM_PATH: text}).open_project()
    assert [(term.name, term.status) for term in project.list_terms()] == expected
