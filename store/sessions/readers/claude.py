"""Claude Code: a directory per start directory, with a JSON Lines file per session and subagent."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Any

from docurator.store.sessions.model import ProjectDirectories, SessionEvent, Transcript
from docurator.store.sessions.readers.records import (
    get_string,
    iter_records,
    list_texts,
    make_transcripts,
    parse_timestamp,
)

_MAX_SLUG_LENGTH = 200  # A longer name is cut and gets a hash suffix.
_GENERATED_PREFIXES = ("<local-command-", "<bash-", "<system-reminder", "<ide_", "[Request interrupted")
_GENERATED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly")


def get_store_path() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "projects")


def _find_paths(directories: ProjectDirectories, pattern: str) -> list[str]:
    """Return the matches of each root's slug followed by `pattern`."""
    slugs = (re.sub(r"[^a-zA-Z0-9]", "-", root)[:_MAX_SLUG_LENGTH] for root in directories.roots)
    patterns = (os.path.join(glob.escape(get_store_path()), slug + pattern) for slug in slugs)
    return sorted({path for pattern in patterns for path in glob.glob(pattern, recursive=True)})


def list_transcripts(directories: ProjectDirectories) -> Iterator[Transcript]:
    """A slug is ambiguous between a subdirectory and a sibling, so each record's `cwd` decides."""
    return make_transcripts("claude", _find_paths(directories, "*/**/*.jsonl"), _read_events)


def list_note_paths(directories: ProjectDirectories) -> list[str]:
    return _find_paths(directories, "/memory")


def _read_events(path: str) -> Iterator[SessionEvent]:
    commands_by_call: dict[str, SessionEvent] = {}
    for record in iter_records(path, (b'"user"', b'"tool_use"')):
        match record:
            case {"type": "user" | "assistant" as role, "message": {"content": content}} if (
                "forkedFrom" not in record
            ):
                session = get_string(record, "sessionId") or os.path.basename(path).removesuffix(".jsonl")
                event = SessionEvent(
                    get_string(record, "uuid"), session, parse_timestamp(record), get_string(record, "cwd")
                )
                blocks = content if isinstance(content, list) else []
                yield from _iter_tool_events(event, blocks, commands_by_call)
                if role == "user" and not any(get_string(block, "type") == "tool_result" for block in blocks):
                    yield from _iter_prompt_events(event, record, list_texts(content))


def _iter_tool_events(
    event: SessionEvent, blocks: list[Any], commands_by_call: dict[str, SessionEvent]
) -> Iterator[SessionEvent]:
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": "Skill", "input": {"skill": str(name)}}:
                yield event._replace(skill=name)
            case {"type": "tool_use", "name": "Bash", "id": str(call_id), "input": {"command": str(command)}}:
                if not block["input"].get("run_in_background"):
                    commands_by_call[call_id] = event._replace(command=command)
            case {"type": "tool_result", "tool_use_id": str(call_id)} if call_id in commands_by_call:
                output = "\n".join(list_texts(block.get("content")))
                yield commands_by_call.pop(call_id)._replace(
                    output=output, has_succeeded=not block.get("is_error")
                )


def _iter_prompt_events(event: SessionEvent, record: Any, texts: list[str]) -> Iterator[SessionEvent]:
    if any(map(record.get, _GENERATED_FLAGS)) or record.get("promptSource") == "system":
        return
    text = "\n".join(text for text in texts if not text.lstrip().startswith(_GENERATED_PREFIXES))
    if text.lstrip().startswith("<command-") and (name := re.search(r"<command-name>([^<]*)<", text)):
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        yield event._replace(skill=name[1], prompt=arguments)
    elif text:
        yield event._replace(prompt=text)
