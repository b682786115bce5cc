"""Tests of the decision readers on manually written files."""

import re

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.sources import decisions
from tests.store.sources.decisions.samples import FILES_BY_FORMAT, FRAGMENT_FILES, LOG_PATH, MEMORY_BANK_PATH
from tests.support import Repo


@pytest.fixture
def make_project(tmp_path):
    return lambda files: Repo(tmp_path).write_files(files).open_project()


@pytest.mark.parametrize(
    ("heading", "decision_id", "title", "date", "status"),
    [
        ("ADR-007: Use S3", "007", "Use S3", "", "active"),
        ("[ADR 7] Use S3 (2026-03-01)", "7", "Use S3", "2026-03-01", "active"),
        ("D-API-02 — Use S3 (superseded by D-API-03)", "D-API-02", "Use S3", "", "superseded"),
        ("2026/3/1 14:00：Use S3", "use-s3", "Use S3", "2026-03-01", "active"),
        ("March 1, 2026 - Decision: Use S3", "use-s3", "Use S3", "2026-03-01", "active"),
        ("[2026-03-01\xa009:30]\xa0-\xa0Use\xa0S3", "use-s3", "Use S3", "2026-03-01", "active"),
        ("[DECISION] Use S3", "use-s3", "Use S3", "", "active"),
        ("4. Use S3 — for now (2026-03-01~03, day 2)", "4", "Use S3 — for now", "2026-03-01", "active"),
        ("1.2 Use S3 {#storage}", "1.2", "Use S3", "", "active"),
        ("[REJECTED] 4. Use S3", "4", "Use S3", "", "rejected"),
        ("~~D-3: Use S3~~", "D-3", "Use S3", "", "deprecated"),
        (
            "S3 holds 12 buckets (for now)",
            "s3-holds-12-buckets-for-now",
            "S3 holds 12 buckets (for now)",
            "",
            "active",
        ),
        ("决策 3：使用 S3", "3", "使用 S3", "", "active"),
    ],
)
def test_heading_is_split_into_id_title_date_and_status(
    make_project, heading, decision_id, title, date, status
):
    (decision,) = make_project({LOG_PATH: f"# Decisions\n\n## {heading}\n\nCheap.\n"}).list_decisions()
    assert (decision.id, decision.title, decision.date, decision.status) == (decision_id, title, date, status)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("## Status\n\nPending", "proposed"),
        ("## Status: Rejected", "rejected"),
        ("**Date:** 2026-03-01 · **Status:** ✅ Deprecated", "deprecated"),
        ("* statut : proposé", "proposed"),
        ("- 状态：已废弃", "deprecated"),
        ("**ステータス**: 却下", "rejected"),
        ("Status: ~~Accepted~~ Withdrawn", "rejected"),
        ("Status: Proposed → Accepted", "active"),
        ("Status: Accepted, partially superseded by ADR-9", "active"),
        ("Status: Accepted\nSuperseded by: —", "active"),
        ("## Status\n\nAccepted\n\nSuperseded by [9. Later](0009-later.md)", "superseded"),
        ("> **Deprecated** since the move.", "deprecated"),
        ("| Status | Date |\n|---|---|\n| Draft | 2026-03-01 |", "proposed"),
        ("```\nStatus: rejected\n```", "active"),
        ("- **Status quo** is rejected", "active"),
    ],
)
def test_status_is_parsed_from_each_notation(make_project, text, status):
    assert [d.status for d in make_project({"docs/adr/0001-a.md": f"# A\n\n{text}\n"}).list_decisions()] == [
        status
    ]


def test_templates_and_indexes_are_not_listed(make_project):
    names = (
        "README",
        "index",
        "template",
        "0000-adr-template",
        "0000-modele-adr",
        "ADR-XXX",
        "0003-email-template",
    )
    files = {f"docs/adr/{name}.md": f"# {name} page\n\nText.\n" for name in names}
    files["docs/adr/0000-new.md"] = "# New\n\nStatus: proposed | accepted | rejected\n"
    files[LOG_PATH] = (
        "| ADR | Decision | Status |\n|---|---|---|\n| [3](adr/0003-email-template.md) | Mail | Accepted |\n"
    )
    project = make_project(files)
    assert [d.path for d in project.list_decisions()] == ["docs/adr/0003-email-template.md"]
    assert project.list_diagnostics("decisions") == []


