"""Extract plain text and links from inline Markdown with the markdown-it parser."""

import re
from typing import Any, NamedTuple

lazy from markdown_it.token import Token

from docurator.store.core.text import collapse_whitespace
from docurator.store.markdown.document import get_parser

_MARKUP = re.compile(r"[*_`\[<\\&~]")


class Link(NamedTuple):
    target: str  # percent-encoded by the parser
    text: str
    line: int  # line offset from the start of the inline text


def parse_inline_tokens(text: str, env: dict[str, Any] | None = None) -> list[Token]:
    tokens: list[Token] = []
    get_parser().inline.parse(text, get_parser(), env or {}, tokens)
    return tokens


def extract_plain_text(text: str) -> str:
    """Return the visible text of `text` on one line, without markup."""
    if not _MARKUP.search(text):
        return collapse_whitespace(text)
    fragments = (
        " " if token.type.endswith("break") or token.content.startswith("<br") else token.content
        for token in parse_inline_tokens(text)
        if token.type != "html_inline" or token.content.startswith("<br")
    )
    return collapse_whitespace("".join(fragments))


def extract_links(text: str, env: dict[str, Any] | None = None) -> list[Link]:
    """Return the links and images in `text`. Pass the document's `env` to resolve reference links."""
    if "[" not in text and "<" not in text:
        return []
    links: list[Link] = []
    line, open_link = 0, None
    for token in parse_inline_tokens(text, env):
        if token.type.endswith("break"):
            line += 1
        elif token.type == "link_open":
            open_link = Link(str(token.attrs["href"]), "", line)
        elif token.type == "link_close" and open_link:
            links.append(open_link)
            open_link = None
        elif token.type == "image":
            links.append(Link(str(token.attrs["src"]), token.content, line))
        elif open_link:
            open_link = open_link._replace(text=open_link.text + token.content)
    return links
