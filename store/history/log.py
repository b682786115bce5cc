"""Add a line to the board's log."""

import re
import time
from typing import NamedTuple

from docurator.store.core.actor import Actor
from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.credentials import mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import collapse_whitespace, truncate_text
from docurator.store.history.direct_writes import commit_with_retry, validate_text
from docurator.store.markdown.document import Document, get_parser, parse_document
from docurator.store.project import Project
from docurator.store.review.effects import Authored
from docurator.store.sources import doc_index
from docurator.store.sources.board.classification import is_design_note
from docurator.store.sources.board.log_entries import find_log
from docurator.store.sources.board.log_style import LogLine
from docurator.store.sources.board.log_writer import insert_log_line
from docurator.store.sources.board.outline import get_stem
from docurator.store.workspace.git import run_git

_DEFAULT_BOARD_NAMES = ("STATE.md", "STATUS.md", "progress.md")


class LogResult(NamedTuple):
    """The path, line number and formatted text of the written log line."""

    path: str
    line: int
    text: str
    warnings: list[str]


def add_log_line(project: Project, text: str, next_step: str = "", author: str = "") -> LogResult:
    """Write one log line, creating the log or board if necessary. A line written by the user is undoable."""
    validate_text(text, next_step, author)
    if not text.strip():
        raise DocuratorError(
            "INVALID_INPUT", "The log line is empty.", 'Describe the change: `docurator log "TEXT"`.'
        )
    is_user = project.actor is Actor.USER
    if not author and is_user:
        author = run_git(project.location, "config", "user.name", success_codes=(0, 1))
    masked_texts = [
        collapse_whitespace(mask_credentials(masked_texts))
        for masked_texts in (text, next_step, author or ("person" if is_user else "agent"))
    ]
    was_masked = masked_texts[:2] != [collapse_whitespace(text), collapse_whitespace(next_step)]
    warnings = ["A possible credential was masked."] * was_masked
    attempts = []

    def make_plan() -> Plan:
        document = find_log_board(project) or _create_board(project)
        line = LogLine(
            masked_texts[0],
            masked_texts[1],
            masked_texts[2],
            _get_active_plan_number(project),
            time.localtime(),
        )
        data, line_number = insert_log_line(document, line)
        attempts.append(
            LogResult(
                document.path,
                line_number,
                parse_document(document.path, data).lines[line_number - 1],
                warnings,
            )
        )
        if document.path in project.list_paths("board"):
            return [FileChange(document.path, document.data, data)]
        index_change = doc_index.add_index_entry(project, document.path, "Where the work stands")
        return [FileChange(document.path, None, data), *filter(None, [index_change])]

    get_parser()  # load the parser before locking, so that other writers do not wait for the import
    commit_with_retry(project, f"Log: {truncate_text(masked_texts[0], 60)}", make_plan, Authored())
    return attempts[-1]


def find_log_board(project: Project) -> Document | None:
    """Return the main board, unless it is only a task list without a log and another board has a log."""
    if project.settings["paths.board"]:
        documents = map(project.load_document, project.list_paths("board"))
        return next((project.select_section(document, "board") for document in documents), None)
    main_board = None
    for path in project.list_paths("board"):
        try:
            document = project.load_document(path)
        except DocuratorError:
            if main_board is None:
                raise
            continue
        if not is_design_note(document):
            if (main_board is None and get_stem(path).lower() == "state") or find_log(document):
                return document
            main_board = main_board or document
    return main_board


def _create_board(project: Project) -> Document:
    paths = (f"{project.get_document_directory()}/{name}" for name in _DEFAULT_BOARD_NAMES)
    path = next((path for path in paths if project.read_bytes(path) is None), "")
    if not path or project.settings["paths.board"]:
        raise DocuratorError(
            "NO_BOARD", "The project has no board.", "Name a Markdown file in `paths.board`."
        )
    return parse_document(path, f"# {get_stem(path).upper()}\n".encode())


def _get_active_plan_number(project: Project) -> str:
    active_stems = [get_stem(plan.path) for plan in project.list_plans() if plan.status == "in-progress"]
    return "".join(re.findall(r"^\d+[a-z]?\b", active_stems[0])) if len(active_stems) == 1 else ""
