"""Paragraphs and bullets that start with a name: bold, code, a link, or text before a colon or dash."""

import re
from collections.abc import Collection
from itertools import takewhile

from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Block, walk_blocks
from docurator.store.sources.glossary import Layout, keywords
from docurator.store.sources.glossary.formats import TermCandidate, extract_name, find_content_end

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_ANCHOR = r"(?:<(?:a|span) [^>]*>(?:</\w+>)?\s*|[^\x00-\u2000\w]{1,3} )?"
_MARKED_UP_NAME = (
    r"\*\*(?:\\.|`[^`]*`|[^\\`]){1,400}?\*\*(?!\*)|__.{1,120}?__|`[^`]{1,120}`"
    r"|\[[^\]]{1,120}\](?:\((?:[^()]|\([^()]{0,80}\)){0,300}\)|(?=\{))"
    r"|\*[^\s*][^*]{0,80}\*|_[^\s_][^_]{0,80}_"
    r"|~~\*\*[^*]{1,120}\*\*~~"
)
_NAME_CONJUNCTION = (
    r" ?/ ?| or | vs\.? | and | & |(?<=`), (?=`)|(?<=\*), (?=\*\*[^*]{1,60}\*\*(?:[:,]| [—–-]))"
)
_MARKED_UP_PREFIX = re.compile(
    rf"{_ANCHOR}(?P<name>(?>{_MARKED_UP_NAME})(?:(?:{_NAME_CONJUNCTION})(?>{_MARKED_UP_NAME})){{0,8}})"
    r"(?P<remark>(?: ?[*_]?[(（](?:[^()（）]|\([^()]*\)){1,160}[)）][*_]?| \[[\w ,/-]{1,30}\](?![(\[])"
    r"| ?\{ ?#[^}]*\}| ?<a [^>]*></a>){0,2})"
    r"(?P<separator>\s*(?:[:：]|[—–]+|-{1,3}(?=\s|$)|[,，.=→](?=\s)|<br ?/?>|\\$)\s*|\s*)"
)
_PLAIN_PREFIX = re.compile(
    r"(?P<name>(?:\\.|[^\s\\:：|>!#])(?:\\.|[^\\:：。，]){0,70}?)(?P<remark>)"
    r"(?P<separator>: +|:$|：\s*|\s+(?:[—–]|--?)\s+|——)"
)
_SYNONYM_LINE = re.compile(r"\w[\w /-]{0,38}\w ?")
_FULL_STOP = r"(?<![^\\]\.[A-Za-z])(?<![^\\]\.)\."  # excludes the last period of "U.S." and "..."
_INNER_SEPARATOR = re.compile(
    rf"(?<![^\\]\\)(?: ?(?<![^\\]\\)[:：]| [—–-]|{_FULL_STOP})(?=(?:\*\*|__|[*_])$)"
)


def _parse_prefixed_entry(lines: list[str], line_index: int, offset: int, end: int) -> TermCandidate | None:
    """Return the candidate that starts at column `offset` of `lines[line_index]`, or None."""
    line = lines[line_index]
    match = _MARKED_UP_PREFIX.match(line, offset)
    inner_separator = _INNER_SEPARATOR.search(match["name"]) if match else None
    is_confident = bool(match and (inner_separator or match["separator"].strip() or match.end() == len(line)))
    if not is_confident and not (match and match["name"].startswith("**")):
        match = _PLAIN_PREFIX.match(line, offset)
    if not match:
        return None
    source = match["name"]
    opening = source.removeprefix("~~")  # a new entry copies the bold, but not the strikethrough
    is_anchored = source[0] + source[-1] == "[]" and "{" in match["remark"]
    name = extract_name(
        source[1:-1] if is_anchored else _INNER_SEPARATOR.sub("", source) if inner_separator else source
    )
    if (
        (not any(map(str.isalnum, name)) and not is_confident)
        or not name
        or len(name.split()) > (12 if is_confident else 7)
    ):
        return None
    has_markup = match.re is _MARKED_UP_PREFIX
    delimiter = (
        next((m for m in ("**", "__", "`", "*", "_") if opening.startswith(m)), "") if has_markup else ""
    )
    delimiter = "**" if is_anchored else delimiter
    separator = match["separator"]
    is_separated = inner_separator and (inner_separator[0][-1] in ":：" or separator.startswith(" ："))
    if is_separated and separator.strip()[:1] not in ("<", "\\"):
        separator = separator[: len(separator) - len(separator.lstrip())]
    name_suffix = (inner_separator[0] if inner_separator else "") + delimiter + separator
    bullet = line[:offset] if offset else ""
    entry_format, indent, body_offset = "bullet" if offset else "paragraph", " " * offset, 0
    body_column = match.start("separator") + len(separator)
    if body_column == len(line):
        body_offset = next((n for n in range(1, end - line_index) if lines[line_index + n].strip()), 0)
    if body_offset:
        body_column = len(lines[line_index + body_offset]) - len(lines[line_index + body_offset].lstrip())
        indent = " " * body_column
    elif offset and line_index + 1 < end and _BULLET.match(lines[line_index + 1]):
        indent = lines[line_index + 1][: len(lines[line_index + 1]) - len(lines[line_index + 1].lstrip())]
    is_confident = is_confident and (
        delimiter in ("**", "__") or (delimiter == "`" and match["separator"].strip() not in ("", ","))
    )
    return TermCandidate(
        name,
        line_index,
        end,
        Layout(entry_format, bullet + delimiter, name_suffix, body_offset, body_column, indent),
        is_confident,
    )


