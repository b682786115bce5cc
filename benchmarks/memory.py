"""Measure the peak memory of `check` on Markdown files near the limits."""

import os
import subprocess

from benchmarks import projects
from benchmarks.measure import DOCURATOR, print_measurement
from benchmarks.workload import Workload

_TABLE_HEADER = "| a | b | c |\n|---|---|---|\n"
# The first text, the repeated text and the repeat count of each file.
_LARGE_FILES = {
    "a 6.6 MB table": (_TABLE_HEADER, "| first cell | second | third |\n", 206_000),
    "a table just under the token limit": (_TABLE_HEADER, f"|{' some words' * 4} " * 3 + "|\n", 54_000),
    "a 7 MB paragraph": ("", "Text with `code` and a [link](x).\n", 205_000),
}


def benchmark_large_files(workload: Workload) -> None:
    root = projects.create_repository(workload.directory / "large", {"AGENTS.md": "See [this](large.md).\n"})
    for label, (header, line, line_count) in _LARGE_FILES.items():
        (root / "large.md").write_text(header + line * (100 if workload.is_quick else line_count))
        process = subprocess.Popen([DOCURATOR, "check"], cwd=root, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise RuntimeError(f"`check` exited with {process.returncode} on {label}")
        print_measurement(f"Peak memory of `check`, {label}", usage.ru_maxrss * 1024 / 1e6, "MB", 300)
