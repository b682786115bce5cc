"""Test the exact output, errors and warnings of adding, changing, renaming and deprecating terms."""

import pytest

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.review import verdicts
from docurator.store.sources.glossary import operation
from tests.store.sources.glossary.samples import BASKET, CART, FORMATS, PATH, REFUND

parametrize_formats = pytest.mark.parametrize("shape", FORMATS)
GROUPED_GLOSSARY = (
    "# G\n\n## Shop\n\n- **Cart**: a\n\n## Money\n\n- **Refund**: b\n\n## Later\n\n## See also\n\nA book.\n"
)


def apply_edit(repo, **fields):
    project = repo.open_project()
    verdicts.apply_change(project, operation.draft_change(project, fields))
    return {term.name: term for term in project.list_terms()}


def capture_edit_error(repo, **fields):
    before = repo.read_all_files()
    with pytest.raises(DocuratorError) as raised:
        apply_edit(repo, **fields)
    assert repo.read_all_files() == before
    return raised.value


@parametrize_formats
def test_rename_then_deprecate(repo, shape):
    apply_edit(
        repo.write_files({PATH: FORMATS[shape]}), name="cart", rename_to="Trolley", boundary="Not an order."
    )
    terms = apply_edit(repo, name="Basket", deprecate="yes")
    assert [
        (term.name, term.definition, term.status, term.replaced_by, term.boundary) for term in terms.values()
    ] == [
        ("Cart", CART, "deprecated", "Trolley", ""),
        ("Trolley", CART, "active", "", "Not an order."),
        ("Refund", REFUND, "active", "", ""),
        ("Basket", BASKET, "deprecated", "", ""),
    ]


@parametrize_formats
def test_fields_persist_across_definition_changes_until_cleared(repo, shape):
    apply_edit(repo.write_files({PATH: FORMATS[shape]}), name="Cart", source="ops", alias="bag")
    cart = apply_edit(repo, name="Cart", definition="New.", alias="tote", source="")["Cart"]
    assert (cart.definition, cart.source, sorted(cart.aliases)) == ("New.", "ops", ["bag", "tote"])
    cart = apply_edit(repo, name="Cart", alias="tote", clear="source\nalias")["Cart"]
    assert (cart.definition, cart.source, cart.aliases) == ("New.", "", ("tote",))


@pytest.mark.parametrize(
    ("before", "fields", "after"),
    [
        (
            "| 术语     | 定义       |\n| -------- | ---------- |\n| 购物车   | 已选的商品 |\n",
            {"name": "退款"},
            "| 术语     | 定义       |\n| -------- | ---------- |\n| 购物车   | 已选的商品 |\n"
            "| 退款     | d          |\n",
        ),
        (
            "| Term | Definition |\n|---|---|\n",
            {"boundary": "Not e."},
            "| Term | Definition |\n|---|---|\n| Quay | d _Boundary_: Not e. |\n",
        ),
        (
            "* **Cart** - a\n* **Éclair** - b\n* **Refund** - c\n",
            {"name": "dock"},
            "* **Cart** - a\n* **dock** - d\n* **Éclair** - b\n* **Refund** - c\n",
        ),
        ("1. **Refund**: a\n2. **Cart**: b\n", {}, "1. **Refund**: a\n2. **Cart**: b\n3. **Quay**: d\n"),
        (
            "# G\n\n### Cart\na\n\n---\n\n### Bag\nb\n\n[b]: b.md\n",
            {},
            "# G\n\n### Cart\na\n\n---\n\n### Bag\nb\n\n---\n\n### Quay\nd\n\n[b]: b.md\n",
        ),
        (
            "# G\n\n## C\n\n**Cart**: a\n\n## R\n\n**Refund**: b\n",
            {},
            "# G\n\n## C\n\n**Cart**: a\n\n## Q\n\n**Quay**: d\n\n## R\n\n**Refund**: b\n",
        ),
        (
            "# G\n\n## A-M\n\n**Cart**: a\n\n## N-Z\n\n**Refund**: b\n",
            {},
            "# G\n\n## A-M\n\n**Cart**: a\n\n## N-Z\n\n**Quay**: d\n\n**Refund**: b\n",
        ),
        (GROUPED_GLOSSARY, {}, GROUPED_GLOSSARY.replace("b\n\n## L", "b\n- **Quay**: d\n\n## L")),
        (GROUPED_GLOSSARY, {"section": "shop"}, GROUPED_GLOSSARY.replace("a\n", "a\n- **Quay**: d\n")),
        (
            GROUPED_GLOSSARY,
            {"section": "Later"},
            GROUPED_GLOSSARY.replace("Later\n", "Later\n\n- **Quay**: d\n"),
        ),
        (
            GROUPED_GLOSSARY,
            {"section": "Sea"},
            GROUPED_GLOSSARY.replace("## Later", "## Sea\n\n- **Quay**: d\n\n## Later"),
        ),
        (
            "## Cart\n\nOld\ntext.\n\n**Example**: two pears\n",
            {"name": "Cart", "definition": "One.\n\n```sh\n# two\n```"},
            "## Cart\n\nOne.\n\n```sh\n# two\n```\n\n**Example**: two pears\n",
        ),
        (
            "## Cart\n\na\n",
            {"definition": "# one\n```"},
            "## Cart\n\na\n\n## Quay\n\n\\# one<br>```\n",
        ),
        ("## Cart\n\na\n", {"name": "Scope"}, "## Cart\n\na\n\n## Scope\n\nDefinition: d\n"),
        ("**Cart**: a\n", {"name": "Cart", "rename_to": "CART", "definition": "a"}, "**CART**: a\n"),
        ("**Cart**:\n\n**Bag**: b\n", {"name": "Cart"}, "**Cart**: d\n\n**Bag**: b\n"),
        ("# G\n\n## Cart\n\n## Bag\n\nb\n", {"name": "Cart"}, "# G\n\n## Cart\n\nd\n\n## Bag\n\nb\n"),
    ],
)
def test_written_entry_matches_adjacent_format(repo, before, fields, after):
    apply_edit(repo.write_files({PATH: before}), **{"name": "Quay", "definition": "d"} | fields)
    assert repo.read_file(PATH) == after


