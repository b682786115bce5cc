"""Build the context injected with a prompt: matching entries only, each once per session."""

from collections.abc import Iterator

from docurator.store.agents.session import AgentSession
from docurator.store.agents.stale_notices import StaleClaimTracker
from docurator.store.core.redaction import redact_text
from docurator.store.core.text import escape_control_characters
from docurator.store.project import Project
from docurator.store.retrieval import mentions
from docurator.store.retrieval.formatting import (
    format_decision_line,
    format_deprecated_line,
    format_term_line,
)
from docurator.store.retrieval.mentions import Mention
lazy from docurator.store.core.entries import Decision
lazy from docurator.store.retrieval import unmerged_context

_MAX_DECISIONS = 3


class PromptContextBuilder:
    """Accumulate complete lines up to `max_bytes`. A line that does not fit is left for a later prompt."""

    def __init__(self, session: AgentSession, max_bytes: int) -> None:
        self._session, self._remaining_bytes = session, max_bytes
        self._lines: list[str] = []
        self._heading = ""

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def _add_line(self, heading: str, line: str) -> bool:
        text = escape_control_characters(
            redact_text(line if heading == self._heading else f"{heading}\n{line}")
        )
        byte_count = len(text.encode()) + 1
        if byte_count > self._remaining_bytes:
            return False
        self._lines.append(text)
        self._heading, self._remaining_bytes = heading, self._remaining_bytes - byte_count
        return True

    def _add_unsent_line(self, heading: str, name: str, line: str) -> None:
        """Add `line` unless the session has received identical text.

        If an oversized `line` does not fit, add the `docurator show` command for `name` instead.
        """
        if not self._session.has_sent_line(line):
            fallback_line = f'- `docurator show "{name}"` has an entry that is too long to give here.'
            if self._add_line(heading, line) or (
                len(line.encode()) > 4_000 and self._add_line(heading, fallback_line)
            ):
                self._session.mark_line_sent(line)

    def add_verdicts(self, notifications: list[tuple[float, str]]) -> None:
        for decided_at, line in notifications:
            if line and not self._add_line("Verdicts on your proposals (docurator):", line):
                return
            self._session.last_verdict_time = decided_at

    def add_stale_claims(self, tracker: StaleClaimTracker) -> None:
        heading = (
            "Instructions that went stale in this session; if your work did that, update them (docurator):"
        )
        tracker.mark_reported([key for key, line in tracker.list_notices() if self._add_line(heading, line)])

    def add_terms(self, project: Project, term_mentions: list[Mention], unreviewed_ids: set[str]) -> None:
        for name, line in _iter_term_lines(project, term_mentions, unreviewed_ids):
            self._add_unsent_line("From this project's glossary (docurator):", name, line)

    def add_decisions(self, decisions: list[Decision], unreviewed_ids: set[str]) -> None:
        heading = "Decisions already made that bear on this (docurator):"
        for decision in decisions[:_MAX_DECISIONS]:
            self._add_unsent_line(heading, decision.id, format_decision_line(decision, unreviewed_ids))

    def add_unmerged_entries(self, project: Project, prompt: str, local_ids: set[str]) -> None:
        """Add other worktrees' entries that `prompt` mentions, and name other versions of `local_ids`."""
        for unmerged in unmerged_context.find_relevant_entries(project, prompt, local_ids):
            line = unmerged_context.format_unmerged_line(unmerged)
            self._add_unsent_line(f"Entries {unmerged_context.HEADING} (docurator):", unmerged.entry.id, line)

    def add_governing_decisions(self, path: str, decisions: list[Decision], unreviewed_ids: set[str]) -> None:
        for decision in decisions:
            line = format_decision_line(decision, unreviewed_ids)
            self._add_unsent_line(f"Decisions that govern {path} (docurator):", decision.id, line)


def _iter_term_lines(
    project: Project, term_mentions: list[Mention], unreviewed_ids: set[str]
) -> Iterator[tuple[str, str]]:
    for term, name, _, is_avoided in dict.fromkeys(mention._replace(line=0) for mention in term_mentions):
        if is_avoided:
            yield term.id, f'- "{name}" is a word to avoid here; the name in use is **{term.name}**.'
        if term.status != "deprecated":
            yield term.id, format_term_line(term, unreviewed_ids)
            continue
        successor = mentions.find_successor(project, term)
        yield term.id, format_deprecated_line(term, successor, unreviewed_ids)
        if successor:
            yield successor.id, format_term_line(successor, unreviewed_ids)
