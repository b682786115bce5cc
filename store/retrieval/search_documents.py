"""Convert every entry kind to `SearchDocument`, and list the files that each kind depends on."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from docurator.store.core.entries import Term
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources import decisions, intents
from docurator.store.storage.cache import UNSTABLE
lazy from docurator.store.review.unmerged.model import UnmergedEntry
lazy from docurator.store.sources import commands


class SearchDocument(NamedTuple):
    """One entry to index. Its body is `text` or, if that is empty, lines `line` to `end` of `path`."""

    kind: str
    id: str
    title: str
    status: str
    path: str
    line: int = 1
    end: int | None = None
    names: str = ""  # Additional words with the same weight as `title`.
    text: str = ""


class SearchSource(NamedTuple):
    list_paths: Callable[[Project], list[str]]
    list_documents: Callable[[Project], list[SearchDocument]]


def _join_lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def _build_term_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument(
            "term",
            term.id,
            term.name,
            term.status,
            term.path,
            term.line,
            term.end,
            _join_lines(*term.aliases, *term.avoid),
        )
        for term in project.list_terms()
    ]


def _build_decision_documents(project: Project) -> list[SearchDocument]:
    documents = []
    for decision in project.list_decisions():
        text = _join_lines(decision.why or decision.title) if decision.path.endswith(".json") else ""
        documents.append(
            SearchDocument(
                "decision",
                decision.id,
                decision.title,
                decision.status,
                decision.path,
                decision.line,
                decision.end,
                _join_lines(decision.id, *decision.tags),
                text,
            )
        )
    return documents


def build_unmerged_document(unmerged: UnmergedEntry) -> SearchDocument:
    entry = unmerged.entry
    names = (*entry.aliases, *entry.avoid) if isinstance(entry, Term) else (entry.number, *entry.tags)
    location = (entry.path, entry.line, entry.end)
    return SearchDocument(
        unmerged.kind, entry.id, unmerged.title, entry.status, *location, _join_lines(*names), unmerged.text
    )


def _build_board_documents(project: Project) -> list[SearchDocument]:
    """Return one document per board item, and one per section that has no items."""
    items = project.list_items()
    sections_with_items = {item.section for item in items}
    return [
        SearchDocument("board", item.id, item.text, "", item.path, item.line, item.end)
        for item in items
        if item.role != "settled"
    ] + [
        SearchDocument(
            "board", section.id, section.title or section.path, "", section.path, section.line, section.end
        )
        for section in project.list_sections()
        if section.id not in sections_with_items
    ]


def _build_plan_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument("plan", plan.id, plan.title, plan.status, plan.path, plan.line, plan.end)
        for plan in project.list_plans()
    ]


def _build_lesson_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument(
            "lesson",
            lesson.id,
            lesson.title,
            "",
            lesson.path,
            lesson.line,
            lesson.end,
            _join_lines(*lesson.tags),
        )
        for lesson in project.list_lessons()
    ]


def _build_skill_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument("skill", skill.id, skill.name, "", skill.path, skill.line, skill.end)
        for skill in (*project.list_skills(), *commands.list_commands(project))
    ]


def _build_rule_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument("rule", rule.id, rule.title, "", rule.path, rule.line, rule.end)
        for rule in project.list_rules()
    ]


def _build_intent_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument(
            "intent", intent.id, intent.what, intent.status, intent.path, text=intent.why or intent.what
        )
        for intent in intents.list_intents(project)
    ]


def _build_snap_documents(project: Project) -> list[SearchDocument]:
    return [
        SearchDocument(
            "snap",
            snap.id,
            snap.what,
            "",
            snap.path,
            text=_join_lines(snap.why, snap.query, snap.next, snap.feedback) or snap.what,
        )
        for snap in intents.list_snaps(project)
    ]


def _build_file_documents(project: Project) -> list[SearchDocument]:
    return [SearchDocument("document", path, path, "", path) for path in project.list_paths("document")]


SOURCES = {
    "term": SearchSource(lambda project: project.list_paths("glossary"), _build_term_documents),
    "decision": SearchSource(decisions.list_source_paths, _build_decision_documents),
    "board": SearchSource(lambda project: project.list_paths("board"), _build_board_documents),
    "plan": SearchSource(lambda project: project.list_paths("plan"), _build_plan_documents),
    "lesson": SearchSource(lambda project: project.list_paths("lesson"), _build_lesson_documents),
    "skill": SearchSource(
        lambda project: project.list_paths("skill", "command", "subagent"), _build_skill_documents
    ),
    "rule": SearchSource(lambda project: project.list_paths("rules", "protocol"), _build_rule_documents),
    "intent": SearchSource(
        lambda project: intents.list_object_paths(project, "intent"), _build_intent_documents
    ),
    "snap": SearchSource(lambda project: intents.list_object_paths(project, "snap"), _build_snap_documents),
    "document": SearchSource(lambda project: project.list_paths("document"), _build_file_documents),
}


def compute_fingerprints(project: Project, documents: list[SearchDocument]) -> list[str]:
    """Return one fingerprint per document, which changes when the document or its file changes.

    A file modified too recently to have a reliable signature yields a new fingerprint on each call.
    """
    file_signatures = project.cache.get_fingerprints([document.path for document in documents])
    nonce = os.urandom(8).hex()
    return [
        (
            f"{nonce if file_signature == UNSTABLE else file_signature} "
            f"{zlib.crc32(ascii(document).encode())} {document.line}"
        )
        for document, file_signature in zip(documents, file_signatures, strict=True)
    ]


def iter_document_texts(project: Project, documents: Iterable[SearchDocument]) -> Iterator[str]:
    """Yield each document's body. It is "" if the file is unreadable, so only the title is indexed."""
    path, lines = "", [""]
    for document in documents:
        if not document.text and document.path != path:
            path = document.path
            try:
                lines = project.read_text(path).split("\n")
            except DocuratorError:
                lines = []
        yield document.text or "\n".join(lines[document.line - 1 : document.end])
