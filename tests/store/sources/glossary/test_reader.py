"""Test the entries, field values and diagnostics that the glossary reader produces."""

import re
import unicodedata

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import parse_document
from docurator.store.sources import glossary
from docurator.store.sources.glossary.reader import read_glossary
from tests.store.sources.glossary.samples import BASKET, CART, FORMATS, PATH, REFUND, render_entries

TABLE = "| Term | Definition |\n|---|---|\n| Cart | Picked. |\n| Refund | Sent back. |\n"
TEXT_VARIANTS = {
    "clean": lambda text: text,
    "CRLF and a BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "no-break spaces": lambda text: re.sub(r"(?m)^([-*:]|#+) ", "\\1\u00a0", text),
    "full-width colons": lambda text: text.replace("**: ", "**：").replace("Definition: ", "Definition："),
}


def parse_glossary(text, path=PATH):
    return read_glossary(parse_document(path, text.encode()))


def parse_names(text, path=PATH):
    return [term.name for term in parse_glossary(text, path).terms]


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format_parses_in_every_text_variant(format_name):
    for transform_text in TEXT_VARIANTS.values():
        result = parse_glossary(transform_text(FORMATS[format_name]))
        pairs = [(term.name, term.definition) for term in result.terms]
        assert pairs == [("Cart", CART), ("Refund", REFUND), ("Basket", BASKET)]
        assert not result.diagnostics


def test_term_keeper_fields_are_parsed():
    text = (
        "# Project Glossary\n\n## Router\n\n- TYPE: module meaning\n- 定义：Hands a request on.\n"
        "- Source: ops\n"
        "- Maintenance/update rule: yearly\n- Boundary: Not a scheduler.\n- Deprecated meaning: a proxy\n"
        "- Last modified date: 4 March 2025\n- Usage frequency: 1,204\n- 确认状态：待确认\n"
    )
    (term,) = parse_glossary(text).terms
    assert term[:8] == ("term:router", "Router", "Hands a request on.", PATH, 3, 13, "unconfirmed", "")
    assert term[8:13] == ("module meaning", "Not a scheduler.", "ops", "yearly", "a proxy")
    assert (term.modified, term.frequency) == ("2025-03-04", 1204)


def test_aliases_and_avoided_words_are_parsed():
    table = "| 标准术语 | 常见别名 / 英文 | 说明 | Aliases to avoid |\n|-|-|-|-|\n"
    table += "| 购物车 | cart、车 | 已选商品 | — |\n"
    assert [(term.definition, term.aliases, term.avoid) for term in parse_glossary(table).terms] == [
        ("已选商品", ("cart", "车"), ())
    ]
    assert parse_glossary(FORMATS["avoid lines"]).terms[0].avoid == ("thing", "stuff")
    assert parse_glossary("**Purchase order** (PO): An offer to buy.").terms[0].aliases == ("PO",)


@pytest.mark.parametrize(
    ("entry", "status", "replaced_by"),
    [
        ("**Bag**: Deprecated. Use **Cart** instead.", "deprecated", "Cart"),
        ("**Bag** (deprecated): See [Cart](#cart).", "deprecated", "Cart"),
        ("**~~Bag~~**: Held goods.", "deprecated", ""),
        ("## Retired terms\n\n**Bag**: Held goods.", "deprecated", ""),
        ("**Bag**: 已废弃，改用「购物车」。", "deprecated", "购物车"),
        ("**Bag**: Deprecated calls are kept here. Use **Cart** too.", "active", ""),
    ],
)
def test_deprecation_status_and_replacement_are_parsed(entry, status, replaced_by):
    assert [(term.name, term.status, term.replaced_by) for term in parse_glossary(entry).terms] == [
        ("Bag", status, replaced_by)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "# Words\n\n## C\n\n### Cart {#cart}\nPicked.\n\n## R\n\n### <a id='r'></a>Refund\nSent back.\n",
        "# Cart\n\nPicked.\n\n# Refund\n\nSent back.\n",
        "# Words\n\n## Purpose\n\nTo agree.\n\n## 1. Cart\n\nPicked.\n\n"
        "## 2. Refund\n\nBack.\n\n## Notes\n\nNo.\n",
        "# Words\n\n## Cart\n\nPicked:\n\n- **Saved**: later\n\n## Refund\n\nSent back.\n"
        "\n#### In part\n\nSome of it.\n\n## Contents\n\n- [Cart](#cart)\n",
        f"# Words\n\n**Note**: read this first.\n\n## Shop\n\n{TABLE}\n"
        "## Relationships\n\n- **Cart**: has lines\n",
        f"# Words\n\n{TABLE}\n| Date | Description |\n|-|-|\n| May | Begun |\n",
        "Our terms\n| Term | Definition |\n|-|-|\n| Cart | Picked. |\n| | |\n\n| Refund | Sent back. |\n",
        "# Words\n\n**Version**: 2\n**Owner**: ops\n\n**Cart**: Picked.\n\n"
        "**Example**: two\n\n**Refund**: Back.\n",
        "**Shop**\n\n- **[Cart](cart.md):** Picked.\n- **Refund**: Sent back.\n- see the wiki\n",
        "- [Cart]{#cart}\n\n  Picked.\n\n- [Refund]{#refund}\n\n  Sent back.\n",
        "**Cart** [shop]\nPicked.\n\n```\n**Code**: no term\n```\n\n**Refund**\n\nSent back.\n",
    ],
)
def test_surrounding_content_is_not_parsed_as_terms(text):
    assert parse_names(text) == ["Cart", "Refund"]


