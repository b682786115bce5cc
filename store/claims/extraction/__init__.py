"""Extract typed claims with exact spans from a Markdown document. Nothing here reads the repository."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.claims.extraction import cues
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, Token, has_file_extension, parse_path
from docurator.store.claims.model import Claim
lazy from docurator.store.claims.extraction.code_blocks import iter_code_tokens
lazy from docurator.store.claims.extraction.commands import ShellParser
lazy from docurator.store.claims.extraction.prose import iter_prose_tokens, mask_text
lazy from docurator.store.markdown.document import Block, Document

_MAX_BLOCK_CHARACTERS = 20_000
_GLOB_FIELDS = ("paths", "globs", "applyTo", "scope", "fileMatchPattern")
_GATE_FIELDS = ("metadata.verify", "verify")
# A checked item, a dated entry or table row, or a report of finished work.
_LOG_ENTRY = re.compile(
    r"[\s*+|_-]*(?:\[[xX]\]|\[?20\d\d-\d\d-\d\d)|\|.*\| *20\d\d-\d\d-\d\d *\|"
    r"|\s*[-*] (?:\*\*[^*]+\*\*:? )?(?:Added|Created|Updated|Fixed|Refactored|Implemented)"
    r" (?!by |in |at |via |with )"
)
_COUNTEREXAMPLE_LABEL = re.compile(r"(?i)\W*(?:wrong|bad|incorrect)\**:")
_DATED_HEADING = re.compile(r"20\d\d-\d\d-\d\d")  # at its start; it heads an entry of a log
_RELEASE_LINE = re.compile(r"v?\d+\.x")
_NON_PROSE_HTML = re.compile(r"(?i)<!--|<(?:script|style|pre|svg)\b|```")
_EXAMPLE_TAG = re.compile(r"(?i)<[\w-]*(?:example|template|output)")
_DECISION_BACKGROUND = re.compile(
    r"context|background|problem|motivation|option|alternative|consider|pros|cons\b|consequence|driver|rationale"
    r"|migration|current|reference|link|more information|背景|备选"
)
_PRESUPPOSED_TYPES = ("path", "link", "import", "glob", "subcommand")  # a prohibition assumes that they exist


class _Scope(NamedTuple):
    """What a block inherits from its headings, its parent list item or the sentence that introduces it."""

    is_past: bool = False
    is_example: bool = False
    is_hedged: bool = False
    directory: str = ""


def extract_claims(document: Document, *, is_decision: bool = False) -> list[Claim]:
    """Return the claims of `document` in source order. With `is_decision`, background sections have none.

    A path that the document itself creates or deletes has the owner "output".
    """
    extractor = _Extractor(document, is_decision)
    extractor.visit_front_matter()
    extractor.visit_sections()
    outputs = {claim.name.removeprefix("./") for claim in extractor.claims if claim.owner == "output"}
    return sorted(
        {
            claim._replace(owner="output")
            if claim.type == "path" and claim.name.removeprefix("./") in outputs
            else claim
            for claim in extractor.claims
        }
    )


class _Extractor:
    def __init__(self, document: Document, is_decision: bool) -> None:
        self.claims: list[Claim] = []
        self._document = document
        self._is_decision = is_decision
        self._introduction = _Scope()  # set by a paragraph, for the block after it

    def visit_front_matter(self) -> None:
        for key, field in self._document.front_matter.fields.items():
            text = self._document.get_text(field.line, field.end)
            if key in _GLOB_FIELDS:
                self._add_tokens(field.line, text, _iter_glob_tokens(text), _Scope())
            elif key in _GATE_FIELDS and (offset := text.find(field.value)) >= 0:
                self._add_tokens(field.line, text, iter(ShellParser().parse(field.value, offset)), _Scope())
            elif key == "description":
                self._visit_prose(field.line, text, _Scope(is_example=True))

    def visit_sections(self) -> None:
        headings: list[tuple[int, _Scope]] = [(0, _Scope())]
        for block in self._document.blocks[self._count_preamble_blocks() :]:
            if block.kind == "heading":
                while headings[-1][0] >= block.level:
                    headings.pop()
                headings.append((block.level, self._enter_section(block, headings[-1][1])))
            else:
                self._visit_block(block, headings[-1][1])

    def _count_preamble_blocks(self) -> int:
        """In a record with a Decision section, the text before the first section is its background."""
        titles = {
            index: block.text.lower()
            for index, block in enumerate(self._document.blocks if self._is_decision else ())
            if block.kind == "heading" and block.level > 1
        }
        return min(titles) if {"decision", "decision outcome"}.intersection(titles.values()) else 0

    def _enter_section(self, heading: Block, parent: _Scope) -> _Scope:
        title = mask_text(heading.text).lower()
        is_background = self._is_decision and _DECISION_BACKGROUND.search(title)
        is_log_entry = not self._is_decision and _DATED_HEADING.match(title)
        is_past = heading.level > 1 and bool(cues.PAST_LABEL.search(title) or is_background or is_log_entry)
        scope = parent._replace(
            is_past=parent.is_past or is_past,
            is_example=parent.is_example or bool(cues.EXAMPLE.search(title)),
            is_hedged=bool(cues.HEDGE.search(title)),
        )
        text = self._document.get_text(heading.start, heading.end)
        directory = self._visit_prose(heading.start, text, scope)
        self._introduction = _Scope()
        return scope._replace(directory=directory or parent.directory)

    def _visit_block(self, block: Block, scope: _Scope) -> None:
        introduction, self._introduction = self._introduction, _Scope()
        if block.kind in ("list", "table", "fence", "code"):
            scope = _Scope(
                scope.is_past or introduction.is_past,
                scope.is_example or introduction.is_example,
                scope.is_hedged or introduction.is_hedged,
                introduction.directory or scope.directory,
            )
        if scope.is_past:
            return
        if block.kind in ("fence", "code"):
            start = block.start + (block.kind == "fence")
            text = self._document.get_text(start, start + len(block.text.splitlines()))
            language = "".join(re.findall(r"^[\w-]+", block.info.strip().lower()))
            self._add_tokens(start, text, iter_code_tokens(text[:_MAX_BLOCK_CHARACTERS], language), scope)
        elif block.kind == "table":
            self._visit_table(block, scope)
        elif block.kind in ("paragraph", "dt", "heading"):
            self._visit_paragraph(block, scope)
        elif block.kind == "html":
            self._visit_html(block, scope)
        else:
            for child in block.children:
                self._visit_block(child, scope)
            self._introduction = _Scope()

    def _visit_paragraph(self, block: Block, scope: _Scope) -> None:
        text = self._document.get_text(block.start, block.end)[:_MAX_BLOCK_CHARACTERS]
        if _LOG_ENTRY.match(text):
            self._introduction = _Scope(is_past=True)
            return
        directory = self._visit_prose(block.start, text, scope)
        sentence = cues.get_last_sentence(mask_text(text))
        self._introduction = _Scope(
            (bool(cues.PAST_LABEL.search(sentence)) and sentence.rstrip("* ").endswith((":", "：")))
            or bool(_COUNTEREXAMPLE_LABEL.match(text)),
            bool(cues.EXAMPLE.search(sentence)),
            bool(cues.HEDGE.search(sentence)),
            directory,
        )

    def _visit_html(self, block: Block, scope: _Scope) -> None:
        """Read the lines between tags such as <rules> as prose."""
        text = self._document.get_text(block.start, block.end)[:_MAX_BLOCK_CHARACTERS]
        if not _NON_PROSE_HTML.search(text):
            scope = scope._replace(is_example=scope.is_example or bool(_EXAMPLE_TAG.search(text)))
            for index, line in enumerate(text.split("\n")):
                self._visit_prose(block.start + index, line, scope)

    def _visit_table(self, table: Block, scope: _Scope) -> None:
        headers = [cell.lower() for cell in table.children[0].cells]
        if _RELEASE_LINE.fullmatch(headers[0]):  # a table for porting from that release
            headers[0] = "old"
        for row in table.children[1:]:
            text, position = self._document.lines[row.start][:_MAX_BLOCK_CHARACTERS], 0
            for header, cell in zip(headers, row.cells, strict=False):
                start = text.find(cell, position)
                position = max(position, start + len(cell))
                if start >= 0 and cues.PAST_LABEL.search(header):
                    text = text[:start] + " " * len(cell) + text[position:]
            if not _LOG_ENTRY.match(text):
                self._visit_prose(row.start, text, scope)

    def _visit_prose(self, start_line: int, text: str, scope: _Scope) -> str:
        """Add the claims of inline `text`. Return the first directory that it names, for nested blocks."""
        if scope.is_past:
            return ""
        masked_text, directory = mask_text(text), ""
        line_offsets = _list_line_offsets(text)
        absent_names: set[str] = set()  # a later mention in the same block continues their account
        for token, start, end in iter_prose_tokens(text):
            is_word = token.type == "tool" and token.syntax == "text"
            context = cues.Cues() if is_word else cues.classify_context(masked_text, start, end)
            if context.is_absent:
                absent_names.add(token.name)
            if token.name in absent_names or (context.is_negated and token.type not in _PRESUPPOSED_TYPES):
                continue
            if token.type == "symbol" and cues.is_created(masked_text[max(start - 20, 0) : start]):
                continue
            if context.is_output and token.type == "path" and token.syntax in ("span", "text", "word"):
                # A source file that is "generated" or "stored" somewhere is judged by its history alone.
                is_source = token.name.endswith(SOURCE_EXTENSIONS) and not context.is_destination
                token = token._replace(syntax="word") if is_source else token._replace(is_output=True)
            if _is_directory(token):
                directory = directory or posixpath.join(scope.directory, token.name).strip("/")
            token_scope = scope._replace(
                is_example=scope.is_example
                or context.is_example
                or context.is_negated
                or (context.is_destination and has_file_extension(token.name)),
                is_hedged=scope.is_hedged or context.is_hedged,
            )
            self._add_token(start_line, line_offsets, token, token_scope)
        return directory

    def _add_tokens(self, start_line: int, text: str, tokens: Iterator[Token], scope: _Scope) -> None:
        line_offsets = _list_line_offsets(text)
        for token in tokens:
            self._add_token(start_line, line_offsets, token, scope)

    def _add_token(self, start_line: int, line_offsets: list[int], token: Token, scope: _Scope) -> None:
        index = bisect_right(line_offsets, token.offset) - 1
        inherits_directory = token.type in ("path", "glob") and not token.command
        self.claims.append(
            Claim(
                self._document.path,
                start_line + index + 1,
                token.offset - line_offsets[index],
                token.type,
                token.text,
                token.name,
                "output" if token.is_output else token.owner,
                token.directory or (scope.directory if inherits_directory else ""),
                token.command,
                token.syntax,
                scope.is_example or token.is_example,
                scope.is_hedged,
            )
        )


def _is_directory(token: Token) -> bool:
    """A plain word with one slash may be a pair of alternatives, as in input/output."""
    return (
        token.type == "path"
        and "/" in token.name
        and not (has_file_extension(token.name) or token.is_example or token.syntax == "word")
    )


def _list_line_offsets(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text))]


def _iter_glob_tokens(field_text: str) -> Iterator[Token]:
    value_start = field_text.find(":") + 1
    for match in re.compile(r"(?:[^\s,\"'\[\]{}#]|\{[^{}\s]*\})+").finditer(field_text, value_start):
        token = parse_path(match[0], match.start())
        if token and "/" in token.name:
            yield token._replace(syntax="field")
