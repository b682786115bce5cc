"""Reparse only the edited sections of a large file.

A top-level heading closes every preceding block, so the blocks outside those sections can be reused. This is
for readers of several versions of a file; a plan always uses a full parse.
"""

import copy

from docurator.store.markdown.document import Block, Document

_LOOKAHEAD_LINES = 3  # lines, from a heading, that determine whether it parses as a heading
_MAX_CACHED_FILES = 4


class IncrementalParser:
    """Caches the most recent documents that have at least `min_lines` lines."""

    def __init__(self, min_lines: int = 300) -> None:
        self._min_lines = min_lines
        self._cached_documents: dict[str, Document] = {}

    def __call__(self, document: Document) -> Document:
        if len(document.lines) < self._min_lines:
            return document
        old = self._cached_documents.pop(document.path, None)
        if old is not None and old.data == document.data:
            document = old  # readers memoize their result for each instance
        elif old is not None and (blocks := _reparse_blocks(old, document)) is not None:
            # plans share the original, which must retain its full parse
            document = copy.copy(document)
            vars(document)["_parsed"] = (blocks, {})
        self._cached_documents[document.path] = document
        self._cached_documents = dict(list(self._cached_documents.items())[-_MAX_CACHED_FILES:])
        return document


def _reparse_blocks(old: Document, new: Document) -> list[Block] | None:
    """Return the blocks of `new`, reusing those of `old` that the edit did not affect.

    Return None if front matter, link definitions or an unclosed block could extend the edit's effect.
    """
    if old.env or old.front_matter.end != new.front_matter.end:
        return None
    min_line_count, shift = min(len(old.lines), len(new.lines)), len(new.lines) - len(old.lines)
    prefix_length = next(
        (index for index in range(min_line_count) if old.lines[index] != new.lines[index]), min_line_count
    )
    suffix_length = next(
        (n for n in range(min_line_count - prefix_length) if old.lines[-1 - n] != new.lines[-1 - n]),
        min_line_count - prefix_length,
    )
    heading_lines = [block.start for block in old.blocks if _is_atx_heading(block)]
    start = max(
        (index for index in heading_lines if index + _LOOKAHEAD_LINES <= prefix_length),
        default=new.front_matter.end,
    )
    end = next(
        (
            index
            for index in heading_lines
            if index >= len(old.lines) - suffix_length and index + shift >= start
        ),
        None,
    )
    lines = new.lines[start : None if end is None else end + shift + _LOOKAHEAD_LINES]
    # The leading heading prevents the first lines from being parsed as front matter.
    fragment = Document(new.path, "".join(f"{line}\n" for line in ("#", "", *lines)).encode())
    if fragment.env:
        return None
    leading_blocks = [block for block in old.blocks if block.start < start]
    reparsed_blocks = [_shift_block(block, start - 2) for block in fragment.blocks[1:]]
    if end is None:
        return leading_blocks + reparsed_blocks
    if not any(_is_atx_heading(block) and block.start == end + shift for block in reparsed_blocks):
        return None
    trailing_blocks = [
        _shift_block(block, shift) if shift else block for block in old.blocks if block.start >= end
    ]
    return (
        leading_blocks + [block for block in reparsed_blocks if block.start < end + shift] + trailing_blocks
    )


def _is_atx_heading(block: Block) -> bool:
    return block.kind == "heading" and block.marker.startswith("#")


def _shift_block(block: Block, line_offset: int) -> Block:
    shifted = Block(block.kind, block.start + line_offset, block.end + line_offset)
    shifted.text, shifted.marker, shifted.info = block.text, block.marker, block.info
    shifted.level, shifted.cells = block.level, block.cells
    shifted.children = [_shift_block(child, line_offset) for child in block.children]
    return shifted
