"""Mark a decision as superseded or deprecated in place, without removing any of its text."""

import re
from typing import NamedTuple

from docurator.store.core.status import format_status_like, parse_status
from docurator.store.markdown.document import Document
from docurator.store.markdown.front_matter import set_field
from docurator.store.markdown.source import Splice, find_text_column
from docurator.store.markdown.tables import render_changed_row, unescape_cell
from docurator.store.sources.decisions import escaping, rows
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.entry_template import detect_entry_language, format_field_line
from docurator.store.sources.decisions.fields import PROSE_ROLES, Field, iter_value_lines, map_leaf_blocks
from docurator.store.sources.decisions.label_parser import classify_label, get_label
from docurator.store.sources.decisions.status_lines import CHECKBOX_PATTERN, is_checkbox_list, list_history


class StatusTransition(NamedTuple):
    """A change of status to superseded or deprecated.

    `successor` is a Markdown link or name. `successor_id` is its equivalent for front matter.
    """

    status: str
    date: str
    why: str = ""
    successor: str = ""
    successor_id: str = ""


def format_status_phrase(transition: StatusTransition, sample: str, language: str) -> str:
    """Return `Superseded by ADR-0007` or `Deprecated` in the language and style of `sample`."""
    status_match = parse_status(sample)
    keyword = format_status_like(sample, transition.status, language)
    verb, _, preposition = get_label(
        "successor", status_match.language if status_match else language
    ).partition(" ")
    separator = f" {preposition} " if preposition and verb.lower() == keyword.strip("*_`").lower() else ": "
    return keyword + separator + transition.successor if transition.successor else keyword


def _format_status_value(transition: StatusTransition, old_status: str, language: str) -> str:
    """Return the new status text. An `old_status` longer than a keyword is appended, struck through."""
    status_match = parse_status(old_status)
    struck_status = (
        f" ~~{old_status.replace('~~', '')}~~"
        if old_status.strip("—–- ") and not (status_match and status_match.is_only_word)
        else ""
    )
    reason_suffix = f" — {escaping.escape_inline(transition.why)}" if transition.why else ""
    return (
        f"{format_status_phrase(transition, old_status, language)} "
        f"({transition.date}){reason_suffix}{struck_status}"
    )


def _update_row_status(
    document: Document, entry: DecisionSource, transition: StatusTransition
) -> list[Splice]:
    row, table = map_leaf_blocks(document)[entry.title_line].block, entry.table
    if table is None:
        return []
    columns_by_role, language = rows.map_columns(table), detect_entry_language(entry)
    if "status" in columns_by_role:
        values = {
            columns_by_role["status"]: _format_status_value(
                transition, row.cells[columns_by_role["status"]], language
            )
        }
    else:
        column = columns_by_role.get("why", columns_by_role["title"])
        status_line = f"{get_label('status', language)}: {_format_status_value(transition, '', language)}"
        values = {column: f"{row.cells[column] or '—'}\n{status_line}"}
    if (
        "successor" in columns_by_role
        and transition.successor
        and not unescape_cell(row.cells[columns_by_role["successor"]]).strip("—–- ")
    ):
        values[columns_by_role["successor"]] = transition.successor
    return [Splice(row.start, row.end, [render_changed_row(document, table, row, values)])]


def is_fragment_document(document: Document) -> bool:
    """Return whether `document` has Fragment's front matter.

    Fragment allows only the statuses active, draft and superseded; superseded requires a reference.
    """
    return {"id", "status", "last-verified"} <= document.front_matter.fields.keys()


def _update_front_matter_status(
    document: Document, transition: StatusTransition, language: str
) -> list[Splice]:
    front_matter = document.front_matter
    keys_by_role = {classify_label(key): key for key in reversed(front_matter.fields)}
    if "status" not in keys_by_role:
        return []
    old_status = front_matter.get(keys_by_role["status"])
    if is_fragment_document(document):
        successor_reference = transition.successor_id or f"deprecated {transition.date}"
        values = {
            keys_by_role["status"]: "superseded",
            keys_by_role.get("successor", "superseded-by"): successor_reference,
        }
    elif transition.successor and "successor" in keys_by_role:
        values = {
            keys_by_role["status"]: format_status_like(old_status, transition.status),
            keys_by_role["successor"]: transition.successor_id,
        }
    # MADR names the successor in the status value.
    elif {"id", "title"}.isdisjoint(front_matter.fields):
        values = {
            keys_by_role["status"]: format_status_phrase(
                transition._replace(successor=transition.successor_id), old_status, language
            )
        }
    else:
        values = {keys_by_role["status"]: format_status_like(old_status, transition.status)}
    return [set_field(document.lines, front_matter, key, value) for key, value in values.items()]


