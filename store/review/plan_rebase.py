"""Apply a recorded file change to a file that may have been edited since."""

from docurator.store.core.changes import FileChange
from docurator.store.core.merge import Conflict, merge_text
from docurator.store.project import Project


def rebase_change(project: Project, change: FileChange) -> FileChange | None:
    """Return `change` relative to the file's current content, or None if later edits conflict with it."""
    if change.contents == (None, None):  # a link to a directory
        return change
    return rebase_onto_content(change, project.read_bytes(change.path))


def rebase_onto_content(change: FileChange, current: bytes | None) -> FileChange | None:
    if current in change.contents:
        return change._replace(before=current)
    if change.before is None or change.after is None or current is None:
        return None
    result = merge_text(
        *(data.decode("utf-8", "surrogateescape") for data in (change.before, current, change.after))
    )
    if isinstance(result, Conflict):
        return None
    return change._replace(before=current, after=result.text.encode("utf-8", "surrogateescape"))
