"""Plan changes to decisions that are stored as Intent objects."""

from functools import lru_cache

from docurator.store.core.changes import Fields, Plan
from docurator.store.core.credentials import mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.sources import intents
from docurator.store.sources.intents.objects import IntentObject
from docurator.store.sources.intents.plan_builder import IntentPlanBuilder, get_timestamp
from docurator.store.sources.snapshot import ProjectSnapshot


@lru_cache(maxsize=1000)
def _get_creation_timestamp(title: str, day: str) -> str:
    """Return one timestamp per `title` and `day`, so that the previewed diff equals the written diff."""
    return get_timestamp()


def _deprecate_decision(builder: IntentPlanBuilder, decision_id: str, reason: str) -> IntentObject:
    record = builder.load_object("decision", decision_id)
    if record.get("status") != "active":
        message = (
            f"Decision {decision_id} is {record.get('status')}, and only an active one can be "
            "deprecated or superseded."
        )
        raise DocuratorError("STATE_CONFLICT", message, "See `docurator inspect`.")
    record["status"] = "deprecated"
    if reason:
        record["reason"] = mask_credentials(reason)
    return record


def plan_decision(snapshot: ProjectSnapshot, fields: Fields) -> Plan:
    """Return the plan that adds or deprecates a decision.

    A new decision uses the fields `title`, `why`, `origin`, `query` and optionally `supersedes`. The field
    `deprecate` names a decision to deprecate, with `why` as the reason. Intent has no superseded status, so a
    superseded decision is stored as deprecated.
    """
    builder = IntentPlanBuilder(snapshot)
    if fields.get("deprecate"):
        _deprecate_decision(builder, fields["deprecate"], fields.get("why", ""))
        return builder.build_plan()
    title = fields.get("title", "")
    decision = builder.add_object(
        "decision", {**fields, "what": title}, _get_creation_timestamp(title, get_timestamp()[:10])
    )
    decision["intent_ids"] = []
    for intent in intents.list_intents(snapshot):
        if intent.status == "active":
            builder.link_decision(intent.id, decision["id"])
    if superseded_id := fields.get("supersedes"):
        decision["supersedes"] = [superseded_id]
        _deprecate_decision(builder, superseded_id, f"Superseded by {decision['id']}.")["superseded_by"] = (
            decision["id"]
        )
    return builder.build_plan()


def plan_supersession(snapshot: ProjectSnapshot, decision_id: str, successor_id: str) -> Plan:
    """Return the plan that supersedes the Intent decision `decision_id` with a Markdown decision."""
    builder = IntentPlanBuilder(snapshot)
    _deprecate_decision(builder, decision_id, f"Superseded by {successor_id}.")["superseded_by"] = (
        successor_id
    )
    return builder.build_plan()
