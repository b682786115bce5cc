"""Codex: a JSON Lines file per thread, for all projects together. The first record names the directory."""

import glob
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from docurator.store.sessions.model import ProjectDirectories, SessionEvent, Transcript
from docurator.store.sessions.readers.records import (
    get_string,
    iter_records,
    list_texts,
    make_transcripts,
    parse_timestamp,
)

_MARKERS = (b'"UserMessage"', b'"CommandExecution"', b'"user_message"', b'"function_call')
_EXIT_CODE = re.compile(r'(?:Exit code:|exited with code|"exit_code":) ?(\d+)')


def get_store_path() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def _read_metadata(path: str) -> Any:
    with suppress(OSError), closing(iter_records(path)) as records:  # type: ignore[type-var]
        match next(records, None):
            case {"type": "session_meta", "payload": dict(metadata)}:
                return metadata
    return {}


def list_transcripts(directories: ProjectDirectories) -> Iterator[Transcript]:
    """The file names sort by creation time, so a thread precedes its forks."""
    pattern = os.path.join(glob.escape(get_store_path()), "*sessions", "**", "rollout-*.jsonl")
    paths = sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True)), key=os.path.basename)
    paths = [path for path in paths if _read_metadata(path).get("cwd") in directories]
    for transcript in make_transcripts("codex", paths, _read_events):
        yield transcript._replace(key=os.path.basename(transcript.key))  # Archiving moves the file.


def list_note_paths() -> list[str]:
    return [
        path for path in [os.path.join(get_store_path(), "memories", "MEMORY.md")] if os.path.isfile(path)
    ]


def _format_command(command: Any) -> str:
    match command:
        case [_, "-c" | "-lc" | "-Command", str(script)] | str(script):
            return script
        case list(words):
            return shlex.join(map(str, words))
    return ""


def _parse_call(event: SessionEvent, arguments: str) -> SessionEvent:
    with suppress(ValueError, RecursionError):
        if isinstance(values := json.loads(arguments), dict):
            return event._replace(
                command=_format_command(values.get("cmd") or values.get("command")),
                directory=os.path.join(event.directory, get_string(values, "workdir")),
            )
    return event


def _read_events(path: str) -> Iterator[SessionEvent]:
    """Read completed items, or else the messages and function calls that older versions write."""
    metadata = _read_metadata(path)
    session = get_string(metadata, "session_id") or get_string(metadata, "id") or os.path.basename(path)
    is_subagent = isinstance(metadata.get("source"), dict) or metadata.get("thread_source") == "subagent"
    commands_by_call: dict[str, SessionEvent] = {}
    last_prompt = ("", "")  # Some versions write a prompt in both formats, one after the other.
    for record in iter_records(path, _MARKERS):
        payload = record.get("payload") if isinstance(record, dict) else None
        event_id = get_string(payload, "item", "id") or get_string(payload, "call_id")
        event = SessionEvent(event_id, session, parse_timestamp(record), get_string(metadata, "cwd"))
        match payload:
            case {"type": "item_completed" as kind, "item": {"type": "UserMessage", "content": content}} | {
                "type": "user_message" as kind,
                "message": content,
            }:
                prompt = "\n".join(list_texts(content))
                is_repeated = last_prompt[1] == prompt and last_prompt[0] != kind
                last_prompt = ("", "") if is_repeated else (kind, prompt)
                if not is_subagent and not is_repeated:
                    yield event._replace(prompt=prompt)
            case {"type": "item_completed", "item": {"type": "CommandExecution"} as item}:
                directory = get_string(item, "cwd") or event.directory
                with suppress(ValueError):  # not a URI
                    directory = str(Path.from_uri(directory))
                yield event._replace(
                    directory=directory,
                    command=_format_command(item.get("command")),
                    output=get_string(item, "aggregated_output"),
                    has_succeeded=item.get("exit_code") == 0,
                )
            case {"type": "function_call", "name": "shell" | "shell_command" | "exec_command"}:
                commands_by_call[event_id] = _parse_call(event, get_string(payload, "arguments"))
            case {"type": "function_call_output", "output": output} if event_id in commands_by_call:
                text = "\n".join(list_texts(output))
                exit_code = _EXIT_CODE.search(text)
                yield commands_by_call.pop(event_id)._replace(
                    output=text, has_succeeded=bool(exit_code and exit_code[1] == "0")
                )
