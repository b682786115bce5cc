"""Answer one hook of an agent host: JSON on standard input and output. It always exits 0.

`docurator init` configures this in each host.

Example:
  echo '{"hook_event_name": "UserPromptSubmit", "prompt": "Empty the cart"}' | docurator hook claude
"""

import argparse

from docurator.cli import hooks
from docurator.cli.output import CommandResult
from docurator.store.agents.hook_status import HOSTS
from docurator.store.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", nargs="?", default="", help=", ".join(HOSTS))


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    return CommandResult(exit_status=hooks.run([args.host], args.directory))
