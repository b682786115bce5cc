"""The type of an entry from another worktree."""

from typing import NamedTuple

from docurator.store.core.entries import Decision, Term


class UnmergedEntry(NamedTuple):
    """A term or decision that is approved on `branch`. Its id ends with "@" and the branch.

    `text` is its accepted source. `local_id` is this worktree's different version, which takes precedence,
    or "" if there is none.
    """

    entry: Term | Decision
    branch: str
    text: str
    local_id: str

    @property
    def kind(self) -> str:
        return "term" if isinstance(self.entry, Term) else "decision"

    @property
    def title(self) -> str:
        return self.entry.name if isinstance(self.entry, Term) else self.entry.title
