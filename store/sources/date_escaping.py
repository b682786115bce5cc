"""Wrap invalid and future dates of proposed text in code spans, so they are not parsed as metadata."""

import re

from docurator.store.core.dates import (
    DateMatch,
    find_date,
    find_invalid_dates,
    is_future,
    parse_labelled_date,
)
lazy from docurator.store.markdown.document import parse_document
lazy from docurator.store.markdown.source import find_text_column
lazy from docurator.store.sources.verification_dates import find_date_spans


def escape_dates(text: str, base: str = "") -> tuple[str, list[str]]:
    """Return the escaped `text` and the reason for each escaped date. Dates in `base` are unchanged."""
    if not find_date(text):
        return text, []
    document = parse_document("proposed.md", f"\n{text}".encode())  # the blank line disables front matter
    code_lines = document.find_code_lines()
    verification_dates = {
        span.line - 1: DateMatch(span.day, span.end - len(span.text), span.end, span.problem)
        for span in find_date_spans(document)
    }
    lines, reasons = document.lines[1:], []
    for line_index, line in enumerate(lines):
        offset, parts = 0, []
        for date in (
            () if line_index + 1 in code_lines else _find_dates(line, verification_dates.get(line_index + 1))
        ):
            reason = date.error or f"{date.day} is in the future" * is_future(date.day)
            date_text = line[date.start : date.end]
            if reason and date.start >= offset and date_text not in base:
                parts += [line[offset : date.start], f"`{re.sub('[*`]', '', date_text)}`"]
                offset = date.end
                reasons.append(reason)
        lines[line_index] = "".join(parts) + line[offset:]
    return "\n".join(lines) if reasons else text, reasons


def _find_dates(line: str, verification_date: DateMatch | None) -> list[DateMatch]:
    """Return the labelled dates and the unlabelled impossible dates in `line`, sorted by column.

    The span of a labelled date includes its label.
    """
    start = find_text_column(line)
    dates = [verification_date] if verification_date and verification_date.start >= 0 else []
    if labelled_match := parse_labelled_date(line[start:]):
        dates.append(labelled_match[1]._replace(start=start, end=start + labelled_match[1].end))
    dates = [_include_delimiters(line, date) for date in dates]
    dates += [date for date, is_quoted in find_invalid_dates(line) if not is_quoted]
    return sorted(dates, key=lambda date: date.start)


def _include_delimiters(line: str, date: DateMatch) -> DateMatch:
    """Extend the span of `date` over adjacent delimiters, so that no bold or code span is split."""
    start = len(line[: date.start].rstrip("*"))
    return date._replace(start=start, end=len(line) - len(line[date.end :].lstrip("*`")))
