"""Parse the command line, open the project, run one command and print its result.

A command is a module in `commands/` with `add_arguments(parser)` and `run(project, args) -> CommandResult`.
"""

import argparse
import os
import re
import sys
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, TextIO

from docurator.cli.actor_detection import detect_actor
from docurator.cli.output import CommandResult, print_error, print_result
from docurator.cli.progress import PROGRESS_LINE
from docurator.cli.registry import COMMANDS, get_command
from docurator.store import __version__
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.startup import open_project
lazy from docurator.cli.commands import app
lazy from docurator.store.core.text import suggest_close_match
lazy from docurator.store.review.external_edits import scan_worktrees
lazy from docurator.store.storage.migration import migrate_database
lazy from docurator.store.workspace.git import GitError

_DESCRIPTION = """Curate what coding agents remember about a project. With no command, it opens the app.

Example:
  docurator demo"""


class UsageError(Exception):
    def __init__(self, parser: argparse.ArgumentParser, message: str) -> None:
        self.error = DocuratorError(
            "INVALID_INPUT", f"{parser.prog}: {message}", f"See `{parser.prog} --help`."
        )


class _HelpFormatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        columns = os.get_terminal_size().columns if sys.stdout.isatty() else 0
        super().__init__(prog, max_help_position=26, width=min(columns or 100, 100) - 2)


class CommandParser(argparse.ArgumentParser):
    """An argument parser that adds `--json` to every command and subcommand."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            **{"formatter_class": _HelpFormatter, "allow_abbrev": False, "suggest_on_error": True, **options}
        )
        if " " in self.prog:
            self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")

    def error(self, message: str) -> NoReturn:
        raise UsageError(self, message)

    def parse_known_args(self, *positional: Any, **keywords: Any) -> Any:
        """Report an unknown flag from the subcommand's parser, whose help lists the valid flags."""
        args, unknown_arguments = super().parse_known_args(*positional, **keywords)
        if unknown_arguments:
            hint = suggest_close_match(
                unknown_arguments[0].partition("=")[0], re.findall(r"--[\w-]+", self.format_help())
            )
            self.error(f"unrecognized arguments: {' '.join(unknown_arguments)}. {hint}".rstrip())
        return args, unknown_arguments


def build_parser(*commands: str) -> CommandParser:
    """Build a parser with the arguments of `commands`, or with only the command names if it is empty."""
    parser = CommandParser(prog="docurator", description=_DESCRIPTION)
    parser.add_argument("-C", dest="directory", metavar="DIR", default=".", help="run as if started in DIR")
    parser.add_argument("--version", action="version", version=f"docurator {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands", prog="docurator")
    for name in commands or COMMANDS:
        subparser = subparsers.add_parser(name, help=COMMANDS[name])
        if commands:
            subparser.description = get_command(name).__doc__
            get_command(name).add_arguments(subparser)
        if name == "completion":
            subparser.set_defaults(build_full_parser=partial(build_parser, *COMMANDS))
    return parser


def dispatch_command(argv: list[str]) -> int:
    """Run the command in `argv`. Return 0 on success, 1 on an error or failed check, 2 on bad usage."""
    if argv[:1] == ["help"]:
        argv = [*argv[1:], "--help"]
    command_names = [
        argument for argument in argv[2 if argv[:1] == ["-C"] else 0 :][:1] if argument in COMMANDS
    ]
    as_json = "--json" in argv[: argv.index("--") if "--" in argv else None]
    try:
        as_json = as_json or any(getattr(get_command(name), "ALWAYS_JSON", False) for name in command_names)
        has_passthrough = "--" in argv and any(
            getattr(get_command(name), "PASSES_ARGUMENTS", False) for name in command_names
        )
        separator_index = argv.index("--") if has_passthrough else len(argv)
        args = build_parser(*command_names).parse_args(argv[:separator_index])
        args.json, args.passed = as_json, argv[separator_index + 1 :]
        return print_result(_run_command(args), as_json)
    except UsageError as usage_error:
        return _report_error(usage_error.error, as_json, 2)
    except DocuratorError as error:
        return _report_error(error, as_json, 1)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _discard_stream(sys.stdout)
        return 0
    except OSError as error:
        return _report_error(_translate_os_error(error), as_json, 1)


def _translate_os_error(error: OSError) -> DocuratorError:
    subject = f"Accessing {os.fsdecode(error.filename)}" if isinstance(error.filename, str | bytes) else "I/O"
    fix = "Check the permissions and the free disk space, and try again."
    return DocuratorError("IO_ERROR", f"{subject} failed: {error.strerror or error}.", fix)


def _discard_stream(stream: TextIO) -> None:
    """Redirect the unwritable `stream` to the null device, so that flushing its buffer succeeds."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _report_error(error: DocuratorError, as_json: bool, exit_status: int) -> int:
    """Print `error` and return `exit_status`. If stdout is unwritable, print it as text on stderr."""
    try:
        sys.stdout.flush()
        print_error(error, as_json)
    except OSError:
        _discard_stream(sys.stdout)
        try:
            print_error(error, False)
        except OSError:
            _discard_stream(sys.stderr)
    return exit_status


def _run_command(args: argparse.Namespace) -> CommandResult:
    if not os.path.isdir(args.directory):
        raise DocuratorError(
            "INVALID_INPUT", f"{args.directory} is not a directory.", "Pass the project directory to -C."
        )
    args.directory = os.path.abspath(args.directory)
    # The app refuses to start without a terminal, so a person gives its verdicts.
    project = open_project(args.directory, detect_actor() if args.command else Actor.USER)
    command = get_command(args.command) if args.command else app
    if args.command in (None, "hook", "mcp"):
        return command.run(project, args)
    project.cache.on_progress = PROGRESS_LINE.set_file_count
    with PROGRESS_LINE.track_command(f"docurator {args.command}"):
        if args.command not in ("demo", "completion", "check", "diff", "brief"):
            _initialize_state(project)
        return command.run(project, args)


def _initialize_state(project: Project) -> None:
    migrate_database(project.database)
    if not project.has_baseline():
        with suppress(GitError):  # A command that depends on the scan repeats it and reports the error.
            scan_worktrees(project)
