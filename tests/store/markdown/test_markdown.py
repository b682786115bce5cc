import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.changes import FileChange
from docurator.store.core.dates import find_date
from docurator.store.core.errors import DocuratorError
from docurator.store.core.merge import Conflict, Merged, merge_text
from docurator.store.core.text import escape_control_characters
from docurator.store.markdown.document import Document, walk_blocks
from docurator.store.markdown.front_matter import read_front_matter, set_field
from docurator.store.markdown.source import Source, Splice, find_conflict_line
from docurator.store.markdown.tables import render_changed_row, render_new_row, unescape_cell
from docurator.store.review.diff import format_patch

texts = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "d\n"]), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a\r\nb\r\n", "a\r\nb\r\nc\r\n"),
        ("\ufeffa\nb", "\ufeffa\nb\nc"),
        ("a\u2028a\nb\n", "a\u2028a\nb\nc\n"),
    ],
)
def test_splice_preserves_bom_and_line_endings(before, after):
    assert Source("x.md", before.encode()).apply_splices(Splice(2, 2, ["c"])) == after.encode()


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_empty_splice_list_preserves_bytes(text):
    assert Source("x.md", text.encode()).apply_splices() == text.encode()


@pytest.mark.parametrize("data", ["é".encode("latin-1"), "a".encode("utf-16"), "a".encode("utf-16-le")])
def test_non_utf8_encoding_raises_error(data):
    with pytest.raises(DocuratorError, match=r"x\.md is not UTF-8"):
        Source("x.md", data)


def test_block_line_numbers_include_front_matter_offset():
    document = Document("x.md", "\ufeff---\nid: x\n---\n# Title\n\n- one\n  more\n\n- two\n".encode())
    spans = [
        (block.kind, block.start, block.end)
        for block in walk_blocks(document.blocks)
        if block.kind != "paragraph"
    ]
    assert spans == [("heading", 3, 4), ("list", 5, 9), ("item", 5, 7), ("item", 8, 9)]


def test_conflict_markers_are_detected_unless_fenced():
    markers = ["<" * 7 + " HEAD", "a", "=" * 7, "b", ">" * 7 + " other"]
    assert find_conflict_line(["text", *markers]) == 2
    assert find_conflict_line(["```", *markers, "```"]) == 0


def parse_front_matter(text):
    return read_front_matter(f"---\n{text}\n---".split("\n"))


def test_front_matter_values_are_strings():
    fields = parse_front_matter(
        "a: no\nb: 0010\nmetadata:\n  day: 2026-13-45\ntags:\n  - x\n  - y\nz: 1.10"
    ).fields
    values = {key: field.value for key, field in fields.items()}
    assert values == {
        "a": "no",
        "b": "0010",
        "metadata": "",
        "metadata.day": "2026-13-45",
        "tags": "x, y",
        "z": "1.10",
    }


def test_invalid_yaml_is_reported_and_still_read():
    front_matter = parse_front_matter(
        "name: ship\ndescription: Use when: shipping\nmetadata:\n  day: '2026-01-02'"
    )
    assert (front_matter.error_line, front_matter.get("description"), front_matter.get("metadata.day")) == (
        3,
        "Use when: shipping",
        "2026-01-02",
    )


def test_aliases_are_never_expanded_and_nesting_is_limited():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(200))
    assert sum(len(field.value) for field in parse_front_matter(bomb).fields.values()) < 1000
    assert "nested deeper" in parse_front_matter("a: " + "[" * 50 + "]" * 50).error


@given(st.text("ab:-[]{}#&*|>'\" \n", max_size=60))
def test_any_front_matter_is_read_without_a_crash(text):
    front_matter = parse_front_matter("k: v\n" + text)
    assert all(0 < field.line < field.end <= front_matter.end for field in front_matter.fields.values())


def test_set_field_preserves_quotes_and_comment():
    lines = ["---", 'status: "active"  # keep', "---"]
    assert set_field(lines, read_front_matter(lines), "status", "done").lines == ['status: "done"  # keep']


def test_rows_are_padded_by_display_width():
    document = Document("x.md", "| Term   | Means |\n| ------ | ----- |\n| 购物车 | a     |\n".encode())
    table = document.blocks[0]
    assert render_new_row(document, table, ["订单", "b"]) == "| 订单   | b     |"
    assert render_changed_row(document, table, table.children[1], {1: "c"}) == "| 购物车 | c     |"


@given(st.text("a|\\`\n*", min_size=1, max_size=12).map(str.strip))
def test_cell_value_round_trips(value):
    source = "| a | b |\n|---|---|\n"
    document = Document("x.md", source.encode())
    extended_document = Document(
        "x.md", (source + render_new_row(document, document.blocks[0], [value, "end"])).encode()
    )
    assert [unescape_cell(cell) for cell in extended_document.blocks[0].children[1].cells] == [value, "end"]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14",
        "2026/3/14",
        "2026年3月14日",
        "14 March 2026",
        "Mar 14th, 2026",
        "14.03.2026",
        "3/14/2026",
    ],
)
def test_find_date_parses_supported_formats(text):
    assert find_date(f"Verified {text}.").day == "2026-03-14"


def test_find_date_handles_ambiguous_invalid_and_partial_dates():
    assert "day-first or month-first" in find_date("03/04/2026").error
    assert "not a real date" in find_date("2026-02-30").error
    assert find_date("March 2026").day == "2026-03-01"


def test_control_characters_are_escaped():
    assert escape_control_characters("a\x1b[31m\u202e\u200b\x9b汉\n") == "a␛[31m<U+202E><U+200B><U+009B>汉\n"


@given(texts, texts)
def test_one_sided_merge_returns_edited_side(base, edited):
    assert merge_text(base, base, edited) == merge_text(base, edited, base) == Merged(edited)


def test_merge_deduplicates_overlapping_additions():
    short, long = "a\nx\n", "a\nw\nx\ny\n"
    assert merge_text("a\n", short, long) == merge_text("a\n", long, short) == Merged(long)
    assert merge_text("a\n", "a\n\nx\n", "a\n\ny\n") == Merged("a\n\nx\n\ny\n")


def test_adjacent_edits_merge_and_same_line_edits_conflict():
    assert merge_text("a\nb\n", "A\nb\n", "a\nB\n") == Merged("A\nB\n")
    assert merge_text("a", "a\nb", "a\nc") == Merged("a\nb\nc")
    assert merge_text("a\nb\n", "X\nb\n", "Y\nb\n") == Conflict([("a\n", "X\n")])


@given(before=texts, after=texts, tail=st.sampled_from(["", "end"]))
def test_git_applies_generated_patch(tmp_path, before, after, tail):
    old, new = before.encode(), (after + tail + "!").encode()
    (tmp_path / "x.md").write_bytes(old)
    subprocess.run(
        ["git", "apply", "-"],
        input=format_patch([FileChange("x.md", old, new)]).encode(),
        cwd=tmp_path,
        check=True,
    )
    assert (tmp_path / "x.md").read_bytes() == new
