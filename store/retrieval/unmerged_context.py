"""Describe entries from other worktrees to an agent, in the brief and in the prompt context."""

from docurator.store.core.entries import Decision, Term
from docurator.store.core.text import collapse_whitespace
from docurator.store.project import Project
from docurator.store.retrieval import decision_relevance, formatting, mentions
from docurator.store.review.unmerged import list_unmerged_entries
from docurator.store.review.unmerged.model import UnmergedEntry

HEADING = "approved in other worktrees, not merged here"
_MAX_DECISIONS = 3


def format_unmerged_line(unmerged: UnmergedEntry) -> str:
    """Return the entry with its branch. If this worktree has its own version, only name the other."""
    entry, location = unmerged.entry, f"on branch {unmerged.branch}"
    if unmerged.local_id:
        state = f"is {entry.status}" if entry.status in ("deprecated", "superseded") else "has another text"
        return (
            f"- **{collapse_whitespace(unmerged.title)}** {state} {location}; this worktree's entry applies."
        )
    if isinstance(entry, Decision):
        line = formatting.format_decision_line(entry, ())
        location = location if entry.status == "active" else f"{entry.status} {location}"
    elif entry.status == "deprecated":
        line = formatting.format_deprecated_line(entry, None, ())
    else:
        line = formatting.format_term_line(entry, ())
    return f"- [{location}] {line.removeprefix('- ')}"


def find_relevant_entries(project: Project, text: str, local_ids: set[str]) -> list[UnmergedEntry]:
    """Return the unmerged entries that `text` mentions, and the other versions of the entries `local_ids`."""
    entries = {unmerged.entry.id: unmerged for unmerged in list_unmerged_entries(project)}
    new_entries = [unmerged.entry for unmerged in entries.values() if not unmerged.local_id]
    terms = [entry for entry in new_entries if isinstance(entry, Term)]
    decisions = [entry for entry in new_entries if isinstance(entry, Decision)]
    matches: list[Term | Decision] = []
    if decisions:
        matches += decision_relevance.filter_relevant_decisions(project, text, decisions)[:_MAX_DECISIONS]
    if terms:
        matches += mentions.filter_mentioned_terms(project, text, terms)
    other_versions = [unmerged for unmerged in entries.values() if unmerged.local_id in local_ids]
    return other_versions + [entries[entry_id] for entry_id in dict.fromkeys(entry.id for entry in matches)]
