"""The state that a new session resumes from: open intents, their latest snaps and active decisions."""

from typing import Any

from docurator.store.core.entries import Intent, Snap
from docurator.store.project import Project
from docurator.store.sources import intents
from docurator.store.sources.intents import objects


def load_latest_snap(project: Project, intent: Intent) -> Snap | None:
    return intents.load_snap(project, intent.snap_ids[-1]) if intent.snap_ids else None


def inspect_project(project: Project) -> dict[str, Any]:
    """Return Intent's `inspect` object, including Markdown decisions as well as Intent's."""
    all_intents = intents.list_intents(project)
    return {
        "ok": True,
        "active_intents": [
            {
                "id": intent.id,
                "what": intent.what,
                "latest_snap": _summarize_snap(load_latest_snap(project, intent)),
            }
            for intent in all_intents
            if intent.status == "active"
        ],
        "active_decisions": [
            {"id": decision.id, "what": decision.title}
            for decision in project.list_decisions()
            if decision.status == "active"
        ],
        "suspended": [
            {"id": intent.id, "what": intent.what, "latest_snap_id": (None, *intent.snap_ids)[-1]}
            for intent in all_intents
            if intent.status == "suspend"
        ],
        "warnings": [
            diagnostic.message for diagnostic in intents.list_diagnostics(project, include_snaps=False)
        ]
        + _list_snap_warnings(project),
    }


def _summarize_snap(snap: Snap | None) -> dict[str, str] | None:
    return {"id": snap.id, "what": snap.what, "why": snap.why, "origin": snap.origin} if snap else None


def _list_unreferenced_snaps(project: Project) -> list[str]:
    def collect_ids() -> list[str]:
        referenced_ids = {snap_id for intent in intents.list_intents(project) for snap_id in intent.snap_ids}
        return [
            snap_id for snap_id in objects.list_object_ids(project, "snap") if snap_id not in referenced_ids
        ]

    cache_key = project.cache.compute_signature(
        [objects.get_object_directory("snap"), *intents.list_object_paths(project, "intent")]
    )
    return project.cache.get_or_compute("unlisted snaps", cache_key, collect_ids)


def _list_snap_warnings(project: Project) -> list[str]:
    """Return warnings for orphaned snaps and for missing latest snaps.

    Only a snap that no intent references can be an orphan, so the orphan check loads no others.
    """
    all_intents, intent_ids = intents.list_intents(project), set(objects.list_object_ids(project, "intent"))
    unreferenced_snaps = [
        intents.load_snap(project, snap_id) for snap_id in _list_unreferenced_snaps(project)
    ]
    orphans = [
        snap for snap in unreferenced_snaps if snap and snap.intent_id and snap.intent_id not in intent_ids
    ]
    return [f"Orphan snap {snap.id}: intent {snap.intent_id} not found" for snap in orphans] + [
        f"Snap {intent.snap_ids[-1]} of {intent.id} is missing or unreadable. Run `docurator doctor`."
        for intent in all_intents
        if intent.status == "active" and intent.snap_ids and not load_latest_snap(project, intent)
    ]
