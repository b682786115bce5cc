"""Gemini CLI's commands, which are TOML files."""

import tomllib

from docurator.store.core.dates import get_today
from docurator.store.freshness.stamp import write_verification_date
from docurator.store.sources.commands import list_commands
from tests.store.review.acceptance.support import list_titles

PATH = ".gemini/commands/git/commit.toml"
COMMAND = 'description = "Commit"\nprompt = """\nRead `tools/lint.py` first.\n"""\n'


def test_commands_are_named_by_their_path(repo):
    repo.write_files(
        {
            PATH: "\ufeff" + COMMAND.replace("\n", "\r\n"),
            "web/.gemini/commands/plan.toml": 'prompt = """\nPlan it.\n\nThen stop."""\n',
            "tests/fixtures/app/.gemini/commands/sample.toml": COMMAND,
            ".gemini/settings.toml": "",
        }
    )
    commands = list_commands(repo.open_project())
    assert [(command.id, command.description) for command in commands] == [
        ("command:git:commit", "Commit"),
        ("command:plan", "Plan it."),
    ]


def test_invalid_toml_is_reported_at_its_line(repo):
    repo.write_files({PATH: 'description = "A"\nprompt = Read\n'})
    assert [(d.path, d.line) for d in repo.open_project().list_diagnostics("skills")] == [(PATH, 2)]


def test_stamp_keeps_the_file_valid(repo):
    repo.commit_files({PATH: COMMAND})
    write_verification_date(repo.open_project(), "command:git:commit")
    assert tomllib.loads(repo.read_file(PATH)) == tomllib.loads(COMMAND)
    assert list_commands(repo.open_project())[0].verified == get_today()


def test_prompt_is_checked_and_its_edits_are_reviewed(repo):
    repo.commit_files({PATH: COMMAND, "tools/lint.py": "", "tools/run.py": "pass\n"})
    repo.run_git("rm", "-q", "tools/lint.py")
    repo.commit_files()
    findings = repo.run_json("check")["result"]
    assert [(finding["path"], finding["line"], finding["stale"]) for finding in findings] == [
        (PATH, 3, "tools/lint.py")
    ]
    assert list_titles(repo) == []
    repo.write_files({PATH: COMMAND.replace("first", "last")})
    assert list_titles(repo) == [PATH]
