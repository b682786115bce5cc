"""Intent's current and legacy flags and results, shared by `intent`, `snap` and `decision`."""

import argparse
import os
from typing import Any

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources.intents import objects
from docurator.store.sources.intents.objects import IntentObject


def add_verb_parser(subparsers: Any, name: str, summary: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = subparsers.add_parser(name, help=summary, description=f"{summary}.")
    return parser


def add_create_parser(subparsers: Any, kind: str, *why_aliases: str) -> argparse.ArgumentParser:
    """Add and return the `create` parser. `why_aliases` are additional names for `--why`."""
    create_parser = add_verb_parser(subparsers, "create", f"Record a new {kind}")
    create_parser.add_argument("what", metavar="WHAT", help="a few words")
    create_parser.add_argument(
        "--why", "--rationale", *why_aliases, default="", metavar="TEXT", help="the reasoning"
    )
    create_parser.add_argument(
        "--query", default="", metavar="TEXT", help="what the user asked, in their words"
    )
    create_parser.add_argument(
        "--origin", metavar="LABEL", help="who records it; by default the agent in use"
    )
    return create_parser


def add_read_parsers(subparsers: Any, kind: str, *statuses: str) -> argparse.ArgumentParser:
    """Add the `show` and `list` parsers, and return the `list` parser."""
    add_verb_parser(subparsers, "show", f"Print one {kind}").add_argument(
        "id", metavar="ID", help=f"such as {kind}-001"
    )
    list_parser = add_verb_parser(subparsers, "list", f"Print every {kind}")
    if statuses:
        list_parser.add_argument("--status", choices=statuses, help="only those in this state")
    return list_parser


def resolve_origin(args: argparse.Namespace) -> str:
    explicit_origin: str | None = getattr(args, "origin", None)
    if explicit_origin is not None:
        return explicit_origin.strip()
    labels = (os.environ.get(name, "").strip() for name in ("ITT_ORIGIN", "INTENT_ORIGIN"))
    return next(filter(None, labels), "") or actor_detection.detect_origin()


def extract_fields(args: argparse.Namespace) -> dict[str, str]:
    names = ("what", "why", "query", "next", "feedback")
    return {name: getattr(args, name, "") for name in names} | {"origin": resolve_origin(args)}


def serialize_object(stored_object: IntentObject) -> IntentObject:
    """Return `stored_object` with `what` and `why` keys, even if its file uses the legacy names."""
    return (
        {"what": objects.get_title(stored_object), "why": objects.get_rationale(stored_object)}
        | stored_object
        if "what" not in stored_object
        else stored_object
    )


def run_read_verb(project: Project, kind: str, args: argparse.Namespace) -> CommandResult:
    """Run the `show` or `list` verb for objects of `kind`."""
    if args.verb == "show":
        return CommandResult(f"{kind}.show", serialize_object(objects.load_object(project, kind, args.id)[1]))
    filters = {key: value for key in ("status", "intent_id") if (value := getattr(args, key, None))}
    loaded_objects, warnings = [], []
    for object_id in objects.list_object_ids(project, kind):
        try:
            loaded_objects.append(serialize_object(objects.load_object(project, kind, object_id)[1]))
        except DocuratorError as error:
            warnings.append(error.message)
    matching_objects = [
        stored_object
        for stored_object in loaded_objects
        if all(stored_object.get(key) == filters[key] for key in filters)
    ]
    return CommandResult(f"{kind}.list", matching_objects, warnings=warnings)
