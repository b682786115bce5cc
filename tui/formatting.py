"""Compact formats for times, counts and usage bars in list rows."""

import time
from datetime import date, timedelta

from rich.text import Text

from docurator.store.core.dates import count_days_since
from docurator.store.core.text import format_count
from docurator.store.review.usage_counts import Usage
from docurator.tui.styled_text import Span, build_text, join_spans

_TIME_UNITS = ((365 * 86400, "y"), (86400, "d"), (3600, "h"), (60, "m"))
_SPARKLINE_GLYPHS = "▁▂▃▄▅▆▇"
_COMMON_FILE_NAMES = ("agents.md", "claude.md", "gemini.md", "index.md", "readme.md", "skill.md")
FRESHNESS_GLYPHS = {
    "broken": ("✗", "bad"),
    "drifted": ("≠", "warn"),
    "aging": ("◔", "warn"),
    "undated": ("·", "muted"),
    "fresh": ("✓", "good"),
}


def format_age(timestamp: float) -> str:
    seconds = time.time() - timestamp
    return next(
        (
            f"{int(seconds // unit_seconds)}{unit}"
            for unit_seconds, unit in _TIME_UNITS
            if seconds >= unit_seconds
        ),
        "now",
    )


def format_size(size: int) -> str:
    return f"{size} B" if size < 1000 else f"{size / 1000:.{int(size < 9950)}f} kB"


def shorten_path(path: str) -> str:
    """Return the file name of `path`, after its directory if many files have that name.

    A skill is named by its directory alone.
    """
    *directories, name = path.split("/")
    if not directories or name.lower() not in _COMMON_FILE_NAMES:
        return name
    return directories[-1] if name.lower() == "skill.md" else f"{directories[-1]}/{name}"


def format_time_ago(timestamp: float) -> str:
    return "just now" if format_age(timestamp) == "now" else f"{format_age(timestamp)} ago"


def format_days_ago(iso_date: str) -> str:
    days = count_days_since(iso_date)
    return f"{days}d ago" if days > 0 else "today" if days == 0 else iso_date


def render_usage_bar(use_count: int, max_count: int, width: int = 5) -> Text:
    """Render `use_count` as a bar scaled to `max_count`, followed by the number.

    A count of 0 renders as blank, because missing data does not mean that the entry is unused.
    """
    digit_count = len(str(max_count))
    if use_count <= 0:
        return build_text(" " * (width + 1 + digit_count) if max_count else "")
    bar_width = max(1, round(width * use_count / max(max_count, width)))
    return build_text(("▇" * bar_width, "accent"), " " * (width - bar_width), f" {use_count:>{digit_count}}")


def _get_past_date(days_ago: int) -> str:
    return (date.today() - timedelta(days_ago)).isoformat()


def render_trend(usage: Usage | None) -> Span:
    """Return an arrow that compares usage in the last 7 days with the preceding 7 days."""
    current_week_count = usage.count_since(_get_past_date(6)) if usage else 0
    previous_week_count = usage.count_since(_get_past_date(13)) - current_week_count if usage else 0
    return (
        ("↑", "good")
        if current_week_count > previous_week_count
        else ("↓", "muted")
        if current_week_count < previous_week_count
        else " "
    )


def render_usage_summary(total_count: int, usage: Usage | None) -> Text:
    if not usage or not usage.counts_by_day:
        return build_text(
            format_count(total_count, "time") if total_count else ("no use counted yet", "muted")
        )
    daily_counts = [usage.counts_by_day.get(_get_past_date(days_ago), 0) for days_ago in range(6, -1, -1)]
    sparkline = "".join(
        _SPARKLINE_GLYPHS[-(-use_count * 6 // max(*daily_counts, 1))] for use_count in daily_counts
    )
    week_summary = (
        build_text((sparkline, "accent"), f" {sum(daily_counts)} in 7d") if any(daily_counts) else ""
    )
    return join_spans(str(total_count), week_summary, f"last {format_time_ago(usage.last_used_at)}")
