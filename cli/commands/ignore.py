"""Accept stale claims. The panes, the brief and `check` then omit them.

For a person at a terminal. Each token goes into docurator.toml; commit it for the team. A claim that becomes
stale later is still reported.

Examples:
  docurator ignore AGENTS.md dist/app.js --reason "Generated in CI"
  docurator ignore AGENTS.md:12 --reason "Generated in CI"
  docurator ignore .claude/skills/deploy --all --reason "Describes another repository"
"""

import argparse
import re

from docurator.cli import actor_detection
from docurator.cli.output import CommandResult
from docurator.store.agents.context_report import resolve_context_path
from docurator.store.checks.stale_claims import list_stale_claims
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.repairs import ignoring
from docurator.store.repairs.ignoring import TokensByPath
from docurator.store.workspace.location import SETTINGS_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="the file that has the claim, or FILE:LINE without TOKEN"
    )
    parser.add_argument(
        "token", nargs="?", metavar="TOKEN", help="the stale text as written; put `--` before a flag"
    )
    parser.add_argument("--all", action="store_true", help="every stale claim in the file or directory PATH")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--reason", metavar="TEXT", help="why the claim is acceptable")
    action.add_argument("--remove", action="store_true", help="report the claim again")
    parser.set_defaults(raise_usage_error=parser.error)


def _parse_location(args: argparse.Namespace) -> tuple[str, int | None]:
    """Return the path and the line number in `args.path`. The line number is None without `:LINE`."""
    match = re.fullmatch(r"(.+):([0-9]{1,9})", args.path) if args.token is None else None
    if (args.token is not None) + bool(match) + args.all != 1:
        args.raise_usage_error("pass exactly one of `PATH TOKEN`, `FILE:LINE` and `PATH --all`")
    return (match[1], int(match[2])) if match else (args.path, None)


def _select_stale_tokens(project: Project, path: str, line: int | None) -> TokensByPath:
    claims = list_stale_claims(project, [path])
    if selected := [claim for claim in claims if line is None or (claim.path, claim.line) == (path, line)]:
        return ignoring.group_tokens(selected)
    location = f"{path or '.'}{'' if line is None else f':{line}'}"
    lines = ", ".join(dict.fromkeys(str(claim.line) for claim in claims if claim.path == path))
    fix = (
        f"Its stale claims are on these lines: {lines}."
        if lines
        else "`docurator check` lists the stale claims."
    )
    raise DocuratorError("OBJECT_NOT_FOUND", f"{location} has no stale claim.", fix)


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    written_path, line = _parse_location(args)
    actor_detection.require_user("ignore")
    path = resolve_context_path(project, written_path, args.directory)
    if args.remove:
        tokens = (
            ignoring.find_ignored_tokens(project, path, line) if args.token is None else {path: [args.token]}
        )
        label = ignoring.remove_ignored_tokens(project, tokens)
    else:
        if args.token is None:
            tokens = _select_stale_tokens(project, path, line)
        else:
            ignoring.require_reported_token(project, path, args.token)
            tokens = {path: sorted(ignoring.find_written_tokens(project, path, args.token))}
        label = ignoring.ignore_tokens(project, tokens, args.reason)
    claims = [{"path": name, "token": token} for name in tokens for token in tokens[name]]
    result = {"path": path, "token": args.token, "reason": args.reason, "claims": claims}
    return CommandResult("ignore", result, f"{label}: saved in {SETTINGS_FILE}. Commit that file.")
