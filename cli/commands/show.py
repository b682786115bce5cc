"""Show one entry or proposal in full, by its id or name.

Example:
  docurator show Cart
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult, StyledText
from docurator.cli.serialization import serialize_proposal
from docurator.store.core.entries import Intent, Snap
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.core.redaction import VerbatimText
from docurator.store.project import Project
from docurator.store.retrieval.entry_lookup import find_entry
from docurator.store.review import queue
from docurator.store.review.operations import format_change_label
from docurator.store.review.unreviewed_markers import list_unreviewed_warnings
from docurator.store.review.validation import validate_proposal
lazy from docurator.store.retrieval.proposal_context import find_related, format_related
lazy from docurator.store.review.diff import diff_plan, format_patch
lazy from docurator.store.review.displayed_diffs import record_displayed_diff
lazy from docurator.store.review.preview import build_preview
lazy from docurator.store.review.unmerged import find_unmerged_entry
lazy from docurator.store.review.unmerged.model import UnmergedEntry

_STYLE_BY_DIFF_MARKER = {"+": "green", "-": "red", "@": "dim", "file": "bold"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an id from `list` or `search`, or a name")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    entry = find_entry(project, args.id)
    if entry is None and (unmerged := find_unmerged_entry(project, args.id)):
        return _show_unmerged_entry(unmerged)
    if entry is None:
        try:
            return _show_proposal(project, queue.find_proposal(project, args.id))
        except DocuratorError as error:
            if error.code != "OBJECT_NOT_FOUND":
                raise
            message = f"No entry or proposal is called {args.id}."
            raise DocuratorError(error.code, message, "Look for it with `docurator search WORDS`.") from None
    if isinstance(entry, Intent | Snap):
        text, source_location = project.read_text(entry.path), entry.path
    else:
        text, source_location = project.read_entry_text(entry), f"{entry.path}:{entry.line}"
    result = {"kind": type(entry).__name__.lower(), **entry._asdict(), "source_text": text}
    warnings = list_unreviewed_warnings(project, {entry.id: entry.path})
    return CommandResult(
        "show",
        result,
        [StyledText(entry.id, "bold"), StyledText(f"  {source_location}\n\n", "dim"), text],
        warnings,
    )


def _show_unmerged_entry(unmerged: UnmergedEntry) -> CommandResult:
    entry, branch, text, _ = unmerged
    location = f"  {entry.path}:{entry.line} on branch {branch}, not merged\n\n"
    return CommandResult(
        "show",
        {"kind": unmerged.kind, **entry._asdict(), "branch": branch, "source_text": text},
        [StyledText(entry.id, "bold"), StyledText(location, "dim"), text],
    )


def _show_proposal(project: Project, proposal: Proposal) -> CommandResult:
    is_pending = proposal.status == "pending"
    validated = validate_proposal(project, proposal)
    validated = validated if is_pending else validated._replace(warnings=[], conflict=None)
    plan, warnings = [], list(validated.warnings)
    try:
        if is_pending:
            preview = build_preview(project, proposal)
            plan, warnings = preview.plan, list(dict.fromkeys([*warnings, *preview.warnings]))
            if actor_detection.is_user():
                record_displayed_diff(project, preview)
    except DocuratorError as error:
        warnings.append(f"{error.message} {error.fix}")
    fields = proposal.change.fields
    details = {
        "status": f"{proposal.status}: {proposal.reason}" if proposal.reason else proposal.status,
        "from": " on ".join(filter(None, (proposal.origin, proposal.branch))),
        **{name.replace("_", " "): text for name, text in fields.items() if name not in ("content", "files")},
        "said": proposal.wording,
        "impact": proposal.impact,
        **dict(zip(("conflict, was", "conflict, now"), validated.conflict or (), strict=False)),
    }
    text: list[str | StyledText] = [
        StyledText(f"{proposal.id}  {format_change_label(proposal.change)}\n\n", "bold")
    ]
    for name, value in details.items():
        if value:
            text += [
                StyledText(f"{name.capitalize():<14} ", "dim"),
                value.strip().replace("\n", "\n" + " " * 15) + "\n",
            ]
    related = find_related(project, validated) if is_pending else []
    text.append(format_related(related))
    for marker, line in diff_plan(plan):
        prefix = {"file": "\n", "@": ""}.get(marker, marker)
        text += [
            StyledText(VerbatimText(prefix + line.rstrip("\r\n")), _STYLE_BY_DIFF_MARKER.get(marker, "")),
            "\n",
        ]
    state = {
        "status": proposal.status,
        "reason": proposal.reason,
        "fields": fields,
        "patch": VerbatimText(format_patch(plan)),
    }
    return CommandResult("show", serialize_proposal(validated, related) | state, text, warnings)
