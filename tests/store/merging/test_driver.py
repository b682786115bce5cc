"""Merging three versions of one file by entry."""

import pytest

from docurator.store.merging.driver import merge_file
from docurator.store.merging.text_merge import UnsupportedMergeError, Versions
from docurator.store.sources.glossary import parse_glossary_bytes
from docurator.store.sources.glossary.rendering import render_page

GLOSSARY, BOARD, INDEX, LOG = "docs/glossary.md", "docs/STATE.md", "docs/README.md", "docs/decisions.md"
ENTRY_FORMATS = {
    "heading": ("", "## {0}\n\nThe {0} thing.\n", "\n"),
    "rule": ("", "## {0}\n\nThe {0} thing.\n", "\n---\n\n"),
    "bullet": ("", "- **{0}**: The {0} thing.\n", ""),
    "paragraph": ("", "**{0}**: The {0} thing.\n", "\n"),
    "table": ("| Term | Meaning |\n|---|---|\n", "| {0} | The {0} thing. |\n", ""),
    "deflist": ("", "{0}\n: The {0} thing.\n", "\n"),
}
TERM = (
    "# Glossary\n\n## Cart\n\n- Definition: {}\n- Boundary: {}\n"
    "- Last modified: {}\n- Trigger frequency: {}\n"
)


@pytest.fixture
def merge(repo):
    """Return a function that merges three texts as versions of a path, and returns the text."""

    def merge_texts(path, *texts, has_conflict=False):
        repo.write_files({path: texts[1]})
        result = merge_file(repo.open_project(), path, Versions(*(text.encode() for text in texts)))
        assert result.has_conflict == has_conflict == (b"<<<<<<< ours" in result.data)
        return result.data.decode()

    return merge_texts


def build_glossary(entry_format, names):
    header, template, separator = ENTRY_FORMATS[entry_format]
    return "# Glossary\n\n" + header + separator.join(template.format(name) for name in names.split())


def build_page(repo, text):
    return str(render_page("glossary.md", parse_glossary_bytes(repo.open_project(), GLOSSARY, text.encode())))


def assert_glossary_and_page(repo, merge, *texts):
    """Assert that the first three `texts` merge into the fourth, and their pages into its page."""
    assert merge(GLOSSARY, *texts[:3]) == texts[3]
    pages = [build_page(repo, text) for text in texts]
    assert merge("docs/glossary.html", *pages[:3]) == pages[3]


@pytest.mark.parametrize("entry_format", ENTRY_FORMATS)
@pytest.mark.parametrize(
    "versions",
    [
        (
            "Bin Cart Order",
            "Bin Cart Order Tax Zone",
            "Bin Cart Order Seat Van",
            "Bin Cart Order Seat Tax Van Zone",
        ),
        ("Cart Order Tax", "Bin Cart Order Tax", "Aisle Cart Order Tax", "Aisle Bin Cart Order Tax"),
        (
            "Order Bin Tax Cart",
            "Order Bin Tax Cart Van",
            "Order Bin Tax Cart Seat",
            "Order Bin Tax Cart Van Seat",
        ),
        ("Bin Cart Order Tax", "Bin Cart Order", "Bin Cart Order Tax Van", "Bin Cart Order Van"),
        ("Bin Cart Order", "Bin Cart Van Order", "Van Bin Cart Order Zone", "Bin Cart Van Order Zone"),
        ("Bin Cart Order Tax Van", "Bin Tax Van", "Bin Cart Van", "Bin Van"),
    ],
)
def test_terms_combine_in_the_order_of_the_file(repo, merge, entry_format, versions):
    assert_glossary_and_page(repo, merge, *(build_glossary(entry_format, names) for names in versions))


@pytest.mark.parametrize(
    "encode", [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, str.rstrip]
)
def test_line_endings_bom_and_missing_final_newline_are_kept(merge, encode):
    versions = ("Bin Cart", "Bin Cart Van", "Bin Cart Tax", "Bin Cart Tax Van")
    *texts, expected = (encode(build_glossary("heading", names)) for names in versions)
    assert merge(GLOSSARY, *texts) == expected


