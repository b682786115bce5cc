"""Accumulate the file edits of one `init` run."""

from collections.abc import Callable

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.source import Source
from docurator.store.project import Project
from docurator.store.workspace.files import Unavailable


class SetupPlanBuilder:
    """Combine several edits per file into one plan. A symlink and its target count as one file."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._file_changes: dict[str, FileChange] = {}
        self.notes: list[str] = []

    def edit_file(self, path: str, transform: Callable[[Source], bytes | None]) -> None:
        """Apply `transform` to `path`. An empty result deletes the file.

        A file outside the project and an unavailable Markdown file are skipped with a note.
        """
        try:
            resolved_path = self._project.resolve_path(path)
        except DocuratorError:
            self.notes.append(f"{path} was not changed: a symbolic link places it outside the project.")
            return
        file = self._project.read_file(path)
        if (
            isinstance(file, Unavailable)
            and file.reason in ("symlink", "sparse", "lfs")
            and path.endswith(".md")
        ):
            self.notes.append(f"{file.message} {path} was not changed. {file.fix}")
            return
        before = self._project.read_bytes(path)
        file_change = self._file_changes.get(resolved_path, FileChange(path, before, before))
        try:
            self._file_changes[resolved_path] = file_change._replace(
                after=transform(Source(path, file_change.after or b"")) or None
            )
        except (ValueError, RecursionError) as error:
            message = f"{path} cannot be merged with: {error}. Nothing was changed."
            raise DocuratorError(
                "BAD_HOST_SETTINGS", message, "Fix that file, or exclude its host with --host."
            ) from None

    def edit_text[*Ts](self, path: str, transform: Callable[[str, *Ts], str], *arguments: *Ts) -> None:
        self.edit_file(path, lambda source: transform(source.data.decode(), *arguments).encode())

    def get_added_byte_count(self, path: str) -> int:
        changes = [change for change in self._file_changes.values() if change.path == path]
        return sum(len(change.after or b"") - len(change.before or b"") for change in changes)

    def build_plan(self) -> Plan:
        return [
            file_change
            for file_change in self._file_changes.values()
            if (file_change.before or None) != file_change.after
        ]
