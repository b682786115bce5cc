"""Elements shared by boards, plans and lessons: sections, checkboxes and dated lines."""

import re
from typing import NamedTuple

from docurator.store.core.dates import DateMatch, find_date
from docurator.store.core.entries import Diagnostic
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_plain_text

CHECKBOX = re.compile(r"[\[［]([ xX✓✔\u3000\xa0])[\]］](?![(\[])")


class OutlineSection(NamedTuple):
    """A level-2 section on the 0-based lines `start` to `end`. `blocks` excludes the heading."""

    title: str
    start: int
    end: int
    blocks: list[Block]


def split_sections(document: Document) -> list[OutlineSection]:
    """Split `document` at level-2 headings. The first section is the preamble, titled "" and possibly empty.

    If the document has `##` headings, a setext heading is treated as text followed by a thematic break and
    starts no section. The heading of a `SectionView` starts one.
    """
    headings = [block for block in document.blocks if block.level == 2]
    starts = {
        block.start for block in [heading for heading in headings if heading.marker == "##"] or headings
    } | {document.section_line}
    groups: list[tuple[str, int, list[Block]]] = [("", document.front_matter.end, [])]
    for block in document.blocks:
        if block.start in starts:
            groups.append((extract_plain_text(block.text), block.start, []))
        else:
            groups[-1][2].append(block)
    sections = []
    ends = [start for _, start, _ in groups[1:]] + [len(document.lines)]
    for (title, start, blocks), end in zip(groups, ends, strict=True):
        while blocks and blocks[-1].kind == "rule":
            end = blocks.pop().start
        while end > start and not document.lines[end - 1].strip():
            end -= 1
        sections.append(OutlineSection(title, start, end, blocks))
    return sections


def get_title(document: Document) -> str:
    heading = next((extract_plain_text(block.text) for block in document.blocks if block.level == 1), "")
    return document.front_matter.get("title") or heading or get_stem(document.path)


def get_stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def get_item_text(item: Block) -> str:
    """Return the first paragraph of the list item `item`, excluding nested items."""
    first_block = item.children[0] if item.children else item
    return "" if first_block.kind in ("list", "html") else first_block.leading_text


def match_checkbox(block: Block) -> re.Match[str] | None:
    """Match the checkbox at the start of a list item, or one that fills a cell of a table row."""
    if block.kind == "row":
        return next(filter(None, map(CHECKBOX.fullmatch, block.cells)), None)
    is_text = block.kind == "item" and block.children and block.children[0].kind not in ("code", "fence")
    return CHECKBOX.match(get_item_text(block)) if is_text else None


def find_leading_date(text: str) -> DateMatch | None:
    """Return the date at the start of `text`, ignoring leading brackets, emphasis and symbols."""
    date = find_date(text[:60])
    return date if date and not any(char.isalnum() for char in text[: date.start]) else None


def list_front_matter_diagnostics(document: Document) -> tuple[Diagnostic, ...]:
    front_matter = document.front_matter
    message = f"In {document.path}, {front_matter.error}."
    return (
        (Diagnostic(document.path, front_matter.error_line, "BAD_FRONT_MATTER", message),)
        if front_matter.error
        else ()
    )


def get_verification_date(document: Document) -> str:
    date = find_date(document.front_matter.get("last-verified", "last_verified"))
    return date.day if date else ""
