"""Build a `Decision` from a title and its fields, independently of the source format."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from docurator.store.core.dates import find_date
from docurator.store.core.entries import Decision, Diagnostic
from docurator.store.core.status import parse_status
from docurator.store.core.text import truncate_text
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_links, extract_plain_text
from docurator.store.sources.decisions.fields import PROSE_ROLES, Field, iter_text_lines, iter_value_lines
from docurator.store.sources.decisions.slugs import make_slug, split_decision_id
from docurator.store.sources.decisions.status_lines import select_status_line
from docurator.store.sources.decisions.titles import Title
from docurator.store.sources.doc_index import resolve_link
from docurator.store.workspace.file_kinds import classify_by_convention

FieldValues = dict[str, str]  # keyed by field role
MAX_REASON_LENGTH = 600
_REFERENCE_PATTERN = re.compile(
    r"(?<![A-Za-z\d.-])(?:(?i:adr|decision)[-\s#]*|#)?((?:[A-Z]{1,8}-?){0,2}\d{1,8}(?:[.-]\d+)*)"
)
_PLAIN_REFERENCE_PATTERN = re.compile(
    r"\[[^\[\]]*\]\([^()]*\)|“[^“”]*”|[\w./-]+\.md|[A-Z-]*\d+|(?i:\b(?:adr|decision|and)\b)"
)


class HeadingContext(NamedTuple):
    """The date and status that an entry inherits from its parent headings or parent bullet."""

    date_block: Block | None = None
    date: str = ""
    status: str = ""
    is_earlier_list: bool = False  # under a heading such as "Earlier decisions"


class DecisionSource(NamedTuple):
    """A decision with the source positions that a writer needs to edit it or use it as a template."""

    format: str  # record, heading, row or bullet
    decision: Decision
    title: Title
    title_line: int
    fields: list[Field]
    values: FieldValues
    context: HeadingContext = HeadingContext()
    table: Block | None = None

    @property
    def has_separate_heading(self) -> bool:
        """Whether the title is text below its own heading, such as a memory bank's `## Decision`."""
        return self.format == "bullet" and self.decision.line <= self.title_line

    @property
    def has_decision_fields(self) -> bool:
        """Whether the entry has a labelled decision, reason or status."""
        return bool({"decision", "why", "status"} & self.values.keys())


def _join_lines(lines: Iterable[tuple[int, int, str]]) -> str:
    return "\n".join(text for _, _, text in islice(lines, 40))


def extract_field_values(document: Document, fields: list[Field], start: int, end: int) -> FieldValues:
    """Return the first non-empty value of each role in `fields`.

    The key "prose" maps to the text of lines `start` to `end` that belongs to no role.
    """
    values: FieldValues = {}
    for field in fields:
        if field.role not in ("", "options", "other") and not values.get(field.role):
            values[field.role] = _join_lines(iter_value_lines(document, field))
    excluded_lines = {
        line
        for field in fields
        if field.role not in PROSE_ROLES
        for line in [
            field.line,
            *(line_index for line_index, _, _ in islice(iter_value_lines(document, field), 1)),
        ]
    }
    excluded_lines.update(
        line_index for f in fields if f.role in PROSE_ROLES[:3] for line_index in range(f.line, f.end)
    )
    values["prose"] = _join_lines(
        line for line in iter_text_lines(document, start, end) if line[0] not in excluded_lines
    )
    return values


def extract_references(text: str, path: str) -> tuple[str, ...]:
    """Return the decisions that `text` references, each as a path, an id or a slug.

    `cross_references` resolves them to ids.
    """
    text = re.sub(r"~~[^~]*~~", "", text[:2000].partition("\n")[0])
    if quoted_match := re.match(r"[^\[\d“]*“(.+?)”(?: \(|$)", text):
        return (make_slug(extract_plain_text(quoted_match[1])),)
    paths = [resolve_link(path, link.target) for link in extract_links(text.partition(") — ")[0] + ")")]
    if paths and all(target_path and target_path != path for target_path in paths):
        return tuple(paths)
    plain_text = re.split(r"\s[—–]\s|[(（;；]", extract_plain_text(text))[0]
    if file_name_match := re.search(r"(?<![\w./-])[\w./-]+\.md\b", plain_text):
        return (resolve_link(path, file_name_match[0]),)
    while (date_match := find_date(plain_text)) and not plain_text[: date_match.start].endswith("-"):
        plain_text = plain_text[: date_match.start] + plain_text[date_match.end :]
    return tuple(_REFERENCE_PATTERN.findall(plain_text))


