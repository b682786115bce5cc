"""Split a title from its id, date and status, and format a new title with the same layout."""

import re
from datetime import date
from typing import NamedTuple

from docurator.store.core.dates import find_date
from docurator.store.core.status import format_status_like, parse_status
from docurator.store.markdown.inline import extract_plain_text

Span = tuple[int, int]
_DECISION_KEYWORD_PATTERN = (
    "(?i:m?adr|(?:architect(?:ure|ural) )?decision(?: record)?|decisión|décision|decisão|entscheidung"
    "|решение)|决策|决定|決策|決定|결정"
)
_OPENING_MARKUP_PATTERN = re.compile(r"(?:[\s*_`\[(（【~✅❌⚠️📌🔒]|<a [^<>]*>\s*</a>)*")
_CLOSING_MARKUP_PATTERN = r"[*_`\])）】]*(?:\([^()\s]*\))?"
_SEPARATOR_PATTERN = re.compile(
    rf"{_CLOSING_MARKUP_PATTERN}(\s*(?:[:：—–·|、．]+|[-.,)]+(?![\d.])))?(?:[*_]+(?=\s|$))?\s*"
)
_ID_PATTERN = re.compile(
    rf"(?P<word>(?:{_DECISION_KEYWORD_PATTERN})[-\s_#№]*|#)?(?P<id>(?P<series>[A-Z]{{1,8}}(?:-[A-Z]{{1,8}}){{0,2}}-?)?"
    r"(?P<digits>\d{1,8}(?:[.-]\d{1,8}){0,4})[a-z]?)(?![A-Za-z\d\\])"
)
_DECISION_LABEL_PATTERN = re.compile(
    rf"(?:(?:{_DECISION_KEYWORD_PATTERN}|Title)(?: ?[A-Z一二三四五六七八九十])?[*_]*\s*[:：]"
    rf"|(?<=[\[【])(?:{_DECISION_KEYWORD_PATTERN})[\]】](?!\()[:：]?)[*_]*\s*"
)
_TIME_PATTERN = re.compile(
    r"[ T,]+\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?: ?(?:Z|[A-Z]{2,3}T|UTC)\b)?(?: ?[+-]\d\d?:?\d*)?"
)
_TAG_PATTERN = re.compile(r"([^\[\]()（）【】]{2,24})[\])）】]")
_SUFFIX_PATTERNS = (
    re.compile(r"(?<!\\)\s[—–·|-]\s([^—–·|]*)[*_]*$"),
    re.compile(r"(?<!\\)[(（\[【]((?:[^()（）\[\]【】]|\[[^\[\]]*\]\([^()]*\))*)[)）\]】][*_]*$"),
)
_DATE_SUFFIX_PATTERN = re.compile(r"$|[,，]| ?[~/–→] ?\d")  # a remark or a date range
_TIMESTAMP_PLACEHOLDER = "YYYY-MM-DD HH:MM:SS"  # agents often copy it verbatim from their instructions
_COMMON_ID_PREFIXES = ("D", "DR", "AD", "DEC", "DD", "DL")


class Title(NamedTuple):
    """A parsed title. `source[start:end]` is its text; the spans locate its id, date and status."""

    source: str
    start: int
    end: int
    id: str = ""
    id_span: Span | None = None
    has_labelled_id: bool = False  # true for `ADR-1` and `D-1`, false for `1.`
    has_decision_label: bool = False  # the text follows `Decision:`
    date_span: Span | None = None
    status_span: Span | None = None

    @property
    def text(self) -> str:
        open_markers = "".join(
            marker for marker in ("~~", "**") if self.source[: self.start].count(marker) % 2
        )
        return extract_plain_text(open_markers + self.source[self.start : self.end].strip()).removeprefix(
            open_markers
        )

    @property
    def has_entry_marker(self) -> bool:
        return bool(self.id or self.date_span or self.has_decision_label)

    @property
    def has_strikethrough(self) -> bool:
        return self.source[: self.start].count("~~") % 2 == 1 or self.source[self.start :].startswith("~~")

    def get_span_text(self, span: Span | None) -> str:
        return self.source[span[0] : span[1]] if span else ""


def _skip_separator(source: str, offset: int) -> tuple[int, bool]:
    """Return the offset of the text after an id or date ending at `offset`, and whether a separator precedes
    it.
    """
    separator_match = _SEPARATOR_PATTERN.match(source, offset)
    return (
        (separator_match.end(), separator_match[0].strip(" *_`") != "")
        if separator_match
        else (offset, False)
    )


def _find_date_end(source: str, offset: int) -> int:
    if source.startswith(_TIMESTAMP_PLACEHOLDER, offset):
        return offset + len(_TIMESTAMP_PLACEHOLDER)
    source = source.replace("\xa0", " ").replace("\u202f", " ")
    date_match = find_date(source[offset : offset + 40])
    if not date_match or date_match.start:
        return 0
    time_match = _TIME_PATTERN.match(source, offset + date_match.end)
    return time_match.end() if time_match else offset + date_match.end


def _parse_id(title: Title, offset: int, number: str) -> Title | None:
    """Return `title` with the id at `offset` parsed, or None.

    An id needs a label, zero padding or a separator, so `S3 for storage` and `12 factors` have none.
    """
    match = _ID_PATTERN.match(title.source, offset)
    if not match:
        return None
    start, has_separator = _skip_separator(title.source, match.end())
    digits, series = match["digits"], (match["series"] or "").rstrip("-")
    is_certain = (
        bool(match["word"]) or series in _COMMON_ID_PREFIXES or digits.lstrip("0") == number.lstrip("0")
    )
    is_likely = digits.startswith("0") if series else re.fullmatch(r"0\d+|[1-9]\d?(\.\d\d?)+", digits)
    if is_certain or has_separator or start == len(title.source) or (is_likely and not title.date_span):
        has_labelled_id = bool(series or match["word"])
        return title._replace(
            start=start, id=match["id"], id_span=match.span("id"), has_labelled_id=has_labelled_id
        )
    return None


