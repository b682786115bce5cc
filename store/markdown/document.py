"""Parse a Markdown file into a tree of blocks with source line ranges."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

lazy from markdown_it import MarkdownIt
lazy from mdit_py_plugins.deflist import deflist_plugin

from docurator.store.core import limits
from docurator.store.markdown.front_matter import FrontMatter, read_front_matter
from docurator.store.markdown.source import Source
lazy from docurator.store.markdown.block_tokens import tokenize_blocks

_BLOCK_KINDS = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "list_item_open": "item",
    "blockquote_open": "quote",
    "table_open": "table",
    "tr_open": "row",
    "dl_open": "deflist",
    "dt_open": "dt",
    "dd_open": "dd",
    "fence": "fence",
    "code_block": "code",
    "html_block": "html",
    "hr": "rule",
}
# A no-break or full-width space after a heading or bullet marker is a typo for an ASCII space.
_WIDE_SPACE_AFTER_MARKER = r"(?m)^( *(?:#{1,6}|[-*+]))[\xa0\u3000]"
_CLOSING_TOKENS = {name.replace("_open", "_close") for name in _BLOCK_KINDS if name.endswith("_open")}


class Block:
    """A block on the 0-based lines `start` to `end` (exclusive), without trailing blank lines.

    `text` is the inline source of a heading, paragraph or `dt`, or the content of a fence, code or HTML
    block. A table's children are its rows, starting with the header; a row has `cells`.
    """

    __slots__ = ("cells", "children", "end", "info", "kind", "level", "marker", "start", "text")

    def __init__(self, kind: str, start: int, end: int) -> None:
        self.kind, self.start, self.end = kind, start, end
        self.text = self.marker = self.info = ""
        self.level = 0
        self.cells: list[str] = []
        self.children: list[Block] = []

    @property
    def leading_text(self) -> str:
        """The block's `text` or, for a container such as a list item, that of its first child."""
        return self.text or (self.children[0].leading_text if self.children else "")

    def __repr__(self) -> str:
        return f"<{self.kind} {self.start}:{self.end} {self.text[:30]!r}>"


def walk_blocks(blocks: list[Block]) -> Iterator[Block]:
    """Yield `blocks` and their descendants in pre-order."""
    for block in blocks:
        yield block
        if block.children:
            yield from walk_blocks(block.children)


@cache
def get_parser() -> MarkdownIt:
    """Return the shared block-level parser. The `inline` module parses inline text on demand."""
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING}).enable(
        ["table", "strikethrough"]
    )
    return markdown.use(deflist_plugin).disable(["inline", "text_join"])


class Document(Source):
    """A parsed Markdown file. Do not mutate it: `parse_document` returns a shared, cached instance."""

    section_line: int | None = None  # the 0-based line of the heading of a `SectionView`

    def parse_version(self, data: bytes) -> Document:
        """Parse `data`, another content of the same file, as this document was parsed."""
        return parse_document(self.path, data)

    @cached_property
    def front_matter(self) -> FrontMatter:
        return read_front_matter(self.lines)

    @property
    def blocks(self) -> list[Block]:
        return self._parsed[0]

    @property
    def env(self) -> dict[str, Any]:
        """The parser's environment, which contains the link reference definitions."""
        return self._parsed[1]

    def find_code_lines(self) -> set[int]:
        """Return the 0-based line numbers of fenced and indented code blocks."""
        blocks = (block for block in walk_blocks(self.blocks) if block.kind in ("fence", "code"))
        return {line_index for block in blocks for line_index in range(block.start, block.end)}

    @cached_property
    def _parsed(self) -> tuple[list[Block], dict[str, Any]]:
        env: dict[str, Any] = {}
        stack = [Block("document", 0, len(self.lines))]
        body = "\n" * self.front_matter.end + self.get_text(self.front_matter.end) + "\n"
        if "\xa0" in body or "\u3000" in body:
            body = re.sub(_WIDE_SPACE_AFTER_MARKER, r"\1 ", body)
        for token in tokenize_blocks(get_parser(), self.path, body, env):
            if token.type == "inline":
                if stack[-1].kind == "row":
                    stack[-1].cells.append(token.content)
                else:
                    stack[-1].text = token.content
            elif token.type in _CLOSING_TOKENS:
                stack.pop()
            elif token.type in _BLOCK_KINDS:
                start, end = token.map or (0, 0)
                end = max(min(end, len(self.lines)), start + 1)
                while end > start + 1 and not self.lines[end - 1].strip():
                    end -= 1
                block = Block(_BLOCK_KINDS[token.type], start, end)
                block.text, block.marker, block.info = token.content, token.markup, token.info
                if block.kind == "heading":
                    block.level = int(token.tag[1])
                stack[-1].children.append(block)
                if token.nesting:
                    stack.append(block)
        return stack[0].children, env


_LARGE_FILE_BYTES = 50_000
_load_small_document, _load_large_document = lru_cache(maxsize=48)(Document), lru_cache(maxsize=2)(Document)


def parse_document(path: str, data: bytes) -> Document:
    """Return the cached `Document` for `path` and `data`.

    A plan is rebuilt on approval, and several analyses read each instruction file, so the cache avoids
    repeated parses. A parse uses about 20 times the file size in memory, so only two large documents are
    cached: one file before and after an edit.
    """
    return (_load_large_document if len(data) > _LARGE_FILE_BYTES else _load_small_document)(path, data)