def _resolve_status(title: Title, values: FieldValues, context: HeadingContext) -> tuple[str, str]:
    """Return the status and the source text that it was parsed from."""
    successor = values.get("successor", "")
    if (
        (status_match := parse_status(successor))
        and status_match.is_first_word
        and status_match.status == "deprecated"
    ):
        # Fragment has no deprecated status, so `superseded-by` stores it.
        return "deprecated", successor
    texts = (
        values.get("statement", ""),
        select_status_line(values.get("status", "")),
        title.get_span_text(title.status_span),
        values.get("notice", ""),
    )
    text, status_match = next(
        ((text, status_match) for text in texts if (status_match := parse_status(text))), ("", None)
    )
    status = (
        status_match.status
        if status_match
        else context.status or ("deprecated" if title.has_strikethrough else "active")
    )
    if re.search(r"[\d“]|\]\(", successor) and not re.search(
        "(?i)part|部分|nnn|xxx|n/a|none", successor[:40]
    ):
        return ("superseded", successor) if status != "rejected" else (status, text)
    return status, text


def _has_qualifier(supersedes_text: str) -> bool:
    """Return whether `supersedes_text` has words beside its references, such as "for Makefiles only"."""
    return bool(re.search(r"[^\W\d_]", _PLAIN_REFERENCE_PATTERN.sub("", supersedes_text[:2000])))


def find_first_date(text: str) -> str:
    date_match = find_date(re.sub(r"~~[^~]*~~|\[[^\[\]]*\]\([^()]*\)|“[^“”]*”", "", text[:400]))
    return date_match.day if date_match else ""


def build_decision(
    path: str, start: int, end: int, title: Title, values: FieldValues, context: HeadingContext
) -> Decision:
    """Return the decision on lines `start` to `end` (zero-based, `end` exclusive) of `path`."""
    name = title.text
    status, status_text = _resolve_status(title, values, context)
    is_ended = status in ("superseded", "deprecated")
    reasons = (
        extract_plain_text(values.get(role, "")[: MAX_REASON_LENGTH * 3])
        for role in ("why", "decision", "context", "prose")
    )
    why = next((text for text in reasons if text and make_slug(text, 999) != make_slug(name, 999)), "")
    successors = [
        name
        for text in (values.get("successor", ""), status_text, values.get("notice", ""))
        for name in extract_references(text, path)
        if status == "superseded"
    ]
    date_texts = (
        values.get("date", ""),
        title.get_span_text(title.date_span),
        context.date,
        "" if is_ended else status_text,
    )
    supersedes_text = values.get("supersedes") or "".join(re.split("(?i)supersedes", status_text)[1:2])
    return Decision(
        title.id or make_slug(name) or "decision",
        name,
        path,
        start + 1,
        end,
        status,
        (title.id if title.id[:1].isdigit() else split_decision_id(title.id)[1]),
        truncate_text(why, MAX_REASON_LENGTH),
        next(filter(None, map(find_first_date, date_texts)), ""),
        (find_first_date(status_text) or find_first_date(values.get("notice", ""))) if is_ended else "",
        extract_references(supersedes_text, path),
        successors[0] if successors else "",
        find_first_date(values.get("verified", "")),
        tuple(tag for part in re.split("[,，、\n]", values.get("tags", "")) if (tag := part.strip(" []`#"))),
        supersedes_in_part=_has_qualifier(supersedes_text),
    )


def attach_record_link(decision: Decision, document: Document, texts: list[str]) -> Decision:
    """Return `decision` with `board_path` set to the record that one of `texts` starts by linking to.

    The value is temporary: `cross_references` looks it up and clears it.
    """
    for text in texts:
        for link in extract_links(text, document.env)[:1] if text.lstrip("*_").startswith("[") else ():
            if (path := resolve_link(document.path, link.target)) != document.path and classify_by_convention(
                path
            ) == "record":
                return decision._replace(board_path=path)
    return decision


def list_date_diagnostics(entries: list[DecisionSource]) -> tuple[Diagnostic, ...]:
    """Return a diagnostic for the first invalid or ambiguous date. One per file is enough to fix all."""
    for entry in entries:
        for text in (
            entry.values.get("date", ""),
            entry.title.get_span_text(entry.title.date_span),
            entry.context.date,
        ):
            if (date_match := find_date(text[:80])) and date_match.error:
                return (
                    Diagnostic(entry.decision.path, entry.decision.line, "BAD_DATE", date_match.error + "."),
                )
    return ()


def trim_entry_end(document: Document, start: int, end: int) -> int:
    """Return `end` moved back past trailing blank lines and thematic breaks."""
    while end > start + 1 and re.fullmatch(r"\s*|---+\s*|\*\*\*+\s*|___+\s*", document.lines[end - 1]):
        end -= 1
    return end
