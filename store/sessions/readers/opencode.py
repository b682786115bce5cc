"""opencode: one SQLite file for all projects."""

import json
import os
from collections.abc import Iterator
from functools import partial

from docurator.store.sessions.model import ProjectDirectories, SessionEvent, Transcript
from docurator.store.sessions.readers.records import get_string
from docurator.store.storage import opencode_database


def get_store_path() -> str:
    data_directory = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.join(data_directory, "opencode", "opencode.db")


def list_transcripts(directories: ProjectDirectories) -> Iterator[Transcript]:
    path = get_store_path()
    for session in opencode_database.list_sessions(path) if os.path.isfile(path) else ():
        if session.directory in directories:
            version = opencode_database.get_session_version(path, session.id)
            yield Transcript("opencode", session.id, version, partial(_read_events, path, session))


def _read_events(path: str, session: opencode_database.Session) -> Iterator[SessionEvent]:
    for message_id, part_id, milliseconds, role, data in opencode_database.iter_parts(path, session.id):
        timestamp = milliseconds / 1000 if isinstance(milliseconds, int) else 0.0
        event = SessionEvent(part_id, session.id, timestamp, session.directory)
        try:
            part = json.loads(data)
        except ValueError, TypeError, RecursionError:
            continue
        match part:
            case {"type": "text", "text": str(text)} if role == "user":
                if not session.parent_id and not part.get("synthetic"):
                    # A fork copies messages under new ids, but keeps their creation times.
                    yield event._replace(id=str(milliseconds or message_id), prompt=text)
            case {"tool": "skill", "state": {"status": "completed", "input": {"name": str(name)}}}:
                yield event._replace(id=f"{milliseconds}{get_string(part, 'callID') or part_id}", skill=name)
            case {"tool": "bash", "state": {"input": {"command": str(command)}, "metadata": {"exit": code}}}:
                yield event._replace(
                    directory=os.path.join(event.directory, get_string(part, "state", "input", "workdir")),
                    command=command,
                    output=get_string(part, "state", "output"),
                    has_succeeded=code == 0,
                )
