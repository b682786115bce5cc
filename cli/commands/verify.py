"""Run the gates of skills and record the results. With no name, every skill that has a gate.

A gate is the command in a skill's `metadata.verify`. It runs in the project's root, and what follows
`--` is passed to it. For one skill, the exit status is the gate's.

Example:
  docurator verify publish-post --run -- drafts/hello/index.md"""

import argparse
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docurator.cli.actor_detection import prompt_confirmation, require_user
from docurator.cli.output import CommandResult, StyledText, print_text
from docurator.store.core.entries import Skill
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import allowlist, build_skill_report, gates, runner
from docurator.store.freshness.stamp import write_verification_date
from docurator.store.project import Project
from docurator.store.sources import skills

PASSES_ARGUMENTS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "docurator verify [SKILL ...] [--run] [--stamp] [--json] [-- ARGS]"
    parser.add_argument("skills", nargs="*", metavar="SKILL", help="a skill's name or id")
    parser.add_argument("--run", action="store_true", help="allow the gates' commands for this call")
    parser.add_argument(
        "--stamp", action="store_true", help="set the verified date of those that pass (for a person only)"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.stamp:
        require_user("stamp a skill as verified")
    selected_skills = [_require_skill(project, name) for name in dict.fromkeys(args.skills)]
    selected_skills = selected_skills or [skill for skill in project.list_skills() if skill.gate]
    if not selected_skills:
        return CommandResult(
            "verify", [], "No skill has a gate. Name a command in a skill's `metadata.verify`."
        )
    for skill in selected_skills if not args.run else ():
        _confirm_gate(project, skill)
    results: list[dict[str, Any]] = []
    warnings: list[str] = []
    with _cancel_on_signals() as cancel_event:
        for skill in selected_skills:
            result = None
            if skill.gate:
                on_output = None if args.json else _print_gate_output
                if on_output and sys.stderr.isatty():  # A gate may run for minutes without output.
                    print_text([StyledText(f"{skill.name}: {skill.gate}", "dim")], sys.stderr)
                result, warning = gates.run_gate(
                    project, skill, args.passed, allowed=True, on_output=on_output, cancel=cancel_event
                )
                warnings += filter(None, [warning])
            elif args.json:
                warnings.append(f"{skill.name} has no gate, so nothing was checked.")
            is_stamped = args.stamp and not (result and result.status)
            if is_stamped:
                write_verification_date(project, skill)
            results.append(_serialize_result(skill, result, is_stamped))
            if not args.json:
                _print_status(project, skill, result, is_stamped)
            if cancel_event.is_set():
                break
    if args.stamp:
        report = build_skill_report(project)
        for row in (row for row in results if row["stamped"]):
            warnings += [
                f"{row['name']} is still broken. {evidence.message}"
                for evidence in report[row["id"]].evidence
            ]
    exit_status = next((row["status"] for row in results if row["status"]), 0)
    return CommandResult("verify", results, "", warnings, exit_status)


def _require_skill(project: Project, name: str) -> Skill:
    if skill := skills.find_skill(project, name):
        return skill
    fix = "See `docurator list skills`. Arguments for the gate go after `--`."
    raise DocuratorError("OBJECT_NOT_FOUND", f"There is no skill named {name}.", fix)


def _confirm_gate(project: Project, skill: Skill) -> None:
    if not skill.gate or allowlist.is_allowed(project.location, skill.gate):
        return
    if not prompt_confirmation(
        f"The gate of {skill.name} runs:\n  {skill.gate}\nAllow this command in this project?"
    ):
        message = f"The gate of {skill.name} has not been allowed here: `{skill.gate}`."
        fix = "Repeat the command with --run to allow it for this call."
        raise DocuratorError("NOT_ALLOWED", message, fix, command=skill.gate)
    allowlist.allow_command(project.location, skill.gate)


@contextmanager
def _cancel_on_signals() -> Iterator[threading.Event]:
    """Yield an event that SIGINT, SIGTERM and SIGHUP set.

    A gate runs in a separate session, so it does not receive this process's signals.
    """
    cancel_event = threading.Event()
    signal_numbers = [
        getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
    ]
    previous_handlers = {
        signal_number: signal.signal(signal_number, lambda *_: cancel_event.set())
        for signal_number in signal_numbers
    }
    try:
        yield cancel_event
    finally:
        for signal_number, handler in previous_handlers.items():
            signal.signal(signal_number, handler)


def _print_gate_output(text: str) -> None:
    print_text(text.replace("\r\n", "\n").replace("\r", "\n"), end="")


def _serialize_result(skill: Skill, result: runner.ProcessResult | None, is_stamped: bool) -> dict[str, Any]:
    return {
        "id": skill.id,
        "name": skill.name,
        "command": skill.gate or None,
        "passed": result and result.status == 0,
        "status": result and result.status,
        "timed_out": bool(result and result.timed_out),
        "seconds": result and round(result.seconds, 3),
        "output": result.output if result else "",
        "stamped": is_stamped,
    }


def _print_status(
    project: Project, skill: Skill, result: runner.ProcessResult | None, is_stamped: bool
) -> None:
    """Print the gate's status to stderr, so that stdout contains only the gate's output."""
    if result is None:
        status_text = StyledText("has no gate to run", "yellow")
    elif result.cancelled:
        status_text = StyledText("was cancelled", "yellow")
    elif result.timed_out:
        status_text = StyledText(
            f"was stopped after {project.settings['gate_seconds']} s (`gate_seconds`)", "red"
        )
    elif result.status:
        status_text = StyledText(f"failed with exit status {result.status}", "red")
    else:
        status_text = StyledText("passed", "green")
    print_text(
        [f"{skill.name} ", status_text, " and is stamped with today's date." if is_stamped else "."],
        sys.stderr,
    )
