"""Check that each Intent object matches its directory's kind and that every link is bidirectional."""

from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources import intents
from docurator.store.sources.intents import objects
from docurator.store.sources.intents.objects import KINDS, get_linked_ids

_VALID_STATUSES = {
    "intent": ("active", "suspend", "done"),
    "snap": (None, "active", "reverted"),
    "decision": ("active", "deprecated"),
}
# (source kind, link key, target kind, backlink key)
_LINK_SCHEMA = (
    ("intent", "snap_ids", "snap", "intent_id"),
    ("intent", "decision_ids", "decision", "intent_ids"),
    ("snap", "intent_id", "intent", "snap_ids"),
    ("decision", "intent_ids", "intent", "decision_ids"),
)


class IntegrityIssue(NamedTuple):
    code: str
    object: str
    id: str
    message: str

    @property
    def path(self) -> str:
        return objects.get_object_path(self.object, self.id)


# One file's (code, message) errors and its links by key. The links are None if the file is unreadable.
_Node = tuple[list[tuple[str, str]], dict[str, tuple[str, ...]] | None]


def _parse_node(kind: str, path: str, data: bytes) -> _Node:
    record, errors = objects.parse_object(path, data), []
    if record.get("object") != kind:
        errors.append(("OBJECT_TYPE_MISMATCH", f"It is stored as {record.get('object')!r}, not as {kind!r}."))
    if record.get("status") not in _VALID_STATUSES[kind]:
        errors.append(("INVALID_STATUS", f"{record.get('status')!r} is not a status of {kind}s."))
    if record.get("id") != objects.get_object_id(path):
        errors.append(("ID_MISMATCH", f"Its id is {record.get('id')!r}, which does not match the filename."))
    if kind == "snap":
        return errors, {"intent_id": (str(record.get("intent_id")),)}
    return errors, {
        key: get_linked_ids(record, key) for source_kind, key, _, _ in _LINK_SCHEMA if source_kind == kind
    }


def _make_error_node(path: str, error: DocuratorError) -> _Node:
    return [(error.code, error.message)], None


def _load_nodes(project: Project, kind: str) -> dict[str, _Node]:
    nodes_by_path = project.cache.parse_files(
        f"intent links of {kind}s",
        intents.list_object_paths(project, kind),
        project.read_bytes,
        lambda path, data: _parse_node(kind, path, data),
        _make_error_node,
    )
    return {objects.get_object_id(path): node for path, node in nodes_by_path.items()}


def _iter_link_issues(nodes: dict[str, dict[str, _Node]]) -> Iterator[IntegrityIssue]:
    for kind, key, target_kind, backlink_key in _LINK_SCHEMA:
        backlinks = {
            (object_id, linked_id)
            for object_id, (_, links) in nodes[target_kind].items()
            if links
            for linked_id in links[backlink_key]
        }
        for object_id, (_, links) in nodes[kind].items():
            for target_id in links[key] if links else ():
                if target_id not in nodes[target_kind]:
                    yield IntegrityIssue(
                        "MISSING_REFERENCE",
                        kind,
                        object_id,
                        f"Its {key} names {target_id}, which is missing.",
                    )
                elif nodes[target_kind][target_id][1] and (target_id, object_id) not in backlinks:
                    yield IntegrityIssue(
                        "BROKEN_LINK",
                        kind,
                        object_id,
                        f"{target_id} does not link back to it in {backlink_key}.",
                    )


def check_integrity(project: Project) -> list[IntegrityIssue]:
    """Return every integrity issue in `.intent/`. An empty list means that the graph is consistent."""
    # raises if the directory is a symlink to outside the project
    project.resolve_path(objects.INTENT_DIRECTORY)
    nodes = {kind: _load_nodes(project, kind) for kind in KINDS}
    object_issues = [
        IntegrityIssue(code, kind, object_id, message)
        for kind in KINDS
        for object_id, (errors, _) in nodes[kind].items()
        for code, message in errors
    ]
    return [*object_issues, *_iter_link_issues(nodes)]
