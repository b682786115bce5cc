"""Compare the selected proposal with its related entries, then keep one, edit it, or supersede an entry."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from docurator.store.core.changes import Change, Fields
from docurator.store.core.errors import DocuratorError
from docurator.store.core.related_entry import PROPOSAL_KIND, RelatedEntry
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.retrieval.entry_lookup import read_related_text
from docurator.store.retrieval.proposal_context import find_related
from docurator.store.review import journal, verdicts
from docurator.store.review.operations import format_change_label, get_kind
from docurator.store.review.preview import build_preview, draft_amendment, resolve_target
from docurator.store.review.rivalry import list_proposed_passages
from docurator.store.review.supersession import can_supersede, draft_supersession
from docurator.store.review.validation import ValidatedProposal
from docurator.tui import detail_rendering
from docurator.tui.actions import forms
from docurator.tui.actions.review import reject_entries
from docurator.tui.diffs import render_plan
from docurator.tui.panes.queue import list_change_fields
from docurator.tui.screens.comparison import Alternative, ComparedText, ComparisonScreen
from docurator.tui.screens.main import MainScreen
from docurator.tui.styled_text import BLANK_LINE, build_line

type PendingItems = dict[str, ValidatedProposal]


def _render_proposal(project: Project, item: ValidatedProposal) -> ComparedText:
    proposal, change = item.proposal, item.proposal.change
    lines = detail_rendering.render_fields(
        ("Decision", change.title if change.kind == "decision" else ""),
        *list_change_fields(change),
        ("You said", proposal.wording and f'"{proposal.wording}"'),
        ("From", proposal.origin),
    )
    if get_kind(change).is_whole_file:
        with suppress(DocuratorError):  # the queue's detail view reports it
            lines += render_plan(build_preview(project, proposal).plan)
    lines += detail_rendering.render_messages("⚠", "warn", item.warnings)
    return ComparedText(format_change_label(change), lines, proposal.branch and f"@{proposal.branch}")


def _load_alternative(
    project: Project, item: ValidatedProposal, entry: RelatedEntry, pending: PendingItems
) -> Alternative:
    change = item.proposal.change
    actions = {"1": "keep 1", "2": "keep 2"} | ({"e": "edit 1"} if change.kind in forms.FIELD_LABELS else {})
    if entry.kind == PROPOSAL_KIND:
        return Alternative(entry, _render_proposal(project, pending[entry.id]), entry in item.rivals, actions)
    source, first_line = read_related_text(resolve_target(project, item.proposal)[0], entry)
    lines = detail_rendering.render_numbered_lines(source, [entry.line], first_line_number=first_line)
    if can_supersede(change, entry):
        actions["d"] = "supersede 2"
    if change.kind != "term" or change.title != entry.title:
        actions["1"] = "keep both" if change.fields.get("supersedes") != entry.id else actions["1"]
    text = ComparedText(f"{entry.kind.capitalize()}: {entry.title}", lines, "")
    return Alternative(entry, text, entry in item.rivals, actions)


async def compare_proposal(screen: MainScreen) -> None:
    item: ValidatedProposal = screen.pane.selected_item
    pending = {other.proposal.id: other for other in screen.pane.model.entries}

    def load_comparison(project: Project) -> tuple[ComparedText, list[Alternative]]:
        entries = dict.fromkeys([*item.rivals, *find_related(project, item)])
        alternatives = [
            _load_alternative(project, item, entry, pending)
            for entry in entries
            if entry.kind != PROPOSAL_KIND or entry.id in pending
        ]
        return _render_proposal(project, item), alternatives

    proposal_text, alternatives = await screen.session.run_read(load_comparison)
    if not alternatives:
        return screen.show_notice("No entry or proposal is on the same subject.")
    key, alternative = await screen.session.show_dialog(ComparisonScreen(proposal_text, alternatives))
    entry, proposal = alternative.entry, item.proposal
    other = pending[entry.id] if entry.kind == PROPOSAL_KIND else None
    keep_item = partial(_keep_proposal, screen, item, _list_competitors(item, other, pending))
    match key:
        case "1":
            await keep_item(None)
        case "2" if other:
            await _keep_proposal(screen, other, _list_competitors(other, item, pending), None)
        case "2":
            await reject_entries(
                screen, [item], f"The existing {entry.kind} stays: {entry.title} ({entry.id})."
            )
        case "d":
            await keep_item(
                await screen.session.run_read(lambda project: draft_supersession(project, proposal, entry))
            )
        case "e":

            async def submit_form(values: Fields) -> None:
                fields = forms.drop_empty_fields(values)
                await keep_item(
                    await screen.session.run_read(lambda project: draft_amendment(project, proposal, fields))
                )

            change = proposal.change
            labels = forms.FIELD_LABELS[change.kind]
            await forms.run_form(
                screen, proposal_text.title, labels, change.fields, submit_form, submit_label="preview"
            )
    return None


def _list_competitors(
    item: ValidatedProposal, other: ValidatedProposal | None, pending: PendingItems
) -> list[ValidatedProposal]:
    """Return the proposals to reject if `item` is kept: its rivals, and the compared `other`."""
    ids = [rival.id for rival in item.rivals if rival.kind == PROPOSAL_KIND and rival.id in pending]
    return [
        pending[proposal_id] for proposal_id in dict.fromkeys([other.proposal.id, *ids] if other else ids)
    ]


async def _keep_proposal(
    screen: MainScreen,
    item: ValidatedProposal,
    competitors: list[ValidatedProposal],
    amendment: Change | None,
) -> None:
    """Display the diff, then approve `item` and reject `competitors` as one undo step."""
    preview = await screen.session.run_read(lambda project: build_preview(project, item.proposal, amendment))
    label, lines = (
        format_change_label(preview.change),
        detail_rendering.render_messages("⚠", "warn", preview.warnings),
    )
    for other in (competitor.proposal for competitor in competitors):
        excerpt = detail_rendering.render_excerpt(next(iter(list_proposed_passages(other.change)), ""))
        branch = (f" @{other.branch}  " if other.branch else "  ", "link")
        lines.append(build_line(other.change.title, branch, excerpt, prefix=("Reject ", "bad")))
    await screen.session.require_confirmation(
        f"Approve · {label}?",
        *lines,
        *[BLANK_LINE] * bool(lines),
        *render_plan(preview.plan),
        confirm_label="approve",
    )
    batch_id = journal.create_batch_id()

    def write_verdicts(project: Project, confirmed_codes: Collection[str]) -> None:
        with journal.record_in_batch(batch_id):
            verdicts.approve_proposal(project, preview, confirmed_codes=confirmed_codes)
            for competitor in competitors:
                reason = f"Another proposal was kept: {label} ({item.proposal.id})."
                verdicts.reject_proposal(project, competitor.proposal, reason)

    await screen.session.write_with_confirmation(write_verdicts)
    rejection_notice = f" Rejected {format_count(len(competitors), 'other')}." if competitors else ""
    screen.show_success(f"Approved · {label}.{rejection_notice}")
