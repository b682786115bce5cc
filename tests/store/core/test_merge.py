import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from docurator.store.core.merge import Conflict, Merged, merge_overwriting, merge_text


@pytest.mark.parametrize(
    ("base", "current", "incoming", "expected"),
    [
        ("| Fee | 2% | Sales |\n", "| Fee | 3% | Sales |\n", "| Fee | 2% | Ops |\n", "| Fee | 3% | Ops |\n"),
        ("|a|b|\r\n", "|A|b|\r\n", "|a|B|\r\n", "|A|B|\r\n"),
        ("one two three", "ONE two three", "one two THREE", "ONE two THREE"),
        (
            "七天退款，客服处理。\n",
            "十天退款，客服处理。\n",
            "七天退款，财务处理。\n",
            "十天退款，财务处理。\n",
        ),
    ],
)
def test_edits_to_separate_words_of_one_line_merge(base, current, incoming, expected):
    assert merge_text(base, current, incoming) == merge_text(base, incoming, current) == Merged(expected)


@pytest.mark.parametrize(
    ("current", "incoming"),
    [
        ("Pay in 30 days.\n", "Pay in 45 days.\n"),
        ("Pay in 30 days.\n", "Pay in 14 weeks.\n"),
        ("Pay now in 14 days.\n", "Pay later in 14 days.\n"),
        ("", "Pay in 30 days.\n"),
    ],
)
def test_overlapping_or_adjacent_edits_conflict(current, incoming):
    base = "Pay in 14 days.\n"
    assert merge_text(base, current, incoming) == Conflict([(base, current)])
    assert merge_overwriting(base, current, incoming) == incoming


def test_overwriting_keeps_edits_outside_the_conflict():
    assert merge_overwriting("a\nb\nc\n", "X\nb\nC\n", "Y\nb\nc\n") == "Y\nb\nC\n"


@seed(13)
@given(st.lists(st.tuples(st.sampled_from(["base", "base", "left", "right"]), st.sampled_from(" \n"))))
def test_a_merged_text_has_every_word_of_both_sides(slots):
    def render_text(*sides):
        return "".join(
            f"{side if side in sides else 'base'}{index}{end}" for index, (side, end) in enumerate(slots)
        )

    result = merge_text(render_text(), render_text("left"), render_text("right"))
    assert isinstance(result, Conflict) or result == Merged(render_text("left", "right"))