def test_footer_stays_last_and_is_not_repeated(merge):
    footer = "\n[spec]: https://example.invalid/spec\n"
    versions = ("Bin Cart", "Bin Cart Van", "Bin Cart Tax", "Bin Cart Tax Van")
    *texts, expected = (build_glossary("heading", names) + footer for names in versions)
    assert merge(GLOSSARY, *texts) == expected
    *texts, expected = (
        "# State\n\n## Log\n" + "".join(f"\n### 2026-03-0{day}\n\nDone.\n" for day in days) + footer
        for days in ("12", "124", "123", "1234")
    )
    assert merge(BOARD, *texts) == expected


def test_counts_add_up_and_different_fields_merge(repo, merge):
    assert_glossary_and_page(
        repo,
        merge,
        TERM.format("Picked goods.", "Unpaid.", "2026-01-01", 3),
        TERM.format("Chosen goods.", "Unpaid.", "2026-03-01", 5),
        TERM.format("Picked goods.", "Not a wish list.", "2026-02-01", 5),
        TERM.format("Chosen goods.", "Not a wish list.", "2026-03-01", 7),
    )


def test_two_definitions_conflict_even_in_separate_words(repo, merge):
    definitions = ("Goods that a buyer picked.", "Items that a buyer picked.", "Goods that a buyer paid.")
    texts = [TERM.format(text, "-", "2026-01-01", count) for count, text in enumerate(definitions)]
    merged = merge(GLOSSARY, *texts, has_conflict=True)
    assert definitions[1] in merged and definitions[2] in merged and merged.count("frequency") == 1
    page = merge("docs/glossary.html", *(build_page(repo, text) for text in texts), has_conflict=True)
    assert definitions[1] in page and definitions[2] in page


def test_one_name_added_at_two_positions_conflicts_and_other_additions_combine(merge):
    base, ours, theirs = (
        build_glossary("heading", names) for names in ("Bin Cart", "Seat Bin Cart Van", "Bin Cart Seat Tax")
    )
    merged = merge(GLOSSARY, base, ours, theirs.replace("The Seat", "Another"), has_conflict=True)
    assert [merged.count(text) for text in ("## Seat", "<<<<<<<", "Another", "## Tax", "## Van")] == [1] * 5


def test_changed_and_removed_term_conflicts(merge):
    base, ours = (build_glossary("heading", names) for names in ("Bin Cart Order", "Bin Order"))
    assert "New thing" in merge(GLOSSARY, base, ours, base.replace("The Cart", "New"), has_conflict=True)


def test_term_that_one_side_moved_gets_the_edit_of_the_other(merge):
    base, ours = (build_glossary("heading", names) for names in ("Bin Cart Order Tax", "Cart Order Tax Bin"))
    assert merge(GLOSSARY, base, ours, base.replace("The Bin", "New")) == ours.replace("The Bin", "New")


def test_different_prose_at_one_position_conflicts(merge):
    base = build_glossary("table", "Bin Cart")
    ours, theirs = (base.replace("\n\n", f"\n\n{text}\n\n") for text in ("Be brief.", "Be thorough."))
    assert "Be thorough." in merge(GLOSSARY, base, ours, theirs, has_conflict=True)


def test_renamed_section_keeps_an_addition_of_the_other_side(merge):
    base = "# State\n\n## Now\n\nSome text.\n\n- One\n- Two\n"
    assert merge(BOARD, base, base.replace("Now", "Active"), base + "- Three\n") == (
        base.replace("Now", "Active") + "- Three\n"
    )


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("header", "template", "separator"),
    [
        ("", "- 2026-03-0{0}: work {0}\n", ""),
        ("| Date | What |\n|---|---|\n", "| 2026-03-0{0} | work {0} |\n", ""),
        ("", "### 2026-03-0{0}\n\nWork {0}.\n", "\n"),
    ],
)
def test_log_lines_combine_by_date(merge, step, header, template, separator):
    *texts, expected = (
        "# State\n\n## Log\n\n" + header + separator.join(template.format(day) for day in days[::step])
        for days in ("12", "1246", "1235", "123456")
    )
    assert merge(BOARD, *texts) == expected