def test_new_term_copies_labels_and_status_from_adjacent_entries(repo):
    apply_edit(
        repo.write_files({PATH: FORMATS["term-keeper in Chinese"]}), name="码头", definition="泊船处。"
    )
    added = f"## 码头\n- 类型：\n- 定义：泊船处。\n- 边界 / 反例：\n- 废弃含义：\n- 最后修改：{get_today()}\n"
    assert repo.read_file(PATH).endswith(added + "- 触发频率：1\n- 确认状态：已确认\n")
    apply_edit(repo.write_files({PATH: FORMATS["wide table"]}), name="Quay", definition="d", alias="pier")
    assert repo.read_file(PATH).endswith("| 2 | d | Quay | pier | Stable |\n")


def test_rename_supports_term_without_definition(repo):
    terms = apply_edit(
        repo.write_files({PATH: "# G\n\n## Cart\n\na\n\n## Bag\n"}), name="Bag", rename_to="Tote"
    )
    assert (terms["Bag"].replaced_by, terms["Tote"].definition) == ("Tote", "")


def test_approved_definition_confirms_term(repo):
    repo.write_files({PATH: "## Cart\n\n- Definition: a\n- Confirmation status: needs user confirmation\n"})
    assert apply_edit(repo, name="Cart", definition="a")["Cart"].status == "active"


def test_first_term_creates_indexed_glossary_and_ignores_unrelated_context_file(repo):
    front = "---\nid: index\ntitle: Index\nstatus: active\nowner: ops\nlast-verified: 2025-01-01\n---\n\n"
    index = front + "# Index\n\n- [Protocol](AGENT-PROTOCOL.md) - The rules\n"
    context = "# Shop\n\n## Stack\n\n- **Server**: Django\n"
    repo.write_files(
        {"docs/README.md": index, "docs/AGENT-PROTOCOL.md": "# Protocol\n", "CONTEXT.md": context}
    )
    repo.accept_change("term", name="Router", definition="Hands on.", boundary="Not a scheduler.")
    assert "\ntitle: Project Glossary\nstatus: active\nowner: ops\n" in repo.read_file(PATH)
    assert repo.read_file(PATH).endswith(
        "\n## Router\n\n- Definition: Hands on.\n"
        "- Boundary / anti-example: Not a scheduler.\n- Last modified: "
        f"{get_today()}\n"
        "- Trigger frequency: 0\n- Confirmation status: confirmed\n"
    )
    assert "(glossary.md)" in repo.read_file("docs/README.md")
    assert "<td>Router</td>" in repo.read_file("docs/glossary.html")
    assert repo.read_file("CONTEXT.md") == context
    assert operation.plan_new_glossary(repo.open_project()) == []


