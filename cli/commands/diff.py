"""Show what a branch does to the memory since its merge base. It reads commits, not the work tree.

Lists the changed entries, the new findings, the decisions in scope and the change in always-loaded tokens.

Examples:
  docurator diff main
  docurator diff origin/main...origin/topic --format markdown"""

import argparse
import re
from collections.abc import Iterator

from docurator.cli.finding_output import format_findings, sanitize_line, serialize_finding
from docurator.cli.output import CommandResult, StyledText
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.pull_requests.comparison import compare_branch
from docurator.store.pull_requests.markdown import render_markdown
from docurator.store.pull_requests.model import BranchDiff, MemoryChange
from docurator.store.pull_requests.presentation import (
    CHANGE_SYMBOLS,
    build_excerpt,
    format_summary,
    format_token_change,
)

_MAX_EXCERPT_LINES, _MAX_PATHS = 30, 5
_STYLES = frozendict(added="green", changed="yellow", removed="red", equal="")
_MARKERS = frozendict(added="{{+{}+}}", removed="[-{}-]", equal="{}")
_Spans = Iterator[str | StyledText]


def _parse_range(text: str) -> tuple[str, str]:
    """Git forbids two dots in a ref's name. `BASE..HEAD` means the same commits as `BASE...HEAD` here."""
    base, *heads = re.split(r"\.{2,3}", text)
    if not base or len(heads) > 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not BASE or BASE...HEAD")
    return base, "".join(heads)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "revisions",
        metavar="BASE[...HEAD]",
        nargs="?",
        type=_parse_range,
        default=("", ""),
        help="the commits to compare (default: the default branch and HEAD)",
    )
    parser.add_argument(
        "--format",
        choices=("text", "markdown"),
        default="text",
        help="markdown suits a pull-request comment or job summary",
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    diff = compare_branch(project, *args.revisions)
    if args.json:
        return CommandResult("diff", _serialize_diff(diff), warnings=diff.warnings)
    if args.format == "markdown":
        return CommandResult(text=render_markdown(diff))
    return CommandResult(text=[*_format_diff(diff)], warnings=[*map(sanitize_line, diff.warnings)])


def _serialize_change(change: MemoryChange) -> dict[str, object]:
    fields = {key: value or None for key, value in change._asdict().items()}
    return fields | {
        "title": change.title,
        "is_from_init": change.is_from_init,
        "related": [entry._asdict() for entry in change.related],
    }


def _serialize_diff(diff: BranchDiff) -> dict[str, object]:
    return {
        "base": diff.merge_base_commit,
        "head": diff.head_commit,
        "changes": [*map(_serialize_change, diff.changes)],
        "findings": [*map(serialize_finding, diff.findings)],
        "decisions": [
            {key: getattr(decision, key) for key in ("id", "title", "status", "path")} | {"paths": paths}
            for decision, paths in diff.decisions
        ],
        "tokens": [{"host": row.host, "before": row.before, "after": row.after} for row in diff.tokens],
    }


def _format_change(change: MemoryChange) -> _Spans:
    yield StyledText(f"{CHANGE_SYMBOLS[change.change]} {change.kind}  ", _STYLES[change.change])
    yield StyledText(sanitize_line(change.title), "bold")
    notes = (f"{change.path}:{change.line}", *map(" ".join, change.list_transitions()))
    yield StyledText(f"  {sanitize_line(', '.join(notes))}\n", "dim")
    excerpt = build_excerpt(change, _MAX_EXCERPT_LINES)
    for segments in excerpt.lines:
        yield StyledText("  │ ", "dim")
        for operation, text in segments:
            marked_text = _MARKERS[operation].format(text) if change.change == "changed" else text
            yield StyledText(sanitize_line(marked_text.expandtabs(4)), _STYLES[operation])
        yield "\n"
    if excerpt.omitted_line_count:
        yield StyledText(f"  │ … {format_count(excerpt.omitted_line_count, 'more line')}\n", "dim")
    for entry in change.related:
        yield StyledText(sanitize_line(f"  related {entry.kind}  {entry.title}"), "cyan")
        yield StyledText(sanitize_line(f"  {entry.path}:{entry.line}") + "\n", "dim")
        yield f"  │ {sanitize_line(entry.excerpt)}\n"
    yield "\n"


def _format_diff(diff: BranchDiff) -> _Spans:
    for change in diff.authored_changes:
        yield from _format_change(change)
    if diff.init_paths:
        yield StyledText("Added by `docurator init`, unmodified\n", "bold")
        yield from (f"  {sanitize_line(path)}\n" for path in diff.init_paths)
        yield "\n"
    if diff.findings:
        yield StyledText("New findings\n", "bold")
        yield from format_findings(diff.findings)
    if diff.decisions:
        yield StyledText("Decisions in scope\n", "bold")
        for decision, paths in diff.decisions:
            status = "" if decision.status == "active" else f", now {decision.status}"
            more = f" and {len(paths) - _MAX_PATHS} more" if len(paths) > _MAX_PATHS else ""
            yield f"  · {sanitize_line(decision.title)}"
            yield StyledText(f"  {sanitize_line(decision.path)}{status}\n", "dim")
            yield f"    governs {sanitize_line(', '.join(paths[:_MAX_PATHS]))}{more}\n"
        yield "\n"
    if diff.token_changes:
        yield StyledText("Tokens always loaded\n", "bold")
        width = max(len(tokens.title) for tokens in diff.token_changes)
        yield from (f"  {row.title:{width}}  {format_token_change(row)}\n" for row in diff.token_changes)
        yield "\n"
    yield format_summary(diff)
    origin = f" Compared {diff.head} with {diff.merge_base_commit[:7]}, its merge base with {diff.base}."
    yield StyledText(sanitize_line(origin), "dim")
