"""Print what an agent should know now, as Markdown. With WORDS, entries relevant to that task rank first.

Example:
  docurator brief --budget 3000 failed payment
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.store.project import Project
from docurator.store.retrieval.brief import build_brief


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="WORDS", nargs="*", help="the task at hand")
    parser.add_argument(
        "--budget",
        metavar="BYTES",
        type=int,
        help="the maximum size (default: the `brief_bytes` setting, 9000)",
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    text, omitted_counts, failures = build_brief(project, " ".join(args.words), args.budget)
    return CommandResult("brief", {"text": text, "left_out": omitted_counts}, text, failures)
