"""Translate the hosts' edit tool calls into per-file text transformations."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from docurator.store.agents.hosts import HookEvent, get_first_string
lazy from docurator.store.agents import patch

_WRITE_TOOLS, _REPLACE_TOOLS = ("Write", "write_file"), ("Edit", "MultiEdit", "replace")


class FileEdit(NamedTuple):
    """An edit of one file.

    `apply` maps the current text to the new text or raises `ValueError`. `None` represents a missing file.
    """

    file_path: str
    apply: Callable[[str | None], str | None]


def parse_edits(event: HookEvent) -> list[FileEdit]:
    """Return the edits of a tool call, or [] if it is unsupported or does more than edit local files."""
    tool_input = event.tool_input
    if event.payload.get("tool_target_is_remote"):
        return []
    if event.tool in ("apply_patch", "Bash"):
        command = get_first_string(tool_input, "command", "input", "patch")
        return _parse_patch_edits(event, command) if "*** Begin Patch" in command else []
    file_path = os.path.join(event.directory, get_first_string(tool_input, "file_path"))
    if event.tool in _WRITE_TOOLS and isinstance(tool_input.get("content"), str):
        return [FileEdit(file_path, lambda _: _normalize_newlines(tool_input["content"]))]
    if event.tool in (*_WRITE_TOOLS, *_REPLACE_TOOLS):
        return [FileEdit(file_path, partial(_apply_replacements, tool_input.get("edits", [tool_input])))]
    return [FileEdit(file_path, lambda _: None)] if event.tool == "Delete" else []


def _parse_patch_edits(event: HookEvent, command: str) -> list[FileEdit]:
    try:
        directory, patch_text = patch.extract_shell_patch(command) if event.tool == "Bash" else ("", command)
        file_patches = patch.parse_patch(patch_text)
    except ValueError:
        return []
    directory = os.path.join(event.directory, get_first_string(event.tool_input, "workdir"), directory)
    return [
        FileEdit(os.path.join(directory, file_patch.path), partial(patch.apply_file_patch, file_patch))
        for file_patch in file_patches
    ]


def _normalize_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _apply_replacements(replacements: Any, text: str | None) -> str | None:
    if not isinstance(replacements, list) or not all(
        isinstance(replacement, dict) for replacement in replacements
    ):
        raise ValueError("`edits` is not a list of objects")
    for replacement in replacements:
        old_string, new_string = replacement.get("old_string"), replacement.get("new_string")
        if not isinstance(old_string, str) or not isinstance(new_string, str):
            raise ValueError("`old_string` or `new_string` is missing")
        old_string, new_string = _normalize_newlines(old_string), _normalize_newlines(new_string)
        if not old_string and not text:
            text = new_string
            continue
        match_count = text.count(old_string) if old_string and text else 0
        expected_count = (
            match_count if replacement.get("replace_all") or replacement.get("allow_multiple") else 1
        )
        if (
            text is None
            or not match_count
            or match_count != replacement.get("expected_replacements", expected_count)
        ):
            raise ValueError("`old_string` does not occur the expected number of times")
        text = text.replace(old_string, new_string)
    return text
