"""Read Intent's files: one JSON object each, with the keys of any Intent release."""

import json
from typing import Any

from docurator.store.core.errors import DocuratorError
from docurator.store.sources.snapshot import ProjectSnapshot

INTENT_DIRECTORY = ".intent"
KINDS = ("intent", "snap", "decision")
type IntentObject = dict[str, Any]


def get_object_directory(kind: str) -> str:
    return f"{INTENT_DIRECTORY}/{kind}s"


def get_object_path(kind: str, object_id: str) -> str:
    return f"{INTENT_DIRECTORY}/{kind}s/{object_id}.json"


def get_object_id(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".json")


def list_object_ids(snapshot: ProjectSnapshot, kind: str) -> list[str]:
    """Return the ids of `kind`, oldest first, from the filenames alone."""

    def scan_directory() -> list[str]:
        filenames = snapshot.list_names(get_object_directory(kind))
        prefix = f"{kind}-"
        object_ids = sorted(
            [
                filename[:-5]
                for filename in filenames
                if filename[-5:] == ".json" and filename.startswith(prefix)
            ]
        )
        return sorted(object_ids, key=len)

    return snapshot.memoize(("intent ids", kind), scan_directory)


def parse_object(path: str, data: bytes) -> IntentObject:
    line, reason = 1, "the top-level value is not an object"
    try:
        value = json.loads(data.decode("utf-8-sig"))
        if isinstance(value, dict):
            return value
    except UnicodeDecodeError:
        raise DocuratorError("NOT_UTF8", f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        line, reason = error.lineno, error.msg.lower()
    except ValueError, RecursionError:
        reason = "a value is too long or too deeply nested"
    if data.startswith(b"<<<<<<< ") or b"\n<<<<<<< " in data:
        message = f"{path} has merge-conflict markers at line {line}."
        raise DocuratorError("CONFLICT_MARKERS", message, "Resolve the conflict in an editor.", line=line)
    message = f"{path} is not valid JSON at line {line}: {reason}."
    raise DocuratorError("INVALID_JSON", message, "Fix it in an editor, or restore it from git.", line=line)


def load_object(snapshot: ProjectSnapshot, kind: str, object_id: str) -> tuple[bytes, IntentObject]:
    """Read the object `object_id` from disk, bypassing the cache. Return the file content and the object."""
    is_valid_id = (
        object_id.startswith(f"{kind}-")
        and not {"/", "\\", "\0"}.intersection(object_id)
        and len(object_id) < 99
    )
    data = snapshot.read_bytes(get_object_path(kind, object_id)) if is_valid_id else None
    if data is None:
        fix = f"See `docurator {kind} list`."
        raise DocuratorError("OBJECT_NOT_FOUND", f"{kind.capitalize()} {object_id} not found.", fix)
    return data, parse_object(get_object_path(kind, object_id), data)


def get_text(record: IntentObject, *keys: str) -> str:
    """Return the first non-empty string value among `keys`. Older data stores "-" for an empty value."""
    for key in keys:
        value = record.get(key)
        if isinstance(value, str) and value not in ("", "-"):
            return value.encode("utf-8", "replace").decode()
    return ""


def get_title(record: IntentObject) -> str:
    return get_text(record, "what", "title")


def get_rationale(record: IntentObject) -> str:
    return get_text(record, "why", "rationale", "summary")


def get_linked_ids(record: IntentObject, key: str) -> tuple[str, ...]:
    value = record.get(key)
    return tuple(map(str, value)) if isinstance(value, list) else ()
