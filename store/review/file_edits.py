"""Save the user's edit of a file that no operation parses: a script, or a file with conflict markers."""

from collections.abc import Collection
from contextlib import suppress

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.source import Source, find_conflict_line
from docurator.store.project import Project
from docurator.store.review.effects import Authored
from docurator.store.review.plan_rebase import rebase_change
from docurator.store.review.transaction import commit_plan
from docurator.store.review.write_paths import validate_write_path


def read_editable_text(project: Project, path: str) -> str | None:
    """Return the text of `path`, or None if `commit_plan` would refuse an edit of it."""
    with suppress(DocuratorError):
        validate_write_path(project, path, [path])
        source = Source(path, project.read_bytes(path) or b"")
        if not project.location.get_git_operation() or find_conflict_line(source.lines):
            return source.data.decode()
    return None


def save_file_edit(
    project: Project, path: str, old_text: str, new_text: str, confirmed_codes: Collection[str] = ()
) -> str:
    """Write the edit from `old_text` to `new_text` as one undoable step, and return its label."""

    def make_plan() -> Plan:
        if change := rebase_change(project, FileChange(path, old_text.encode(), new_text.encode())):
            return [change]
        current = project.read_bytes(path)
        if (current or old_text) and "CONFLICT" not in confirmed_codes:
            message = f"{path} has changed while you were editing it."
            raise DocuratorError("CONFLICT", message, "Replace the whole file with your version?")
        return [FileChange(path, current, new_text.encode())]

    label = f"Edit {path}"
    commit_plan(project, label, make_plan, Authored(), allowed_paths=[path])
    return label
