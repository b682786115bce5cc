import pytest

from docurator.store import checks

BOARD_PATH, GUIDE_PATH, INDEX_PATH = "docs/STATE.md", "docs/guide.md", "docs/README.md"
DONE_PLAN_PATH, OPEN_PLAN_PATH = "docs/plans/01-shelves.md", "docs/plans/02-loans.md"
LOG_HEADING = "## Session log\n\n"
CONFLICT = "\n".join(["<" * 7 + " HEAD", "ours", "=" * 7, "theirs", ">" * 7 + " topic"])


def test_valid_project_has_no_findings_or_skipped_rules(library):
    report = checks.check_project(library.open_project())
    assert (report.findings, report.skipped) == ([], [])


def test_crlf_and_bom_produce_no_findings(library, run_check):
    library.write_files(
        {
            path: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
            for path, data in library.read_all_files().items()
        }
    )
    assert run_check() == []


# Each case: rule id, path to edit, old text, new text, expected path, text on the expected line.
VIOLATIONS = [
    ("pointer", "CLAUDE.md", "@AGENTS.md", "Be nice. <!-- AGENT-PROTOCOL.md -->", "CLAUDE.md", "Be"),
    ("not-indexed", INDEX_PATH, "[`guide.md`](guide.md)", "<!-- [a](guide.md) -->", GUIDE_PATH, "---"),
    ("front-matter", GUIDE_PATH, "owner: team\n", "", GUIDE_PATH, "---"),
    ("front-matter", GUIDE_PATH, "owner: team", "owner:", GUIDE_PATH, "owner"),
    ("front-matter", GUIDE_PATH, "---\n\n", "\n", GUIDE_PATH, "---"),
    ("front-matter", GUIDE_PATH, "title: guide", "title: a: b", GUIDE_PATH, "title"),
    (
        "front-matter",
        GUIDE_PATH,
        "last-verified: ",
        "last-verified: <YYYY-MM-DD> # ",
        GUIDE_PATH,
        "last-verified",
    ),
    ("bad-date", GUIDE_PATH, "last-verified: ", "last-verified: 2026-02-30 # ", GUIDE_PATH, "last-verified"),
    (
        "future-date",
        GUIDE_PATH,
        "last-verified: ",
        "last-verified: 2999-01-01 # ",
        GUIDE_PATH,
        "last-verified",
    ),
    ("future-date", GUIDE_PATH, "No fee.", "**Last updated:** 2999-01-01", GUIDE_PATH, "2999"),
    (
        "future-date",
        BOARD_PATH,
        LOG_HEADING,
        LOG_HEADING + "- `2999-01-01` · claude · Went ahead.\n",
        BOARD_PATH,
        "2999",
    ),
    (
        "bad-date",
        BOARD_PATH,
        LOG_HEADING,
        LOG_HEADING + "- `2026-13-01` · claude · Went astray.\n",
        BOARD_PATH,
        "2026-13",
    ),
    (
        "future-date",
        BOARD_PATH,
        LOG_HEADING,
        "## Blocked\n\n| What | Since |\n|-|-|\n| Keys | 2999-01-01 |\n\n" + LOG_HEADING,
        BOARD_PATH,
        "2999",
    ),
    ("status", GUIDE_PATH, "status: active", "status: todo", GUIDE_PATH, "status"),
    ("status", GUIDE_PATH, "status: active", "status: superseded", GUIDE_PATH, "status"),
    ("status", OPEN_PLAN_PATH, "status: in-progress", "status: active", OPEN_PLAN_PATH, "status"),
    ("duplicate-id", GUIDE_PATH, "id: guide", "id: glossary", GUIDE_PATH, "id:"),
    ("placeholder", BOARD_PATH, "# STATE\n", "# STATE\n\nOf <PROJECT NAME>.\n", BOARD_PATH, "<PRO"),
    ("placeholder", "AGENTS.md", "first.", "first.\n\n<One line on\nthe project>", "AGENTS.md", "<One"),
    ("placeholder", BOARD_PATH, "owner: team", "owner: unassigned", BOARD_PATH, "owner"),
    ("plan-and-board", BOARD_PATH, "`in-progress`", "`todo`", BOARD_PATH, "`todo`"),
    ("plan-and-board", BOARD_PATH, "[Loans](plans/02-loans.md)", "Loans", OPEN_PLAN_PATH, "status"),
    ("plan-dependency", OPEN_PLAN_PATH, "[plan-01]", "[plan-01, plan-09]", OPEN_PLAN_PATH, "depends-on"),
    ("done-open-box", DONE_PLAN_PATH, "- [x] Label them", "* [ ] Label them", DONE_PLAN_PATH, "Label"),
    (
        "done-open-box",
        DONE_PLAN_PATH,
        "- [x] Label them",
        "- [x] All\n  1. [ ] Label them",
        DONE_PLAN_PATH,
        "Label",
    ),
    ("done-no-command", DONE_PLAN_PATH, "make test", "# to come", DONE_PLAN_PATH, "status"),
    ("conflict-markers", GUIDE_PATH, "No fee.", CONFLICT, GUIDE_PATH, "<<<"),
    ("conflict-markers", GUIDE_PATH, "No fee.", CONFLICT.split("\n")[-1], GUIDE_PATH, ">>>"),
    ("conflict-markers", BOARD_PATH, LOG_HEADING, LOG_HEADING + CONFLICT + "\n", BOARD_PATH, "<<<"),
]


