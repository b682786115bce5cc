"""Serialize entries to the JSON items of the public `--json` output."""

import time
from typing import Any

from docurator.store.project import Project
lazy from docurator.store.core.related_entry import RelatedEntry
lazy from docurator.store.core.text import normalize_name
lazy from docurator.store.freshness import build_skill_report
lazy from docurator.store.freshness.model import Freshness
lazy from docurator.store.repairs.proposals import refresh_pending_repairs
lazy from docurator.store.retrieval.proposal_context import ProposalContext
lazy from docurator.store.review import usage_counts
lazy from docurator.store.review.queue import collect_outboxes
lazy from docurator.store.review.validation import ValidatedProposal, validate_pending_proposals
lazy from docurator.store.sessions.notes import find_stale_claims, list_notes
lazy from docurator.store.sources.commands import list_commands

type JsonItem = dict[str, Any]


def serialize_proposal(validated: ValidatedProposal, related: list[RelatedEntry]) -> JsonItem:
    proposal = validated.proposal
    return {
        "id": proposal.id,
        "kind": proposal.change.kind,
        "action": proposal.change.action,
        "title": proposal.change.title,
        "origin": proposal.origin,
        "warnings": validated.warnings,
        "conflict": validated.conflict is not None,
        "related": [entry._asdict() for entry in related],
        "created_at": proposal.created_at,
        "worktree": proposal.worktree,
        "branch": proposal.branch,
        "said": proposal.wording,
        "impact": proposal.impact,
    }


def serialize_queue(project: Project) -> list[JsonItem]:
    refresh_pending_repairs(project)
    with ProposalContext(project) as context:
        items = validate_pending_proposals(project)
        return [serialize_proposal(item, context.list_related(item)) for item in items]


def _get_local_use_counts(project: Project, kind: str, names: list[str]) -> list[int]:
    collect_outboxes(project)
    usage = usage_counts.load_usage(project, kind)
    return [
        usage.get(normalize_name(name), usage_counts.Usage()).unfolded_count if usage else 0 for name in names
    ]


def serialize_terms(project: Project) -> list[JsonItem]:
    terms = project.list_terms()
    use_counts = _get_local_use_counts(project, "term", [term.name for term in terms])
    return [
        term._asdict() | {"frequency": term.frequency + use_count}
        for term, use_count in zip(terms, use_counts, strict=True)
    ]


def serialize_decisions(project: Project) -> list[JsonItem]:
    return [decision._asdict() for decision in project.list_decisions()]


def serialize_board(project: Project) -> list[JsonItem]:
    sections: dict[str, JsonItem] = {
        section.id: section._asdict() | {"items": []} for section in project.list_sections()
    }
    for item in project.list_items():
        sections[item.section]["items"].append(
            {"text": item.text, "checked": item.checked, "line": item.line}
        )
    return list(sections.values())


def _get_skill_report(project: Project) -> dict[str, Freshness]:
    return project.memoize("listed skills", lambda: build_skill_report(project))


def serialize_skills(project: Project) -> list[JsonItem]:
    skills, report = project.list_skills(), _get_skill_report(project)
    use_counts = _get_local_use_counts(project, "skill", [skill.name for skill in skills])
    return [
        {name: value for name, value in skill._asdict().items() if name != "verified"}
        | {"last_verified": skill.verified or None, "frequency": frequency}
        | {"freshness": report[skill.id].state, "reasons": list(report[skill.id].reasons)}
        for skill, frequency in zip(skills, use_counts, strict=True)
    ]


def list_skill_warnings(project: Project) -> list[str]:
    """Return warnings about evidence that was unavailable to the analysis, as in a shallow clone."""
    advisories = (
        advisory for freshness in _get_skill_report(project).values() for advisory in freshness.advisories
    )
    return list(
        dict.fromkeys(
            advisory.message for advisory in advisories if advisory.code in ("unknown", "unavailable")
        )
    )


def serialize_commands(project: Project) -> list[JsonItem]:
    keys = ("id", "name", "description", "path")
    return [
        {"kind": command.id.partition(":")[0]} | {key: getattr(command, key) for key in keys}
        for command in list_commands(project)
    ]


def serialize_rules(project: Project) -> list[JsonItem]:
    return [rule._asdict() for rule in project.list_rules()]


def serialize_notes(project: Project) -> list[JsonItem]:
    notes = list_notes(project)
    stale_claims = find_stale_claims(project, notes)
    return [
        {
            **{key: getattr(note, key) for key in ("id", "host", "title", "text", "path", "line")},
            "modified": time.strftime("%Y-%m-%d", time.localtime(note.modified_at)),
            "age_days": max(int((time.time() - note.modified_at) // 86_400), 0),
            "reasons": list(stale_claims.get(note.id, ())),
        }
        for note in notes
    ]
