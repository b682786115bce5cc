"""Detect entries in unsupported formats, so that their file is not reported as empty or fully parsed."""

import re

from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Block, Document, walk_blocks
from docurator.store.markdown.inline import extract_plain_text

_HTML_ENTRY = re.compile(r"(?i)<(?:dt|td|li|summary|h[2-6])\b")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|$)")
_LABELLED_LINE = re.compile(r"([\w./-]{1,8}|[ -9;-~]{1,40}?)(?:: |：| [-–—=] )\s*\S")
_MAX_LABEL_WORDS = 3
# Labels that introduce a note about the file rather than an entry.
_METADATA_LABELS = re.compile(
    r"notes?|tip|warning|important|todo|rules?|format|template|examples?|usage|see(?: also)?|purpose|scope"
    r"|audience|project|version|status|owners?|authors?|maintainers?|date|created"
    r"|(?:last )?(?:updated|modified|reviewed|verified)"
    r"|注意?|说明|备注|格式|示?例|用途|目的|版本|状态|日期|作者|维护者?|最后更新|更新日期"
)


def _is_labelled(line: str) -> bool:
    match = _LABELLED_LINE.match(extract_plain_text(line[:300]))
    return bool(
        match
        and len(match[1].split()) <= _MAX_LABEL_WORDS
        and not _METADATA_LABELS.fullmatch(normalize_name(match[1]))
    )


def find_first_entry_candidate(blocks: list[Block]) -> int | None:
    """Return the 0-based index of the first line that resembles an entry, or None.

    Examples: `> **Cart**: …`, `Cart = …`, `<dt>`.
    """
    for block in walk_blocks(blocks):
        if block.kind == "html" and _HTML_ENTRY.search(_COMMENT.sub("", block.text)):
            return block.start
        if block.kind == "table" and any(sum(map(bool, row.cells)) > 1 for row in block.children[1:]):
            return block.start
        for line_index, line in enumerate(
            block.text.split("\n") if block.kind == "paragraph" else (), block.start
        ):
            if _is_labelled(line):
                return line_index
    return None


def find_unclosed_fence(document: Document) -> int | None:
    """Return the 0-based start line of an unclosed code fence that contains headings, or None."""
    for block in document.blocks[-1:]:
        is_closed = block.end - block.start > 1 and document.lines[block.end - 1].strip().startswith(
            block.marker
        )
        if block.kind == "fence" and not is_closed and re.search(r"(?m)^#{2,6} ", block.text):
            return block.start
    return None
