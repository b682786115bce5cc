"""Reject proposals. The agent is told the reason, and a repeat is refused with it.

For a person at a terminal. Rejecting an edit that was made outside review reverts it.

Example:
  docurator reject p-1f3a9c2e --reason "That is today's state, not a term."
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.batch_verdicts import apply_verdicts
from docurator.cli.output import CommandResult
from docurator.store.project import Project
from docurator.store.review import verdicts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="+", help="a proposal, from `docurator list queue`")
    parser.add_argument("--reason", metavar="TEXT", default="", help="the reason")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    actor_detection.require_user("reject")
    return apply_verdicts(
        project,
        args.ids,
        "reject",
        "rejected",
        lambda proposal: verdicts.reject_proposal(project, proposal, args.reason),
    )