def test_empty_glossary_uses_localized_term_keeper_format(repo):
    apply_edit(
        repo.write_files({"docs/术语表.md": "# 术语表\n\n项目里的词。\n"}), name="码头", definition="泊船处。"
    )
    assert "项目里的词。\n\n## 码头\n\n- 类型：\n- 定义：泊船处。\n" in repo.read_file("docs/术语表.md")
    assert list(repo.read_all_files()) == ["docs/术语表.md"]


def test_section_selects_target_glossary(repo):
    repo.write_files({PATH: "**Bag**: a\n", "docs/sea/glossary.md": GROUPED_GLOSSARY})
    assert operation.list_sections(repo.open_project()) == [PATH, "Shop", "Money"]
    assert (
        apply_edit(repo, name="Quay", definition="d", section="Money")["Quay"].path == "docs/sea/glossary.md"
    )
    assert apply_edit(repo, name="Pier", definition="d")["Pier"].path == PATH


def test_id_disambiguates_duplicate_names(repo):
    repo.write_files({PATH: "- **Cart**: a\n- **Cart**: b\n"})
    candidates = capture_edit_error(repo, name="Cart", definition="c").details["candidates"]
    apply_edit(repo, name="Cart", definition="c", id=candidates[1])
    assert repo.read_file(PATH) == "- **Cart**: a\n- **Cart**: c\n"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"name": " "}, "INVALID_INPUT"),
        ({"name": "Quay"}, "INVALID_INPUT"),
        ({"name": "Quay", "definition": "?"}, "INVALID_INPUT"),
        ({"name": "Cart", "replaced_by": "cart"}, "INVALID_INPUT"),
        ({"name": "Cart", "deprecate": "yes", "rename_to": "Bag"}, "INVALID_INPUT"),
        ({"name": "Quay", "deprecate": "yes"}, "OBJECT_NOT_FOUND"),
        ({"name": "Cart", "rename_to": "refund"}, "STATE_CONFLICT"),
        ({"name": "cart", "definition": f" {CART}\r\n", "alias": "Cart"}, "NO_CHANGE"),
    ],
)
def test_invalid_edit_raises_error_code(repo, fields, code):
    assert capture_edit_error(repo.write_files({PATH: FORMATS["table"]}), **fields).code == code


def test_unsafe_edit_error_reports_path_and_line(repo):
    error = capture_edit_error(
        repo.write_files({PATH: "**Cart**: a\n\n**Bag**: b\n"}), name="See also", definition="c"
    )
    assert (error.code, error.details) == ("UNSAFE_EDIT", {"path": PATH, "line": 3})


def test_unreadable_glossary_fails_edit_without_fallback(repo):
    repo.write_files({PATH: "## Café\n\na\n".encode("latin-1"), "UBIQUITOUS_LANGUAGE.md": "**Bag**: b\n"})
    assert capture_edit_error(repo, name="Quay", definition="d").code == "NOT_UTF8"


def test_only_term_content_changes_conflict(repo):
    text = FORMATS["term-keeper"]
    change = operation.draft_change(
        repo.write_files({PATH: text}).open_project(), {"name": "Cart", "definition": "New."}
    )

    def find_conflict(current_text):
        return operation.find_conflict(repo.write_files({PATH: current_text}).open_project(), change)

    assert not find_conflict("\n" + text.replace("frequency: 3", "frequency: 9").replace(REFUND, "Other."))
    base_text, current_text = find_conflict(text.replace(CART, "Edited."))
    assert CART in base_text and "Edited." in current_text
    assert find_conflict(text.replace("## Cart", "## Bag")) == (change.base, "")


