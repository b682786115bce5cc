"""Labels and details for the entries and the work status of other worktrees."""

from typing import Any

from docurator.store.core.entries import Decision, Term
from docurator.store.core.text import truncate_text
from docurator.store.history.worktree_status import WorktreeStatus
from docurator.store.project import Project
from docurator.store.review.unmerged import list_unmerged_entries
from docurator.store.review.unmerged.model import UnmergedEntry
from docurator.tui import detail_rendering
from docurator.tui.formatting import format_days_ago
from docurator.tui.panes.list_model import HeadingRow
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_line, build_text, join_spans

_MAX_BRANCH_LENGTH = 18


class UnmergedIndex:
    """The unmerged entries of one kind. `entries` has those that this worktree has no version of."""

    def __init__(self, project: Project, kind: str) -> None:
        all_entries = [unmerged for unmerged in list_unmerged_entries(project) if unmerged.kind == kind]
        self.by_id = {unmerged.entry.id: unmerged for unmerged in all_entries if not unmerged.local_id}
        self.entries: list[Any] = [unmerged.entry for unmerged in self.by_id.values()]
        self._other_versions: dict[str, list[UnmergedEntry]] = {}
        for unmerged in all_entries:
            self._other_versions.setdefault(unmerged.local_id, []).append(unmerged)

    def render_badge(self, entry: Term | Decision) -> Span:
        if unmerged := self.by_id.get(entry.id):
            return f"on {truncate_text(unmerged.branch, _MAX_BRANCH_LENGTH)}", "accent"
        branches = ", ".join(version.branch for version in self._other_versions.get(entry.id, ()))
        return (f"≠ {truncate_text(branches, _MAX_BRANCH_LENGTH)}", "warn") if branches else ""

    def label_detail(self, entry: Term | Decision, lines: list[Line]) -> list[Line]:
        """Return `lines` after the branch of `entry`, or before its different versions on other branches."""
        if unmerged := self.by_id.get(entry.id):
            notice = build_line((f"Approved on {unmerged.branch}, not merged here.", "accent"))
            return [notice, BLANK_LINE, *lines]
        for version in self._other_versions.get(entry.id, ()):
            other = version.entry
            text = other.definition if isinstance(other, Term) else other.why
            status = f" ({other.status})" if other.status != entry.status else ""
            label = (f"≠ On {version.branch}, not merged{status}: ", "warn")
            lines = [*lines, BLANK_LINE, build_line(build_text(label, detail_rendering.render_inline(text)))]
        return lines


def build_worktree_rows(status: WorktreeStatus) -> list[HeadingRow]:
    """Return a Board row for the worktree's latest log line, and one for each item that waits there."""
    log, key = status.latest_log, f"worktree {status.root}"
    branch = (truncate_text(status.branch, _MAX_BRANCH_LENGTH), "accent")
    fields = (("Branch", status.branch), ("Worktree", status.root))
    waiting_text = "\n".join(blocked.what for blocked in status.waiting)
    summary = _get_log_summary(log.text, log.date) if log else ""
    rows = [
        HeadingRow(
            key,
            join_spans(branch, summary, separator="  "),
            (format_days_ago(log.date) if log and log.date else "", "muted"),
            detail_rendering.render_fields(
                ("Last log", log.text if log else ""), ("Waiting", waiting_text), *fields
            ),
        )
    ]
    for blocked in status.waiting:
        days = "" if blocked.days is None else f"{blocked.days}d"
        rows.append(
            HeadingRow(
                f"{key} {blocked.item.id}",
                build_text(("  ? ", "warn"), blocked.what),
                join_spans((blocked.who, "muted"), (days, "warn"), separator=" "),
                detail_rendering.render_fields(
                    ("Waiting", blocked.what),
                    ("Waits on", blocked.who),
                    ("Since", blocked.item.date),
                    *fields,
                ),
            )
        )
    return rows


def _get_log_summary(text: str, date: str) -> str:
    """Return the description in a log line: its longest field, without the date and the next step."""
    fields = [field for field in text.split(" · ") if not field.startswith("Next:")] or [text]
    return max((field.removeprefix(date).lstrip(":：-— ") for field in fields), key=len)
