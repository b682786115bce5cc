"""Show what each agent host loads, in load order, with estimated tokens.

If PATH is a directory, the host starts there. If it is a file, the host starts at the root and then reads it.

Example:
  docurator context api/main.py --host claude
"""

import argparse
from collections.abc import Iterator

from docurator.cli.output import CommandResult, StyledText
from docurator.cli.text_wrapping import wrap_text
from docurator.store.agents.context_report import build_context_report, resolve_context_path
from docurator.store.core.text import escape_control_characters
from docurator.store.loading.hosts import HOST_RULES
from docurator.store.loading.model import HostContext, LoadedFile
from docurator.store.loading.outline import format_token_bar, list_groups
from docurator.store.loading.tokens import format_tokens
from docurator.store.project import Project

_BAR_CELLS = 10
_EMPTY_MESSAGE = "This project has no files for any agent host. `docurator init` adds some."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", nargs="?", help="a directory or file (default: the root)")
    parser.add_argument(
        "--host",
        metavar="HOST",
        choices=HOST_RULES,
        action="append",
        help=f"{', '.join(HOST_RULES)} (default: those that the project has files for)",
    )


def _serialize_file(file: LoadedFile) -> dict[str, object]:
    return file._asdict() | {
        "truncated": bool(file.cut_line),
        "cut_line": file.cut_line or None,
        "imported_by": file.imported_by or None,
    }


def _format_context(context: HostContext) -> Iterator[str | StyledText]:
    yield StyledText(context.title, "bold")
    yield f"  ~{format_tokens(context.always_tokens)} tokens always\n"
    groups = list_groups(context)
    max_count = max((row.tokens for group in groups for row in group.rows), default=0)
    for group in groups:
        yield StyledText(f"  {group.title} (~{format_tokens(group.tokens)})\n", "bold")
        for row in group.rows:
            yield f"  {format_tokens(row.tokens):>6} "
            yield StyledText(format_token_bar(row.tokens, max_count, _BAR_CELLS), "cyan")
            yield " " + escape_control_characters(row.label, keep="")
            yield StyledText(f"  {row.warning}" if row.warning else "", "yellow")
            yield StyledText(f"  {row.note}" if row.note else "", "dim")
            yield "\n"
    if context.omissions:
        yield StyledText("  Dropped\n", "bold")
    for omission in context.omissions:
        yield StyledText(
            f"    {escape_control_characters(omission.path, keep='')}:{omission.line}\n", "yellow"
        )
        yield wrap_text(f"{omission.message} {omission.fix}", 6).rstrip() + "\n"


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    path = resolve_context_path(project, args.path, args.directory) if args.path else ""
    contexts = build_context_report(project, path, args.host and [*dict.fromkeys(args.host)])
    spans = [span for context in contexts for span in ("\n", *_format_context(context))]
    result = [_serialize_file(file) for context in contexts for file in context.files]
    return CommandResult("context", result, spans[1:] or _EMPTY_MESSAGE)