def _parse_prefix(title: Title, number: str) -> Title | None:
    """Return `title` with one more leading id, date, label or status parsed, or None."""
    source = title.source
    opening_match = _OPENING_MARKUP_PATTERN.match(source, title.start)
    offset = opening_match.end() if opening_match else title.start
    if not title.date_span and (end := _find_date_end(source, offset)):
        return title._replace(start=_skip_separator(source, end)[0], date_span=(offset, end))
    if not title.id and not title.has_decision_label and (numbered_title := _parse_id(title, offset, number)):
        return numbered_title
    if not title.has_decision_label and (label_match := _DECISION_LABEL_PATTERN.match(source, offset)):
        return title._replace(start=label_match.end(), has_decision_label=True)
    tag_match = (
        _TAG_PATTERN.match(source, offset) if source[offset - 1 : offset] in ("[", "(", "（", "【") else None
    )
    if (
        tag_match
        and not title.status_span
        and (status_match := parse_status(tag_match[1]))
        and status_match.is_only_word
    ):
        return title._replace(
            start=_skip_separator(source, tag_match.end(1))[0], status_span=tag_match.span(1)
        )
    return None


def _parse_suffix(title: Title, suffix_pattern: re.Pattern[str]) -> Title | None:
    """Return `title` with one more trailing date or status parsed, or None."""
    body = title.source[: title.end].rstrip()
    match = suffix_pattern.search(body, max(title.start + 1, len(body) - 200))
    if not match:
        return None
    start, end = match.span(1)
    title = title._replace(end=len(body[: match.start()].rstrip()))
    if (
        not title.date_span
        and (date_end := _find_date_end(body, start))
        and _DATE_SUFFIX_PATTERN.match(body[date_end:end])
    ):
        return title._replace(date_span=(start, date_end))
    status_match = parse_status(body[start:end])
    is_status_phrase = (
        status_match
        and status_match.is_first_word
        and (status_match.status == "superseded" or find_date(body[start:end]))
    )
    if status_match and not title.status_span and (status_match.is_only_word or is_status_phrase):
        return title._replace(status_span=(start, end))
    return None


def split_title(source: str, number: str = "") -> Title:
    """Parse the inline Markdown `source`. `number` is the record number from the file name, if any."""
    title = Title(source, 0, len(re.sub(r"\{#[\w-]+\}$", "", source)))
    while (
        parsed_title := _parse_prefix(title, number)
        or _parse_suffix(title, _SUFFIX_PATTERNS[0])
        or _parse_suffix(title, _SUFFIX_PATTERNS[1])
    ):
        title = parsed_title
    return title


def format_date_like(sample: str, iso_date: str) -> str:
    """Return `iso_date` in the format of the date in `sample`, or unchanged if that format is ambiguous."""
    parsed_date = date.fromisoformat(iso_date)
    if "年" in sample:
        return f"{parsed_date.year}年{parsed_date.month}月{parsed_date.day}日"
    if separator_match := re.search(r"\b\d{4}([-/._]?)\d\d?\1\d", sample):
        return iso_date.replace("-", separator_match[1])
    if month_name_match := re.search(r"(\d )?([A-Z][a-z]{2,8}),? \d", sample):
        month = parsed_date.strftime(
            "%b" if len(month_name_match[2]) == 3 and month_name_match[2] != "May" else "%B"
        )
        return (
            f"{parsed_date.day} {month} {parsed_date.year}"
            if month_name_match[1]
            else f"{month} {parsed_date.day}, {parsed_date.year}"
        )
    return iso_date


def format_id_like(sample_id: str, new_id: str) -> str:
    """Return `new_id` with the zero padding of `sample_id`. adr-tools titles record 0012 as `12.`."""
    if not (sample_id.isdigit() and new_id.isdigit()):
        return new_id
    return new_id.lstrip("0").zfill(len(sample_id) if sample_id.startswith("0") else 1)


def format_title_like(template: Title, text: str, new_id: str, iso_date: str) -> str:
    """Return the Markdown title of an active decision, in the layout of `template`."""
    body = template.source[template.start : template.end]
    is_bold_open = (
        template.source[: template.start].count("**") % 2 and "**" not in template.source[template.end :]
    )
    bold_match = re.fullmatch(r"\*\*[^*]+\*\*", body.strip())
    if text and not body and template.source[-1:].isalnum():
        text = f": {text}"
    status_match = parse_status(template.get_span_text(template.status_span))
    end = (
        len(template.source)
        if status_match and status_match.status != "active" and template.status_span
        else template.end
    )
    date_span = template.date_span
    # Drop a remark after the template's date: it does not apply to the new date.
    if date_span and date_span[0] >= template.end:
        date_span = (
            date_span[0],
            date_span[1] + len(re.split(r"[)）\]】*_]| [(（\[【—–·|-]", template.source[date_span[1] :])[0]),
        )
    replacements = [
        ((template.start, end), f"**{text}**" if bold_match else text + "**" * is_bold_open),
        (template.id_span, format_id_like(template.id, new_id)),
        (date_span, format_date_like(template.get_span_text(template.date_span), iso_date)),
        (template.status_span, format_status_like(template.get_span_text(template.status_span), "active")),
    ]
    source = template.source.partition(" {#")[0]
    for (start, stop), value in sorted(((span, value) for span, value in replacements if span), reverse=True):
        if start <= template.start or start >= end:
            source = source[:start] + value + source[stop:]
    return source.removeprefix("~~") if template.has_strikethrough else source
