"""Gemini CLI: a directory per start directory, which `.project_root` names, with a file per chat."""

import glob
import os
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from docurator.store.agents.hosts import PROMPT, HookEvent
from docurator.store.sessions.model import ProjectDirectories, SessionEvent, Transcript
from docurator.store.sessions.readers.records import (
    get_string,
    iter_records,
    list_texts,
    make_transcripts,
    parse_timestamp,
)
from docurator.store.workspace.location import read_first_line


def get_store_path() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini", "tmp")


def _map_start_directories(directories: ProjectDirectories) -> dict[str, str]:
    markers = sorted(glob.glob(os.path.join(glob.escape(get_store_path()), "*", ".project_root")))
    return {
        os.path.dirname(marker): directory
        for marker in markers
        if (directory := read_first_line(marker)) in directories
    }


def list_transcripts(directories: ProjectDirectories) -> Iterator[Transcript]:
    for store, directory in _map_start_directories(directories).items():
        paths = glob.glob(os.path.join(glob.escape(store), "chats", "**", "*.jsonl"), recursive=True)
        yield from make_transcripts("gemini", sorted(paths), partial(_read_events, directory))


def list_note_paths(directories: ProjectDirectories) -> list[str]:
    paths = (os.path.join(store, "memory") for store in _map_start_directories(directories))
    return [*filter(os.path.isdir, paths)]


def _read_events(directory: str, path: str) -> Iterator[SessionEvent]:
    session, is_subagent = os.path.basename(path), False
    for record in iter_records(path):
        event = SessionEvent(get_string(record, "id"), session, parse_timestamp(record), directory)
        match record:
            case {"type": "user", "content": content} if not is_subagent:
                texts = [text for text in list_texts(content) if not text.startswith("<session_context>")]
                yield event._replace(
                    prompt=HookEvent("gemini", "", PROMPT, directory, {"prompt": "\n".join(texts)}).prompt
                )
            case {"type": "gemini", "toolCalls": list(calls)}:
                yield from _iter_call_events(event, calls)
            case {"sessionId": str(session_id)} if "type" not in record:
                session, is_subagent = session_id, record.get("kind") == "subagent"


def _iter_call_events(message: SessionEvent, calls: list[Any]) -> Iterator[SessionEvent]:
    """A call is written again whenever its message changes; the copies have the same id."""
    for call in calls:
        event = message._replace(id=get_string(call, "id") and message.id + call["id"])
        match call:
            case {"name": "activate_skill", "status": "success", "args": {"name": str(name)}}:
                yield event._replace(skill=name)
            case {"name": "run_shell_command", "args": {"command": str(command)}, "result": [result, *_]}:
                output = get_string(result, "functionResponse", "response", "output")
                yield event._replace(
                    directory=os.path.join(event.directory, get_string(call, "args", "dir_path")),
                    command=command,
                    output=output,
                    has_succeeded=call.get("status") == "success"
                    and not re.search(r"(?m)^Exit Code: [1-9]", output),
                )
