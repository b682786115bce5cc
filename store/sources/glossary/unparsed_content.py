"""Report the parts of a glossary that were not read as terms, or were read doubtfully."""

import re

from docurator.store.core.entries import Diagnostic
from docurator.store.markdown.document import Document
from docurator.store.sources.glossary import keywords
from docurator.store.sources.glossary.formats import (
    is_separator,
)
from docurator.store.sources.glossary.outline import (
    GlossarySection,
    GroupedCandidate,
)
from docurator.store.sources.unparsed_entries import find_first_entry_candidate

# in characters: a file with more text and no term is reported as unparsed, not empty
_MAX_INTRO_LENGTH = 600
_MAX_UNPARSED_LENGTH = 1500
_CHECKBOX = re.compile(r"\s*[-*+] \[[ xX]\] ")
_LINK_ITEM = re.compile(r"\s*[-*+] \[[^\]]*\]\([^)]*\)\s*")
_EMPHASIZED = re.compile(r"(?<=\w )[*_](\w[\w -]{0,30}?)[*_](?![\w*])")
_FORMAT_HINT = (
    "Give each term a heading, a table row, or a paragraph or bullet that starts with its name in bold."
)


def _is_chapter(lines: list[str], section: GlossarySection) -> bool:
    """Return whether `section` looks like an article chapter instead of a definition.

    A chapter starts with numbered steps, links or a wide table, has checkboxes, or emphasizes new words.
    """
    if section.has_definition or not section.blocks:
        return False
    first_block = section.blocks[0]
    has_chapter_opening = first_block.marker == "." or (
        first_block.kind == "table" and len(first_block.children[0].cells) > 2
    )
    has_chapter_opening = has_chapter_opening or all(
        _LINK_ITEM.fullmatch(line) for line in lines[first_block.start : first_block.end] if line
    )
    emphasized_words = {
        word
        for block in section.blocks
        if block.kind == "paragraph"
        for word in _EMPHASIZED.findall(block.text)
    }
    return (
        has_chapter_opening
        or len(emphasized_words) > 2
        or any(_CHECKBOX.match(lines[block.start]) for block in section.blocks)
    )


def find_chapters(
    lines: list[str], sections: list[GlossarySection], selected: list[GroupedCandidate]
) -> list[GlossarySection]:
    """Return the term sections that look like chapters, if they are most of `selected`."""
    chapters = [section for section in sections if section.is_term and _is_chapter(lines, section)]
    return chapters if len(chapters) > 1 and len(chapters) * 2 > len(selected) else []


def detect_unparsed_content(
    document: Document,
    sections: list[GlossarySection],
    selected: list[GroupedCandidate],
    title: GlossarySection | None,
) -> list[Diagnostic]:
    path, lines = document.path, document.lines
    if not sections:
        message = f'{path} has no terms: it has no section named "Language" or "Glossary".'
        return [Diagnostic(path, 1, "NOT_A_GLOSSARY", message)]
    parsed_lines = {
        line_index for candidate, _ in selected for line_index in range(candidate.start, candidate.end)
    }
    unparsed_lines = [
        (line_index, block.kind)
        for section in sections
        if not selected
        or not (section.excludes_terms or keywords.AMBIGUOUS_TITLES.fullmatch(section.normalized_title))
        for block in section.blocks
        if not is_separator(block)
        for line_index in range(block.start, block.end)
        if line_index not in parsed_lines
    ]
    unparsed_length = sum(len(lines[line_index]) for line_index, _ in unparsed_lines)
    if not selected and unparsed_lines:
        first_entry_line = find_first_entry_candidate(
            [block for section in sections for block in section.blocks]
        )
        if (
            first_entry_line is not None
            or unparsed_length > _MAX_INTRO_LENGTH
            or any(kind not in ("paragraph", "quote") for _, kind in unparsed_lines)
        ):
            line = (unparsed_lines[0][0] if first_entry_line is None else first_entry_line) + 1
            return [
                Diagnostic(path, line, "NOT_UNDERSTOOD", f"No term was recognised in {path}. {_FORMAT_HINT}")
            ]
    if chapters := find_chapters(lines, sections, selected):
        message = f"The headings of {path} were read as terms, but most open a chapter, not a definition."
        return [
            Diagnostic(path, chapters[0].blocks[0].start + 1, "NOT_UNDERSTOOD", f"{message} {_FORMAT_HINT}")
        ]
    if unparsed_length > _MAX_UNPARSED_LENGTH and unparsed_length > sum(
        len(lines[line_index]) for line_index in parsed_lines
    ):
        intro_end = title.blocks[-1].end if title and title.blocks else 0
        line = (
            next(
                (line_index for line_index, _ in unparsed_lines if line_index >= intro_end),
                unparsed_lines[0][0],
            )
            + 1
        )
        return [
            Diagnostic(path, line, "NOT_UNDERSTOOD", f"Most of {path} was not read as terms. {_FORMAT_HINT}")
        ]
    return []
