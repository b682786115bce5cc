"""The immutable model of a pane: its items, and how to render, filter and describe them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from docurator.store.core.entries import Decision, Diagnostic, Rule, Skill
from docurator.store.core.text import normalize_name
from docurator.store.freshness.model import Freshness
from docurator.store.project import Project
from docurator.tui import detail_rendering
from docurator.tui.styled_text import BLANK_LINE, Line, Span, build_text, justify_spans, truncate_start
lazy from docurator.store.review.preview import Preview

ActionLabels = dict[str, str]  # action name -> footer label, or "" to omit it from the footer
ENTRY_ACTIONS: ActionLabels = {"open_editor": "editor", "follow_link": "follow", "edit_item": ""}
_CLAIM_ACTIONS: ActionLabels = {
    "edit_claim_line": "edit",
    "delete_claim_line": "delete",
    "ignore_claim": "ignore",
    "ignore_file_claims": "all",
    "copy_prompt": "ask agent",
}
_UNREADABLE_CODES = ("OUTSIDE_PROJECT", "TOO_LARGE", "UNREADABLE")


class HeadingRow(NamedTuple):
    """A row that is not an entry, such as a group heading."""

    id: str
    title: Span
    annotation: Span = ""
    lines: Sequence[Line] = ()


class Detail(NamedTuple):
    title: Span
    lines: list[Line]
    annotation: Span = ""


type OptionalPreview = Preview | None  # an alias keeps the import lazy in a `NamedTuple` field


class DeferredDetail(NamedTuple):
    """The part of a detail that requires file access. `preview` is the preview that its diff displays."""

    lines: list[Line]
    preview: OptionalPreview = None


class ListModel:
    """Base class that handles diagnostic and heading rows.

    A subclass overrides `render_entry_row`, `build_entry_detail`, `load_entry_detail`, `get_entry_actions`
    and `get_search_values` for its entries.
    """

    empty_message = ""
    is_provisional = False  # pending analysis results will change the order
    is_sorted_by_severity = False  # if true, the pane scrolls to the top while it is inactive
    # keys of other panes' entries that are pending review in this one
    unreviewed_keys: Collection[str] = ()
    sort_orders: Sequence[tuple[str, Callable[[Any], Any]]] = ()

    def __init__(self, entries: Sequence[Any] = (), diagnostics: Sequence[Diagnostic] = ()) -> None:
        self.entries, self.diagnostics = entries, diagnostics
        self.items: list[Any] = [*diagnostics, *entries]
        self.folds: dict[str, Sequence[Any]] = {}  # item key -> child rows
        self.initially_expanded: set[str] = set()
        self._sorted_indexes: dict[int, list[Any]] = {}

    def render_status(self) -> Span:
        """Return the status for the pane's title line."""
        return (f"⚠ {len(self.diagnostics)}", "bad") if self.diagnostics else ""

    def format_item_count(self) -> str:
        return f"{len(self.entries):,}"

    def render_headline(self) -> Span:
        """Return this pane's summary for the top line of the screen."""
        return ""

    def can_undo(self) -> bool:
        """Return whether the model lists a journal entry that `u` would undo."""
        return False

    def render_empty_detail(self) -> list[Line]:
        """Return the instructions that the detail view displays when the pane is empty."""
        return []

    def get_key(self, item: Any) -> str:
        return f"{item.path}:{item.line}:{item.code}" if type(item) is Diagnostic else str(item.id)

    def render_row(self, item: Any, width: int) -> Span:
        if isinstance(item, Diagnostic):
            label = item.code.replace("_", " ").lower()
            location = truncate_start(build_text(f"{item.path}:{item.line}"), max(width - len(label) - 3, 12))
            return justify_spans(
                build_text(("⚠ ", "bad"), location if item.path else item.message), (label, "bad"), width
            )
        if isinstance(item, HeadingRow):
            return justify_spans(item.title, item.annotation, width)
        return self.render_entry_row(item, width)

    def get_two_line_keys(self, width: int) -> Collection[str]:
        """Return the keys of the items that need two lines at `width`."""
        return ()

    def render_two_lines(self, item: Any, width: int) -> tuple[Span, Span]:
        """Render an item listed by `get_two_line_keys`. Used instead of `render_row`."""
        raise NotImplementedError

    def build_detail(self, item: Any) -> Detail:
        if isinstance(item, Diagnostic):
            return Detail(
                item.path or "Problem", detail_rendering.render_messages("⚠", "bad", [item.message])
            )
        if isinstance(item, HeadingRow):
            return Detail(build_text(item.title).plain, list(item.lines))
        return self.build_entry_detail(item)

    def load_deferred_detail(self, project: Project, item: Any) -> DeferredDetail:
        if isinstance(item, Diagnostic) and item.path and item.code not in _UNREADABLE_CODES:
            first_line_number = max(item.line - 3, 1)
            text = project.read_text(item.path).split("\n", first_line_number - 1)[-1]
            return DeferredDetail(
                [
                    BLANK_LINE,
                    *detail_rendering.render_numbered_lines(
                        text, [item.line] if item.line > 1 else [], first_line_number=first_line_number
                    ),
                ]
            )
        return (
            DeferredDetail([])
            if isinstance(item, Diagnostic | HeadingRow)
            else self.load_entry_detail(project, item)
        )

    def get_actions(self, item: Any) -> ActionLabels:
        if item is None:
            return {"create_entry": "new"}
        if isinstance(item, Diagnostic):
            return {"open_editor": "editor", "edit_item": "", "open_item": ""} if item.path else {}
        if isinstance(item, HeadingRow):
            return {"open_item": "open" if item.id in self.folds else ""}
        actions = self.get_entry_actions(item)
        if self.list_claims(item):  # `E` takes the footer's "edit" label from `e`
            actions = _CLAIM_ACTIONS | actions | {"edit_item": ""}
        return actions | {"open_item": actions.get("open_item", "")}

    def get_location(self, item: Any) -> tuple[str, int]:
        return item.path, getattr(item, "line", 1)

    def get_verification_key(self, item: Any) -> str:
        """Return the key of the entry or file that `verify_entry` would verify."""
        return str(item.id if isinstance(item, Skill | Rule | Decision) else item.path)

    def get_freshness(self, entry: Any) -> Freshness | None:
        return None

    def list_claims(self, item: Any) -> list[tuple[str, int, str]]:
        """Return the path, line and token of each stale claim of `item`."""
        is_entry = item is not None and not isinstance(item, Diagnostic | HeadingRow)
        if not is_entry or (freshness := self.get_freshness(item)) is None:
            return []
        # A glossary or a board has one result for all of its entries.
        lines = range(getattr(item, "line", 0), getattr(item, "end", 0) + 1)
        return [
            (evidence.path, evidence.line, evidence.stale)
            for evidence in freshness.evidence
            if evidence.stale and (freshness.kind not in ("glossary", "board") or evidence.line in lines)
        ]

    def render_entry_row(self, entry: Any, width: int) -> Span:
        raise NotImplementedError

    def build_entry_detail(self, entry: Any) -> Detail:
        raise NotImplementedError

    def load_entry_detail(self, project: Project, entry: Any) -> DeferredDetail:
        return DeferredDetail([])

    def get_entry_actions(self, entry: Any) -> ActionLabels:
        return {}

    def get_search_values(self, entry: Any) -> Iterable[object]:
        """Return the values that the filter searches. Non-string values are ignored."""
        return entry  # type: ignore[no-any-return]

    def list_visible_items(self, query: str, sort_index: int, toggled_folds: Collection[str]) -> list[Any]:
        """Return the rows to display. Headings are omitted if `query` or `sort_index` is set."""
        if not query and not sort_index:
            return self._expand_folds(toggled_folds) if self.folds else self.items
        if sort_index and sort_index not in self._sorted_indexes:
            sort_key = self.sort_orders[sort_index - 1][1]
            self._sorted_indexes[sort_index] = sorted(
                range(len(self.all_entries)), key=lambda index: sort_key(self.all_entries[index])
            )
        indexes: Iterable[int] = (
            self._sorted_indexes[sort_index] if sort_index else range(len(self.all_entries))
        )
        for word in normalize_name(query).split():
            search_texts = self.search_texts
            indexes = [index for index in indexes if word in search_texts[index]]
        return [*(() if query else self.diagnostics), *map(self.all_entries.__getitem__, indexes)]

    def is_expanded(self, key: str, toggled_folds: Collection[str]) -> bool:
        return (key in self.initially_expanded) != (key in toggled_folds)

    def _expand_folds(self, toggled_folds: Collection[str]) -> list[Any]:
        rows = []
        for item in self.items:
            key = self.get_key(item)
            rows += (
                [item, *self.folds[key]]
                if key in self.folds and self.is_expanded(key, toggled_folds)
                else [item]
            )
        return rows

    def find_parent_fold(self, key: str) -> str:
        return next((name for name, children in self.folds.items() if key in map(self.get_key, children)), "")

    @cached_property
    def all_entries(self) -> list[Any]:
        """All entries, including those in collapsed folds."""
        rows = self._expand_folds(self.folds.keys() - self.initially_expanded) if self.folds else self.entries
        return [row for row in rows if type(row) not in (HeadingRow, Diagnostic)]

    @cached_property
    def search_texts(self) -> list[str]:
        """The normalized search text of each entry. For a long list, compute it off the UI thread first."""
        texts = (
            " ".join([word for word in self.get_search_values(entry) if isinstance(word, str)])
            for entry in self.all_entries
        )
        return [text.lower() if text.isascii() else normalize_name(text) for text in texts]
