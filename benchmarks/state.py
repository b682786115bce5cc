"""Measure the prompt hook and the state file's size after many approvals."""

import shutil

from benchmarks import projects
from benchmarks.commands import make_prompt_hook_sampler
from benchmarks.measure import (
    DOCURATOR,
    PYTHON,
    delete_state,
    print_comparison,
    print_measurement,
    time_command,
)
from benchmarks.workload import Workload

_TERM_COUNT = 100
_APPROVE_SCRIPT = """
import sys
from docurator.store.core.actor import Actor
from docurator.store.review import preview, queue, startup, verdicts

project = startup.open_project(".", Actor.USER)
names = [term.name for term in project.list_terms()]
for index in range(int(sys.argv[1])):
    fields = {"name": names[index % len(names)], "definition": f"Definition number {index}."}
    proposal = queue.propose_change(project, "term", fields, "terminal").proposal
    verdicts.approve_proposal(project, preview.build_preview(project, proposal))
"""


def benchmark_old_state(workload: Workload) -> None:
    """Compare each project with a copy that has the same files and no approvals."""
    for approval_count in (3, 10) if workload.is_quick else (60, 1_000):
        project = projects.build_glossary_project(workload.directory / f"state-{approval_count}", _TERM_COUNT)
        time_command([PYTHON, "-c", _APPROVE_SCRIPT, str(approval_count)], project)
        baseline_project = shutil.copytree(project, project.with_suffix(".baseline"))
        delete_state(baseline_project)
        projects.run_git(baseline_project, "commit", "--quiet", "--all", "--message", "Edit")
        for root in (project, baseline_project):
            time_command([DOCURATOR, "brief"], root)
            glossary = root / "docs/glossary.md"
            glossary.write_text(glossary.read_text().replace("Definition number", "Edited number", 1))
        duration_ms, baseline_ms = workload.measure_medians(
            make_prompt_hook_sampler(project), make_prompt_hook_sampler(baseline_project), warmup_count=2
        )
        label = f"Prompt hook after {approval_count:,} approvals and an outside edit"
        print_comparison(label, duration_ms, "the same with no approvals", baseline_ms, 1.25)
    size_mb = (project / ".git/docurator/state.sqlite").stat().st_size / 1e6
    print_measurement(f"State file after {approval_count:,} approvals", size_mb, "MB")
