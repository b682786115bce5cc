"""Render entry source lines. An edit preserves unchanged text; a new entry copies an adjacent format."""

import re
from enum import Enum

from docurator.store.core.entries import Term
from docurator.store.core.text import collapse_whitespace
from docurator.store.markdown.document import Document, get_parser
from docurator.store.sources.glossary import EMPTY_VALUES, Glossary, Layout, keywords
from docurator.store.sources.glossary.body import BodyPart, extract_body_lines, parse_body_parts
from docurator.store.sources.glossary.escaping import escape_name, escape_text, split_inline_fields
from docurator.store.sources.glossary.field_parser import format_name_list, parse_name_list
from docurator.store.sources.glossary.formats import span_entries, tables
from docurator.store.sources.glossary.page import SYNC_COMMENT

Entry = tuple[Term, Layout]
FieldValues = dict[str, str]  # unescaped values from the proposal, by field name
# Matches the hint that a deprecation writes.
_REPLACEMENT_HINT = re.compile(r"^(?:(?:Use \*\*.+?\*\* instead\.|改用 \*\*.+?\*\*。) ?)+")


class EscapeMode(Enum):
    """Ways to escape a definition, ordered from most readable to safest."""

    VERBATIM = 1
    SINGLE_LINE = 2
    LABELLED = 3


def _is_self_contained(text: str) -> bool:
    """Return whether `text` has no heading and closes every fence and comment that it opens."""
    tokens = get_parser().parse(f"{text}\n\n# end\n")
    return [token.map for token in tokens if token.type == "heading_open"] == [
        [text.count("\n") + 2, text.count("\n") + 3]
    ]


def _render_field_value(field: str, new_value: str, old_source: str) -> str:
    """Return the new source of `field`.

    Adding aliases preserves the remarks on existing ones, and an existing deprecated meaning is retained.
    """
    if old_source.lower() in EMPTY_VALUES:
        return escape_text(new_value)
    if field == "deprecated_meaning" and not new_value:
        return _REPLACEMENT_HINT.sub("", old_source)
    if field == "aliases" and set(parse_name_list(old_source)) < set(parse_name_list(new_value)):
        added_names = [name for name in parse_name_list(new_value) if name not in parse_name_list(old_source)]
        return f"{escape_text(format_name_list(added_names))}, {collapse_whitespace(old_source)}"
    return escape_text(new_value) + (
        f" {collapse_whitespace(old_source)}" if field == "deprecated_meaning" else ""
    )


def _join_prefix(prefix: str, text: str) -> str:
    return prefix + " " * (prefix[-1:].strip() not in ("", "：")) + text if text else prefix.rstrip()


