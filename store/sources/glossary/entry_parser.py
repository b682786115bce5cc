"""Parse entry lines into terms. Results are cached, so only edited entries are parsed again."""

import re
from functools import lru_cache

from docurator.store.core.dates import find_date
from docurator.store.core.entries import Diagnostic, Term
from docurator.store.sources.glossary import Layout
from docurator.store.sources.glossary.body import extract_body_lines, parse_body_parts
from docurator.store.sources.glossary.field_parser import apply_head_markup, build_term, decode_fields
from docurator.store.sources.glossary.formats import TermCandidate, span_entries, tables

# the list has the code and message of each error
_ParsedEntry = tuple[Term, Layout, list[tuple[str, str]]]


@lru_cache(maxsize=4)
def _get_entry_cache(path: str) -> dict[tuple[str, Layout, str, str], _ParsedEntry]:
    return {}


def parse_entries(
    path: str, lines: list[str], candidates: list[tuple[TermCandidate, str]]
) -> tuple[list[tuple[Term, Layout]], list[Diagnostic]]:
    """Return the entries and diagnostics for `candidates`, which are (candidate, section title) pairs."""
    entry_cache, current_entries = _get_entry_cache(path), {}
    entries, diagnostics = [], []
    for candidate, section in candidates:
        entry_lines = lines[candidate.start : candidate.end]
        key = (candidate.name, candidate.layout, section, "\n".join(entry_lines))
        term, layout, errors = entry_cache.get(key) or _parse_entry(path, entry_lines, candidate, section)
        if term.line != candidate.start + 1:
            term = term._replace(line=candidate.start + 1, end=candidate.end)
        current_entries[key] = (term, layout, errors)
        entries.append((term, layout))
        diagnostics += [Diagnostic(path, term.line, *error) for error in errors]
    entry_cache.clear()
    entry_cache.update(current_entries)
    return entries, diagnostics


def _parse_entry(path: str, lines: list[str], candidate: TermCandidate, section: str) -> _ParsedEntry:
    layout, errors = candidate.layout, []
    if layout.format == "table":
        fields = tables.parse_row_fields(lines[0], layout) if candidate.name else {}
    elif layout.format in span_entries.FORMATS:
        fields = span_entries.parse_fields(lines, candidate.name, layout)
    else:
        parts = parse_body_parts(extract_body_lines(lines, layout), layout.body_offset > 0)
        fields = {part.field: part.text for part in reversed(parts) if part.field not in ("", "text")}
        layout = layout._replace(fields=tuple(fields))
    fields = decode_fields(fields)
    if fields.get("status"):
        layout = layout._replace(has_status=True)
    term = build_term(candidate.name, fields, path, candidate.start, candidate.end, section)
    if (head := _extract_head(lines[0], candidate)) and re.search(r"[~(（\[]", head):
        term = apply_head_markup(term, head, fields)
    if not term.modified and (date := find_date(fields.get("modified", ""))):
        errors.append(("BAD_DATE", f"{term.name}: {date.error}."))
    if layout.format == "table" and any(tables.parse_cells(lines[0])[len(layout.columns) :]):
        message = f"The row of {term.name} has more cells than its table. Write a | in a cell as \\|."
        errors.append(("EXTRA_CELLS", message))
    return term, layout, errors


def _extract_head(line: str, candidate: TermCandidate) -> str:
    """Return the source of the entry's name, including any markup between the name and the body."""
    if candidate.layout.format in span_entries.FORMATS:
        return candidate.name
    if candidate.layout.columns:
        return (
            tables.parse_row_fields(line, candidate.layout).get("name", "")
            if "~~" in line
            else candidate.name
        )
    return line if candidate.layout.body_offset else line[: candidate.layout.body_column]
