import json

import pytest

from docurator.store.checks.baseline import BASELINE_FILE
from docurator.store.sources.decisions import find_decision


def write_records(repo, *stems):
    repo.write_files(
        {f"docs/adr/{stem}.md": f"# Title {index}\n\nStatus: Accepted\n" for index, stem in enumerate(stems)}
    )


@pytest.mark.parametrize(
    ("stems", "duplicate_count"),
    [
        (("API-002-errors", "OPS-002-runners", "ADR-002-fees"), 0),
        (("API-002-errors", "OPS-002-runners", "OPS-002-secrets"), 1),
        (("0002-errors", "ADR-0002-fees"), 1),
        (("0002-fees", "0002-fees-rollout"), 0),
        (("0002-fees", "0002-review-findings"), 0),
        (("0002-fees", "0002a-taxes", "0002b-refunds"), 0),
        (("0002-fees", "0002-fees-prd", "0002-hours"), 1),
        (("0002-fees", "0002-require-code-review"), 1),
    ],
)
def test_only_different_records_of_one_series_are_duplicates(repo, run_check, stems, duplicate_count):
    write_records(repo, *stems)
    assert [rule for rule, _, _ in run_check()] == ["duplicate-decision"] * duplicate_count


def test_records_of_each_series_have_distinct_ids_and_references(repo):
    write_records(repo, "ADR-001-fees", "OPS-001-runners", "OPS-002-secrets")
    repo.write_files({"docs/adr/ADR-002-hours.md": "# Hours\n\nStatus: Superseded by OPS-001\n"})
    project = repo.open_project()
    assert len({decision.id for decision in project.list_decisions()}) == 4
    assert find_decision(project, "ADR-1").path == "docs/adr/ADR-001-fees.md"
    assert find_decision(project, "ops-001").path == "docs/adr/OPS-001-runners.md"
    assert find_decision(project, "ADR-2").superseded_by == find_decision(project, "OPS-1").id


def test_baseline_that_names_a_record_of_another_series_applies(repo, run_check):
    write_records(repo, "API-002-errors", "OPS-002-runners", "OPS-002-secrets")
    entry = {
        "path": "docs/adr/OPS-002-secrets.md",
        "rule": "duplicate-decision",
        "subject": 'The number 002 is also that of "Title 0" in docs/adr/API-002-errors.md.',
        "count": 1,
    }
    assert len(run_check()) == 1
    repo.write_files({BASELINE_FILE: json.dumps({"format": 1, "findings": [entry]})})
    assert run_check() == []


@pytest.mark.parametrize(
    ("title", "duplicate_count"),
    [("D1 revised (2026-02-01)", 0), ("D1 update: lower fees", 0), ("D1: Update the lock file", 1)],
)
def test_log_entry_may_update_an_earlier_number(repo, run_check, title, duplicate_count):
    repo.write_files({"DECISIONS.md": f"# Log\n\n## D1: Fees\n\nWhy: cost.\n\n## {title}\n\nWhy: time.\n"})
    assert len(repo.open_project().list_decisions()) == 2
    assert [rule for rule, _, _ in run_check()] == ["duplicate-decision"] * duplicate_count


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("## Shop\n\nThe product.\n\n## `shop`\n\nThe command.\n", "warning"),
        ("## Billing\n\n- **Run**: an invoice batch.\n\n## Delivery\n\n- **Run**: a trip.\n", "warning"),
        ("## Shop\n\nThe product.\n\n## Shop\n\nThe `Shop` class.\n", "error"),
    ],
)
def test_term_in_another_section_or_notation_is_a_warning(repo, run_check, text, severity):
    repo.write_files({"GLOSSARY.md": "# Glossary\n\n" + text})
    assert [rule for rule, _, _ in run_check(severity)] == ["duplicate-term"]
