"""Locate a document's verification dates, under any of the common labels."""

import re
from typing import NamedTuple

from docurator.store.core.dates import find_date
from docurator.store.core.entries import Diagnostic
lazy from docurator.store.markdown.document import Document

_VERBS = "verified|reviewed|validated|checked|tested|audited"
_NOUNS = "verification|review|validation|audit"
_CJK = "验证|驗證|核实|核对|校验|复核|检查|検証|確認"
_KEYWORDS = ("verif", "review", "validat", "checked", "tested", "audit", *_CJK.split("|"))
_FRONT_MATTER_KEY = (
    rf"(?:date)?(?:last)?(?:{_VERBS})(?:at|on|date|against|asof)?|last(?:{_NOUNS}|verify)(?:date|at|on)?"
    rf"|(?:verification|validation)date|(?:最后|最後|最近|上次|最終)?(?:{_CJK})(?:日期|时间|于|日)?"
)
_LABEL = (
    # "Last verified" matches anywhere; a bare "Verified" only at the start of a line, cell or comment.
    rf"(?i)(?:(?<![a-z])last[ _-]?(?:{_VERBS}|{_NOUNS})(?:[ _-](?:at|on|date))?(?![a-z])"
    rf"|(?:^|[|·•]|<!--)[\W_]{{0,12}}(?:(?:date )?verified(?:[ _-](?:at|on|date))?|verification date)"
    r"(?![a-z])"
    rf"|(?:最后|最後|最近|上次|最終)(?:{_CJK})(?:日期|时间|于|日)?|(?:验证|驗證|検証)(?:日期|时间|于|日))"
)
_LABEL_SEPARATOR = r"(?i)[\W_]*(?:(?:on|as of|in)\b[\W_]*|(?:against|with|for|by)\b[^|]*)?"
_WHOLE_TEXT_SUBJECT = (
    r"(?i)\b(?:th(?:is|ese) \w+|document|file|page|guide|skill|section)(?: was| were)?[\W_]*$"
)
_MAX_VALUE_LENGTH = 80


class DateSpan(NamedTuple):
    """The position of a verification date: columns `start` to `end` of the 1-based `line`.

    `day` is "" if the value does not identify a single day. `text` is the source text of the label and value.
    """

    day: str
    line: int
    start: int
    end: int
    text: str
    in_front_matter: bool = False
    problem: str = ""


def find_date_spans(document: Document) -> list[DateSpan]:
    """Return the front matter spans, "verified" before its synonyms, then the body spans in order."""
    return _find_front_matter_spans(document) + _find_body_spans(document)


def has_verification_keyword(text: str) -> bool:
    """Return whether `text` may contain a verification date. This prefilter avoids parsing most documents."""
    return any(map(text.lower().__contains__, _KEYWORDS))


def select_primary_span(spans: list[DateSpan]) -> DateSpan | None:
    """Return the first span that has a `day`, else the first span, else None."""
    return next((span for span in spans if span.day), spans[0] if spans else None)


def get_verification_date(spans: list[DateSpan]) -> str:
    return next((span.day for span in spans if span.day), "")


def list_date_diagnostics(path: str, spans: list[DateSpan]) -> list[Diagnostic]:
    return [
        Diagnostic(path, span.line, "BAD_DATE", f"The verified date cannot be parsed: {span.problem}.")
        for span in spans
        if span.problem
    ]


def _find_front_matter_spans(document: Document) -> list[DateSpan]:
    spans = []
    for key, field in sorted(
        document.front_matter.fields.items(), key=lambda item: "verif" not in item[0].lower()
    ):
        normalized_key = re.sub(
            r"[\W_]", "", re.sub(r"\.(?:date|at|on)$", "", key).rpartition(".")[2].lower()
        )
        if not re.fullmatch(_FRONT_MATTER_KEY, normalized_key):
            continue
        for line_index in range(field.line, field.end):
            line = document.lines[line_index]
            key_column = max(line.find(key.rpartition(".")[2]), 0) if line_index == field.line else 0
            if date := find_date(line[key_column:]):
                start, end = key_column + date.start, key_column + date.end
                spans.append(
                    DateSpan(date.day, line_index + 1, start, end, line[key_column:end], True, date.error)
                )
                break
        else:
            line = document.lines[field.line]
            if normalized_key.startswith("last") and field.value and (start := line.rfind(field.value)) >= 0:
                is_never = field.value.lower() in ("never", "null", "none", "~")
                reason = "" if is_never else f'"{field.value}" is not a date; write it as YYYY-MM-DD'
                spans.append(DateSpan("", field.line + 1, start, start + len(field.value), "", True, reason))
    return spans


def _is_inline_remark(line: str, label: re.Match[str]) -> bool:
    """Return whether `label` dates only the statement before it, as in "Port ids (last verified ...)"."""
    prefix = re.split(r"[|·•]", line[: label.start()])[-1]
    if line.startswith("#") or "<!--" in prefix or not label[0].lower().startswith("last"):
        return False
    if re.search(_WHOLE_TEXT_SUBJECT, prefix[-_MAX_VALUE_LENGTH:]) or find_date(prefix[-_MAX_VALUE_LENGTH:]):
        return False
    is_clause = label[0].islower() or prefix.rstrip("*_ ").endswith("(")
    return is_clause and len(re.findall(r"[^\W\d_]{2,}", prefix)) > 1


def _find_body_spans(document: Document) -> list[DateSpan]:
    lines, spans = document.lines, []
    for line_index in (
        range(document.front_matter.end, len(lines)) if has_verification_keyword(document.get_text()) else ()
    ):
        label = re.search(_LABEL, lines[line_index]) if has_verification_keyword(lines[line_index]) else None
        if not label or _is_inline_remark(lines[line_index], label):
            continue
        value_line_index, column = line_index, label.end()
        if lines[line_index].startswith("#") and not any(map(str.isalnum, lines[line_index][column:])):
            following_indexes = range(line_index + 1, min(line_index + 3, len(lines)))
            value_line_index, column = (
                next(
                    (
                        value_line_index
                        for value_line_index in following_indexes
                        if lines[value_line_index].strip()
                    ),
                    line_index,
                ),
                0,
            )
        value_text = lines[value_line_index][column : column + _MAX_VALUE_LENGTH].replace("_", " ")
        date = find_date(value_text)
        is_quoted = lines[line_index].count("`", 0, label.end()) % 2
        if date and not is_quoted and re.fullmatch(_LABEL_SEPARATOR, value_text[: date.start]):
            start, end = column + date.start, column + date.end
            text = lines[value_line_index][label.start() if value_line_index == line_index else 0 : end]
            spans.append(DateSpan(date.day, value_line_index + 1, start, end, text, False, date.error))
    code_lines = document.find_code_lines() if spans else set()
    return [span for span in spans if span.line - 1 not in code_lines]
