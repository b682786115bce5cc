"""Count the uses of terms and skills in this project's past sessions, and find its auto-memory notes.

For a person at a terminal. It reads the stores of Claude Code, Codex, Gemini CLI and opencode, counts nothing
twice and stores no prompt text.

Example:
  docurator import --dry-run
"""

import argparse

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult
from docurator.store.core.text import format_count
from docurator.store.project import Project
from docurator.store.sessions.importer import import_sessions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="report the counts and store nothing")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    actor_detection.require_user("import sessions")
    report = import_sessions(project, dry_run=args.dry_run)
    lines = [
        f"{'Would import' if args.dry_run else 'Imported'} {report.format_summary()}",
        *(f"  {host}: {format_count(count, 'session')}" for host, count in report.sessions_by_host.items()),
        *(f"  `{key}` failed in {format_count(n, 'session')}" for key, n in report.failed_commands.items()),
    ]
    result = {name: value for name, value in report._asdict().items() if name != "warnings"}
    return CommandResult("import", result | {"dry_run": args.dry_run}, "\n".join(lines), report.warnings)
