"""Read boards and their associated plans and lessons."""

from functools import partial

from docurator.store.core.entries import BoardItem, BoardSection, Diagnostic, Lesson, WorkPlan
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.markdown.document import Document
lazy from docurator.store.sources.board.lesson_reader import read_document as read_lesson
lazy from docurator.store.sources.board.plan_reader import read_document as read_plan
lazy from docurator.store.sources.board.reader import read_document as read_board
lazy from docurator.store.sources.lookup import assign_unique_ids

DESIGN_NOTE = "design note"
_KINDS = ("board", "plan", "lesson")


def _read_document(kind: str, document: Document) -> ParseResult:
    if kind == "board":
        return read_board(document)
    return read_plan(document) if kind == "plan" else read_lesson(document)


def _parse_files(snapshot: ProjectSnapshot, kind: str) -> dict[str, ParseResult]:
    """Return the parse results for `kind`, by path.

    A design note with a board's filename yields no entries unless `paths.board` is set.
    """
    results = snapshot.parse_files(kind, partial(_read_document, kind), kind)
    for path, result in results.items():
        if result.format == DESIGN_NOTE and not snapshot.settings["paths.board"]:
            message = f"{path} is classified as a design note. If it is a board, add it to `paths.board`."
            results = results | {
                path: ParseResult((), (Diagnostic(path, 1, "NOT_A_BOARD", message),), DESIGN_NOTE)
            }
    return results


def _list_entries[E: (BoardSection, BoardItem, WorkPlan, Lesson)](
    snapshot: ProjectSnapshot, kind: str, entry_type: type[E]
) -> list[E]:
    def collect_entries() -> list[E]:
        results = _parse_files(snapshot, kind).values()
        return assign_unique_ids(
            entry for result in results for entry in result.entries if type(entry) is entry_type
        )

    paths = snapshot.list_paths(kind)
    return (
        snapshot.cache_entries(f"{entry_type.__name__}s", entry_type, paths, collect_entries) if paths else []
    )


def list_board_paths(snapshot: ProjectSnapshot) -> list[str]:
    """Return the board paths, with the main board first."""
    excluded_formats = () if snapshot.settings["paths.board"] else (DESIGN_NOTE,)
    return [
        path
        for path, result in _parse_files(snapshot, "board").items()
        if result.format not in excluded_formats
    ]


def list_sections(snapshot: ProjectSnapshot) -> list[BoardSection]:
    return _list_entries(snapshot, "board", BoardSection)


def list_items(snapshot: ProjectSnapshot) -> list[BoardItem]:
    return _list_entries(snapshot, "board", BoardItem)


def list_plans(snapshot: ProjectSnapshot) -> list[WorkPlan]:
    return _list_entries(snapshot, "plan", WorkPlan)


def list_lessons(snapshot: ProjectSnapshot) -> list[Lesson]:
    return _list_entries(snapshot, "lesson", Lesson)


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    return [
        diagnostic
        for kind in _KINDS
        for result in _parse_files(snapshot, kind).values()
        for diagnostic in result.diagnostics
    ]
