"""Local daily usage counts of terms and skills. Recording them never modifies user files."""

import time
from typing import Any, NamedTuple

lazy from rapidfuzz.process import extractOne

from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.storage import count_table
lazy from docurator.store.storage import outbox

UsageKey = tuple[str, str]  # "term" or "skill", and the name
_DELIBERATE_USE_SESSION = "used"  # No transcript has these uses, so `import` adds its own to them.


class Usage(NamedTuple):
    """`unfolded_count` is the part of the local count not yet added to the glossary's frequency field."""

    unfolded_count: int = 0
    counts_by_day: dict[str, int] = {}  # noqa: RUF012
    last_used_at: float = 0.0

    def count_since(self, day: str) -> int:
        return sum(count for usage_day, count in self.counts_by_day.items() if usage_day >= day)


def deserialize_uses(body: dict[str, Any]) -> tuple[list[UsageKey], float, str]:
    uses, timestamp = body.get("uses"), body.get("at")
    is_valid = isinstance(uses, list) and all(
        isinstance(use, list) and [*map(type, use)] == [str, str] for use in uses
    )
    if not uses or not is_valid or not isinstance(timestamp, int | float) or not 0 <= timestamp < 1e10:
        raise ValueError("`uses` or `at` is missing or invalid")
    return [(kind, name.encode().decode()) for kind, name in uses], timestamp, str(body.get("session", ""))


def record_uses(project: Project, uses: list[UsageKey], session_id: str = "") -> None:
    """Increment the count of each of `uses`. Use the outbox if the database is locked or read-only."""
    try:
        with project.database.begin_transaction(durable=False) as transaction:
            count_table.increment_counts(transaction, uses, time.time(), session_id)
    except DocuratorError:
        outbox.send_message(project.location, "use", {"uses": uses, "at": time.time(), "session": session_id})


def record_uses_by_name(project: Project, names: list[str]) -> list[UsageKey]:
    """Record one use of each term or skill in `names`, given by name, alias or id.

    Raise `DocuratorError` and record nothing if any name is unknown.
    """
    terms = project.list_terms()
    uses_by_name: dict[str, UsageKey] = {
        normalize_name(alias): ("term", term.name) for term in terms for alias in term.aliases
    }
    for kind, entries in (("skill", project.list_skills()), ("term", terms)):
        uses_by_name |= {
            normalize_name(key): (kind, entry.name) for entry in entries for key in (entry.id, entry.name)
        }
    for name in names:
        if normalize_name(name) not in uses_by_name:
            closest_match = extractOne(normalize_name(name), list(uses_by_name), score_cutoff=80)
            fix = (
                f'Did you mean "{uses_by_name[closest_match[0]][1]}"?'
                if closest_match
                else "See `docurator list terms`."
            )
            raise DocuratorError("OBJECT_NOT_FOUND", f"No term or skill is called {name}.", fix)
    uses = list(dict.fromkeys(uses_by_name[normalize_name(name)] for name in names))
    record_uses(project, uses, _DELIBERATE_USE_SESSION)
    return uses


def load_usage(project: Project, kind: str) -> dict[str, Usage]:
    """Return the usage of `kind` across all worktrees, keyed by normalized name.

    A term's total is its `frequency` plus `unfolded_count`.
    """
    folded_counts = count_table.load_folded_counts(project.database) if kind == "term" else {}
    usage_by_name: dict[str, Usage] = {}
    for name, day, count, timestamp in count_table.list_daily_counts(project.database, kind):
        unfolded_count, counts_by_day, last_used_at = usage_by_name.get(name) or Usage(
            -folded_counts.get(name, 0), {}
        )
        counts_by_day[day] = count
        usage_by_name[name] = Usage(unfolded_count + count, counts_by_day, max(last_used_at, timestamp))
    return usage_by_name
