"""Resolve the links, link reference definitions and footnotes of a document."""

import posixpath
import re
from collections import Counter
from functools import cache
from typing import NamedTuple
from urllib.parse import quote, unquote

lazy from markdown_it import MarkdownIt
lazy from markdown_it.token import Token
lazy from mdit_py_plugins.footnote import footnote_plugin

from docurator.store.core import limits
from docurator.store.core.text import make_heading_id
from docurator.store.markdown.document import Document
from docurator.store.markdown.inline import extract_plain_text


class Definition(NamedTuple):
    """A link reference or footnote definition on the 0-based lines `start` to `end` (exclusive)."""

    label: str  # as written; that of a footnote starts with "^"
    start: int
    end: int
    value: str  # a link's root-relative destination, or the text of a footnote
    target: str = ""  # a link's destination as written, percent-encoded
    title: str = ""


class Reference(NamedTuple):
    """A link, image or footnote reference. `value` is what it resolves to, as in `Definition`."""

    kind: str  # "link" or "footnote"
    value: str


def normalize_label(label: str) -> str:
    return " ".join(label.split()).casefold()


def rebase_link_target(target: str, old_path: str, new_path: str) -> str:
    """Return the link `target` of the file `old_path`, rewritten relative to `new_path`."""
    if not target or re.match(r"[\w+.-]+:|/", target):
        return target
    path_length = len(re.split("[#?]", target)[0])
    path, suffix = target[:path_length], target[path_length:]
    directory = quote(posixpath.relpath(f"/{posixpath.dirname(old_path)}", f"/{posixpath.dirname(new_path)}"))
    rebased_path = posixpath.normpath(posixpath.join(directory, path or quote(posixpath.basename(old_path))))
    return rebased_path + "/" * path.endswith("/") + suffix


@cache
def _get_parser() -> MarkdownIt:
    options = {"maxNesting": limits.MARKDOWN_NESTING, "inline_definitions": True}
    parser = MarkdownIt("commonmark", options).enable("table")
    return parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)


class ReferenceIndex:
    """The definitions of a document by normalized label, and the references in it that resolve."""

    def __init__(self, document: Document) -> None:
        self.document = document
        front_matter_end = document.front_matter.end
        self._tokens = _get_parser().parse("\n" * front_matter_end + document.get_text(front_matter_end))
        self.definitions: dict[str, Definition] = {}
        for index, token in enumerate(self._tokens):
            if definition := self._parse_definition(index, token):
                self.definitions.setdefault(normalize_label(definition.label), definition)

    def count_references(self) -> Counter[Reference]:
        """Count the links and images, and the footnote references that have a definition."""
        references: Counter[Reference] = Counter()
        for token in (child for block in self._tokens for child in block.children or ()):
            if token.type in ("link_open", "image"):
                target = token.attrs["href" if token.type == "link_open" else "src"]
                references[Reference("link", self._resolve_target(str(target)))] += 1
            elif token.type == "footnote_ref" and (
                definition := self.definitions.get(normalize_label(f"^{token.meta['label']}"))
            ):
                references[Reference("footnote", definition.value)] += 1
        return references

    def list_heading_destinations(self) -> set[str]:
        """Return the root-relative destinations of this document's headings."""
        return {
            f"{self.document.path}#{make_heading_id(extract_plain_text(inline.content))}"
            for token, inline in zip(self._tokens, self._tokens[1:], strict=False)
            if token.type == "heading_open"
        }

    def _resolve_target(self, target: str) -> str:
        return unquote(rebase_link_target(target, self.document.path, "root"))

    def _parse_definition(self, index: int, token: Token) -> Definition | None:
        if token.type not in ("definition", "footnote_reference_open") or not token.map:
            return None
        start, end = token.map
        while not self.document.lines[end - 1].strip():
            end -= 1
        if token.type == "definition":
            label, target, title = (token.meta[key] for key in ("label", "url", "title"))
            return Definition(label, start, end, self._resolve_target(target), target, title)
        texts = []
        while (index := index + 1) < len(self._tokens) and self._tokens[index].level > token.level:
            texts += [child.content for child in self._tokens[index].children or () if child.type == "text"]
        return Definition(f"^{token.meta['label']}", start, end, "".join(texts))
