"""Format a new log entry to match the existing entries."""

import re
import time
from typing import NamedTuple

from docurator.store.core.dates import find_date
from docurator.store.core.text import collapse_whitespace
from docurator.store.sources.board.log_entries import TIME_PATTERN

FIELD_SEPARATOR = " · "
DEFAULT_ENTRY_TEMPLATE = "`2000-01-01` · agent · — · change · **Next:** step"
_NEXT_STEP_LABEL = (
    r"(?i)(?: ?[·;|；] ?| [—–→-] |(?<=[.。]) ?)"
    r"[*_]{0,2}(?:next(?: steps?)?|下一步)[*_]{0,2}[:：][*_]{0,2} ?"
)
_DATE_SEPARATOR = r"^[`*_\])】）]*[:：]?[*_]* ?(?:[-–—·|]+ ?)?"
_PLAN_FIELD = r"[—–-]|\[?`?\d[\w/,-]*`?(?:\]\(.*\))?"
_MONTHS = "January February March April May June July August September October November December"


class LogLine(NamedTuple):
    """The content of a new log entry. `plan` is the number of the plan in progress, or ""."""

    text: str
    next_step: str
    author: str
    plan: str
    timestamp: time.struct_time


def format_date(template: str, timestamp: time.struct_time) -> str:
    """Format `timestamp` like the date `template`, or as an ISO date if that format is ambiguous."""
    year, month, day = timestamp[:3]
    if match := re.fullmatch(r"\d{4}(\D+)(\d\d?)(\D+)(\d\d?)(\D*)", template):
        width = min(len(match[2]), len(match[4])) if match[1].strip() != "-" else 2
        return f"{year}{match[1]}{month:0{width}}{match[3]}{day:0{width}}{match[5]}"
    if match := re.fullmatch(r"(\d\d?\w* )?([A-Za-z]+)\.? (\d\d?\w*,? )?\d{4}", template):
        month_name = _MONTHS.split()[month - 1][: None if match[2] in _MONTHS.split() else 3]
        return f"{day} {month_name} {year}" if match[1] else f"{month_name} {day}, {year}"
    return time.strftime("%Y%m%d" if template.isdigit() else "%Y-%m-%d", timestamp)


def replace_timestamp(template: str, timestamp: time.struct_time) -> tuple[str, str]:
    """Split `template` after its date and time, and return both parts with `timestamp` substituted."""
    date = find_date(template)
    if date is None:
        return format_date("", timestamp), ""
    prefix, suffix = (
        template[: date.start] + format_date(template[date.start : date.end], timestamp),
        template[date.end :],
    )
    if time_match := re.match(
        rf"([ T,]{{1,2}})({TIME_PATTERN})(?: ?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d)\b)?", suffix
    ):
        prefix += time_match[1] + time.strftime(
            "%H:%M:%S" if time_match[2].count(":") > 1 else "%H:%M", timestamp
        )
        suffix = suffix[time_match.end() :]
    return prefix, suffix


def format_log_entry(line: LogLine, existing_entries: list[str]) -> str:
    """Return the entry text for `line`. The first of `existing_entries` is the template."""
    template = collapse_whitespace(existing_entries[0])
    prefix, suffix = replace_timestamp(template, line.timestamp)
    separator: str = re.findall(_DATE_SEPARATOR, suffix)[0]
    fields = (
        _build_metadata_fields(line, suffix[len(separator) :].split(FIELD_SEPARATOR))
        if separator.endswith(FIELD_SEPARATOR)
        else []
    )
    separator += "" if separator.endswith((" ", "：")) else " "
    # the template's bold span extends past its date
    bold = "**" * ((prefix + separator).count("**") % 2)
    text = prefix + separator + FIELD_SEPARATOR.join([*fields, line.text]) + bold
    if not line.next_step:
        return text
    label_matches = (re.search(_NEXT_STEP_LABEL, collapse_whitespace(entry)) for entry in existing_entries)
    default_label = (
        FIELD_SEPARATOR
        if len(template.split(FIELD_SEPARATOR)) >= len(fields) + 3
        else f"{FIELD_SEPARATOR}**Next:** "
    )
    label = next(
        (match[0] for match in label_matches if match),
        default_label if FIELD_SEPARATOR in separator else "; next: ",
    )
    return text + label + line.next_step


def _build_metadata_fields(line: LogLine, template_fields: list[str]) -> list[str]:
    """Return the author and plan fields that `template_fields` has between its date and its text."""
    fields = []
    for field in template_fields[:-1][:2]:
        if re.fullmatch(_PLAN_FIELD, field):
            fields.append(f"`{line.plan}`" if line.plan and field.startswith("`") else line.plan or "—")
        elif (
            not fields
            and len(field) <= 30
            and len(field.split()) <= 3
            and not re.search(_NEXT_STEP_LABEL, FIELD_SEPARATOR + template_fields[1])
        ):
            fields.append(line.author)
        else:
            break
    return fields
