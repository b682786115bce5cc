"""The commands by name. Only the module of the command that runs is imported."""

import argparse
from typing import Protocol

from docurator.cli.output import CommandResult
from docurator.store.project import Project
lazy from docurator.cli.commands import (
    approve,
    brief,
    check,
    completion,
    context,
    decision,
    demo,
    diff,
    doctor,
    hook,
    ignore,
    import_sessions,
    init,
    inspect,
    intent,
    log,
    mcp,
    prompt,
    propose,
    reject,
    repair,
    search,
    show,
    snap,
    sync,
    undo,
    used,
    verify,
)
lazy from docurator.cli.commands import list as list_command

COMMANDS = {
    "demo": "Open the app on a temporary sample project",
    "init": "Add missing files and connect agents",
    "list": "List terms, decisions, the board, skills, rules, notes or the queue",
    "show": "Show one entry or proposal in full",
    "search": "Rank entries of every kind by words",
    "brief": "Print what an agent should know now",
    "context": "Show what each agent host loads, with estimated tokens",
    "propose": "Queue a change for a person to review",
    "approve": "Write proposals to the files",
    "reject": "Reject proposals, with a reason",
    "undo": "Undo the last verdict or edit",
    "used": "Count a deliberate use of a term or skill",
    "log": "Add a line to the board's log",
    "verify": "Run skills' gates and record the result",
    "check": "Fail when the memory is no longer true",
    "repair": "Queue mechanical repairs of stale instructions",
    "ignore": "Accept stale claims, with a reason",
    "prompt": "Print a task, with its evidence, for your agent",
    "import": "Count uses in past sessions, and find auto-memory notes",
    "diff": "Show what a branch does to the memory",
    "sync": "Regenerate the glossary's HTML page",
    "intent": "Create, suspend, resume or finish an intent",
    "snap": "Record a step towards an intent",
    "decision": "Propose or deprecate a decision, with Intent's flags",
    "inspect": "Print active intents and decisions as JSON",
    "doctor": "Check the links between intents, snaps and decisions",
    "completion": "Print a shell completion script",
    "hook": "Answer an agent host's hook",
    "mcp": "Serve the MCP tools over standard input and output",
}


class Command(Protocol):
    """A module in `commands/`. Its docstring is the command's help."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...
    def run(self, project: Project, args: argparse.Namespace) -> CommandResult: ...


def get_command(name: str) -> Command:
    match name:
        case "demo":
            return demo
        case "init":
            return init
        case "list":
            return list_command
        case "show":
            return show
        case "search":
            return search
        case "brief":
            return brief
        case "context":
            return context
        case "propose":
            return propose
        case "approve":
            return approve
        case "reject":
            return reject
        case "undo":
            return undo
        case "used":
            return used
        case "log":
            return log
        case "verify":
            return verify
        case "check":
            return check
        case "repair":
            return repair
        case "ignore":
            return ignore
        case "import":
            return import_sessions
        case "prompt":
            return prompt
        case "diff":
            return diff
        case "sync":
            return sync
        case "intent":
            return intent
        case "snap":
            return snap
        case "decision":
            return decision
        case "inspect":
            return inspect
        case "doctor":
            return doctor
        case "completion":
            return completion
        case "hook":
            return hook
        case "mcp":
            return mcp
    raise KeyError(name)
