"""Intent's state machine and automatic links: create intents, change their status and add snaps."""

from collections.abc import Callable
from typing import NamedTuple

from docurator.store.core.changes import Fields, Plan
from docurator.store.core.credentials import find_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.history.direct_writes import commit_with_retry, validate_text
from docurator.store.project import Project
from docurator.store.review.effects import AppendOnly, Authored, Effect
from docurator.store.sources import intents
from docurator.store.sources.intents import objects
from docurator.store.sources.intents.objects import IntentObject
from docurator.store.sources.intents.plan_builder import IntentPlanBuilder, create_directories, get_timestamp

# verb: (required status, new status, journal label)
TRANSITIONS = {
    "activate": ("suspend", "active", "Resume"),
    "suspend": ("active", "suspend", "Suspend"),
    "done": ("active", "done", "Finish"),
}
_STATUS_LABELS = {"suspend": "suspended"}


class IntentWriteResult(NamedTuple):
    """The object as stored after the write, and Intent's warnings."""

    record: IntentObject
    warnings: list[str]


def create_intent(project: Project, fields: Fields) -> IntentWriteResult:
    """Create an intent from the field `what`, and optionally `why`, `query` and `origin`."""

    def mutate_objects(builder: IntentPlanBuilder) -> IntentWriteResult:
        intent = builder.add_object("intent", fields, get_timestamp())
        intent.update(decision_ids=[], snap_ids=[])
        _link_active_decisions(project, builder, intent["id"])
        has_decisions = intent["decision_ids"] or any(
            decision.status == "active" for decision in project.list_decisions()
        )
        return IntentWriteResult(
            intent,
            _list_masking_warnings(fields) + ([] if has_decisions else ["No active decisions to attach."]),
        )

    validate_text(*fields.values())
    return _commit_mutation(project, "Create intent", mutate_objects, AppendOnly())


def apply_transition(project: Project, verb: str, intent_id: str = "") -> IntentWriteResult:
    """Apply `TRANSITIONS[verb]` to `intent_id`, which defaults to the only intent in the required status."""
    required_status, status, label = TRANSITIONS[verb]
    usage = f"intent {verb} ID"

    def mutate_objects(builder: IntentPlanBuilder) -> IntentWriteResult:
        resolved_id, warnings = _resolve_intent_id(project, intent_id, required_status, usage)
        intent = _load_intent_with_status(builder, resolved_id, required_status)
        intent["status"] = status
        if status == "active":
            _link_active_decisions(project, builder, resolved_id)
        return IntentWriteResult(intent, warnings)

    return _commit_mutation(
        project,
        f"{label} {_resolve_intent_id(project, intent_id, required_status, usage)[0]}",
        mutate_objects,
        Authored(),
    )


def create_snap(project: Project, fields: Fields, intent_id: str = "") -> IntentWriteResult:
    """Create a snap from the field `what`, and optionally `why`, `query`, `next`, `feedback` and `origin`."""

    def mutate_objects(builder: IntentPlanBuilder) -> IntentWriteResult:
        resolved_id, warnings = _resolve_intent_id(
            project, intent_id, "active", "snap create WHAT --intent ID"
        )
        _load_intent_with_status(builder, resolved_id, "active")
        snap = builder.add_object("snap", fields, get_timestamp())
        snap["intent_id"] = resolved_id
        builder.append_reference("intent", resolved_id, "snap_ids", snap["id"])
        return IntentWriteResult(snap, warnings + _list_masking_warnings(fields))

    validate_text(*fields.values())
    return _commit_mutation(project, "Create snap", mutate_objects, AppendOnly())


def add_feedback(project: Project, snap_id: str, feedback: str, origin: str) -> IntentWriteResult:
    """Record `feedback` on `snap_id` as a new snap of the same intent, because snaps are immutable."""
    _, original_snap = objects.load_object(project, "snap", snap_id)
    fields = {"what": f"Feedback on {snap_id}", "why": feedback, "feedback": feedback, "origin": origin}
    return create_snap(project, fields, objects.get_text(original_snap, "intent_id"))


def _commit_mutation(
    project: Project,
    label: str,
    mutate_objects: Callable[[IntentPlanBuilder], IntentWriteResult],
    effect: Effect,
) -> IntentWriteResult:
    attempts = []

    def make_plan() -> Plan:
        builder = IntentPlanBuilder(project)
        attempts.append(mutate_objects(builder))
        return builder.build_plan()

    commit_with_retry(project, label, make_plan, effect)
    create_directories(project)
    return attempts[-1]


def _list_masking_warnings(fields: Fields) -> list[str]:
    kinds = {match.kind for value in fields.values() for match in find_credentials(value)}
    return [f"A possible credential ({kind}) was masked." for kind in sorted(kinds)]


def _link_active_decisions(project: Project, builder: IntentPlanBuilder, intent_id: str) -> None:
    for decision in intents.list_decisions(project):
        if decision.status == "active":
            builder.link_decision(intent_id, decision.id)


def _resolve_intent_id(project: Project, intent_id: str, status: str, usage: str) -> tuple[str, list[str]]:
    if intent_id:
        return intent_id, []
    status_label = _STATUS_LABELS.get(status, status)
    candidates = [intent for intent in intents.list_intents(project) if intent.status == status]
    if len(candidates) == 1:
        return candidates[0].id, [f"Inferred intent {candidates[0].id} (only {status_label} intent)."]
    if candidates:
        raise DocuratorError(
            f"MULTIPLE_{status_label.upper()}_INTENTS",
            f"{len(candidates)} intents are {status_label}.",
            f"Specify one: `docurator {usage}`.",
            candidates=[{"id": intent.id, "what": intent.what} for intent in candidates],
        )
    diagnostic_text = "".join(
        f" {diagnostic.message}" for diagnostic in intents.list_diagnostics(project, include_snaps=False)[:1]
    )
    fix = "Start one with `docurator intent create WHAT`, or see `docurator inspect`."
    raise DocuratorError(
        f"NO_{status_label.upper()}_INTENT", f"No intent is {status_label}.{diagnostic_text}", fix
    )


def _load_intent_with_status(
    builder: IntentPlanBuilder, intent_id: str, required_status: str
) -> IntentObject:
    intent = builder.load_object("intent", intent_id)
    status = objects.get_text(intent, "status")
    if status != required_status:
        actual_label, expected_label = (
            _STATUS_LABELS.get(value, value) for value in (status, required_status)
        )
        resume_hint = f"Resume it first: `docurator intent activate {intent_id}`."
        fix = resume_hint if status == "suspend" else "See `docurator inspect`."
        raise DocuratorError(
            "STATE_CONFLICT",
            f"Intent {intent_id} is {actual_label or 'without a status'}, not {expected_label}.",
            fix,
        )
    return intent
