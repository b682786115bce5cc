"""Arrange a host's context as the groups and rows that the command and the app display."""

from typing import NamedTuple

from docurator.store.core.text import format_count
from docurator.store.loading.model import HostContext, Load, LoadedFile

_GROUP_TITLES = frozendict({Load.ALWAYS: "Always", Load.PATH: "On a path", Load.ON_DEMAND: "On demand"})


class ContextRow(NamedTuple):
    label: str
    tokens: int
    note: str = ""
    warning: str = ""
    file: LoadedFile | None = None  # None for the skill list


class ContextGroup(NamedTuple):
    load: Load
    title: str
    rows: list[ContextRow]

    @property
    def tokens(self) -> int:
        return sum(row.tokens for row in self.rows)


def _build_row(file: LoadedFile) -> ContextRow:
    label = file.path or "docurator brief"
    note = "by size" if file.kind == "user" else "" if file.imported_by else ", ".join(file.scope)
    if file.path and file.scope == (file.path.rpartition("/")[0] + "/**",):
        note = ""  # the path already shows the directory
    warning = f"cut at line {file.cut_line}" if file.cut_line else ""
    return ContextRow(f"└ {label}" if file.imported_by else label, file.tokens, note, warning, file)


def list_groups(context: HostContext) -> list[ContextGroup]:
    """Return the groups that have rows. The first group's total is `context.always_tokens`."""
    rows = {load: [_build_row(file) for file in context.files if file.load == load] for load in Load}
    if skill_count := sum(bool(file.listing_tokens) for file in context.files):
        rows[Load.ALWAYS].append(
            ContextRow(f"list of {format_count(skill_count, 'skill')}", context.listing_tokens)
        )
    return [ContextGroup(load, title, rows[load]) for load, title in _GROUP_TITLES.items() if rows[load]]


def format_token_bar(token_count: int, max_count: int, width: int) -> str:
    """Return a bar of exactly `width` cells, scaled to `max_count`."""
    eighths = max(round(8 * width * token_count / max(max_count, 1)), bool(token_count))
    return ("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()).ljust(width)
