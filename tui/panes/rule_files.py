"""Group the rules of the Skills pane by file."""

import posixpath
from collections.abc import Mapping, Sequence

from docurator.store.core.entries import Rule
from docurator.store.core.text import format_count
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.model import Load, LoadedFile
from docurator.store.loading.tokens import estimate_tokens_from_size, format_tokens
from docurator.tui import detail_rendering
from docurator.tui.panes.list_model import HeadingRow
from docurator.tui.styled_text import Span, build_text, fit_to_width, truncate_path

TOKEN_COLUMN_CELLS = 8


class NestedRule(Rule):
    """A rule that is displayed below the row of its file."""

    __slots__ = ()


class RuleFileRow(HeadingRow):
    """The row of a rules file. Its `id` is the path, and its `annotation` the estimated tokens."""

    __slots__ = ()


def describe_load(file: LoadedFile | None) -> str:
    if file is None:
        return ""
    match file.load:
        case Load.ALWAYS:
            return "in every session"
        case Load.PATH:
            return f"with {', '.join(file.scope)}"
        case Load.ON_DEMAND:
            return "on demand"


def estimate_rule_tokens(byte_count: int, file: LoadedFile | None) -> int:
    """Return the tokens in `byte_count` bytes of `file`, at the ratio of the whole file."""
    if file and file.bytes:
        return round(byte_count * file.tokens / file.bytes)
    return estimate_tokens_from_size(byte_count)


def render_token_column(token_count: int) -> Span:
    return f"{format_tokens(token_count)} tok".rjust(TOKEN_COLUMN_CELLS), "muted"


def render_file_row(row: RuleFileRow, file: LoadedFile | None, width: int) -> Span:
    label = ("always", "accent") if file and file.load == Load.ALWAYS else ""
    if file and file.cut_line:
        label = (f"cut at line {file.cut_line}", "warn")
    metrics = build_text(" ", label, " " if label else "", row.annotation)
    path_width = width - metrics.cell_len
    return build_text(fit_to_width(truncate_path(row.id, path_width), path_width), metrics)


def group_rules(
    rules: Sequence[Rule], loaded_files: Mapping[str, LoadedFile]
) -> list[tuple[RuleFileRow, list[Rule]]]:
    """Return a row for each file with its rules: the root's files first, then by path."""
    rules_by_path: dict[str, list[Rule]] = {}
    for rule in rules:
        rules_by_path.setdefault(rule.path, []).append(rule)
    groups = []
    for path in sorted(rules_by_path, key=lambda path: posixpath.split(path)):
        file_rules, file = rules_by_path[path], loaded_files.get(path)
        token_count = (
            file.tokens if file else estimate_tokens_from_size(sum(rule.size for rule in file_rules))
        )
        lines = detail_rendering.render_fields(
            ("Loads", describe_load(file)),
            (
                "Cut",
                (f"at line {file.cut_line} by {HOST_RULES[file.host].title}", "warn")
                if file and file.cut_line
                else "",
            ),
            ("Size", f"{format_count(len(file_rules), 'section')}, ~{format_tokens(token_count)} tokens"),
        )
        groups.append((RuleFileRow(path, path, render_token_column(token_count), lines), file_rules))
    return groups