@pytest.mark.parametrize(
    "template",
    [
        "### {0}\n\n**{0} in full** - {1}",
        "## {}\n\n| Field | Value |\n|-|-|\n| Definition | {} |\n| Team | ops |",
        "**{}**: {}\n\n**Used in**: the till",
    ],
)
def test_bold_text_and_tables_in_entry_body_are_not_terms(template):
    assert parse_names("# Words\n\n" + render_entries(template)) == ["Cart", "Refund", "Basket"]


def test_name_defined_in_several_contexts_is_a_term():
    groups = (
        f"## Context {n}\n\n- **Order**: o\n" + "".join(f"- **T{n}{m}**: t\n" for m in range(8))
        for n in "abc"
    )
    assert parse_names("\n".join(groups)).count("Order") == 3


def test_acronym_list_among_heading_terms_is_a_group():
    text = (
        "# Words\n\n"
        + render_entries("## {}\n\n{}")
        + "\n## Acronyms\n\n- **A1**: a\n- **B2**: b\n- **C3**: c\n"
    )
    term_sections = [(term.name, term.section) for term in parse_glossary(text).terms]
    assert term_sections[2:4] == [("Basket", ""), ("A1", "Acronyms")]


def test_term_name_can_equal_a_field_label():
    assert parse_names("- **Source**: A feed.\n- **Note**: A memo.\n- **Type**: A kind.\n") == [
        "Source",
        "Note",
        "Type",
    ]


def test_decomposed_name_is_normalized_to_nfc():
    assert parse_names(unicodedata.normalize("NFD", "**Café**: Coffee.")) == ["Café"]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("# Words\n\n- cart\n- refund\n", "NOT_UNDERSTOOD", 3),
        ("# Words\n\nOurs.\n\n> **Cart**: Picked.\n", "NOT_UNDERSTOOD", 5),
        ("# Words\n\n> 购物车：已选的商品。\n", "NOT_UNDERSTOOD", 3),
        ("# Words\n\nCart = picked\n", "NOT_UNDERSTOOD", 3),
        ("# Words\n\n<ul><li>Cart: picked.</li></ul>\n", "NOT_UNDERSTOOD", 3),
        ("# Words\n\n## Start\n\n1. Say cart.\n\n## Review\n\nDo:\n\n- [x] Ask\n", "NOT_UNDERSTOOD", 5),
        ("# Words\n\n" + "Long prose. " * 60, "NOT_UNDERSTOOD", 3),
        (FORMATS["table"] + "\n## More\n\n" + "- a word without a meaning\n" * 70, "NOT_UNDERSTOOD", 13),
        (TABLE + "| Pipe | `a|b` |\n", "EXTRA_CELLS", 5),
        ("## Cart\n\n- Definition: Picked.\n- Last modified: 03/04/2025\n", "BAD_DATE", 1),
        ("## Cart\n\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n", "CONFLICT_MARKERS", 3),
        ("## Café\n\nCoffee.\n".encode("latin-1"), "NOT_UTF8", 1),
    ],
)
def test_diagnostic_has_expected_code_and_line(repo, text, code, line):
    assert [
        (diagnostic.code, diagnostic.line)
        for diagnostic in glossary.list_diagnostics(repo.write_files({PATH: text}).open_project())
    ] == [(code, line)]


def test_empty_glossary_has_no_diagnostics():
    remarks = "# Glossary\n\n> **Note**: keep it short.\n\n<!-- <dt>Name</dt> -->\n"
    for text in (
        "",
        remarks,
        "# Glossary\n\nWords go here.\n",
        "# Glossary\n\n| Term | Definition |\n|-|-|\n",
    ):
        assert (parse_glossary(text).terms, parse_glossary(text).diagnostics) == ([], ())