def _parse_indented_entry(lines: list[str], block: Block) -> TermCandidate | None:
    """Parse a line with only a name, followed by a body that is indented or follows a hard break.

    As in Sphinx, a few synonym lines can precede an indented body.
    """
    if block.end < block.start + 2:
        return None
    first_line, *next_lines = lines[block.start : min(block.end, block.start + 5)]
    synonyms = (
        list(takewhile(_SYNONYM_LINE.fullmatch, next_lines)) if _SYNONYM_LINE.fullmatch(first_line) else []
    )
    body_offset = (
        len(synonyms) + 1
        if len(synonyms) < len(next_lines) and next_lines[len(synonyms)].startswith("  ")
        else 1
    )
    body_line = next_lines[body_offset - 1]
    body_column = len(body_line) - len(body_line.lstrip())
    if (
        len(first_line) > 60
        or not (body_column > 1 or first_line.endswith("  "))
        or re.search(r"(?<!\\)[.。:] *$", first_line)
    ):
        return None
    layout = Layout(
        "paragraph", "", "" if body_column else "  ", body_offset, body_column, body_line[:body_column]
    )
    return TermCandidate(extract_name(first_line), block.start, block.end, layout, False)


def list_prefix_names(lines: list[str], blocks: list[Block]) -> list[str]:
    """Return the normalized names that start paragraphs and bullets. A frequent one is a label."""
    first_lines = (lines[block.start] for block in walk_blocks(blocks) if block.kind == "paragraph")
    matches = (re.match(r"[\s>*+_-]*([^*_:：]{1,40})[*_]*[:：]", line) for line in first_lines)
    return [normalize_name(match[1]) for match in matches if match]


def _is_label(candidate: TermCandidate, labels: Collection[str]) -> bool:
    name = normalize_name(candidate.name)
    is_italic = candidate.layout.name_prefix.lstrip("-+ ") in ("_", "*")
    has_term_format = (
        candidate.layout.format == "bullet"
        or candidate.layout.body_offset == 1
        or ":" not in candidate.layout.name_suffix
    )
    is_remark = bool(keywords.REMARK_LABELS.fullmatch(name)) or (
        name in keywords.AMBIGUOUS_REMARK_LABELS and not (has_term_format and candidate.is_confident)
    )
    return name in labels or is_remark or (is_italic and bool(keywords.resolve_field_name(name)))


def find_bullet_candidates(
    lines: list[str], list_block: Block, labels: Collection[str]
) -> list[TermCandidate]:
    candidates: list[TermCandidate] = []
    for item in list_block.children:
        bullet = _BULLET.match(lines[item.start])
        entry = _parse_prefixed_entry(lines, item.start, bullet.end(), item.end) if bullet else None
        if entry and _is_label(entry, labels):
            continue
        nested_blocks = item.children[1:2] if item.children and item.children[0].end == item.start + 1 else []
        if nested_blocks and nested_blocks[0].kind == "list" and (not entry or entry.layout.body_offset):
            nested_entries = [
                candidate
                for candidate in find_bullet_candidates(lines, nested_blocks[0], labels)
                if candidate.is_confident and not keywords.resolve_field_name(candidate.name)
            ]
            if len(nested_entries) * 2 > len(nested_blocks[0].children):
                candidates += nested_entries
                continue
        if entry and _has_body(lines, entry, bool(entry.layout.name_suffix.strip("*_` "))):
            candidates.append(entry)
    if sum(entry.is_confident for entry in candidates) * 3 >= len(list_block.children) * 2:
        return [entry._replace(is_confident=True) for entry in candidates]
    return candidates


