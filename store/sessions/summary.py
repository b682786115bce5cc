"""Reduce a transcript to uses of the project's own names. No other text of the transcript is kept."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TypedDict

from docurator.store.agents.events import truncate_prompt
from docurator.store.agents.hosts import COMMAND, PROMPT, TOOL, HookEvent
from docurator.store.agents.skill_usage import detect_used_skills
from docurator.store.candidates.terms import list_prompt_phrases, rank_term_candidates
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
from docurator.store.retrieval.mentions import find_mentions
from docurator.store.sessions.commands import CommandMatcher, list_instruction_commands
from docurator.store.sessions.model import ProjectDirectories, SessionEvent, Transcript
from docurator.store.storage.count_table import format_session_key

_SUMMARY_FORMAT = 1
_COUNTED_CANDIDATES = 200
_MAX_TIMESTAMP = 1e10


class Summary(TypedDict):
    sessions: list[str]
    uses: list[tuple[str, str, float, str, str]]  # event digest, session, time, kind, normalized name
    outcomes: list[tuple[str, str, float, str, bool]]  # command key, session, time, directory, has succeeded
    candidates: dict[str, int]  # the number of prompts with each glossary candidate


def compute_key(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=10).hexdigest()


class Summarizer:
    """`vocabulary_digest` changes with the names that are counted, so that a new term gets its history."""

    def __init__(self, project: Project, directories: ProjectDirectories) -> None:
        self._project, self._directories = project, directories
        command_keys = sorted({command.key for command in list_instruction_commands(project)})
        self._command_matcher = CommandMatcher(command_keys)
        self.vocabulary_digest = compute_key(
            _SUMMARY_FORMAT,
            [(term.name, term.aliases, term.avoid, term.status) for term in project.list_terms()],
            [(skill.name, skill.path) for skill in project.list_skills()],
            command_keys,
            directories.roots,
        )

    @cached_property
    def _candidate_names(self) -> set[str]:
        return {candidate.name for candidate in rank_term_candidates(self._project)[:_COUNTED_CANDIDATES]}

    def summarize_transcript(self, transcript: Transcript) -> Summary:
        summary = Summary(sessions=[], uses=[], outcomes=[], candidates={})
        candidate_counts: Counter[str] = Counter()
        turn_skills: set[str] = set()  # Where use is inferred, a skill counts once in a turn.
        for index, event in enumerate(transcript.read_events()):
            directory = self._directories.get_relative_path(event.directory)
            if directory is None or not 0 < event.timestamp < _MAX_TIMESTAMP:
                continue
            session = format_session_key(event.session)
            if session not in summary["sessions"]:
                summary["sessions"].append(session)
            if event.prompt or transcript.host != "codex":
                turn_skills.clear()
            skills = set(self._detect_skills(transcript.host, event)) - turn_skills
            turn_skills |= skills
            uses = {("skill", normalize_name(name)) for name in skills}
            hook_event = HookEvent(transcript.host, "", PROMPT, "", {"prompt": event.prompt})
            if event.prompt and hook_event.is_from_user:
                prompt = truncate_prompt(event.prompt)
                mentions = find_mentions(self._project, prompt)
                uses |= {("term", normalize_name(m.term.name)) for m in mentions if not m.is_avoided}
                candidate_counts.update(list_prompt_phrases(prompt) & self._candidate_names)
            digest = compute_key(transcript.host, event.id or (transcript.key, index))
            summary["uses"] += [(digest, session, event.timestamp, *use) for use in sorted(uses)]
            summary["outcomes"] += [
                (key, session, event.timestamp, working_directory, has_succeeded)
                for key, working_directory, has_succeeded in self._command_matcher.iter_outcomes(
                    event, directory
                )
            ]
        summary["candidates"] = dict(candidate_counts)
        return summary

    def _detect_skills(self, host: str, event: SessionEvent) -> Iterable[str]:
        """Apply the hooks' own detection, so that both count alike."""
        payload: dict[str, object]
        if event.skill:
            kind, payload = COMMAND, {"command_name": event.skill}
        elif host != "codex":
            return ()
        elif event.command:
            kind, payload = TOOL, {"tool_name": "Bash", "tool_input": {"command": event.command}}
        else:
            kind, payload = PROMPT, {"prompt": truncate_prompt(event.prompt)}
        return detect_used_skills(self._project, HookEvent(host, "", kind, event.directory, payload))
