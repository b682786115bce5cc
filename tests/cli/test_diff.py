"""`docurator diff` as a script or a workflow calls it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support import COMMAND, GLOSSARY, RULES, SHOP, Repo

SECRET = "Zq8Lm2Vx5Rt7Nb4Kc9Wd3Hf6Jp1Gs0Ye8Ua2"  # not a real credential


@pytest.fixture
def branch(repo):
    """Return a repository on the branch `topic`, which changes a term and renames a script."""
    repo.commit_files(SHOP | {"AGENTS.md": RULES + "\nRun `sh lint.sh`.\n", "lint.sh": "ruff\n"})
    repo.run_git("switch", "-qc", "topic")
    repo.run_git("mv", "lint.sh", "style.sh")
    repo.commit_files({"docs/glossary.md": GLOSSARY.replace("version online", "version live")})
    return repo


def test_json_has_changes_and_new_findings_for_every_range_syntax(branch):
    envelope = branch.run_json("diff", "main...topic")
    result = envelope["result"]
    assert envelope["ok"]
    assert [[change[key] for key in ("change", "kind", "title", "path")] for change in result["changes"]] == [
        ["changed", "term", "Deploy", "docs/glossary.md"]
    ]
    assert [(finding["stale"], finding["replacement"]) for finding in result["findings"]] == [
        ("lint.sh", "style.sh")
    ]
    assert (result["base"], result["head"]) == tuple(branch.run_git("rev-parse", "main", "topic").split())
    for arguments in ((), ("main",), ("main..topic",)):
        assert branch.run_json("diff", *arguments) == envelope


def test_text_marks_the_changed_words(branch):
    assert "[-online-]{+live+}" in branch.run_command("diff", "main").stdout


def test_errors_have_codes(branch, tmp_path):
    assert branch.run_json("diff", "absent")["error"]["code"] == "BASE_MISSING"
    assert branch.run_command("diff", "a...b...c").returncode == 2
    assert Repo(tmp_path / "plain").run_json("diff", "main")["error"]["code"] == "NO_REPOSITORY"


@pytest.mark.parametrize("option", ["--json", "--format=text", "--format=markdown"])
def test_credential_that_differs_in_one_word_is_redacted(repo, option):
    repo.commit_files({"AGENTS.md": f"# Rules\n\n## Key ghp_{SECRET}\n\nSign in with ghp_{SECRET} daily.\n"})
    repo.run_git("switch", "-qc", "topic")
    repo.commit_files({"AGENTS.md": f"# Rules\n\n## Key ghp_{SECRET}\n\nSign in with gho_{SECRET} weekly.\n"})
    output = repo.run_command("diff", "main", option).stdout
    assert "weekly" in output
    assert SECRET[8:20].lower() not in output.lower()


def read_documented_workflow():
    manual_page = (Path(__file__).parents[2] / "docs/pull-requests.md").read_text(encoding="utf-8")
    return manual_page.partition("```yaml\n")[2].partition("```")[0]


def test_documented_workflow_writes_a_summary_and_fails_on_the_new_finding(branch, tmp_path):
    steps = yaml.safe_load(read_documented_workflow())["jobs"]["check"]["steps"]
    summary_path = tmp_path / "summary.md"
    variables = {"BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(summary_path)}
    variables["PATH"] = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    results = [
        subprocess.run(
            step["run"], shell=True, cwd=branch.root, env=os.environ | variables, capture_output=True
        )
        for step in steps
        if step.get("run", "").startswith("docurator")
    ]
    assert [result.returncode for result in results] == [0, 1]
    assert b"::error file=AGENTS.md" in results[1].stdout
    assert "<del>online</del><ins>live</ins>" in summary_path.read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_documented_workflow_passes_actionlint():
    result = subprocess.run(
        ["actionlint", "-"], input=read_documented_workflow(), capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "")
