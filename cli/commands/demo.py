"""Open the app on a temporary sample project: a small shop with pending proposals and stale skills.

Examples:
  docurator demo
  docurator demo --keep sample
"""

import argparse
import os
from tempfile import TemporaryDirectory

from docurator.cli.commands import app
from docurator.cli.output import CommandResult
from docurator.store.core.errors import DocuratorError
from docurator.store.demo import build_demo
from docurator.store.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", metavar="DIR", help="only build the sample, in this new directory")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.keep:
        directory = os.path.join(args.directory, args.keep)
        if os.path.lexists(directory):
            raise DocuratorError("INVALID_INPUT", f"{args.keep} already exists.", "Name a new directory.")
        build_demo(directory)
        return CommandResult(
            "demo", {"path": directory}, f"Built the sample. Open it with: docurator -C {args.keep}"
        )
    with TemporaryDirectory(prefix="docurator-demo-", ignore_cleanup_errors=True) as temporary_directory:
        return app.run(build_demo(os.path.join(temporary_directory, "shop")), args)
