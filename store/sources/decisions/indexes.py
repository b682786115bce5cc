"""Update record indexes: list a new record, or change the status of a listed one."""

import posixpath
import re
from urllib.parse import unquote

from docurator.store.core.entries import Decision
from docurator.store.core.status import format_status_like, parse_status
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.source import Splice
from docurator.store.markdown.tables import render_changed_row
from docurator.store.sources import doc_index
from docurator.store.sources.decisions import list_decisions, log_writer, rows
from docurator.store.sources.decisions.entry import DecisionSource, HeadingContext
from docurator.store.sources.decisions.entry_template import NewDecision
from docurator.store.sources.decisions.fields import map_leaf_blocks
from docurator.store.sources.decisions.label_parser import classify_label, detect_language
from docurator.store.sources.decisions.parse_results import parse_logs
from docurator.store.sources.decisions.plan_builder import PlanBuilder
from docurator.store.sources.decisions.record import has_record_file_name
from docurator.store.sources.decisions.slugs import get_record_stem
from docurator.store.sources.decisions.status_transition import StatusTransition, format_status_phrase
from docurator.store.sources.decisions.titles import format_date_like, format_title_like, split_title
from docurator.store.sources.snapshot import ProjectSnapshot

_LAST_WORD_PATTERN = re.compile(r"[-—–:：;；(（\[][\s`*_]{0,4}([^\W\d]{1,20})[`*_\s)）\]]{0,6}$")


def list_index_paths(snapshot: ProjectSnapshot, directory: str) -> list[str]:
    """Return the files that can list the records in `directory`.

    These are the indexes in it and in its ancestors, the decision logs and the project index.
    """
    index_paths = [
        path
        for path in snapshot.list_paths("record")
        if path.lower().endswith(("readme.md", "index.md", "toc.md", "log.md", "decisions.md"))
        and (directory + "/").startswith(posixpath.dirname(path) + "/")
        and not has_record_file_name(path)
    ]
    return index_paths + snapshot.list_paths("decision_log", "index")


def contains_decisions(snapshot: ProjectSnapshot, path: str) -> bool:
    return path in snapshot.memoize(
        "decision files", lambda: {decision.path for decision in list_decisions(snapshot)}
    )


def _make_detail_formatter(new_decision: NewDecision) -> doc_index.CellResolver:
    def format_detail(header: str, sample: str) -> str | None:
        role, status_match, title = classify_label(header), parse_status(sample), split_title(sample)
        if role == "status" or (
            status_match
            and status_match.is_first_word
            and (status_match.is_only_word or status_match.status == "superseded")
        ):
            return format_status_like(sample, "active", detect_language([header], ""))
        if role == "date" or (title.date_span and not title.text):
            return format_date_like(sample, new_decision.date)
        if title.id and not title.text and role in ("number", ""):
            return format_title_like(title, "", new_decision.id, new_decision.date)
        return {"number": new_decision.id, "supersedes": "—", "successor": "—", "tags": "—"}.get(role)

    return format_detail


def _list_linked_entries(builder: PlanBuilder, path: str, required_text: str) -> list[doc_index.IndexEntry]:
    """Return the linked entries of the index at `path`, or [] if it does not contain `required_text`.

    The text check keeps an unrelated invalid file from blocking the change. In a log that has its own
    decisions, a bullet with a link is part of a decision and is skipped.
    """
    if required_text not in unquote(builder.snapshot.read_text(path)):
        return []
    is_log = contains_decisions(builder.snapshot, path)
    entries = doc_index.list_index_entries(builder.get_document(path))
    return [e for e in entries if not is_log or any(cell.startswith("[") for cell in e.block.cells)]


def _list_unlinked_entries(builder: PlanBuilder, path: str, directory: str) -> list[DecisionSource]:
    """Return the rows of an index at `path` that is a table of numbers and titles without links.

    Such an index is either in `directory` or at the path of a decision log.
    """
    snapshot = builder.snapshot
    parse_result = parse_logs(snapshot).get(path)
    if contains_decisions(snapshot, path) or not (
        posixpath.dirname(path) == directory or (parse_result and parse_result.entries)
    ):
        return []
    index_document = builder.get_document(path)
    row_entries = [
        s
        for block in index_document.blocks
        if block.kind == "table"
        for s in rows.locate_entries(index_document, block, HeadingContext())
    ]
    return (
        []
        if any(row_entry.decision.board_path for row_entry in row_entries)
        else [s for s in row_entries if s.decision.number]
    )


