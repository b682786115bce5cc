"""Render a repair in the Queue pane."""

from rich.cells import cell_len

from docurator.store.core.changes import Change
from docurator.store.core.text import format_count
from docurator.store.review.repair_operation import format_paths, parse_body
from docurator.store.review.validation import ValidatedProposal
from docurator.tui import detail_rendering
from docurator.tui.formatting import shorten_path
from docurator.tui.styled_text import (
    BLANK_LINE,
    Line,
    Span,
    build_line,
    build_text,
    fit_to_width,
    justify_spans,
)

_PREFIX_CELLS = 11  # the title column of the other kinds


def abbreviate_title(change: Change) -> str:
    """Return "old → new" without the directories that both paths start or end with."""
    old_parts, new_parts = (change.fields.get(name, "").split("/") for name in ("stale", "replacement"))
    while min(len(old_parts), len(new_parts)) > 1 and old_parts[0] == new_parts[0]:
        del old_parts[0], new_parts[0]
    name = old_parts[-1]
    if name != new_parts[-1] or min(len(old_parts), len(new_parts)) == 1:
        return f"{'/'.join(old_parts)} → {'/'.join(new_parts)}"
    while min(len(old_parts), len(new_parts)) > 1 and old_parts[-1] == new_parts[-1]:
        del old_parts[-1], new_parts[-1]
    return f"{name}: {'/'.join(old_parts)}/ → {'/'.join(new_parts)}/"


def render_row(entry: ValidatedProposal, width: int) -> Span:
    change = entry.proposal.change
    files = format_paths([*map(shorten_path, parse_body(change).paths)])
    right = build_text(("⚠ " * bool(entry.warnings), "warn"), (files, "muted"))
    title = change.title
    if _PREFIX_CELLS + cell_len(title) + right.cell_len >= width:
        title = abbreviate_title(change)
    left = build_text(fit_to_width(build_text(("~ ", "accent"), ("repair", "muted")), _PREFIX_CELLS), title)
    return justify_spans(left, right, width, min_left_width=width - 11)


def render_next_steps(stale_claim_count: int) -> list[Line]:
    """Return the text of an empty queue while stale claims remain."""
    hint = "`5` shows the stale skills and rules. `T` copies a task for your agent."
    return [
        build_line(
            (f"{format_count(stale_claim_count, 'stale claim')} to edit, delete or ignore.", "strong")
        ),
        build_line(detail_rendering.render_inline(hint)),
        BLANK_LINE,
    ]


def render_evidence(change: Change) -> list[Line]:
    message, _, commit = change.fields.get("why", "").partition("\n")
    commit_id, _, subject = commit.partition(" ")
    commit_lines = [build_line((f"{commit_id} ", "muted"), subject, prefix="• ")] if commit else []
    return [build_line(detail_rendering.render_inline(message)), *commit_lines]


def render_summary(change: Change) -> list[Line]:
    """Return the reason and the edited files of `change`, for the confirmation of several repairs."""
    message = change.fields.get("why", "").partition("\n")[0]
    return [
        build_line(detail_rendering.render_inline(message), prefix="  "),
        *(build_line((path, "muted"), prefix="  ") for path in parse_body(change).paths),
    ]
