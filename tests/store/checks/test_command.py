import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docurator.store import checks
from docurator.store.checks.rules import RULES
from docurator.store.core.errors import DocuratorError
from tests.support import COMMAND, read_until

BASELINE_PATH = ".docurator-baseline.json"
CHECK_ALL = {"docurator.toml": "check.all = true\n"}


def test_text_json_and_annotations_agree(repo):
    repo.write_files(CHECK_ALL | {"a,b%.md": "\n[a](<gone%0A::stop\x1b[2J.md>)\n"})
    text, envelope = repo.run_command("check"), repo.run_json("check")
    annotations = repo.run_command("check", "--format", "github").stdout.split("\n")
    assert (text.returncode, envelope["ok"]) == (1, False)
    assert [
        (finding["rule"], finding["severity"], finding["path"], finding["line"])
        for finding in envelope["result"]
    ] == [("dead-link", "error", "a,b%.md", 2)]
    assert text.stdout.startswith("a,b%.md\n  2  ✗ error")
    assert annotations[0].startswith("::error file=a%2Cb%25.md,line=2,title=dead-link::")
    for output in (text.stdout, "\n".join(annotations)):
        assert "\x1b" not in output
        assert "\n::stop" not in output


def test_check_modifies_neither_files_nor_git_index(library):
    library.replace_text("docs/guide.md", "No fee.", "[a](gone.md)")
    os.utime(library.root / "AGENTS.md", (1, 1))
    before = (library.read_all_files(), (library.root / ".git/index").read_bytes())
    assert library.run_command("check").returncode == 1
    assert (library.read_all_files(), (library.root / ".git/index").read_bytes()) == before
    assert library.run_git("status", "--porcelain") == "M docs/guide.md"


def test_severity_and_max_warnings_determine_the_exit_status(repo):
    repo.write_files({"AGENTS.md": "[a](gone.md) [b](#gone)"})
    repo.write_files({"docurator.toml": '[check.severity]\ndead-link = "warning"\ndead-anchor = "off"\n'})
    flags = ([], ["--max-warnings", "1"], ["--max-warnings=0"], ["--max-warnings=-1"])
    assert [repo.run_command("check", *arguments).returncode for arguments in flags] == [0, 0, 1, 2]
    assert "Skipped dead-anchor: switched off" in repo.run_command("check").stdout


def test_a_long_report_ends_in_a_checklist(repo):
    repo.write_files({f"docs/{number}.md": "[a](moved.md)" for number in range(9)} | {"moved.md": ""})
    output = repo.run_command("check", "--all").stdout
    assert "[ ] dead-link: 9 errors in 9 files" in output
    assert "Fix 9 of them now" in output


def test_baseline_suppresses_existing_findings_after_line_changes(repo, run_check):
    repo.write_files(CHECK_ALL | {"a.md": "[a](gone.md)\n[b](lost.md)\n"})
    assert repo.run_command("check", "--write-baseline").returncode == 0
    repo.write_files({"a.md": "# New title\n\n[a](gone.md)\n"})
    assert run_check() == []
    assert checks.check_project(repo.open_project()).outdated_count == 1
    repo.write_files({"a.md": "[a](gone.md)\n[a](gone.md)\n[c](new.md)\n"})
    assert run_check() == [("dead-link", "a.md", 2), ("dead-link", "a.md", 3)]
    assert repo.run_command("undo", interactive=True).returncode == 0
    assert BASELINE_PATH not in repo.read_all_files()


def test_baseline_never_suppresses_missing_handoff(library):
    library.replace_text("docs/guide.md", "No fee.", "One coin.")
    assert library.run_command("check", "--write-baseline").returncode == 1


def test_corrupt_baseline_is_an_error_and_newer_format_is_never_overwritten(repo):
    repo.write_files({BASELINE_PATH: "[]"})
    assert repo.run_json("check")["error"]["code"] == "BAD_BASELINE"
    assert repo.run_json("check", "--write-baseline")["ok"]
    repo.write_files({BASELINE_PATH: '{"format": 2}'})
    assert repo.run_json("check", "--write-baseline")["error"]["code"] == "BASELINE_NEWER"


@pytest.mark.parametrize("rename_state", ["committed", "staged", "unstaged"])
def test_fix_follows_a_rename_and_preserves_other_bytes(repo, run_check, rename_state):
    page = "\ufeff[`old.md`](old.md#one) `old.md` <a href='./old.md'>a</a>\r\n\r\n"
    page += "[b][r]\r\n\r\n[r]: /docs/old.md"
    repo.commit_files({"docs/page.md": page, "docs/old.md": "# One\n\nEnough words to be known again.\n"})
    (repo.root / "docs/old.md").rename(repo.root / "docs/new one.md")
    if rename_state != "unstaged":
        repo.commit_files() if rename_state == "committed" else repo.run_git("add", "-A")
    assert len(checks.fix_findings(repo.open_project(), include_all=True)) == 3
    assert repo.read_file("docs/page.md") == (
        "\ufeff[`new one.md`](new%20one.md#one) `old.md` <a href='./new%20one.md'>a</a>\r\n\r\n"
        "[b][r]\r\n\r\n[r]: /docs/new%20one.md"
    )
    assert run_check() == []