def add_index_entries(builder: PlanBuilder, path: str, new_decision: NewDecision) -> None:
    """Add the record at `path` to each index that lists its directory or must list every document."""
    directory, snapshot = posixpath.dirname(get_record_stem(path)), builder.snapshot
    for index_path in list_index_paths(snapshot, directory):
        is_local_index = posixpath.dirname(index_path) == directory
        is_project_index = (
            [index_path] == snapshot.list_paths("index")[:1] == [doc_index.find_index(snapshot, path)]
        )
        lists_all_documents = is_project_index and bool(snapshot.list_paths("protocol"))
        entries = _list_linked_entries(
            builder,
            index_path,
            "" if is_local_index or lists_all_documents else posixpath.basename(directory) + "/",
        )
        if not lists_all_documents:
            entries = [
                e for e in entries if e.path.startswith(directory + "/") and has_record_file_name(e.path)
            ]
        if row_entries := _list_unlinked_entries(builder, index_path, directory):
            summary = new_decision._replace(why="", supersedes="")
            builder.apply_splices(
                index_path, log_writer.insert_entry(builder.get_document(index_path), row_entries, summary)
            )
        elif entries or is_local_index or lists_all_documents:
            splice = doc_index.build_entry_splice(
                builder.get_document(index_path),
                entries,
                path,
                new_decision.title,
                _make_detail_formatter(new_decision),
            )
            builder.apply_splices(index_path, *filter(None, [splice]))


def _update_row_status(
    index_document: Document, table: Block, row: Block, transition: StatusTransition
) -> Splice:
    header = table.children[0].cells
    language = detect_language(header, "")
    cell_updates = {len(header) - 1: f"{row.cells[-1]} ({format_status_phrase(transition, '', language)})"}
    for column, cell in enumerate(row.cells):
        if classify_label(header[column]) == "status" or (
            (status_match := parse_status(cell)) and status_match.is_only_word
        ):
            cell_updates = {column: format_status_phrase(transition, cell, language)}
            break
    return Splice(row.start, row.end, [render_changed_row(index_document, table, row, cell_updates)])


def _update_item_status(index_document: Document, item: Block, transition: StatusTransition) -> Splice:
    line_index = item.children[0].end - 1
    line = index_document.lines[line_index].rstrip()
    last_word_match = _LAST_WORD_PATTERN.search(line)
    if last_word_match and (status_match := parse_status(last_word_match[1])) and status_match.is_only_word:
        line = (
            line[: last_word_match.start(1)]
            + format_status_like(last_word_match[1], transition.status)
            + line[last_word_match.end(1) :]
        )
    else:
        line += f" ({format_status_phrase(transition, '', detect_language([], item.leading_text))})"
    return Splice(line_index, line_index + 1, [line])


def update_index_statuses(builder: PlanBuilder, decision: Decision, transition: StatusTransition) -> None:
    """Update the status of `decision` in each index that lists it, appending one where it is missing."""
    directory = posixpath.dirname(get_record_stem(decision.path))
    index_transition = transition._replace(successor=transition.successor_id.removeprefix("decision-"))
    for path in list_index_paths(builder.snapshot, directory):
        linked_entries = _list_linked_entries(builder, path, posixpath.basename(decision.path))
        listings = [
            (entry.parent, entry.block) for entry in linked_entries if entry.path == decision.path
        ] + [
            (row_entry.table, map_leaf_blocks(builder.get_document(path))[row_entry.title_line].block)
            for row_entry in _list_unlinked_entries(builder, path, directory)
            if row_entry.table and row_entry.decision.number.lstrip("0") == decision.number.lstrip("0")
        ]
        for parent, block in listings[:1]:
            index_document = builder.get_document(path)
            splice = (
                _update_row_status(index_document, parent, block, index_transition)
                if block.cells
                else _update_item_status(index_document, block, index_transition)
            )
            builder.apply_splices(path, splice)
