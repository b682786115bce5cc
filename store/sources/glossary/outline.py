"""Build a glossary's section tree and classify each heading as a term or a group of terms."""

import re
from collections import Counter
from typing import Self

from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Block
from docurator.store.markdown.sections import Section, build_section_tree
from docurator.store.sources.glossary import keywords
from docurator.store.sources.glossary.formats import (
    TermCandidate,
    definition_lists,
    extract_name,
    is_separator,
    prefixed_paragraphs,
    tables,
)
from docurator.store.sources.glossary.formats.headings import NUMBER_PREFIX

_DEFINITION_LABEL = re.compile(r"(?i)[\s*+_-]*(?:definition|定义)[*_]*\s*[:：]")
_VERSUS = re.compile(r" (?:vs\.?|versus) ")
_MIN_EMPTY_HEADINGS = 5
_BOLD_LINE = re.compile(r"(?:[-*+] )?\*\*[^*]+\*\*[:：]?\s*")


class GlossarySection(Section):
    """A section that is a term, a group of terms, or neither."""

    def __init__(self, heading: Block | None = None, parent: Self | None = None) -> None:
        super().__init__(heading, parent)
        self.title = extract_name(heading.text) if heading else ""
        self.normalized_title = keywords.normalize_title(self.title)
        # whether it is in, or is, a section such as "References"
        self.excludes_terms: bool = parent is not None and (
            parent.excludes_terms
            or bool(
                keywords.NON_TERM_TITLES.fullmatch(self.normalized_title)
                and "index" not in self.normalized_title
            )
        )
        self.candidates: list[TermCandidate] = []  # its entries, if it is classified as a group
        self.has_definition = False  # a labelled definition line always makes the section a term
        self.is_term = False


def build_sections(lines: list[str], blocks: list[Block]) -> list[GlossarySection]:
    """Return the sections of `blocks` in file order, starting with the root.

    A subheading that recurs, such as "Example", or that names a field remains a block of its parent.
    """
    heading_counts = Counter(block.text for block in blocks if block.kind == "heading")

    def create_section(index: int, current_section: GlossarySection) -> GlossarySection | None:
        block = blocks[index]
        is_body_block = (
            1 < current_section.level < block.level
            and (heading_counts[block.text] > 2 or keywords.resolve_field_name(block.text) == "definition")
            and not keywords.GLOSSARY_TITLE.search(block.text.lower())
        )
        return None if is_body_block else GlossarySection(block, current_section.find_parent(block.level))

    sections = build_section_tree(GlossarySection(), blocks, create_section)
    for section in sections[1:]:
        body_lines = lines[section.blocks[0].start : section.blocks[-1].end] if section.blocks else []
        section.has_definition = sum(1 for line in body_lines if _DEFINITION_LABEL.match(line)) == 1
        section.has_definition &= not (
            body_lines and _BOLD_LINE.fullmatch(body_lines[0]) and not _DEFINITION_LABEL.match(body_lines[0])
        )
    _assign_candidates(lines, [section for section in sections if not section.has_definition])
    return sections


