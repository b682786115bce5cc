"""Deduplicate decisions that appear twice in one log."""

from collections import defaultdict

from docurator.store.core.similarity import extract_keywords
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.source import find_text_column
from docurator.store.sources.decisions import bullets
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.outline import starts_with_timestamp
from docurator.store.sources.decisions.slugs import make_slug

_STEM_LENGTH = 5


def _has_common_keyword(first_text: str, second_text: str) -> bool:
    first_stems, second_stems = (
        {word[:_STEM_LENGTH] for word in extract_keywords(text[:600])} for text in (first_text, second_text)
    )
    return first_text == second_text or not first_stems.isdisjoint(second_stems)


def _is_decision_line(entry: DecisionSource) -> bool:
    """Return whether `entry` is a `Decision:` line without a date or an id."""
    return (
        entry.format == "bullet"
        and entry.title.has_decision_label
        and not (entry.title.date_span or entry.title.id)
    )


def _is_summary_line(
    document: Document,
    entry: DecisionSource,
    next_entry: DecisionSource,
    following_entries: list[DecisionSource],
) -> bool:
    """Return whether `entry` is a dated line without a reason that introduces `next_entry`.

    `next_entry` must directly follow it, and be its only `Decision:` line or a `## Decision` section with a
    common keyword.
    """
    is_bare_dated_line = (
        entry.format == "bullet"
        and entry.title.date_span
        and not (entry.has_separate_heading or entry.decision.why)
    )
    if not is_bare_dated_line or next_entry.title.date_span:
        return False
    if not next_entry.has_separate_heading:
        is_only_decision = _is_decision_line(next_entry) and not any(
            map(_is_decision_line, following_entries)
        )
        return (
            is_only_decision
            and next_entry.title_line == entry.decision.end
            and not find_text_column(document.lines[entry.title_line])
        )
    separator_lines = document.lines[entry.decision.end : next_entry.decision.line - 1]
    return not any(map(str.strip, separator_lines)) and _has_common_keyword(
        entry.decision.title, next_entry.decision.title
    )


def _is_subsection(entry: DecisionSource) -> bool:
    return entry.format == "heading" and not (
        entry.title.has_entry_marker or entry.has_decision_fields or entry.decision.date
    )


def merge_split_entries(document: Document, entries: list[DecisionSource]) -> list[DecisionSource]:
    """Merge each dated line with the decision that it introduces, keeping the line's title and date.

    A following heading without a number, date or labels becomes a subsection of the merged entry.
    """
    merged_entries: list[DecisionSource] = []
    merged_line = -1
    entries = sorted(entries, key=lambda entry: entry.title_line)
    for index, entry in enumerate(entries):
        if merged_entries and _is_summary_line(
            document, merged_entries[-1], entry, entries[index + 1 : index + 2]
        ):
            merged_line = merged_entries[-1].title_line
            entry_start = bullets.parse_entry_start(
                document, merged_line, Block("paragraph", merged_line, merged_line + 1)
            )
            merged_entries[-1] = bullets.parse_entry(
                document, entry_start, merged_line, entry.decision.end, merged_entries[-1].context
            )
        elif (
            merged_entries
            and merged_entries[-1].title_line == merged_line
            and any(f.level for f in merged_entries[-1].fields)
            and _is_subsection(entry)
        ):
            merged_entries[-1] = merged_entries[-1]._replace(
                decision=merged_entries[-1].decision._replace(end=entry.decision.end)
            )
        else:
            merged_entries.append(entry)
    return merged_entries


def _find_duplicate_lines(
    heading_entries: list[DecisionSource], other_entries: list[DecisionSource]
) -> set[int]:
    """Return the title lines of `other_entries` that duplicate one of `heading_entries`.

    A table and the headings can both count from 1 independently, so an equal bare number is a duplicate only
    if at least half of the titles match.
    """
    entries_by_id = {entry.decision.id: entry for entry in heading_entries}
    title_slugs = {make_slug(entry.decision.title) for entry in heading_entries}
    duplicate_lines = {
        s.title_line
        for s in other_entries
        if not title_slugs.isdisjoint((s.decision.id, make_slug(s.decision.title)))
    }
    pairs_by_table: dict[Block | None, list[tuple[DecisionSource, DecisionSource]]] = defaultdict(list)
    for entry in other_entries:
        if heading_entry := entries_by_id.get(entry.decision.id) or entries_by_id.get(
            make_slug(entry.decision.title)
        ):
            pairs_by_table[entry.table].append((entry, heading_entry))
    for table, pairs in pairs_by_table.items():
        similar_count = sum(
            _has_common_keyword(entry.decision.title, heading_entry.decision.title)
            for entry, heading_entry in pairs
        )
        is_summary = not table or similar_count * 2 >= len(pairs)
        duplicate_lines.update(
            entry.title_line
            for entry, heading_entry in pairs
            if is_summary or heading_entry.title.has_labelled_id
        )
    return duplicate_lines


def remove_summary_entries(entries: list[DecisionSource]) -> list[DecisionSource]:
    """Return `entries` without rows and bullets that duplicate a heading entry.

    If heading entries are the majority, a row or bullet also needs a number, a date or its own heading.
    """
    heading_entries = [entry for entry in entries if entry.format == "heading"]
    other_entries = [entry for entry in entries if entry.format != "heading"]
    duplicate_lines = _find_duplicate_lines(heading_entries, other_entries)
    other_entries = [entry for entry in other_entries if entry.title_line not in duplicate_lines]
    if len(heading_entries) > len(other_entries):
        other_entries = [
            entry
            for entry in other_entries
            if entry.decision.number
            or entry.context.is_earlier_list
            or starts_with_timestamp(entry.title.source)
            or (
                entry.decision.date
                and (entry.format == "row" or entry.title_line > heading_entries[0].title_line)
            )
            or entry.has_separate_heading
        ]
    return sorted(heading_entries + other_entries, key=lambda entry: entry.title_line)
