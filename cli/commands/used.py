"""Count a deliberate use of terms or skills. The count is local and changes no file.

Example:
  docurator used Cart publish-post
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.store.project import Project
from docurator.store.review import usage_counts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="+", help="a term, one of its aliases, or a skill")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    uses = usage_counts.record_uses_by_name(project, args.names)
    result = [{"kind": kind, "name": name} for kind, name in uses]
    return CommandResult("used", result, "Counted " + ", ".join(name for _, name in uses))
