"""Compute a glossary's new content. Each result is reparsed and must contain only the requested change."""

import re
from collections import Counter
from collections.abc import Callable

from docurator.store.core.dates import get_today
from docurator.store.core.entries import Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.markdown.source import Splice
from docurator.store.sources.glossary import Glossary, insertion_point, keywords, parse_glossary_bytes
from docurator.store.sources.glossary.escaping import escape_name
from docurator.store.sources.glossary.field_parser import format_name_list
from docurator.store.sources.glossary.frequency import format_frequency, parse_frequency
from docurator.store.sources.glossary.page import SYNC_COMMENT
from docurator.store.sources.glossary.writer import Entry, EntryWriter, EscapeMode, FieldValues
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document

EditResult = tuple[bytes, Glossary]
_TEXT_FIELDS = ("definition", "type", "boundary", "source")
_PRESERVED_FIELDS = (*_TEXT_FIELDS, "maintenance", "avoid", "frequency")


class GlossaryEditor:
    """Edits one glossary in memory.

    Each `values` argument is keyed by `Term` field. "aliases" has one name per line, and "" clears a field.
    """

    def __init__(self, snapshot: ProjectSnapshot, path: str, data: bytes, glossary: Glossary) -> None:
        self.snapshot, self.path, self.glossary = snapshot, path, glossary
        self.document = parse_valid_document(path, data)

    def find_entry(self, term: Term) -> Entry:
        """Return the entry of `term`, which can be from an earlier version of the file."""
        entries = [entry for entry in self.glossary.entries if entry[0].name == term.name]
        if not entries:
            raise DocuratorError("CONFLICT", f"{term.name} has just been removed from {self.path}.")
        return min(
            entries,
            key=lambda entry: (entry[0].definition != term.definition, abs(entry[0].line - term.line)),
        )

    def add_term(self, name: str, values: FieldValues, section: str) -> EditResult:
        lines, glossary = self.document.lines, self.glossary

        def build_splices(writer: EntryWriter) -> list[Splice]:
            def render_first_entry(level: int) -> list[str]:
                return writer.render_first_entry(
                    name, self._add_initial_values(keywords.TERM_KEEPER_FIELDS, values), level
                )

            def render_new_entry(template: Entry) -> list[str]:
                return writer.render_new_entry(
                    template, name, self._add_initial_values(template[1].fields, values)
                )

            if not glossary.entries:
                return [insertion_point.build_first_insertion(lines, glossary, render_first_entry)]
            return [
                insertion_point.build_insertion(
                    lines,
                    glossary,
                    name,
                    insertion_point.select_section(glossary, name, section),
                    render_new_entry,
                )
            ]

        expected = {field: value for field, value in values.items() if field in _TEXT_FIELDS}
        return self._apply_verified_edit(
            name, len(lines), build_splices, [], {name: expected | _build_expected_aliases(values)}
        )

    def update_term(self, entry: Entry, values: FieldValues, name: str = "") -> EditResult:
        """Apply `values` to `entry`. A non-empty `name` is a new spelling of the same name."""
        term = entry[0]

        def build_splices(writer: EntryWriter) -> list[Splice]:
            return [
                _build_replacement_splice(
                    term, writer.render_changed_entry(entry, self._build_update_values(entry, values), name)
                )
            ]

        return self._apply_verified_edit(
            term.name,
            term.line,
            build_splices,
            [term],
            {name or term.name: _build_expected_fields(term, values)},
        )

    def deprecate_term(self, entry: Entry, values: FieldValues, replacement: str) -> EditResult:
        term = entry[0]

        def build_splices(writer: EntryWriter) -> list[Splice]:
            return [
                _build_replacement_splice(
                    term,
                    writer.render_changed_entry(
                        entry, self._build_deprecation_values(entry, values, replacement)
                    ),
                )
            ]

        expected = {
            term.name: _build_expected_fields(term, values) | _build_expected_deprecation(replacement)
        }
        return self._apply_verified_edit(term.name, term.line, build_splices, [term], expected)

    def revive_term(self, entry: Entry, values: FieldValues) -> EditResult:
        """Remove the deprecation note, status and name markup from `entry`."""
        term, fields = entry[0], entry[1].fields
        changes = self._build_update_values(entry, values) | {"deprecated": ""}
        if "status" in fields:
            changes["status"] = self._add_initial_values(fields, {})["status"]
        if "deprecated_meaning" in fields:
            changes["deprecated_meaning"] = ""

        def build_splices(writer: EntryWriter) -> list[Splice]:
            first_line, *remaining_lines = writer.render_changed_entry(entry, changes)
            return [
                _build_replacement_splice(
                    term, [_strip_deprecation_markup(first_line, term.name), *remaining_lines]
                )
            ]

        expected = {
            _strip_deprecation_markup(term.name, term.name): _build_expected_fields(term, values)
            | {"status": "active"}
        }
        return self._apply_verified_edit(term.name, term.line, build_splices, [term], expected)

    def rename_term(self, entry: Entry, values: FieldValues, name: str) -> EditResult:
        """Add a copy of `entry` named `name`, and deprecate the original."""
        term = entry[0]

        def build_splices(writer: EntryWriter) -> list[Splice]:
            def render_copy(_: Entry) -> list[str]:
                return writer.render_changed_entry(entry, self._build_update_values(entry, values), name)

            is_letter_section = keywords.LETTER_HEADING.fullmatch(normalize_name(term.section))
            section = (
                insertion_point.select_section(self.glossary, name) if is_letter_section else term.section
            )
            preceding_entry = entry if section == term.section else None
            return [
                _build_replacement_splice(
                    term, writer.render_changed_entry(entry, self._build_deprecation_values(entry, {}, name))
                ),
                insertion_point.build_insertion(
                    self.document.lines, self.glossary, name, section, render_copy, preceding_entry
                ),
            ]

        expected = {
            term.name: _build_expected_fields(term, {}) | _build_expected_deprecation(name),
            name: _build_expected_fields(term, values),
        }
        return self._apply_verified_edit(term.name, term.line, build_splices, [term], expected)

    def render_frequency(self, entry: Entry, frequency: int) -> str | None:
        """Return `frequency` in the notation of `entry`, or None if its field is not a count."""
        old_text = EntryWriter(self.document, self.glossary, EscapeMode.VERBATIM).get_field_source(
            entry, "frequency"
        )
        return format_frequency(old_text.strip(), frequency)

    def set_frequencies(self, frequencies: dict[Entry, str]) -> EditResult:
        """Write `frequencies`, which are results of `render_frequency`."""

        def build_splices(writer: EntryWriter) -> list[Splice]:
            return [
                _build_replacement_splice(
                    entry[0], writer.render_changed_entry(entry, {"frequency": frequency})
                )
                for entry, frequency in frequencies.items()
            ]

        terms = [term for term, _ in frequencies]
        expected = {
            term.name: _build_expected_fields(term, {}) | {"frequency": parse_frequency(frequency)}
            for (term, _), frequency in frequencies.items()
        }
        return self._apply_verified_edit(terms[0].name, terms[0].line, build_splices, terms, expected)

    def _add_initial_values(self, fields: tuple[str, ...], values: FieldValues) -> FieldValues:
        """Return `values` plus the initial date, frequency and status, for those that are in `fields`."""
        # term-keeper's convention starts at 1. A glossary that docurator created counts only real uses.
        frequency = "0" if SYNC_COMMENT.encode() in self.document.data else "1"
        initial_values = {"modified": get_today(), "frequency": frequency}
        if "status" in fields:
            initial_values["status"] = self._infer_active_status() or (
                "已确认" if self.glossary.is_chinese else "confirmed"
            )
        return _format_alias_field(values) | {
            field: value for field, value in initial_values.items() if field in fields
        }

    def _infer_active_status(self) -> str:
        """Return the most common status text among the active terms, or "" if there is none."""
        writer = EntryWriter(self.document, self.glossary, EscapeMode.VERBATIM)
        active_entries = [
            entry for entry in self.glossary.entries if entry[0].status == "active" and entry[0].name
        ]
        status_counts = Counter(
            filter(None, (writer.get_field_source(entry, "status") for entry in active_entries[-20:]))
        )
        return status_counts.most_common(1)[0][0] if status_counts else ""

    def _build_update_values(self, entry: Entry, values: FieldValues) -> FieldValues:
        """Return `values` plus the modification date. An approved change also confirms an unconfirmed
        term.
        """
        term, layout = entry
        initial_values = self._add_initial_values(layout.fields, values)
        excluded_fields = {"frequency", "status"} if term.status != "unconfirmed" else {"frequency"}
        return {field: value for field, value in initial_values.items() if field not in excluded_fields}

    def _build_deprecation_values(self, entry: Entry, values: FieldValues, replacement: str) -> FieldValues:
        is_chinese, fields, values = (
            self.glossary.is_chinese,
            entry[1].fields,
            self._build_update_values(entry, values),
        )
        bold_name = f"**{escape_name(replacement)}**"
        replacement_hint = f"改用 {bold_name}。" if is_chinese else f"Use {bold_name} instead."
        if "status" in fields:
            values["status"] = "已废弃" if is_chinese else "deprecated"
        if "status" in fields and "deprecated_meaning" in fields:
            return values | ({"deprecated_meaning": replacement_hint} if replacement else {})
        if replacement or "status" not in fields:
            values["deprecated"] = (
                replacement_hint if replacement else "不再使用。" if is_chinese else "No longer used."
            )
        return values

    def _apply_verified_edit(
        self,
        name: str,
        line: int,
        build_splices: Callable[[EntryWriter], list[Splice]],
        replaced_terms: list[Term],
        expected: dict[str, dict[str, object]],
    ) -> EditResult:
        """Return the result of the first escape mode that passes verification.

        `replaced_terms` must become `expected`, which is keyed by term name, and no other term may change.
        Raise UNSAFE_EDIT if no mode passes.
        """
        replaced_lines = {term.line for term in replaced_terms}
        unchanged_terms = Counter(
            _make_content_key(term) for term in self.glossary.terms if term.line not in replaced_lines
        )
        attempted_outputs = set()
        for escape_mode in EscapeMode:
            data = self.document.apply_splices(
                *build_splices(EntryWriter(self.document, self.glossary, escape_mode))
            )
            if data in attempted_outputs:
                continue
            attempted_outputs.add(data)
            try:
                new_glossary = parse_glossary_bytes(self.snapshot, self.path, data)
            except DocuratorError:
                continue
            unmatched_terms, changed_terms = unchanged_terms.copy(), []
            for term in new_glossary.terms:
                if unmatched_terms.get(content_key := _make_content_key(term)):
                    unmatched_terms[content_key] -= 1
                else:
                    changed_terms.append(term)
            names_match = sorted(term.name for term in changed_terms) == sorted(expected)
            if (
                names_match
                and not unmatched_terms.total()
                and all(_matches_expected_fields(term, expected[term.name]) for term in changed_terms)
            ):
                return data, new_glossary
        message = f"{name} cannot be written to {self.path} without being misparsed or changing another term."
        fix = f"Nothing was written. Edit {self.path} in your editor."
        raise DocuratorError("UNSAFE_EDIT", message, fix, path=self.path, line=max(line, 1))


