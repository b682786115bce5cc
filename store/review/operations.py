"""The registry of change kinds. To add a kind, write its `Operation` module and add a row to `KINDS`."""

from collections.abc import Callable
from typing import NamedTuple

from docurator.store.core.changes import Change
from docurator.store.core.errors import DocuratorError
lazy from docurator.store.review import external_edit_operation, repair_operation, rule_operation
lazy from docurator.store.sources import edit as edit_operation
lazy from docurator.store.sources.decisions import operation as decision_operation
lazy from docurator.store.sources.glossary import operation as term_operation
lazy from docurator.store.sources.glossary import page_operation
lazy from docurator.store.sources.operation import Operation
lazy from docurator.store.sources.skills import operation as skill_operation


class ChangeKind(NamedTuple):
    """The properties of a kind that shared code depends on. Reading them imports no operation module."""

    load_operation: Callable[[], Operation] | None = None  # None: the proposal can only be rejected
    is_whole_file: bool = False  # it replaces files, and its title is a path
    is_external: bool = False  # it is on disk already: approval keeps it, and rejection reverts it
    is_repair: bool = False  # docurator derived it from a stale claim, and withdraws it with the claim
    is_generated: bool = False  # it replaces a file with generated output, which has no text to amend
    has_sections: bool = False  # an added entry can be moved to another section of its file
    has_unique_title: bool = False  # two proposals with one title compete for one entry
    title_fields: tuple[str, ...] = ()  # fields that the title repeats
    sanitized_fields: tuple[str, ...] = ()  # fields that `sanitization` rewrites in a preview
    durable_fields: tuple[str, ...] = ()  # fields that must not describe transient state
    markdown_fields: tuple[str, ...] = ()  # fields whose links and scripts must exist
    command_fields: tuple[str, ...] = ()  # shell commands whose scripts must exist
    min_keyword_count: int = 3  # a shorter passage is not compared for near-duplicates

    @property
    def is_proposed(self) -> bool:
        """Whether an agent proposes it, unlike an external edit, a repair or a damaged message."""
        return self.load_operation is not None and not (self.is_external or self.is_repair)

    @property
    def is_file_change(self) -> bool:
        """Whether it concerns files rather than one entry, so that only its diff shows what it writes."""
        return self.is_whole_file or self.is_generated


KINDS = frozendict(
    {
        "term": ChangeKind(
            lambda: term_operation,
            has_sections=True,
            has_unique_title=True,
            sanitized_fields=(
                *("name", "rename_to", "alias", "definition", "type"),
                *("boundary", "source", "section", "replaced_by"),
            ),
            durable_fields=("name", "definition"),
            markdown_fields=("definition", "boundary"),
            min_keyword_count=4,
        ),
        "decision": ChangeKind(
            lambda: decision_operation,
            has_unique_title=True,
            sanitized_fields=("title", "why", "origin", "query"),
            durable_fields=("title",),
            markdown_fields=("why",),
            min_keyword_count=2,
        ),
        "rule": ChangeKind(
            lambda: rule_operation,
            durable_fields=("title", "text"),
            markdown_fields=("text",),
            min_keyword_count=1,
        ),
        "skill": ChangeKind(
            lambda: skill_operation,
            has_unique_title=True,
            durable_fields=("description", "text"),
            markdown_fields=("text",),
            command_fields=("verify",),
        ),
        "page": ChangeKind(lambda: page_operation, is_generated=True),
        "edit": ChangeKind(
            lambda: edit_operation, is_whole_file=True, title_fields=("path",), markdown_fields=("content",)
        ),
        "repair": ChangeKind(lambda: repair_operation, is_repair=True),
        "outside": ChangeKind(lambda: external_edit_operation, is_whole_file=True, is_external=True),
    }
)
_INVALID_KIND = ChangeKind()


def get_kind(change: Change) -> ChangeKind:
    """Return the kind of `change`. A damaged outbox message and an unknown kind have no operation."""
    return KINDS.get(change.kind, _INVALID_KIND)


def get_operation(kind: str) -> Operation:
    load_operation = KINDS.get(kind, _INVALID_KIND).load_operation
    if load_operation is None:
        message = f"A change of the kind {kind!r} cannot be applied."
        raise DocuratorError("INVALID_INPUT", message, "Reject it.")
    return load_operation()


def format_change_label(change: Change) -> str:
    """Return a short label for `change`, such as "Add term: Cart"."""
    if get_kind(change).is_repair:
        return f"Repair {change.title}"
    if get_kind(change).is_whole_file:
        return f"{change.action.capitalize()} {change.title}"
    return f"{change.action.capitalize()} {change.kind}: {change.title}"
