"""Incremental parsing of a large file by section must give the same result as a full parse."""

from hypothesis import given, settings
from hypothesis import strategies as st

from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.incremental_parser import IncrementalParser

FRAGMENTS = (
    *(
        "## Term",
        "## Term\n\nText\n",
        "# a | b",
        "  ## Inside",
        "",
        "",
        "Text",
        "- item",
        "  - nested",
        "> quote",
    ),
    *("```", "<!--", "-->", "<div>", "---", "===", "a | b", "---|---", ": meaning", "    code", "[a]: b"),
)
LINES = st.lists(st.sampled_from(FRAGMENTS), max_size=14)


def serialize_blocks(blocks):
    return [
        [
            serialize_blocks(block.children) if name == "children" else getattr(block, name)
            for name in Block.__slots__
        ]
        for block in blocks
    ]


def make_document(lines):
    return Document("a.md", "\n".join(lines).encode())


@settings(max_examples=settings().max_examples * 5)
@given(LINES, st.lists(st.tuples(st.integers(0, 14), st.integers(0, 2), LINES), min_size=1, max_size=3))
def test_incremental_parse_matches_full_parse(lines, edits):
    parser = IncrementalParser(min_lines=0)
    parser(make_document(lines))
    for index, removed_count, added_lines in edits:
        lines[index : index + removed_count] = added_lines[:2]
        incremental_document, full_document = parser(make_document(lines)), make_document(lines)
        assert (serialize_blocks(incremental_document.blocks), incremental_document.env) == (
            serialize_blocks(full_document.blocks),
            full_document.env,
        )


def test_unchanged_sections_are_not_reparsed():
    lines = [f"## Term {n}\n\nMeaning {n}.\n" for n in range(200)]
    parser = IncrementalParser()
    before = parser(make_document(lines)).blocks
    lines[100] = "## Term 100\n\nAnother meaning.\n"
    after = parser(make_document(lines)).blocks
    assert after[201].text == "Another meaning."
    assert sum(old is not new for old, new in zip(before, after, strict=True)) <= 4
