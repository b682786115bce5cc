"""Promote a note to a permanent entry, after asking the user whether it is permanent."""

import re

from docurator.store.core.changes import Fields
from docurator.store.core.entries import BoardItem, Lesson, Snap
from docurator.store.core.text import normalize_name
from docurator.store.review.validation import ValidatedProposal
from docurator.store.sessions.notes import Note
from docurator.tui.actions import edit, forms
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.prompts import QuestionDialog
from docurator.tui.styled_text import BLANK_LINE, build_line
lazy from docurator.tui.actions.amend import approve_with_fields
lazy from docurator.tui.actions.review import reject_entries

_KIND_DESCRIPTIONS = {
    "t": "a term: what a word means here",
    "d": "a decision: a choice not to reopen",
    "r": "a rule: it holds in every session",
    "s": "a skill: how to do one task, dated today",
}


def _get_name_and_text(item: ValidatedProposal | BoardItem | Lesson | Snap | Note) -> tuple[str, str]:
    """Return the short name of `item` ("" if it has none) and its text."""
    if isinstance(item, ValidatedProposal):
        fields = item.proposal.change.fields
        return item.proposal.change.title, fields.get("definition") or fields.get("why") or fields.get(
            "text", ""
        )
    if isinstance(item, Note):
        return ("" if item.text.startswith(item.title.rstrip("…")) else item.title), item.text
    if isinstance(item, Lesson):
        return item.title, item.rule
    return (item.what, item.why) if isinstance(item, Snap) else ("", item.text)


def _build_fields(kind: str, name: str, text: str) -> Fields:
    return {
        "term": {"name": name, "definition": text},
        "decision": {"title": name or text, "why": text if name else ""},
        "rule": {"title": name, "text": text or name},
        "skill": {
            "name": "-".join(re.findall(r"[a-z0-9]+", normalize_name(name))[:5]),
            "description": name,
            "text": text,
        },
    }[kind]


async def promote_entry(screen: MainScreen) -> None:
    item = screen.pane.selected_item
    name, text = _get_name_and_text(item)
    is_proposal = isinstance(item, ValidatedProposal)
    lines = [
        build_line(name or text, prefix=("│ ", "frame")),
        BLANK_LINE,
        build_line(("Every time, as", "strong")),
        *(
            build_line(description, prefix=(f"{key}  ", "key"))
            for key, description in _KIND_DESCRIPTIONS.items()
        ),
        build_line(("Only today", "strong")),
        build_line(
            "reject it as temporary state" if is_proposal else "leave it where it is", prefix=("o  ", "key")
        ),
    ]
    answer = await screen.session.show_dialog(
        QuestionDialog("True only today, or every time?", lines, edit.KINDS_BY_KEY | {"o": "today"})
    )
    if answer == "o" and is_proposal:
        await reject_entries(screen, [item], "It is true only today. Put it in the board's log instead.")
    elif answer == "o":
        screen.show_notice("It stays a note.")
    elif is_proposal:
        await _promote_proposal(
            screen, item, edit.KINDS_BY_KEY[answer], _build_fields(edit.KINDS_BY_KEY[answer], name, text)
        )
    else:
        await edit.add_entry(
            screen, edit.KINDS_BY_KEY[answer], _build_fields(edit.KINDS_BY_KEY[answer], name, text)
        )


async def _promote_proposal(screen: MainScreen, entry: ValidatedProposal, kind: str, values: Fields) -> None:
    async def submit_form(values: Fields) -> None:
        await approve_with_fields(screen, entry, forms.drop_empty_fields(values), kind)

    proposed_change = entry.proposal.change
    values = proposed_change.fields if proposed_change.kind == kind else values
    await forms.run_form(screen, f"Promote to a {kind}", forms.FIELD_LABELS[kind], values, submit_form)
