"""Write today's date as a target's verification date, replacing the old date or inserting one."""

import re

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.dates import get_today
from docurator.store.core.entries import Decision, Rule, Skill
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import verification_results
from docurator.store.freshness.analyzer import analyze_targets
from docurator.store.freshness.target_claims import load_target_claims
from docurator.store.freshness.targets import FreshnessTarget, get_target
from docurator.store.markdown.document import Document
from docurator.store.markdown.front_matter import Field
from docurator.store.markdown.source import Splice
from docurator.store.project import Project
from docurator.store.review.effects import Mechanical
from docurator.store.review.transaction import commit_plan
from docurator.store.sources.snapshot import parse_valid_document
from docurator.store.sources.verification_dates import find_date_spans
from docurator.store.workspace.file_kinds import is_toml_command
from docurator.store.workspace.git import resolve_commit


def write_verification_date(project: Project, entry: Skill | Rule | Decision | str) -> str:
    """Stamp `entry`, an entry or a report key, and return the journal label. Only a user may stamp."""
    target_id = entry if isinstance(entry, str) else entry.id
    project.refresh()
    target, day = get_target(project, target_id), get_today()
    if target.path.endswith(".json"):
        message = f"{target.id} is an Intent object, which has no verification date field."
        raise DocuratorError("NOT_WRITABLE", message, "If it no longer applies, deprecate it.")
    head = resolve_commit(project.location)
    targets = [target._replace(verified=day)]
    claim_results, _ = load_target_claims(project, targets)
    analyses, _ = analyze_targets(project, "freshness.stamp", targets, {target_id: head}, claim_results)
    stamp_record = verification_results.StampRecord(
        day, head, [e.fingerprint for e in analyses[target_id].evidence if e.severity == "drifted"]
    )

    def make_plan() -> Plan:
        current_target = get_target(project, target_id)
        runs = [
            run
            for run in verification_results.load_gate_runs(project).get(target_id, ())
            if run.command == current_target.gate
        ]
        if runs and not runs[0].passed:
            message = f"The last run of the gate of {current_target.name} failed, so it is not stamped."
            raise DocuratorError("GATE_FAILED", message, "Fix the skill or its gate, and run the gate again.")
        paths_by_full_path = {
            project.resolve_path(path): path
            for path in reversed((current_target.path, *current_target.copies))
        }
        return [
            _build_date_change(project.load_document(path), current_target, day)
            for path in reversed(paths_by_full_path.values())
        ]

    label = f"Verify {target.kind}: {target.name}"
    commit_plan(
        project,
        label,
        make_plan,
        Mechanical(),
        on_commit=lambda transaction, write_id: verification_results.record_stamp(
            transaction, project, write_id, target_id, stamp_record
        ),
        allowed_paths=[target.path] if target.kind == "rule" else (),
    )
    return label


def _build_date_change(document: Document, target: FreshnessTarget, day: str) -> FileChange:
    """Return the change that sets the date of `target` to `day`, validated by parsing the result."""
    lines = document.lines
    if target.end and not _find_heading_end(document, target.line) and target.kind != "rule":
        # a table row or list item cannot have a date, so stamp its file
        target = target._replace(line=1, end=0)
    if date_span := target.select_date_span(find_date_spans(document)):
        line = lines[date_span.line - 1]
        splice = Splice(
            date_span.line - 1, date_span.line, [line[: date_span.start] + day + line[date_span.end :]]
        )
    elif is_toml_command(document.path):
        splice = _build_insertion(0, f"# Last verified: {day}")
    elif target.kind == "skill":
        splice = _insert_metadata_date(document, day)
    elif document.front_matter.end and not target.end:
        splice = _build_insertion(document.front_matter.end - 1, f"last-verified: {day}")
    else:
        splice = _insert_date_comment(document, target, day)
    new_data = document.apply_splices(splice)
    new_document = parse_valid_document(document.path, new_data)
    extended_target = target._replace(end=target.end and target.end + len(splice.lines))
    date_span = extended_target.select_date_span(find_date_spans(new_document))
    if (
        not date_span
        or date_span.day != day
        or (new_document.front_matter.error and not document.front_matter.error)
    ):
        message = f"A verification date cannot be inserted safely in {document.path}."
        raise DocuratorError(
            "UNSAFE_EDIT", message, f"Add `Last verified: {day}` in an editor.", path=document.path
        )
    return FileChange(document.path, document.data, new_data)


def _build_insertion(index: int, *lines: str) -> Splice:
    return Splice(index, index, list(lines))


def _insert_metadata_date(document: Document, day: str) -> Splice:
    front_matter, pair = document.front_matter, f'last_verified: "{day}"'
    if not front_matter.end:
        if front_matter.error:  # unterminated front matter, whose end is unknown
            return _build_insertion(len(document.lines), "", f"Last verified: {day}")
        return _build_insertion(0, "---", "metadata:", f"  {pair}", "---")
    if empty_field := front_matter.fields.get("metadata.last_verified"):
        indent = document.lines[empty_field.line].removesuffix(document.lines[empty_field.line].lstrip())
        if indent:
            return Splice(empty_field.line, empty_field.end, [indent + pair])
    metadata = front_matter.fields.get("metadata")
    if metadata is None:
        return _build_insertion(front_matter.end - 1, "metadata:", f"  {pair}")
    return _prepend_to_mapping(document, metadata, pair)


def _prepend_to_mapping(document: Document, mapping: Field, pair: str) -> Splice:
    """Insert `pair` as the first key of `mapping`, matching its indentation or flow style."""
    lines = document.lines[: document.front_matter.end - 1]
    next_index = next(
        (index for index in range(mapping.line + 1, len(lines)) if lines[index].strip()[:1] not in "#"), None
    )
    for index in (mapping.line, next_index):
        if index is not None and (braces := re.match(r"(?:\S+:)?\s*\{(?=\s*(\}?))", lines[index])):
            text = braces[0] + pair + ("" if braces[1] else ", ") + lines[index][braces.end() :]
            return Splice(index, index + 1, [text])
    indent = lines[next_index].removesuffix(lines[next_index].lstrip()) if next_index else ""
    return _build_insertion(mapping.line + 1, (indent or "  ") + pair)


def _find_heading_end(document: Document, line: int) -> int:
    """Return the last line of the heading that starts at `line`, or 0 if there is none."""
    return next((b.end for b in document.blocks if b.kind == "heading" and b.start == line - 1), 0)


def _insert_date_comment(document: Document, target: FreshnessTarget, day: str) -> Splice:
    """Insert `day` as an HTML comment below the target's heading, or above a target without one."""
    first_line = target.line if target.end else next((block.start + 1 for block in document.blocks), 1)
    return _build_insertion(
        _find_heading_end(document, first_line) or first_line - 1, f"<!-- last verified: {day} -->"
    )
