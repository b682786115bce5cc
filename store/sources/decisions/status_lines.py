"""Find the current status in a status field of several lines: a checkbox list or a dated history."""

import re

from docurator.store.core.dates import find_date
from docurator.store.core.status import parse_status

CHECKBOX_PATTERN = re.compile(r"\[([ xX])\]\s+")


def is_checkbox_list(lines: list[str]) -> bool:
    return len(lines) > 1 and all(CHECKBOX_PATTERN.match(line) for line in lines[:2])


def list_history(lines: list[str]) -> list[tuple[str, int]]:
    """Return the day and index of each leading line that has a date and a status, if there are several."""
    history = []
    for index, line in enumerate(lines):
        date_match = find_date(line[:80])
        if not (date_match and date_match.day and parse_status(line[:80])):
            break
        history.append((date_match.day, index))
    return history if len(history) > 1 else []


def select_status_line(value: str) -> str:
    """Return the line of the status field `value` that is in force: the last checked, latest or first."""
    lines = value.split("\n")
    if len(lines) == 1:
        return value
    if is_checkbox_list(lines):
        checked_lines = [line[3:].strip() for line in lines if line.lower().startswith("[x]")]
        return checked_lines[-1] if checked_lines else "proposed"
    return lines[max(list_history(lines), default=("", 0))[1]]
