"""Write proposals to the files. For a person at a terminal; `docurator show ID` prints the diff first.

Example:
  docurator approve p-1f3a9c2e
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.batch_verdicts import apply_verdicts
from docurator.cli.output import CommandResult
from docurator.store.core.proposal import Proposal
from docurator.store.project import Project
from docurator.store.review import queue, verdicts
from docurator.store.review.displayed_diffs import require_displayed_diff
from docurator.store.review.preview import build_preview

_FLAG_BY_ERROR_CODE = {"OTHER_BRANCH": "--yes", "WORKTREE_GONE": "--yes", "CONFLICT": "--overwrite"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="+", help="a proposal, from `docurator list queue`")
    parser.add_argument(
        "-y", "--yes", action="store_true", help="write it here, though it was proposed elsewhere"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="resolve a conflict with the proposal's text"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    actor_detection.require_user("approve")
    preconfirmed_codes = {
        code for code, flag in _FLAG_BY_ERROR_CODE.items() if getattr(args, flag.lstrip("-"))
    }

    for proposal_id in args.ids:  # before any write, which can change the next proposal's diff
        require_displayed_diff(project, queue.find_proposal(project, proposal_id))
    warnings: list[str] = []

    def approve_with_confirmation(proposal: Proposal) -> str:
        preview = build_preview(project, proposal)
        warnings.extend(f"{proposal.id}: {warning}" for warning in preview.warnings)
        change_label = actor_detection.run_with_confirmation(
            lambda confirmed_codes: verdicts.approve_proposal(
                project, preview, confirmed_codes=confirmed_codes
            ),
            _FLAG_BY_ERROR_CODE,
            preconfirmed_codes,
        )
        if proposal.change.kind == "term":
            # Cache the text that was just parsed, so the next hook need not parse it.
            project.list_terms()
        return change_label

    result = apply_verdicts(project, args.ids, "approve", "approved", approve_with_confirmation)
    return result._replace(warnings=warnings)
