"""Extract links, ids and visible text from inline Markdown and HTML, with exact line numbers."""

from collections.abc import Callable
from functools import cache
from html.parser import HTMLParser
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from docurator.store.core import limits

_InlineRule = Callable[[StateInline, bool], bool]
_LINK_ATTRIBUTES = {"a": "href", "img": "src", "source": "src", "video": "src", "audio": "src"}


def _add_span_tracking(rule: _InlineRule) -> _InlineRule:
    """Wrap `rule` to record the source span of its first token, because inline tokens have no position."""

    def apply_rule(state: StateInline, silent: bool) -> bool:
        token_index, start = len(state.tokens) + bool(state.pending), state.pos
        matched = rule(state, silent)
        if matched and token_index < len(state.tokens):
            state.tokens[token_index].meta["span"] = (start, state.pos)
        return matched

    return apply_rule


@cache
def _get_parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING, "store_labels": True})
    markdown.normalizeLink = lambda url: url  # type: ignore[method-assign]
    markdown.inline.ruler.at("link", _add_span_tracking(rules_inline.link))
    markdown.inline.ruler.at("image", _add_span_tracking(rules_inline.image))
    markdown.inline.ruler.at("html_inline", _add_span_tracking(rules_inline.html_inline))
    markdown.inline.ruler.at("backticks", _add_span_tracking(rules_inline.backtick))
    return markdown


def parse_tokens_with_spans(text: str, env: dict[str, Any]) -> list[Token]:
    """Tokenize `text`. Link, image, HTML and code tokens have `meta["span"]`; targets are not normalized."""
    tokens: list[Token] = []
    _get_parser().inline.parse(text, _get_parser(), env, tokens)
    return tokens


def mask_code_and_comments(text: str, tokens: list[Token]) -> str:
    """Return `text` with code spans and comments replaced by spaces, preserving lines and columns."""
    pieces, offset = [], 0
    for token in tokens:
        if "span" in token.meta and (token.type == "code_inline" or token.content.startswith("<!--")):
            start, end = token.meta["span"]
            pieces += [text[offset:start], "\n".join(" " * len(line) for line in text[start:end].split("\n"))]
            offset = end
    return "".join(pieces) + text[offset:]


class HtmlExtractor(HTMLParser):
    """Collects `ids`, `links` as (line offset, target) pairs, and the text of `<h1>` to `<h6>` `headings`."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.links: list[tuple[int, str]] = []
        self.ids: list[str] = []
        self.headings: list[str] = []
        self._in_heading = False
        self.feed(text.replace("<![", "<!-"))  # HTMLParser fails on an unknown marked section

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value for name, value in attrs if value}
        self.ids += [values[name] for name in ("id", "name") if name in values]
        if target := values.get(_LINK_ATTRIBUTES.get(tag, "")):
            line_offset = (self.get_starttag_text() or "").partition(target)[0].count("\n")
            self.links.append((self.getpos()[0] - 1 + line_offset, target.strip()))
        if _is_heading(tag):
            self._in_heading = True
            self.headings.append("")

    def handle_endtag(self, tag: str) -> None:
        self._in_heading &= not _is_heading(tag)

    def handle_data(self, data: str) -> None:
        if self._in_heading:
            self.headings[-1] += data


def _is_heading(tag: str) -> bool:
    return tag in ("h1", "h2", "h3", "h4", "h5", "h6")