def test_fix_is_reverted_by_a_single_undo(library):
    library.run_git("mv", "docs/guide.md", "docs/desk.md")
    library.commit_files(
        {f"docs/{name}.md": library.make_front_matter(name) + "# Title\n" for name in ("fees", "hours")}
    )
    before = library.read_all_files()
    assert library.run_command("check", "--fix").returncode == 0
    assert library.read_file("docs/README.md").count("](desk.md)") == 1
    assert "Nothing could be fixed" in library.run_command("check", "--fix").stdout
    assert library.run_command("undo", interactive=True).returncode == 0
    assert library.read_all_files() == before


def test_custom_patterns_report_forbidden_and_missing_text(repo, run_check):
    settings = r"""
[check.patterns.no-phones]
forbid = '\+\d{9,}'
[check.patterns.tested]
require = '^Tested by: \S'
paths = ["runbooks/"]
severity = "warning"
"""
    repo.write_files({"docurator.toml": settings, "a.md": "\nRing +000111222333", "runbooks/a.md": "Do it."})
    repo.write_files({"runbooks/b.md": "\ufeffTested by: the desk\r\n"})
    assert run_check("error") == [("local/no-phones", "a.md", 2)]
    assert run_check("warning") == [("local/tested", "runbooks/a.md", 1)]
    assert "111222" not in repo.run_command("check").stdout
    repo.write_files({"docurator.toml": settings.replace("{9,}", "{20,}")})
    assert run_check("error") == []


@pytest.mark.parametrize(
    ("command_output", "expected_location"), [("a.md:3: too old", ("a.md", 3)), ("no", ("docurator.toml", 2))]
)
def test_custom_command_runs_only_when_allowed(repo, run_check, command_output, expected_location):
    command = json.dumps(f'"{sys.executable}" own.py')
    script = f"open('ran', 'w'); print({command_output!r}); raise SystemExit(3)"
    repo.write_files(
        {"docurator.toml": f"\n[check.commands.own]\nrun = {command}", "own.py": script, "a.md": ""}
    )
    assert "has not been allowed" in repo.run_command("check", "--fix").stdout
    assert "ran" not in repo.read_all_files()
    assert run_check(allow_commands=True) == [("local/own", *expected_location)]
    assert run_check() == []


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ('check.severity.dead-links = "off"', "check.severity.dead-links"),
        ('check.severity.dead-link = "fatal"', "check.severity.dead-link"),
        ('check.patterns.a = "x"', "check.patterns.a"),
        ('check.patterns.a.forbid = "("', "check.patterns.a.forbid"),
        ('check.patterns.a = {forbid = "x", require = "y"}', "check.patterns.a"),
        ('check.patterns.a = {forbid = "x", path = "y"}', "check.patterns.a.path"),
        ('check.patterns.a = {forbid = "x", paths = [1]}', "check.patterns.a.paths"),
        ("check.commands.a.run = 1", "check.commands.a.run"),
        ('check.exclude = ["!"]', "check.exclude"),
    ],
)
def test_invalid_setting_error_names_the_key(repo, settings, key):
    with pytest.raises(DocuratorError, match=f"`{key}`"):
        checks.check_project(repo.write_files({"docurator.toml": settings}).open_project())


def test_settings_syntax_error_has_its_line_number(repo):
    repo.write_files({"docurator.toml": "stale_after_days = 30\n\nbrief_bytes =\n"})
    with pytest.raises(DocuratorError) as error:
        checks.check_project(repo.open_project())
    assert (error.value.code, error.value.details["line"]) == ("BAD_SETTINGS", 3)


def test_fix_creates_a_list_in_an_empty_index(library, run_check):
    library.commit_files({"docs/README.md": library.make_front_matter("index") + "# Index"})
    assert len(checks.fix_findings(library.open_project())) == 7
    assert run_check() == []
    assert "# Index\n\n- [protocol](AGENT-PROTOCOL.md)\n- [state](STATE.md)\n" in library.read_file(
        "docs/README.md"
    )


def test_documented_rules_match_the_registry():
    page = (Path(__file__).parents[3] / "docs/check.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `([a-z-]+)` \| (error|warning) \| (.+) \|$", page)
    assert rows == [rule[:3] for rule in RULES]


@pytest.mark.parametrize(("answer", "expected_status"), [(b"y\n", 1), (b"\n", 0)])
def test_command_authorization_persists_until_the_command_changes(repo, answer, expected_status):
    repo.write_files({"docurator.toml": 'check.commands.own.run = "exit 3"'})
    master_fd, slave_fd = os.openpty()
    with open(master_fd), open(slave_fd):
        os.write(master_fd, answer)
        subprocess.run([COMMAND, "check"], cwd=repo.root, stdin=slave_fd, stderr=slave_fd, timeout=60)
        os.write(slave_fd, b"\0")
        assert b"`exit 3`" in read_until(master_fd, b"\0")
    assert repo.run_command("check").returncode == expected_status
    repo.write_files({"docurator.toml": 'check.commands.own.run = "exit 4"'})
    assert repo.run_command("check").returncode == 0


def test_long_list_of_skipped_rules_is_only_in_json(repo):
    repo.commit_files({"AGENTS.md": "# Rules\n"})
    assert "board-behind" not in repo.run_command("check").stdout
    assert any("board-behind" in warning for warning in repo.run_json("check")["warnings"])


def test_finding_is_reported_once_for_a_file_and_its_symlink(repo, run_check):
    repo.write_files({"AGENTS.md": "# Rules\n\n<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs\n"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert run_check() == [("conflict-markers", "AGENTS.md", 3)]
