"""Render a new entry with an existing entry as the template for its layout, labels and language."""

import re
from typing import NamedTuple

from docurator.store.core.status import format_status_like
from docurator.store.markdown.document import Document
from docurator.store.markdown.source import find_text_column
from docurator.store.markdown.tables import render_changed_row, render_new_row
from docurator.store.sources.decisions import escaping, scopes
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.fields import PROSE_ROLES, Field, iter_value_lines, map_leaf_blocks
from docurator.store.sources.decisions.label_parser import classify_label, detect_language, get_label
from docurator.store.sources.decisions.titles import format_date_like, format_title_like


class NewDecision(NamedTuple):
    """The values of a decision to write. `title` is Markdown; `supersedes` is a Markdown link or name."""

    title: str
    why: str
    date: str
    id: str = ""
    supersedes: str = ""
    scope: tuple[str, ...] = ()  # globs for a record's front matter


def detect_entry_language(entry: DecisionSource) -> str:
    labels = entry.table.children[0].cells if entry.table else [field.label for field in entry.fields]
    return detect_language(labels, entry.decision.title)


def _make_continuation_indent(marker: str) -> str:
    """Return the prefix for continuation lines of a line that starts with `marker`."""
    return re.sub(r"[^>\s]", " ", marker)


def make_next_list_marker(line: str) -> str:
    """Return the list marker for the item that follows the item on `line`."""
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), line[: find_text_column(line)])


def _extract_label_prefix(document: Document, field: Field) -> str:
    """Return the label of `field` after its line's markers, even if another field precedes it there."""
    text = document.lines[field.line]
    prefix = text[: find_text_column(text)] * (field.start > 0) + text[field.start : field.column]
    return prefix if prefix.endswith((" ", "：", "：**")) else prefix + " "


def format_field_line(document: Document, entry: DecisionSource, role: str, value: str) -> str:
    """Return a new line for `role` and `value`, in the style of the existing fields of `entry`."""
    language = detect_entry_language(entry)
    label = get_label(role, language)
    sample_fields = [
        f
        for f in entry.fields
        if f.role != "notice" and not (f.level or f.is_cell) and f.line > entry.title_line
    ]
    for field in sample_fields[:1]:
        prefix = _extract_label_prefix(document, field)
        if (":" in prefix or "：" in prefix) and not prefix.lstrip()[0].isdigit():
            return prefix.replace(field.label, label.lower() if field.label.islower() else label) + value
    colon = "：" if language in ("zh", "ja") else ": "
    if entry.format == "bullet":
        text = document.lines[entry.title_line]
        return f"{_make_continuation_indent(text[: find_text_column(text)])}- {label}{colon}{value}"
    return f"{label}{colon}{value}"


def _build_field_values(template: DecisionSource, new_decision: NewDecision) -> dict[str, list[str]]:
    """Return the lines to write for each role.

    The reason goes to the first of why, context and decision that `template` has, else to "prose". The
    decision field defaults to the title.
    """
    roles = {
        field.role for field in template.fields if not field.is_cell and field.line > template.title_line
    }
    values = {
        "status": [
            format_status_like(
                template.values.get("status", "").partition("\n")[0],
                "active",
                detect_entry_language(template),
            )
        ],
        "date": [format_date_like(template.values.get("date", ""), new_decision.date)],
        "decision": [new_decision.title],
        "title": [new_decision.title],
        "number": [new_decision.id] * bool(new_decision.id),
    }
    if template.format == "bullet":
        del values["title"]
        if not any(
            f.role == "decision" and f.level and f.line > template.title_line for f in template.fields
        ):
            del values["decision"]
    if new_decision.why:
        reason_role = next((role for role in ("why", "context", "decision") if role in roles), "prose")
        values[reason_role] = escaping.escape_block(new_decision.why)
    return values


def _copy_preceding_blank_line(document: Document, line: int) -> list[str]:
    return [] if document.lines[line - 1].strip() else [""]


def _render_field(document: Document, field: Field, value_lines: list[str]) -> list[str]:
    text = document.lines[field.line]
    line, column, _ = next(iter_value_lines(document, field), (field.line + 2, 0, ""))
    if line == field.line:
        prefix = text[: field.column] if field.level else _extract_label_prefix(document, field)
        indent = "" if field.level else _make_continuation_indent(prefix[: find_text_column(prefix)])
        line_break = "  " * text.endswith(("  ", "\\", "<br>"))
        return [
            prefix + value_lines[0] + line_break,
            *((indent + continuation).rstrip() for continuation in value_lines[1:]),
        ]
    label_end = map_leaf_blocks(document)[field.line].block.end if field.level else field.line + 1
    indent = "" if field.level else _make_continuation_indent(text[: find_text_column(text)])
    marker = document.lines[line][:column] if column else indent
    marker = "" if marker.lstrip()[:1].isdigit() else marker
    body_lines = [
        marker + value_lines[0],
        *((_make_continuation_indent(marker) + continuation).rstrip() for continuation in value_lines[1:]),
    ]
    return document.lines[field.line : label_end] + [""] * (line > label_end) + body_lines


