"""Formats whose entries are not Markdown blocks: HTML elements, block quotes and `term_files`.

Each entry is a name span and a body span within its lines. An edit replaces a span and keeps the markup.
"""

import html
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from docurator.store.core.text import normalize_name, normalize_nfc
from docurator.store.markdown.document import Document
from docurator.store.sources.glossary import Layout, keywords
from docurator.store.sources.glossary.escaping import escape_name
from docurator.store.sources.glossary.field_parser import format_name_list, parse_name_list
from docurator.store.sources.glossary.formats import TermCandidate, extract_name, term_files
from docurator.store.sources.glossary.formats.html_elements import (
    build_element_pattern,
    build_row_pattern,
    decode_html,
    find_cell,
    iter_table_bodies,
)

_DD_CONTENT = r"(?:(?!</?dd\b).)*+"
_HTML_PATTERNS = frozendict(
    {
        "dl": rf"{build_element_pattern('dt', 'name')}"
        rf"(?P<synonyms>(?:\s*{build_element_pattern('dt')}){{0,8}})"
        rf"\s*<dd\b[^<>]*>(?P<body>{_DD_CONTENT}(?:</dd>\s*<dd\b[^<>]*>{_DD_CONTENT})*)</dd>",
        "details": rf"<details\b[^<>]*>\s*{build_element_pattern('summary', 'name')}"
        r"(?P<body>(?:(?!</?details\b).)*+)</details>",
    }
)
_HTML_FORMATS = (*_HTML_PATTERNS, "tr")
_QUOTE_HEAD = r">[^\S\n]{0,4}(?:\*\*|#{2,6}[^\S\n])"
_QUOTE_PATTERN = (
    rf"^{_QUOTE_HEAD}(?P<name>[^*\n]{{1,80}}?)[:：]?(?:\*\*|$)"
    r"[^\S\n]*(?:[:：]|[—–-]+[^\S\n]|\\$|<br ?/?>)?(?:\s*?\n>)*[^\S\n]*"
    rf"(?!\*\*[^*\n]+\*\*[:：]|#)(?P<body>[^\s>][^\n]*(?:(?:\n> *$)*\n(?!{_QUOTE_HEAD})> *\S[^\n]*)*)"
)
_PATTERNS = _HTML_PATTERNS | {"quote": _QUOTE_PATTERN}
FORMATS = (*_PATTERNS, "tr", "file")
_ALIAS_SEPARATOR = re.compile(r"(?i)</(?:dt|li|p)>|</?br\s*/?>")
_MAX_NAME_WORDS = 8
_MAX_NAME_REPEATS = 2  # a more frequent name, such as "Example", is a label


def _compile_pattern(layout: Layout) -> re.Pattern[str]:
    pattern = _PATTERNS.get(layout.format) or build_row_pattern(layout.fields)
    return re.compile(pattern, re.IGNORECASE | re.DOTALL | re.MULTILINE)


def _decode_name(source: str, entry_format: str) -> str:
    if entry_format == "quote":
        return extract_name(source)
    return normalize_nfc(decode_html(source).strip("*`").rstrip(":： "))


def _is_term_name(name: str) -> bool:
    key = normalize_name(name)
    return 0 < len(name.split()) <= _MAX_NAME_WORDS and not (
        keywords.REMARK_LABELS.fullmatch(key)
        or keywords.NON_TERM_TITLES.fullmatch(key)
        or key in (*keywords.AMBIGUOUS_REMARK_LABELS, "term")
        or "{{" in name
    )


def _iter_candidates(document: Document) -> Iterator[TermCandidate]:
    code_lines = {
        line_index
        for block in document.blocks
        if block.kind == "fence" or (block.kind == "html" and block.text.lstrip().startswith("<!--"))
        for line_index in range(block.start, block.end)
    }
    lines = ["" if index in code_lines else line for index, line in enumerate(document.lines)]
    text, line_offsets = "\n".join(lines), [0, *accumulate(len(line) + 1 for line in lines)]
    regions = [(Layout(entry_format), 0, len(text)) for entry_format in _PATTERNS]
    regions += [(Layout("tr", fields=fields), start, end) for start, end, fields in iter_table_bodies(text)]
    for layout, *offsets in regions:
        for match in _compile_pattern(layout).finditer(text, *offsets):
            start, end = (bisect_right(line_offsets, offset) for offset in match.span())
            if _is_term_name(name := _decode_name(match["name"], layout.format)):
                yield TermCandidate(name, start - 1, end, layout)


def _remove_metadata(document: Document, candidates: list[TermCandidate]) -> list[TermCandidate]:
    """Return `candidates` without the first block quote, if that has lines such as `**Status:** Draft`.

    A single line is a term if the next entry has the same format.
    """
    quotes = [candidate for candidate in candidates if candidate.layout.format == "quote"]
    end = next((block.end for block in document.blocks if quotes and block.end > quotes[0].start), 0)
    header = [candidate for candidate in quotes if candidate.start < end]
    label_count = sum(bool(keywords.METADATA_LABELS.fullmatch(normalize_name(c.name))) for c in header)
    formats = [re.sub(r"^[^*]*\*\*[^*:]*(.{3}).*", r"\1", document.lines[c.start]) for c in quotes[:2]]
    if label_count * 2 < len(header) or (len(header) == 1 and formats[:1] == formats[1:]):
        return candidates
    return [candidate for candidate in candidates if candidate not in header]


