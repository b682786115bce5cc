"""The operation for an external edit: a queued change with the accepted and current file contents."""

import json

from docurator.store.core.changes import Change, Fields, FileChange, FileMetadata, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import (
    PassageIndex,
    index_kept_passages,
    list_added_passages,
)
from docurator.store.review.comparison import decode_content, encode_content
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS
from docurator.store.workspace.location import SETTINGS_FILE
lazy from docurator.store.review.accepted_settings import list_settings_warnings


def build_change(title: str, files: Plan, entry_ids: list[str]) -> Change:
    base = json.dumps({file.path: decode_content(file.before) for file in files})
    current = json.dumps({file.path: decode_content(file.after) for file in files})
    fields = {"files": current, "entries": "\n".join(entry_ids)}
    if metadata := {file.path: file.before_metadata for file in files if any(file.before_metadata)}:
        fields["metadata"] = json.dumps(metadata)
    if metadata := {file.path: file.after_metadata for file in files if any(file.after_metadata)}:
        fields["current_metadata"] = json.dumps(metadata)
    return Change("outside", "keep", title, fields, base)


def extract_file_changes(change: Change) -> Plan:
    """Return the file changes in `change`, from the accepted content to the content on disk."""
    base, current = json.loads(change.base), json.loads(change.fields["files"])
    # Metadata is stored only for a file that was deleted, or whose mode or link target changed.
    old, new = (json.loads(change.fields.get(name, "{}")) for name in ("metadata", "current_metadata"))
    return [
        FileChange(
            path,
            encode_content(base[path]),
            encode_content(current[path]),
            FileMetadata(*old.get(path, ())),
            FileMetadata(*new.get(path, ())),
        )
        for path in base
    ]


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    raise DocuratorError(
        "INVALID_INPUT",
        "An edit outside review is detected by a scan and cannot be proposed.",
        "Use `propose edit`.",
    )


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    return extract_file_changes(change)[0].path


def get_comparable_text(change: Change) -> list[str]:
    return list_added_passages(*decode_first_file(change))


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return index_kept_passages(change.title, *decode_first_file(change))


def decode_first_file(change: Change) -> tuple[str, str]:
    """Return the accepted and the current text of the first file, or empty strings if it is not Markdown."""
    file = extract_file_changes(change)[0]
    if not file.path.lower().endswith(MARKDOWN_EXTENSIONS):
        return "", ""
    return (file.before or b"").decode(errors="replace"), (file.after or b"").decode(errors="replace")


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> None:
    return None


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    files = extract_file_changes(change)
    settings_warnings = list_settings_warnings(*files[0].contents) if files[0].path == SETTINGS_FILE else []
    return settings_warnings + [
        f"{file.path} was deleted."
        if file.after is None
        else f"{file.path} changed from {_describe_metadata(file.before_metadata)}"
        f" to {_describe_metadata(file.after_metadata)}."
        for file in files
        if file.after is None or any(file.after_metadata)
    ]


def _describe_metadata(metadata: FileMetadata) -> str:
    return f"a link to {metadata.link_target}" if metadata.link_target else f"mode {metadata.mode:o}"


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    """Return an empty plan. Raise `DocuratorError` if a file no longer has the content in `change`."""
    for file in extract_file_changes(change):
        if snapshot.read_bytes(file.path) != file.after:
            message = f"{file.path} has changed again. Nothing was done."
            raise DocuratorError("DIFF_CHANGED", message, "Review the new diff and decide again.")
    return []
