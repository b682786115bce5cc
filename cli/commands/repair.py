"""Queue a repair for each stale claim whose replacement is known. No file changes.

One repair covers one rename in every file. The app queues repairs by itself.

Example:
  docurator repair
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.store.claims import load_claim_report
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.repairs.proposals import sync_repairs
from docurator.store.review.repair_operation import format_paths, parse_body


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no arguments of its own."""


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    items, lines = [], []
    for proposal in sync_repairs(project):
        change, paths = proposal.change, parse_body(proposal.change).paths
        items.append({"id": proposal.id, "kind": change.kind, "title": change.title, "paths": paths})
        items[-1] |= change.fields
        lines.append(f"{proposal.id}  {change.title}  ({format_paths(paths)})")
    lines.append(
        f"{format_count(len(items), 'repair')} waiting for review in `docurator`."
        if items
        else "There is nothing to repair mechanically."
    )
    report = load_claim_report(project)
    if count := len({(r.claim.path, r.message) for r in report.list_stale() if not r.replacement}):
        lines.append(
            f"{format_count(count, 'stale claim')} without a replacement: see `docurator prompt repair`."
        )
    return CommandResult("repair", items, "\n".join(lines), [*filter(None, [report.history_note])])
