"""Queue a change for a person to review. No file changes until they approve it.

Examples:
  docurator propose term "Agent Router" --definition "Hands a request on." --boundary "Not a scheduler"
  docurator propose decision "Sign-up is by phone number" --why "Most customers have no email."
  docurator propose edit AGENTS.md --why "Publishing is scripted." < new-agents.md
"""

import argparse
import os
import sys
from typing import Any

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult, StyledText
from docurator.cli.serialization import serialize_proposal
from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.retrieval.proposal_context import find_related, format_related
from docurator.store.review import queue
from docurator.store.review.operations import format_change_label
from docurator.store.review.validation import validate_proposal
lazy from docurator.store.review.diff import format_patch
lazy from docurator.store.review.preview import build_preview

_EXAMPLES = {
    "term": 'term Cart --definition "What is picked but not paid for." --alias basket',
    "decision": 'decision "Sign-up is by email" --supersedes 0001 --why "Receipts need it."',
    "edit": 'edit AGENTS.md --why "Publishing is scripted." < new-agents.md',
    "rule": 'rule "Prices" --text "A price is read from one place only."',
    "skill": 'skill release --description "Cut a release." --verify "make test" < steps.md',
}
_NON_FIELD_ARGUMENTS = ("directory", "command", "kind", "json", "said", "impact", "origin")


def _add_kind_parser(subparsers: Any, name: str, summary: str) -> argparse.ArgumentParser:
    description = f"{summary}.\n\nExample:\n  docurator propose {_EXAMPLES[name]}"
    parser: argparse.ArgumentParser = subparsers.add_parser(name, help=summary, description=description)
    parser.add_argument("--said", metavar="TEXT", default="", help="the user's own wording, quoted")
    parser.add_argument(
        "--impact", metavar="TEXT", default="", help="what it affects, such as roles or workflow"
    )
    parser.add_argument("--origin", metavar="LABEL", help="who proposes it (default: the agent, if known)")
    return parser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="kind", required=True, metavar="KIND", prog=parser.prog)
    term = _add_kind_parser(subparsers, "term", "Add a term or, when NAME exists, change it")
    term.add_argument("name", metavar="NAME", help="the term, or its id where two share a name")
    term.add_argument("--definition", metavar="TEXT", help="its definition")
    term.add_argument("--type", metavar="TEXT", help="such as module meaning or role boundary")
    term.add_argument("--boundary", metavar="TEXT", help="what it is not")
    term.add_argument("--source", metavar="TEXT", help="who or what defines it")
    term.add_argument("--alias", metavar="NAME", action="append", help="another name for it; repeatable")
    term.add_argument("--section", metavar="TITLE", help="the section for a new term (default: the last)")
    term.add_argument("--rename-to", metavar="NAME", help="its new name; the old one stays, deprecated")
    term.add_argument("--deprecate", action="store_const", const="yes", help="mark it as no longer used")
    term.add_argument("--replaced-by", metavar="NAME", help="the term to use in its place")
    term.add_argument("--revive", action="store_const", const="yes", help="reactivate a deprecated term")

    decision = _add_kind_parser(subparsers, "decision", "Add, supersede or deprecate a decision")
    group = decision.add_mutually_exclusive_group(required=True)
    group.add_argument("title", metavar="TITLE", nargs="?", help="what was decided")
    group.add_argument("--deprecate", metavar="ID", help="the decision that no longer holds")
    decision.add_argument("--why", metavar="TEXT", help="the reason")
    decision.add_argument("--supersedes", metavar="ID", help="the decision that this one replaces")
    decision.add_argument(
        "--scope", metavar="GLOB", action="append", help="paths that it governs, from the root; repeatable"
    )

    edit = _add_kind_parser(subparsers, "edit", "Give a Markdown document the new content on standard input")
    edit.add_argument("path", metavar="PATH", help="the document")
    edit.add_argument("--why", metavar="TEXT", help="the reason")

    rule = _add_kind_parser(subparsers, "rule", "Add a rule: something that is true in every session")
    rule.add_argument("title", metavar="TITLE", help="the section of the rules that it goes into")
    rule.add_argument("--text", metavar="TEXT", help="the rule (default: standard input)")
    rule.add_argument("--path", metavar="PATH", help="the instruction file (default: the one with TITLE)")

    skill = _add_kind_parser(subparsers, "skill", "Add a dated skill: how to do one task")
    skill.add_argument("name", metavar="NAME", help="lower-case words joined by hyphens")
    skill.add_argument("--description", metavar="TEXT", required=True, help="what it does and when to use it")
    skill.add_argument("--text", metavar="TEXT", help="its steps (default: standard input)")
    skill.add_argument("--verify", metavar="COMMAND", help="its gate: a command that fails on bad output")


def _read_stdin() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise DocuratorError(
            "INVALID_INPUT", "The text is read from standard input.", "Pipe it in, or add `< FILE`."
        )
    # `surrogateescape` preserves invalid UTF-8 bytes, so that the queue can reject them with a specific
    # error.
    data = sys.stdin.buffer.read(limits.PROPOSAL_BYTES + 4)
    return data.decode("utf-8", "surrogateescape" if len(data) <= limits.PROPOSAL_BYTES else "replace")


def _extract_fields(project: Project, args: argparse.Namespace) -> dict[str, str]:
    provided_arguments = {
        name: value
        for name, value in vars(args).items()
        if name not in _NON_FIELD_ARGUMENTS and value is not None
    }
    fields = {
        name: "\n".join(value) if isinstance(value, list) else value
        for name, value in provided_arguments.items()
    }
    if "path" in fields:
        fields["path"] = project.make_relative_path(fields["path"], args.directory)
    if args.kind == "edit":
        fields["content"] = _read_stdin()
    elif args.kind in ("rule", "skill") and "text" not in fields:
        fields["text"] = _read_stdin()
    return fields


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    origin = args.origin or actor_detection.detect_origin()
    proposal, is_duplicate = queue.propose_change(
        project,
        args.kind,
        _extract_fields(project, args),
        origin,
        args.said,
        args.impact,
        actor_detection.get_session_id(),
    )
    validated = validate_proposal(project, proposal)
    related = find_related(project, validated)
    result = serialize_proposal(validated, related) | {"status": proposal.status, "folded": is_duplicate}
    warnings = list(validated.warnings)
    state = "Already waiting as" if is_duplicate else "Queued"
    text: list[str | StyledText] = [
        f"{state} ",
        StyledText(proposal.id, "cyan"),
        f"  {format_change_label(proposal.change)}\n",
        format_related(related),
    ]
    if os.environ.get("CI", "").lower() in ("", "0", "false"):
        text.append(StyledText("It waits for a person in `docurator`. Carry on meanwhile.", "dim"))
    else:
        result["patch"] = patch_text = format_patch(build_preview(project, proposal).plan)
        text.append(patch_text)
        warnings.append("This is CI, where the queue will not survive the run. Keep the patch.")
    return CommandResult(f"propose.{args.kind}", result, text, warnings)
