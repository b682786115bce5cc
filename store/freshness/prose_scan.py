"""Read the prose of a document, in which it may mention terms and decisions, and its verification dates."""

from typing import Any, NamedTuple

from docurator.store.claims.extraction.cues import MASK
from docurator.store.claims.extraction.prose import mask_text
from docurator.store.markdown.document import Document, walk_blocks
from docurator.store.sources.verification_dates import DateSpan, find_date_spans

_MAX_BLOCK_CHARACTERS = 20_000


class ProseScan(NamedTuple):
    """`prose` has `(line, text)` for each paragraph, heading and table row, without code or comments."""

    prose: tuple[tuple[int, str], ...] = ()
    date_spans: tuple[DateSpan, ...] = ()
    status: str = ""


def serialize_scan(scan: ProseScan) -> tuple[Any, ...]:
    return (scan.prose, [*map(tuple, scan.date_spans)], scan.status)


def deserialize_scan(row: tuple[Any, ...]) -> ProseScan:
    return ProseScan(row[0], tuple(map(DateSpan._make, row[1])), row[2])


def scan_document(document: Document) -> ProseScan:
    prose = tuple(
        (block.start + 1, mask_text(text[:_MAX_BLOCK_CHARACTERS]).replace(MASK, " "))
        for block in walk_blocks(document.blocks)
        if block.kind in ("paragraph", "heading", "dt", "row")
        and (text := block.text or " | ".join(block.cells))
    )
    return ProseScan(prose, tuple(find_date_spans(document)), document.front_matter.get("status").lower())
