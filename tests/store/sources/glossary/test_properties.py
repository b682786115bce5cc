"""Property tests for every glossary format with arbitrary text."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Document, parse_document
from docurator.store.review import undo, verdicts
from docurator.store.sources.glossary import entry_parser, operation, parse_glossary_bytes
from docurator.store.sources.glossary.escaping import escape_text, split_inline_fields, unescape_text
from docurator.store.sources.glossary.reader import read_glossary
from tests.store.sources.glossary.samples import BASKET, CART, FORMATS, PATH, REFUND

MARKDOWN_FRAGMENTS = [
    *(
        "\n",
        "\n\n",
        " ",
        "|",
        "\\|",
        "\\",
        "# ",
        "## Cart",
        "```",
        "~~~",
        "`",
        "---",
        "===",
        "- ",
        "1. ",
        "> ",
    ),
    *(
        "    ",
        ": ",
        "**Bold**: ",
        "- Type: ",
        "Definition: ",
        " _Avoid_: ",
        "<br>",
        "&lt;br>",
        "<!--",
        "<div>",
    ),
    *("[a]: b", "word", "港", "：", "*", "_", "| a | b |\n|-|-|", "<<<<<<< a\n=======\n>>>>>>> b", "\u202e"),
]
adversarial_texts = st.lists(st.sampled_from(MARKDOWN_FRAGMENTS), max_size=7).map("".join)
texts = st.tuples(adversarial_texts, adversarial_texts).map(
    lambda pair: "\n".join(line.rstrip() for line in "x".join(pair).split("\n")).strip()
)
names = st.lists(st.sampled_from([*"|*_#[]<>&\\:~.()", " ", "a", "港", "2", " - "]), max_size=5).map(
    lambda parts: " ".join(("".join(parts[:2]) + "Quay" + "".join(parts[2:])).split())
)
with_half_examples = settings(max_examples=settings().max_examples // 2)
parametrize_formats = pytest.mark.parametrize("shape", FORMATS)
ORIGINAL_DEFINITIONS = {"Cart": CART, "Refund": REFUND, "Basket": BASKET}


def plan_edit(project, **fields):
    """Return the glossary's terms by name, and its content, after the planned edit."""
    data = operation.build_plan(project, operation.draft_change(project, fields))[0].after
    return {term.name: term for term in parse_glossary_bytes(project, PATH, data).terms}, data


def extract_definitions(terms):
    return {name: term.definition for name, term in terms.items()}


@parametrize_formats
def test_added_term_round_trips_and_preserves_existing_lines(repo, shape):
    project = repo.write_files({PATH: FORMATS[shape]}).open_project()

    @with_half_examples
    @given(names, texts, texts)
    @example("Quay", "a | b\n# c\n```\nd", "Not\na pier.")
    @example("Quay", "：x", "x")
    def check_property(name, definition, boundary):
        terms, data = plan_edit(
            project, name=name, definition=definition, boundary=boundary, alias=f"{name}, 2"
        )
        assert extract_definitions(terms) == ORIGINAL_DEFINITIONS | {name: definition}
        assert (terms[name].boundary, terms[name].aliases) == (boundary, (f"{name}, 2",))
        new_lines = iter(data.decode().split("\n"))
        assert all(line in new_lines for line in FORMATS[shape].split("\n"))

    check_property()


@parametrize_formats
def test_changed_definition_round_trips(repo, shape):
    project = repo.write_files({PATH: FORMATS[shape]}).open_project()

    @with_half_examples
    @given(st.sampled_from(list(ORIGINAL_DEFINITIONS)), texts)
    def check_property(name, definition):
        assert extract_definitions(
            plan_edit(project, name=name, definition=definition)[0]
        ) == ORIGINAL_DEFINITIONS | {name: definition}

    check_property()


@parametrize_formats
def test_undo_restores_the_bytes(repo, shape):
    edits = [{"name": "Quay"}, {"name": "Cart"}, {"name": "Refund", "rename_to": "Credit"}]

    @settings(max_examples=settings().max_examples // 10)
    @given(st.sampled_from(edits), texts, st.sampled_from(["\n", "\r\n"]), st.booleans())
    def check_property(fields, definition, line_ending, windows_editor):
        text = "\ufeff" + FORMATS[shape].rstrip() if windows_editor else FORMATS[shape]
        before = repo.write_files({PATH: text.replace("\n", line_ending)}).read_all_files()
        project = repo.open_project()
        verdicts.apply_change(project, operation.draft_change(project, fields | {"definition": definition}))
        assert repo.read_all_files() != before
        assert "\n" not in repo.read_file(PATH).replace(line_ending, "")
        undo.undo_write(project)
        assert repo.read_all_files() == before

    check_property()


@given(adversarial_texts, st.booleans())
def test_escapes_are_reversible(text, guard):
    assert (
        unescape_text(split_inline_fields(escape_text(text.strip(), escape_start=guard))[0]) == text.strip()
    )


@settings(max_examples=settings().max_examples * 5)
@given(
    st.sampled_from(list(FORMATS.values())),
    st.lists(st.tuples(st.integers(0, 400), adversarial_texts), max_size=4),
)
def test_terms_in_malformed_file_do_not_overlap(text, insertions):
    for offset, fragment in insertions:
        text = text[:offset] + fragment + text[offset:]
    document = parse_document(PATH, text.encode())
    previous_end = 0
    for term in read_glossary(document).terms:
        assert previous_end < term.line <= term.end <= len(document.lines)
        previous_end = term.end


@given(st.sampled_from(list(FORMATS.values())), st.integers(0, 400), adversarial_texts)
def test_parse_result_is_independent_of_entry_cache(text, offset, fragment):
    edited = (text[:offset] + fragment + text[offset:]).encode()
    read_glossary(Document(PATH, text.encode()))
    cached_result = read_glossary(Document(PATH, edited))
    entry_parser._get_entry_cache.cache_clear()
    assert cached_result == read_glossary(Document(PATH, edited))


def test_edit_of_malformed_file_is_exact_or_raises(repo):
    @given(st.sampled_from(list(FORMATS.values())), st.integers(0, 200), adversarial_texts)
    def check_property(text, offset, fragment):
        project = repo.write_files({PATH: text[:offset] + fragment + text[offset:]}).open_project()
        before = extract_definitions({term.name: term for term in project.list_terms()})
        for fields in ({"name": "Quay"}, {"name": "Refund"}):
            try:
                after = plan_edit(project, **fields, definition="New.")[0]
            except DocuratorError as error:
                assert error.code in ("UNSAFE_EDIT", "CONFLICT_MARKERS", "AMBIGUOUS")
            else:
                assert extract_definitions(after) == before | {fields["name"]: "New."}

    check_property()
