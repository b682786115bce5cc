"""Delete or rewrite the line of a stale claim, in every file that has a copy of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Block, Document, walk_blocks
from docurator.store.markdown.source import Splice, find_text_column
from docurator.store.project import Project
from docurator.store.review.effects import Authored
from docurator.store.review.html_pages import plan_page_updates
from docurator.store.review.transaction import commit_plan
from docurator.store.sources.generated import locate_source


class ClaimLocation(NamedTuple):
    """Where an analysis reported the stale `token`. `line` is 1-based."""

    path: str
    line: int
    token: str


class ClaimLine(NamedTuple):
    """The line `text` with the stale `token`. `line_numbers` has its 1-based number in each file."""

    token: str
    text: str
    line_numbers: dict[str, int]


class LineDeletion(NamedTuple):
    """`is_self_contained` is false if `plan` removes further lines, or may leave part of a sentence."""

    plan: Plan
    is_self_contained: bool


def _read_line(project: Project, path: str, line_number: int) -> str:
    return "".join(project.load_document(path).lines[line_number - 1 : line_number])


def is_current(project: Project, location: ClaimLocation) -> bool:
    """Return whether the line still has the token. Otherwise the file changed after the analysis."""
    return location.token in _read_line(project, location.path, location.line)


def find_claim_lines(project: Project, locations: Iterable[ClaimLocation]) -> list[ClaimLine]:
    """Return the current lines at `locations`. Copies, and the source of a generated file, are merged."""
    claim_lines: dict[tuple[str, str], ClaimLine] = {}
    for path, line_number, token in locations:
        if token in (text := _read_line(project, path, line_number)):
            claim_line = claim_lines.setdefault((token, text), ClaimLine(token, text, {}))
            for name, number in ((path, line_number), locate_source(project, path, line_number)):
                if _read_line(project, name, number) == text:
                    claim_line.line_numbers.setdefault(name, number)
    return list(claim_lines.values())


def _make_changed_error(path: str) -> DocuratorError:
    return DocuratorError("DIFF_CHANGED", f"{path} has changed, so nothing was written.", "Select it again.")


def _load_unchanged_document(project: Project, path: str, claim_line: ClaimLine) -> Document:
    if _read_line(project, path, claim_line.line_numbers[path]) != claim_line.text:
        raise _make_changed_error(path)
    return project.load_document(path)


def _find_deletion_range(document: Document, index: int) -> tuple[int, int, bool]:
    """Return the 0-based lines to delete for line `index`, and whether that is self-contained."""
    lines = document.lines
    blocks = [block for block in walk_blocks(document.blocks) if block.start <= index < block.end]
    if not blocks:  # front matter, or a link definition
        return index, index + 1, False
    leaf = blocks[-1]
    item: Block | None = next((block for block in reversed(blocks) if block.kind == "item"), None)
    if item and leaf.kind == "paragraph" and leaf.start == item.start:
        return item.start, item.end, item.end - item.start == 1
    match leaf.kind:
        case "row" if index == blocks[-2].start:  # a table cannot lose its header
            return blocks[-2].start, blocks[-2].end, False
        case "row":
            return index, index + 1, True
        case "fence" | "code":
            start, end = index, index + 1
            while start > leaf.start and lines[start - 1].endswith("\\"):
                start -= 1
            while end < leaf.end and lines[end - 1].endswith("\\"):
                end += 1
            other_lines = (*lines[leaf.start + 1 : start], *lines[end : leaf.end - 1])
            if leaf.kind == "fence" and not any(map(str.strip, other_lines)):
                return leaf.start, leaf.end, False
            return start, end, end - start == 1
    return index, index + 1, leaf.kind == "paragraph" and leaf.end - leaf.start == 1


def plan_line_deletion(project: Project, claim_line: ClaimLine) -> LineDeletion:
    """Plan the deletion of `claim_line`. A list item or a continued command is deleted whole."""
    plan, is_self_contained = [], True
    for path, line_number in claim_line.line_numbers.items():
        document = _load_unchanged_document(project, path, claim_line)
        start, end, is_whole_block = _find_deletion_range(document, line_number - 1)
        lines = document.lines
        if not "".join(lines[end : end + 1]).strip():  # leave one blank line between the adjacent blocks
            if start and not lines[start - 1].strip():
                start -= 1
            elif not start and end < len(lines):
                end += 1
        plan.append(FileChange(path, document.data, document.apply_splices(Splice(start, end, []))))
        is_self_contained &= is_whole_block
    return LineDeletion(plan, is_self_contained)


def _commit_files(project: Project, label: str, plan: Sequence[FileChange]) -> str:
    def make_plan() -> Plan:
        for change in plan:
            if project.read_bytes(change.path) != change.before:
                raise _make_changed_error(change.path)
        return [*plan, *plan_page_updates(project, list(plan))]

    commit_plan(project, label, make_plan, Authored())
    return label


def delete_line(project: Project, claim_line: ClaimLine, deletion: LineDeletion) -> str:
    """Write `deletion` as one undoable step, and return its label."""
    return _commit_files(project, f"Delete the line with {claim_line.token}", deletion.plan)


def split_line_prefix(text: str) -> tuple[str, str]:
    """Return the indentation and list or quote markers of `text`, and its remainder."""
    column = find_text_column(text)
    return text[:column], text[column:]


def rewrite_line(project: Project, claim_line: ClaimLine, new_text: str) -> str:
    """Replace the text after the markers of `claim_line` as one undoable step, and return its label."""
    if not new_text.strip():
        raise DocuratorError("INVALID_INPUT", "The line is empty.", "Cancel, and delete the line instead.")
    prefix, old_text = split_line_prefix(claim_line.text)
    indent = "".join(character if character in "\t>" else " " for character in prefix)
    first_line, *other_lines = (new_text.rstrip() + old_text[len(old_text.rstrip()) :]).split("\n")
    new_lines = [prefix + first_line, *(indent + line for line in other_lines)]
    plan = []
    for path, line_number in claim_line.line_numbers.items():
        document = _load_unchanged_document(project, path, claim_line)
        splice = Splice(line_number - 1, line_number, new_lines)
        plan.append(FileChange(path, document.data, document.apply_splices(splice)))
    return _commit_files(project, f"Edit the line with {claim_line.token}", plan)
