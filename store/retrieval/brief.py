"""Build the brief: a summary of the project's memory for an agent, within a byte budget."""

import os
from functools import partial
from typing import NamedTuple

from docurator.store.claims.deadline import limit_analysis
from docurator.store.core.errors import ErrorCollector
from docurator.store.core.redaction import RedactedText
from docurator.store.core.text import escape_control_characters
from docurator.store.project import Project
from docurator.store.retrieval import brief_sections
from docurator.store.retrieval.budget import BriefSection, fit_sections
from docurator.store.retrieval.ranking import Ranking
from docurator.store.review import external_edits
from docurator.store.workspace.settings import DEFAULTS
lazy from docurator.store.retrieval import decision_relevance, mentions, search

_INTRODUCTION = (
    "From the project's files. `docurator search WORDS` finds more; `docurator propose` queues a change."
)
_EMPTY_MESSAGE = (
    "Nothing is recorded yet. `docurator propose --help` shows how to suggest a term or a decision."
)
_FULL_HEADER_MIN_BYTES = 1_500
_ANALYSIS_TIMEOUT_SECONDS = 10.0  # after it, the last cached verdicts are used


class Brief(NamedTuple):
    """The brief's `text`, omitted entry counts by kind, and a message for each unreadable source."""

    text: RedactedText
    omitted_counts: dict[str, int]
    failures: list[str]


def build_brief(project: Project, task: str = "", budget: int | None = None) -> Brief:
    """Build a brief of at most `budget` bytes, ranking entries relevant to `task` first.

    A source that fails is reported and skipped.
    """
    failures = ErrorCollector()
    if budget is None:
        budget = (failures.try_call(lambda: project.settings) or DEFAULTS)["brief_bytes"]
    unreviewed_ids = failures.try_call(partial(external_edits.list_unreviewed_ids, project)) or set()
    ranking = Ranking(failures.try_call(partial(_rank_relevant_entries, project, task)) or {}, unreviewed_ids)
    sections: list[BriefSection] = []
    with limit_analysis(project, _ANALYSIS_TIMEOUT_SECONDS):
        for build_sections in brief_sections.SECTION_BUILDERS:
            sections += failures.try_call(partial(build_sections, project, ranking)) or []
        claim_messages = failures.try_call(partial(brief_sections.list_claim_errors, project)) or []
    file_messages = failures.try_call(partial(brief_sections.list_unreadable_file_messages, project)) or []
    error_lines = [f"- {message}" for message in (*failures, *file_messages, *claim_messages)]
    sections.append(BriefSection("Not read", error_lines, str, 0.5, "Faults", "docurator check"))
    title = (
        escape_control_characters(f"# Brief: {os.path.basename(project.root)}")
        if budget >= _FULL_HEADER_MIN_BYTES
        else "# Brief"
    )
    if budget >= _FULL_HEADER_MIN_BYTES:
        title += "\n" + (_INTRODUCTION if any(section.entries for section in sections) else _EMPTY_MESSAGE)
    return Brief(*fit_sections(title, sections, budget), failures)


def _rank_relevant_entries(project: Project, task: str) -> dict[tuple[str, str], int]:
    """Return the rank, keyed by `(kind, id)`, of each entry that `task` mentions or matches."""
    if not any(map(str.isalnum, task)):
        return {}
    entry_keys = [("term", mention.term.id) for mention in mentions.find_mentions(project, task)]
    entry_keys += [
        ("decision", decision.id) for decision in decision_relevance.find_relevant_decisions(project, task)
    ]
    kinds = ("term", "decision", "lesson", "skill", "intent", "board")
    entry_keys += [
        (hit.kind, hit.id)
        for hit in search.search_entries(
            project, task, 200, kinds, include_excerpts=False, include_unmerged=True
        ).hits
    ]
    return {key: rank for rank, key in enumerate(dict.fromkeys(entry_keys))}
