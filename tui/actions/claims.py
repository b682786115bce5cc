"""Actions on the stale claims of the selected row: delete a line, edit a line, or ignore claims."""

from docurator.store.core.changes import Fields
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import escape_control_characters, truncate_text
from docurator.store.repairs import line_edits
from docurator.store.repairs.line_edits import ClaimLine, ClaimLocation
from docurator.store.review.repair_operation import format_paths
from docurator.store.workspace.location import SETTINGS_FILE
from docurator.tui import detail_rendering
from docurator.tui.actions import forms
from docurator.tui.diffs import render_plan
from docurator.tui.keys import BINDINGS_BY_NAME
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import PickerDialog
from docurator.tui.styled_text import Span, build_text, join_spans
lazy from docurator.store.checks.stale_claims import list_stale_claims
lazy from docurator.store.repairs import ignoring

_MAX_LISTED_TOKENS = 8
_MAX_TOKEN_LENGTH = 50


def _make_outdated_row_error() -> DocuratorError:
    return DocuratorError(
        "DIFF_CHANGED", "The file has just changed.", "Try again when the pane has updated."
    )


def _format_location(claim_line: ClaimLine) -> str:
    path, line_number = next(iter(claim_line.line_numbers.items()))
    return (
        format_paths([*claim_line.line_numbers])
        if len(claim_line.line_numbers) > 1
        else f"{path}:{line_number}"
    )


async def _load_claim_lines(screen: MainScreen, *, by_token: bool = False) -> tuple[list[ClaimLine], bool]:
    """Return the selected row's stale lines, and whether the user must choose one.

    With `by_token`, a line repeats for each of its tokens.
    """
    locations = [ClaimLocation(*claim) for claim in screen.pane.model.list_claims(screen.pane.selected_item)]
    claim_lines = await screen.session.run_read(
        lambda project: line_edits.find_claim_lines(project, locations)
    )
    options = list({(line.token * by_token, line.text): line for line in claim_lines}.values())
    if not options:
        raise _make_outdated_row_error()
    # Right after an edit the other lines may have moved, and the one that is left was not chosen.
    is_unambiguous = len(options) == 1 and await screen.session.run_read(
        lambda project: all(line_edits.is_current(project, location) for location in locations)
    )
    return options, not is_unambiguous


def _render_option(line: ClaimLine) -> tuple[Span, Span]:
    excerpt = detail_rendering.render_excerpt(line_edits.split_line_prefix(line.text)[1])
    return (
        join_spans(build_text((line.token, "bad")), excerpt, separator="  "),
        (f":{next(iter(line.line_numbers.values()))}", "muted"),
    )


async def _choose_claim_line(screen: MainScreen, question: str) -> ClaimLine:
    """Return the selected row's only stale line, or ask `question`."""
    options, needs_choice = await _load_claim_lines(screen)
    dialog_rows = [*map(_render_option, options)]
    index: int = await screen.session.show_dialog(PickerDialog(question, dialog_rows)) if needs_choice else 0
    return options[index]


async def delete_claim_line(screen: MainScreen) -> None:
    claim_line = await _choose_claim_line(screen, "Delete which line?")
    deletion = await screen.session.run_read(
        lambda project: line_edits.plan_line_deletion(project, claim_line)
    )
    if not deletion.is_self_contained:
        await screen.session.require_confirmation(
            "It is part of a longer passage. Delete this?",
            *render_plan(deletion.plan),
            confirm_label="delete",
        )
    await screen.session.run_write(lambda project: line_edits.delete_line(project, claim_line, deletion))
    screen.show_success(f"Deleted the line with {claim_line.token} ({_format_location(claim_line)}).")


async def edit_claim_line(screen: MainScreen) -> None:
    claim_line = await _choose_claim_line(screen, "Edit which line?")
    old_text = line_edits.split_line_prefix(claim_line.text)[1].rstrip()

    async def submit_form(values: Fields) -> None:
        if values["line"] == old_text:
            return screen.show_notice("Nothing was changed.")
        await screen.session.run_write(
            lambda project: line_edits.rewrite_line(project, claim_line, values["line"])
        )
        return screen.show_success(f"Saved {_format_location(claim_line)}.")

    labels = {"line": f"The line with {claim_line.token}"}
    await forms.run_form(
        screen, f"Edit {_format_location(claim_line)}", labels, {"line": old_text}, submit_form
    )


async def _run_ignore_form(screen: MainScreen, tokens_by_path: ignoring.TokensByPath, label: str) -> None:
    description = ignoring.describe_tokens(tokens_by_path)

    async def submit_form(values: Fields) -> None:
        reason = values.get("reason", "")
        await screen.session.run_write(
            lambda project: ignoring.ignore_tokens(project, tokens_by_path, reason)
        )
        screen.show_success(f"Ignored {description}. Commit {SETTINGS_FILE} for the team.")

    await forms.run_form(
        screen, f"Ignore {description}", {"reason": label}, {}, submit_form, submit_label="ignore"
    )


async def ignore_claim(screen: MainScreen) -> None:
    options, needs_choice = await _load_claim_lines(screen, by_token=True)
    file_key = BINDINGS_BY_NAME["ignore_file_claims"].display_keys[0]
    rows = [
        *map(_render_option, options),
        ("All stale claims of this file", (f"or {file_key} in the pane", "muted")),
    ]
    index: int = (
        await screen.session.show_dialog(PickerDialog("Ignore which claim?", rows)) if needs_choice else 0
    )
    if index == len(options):
        return await ignore_file_claims(screen)
    tokens_by_path = {path: [options[index].token] for path in options[index].line_numbers}
    return await _run_ignore_form(screen, tokens_by_path, "Why it is acceptable")


async def ignore_file_claims(screen: MainScreen) -> None:
    """Ignore every stale claim of the selected row's files. For a skill, those include its copies."""
    model, item = screen.pane.model, screen.pane.selected_item
    paths = {path for path, _, _ in model.list_claims(item)} or {model.get_location(item)[0]}
    claims = await screen.session.run_read(lambda project: list_stale_claims(project, paths))
    if not claims:
        raise _make_outdated_row_error()
    tokens_by_path = ignoring.group_tokens(claims)
    tokens = ignoring.list_distinct_tokens(tokens_by_path)
    omitted_count = len(tokens[_MAX_LISTED_TOKENS:])
    token_list = ", ".join(truncate_text(token, _MAX_TOKEN_LENGTH) for token in tokens[:_MAX_LISTED_TOKENS])
    token_list += f" and {omitted_count} more" * bool(omitted_count)
    label = f"Why these are acceptable: {escape_control_characters(token_list, keep='')}"
    await _run_ignore_form(screen, tokens_by_path, label)
