from datetime import date

import pytest

from docurator.store import checks

BOARD_PATH, GUIDE_PATH = "docs/STATE.md", "docs/guide.md"
LOG_HEADING = "## Session log\n\n"
LOG_LINE = f"- `{date.today()}` · codex · — · Late returns cost a coin · **Next:** tell the desk.\n"


@pytest.fixture
def edited_repo(library):
    library.run_git("switch", "-qc", "topic")
    library.replace_text(GUIDE_PATH, "No fee.", "One coin a week.")
    library.expected_findings = [
        ("missing-handoff", BOARD_PATH, library.find_line_number(BOARD_PATH, "Session log"))
    ]
    return library


def test_committed_and_uncommitted_changes_require_a_log_line(edited_repo, run_check):
    assert run_check() == edited_repo.expected_findings
    edited_repo.commit_files()
    assert run_check() == run_check(base="main") == edited_repo.expected_findings
    edited_repo.replace_text(BOARD_PATH, LOG_HEADING, LOG_HEADING + LOG_LINE)
    assert run_check() == []


def test_init_requires_no_handoff(library, run_check):
    assert library.run_command("init", "--host", "claude,codex,gemini,cursor").returncode == 0
    assert "docurator:begin" in library.read_file("AGENTS.md")
    assert run_check("error") == []
    library.replace_text("AGENTS.md", "<!-- docurator:end -->", "<!-- docurator:end -->\n\nRound once.")
    assert [rule for rule, *_ in run_check("error")] == ["missing-handoff"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("are listed\n  on the", "are\n  listed on the"),
        ("can be opened", "can be openned"),
        ("· claude · 02 · Loans", "· claude · 02 · **Loans**"),
        ("- `2", "- `1"),
        (LOG_HEADING, f"{LOG_HEADING}- `{date.today()}` · claude · — · ok\n"),
        (LOG_HEADING, f"{LOG_HEADING}<!--\n{LOG_LINE}-->\n"),
    ],
)
def test_trivial_log_changes_do_not_satisfy_handoff(edited_repo, run_check, old, new):
    edited_repo.replace_text(BOARD_PATH, old, new)
    assert [
        finding for finding in run_check() if finding[0] == "missing-handoff"
    ] == edited_repo.expected_findings


def test_redated_and_chinese_log_lines_satisfy_handoff(edited_repo, run_check):
    board = edited_repo.read_file(BOARD_PATH)
    for line in (
        board.partition(LOG_HEADING)[2].replace(edited_repo.day, str(date.today())),
        f"- {date.today()} 改了罚款\n",
    ):
        edited_repo.write_files({BOARD_PATH: board.replace(LOG_HEADING, LOG_HEADING + line)})
        assert run_check() == []


@pytest.mark.parametrize("arguments", [["log", "Set a fee"], ["snap", "create", "Set a fee"]])
def test_log_and_snap_commands_satisfy_handoff(edited_repo, run_check, arguments):
    assert edited_repo.run_command("intent", "create", "Fees").returncode == 0
    assert run_check() == edited_repo.expected_findings
    assert edited_repo.run_command(*arguments).returncode == 0
    assert run_check() == []


def test_log_line_removed_on_the_base_branch_does_not_satisfy_handoff(edited_repo, run_check):
    edited_repo.commit_files()
    edited_repo.run_git("switch", "-q", "main")
    edited_repo.commit_files(
        {BOARD_PATH: edited_repo.read_file(BOARD_PATH).partition(LOG_HEADING)[0] + LOG_HEADING + LOG_LINE}
    )
    edited_repo.run_git("switch", "-q", "topic")
    assert run_check(base="main") == edited_repo.expected_findings


def test_code_stamps_and_rewrapping_require_no_handoff(library, run_check):
    library.write_files({"package-lock.json": "{}"})
    library.replace_text(GUIDE_PATH, library.day, str(date.today()))
    library.replace_text(GUIDE_PATH, "brings a book", "brings\na book")
    assert run_check() == []


def test_base_option_overrides_base_ref_and_missing_base_is_an_error(edited_repo):
    base_commit = edited_repo.run_git("rev-parse", "HEAD")
    edited_repo.commit_files()
    assert edited_repo.run_command("check", env={"BASE_REF": base_commit}).returncode == 1
    assert edited_repo.run_command("check", "--base", "HEAD", env={"BASE_REF": base_commit}).returncode == 0
    for base in ("nowhere", "--output=x", "f" * 40):
        assert edited_repo.run_json("check", f"--base={base}")["error"]["code"] == "BASE_MISSING"
    result = edited_repo.run_command("check", env={"BASE_REF": "0" * 40})
    assert result.returncode == 0
    assert "first push" in result.stdout


def test_handoff_rule_is_reported_as_skipped_outside_a_repository(library, tmp_path):
    (library.root / ".git").rename(tmp_path / "away")
    report = checks.check_project(library.open_project())
    assert report.findings == []
    assert any(
        "missing-handoff" in skipped.rules and "not a git" in skipped.reason for skipped in report.skipped
    )


def test_repair_requires_no_handoff(library, run_check):
    def has_handoff_finding():
        return "missing-handoff" in [rule for rule, *_ in run_check(base="main")]

    rules = library.read_file("AGENTS.md") + "\nRun `python tools/a.py`, then `python tools/b.py`.\n"
    library.commit_files({"AGENTS.md": rules, "tools/a.py": "x = 1\n", "tools/b.py": "import ast\n"})
    library.run_git("switch", "-qc", "topic")
    library.run_git("mv", "tools", "bin")
    library.commit_files({"AGENTS.md": rules.replace("tools/a.py", "bin/a.py")})
    assert not has_handoff_finding()
    library.commit_files({"AGENTS.md": rules.replace("tools/a.py", "bin/b.py")})
    assert has_handoff_finding()
