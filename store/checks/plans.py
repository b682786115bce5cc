"""Rules for plans and their status on the board."""

import posixpath
import re
from collections.abc import Iterator
lazy from urllib.parse import unquote

from docurator.store.checks.context import CheckContext, is_template
from docurator.store.checks.document_metadata import DocumentMetadata
from docurator.store.checks.finding import WARNING, Finding
from docurator.store.checks.protocol import PLAN_STATUSES
lazy from docurator.store.markdown.document import walk_blocks
lazy from docurator.store.markdown.inline import extract_links

_PlanMention = tuple[int, tuple[str, ...], tuple[str, ...]]  # line, file names, statuses
_OPEN_STATUSES = ("todo", "in-progress")
_STATUS_PATTERN = "|".join(PLAN_STATUSES)
_QUOTED_STATUS = re.compile(rf"`({_STATUS_PATTERN})`")
_FILE_NAME = re.compile(r"(?<![\w.%-])\d[\w.%-]{0,200}\.md")
_DATE_PREFIX = re.compile(r"[\s`*_]*\d{4}-\d\d-\d\d")


def _get_plan_metadata(context: CheckContext) -> dict[str, DocumentMetadata]:
    context.require_protocol()
    paths = (path for path in context.project.list_paths("plan") if not is_template(path))
    return {
        path: context.maintained_documents[path] for path in paths if path in context.maintained_documents
    }


def check_single_active_plan(context: CheckContext) -> Iterator[Finding]:
    active_plans = {
        path: metadata
        for path, metadata in _get_plan_metadata(context).items()
        if metadata.get_field("status")[0] == "in-progress"
    }
    for path, metadata in active_plans.items() if len(active_plans) > 1 else ():
        other_path = next(name for name in active_plans if name != path)
        message = f"It is in-progress, and so is {other_path}."
        yield Finding(path, metadata.get_field("status")[1], message, "Finish or park all but one.")


def check_unchecked_boxes(context: CheckContext) -> Iterator[Finding]:
    for path, metadata in _get_plan_metadata(context).items():
        for line in metadata.unchecked_box_lines if metadata.get_field("status")[0] == "done" else ():
            fix = "Tick it, move it to another plan, or reopen this one."
            yield Finding(path, line, "The plan is done, but this box is open.", fix)


def check_recorded_commands(context: CheckContext) -> Iterator[Finding]:
    for path, metadata in _get_plan_metadata(context).items():
        status, line = metadata.get_field("status")
        if status == "done" and not metadata.has_command:
            fix = "Add a code block with the command that proved it, and its result."
            yield Finding(path, line, "The plan is done, but records no command.", fix)


def check_dangling_dependencies(context: CheckContext) -> Iterator[Finding]:
    plans = _get_plan_metadata(context)
    known_ids = {
        metadata.get_field("id")[0] for metadata in context.documents.values() if metadata.front_matter
    }
    for name in map(posixpath.basename, context.project.list_paths("plan")):
        number = name.partition("-")[0]
        known_ids.update((name, name.removesuffix(".md"), number, number.lstrip("0"), f"plan-{number}"))
    for path, metadata in plans.items():
        names, line = metadata.get_field("depends-on")
        for name in names.split(", "):
            if any(map(str.isalnum, name)) and name not in ("none", "null") and name not in known_ids:
                fix = "Name a plan by its id, or remove it."
                yield Finding(path, line, f"It depends on {name}, which no plan has as its id.", fix)


def _list_plan_mentions(context: CheckContext, board_path: str) -> list[_PlanMention]:
    """Return the board's rows and paragraphs that name a plan, except dated ones, which are history."""

    def parse_mentions() -> list[_PlanMention]:
        document = context.project.load_document(board_path)
        log_sections = [
            s for s in context.project.list_sections() if s.role == "log" and s.path == board_path
        ]
        mentions = []
        for block in walk_blocks(document.blocks):
            cells = block.cells or [block.text] * (block.kind in ("paragraph", "heading"))
            if (
                not cells
                or _DATE_PREFIX.match(cells[0])
                or any(s.line <= block.start < s.end for s in log_sections)
            ):
                continue
            text = " | ".join(cells)
            targets = " ".join(link.target for link in extract_links(text, document.env))
            names = [unquote(name) for name in _FILE_NAME.findall(f"{text} {targets}")]
            cell_statuses = [word for cell in cells if (word := cell.strip("`*_ ").lower()) in PLAN_STATUSES]
            if names:
                mentions.append(
                    (block.start + 1, tuple(names), tuple(cell_statuses or _QUOTED_STATUS.findall(text)))
                )
        return mentions

    return context.project.cache.get_or_compute(
        "check.claims", context.project.cache.compute_signature([board_path]), parse_mentions
    )


def check_board_statuses(context: CheckContext) -> Iterator[Finding]:
    """Report plans whose status differs from the board.

    A row describes the first plan that it names; later ones may only be blockers.
    """
    plans, board_path = _get_plan_metadata(context), context.get_first_path("board")
    if (
        not plans
        or board_path not in context.maintained_documents
        or context.maintained_documents[board_path].conflict_line
    ):
        return
    mentions_by_plan: dict[str, list[_PlanMention]] = {}
    for mention in _list_plan_mentions(context, board_path):
        mentions_by_plan.setdefault(mention[1][0], []).append(mention)
    for path, metadata in plans.items():
        (status, status_line), mentions = (
            metadata.get_field("status"),
            mentions_by_plan.get(posixpath.basename(path), []),
        )
        for line, _, board_statuses in mentions if status in PLAN_STATUSES else ():
            if board_statuses and status not in board_statuses:
                message = f"The board says {board_statuses[0]}, but {path} says {status}."
                yield Finding(board_path, line, message, "Correct the one that is out of date.")
        if status in _OPEN_STATUSES and not mentions:
            fix = f"Add a row to {board_path} with a link to it and `{status}`."
            yield Finding(path, status_line, f"The plan is {status}, but is not on the board.", fix)
        elif status in _OPEN_STATUSES and not any(board_statuses for _, _, board_statuses in mentions):
            message = f"The board names {path} without its status."
            yield Finding(board_path, mentions[0][0], message, f"Add `{status}` beside it.", severity=WARNING)
