"""Parse the board's "do not ask again" section, which has one bullet or row per decision."""

import re

from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.board.reader import list_linked_paths
from docurator.store.sources.board.section_types import classify_heading
from docurator.store.sources.decisions import bullets, rows
from docurator.store.sources.decisions.entry import DecisionSource, HeadingContext, find_first_date
from docurator.store.sources.decisions.slugs import make_slug
from docurator.store.sources.parse_result import ParseResult

_REFERENCE_PATTERN = re.compile(r"\b(?:(?i:adr|decisions?)[-/ ]|(?=DE?C?-))((?:DE?C?-)?\d{1,6})\b(?!-\d)")


def find_section_blocks(document: Document) -> list[Block]:
    """Return the heading and blocks of the section, without thematic breaks, or [] if it is absent."""
    blocks: list[Block] = []
    for block in document.blocks:
        if blocks and 0 < block.level <= blocks[0].level:
            break
        if blocks or (block.level > 1 and classify_heading(extract_plain_text(block.text)) == "settled"):
            blocks.append(block)
    return [block for block in blocks if block.kind != "rule"]


def locate_entries(document: Document) -> list[DecisionSource]:
    entries = []
    for block in find_section_blocks(document):
        if block.kind == "table":
            entries += rows.locate_entries(document, block, HeadingContext())
        for item in block.children if block.kind == "list" else ():
            for entry_start in bullets.find_first_entry_start(document, [item]):
                entries.append(
                    bullets.parse_entry(document, entry_start, item.start, item.end, HeadingContext())
                )
    return entries


def read_document(document: Document) -> ParseResult:
    """Parse the decisions on the board.

    `board_path` and `number` are the path and id that an entry references, until `cross_references` resolves
    them.
    """
    decisions = []
    for entry in locate_entries(document):
        decision = entry.decision
        text = document.get_text(decision.line - 1, decision.end)
        # a superseded entry references its successor
        text = "" if decision.superseded_by else text
        linked_paths = [path for path in list_linked_paths(document, text) if path.endswith(".md")]
        reference_match = _REFERENCE_PATTERN.search(text)
        title = re.split(r"(?<=[a-z)]{2})\.\s+(?=[A-Z])|。", decision.title)[0].rstrip(".")
        title = decision.title.rstrip(".。") if entry.title.source.endswith("**") else title
        decisions.append(
            decision._replace(
                id=make_slug(title) or decision.id,
                title=title,
                why=decision.why or decision.title[len(title) :].lstrip(".。 "),
                date=decision.date or find_first_date(entry.values.get("title_suffix", "")),
                number=entry.title.id or (reference_match[1] if reference_match else ""),
                board_path=linked_paths[-1] if linked_paths else "",
            )
        )
    return ParseResult(tuple(decisions), format="settled" if find_section_blocks(document) else "")
