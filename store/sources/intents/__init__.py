"""Read the intents, snaps and decisions that Intent stores in `.intent/`."""

from collections.abc import Callable
from typing import Any

from docurator.store.core.errors import DocuratorError
from docurator.store.sources.intents import objects
from docurator.store.sources.intents.objects import (
    IntentObject,
    get_linked_ids,
    get_object_id,
    get_rationale,
    get_text,
    get_title,
)
from docurator.store.sources.snapshot import ProjectSnapshot, make_diagnostic
lazy from docurator.store.core.dates import find_date
lazy from docurator.store.core.entries import Decision, Diagnostic, Intent, Snap


def _parse_intent(path: str, data: bytes) -> Intent:
    record = objects.parse_object(path, data)
    links = get_linked_ids(record, "snap_ids"), get_linked_ids(record, "decision_ids")
    return Intent(
        get_object_id(path),
        get_title(record),
        path,
        get_text(record, "status"),
        *_get_common_fields(record),
        *links,
    )


def _parse_snap(path: str, data: bytes) -> Snap:
    record = objects.parse_object(path, data)
    optional_fields = get_text(record, "query"), get_text(record, "next"), get_text(record, "feedback")
    return Snap(
        get_object_id(path),
        get_title(record),
        path,
        get_text(record, "intent_id"),
        *_get_common_fields(record),
        *optional_fields,
    )


def _get_common_fields(record: IntentObject) -> tuple[str, str, str]:
    return get_rationale(record), get_text(record, "origin", "source_agent"), get_text(record, "created_at")


def _parse_decision(path: str, data: bytes) -> Decision:
    record = objects.parse_object(path, data)
    successor = get_text(record, "superseded_by")
    inactive_status = "superseded" if successor else "deprecated"
    creation_date = find_date(get_text(record, "created_at"))
    return Decision(
        get_object_id(path),
        get_title(record),
        path,
        1,
        data.rstrip().count(b"\n") + 1,
        status="active" if record.get("status") == "active" else inactive_status,
        why=get_rationale(record),
        date=creation_date.day if creation_date else "",
        supersedes=get_linked_ids(record, "supersedes"),
        superseded_by=successor,
    )


_PARSERS: dict[str, Callable[[str, bytes], Any]] = {
    "intent": _parse_intent,
    "snap": _parse_snap,
    "decision": _parse_decision,
}


def list_object_paths(snapshot: ProjectSnapshot, kind: str) -> list[str]:
    return snapshot.memoize(
        ("intent paths", kind),
        lambda: [
            objects.get_object_path(kind, object_id) for object_id in objects.list_object_ids(snapshot, kind)
        ],
    )


def _load_entries(
    snapshot: ProjectSnapshot, kind: str, entry_type: Any
) -> tuple[list[Any], list[Diagnostic]]:
    """Return the entries of `kind` and a diagnostic for each unreadable file."""

    def parse_files() -> tuple[list[Any], list[Any]]:
        results = snapshot.cache.parse_files(
            f"intent {kind}s",
            list_object_paths(snapshot, kind),
            snapshot.read_bytes,
            lambda path, data: tuple(_PARSERS[kind](path, data)),
            make_diagnostic,
        ).values()
        return (
            [row for row in results if not isinstance(row, Diagnostic)],
            [tuple(row) for row in results if isinstance(row, Diagnostic)],
        )

    def load_cached() -> tuple[list[Any], list[Diagnostic]]:
        if not list_object_paths(snapshot, kind):
            return [], []
        cache_key = snapshot.cache.compute_signature(list_object_paths(snapshot, kind))
        rows, diagnostic_rows = snapshot.cache.get_or_compute(f"intent {kind}s", cache_key, parse_files)
        return [entry_type._make(row) for row in rows], [Diagnostic(*row) for row in diagnostic_rows]

    return snapshot.memoize(("intent objects", kind), load_cached)


def list_intents(snapshot: ProjectSnapshot) -> list[Intent]:
    return _load_entries(snapshot, "intent", Intent)[0]


def list_snaps(snapshot: ProjectSnapshot) -> list[Snap]:
    return _load_entries(snapshot, "snap", Snap)[0]


def load_snap(snapshot: ProjectSnapshot, snap_id: str) -> Snap | None:
    """Load the snap `snap_id` without reading other snaps. Return None if it is missing or unreadable."""
    try:
        return _parse_snap(
            objects.get_object_path("snap", snap_id), objects.load_object(snapshot, "snap", snap_id)[0]
        )
    except DocuratorError:
        return None


def list_decisions(snapshot: ProjectSnapshot) -> list[Decision]:
    return _load_entries(snapshot, "decision", Decision)[0]


def list_decision_paths(snapshot: ProjectSnapshot) -> list[str]:
    return list_object_paths(snapshot, "decision")


def list_diagnostics(snapshot: ProjectSnapshot, include_snaps: bool = True) -> list[Diagnostic]:
    try:
        snapshot.resolve_path(objects.INTENT_DIRECTORY)
    except DocuratorError as error:
        return [make_diagnostic(objects.INTENT_DIRECTORY, error)]
    diagnostics = (
        _load_entries(snapshot, "intent", Intent)[1] + _load_entries(snapshot, "decision", Decision)[1]
    )
    return diagnostics + _load_entries(snapshot, "snap", Snap)[1] if include_snaps else diagnostics
