"""Plan a decision change: select its destination and compute all affected files."""

import os
from collections import Counter
from types import ModuleType

from docurator.store.core.changes import Fields, Plan
from docurator.store.core.dates import get_today
from docurator.store.core.entries import Decision
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources import intents
from docurator.store.sources.decisions import (
    board_reader,
    board_writer,
    escaping,
    indexes,
    list_decisions,
    log,
    record,
    status_transition,
)
from docurator.store.sources.decisions.creation import (
    DecisionCreator,
    extract_invariants,
    format_reference,
    get_display_id,
)
from docurator.store.sources.decisions.entry import DecisionSource
from docurator.store.sources.decisions.entry_template import NewDecision
from docurator.store.sources.decisions.governed_paths import format_scope_line
from docurator.store.sources.decisions.parse_results import parse_logs
from docurator.store.sources.decisions.plan_builder import PlanBuilder, make_unsafe_edit_error
from docurator.store.sources.decisions.slugs import get_record_stem, make_slug
from docurator.store.sources.decisions.status_transition import StatusTransition
from docurator.store.sources.intents import objects, writer
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS
from docurator.store.workspace.path_patterns import list_literal_paths


def get_default_directory(snapshot: ProjectSnapshot) -> str:
    return f"{snapshot.get_document_directory()}/decisions"


def _group_by_destination(snapshot: ProjectSnapshot) -> dict[str, list[Decision]]:
    """Group the Markdown decisions by destination: the path of a log or a directory of records."""
    record_paths, log_paths = set(snapshot.list_paths("record")), set(snapshot.list_paths("decision_log"))
    decisions_by_destination: dict[str, list[Decision]] = {}
    counts_by_path = Counter(decision.path for decision in list_decisions(snapshot))
    for decision in list_decisions(snapshot):
        shares_file = decision.line > 1 or counts_by_path[decision.path] > 1
        if decision.path in log_paths or (decision.path in record_paths and shares_file):
            decisions_by_destination.setdefault(decision.path, []).append(decision)
        elif decision.path in record_paths:
            decisions_by_destination.setdefault(get_record_stem(decision.path).rpartition("/")[0], []).append(
                decision
            )
    return decisions_by_destination


def _select_destination(
    snapshot: ProjectSnapshot, decisions_by_destination: dict[str, list[Decision]], target: Decision | None
) -> str | None:
    """Return the destination for a new decision, or None to store it as an Intent object.

    Prefer the destination of `target`, then the `paths.decisions` setting, then the destination with the most
    decisions.
    """
    target_destinations = [
        destination
        for destination, decisions in decisions_by_destination.items()
        if target and target.path.startswith(destination) and target in decisions
    ]
    configured_destinations = list_literal_paths(snapshot.settings, "decisions")
    destinations_by_size = sorted(
        decisions_by_destination, key=lambda destination: -len(decisions_by_destination[destination])
    )
    packages = {
        destination: snapshot.get_package(decisions[0].path)
        for destination, decisions in decisions_by_destination.items()
    }
    if len(set(packages.values())) > 1:
        destinations_by_size = [
            destination for destination in destinations_by_size if not packages[destination]
        ]
    empty_destinations = snapshot.list_paths("record_folder") + [
        path
        for path, parse_result in parse_logs(snapshot).items()
        if parse_result.format != "index" and not snapshot.get_package(path)
    ]
    uses_intent = intents.list_decision_paths(snapshot) or (
        not empty_destinations and os.path.isdir(snapshot.resolve_path(objects.INTENT_DIRECTORY))
    )
    return next(
        iter(target_destinations + configured_destinations + destinations_by_size),
        None if uses_intent else [*empty_destinations, get_default_directory(snapshot)][0],
    )


def _get_source_kind(snapshot: ProjectSnapshot, decision: Decision) -> str:
    """Return "board" for a decision on a board. One file can have a section of each kind."""
    log_entries = parse_logs(snapshot).get(decision.path, ParseResult()).entries
    is_in_log = any(entry.line == decision.line for entry in log_entries)
    return "board" if decision.path in snapshot.list_paths("board") and not is_in_log else "decision_log"


def _select_reader(snapshot: ProjectSnapshot, decision: Decision) -> ModuleType:
    if _get_source_kind(snapshot, decision) == "board":
        return board_reader
    is_record_path = decision.path in snapshot.list_paths("record")
    return (
        record
        if is_record_path and record.read_document(snapshot.load_document(decision.path)).format != "log"
        else log
    )


