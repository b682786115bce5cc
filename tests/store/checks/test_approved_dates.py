"""A date in an approved proposal never makes `check` fail."""

import random

import pytest

TEXTS = [
    "An import held 2026-02-30 once. It broke.",
    "An import held `2026-02-30` once.",
    "Date: 2091-03-01",
    "Date: 2026-02-30",
    "**Updated**: 30 February 2026",
    "We freeze.\n\n- Last updated: 2091-03-01",
    "We freeze. Last verified: 2091-03-01",
    "We freeze. **Last verified:** `2026-02-30`",
    "最后更新：2091年3月1日",
]


@pytest.mark.parametrize("text", TEXTS)
def test_date_in_any_term_or_decision_field_passes_check(library, run_check, text):
    library.accept_change("term", name="Lot", definition=text, boundary=text)
    library.accept_change("decision", title="Lots are weighed", why=text)
    library.accept_change("decision", title=" ".join(text.split()), why="It is simpler.")
    assert run_check("error") == []


@pytest.mark.parametrize(
    ("text", "expected_rules"),
    [("Run `lend --day 2026-02-30`.", []), ("Run `lend` on 2026-02-30.", ["bad-date"])],
)
def test_date_in_a_code_span_is_not_validated(library, run_check, text, expected_rules):
    library.replace_text("docs/glossary.md", "Someone who borrows.", text)
    assert [rule for rule, _, _ in run_check("error")] == expected_rules


@pytest.mark.parametrize("seed", range(6))
def test_text_with_multiple_dates_passes_check(library, run_check, seed):
    random_generator = random.Random(seed)
    text = random_generator.choice([" ", "\n", "\n\n"]).join(random_generator.sample(TEXTS, 3))
    library.accept_change("term", name="Lot", definition=text)
    library.accept_change("decision", title="Lots are weighed", why=text)
    assert run_check("error") == []
