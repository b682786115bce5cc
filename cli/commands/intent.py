"""Create, suspend, resume or finish an intent: a goal that is being worked on. Prints JSON.

Example:
  docurator intent create "Make the home page fast" --why "It takes 8 seconds to open"
  docurator intent done
"""

import argparse

from docurator.cli import intent_flags
from docurator.cli.output import CommandResult
from docurator.store.history.intents import TRANSITIONS, apply_transition, create_intent
from docurator.store.project import Project

ALWAYS_JSON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True, prog=parser.prog)
    intent_flags.add_create_parser(subparsers, "intent")
    for verb, (_, _, label) in TRANSITIONS.items():
        transition_parser = intent_flags.add_verb_parser(subparsers, verb, f"{label} an intent")
        transition_parser.add_argument(
            "id", metavar="ID", nargs="?", default="", help="needed when several intents fit"
        )
    intent_flags.add_read_parsers(subparsers, "intent", "active", "suspend", "done")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.verb == "create":
        stored_object, warnings = create_intent(project, intent_flags.extract_fields(args))
    elif args.verb in TRANSITIONS:
        stored_object, warnings = apply_transition(project, args.verb, args.id)
    else:
        return intent_flags.run_read_verb(project, "intent", args)
    return CommandResult(
        f"intent.{args.verb}", intent_flags.serialize_object(stored_object), warnings=warnings
    )
