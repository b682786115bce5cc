"""The result types of a branch comparison."""

from typing import Literal, NamedTuple

from docurator.store.checks.finding import Finding
from docurator.store.core.entries import Decision
from docurator.store.core.related_entry import RelatedEntry


class MemoryChange(NamedTuple):
    """One entry that a branch changes. The texts are redacted. A removed entry is located in the base."""

    change: Literal["added", "changed", "removed"]
    kind: str  # as in `search`
    title: str
    path: str
    line: int
    id: str
    before: str
    after: str
    previous_title: str = ""  # each of these three is set only if it differs
    previous_path: str = ""
    previous_status: str = ""
    status: str = ""
    related: tuple[RelatedEntry, ...] = ()
    is_from_init: bool = False  # the added text is exactly what `init` writes

    def list_transitions(self) -> list[tuple[str, str]]:
        """Return a (label, previous value) pair for a new title, path or status."""
        pairs = (
            ("renamed from", self.previous_title),
            ("moved from", self.previous_path),
            (f"now {self.status or 'without a status'}, was", self.previous_status),
        )
        return [pair for pair in pairs if pair[1]]


class TouchedDecision(NamedTuple):
    """A decision that is active at the base or the head, and the changed `paths` in its scope."""

    decision: Decision
    paths: list[str]


class TokenChange(NamedTuple):
    """The estimated tokens of the project's files that `host` loads in every session."""

    host: str
    title: str
    before: int
    after: int


class BranchDiff(NamedTuple):
    base: str  # the revisions as the user named them
    head: str
    merge_base_commit: str
    head_commit: str
    changes: list[MemoryChange]
    findings: list[Finding]  # those that the merge base does not have
    decisions: list[TouchedDecision]
    tokens: list[TokenChange]
    warnings: list[str]  # what could not be compared

    @property
    def authored_changes(self) -> list[MemoryChange]:
        return [change for change in self.changes if not change.is_from_init]

    @property
    def init_paths(self) -> list[str]:
        """The files that gained `init`'s text, which the text views name without showing it."""
        return sorted({change.path for change in self.changes if change.is_from_init})

    @property
    def token_changes(self) -> list[TokenChange]:
        return [tokens for tokens in self.tokens if tokens.before != tokens.after]