def test_same_new_heading_is_written_once(merge):
    base = "# State\n\n## Now\n\n- [ ] Pay\n"
    log = "\n## Session log\n\n"
    ours, theirs = "- 2026-03-01: ours\n", "- 2026-03-01: theirs\n"
    merged = merge(BOARD, base, base + log + ours, base + "- [ ] Ship\n" + log + theirs)
    assert merged == base + "- [ ] Ship\n" + log + theirs + ours


def test_adjacent_and_nested_items_merge_but_two_texts_of_one_item_conflict(merge):
    base = "# State\n\n## Now\n\n- [ ] Pay\n- [ ] Ship the order\n  - [ ] Box\n"
    ours = base.replace("[ ] Pay", "[x] Pay") + "  - [ ] Label\n"
    theirs = base.replace("[ ] Ship", "[x] Ship") + "  - [ ] Post\n"
    assert merge(BOARD, base, ours, theirs) == ours.replace("[ ] Ship", "[x] Ship") + "  - [ ] Post\n"
    merge(BOARD, base, base.replace("Pay", "Pay now"), base.replace("Pay", "Pay later"), has_conflict=True)
    merge(BOARD, base, base.replace("Pay", "Pay now"), base.replace("- [ ] Pay\n", ""), has_conflict=True)


def test_index_rows_combine_by_path_and_two_descriptions_conflict(merge):
    *texts, expected = (
        "# Documents\n\n| File | What |\n|---|---|\n" + "".join(f"| [{n}]({n}.md) | Page |\n" for n in names)
        for names in ("az", "acz", "abdz", "abcdz")
    )
    assert merge(INDEX, *texts) == expected
    merge(INDEX, texts[0], texts[1], texts[1].replace("c.md) | Page", "c.md) | Other"), has_conflict=True)


def test_decision_log_combines_by_number_and_one_number_conflicts(merge):
    def build_log(numbers):
        entries = (f"\n## D{number}: Rule {number}\n\nStatus: accepted\n" for number in numbers)
        return f"# Decisions\n\nNext number: {max(numbers) + 1}\n" + "".join(entries)

    base, ours = build_log([7, 8]), build_log([7, 8, 10])
    assert merge(LOG, base, ours, build_log([7, 8, 9])) == build_log([7, 8, 9, 10])
    merge(LOG, base, ours, ours.replace("Rule 10", "Other rule"), has_conflict=True)


@pytest.mark.parametrize(
    ("path", "texts"),
    [
        ("docs/glossary.html", ("<p>a</p>\n", "<p>b</p>\n", "<p>c</p>\n")),
        (BOARD, ("- a\n", "- a\r\n", "- a\n- b\n")),
        (BOARD, ("- a\n- b\n  - c\n  - d\n", "- a\n  - c\n  - d\n", "- a\n  - c\n")),
    ],
)
def test_unsupported_input_is_left_to_git(merge, path, texts):
    with pytest.raises(UnsupportedMergeError):
        merge(path, *texts)


RULES = "# Rules\n\n## Money\n\n- Store cents.\n"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("- Round half up.\n", "- Log refunds.\n"),
        ("\n## Tests\n\nRun them first.\n", "\n## Logs\n\nWrite JSON.\n"),
        ("- Round half up.\n", "\n## Logs\n\n```sh\n# follow\ntail -f log\n```\n"),
    ],
)
def test_rules_appended_on_both_sides_combine(merge, ours, theirs):
    assert merge("AGENTS.md", RULES, RULES + ours, RULES + theirs) == RULES + ours + theirs


@pytest.mark.parametrize(
    "endings",
    [
        ("- Use npm.\n", "- Use pnpm.\n", "- Use bun.\n"),
        ("", "\n## Tests\n\nUse jest.\n", "\n## Tests\n\nUse vitest.\n"),
        ("\n1. Build.\n", "\n1. Build.\n2. Publish.\n", "\n1. Build.\n2. Sign.\n"),
    ],
)
def test_competing_rules_and_numbered_steps_conflict(merge, endings):
    merge("AGENTS.md", *(RULES + ending for ending in endings), has_conflict=True)
