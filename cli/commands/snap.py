"""Record a step towards an intent. A snap is never edited: a correction is a new snap. Prints JSON.

Example:
  docurator snap create "Split the first screen's bundle" --why "It loaded every script"
"""

import argparse

from docurator.cli import intent_flags
from docurator.cli.output import CommandResult
from docurator.store.history.intents import add_feedback, create_snap
from docurator.store.project import Project

ALWAYS_JSON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True, prog=parser.prog)
    create_parser = intent_flags.add_create_parser(subparsers, "snap", "--summary")
    create_parser.add_argument(
        "--intent", default="", metavar="ID", help="needed when several intents are active"
    )
    create_parser.add_argument("--next", default="", metavar="TEXT", help="what comes next")
    create_parser.add_argument("--feedback", default="", metavar="TEXT", help="what the user said about it")
    feedback_parser = intent_flags.add_verb_parser(
        subparsers, "feedback", "Record feedback on a snap, as a new snap"
    )
    feedback_parser.add_argument("id", metavar="ID", help="the snap")
    feedback_parser.add_argument("feedback", metavar="TEXT", help="what the user said about it")
    list_parser = intent_flags.add_read_parsers(subparsers, "snap")
    list_parser.add_argument("--intent", dest="intent_id", metavar="ID", help="only those of this intent")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.verb == "create":
        stored_object, warnings = create_snap(project, intent_flags.extract_fields(args), args.intent)
    elif args.verb == "feedback":
        stored_object, warnings = add_feedback(
            project, args.id, args.feedback, intent_flags.resolve_origin(args)
        )
    else:
        return intent_flags.run_read_verb(project, "snap", args)
    return CommandResult(f"snap.{args.verb}", intent_flags.serialize_object(stored_object), warnings=warnings)
