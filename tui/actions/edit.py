"""Direct edits by the user. Each uses the write path, so it is journaled and can be undone."""

from collections.abc import Callable, Collection

from docurator.store.core.changes import Fields
from docurator.store.core.entries import Decision, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review import verdicts
from docurator.store.review.operations import get_operation
from docurator.store.review.validation import ValidatedProposal
from docurator.store.sources import glossary
from docurator.store.sources.generated import locate_source
from docurator.tui.actions import forms
from docurator.tui.actions.file_editing import edit_file
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import QuestionDialog
from docurator.tui.styled_text import build_line
lazy from docurator.tui.actions.amend import amend_proposal
lazy from docurator.tui.actions.history import add_log_entry

KINDS_BY_KEY = {"t": "term", "d": "decision", "r": "rule", "s": "skill"}
_PANE_BY_KIND = {"term": "glossary", "decision": "decisions", "rule": "skills", "skill": "skills"}


async def _apply_fields(screen: MainScreen, kind: str, fields: Fields) -> None:
    def apply_change(project: Project, confirmed_codes: Collection[str]) -> str:
        change = get_operation(kind).draft_change(project, fields)
        if change.action == "change":
            raise DocuratorError(
                "STATE_CONFLICT", f"{change.title} already exists.", "Choose another name, or edit it."
            )
        return verdicts.apply_change(project, change, confirmed_codes=confirmed_codes)

    await _save_change(screen, apply_change)


async def _save_change(screen: MainScreen, job: Callable[[Project, Collection[str]], str]) -> None:
    try:
        screen.show_success(f"Saved · {await screen.session.write_with_confirmation(job)}.")
    except DocuratorError as error:
        await edit_file(screen, *await forms.prompt_manual_edit(screen, error))


async def edit_item(screen: MainScreen) -> None:
    item = screen.pane.selected_item
    if isinstance(item, Term):
        await _edit_term(screen, item)
    elif isinstance(item, ValidatedProposal):
        await amend_proposal(screen, in_editor=False)
    else:
        await open_editor(screen)


async def open_editor(screen: MainScreen) -> None:
    if isinstance(screen.pane.selected_item, ValidatedProposal):
        await amend_proposal(screen, in_editor=True)
    else:
        path, line_number = screen.pane.model.get_location(screen.pane.selected_item)
        await edit_file(
            screen, *await screen.session.run_read(lambda project: locate_source(project, path, line_number))
        )


async def _edit_term(screen: MainScreen, term: Term) -> None:
    original_fields = forms.get_term_fields(term)

    async def submit_form(values: Fields) -> None:
        changed_fields = {name: value for name, value in values.items() if value != original_fields[name]}
        if not changed_fields:
            return screen.show_notice("Nothing was changed.")

        def apply_change(project: Project, confirmed_codes: Collection[str]) -> str:
            current_fields = forms.get_term_fields(glossary.find_term(project, term.id) or term)
            if "CONFLICT" not in confirmed_codes and any(
                current_fields[name] != original_fields[name] for name in changed_fields
            ):
                message = f"{term.name} has changed while you were editing it."
                raise DocuratorError("CONFLICT", message, "Replace that change with yours?")
            fields = {
                "rename_to" if name == "name" else name: value for name, value in changed_fields.items()
            }
            fields["clear"] = "\n".join(name for name in changed_fields if name != "name")
            change = get_operation("term").draft_change(project, {"name": term.name, "id": term.id, **fields})
            return verdicts.apply_change(project, change)

        return await _save_change(screen, apply_change)

    labels = {name: label for name, label in forms.FIELD_LABELS["term"].items() if name in original_fields}
    await forms.run_form(screen, f"Edit {term.name}", labels, original_fields, submit_form)


async def create_entry(screen: MainScreen) -> None:
    pane = screen.pane
    if pane.kind == "board":
        return await add_log_entry(screen)
    kinds = {
        key: kind for key, kind in KINDS_BY_KEY.items() if _PANE_BY_KIND[kind] == pane.kind
    } or KINDS_BY_KEY
    key = next(iter(kinds))
    if len(kinds) > 1:
        key = await screen.session.show_dialog(
            QuestionDialog("Add what?", [build_line("It is written at once, and can be undone.")], kinds)
        )
    return await add_entry(
        screen,
        kinds[key],
        {"section": pane.selected_item.section} if isinstance(pane.selected_item, Term) else {},
    )


async def add_entry(screen: MainScreen, kind: str, values: Fields) -> None:
    async def submit_form(values: Fields) -> None:
        await _apply_fields(screen, kind, forms.drop_empty_fields(values))

    pane = screen.panes[_PANE_BY_KIND[kind]]
    existing_keys = set(map(pane.model.get_key, pane.model.entries))
    await forms.run_form(screen, f"New {kind}", forms.FIELD_LABELS[kind], values, submit_form)
    await screen.loader.load_task.idle.wait()
    if added_key := next(
        (key for key in map(pane.model.get_key, pane.model.entries) if key not in existing_keys), None
    ):
        pane.was_visited = True
        pane.reveal_item(added_key)


async def deprecate_entry(screen: MainScreen) -> None:
    item: Term | Decision = screen.pane.selected_item
    if isinstance(item, Term) and item.status == "deprecated":
        return await _revive_term(screen, item)
    if isinstance(item, Term):
        kind, title, labels = "term", item.name, {"replaced_by": "Replaced by (optional)"}
        fields = {"name": item.name, "id": item.id, "deprecate": "yes"}
    else:
        kind, title, labels, fields = (
            "decision",
            item.title,
            {"why": "Why (optional)"},
            {"deprecate": item.id},
        )

    async def submit_form(values: Fields) -> None:
        await _apply_fields(screen, kind, fields | forms.drop_empty_fields(values))

    return await forms.run_form(
        screen, f"Deprecate {title}", labels, {}, submit_form, submit_label="deprecate"
    )


async def _revive_term(screen: MainScreen, term: Term) -> None:
    async def submit_form(values: Fields) -> None:
        await _apply_fields(
            screen,
            "term",
            {"name": term.name, "id": term.id, "revive": "yes"} | forms.drop_empty_fields(values),
        )

    labels, values = {"definition": "Definition"}, {"definition": term.definition}
    await forms.run_form(screen, f"Revive {term.name}", labels, values, submit_form, submit_label="revive")