def test_concurrent_addition_is_an_overridable_conflict(repo):
    proposal = repo.write_files({PATH: "**Cart**: a\n"}).propose_change(
        "term", name="Quay", definition="Ours."
    )
    repo.write_files({PATH: "**Cart**: a\n\n**Quay**: Theirs.\n"})
    assert operation.find_conflict(repo.open_project(), proposal.change) == ("", "Quay: Theirs.")
    repo.approve_proposal(proposal, confirmed_codes=["CONFLICT"])
    assert repo.read_file(PATH) == "**Cart**: a\n\n**Quay**: Ours.\n"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"name": "Carts"}, ["Carts is close to the existing term Cart."]),
        ({"name": "Agent Ruoter"}, ["Agent Ruoter is close to the existing term Agent Router."]),
        ({"name": "Card"}, []),
        ({"name": "Payment tier 2"}, []),
        ({"name": "trolley"}, ["trolley is a word to avoid for Cart."]),
        ({"name": "Bag"}, ["Bag is deprecated. Use Cart instead."]),
        ({"name": "Cart", "rename_to": "Carts"}, []),
        ({"name": "Cart", "replaced_by": "Quay"}, ["Its replacement, Quay, is not a term."]),
        ({"name": "Quay", "alias": "cart"}, ["The alias cart is already a term."]),
        ({"name": "Quay", "section": "Sea"}, ['No section "Sea" contains terms yet.']),
    ],
)
def test_proposal_produces_expected_warnings(repo, fields, expected):
    text = "**Cart**: a\n_Avoid_: trolley\n\n**Bag**: Deprecated: use Cart.\n\n**Agent Router**: c\n\n"
    project = repo.write_files({PATH: text + "**Payment tier 1**: d\n"}).open_project()
    assert (
        operation.list_warnings(project, operation.draft_change(project, fields | {"definition": "New."}))
        == expected
    )


@parametrize_formats
def test_revive_reverts_deprecation(repo, shape):
    apply_edit(repo.write_files({PATH: FORMATS[shape]}), name="Cart", deprecate="yes", replaced_by="Basket")
    assert apply_edit(repo, name="Cart", revive="yes")["Cart"].status == "active"
    assert repo.read_file(PATH).replace(get_today(), "2025-03-04").split() == FORMATS[shape].split()
    assert capture_edit_error(repo, name="Cart", revive="yes").code == "NO_CHANGE"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- ~~**Cart**~~: Picked.", "- **Cart**: Picked."),
        ("- **Cart** (deprecated): Picked.", "- **Cart**: Picked."),
        ("## ~~Cart~~\n\nPicked.", "## Cart\n\nPicked."),
        ("## Cart\n\nPicked.\n\n**Deprecated**: Use Bag.", "## Cart\n\nPicked."),
        (
            "| Term | Meaning |\n|-|-|\n| ~~Cart~~ | Picked. |",
            "| Term | Meaning |\n|-|-|\n| Cart | Picked. |",
        ),
    ],
)
def test_revive_removes_manual_deprecation_markup(repo, before, after):
    apply_edit(repo.write_files({PATH: f"# Glossary\n\n{before}\n"}), name="Cart", revive="yes")
    assert repo.read_file(PATH) == f"# Glossary\n\n{after}\n"


def test_revive_fails_if_definition_or_section_marks_term_deprecated(repo):
    repo.write_files(
        {PATH: "# G\n\n## Shop\n\n- **Cart**: Deprecated. Say bag.\n\n## Retired\n\n- **Till**: Old.\n"}
    )
    assert capture_edit_error(repo, name="Cart", revive="yes").code == "INVALID_INPUT"
    assert capture_edit_error(repo, name="Till", revive="yes").code == "UNSAFE_EDIT"
    proposed = repo.run_json("propose", "term", "Cart", "--revive", "--definition", "Picked.")
    assert proposed["warnings"] == ["This revives Cart, which is deprecated."]
    assert apply_edit(repo, name="Cart", revive="yes", definition="Picked.")["Cart"].status == "active"


def test_new_glossary_labels_only_the_fields_that_have_a_value(repo):
    repo.accept_change("term", name="Cart", definition="Goods.", boundary="Not paid.")
    repo.accept_change("term", name="Order", definition="Paid.", type="noun")
    repo.accept_change("term", name="Cart", source="Sales")
    repo.accept_change("term", name="Order", rename_to="Sale")
    lines = repo.read_file(PATH).splitlines()
    assert [line for line in lines if line.endswith(":")] == []
    assert {"- Source / owner: Sales", "- Type: noun", "- Definition: Goods."} <= {*lines}
    assert [(term.name, term.status, term.replaced_by) for term in repo.open_project().list_terms()] == [
        ("Cart", "active", ""),
        ("Order", "deprecated", "Sale"),
        ("Sale", "active", ""),
    ]
