"""Parse one glossary: select among the format parsers' candidates and report unparsed content."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile

from docurator.store.core import limits
from docurator.store.core.entries import Diagnostic
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import make_heading_id, normalize_name
from docurator.store.markdown.document import Block, Document
from docurator.store.sources.glossary import Glossary, Heading, keywords
from docurator.store.sources.glossary.body import extract_body_lines, parse_body_parts
from docurator.store.sources.glossary.entry_parser import parse_entries
from docurator.store.sources.glossary.formats import (
    TermCandidate,
    definition_lists,
    find_content_end,
    headings,
    span_entries,
    term_files,
)
from docurator.store.sources.glossary.outline import (
    GlossarySection,
    GroupedCandidate,
    build_sections,
    mark_term_sections,
)
from docurator.store.sources.glossary.unparsed_content import detect_unparsed_content, find_chapters

_MIN_LIST_TERMS = 3  # with this many, a file in a glossary directory is a list, not one term
_UNICODE_SPACES = "\u00a0\u3000"
_MARKER_WITH_UNICODE_SPACE = re.compile(rf"^( *(?:[-*+:]|#+|\d+\.))[{_UNICODE_SPACES}]")


@lru_cache(maxsize=2)
def read_glossary(
    document: Document, is_configured: bool = False, section_titles: tuple[str, ...] = ()
) -> Glossary:
    """Parse `document` as a glossary.

    A `CONTEXT.md` often has another purpose, so unless `is_configured` is true, only its sections that are
    marked as a glossary are parsed. If `section_titles` is given, only those sections are parsed.
    """
    path, lines = document.path, document.lines
    sections = build_sections(lines, _parse_normalized_blocks(document))
    title = _find_title(sections)
    glossary_sections = sections
    if section_titles:
        glossary_sections = _filter_titled_sections(sections, section_titles)
    elif "context" in path.rpartition("/")[2].lower() and not is_configured:
        glossary_sections = _filter_glossary_sections(lines, sections)
    mark_term_sections(
        lines, [sections[0], *(section for section in glossary_sections if section.level)], title
    )
    for section in glossary_sections if section_titles else ():  # a glossary's own heading is not a term
        section.is_term &= any(
            parent in glossary_sections for parent in section.list_self_and_ancestors()[1:]
        )
    selected = _select_candidates(lines, glossary_sections, title)
    selected = _merge_span_candidates(document, sections, glossary_sections, selected, title)
    if len(selected) > limits.GLOSSARY_TERMS:
        message = f"{path} is over the limit of {limits.GLOSSARY_TERMS:,} terms."
        raise DocuratorError("TOO_LARGE", message, "Split it into smaller files.")
    entries, diagnostics = parse_entries(
        path, lines, [(candidate, "" if group is title else group.title) for candidate, group in selected]
    )
    groups = [
        Heading(
            section.title,
            section.level,
            section.heading.start,
            find_content_end(section.blocks, section.heading.end),
        )
        for section in glossary_sections
        if section.level
        and section is not title
        and not any(ancestor.is_term for ancestor in section.list_self_and_ancestors())
    ]
    sample = [f"{term.definition} {term.type}" for term, _ in entries[:50] if term.name] or [
        line for line in lines[document.front_matter.end : 50] if not line.startswith("<!--")
    ]
    labels = [
        lines[term.line - 1 + layout.body_offset]
        for term, layout in entries[:1]
        if "frequency" in layout.fields
    ]
    is_incidental = bool(section_titles) and not is_configured  # such a section may be prose about terms
    unparsed_diagnostics = (
        [] if is_incidental else detect_unparsed_content(document, glossary_sections, selected, title)
    )
    if unparsed_diagnostics and find_chapters(lines, glossary_sections, selected):
        entries = [(term._replace(is_uncertain=True), layout) for term, layout in entries]
    if section_titles and is_configured and not glossary_sections:
        message = f"{path} has no section named {section_titles[0]!r}. Correct `paths.glossary`."
        unparsed_diagnostics = [Diagnostic(path, 1, "NOT_UNDERSTOOD", message)]
    return Glossary(
        tuple(entries),
        tuple(groups),
        (*unparsed_diagnostics, *diagnostics),
        title.title if title else document.front_matter.get("title"),
        keywords.is_chinese(_extract_first_labels(lines, selected) if labels else " ".join(sample)),
        bool(entries if is_incidental else glossary_sections),
        bool(section_titles),
    )


def _parse_normalized_blocks(document: Document) -> list[Block]:
    """Return the blocks after normalizing `{glossary}` directives, HTML headings and Unicode spaces."""
    lines = (
        definition_lists.unwrap_glossary_directives(document.lines)
        if b"{glossary}" in document.data
        else document.lines
    )
    if b"</h" in document.data:
        lines = list(map(headings.convert_html_heading, lines))
    if any(space.encode() in document.data for space in _UNICODE_SPACES):
        lines = [_MARKER_WITH_UNICODE_SPACE.sub(r"\1 ", line) for line in lines]
    return (
        document if lines == document.lines else Document(document.path, "\n".join(lines).encode())
    ).blocks


def _extract_first_labels(lines: list[str], selected: list[GroupedCandidate]) -> str:
    """Return the first entry's labels, which indicate the language more reliably than definitions do."""
    candidate = selected[0][0]
    if candidate.layout.format == "table":
        return lines[candidate.layout.header_line]
    return "".join(
        part.prefix
        for part in parse_body_parts(
            extract_body_lines(lines[candidate.start : candidate.end], candidate.layout), True
        )
    )