def _has_body(lines: list[str], entry: TermCandidate, has_separator: bool) -> bool:
    """Return whether `entry` has a body. An empty one counts if `has_separator` and `entry.is_confident`."""
    return bool(
        entry.layout.body_offset
        or lines[entry.start][entry.layout.body_column :].strip()
        or (has_separator and entry.is_confident)
    )


def _find_entry_starts(lines: list[str], block: Block, labels: Collection[str]) -> list[TermCandidate]:
    """Return the entries that start in the paragraph `block`: one, or one for each consecutive line."""
    first_entry = _parse_prefixed_entry(lines, block.start, 0, block.end) or _parse_indented_entry(
        lines, block
    )
    if not first_entry or _is_label(first_entry, labels):
        return []
    candidates = [first_entry]
    for line_index in range(block.start + 1, block.end):
        entry = (
            _parse_prefixed_entry(lines, line_index, 0, block.end)
            if lines[line_index].startswith(first_entry.layout.name_prefix)
            else None
        )
        has_same_separator = (
            entry and entry.layout.name_suffix.strip() == first_entry.layout.name_suffix.strip()
        )
        if (
            entry
            and has_same_separator
            and not first_entry.layout.body_offset
            and re.search("[:：—–-]", entry.layout.name_suffix)
        ):
            is_previous_complete = first_entry.is_confident or lines[line_index - 1].endswith(
                ("  ", ".", "。")
            )
            if (
                is_previous_complete
                and not _is_label(entry, labels)
                and not keywords.resolve_field_name(entry.name)
            ):
                candidates.append(entry)
    return candidates


def find_paragraph_candidates(
    lines: list[str], blocks: list[Block], labels: Collection[str]
) -> list[TermCandidate]:
    """Return the paragraph candidates. Each extends to the next entry, rule or definition list."""
    entries_by_block = [
        _find_entry_starts(lines, block, labels) if block.kind == "paragraph" else [] for block in blocks
    ]
    if sum(
        bool(block_entries) and block_entries[0].is_confident for block_entries in entries_by_block
    ) * 2 >= sum(map(bool, entries_by_block)):
        entries_by_block = [
            block_entries if block_entries and block_entries[0].is_confident else []
            for block_entries in entries_by_block
        ]
    candidates: list[TermCandidate] = []
    for index, block_entries in enumerate(entries_by_block):
        if not block_entries:
            continue
        stop_index = index + 1
        while (
            stop_index < len(blocks)
            and not entries_by_block[stop_index]
            and blocks[stop_index].kind not in ("rule", "deflist")
        ):
            stop_index += 1
        ends = [
            *(entry.start for entry in block_entries[1:]),
            find_content_end(blocks[index + 1 : stop_index], blocks[index].end),
        ]
        for entry, end in zip(block_entries, ends, strict=True):
            if not _has_body(lines, entry, False):
                if stop_index > index + 1 and _is_term_group(lines, blocks[index + 1], labels):
                    continue
                entry = _parse_prefixed_entry(lines, entry.start, 0, end) or entry
            if _has_body(lines, entry, bool(entry.layout.name_suffix.strip("*_` "))):
                candidates.append(entry._replace(end=end))
    return candidates


def _is_term_group(lines: list[str], block: Block, labels: Collection[str]) -> bool:
    """Return whether `block` is a table or a list of terms, so that a bold line above it is a heading."""
    if block.kind != "list":
        return block.kind == "table"
    nested_entries = [
        candidate
        for candidate in find_bullet_candidates(lines, block, labels)
        if candidate.is_confident and not keywords.resolve_field_name(candidate.name)
    ]
    return len(nested_entries) * 2 > len(block.children)
