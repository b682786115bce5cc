"""An intent's timeline: its snaps in order and the decisions that apply to it."""

from datetime import datetime
from typing import NamedTuple

from docurator.store.core.dates import get_today
from docurator.store.core.entries import Decision, Intent, Snap
from docurator.store.project import Project
from docurator.store.sources import intents
from docurator.store.sources.intents.objects import INTENT_DIRECTORY


class Timeline(NamedTuple):
    intent: Intent
    snaps: list[Snap]  # oldest first
    decisions: list[Decision]


def to_local_date(created_at: str) -> str:
    """Convert the Intent timestamp `created_at` to a local ISO date, as used in Markdown; "" if invalid."""
    try:
        return datetime.fromisoformat(created_at).astimezone().date().isoformat()
    except ValueError, OverflowError, OSError:
        return ""


def build_timeline(project: Project, intent: Intent) -> Timeline:
    """Return the snaps of `intent` and the decisions that apply to it.

    An Intent decision applies if it is linked, and a Markdown decision if both were active at the same time.
    Intents store no end time, so an inactive intent is assumed to end at its last snap.
    """
    snaps = [snap for snap_id in intent.snap_ids if (snap := intents.load_snap(project, snap_id))]
    start_date = to_local_date(intent.created_at)
    last_activity_date = max([start_date, *(to_local_date(snap.created_at) for snap in snaps)])
    end_date = get_today() if intent.status == "active" or not last_activity_date else last_activity_date
    decisions, linked_ids = project.list_decisions(), set(intent.decision_ids)
    date_by_id = {decision.id: decision.date for decision in decisions}

    def is_applicable(decision: Decision) -> bool:
        if decision.path.startswith(INTENT_DIRECTORY + "/"):
            return decision.id in linked_ids
        if decision.status in ("proposed", "rejected") or decision.date > end_date:
            return False
        decision_end_date = decision.ended or date_by_id.get(decision.superseded_by, "")
        return decision.status == "active" or (bool(decision_end_date) and decision_end_date >= start_date)

    return Timeline(intent, snaps, [decision for decision in decisions if is_applicable(decision)])
