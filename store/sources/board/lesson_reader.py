"""Parse a lesson file's title and rule."""

import re

from docurator.store.core.entries import Lesson
from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Document, walk_blocks
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.board import outline
from docurator.store.sources.parse_result import ParseResult

_RULE_HEADING = r"\b(?:rules?|lessons?|takeaways?|prevention)\b|规则|教训"


def read_document(document: Document) -> ParseResult:
    stem = outline.get_stem(document.path)
    if re.fullmatch(r"[\d_ -]*template", stem.lower()):
        return ParseResult(format="template")
    rule_sections = (
        section
        for section in outline.split_sections(document)
        if re.search(_RULE_HEADING, normalize_name(section.title))
    )
    paragraphs = (
        block
        for section in rule_sections
        for block in walk_blocks(section.blocks)
        if block.kind == "paragraph"
    )
    tags = (tag.strip() for tag in document.front_matter.get("tags").split(","))
    lesson = Lesson(
        document.front_matter.get("id") or f"lesson-{stem}",
        outline.get_title(document),
        document.path,
        1,
        max(len(document.lines), 1),
        next((extract_plain_text(block.text) for block in paragraphs), ""),
        tuple(filter(None, tags)),
    )
    return ParseResult(
        (lesson,),
        outline.list_front_matter_diagnostics(document),
        "lesson",
        outline.get_verification_date(document),
    )
