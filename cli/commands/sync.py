"""Write the HTML review page beside each glossary. `undo` reverts it.

A page that docurator did not generate is not touched: replacing it waits in the queue.

Example:
  docurator sync --counts
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.review.sync import sync_glossaries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--counts",
        action="store_true",
        help="first add local trigger counts to the glossary's figures (on the default branch only)",
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    written_paths, merged_counts, proposal_id_by_path, warnings = sync_glossaries(
        project, actor_detection.detect_origin(), args.counts
    )
    lines = [
        (
            f"Folded {format_count(sum(merged_counts.values()), 'use')} into "
            f"{format_count(len(merged_counts), 'term')}"
        )
    ] * bool(merged_counts)
    lines += [f"Wrote {path}" for path in written_paths]
    lines += [
        f"{path} is not docurator's page. Replacing it is queued as {proposal_id}"
        for path, proposal_id in proposal_id_by_path.items()
    ]
    result = {"written": written_paths, "folded": merged_counts, "proposed": proposal_id_by_path}
    return CommandResult("sync", result, "\n".join(lines) or "Everything is in step", warnings)
