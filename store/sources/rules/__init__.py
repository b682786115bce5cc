"""Rules: the sections of the instruction files that an agent reads in every session."""

from docurator.store.core.entries import Diagnostic, Rule
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.rules.reader import read_document

KINDS = ("rules", "protocol")


def parse_files(snapshot: ProjectSnapshot) -> dict[str, ParseResult]:
    """Return the parse results by path. A file that only refers to another has the format "pointer"."""
    return snapshot.parse_files("rules", lambda document: read_document(document), *KINDS)


def list_rules(snapshot: ProjectSnapshot) -> list[Rule]:
    def collect_rules() -> list[Rule]:
        return [rule for result in parse_files(snapshot).values() for rule in result.entries]

    return snapshot.cache_entries("rules", Rule, snapshot.list_paths(*KINDS), collect_rules)


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    return [diagnostic for result in parse_files(snapshot).values() for diagnostic in result.diagnostics]
