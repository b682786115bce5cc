"""The cached parse results of the files that hold decisions, by path."""

from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.decisions import board_reader, log, record


def parse_records(snapshot: ProjectSnapshot) -> dict[str, ParseResult]:
    return snapshot.parse_files("decisions", lambda document: record.read_document(document), "record")


def parse_logs(snapshot: ProjectSnapshot) -> dict[str, ParseResult]:
    return snapshot.parse_files("decisions", lambda document: log.read_document(document), "decision_log")


def parse_boards(snapshot: ProjectSnapshot) -> dict[str, ParseResult]:
    return snapshot.parse_files("decisions", lambda document: board_reader.read_document(document), "board")