class EntryWriter:
    def __init__(self, document: Document, glossary: Glossary, escape_mode: EscapeMode) -> None:
        self.document, self.glossary, self.escape_mode = document, glossary, escape_mode

    def render_changed_entry(self, entry: Entry, values: FieldValues, name: str = "") -> list[str]:
        """Return the lines of `entry` with `values` applied, renamed to `name` if that is not empty."""
        term, layout = entry
        if layout.format in span_entries.FORMATS:
            return self._render_span_entry(entry, values, name, is_new=False)
        if layout.columns:
            old_fields = tables.parse_row_fields(self.document.lines[term.line - 1], layout)
            cells = self._render_cells(layout, old_fields, values, name)
            return [tables.render_row(self.document, term.line - 1, layout, cells, is_new=False)]
        lines = self.document.lines[term.line - 1 : term.end]
        body = self._render_body(layout, extract_body_lines(lines, layout), values)
        head = self._render_head(entry, name) if name else self._extract_head(entry)
        return _assemble_entry(head, body, layout.indent, lines[layout.body_offset :])

    def render_new_entry(self, template: Entry, name: str, values: FieldValues) -> list[str]:
        """Return the lines of a new entry, formatted like `template`."""
        term, layout = template
        if layout.format in span_entries.FORMATS:
            return self._render_span_entry(template, values, name, is_new=True)
        if layout.columns:
            cells = self._render_cells(layout, {}, values, name)
            return [tables.render_row(self.document, term.line - 1, layout, cells, is_new=True)]
        body, parts = self._parse_body(template)
        is_form = sum(part.field in keywords.TERM_KEEPER_FIELDS and bool(part.prefix) for part in parts) > 3
        is_form &= not self._omits_empty_fields(layout)
        skeleton_lines: list[str] = []
        for part in parts:
            if part.field in values or (is_form and part.field in keywords.TERM_KEEPER_FIELDS):
                has_blank_line = bool(skeleton_lines) and not body[part.start - 1].strip()
                is_labelled = part.prefix and keywords.resolve_field_name(
                    re.sub(r"^[\s#*+-]+|[:：].*", "", part.prefix)
                )
                skeleton_lines += [""] * has_blank_line + [part.prefix if is_labelled else "…"]
        return _assemble_entry(
            self._render_head(template, name),
            self._render_body(layout, skeleton_lines, values, True),
            layout.indent,
            [],
        )

    def render_first_entry(self, name: str, values: FieldValues, level: int) -> list[str]:
        """Return the lines of an entry in term-keeper's format, for a glossary without entries."""
        skeleton_lines = [
            self._format_label(field)
            for field in keywords.TERM_KEEPER_FIELDS
            if values.get(field) or not self._is_created_by_docurator()
        ]
        body = self._render_body(Layout("heading", body_offset=2), skeleton_lines, values, True)
        return [f"{'#' * level} {escape_name(name)}", "", *body]

    def get_field_source(self, entry: Entry, field: str) -> str:
        if entry[1].columns:
            return tables.parse_row_fields(self.document.lines[entry[0].line - 1], entry[1]).get(field, "")
        return next((part.text for part in self._parse_body(entry)[1] if part.field == field), "")

    def _render_span_entry(self, entry: Entry, values: FieldValues, name: str, is_new: bool) -> list[str]:
        term, layout = entry
        lines = self.document.lines[term.line - 1 : term.end]
        old_body = "" if is_new else span_entries.get_body_source(lines, term.name, layout)
        escaped_values = {field: span_entries.escape_value(value, layout) for field, value in values.items()}
        writes_alias_cell = "aliases" in values and span_entries.find_alias_cell(lines, term.name, layout)
        if writes_alias_cell:
            del escaped_values["aliases"]
        body = self._render_definition(old_body, escaped_values, True, layout.format == "file")
        new_lines = span_entries.render_entry(lines, term.name, layout, name, body, is_new)
        if (
            writes_alias_cell
            and new_lines
            and (cell := span_entries.find_alias_cell(new_lines, name or term.name, layout))
        ):
            return span_entries.replace_aliases(cell, values["aliases"])
        return new_lines

    def _parse_body(self, entry: Entry) -> tuple[list[str], list[BodyPart]]:
        term, layout = entry
        body = extract_body_lines(self.document.lines[term.line - 1 : term.end], layout)
        return body, parse_body_parts(body, layout.body_offset > 0)

    def _extract_head(self, entry: Entry) -> list[str]:
        """Return the lines before the body of `entry`, followed by the prefix of the body's first line."""
        term, layout = entry
        lines = self.document.lines[term.line - 1 : term.end]
        if layout.body_offset >= len(lines):
            return [*lines, "", ""]
        prefix = lines[layout.body_offset][: layout.body_column]
        return [
            *lines[: layout.body_offset],
            prefix if lines[layout.body_offset] != prefix else _join_prefix(prefix, "…")[:-1],
        ]

    def _render_head(self, entry: Entry, name: str) -> list[str]:
        layout = entry[1]
        name_prefix = re.sub(r"\d+(?=[.)] )", lambda number: str(int(number[0]) + 1), layout.name_prefix)
        first_line = (
            name_prefix
            + escape_name(name, name_prefix, layout.format in ("paragraph", "bullet"))
            + layout.name_suffix
        )
        old_head = self._extract_head(entry)
        if len(old_head) == 1:
            return [first_line]
        underline = (
            [old_head[1][0] * max(len(first_line), 3)] if re.fullmatch(r"(=+|-+) *", old_head[1]) else []
        )
        if underline and "|" in first_line:  # a pipe above an underline would be parsed as a table
            first_line, underline = ("# " if old_head[1][0] == "=" else "## ") + first_line, []
        return [first_line, *underline, *[""] * (not old_head[-2].strip()), old_head[-1]]

    def _render_cells(
        self, layout: Layout, old_fields: dict[str, str], values: FieldValues, name: str
    ) -> dict[str, str]:
        column_values = {
            field: value
            for field, value in values.items()
            if field in layout.columns and field != "definition"
        }
        cells = {
            field: _render_field_value(field, value, old_fields.get(field, ""))
            for field, value in column_values.items()
        }
        if inline_values := {field: value for field, value in values.items() if field not in column_values}:
            cells["definition"] = self._render_definition(
                old_fields.get("definition", ""), inline_values, True, False
            )
        if name:
            cells["name"] = layout.name_prefix + escape_name(name, layout.name_prefix) + layout.name_suffix
        return cells

    def _render_body(
        self, layout: Layout, old_lines: list[str], values: FieldValues, is_new: bool = False
    ) -> list[str]:
        parts = {part.field: part for part in reversed(parse_body_parts(old_lines, layout.body_offset > 0))}
        replacements: dict[BodyPart, str] = {}
        appended_lines: list[str] = []
        inline_values: FieldValues = {}
        for field, value in values.items():
            if field != "definition" and field in parts:
                replacements[parts[field]] = _render_field_value(field, value, parts[field].text)
            elif field != "definition" and value and (label_lines := self._find_label_lines(field, layout)):
                appended_lines += [
                    *label_lines[:-1],
                    *_render_labelled_lines(label_lines[-1], escape_text(value)),
                ]
            else:
                inline_values[field] = value
        if inline_values:
            part = parts.get("definition", BodyPart("definition", "", 0, int(old_lines[:1] == [""]), ""))
            single_line = bool(re.match(r"\s*[-*+]\s", part.prefix))
            starts_on_new_line = layout.body_offset > 0 and part.prefix[:1] in ("", "#")
            text = self._render_definition(
                "" if is_new else part.text, inline_values, single_line, starts_on_new_line
            )
            if self.escape_mode is EscapeMode.LABELLED and layout.format == "heading" and not part.prefix:
                text = f"{keywords.get_label('definition', self.glossary.is_chinese)}: {text}"
            replacements[part] = text
        body = list(old_lines)
        for part, text in sorted(replacements.items(), key=lambda pair: pair[0][2:4], reverse=True):
            # An empty label would still mark the term as deprecated.
            if part.field == "deprecated" and not text:
                del body[part.start - (part.start > 0 and not body[part.start - 1].strip()) : part.end]
            else:
                body[part.start : part.end] = _render_labelled_lines(part.prefix, text)
        return [line.rstrip() if is_new else line for line in body] + appended_lines

    def _find_label_lines(self, field: str, layout: Layout) -> list[str]:
        """Return the label that another entry uses for `field`, preceded by its blank line if it has one."""
        for entry in self.glossary.entries:
            if field in entry[1].fields and entry[1].format == layout.format:
                body, parts = self._parse_body(entry)
                part = next(part for part in parts if part.field == field)
                return [""] * (not part.start or not body[part.start - 1].strip()) + [part.prefix]
        if field in keywords.TERM_KEEPER_FIELDS and self._omits_empty_fields(layout):
            return [self._format_label(field)]
        return []

    def _omits_empty_fields(self, layout: Layout) -> bool:
        """Return whether `layout` is from a glossary that docurator created, which has no empty label."""
        return (
            layout.format == "heading"
            and {"definition", "modified", "frequency", "status"} <= {*layout.fields}
            and not {*keywords.TERM_KEEPER_FIELDS} <= {*layout.fields}
            and self._is_created_by_docurator()
        )

    def _is_created_by_docurator(self) -> bool:
        return SYNC_COMMENT.encode() in self.document.data

    def _format_label(self, field: str) -> str:
        is_chinese = self.glossary.is_chinese
        return f"- {keywords.get_label(field, is_chinese)}{'：' if is_chinese else ':'}"

    def _render_definition(
        self, old_source: str, values: FieldValues, single_line: bool, starts_on_new_line: bool
    ) -> str:
        """Return the definition's source, followed by the fields that have no dedicated line or column."""
        text, inline_fields = split_inline_fields(old_source)
        if "definition" in values:
            definition = values["definition"]
            if self.escape_mode is EscapeMode.VERBATIM and (single_line or _is_self_contained(definition)):
                text = escape_text(definition, single_line=single_line)
            else:
                text = escape_text(definition, escape_start=starts_on_new_line or not definition[0].isalnum())
        inline_fields |= {
            field: _render_field_value(field, value, inline_fields.get(field, ""))
            for field, value in values.items()
            if field != "definition"
        }
        inline_fields = {field: field_text for field, field_text in inline_fields.items() if field_text}
        labels = {
            field: keywords.get_label(field, self.glossary.is_chinese).split(" / ")[0]
            for field in inline_fields
        }
        separator = (
            "\n\n" if "\n" in text and not single_line and re.search(r"\n\s*[^\w\s].*$", text) else " "
        )
        return separator.join(
            filter(
                None,
                [text, *(f"_{labels[field]}_: {field_text}" for field, field_text in inline_fields.items())],
            )
        )


def _render_labelled_lines(prefix: str, text: str) -> list[str]:
    if prefix.startswith("#"):
        return [prefix, "", *text.split("\n")]
    first_line, *continuation = text.split("\n")
    indent = " " * len(bullet[0]) if (bullet := re.match(r"\s*[-*+] +", prefix)) else ""
    return [_join_prefix(prefix, first_line), *(line and indent + line for line in continuation)]


def _assemble_entry(head: list[str], body: list[str], indent: str, old_lines: list[str]) -> list[str]:
    """Join `head` and `body`. An unchanged continuation line retains its original indentation."""
    if not body:
        return [line for line in head if line]
    original_lines = {line.removeprefix(indent): line for line in old_lines[1:]}
    return [
        *head[:-1],
        head[-1] + body[0],
        *(original_lines.get(line, line and indent + line) for line in body[1:]),
    ]
