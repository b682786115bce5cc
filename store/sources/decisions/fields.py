"""Parse an entry's labelled fields: `Status: x` lines, `## Status` sections and table cells."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from docurator.store.core.status import parse_status
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.source import find_text_column
from docurator.store.sources.decisions.label_parser import classify_label

PROSE_ROLES = ("why", "decision", "context", "options", "other", "")
_LABEL_PATTERN = re.compile(
    r"(?:[^\w\s*`\[\\&]{1,2} )?"  # optional emoji prefix
    r"(?:(\*\*|__|\*|_)((?!&#)[^*_:：\\]{1,40})(?:[:：]\s*\1|\1(?:\s*[:：])?)|([^*_:：\\.,&`]{1,40})[:：])\s*"
)
_BARE_LABEL_PATTERN = re.compile(r"[A-Z][A-Za-z ]{2,30}")  # a whole line, without a colon
_NEXT_LABEL_PATTERN = re.compile(
    r"(?:(?<=\s)[·|•]\s+|(?<=[.;。；｜])\s*|(?<=\S)\s+(?=\*\*))(?=[*_]{0,2}[^\W\d][\w ]{1,14}[*_]{0,2}[:：])"
)
_RELATION_PATTERN = re.compile(r"[*_]*(\w+(?: \w+)?)[*_]* +(?=[\[“\d]|[A-Z]+-?\d|ADR)")
# A sentence that states the status of its own decision. The match ends before the status keyword.
_STATEMENT_PATTERN = re.compile(
    r"(?i)(?!.*\b(?:in part|partial|except|only)\b)[\W_]*(?:(?:note|update|warning)[\W_]+)?"
    r"(?:this (?:adr|decision|record|proposal|rfc)(?: record)? (?:is|was|has been)(?: now| since)? [*_]*"
    r"(?=superseded|replaced|deprecated|obsolete|rejected|withdrawn)"
    r"|[本此该]决策(?=已被[^部。]{0,60}[取替]代|已[废弃]))"
)


class Field(NamedTuple):
    """The source position of a labelled value.

    The value starts at `column` of `line` and ends at column `stop` if another field follows on that line.
    `end` is its exclusive end line. For a section, `level` is the heading level and `line` is the heading's
    line.
    """

    role: str
    label: str
    line: int
    start: int
    column: int
    stop: int
    end: int = 0
    level: int = 0
    is_cell: bool = False


class LeafBlock(NamedTuple):
    block: Block
    depth: int  # list nesting depth
    parent: Block | None


def list_top_level_blocks(document: Document) -> list[Block]:
    """Return the top-level blocks, with accidental setext headings converted to paragraphs.

    In a document that uses `##` headings, text directly above `---` is not meant as a heading.
    """
    if not any(block.marker.startswith("##") for block in document.blocks):
        return document.blocks
    blocks = []
    for block in document.blocks:
        is_accidental_heading = block.kind == "heading" and block.marker == "-"
        blocks.append(Block("paragraph", block.start, block.end - 1) if is_accidental_heading else block)
        blocks[-1].text = block.text
    return blocks


@lru_cache(maxsize=4)
def map_leaf_blocks(document: Document) -> dict[int, LeafBlock]:
    """Map each line index to the paragraph, heading, row or code block that contains it."""
    leaves_by_line: dict[int, LeafBlock] = {}

    def visit_blocks(blocks: list[Block], depth: int, parent: Block | None) -> None:
        for block in blocks:
            if block.children:
                visit_blocks(block.children, depth + (block.kind == "list"), block)
            else:
                leaves_by_line.update(
                    dict.fromkeys(range(block.start, block.end), LeafBlock(block, depth, parent))
                )

    visit_blocks(list_top_level_blocks(document), 0, None)
    return leaves_by_line


def _parse_label(text: str, column: int, line: int) -> Field | None:
    relation_match = _RELATION_PATTERN.match(text, column)
    if relation_match and (role := classify_label(relation_match[1])) in ("supersedes", "successor"):
        return Field(role, relation_match[1], line, column, relation_match.end(), len(text))
    bare_label = text.strip() if column == 0 and _BARE_LABEL_PATTERN.fullmatch(text) else ""
    if bare_label and (role := classify_label(bare_label)) not in ("", "number"):
        return Field(role, bare_label, line, column, len(text), len(text))
    match = _LABEL_PATTERN.match(text, column)
    if not match:
        return None
    label, has_colon = (match[2] or match[3]).strip(), ":" in match[0] or "：" in match[0]
    role = classify_label(label)
    if (label and match[1] and has_colon) or (role and (has_colon or match[1] in ("**", "__"))):
        return Field(role, label, line, column, match.end(), len(text))
    return None


def parse_line_fields(text: str, line: int = 0, start_column: int = 0) -> list[Field]:
    """Return the fields in the single line `text`, ignoring a title or other text before `start_column`."""
    first_field = None if start_column else _parse_label(text, find_text_column(text), line)
    fields = [first_field] if first_field else []
    if start_column or (first_field and first_field.role not in PROSE_ROLES):
        for separator in _NEXT_LABEL_PATTERN.finditer(
            text, first_field.column if first_field else start_column, 2000
        ):
            if (field := _parse_label(text, separator.end(), line)) and (field.role or not start_column):
                fields[-1:] = [
                    previous_field._replace(stop=separator.start()) for previous_field in fields[-1:]
                ]
                fields.append(field)
                if field.role in PROSE_ROLES[:3] or (
                    fields[0].role == "status" and "—" in text[: field.start]
                ):
                    break
    return fields


def is_status_notice(text: str) -> bool:
    """Return whether `text` states a status without a label, as `> **Superseded** by 0007` does."""
    column = find_text_column(text)
    status_match = (
        parse_status(text[column : column + 40])
        if ">" in text[:column] or "**" in text[column : column + 6]
        else None
    )
    return bool(
        status_match and status_match.is_first_word and status_match.status in ("superseded", "deprecated")
    )


def _iter_cell_fields(document: Document, row: Block, table: Block) -> Iterator[Field]:
    """Yield the fields in `row` of a metadata table.

    The labels are in the first column, or in the header if `table` has one body row.
    """
    text, header = document.lines[row.start], table.children[0].cells
    is_horizontal = (
        len(table.children) == 2 and row is table.children[1] and all(map(classify_label, header[:2]))
    )
    offset = 0
    for column, cell in enumerate(row.cells):
        offset = max(text.find(cell, offset), offset)
        label = header[column] if is_horizontal else row.cells[0] if column == 1 and len(header) == 2 else ""
        if classify_label(label) and (row is not table.children[0] or not classify_label(cell)):
            yield Field(
                classify_label(label), label, row.start, 0, offset, offset + len(cell), row.end, is_cell=True
            )
        offset += len(cell)


def _continues_sentence(previous_line: str, line: str) -> bool:
    """Return whether `line` is the wrapped remainder of a sentence, so that its first words are no label."""
    is_wrapped = line.lstrip("> ")[:1].islower() and previous_line.rstrip()[-1:].isalpha()
    return is_wrapped and " " in previous_line.strip() and not re.match(r"[\w -]{1,20}[:：]", line.strip())


def scan_fields(document: Document, start: int, end: int, max_depth: int = 1) -> list[Field]:
    """Return the fields on lines `start` to `end`.

    Skip fields that describe a considered option, and those in lists nested deeper than `max_depth`.
    """
    fields: list[Field] = []
    lines, leaves_by_line = document.lines, map_leaf_blocks(document)
    options_level = 0  # heading level of the enclosing options section, or 0
    for line_index in range(start, end):
        block, list_depth, parent = leaves_by_line.get(line_index) or (None, 0, None)
        if block and block.kind == "heading" and line_index == block.start:
            inline_fields = parse_line_fields(lines[line_index].replace("#", " "), line_index)
            role = classify_label(block.text)
            options_level = (
                options_level if 0 < options_level < block.level else block.level * (role == "options")
            )
            if (
                inline_fields
                and inline_fields[0].role
                and lines[line_index][inline_fields[0].column :].strip()
            ):
                fields.append(inline_fields[0]._replace(start=0, end=line_index + 1, level=block.level))
            else:
                line_length = len(lines[line_index])
                role = role if not options_level or options_level == block.level else ""
                fields.append(
                    Field(role, block.text, line_index, 0, line_length, line_length, block.end, block.level)
                )
        elif block and block.kind == "row" and parent and not options_level:
            fields += _iter_cell_fields(document, block, parent)
        elif block and block.kind == "paragraph" and list_depth <= max_depth:
            line_fields = parse_line_fields(lines[line_index], line_index)
            if statement := _STATEMENT_PATTERN.match(lines[line_index]):
                line_fields = [Field("statement", "", line_index, 0, statement.end(), len(lines[line_index]))]
            elif line_index > block.start and _continues_sentence(lines[line_index - 1], lines[line_index]):
                line_fields = [f for f in line_fields if f.role not in ("supersedes", "successor")]
            elif not line_fields and is_status_notice(lines[line_index]):
                line_fields = [
                    Field(
                        "notice",
                        "",
                        line_index,
                        0,
                        find_text_column(lines[line_index]),
                        len(lines[line_index]),
                    )
                ]
            fields += [f for f in line_fields if not options_level or f.role in ("supersedes", "successor")]
    return [
        field._replace(end=_find_field_end(document, fields, index, end))
        for index, field in enumerate(fields)
    ]


def _find_field_end(document: Document, fields: list[Field], index: int, end: int) -> int:
    field = fields[index]
    inline_value = document.lines[field.line][field.column : field.stop].strip()
    if field.is_cell or (inline_value and field.role not in PROSE_ROLES):
        return field.line + 1
    for other_index in range(index + 1, len(fields)):
        other_field = fields[other_index]
        if other_field.level:
            ends_field = not field.level or other_field.level <= field.level or bool(other_field.role)
        else:
            ends_field = (
                other_field.role not in ("", "notice", "statement", "successor")
                if field.level
                else other_field.role != "notice"
            )
        if ends_field and other_field.line > field.line:
            return other_field.line
    return end


def iter_value_lines(document: Document, field: Field) -> Iterator[tuple[int, int, str]]:
    """Yield the line index, text column and text of each non-blank line in the value of `field`."""
    if inline_value := document.lines[field.line][field.column : field.stop].strip():
        yield field.line, field.column, inline_value
    yield from iter_text_lines(document, field.line + 1, field.end)


def iter_text_lines(document: Document, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    leaves_by_line = map_leaf_blocks(document)
    for line_index in range(start, end):
        if line_index in leaves_by_line and leaves_by_line[line_index].block.kind in (
            "paragraph",
            "fence",
            "code",
            "dt",
        ):
            column = (
                find_text_column(document.lines[line_index])
                if leaves_by_line[line_index].block.kind == "paragraph"
                else 0
            )
            if text := document.lines[line_index][column:].strip():
                yield line_index, column, text
