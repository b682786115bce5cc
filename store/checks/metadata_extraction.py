"""Extract a document's metadata in one pass over its blocks. Imported only on a cache miss."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any
lazy import hashlib

from docurator.store.checks.document_metadata import DocumentMetadata
from docurator.store.core.credentials import find_credentials
from docurator.store.core.dates import DATE_KEY, find_date, find_invalid_dates, parse_labelled_date
from docurator.store.markdown.document import Block, Document, parse_document, walk_blocks
from docurator.store.markdown.nested_fences import find_fenced_lines
from docurator.store.markdown.source import EXTERNAL_TARGET, find_conflict_line
lazy from docurator.store.markdown.markup import (
    HtmlExtractor,
    mask_code_and_comments,
    parse_tokens_with_spans,
)
lazy from docurator.store.sources.verification_dates import find_date_spans

_MARKUP = re.compile(r"[*_`\[<\\&]")
_POSSIBLE_LINK = re.compile(r"\]\((?!https?:)|\](?!\()|<")
_REFERENCE_LINK = re.compile(r"(?<![\w\])\\])\[[^\[\]\n]{2,200}\]\[([^\W\d_][^\[\]\n]{1,100})\](?![(\[])")
_PLACEHOLDER = re.compile(r"(?<![\w\\(])<(?:[A-Z][A-Z_-]{2,40}|[A-Z][\w'’,-]{0,40} [^<>=/@]{1,300})>")
_CLOSING_TAG = re.compile(r"</([A-Z][A-Z_-]{2,40}>)")
_SITE_ID = re.compile(r"\{(?::|/\*)? ?#([^\s{}*]{1,200})|\bid=[\"']([^\"'\n]{1,200})|^:name: (\S+)", re.M)
_LABEL = re.compile(r"^\(([^\s()]{1,200})\)=", re.M)
_NESTED_HEADING = re.compile(r"^[ \t]*#{1,6} +(.+)", re.M)
_GENERATOR_DIRECTIVE = re.compile(  # a literal prefix is searched much faster than `^`
    r"\n[ \t]{0,12}(?:-+8<-+|\{[%!]|\{\{|<!-- ?(?i:[@#]include|include(?::| \S+\.md))|!!!include"
    r"|[`:]{3,}\{(?:include|eval-rst|auto|glossary)|import .{1,200}\.mdx?[\"']"
    r"|<(?!Tab|Badge)[A-Z]\w*[^>\n]{0,200}/>)"
)
_API_DIRECTIVE, _CONTAINER_END = re.compile(r"^::: \w", re.M), re.compile(r"^:::+ *$", re.M)
_INCLUDED_PATH = re.compile(r"(?:8<|include|import|\{!)[^\n]{0,100}?(?<![\w./-])([\w./-]{1,200}\.mdx?)\b")
_TEMPLATE_STATEMENT = re.compile(r"\{%-? ?(?:for|if|block|extends)\b")
_LINK_TARGET = re.compile(r"""(?:\]\(<?|\]: +|href=["'])([^\s"'()<>#]{1,300}+)""")
_EXAMPLE_LABEL = re.compile(r"(?i)\b(?:example|sample|format|syntax)[*_]*:[*_ ]*$")
_OPEN_QUOTATION = re.compile(r'(?:^|[\s(])["“]\w[^"“”]*$')
_LINK_CONTEXT_LENGTH = 200
_YEAR = re.compile(r"[12]\d\d\d")
_COMMENT = re.compile(r"#|//|<!--|\.\.\.$|…$")


def scan_metadata(path: str, data: bytes) -> DocumentMetadata:
    """Return the metadata that a text search finds. Blocks are parsed only to locate a conflict marker."""
    document = parse_document(path, data)
    text, front_matter = document.get_text(), document.front_matter
    has_generated_content = bool(
        _GENERATOR_DIRECTIVE.search("\n" + text)
        or ("::: " in text and _API_DIRECTIVE.search(text) and not _CONTAINER_END.search(text))
    )
    conflict_line_number, in_code = (
        _find_conflict(document) if "<<<<<<< " in text or ">>>>>>> " in text else (0, False)
    )
    return DocumentMetadata(
        conflict_line=conflict_line_number,
        conflict_in_code=in_code,
        labels=tuple(_LABEL.findall(text)) if ")=" in text else (),
        has_generated_content=has_generated_content,
        includes=tuple(_INCLUDED_PATH.findall(text)) if has_generated_content else (),
        credentials=scan_credentials(text),
        front_matter={key: (f.value, f.line + 1) for key, f in front_matter.fields.items()}
        if front_matter.end
        else None,
        front_matter_error=(front_matter.error_line, front_matter.error) if front_matter.error else None,
        route_links=tuple(
            target
            for target in _LINK_TARGET.findall(text)
            if ".md" not in target and not EXTERNAL_TARGET.match(target)
        ),
    )


def extract_metadata(path: str, data: bytes) -> DocumentMetadata:
    """Return the complete metadata, which requires a parse."""
    document = parse_document(path, data)
    text, front_matter = document.get_text(), document.front_matter
    collector = _MetadataCollector(document)
    for key, field in front_matter.fields.items():
        if re.fullmatch(DATE_KEY, key) and (day := find_date(field.value[:60])):
            collector.dates.append((field.line + 1, key, day.day, day.error))
    # For duplicates on a line, the later one wins. The front-matter rule reports values that are not dates.
    verification_dates = [
        (date_span.line, "verified", date_span.day, date_span.problem)
        for date_span in find_date_spans(document)
        if date_span.text
    ]
    dates = {
        (line, day or date_error): (line, label, day, date_error)
        for line, label, day, date_error in collector.dates + verification_dates
    }
    closed_tags = (
        set(_CLOSING_TAG.findall(text)) if collector.placeholders else ()
    )  # a tag with a closing tag is markup for an agent
    fenced_lines = find_fenced_lines(document.lines)
    links = (link for link in collector.links if link[0] - 1 not in fenced_lines)
    return scan_metadata(path, data)._replace(
        is_parsed=True,
        links=tuple(dict.fromkeys(link for link in links if link[1] and not EXTERNAL_TARGET.match(link[1]))),
        example_links=tuple(collector.example_links),
        undefined_references=tuple(
            (line, label) for line, label in collector.undefined_references if line - 1 not in fenced_lines
        ),
        hidden_headings=tuple(
            collector.render_heading_text(match[1].strip())
            for index in sorted(document.find_code_lines() - fenced_lines)
            if (match := _NESTED_HEADING.match(document.lines[index])) and match[0].startswith("#")
        ),
        headings=tuple(collector.headings),
        ids=tuple(collector.ids),
        site_ids=(*collector.site_ids, *("".join(groups) for groups in _SITE_ID.findall(text))),
        has_template_logic=any(
            block.kind == "paragraph" and _TEMPLATE_STATEMENT.match(block.text) for block in document.blocks
        ),
        dates=tuple(dates.values()),
        placeholders=tuple((line, tag) for line, tag in collector.placeholders if tag[1:] not in closed_tags),
        unchecked_box_lines=tuple(collector.unchecked_box_lines),
        has_command=collector.has_command,
    )


def _find_conflict(document: Document) -> tuple[int, bool]:
    """Return the line of a merge conflict, or 0, and whether it is inside a code block.

    Outside code a single marker counts; inside code only a complete set of markers does.
    """
    fences = [block for block in walk_blocks(document.blocks) if block.kind == "fence"]
    code_indexes = {index for block in fences for index in range(block.start, block.end)}
    marker_indexes = (
        index for index, line in enumerate(document.lines) if line.startswith(("<<<<<<< ", ">>>>>>> "))
    )
    complete_conflict_line, prose_marker_line = (
        find_conflict_line(document.lines),
        next((index + 1 for index in marker_indexes if index not in code_indexes), 0),
    )
    if complete_conflict_line and not prose_marker_line:  # an example stays within one code block
        end_index = next(
            index
            for index in range(complete_conflict_line, len(document.lines))
            if document.lines[index].startswith(">>>>>>> ")
        )
        return complete_conflict_line, any(
            block.start < complete_conflict_line and end_index < block.end for block in fences
        )
    return (
        (min(prose_marker_line, complete_conflict_line or prose_marker_line), False)
        if prose_marker_line
        else (complete_conflict_line, True)
    )


def scan_credentials(text: str) -> tuple[tuple[int, str, str], ...]:
    matches = find_credentials(text)
    newline_offsets = [match.start() for match in re.finditer("\n", text)] if matches else []
    return tuple(
        (bisect(newline_offsets, start) + 1, kind, hashlib.sha256(text[start:end].encode()).hexdigest()[:8])
        for kind, start, end in matches
    )


def iter_prose_lines(document: Document) -> Iterator[tuple[int, str]]:
    """Yield `(line number, text)` for each line of prose, without code and comments."""
    for block in walk_blocks(document.blocks):
        for text in _list_inline_texts(block):
            text_without_code = (
                mask_code_and_comments(text, parse_tokens_with_spans(text, document.env))
                if "`" in text or "<" in text
                else text
            )
            yield from enumerate(text_without_code.split("\n"), block.start + 1)


def _list_inline_texts(block: Block) -> list[str]:
    return [block.text] if block.kind in ("paragraph", "heading", "dt") else block.cells


def _is_example(text: str, start: int, end: int) -> bool:
    """Return whether the link `text[start:end]` follows a label such as "Example:" or is in a quotation."""
    prefix = text[max(start - _LINK_CONTEXT_LENGTH, 0) : start].rpartition("\n")[2]
    suffix = text[end : end + _LINK_CONTEXT_LENGTH].partition("\n")[0]
    return bool(
        _EXAMPLE_LABEL.search(prefix) or (_OPEN_QUOTATION.search(prefix) and re.search('["”]', suffix))
    )


class _MetadataCollector:
    def __init__(self, document: Document) -> None:
        self.links: list[tuple[int, str]] = []
        self.example_links: list[tuple[int, str]] = []
        self.undefined_references: list[tuple[int, str]] = []
        self.placeholders: list[tuple[int, str]] = []
        self.dates: list[tuple[int, str, str, str]] = []
        self.headings: list[str] = []
        self.ids: list[str] = []
        self.site_ids: list[str] = []
        self.unchecked_box_lines: list[int] = []
        self.has_command = False
        self._env: dict[str, Any] = document.env
        for block in walk_blocks(document.blocks):
            self._visit_block(block, block.start + 1)

    def _visit_block(self, block: Block, line: int) -> None:
        if block.kind == "heading":
            self.headings.append(self.render_heading_text(block.text))
        elif (
            block.kind == "item"
            and block.leading_text.startswith("[ ]")
            and block.children[0].kind == "paragraph"
        ):
            self.unchecked_box_lines.append(line)
        elif block.kind in ("fence", "code"):
            lines = (text.strip() for text in block.text.split("\n"))
            self.has_command = self.has_command or any(text and not _COMMENT.match(text) for text in lines)
        elif block.kind == "html":
            self._visit_html(block.text, line)
            if not block.text.lstrip().startswith(("<!--", "<pre", "<script")):
                self._collect_placeholders(block.text, line)
        if block.kind in ("code", "html"):
            self.site_ids += map(self.render_heading_text, _NESTED_HEADING.findall(block.text))
        for text in _list_inline_texts(block):
            if _POSSIBLE_LINK.search(text):
                self._visit_inline(text, line)
            if _YEAR.search(text):
                self._collect_dates(text, line)

    def render_heading_text(self, text: str) -> str:
        """Return the heading `text` as rendered, with its whitespace preserved."""
        if not _MARKUP.search(text):
            return text
        return "".join(
            t.content
            for t in parse_tokens_with_spans(text, self._env)
            if t.type not in ("html_inline", "image")
        )

    def _visit_inline(self, text: str, line: int) -> None:
        inline_tokens, scanned_offset, token_line = parse_tokens_with_spans(text, self._env), 0, line
        for token in inline_tokens:
            if "span" not in token.meta or token.type == "code_inline":
                continue
            start, end = token.meta["span"]
            token_line, scanned_offset = token_line + text.count("\n", scanned_offset, start), start
            if token.type == "html_inline":
                if "=" in token.content:
                    self._visit_html(token.content, token_line)
            elif "label" not in token.meta:
                target = str(token.attrs.get("href") or token.attrs.get("src") or "")
                self.links.append((token_line + text.count("\n", start, end), target))
                if _is_example(text, start, end):
                    self.example_links.append(self.links[-1])
            # a footnote parses as a link definition
            elif not token.meta["label"].startswith("^"):
                definition = self._env["references"][token.meta["label"]]
                self.links.append((definition["map"][0] + 1, definition["href"]))
        if "][" in text or "<" in text:
            text_without_code = mask_code_and_comments(text, inline_tokens)
            self._collect_placeholders(text_without_code, line)
            definitions = self._env.get("references", {})
            for line_number, line_text in enumerate(text_without_code.split("\n"), line):
                labels = _REFERENCE_LINK.findall(line_text)
                self.undefined_references += [
                    (line_number, label)
                    for label in labels
                    if " ".join(label.lower().upper().split()) not in definitions
                ]

    def _visit_html(self, text: str, line: int) -> None:
        html = HtmlExtractor(text)
        self.links += [(line + line_offset, target) for line_offset, target in html.links]
        self.ids += html.ids
        self.headings += [heading.strip() for heading in html.headings]

    def _collect_placeholders(self, text: str, line: int) -> None:
        offset = 0
        for match in _PLACEHOLDER.finditer(text):
            line, offset = line + text.count("\n", offset, match.start()), match.start()
            self.placeholders.append((line, " ".join(match[0].split())))

    def _collect_dates(self, text: str, line: int) -> None:
        """Collect labelled dates, and invalid unlabelled ISO dates with the label "" (or "`" in code)."""
        for line_number, line_text in enumerate(text.split("\n"), line):
            if labelled := parse_labelled_date(line_text):
                self.dates.append((line_number, labelled[0], labelled[1].day, labelled[1].error))
            else:
                self.dates += [
                    (line_number, "`" * in_code, "", day.error)
                    for day, in_code in find_invalid_dates(line_text)
                ]
