"""Choose the section, alphabetical position and spacing of a new entry."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, pairwise
from unicodedata import normalize

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.markdown.source import Splice
from docurator.store.sources.glossary import Glossary, Heading, keywords
from docurator.store.sources.glossary.escaping import escape_name
from docurator.store.sources.glossary.writer import Entry

# returns the new entry's lines, formatted like the argument
EntryRenderer = Callable[[Entry], list[str]]
_IGNORED_CHARACTERS = re.compile(r"[^\w ]|_")
MIN_SORTED_RATIO = 0.85  # fraction of adjacent pairs that must be in order in an alphabetical list


def make_sort_key(name: str) -> str:
    """Return `name` without case, accents or punctuation."""
    return _IGNORED_CHARACTERS.sub("", normalize("NFKD", name).casefold())


def _is_letter_heading(title: str) -> bool:
    return bool(keywords.LETTER_HEADING.fullmatch(keywords.normalize_title(title)))


def select_section(glossary: Glossary, name: str, requested_section: str = "") -> str:
    """Return `requested_section`, else the letter section for `name`, else the last non-deprecated one."""
    used_sections = list(dict.fromkeys(term.section for term, _ in glossary.entries))
    if requested_section and any(used_sections):
        return next(
            (
                heading.title
                for heading in glossary.headings
                if keywords.is_same_title(heading.title, requested_section)
            ),
            requested_section,
        )
    initial = make_sort_key(name)[:1].upper()
    if (
        sum(map(_is_letter_heading, used_sections)) > max(1, len(used_sections) // 2)
        and "A" <= initial <= "Z"
    ):
        for title in filter(_is_letter_heading, (heading.title for heading in glossary.headings)):
            letters = keywords.normalize_title(title).upper().replace(" ", "")
            is_in_range = len(letters) == 3 and letters[1] in "-–—" and letters[0] <= initial <= letters[2]
            if is_in_range or (initial in letters and not letters[:2].isalpha()) or letters == initial:
                return title
        return initial
    return next(
        (title for title in reversed(used_sections) if not keywords.DEPRECATED.match(title)),
        used_sections[-1],
    )


def _find_sorted_index(entries: list[Entry], name: str, is_letter_section: bool) -> int | None:
    """Return the sorted insertion index of `name`, or None if `entries` is not in alphabetical order."""
    keys, key = [make_sort_key(term.name) for term, _ in entries], make_sort_key(name)
    ordered_pair_count = sum(previous_key <= other_key for previous_key, other_key in pairwise(keys))
    if not is_letter_section and (len(keys) < 3 or ordered_pair_count < MIN_SORTED_RATIO * (len(keys) - 1)):
        return None
    scores = [0, *accumulate(1 if other_key <= key else -1 for other_key in keys)]
    return max(range(len(scores)), key=lambda index: (scores[index], index))


def _infer_separator_lines(lines: list[str], entries: list[Entry], entry_format: str) -> list[str]:
    """Return the blank lines and rules that most often separate two entries in `entry_format`."""
    separator_counts = Counter(
        tuple(lines[term.end : next_term.line - 1])
        for (term, layout), (next_term, _) in pairwise(entries[-200:])
        if layout.format == entry_format and term.section == next_term.section
    )
    separators = (
        separator for separator, _ in separator_counts.most_common() if not "".join(separator).strip("-*_ ")
    )
    return (
        [] if entry_format == "table" else list(next(separators, () if entry_format == "bullet" else ("",)))
    )


def _filter_dominant_format(entries: list[Entry]) -> list[Entry]:
    """Return the entries that have the most common format."""
    entry_format = Counter(layout.format for _, layout in entries).most_common(1)[0][0]
    return [entry for entry in entries if entry[1].format == entry_format]


def _select_template(nearby_entries: list[Entry]) -> Entry:
    """Return the last entry with the most common style, among those in the last entry's format."""
    last_layout = nearby_entries[-1][1]
    nearby_entries = [
        entry
        for entry in nearby_entries
        if (entry[1].format, entry[1].header_line) == (last_layout.format, last_layout.header_line)
    ]
    nearby_entries = [entry for entry in nearby_entries if entry[0].definition] or nearby_entries
    styles = [
        (layout.name_prefix.lstrip("0123456789"), layout.name_suffix, layout.body_offset)
        for _, layout in nearby_entries
    ]
    return nearby_entries[
        max(range(len(nearby_entries)), key=lambda index: (styles.count(styles[index]), index))
    ]


