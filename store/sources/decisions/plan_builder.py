"""Accumulate the file changes of a plan, so that several steps can edit the same file."""

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Document
from docurator.store.markdown.source import Splice
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document


class PlanBuilder:
    def __init__(self, snapshot: ProjectSnapshot) -> None:
        self.snapshot = snapshot
        self._file_changes: dict[str, FileChange] = {}

    def _get_file_change(self, path: str) -> FileChange:
        if path not in self._file_changes:
            data = self.snapshot.read_bytes(path)
            self._file_changes[path] = FileChange(path, data, data)
        return self._file_changes[path]

    def get_document(self, path: str, kind: str = "decision_log") -> Document:
        """Return the planned content of `path`, or of its section of `kind` if a setting names one."""
        return self.snapshot.select_section(
            parse_valid_document(path, self._get_file_change(path).after or b""), kind
        )

    def set_content(self, path: str, data: bytes) -> None:
        self._file_changes[path] = self._get_file_change(path)._replace(after=data)

    def apply_splices(self, path: str, *splices: Splice, kind: str = "decision_log") -> None:
        self.set_content(path, self.get_document(path, kind).apply_splices(*splices))

    def build_plan(self) -> Plan:
        """Return the changes whose content differs from the file on disk, new files first."""
        file_changes = [change for change in self._file_changes.values() if change.before != change.after]
        return sorted(file_changes, key=lambda change: change.before is not None)


def make_unsafe_edit_error(path: str, line: int) -> DocuratorError:
    message = f"Cannot apply this change to {path} so that it parses correctly and no other entry changes."
    return DocuratorError(
        "UNSAFE_EDIT", message, f"Make the change in your editor, at {path}:{line}.", path=path, line=line
    )
