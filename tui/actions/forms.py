"""The form fields of each entry kind, and the loop that repeats a form until it is accepted."""

import re
from collections.abc import Awaitable, Callable, Mapping

from docurator.store.core.changes import Fields
from docurator.store.core.entries import Term
from docurator.store.core.errors import DocuratorError
from docurator.tui import editor
from docurator.tui.screens.form import Form
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.session import Cancelled
from docurator.tui.styled_text import build_line

FIELD_LABELS = {
    "term": {
        "name": "Name",
        "definition": "Definition",
        "boundary": "Boundary: what it is not",
        "type": "Type",
        "alias": "Aliases, one a line",
        "source": "Source",
        "section": "Section",
    },
    "decision": {
        "title": "What was decided",
        "why": "Why",
        "supersedes": "Supersedes (a decision's number)",
        "scope": "Scope: globs that it governs, one a line",
    },
    "rule": {"title": "Section of the rules", "text": "Rule"},
    "skill": {
        "name": "Name, in lower-case words joined by hyphens",
        "description": "What it does and when to use it",
        "text": "Steps",
        "verify": "Gate: a command that fails on bad output",
    },
}


def get_term_fields(term: Term) -> Fields:
    scalar_fields = {
        name: getattr(term, name) for name in ("name", "definition", "boundary", "type", "source")
    }
    return scalar_fields | {"alias": "\n".join(term.aliases)}


def drop_empty_fields(values: Fields) -> Fields:
    return {name: value for name, value in values.items() if value}


async def run_form(
    screen: MainScreen,
    title: str,
    labels: Mapping[str, str],
    values: Fields,
    submit: Callable[[Fields], Awaitable[None]],
    *,
    submit_label: str = "save",
    in_editor: bool = False,
) -> None:
    """Show a form, or the editor if `in_editor` is true, and call `submit(values)`.

    After an error or a declined confirmation the form reopens with its values, so no input is lost. An editor
    that saves nothing submits nothing: it returns to the form if the form started it.
    """
    error_message, was_form_shown = "", False
    while True:
        if not in_editor:
            values, in_editor = await screen.session.show_dialog(
                Form(title, labels, values, submit_label, error_message)
            )
            was_form_shown = True
        try:
            if in_editor:
                in_editor = False
                with editor.edit_temporary_copy(
                    screen.app, "fields.txt", _format_fields(labels, values), 2
                ) as result:
                    if isinstance(result, editor.Saved):
                        values = values | _parse_fields(labels, result.text)
                    elif was_form_shown:
                        error_message = result.notice
                        continue
                    else:
                        return screen.show_notice(result.notice)
            return await submit(values)
        except DocuratorError as error:
            error_message = f"{error.message} {error.fix}"
        except Cancelled:
            error_message = ""


async def prompt_manual_edit(screen: MainScreen, error: DocuratorError) -> tuple[str, int]:
    """Offer a manual edit for an UNSAFE_EDIT `error`, and return the path and line number to edit.

    Raise `error` if it has another code or no path, or if the user declines.
    """
    path, line_number = error.details.get("path"), error.details.get("line")
    if error.code != "UNSAFE_EDIT" or not isinstance(path, str):
        raise error
    try:
        await screen.session.require_confirmation(
            "Edit the file manually, in your editor?", build_line(error.message), confirm_label="open"
        )
    except Cancelled:
        raise error from None
    return path, line_number if isinstance(line_number, int) else 1


def _format_fields(labels: Mapping[str, str], values: Fields) -> str:
    return "".join(f"[{name}]\n{values.get(name, '')}\n\n" for name in labels)


def _parse_fields(labels: Mapping[str, str], text: str) -> Fields:
    header_pattern = re.compile(rf"^\[({'|'.join(labels)})\][ \t]*$", re.MULTILINE)
    _, *parts = header_pattern.split(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if not parts:
        raise DocuratorError(
            "INVALID_INPUT", "The text has no field headers.", "Keep the lines in square brackets."
        )
    return {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