def _find_title(sections: list[GlossarySection]) -> GlossarySection | None:
    """Return the first heading if it outranks all others or identifies the file as a glossary."""
    if len(sections) < 2:
        return None
    first, others = sections[1], sections[2:]
    is_top_level = all(first.level < other.level for other in others) and (first.level == 1 or bool(others))
    if is_top_level and first.level > 1 and keywords.LETTER_HEADING.fullmatch(first.normalized_title):
        return None
    return (
        first
        if is_top_level or (first.level == 1 and keywords.GLOSSARY_TITLE.search(first.normalized_title))
        else None
    )


def _filter_titled_sections(
    sections: list[GlossarySection], titles: tuple[str, ...]
) -> list[GlossarySection]:
    """Return the sections with one of `titles`, as heading text or anchor, and their subsections."""
    anchors = {make_heading_id(title.strip()) for title in titles}
    roots = [
        section for section in sections if section.level and make_heading_id(section.heading.text) in anchors
    ]
    return [
        section
        for section in sections
        if any(ancestor in roots for ancestor in section.list_self_and_ancestors())
    ]


def _filter_glossary_sections(lines: list[str], sections: list[GlossarySection]) -> list[GlossarySection]:
    def has_avoid_label(section: GlossarySection) -> bool:
        return any("_Avoid_" in line for block in section.blocks for line in lines[block.start : block.end])

    return [
        section
        for section in sections
        if has_avoid_label(section)
        or any(
            keywords.GLOSSARY_TITLE.search(ancestor.normalized_title)
            for ancestor in section.list_self_and_ancestors()
        )
    ]


def _iter_body_blocks(section: GlossarySection) -> Iterator[Block]:
    yield from section.blocks
    for child in section.children:
        if child.is_term:
            return
        yield child.heading
        yield from _iter_body_blocks(child)


def _skip_metadata(lines: list[str], entries: list[TermCandidate]) -> list[TermCandidate]:
    """Return `entries` without leading document metadata, such as `**Version**: 2`.

    A single line that has the same format as the next term is retained.
    """

    def is_metadata(entry: TermCandidate) -> bool:
        has_only_labels = all(line[:2] == "**" for line in lines[entry.start + 1 : entry.end])
        return (
            has_only_labels
            and not entry.layout.columns
            and bool(keywords.METADATA_LABELS.fullmatch(normalize_name(entry.name)))
        )

    remaining = list(dropwhile(is_metadata, entries))
    is_single_line = (
        remaining and len(remaining) == len(entries) - 1 and entries[0].end == entries[0].start + 1
    )
    return (
        entries
        if is_single_line and remaining[0].layout.name_suffix == entries[0].layout.name_suffix
        else remaining
    )


