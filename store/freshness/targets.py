"""The targets of staleness analysis: skills, rule sections, decisions and dated documents."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.claims.documents import is_changelog
from docurator.store.core.entries import Decision
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources.commands import list_commands
from docurator.store.sources.snapshot import parse_valid_document
lazy from docurator.store.sources.verification_dates import (
    DateSpan,
    find_date_spans,
    has_verification_keyword,
    select_primary_span,
)

_ALWAYS_LISTED = ("glossary", "board")
_LISTED_IF_DATED = ("decision_log", "plan", "lesson", "index", "document")
_CLOSED_STATUSES = ("superseded", "deprecated", "rejected")


class FreshnessTarget(NamedTuple):
    """Lines `line` to `end` of `path`. An `end` of 0 means the whole file."""

    id: str
    kind: str  # skill, rule, decision, glossary, board, document
    name: str
    path: str
    line: int = 1
    end: int = 0
    verified: str = ""
    gate: str = ""
    copies: tuple[str, ...] = ()
    is_closed: bool = False  # an inactive decision, which cannot become stale
    date_error: str = ""  # why the verification date is invalid or ambiguous

    def apply_date(self, date_span: DateSpan | None) -> FreshnessTarget:
        return self._replace(verified=date_span.day, date_error=date_span.problem) if date_span else self

    def contains_line(self, line: int) -> bool:
        return not self.end or self.line <= line <= self.end

    def select_date_span(self, date_spans: list[DateSpan]) -> DateSpan | None:
        return select_primary_span(
            [date_span for date_span in date_spans if self.contains_line(date_span.line)]
        )

    @property
    def is_analyzable(self) -> bool:
        """Whether to collect evidence: for instructions, and for any other document that is dated.

        An undated document is as likely to describe the past as the present.
        """
        return not self.is_closed and (self.kind not in ("board", "document") or bool(self.verified))


def list_skill_targets(project: Project) -> list[FreshnessTarget]:
    return [
        FreshnessTarget(s.id, "skill", s.name, s.path, 1, 0, s.verified, s.gate, s.copies)
        for s in (*project.list_skills(), *list_commands(project))
    ]


def list_rule_targets(project: Project) -> list[FreshnessTarget]:
    return [
        FreshnessTarget(r.id, "rule", r.title, r.path, r.line, r.end, r.verified)
        for r in project.list_rules()
    ]


def list_document_targets(project: Project) -> list[FreshnessTarget]:
    spans_by_path, decisions = _load_date_spans(project), project.list_decisions()
    targets = list(_iter_decision_targets(decisions, set(project.list_paths("record")), spans_by_path))
    decision_paths = {decision.path for decision in decisions}
    for kind in (*_ALWAYS_LISTED, *_LISTED_IF_DATED):
        for path in project.list_paths(kind):
            date_span = None if is_changelog(path) else select_primary_span(spans_by_path.get(path, []))
            target = FreshnessTarget(
                path, kind if kind in _ALWAYS_LISTED else "document", path, path
            ).apply_date(date_span)
            if kind in _ALWAYS_LISTED or (
                (target.verified or target.date_error) and path not in decision_paths
            ):
                targets.append(target)
    return targets


def _iter_decision_targets(
    decisions: list[Decision], record_paths: set[str], spans_by_path: dict[str, list[DateSpan]]
) -> Iterator[FreshnessTarget]:
    """Yield a target per decision. An undated log entry inherits the date at the top of its log."""
    first_lines = {decision.path: decision.line for decision in reversed(decisions)}
    for decision in decisions:
        path, file_spans = decision.path, spans_by_path.get(decision.path, [])
        target = FreshnessTarget(
            decision.id, "decision", decision.title, path, is_closed=decision.status in _CLOSED_STATUSES
        )
        if path in record_paths:
            date_span = select_primary_span(file_spans)
        else:
            target = target._replace(line=decision.line, end=decision.end)
            line_bounds = (first_lines[path], decision.line, decision.end + 1)
            header_end, start, end = (
                bisect_left(file_spans, line, key=lambda date_span: date_span.line) for line in line_bounds
            )
            date_span = select_primary_span(file_spans[start:end]) or select_primary_span(
                file_spans[:header_end]
            )
        yield target.apply_date(date_span) if date_span else target._replace(verified=decision.verified)


def _load_date_spans(project: Project) -> dict[str, list[DateSpan]]:
    def parse_date_spans(path: str, data: bytes) -> list[DateSpan]:
        return (
            find_date_spans(parse_valid_document(path, data))
            if has_verification_keyword(data.decode("utf-8", "replace"))
            else []
        )

    return project.cache.parse_files(
        "freshness.dates",
        project.list_paths("record", *_ALWAYS_LISTED, *_LISTED_IF_DATED),
        project.read_bytes,
        parse_date_spans,
        lambda path, error: [],
        lambda date_spans: [*map(tuple, date_spans)],
        lambda rows: [DateSpan(*row) for row in rows],
    )


def get_target(project: Project, target_id: str) -> FreshnessTarget:
    """Return the target with `target_id`: an entry id or, for a whole document, its path."""
    targets = {
        "skill": list_skill_targets,
        "command": list_skill_targets,
        "subagent": list_skill_targets,
        "rule": list_rule_targets,
    }.get(target_id.partition(":")[0], list_document_targets)(project)
    matching_target = next((target for target in targets if target.id == target_id), None)
    if matching_target is None and target_id in project.list_paths("record", *_LISTED_IF_DATED):
        matching_target = FreshnessTarget(target_id, "document", target_id, target_id)
    if matching_target is None:
        message = f"{target_id} is not a skill, rule, decision or document in this project."
        raise DocuratorError(
            "OBJECT_NOT_FOUND", message, "See `docurator list skills` or `docurator list rules`."
        )
    return matching_target