def _build_padded_splice(lines: list[str], line_index: int, new_lines: list[str]) -> Splice:
    """Return a splice that inserts `new_lines` at `line_index`, separated from other text by blank lines."""
    has_text_above, has_text_below = (
        line_index > 0 and bool(lines[line_index - 1].strip()),
        line_index < len(lines) and bool(lines[line_index].strip()),
    )
    return Splice(line_index, line_index, [""] * has_text_above + new_lines + [""] * has_text_below)


def build_insertion(
    lines: list[str],
    glossary: Glossary,
    name: str,
    section: str,
    render_entry: EntryRenderer,
    preceding_entry: Entry | None = None,
) -> Splice:
    """Return the splice that inserts the entry `name` into `section`.

    If the section is not in alphabetical order, the entry follows `preceding_entry` or else the last entry.
    """
    entries = list(glossary.entries)
    siblings = [entry for entry in entries if entry[0].section == section]
    if not siblings:
        return _build_empty_section_insertion(lines, glossary, section, render_entry)
    entry_format = (preceding_entry or _filter_dominant_format(siblings)[0])[1].format
    siblings = [entry for entry in siblings if entry[1].format == entry_format]
    header_line = (preceding_entry or siblings[-1])[1].header_line
    siblings = [entry for entry in siblings if entry[1].header_line == header_line]
    index = _find_sorted_index(siblings, name, _is_letter_heading(section))
    if index is None:
        index = siblings.index(preceding_entry) + 1 if preceding_entry else len(siblings)
    new_lines, separator = (
        render_entry(_select_template(siblings[max(index - 10, 0) : index or 1])),
        _infer_separator_lines(lines, entries, entry_format),
    )
    if not index:
        start = siblings[0][0].line - 1
        return Splice(start, start, new_lines + separator)
    end = siblings[index - 1][0].end
    return Splice(end, end, separator + new_lines)


def _build_empty_section_insertion(
    lines: list[str], glossary: Glossary, section: str, render_entry: EntryRenderer
) -> Splice:
    """Return a splice under the empty heading `section`, or under a new heading like the existing ones."""
    dominant_entries = _filter_dominant_format(list(glossary.entries))
    template = _select_template(dominant_entries[-10:])
    if template[1].format in ("dl", "tr"):
        message = f"The section {section!r} cannot be added to the HTML in {template[0].path}."
        fix = "Choose a section that has terms, or edit the file in your editor."
        raise DocuratorError("UNSAFE_EDIT", message, fix, path=template[0].path, line=template[0].end)
    new_lines = render_entry(template)
    if template[1].columns:
        new_lines = lines[template[1].header_line : template[1].header_line + 2] + new_lines
    for heading in glossary.headings:
        if heading.title == section:
            return _build_padded_splice(lines, heading.end, new_lines)
    used_sections = {term.section for term, _ in dominant_entries}
    groups: list[Heading] = [heading for heading in glossary.headings if heading.title in used_sections]
    letter_headings = (
        [heading for heading in groups if _is_letter_heading(heading.title)]
        if _is_letter_heading(section)
        else []
    )
    level = (letter_headings or groups)[-1].level if groups else 2
    if (
        len(groups) == 1
        and template[1].format != "heading"
        and (glossary.is_embedded or keywords.GLOSSARY_TITLE.match(normalize_name(groups[0].title)))
    ):
        level += 1  # nest under "Language", which contains all terms in a CONTEXT.md
    new_lines = [f"{'#' * level} {escape_name(section)}", "", *new_lines]
    earlier_titles = {
        heading.title for heading in letter_headings if make_sort_key(heading.title) < make_sort_key(section)
    }
    if letter_headings and not earlier_titles:
        return _build_padded_splice(lines, letter_headings[0].start, new_lines)
    end = max(
        term.end for term, _ in glossary.entries if not letter_headings or term.section in earlier_titles
    )
    return _build_padded_splice(lines, end, new_lines)


def build_first_insertion(
    lines: list[str], glossary: Glossary, render_entry: Callable[[int], list[str]]
) -> Splice:
    """Return the splice for a file's first term: under a glossary heading, or else at the end."""
    for heading in glossary.headings:
        is_glossary_heading = glossary.is_embedded or keywords.GLOSSARY_TITLE.search(
            normalize_name(heading.title)
        )
        if is_glossary_heading and heading.level < 6:
            return _build_padded_splice(lines, heading.end, render_entry(heading.level + 1))
    return _build_padded_splice(lines, len(lines), render_entry(2))
