"""Actions that approve, reject, skip and mark queued proposals."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.review import journal, verdicts
from docurator.store.review.operations import format_change_label, get_kind
from docurator.store.review.preview import Preview, build_preview
from docurator.store.review.validation import ValidatedProposal
from docurator.tui import detail_rendering
from docurator.tui.actions.amend import approve_entry
from docurator.tui.actions.approval import show_verdict, submit_verdict, write_approval
from docurator.tui.diffs import render_plan
from docurator.tui.panes.queue import QueueModel, list_change_fields
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.session import Cancelled
from docurator.tui.selection_guard import REACTION_SECONDS
from docurator.tui.styled_text import Line, build_line, join_spans
lazy from docurator.tui.panes import repairs
lazy from docurator.tui.related_entries import load_closest_entries, render_related_entries
lazy from docurator.tui.screens.prompts import InputDialog


def _require_stable_selection(screen: MainScreen) -> ValidatedProposal:
    """Return the selected proposal. Raise DIFF_CHANGED if it changed within `REACTION_SECONDS`."""
    entry: ValidatedProposal = screen.pane.selected_item
    diff_just_changed = time.monotonic() - screen.detail.diff_changed_at < REACTION_SECONDS
    if not screen.selection_guard.is_stable(entry.proposal.id) or diff_just_changed:
        message = "The selected proposal has just changed, so no verdict was applied."
        raise DocuratorError("DIFF_CHANGED", message, "Review it, then press the key again.")
    return entry


async def approve_selection(screen: MainScreen) -> None:
    if screen.pane.marked_keys:
        return await approve_all(screen)
    entry, detail = _require_stable_selection(screen), screen.detail.deferred_detail
    preview = detail.preview if detail else None
    if detail is None and get_kind(entry.proposal.change).is_file_change:  # the key preceded the diff
        preview = (await _confirm_batch(screen, [entry], 0)).get(entry.proposal.id)
    return await approve_entry(screen, entry, preview)


def _list_target_proposals(screen: MainScreen) -> list[ValidatedProposal]:
    """Return the marked proposals, or all listed proposals if none is marked."""
    pane = screen.pane
    if pane.marked_keys:
        return [entry for entry in pane.model.entries if entry.proposal.id in pane.marked_keys]
    return [entry for entry in pane.items if isinstance(entry, ValidatedProposal)]


async def approve_all(screen: MainScreen) -> None:
    """Approve the marked proposals, or all listed ones, that have no warning or conflict.

    An external edit is skipped unless it is marked.
    """
    has_marks, candidates = bool(screen.pane.marked_keys), _list_target_proposals(screen)
    approvable_entries = [
        entry
        for entry in candidates
        if not (entry.warnings or entry.conflict)
        and (has_marks or not get_kind(entry.proposal.change).is_external)
    ]
    if not approvable_entries:
        raise DocuratorError(
            "NEEDS_A_LOOK", "Every proposal has a warning.", "Approve them one at a time, with `a`."
        )
    needs_diffs = any(get_kind(entry.proposal.change).is_file_change for entry in approvable_entries)
    previews = (
        {}
        if has_marks and not needs_diffs
        else await _confirm_batch(screen, approvable_entries, len(candidates) - len(approvable_entries))
    )
    approved_count = await _submit_batch(
        screen,
        approvable_entries,
        lambda entry, project, confirmed_codes: write_approval(
            entry, previews.get(entry.proposal.id), project, confirmed_codes
        ),
    )
    skipped_notice = (
        f" Skipped {len(candidates) - approved_count} for individual review."
        if approved_count < len(candidates)
        else ""
    )
    screen.show_success(f"Approved {approved_count}.{skipped_notice}")


async def _confirm_batch(
    screen: MainScreen, entries: list[ValidatedProposal], skipped_count: int
) -> dict[str, Preview]:
    """Display the text of each of `entries`, ask for confirmation, and return the displayed previews by id.

    An entry is displayed by its fields, because its position and number depend on the approvals before it.
    """

    width, model = screen.size.width, screen.pane.model
    assert isinstance(model, QueueModel)

    def render_entries(project: Project) -> tuple[list[Line], dict[str, Preview]]:
        lines, previews, closest_entries = [], {}, load_closest_entries(project, entries)
        for proposal in (entry.proposal for entry in entries):
            is_repair = get_kind(proposal.change).is_repair
            label = (
                f"Repair {repairs.abbreviate_title(proposal.change)}"
                if is_repair
                else format_change_label(proposal.change)
            )
            own_branch = f"@{proposal.branch}" if proposal.branch and not is_repair else ""
            branch = model.format_other_branch(proposal) or own_branch
            title = join_spans((label, "strong"), (branch, "link"), separator="  ")
            lines.append(build_line(title, prefix=("• ", "muted")))
            if is_repair:
                lines += repairs.render_summary(proposal.change)
            elif get_kind(proposal.change).is_file_change:
                with suppress(DocuratorError):  # its approval fails with the same error
                    previews[proposal.id] = preview = build_preview(project, proposal)
                    lines += render_plan(preview.plan)
            else:
                lines += detail_rendering.render_fields(*list_change_fields(proposal.change))
            lines += render_related_entries(closest_entries.get(proposal.id, ()), width)
        return lines, previews

    lines, previews = await screen.session.run_read(render_entries)
    skipped_notice = f"Skipping {skipped_count} with a warning or changed outside review."
    skipped_lines = detail_rendering.render_messages("⚠", "warn", [skipped_notice] if skipped_count else [])
    await screen.session.require_confirmation(
        f"Approve {format_count(len(entries), 'proposal')}?", *skipped_lines, *lines, confirm_label="approve"
    )
    return previews


async def _submit_batch(
    screen: MainScreen,
    entries: list[ValidatedProposal],
    write_verdict: Callable[[ValidatedProposal, Project, Collection[str]], str],
) -> int:
    """Run `write_verdict` for each of `entries` and return the number that succeeded.

    A proposal that fails stays pending. Declining a confirmation leaves all remaining proposals pending.
    """
    screen.pane.marked_keys.clear()
    success_count = 0
    last_error: Exception = Cancelled()
    batch_id = journal.create_batch_id()

    def write_in_batch(entry: ValidatedProposal, project: Project, confirmed_codes: Collection[str]) -> str:
        with journal.record_in_batch(batch_id):
            return write_verdict(entry, project, confirmed_codes)

    for position, entry in enumerate(entries, 1):
        screen.show_notice(f"Writing {position} of {len(entries)}…")
        try:
            await screen.session.write_with_confirmation(partial(write_in_batch, entry))
            success_count += 1
        except DocuratorError as error:
            last_error = error
        except Cancelled:
            break
    if not success_count:
        raise last_error
    return success_count


async def reject_selection(screen: MainScreen) -> None:
    entries = (
        _list_target_proposals(screen) if screen.pane.marked_keys else [_require_stable_selection(screen)]
    )
    reason = ""
    if any(get_kind(entry.proposal.change).is_proposed for entry in entries):
        description = entries[0].proposal.change.title if len(entries) == 1 else f"{len(entries)} proposals"
        reason = await screen.session.show_dialog(
            InputDialog(f"Reject {description}", "Why? The agent is told. Optional.", "reject")
        )
    await reject_entries(screen, entries, reason)


async def reject_without_reason(screen: MainScreen) -> None:
    await reject_entries(
        screen,
        _list_target_proposals(screen) if screen.pane.marked_keys else [_require_stable_selection(screen)],
        "",
    )


async def reject_entries(screen: MainScreen, entries: list[ValidatedProposal], reason: str) -> None:
    def write_verdict(entry: ValidatedProposal, project: Project, confirmed_codes: Collection[str]) -> str:
        return verdicts.reject_proposal(project, entry.proposal, reason)

    if len(entries) == 1:
        show_verdict(
            screen,
            entries[0],
            False,
            await submit_verdict(screen, entries[0], partial(write_verdict, entries[0])),
        )
    else:
        rejected_count = await _submit_batch(screen, entries, write_verdict)
        screen.show_success(f"Rejected {rejected_count} of {len(entries)}.")


def skip_proposal(screen: MainScreen) -> None:
    pane = screen.pane
    if len(pane.items) == 1:
        screen.show_notice("Nothing else is waiting. This one stays in the queue.")
    else:
        pane.move_cursor((pane.cursor + 1) % len(pane.items))


def toggle_mark(screen: MainScreen) -> None:
    screen.pane.marked_keys ^= {screen.pane.selected_key}
    screen.pane.move_cursor(screen.pane.cursor + 1)
