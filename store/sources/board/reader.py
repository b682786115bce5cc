"""Parse a board into one section per level-2 heading and a flat list of items and table rows."""

import posixpath
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from docurator.store.core.dates import DateMatch, find_date
from docurator.store.core.entries import BoardItem, BoardSection, Diagnostic
from docurator.store.core.text import normalize_name, truncate_text
from docurator.store.markdown.document import Block, Document, walk_blocks
from docurator.store.markdown.inline import extract_links, extract_plain_text
from docurator.store.sources.board import DESIGN_NOTE, outline
from docurator.store.sources.board.classification import is_design_note
from docurator.store.sources.board.outline import (
    CHECKBOX,
    OutlineSection,
    find_leading_date,
    get_item_text,
    match_checkbox,
)
from docurator.store.sources.board.section_types import classify_columns, classify_heading
from docurator.store.sources.parse_result import ParseResult

_EMPTY_CELLS = ("", "-", "–", "—")
_CURRENT_TASK = r"(?im)^\W{0,4}(?:current[ _](?:task|focus)|active[ _]step)\W{0,2}[:：](.+)"


def read_document(document: Document) -> ParseResult:
    reader = _BoardReader(document)
    for section in outline.split_sections(document):
        if section.title or any(
            block.kind not in ("html", "rule") and block.level != 1 for block in section.blocks
        ):
            reader.add_section(section)
    if not reader.entries:
        message = f"{document.path} has a board's filename but no sections, items or text."
        reader.diagnostics.append(Diagnostic(document.path, 1, "NOT_UNDERSTOOD", message))
    file_format = DESIGN_NOTE if is_design_note(document) else "board"
    return ParseResult(
        tuple(reader.entries), tuple(reader.diagnostics), file_format, outline.get_verification_date(document)
    )


def classify_section(section: OutlineSection) -> str:
    """Return the role of `section` from its heading, or from its content if the heading is unrecognized."""
    role = classify_heading(section.title)
    if role is not None:
        return role
    table_headers = (
        normalize_name(" ".join(block.children[0].cells)) for block in section.blocks if block.kind == "table"
    )
    if any("waiting on" in header for header in table_headers):
        return "waiting"
    bullets = [item for block in section.blocks if block.kind == "list" for item in block.children]
    dated_count = sum(bool(find_leading_date(get_item_text(item))) for item in bullets)
    is_plan = re.search(r"(?i)decision|milestone|deadline|release|决策|里程碑", section.title)
    return "log" if dated_count * 2 > len(bullets) and not is_plan else ""


def list_linked_paths(document: Document, text: str) -> tuple[str, ...]:
    """Return the project paths of the links in the inline Markdown `text`."""
    targets = (re.split("[#?]", link.target)[0] for link in extract_links(text, document.env))
    directory = posixpath.dirname(document.path)
    return tuple(
        posixpath.normpath(posixpath.join(directory, unquote(target))).lstrip("/")
        for target in targets
        if target and not re.match(r"[\w+.-]+:|//", target)
    )


def _extract_summary(section: OutlineSection) -> str:
    """Return the value of the current-task line, else the first paragraph."""
    text_blocks = [block for block in section.blocks if block.kind in ("paragraph", "fence")]
    task_match = next(filter(None, (re.search(_CURRENT_TASK, block.text) for block in text_blocks)), None)
    if task_match:
        return truncate_text(extract_plain_text(task_match[1].lstrip("*_ ")), 400)
    return truncate_text(
        extract_plain_text(next((block.text for block in text_blocks if block.kind == "paragraph"), "")), 400
    )


def _iter_items(blocks: list[Block], depth: int = 0) -> Iterator[tuple[Block, int, dict[str, int]]]:
    """Yield each list item and table body row with its depth and, for a row, its column roles."""
    for block in blocks:
        if block.kind == "table":
            columns = classify_columns(block.children[0].cells)
            yield from ((row, depth, columns) for row in block.children[1:])
            continue
        if block.kind == "item":
            yield block, depth, {}
        yield from _iter_items(block.children, depth + (block.kind == "item"))


class _BoardReader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.entries: list[BoardSection | BoardItem] = []
        self.diagnostics = list(outline.list_front_matter_diagnostics(document))
        self._id_counts: Counter[str] = Counter()

    def _make_unique_id(self, base_id: str) -> str:
        self._id_counts[base_id] += 1
        return base_id if self._id_counts[base_id] == 1 else f"{base_id}-{self._id_counts[base_id]}"

    def add_section(self, section: OutlineSection) -> None:
        path, role = self.document.path, classify_section(section)
        if not role and any(
            b.kind == "fence" and re.search(_CURRENT_TASK, b.text) for b in walk_blocks(section.blocks)
        ):
            role = "active"
        section_id = self._make_unique_id(
            f"{path}#" + "-".join(re.findall(r"\w+", normalize_name(section.title)))
        )
        end = max(section.end, section.start + 1)
        self.entries.append(
            BoardSection(
                section_id, section.title, path, section.start + 1, end, role, _extract_summary(section)
            )
        )
        role_stack = [(2, role)]  # (level, role) of the enclosing headings, outermost first
        for block in section.blocks:
            if block.level > 2:
                role_stack = [ancestor for ancestor in role_stack if ancestor[0] < block.level]
                subheading_role = (
                    None if role_stack[-1][1] == "log" else classify_heading(extract_plain_text(block.text))
                )
                role_stack.append(
                    (block.level, role_stack[-1][1] if subheading_role is None else subheading_role)
                )
            for item, depth, columns in _iter_items([block]):
                self._add_item(item, depth, columns, section_id, role_stack[-1][1])

    def _add_item(
        self, block: Block, depth: int, columns: dict[str, int], section_id: str, role: str
    ) -> None:
        checkbox, assignee = match_checkbox(block), ""
        if block.kind == "row":
            source = " ".join(block.cells)
            cells = ["" if CHECKBOX.fullmatch(cell) else extract_plain_text(cell) for cell in block.cells]
            cells = ["" if cell in _EMPTY_CELLS else cell for cell in cells]
            text = " · ".join(filter(None, cells))
            assignee = cells[columns["who"]] if "who" in columns else ""
            date = find_date(cells[columns["date"]] if "date" in columns else text)
        else:
            source = get_item_text(block)[checkbox.end() if checkbox else 0 :]
            text = extract_plain_text(source)
            date = find_leading_date(text) if role == "log" else find_date(text)
        if not text and not checkbox:
            return  # an empty template placeholder
        path = self.document.path
        item_id = self._make_unique_id(
            f"item-{zlib.crc32(f'{section_id} {normalize_name(text)}'.encode()):08x}"
        )
        checked = bool(checkbox[1].strip()) if checkbox else None
        day, linked_paths = self._validate_date(date, block, role), list_linked_paths(self.document, source)
        self.entries.append(
            BoardItem(
                item_id,
                text,
                path,
                block.start + 1,
                block.end,
                section_id,
                checked,
                depth,
                day,
                linked_paths,
                role,
                assignee,
            )
        )

    def _validate_date(self, date: DateMatch | None, block: Block, role: str) -> str:
        """Return the ISO day of `date`, or "". Report an invalid date only for the log and waiting roles,
        which use it.
        """
        if date and date.error and role in ("log", "waiting"):
            path = self.document.path
            self.diagnostics.append(
                Diagnostic(path, block.start + 1, "BAD_DATE", f"In {path}, {date.error}.")
            )
        return date.day if date else ""
