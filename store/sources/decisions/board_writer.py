"""Update the board's "do not ask again" section: add new decisions and remove inactive ones."""

import re

from docurator.store.core.dates import find_date
from docurator.store.core.entries import Decision
from docurator.store.core.text import truncate_text
from docurator.store.markdown.document import Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.markdown.source import Splice
from docurator.store.sources.date_escaping import escape_dates
from docurator.store.sources.decisions import board_reader, escaping, log_writer, rows
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.entry_template import NewDecision, make_next_list_marker
from docurator.store.sources.decisions.parse_results import parse_boards
from docurator.store.sources.decisions.plan_builder import PlanBuilder, make_unsafe_edit_error
from docurator.store.sources.decisions.titles import format_date_like
from docurator.store.sources.doc_index import make_link_target


def remove_board_entry(builder: PlanBuilder, decision: Decision) -> None:
    """Remove the board's reference to `decision`. The decision's own entry records its new status."""
    board = builder.get_document(decision.board_path, "board")
    for entry in board_reader.locate_entries(board):
        start, end = entry.decision.line - 1, entry.decision.end
        if entry.decision.line == decision.board_line:
            has_surrounding_blank_lines = not (
                board.lines[start - 1].strip() or board.get_text(end, end + 1).strip()
            )
            builder.apply_splices(
                board.path, Splice(start - has_surrounding_blank_lines, end, []), kind="board"
            )


def _extract_first_sentence(text: str) -> str:
    """Return the first sentence of `text` as plain text, because its links are relative to another file."""
    sentence = re.split(r"(?<=[.!?])\s|(?<=[。！？])", extract_plain_text(text.partition("\n")[0]))[0]
    return escaping.escape_inline(escape_dates(truncate_text(sentence, 200))[0])


def _render_bullet(
    board: Document, template: DecisionSource | None, new_decision: NewDecision, link: str
) -> str:
    """Return a bullet with the bold title, date, reason and `link`.

    The words before the date and the link are copied from `template`.
    """
    title_suffix, statement = (
        (template.values["title_suffix"], template.title.source) if template else ("", ".**")
    )
    period = "。" if statement.endswith("。**") else "."
    date_match = find_date(title_suffix)
    date_prefix = re.search(r"(\w{1,20} )?$", title_suffix[: date_match.start]) if date_match else None
    link_prefix = re.search(r"(?:^|[.。] ?)(\w{1,20}[:：]? ?)\[", title_suffix)
    why = _extract_first_sentence(new_decision.why)
    parts = (
        (
            f"**{new_decision.title}"
            f"{period * (new_decision.title[-1].isalnum() and statement.endswith(period + '**'))}**"
        ),
        f"{date_prefix[0]}{format_date_like(title_suffix, new_decision.date)}{period}" if date_prefix else "",
        why + period * why[-1:].isalnum(),
        f"{link_prefix[1] if link_prefix else ''}{link}{period}",
    )
    return (make_next_list_marker(board.lines[template.title_line]) if template else "- ") + " ".join(
        filter(None, parts)
    )


def _build_insertion(
    board: Document, entries: list[DecisionSource], new_decision: NewDecision, link: str
) -> Splice:
    """Return a splice that inserts after the last entry, or replaces an empty placeholder bullet."""
    blocks = board_reader.find_section_blocks(board)
    containers = [
        block
        for block in blocks
        if block.kind == "list" or (block.kind == "table" and rows.map_columns(block))
    ]
    if not containers:
        line_index = blocks[-1].end
        return Splice(
            line_index,
            line_index,
            [
                "",
                _render_bullet(board, None, new_decision, link),
                *[""] * bool(board.get_text(line_index, line_index + 1).strip()),
            ],
        )
    container = containers[-1]
    template = entries[-1] if entries and entries[-1].title_line >= container.start else None
    if container.kind == "table":
        summary = new_decision._replace(
            why=f"{_extract_first_sentence(new_decision.why)} {link}", supersedes=""
        )
        return Splice(
            container.end, container.end, [log_writer.render_row(board, container, template, summary)]
        )
    return Splice(
        container.end if template else container.start,
        container.end,
        [_render_bullet(board, template, new_decision, link)],
    )


def add_board_entry(builder: PlanBuilder, path: str, new_decision: NewDecision) -> None:
    """Add the decision stored at `path` to the first board that has a "do not ask again" section."""
    parse_results = parse_boards(builder.snapshot)
    for board_path in [
        board_path for board_path, parse_result in parse_results.items() if parse_result.format
    ][:1]:
        board, target = builder.get_document(board_path, "board"), make_link_target(path, board_path)
        entries = board_reader.locate_entries(board)
        splice = _build_insertion(board, entries, new_decision, f"[`{target}`]({target})")
        builder.apply_splices(board_path, splice, kind="board")
        if len(board_reader.locate_entries(builder.get_document(board_path, "board"))) != len(entries) + 1:
            raise make_unsafe_edit_error(board_path, splice.start + 1)
