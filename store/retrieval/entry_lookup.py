"""Resolve an id or a name to a single entry of any kind."""

from docurator.store.core.entries import Entry, Intent, Snap
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.sources import commands, decisions, glossary, intents, skills
from docurator.store.sources.lookup import find_unique_entry
lazy from docurator.store.review.unmerged import find_unmerged_entry


def find_entry(project: Project, reference: str) -> Entry | Intent | Snap | None:
    """Return the entry that `reference` identifies, or None.

    Terms take precedence, then skills, decisions and the other kinds. Raise `DocuratorError` if `reference`
    is ambiguous.
    """
    if reference.startswith(("intent-", "snap-")):
        objects = (
            intents.list_snaps(project) if reference.startswith("snap-") else intents.list_intents(project)
        )
        if match := next((entry for entry in objects if entry.id == reference), None):
            return match
    named_entry = (
        glossary.find_term(project, reference)
        or skills.find_skill(project, reference)
        or decisions.find_decision(project, reference)
    )
    if named_entry:
        return named_entry
    other_entries: list[Entry] = [
        *commands.list_commands(project),
        *project.list_rules(),
        *project.list_sections(),
        *project.list_plans(),
        *project.list_lessons(),
        *project.list_items(),
    ]
    return find_unique_entry(
        other_entries,
        reference,
        lambda entry: (
            normalize_name(getattr(entry, "title", getattr(entry, "name", "")))
            == normalize_name(reference)
            != ""
        ),
    )


def read_related_text(project: Project, related: RelatedEntry) -> tuple[str, int]:
    """Return the source of the entry `related` and its first line number, or its excerpt if it is gone."""
    if related.branch:
        unmerged = find_unmerged_entry(project, related.id)
        return (unmerged.text, unmerged.entry.line) if unmerged else (related.excerpt, related.line)
    entry = find_entry(project, related.id)
    if entry is None or isinstance(entry, Intent | Snap):
        return related.excerpt, related.line
    return project.read_entry_text(entry), entry.line
