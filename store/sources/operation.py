"""The interface that each kind of change implements."""

from typing import Protocol

from docurator.store.core.changes import Change, Fields, Plan
from docurator.store.core.similarity import PassageIndex
from docurator.store.sources.snapshot import ProjectSnapshot


class Operation(Protocol):
    """The functions that a module provides for one change kind. Each raises `DocuratorError` on failure.

    All but `build_plan` run on every `propose` and for the whole queue, so they use the cache and import no
    parser. `fields` may come from an agent's file and is untrusted.
    """

    def draft_change(self, snapshot: ProjectSnapshot, fields: Fields) -> Change:
        """Validate `fields`, derive the action and title, and record the entry's current text as `base`."""

    def find_target(self, snapshot: ProjectSnapshot, change: Change) -> str:
        """Return the path of the file that has the entry, from all files of the kind, else of the default."""

    def get_comparable_text(self, change: Change) -> list[str]:
        """Return the passages that `change` adds, for near-duplicate detection."""

    def index_existing_text(self, snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
        """Return the passages that `change` must not repeat. A passage's `key` is its entry's title."""

    def find_conflict(self, snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
        """Return the entry's base and current text if it changed since the draft, else None."""

    def list_warnings(self, snapshot: ProjectSnapshot, change: Change) -> list[str]:
        """Return the reviewer warnings that are specific to this change kind."""

    def build_plan(self, snapshot: ProjectSnapshot, change: Change) -> Plan:
        """Return the new file contents, validated by parsing, without writing them.

        In a conflict, `change` takes precedence.
        """
