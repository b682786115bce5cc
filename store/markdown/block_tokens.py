"""Run markdown-it's block rules within the limits on nesting and size."""

from typing import Any, Literal, cast

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError


class BlockToken:
    """The attributes of `Token` that block rules set, in a quarter of its memory."""

    __slots__ = ("attrs", "content", "hidden", "info", "level", "map", "markup", "nesting", "tag", "type")

    def __init__(self, token_type: str, tag: str, nesting: int, level: int) -> None:
        self.type, self.tag, self.nesting, self.level = token_type, tag, nesting, level
        self.content = self.markup = self.info = ""
        self.map: list[int] | None = None

    children = property(fset=lambda self, _: None)  # inline text is parsed on demand


class _LimitedState(StateBlock):
    path = ""
    heading_count = 0

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token = cast(Token, BlockToken(ttype, tag, nesting, self.level + min(nesting, 0)))
        self.level += nesting
        self.tokens.append(token)
        # Past `maxNesting`, markdown-it skips the rest of the file without an error.
        if self.level >= limits.MARKDOWN_NESTING:
            message = f"{self.path} nests lists or quotes more than {limits.NESTING} levels deep."
            raise DocuratorError("TOO_DEEP", message, "Flatten them.", line=self.line + 1)
        if len(self.tokens) > limits.MARKDOWN_TOKENS:
            message = f"{self.path} has more table cells, list items and paragraphs than can be read."
            raise DocuratorError("TOO_LARGE", message, "Split it into smaller files.", line=self.line + 1)
        self.heading_count += ttype == "heading_open"
        if self.heading_count > limits.MARKDOWN_HEADINGS:
            message = f"{self.path} is over the limit of {limits.MARKDOWN_HEADINGS:,} headings."
            raise DocuratorError("TOO_LARGE", message, "Split it into smaller files.", line=self.line)
        return token


def tokenize_blocks(parser: MarkdownIt, path: str, text: str, env: dict[str, Any]) -> list[Token]:
    """Return the block tokens of `text`. Raise `DocuratorError`, naming `path`, past a limit."""
    state = _LimitedState(text, parser, env, [])
    state.path = path
    parser.block.tokenize(state, state.line, state.lineMax)
    for token in state.tokens if len(text) > limits.PARAGRAPH_CHARACTERS else ():
        # The inline parser may allocate a token for each character.
        if token.type == "inline" and len(token.content) > limits.PARAGRAPH_CHARACTERS:
            message = f"{path} has a paragraph over the limit of {limits.PARAGRAPH_CHARACTERS:,} characters."
            line = token.map[0] + 1 if token.map else 1
            raise DocuratorError("TOO_LARGE", message, "Split it with blank lines.", line=line)
    return state.tokens
