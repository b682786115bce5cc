"""Input that could be misread is read correctly, or is reported and left out of the brief."""

import pytest

RECORD_PATH = "docs/adr/0001-tabs.md"
SUCCESSOR = {"docs/adr/0002-spaces.md": "# 2. Use spaces\n\n## Status\n\nAccepted\n"}
CHECKBOXES = "## Status\n\n- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated\n"
HISTORY = "## Status\n\n- 2026-01-01 Proposed\n- 2026-02-01 Accepted\n"
NUMBERED_LOG = "".join(f"## {n}. Use tool {n}\n\n**Why:** It works.\n\n" for n in (1, 2, 3, 4))


def read_log(repo, text):
    project = repo.write_files({"DECISIONS.md": f"# Decisions\n\n{text}"}).open_project()
    return project, [decision.title for decision in project.list_decisions()]


@pytest.mark.parametrize(
    ("body", "expected_status"),
    [
        (CHECKBOXES, "active"),
        ("## Status\n\n- [ ] Accepted\n- [X] Rejected\n", "rejected"),
        ("## Status\n\n- [ ] Accepted\n- [ ] Rejected\n", "proposed"),
        (HISTORY, "active"),
        ("## Status\n\nDeprecated (2026-05-01)\nAccepted (2026-02-01)\n", "deprecated"),
        ("This decision was superseded by ADR 2.\n", "superseded"),
        ("> **Note:** This ADR has been deprecated.\n\n## Status\n\nAccepted\n", "deprecated"),
        ("This proposal was rejected.\n", "rejected"),
        ("本决策已被 ADR-2 取代。\n", "superseded"),
        ("This decision is partly superseded by ADR 2.\n", "active"),
        ("This decision is superseded in part by ADR 2.\n", "active"),
        ("This library is deprecated, so we vendor it.\n", "active"),
        (
            (
                "## Status\n\nAccepted\n\nOnly the width is\nsuperseded by [2](0002-spaces.md); the "
                "rest holds.\n"
            ),
            "active",
        ),
        ("## Status\n\nAccepted\nSuperseded by [2](0002-spaces.md)\n", "superseded"),
    ],
)
def test_record_status(repo, body, expected_status):
    repo.write_files({RECORD_PATH: f"# 1. Use tabs\n\n{body}\n## Context\n\nWidth.\n"} | SUCCESSOR)
    assert repo.open_project().list_decisions()[0].status == expected_status


@pytest.mark.parametrize("status_section", [CHECKBOXES, HISTORY])
@pytest.mark.parametrize(
    ("fields", "expected_status"),
    [({"deprecate": "0001"}, "deprecated"), ({"title": "Use both", "supersedes": "0001"}, "superseded")],
)
def test_status_list_gains_a_line(repo, status_section, fields, expected_status):
    repo.write_files({RECORD_PATH: f"# 1. Use tabs\n\n{status_section}\n## Context\n\nWidth.\n"})
    repo.accept_change("decision", why="Editors differ.", **fields)
    statuses = [decision.status for decision in repo.open_project().list_decisions()]
    assert statuses == [expected_status, "active"][: len(fields)]
    assert status_section.replace("[x]", "[ ]") in repo.read_file(RECORD_PATH)


@pytest.mark.parametrize(
    ("relation", "expected_status"),
    [
        ("Supersedes [0001](0001-tabs.md).", "superseded"),
        ("Supersedes [0001](0001-tabs.md) for Makefiles only.", "active"),
        ("Supersedes: ADR-0001 (in part)", "active"),
        ("Status: proposed\n\nSupersedes [0001](0001-tabs.md).", "active"),
    ],
)
def test_supersession_that_only_the_successor_records(repo, relation, expected_status):
    repo.write_files(
        {
            RECORD_PATH: "# 1. Use tabs\n\nStatus: accepted\n",
            "docs/adr/0002-b.md": f"# 2. Use spaces\n\n{relation}\n",
        }
    )
    assert repo.open_project().list_decisions()[0].status == expected_status


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "| Status | Decided |\n|---|---|\n| Rejected | 2026-03-01 |\n\n## Context\n\nSlow.\n",
            ("Tabs", "rejected"),
        ),
        (
            "```\nTitle: Indent with tabs\nStatus: Draft\n```\n\n## Context\n\nWidth.\n",
            ("Indent with tabs", "proposed"),
        ),
    ],
)
def test_record_without_a_title_heading(repo, text, expected):
    (decision,) = repo.write_files({RECORD_PATH: text}).open_project().list_decisions()
    assert (decision.title, decision.status) == expected


@pytest.mark.parametrize(
    ("text", "expected_titles"),
    [
        ("## 2026-03-05: Use A\n\nOne.\n\n### 2026-04-02: Use B\n\nTwo.\n", ["Use A", "Use B"]),
        ("## 2026-03-05: Use A\n\nOne.\n\n### 2026-04-02: Update\n\nTwo.\n", ["Use A"]),
        (
            "## 2026-01-01 — Auth work\n\n- [DECISION] Use A.\n- [NOTE] Slow.\n\n"
            "## 2026-01-02 — Cleanup\n\n- [DECISION] Use B.\n- [DECISION] Use C.\n",
            ["Use A.", "Use B.", "Use C."],
        ),
        (
            f"{NUMBERED_LOG}### Earlier decisions\n\n| Decision | Why |\n|---|---|\n| Use A | Small. |\n",
            ["Use tool 1", "Use tool 2", "Use tool 3", "Use tool 4", "Use A"],
        ),
        (
            "| Date | Decision |\n|---|---|\n| 2026-01-01 | **Use A** — it is small |\n"
            "| 2026-01-02 | **B** replaces C |\n| 2026-01-03 | **Use D** It is fast. |\n",
            ["Use A", "B replaces C", "Use D"],
        ),
    ],
)
def test_log_titles(repo, text, expected_titles):
    project, titles = read_log(repo, text)
    assert (titles, project.list_diagnostics("decisions")) == (expected_titles, [])


@pytest.mark.parametrize(
    ("text", "ambiguous_text"),
    [
        (f"{NUMBERED_LOG}## 5. Tradeoffs\n\nSome.\n", "Tradeoffs"),
        (
            "".join(f"## Use tool {n}\n\n**Why:** It works.\n\n" for n in range(5))
            + "## Local setup\n\nRun it.\n",
            "Local setup",
        ),
        (f"{NUMBERED_LOG}## 2026-01-01 — Auth work\n\n- [db] Use A.\n- [ui] Use B.\n", "Auth work"),
        (
            f"## Earlier decisions\n\n| What | Why |\n|---|---|\n| Use Perl | Small. |\n\n{NUMBERED_LOG}",
            "Use Perl",
        ),
    ],
)
def test_ambiguous_entry_is_reported_and_not_briefed(repo, text, ambiguous_text):
    project, _ = read_log(repo, text)
    assert [diagnostic.code for diagnostic in project.list_diagnostics("decisions")] == ["NOT_UNDERSTOOD"]
    entry_lines = [
        line for line in repo.run_command("brief").stdout.splitlines() if "is listed as" not in line
    ]
    assert "Use tool 1" in str(entry_lines) and ambiguous_text not in str(entry_lines)


def test_front_matter_without_its_opening_line_is_not_the_title(repo):
    repo.write_files({RECORD_PATH: "status: proposed\ndate: 2026-03-01\n---\n\n# Use tabs\n\nWidth.\n"})
    [decision] = repo.open_project().list_decisions()
    assert (decision.title, decision.status) == ("Use tabs", "proposed")
