"""Rank terms, decisions, the board, plans, lessons, skills, rules, intents, snaps and documents by words.

Example:
  docurator search failed payment
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.cli.search_output import format_hits, list_unreviewed_warnings
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.retrieval.search import search_entries
from docurator.store.retrieval.search_documents import SOURCES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", metavar="WORDS", nargs="+", help="in any language")
    parser.add_argument("--limit", metavar="N", type=int, default=20, help="how many to show (default: 20)")
    parser.add_argument(
        "--kind", metavar="KIND", choices=SOURCES, action="append", default=[], help=", ".join(SOURCES)
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.limit < 1:
        raise DocuratorError("INVALID_INPUT", "--limit must be greater than 0.", "Try `--limit 20`.")
    hits, warnings = search_entries(
        project, " ".join(args.words), args.limit, args.kind, include_unmerged=True
    )
    return CommandResult(
        "search",
        [hit._asdict() for hit in hits],
        format_hits(hits),
        warnings + list_unreviewed_warnings(project, hits),
    )
