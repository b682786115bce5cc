"""Collect changes to Intent objects into one plan, formatted like the existing files."""

import json
import os
import re
import time

from docurator.store.core.changes import Fields, FileChange, Plan
from docurator.store.core.credentials import mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.sources.intents import objects
from docurator.store.sources.intents.objects import (
    INTENT_DIRECTORY,
    KINDS,
    IntentObject,
    get_linked_ids,
    get_object_path,
)
from docurator.store.sources.snapshot import ProjectSnapshot

_CONFIG_PATH = f"{INTENT_DIRECTORY}/config.json"
_OPTIONAL_KEYS = ("query", "next", "feedback")
_LEGACY_KEYS = {
    "intent": {"what": "title", "query": "source_query", "why": "rationale"},
    "snap": {"what": "title", "query": "query", "why": "summary", "feedback": "feedback"},
    "decision": {"what": "title", "why": "rationale"},
}


def get_timestamp() -> str:
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return time.strftime(f"%Y-%m-%dT%H:%M:%S.{nanoseconds // 1000:06d}+00:00", time.gmtime(seconds))


def create_directories(snapshot: ProjectSnapshot) -> None:
    """Create the three object directories. `itt` does not create them, and git tracks no empty directory."""
    for kind in KINDS:
        try:
            os.makedirs(snapshot.resolve_path(objects.get_object_directory(kind)), exist_ok=True)
        except OSError, DocuratorError:
            continue  # a write that needs this directory reports the error


def _serialize_object(record: IntentObject, template_data: bytes) -> bytes:
    """Serialize `record` with the indent, escaping, line endings and final newline of `template_data`."""
    indent = re.search(rb"\n([ \t]+)", template_data)
    escape_non_ascii = template_data.isascii() and re.search(rb"\\u(?!00[01])", template_data) is not None
    text = json.dumps(record, indent=indent[1].decode() if indent else 2, ensure_ascii=escape_non_ascii)
    data = (text + "\n" * template_data.endswith(b"\n")).encode("utf-8", "backslashreplace")
    bom = template_data[:3] if template_data.startswith(b"\xef\xbb\xbf") else b""
    return bom + (data.replace(b"\n", b"\r\n") if b"\r\n" in template_data else data)


class IntentPlanBuilder:
    """Get objects from `load_object` or `add_object`, mutate them, then call `build_plan`."""

    def __init__(self, snapshot: ProjectSnapshot) -> None:
        self._snapshot = snapshot
        # path -> (current content, formatting template, object)
        self._files: dict[str, tuple[bytes | None, bytes, IntentObject]] = {}

    def load_object(self, kind: str, object_id: str) -> IntentObject:
        path = get_object_path(kind, object_id)
        if path not in self._files:
            data, record = objects.load_object(self._snapshot, kind, object_id)
            self._files[path] = (data, data, record)
        return self._files[path][2]

    def add_object(self, kind: str, fields: Fields, created_at: str) -> IntentObject:
        """Create an object of `kind` from `fields`.

        Without an existing object as a template, write both legacy and current keys, so that every `itt`
        release can read it.
        """
        if not fields.get("what", "").strip():
            raise DocuratorError("INVALID_INPUT", f"The {kind} has no text.", "Provide a short description.")
        template_data, template = self._find_template(kind)
        use_legacy_keys = "title" in template or "what" not in template
        use_current_keys = "what" in template or "title" not in template
        object_id = self._get_next_id(kind)
        record: IntentObject = {"id": object_id, "object": kind, "created_at": created_at}
        for key in ("what", "why", *_OPTIONAL_KEYS, "origin"):
            value, legacy_key = (
                mask_credentials(fields.get(key, "").strip()),
                _LEGACY_KEYS[kind].get(key) if use_legacy_keys else None,
            )
            if (use_current_keys or not legacy_key) and (value or key not in _OPTIONAL_KEYS):
                record[key] = value
            if legacy_key:
                record[legacy_key] = value
        if use_legacy_keys or kind != "snap":
            record["status"] = "active"
        # releases that use the legacy keys require this file
        if use_legacy_keys and self._snapshot.read_bytes(_CONFIG_PATH) is None:
            self._files[_CONFIG_PATH] = (None, template_data, {"schema_version": "1.0"})
        self._files[get_object_path(kind, object_id)] = (None, template_data, record)
        return record

    def append_reference(self, kind: str, object_id: str, key: str, referenced_id: str) -> None:
        """Append `referenced_id` to the id list `key` of the object `object_id`, unless already present."""
        record = self.load_object(kind, object_id)
        if referenced_id not in get_linked_ids(record, key):
            record[key] = [*get_linked_ids(record, key), referenced_id]

    def link_decision(self, intent_id: str, decision_id: str) -> None:
        self.append_reference("intent", intent_id, "decision_ids", decision_id)
        self.append_reference("decision", decision_id, "intent_ids", intent_id)

    def build_plan(self) -> Plan:
        return [
            FileChange(path, before, _serialize_object(record, template_data))
            for path, (before, template_data, record) in self._files.items()
            if before is None or record != objects.parse_object(path, before)
        ]

    def _get_next_id(self, kind: str) -> str:
        suffixes = [object_id[len(kind) + 1 :] for object_id in objects.list_object_ids(self._snapshot, kind)]
        return f"{kind}-{max(map(int, filter(str.isdecimal, suffixes)), default=0) + 1:03d}"

    def _find_template(self, kind: str) -> tuple[bytes, IntentObject]:
        """Return the newest readable object of `kind`, or else of another kind, with its file content."""
        for candidate_kind in (kind, *KINDS):
            for object_id in reversed(objects.list_object_ids(self._snapshot, candidate_kind)):
                try:
                    return objects.load_object(self._snapshot, candidate_kind, object_id)
                except DocuratorError:
                    continue
        return b"", {}