def _locate_decision(builder: PlanBuilder, target: Decision) -> tuple[list[DecisionSource], int]:
    document = builder.get_document(target.path, _get_source_kind(builder.snapshot, target))
    entries = _select_reader(builder.snapshot, target).locate_entries(document)
    # A preview takes no lock, so another write can have moved the entry since `target` was read.
    matches = [index for index, entry in enumerate(entries) if entry.decision.title == target.title] or [
        index for index, entry in enumerate(entries) if entry.decision.line == target.line
    ]
    index = min(matches, key=lambda index: abs(entries[index].decision.line - target.line), default=None)
    if index is None:
        raise make_unsafe_edit_error(target.path, target.line)
    return entries, index


def _apply_transition(builder: PlanBuilder, target: Decision, transition: StatusTransition) -> None:
    """Apply `transition` to `target` in its file and in the indexes.

    `builder` must not have changed that file yet.
    """
    reader, kind = _select_reader(builder.snapshot, target), _get_source_kind(builder.snapshot, target)
    document = builder.get_document(target.path, kind)
    entries, index = _locate_decision(builder, target)
    builder.apply_splices(
        target.path,
        *status_transition.build_transition_splices(document, entries[index], transition),
        kind=kind,
    )
    old_invariants, new_invariants = (
        extract_invariants(entries),
        extract_invariants(reader.locate_entries(builder.get_document(target.path, kind))),
    )
    title, _, number, *_ = old_invariants[index]
    others_unchanged = (
        len(new_invariants) == len(old_invariants)
        and old_invariants[:index] + old_invariants[index + 1 :]
        == new_invariants[:index] + new_invariants[index + 1 :]
    )
    if not others_unchanged or new_invariants[index][:3] != (title, transition.status, number):
        raise make_unsafe_edit_error(target.path, target.line)
    if reader is record:
        indexes.update_index_statuses(builder, target, transition)


def _remove_from_board(builder: PlanBuilder, target: Decision | None) -> None:
    if target and target.board_line and target.board_path != target.path:
        board_writer.remove_board_entry(builder, target)


def _is_intent_object(decision: Decision) -> bool:
    return decision.path.startswith(objects.INTENT_DIRECTORY + "/")


def plan_deprecation(snapshot: ProjectSnapshot, target: Decision, fields: Fields) -> Plan:
    builder = PlanBuilder(snapshot)
    _remove_from_board(builder, target)
    if _is_intent_object(target):
        return writer.plan_decision(snapshot, fields | {"deprecate": target.id}) + builder.build_plan()
    _apply_transition(builder, target, StatusTransition("deprecated", get_today(), fields.get("why", "")))
    return builder.build_plan()


def plan_addition(snapshot: ProjectSnapshot, fields: Fields, target: Decision | None) -> Plan:
    decisions_by_destination, builder = _group_by_destination(snapshot), PlanBuilder(snapshot)
    destination = _select_destination(snapshot, decisions_by_destination, target)
    scope = tuple(fields.get("scope", "").splitlines())
    is_intent_object = destination is None and (target is None or _is_intent_object(target))
    if scope and (is_intent_object or (destination or "").lower().endswith(MARKDOWN_EXTENSIONS)):
        # only a record has front matter of its own
        fields = fields | {"why": f"{fields.get('why', '')}\n\n{format_scope_line(scope)}".strip()}
    if is_intent_object:
        _remove_from_board(builder, target)
        return (
            writer.plan_decision(snapshot, fields | {"supersedes": target.id if target else ""})
            + builder.build_plan()
        )
    new_decision = NewDecision(
        escaping.escape_title(fields["title"]), fields.get("why", ""), get_today(), scope=scope
    )
    destination = destination or get_default_directory(snapshot)
    creator, intent_changes = (
        DecisionCreator(builder, destination, decisions_by_destination, new_decision),
        [],
    )
    if target is None:
        creator.write_decision("")
    elif _is_intent_object(target):
        creator.write_decision(target.id)
        intent_changes = writer.plan_supersession(
            snapshot, target.id, creator.new_decision.id or make_slug(extract_plain_text(new_decision.title))
        )
    else:
        entries, index = _locate_decision(builder, target)
        successor = format_reference(
            new_decision.title, creator.display_id, "" if creator.is_log_entry else creator.path, target.path
        )
        _apply_transition(
            builder,
            target,
            StatusTransition("superseded", new_decision.date, "", successor, creator.short_name or successor),
        )
        path = target.path if entries[index].format == "record" else ""
        creator.write_decision(
            format_reference(
                escaping.escape_title(target.title), get_display_id(entries[index]), path, creator.path
            )
        )
    _remove_from_board(builder, target)
    return builder.build_plan() + intent_changes
