"""Tests of the entries and diagnostics that free-form logs produce."""

import pytest

from docurator.store.markdown.document import parse_document
from docurator.store.sources.decisions import log
from tests.store.sources.decisions.samples import LOG_PATH

TWO_ENTRIES = "## Use S3\n\nCheap.\n\n## Ship weekly\n\nBrisk.\n\n"


def parse_log(text):
    return log.read_document(parse_document(LOG_PATH, f"# Decisions\n\n{text}".encode()))


def summarize_log(text):
    """Return the decision titles and the diagnostic line numbers for `text`."""
    parse_result = parse_log(text)
    return [decision.title for decision in parse_result.entries], [
        diagnostic.line for diagnostic in parse_result.diagnostics
    ]


@pytest.mark.parametrize("heading", ["Time spent", "3. Questions for the client", "Lessons learned"])
def test_appendix_is_not_listed(heading):
    assert summarize_log(f"{TWO_ENTRIES}## {heading}\n\nSome.\n") == (["Use S3", "Ship weekly"], [])


@pytest.mark.parametrize(("heading", "text"), [("Known limitations", "Slow.\n"), ("Licence", "")])
def test_ambiguous_heading_is_listed_and_reported_unless_it_has_a_status(heading, text):
    titles = ["Use S3", "Ship weekly", heading]
    assert summarize_log(f"{TWO_ENTRIES}## {heading}\n\n{text}") == (titles, [11])
    assert summarize_log(f"{TWO_ENTRIES}## {heading}\n\nStatus: Accepted\n\n{text}") == (titles, [])


def test_empty_headings_are_reported_unless_numbered_or_dated():
    assert summarize_log("## Storage\n\n## Licence\n") == ([], [3])
    assert summarize_log("## D-1: Use S3\n\n## 2026-03-01: Ship weekly\n") == (["Use S3", "Ship weekly"], [])


def test_unclosed_code_fence_is_reported():
    assert summarize_log(f"```\nA form\n\n{TWO_ENTRIES}") == ([], [3])
    assert summarize_log(f"{TWO_ENTRIES}```\n## A form\n```\n") == (["Use S3", "Ship weekly"], [])


def test_dated_line_merges_only_with_a_related_decision_section():
    sections = "\n\n## Decision\n\nKeep uploads in S3\n\n## Rationale\n\nCheap.\n"
    (decision,) = parse_log("[2026-03-01 09:00:00] - Upload storage" + sections).entries
    assert (decision.title, decision.date, decision.why) == ("Upload storage", "2026-03-01", "Cheap.")
    assert summarize_log("[2026-03-01 09:00:00] - Ship weekly" + sections)[0] == [
        "Ship weekly",
        "Keep uploads in S3",
    ]


def test_nested_bullets_are_decisions_only_under_a_decision_list_label():
    text = (
        "- **Key choices**\n  - Use S3\n  - Ship weekly\n"
        "- Review each change\n  - It is safer\n- **Time spent**\n  - A day\n"
    )
    assert summarize_log(text) == (["Use S3", "Ship weekly", "Review each change"], [])


def test_nested_bullets_inherit_the_parent_date():
    decisions = parse_log("- **2026-03-01**\n  - Use S3\n  - Ship weekly\n").entries
    assert [(d.title, d.date) for d in decisions] == [("Use S3", "2026-03-01"), ("Ship weekly", "2026-03-01")]


def test_only_recurring_scopes_become_tags():
    text = "## 2026-03-01 | shop | Use S3\n\n## 2026-03-02 | {} | ops | Ship weekly\n"
    assert [(d.id, d.title, d.tags) for d in parse_log(text.format("shop")).entries] == [
        ("use-s3", "Use S3", ("shop",)),
        ("ship-weekly", "Ship weekly", ("shop", "ops")),
    ]
    assert summarize_log(text.format("till"))[0] == ["shop | Use S3", "till | ops | Ship weekly"]


@pytest.mark.parametrize(
    ("cell", "extra_titles"), [("Review each change", ["Review each change"]), ("S3", [])]
)
def test_row_with_a_heading_number_is_a_duplicate_only_if_titles_match(cell, extra_titles):
    text = f"| # | Decision |\n|-|-|\n| 1 | {cell} |\n\n## 1. Use S3\n\nCheap.\n"
    assert summarize_log(text)[0] == [*extra_titles, "Use S3"]


def test_plain_heading_after_a_merged_entry_is_a_subsection_unless_labelled():
    text = "[2026-03-01 09:00:00] - Use S3\n\n## Decision\n\nFiles go to S3.\n\n## Buckets\n\nTwo.\n\n"
    assert summarize_log(text + "## Ship weekly\n\nWhy: Brisk.\n") == (["Use S3", "Ship weekly"], [])


def test_dated_line_merges_only_with_a_single_decision_line():
    text = "[2026-03-01 09:00:00] - Storage\n- **Decision**: Use S3\n- **Rationale**: Cheap.\n"
    assert [(d.title, d.why) for d in parse_log(text).entries] == [("Storage", "Cheap.")]
    assert summarize_log(text + "- **Decision**: Ship weekly\n")[0] == ["Storage", "Use S3", "Ship weekly"]


def test_decision_with_an_unbracketed_date_starts_a_new_entry():
    text = "## Decision\n\nUse S3\n\n## Details\n\nFew.\n\n### Decision\n2026-03-02 09:00 - Ship weekly\n"
    assert summarize_log(text) == (["Use S3", "Ship weekly"], [])
