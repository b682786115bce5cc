"""The Queue pane: pending proposals, each with its field table and diff."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len

from docurator.store.core.changes import Change
from docurator.store.core.entries import Diagnostic
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.core.text import collapse_whitespace, format_count
from docurator.store.project import Project
from docurator.store.review import app_state
from docurator.store.review.external_edits import collect_entry_ids
from docurator.store.review.operations import format_change_label, get_kind
from docurator.store.review.recovery_record import list_record_diagnostics
from docurator.store.review.rivals import group_competing_ids
from docurator.store.review.validation import ValidatedProposal, describe_conflict, validate_pending_proposals
from docurator.store.workspace.branch import get_branch
from docurator.tui import detail_rendering
from docurator.tui.analysis_process import AnalysisResults
from docurator.tui.formatting import format_age, format_time_ago
from docurator.tui.panes.list_model import ActionLabels, DeferredDetail, Detail, ListModel
from docurator.tui.styled_text import (
    BLANK_LINE,
    Line,
    Span,
    build_line,
    build_text,
    fit_to_width,
    join_spans,
    justify_spans,
    truncate_path,
)
lazy from docurator.store.review.preview import build_preview
lazy from docurator.tui.diffs import highlight_word_changes, render_plan
lazy from docurator.tui.panes import repairs

_MAX_TITLE_CELLS = 28  # a longer title may be truncated in the border, so the table repeats it
_MIN_EXCERPT_CELLS = 12
_EXCERPT_FIELDS = ("definition", "description", "text", "why", "boundary", "alias")
_GLYPHS = {
    **dict.fromkeys(("add", "create"), ("+", "good")),
    **dict.fromkeys(("deprecate", "delete"), ("-", "bad")),
    "keep": ("!", "warn"),
    "read": ("✗", "bad"),
}
_FIELD_LABELS = {"rename_to": "New name", "alias": "Aliases", "path": "File", "verify": "Gate"}
_OMITTED_FIELDS = ("name", "title", "id", "deprecate", "revive", "content", "delete", "files", "entries")


def load_pane(project: Project, analysis_results: AnalysisResults) -> ListModel:
    app_state.migrate_state(project)
    items = validate_pending_proposals(project, may_analyze=analysis_results.repair_ids is not None)
    diagnostics = [
        Diagnostic("", 1, "STATE_DAMAGED", message) for message in project.database.list_warnings()
    ]
    diagnostics += list_record_diagnostics(project.location)
    return QueueModel(
        items,
        diagnostics,
        project.location.worktree,
        get_branch(project.location),
        not project.list_paths("glossary", "board", "record", "decision_log", "skill", "rules"),
        any(_is_movable(item.proposal.change) for item in items) and _has_multiple_sections(project),
        len(
            {
                (e.path, e.message)
                for result in analysis_results.freshness.values()
                for e in result.evidence
                if e.stale
            }
        ),
    )


def _is_movable(change: Change) -> bool:
    return get_kind(change).has_sections and change.action == "add"


def _is_damaged(change: Change) -> bool:
    return not get_kind(change).load_operation


def _has_multiple_sections(project: Project) -> bool:
    return len({term.section for term in project.list_terms() if term.section}) > 1


class QueueModel(ListModel):
    empty_message = "Nothing to review."
    sort_orders = (
        ("kind", lambda item: item.proposal.change.kind),
        ("origin", lambda item: item.proposal.origin),
        ("warnings", lambda item: not (item.warnings or item.conflict)),
    )

    def __init__(
        self,
        items: list[ValidatedProposal],
        diagnostics: Sequence[Diagnostic],
        worktree: str,
        branch: str,
        is_empty_project: bool,
        has_multiple_sections: bool,
        stale_claim_count: int = 0,
    ) -> None:
        groups = group_competing_ids({item.proposal.id: item.rivals for item in items})
        items_by_id = {item.proposal.id: item for item in items}
        items = [items_by_id[proposal_id] for group in groups for proposal_id in group]
        self._group_positions = {
            proposal_id: (index, len(group)) for group in groups for index, proposal_id in enumerate(group, 1)
        }
        super().__init__(items, diagnostics)
        self.items, self._stale_claim_count = [*items, *diagnostics], stale_claim_count
        self.unreviewed_keys = collect_entry_ids((item.proposal for item in items), worktree)
        self._current_checkout, self._is_empty_project, self._has_multiple_sections = (
            (worktree, branch),
            is_empty_project,
            has_multiple_sections,
        )

    def get_key(self, item: Any) -> str:
        return item.proposal.id if isinstance(item, ValidatedProposal) else super().get_key(item)

    def render_headline(self) -> Span:
        return (f"{len(self.entries)} to review", "accent") if self.entries else ""

    def render_empty_detail(self) -> list[Line]:
        setup_lines = [
            build_line(("This project has no memory yet.", "strong")),
            build_line(
                detail_rendering.render_inline(
                    "Run `docurator init` to add its files and connect your agents."
                )
            ),
            BLANK_LINE,
        ]
        return [
            *(setup_lines if self._is_empty_project else []),
            *(repairs.render_next_steps(self._stale_claim_count) if self._stale_claim_count else []),
            build_line("What agents propose appears here at once. Try it from another shell:"),
            BLANK_LINE,
            build_line(
                ('docurator propose term Cart --definition "What a customer means to buy."', "code"),
                prefix="  ",
            ),
        ]

    def format_other_branch(self, proposal: Proposal) -> str:
        is_current_checkout = (
            proposal.worktree,
            proposal.branch,
        ) == self._current_checkout or _is_damaged(proposal.change)
        return "" if is_current_checkout else f"@{proposal.branch or proposal.worktree or 'detached'}"

    def render_entry_row(self, entry: ValidatedProposal, width: int) -> Span:
        proposal, change = entry.proposal, entry.proposal.change
        kind = "file" if get_kind(change).is_file_change or _is_damaged(change) else change.kind
        glyph = _GLYPHS.get(change.action, ("~", "accent"))
        prefix, branch = (
            build_text(glyph, " ", fit_to_width((kind, "muted"), 9)),
            (self.format_other_branch(proposal), "link"),
        )
        if get_kind(change).is_repair:
            return repairs.render_row(entry, width)
        if get_kind(change).is_external:
            is_wide = width - prefix.cell_len - len(change.title + branch[0]) > 23
            right = join_spans(branch, ("changed " * is_wide + "outside review", "warn"), separator=" ")
            path = truncate_path(change.title, max(width - prefix.cell_len - right.cell_len - 1, 12))
            return justify_spans(build_text(prefix, path), right, width, min_left_width=24)
        warning_badge = _render_warning_badge(entry, *self._group_positions[proposal.id])
        source = (proposal.origin, "muted") if not warning_badge or width > 64 else ""
        age_label = (f"{format_age(proposal.created_at):>3}", "muted") if source else ""
        left, right = (
            build_text(prefix, change.title),
            join_spans(branch, warning_badge, source, age_label, separator=" "),
        )
        if width - left.cell_len - right.cell_len > _MIN_EXCERPT_CELLS:
            left = join_spans(left, _render_change_excerpt(change), separator="  ")
        return justify_spans(left, right, width, min_left_width=24)

    def get_search_values(self, entry: ValidatedProposal) -> Iterable[object]:
        change = entry.proposal.change
        return (*entry.proposal, change.kind, change.title, *change.fields.values())

    def build_entry_detail(self, entry: ValidatedProposal) -> Detail:
        proposal, change = entry.proposal, entry.proposal.change
        lines = detail_rendering.render_messages("⚠", "warn", entry.warnings)
        if get_kind(change).is_repair:
            return Detail(
                f"Repair {repairs.abbreviate_title(change)}", lines + repairs.render_evidence(change)
            )
        conflict_fields: list[tuple[str, Span]] = []
        if entry.conflict:
            lines += detail_rendering.render_messages(
                "✗", "bad", [f"Conflict: it {describe_conflict(entry.conflict)}."]
            )
            conflict_fields = _render_conflict_fields(*entry.conflict)
        if get_kind(change).is_external:
            lines += detail_rendering.render_fields(*conflict_fields)
            lines.append(build_line("It is in the file already, unreviewed."))
            return Detail(
                f"Changed outside review: {change.title}",
                lines,
                (self.format_other_branch(proposal), "link"),
            )
        repeats_label = f"repeated {format_count(proposal.repeats, 'time')}" if proposal.repeats else ""
        lines += detail_rendering.render_fields(
            (
                change.kind.capitalize(),
                change.title
                if get_kind(change).has_unique_title and cell_len(change.title) > _MAX_TITLE_CELLS
                else "",
            ),
            *conflict_fields,
            *list_change_fields(change),
            ("You said", proposal.wording and f'"{proposal.wording}"'),
            ("Impact", proposal.impact),
            (
                "From",
                join_spans(
                    proposal.origin,
                    format_time_ago(proposal.created_at),
                    proposal.branch,
                    proposal.worktree and f"worktree {proposal.worktree}",
                    repeats_label,
                ),
            ),
        )
        return Detail(change.title if _is_damaged(change) else format_change_label(change), lines)

    def load_entry_detail(self, project: Project, entry: ValidatedProposal) -> DeferredDetail:
        proposal = entry.proposal
        if _is_damaged(proposal.change):
            return DeferredDetail([])
        try:
            preview = build_preview(project, proposal)
        except DocuratorError as error:
            hint = (
                "`a` offers to open your editor."
                if "path" in error.details and error.code == "UNSAFE_EDIT"
                else error.fix
            )
            return DeferredDetail(
                [BLANK_LINE, *detail_rendering.render_messages("✗", "bad", [f"{error.message} {hint}"])]
            )
        diff = render_plan(preview.plan) or [build_line(("The files already say this.", "muted"))]
        new_warnings = [warning for warning in preview.warnings if warning not in entry.warnings]
        return DeferredDetail(
            [BLANK_LINE, *detail_rendering.render_messages("⚠", "warn", new_warnings), *diff], preview
        )

    def get_entry_actions(self, entry: ValidatedProposal) -> ActionLabels:
        change = entry.proposal.change
        common_actions = {
            "reject_without_reason": "",
            "skip_proposal": "skip",
            "toggle_mark": "mark",
            "approve_all": "",
            "compare_proposal": "compare" if entry.warnings else "",
        }
        if len(self.entries) > 1 and (get_kind(change).is_proposed or get_kind(change).is_repair):
            common_actions["approve_all"] = "approve all"
        if _is_damaged(change):
            return {"reject_selection": "dismiss", **common_actions}
        if get_kind(change).is_generated:
            return {"approve_selection": "approve", "reject_selection": "reject", **common_actions}
        if get_kind(change).is_external:
            return {
                "approve_selection": "keep",
                "reject_selection": "revert",
                "open_item": "entries",
                "edit_item": "",
                "open_editor": "",
                **common_actions,
            }
        actions = {
            "approve_selection": "approve",
            "reject_selection": "reject",
            **({"compare_proposal": "compare"} if entry.warnings else {}),
            "edit_item": "edit",
            **common_actions,
            "open_editor": "",
        }
        if get_kind(change).is_repair:
            return actions
        if get_kind(change).is_whole_file:
            return actions | {"open_item": "entries"}
        return (
            actions
            | {"promote_entry": "", "follow_link": ""}
            | ({"move_term": "move" * self._has_multiple_sections} if _is_movable(change) else {})
        )


def _join_unique_lines(text: str, other: str) -> str:
    """Return the lines of `text` that are not in `other`, joined into one line."""
    other_lines = set(other.splitlines())
    return collapse_whitespace(
        " ".join(row for row in text.splitlines() if row not in other_lines)
    ) or collapse_whitespace(text)


def _render_conflict_fields(base_text: str, current_text: str) -> list[tuple[str, Span]]:
    """Return both sides of a conflict as fields.

    `current_text`, which would be overwritten, is first because a short detail view may fit only one.
    """
    base_spans, current_spans = highlight_word_changes(
        _join_unique_lines(base_text, current_text), _join_unique_lines(current_text, base_text)
    )
    return [("Is now", build_text(*current_spans)), ("Was", build_text(*base_spans))]


def _render_change_excerpt(change: Change) -> Span:
    """Return an excerpt that distinguishes `change` from others with the same title."""
    if successor := change.fields.get("rename_to") or change.fields.get("replaced_by"):
        return (f"→ {successor}", "muted")
    return detail_rendering.render_excerpt(next(filter(None, map(change.fields.get, _EXCERPT_FIELDS)), ""))


def _render_warning_badge(entry: ValidatedProposal, group_position: int, group_size: int) -> Span:
    change = entry.proposal.change
    if entry.conflict:
        return ("✗ conflict", "bad")
    if group_size > 1:
        bracket = "┐" if group_position == 1 else "┘" if group_position == group_size else "│"
        return (f"⚠ {group_position} of {group_size}{bracket}", "warn")
    if change.action == "supersede":
        return (f"⚠ reverses {change.fields.get('supersedes', '').removeprefix('decision:')}", "warn")
    return (f"⚠ {format_count(len(entry.warnings), 'warning')}", "warn") if entry.warnings else ""


def list_change_fields(change: Change) -> list[tuple[str, Span]]:
    """Return a (label, value) pair per field, definition first, so every written value is displayed."""
    # The reason of a damaged proposal is displayed as its warning.
    omitted_fields = ("why",) if _is_damaged(change) else (*_OMITTED_FIELDS, *get_kind(change).title_fields)
    names = sorted(
        (name for name in change.fields if name not in omitted_fields), key=lambda name: name != "definition"
    )
    return [
        (
            _FIELD_LABELS.get(name) or name.replace("_", " ").capitalize()[:14],
            change.fields[name].rstrip("\n"),
        )
        for name in names
    ]
