"""Amend a proposal before approval: in a form, in the editor, by section or per entry."""

from docurator.store.core.changes import Change, Fields, FileChange
from docurator.store.core.errors import DocuratorError
from docurator.store.core.merge import compute_hunks
from docurator.store.core.text import split_lines
from docurator.store.review import verdicts
from docurator.store.review.entry_changes import revert_entries
from docurator.store.review.operations import format_change_label, get_kind
from docurator.store.review.preview import Preview, build_preview, draft_amendment, resolve_target
from docurator.store.review.validation import ValidatedProposal
from docurator.tui import detail_rendering, editor
from docurator.tui.actions import forms
from docurator.tui.actions.approval import show_verdict, submit_approval, submit_verdict
from docurator.tui.diffs import render_plan
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import PickerDialog
from docurator.tui.styled_text import BLANK_LINE
lazy from docurator.tui.actions.file_editing import edit_file
lazy from docurator.tui.screens.entries import EntriesScreen

_CHANGE_LABELS = {"rename_to": "New name", "replaced_by": "Replaced by"}


async def approve_with_fields(
    screen: MainScreen, entry: ValidatedProposal, fields: Fields, kind: str = ""
) -> None:
    amendment = await screen.session.run_read(
        lambda project: draft_amendment(project, entry.proposal, fields, kind)
    )
    await _approve_amendment(screen, entry, amendment)


async def _approve_amendment(screen: MainScreen, entry: ValidatedProposal, amendment: Change) -> None:
    """Approve `entry` with `amendment` substituted, as a single undoable journal entry.

    If sanitization changes the typed text, display the resulting diff and ask again.
    """
    preview = await screen.session.run_read(lambda project: build_preview(project, entry.proposal, amendment))
    if preview.alters_amendment:
        await screen.session.require_confirmation(
            "Your text was changed. Write this instead?",
            *detail_rendering.render_messages("⚠", "warn", preview.warnings),
            BLANK_LINE,
            *render_plan(preview.plan),
            confirm_label="approve",
        )
    await submit_approval(screen, entry, preview)


async def amend_proposal(screen: MainScreen, *, in_editor: bool) -> None:
    entry: ValidatedProposal = screen.pane.selected_item
    change = entry.proposal.change
    if change.kind not in forms.FIELD_LABELS:
        preview = await screen.session.run_read(lambda project: build_preview(project, entry.proposal))
        return await _edit_proposed_file(screen, entry, preview.plan[0])
    labels = forms.FIELD_LABELS[change.kind] | {
        name: label for name, label in _CHANGE_LABELS.items() if name in change.fields
    }
    if change.action == "deprecate":
        labels = {"replaced_by": "Replaced by"} if change.kind == "term" else {"why": "Why"}
    unchanged_fields = _get_unchanged_fields(screen, entry)
    if unchanged_fields:
        labels = {name: label for name, label in labels.items() if name != "section"}

    async def submit_form(values: Fields) -> None:
        values = {name: value for name, value in values.items() if value != unchanged_fields.get(name)}
        if replaced_names := [name for name in unchanged_fields if name in values]:
            values["clear"] = "\n".join(replaced_names)
        try:
            await approve_with_fields(
                screen, entry, values if values == change.fields else forms.drop_empty_fields(values)
            )
        except DocuratorError as error:
            await edit_manually(screen, entry, error)

    title, values = format_change_label(change), unchanged_fields | change.fields
    return await forms.run_form(
        screen, title, labels, values, submit_form, submit_label="approve", in_editor=in_editor
    )


def _get_unchanged_fields(screen: MainScreen, entry: ValidatedProposal) -> Fields:
    """Return the existing term's non-empty fields that the proposal does not set."""
    change = entry.proposal.change
    if change.kind != "term" or entry.proposal.worktree != screen.session.project.location.worktree:
        return {}
    terms = [term for term in screen.panes["glossary"].model.entries if term.name == change.title]
    terms = [term for term in terms if "edit_item" in screen.panes["glossary"].model.get_actions(term)]
    fields = forms.drop_empty_fields(forms.get_term_fields(terms[0])) if len(terms) == 1 else {}
    return {name: value for name, value in fields.items() if name not in change.fields}


