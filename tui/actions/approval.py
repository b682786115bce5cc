"""Submit a verdict and report it. The review and amend actions share these steps."""

from collections.abc import Callable, Collection
from functools import partial

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review import verdicts
from docurator.store.review.operations import get_kind
from docurator.store.review.preview import Preview, build_listed_preview
from docurator.store.review.validation import ValidatedProposal
from docurator.tui.screens.main import MainScreen

VerdictWriter = Callable[[Project, Collection[str]], str]


async def submit_verdict(screen: MainScreen, entry: ValidatedProposal, write_verdict: VerdictWriter) -> str:
    """Run `write_verdict` for `entry`. Its row is removed immediately and restored on failure."""
    pane, proposal_id = screen.panes["queue"], entry.proposal.id

    async def clear_pending_removal() -> None:
        await screen.loader.load_task.idle.wait()
        pane.pending_removal_keys.discard(proposal_id)
        pane.rebuild_items(pane.selected_key)
        screen.sync_widgets()

    async def attempt_write(confirmed_codes: Collection[str]) -> str:
        pane.pending_removal_keys.add(proposal_id)
        pane.rebuild_items(pane.selected_key)
        screen.sync_widgets()
        try:
            summary = await screen.session.run_write(lambda project: write_verdict(project, confirmed_codes))
        except Exception:
            pane.pending_removal_keys.discard(proposal_id)
            pane.rebuild_items(proposal_id)
            screen.sync_widgets()
            raise
        screen.run_worker(clear_pending_removal(), group="actions")
        return summary

    return await screen.session.retry_with_confirmation(attempt_write)


def write_approval(
    entry: ValidatedProposal, preview: Preview | None, project: Project, confirmed_codes: Collection[str]
) -> str:
    """Write `preview`. None means that the reviewer saw only the text and warnings of `entry`."""
    if preview is None:
        preview = build_listed_preview(project, entry.proposal, entry.warnings)
        if get_kind(entry.proposal.change).is_file_change:
            message = f"The diff of {entry.proposal.change.title} was not displayed, so nothing was written."
            raise DocuratorError("DIFF_CHANGED", message, "Review it, then press the key again.")
    return verdicts.approve_proposal(project, preview, confirmed_codes=confirmed_codes)


async def submit_approval(screen: MainScreen, entry: ValidatedProposal, preview: Preview | None) -> None:
    summary = await submit_verdict(screen, entry, partial(write_approval, entry, preview))
    show_verdict(screen, entry, True, summary)


def show_verdict(screen: MainScreen, entry: ValidatedProposal, is_approved: bool, summary: str) -> None:
    change = entry.proposal.change
    if get_kind(change).is_external:
        screen.show_success(f"{'Kept' if is_approved else 'Reverted'} {change.title}.")
    else:
        screen.show_success(f"{'Approved' if is_approved else 'Rejected'} · {summary}.")
