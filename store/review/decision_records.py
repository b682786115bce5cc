"""Handle a new decision record that is proposed as a whole file, as an intercepted edit is."""

import posixpath

from docurator.store.core.changes import Change, Plan
from docurator.store.core.entries import Decision
from docurator.store.project import Project
from docurator.store.sources.snapshot import parse_valid_document
lazy from docurator.store.sources.decisions import record
lazy from docurator.store.sources.doc_index import add_index_entry


def _parse_new_decisions(project: Project, change: Change) -> list[Decision]:
    path = change.fields.get("path", "")
    if (change.kind, change.action) != ("edit", "create") or project.classify_path(path) != "record":
        return []
    return list(
        record.read_document(parse_valid_document(path, change.fields.get("content", "").encode())).entries
    )


def plan_index_update(project: Project, change: Change) -> Plan:
    """Return a plan that adds the new record to the project's document index, as `check` requires."""
    for decision in _parse_new_decisions(project, change):
        if entry := add_index_entry(project, decision.path, decision.title):
            return [entry]
    return []


def list_number_conflicts(project: Project, change: Change) -> list[str]:
    """Return a warning for each decision that now has the number that the agent chose in `change`."""

    def get_number_key(decision: Decision) -> tuple[str, str, str]:
        return posixpath.dirname(decision.path), decision.series, decision.number.lstrip("0")

    return [
        f'Its number is already that of "{other.title}".'
        for new_decision in _parse_new_decisions(project, change)
        for other in project.list_decisions()
        if new_decision.number
        and other.number
        and other.path != new_decision.path
        and get_number_key(other) == get_number_key(new_decision)
    ]