@pytest.mark.parametrize(("rule", "path", "old", "new", "expected_path", "expected_line_text"), VIOLATIONS)
def test_injected_violation_is_the_only_error(
    library, run_check, rule, path, old, new, expected_path, expected_line_text
):
    library.replace_text(path, old, new)
    library.commit_files()
    assert run_check("error") == [
        (rule, expected_path, library.find_line_number(expected_path, expected_line_text))
    ]


def test_valid_text_resembling_violations_has_no_findings(library, run_check):
    for path, old, new in [
        (INDEX_PATH, "(guide.md)", "(./guide.md#late-returns)"),
        (INDEX_PATH, "(glossary.md)", "(<glossary.md>)"),
        (INDEX_PATH, "](STATE.md)", "][board]"),
        (INDEX_PATH, "# Index\n", "# Index\n\n[board]: STATE.md\n"),
        ("AGENTS.md", "first.", "first.\n\n<IMPORTANT>\n\nBe brief.\n\n</IMPORTANT>"),
        (GUIDE_PATH, "status: active", 'status: "active"  # for now'),
        (GUIDE_PATH, "No fee.", f"Due on 2999-01-01.\n\n```\n{CONFLICT}\n```"),
        (
            BOARD_PATH,
            "# STATE\n",
            "# STATE\n\nThe <Button> and <Card size='s'> take a Map<KEY, V> or `<YOUR NAME>`.\n",
        ),
        (
            BOARD_PATH,
            LOG_HEADING,
            f"{LOG_HEADING}- `{library.day}` · claude · [Loans](plans/02-loans.md) was `todo`.\n",
        ),
        (BOARD_PATH, "`in-progress` | — |", "`in-progress` | [01](plans/01-shelves.md) |"),
        (BOARD_PATH, "| 01 | [Shelves](plans/01-shelves.md) | `done` | — |\n", ""),
        (DONE_PLAN_PATH, "```sh\nmake test\n```", "~~~sh\nmake test\n- [ ] in a fence\n~~~"),
    ]:
        library.replace_text(path, old, new)
    library.commit_files()
    assert run_check() == []


@pytest.mark.parametrize("status", ["todo", "in-progress", "done", "parked", "superseded"])
def test_every_status_of_a_plan_can_pass(library, run_check, status):
    text = (
        library.make_front_matter("plan-02", status, reason="no time", **{"superseded-by": "plan-01"})
        + "    make\n"
    )
    library.replace_text(BOARD_PATH, "`in-progress`", f"`{status}`")
    library.commit_files({OPEN_PLAN_PATH: text})
    assert run_check() == []


def test_multiple_plans_in_progress_are_reported(library, run_check):
    library.replace_text(DONE_PLAN_PATH, "status: done", "status: in-progress")
    library.replace_text(BOARD_PATH, "`done`", "`in-progress`")
    library.commit_files()
    assert run_check() == [("plans-in-progress", DONE_PLAN_PATH, 4), ("plans-in-progress", OPEN_PLAN_PATH, 4)]


def test_missing_protocol_files_are_reported(library, run_check):
    library.run_git("rm", "-q", "AGENTS.md", "CLAUDE.md", INDEX_PATH)
    library.commit_files()
    assert run_check() == [("pointer", "AGENTS.md", 1), ("core-file", "docs/AGENT-PROTOCOL.md", 1)]


def test_protocol_rules_are_reported_as_skipped_without_a_protocol_file(library, run_check):
    library.run_git("rm", "-q", "CLAUDE.md", "docs/AGENT-PROTOCOL.md", INDEX_PATH)
    library.write_files({"AGENTS.md": "# Agents\n"})
    result = library.run_command("check")
    assert result.returncode == 0
    assert "Skipped 14 rules" in result.stdout
    assert any("pointer, not-indexed" in warning for warning in library.run_json("check")["warnings"])
    assert "there is no protocol file" in result.stdout
