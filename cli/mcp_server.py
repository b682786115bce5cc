"""The MCP tools.

The names, parameters and docstrings of the public `McpTools` methods are the tool schemas. They are sent with
every agent request, so keep them short.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from docurator.cli import actor_detection
from docurator.cli.search_output import format_hits, list_unreviewed_warnings
from docurator.store import __version__
from docurator.store.agents.hook_status import HOSTS
from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.core.redaction import RedactedText, redact_text
from docurator.store.core.text import escape_control_characters
from docurator.store.history.intents import create_snap
from docurator.store.history.log import add_log_line
from docurator.store.project import Project
from docurator.store.retrieval.brief import build_brief as make_brief
from docurator.store.retrieval.proposal_context import find_related, format_related
from docurator.store.retrieval.search import search_entries as find
from docurator.store.review import queue, usage_counts
from docurator.store.review.operations import format_change_label
from docurator.store.review.transaction import recover_interrupted_write
from docurator.store.review.validation import validate_proposal
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.location import ProjectLocation, locate_project

_INSTRUCTIONS = (
    "This project's memory: glossary, decisions, board and skills. Agents propose and a person decides."
    " When working in a git worktree, pass its path or branch as `worktree` to every tool."
)
_READ_ONLY_ANNOTATIONS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDITIVE_ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
_FIELDS_BY_KIND = {  # The `name` argument maps to the first field and `text` to the second.
    "term": (
        *("name", "definition", "boundary", "type", "source", "alias", "section", "rename_to"),
        *("deprecate", "replaced_by", "revive"),
    ),
    "decision": ("title", "why", "supersedes", "deprecate", "scope"),
    "edit": ("path", "content", "why"),
    "rule": ("title", "text", "path"),
    "skill": ("name", "text", "description", "verify"),
}


class McpTools:
    def __init__(self, default_project: Project) -> None:
        self._default_location = default_project.location
        self._projects = {default_project.location: default_project}
        self._lock = threading.Lock()

    def brief(self, task: str = "", budget: int | None = None, worktree: str = "") -> RedactedText:
        """Where work stands, decisions, terms and stale skills, ranked for `task`. `budget` is bytes."""
        with self._open_project(worktree) as project:
            return make_brief(project, task, budget).text

    def search(self, words: str, worktree: str = "") -> RedactedText:
        """Find terms, decisions, lessons, snaps, rules, skills and documents. Use it before proposing."""
        with self._open_project(worktree) as project:
            hits, warnings = find(project, words, 10, include_unmerged=True)
            return _format_response(
                "".join(span.text for span in format_hits(hits)),
                warnings + list_unreviewed_warnings(project, hits),
            )

    def propose(
        self,
        context: Context,
        kind: Literal["term", "decision", "edit", "rule", "skill"],
        name: str = "",
        text: str = "",
        fields: dict[str, str] | None = None,
        said: str = "",
        impact: str = "",
        worktree: str = "",
    ) -> RedactedText:
        """Queue a lasting change for the user to review, then carry on. By kind, `name`, `text`; `fields`:
        term: name, definition; boundary type source alias section rename_to deprecate=yes replaced_by
          revive=yes
        decision: title, why; supersedes=ID deprecate=ID scope=GLOBS
        edit: path, whole new content; why
        rule: title, text; path
        skill: name, steps; description verify
        `said` quotes the user's own words."""
        with self._open_project(worktree) as project:
            change_fields = {
                key: value for key, value in zip(_FIELDS_BY_KIND[kind], (name, text), strict=False) if value
            }
            change_fields |= fields or {}
            if unknown_fields := sorted(change_fields.keys() - _FIELDS_BY_KIND[kind]):
                fix = f"Its fields are {', '.join(_FIELDS_BY_KIND[kind])}."
                raise DocuratorError("INVALID_INPUT", f"A {kind} has no field {unknown_fields[0]}.", fix)
            if kind == "term" and change_fields.get("deprecate", "yes") not in ("yes", "true", "no", ""):
                raise DocuratorError(
                    "INVALID_INPUT", "A term's `deprecate` is yes or no.", "Leave it out to keep the term."
                )
            if "path" in change_fields:
                change_fields["path"] = project.make_relative_path(change_fields["path"])
            proposal, is_duplicate = queue.propose_change(
                project, kind, change_fields, _detect_origin(context), said, impact
            )
            state = "Already waiting as" if is_duplicate else "Queued"
            text = (
                f"{state} {proposal.id}: {format_change_label(proposal.change)}. No file changes until "
                "it is approved."
            )
            validated = validate_proposal(project, proposal)
            related_text = format_related(find_related(project, validated))
            return _format_response(f"{text}\n{related_text}", validated.warnings)

    def record(
        self,
        context: Context,
        kind: Literal["log", "snap"],
        what: str,
        why: str = "",
        next: str = "",
        intent: str = "",
        worktree: str = "",
    ) -> RedactedText:
        """Close work with a line in the board's log or a snap of an active intent. It lands at once."""
        with self._open_project(worktree) as project:
            if kind == "snap":
                fields = {"what": what, "why": why, "next": next, "origin": _detect_origin(context)}
                snap, warnings = create_snap(project, fields, intent)
                return _format_response(f"Recorded {snap['id']} under {snap['intent_id']}.", warnings)
            log_text = f"{what}; {why}" if why and what.strip() else what
            path, line, text, warnings = add_log_line(project, log_text, next, _detect_origin(context))
            return _format_response(f"{path}:{line}: {text}", warnings)

    def used(self, names: list[str], worktree: str = "") -> RedactedText:
        """Count your deliberate use of these terms or skills."""
        with self._open_project(worktree) as project:
            if not names:
                raise DocuratorError("INVALID_INPUT", "No name was given.", "Name a term or a skill.")
            return _format_response(
                "Counted " + ", ".join(name for _, name in usage_counts.record_uses_by_name(project, names)),
                [],
            )

    @contextmanager
    def _open_project(self, worktree: str) -> Iterator[Project]:
        """Yield the refreshed project for `worktree`, holding a lock that serializes tool calls."""
        with self._lock:
            try:
                location = self._resolve_worktree(worktree)
                project = self._projects.setdefault(location, Project(location, Actor.AGENT))
                if os.path.exists(location.unfinished_write_path):
                    recover_interrupted_write(project)
                project.refresh()
                yield project
            except DocuratorError as error:
                raise ToolError(_format_response(f"{error.code}: {error.message} {error.fix}", [])) from None

    def _resolve_worktree(self, worktree: str) -> ProjectLocation:
        """Resolve `worktree`, a path or branch name, to a location.

        A server started outside a repository accepts a path in any repository.
        """
        default_location = self._default_location
        if not worktree:
            return default_location
        locations = default_location.list_worktrees().values()
        if matches := [
            location for location in locations if worktree in (get_branch(location), location.worktree)
        ]:
            return max(matches, key=lambda location: get_branch(location) == worktree)
        directory = os.path.join(default_location.root, worktree)
        if os.path.isdir(directory) and (os.path.isabs(worktree) or "/" in worktree or worktree == "."):
            resolved_location = locate_project(directory)
            if resolved_location.common_dir == default_location.common_dir or not default_location.common_dir:
                return next(
                    (location for location in locations if location.worktree_root == resolved_location.root),
                    resolved_location,
                )
        available_worktrees = ", ".join(
            f"{location.root} ({get_branch(location) or 'no branch'})" for location in locations
        )
        raise DocuratorError(
            "OBJECT_NOT_FOUND",
            f"{worktree} is not a worktree of this project.",
            f"There are: {available_worktrees}.",
        )


def _detect_origin(context: Context) -> str:
    client = context.session.client_params
    name = client.client_info.name.lower() if client else ""
    return next((host for host in HOSTS if host in name), actor_detection.detect_agent() or "mcp")


def _format_response(text: str, warnings: list[str]) -> RedactedText:
    lines = [text.rstrip(), *(f"Warning: {warning}" for warning in warnings)]
    return redact_text(escape_control_characters("\n".join(lines)))


def build_server(project: Project) -> MCPServer:
    server = MCPServer("docurator", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = McpTools(project)
    for tool in (tools.brief, tools.search, tools.propose, tools.record, tools.used):
        annotations = _READ_ONLY_ANNOTATIONS if tool in (tools.brief, tools.search) else _ADDITIVE_ANNOTATIONS
        description = "\n".join(map(str.strip, (tool.__doc__ or "").splitlines()))
        server.add_tool(tool, description=description, annotations=annotations, structured_output=False)
    return server
