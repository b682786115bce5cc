"""Merge a board, index, rules file or single-file decision log by section, item, row and decision."""

import re
from collections import Counter
from collections.abc import Iterator

from docurator.store.core.text import collapse_whitespace, normalize_name
from docurator.store.markdown.document import Block, Document
from docurator.store.merging.outline import LEAF_LEVEL, Span, build_outline, list_heading_spans
from docurator.store.merging.text_merge import TextMerger, UnsupportedMergeError, Versions
from docurator.store.merging.tree_merge import TreeMerger, render_outline
from docurator.store.sources.board.log_entries import TIME_PATTERN, find_log
from docurator.store.sources.decisions import log
from docurator.store.sources.decisions.next_number_line import NEXT_NUMBER_PATTERN
from docurator.store.sources.doc_index import list_index_entries
from docurator.store.sources.snapshot import parse_valid_document

_ITEM_LEVEL = 7
_ITEM_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")


def _iter_item_spans(document: Document, blocks: list[Block], level: int = _ITEM_LEVEL) -> Iterator[Span]:
    """Yield the table rows and list items. An item's key omits its number and checkbox."""
    for block in blocks:
        for row in block.children[1:] if block.kind == "table" else ():
            key = "|".join(map(collapse_whitespace, row.cells))
            yield Span(row.start, row.end, "row", key, key)
        for item in block.children if block.kind == "list" else ():
            sublists = [child for child in item.children[1:][-1:] if child.kind == "list"]
            end = item.children[-2].end if sublists else item.end
            key = collapse_whitespace(_ITEM_MARKER.sub("", document.get_text(item.start, end), count=1))
            yield Span(item.start, end, "item", key, key, level)
            yield from _iter_item_spans(document, sublists, level + 1)


def _list_board_spans(document: Document) -> list[Span]:
    spans = {
        span.start: span
        for span in (*list_heading_spans(document), *_iter_item_spans(document, document.blocks))
    }
    board_log = find_log(document)
    for entry in board_log.entries if board_log else ():
        text = document.get_text(entry.start, entry.end)
        timestamp = " ".join([entry.day, *re.findall(TIME_PATTERN, entry.text[:40])[:1]])
        span = spans.get(entry.start, Span(entry.start, entry.end, "", text))
        spans[entry.start] = span._replace(kind="log", sort_key=timestamp)
    return list(spans.values())


def _list_index_spans(document: Document) -> list[Span]:
    """Identify an entry by the file that it links to, so that two descriptions of one file conflict."""
    paths = {entry.block.start: entry.path for entry in list_index_entries(document)}
    return list_heading_spans(document) + [
        span._replace(key=path, sort_key=path) if (path := paths.get(span.start)) else span
        for span in _iter_item_spans(document, document.blocks)
    ]


def _list_rule_spans(document: Document) -> list[Span]:
    """Make each section and bullet an unsorted entry. Numbered steps are text, as their order matters."""
    sections = [span._replace(kind="section") for span in list_heading_spans(document)]
    items = [
        span
        for span in _iter_item_spans(document, document.blocks)
        if not document.lines[span.start].lstrip()[:1].isdigit()
    ]
    return [span._replace(sort_key="") for span in (*sections, *items)]


def _list_decision_spans(document: Document) -> list[Span]:
    """Identify a decision by its number or, without one, by its title."""
    levels = {heading.start: heading.level for heading in list_heading_spans(document)}
    return [
        Span(
            decision.line - 1,
            decision.end,
            "decision",
            decision.id if decision.number else normalize_name(decision.title),
            decision.number or decision.date,
            levels.get(decision.line - 1, LEAF_LEVEL),
        )
        for decision in (source.decision for source in log.locate_entries(document))
    ]


def _align_next_numbers(texts: Versions[str]) -> Versions[str]:
    """Give a "Next number" line that both sides advanced the higher value in every version."""
    matches = [NEXT_NUMBER_PATTERN.findall(text) for text in texts]
    if any(len(found) != 1 for found in matches):
        return texts
    numbers = Versions(*(found[0][1] for found in matches))
    if not numbers.has_two_changes():
        return texts
    highest_number = max(numbers[1:], key=int)
    return Versions(*(NEXT_NUMBER_PATTERN.sub(rf"\g<1>{highest_number}", text) for text in texts))


def merge_lists(path: str, kind: str, texts: Versions[str], newline: str, text_merger: TextMerger) -> str:
    """Merge the file `path`. A `kind` other than "board", "rules" and "decision_log" is an index."""

    def list_spans(document: Document) -> list[Span]:
        if kind == "board":
            return _list_board_spans(document)
        if kind == "rules":
            return _list_rule_spans(document)
        return (_list_decision_spans(document) if kind == "decision_log" else []) + _list_index_spans(
            document
        )

    def merge_decision(key: str, decision_texts: Versions[str]) -> str:
        if decision_texts.base:
            return text_merger.merge_texts(decision_texts)
        return text_merger.mark_conflict(key.removeprefix("decision "), decision_texts)

    documents = [parse_valid_document(path, text.encode()) for text in _align_next_numbers(texts)]
    roots = Versions(*(build_outline(document, list_spans(document)) for document in documents))
    board_log = find_log(documents[1]) if kind == "board" else None
    merger = TreeMerger(text_merger, merge_decision, not board_log or board_log.newest_first)
    text = render_outline(merger.merge_outlines(roots), roots, newline)
    if kind == "decision_log" and not text_merger.has_conflict:
        _verify_decisions([*documents, parse_valid_document(path, text.encode())])
    return text


def _verify_decisions(documents: list[Document]) -> None:
    """Raise `UnsupportedMergeError` unless the last of `documents` has the decisions that the sides keep."""
    base, ours, theirs, merged = (
        Counter(span.key for span in _list_decision_spans(document)) for document in documents
    )
    for key in base | ours | theirs | merged:
        counts = Versions(base[key], ours[key], theirs[key])
        if not counts.has_two_changes() and merged[key] != counts.select_changed():
            raise UnsupportedMergeError(f"the decision {key!r} is lost or repeated in the merged file")
