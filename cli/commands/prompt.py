"""Print a task, with its evidence, for your agent. Its answer comes back through the queue.

`repair` lists the stale claims that have no mechanical repair. `glossary` and `decisions` ask for a few
proposals with evidence, and list candidates from the code, documents and commits.

Example:
  docurator prompt repair AGENTS.md
"""

import argparse

from docurator.cli.output import CommandResult
from docurator.store.agents.context_report import resolve_context_path
from docurator.store.agents.task_prompts import TOPICS, build_task_prompt
from docurator.store.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", choices=TOPICS, help="what the agent should work on")
    parser.add_argument("path", metavar="PATH", nargs="?", default="", help="only this file or directory")


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    path = resolve_context_path(project, args.path, args.directory) if args.path else ""
    text = build_task_prompt(project, args.topic, path)
    return CommandResult("prompt", {"topic": args.topic, "text": text}, text)