def test_log_skips_contents_notes_and_open_questions(make_project):
    text = (
        "# Log\n\n## Contents\n\n- D-1: Use S3\n\n## Storage\n\n### D-1: Use S3\n\n#### 1. Cost\n\nLow.\n\n"
        "## Rejected\n\n### D-2: Use tape\n\n## Open questions\n\n- 2026-03-01: Which region?\n\n"
        "## Thanks\n\nAll.\n"
    )
    parsed_decisions = make_project({LOG_PATH: text}).list_decisions()
    assert [(d.id, d.title, d.status) for d in parsed_decisions] == [
        ("D-1", "Use S3", "active"),
        ("D-2", "Use tape", "rejected"),
    ]


def test_memory_bank_entries_are_parsed_in_mixed_formats(make_project):
    text = (
        "# Decision Log\n\n## Decision\n\n* One\n\n## Implementation Details\n\nNone\n---\n"
        "### Decision (Code)\n[2026-03-01 10:00:00] - Two\n\n**Rationale:** Speed.\n\n"
        "[2026-03-02 10:00:00] - Three\n- a detail\n[YYYY-MM-DD HH:MM:SS] - Four\n"
    )
    assert [d.title for d in make_project({MEMORY_BANK_PATH: text}).list_decisions()] == [
        "One",
        "Two",
        "Three",
        "Four",
    ]


def test_records_directory_can_contain_a_log_and_numbered_subdirectories(make_project):
    files = {
        "docs/decisions/0004-queue/README.md": "# Use a queue\n",
        "docs/decisions/march.md": FILES_BY_FORMAT["numbered headings"][LOG_PATH],
    }
    assert [d.id for d in make_project(files).list_decisions()] == ["0004", "D-001", "D-002"]


def test_board_entries_are_merged_with_records(make_project):
    board = FRAGMENT_FILES["docs/STATE.md"].replace(
        "\n## Session", "- **No dark mode.** Nobody asked.\n\n## Session"
    )
    first, second, board_only = make_project(FRAGMENT_FILES | {"docs/STATE.md": board}).list_decisions()
    assert (first.id, first.board_path, first.board_line) == ("0001", "docs/STATE.md", 5)
    assert (first.date, first.verified, first.tags, second.board_line) == (
        "2026-03-01",
        "2026-03-01",
        ("shop",),
        0,
    )
    assert (board_only.id, board_only.title, board_only.why, board_only.line) == (
        "no-dark-mode",
        "No dark mode",
        "Nobody asked.",
        7,
    )


@pytest.mark.parametrize(
    "reference", ["1", "0001", "ADR-1", "adr 001", "#1", "use sqlite", "doc/adr/0001-use-sqlite.md"]
)
def test_find_decision_accepts_number_title_or_path(make_project, reference):
    assert decisions.find_decision(make_project(FILES_BY_FORMAT["adr-tools"]), reference).id == "0001"


def test_duplicate_number_raises_an_error_with_both_paths(make_project):
    project = make_project(FILES_BY_FORMAT["adr-tools"] | {"doc/adr/0002-other.md": "# 2. Other\n"})
    with pytest.raises(DocuratorError, match=r"0002-other\.md.* and .*0002-ship-weekly\.md"):
        decisions.find_decision(project, "2")
    assert decisions.find_decision(project, "0002@doc/adr/0002-other.md").title == "Other"
    assert decisions.find_decision(project, "3") is None


