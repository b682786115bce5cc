"""List decisions from records, single-file logs, the board and Intent objects."""

import re

from docurator.store.core.text import normalize_name
from docurator.store.sources import intents
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.location import SETTINGS_FILE
lazy from docurator.store.core.entries import Decision, Diagnostic
lazy from docurator.store.sources.decisions import cross_references
lazy from docurator.store.sources.decisions.slugs import make_slug
lazy from docurator.store.sources.lookup import find_unique_entry

_MAX_WATCHED_FILES = 200


def list_source_paths(snapshot: ProjectSnapshot) -> list[str]:
    """Return the paths of all files that `list_decisions` depends on."""
    return snapshot.list_paths("record", "decision_log", "board") + intents.list_decision_paths(snapshot)


def list_watched_paths(snapshot: ProjectSnapshot) -> list[str]:
    """Return the part of `list_source_paths`, with directories, that a hook checks to rule out a match.

    Adding, removing or replacing any record changes its directory. Only an in-place edit of an older record
    goes unnoticed, so the result never justifies serving text.
    """
    source_paths = list_source_paths(snapshot)
    directories = {*snapshot.list_paths("folder"), *(path.rpartition("/")[0] for path in source_paths)}
    log_paths = snapshot.list_paths("decision_log", "board")
    return [SETTINGS_FILE, *sorted(directories), *log_paths, *source_paths[-_MAX_WATCHED_FILES:]]


def list_decisions(snapshot: ProjectSnapshot) -> list[Decision]:
    def compute_decisions() -> list[Decision]:
        return [
            decision._replace(directory=snapshot.get_package(decision.path))
            for decision in cross_references.collect_decisions(snapshot)
        ]

    return snapshot.memoize(
        "all decisions",
        lambda: snapshot.cache_entries("decisions", Decision, list_source_paths(snapshot), compute_decisions),
    )


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    def compute_diagnostics() -> list[Diagnostic]:
        return cross_references.list_diagnostics(snapshot)

    return snapshot.cache_entries(
        "decision problems", Diagnostic, snapshot.list_paths("record", "decision_log"), compute_diagnostics
    )


def find_decision(snapshot: ProjectSnapshot, reference: str) -> Decision | None:
    """Return the decision that `reference` identifies, or None.

    `reference` is an id, a number (`1`, `0001`, `ADR-1`, `CI-1`), a title or a path. Raise `DocuratorError`
    if it matches several decisions.
    """
    normalized_reference, decisions = normalize_name(reference), list_decisions(snapshot)
    number_match = re.fullmatch(
        r"(?:(?:adr|decision)[-\s#]*|#|([a-z-]{1,20}))?(\d+(?:\.\d+)*)", normalized_reference
    )

    def matches_number(decision: Decision) -> bool:
        return bool(
            number_match
            and decision.number
            and decision.number.lstrip("0") == number_match[2].lstrip("0")
            and (decision.series or decision.id).lower().startswith((number_match[1] or "").rstrip("-"))
        )

    def matches_series(decision: Decision) -> bool:
        series = re.match("[a-z]*", normalized_reference)
        return bool(series and series[0] == (decision.series.lower() or "adr")) and matches_number(decision)

    reference_slug = make_slug(normalized_reference)

    def matches_name(decision: Decision) -> bool:
        return (
            reference == decision.path
            or normalized_reference == normalize_name(decision.title)
            or reference_slug == decision.id.partition("@")[0]
        )

    return (
        find_unique_entry(decisions, reference, matches_series)
        or find_unique_entry(decisions, reference, matches_number)
        or find_unique_entry(decisions, reference, matches_name)
    )
