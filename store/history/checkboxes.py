"""Toggle a checkbox on the board."""

import re

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.entries import BoardItem
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import truncate_text
from docurator.store.history.direct_writes import commit_with_retry
from docurator.store.markdown.source import Splice
from docurator.store.project import Project
from docurator.store.review.effects import Authored
from docurator.store.sources.board.outline import CHECKBOX
lazy from docurator.store.sources.board.reader import read_document


def toggle_checkbox(project: Project, item: BoardItem) -> str:
    """Invert the state `item.checked` in the file, even if the item has moved to another line.

    Return the label of the journal entry.
    """
    if item.checked is None:
        raise DocuratorError(
            "INVALID_INPUT", "This line has no checkbox.", "Open it in your editor to change it."
        )
    label = f"{'Untick' if item.checked else 'Tick'}: {truncate_text(item.text, 60)}"

    def make_plan() -> Plan:
        document = project.select_section(project.load_document(item.path), "board")
        board_items = (entry for entry in read_document(document).entries if isinstance(entry, BoardItem))
        current_item = next(
            (entry for entry in board_items if entry.text == item.text and entry.id == item.id), None
        )
        if current_item is None or current_item.checked != item.checked:
            raise DocuratorError(
                "CONFLICT", f"That line of {item.path} has just changed.", "Review the line and retry."
            )
        line_index = next(
            line_index
            for line_index in range(current_item.line - 1, current_item.end)
            if CHECKBOX.search(document.lines[line_index])
        )
        line = document.lines[line_index]
        cell_match = (
            re.search(rf"(?:^|\|)\s*{CHECKBOX.pattern}\s*(?:\||$)", line) if _is_table_row(line) else None
        )
        start, end = (cell_match or next(CHECKBOX.finditer(line))).span(1)
        new_line = line[:start] + (" " if item.checked else "x") + line[end:]
        return [
            FileChange(
                item.path,
                document.data,
                document.apply_splices(Splice(line_index, line_index + 1, [new_line])),
            )
        ]

    commit_with_retry(project, label, make_plan, Authored())
    return label


def _is_table_row(line: str) -> bool:
    return not re.match(r"[\s>]*(?:[-*+]|\d+[.)])\s", line)
