"""Stream the JSON records of a transcript file."""

import json
import os
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

from docurator.store.sessions.model import SessionEvent, Transcript

MAX_RECORD_BYTES = 32 * 1024 * 1024


def iter_records(path: str, markers: tuple[bytes, ...] = (b"",)) -> Iterator[Any]:
    """Yield each JSON line that contains one of `markers`. Skip malformed and oversized lines."""
    with open(path, "rb") as file:
        while line := file.readline(MAX_RECORD_BYTES):
            if any(marker in line for marker in markers):
                try:
                    yield json.loads(line.decode("utf-8-sig", "replace"))
                except ValueError, RecursionError:
                    continue


def get_string(value: Any, *keys: str) -> str:
    """Return the string at the nested `keys` of `value`, or ""."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def list_texts(content: Any) -> list[str]:
    """Return the text of a message's `content`, which is a string or a list of parts."""
    parts = content if isinstance(content, list) else [content]
    return [text for part in parts if (text := get_string(part) or get_string(part, "text"))]


def parse_timestamp(record: Any) -> float:
    """Return the time of `record`, or 0 if it is missing or invalid."""
    try:
        return datetime.fromisoformat(get_string(record, "timestamp")).timestamp()
    except ValueError, OverflowError, OSError:
        return 0.0


def make_transcripts(
    host: str, paths: list[str], read_events: Callable[[str], Iterator[SessionEvent]]
) -> Iterator[Transcript]:
    for path in filter(os.path.isfile, paths):
        status = os.stat(path)
        yield Transcript(host, path, f"{status.st_size}:{status.st_mtime_ns}", partial(read_events, path))
