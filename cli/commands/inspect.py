"""Print the open intents, their latest snaps and the active decisions, as JSON.

Example:
  docurator inspect
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.store.history.inspect import inspect_project
from docurator.store.project import Project

ALWAYS_JSON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing: the command has no arguments."""


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    return CommandResult(result=inspect_project(project))
