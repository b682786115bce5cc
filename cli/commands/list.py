"""List one kind of entry, in file order. In a pipe, the columns are separated by tabs.

Example:
  docurator list terms --json
"""

import argparse
import sys
from collections.abc import Callable

from docurator.cli import serialization
from docurator.cli.columns import format_columns
from docurator.cli.output import CommandResult
from docurator.cli.serialization import JsonItem
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.review.unreviewed_markers import list_unreviewed_warnings
lazy from docurator.store.review.external_edits import scan_worktrees
lazy from docurator.store.review.recovery_record import list_record_diagnostics
lazy from docurator.store.workspace.git import GitError


def _format_progress(section: JsonItem) -> str:
    checkbox_states = [item["checked"] for item in section["items"] if item["checked"] is not None]
    return (
        f"{sum(checkbox_states)}/{len(checkbox_states)} done"
        if checkbox_states
        else format_count(len(section["items"]), "item")
    )


def _build_queue_row(item: JsonItem) -> tuple[object, ...]:
    """A terminal wraps the last cell. In a pipe the branch is last, so that the others keep their index."""
    cells = [item[key] for key in ("id", "action", "kind", "origin", "title")]
    warnings = " ".join(["Conflict."] * item["conflict"] + item["warnings"])
    if sys.stdout.isatty():
        return *cells, item["branch"] and f"@{item['branch']}", warnings
    return *cells, warnings, item["branch"]


_ROW_BUILDERS: dict[str, Callable[[JsonItem], tuple[object, ...]]] = {
    "terms": lambda term: (term["name"], term["status"], term["frequency"], term["definition"]),
    "decisions": lambda decision: (decision["id"], decision["status"], decision["title"]),
    "board": lambda section: (section["path"], _format_progress(section), section["title"]),
    "skills": lambda skill: (
        skill["name"],
        skill["freshness"],
        skill["last_verified"] or "-",
        skill["frequency"],
        " ".join(skill["reasons"]),
    ),
    "commands": lambda command: (command["name"], command["kind"], command["path"], command["description"]),
    "rules": lambda rule: (f"{rule['path']}:{rule['line']}", rule["title"]),
    "notes": lambda note: (note["host"], f"{note['age_days']}d", note["title"], " ".join(note["reasons"])),
    "queue": _build_queue_row,
}
_EMPTY_MESSAGES = {
    "terms": "No terms yet. Add one with `docurator propose term NAME --definition TEXT`.",
    "decisions": "No decisions yet. Add one with `docurator propose decision TITLE --why TEXT`.",
    "board": "No board yet. `docurator init` creates one.",
    "skills": "No skills yet.",
    "commands": "No command or subagent files.",
    "rules": "No rules yet. `docurator init` creates a protocol file.",
    "notes": "No notes. `docurator import` finds those of the agent hosts.",
    "queue": "Nothing is waiting.",
}


_SERIALIZERS = frozendict(
    {
        "terms": serialization.serialize_terms,
        "decisions": serialization.serialize_decisions,
        "board": serialization.serialize_board,
        "skills": serialization.serialize_skills,
        "commands": serialization.serialize_commands,
        "rules": serialization.serialize_rules,
        "notes": serialization.serialize_notes,
        "queue": serialization.serialize_queue,
    }
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=list(_ROW_BUILDERS), help="what to list")


def _scan_external_edits(project: Project) -> list[str]:
    """Queue the edits made outside review. Return a warning if git fails."""
    try:
        scan_worktrees(project)
    except GitError as error:
        return [f"Edits outside review were not detected. {error.message}"]
    return []


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    scan_warnings = _scan_external_edits(project) if args.kind == "queue" else []
    items = _SERIALIZERS[args.kind](project)
    source = "glossary" if args.kind == "terms" else args.kind
    diagnostics = [] if args.kind == "queue" else project.list_diagnostics(source)
    warnings = [f"{diagnostic.path}:{diagnostic.line}: {diagnostic.message}" for diagnostic in diagnostics]
    if args.kind == "queue":
        warnings += scan_warnings
        warnings += project.database.list_warnings()
        warnings += [diagnostic.message for diagnostic in list_record_diagnostics(project.location)]
    if args.kind in ("terms", "decisions"):
        warnings += list_unreviewed_warnings(project, {item["id"]: item["path"] for item in items})
    if args.kind == "skills":
        warnings += serialization.list_skill_warnings(project)
    rows = [] if args.json else [_ROW_BUILDERS[args.kind](item) for item in items]
    text = format_columns(
        rows, _EMPTY_MESSAGES[args.kind], wrap_last_cell=args.kind in ("queue", "skills", "notes")
    )
    return CommandResult(f"list.{args.kind}", items, text, warnings)
