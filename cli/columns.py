"""Format rows as aligned columns for a terminal, or as untruncated tab-separated lines for a pipe."""

import os
import sys
from collections.abc import Sequence

lazy from rich.cells import cell_len, set_cell_size

from docurator.cli.output import OutputText, StyledText
from docurator.cli.text_wrapping import wrap_text
from docurator.store.core.redaction import redact_text
from docurator.store.core.text import collapse_whitespace, escape_control_characters

_MAX_COLUMN_WIDTH = 36
_STYLE_BY_STATUS = {
    **dict.fromkeys(("deprecated", "superseded", "rejected", "undated"), "dim"),
    **dict.fromkeys(("unconfirmed", "proposed", "aging", "drifted"), "yellow"),
    "broken": "red",
    "fresh": "green",
}


def format_columns(
    rows: Sequence[Sequence[object]], empty_message: str = "", wrap_last_cell: bool = False
) -> OutputText:
    """Format `rows`. If there are none, a terminal shows `empty_message` and a pipe gets no output.

    With `wrap_last_cell`, a terminal shows the last cell untruncated and wrapped below its row.
    """
    cells = [
        [escape_control_characters(collapse_whitespace(redact_text(str(cell)))) for cell in row]
        for row in rows
    ]
    if not sys.stdout.isatty():
        return "\n".join("\t".join(row) for row in cells)
    if not cells:
        return [StyledText(empty_message, "dim")]
    terminal_width = os.get_terminal_size().columns or 80
    wrapped_cells = [row.pop() if wrap_last_cell else "" for row in cells]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    spans: list[str | StyledText] = []
    for row, wrapped_cell in zip(cells, wrapped_cells, strict=True):
        remaining_width = terminal_width
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            is_last = not any(row[index + 1 :])
            width = min(remaining_width, cell_len(cell) if is_last else min(width, _MAX_COLUMN_WIDTH))
            if width > 0:
                fitted_cell = (
                    set_cell_size(cell, width - 1) + "…"
                    if cell_len(cell) > width
                    else set_cell_size(cell, width)
                )
                remaining_width -= width + 2
                spans.append(
                    StyledText(
                        fitted_cell + "  " * (remaining_width > 0 and not is_last),
                        _STYLE_BY_STATUS.get(cell, "" if index else "bold"),
                    )
                )
        spans.append("\n")
        spans += [StyledText(wrap_text(wrapped_cell, 2), "dim")] if wrapped_cell else []
    return spans