def test_context_file_requires_glossary_heading_or_setting(repo):
    text = "# Shop\n\n## Stack\n\n- **Server**: Django\n- **Store**: Postgres\n"
    assert parse_names(text + "\n## Language\n\n**Cart**: Picked.\n", "CONTEXT.md") == ["Cart"]
    assert parse_names("# Shop Domain Language\n\n## Cart\n\nPicked goods.\n", "CONTEXT.md") == ["Cart"]
    project = repo.write_files({"CONTEXT.md": text}).open_project()
    assert (project.list_terms(), [diagnostic.code for diagnostic in glossary.list_diagnostics(project)]) == (
        [],
        ["NOT_A_GLOSSARY"],
    )
    project = repo.write_files({"docurator.toml": 'paths.glossary = "CONTEXT.md"'}).open_project()
    assert [term.name for term in project.list_terms()] == ["Server", "Store"]


def test_find_term_matches_id_name_or_alias(repo):
    project = repo.write_files(
        {PATH: TABLE, "UBIQUITOUS_LANGUAGE.md": "**cart** (Trolley): On wheels.\n"}
    ).open_project()
    assert (
        glossary.find_term(project, "ＲＥＦＵＮＤ").id
        == glossary.find_term(project, "term:refund").id
        == "term:refund"
    )
    assert glossary.find_term(project, "trolley").id == "term:cart@UBIQUITOUS_LANGUAGE.md"
    assert glossary.find_term(project, f"term:cart@{PATH}").definition == "Picked."
    assert glossary.find_term(project, "Quay") is None
    with pytest.raises(DocuratorError, match=f"{PATH}:3 and UBIQUITOUS_LANGUAGE.md:1"):
        glossary.find_term(project, "Cart")


def test_category_column_is_not_the_name_column():
    rows = "".join(f"| Shop | {name} | Some words on it. |\n" for name in ("Cart", "Refund", "Till", "Quay"))
    assert parse_names("| Area | English | Remarks |\n|-|-|-|\n" + rows) == ["Cart", "Refund", "Till", "Quay"]


def test_summary_list_does_not_duplicate_heading_terms():
    text = (
        "# Words\n\n## Shop\n\n"
        + render_entries("### {}\n\n{}")
        + "\n## At a glance\n\n"
        + render_entries("- **{}**: {}", "\n")
    )
    assert parse_names(text + "- **Till**: Holds cash.\n") == ["Cart", "Refund", "Basket", "Till"]


def test_name_resembling_letter_heading_is_a_term():
    assert (
        parse_names("# Words\n\n" + render_entries("## {}\n\n{}") + "\n## I/O\n\nBytes in and out.\n")[-1]
        == "I/O"
    )


def test_many_headings_without_text_are_terms_and_a_few_are_an_outline():
    expected = ["Cart", "Refund", "Basket", "Till", "Quay"]
    assert parse_names("# Words\n\n" + "".join(f"## {name}\n\n" for name in expected)) == expected
    assert parse_names("#### Cart\n\n#### Refund\n") == expected[:2]
    assert parse_names("# Words\n\n## Shop\n\n## Stock\n") == []


def test_link_with_parentheses_in_target_starts_an_entry():
    assert parse_names("- [Cart](wiki/Cart_(shop)): Picked.\n- [Refund](refund.md): Back.\n") == [
        "Cart",
        "Refund",
    ]


def test_synonym_lines_above_indented_body_start_an_entry():
    terms = parse_glossary("Cart\n  Picked.\n\nRefund\nPayback\n  Sent back.\n").terms
    assert [(term.name, term.definition) for term in terms] == [("Cart", "Picked."), ("Refund", "Sent back.")]


@pytest.mark.parametrize(
    "body",
    [
        render_entries("## Working with a {}\n\nA _shopper_ fills a _cart_ at the _till_. {}"),
        render_entries("## On the {0}\n\n- [{0}](a.md)\n- [More](b.md)"),
    ],
    ids=["a guide in prose", "lists of links"],
)
def test_unsupported_content_under_headings_is_reported(body):
    glossary = parse_glossary("# Words\n\n" + body)
    assert [diagnostic.code for diagnostic in glossary.diagnostics] == ["NOT_UNDERSTOOD"]
    assert {term.is_uncertain for term in glossary.terms} == {True}


def test_trailing_tag_is_excluded_from_name():
    assert parse_names("# Words\n\n" + render_entries("## {} `[shop]`\n\n{}")) == ["Cart", "Refund", "Basket"]


@pytest.mark.parametrize(
    ("heading", "text", "extra_names"),
    [
        ("Cart vs Basket", "- **Cart** (web): online\n- **Basket**: in the shop", []),
        ("Cart vs. Basket", "A `Cart` is online and a **basket** is not.", []),
        ("Build vs buy", "The choice to make a part or to order it.", ["Build vs buy"]),
        ("Player vs Player", "A mode in which a **player** meets another.", ["Player vs Player"]),
    ],
)
def test_comparison_heading_is_not_a_term(heading, text, extra_names):
    parsed_names = parse_names("# Words\n\n" + render_entries("## {}\n\n{}") + f"\n## {heading}\n\n{text}\n")
    assert parsed_names == ["Cart", "Refund", "Basket", *extra_names]