def _select_candidates(
    lines: list[str], sections: list[GlossarySection], title: GlossarySection | None
) -> list[GroupedCandidate]:
    """Return the candidates in the file's dominant format, plus complete groups in other formats.

    An isolated bold line is excluded.
    """
    heading_terms: list[GroupedCandidate] = []
    body_terms: list[GroupedCandidate] = []
    for section in sections:
        ancestors = section.list_self_and_ancestors()
        if section.is_term and section.level:
            candidate = headings.build_candidate(
                lines, section.heading, section.title, [*_iter_body_blocks(section)]
            )
            heading_terms.append((candidate, next(group for group in ancestors if not group.is_term)))
        elif not any(group.is_term for group in ancestors) and not section.excludes_terms:
            is_auxiliary = keywords.AMBIGUOUS_TITLES.fullmatch(section.normalized_title)
            is_preamble = section is title or not section.level
            section_candidates = (
                _skip_metadata(lines, section.candidates) if is_preamble else section.candidates
            )
            body_terms += [
                (candidate, section)
                for candidate in section_candidates
                if not is_auxiliary or (candidate.is_confident and candidate.layout.columns)
            ]
    format_counts = Counter(
        (candidate.layout.format, candidate.is_confident) for candidate, _ in heading_terms + body_terms
    )
    if not format_counts:
        return []
    main_format = max(
        format_counts, key=lambda format_key: format_counts[format_key] * (2 if format_key[1] else 1)
    )
    if not main_format[1] and main_format[0] != "table" and format_counts[main_format] < 2:
        return []
    group_sizes = Counter(
        (candidate.layout.format, group) for candidate, group in body_terms if candidate.is_confident
    )
    has_groups = any(group.level and group is not title for _, group in heading_terms + body_terms)

    def should_include(candidate: TermCandidate, group: GlossarySection) -> bool:
        is_intro = (not group.level or group is title) and (has_groups or bool(heading_terms))
        if (candidate.layout.format, candidate.is_confident) == main_format or (
            candidate.layout.format == main_format[0] and candidate.is_confident
        ):
            return not (
                is_intro and candidate.layout.format == "paragraph" and group_sizes["paragraph", group] < 3
            )
        if candidate.layout.columns:
            return candidate.is_confident
        return candidate.is_confident and not is_intro and group_sizes[candidate.layout.format, group] > 2

    included = _drop_summary_duplicates(heading_terms, [pair for pair in body_terms if should_include(*pair)])
    return sorted(heading_terms + included, key=lambda pair: pair[0].start)


def _merge_span_candidates(
    document: Document,
    sections: list[GlossarySection],
    glossary_sections: list[GlossarySection],
    selected: list[GroupedCandidate],
    title: GlossarySection | None,
) -> list[GroupedCandidate]:
    """Return `selected` combined with the entries in HTML or block quotes, or the one term of a term file.

    Where such entries outnumber the headings that contain them, those headings are groups. Above entries in
    another format, a block quote describes the document.
    """
    body_term_count = sum(c.is_confident and c.layout.format != "heading" for c, _ in selected)
    if body_term_count < _MIN_LIST_TERMS and (
        file_candidate := term_files.find_candidate(document, bool(selected))
    ):
        candidates, selected = [(file_candidate, sections[0])], []
    else:
        start_lines = [section.heading.start if section.level else -1 for section in sections]
        candidates = [
            (candidate, section)
            for candidate in span_entries.find_candidates(document)
            if (section := sections[bisect_right(start_lines, candidate.start) - 1]) in glossary_sections
            and not section.excludes_terms
        ]
        if selected and all(
            c.layout.format == "quote" and section in (sections[0], title) and c.end <= selected[0][0].start
            for c, section in candidates
        ):
            return selected
    if not candidates:
        return selected
    if len(candidates) <= len(selected):
        covered_lines = {line for candidate, _ in selected for line in range(candidate.start, candidate.end)}
        candidates = [
            (c, section)
            for c, section in candidates
            if c.layout.format == "dl" and c.start not in covered_lines
        ]
    else:
        for section in sections:
            section.is_term = False
        covered_lines = {
            line for candidate, _ in candidates for line in range(candidate.start, candidate.end)
        }
        selected = [
            (c, section)
            for c, section in selected
            if c.is_confident
            and c.layout.format != "heading"
            and covered_lines.isdisjoint(range(c.start, c.end))
        ]
    return sorted(selected + candidates, key=lambda pair: pair[0].start)


def _drop_summary_duplicates(
    heading_terms: list[GroupedCandidate], body_terms: list[GroupedCandidate]
) -> list[GroupedCandidate]:
    """Return `body_terms` without the duplicates in summary groups.

    A group is a summary if most of its names are also in `heading_terms`.
    """
    names = {normalize_name(candidate.name) for candidate, _ in heading_terms}
    group_sizes = Counter(group for _, group in body_terms)
    duplicate_counts = Counter(
        group for candidate, group in body_terms if normalize_name(candidate.name) in names
    )
    return [
        (candidate, group)
        for candidate, group in body_terms
        if duplicate_counts[group] * 2 <= group_sizes[group] or normalize_name(candidate.name) not in names
    ]
