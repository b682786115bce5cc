"""The command and priority of docurator's subprocesses."""

import os
import subprocess
import sys

import pytest

from docurator.store.workspace.subprocesses import build_module_command, lower_priority


def test_file_in_the_working_directory_does_not_shadow_the_module(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit(7)\n")
    (tmp_path / "data.json").write_text("[]")
    command = build_module_command("json.tool", "data.json")
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.strip() == b"[]"


@pytest.mark.skipif(not hasattr(os, "getpriority"), reason="Windows has no niceness")
def test_niceness_is_relative_to_the_parent_process():
    with subprocess.Popen(
        [sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
    ) as process:
        lower_priority(process.pid, 3)
        niceness = os.getpriority(os.PRIO_PROCESS, process.pid)
    assert niceness == min(os.getpriority(os.PRIO_PROCESS, 0) + 3, 19)
