"""Print a script that completes docurator's commands, flags, proposal ids and skill names in your shell.

Examples:
  eval "$(docurator completion bash)"
  docurator completion zsh > ~/.zfunc/_docurator
"""

import argparse
import re
from collections.abc import Iterator
from contextlib import suppress

import shtab

from docurator.cli.output import CommandResult
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
lazy from docurator.store.agents.setup.host_config import HOSTS
lazy from docurator.store.review import queue

_NAME_KINDS = ("proposals", "skills", "hosts")
# Maps (command, metavar) to the kind of name that completes the argument.
_NAME_KIND_BY_ARGUMENT = {
    ("approve", "ID"): "proposals",
    ("reject", "ID"): "proposals",
    ("show", "ID"): "proposals",
    ("verify", "SKILL"): "skills",
    ("used", "NAME"): "skills",
    ("init", "HOSTS"): "hosts",
    ("hook", "HOST"): "hosts",
}
_PATH_COMPLETERS = {"DIR": shtab.DIRECTORY, "PATH": shtab.FILE}
# Shells expand completion candidates, and names from files and agents are untrusted.
_SHELL_SAFE_PATTERN = re.compile(r"\w[\w.-]*")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group(required=True)
    group.add_argument("shell", nargs="?", choices=shtab.SUPPORTED_SHELLS, help="your shell")
    group.add_argument(
        "--names", choices=_NAME_KINDS, help="print the words that the script offers, one a line"
    )


def _list_names(project: Project, kind: str) -> list[str]:
    if kind == "proposals":
        return [proposal.id for proposal in queue.list_pending_proposals(project)]
    return [skill.name for skill in project.list_skills()] if kind == "skills" else [*HOSTS]


def _iter_arguments(parser: argparse.ArgumentParser) -> Iterator[tuple[str, argparse.Action]]:
    """Yield `(command name, action)` for each argument of `parser` and its subparsers."""
    for action in parser._actions:
        yield parser.prog.removeprefix("docurator "), action
        for command in action.choices.values() if isinstance(action.choices, dict) else ():
            if isinstance(command, argparse.ArgumentParser):
                yield from _iter_arguments(command)


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    if args.names:
        names = []
        with suppress(DocuratorError):  # An error message would corrupt the command line being edited.
            names = [*filter(_SHELL_SAFE_PATTERN.fullmatch, _list_names(project, args.names))]
        return CommandResult("completion", names, "\n".join(names))
    parser = args.build_full_parser()
    for command, action in _iter_arguments(parser):
        kind = _NAME_KIND_BY_ARGUMENT.get((command, str(action.metavar)))
        if (
            completer := shtab.cmd(f"docurator completion --names {kind}")
            if kind
            else _PATH_COMPLETERS.get(str(action.metavar))
        ):
            vars(action)["complete"] = completer
    script = shtab.complete(parser, args.shell)
    return CommandResult("completion", script, script)