def _build_replacement_splice(term: Term, lines: list[str]) -> Splice:
    return Splice(term.line - 1, term.end, lines)


def _strip_deprecation_markup(line: str, name: str) -> str:
    line = re.sub(
        r"~~(.+?)~~", lambda match: match[1] if name in extract_plain_text(match[1]) else match[0], line
    )
    return keywords.DEPRECATED_TAG.sub("", line, 1)


def _make_content_key(term: Term) -> tuple[object, ...]:
    """Return all fields of `term` except its line numbers."""
    return term[:4] + term[6:]


def _format_alias_field(values: FieldValues) -> FieldValues:
    return values | (
        {"aliases": format_name_list(values["aliases"].split("\n"))} if values.get("aliases") else {}
    )


def _build_expected_aliases(values: FieldValues) -> dict[str, object]:
    return {"aliases": [*filter(None, values["aliases"].split("\n"))]} if "aliases" in values else {}


def _build_expected_fields(term: Term, values: FieldValues) -> dict[str, object]:
    return {
        field: values.get(field, getattr(term, field)) for field in _PRESERVED_FIELDS
    } | _build_expected_aliases(values)


def _build_expected_deprecation(replacement: str) -> dict[str, object]:
    return {"status": "deprecated"} | ({"replaced_by": replacement} if replacement else {})


def _matches_expected_fields(term: Term, expected: dict[str, object]) -> bool:
    """Return whether `term` has the `expected` values. A list must be a subset of the field's values."""
    return all(
        set(value) <= set(getattr(term, field)) if isinstance(value, list) else value == getattr(term, field)
        for field, value in expected.items()
    )
