"""Add the memory files that are missing and connect the agents. A second run changes nothing.

Examples:
  docurator init --dry-run
  docurator init --host claude,codex
"""

import argparse

from docurator.cli.output import CommandResult, StyledText
from docurator.cli.text_wrapping import wrap_text
from docurator.store.agents.setup import detect_hosts, run_setup
from docurator.store.agents.setup.host_config import HOSTS
from docurator.store.project import Project

_STYLE_BY_ACTION = {"create": "green", "update": "yellow", "delete": "red"}


def _parse_hosts(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names or not HOSTS.keys() >= set(names):
        raise argparse.ArgumentTypeError(f"{text!r} is not among {', '.join(HOSTS)}")
    return names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    host_help = f"any of {','.join(HOSTS)} (default: those found)"
    parser.add_argument("--host", metavar="HOSTS", type=_parse_hosts, action="extend", help=host_help)
    parser.add_argument("--dry-run", action="store_true", help="print the changes without writing them")
    parser.add_argument(
        "--remove", action="store_true", help="remove the host configuration; keep the documents"
    )


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    hosts = list(dict.fromkeys(args.host or (HOSTS if args.remove else detect_hosts(project))))
    setup = run_setup(project, hosts, remove=args.remove, dry_run=args.dry_run)
    plan, notes = setup.plan, setup.notes
    actions = {
        file.path: "create" if file.before is None else "delete" if file.after is None else "update"
        for file in plan
    }
    if setup.changes_git_config:
        actions[".git/config"] = "update"
    text: list[str | StyledText] = []
    for path, action in actions.items():
        text += [
            StyledText(f"would {action}" if args.dry_run else f"{action}d", _STYLE_BY_ACTION[action]),
            f"  {path}\n",
        ]
    if not actions:
        text.append("Nothing to remove.\n" if args.remove else "Everything is in place.\n")
    if notes:
        text += [StyledText("\nLeft for you\n", "bold"), *(wrap_text(note, 2) for note in notes)]
    if plan and not args.dry_run and not args.remove:
        text += ["\n", wrap_text("Commit these files, then keep `docurator` open in a side terminal.")]
    changes = [{"path": path, "action": action} for path, action in actions.items()]
    return CommandResult(
        "init", {"hosts": hosts, "changes": changes, "notes": notes, "dry_run": args.dry_run}, text
    )
