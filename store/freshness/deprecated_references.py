"""Detect uses of deprecated terms and citations of deprecated or superseded decisions."""

import re
from collections.abc import Iterator
from typing import Any

from docurator.store.core.entries import Decision, Term
from docurator.store.core.text import normalize_name, truncate_text
from docurator.store.freshness.baseline import remove_whitespace
from docurator.store.freshness.context import AnalysisContext
from docurator.store.freshness.model import Evidence
from docurator.store.project import Project
from docurator.store.workspace.file_kinds import is_in_package

_TOKEN = re.compile(r"[a-z0-9\u00df-\u052f]+|\w")
_CITATION = re.compile(r"(?:\badr|\bdecision|决策|決定)s?[ #:-]{0,3}(\d+)\b|\b([a-z]{1,5}-\d+)\b")
_PROHIBITION = re.compile(r"\b(?:never|not|don't) (?:say|use|call|write)\b|\bavoid\b|不要|别用")
_DEPRECATION_NOTICE = re.compile(
    r"\b(?:removed|deleted|dropped|retired|renamed|replace[sd]|moved|migrated|supersede[sd]|deprecated"
    r"|obsolete|gone|no longer|no more|former(?:ly)?|previously|used to|legacy|the old|instead of"
    r"|there (?:is|are) no)\b"
    r"|已删|删除|移除|废弃|弃用|不再|不存在|改名|取代|旧的|旧版"
)
_MIN_TITLE_TOKENS = 3


def _normalize_number(number: str) -> str:
    return normalize_name(number).removeprefix("adr-").lstrip("0")


class DeprecatedEntryIndex:
    """Matches whole words, longest name first, so a deprecated name inside an active one is ignored."""

    def __init__(self, project: Project) -> None:
        terms, decisions = project.list_terms(), project.list_decisions()
        inactive_decisions = [d for d in decisions if d.status in ("superseded", "deprecated")]
        deprecated_terms = [term for term in terms if term.status == "deprecated"]
        self._entries_by_tokens: dict[tuple[str, ...], Term | Decision | None] = {}
        for decision in inactive_decisions:
            if len(tokens := tuple(_TOKEN.findall(normalize_name(decision.title)))) >= _MIN_TITLE_TOKENS:
                self._entries_by_tokens[tokens] = decision
        self._entries_by_tokens |= {
            tuple(_TOKEN.findall(normalize_name(term.name))): term for term in deprecated_terms
        }
        if self._entries_by_tokens:
            active_names = [term.name for term in terms if term.status != "deprecated"]
            active_names += [decision.title for decision in decisions if decision.status == "active"]
            self._entries_by_tokens |= {
                tuple(_TOKEN.findall(normalize_name(name))): None for name in active_names
            }
        self._lengths_by_first_token: dict[str, set[int]] = {}
        for name in filter(None, self._entries_by_tokens):
            self._lengths_by_first_token.setdefault(name[0], set()).add(len(name))
        active_numbers = {_normalize_number(d.number) for d in decisions if d.status == "active"}
        self._decisions_by_number = {
            _normalize_number(d.number): d
            for d in inactive_decisions
            if d.number and _normalize_number(d.number) not in active_numbers
        }
        record_paths = set(project.list_paths("record"))
        self._decisions_by_path = {
            decision.path: decision for decision in inactive_decisions if decision.path in record_paths
        }

    def find_evidence(self, context: AnalysisContext) -> Iterator[Evidence]:
        reported_ids: set[str] = set()
        for line, entry in self._find_references(context):
            is_exempt = entry.path == context.target.path or (context.target.kind, type(entry)) == (
                "decision",
                Decision,
            )
            if (
                entry.id not in reported_ids
                and not is_exempt
                and (isinstance(entry, Decision) or is_in_package(context.target.path, entry.directory))
                and not _was_deprecated_when_verified(context, line, entry)
            ):
                reported_ids.add(entry.id)
                yield _build_deprecation_evidence(context, line, entry)

    def _find_references(self, context: AnalysisContext) -> Iterator[tuple[int, Term | Decision]]:
        for result in context.claim_results:
            claim, decision = result.claim, self._decisions_by_path.get(result.target)
            if decision and claim.path == context.target.path and not claim.is_hedged:
                yield claim.line, decision
        for line, text in context.prose if self._entries_by_tokens or self._decisions_by_number else ():
            rows = [normalize_name(row) for row in text.split("\n")]
            matches = [*self._find_names(rows, line), *self._find_citations(rows, line)]
            if (
                matches
                and not _DEPRECATION_NOTICE.search(paragraph := " ".join(rows))
                and not _PROHIBITION.search(paragraph)
            ):
                yield from matches

    def _find_names(self, rows: list[str], line: int) -> Iterator[tuple[int, Term | Decision]]:
        token_lines = [
            (token, index) for index, row in enumerate(rows, line) for token in _TOKEN.findall(row)
        ]
        tokens, next_unmatched_index = [token for token, _ in token_lines], 0
        for index, token in enumerate(tokens):
            lengths = self._lengths_by_first_token.get(token) or self._lengths_by_first_token.get(
                token.removesuffix("s")
            )
            for length in sorted(lengths, reverse=True) if lengths and index >= next_unmatched_index else ():
                name = tuple(tokens[index : index + length])
                name = name if name in self._entries_by_tokens else (*name[:-1], name[-1].removesuffix("s"))
                if name in self._entries_by_tokens:
                    next_unmatched_index = index + length
                    if entry := self._entries_by_tokens[name]:
                        yield token_lines[index][1], entry
                    break

    def _find_citations(self, rows: list[str], line: int) -> Iterator[tuple[int, Decision]]:
        for line_number, row in enumerate(rows, line):
            for match in _CITATION.finditer(row):
                if decision := self._decisions_by_number.get(_normalize_number(match[1] or match[2])):
                    yield line_number, decision


def _was_deprecated_when_verified(context: AnalysisContext, line: int, entry: Term | Decision) -> bool:
    """Return whether `entry` was already deprecated when `line` was verified."""
    if not context.baseline or not context.was_confirmed(line):
        return False
    baseline_text = context.repository.read_at_commit(context.baseline.commit, entry.path) or ""
    return remove_whitespace(context.repository.snapshot.read_entry_text(entry)) in remove_whitespace(
        baseline_text
    )


def _build_deprecation_evidence(context: AnalysisContext, line: int, entry: Term | Decision) -> Evidence:
    context.repository.dependencies.add(entry.path)
    extra_fields: dict[str, Any] = {"target": entry.path, "fingerprint": entry.id}
    if isinstance(entry, Term):
        replacement_clause = f'; the glossary says "{entry.replaced_by}"' if entry.replaced_by else ""
        message = f'It uses the deprecated term "{entry.name}"{replacement_clause}.'
        return context.build_evidence(
            line, "term", message, f"{entry.name} was deprecated", since=entry.modified, **extra_fields
        )
    name = f"decision {entry.number}" if entry.number else f'"{truncate_text(entry.title, 30)}"'
    successor = f" by {entry.superseded_by}" if entry.superseded_by else ""
    citation = f'{entry.number} "{entry.title}"'.strip()
    message = f"It cites decision {citation}, which was {entry.status}{successor}."
    return context.build_evidence(
        line, "decision", message, f"{name} was {entry.status}", since=entry.ended, **extra_fields
    )
