"""Add, supersede or deprecate a decision. No operation deletes one.

Fields: `title` and `why`, plus `scope` (globs, one per line) and `supersedes` to replace another decision; or
`deprecate` and `why`. A decision stored as an Intent object also accepts `origin` and `query`.
"""

from docurator.store.core.changes import Change, Fields, Plan
from docurator.store.core.entries import Decision
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import PassageIndex, extract_keywords, is_title_overlap
from docurator.store.core.text import collapse_whitespace, normalize_name
from docurator.store.sources.decisions import find_decision, list_decisions
from docurator.store.sources.decisions.slugs import make_slug
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.decisions import planner
lazy from docurator.store.sources.decisions.governed_paths import parse_scope_field

MAX_TITLE_LENGTH = 500
_TERMINAL_STATUSES = ("superseded", "deprecated", "rejected")


def _get_target_reference(fields: Fields) -> str:
    return fields.get("deprecate") or fields.get("supersedes", "")


def _find_target_decision(snapshot: ProjectSnapshot, fields: Fields) -> Decision | None:
    """Return the decision that `fields` supersedes or deprecates, or None if it names none."""
    reference = _get_target_reference(fields)
    target = find_decision(snapshot, reference) if reference else None
    if reference and not target:
        message = f"There is no decision {reference}."
        raise DocuratorError("OBJECT_NOT_FOUND", message, "See `docurator list decisions`.")
    return target


def _format_base_text(decision: Decision) -> str:
    return f"{decision.title}\nStatus: {decision.status}\n{decision.why}".strip()


def _validate_fields(fields: Fields) -> Fields:
    title = collapse_whitespace(fields.get("title", ""))
    why = fields.get("why", "").replace("\r\n", "\n").replace("\r", "\n").strip()
    if fields.get("deprecate") and fields.get("supersedes"):
        raise DocuratorError(
            "INVALID_INPUT",
            "`deprecate` and `supersedes` are mutually exclusive.",
            "Specify only one of them.",
        )
    if not fields.get("deprecate") and not any(map(str.isalnum, title)):
        raise DocuratorError(
            "INVALID_INPUT", "The decision has no title.", "Say in one line what was decided."
        )
    if len(title) > MAX_TITLE_LENGTH:
        message = f"The title is over the limit of {MAX_TITLE_LENGTH} characters."
        raise DocuratorError("INVALID_INPUT", message, "Move the remaining text to the reason.")
    if "\0" in title + why:
        raise DocuratorError(
            "INVALID_INPUT", "The title or reason contains a NUL character.", "Send plain text."
        )
    scope = "\n".join(parse_scope_field(fields["scope"])) if fields.get("scope") else ""
    if scope and fields.get("deprecate"):
        raise DocuratorError("INVALID_INPUT", "A deprecation has no `scope`.", "Omit the scope.")
    normalized_fields = fields | {"title": title, "why": why, "scope": scope}
    return {name: value for name, value in normalized_fields.items() if value}


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    fields = _validate_fields(fields)
    target = _find_target_decision(snapshot, fields)
    if target is None:
        return Change("decision", "add", fields["title"], fields)
    if target.status in _TERMINAL_STATUSES:
        fix = (
            f"Name its successor, {target.superseded_by}."
            if target.superseded_by
            else "Propose a new decision."
        )
        raise DocuratorError("STATE_CONFLICT", f"Decision {target.id} is already {target.status}.", fix)
    if fields.get("deprecate"):
        return Change(
            "decision",
            "deprecate",
            target.title,
            fields | {"deprecate": target.id},
            _format_base_text(target),
        )
    return Change(
        "decision",
        "supersede",
        fields["title"],
        fields | {"supersedes": target.id},
        _format_base_text(target),
    )


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    if change.fields.get("deprecate") and (decision := _find_target_decision(snapshot, change.fields)):
        return decision.path
    return next(
        iter(snapshot.list_paths("record", "decision_log")), f"{planner.get_default_directory(snapshot)}/"
    )


def get_comparable_text(change: Change) -> list[str]:
    return [change.fields.get("title", "")]


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    """Return an empty index: `list_warnings` reports active decisions at a lower similarity."""
    return PassageIndex()


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    target = _find_target_decision(snapshot, change.fields)
    return (
        (change.base, _format_base_text(target))
        if target and _format_base_text(target) != change.base
        else None
    )


def _find_similar_decisions(snapshot: ProjectSnapshot, title: str) -> list[Decision]:
    """Return the active decisions whose titles are similar to `title`, most similar first."""
    keywords, title_slug = extract_keywords(title), make_slug(title)
    active_decisions = snapshot.memoize(
        "active decisions",
        lambda: [(normalize_name(d.title), d) for d in list_decisions(snapshot) if d.status == "active"],
    )
    scored_decisions = []
    for other_title, decision in active_decisions:
        if sum(word in other_title for word in keywords) >= min(len(keywords), 2):
            other_keywords = extract_keywords(other_title)
            shared_count = len(keywords & other_keywords)
            if is_title_overlap(keywords, other_keywords) or make_slug(other_title) == title_slug:
                scored_decisions.append((shared_count / (len(keywords | other_keywords) or 1), decision))
    return [decision for _, decision in sorted(scored_decisions, key=lambda pair: -pair[0])]


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    """Warn about similar decisions and about superseding an active one.

    The second warning keeps a reversal from passing unnoticed in a bulk approval.
    """
    target = _find_target_decision(snapshot, change.fields)
    if change.fields.get("deprecate"):
        return []
    warnings = [f'It reverses {target.id}, "{target.title}".'] if target and target.status == "active" else []
    return warnings + [
        f'It overlaps the active decision {other.id}, "{other.title}". To replace that one, supersede it.'
        for other in [other for other in _find_similar_decisions(snapshot, change.title) if other != target][
            :2
        ]
    ]


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    fields = _validate_fields(change.fields)
    target = _find_target_decision(snapshot, fields)
    if target and fields.get("deprecate"):
        return planner.plan_deprecation(snapshot, target, fields)
    return planner.plan_addition(snapshot, fields, target)
