import json
import subprocess
import sys
import threading

import psutil
import pytest

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import allowlist, runner
from docurator.store.freshness.gates import run_gate
from tests.store.freshness.histories import SKILL_PATH, commit_skill, get_skill_freshness, make_skill
from tests.support import COMMAND

ECHO_SCRIPT = "import json, sys\nprint(json.dumps(sys.argv[1:]))\nsys.exit(7 if 'bad' in sys.argv else 0)\n"
DETACHED_COMMAND = (
    f"""{sys.executable} -c 'import os, time; os.setsid(); print(os.getpid()); time.sleep(60)'"""
)


@pytest.fixture
def gated_repo(repo):
    commit_skill(repo, "Go.", {"gate.py": ECHO_SCRIPT}, gate=f"{sys.executable} gate.py")
    return repo


def has_process_exited(pid):
    try:
        psutil.Process(int(pid)).wait(0.2)
    except psutil.TimeoutExpired:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return True


def test_arguments_and_the_exit_status_pass_through_and_runs_are_recorded(gated_repo):
    arguments = ["a b", "$(touch made)", "; touch made", "--json", "--", "*"]
    result = gated_repo.run_command("verify", "publish-post", "--run", "--", *arguments)
    assert (result.returncode, json.loads(result.stdout)) == (0, arguments)
    assert gated_repo.run_command("verify", "publish-post", "--run", "--", "bad").returncode == 7
    freshness = get_skill_freshness(gated_repo)
    assert (freshness.state, [run.status for run in freshness.runs]) == ("broken", [7, 0])
    assert ("exit status 7" in freshness.reasons[0], freshness.evidence[0].line) == (True, 6)
    assert gated_repo.run_json("verify", "--run")["result"][0]["passed"] is True
    assert (get_skill_freshness(gated_repo).state, gated_repo.run_git("status", "--porcelain")) == (
        "fresh",
        "",
    )


@pytest.mark.parametrize(
    ("command", "expected_output"),
    [("echo a", "a pwd\n"), ("echo $1 a", "pwd a\n"), ("echo a;", "a pwd\n"), ("(echo a)", "a\n")],
)
def test_argument_is_never_executed_as_a_command(tmp_path, command, expected_output):
    assert runner.run_command(command, str(tmp_path), 20, ["pwd"]).output == expected_output


def test_gate_requires_authorization_again_after_its_command_changes(gated_repo, scratch_home):
    assert gated_repo.run_json("verify")["error"]["code"] == "NOT_ALLOWED"
    assert get_skill_freshness(gated_repo).runs == ()
    project = gated_repo.open_project()
    allowlist.allow_command(project.location, project.list_skills()[0].gate)
    assert list(scratch_home.rglob("allowed/*.json"))
    assert run_gate(project, project.list_skills()[0])[0].status == 0
    changed_project = gated_repo.write_files({SKILL_PATH: make_skill(gate="touch made")}).open_project()
    with pytest.raises(DocuratorError, match="touch made"):
        run_gate(changed_project, changed_project.list_skills()[0])
    assert not allowlist.is_allowed(
        project.location._replace(common_dir="/another"), project.list_skills()[0].gate
    )


def test_stamp_requires_an_interactive_user_and_a_passing_gate(gated_repo):
    before = gated_repo.read_all_files()
    assert gated_repo.run_json("verify", "--run", "--stamp")["error"]["code"] == "PERSON_ONLY"
    assert gated_repo.run_command("verify", "--run", "--stamp", "--", "bad", interactive=True).returncode == 7
    assert gated_repo.read_all_files() == before
    assert gated_repo.run_command("verify", "--run", "--stamp", interactive=True).returncode == 0
    assert get_skill_freshness(gated_repo).verified == get_today()


def test_gate_runs_when_its_result_cannot_be_recorded(gated_repo):
    gated_repo.write_files({".git/docurator": "a file where the folder should be"})
    envelope = gated_repo.run_json("verify", "--run")
    assert (envelope["ok"], "not recorded" in envelope["warnings"][0]) == (True, True)


def test_recursive_gate_is_rejected(repo):
    commit_skill(repo, gate=f"{COMMAND} verify publish-post --run")
    result = repo.run_command("verify", "--run")
    assert (result.returncode, "calls itself" in result.stdout) == (1, True)


def test_timeout_and_normal_exit_leave_no_child_process(tmp_path):
    timed_out_result = runner.run_command("sleep 60 & echo $!; wait", str(tmp_path), 0.5)
    assert (
        timed_out_result.status,
        timed_out_result.timed_out,
        has_process_exited(timed_out_result.output),
    ) == (124, True, True)
    completed_result = runner.run_command("sleep 60 & echo $!", str(tmp_path), 20)
    assert (completed_result.status, has_process_exited(completed_result.output)) == (0, True)


def test_output_streams_and_cancellation_kills_a_detached_child_and_records_nothing(repo):
    commit_skill(repo, gate=json.dumps(f"{DETACHED_COMMAND} & wait"))
    project, cancel_event = repo.open_project(), threading.Event()
    result, _ = run_gate(
        project,
        project.list_skills()[0],
        allowed=True,
        on_output=lambda _: cancel_event.set(),
        cancel=cancel_event,
    )
    assert (result.cancelled, has_process_exited(result.output), get_skill_freshness(repo).runs) == (
        True,
        True,
        (),
    )


def test_terminating_verify_terminates_its_gate(repo):
    commit_skill(repo, gate="sleep 60 & echo $!; wait")
    with subprocess.Popen([COMMAND, "verify", "--run"], cwd=repo.root, stdout=subprocess.PIPE) as process:
        child_pid = process.stdout.readline()
        process.terminate()
    assert (process.returncode, has_process_exited(child_pid)) == (130, True)
