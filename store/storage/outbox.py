"""A message queue with one JSON file per message, in the worktree so that sandboxed agents can write."""

import errno
import json
import os
import time
from contextlib import suppress
from typing import Any, NamedTuple

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.storage.local_files import write_internal_file
from docurator.store.workspace.location import ProjectLocation, locate_project

FORMAT_VERSION = 1
_DENIED_ERRORS = (errno.EROFS, errno.EACCES, errno.EPERM)
_MAX_MESSAGE_BYTES = limits.PROPOSAL_BYTES * 12  # the new text, the replaced text and JSON escapes


class Message(NamedTuple):
    """`topic` is "proposal" or "use". For an unreadable file it is "", and `error` gives the cause."""

    id: str
    path: str
    topic: str
    body: dict[str, Any]
    error: str = ""
    is_rooted: bool = True  # false if the sender, as release 0.1.0 could, took a subdirectory for the root


def get_directory(location: ProjectLocation) -> str:
    return os.path.join(location.local_dir, "outbox")


def write_message(location: ProjectLocation, message_id: str, topic: str, body: dict[str, Any]) -> None:
    message = {"format": FORMAT_VERSION, "topic": topic, "body": body, "rooted": True}
    path = os.path.join(get_directory(location), message_id + ".json")
    write_internal_file(location, path, json.dumps(message, ensure_ascii=False).encode())


def remove_empty_outbox(location: ProjectLocation) -> None:
    """Remove the outbox if it is empty, and then its parent if that has only its `.gitignore`."""
    with suppress(OSError):
        os.rmdir(get_directory(location))
        if os.listdir(location.local_dir) == [".gitignore"]:
            os.remove(os.path.join(location.local_dir, ".gitignore"))
            os.rmdir(location.local_dir)


def send_message(location: ProjectLocation, topic: str, body: dict[str, Any]) -> str:
    """Write a message and return its id. Ids sort by time, so messages are collected in order.

    A sandbox that starts in a subdirectory can write only there, so the working directory is the fallback.
    """
    message_id = f"{time.time_ns():x}-{os.urandom(4).hex()}"
    try:
        write_message(location, message_id, topic, body)
    except OSError as error:
        with suppress(OSError):
            if error.errno in _DENIED_ERRORS and locate_project(os.getcwd()) == location:
                write_message(location._replace(root=os.getcwd()), message_id, topic, body)
                return message_id
        fix = "In a sandbox, start in the project's root or use docurator's MCP tools."
        raise DocuratorError(
            "OUTBOX_UNWRITABLE", f"{get_directory(location)} cannot be written: {error.strerror}.", fix
        ) from None
    return message_id


def list_messages(location: ProjectLocation) -> list[Message]:
    try:
        entries = [
            entry
            for entry in os.scandir(get_directory(location))
            if entry.name.endswith(".json") and entry.is_file(follow_symlinks=False)
        ]
    except OSError:
        return []
    if os.path.realpath(get_directory(location)) != get_directory(location):
        return []
    messages = (_read_message(entry.name.removesuffix(".json"), entry.path) for entry in entries)
    return sorted((message for message in messages if message), key=lambda message: message.id)


def _read_message(message_id: str, path: str) -> Message | None:
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_MESSAGE_BYTES + 1)
        if len(data) > _MAX_MESSAGE_BYTES:
            raise ValueError("it exceeds the proposal size limit")
        message = json.loads(data)
        if not isinstance(message, dict) or not isinstance(message.get("body"), dict):
            raise ValueError("it is not a JSON object with a `body` object")
        if message.get("format") != FORMAT_VERSION:
            raise ValueError(
                f"its format is {message.get('format')}, and this docurator reads {FORMAT_VERSION}"
            )
    except FileNotFoundError:
        return None  # another process has just collected it
    except (OSError, ValueError, RecursionError) as error:
        return Message(message_id, path, "", {}, str(error))
    return Message(
        message_id, path, str(message.get("topic")), message["body"], is_rooted="rooted" in message
    )
