"""Run a skill's gate: the `metadata.verify` command, which validates the skill's output."""

import os
import threading
import time
from collections.abc import Callable, Sequence

from docurator.store.core.entries import Skill
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import allowlist, runner, verification_results
from docurator.store.freshness.model import GateRun
from docurator.store.project import Project

_RUNNING_GATES_VARIABLE = "DOCURATOR_GATES"


def run_gate(
    project: Project,
    skill: Skill,
    arguments: Sequence[str] = (),
    *,
    allowed: bool = False,
    on_output: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
) -> tuple[runner.ProcessResult, str]:
    """Run the gate of `skill` in the project root, blocking, and record the result unless cancelled.

    Return the result and a warning, which is "" unless recording failed. Raise NOT_ALLOWED if the command is
    not in the allowlist and `allowed` is false.
    """
    if not skill.gate:
        raise DocuratorError(
            "NO_GATE", f"{skill.name} has no gate.", f"Set a command in `metadata.verify` of {skill.path}."
        )
    if not allowed and not allowlist.is_allowed(project.location, skill.gate):
        message = f"The gate of {skill.name} has not been allowed here: `{skill.gate}`."
        raise DocuratorError("NOT_ALLOWED", message, "Allow it?", command=skill.gate)
    skill_path, running_gates = (
        os.path.join(project.root, skill.path),
        os.environ.get(_RUNNING_GATES_VARIABLE, ""),
    )
    if skill_path in running_gates.split("\n"):
        hint = (
            "Put the check itself in `metadata.verify`, and call `docurator verify` from the skill's steps."
        )
        raise DocuratorError("GATE_LOOP", f"The gate of {skill.name} calls itself.", hint)
    skill_directory = os.path.dirname(skill_path)
    result = runner.run_command(
        skill.gate,
        project.root,
        project.settings["gate_seconds"],
        arguments,
        on_output=on_output,
        cancel=cancel,
        variables={
            _RUNNING_GATES_VARIABLE: f"{running_gates}\n{skill_path}",
            "SKILL_DIR": skill_directory,
            "CLAUDE_SKILL_DIR": skill_directory,
        },
    )
    if result.cancelled:
        return result, ""
    gate_run = GateRun(
        time.time(), result.status, result.seconds, skill.gate, tuple(arguments), result.timed_out
    )
    error = verification_results.record_run(project, skill.id, gate_run)
    return result, f"The result was not recorded. {error.message}" if error else ""
