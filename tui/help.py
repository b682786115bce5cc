"""Render the help dialog, which fits a 60x40 terminal."""

from collections.abc import Sequence
from itertools import batched

from docurator.tui.formatting import FRESHNESS_GLYPHS
from docurator.tui.keys import PANES, KeyBinding
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, build_text, fit_to_width

_COLUMN_CELLS, _KEY_CELLS, _MARGIN_CELLS = 18, 7, 4
_MAX_COLUMNS = 5
_SYMBOL_LEGEND = (
    (("+ ~ -", "good"), "a proposal that adds, changes or retires"),
    (("!", "warn"), "changed outside review"),
    (("⚠", "warn"), "a warning, or a file that was not understood"),
    (FRESHNESS_GLYPHS["broken"], "broken: something it uses is gone"),
    (FRESHNESS_GLYPHS["drifted"], "drifted: something it uses has changed"),
    (
        build_text(
            FRESHNESS_GLYPHS["fresh"], " ", FRESHNESS_GLYPHS["aging"], " ", FRESHNESS_GLYPHS["undated"]
        ),
        "verified recently, long ago or never",
    ),
    (("▇ 12↑", "accent"), "uses, and this week against the last"),
)
# Bindings that share one cell: name -> (keys, label), or None if another cell or a heading covers it.
_SHARED_CELLS = frozendict(
    select_pane=(f"1-{len(PANES)}", "pane"),
    select_previous_pane=None,
    move_down=("j k", "move"),
    move_up=None,
    move_page_down=("pgdn", "page"),
    move_page_up=None,
    move_to_first=("g G", "top, end"),
    move_to_last=None,
    scroll_detail_down=("J K", "scroll"),
    scroll_detail_up=None,
    open_palette=None,
)


def _render_key(key: Span) -> Span:
    return fit_to_width(key, _KEY_CELLS)


def render_help(bindings: Sequence[KeyBinding], width: int) -> list[Line]:
    """Describe the `bindings` of the selected row, then list the others in columns that fit `width`."""
    row_lines = [
        build_line(binding.help, prefix=_render_key((binding.display_keys[0], "key")))
        for binding in bindings
        if binding.requirement
    ]
    hints = dict.fromkeys(
        _SHARED_CELLS.get(binding.name, (binding.display_keys[0], binding.label))
        for binding in bindings
        if not binding.requirement
    )
    cells = [
        fit_to_width(build_text(_render_key((key, "key")), label), _COLUMN_CELLS)
        for key, label in filter(None, hints)
    ]
    column_count = max(min((width - _MARGIN_CELLS) // _COLUMN_CELLS, _MAX_COLUMNS), 1)
    return [
        *([build_line(("On this row", "strong")), *row_lines, BLANK_LINE] if row_lines else []),
        build_line(("Anywhere", "strong"), (" · ", "muted"), (":", "key"), (" lists every command", "muted")),
        *(build_line(*row) for row in batched(cells, column_count, strict=False)),
        BLANK_LINE,
        build_line(("Symbols", "strong")),
        *(build_line(description, prefix=_render_key(symbol)) for symbol, description in _SYMBOL_LEGEND),
    ]
