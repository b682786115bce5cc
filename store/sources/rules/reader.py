"""Split an instruction file into sections at its main headings."""

import re
from collections import Counter

from docurator.store.core.entries import Diagnostic, Rule
from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.verification_dates import (
    find_date_spans,
    get_verification_date,
    list_date_diagnostics,
)

INSTRUCTION_FILENAME = re.compile(r"(?i)(?:agents|claude|gemini|agent[-_]protocol)\.md")
_MAX_POINTER_WORDS = 80


def get_section_level(document: Document) -> int:
    """Return the heading level of the sections: 2 if used below the title or by default, else the highest
    there.
    """
    levels = [block.level for block in document.blocks if block.kind == "heading"]
    section_levels = levels[1:] if levels[:1] == [1] else levels
    return 2 if 2 in section_levels else min(section_levels, default=2)


def read_document(document: Document) -> ParseResult:
    """Parse `document` into rules.

    A section without a verification date inherits the date in the front matter or preamble.
    """
    path, level = document.path, get_section_level(document)
    sections: list[list[Block]] = []
    for block in document.blocks:
        if not sections or (block.kind == "heading" and block.level <= level):
            sections.append([])
        sections[-1].append(block)
    date_spans = find_date_spans(document)
    first_section_start = next(
        (blocks[0].start for blocks in sections if blocks[0].level == level), len(document.lines)
    )
    file_date = get_verification_date([span for span in date_spans if span.line <= first_section_start])
    date_by_line = {span.line: span.day for span in date_spans if span.day}
    rules: list[Rule] = []
    slug_counts: Counter[str] = Counter()
    for section in sections:
        if all(block.kind in ("heading", "rule") or _is_comment(block) for block in section):
            continue
        start, end = section[0].start, section[-1].end
        title = (
            extract_plain_text(section[0].text) if section[0].kind == "heading" else ""
        ) or path.rpartition("/")[2]
        slug = "-".join(re.findall(r"\w+", normalize_name(title))) or "section"
        slug_counts[slug] += 1
        rule_id = f"rule:{path}#{slug}" + (f"~{slug_counts[slug]}" if slug_counts[slug] > 1 else "")
        section_date = next(
            (date_by_line[line] for line in range(start + 1, end + 1) if line in date_by_line), ""
        )
        size = len(document.get_text(start, end).encode())
        rules.append(Rule(rule_id, title, path, start + 1, end, section_date or file_date, size))
    diagnostics = list_date_diagnostics(path, date_spans)
    if document.front_matter.error and not document.front_matter.end:
        diagnostics.append(
            Diagnostic(path, 1, "BAD_FRONT_MATTER", f"In this file {document.front_matter.error}.")
        )
    return ParseResult(
        tuple(rules),
        tuple(diagnostics),
        "pointer" if _is_pointer_file(document, rules) else "rules",
        file_date,
    )


def _is_comment(block: Block) -> bool:
    return (
        block.kind == "html"
        and block.text.lstrip().startswith("<!--")
        and block.text.rstrip().endswith("-->")
    )


def _is_pointer_file(document: Document, rules: list[Rule]) -> bool:
    """Return whether `document` is short and refers to another instruction file."""
    text, filename = document.get_text(document.front_matter.end), document.path.rpartition("/")[2].lower()
    referenced_filenames = {name.lower() for name in INSTRUCTION_FILENAME.findall(text)} - {filename}
    return (
        bool(referenced_filenames)
        and len(rules) <= 2
        and len(re.findall(r"[A-Za-z]+|\w\w?", text)) <= _MAX_POINTER_WORDS
    )
