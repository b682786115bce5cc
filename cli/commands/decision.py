"""Propose or deprecate a decision, with Intent's flags. It waits in the queue for a person. Prints JSON.

Example:
  docurator decision create "Every new page splits its first screen" --why "It keeps pages fast"
"""

import argparse

from docurator.cli import actor_detection, intent_flags
from docurator.cli.output import CommandResult
from docurator.store.core.entries import Decision
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review import queue
from docurator.store.review.validation import validate_proposal
from docurator.store.sources import decisions
from docurator.store.sources.intents import objects
from docurator.store.sources.intents.objects import IntentObject

ALWAYS_JSON = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True, prog=parser.prog)
    create_parser = intent_flags.add_create_parser(subparsers, "decision")
    create_parser.add_argument(
        "--supersedes", default="", metavar="ID", help="the decision that this one replaces"
    )
    deprecate_parser = intent_flags.add_verb_parser(
        subparsers, "deprecate", "Propose that a decision no longer holds"
    )
    deprecate_parser.add_argument("id", metavar="ID", help="the decision")
    deprecate_parser.add_argument(
        "--reason", "--why", dest="why", default="", metavar="TEXT", help="the reason"
    )
    intent_flags.add_read_parsers(
        subparsers, "decision", "active", "proposed", "superseded", "deprecated", "rejected"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.verb == "list":
        matches = [
            candidate for candidate in project.list_decisions() if args.status in (None, candidate.status)
        ]
        return CommandResult(
            "decision.list", [_serialize_decision(project, decision) for decision in matches]
        )
    if args.verb == "show":
        return CommandResult(
            "decision.show", _serialize_decision(project, _require_decision(project, args.id))
        )
    origin, query = intent_flags.resolve_origin(args), getattr(args, "query", "")
    if args.verb == "create":
        fields = {"title": args.what, "why": args.why, "supersedes": args.supersedes}
        fields |= {"origin": origin, "query": query}
        result = {"object": "decision", "what": args.what, "why": args.why, "origin": origin}
    else:
        decision = _require_decision(project, args.id)
        if decision.status not in ("active", "proposed"):
            message = f"Decision {decision.id} is already {decision.status}."
            raise DocuratorError("STATE_CONFLICT", message, "See `docurator inspect`.")
        fields = {"deprecate": decision.id, "why": args.why}
        result = {
            "object": "decision",
            "decision_id": decision.id,
            "what": decision.title,
            "reason": args.why,
        }
    non_empty_fields = {name: value for name, value in fields.items() if value}
    proposal, is_duplicate = queue.propose_change(
        project, "decision", non_empty_fields, origin, query, session=actor_detection.get_session_id()
    )
    queued = {"id": proposal.id, **result, "status": "proposed", "folded": is_duplicate}
    return CommandResult(
        f"decision.{args.verb}", queued, warnings=validate_proposal(project, proposal).warnings
    )


def _require_decision(project: Project, reference: str) -> Decision:
    decision = decisions.find_decision(project, reference)
    if decision is None:
        raise DocuratorError(
            "OBJECT_NOT_FOUND", f"Decision {reference} not found.", "See `docurator decision list`."
        )
    return decision


def _serialize_decision(project: Project, decision: Decision) -> IntentObject:
    """Return the stored Intent object, or a Markdown `decision` converted to the same format."""
    if decision.path.startswith(objects.INTENT_DIRECTORY + "/"):
        return intent_flags.serialize_object(
            objects.load_object(project, "decision", objects.get_object_id(decision.path))[1]
        )
    content_fields = {"what": decision.title, "why": decision.why, "status": decision.status}
    return {
        "id": decision.id,
        "object": "decision",
        "created_at": decision.date,
        **content_fields,
        "path": decision.path,
    }
