"""Render the hosts' auto-memory notes, which the Board pane lists read-only."""

from collections.abc import Sequence

from docurator.store.sessions.notes import Note
from docurator.tui import detail_rendering
from docurator.tui.formatting import format_age, format_time_ago
from docurator.tui.panes.list_model import Detail
from docurator.tui.styled_text import BLANK_LINE, Span, build_text, join_spans, justify_spans


def render_note_row(note: Note, stale_claims: Sequence[str], width: int) -> Span:
    annotation = join_spans(
        (f"{len(stale_claims)} stale" if stale_claims else "", "warn"),
        (f"{note.host} {format_age(note.modified_at)}", "muted"),
    )
    return justify_spans(build_text(("• ", "muted"), note.title), annotation, width)


def build_note_detail(note: Note, stale_claims: Sequence[str]) -> Detail:
    lines = [
        *detail_rendering.render_messages("⚠", "warn", stale_claims),
        *detail_rendering.render_markdown(note.text),
        BLANK_LINE,
        *detail_rendering.render_fields(("Written", format_time_ago(note.modified_at)), ("File", note.path)),
    ]
    return Detail(note.title, lines, (f"{note.host}, read-only", "muted"))
