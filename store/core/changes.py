"""`Change`, an operation on one entry, and `Plan`, its effect on the current file contents."""

from typing import NamedTuple

Fields = dict[str, str]


class Change(NamedTuple):
    """An operation on one entry. `base` is the entry's text at draft time, for conflict detection."""

    kind: str  # term, decision, edit, rule, skill, ...: see `review.operations.get_operation`
    action: str  # add, change, rename, deprecate, supersede, edit, ...
    title: str
    fields: Fields
    base: str = ""


class FileMetadata(NamedTuple):
    """A file's permission bits and, for a symbolic link, its target. None means unspecified."""

    mode: int | None = None
    link_target: str | None = None


class FileChange(NamedTuple):
    """The old and new state of `path`. A content of None means that the file does not exist.

    The content of a symbolic link is that of its target. A planner can omit the metadata: `commit_plan` reads
    it from disk, so that every committed change is exactly invertible. If `after` has text from another file,
    `source_path` names it, and `commit_plan` gives `path` that file's permissions and ignore status.
    """

    path: str
    before: bytes | None
    after: bytes | None
    before_metadata: FileMetadata = FileMetadata()
    after_metadata: FileMetadata = FileMetadata()
    source_path: str = ""

    @property
    def contents(self) -> tuple[bytes | None, bytes | None]:
        return self.before, self.after

    def invert(self) -> FileChange:
        return FileChange(self.path, self.after, self.before, self.after_metadata, self.before_metadata)


Plan = list[FileChange]
