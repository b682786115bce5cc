"""Inject a fault at every step of an approval that writes several files."""

import itertools
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support import Repo

BOARD = """# STATE

## Decisions already made — do not ask again

- **Sign-up is by phone.** See [0001](adr/0001-sign-up-is-by-phone.md).
"""
APPROVE_SCRIPT = """
import os, resource, sys
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.review.preview import build_preview
from docurator.store.review.startup import open_project
from docurator.store.review import queue, verdicts

fault, number = sys.argv[1], int(sys.argv[2])
project = open_project(".", Actor.USER)
(proposal,) = queue.list_pending_proposals(project)
preview = build_preview(project, proposal)

def count_down(event, arguments):
    global number
    writes = event == "open" and isinstance(arguments[1], str) and "x" in arguments[1]
    if writes or event in ("os.rename", "os.remove", "os.chmod", "ctypes.dlsym", "sqlite3.connect"):
        number -= 1
        if number == 0:
            os.kill(os.getpid(), 9)

if fault == "kill":
    sys.addaudithook(count_down)
else:
    resource.setrlimit(resource.RLIMIT_FSIZE, (number, number))
try:
    verdicts.approve_proposal(project, preview)
except DocuratorError as error:
    sys.exit(f"refused: {error.message}")
"""


@pytest.fixture
def approve_with_fault(shop, tmp_path):
    """Return a function that approves in a copy with a fault, restarts and asserts atomicity."""
    shop.commit_files({"docs/STATE.md": BOARD})
    shop.list_entries("queue")
    shop.propose_change("decision", title="Sign-up is by email", why="Receipts.", supersedes="0001")
    before = shop.read_all_files()

    def run_in_copy(fault, fault_argument):
        copy = Repo(shutil.copytree(shop.root, tmp_path / f"{fault}{fault_argument}"))
        command = [sys.executable, "-c", APPROVE_SCRIPT, fault, str(fault_argument)]
        return copy, subprocess.run(command, cwd=copy.root, capture_output=True, text=True)

    after = run_in_copy("kill", -1)[0].read_all_files()
    assert sum(before.get(path) != data for path, data in after.items()) == 3

    def run_and_verify(fault, fault_argument):
        copy, result = run_in_copy(fault, fault_argument)
        pending_kinds = [item["kind"] for item in copy.list_entries("queue")]
        assert (copy.read_all_files(), pending_kinds) in ((before, ["decision"]), (after, [])), (
            fault_argument,
            result.stderr,
        )
        return result, not pending_kinds

    return run_and_verify


def test_approval_is_atomic_when_killed_at_each_step(approve_with_fault):
    commit_outcomes = []
    for step in itertools.count(1):
        result, is_committed = approve_with_fault("kill", step)
        if result.returncode != -signal.SIGKILL:
            break
        commit_outcomes.append(is_committed)
    assert (result.returncode, is_committed) == (0, True)
    assert (
        commit_outcomes == sorted(commit_outcomes)
        and commit_outcomes.count(False) > 8
        and commit_outcomes[-1]
    )


@pytest.mark.parametrize("file_size_limit", [0, 300, 5_000])
def test_full_disk_reports_an_error_and_loses_no_data(approve_with_fault, file_size_limit):
    result, is_committed = approve_with_fault("full", file_size_limit)
    assert (result.stderr.startswith("refused: "), is_committed) == (True, False), result.stderr
