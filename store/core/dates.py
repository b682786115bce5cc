"""Parse dates in common handwritten formats."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH_NAME = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split()) + r"|sept)\b\.?"
_YEAR = r"(?:19|2\d)\d\d"
_ORDINAL_SUFFIX = "(?:st|nd|rd|th)?"
_ISO_DAY = rf"(?<![\w./-]){_YEAR}-\d\d-\d\d(?![\w/-])"  # not inside an identifier or path
DATE_KEY = (
    r"(?i)(?:metadata\.)?(?:(?:last[-_ ]?)?(?:updated|modified)(?:[-_ ]?(?:at|on|date))?"
    r"|date|decided|created|最后(?:修改|更新)(?:日期)?|日期)"
)
_DATED_LINE = r"[\s*_]{0,6}([^\W\d_][^\d:：*]{0,30}?)[*_]{0,2}(?:[:：]|\*\*)[\s*_`]{0,8}(?=\d)"
# Compiled on first use, because most commands parse no text with a year.
_DATE_FORMATS = rf"""(?xi)(?<![\dA-Za-z.])(?:
        (?P<y1>{_YEAR})\ ?[-/.年－／‑–]\ ?(?P<m1>\d\d?)\ ?[-/.月－／‑–]\ ?(?P<d1>\d\d?)(?:\ ?日)?
      | (?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y2>{_YEAR})
      | (?P<d3>\d\d?){_ORDINAL_SUFFIX}[\ -](?:of\ )?(?P<m3>{_MONTH_NAME}),?[\ -](?P<y3>{_YEAR})
      | (?P<m4>{_MONTH_NAME})\ (?:(?P<d4>\d\d?){_ORDINAL_SUFFIX},?\ )?(?P<y4>{_YEAR})
      | (?P<y5>{_YEAR})(?P<m5>0[1-9]|1[0-2])(?P<d5>[0-3]\d)
      | (?P<y6>{_YEAR})(?:[-/]|\ ?年\ ?)(?P<m6>0?[1-9]|1[0-2])(?:\ ?月)?
    )(?!\d)"""


class DateMatch(NamedTuple):
    """A date in a text. `day` is the ISO date, or "" with `error` set if it is invalid or ambiguous."""

    day: str
    start: int
    end: int
    error: str = ""


def get_today() -> str:
    return date.today().isoformat()


def count_days_since(day: str) -> int:
    return (date.today() - date.fromisoformat(day)).days


def is_future(day: str) -> bool:
    """Return whether `day` is after tomorrow. Tomorrow is already today in some time zone."""
    return count_days_since(day) < -1


def parse_labelled_date(line: str) -> tuple[str, DateMatch] | None:
    """Return the label and date of a line such as `Updated: 2026-03-01`, or None."""
    match = re.match(_DATED_LINE, line)
    if not match or not re.fullmatch(DATE_KEY, label := match[1].strip()):
        return None
    offset = match.end()
    date_match = find_date(line[offset : offset + 60])
    return (
        (label, date_match._replace(start=offset + date_match.start, end=offset + date_match.end))
        if date_match
        else None
    )


def find_invalid_dates(line: str) -> Iterator[tuple[DateMatch, bool]]:
    """Yield each invalid ISO date in `line`, and whether it is inside a code span."""
    backtick_count, scanned_offset = 0, 0
    for match in re.finditer(_ISO_DAY, line):
        if (date_match := find_date(match[0])) and date_match.error:
            backtick_count, scanned_offset = (
                backtick_count + len(re.findall("`+", line[scanned_offset : match.start()])),
                match.start(),
            )
            yield date_match._replace(start=match.start(), end=match.end()), bool(backtick_count % 2)


def find_date(text: str) -> DateMatch | None:
    """Return the first date in `text`, or None. A month without a day resolves to its first day."""
    match = re.search(_YEAR, text) and re.search(_DATE_FORMATS, text)
    if not match:
        return None
    parts = {name[0]: value for name, value in match.groupdict().items() if value}
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        if first != second and max(first, second) <= 12:
            error = f"{match[0]} could be day-first or month-first; write it as YYYY-MM-DD"
            return DateMatch("", *match.span(), error)
        parts["d"], parts["m"] = str(max(first, second)), str(min(first, second))
    month = int(parts["m"]) if parts["m"].isdigit() else _MONTH_NUMBER[parts["m"][:3].casefold()]
    try:
        return DateMatch(date(int(parts["y"]), month, int(parts.get("d", 1))).isoformat(), *match.span())
    except ValueError:
        return DateMatch("", *match.span(), f"{match[0]} is not a real date")
