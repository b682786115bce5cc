"""Glossaries in block quotes, in HTML, and with one file per term."""

import pytest

from docurator.store.core.errors import DocuratorError

PATH = "docs/glossary.md"
TERMS = {"Cart": "Picked goods.", "Order": "A paid cart.", "Refund": "Money given back."}


def render_terms(template, separator="\n"):
    return separator.join(template.format(*term) for term in TERMS.items()) + "\n"


FORMATS = {
    "quotes": render_terms("> **{}**: {}", "\n\n"),
    "one quote": render_terms("> **{}** — {}", "\n>\n"),
    "quoted lines": render_terms("> **{}:** {}"),
    "quoted names": render_terms("> **{}**\n> {}", "\n\n"),
    "quoted headings": render_terms("> ### {}\n>\n> {}", "\n\n"),
    "dl": "<dl>\n" + render_terms("<dt>{}</dt><dd>{}</dd>") + "</dl>\n",
    "indented dl": "<dl>\n"
    + render_terms('  <dt id="x"><a href="#x">#</a> {}:</dt>\n  <dd>\n    {}\n  </dd>', "\n\n")
    + "</dl>\n",
    "details": render_terms("<details>\n<summary><b>{}</b></summary>\n\n{}\n\n</details>", "\n\n"),
    "table": "<table>\n<tr><th>Term</th><th>Meaning</th></tr>\n"
    + render_terms("<tr>\n<td>{}</td>\n<td>{}</td>\n</tr>")
    + "</table>\n",
}


def read_definitions(repo):
    return {term.name: term.definition for term in repo.open_project().list_terms()}


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("format_name", FORMATS)
def test_terms_are_read_added_changed_and_deprecated(repo, format_name, line_ending):
    text = f"# Glossary\n\n> **Note**: Keep it short.\n\n## Shop\n\n{FORMATS[format_name]}"
    repo.write_files({PATH: text.replace("\n", line_ending)})
    assert read_definitions(repo) == TERMS
    assert {term.section for term in repo.open_project().list_terms()} == {"Shop"}
    assert repo.open_project().list_diagnostics("glossary") == []

    repo.accept_change("term", name="Gift & card", definition="Credit if a < b.", boundary="Not a coupon.")
    added_lines = repo.read_file(PATH).splitlines()
    assert all(line in added_lines for line in text.splitlines())
    repo.accept_change("term", name="Order", definition="A cart\nthat is paid.")
    repo.accept_change("term", name="Refund", deprecate="yes", replaced_by="Cart")

    terms = {term.name: term for term in repo.open_project().list_terms()}
    assert list(terms) == ["Cart", "Gift & card", "Order", "Refund"]
    assert (terms["Gift & card"].definition, terms["Gift & card"].boundary) == (
        "Credit if a < b.",
        "Not a coupon.",
    )
    assert terms["Order"].definition == "A cart\nthat is paid."
    assert (terms["Refund"].status, terms["Refund"].replaced_by) == ("deprecated", "Cart")


def test_consecutive_dt_elements_are_aliases(repo):
    repo.write_files(
        {PATH: "# Glossary\n\n<dl><dt>Cart</dt><dt>Basket</dt><dd>A <code>list</code>.</dd></dl>\n"}
    )
    (term,) = repo.open_project().list_terms()
    assert (term.name, term.aliases, term.definition) == ("Cart", ("Basket",), "A `list`.")
    with pytest.raises(DocuratorError) as error:
        repo.accept_change("term", name="Order", definition="Paid.")
    assert error.value.code == "UNSAFE_EDIT"


@pytest.mark.parametrize(
    "remark",
    [
        "> **Example**: one.",
        "<details><summary>More on {name}</summary>Text.</details>",
        "```html\n<dl><dt>{name}s</dt><dd>x</dd><dt>y</dt><dd>z</dd></dl>\n```",
    ],
)
def test_remarks_within_heading_terms_are_not_terms(repo, remark):
    entries = (f"## {name}\n\n{text}\n\n{remark.format(name=name)}\n" for name, text in TERMS.items())
    repo.write_files({PATH: "# Glossary\n\n" + "\n".join(entries)})
    assert list(read_definitions(repo)) == list(TERMS)


@pytest.mark.parametrize("path_template", ["docs/glossary/{}.md", "docs/glossary/{}/index.md"])
@pytest.mark.parametrize("title_template", ["# {}", "---\ntitle: {}\n---"])
def test_one_file_per_term_is_read_and_written(repo, path_template, title_template):
    files = {
        path_template.format(name.lower()): f"{title_template.format(name)}\n\n{text}\n\n## Usage\n\nOften.\n"
        for name, text in TERMS.items()
    }
    repo.write_files(files | {"docs/glossary/index.md": "# Glossary\n\nOne page for each term.\n"})
    assert read_definitions(repo) == TERMS

    repo.accept_change("term", name="Gift card", definition="Credit.")
    repo.accept_change("term", name="Cart", definition="Unpaid goods.")
    assert read_definitions(repo) == TERMS | {"Gift card": "Credit.", "Cart": "Unpaid goods."}
    assert repo.read_file(path_template.format("gift-card")).endswith("\n\nCredit.\n")
    cart_path = path_template.format("cart")
    assert repo.read_file(cart_path) == files[cart_path].replace("Picked", "Unpaid")


@pytest.mark.parametrize("header", ["英文/代码名", "English", "Code name"])
def test_column_of_other_names_gives_aliases(repo, header):
    rows = f"| 术语 | {header} | 说明 |\n|---|---|---|\n| 购物车 | `ShoppingCart` | 未付款的商品。 |\n"
    (term,) = repo.write_files({PATH: f"# 术语表\n\n{rows}"}).open_project().list_terms()
    assert (term.name, term.aliases, term.definition) == ("购物车", ("ShoppingCart",), "未付款的商品。")


@pytest.mark.parametrize(
    "nested_text", ["".join("  " * depth + "- part\n" for depth in range(41)), ">" * 90 + " x\n"]
)
def test_file_past_the_nesting_limit_is_refused_by_name(repo, nested_text):
    project = repo.write_files(
        {PATH: f"# Glossary\n\n## Cart\n\n{nested_text}\n## Order\n\nPaid.\n"}
    ).open_project()
    assert [(d.path, d.code) for d in project.list_diagnostics("glossary")] == [(PATH, "TOO_DEEP")]


def test_list_at_the_nesting_limit_is_read_whole(repo):
    nested_text = "".join("  " * depth + "- part\n" for depth in range(40))
    repo.write_files({PATH: f"# Glossary\n\n## Cart\n\nPicked.\n\n{nested_text}\n## Order\n\nPaid.\n"})
    assert list(read_definitions(repo)) == ["Cart", "Order"]
