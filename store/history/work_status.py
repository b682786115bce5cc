"""Derive the work status from the board without running git. `board_lag` has the part that needs git."""

import os
import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from docurator.store.core.dates import count_days_since, get_today
from docurator.store.core.entries import BoardItem, BoardSection
from docurator.store.core.text import normalize_name
from docurator.store.project import Project

_EMPTY_PLACEHOLDER = (
    r"(?:none|nothing|n/?a)(?: yet| currently| right now| in progress| active)?\s*(?:$|[^\w\s])"
    r"|no (?:\w+ ){0,2}(?:blockers?|fragments?|questions?|work)\b|暂无|无(?:$|[。.(])|なし"
)


class WorkItem(NamedTuple):
    """A plan, section or item in progress, with `done` of its `total` checkboxes checked."""

    id: str
    title: str
    path: str
    line: int
    status: str = ""
    done: int = 0
    total: int = 0


class BlockedItem(NamedTuple):
    """A board item that is waiting on someone. `days` is None if the item has no date."""

    item: BoardItem
    what: str
    who: str
    days: int | None


class WorkStatus(NamedTuple):
    """The board's active work, blocked items and log.

    `updated` is the date of the newest log entry, or else the main board's modification date.
    """

    active: list[WorkItem]
    waiting: list[BlockedItem]  # oldest first
    log: list[BoardItem]  # newest first
    updated: str


def get_work_status(project: Project) -> WorkStatus:
    items = project.list_items()
    log = [item for item in items if item.role == "log" and not item.depth]
    log_dates = [item.date for item in log if item.date]
    if log_dates and log_dates[0] < log_dates[-1]:
        log.reverse()
    log.sort(key=lambda item: item.date, reverse=True)
    blocked_items = [_build_blocked_item(item) for item in items if item.role == "waiting" and _is_open(item)]
    blocked_items.sort(key=lambda blocked_item: blocked_item.item.date or "9")
    updated = max(
        (day for day in log_dates if day <= get_today()), default=""
    ) or _get_board_modification_date(project)
    return WorkStatus(_list_active_work(project), blocked_items, log, updated)


def _is_placeholder(text: str) -> bool:
    """Return whether `text` is empty or a placeholder such as "None yet." or "(nothing in progress)"."""
    return not text or bool(re.match(_EMPTY_PLACEHOLDER, normalize_name(text).lstrip("([ ")))


def _is_open(item: BoardItem) -> bool:
    return not item.depth and not item.checked and not _is_placeholder(item.text)


def _build_blocked_item(item: BoardItem) -> BlockedItem:
    description = " · ".join(part for part in item.text.split(" · ") if part not in (item.who, item.date))
    return BlockedItem(
        item, description or item.text, item.who, max(count_days_since(item.date), 0) if item.date else None
    )


def _get_board_modification_date(project: Project) -> str:
    try:
        mtimes = [
            os.path.getmtime(project.resolve_path(section.path)) for section in project.list_sections()[:1]
        ]
    except OSError:
        return ""
    return date.fromtimestamp(mtimes[0]).isoformat() if mtimes else ""


def _list_active_work(project: Project) -> list[WorkItem]:
    """Return the plans in progress, else the board's active items, else its first unfinished checklist."""
    plans = [plan for plan in project.list_plans() if plan.status == "in-progress"]
    if plans:
        return [
            WorkItem(plan.id, plan.title, plan.path, plan.line, plan.status, plan.done, plan.total)
            for plan in plans
        ]
    items_by_section: dict[str, list[BoardItem]] = defaultdict(list)
    for item in project.list_items():
        items_by_section[item.section].append(item)
    sections = project.list_sections()
    explicit_work = [
        work
        for section in sections
        for work in _list_explicit_active_work(section, items_by_section[section.id])
    ]
    if explicit_work or any(section.role == "active" and section.summary for section in sections):
        return explicit_work
    checklists = [
        _summarize_checklist(section, items_by_section[section.id])
        for section in sections
        if section.role in ("", "queue")
    ]
    unfinished = [work for work in checklists if work.done < work.total]
    return ([work for work in unfinished if work.done] or unfinished)[:1]


def _summarize_checklist(section: BoardSection, items: list[BoardItem]) -> WorkItem:
    checkbox_states = [item.checked for item in items if item.checked is not None]
    return WorkItem(
        section.id,
        section.title or section.path,
        section.path,
        section.line,
        "",
        sum(checkbox_states),
        len(checkbox_states),
    )


def _list_explicit_active_work(section: BoardSection, items: list[BoardItem]) -> list[WorkItem]:
    items = [item for item in items if item.role == "active"]
    work = _summarize_checklist(section, items)
    if section.role == "active" and section.summary and not section.summary.endswith((":", "：")):
        return [] if _is_placeholder(section.summary) else [work._replace(title=section.summary)]
    if work.total:
        return [work]
    return [WorkItem(item.id, item.text, item.path, item.line) for item in items if _is_open(item)]
