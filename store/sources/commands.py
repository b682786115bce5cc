"""Hosts' command and subagent files. Like skills, they load on demand, so they share the `Skill` type."""

from docurator.store.core.entries import Diagnostic, Skill
from docurator.store.sources.lookup import assign_unique_ids
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.skills import reader

KINDS = ("command", "subagent")


def _parse_files(snapshot: ProjectSnapshot, kind: str) -> dict[str, ParseResult]:
    return snapshot.parse_files("commands", lambda document: reader.read_command(document, kind), kind)


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    results = (result for kind in KINDS for result in _parse_files(snapshot, kind).values())
    return [diagnostic for result in results for diagnostic in result.diagnostics]


def list_commands(snapshot: ProjectSnapshot) -> list[Skill]:
    """Return the commands, then the subagents. An id is `command:NAME` or `subagent:NAME`."""

    def collect_commands() -> list[Skill]:
        results = (result for kind in KINDS for result in _parse_files(snapshot, kind).values())
        return assign_unique_ids(command for result in results for command in result.entries)

    return snapshot.cache_entries("commands", Skill, snapshot.list_paths(*KINDS), collect_commands)
