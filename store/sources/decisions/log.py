"""Read a single-file decision log: its entries, and diagnostics for the text that is part of none."""

from functools import lru_cache

from docurator.store.core.entries import Diagnostic
from docurator.store.markdown.document import Document
from docurator.store.sources.decisions import deduplication, non_entries, scopes
from docurator.store.sources.decisions.entry import (
    DecisionSource,
    list_date_diagnostics,
)
from docurator.store.sources.decisions.log_parser import LogParser
from docurator.store.sources.doc_index import list_index_entries
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.unparsed_entries import find_first_entry_candidate, find_unclosed_fence

_MAX_INTRODUCTION_LINES = 12


@lru_cache(maxsize=2)
def _parse_log(document: Document) -> tuple[list[DecisionSource], int, list[Diagnostic]]:
    """Return the entries, the skipped line count and the diagnostics of `document`.

    The result is cached because planning parses each file version several times. Do not mutate it.
    """
    parser = LogParser(document)
    entries = non_entries.remove_non_entries(
        document, deduplication.merge_split_entries(document, parser.entries)
    )
    entries, ambiguity_diagnostics = non_entries.filter_ambiguous_entries(
        document, deduplication.remove_summary_entries(entries)
    )
    message = "This table of decisions was not read. Name one of its columns `Decision`."
    ambiguity_diagnostics += [
        Diagnostic(document.path, line + 1, "NOT_UNDERSTOOD", message) for line in parser.unread_table_lines
    ]
    return scopes.convert_scopes_to_tags(entries), parser.skipped_line_count, ambiguity_diagnostics


def locate_entries(document: Document) -> list[DecisionSource]:
    return _parse_log(document)[0]


def read_document(document: Document) -> ParseResult:
    """Parse `document`. The format is "log", or "index" if the file only links to other files."""
    entries, skipped_line_count, ambiguity_diagnostics = _parse_log(document)
    if (fence_line := find_unclosed_fence(document)) is not None:
        message = "This code block is never closed, so the headings below it were not read. Close it."
        ambiguity_diagnostics = [Diagnostic(document.path, fence_line + 1, "NOT_UNDERSTOOD", message)]
    if not entries and not ambiguity_diagnostics and list_index_entries(document):
        return ParseResult(format="index")
    entry_lines = {
        line_index for entry in entries for line_index in range(entry.decision.line - 1, entry.decision.end)
    }
    blocks = (block for block in document.blocks if block.kind not in ("heading", "html", "rule"))
    content_lines = [
        line_index
        for block in blocks
        for line_index in range(block.start, block.end)
        if document.lines[line_index].strip()
    ]
    unparsed_lines = [line_index for line_index in content_lines if line_index not in entry_lines]
    diagnostics = list_date_diagnostics(entries)
    first_unparsed_line = (
        None
        if entries
        else find_first_entry_candidate(
            [b for b in document.blocks if not skipped_line_count or b.kind == "html"]
        )
    )
    if first_unparsed_line is not None or len(unparsed_lines) - skipped_line_count > max(
        _MAX_INTRODUCTION_LINES, len(content_lines) // 2
    ):
        path = document.path
        summary = (
            f"{len(unparsed_lines)} lines of {path} are part of no decision"
            if entries
            else f"{path} yields no decision"
        )
        message = f"{summary}. Give each a heading, a table row or a dated bullet."
        diagnostics += (
            Diagnostic(
                path,
                (unparsed_lines[0] if first_unparsed_line is None else first_unparsed_line) + 1,
                "NOT_UNDERSTOOD",
                message,
            ),
        )
    return ParseResult(
        tuple(entry.decision for entry in entries), (*diagnostics, *ambiguity_diagnostics), "log"
    )