def _assign_candidates(lines: list[str], sections: list[GlossarySection]) -> None:
    name_counts = Counter(
        name for section in sections for name in prefixed_paragraphs.list_prefix_names(lines, section.blocks)
    )
    # In a long glossary, a name that is defined in three contexts is still a term, not a label.
    label_threshold = min(max(3, len(name_counts) // 6), 6)
    labels = {
        name
        for name, count in name_counts.items()
        if count >= (2 if keywords.resolve_field_name(name) else label_threshold)
    }
    for section in sections:
        blocks = section.blocks
        paragraph_entries = prefixed_paragraphs.find_paragraph_candidates(lines, blocks, labels)
        covered_lines = {
            index
            for entry in paragraph_entries
            if entry.is_confident
            for index in range(entry.start, entry.end)
        }
        other_entries: list[TermCandidate] = []
        for index, block in enumerate(blocks):
            if block.kind == "table":
                other_entries += tables.find_candidates(lines, block, blocks[index + 1 :])
            elif block.kind == "deflist":
                other_entries += definition_lists.find_candidates(lines, block)
            elif block.kind == "list":
                other_entries += prefixed_paragraphs.find_bullet_candidates(lines, block, labels)
        nested_entries = [entry for entry in other_entries if entry.start in covered_lines]
        has_few_paragraphs = sum(entry.is_confident for entry in paragraph_entries) < 3 and len(
            nested_entries
        ) > 2 * len(paragraph_entries)
        if has_few_paragraphs and all(entry.is_confident for entry in nested_entries):
            paragraph_entries, covered_lines = (
                [],
                set(),
            )  # the paragraph introduces the entries and is not their parent
        other_entries = [entry for entry in other_entries if entry.start not in covered_lines]
        if other_entries:
            paragraph_entries = [entry for entry in paragraph_entries if entry.is_confident]
        section.candidates = sorted(paragraph_entries + other_entries, key=lambda entry: entry.start)


def _is_group(lines: list[str], section: GlossarySection) -> bool:
    """Return whether the candidates of `section` make up most of its text."""
    if not section.candidates or any(
        keywords.resolve_field_name(entry.name) == "definition" for entry in section.candidates[:3]
    ):
        return False
    first_block = next(block for block in section.blocks if not is_separator(block))
    if (
        first_block.end <= section.candidates[0].start
        and sum(entry.is_confident for entry in section.candidates) < 2
    ):
        return section.candidates[0].name == "" or section.candidates[0].layout.format == "table"
    entries_length = sum(len(line) for entry in section.candidates for line in lines[entry.start : entry.end])
    has_enough_entries = len(section.candidates) > 1 or section.candidates[0].is_confident
    return has_enough_entries and entries_length * 2 >= sum(
        map(len, lines[first_block.start : section.blocks[-1].end])
    )


def _is_single_bold_paragraph(section: GlossarySection) -> bool:
    """Return whether the only candidate of `section` is a paragraph that starts in bold.

    An example is "**Application programming interface**: …" under the heading "API". If most sections match,
    their headings are the terms.
    """
    layout = section.candidates[0].layout
    uses_context_format = layout.body_offset == 1 and ":" in layout.name_suffix
    is_letter_heading = keywords.LETTER_HEADING.fullmatch(section.normalized_title)
    return (
        len(section.candidates) == 1
        and layout.format == "paragraph"
        and not (uses_context_format or is_letter_heading)
    )


def _is_unambiguous_group(section: GlossarySection) -> bool:
    """Return whether `section` is a group even if its siblings are terms, such as a list of acronyms."""
    confident_entries = [entry for entry in section.candidates if entry.is_confident]
    starts_with_entry = bool(confident_entries) and confident_entries[0].start < section.blocks[0].end
    return len(confident_entries) > 2 and (
        starts_with_entry or bool(keywords.GLOSSARY_TITLE.search(section.normalized_title))
    )


def _is_comparison(lines: list[str], section: GlossarySection) -> bool:
    """Return whether `section` compares names, as in "Cart vs Basket".

    Its text must have each name in bold, in a code span or in a table cell.
    """
    operands = _VERSUS.split(normalize_name(section.title[:200]))
    if len(set(operands)) < 2 or not section.blocks:
        return False
    text = normalize_name(" ".join(lines[section.blocks[0].start : section.blocks[-1].end]))
    return all(re.search(rf"(?:\*\*|`|\| ?){re.escape(operand)}(?: ?[*`|(:])", text) for operand in operands)


def _find_letter_dividers(sections: list[GlossarySection]) -> set[GlossarySection]:
    """Return the sections of an A-Z index.

    A heading such as "R" or "I/O" can be a term if it has only text and most headings of its level are words.
    """
    letter_sections = [
        section for section in sections if keywords.LETTER_HEADING.fullmatch(section.normalized_title)
    ]
    letter_counts, section_counts = (
        Counter(section.level for section in letter_sections),
        Counter(section.level for section in sections),
    )
    return {
        section
        for section in letter_sections
        if section.children
        or section.candidates
        or not section.blocks
        or letter_counts[section.level] * 2 > section_counts[section.level]
    }


def _mark_empty_headings(sections: list[GlossarySection]) -> None:
    """Mark leaf sections as terms if many headings, or several low-level ones, have no text.

    Such headings are terms without a definition yet, whereas a few empty top-level headings are an outline.
    """
    leaf_sections = [section for section in sections if not section.children]
    empty_sections = [section for section in leaf_sections if not section.blocks]
    if len(empty_sections) >= _MIN_EMPTY_HEADINGS or sum(section.level > 3 for section in empty_sections) > 1:
        for section in leaf_sections:
            section.is_term = True


def mark_term_sections(
    lines: list[str], sections: list[GlossarySection], title: GlossarySection | None
) -> None:
    """Set `is_term` on the headings of each level that has more definitions than groups."""
    dividers = _find_letter_dividers(sections)
    eligible_sections = [
        section
        for section in sections[1:]
        if section is not title
        and section not in dividers
        and not keywords.NON_TERM_TITLES.fullmatch(section.normalized_title)
        and not section.excludes_terms
        and not _is_comparison(lines, section)
    ]
    for end_index in (0, -1):
        while eligible_sections and keywords.AMBIGUOUS_TITLES.fullmatch(
            eligible_sections[end_index].normalized_title
        ):
            eligible_sections.pop(end_index)
    groups = {section for section in sections if _is_group(lines, section)}
    single_entry_groups = {section for section in groups if _is_single_bold_paragraph(section)}
    if len(single_entry_groups) > max(2, 2 * len(groups - single_entry_groups)):
        groups -= single_entry_groups
    grouped_entry_count = sum(len(section.candidates) for section in groups if not section.excludes_terms)
    for level in sorted({section.level for section in eligible_sections}):
        level_sections = [
            section
            for section in eligible_sections
            if section.level == level
            and not any(ancestor.is_term for ancestor in section.list_self_and_ancestors())
        ]
        term_score = sum(
            bool(section.blocks) and section not in groups and not section.children
            for section in level_sections
        )
        group_score = sum(
            len(section.children) / (2 if section.blocks else 1) or section in groups
            for section in level_sections
        )
        if term_score > group_score and (
            term_score * 2 >= grouped_entry_count or (term_score > 7 and term_score > 2 * group_score)
        ):
            for section in level_sections:
                is_parent = len(section.children) > (2 if section.blocks else 0)
                section.is_term = not is_parent and not _is_unambiguous_group(section)
    if not any(section.candidates or section.is_term for section in sections):
        _mark_empty_headings(eligible_sections)
    for section in sections:
        section.is_term |= section.has_definition and section is not title
    term_sections = [section for section in sections if section.is_term]
    if sum(bool(NUMBER_PREFIX.match(section.title)) for section in term_sections) * 2 > len(term_sections):
        for section in term_sections:
            if section.level and NUMBER_PREFIX.match(section.heading.text.lstrip("*")):
                section.title = NUMBER_PREFIX.sub("", section.title, 1)


GroupedCandidate = tuple[TermCandidate, GlossarySection]  # a candidate and the section that contains it
