"""Add a line to the board's log, in the board's own style and order. Credentials are masked.

Example:
  docurator log "Checkout reaches the payment step" --next "Decide what a failed payment shows"
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult
from docurator.store.core.actor import Actor
from docurator.store.history.log import add_log_line
from docurator.store.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help="what changed")
    parser.add_argument("--next", default="", metavar="TEXT", help="what comes next")
    parser.add_argument(
        "--origin", metavar="LABEL", help="who writes it; by default the agent in use, or you"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    author = args.origin or ("" if project.actor is Actor.USER else actor_detection.detect_origin())
    path, line, text, warnings = add_log_line(project, " ".join(args.text), args.next, author)
    return CommandResult(
        "log", {"path": path, "line": line, "text": text}, f"{path}:{line}: {text}", warnings
    )