def _build_edit_change(file_change: FileChange, content: str) -> Change:
    fields = {"path": file_change.path, "content": content}
    return Change(
        "edit",
        "edit" if file_change.before else "create",
        file_change.path,
        fields,
        (file_change.before or b"").decode(),
    )


async def _edit_proposed_file(screen: MainScreen, entry: ValidatedProposal, file_change: FileChange) -> None:
    if file_change.after is None:
        raise DocuratorError("INVALID_INPUT", "A deletion has no text to edit.", "Press `a` or `r`.")
    before, after = (split_lines((data or b"").decode("utf-8", "replace")) for data in file_change.contents)
    line_number = next((hunk.start + 1 for hunk in compute_hunks(before, after)), 1)
    if get_kind(entry.proposal.change).is_external:
        return await edit_file(screen, file_change.path, line_number, entry.proposal.worktree)
    return await _edit_then_approve(screen, entry, file_change, line_number)


async def edit_manually(screen: MainScreen, entry: ValidatedProposal, error: DocuratorError) -> None:
    """Let the user write a change that the store cannot apply safely, and approve `entry` with it."""
    path, line_number = await forms.prompt_manual_edit(screen, error)
    data = await screen.session.run_read(
        lambda project: resolve_target(project, entry.proposal)[0].read_bytes(path)
    )
    await _edit_then_approve(screen, entry, FileChange(path, data, data), line_number)


async def _edit_then_approve(
    screen: MainScreen, entry: ValidatedProposal, file_change: FileChange, line_number: int
) -> None:
    text = (file_change.after or b"").decode()
    with editor.edit_temporary_copy(screen.app, file_change.path, text, line_number) as result:
        if isinstance(result, editor.Saved):
            await _approve_amendment(screen, entry, _build_edit_change(file_change, result.text))
        else:
            screen.show_notice(f"It is still waiting. {result.notice}")


async def move_term(screen: MainScreen) -> None:
    entry: ValidatedProposal = screen.pane.selected_item

    terms = screen.panes["glossary"].model.entries
    sections = list(dict.fromkeys(term.section for term in terms if term.section))
    if len(sections) < 2:
        raise DocuratorError(
            "INVALID_INPUT", "The glossary has no other section.", "Press `e` to name a new one."
        )
    index = await screen.session.show_dialog(
        PickerDialog("Approve into which section?", [(name, "") for name in sections])
    )
    await approve_with_fields(screen, entry, entry.proposal.change.fields | {"section": sections[index]})


async def review_entry_changes(screen: MainScreen) -> None:
    entry: ValidatedProposal = screen.pane.selected_item
    proposal, is_external_edit = entry.proposal, get_kind(entry.proposal.change).is_external
    preview = await screen.session.run_read(lambda project: build_preview(project, proposal))
    plan = preview.plan
    changes = await screen.session.run_read(lambda project: verdicts.list_changed_entries(project, preview))
    if not changes:
        raise DocuratorError(
            "NO_CHANGE", "No entry changes: only the formatting differs.", "Press `a` or `r`."
        )
    rejected_changes = await screen.session.show_dialog(
        EntriesScreen(proposal.change.title, changes, is_external_edit)
    )
    if not rejected_changes:
        await approve_entry(screen, entry, preview)
    elif is_external_edit:
        await screen.session.run_write(
            lambda project: verdicts.revert_edit(project, proposal, rejected_changes)
        )
        screen.show_success(f"Reverted {', '.join(change.name for change in rejected_changes)}.")
    elif (remaining_content := revert_entries(plan[0], rejected_changes)) == plan[0].before or len(
        rejected_changes
    ) == len(changes):
        show_verdict(
            screen,
            entry,
            False,
            await submit_verdict(
                screen, entry, lambda project, _: verdicts.reject_proposal(project, proposal)
            ),
        )
    else:
        await _approve_amendment(
            screen, entry, _build_edit_change(plan[0], (remaining_content or b"").decode())
        )


async def approve_entry(screen: MainScreen, entry: ValidatedProposal, preview: Preview | None) -> None:
    """Approve `entry`, and offer a manual edit if the store cannot write it safely."""
    try:
        await submit_approval(screen, entry, preview)
    except DocuratorError as error:
        await edit_manually(screen, entry, error)