@pytest.mark.parametrize(
    ("path", "content", "expected_codes"),
    [
        (LOG_PATH, "# Decisions\n\nNone yet.\n", []),
        (LOG_PATH, "# Decisions\n\n> Format: newest first.\n\n| Date | Decision |\n|-|-|\n", []),
        (LOG_PATH, "# Decisions\n\n> **2026-01-02**: Use S3.\n", ["NOT_UNDERSTOOD"]),
        (LOG_PATH, "# Decisions\n\n<dl><dt>Use S3</dt><dd>It is cheap.</dd></dl>\n", ["NOT_UNDERSTOOD"]),
        (LOG_PATH, "# Decisions\n\n| a | b |\n|-|-|\n| S3 | cheap |\n", ["NOT_UNDERSTOOD"]),
        (LOG_PATH, "Some thought.\n\n" * 20, ["NOT_UNDERSTOOD"]),
        (LOG_PATH, "## 03/04/2026: Use S3\n", ["BAD_DATE"]),
        (LOG_PATH, "## D-1: A\n<<<<<<< ours\n=======\n>>>>>>> theirs\n", ["CONFLICT_MARKERS"]),
        ("docs/adr/0001-a.md", "", ["NOT_UNDERSTOOD"]),
        ("docs/adr/0001-a.md", "# Caf\xe9\n".encode("latin-1"), ["NOT_UTF8"]),
    ],
)
def test_unparsed_content_produces_diagnostics(make_project, path, content, expected_codes):
    assert [
        diagnostic.code for diagnostic in make_project({path: content}).list_diagnostics("decisions")
    ] == expected_codes


COMPONENT_TABLE = "| Part | Choice |\n|-|-|\n| Files | S3 |\n| Rows | SQLite |\n"


@pytest.mark.parametrize(
    "text",
    [
        "## Data\n\n- **Store in S3.** It is cheap.\n\n## Work\n\n- **Ship weekly.** Why not.\n"
        "- **Review each change** before it lands.\n",
        "| Date | Decision |\n|-|-|\n| 2026-03-01 | **Store in S3.** It is cheap. |\n"
        "| 2026-03-02 | Ship weekly |\n| 2026-03-03 | **Review** each change |\n",
        "## The shop\n\nIt sells.\n\n## Our decisions\n\n### Store in S3\n\nCheap.\n\n"
        "### Ship weekly\n\nBrisk.\n\n### Review each change\n\nSafe.\n",
    ],
    ids=["statements by topic", "a cell with text after the title", "a section above the entries"],
)
def test_titles_are_extracted_from_surrounding_text(make_project, text):
    titles = [
        decision.title.rstrip(".")
        for decision in make_project({LOG_PATH: "# Decisions\n\n" + text}).list_decisions()
    ]
    assert titles == ["Store in S3", "Ship weekly", "Review each change"]


@pytest.mark.parametrize(
    ("heading", "text"),
    [("Storage", COMPONENT_TABLE), ("4. Storage decisions", "- Files in S3\n- Rows in SQLite\n")],
)
def test_table_or_list_inside_an_entry_is_not_split_into_decisions(make_project, heading, text):
    other_entries = "".join(f"### {n}. Rule {n}\n\nIt helps.\n\n" for n in (1, 2, 3))
    other_entries = other_entries if heading[0].isdigit() else re.sub(r"\d\. ", "", other_entries)
    parsed_decisions = make_project(
        {LOG_PATH: f"# Decisions\n\n{other_entries}### {heading}\n\n{text}"}
    ).list_decisions()
    assert [decision.title for decision in parsed_decisions[3:]] == [heading.removeprefix("4. ")]


def test_numbered_appendix_is_not_listed(make_project):
    text = "## 1. Export format\n\nPlain CSV.\n\n## 2. Revision history\n\nBegun in March.\n"
    assert [decision.title for decision in make_project({LOG_PATH: text}).list_decisions()] == [
        "Export format"
    ]


def test_decision_table_in_a_numbered_section_is_parsed(make_project):
    text = "## 1. Storage\n\n| # | Decision | Status |\n|-|-|-|\n| 1 | Use S3 | Accepted |\n"
    parsed_decisions = make_project({LOG_PATH: text + "| 2 | Use SQLite | Accepted |\n"}).list_decisions()
    assert [decision.title for decision in parsed_decisions] == ["Use S3", "Use SQLite"]