def _extend_status_list(
    document: Document, value_lines: list[tuple[int, int, str]], transition: StatusTransition, language: str
) -> Splice | None:
    """Return the splice that adds the new status to a checkbox list or a dated history, else None."""
    texts = [text for _, _, text in value_lines]
    history, has_checkboxes = list_history(texts), is_checkbox_list(texts)
    if not (history or has_checkboxes):
        return None
    items = (
        [item for item in value_lines if CHECKBOX_PATTERN.match(item[2])]
        if has_checkboxes
        else value_lines[: len(history)]
    )
    start, end = items[0][0], items[-1][0] + 1
    new_line = (
        document.lines[start][: items[0][1]]
        + "[x] " * has_checkboxes
        + _format_status_value(transition, "", language)
    )
    if has_checkboxes:
        old_lines = [re.sub(r"\[[xX]\]", "[ ]", line, count=1) for line in document.lines[start:end]]
        return Splice(start, end, [*old_lines, new_line])
    index = start if history[0] > history[-1] else end
    return Splice(index, index, [new_line])


def _update_status_field(
    document: Document, field: Field, transition: StatusTransition, language: str
) -> Splice:
    value_lines = list(iter_value_lines(document, field))
    if list_splice := _extend_status_list(document, value_lines, transition, language):
        return list_splice
    line, column, old_status = next(iter(value_lines), (field.line, field.column, ""))
    if not old_status and field.level:
        return Splice(
            field.line + 1, field.line + 1, ["", _format_status_value(transition, "", language), ""]
        )
    text, old_status = document.lines[line], re.sub(r"(<!--.*|<br ?/?>|\\)$", "", old_status).rstrip()
    new_status = _format_status_value(transition, old_status, language)
    new_status = new_status.replace("|", "\\|") if field.is_cell else new_status
    padding = " " * (not old_status and not text[:column].endswith(" "))
    return Splice(line, line + 1, [text[:column] + padding + new_status + text[column + len(old_status) :]])


def _insert_paragraph(document: Document, line_index: int, text: str) -> Splice:
    needs_blank_line = line_index < len(document.lines) and document.lines[line_index].strip()
    return Splice(line_index, line_index, ["", text, *[""] * bool(needs_blank_line)])


def _find_title_end(document: Document, entry: DecisionSource) -> int:
    return (
        map_leaf_blocks(document)[entry.title_line].block.end
        if entry.title_line >= 0
        else document.front_matter.end
    )


def _insert_status_field(
    document: Document, entry: DecisionSource, transition: StatusTransition, language: str
) -> Splice:
    text = format_field_line(document, entry, "status", _format_status_value(transition, "", language))
    body_fields = [f for f in entry.fields if f.line > entry.title_line and not f.is_cell][:1]
    if (
        find_text_column(text)
        and body_fields
        and not body_fields[0].level
        and (entry.format == "bullet" or body_fields[0].role not in PROSE_ROLES)
    ):
        return Splice(body_fields[0].line, body_fields[0].line, [text])
    line_index = _find_title_end(document, entry)
    if entry.format == "bullet":
        line_index = min(line_index, entry.decision.end)
        return Splice(line_index, line_index, [text])
    return _insert_paragraph(document, line_index, text)


def _update_title_status(
    document: Document, entry: DecisionSource, transition: StatusTransition
) -> list[Splice]:
    """Return the splices that update a status in the title line, if it has one."""
    old_status, text = (
        entry.title.get_span_text(entry.title.status_span),
        document.lines[max(entry.title_line, 0)],
    )
    title_column = text.find(entry.title.source)
    if not entry.title.status_span or title_column < 0:
        return []
    start, end = (title_column + column for column in entry.title.status_span)
    status_match = parse_status(old_status)
    new_status = format_status_like(old_status, transition.status) + (
        "" if status_match and status_match.is_only_word else f" ~~{old_status}~~"
    )
    return [Splice(entry.title_line, entry.title_line + 1, [text[:start] + new_status + text[end:]])]


def build_transition_splices(
    document: Document, entry: DecisionSource, transition: StatusTransition
) -> list[Splice]:
    """Return the splices that update every occurrence of the status, or add a status line if none exists."""
    if entry.format == "row":
        return _update_row_status(document, entry, transition)
    language = detect_entry_language(entry)
    front_matter_splices = (
        _update_front_matter_status(document, transition, language) if entry.format == "record" else []
    )
    status_fields = [field for field in entry.fields if field.role == "status"]
    if status_fields:
        status_field = next(
            (field for field in status_fields if any(iter_value_lines(document, field))), status_fields[0]
        )
        body_splice = _update_status_field(document, status_field, transition, language)
    elif front_matter_splices:
        body_splice = _insert_paragraph(
            document, _find_title_end(document, entry), f"> {_format_status_value(transition, '', language)}"
        )
    else:
        body_splice = _insert_status_field(document, entry, transition, language)
    return [*front_matter_splices, *_update_title_status(document, entry, transition), body_splice]
