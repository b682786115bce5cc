"""Serve the MCP tools over standard input and output: brief, search, propose, record and used.

`docurator init` configures this in each host. No tool approves anything.

Example:
  docurator mcp
"""

import argparse
import threading
from contextlib import suppress

from docurator.cli.output import CommandResult
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
lazy from docurator.cli.mcp_server import build_server
lazy from docurator.store.review import external_edits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing: the command has no arguments."""


def _scan_external_edits(project: Project) -> None:
    with suppress(DocuratorError):  # The tools report this error later.
        external_edits.scan_worktrees(Project(project.location, project.actor))


def run(project: Project, args: argparse.Namespace) -> CommandResult:
    server = build_server(project)
    # A host starts its session without the tools of a slow server, so the scan must not delay the handshake.
    threading.Thread(target=_scan_external_edits, args=(project,)).start()
    server.run()
    return CommandResult()
