"""Undo and redo, and direct writes to the board, intents and check findings."""

from collections.abc import Collection

from docurator.store.core.changes import Fields
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import derive_amendment_id
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.review import journal, undo
from docurator.store.review.journal import JournalEntry
from docurator.tui.screens.main import MainScreen
from docurator.tui.styled_text import build_line
lazy from docurator.store import checks
lazy from docurator.store.checks import write_baseline
lazy from docurator.store.checks.baseline import BASELINE_FILE
lazy from docurator.store.history.archive import archive_log
lazy from docurator.store.history.checkboxes import toggle_checkbox as tick_box
lazy from docurator.store.history.intents import apply_transition
lazy from docurator.store.history.log import add_log_line
lazy from docurator.tui.actions import forms


async def undo_journal_entry(screen: MainScreen, journal_entry: JournalEntry | None = None) -> None:
    """Undo `journal_entry`, or the latest write if it is None.

    A proposal that becomes pending again is selected, ready for another verdict.
    """

    def undo_entries(project: Project, confirmed_codes: Collection[str]) -> list[JournalEntry]:
        for target_entry in [journal_entry] if journal_entry else journal.list_latest_batch(project):
            screen.selection_guard.mark_seen(target_entry.proposal)
            screen.selection_guard.mark_seen(derive_amendment_id(target_entry.proposal))
        if journal_entry:
            return [undo.undo_write(project, journal_entry, confirmed_codes=confirmed_codes)]
        return undo.undo_latest_step(project, confirmed_codes=confirmed_codes)

    undone_entries = await screen.session.write_with_confirmation(undo_entries)
    if not undone_entries:
        return screen.show_notice("There is nothing to undo.")
    last_entry = undone_entries[-1]
    description = format_count(len(undone_entries), "verdict") if undone_entries[1:] else last_entry.label
    screen.show_notice(
        f"Undone · {description}.",
        glyph=("↶", "accent"),
        hint="" if last_entry.proposal else "`U` in History redoes",
    )
    await screen.loader.load_task.idle.wait()
    queue_pane = screen.panes["queue"]
    queue_pane.pending_removal_keys.difference_update(
        journal_entry.proposal for journal_entry in undone_entries
    )
    amendment_id = derive_amendment_id(last_entry.proposal)
    if amendment_id in map(queue_pane.model.get_key, queue_pane.model.entries):
        return queue_pane.rebuild_items(amendment_id)
    return queue_pane.rebuild_items(last_entry.proposal or queue_pane.selected_key)


async def undo_selection(screen: MainScreen) -> None:
    journal_entry: JournalEntry = screen.pane.selected_item
    if not journal_entry.undone:
        return await undo_journal_entry(screen, journal_entry)
    await screen.session.write_with_confirmation(
        lambda project, confirmed_codes: undo.redo_write(
            project, journal_entry, confirmed_codes=confirmed_codes
        )
    )
    return screen.show_success(f"Redone · {journal_entry.label}.")


async def toggle_completion(screen: MainScreen) -> None:
    item = screen.pane.selected_item
    if screen.pane.kind == "history":
        await _transition_intent(screen, "done", "Finished")
    else:
        screen.show_success(await screen.session.run_write(lambda project: tick_box(project, item)))


async def toggle_intent_suspension(screen: MainScreen) -> None:
    await _transition_intent(
        screen,
        *(
            ("suspend", "Suspended")
            if screen.pane.selected_item.status == "active"
            else ("activate", "Resumed")
        ),
    )


async def _transition_intent(screen: MainScreen, verb: str, result_label: str) -> None:
    intent_id = screen.pane.selected_item.id
    await screen.session.run_write(lambda project: apply_transition(project, verb, intent_id))
    screen.show_success(f"{result_label} {intent_id}.")


async def add_log_entry(screen: MainScreen) -> None:
    async def submit_form(values: Fields) -> None:
        text, next_step = values.get("text", ""), values.get("next", "")
        await screen.session.run_write(lambda project: add_log_line(project, text, next_step))
        screen.show_success("Added to the log.")

    await forms.run_form(
        screen, "New log line", {"text": "What changed", "next": "What is next"}, {}, submit_form
    )


async def archive_board_log(screen: MainScreen) -> None:
    archive_result = await screen.session.run_write(archive_log)
    screen.show_success(
        f"Moved {format_count(archive_result.entry_count, 'log line')} to {archive_result.path}."
    )


async def fix_findings(screen: MainScreen) -> None:
    fixed_findings = await screen.session.run_write(checks.fix_findings)
    if not fixed_findings:
        raise DocuratorError(
            "NO_CHANGE", "Nothing could be fixed mechanically.", "Press `enter` to go to the line."
        )
    screen.show_success(f"Fixed {format_count(len(fixed_findings), 'finding')}.")


async def create_baseline(screen: MainScreen) -> None:
    explanation = build_line(
        f"They are recorded in {BASELINE_FILE}, and from then on only new findings fail the check."
    )
    await screen.session.require_confirmation(
        "Add all these findings to the baseline?", explanation, confirm_label="accept"
    )
    finding_count = await screen.session.run_write(write_baseline)
    screen.show_success(
        f"The baseline holds {format_count(finding_count, 'finding')}. Commit {BASELINE_FILE}."
    )
