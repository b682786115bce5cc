"""Replace a document's content, using a three-way merge with edits made since the draft.

Fields: `path`, `content`, and optionally `why`. If `delete` is set, the file is deleted instead.
"""

from docurator.store.core.changes import Change, Fields, FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.merge import Conflict, compute_hunks, merge_overwriting, merge_text
from docurator.store.core.similarity import (
    PassageIndex,
    index_kept_passages,
    list_added_passages,
)
from docurator.store.core.text import split_lines
from docurator.store.markdown.source import BOM, Source, Splice
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document


def _validate_path(snapshot: ProjectSnapshot, fields: Fields) -> str:
    path = fields.get("path", "")
    real_path = snapshot.make_relative_path(snapshot.resolve_path(path))
    if (
        not snapshot.classify_path(path)
        or not snapshot.classify_path(real_path)
        or ".git" in real_path.lower().split("/")
    ):
        raise DocuratorError(
            "NOT_WRITABLE", f"{path} is not a memory document.", "Name a Markdown file in the project."
        )
    return path


def _read_current_text(snapshot: ProjectSnapshot, path: str) -> str:
    return Source(path, snapshot.read_bytes(path) or b"").data.decode()


def _apply_line_endings(base: str, content: str) -> str:
    """Return `content` with the BOM and per-line endings of `base`."""
    if not base:
        return content
    source = Source("", base.encode())
    new_lines = [line.rstrip("\r\n") for line in split_lines(content.removeprefix(BOM))]
    return source.apply_splices(
        *(Splice(start, end, list(lines)) for start, end, lines in compute_hunks(source.lines, new_lines))
    ).decode()


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    path = _validate_path(snapshot, fields)
    base = _read_current_text(snapshot, path)
    if fields.get("delete"):
        if snapshot.read_bytes(path) is None:
            raise DocuratorError("OBJECT_NOT_FOUND", f"{path} does not exist.", "Check the path.")
        return Change("edit", "delete", path, fields, base)
    if not fields.get("content", "").strip():
        raise DocuratorError(
            "INVALID_INPUT", "The new content is empty.", "Send the whole new text on standard input."
        )
    if _apply_line_endings(base, fields["content"]) == base:
        raise DocuratorError("NO_CHANGE", f"{path} already has this content.", "No proposal is needed.")
    return Change("edit", "create" if snapshot.read_bytes(path) is None else "edit", path, fields, base)


def _read_merge_inputs(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str, str]:
    """Return the base, current and proposed text, all with the line endings of the current file."""
    current_text = _read_current_text(snapshot, _validate_path(snapshot, change.fields))
    base = _apply_line_endings(current_text, change.base) if change.base else ""
    return base, current_text, _apply_line_endings(base or current_text, change.fields.get("content", ""))


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    return _validate_path(snapshot, change.fields)


def get_comparable_text(change: Change) -> list[str]:
    return list_added_passages(change.base, change.fields.get("content", ""))


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return index_kept_passages(change.title, change.base, change.fields.get("content", ""))


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    base, current_text, content = _read_merge_inputs(snapshot, change)
    if change.fields.get("delete"):
        return None if current_text in (change.base, "") else (change.base, current_text)
    if base and not current_text:  # a merge would create a file of only the added lines
        return base, ""
    result = merge_text(base, current_text, content)
    if not isinstance(result, Conflict):
        return None
    base_texts, current_texts = zip(*result.regions, strict=True)
    return "…\n".join(base_texts), "…\n".join(current_texts)


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    if change.fields.get("delete"):
        return ["It deletes the file."]
    if len(change.fields.get("content", "")) * 2 < len(change.base):
        return ["It removes more than half of the file."]
    return []


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    """Return the plan for `change`. It overwrites what `find_conflict` reports, which the user confirms."""
    path = _validate_path(snapshot, change.fields)
    before = snapshot.read_bytes(path)
    parse_valid_document(path, before or b"")
    if change.fields.get("delete"):
        return [FileChange(path, before, None)]
    base, current_text, content = _read_merge_inputs(snapshot, change)
    text = merge_overwriting(base, current_text, content) if current_text else content
    return [FileChange(path, before, text.encode())]
