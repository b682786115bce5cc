"""Find the existing entries that cannot stand together with a proposed change."""

from collections.abc import Iterator

from docurator.store.core.changes import Change
from docurator.store.core.entries import Term
from docurator.store.core.related_entry import RelatedEntry
from docurator.store.core.similarity import extract_keywords, is_title_overlap
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.review.rivalry import (
    Rivalry,
    describe_opposition,
    have_common_scope,
    list_directives,
    quote_text,
)
lazy from docurator.store.core import directives
lazy from docurator.store.review.entry_directives import EntryDirectives
lazy from docurator.store.review.unmerged import list_unmerged_entries
lazy from docurator.store.sources.glossary import find_terms_by_name


def iter_opposed_entries(project: Project, change: Change, target_path: str) -> Iterator[Rivalry]:
    for directive in list_directives(change):
        existing = project.memoize("entry directives", lambda: EntryDirectives(project))
        for key in directives.list_lookup_keys(directive):
            for path, opposite in existing.iter_candidates(key):
                span = directives.find_disputed_span(directive, opposite)
                entry = span and have_common_scope(path, target_path) and existing.find_entry(path, opposite)
                if entry and entry.id != change.fields.get("supersedes"):
                    yield Rivalry(describe_opposition(span, directive, f"{path}:{entry.line}"), entry)


def iter_redefinitions(project: Project, change: Change) -> Iterator[Rivalry]:
    """Yield the term whose definition `change` replaces. A definition that only adds words is no rival."""
    definition = change.fields.get("definition")
    if change[:2] != ("term", "change") or not definition:
        return
    for term in find_terms_by_name(project, change.title):
        if term.definition in change.base and not extract_keywords(term.definition) <= extract_keywords(
            definition
        ):
            entry = RelatedEntry(
                "term", term.id, term.name, term.path, term.line, term.definition, term.status
            )
            yield Rivalry(f"{term.name} already has another definition.", entry)


def iter_unmerged_rivals(project: Project, change: Change) -> Iterator[Rivalry]:
    """Yield the terms and decisions approved in other worktrees that `change` would conflict with."""
    if change.action == "deprecate" or not project.location.has_linked_worktrees():
        return
    for unmerged in list_unmerged_entries(project):
        entry, title = unmerged.entry, unmerged.title
        if unmerged.kind != change.kind or entry.status in ("deprecated", "superseded", "rejected"):
            continue
        if isinstance(entry, Term):
            text, definition = entry.definition, change.fields.get("definition", entry.definition)
            is_rival = normalize_name(title) == normalize_name(change.title) and normalize_name(
                definition
            ) != normalize_name(text)
            warning = f"{title} has another definition on {unmerged.branch}: {quote_text(text)}"
        else:
            text, is_rival = (
                entry.why,
                is_title_overlap(extract_keywords(title), extract_keywords(change.title)),
            )
            warning = f"It overlaps a decision on {unmerged.branch}: {quote_text(title)}"
        if is_rival:
            location = (entry.path, entry.line)
            yield Rivalry(
                warning, RelatedEntry(change.kind, entry.id, title, *location, text, branch=unmerged.branch)
            )