def _render_metadata_table(
    document: Document, fields: list[Field], values: dict[str, list[str]]
) -> list[str]:
    table = map_leaf_blocks(document)[fields[0].line].parent
    if table is None:
        return []
    header, *body_rows = table.children
    lines = document.lines[table.start : table.start + 2]
    values_by_role = {role: value[0] for role, value in values.items() if value}
    if len({field.line for field in fields}) == 1 and all(map(classify_label, header.cells[:2])):
        return [
            *lines,
            render_new_row(
                document, table, [values_by_role.get(classify_label(cell), "—") for cell in header.cells]
            ),
        ]
    if fields[0].line == header.start:
        lines[0] = render_changed_row(document, table, header, {1: values_by_role.get(fields[0].role, "—")})
    row_values = [
        (row.cells[0], values_by_role[role])
        for row in body_rows
        if (role := classify_label(row.cells[0])) in values_by_role
    ]
    return lines + [render_new_row(document, table, list(pair)) for pair in row_values]


def _render_title(document: Document, template: DecisionSource, new_decision: NewDecision) -> list[str]:
    """Return the title lines, including a memory bank's `## Decision` heading or a setext underline."""
    if template.title_line < 0:
        return [] if "title" in template.values else [f"# {new_decision.title}"]
    text = document.lines[template.title_line]
    title = format_title_like(
        template.title,
        scopes.escape_scope(template.title, new_decision.title),
        new_decision.id,
        new_decision.date,
    )
    if template.format == "bullet":
        heading_lines = document.lines[template.decision.line - 1 : template.title_line]
        return [*heading_lines[:1], *[""] * (len(heading_lines) > 1), make_next_list_marker(text) + title]
    heading = map_leaf_blocks(document)[template.title_line].block
    if heading.marker.startswith("#"):
        return [f"{heading.marker} {title}"]
    return [title, heading.marker * max(len(title), 3)]


def _insert_paragraph(lines: list[str], line_index: int, paragraph_lines: list[str]) -> None:
    lines[line_index:line_index] = [
        "",
        *paragraph_lines,
        *[""] * bool(lines[line_index : line_index + 1] not in ([], [""])),
    ]


def render_entry(document: Document, template: DecisionSource, new_decision: NewDecision) -> list[str]:
    """Return the lines of `new_decision` in the format of `template`, omitting fields without a value."""
    lines, values = (
        _render_title(document, template, new_decision),
        _build_field_values(template, new_decision),
    )
    cell_fields = [field for field in template.fields if field.is_cell]
    title_end = metadata_end = prose_index = len(lines)
    has_sections = follows_metadata_line = False
    for field in template.fields:
        if field.line < template.title_line or field in cell_fields[1:]:
            continue
        if field.is_cell:
            _insert_paragraph(lines, len(lines), _render_metadata_table(document, cell_fields, values))
        elif value := values.pop(field.role, None):
            lines += _copy_preceding_blank_line(document, field.line) + _render_field(document, field, value)
        else:
            continue
        has_sections = has_sections or bool(field.level)
        prose_index = prose_index if has_sections else len(lines)
        if field.role == "status" or not has_sections:
            metadata_end = len(lines)
            is_metadata_line = not (field.level or field.is_cell or field.role in PROSE_ROLES)
            follows_metadata_line = is_metadata_line and bool(re.search("[:：]", lines[-1]))
    if new_decision.supersedes:
        supersedes_line = format_field_line(document, template, "supersedes", new_decision.supersedes)
        if follows_metadata_line or (
            find_text_column(supersedes_line)
            and (template.format == "bullet" or find_text_column(lines[metadata_end - 1]))
        ):
            lines.insert(metadata_end, supersedes_line)
            prose_index += prose_index == metadata_end and template.format != "bullet"
        else:
            _insert_paragraph(lines, metadata_end, [supersedes_line])
    if "prose" in values:
        line_index = title_end if template.format == "bullet" else prose_index
        _insert_reason(document, template, lines, line_index, values["prose"])
    return lines


def _insert_reason(
    document: Document, template: DecisionSource, lines: list[str], line_index: int, reason_lines: list[str]
) -> None:
    """Insert `reason_lines` into `lines` when `template` has no field for the reason.

    They follow a bullet's bold title, form a nested bullet, or form a paragraph.
    """
    title_suffix = template.values.get("title_suffix", "")
    if template.format == "bullet" and title_suffix.strip():
        separator = title_suffix[: len(title_suffix) - len(title_suffix.lstrip(" :：—–-."))]
        lines[line_index - 1] += (separator or " ") + reason_lines[0]
        lines[line_index:line_index] = [("  " + continuation).rstrip() for continuation in reason_lines[1:]]
    elif template.format == "bullet":
        first_line = format_field_line(document, template, "why", reason_lines[0])
        lines[line_index:line_index] = [
            first_line,
            *(
                (
                    _make_continuation_indent(first_line[: find_text_column(first_line)]) + continuation
                ).rstrip()
                for continuation in reason_lines[1:]
            ),
        ]
    elif line_index == 1 and document.get_text(template.title_line + 1, template.title_line + 2).strip():
        lines[line_index:line_index] = reason_lines
    else:
        _insert_paragraph(lines, line_index, reason_lines)
