"""Parse one-file-per-decision formats: adr-tools, MADR, log4brains, Fragment and plain directories."""

import re

from docurator.store.core.entries import Diagnostic
from docurator.store.core.status import find_statuses
from docurator.store.markdown.document import Document
from docurator.store.sources.decisions import log
from docurator.store.sources.decisions.entry import (
    DecisionSource,
    FieldValues,
    HeadingContext,
    build_decision,
    extract_field_values,
    list_date_diagnostics,
)
from docurator.store.sources.decisions.fields import parse_line_fields, scan_fields
from docurator.store.sources.decisions.label_parser import classify_label
from docurator.store.sources.decisions.slugs import (
    get_record_stem,
    is_auxiliary_page,
    is_template,
    parse_file_name,
)
from docurator.store.sources.decisions.titles import Title, split_title
from docurator.store.sources.parse_result import ParseResult
from docurator.store.workspace.file_kinds import classify_by_convention

_GENERIC_TITLE_PATTERN = re.compile(r"(?i)((architect\w+ )?decision record( \(adr\))?|adr)?")


def _find_title(document: Document, number: str) -> tuple[Title, int]:
    """Return the first heading and its line index, or an empty title and -1 if it is a field heading."""
    for block in document.blocks:
        # The closing line of front matter that lacks its opening line makes the fields a heading.
        if block.kind == "heading" and not (block.start == 0 and block.end > 2 and ": " in block.text):
            if block.level > 1 and classify_label(block.text):
                break
            return split_title(block.text, number), block.start
    return split_title(""), -1


def _parse_metadata_block(document: Document) -> FieldValues:
    """Return the title, status and date in a code block that opens the record, as in a PEP's header."""
    first_blocks = [block for block in document.blocks[:2] if block.kind != "heading"][:1]
    values = {
        field.role: line[field.column : field.stop].strip(" \"'")
        for block in first_blocks
        if block.kind in ("fence", "code")
        for line in block.text.split("\n")[:20]
        for field in parse_line_fields(line)
        if field.role in ("title", "status", "date")
    }
    return values if "title" in values else {}


def locate_entries(document: Document) -> list[DecisionSource]:
    """Return a list with the record in `document`, or [] if the file is empty."""
    file_name = parse_file_name(get_record_stem(document.path).rpartition("/")[2])
    title, title_line = _find_title(document, file_name.number)
    start, end = max(title_line + 1, document.front_matter.end), len(document.lines)
    fields = scan_fields(document, document.front_matter.end, max(title_line, 0)) + scan_fields(
        document, start, end
    )
    values = extract_field_values(document, fields, start, end)
    values |= {
        classify_label(key): field.value for key, field in document.front_matter.fields.items() if field.value
    }
    values = _parse_metadata_block(document) | values
    effective_title = title
    if _GENERIC_TITLE_PATTERN.fullmatch(title.text):
        subtitles = [field.label for field in fields[:1] if field.level and not field.role]
        words = re.sub("[-_]+", " ", file_name.words) if any(values.values()) else ""
        title_candidates = (
            values.get("title", "").partition("\n")[0],
            *subtitles,
            words[:1].upper() + words[1:],
        )
        effective_title = split_title(next(filter(None, title_candidates), ""), file_name.number)
    if not effective_title.text:
        return []
    values["date"] = values.get("date") or file_name.date.replace("_", "-")
    effective_title = effective_title._replace(id=file_name.number or effective_title.id or title.id)
    decision = build_decision(document.path, 0, end, effective_title, values, HeadingContext())
    decision = decision._replace(series=file_name.series)
    return [DecisionSource("record", decision, title, title_line, fields, values)]


def _is_unfilled_template(entry: DecisionSource) -> bool:
    """Return whether `entry` is a template that is not named as one.

    Its title is a placeholder, or its status still lists the options.
    """
    status = entry.values.get("status", "").partition("\n")[0]
    lists_status_options = len(find_statuses(status)) > 2 and re.search("[|/]", status)
    placeholder = re.fullmatch(r"(?i)[\[{<]?(short )?title( of .*|,.*)?[\]}>]?|\{.*\}", entry.decision.title)
    return bool(placeholder or lists_status_options) and not entry.decision.number.strip("0")


def has_record_file_name(path: str) -> bool:
    return not (
        is_template(path)
        or is_auxiliary_page(path)
        or classify_by_convention(path.rpartition("/")[2]) == "decision_log"
    )


def read_document(document: Document) -> ParseResult:
    """Parse a file in a records directory.

    The format is "record"; "note" if only the directory marks it as a decision; or the log reader's format if
    the file is a log.
    """
    path = document.path
    if is_template(path):
        return ParseResult()
    file_name = parse_file_name(get_record_stem(path).rpartition("/")[2])
    if not file_name.number.strip("0"):
        entries = log.locate_entries(document)
        marked_entries = [
            s
            for s in entries
            if s.format == "heading" and s.fields and (s.title.has_labelled_id or s.title.date_span)
        ]
        if len(marked_entries) > 1 or classify_by_convention(path.rpartition("/")[2]) == "decision_log":
            return log.read_document(document)
    if is_auxiliary_page(path):
        return ParseResult()
    entry = next(iter(locate_entries(document)), None)
    if entry is None:
        message = f"No decision was found in {path}. Give it a title, as a heading."
        return ParseResult(diagnostics=(Diagnostic(path, 1, "NOT_UNDERSTOOD", message),))
    if _is_unfilled_template(entry):
        return ParseResult()
    has_record_metadata = (
        file_name.date or entry.decision.number or {"status", "decision"} & entry.values.keys()
    )
    front_matter = document.front_matter
    front_matter_diagnostics = (
        Diagnostic(path, front_matter.error_line, "FRONT_MATTER", f"In {path}, {front_matter.error}."),
    )
    diagnostics = list_date_diagnostics([entry]) + (
        front_matter_diagnostics if front_matter.error and not front_matter.fields else ()
    )
    return ParseResult(
        (entry.decision,), diagnostics, "record" if has_record_metadata else "note", entry.decision.verified
    )
