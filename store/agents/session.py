"""Track the context lines sent to an agent session, to avoid repeats. No prompt text is stored."""

import time
import zlib

from docurator.store.agents.hosts import HookEvent
from docurator.store.storage import local_files
from docurator.store.workspace.location import ProjectLocation

_NAMESPACE = "sessions"
_SECONDS_PER_DAY = 24 * 3600
_RETENTION_DAYS = 14
_HOSTS_WITHOUT_TOOL_CONTEXT = ("gemini", "cursor")
_MAX_DEFERRED_PATHS = 200


def _hash_line(line: str) -> str:
    return f"{zlib.crc32(line.encode('utf-8', 'replace')):08x}{len(line):x}"


class AgentSession:
    """The persistent state of one session. A subagent has a separate session.

    `last_verdict_time` is the time of the last verdict reported to the session.
    """

    def __init__(self, location: ProjectLocation, event: HookEvent) -> None:
        self._location = location
        self._record_name = "\0".join((event.host, event.session, event.get_string("agent_id")))
        default = {
            "told": [],
            "heard_until": time.time() - _SECONDS_PER_DAY,
            "prompts": 0,
            "turn": "",
            "skills": [],
        }
        record = local_files.read_record(location, _NAMESPACE, self._record_name, default)
        self.accepts_tool_context = event.host not in _HOSTS_WITHOUT_TOOL_CONTEXT
        self.is_new = record is default
        self._sent_hashes = set(map(str, record["told"]))
        self.last_verdict_time: float = record["heard_until"]
        self.prompt_count: int = record["prompts"]  # since the last brief
        self._turn_id = event.get_string("turn_id", "generation_id")
        self.counted_skills = (
            set(map(str, record["skills"])) if self._turn_id and self._turn_id == record["turn"] else set()
        )

    def has_sent_line(self, line: str) -> bool:
        return _hash_line(line) in self._sent_hashes

    def mark_line_sent(self, line: str) -> None:
        self._sent_hashes.add(_hash_line(line))

    def _read_deferred_paths(self) -> list[str]:
        record = local_files.read_record(
            self._location, _NAMESPACE, f"{self._record_name}\0edits", {"paths": []}
        )
        return [*map(str, record["paths"])]

    def _write_deferred_paths(self, file_paths: list[str]) -> None:
        local_files.write_record(
            self._location, _NAMESPACE, f"{self._record_name}\0edits", {"paths": file_paths}
        )

    def defer_edited_paths(self, file_paths: list[str]) -> None:
        """Store `file_paths`, whose decisions are sent with the next prompt."""
        self._write_deferred_paths(
            [*dict.fromkeys(self._read_deferred_paths() + file_paths)][:_MAX_DEFERRED_PATHS]
        )

    def pop_deferred_paths(self) -> list[str]:
        file_paths = [] if self.accepts_tool_context else self._read_deferred_paths()
        if file_paths:
            self._write_deferred_paths([])
        return file_paths

    def reset_context(self) -> None:
        """Reset the sent lines and `prompt_count` after the agent's context is cleared or compacted."""
        self._sent_hashes.clear()
        self.prompt_count = 0

    def save_state(self) -> None:
        if self.is_new:
            local_files.prune_records(
                self._location, _NAMESPACE, time.time() - _RETENTION_DAYS * _SECONDS_PER_DAY
            )
        record = {
            "told": [*self._sent_hashes],
            "heard_until": self.last_verdict_time,
            "prompts": self.prompt_count,
        }
        local_files.write_record(
            self._location,
            _NAMESPACE,
            self._record_name,
            {**record, "turn": self._turn_id, "skills": [*self.counted_skills]},
        )
