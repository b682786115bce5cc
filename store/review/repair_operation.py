"""Replace the stale tokens of one rename in every file. Only docurator drafts this kind.

Fields: `stale` and `replacement`, which identify the rename, and `why`. `base` is JSON with the edits, so a
rejection also covers later occurrences of the token.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from docurator.store.claims.token_edits import (
    TokenEdit,
    TokenSpan,
    get_token_span,
    list_repairable,
    locate_edit,
    replace_spans,
)
from docurator.store.core.changes import Change, Fields, FileChange, Plan
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import PassageIndex
from docurator.store.core.text import format_count
from docurator.store.markdown.source import Source
from docurator.store.project import Project
from docurator.store.sources.generated import detect_generated_file
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.claims import resolve_files

_FORMAT = 1


class RepairBody(NamedTuple):
    """`load_rank` is lowest for a repair of a file that every session loads."""

    edits: list[TokenEdit]
    load_rank: int = 0

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(edit.path for edit in self.edits))


def build_change(stale: str, replacement: str, why: str, body: RepairBody) -> Change:
    fields = {"stale": stale, "replacement": replacement, "why": why}
    base = json.dumps({"format": _FORMAT, **body._asdict()})
    return Change("repair", "replace", f"{stale} → {replacement}", fields, base)


def parse_body(change: Change) -> RepairBody:
    """Return the body of `change`. It has no edits if it is damaged or in another format."""
    with suppress(ValueError, TypeError, KeyError):
        body = json.loads(change.base)
        if body["format"] == _FORMAT:
            return RepairBody([TokenEdit(*row) for row in body["edits"]], int(body["load_rank"]))
    return RepairBody([])


def format_paths(paths: Sequence[str]) -> str:
    return paths[0] if len(paths) == 1 else format_count(len(paths), "file")


def load_source(snapshot: ProjectSnapshot, path: str) -> Source:
    return snapshot.memoize(("source", path), lambda: Source(path, snapshot.read_bytes(path) or b""))


def locate_edits(snapshot: ProjectSnapshot, edits: Iterable[TokenEdit]) -> dict[str, set[TokenSpan]]:
    """Return, by path, the spans of those `edits` whose lines are unchanged."""
    spans: dict[str, set[TokenSpan]] = {}
    for edit in edits:
        if span := locate_edit(load_source(snapshot, edit.path), edit):
            spans.setdefault(edit.path, set()).add(span)
    return spans


def require_stale_tokens(project: Project, change: Change) -> None:
    """Raise DIFF_CHANGED unless the resolvers still give every replacement that `change` would write."""
    spans = locate_edits(project, parse_body(change).edits)
    report = resolve_files(project, spans)
    confirmed = {(result.claim.path, get_token_span(result)) for result in list_repairable(report.results)}
    if not confirmed.issuperset((path, span) for path in spans for span in spans[path]):
        message = report.error or f"The repository has changed, so the repair {change.title} is out of date."
        raise DocuratorError("DIFF_CHANGED", message, "`docurator repair` updates the queue.")


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    raise DocuratorError("INVALID_INPUT", "A repair cannot be proposed.", "Run `docurator repair`.")


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    """Return a generated file only if the repair does not also change its source."""
    paths = parse_body(change).paths
    return next((path for path in paths if not detect_generated_file(snapshot, path)), "".join(paths[:1]))


def get_comparable_text(change: Change) -> list[str]:
    return []


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return PassageIndex(())


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    """A repair has no conflicts: it skips a line that has changed."""
    return None


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    return []


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    plan = []
    for path, spans in locate_edits(snapshot, parse_body(change).edits).items():
        source = load_source(snapshot, path)
        plan.append(FileChange(path, source.data, replace_spans(source, spans)))
    if not plan:
        message = f"The lines of the repair {change.title} have changed."
        raise DocuratorError("NO_CHANGE", message, "`docurator repair` updates the queue.")
    return plan
