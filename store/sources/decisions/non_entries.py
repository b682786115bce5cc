"""Filter out log text that is not a decision, and report ambiguous headings."""

import re

from docurator.store.core.entries import Diagnostic
from docurator.store.markdown.document import Document
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.fields import map_leaf_blocks
from docurator.store.sources.decisions.label_parser import classify_label

# Typical non-decision sections of a report. A decision can have these titles, so they stay listed.
_REPORT_HEADING_PATTERN = re.compile(
    r"(?i)\W*(what (breaks|would break|I|we)\b.*\b(first|next|differently|more time)\b|findings\b"
    r"|(use of )?ai( tools?)? (usage|use|disclosure|assistance)\W*$|self.(report|assessment|review)\W*$"
    r"|known (issues|limitations|gaps|bugs)\b|(with|if (I|we) had) more time\b)"
)
_TAGGED_BULLET_PATTERN = re.compile(r"[-*+] [*`]*[\[【][^\]】]{2,24}[\]】][*`]*:? ")
_MIN_LABELLED_ENTRIES = 4


def _is_plain_heading(entry: DecisionSource) -> bool:
    return entry.format == "heading" and not (
        entry.title.has_entry_marker or entry.title.status_span or any(entry.context)
    )


def _is_empty_heading(document: Document, entry: DecisionSource) -> bool:
    return (
        _is_plain_heading(entry)
        and entry.decision.end <= map_leaf_blocks(document)[entry.title_line].block.end
    )


def remove_non_entries(document: Document, entries: list[DecisionSource]) -> list[DecisionSource]:
    """Return `entries` without the unmarked, unlabelled ones that are not decisions.

    These are outside the marked entries, at a higher heading level than most, or among open questions.
    """
    levels_by_line = {
        s.title_line: map_leaf_blocks(document)[s.title_line].block.level
        for s in entries
        if s.format == "heading"
    }
    entry_level = sorted(levels_by_line.values())[(len(levels_by_line) - 1) // 3] if levels_by_line else 0
    marked_lines = {
        s.title_line
        for s in entries
        if s.format == "row" or s.title.has_entry_marker or s.has_separate_heading or s.context.date_block
    }
    first_marked_line, last_marked_line = min(marked_lines, default=0), max(marked_lines, default=0)

    def is_non_entry(entry: DecisionSource) -> bool:
        if entry.title_line in marked_lines or entry.has_decision_fields:
            return False
        if levels_by_line.get(entry.title_line, entry_level) < entry_level:
            return True
        is_between_entries = (
            entry.format == "heading"
            and first_marked_line < entry.title_line < last_marked_line
            and not is_numbered_log
        )
        return entry.context.status == "proposed" or (
            len(marked_lines) * 2 >= len(entries) and not is_between_entries
        )

    is_numbered_log = sum(entry.title.has_labelled_id for entry in entries) * 2 > len(entries)
    return [entry for entry in entries if not is_non_entry(entry)]


def _make_diagnostic(entry: DecisionSource, message: str) -> Diagnostic:
    return Diagnostic(entry.decision.path, entry.decision.line, "NOT_UNDERSTOOD", message)


def filter_ambiguous_entries(
    document: Document, entries: list[DecisionSource]
) -> tuple[list[DecisionSource], list[Diagnostic]]:
    """Return the entries to list and at most one diagnostic.

    If there are several plain headings and all are empty, remove them. Otherwise mark each entry that may
    not be a decision as uncertain, and report the first.
    """
    empty_entries = [entry for entry in entries if _is_empty_heading(document, entry)]
    if len(empty_entries) == sum(map(_is_plain_heading, entries)) > 1:
        message = (
            f"{len(empty_entries)} headings of {document.path} have no text, and are not listed as decisions."
        )
        remaining_entries = [entry for entry in entries if not _is_plain_heading(entry)]
        return remaining_entries, [
            _make_diagnostic(
                empty_entries[0], f"{message} Give each decision its reason or a `Status:` line."
            )
        ]
    labelled_count = sum(entry.has_decision_fields for entry in entries)
    is_labelled_log = labelled_count >= max(_MIN_LABELLED_ENTRIES, len(entries) * 0.8)
    doubts = [_find_doubt(document, entry, is_labelled_log) for entry in entries]
    diagnostics = [
        _make_diagnostic(
            entry,
            (
                f'"{entry.decision.title}" is listed as a decision, but {doubt}. If it is one, give it '
                "a `Status:` line."
            ),
        )
        for entry, doubt in zip(entries, doubts, strict=True)
        if doubt
    ]
    return [
        entry._replace(decision=entry.decision._replace(is_uncertain=True)) if doubt else entry
        for entry, doubt in zip(entries, doubts, strict=True)
    ], diagnostics[:1]


def _find_doubt(document: Document, entry: DecisionSource, is_labelled_log: bool) -> str:
    """Return why `entry` may not be a decision, or "". `is_labelled_log` means that most entries have
    fields.
    """
    if entry.format != "heading" or entry.title.has_labelled_id or entry.has_decision_fields:
        return ""
    if entry.title.date_span:
        lines = document.lines[entry.title_line + 1 : entry.decision.end]
        has_tagged_bullets = sum(bool(_TAGGED_BULLET_PATTERN.match(line)) for line in lines) > 1
        return "may be a day's work with several" * has_tagged_bullets
    if _is_empty_heading(document, entry):
        return "has no text"
    title = entry.decision.title
    is_outlier = is_labelled_log and _is_plain_heading(entry) and not entry.fields
    is_other_topic = _REPORT_HEADING_PATTERN.match(title) or classify_label(title) in ("other", "options")
    return "may be about something else" * bool(is_outlier or is_other_topic)
