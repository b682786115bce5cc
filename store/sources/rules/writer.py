"""Insert a rule into an instruction file, matching the file's formatting."""

from docurator.store.core.changes import FileChange
from docurator.store.core.entries import Rule
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import split_lines
from docurator.store.markdown.document import Document, walk_blocks
from docurator.store.markdown.source import Splice
from docurator.store.sources.rules.reader import get_section_level, read_document
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document
from docurator.store.workspace.file_kinds import INSTRUCTION_BLOCK_MARKERS


def insert_rule(
    snapshot: ProjectSnapshot, path: str, section: Rule | None, title: str, text: str
) -> FileChange:
    document = snapshot.load_document(path)
    level = get_section_level(document)
    lines = _demote_headings(level, [line.rstrip("\r\n") for line in split_lines(text.strip())])
    if section:
        splice = _append_to_section(document, section, lines)
    else:
        end = len(document.lines)
        leading_blank = [""] if end and document.lines[-1].strip() else []
        splice = Splice(end, end, [*leading_blank, f"{'#' * level} {title}", "", *lines])
    after = document.apply_splices(splice)
    _validate_insertion(document, after, section, level)
    return FileChange(path, snapshot.read_bytes(path), after)


def _demote_headings(level: int, lines: list[str]) -> list[str]:
    """Return `lines` with headings demoted below `level`, so that none starts a new section."""
    headings = [
        block
        for block in Document("", "\n".join(["text", "", *lines]).encode()).blocks
        if block.kind == "heading"
    ]
    shift = level + 1 - min((heading.level for heading in headings), default=level + 1)
    for heading in reversed(headings) if shift > 0 else ():
        heading_marker = "#" * min(heading.level + shift, 6)
        lines[heading.start - 2 : heading.end - 2] = [f"{heading_marker} {' '.join(heading.text.split())}"]
    return lines


def _append_to_section(document: Document, section: Rule, lines: list[str]) -> Splice:
    """Return a splice that appends `lines` to `section`, before any subsection, break or marked block.

    A single paragraph that follows a list becomes a list item.
    """
    blocks = [block for block in document.blocks if section.line - 1 <= block.start < section.end]
    end_indexes = (
        index
        for index, block in enumerate(blocks)
        if index and (block.kind == "heading" or document.lines[block.start] == INSTRUCTION_BLOCK_MARKERS[0])
    )
    direct_blocks = blocks[: next(end_indexes, None)]
    last_block = next((block for block in reversed(direct_blocks) if block.kind != "rule"), direct_blocks[0])
    new_blocks = Document("", "\n".join(lines).encode()).blocks
    trailing_blank = [""] if "".join(document.lines[last_block.end : last_block.end + 1]).strip() else []
    if last_block.kind == "list" and [block.kind for block in new_blocks] == ["paragraph"]:
        item = last_block.children[-1]
        marker = f"{int(item.info) + 1 if item.info else ''}{item.marker} "
        lines = [marker + lines[0], *(" " * len(marker) + line for line in lines[1:])]
    elif not (
        last_block.kind == "list"
        and new_blocks
        and new_blocks[0].kind == "list"
        and new_blocks[0].marker == last_block.marker
    ):
        lines = ["", *lines]
    return Splice(last_block.end, last_block.end, [*lines, *trailing_blank])


def _validate_insertion(document: Document, after: bytes, section: Rule | None, level: int) -> None:
    """Raise UNSAFE_EDIT if `after` changes how other sections, or one appended later, are parsed."""
    sentinel_section = f"\n\n{'#' * level} End\n\nEnd.\n".encode()
    old_document, new_document = (
        parse_valid_document(document.path, data + sentinel_section) for data in (document.data, after)
    )
    titles = [
        [rule.title for rule in read_document(version).entries] for version in (old_document, new_document)
    ]
    if not section:
        del titles[1][-2:-1]
    heading_counts = [
        sum(block.kind == "heading" for block in walk_blocks(version.blocks))
        for version in (old_document, new_document)
    ]
    if titles[0] != titles[1] or titles[1][-1:] != ["End"] or heading_counts[1] < heading_counts[0]:
        message = f"The text would change other sections of {document.path}."
        fix = "Close any open code fence or comment in it, or add the rule in an editor."
        raise DocuratorError("UNSAFE_EDIT", message, fix, path=document.path)
