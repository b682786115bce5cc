"""`check --new-only` omits the findings that the base has."""

import pytest

from docurator.store.checks import check_project, write_baseline

RULES = "# Rules\n\n## Build\n\nRun `sh build.sh`.\n\n## Test\n\nRun `sh test.sh`.\n\nSee [it](gone.md).\n"


@pytest.fixture
def branch(repo):
    """Return a repository on the branch `topic`, whose base has a broken instruction and a dead link."""
    repo.commit_files({"AGENTS.md": RULES, "build.sh": "make\n", "test.sh": "pytest\n"})
    repo.run_git("rm", "-q", "build.sh")
    repo.commit_files()
    repo.run_git("switch", "-qc", "topic")
    return repo


def list_new_findings(repo):
    report = check_project(repo.open_project(), "main", new_only=True)
    return [(finding.path, finding.line, finding.stale) for finding in report.findings]


def test_exit_status_depends_on_new_findings_only(branch):
    assert branch.run_command("check").returncode == 1
    assert branch.run_command("check", "--new-only").returncode == 0
    (branch.root / "test.sh").unlink()
    envelope = branch.run_json("check", "--new-only", "--base", "main")
    assert not envelope["ok"]
    assert [finding["stale"] for finding in envelope["result"]] == ["test.sh"]


def test_shifted_reworded_and_moved_lines_are_not_new(branch):
    branch.commit_files(
        {"AGENTS.md": RULES.replace("# Rules\n", "# Rules\n\nBe brief.\n").replace("See", "Read")}
    )
    assert list_new_findings(branch) == []
    branch.run_git("rm", "-q", "AGENTS.md")
    branch.commit_files({"CLAUDE.md": RULES})
    assert list_new_findings(branch) == []


@pytest.mark.parametrize("has_baseline", [False, True])
def test_additional_occurrence_is_reported_at_its_own_line(branch, has_baseline):
    if has_baseline:
        write_baseline(branch.open_project())
    branch.commit_files({"AGENTS.md": RULES.replace("# Rules\n", "# Rules\n\nStart [here](gone.md).\n")})
    assert list_new_findings(branch) == [("AGENTS.md", 3, "gone.md")]


def test_later_commits_of_the_base_branch_do_not_hide_a_finding(branch):
    for name in ("main", "topic"):
        branch.run_git("switch", "-q", name)
        branch.run_git("rm", "-q", "test.sh")
        branch.commit_files(message=name)
    assert list_new_findings(branch) == [("AGENTS.md", 9, "test.sh")]


def test_message_with_a_line_number_matches_after_a_shift(repo):
    glossary = "# Glossary\n\n## Cart\n\nUnpaid items.\n\n## Cart\n\nA basket.\n"
    repo.commit_files({"docs/glossary.md": glossary})
    repo.write_files(
        {"docs/glossary.md": glossary.replace("## Cart", "## Order\n\nPaid items.\n\n## Cart", 1)}
    )
    report = check_project(repo.open_project(), new_only=True)
    assert (report.findings, report.preexisting_count) == ([], 1)


def test_every_finding_is_new_without_a_base(branch):
    report = check_project(branch.open_project(), "0" * 40, new_only=True)
    assert len(report.findings) == 2
    assert ("--new-only",) in [skip.rules for skip in report.skipped]


def test_branch_that_corrects_invalid_settings_is_checked(repo):
    repo.commit_files({"AGENTS.md": "[Guide](gone.md)\n", "docurator.toml": "not toml"})
    repo.write_files({"docurator.toml": ""})
    assert list_new_findings(repo) == []


def test_local_command_never_runs_for_the_base(repo):
    repo.commit_files({"docurator.toml": '[check.commands.count]\nrun = "echo run >> runs.txt; exit 1"\n'})
    report = check_project(repo.open_project(), "main", allow_commands=True, new_only=True)
    assert [finding.rule for finding in report.findings] == ["local/count"]
    assert repo.read_file("runs.txt") == "run\n"