def find_candidates(document: Document) -> list[TermCandidate]:
    """Return the entries of the most frequent format. A single quote or `<details>` is a remark."""
    if not re.search(rb"(?i)<(?:dt|summary|td)\b|>[^\n*#]{0,12}(?:\*\*|##)", document.data):
        return []
    candidates = _remove_metadata(document, list(_iter_candidates(document)))
    name_counts = Counter(candidate.name for candidate in candidates)
    is_mostly_repeated = len(name_counts) > 1 and sum(n > 1 for n in name_counts.values()) * 2 > len(
        name_counts
    )
    max_repeats = 1 if is_mostly_repeated else _MAX_NAME_REPEATS
    candidates = [candidate for candidate in candidates if name_counts[candidate.name] <= max_repeats]
    for entry_format, count in Counter(candidate.layout.format for candidate in candidates).most_common(1):
        if count > 1 or entry_format == "dl":
            return [candidate for candidate in candidates if candidate.layout.format == entry_format]
    return []


def _match_entry(text: str, name: str, layout: Layout) -> re.Match[str]:
    matches = list(_compile_pattern(layout).finditer(text))
    return next((m for m in matches if _decode_name(m["name"], layout.format) == name), matches[0])


def get_body_source(lines: list[str], name: str, layout: Layout) -> str:
    if layout.format == "file":
        return term_files.get_body_source(lines, layout)
    body = _match_entry("\n".join(lines), name, layout)["body"].strip()
    return re.sub(r"\n> ?", "\n", body) if layout.format == "quote" else body


def parse_fields(lines: list[str], name: str, layout: Layout) -> dict[str, str]:
    """Return the source of each field of the entry `name` in `lines`."""
    if layout.format == "file":
        return term_files.parse_fields(lines, layout)
    body = get_body_source(lines, name, layout)
    if layout.format not in _HTML_FORMATS:
        return {"definition": body}
    synonyms = _match_entry("\n".join(lines), name, layout).groupdict().get("synonyms") or ""
    alias_cell = find_alias_cell(lines, name, layout)
    return {
        "definition": decode_html(body),
        "aliases": _decode_aliases(alias_cell["cell"] if alias_cell else synonyms),
    }


def _decode_aliases(source: str) -> str:
    return ", ".join(filter(None, map(decode_html, _ALIAS_SEPARATOR.split(source))))


def find_alias_cell(lines: list[str], name: str, layout: Layout) -> re.Match[str] | None:
    """Return the alias cell of the HTML table row `name` in `lines`, or None if it has none."""
    if layout.format != "tr" or "aliases" not in layout.fields:
        return None
    return find_cell(_match_entry("\n".join(lines), name, layout), layout.fields, "aliases")


def replace_aliases(cell: re.Match[str], name_list: str) -> list[str]:
    """Return the lines around `cell` with the aliases `name_list`. Adding aliases keeps the old markup."""
    old_names, new_names = parse_name_list(_decode_aliases(cell["cell"])), parse_name_list(name_list)
    source = html.escape(name_list, quote=False)
    if old_names and set(old_names) <= set(new_names):
        added_names = format_name_list([name for name in new_names if name not in old_names])
        source = ", ".join(filter(None, (html.escape(added_names, quote=False), cell["cell"])))
    return (cell.string[: cell.start("cell")] + source + cell.string[cell.end("cell") :]).split("\n")


def escape_value(value: str, layout: Layout) -> str:
    return html.escape(value, quote=False) if layout.format in _HTML_FORMATS else value


def _clear_cells(source: str) -> str:
    return re.sub(rf"(?is){build_element_pattern('td')}", "<td></td>", source)


def render_entry(
    lines: list[str], old_name: str, layout: Layout, name: str, body: str, is_new: bool
) -> list[str]:
    """Return `lines` with `body` and, unless it is empty, `name` in place of the entry's own.

    If `is_new` is true, omit what belongs to the old entry alone: ids, links, synonyms and further cells. An
    entry that shares a line with other markup yields no new entry, which the editor then refuses.
    """
    if layout.format == "file":
        return term_files.render_entry(lines, old_name, layout, name, body)
    text = "\n".join(lines)
    match = _match_entry(text, old_name, layout)
    head, tail = text[: match.start("body")], text[match.end("body") :]
    if layout.format == "quote":
        body = body.replace("\n", "\n> ")
    if name:
        source = escape_name(name, "**") if layout.format == "quote" else escape_value(name, layout)
        if wrapper := re.fullmatch(r"(?i)(\s*<(b|strong|code)>).*(</\2>\s*)", match["name"]):
            source = wrapper[1] + source + wrapper[3]
        parts = [text[: match.start("name")], head[match.end("name") :]]
        head = source.join(map(_clear_cells, parts) if is_new else parts)
    if is_new:
        if (text[: match.start()] + text[match.end() :]).strip():
            return []
        head = re.sub(r"""\s(?:id|name)=("[^"]*"|'[^']*')""", "", head)
        head = head.replace(match.groupdict().get("synonyms") or "\0", "")
        tail = _clear_cells(tail)
    leading_space, _, trailing_space = match["body"].partition(match["body"].strip() or "\0")
    return (head + leading_space + body + trailing_space + tail).split("\n")
