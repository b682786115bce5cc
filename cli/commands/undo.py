"""Undo the last verdict or edit, preserving later changes. For a person at a terminal.

Example:
  docurator undo
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.undo import undo_latest_step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-y", "--yes", action="store_true", help="undo it here, though it was done on another branch"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    actor_detection.require_user("undo")
    flag_by_code = {"OTHER_BRANCH": "--yes"}
    undone_entries = actor_detection.run_with_confirmation(
        lambda confirmed_codes: undo_latest_step(project, confirmed_codes=confirmed_codes),
        flag_by_code,
        set(flag_by_code) if args.yes else set(),
    )
    if not undone_entries:
        raise DocuratorError("NOTHING_TO_UNDO", "There is nothing to undo.")
    results = [{"label": entry.label, "proposal": entry.proposal or None} for entry in undone_entries]
    lines = [
        f"Undid: {entry.label}" + (f"\n{entry.proposal} is waiting again." if entry.proposal else "")
        for entry in undone_entries
    ]
    return CommandResult("undo", {**results[0], "undone": results}, "\n".join(lines))
