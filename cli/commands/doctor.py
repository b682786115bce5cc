"""Check the links between intents, snaps and decisions. Prints JSON; `result.healthy` is the verdict.

Example:
  docurator doctor
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.store.history.doctor import check_integrity
from docurator.store.project import Project

ALWAYS_JSON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing: the command has no arguments."""


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    issues = check_integrity(project)
    return CommandResult("doctor", {"healthy": not issues, "issues": [issue._asdict() for issue in issues]})
