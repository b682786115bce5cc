"""Parse and apply Codex's `apply_patch` format. Unsupported input raises `ValueError`."""

import re
from collections.abc import Callable
from typing import NamedTuple

BEGIN_MARKER, END_MARKER = "*** Begin Patch", "*** End Patch"
_ACTION_BY_HEADER = {"*** Add File: ": "add", "*** Delete File: ": "delete", "*** Update File: ": "update"}
_MOVE_HEADER, _END_OF_FILE_MARKER = "*** Move to: ", "*** End of File"
_SHELL_PREFIX_PATTERN = (
    r"""\s*(?:cd\s+(?P<directory>'[^']*'|"[^"$`]*"|[\w./-]+)\s*&&\s*)?"""
    r"""apply_?patch\s*<<-?\s*(?P<quote>['"]?)(?P<word>\w+)(?P=quote)\s*"""
)


class FilePatch(NamedTuple):
    action: str  # add, delete, update, move
    path: str
    body: list[str]


class _Hunk(NamedTuple):
    anchor: str
    lines: list[str]  # each starts with a space, - or +


def extract_shell_patch(command: str) -> tuple[str, str]:
    """Return the directory and patch text of a shell `command` that only applies a patch."""
    prefix, _, remainder = command.partition(BEGIN_MARKER)
    body, _, suffix = remainder.rpartition(END_MARKER)
    prefix_match = re.fullmatch(_SHELL_PREFIX_PATTERN, prefix)
    if not prefix_match or suffix.strip() != prefix_match["word"]:
        raise ValueError("the command does more than apply a patch")
    return (prefix_match["directory"] or "").strip("'\""), BEGIN_MARKER + body + END_MARKER


def parse_patch(patch: str) -> list[FilePatch]:
    lines = patch.replace("\r\n", "\n").strip().split("\n")
    if lines[0].strip() != BEGIN_MARKER or lines[-1].strip() != END_MARKER:
        raise ValueError("the patch lacks its begin or end marker")
    file_patches: list[FilePatch] = []
    for line in lines[1:-1]:
        if header := next((header for header in _ACTION_BY_HEADER if line.startswith(header)), ""):
            file_patches.append(FilePatch(_ACTION_BY_HEADER[header], line.removeprefix(header).strip(), []))
        elif not file_patches or file_patches[-1].action == "delete":
            if line.strip():
                raise ValueError("a patch line is outside an Add File or Update File section")
        elif line.startswith(_MOVE_HEADER):
            file_patches[-1] = file_patches[-1]._replace(action="move")
        else:
            file_patches[-1].body.append(line)
    return file_patches


def apply_file_patch(file_patch: FilePatch, text: str | None) -> str | None:
    """Return `text` with `file_patch` applied. `None` represents a missing file."""
    if file_patch.action == "add":
        if not all(line.startswith("+") for line in file_patch.body):
            raise ValueError("a line in an Add File section does not start with +")
        return "".join(line[1:] + "\n" for line in file_patch.body)
    if text is None or file_patch.action == "move":
        raise ValueError("the file is missing, or is moved")
    return None if file_patch.action == "delete" else _apply_hunks(text, _parse_hunks(file_patch.body))


def _parse_hunks(body: list[str]) -> list[tuple[_Hunk, bool]]:
    """Return each hunk in `body` with a flag that is true if it must match at the end of the file."""
    hunks = [(_Hunk("", []), False)]
    for line in body:
        if line.rstrip() == "@@" or line.startswith("@@ "):
            hunks.append((_Hunk(line[3:], []), False))
        elif line.strip() == _END_OF_FILE_MARKER:
            hunks[-1] = (hunks[-1][0], True)
        elif line[:1] not in " -+":
            raise ValueError("a hunk line does not start with a space, - or +")
        elif not hunks[-1][1]:
            hunks[-1][0].lines.append(line or " ")
    return hunks


def _apply_hunks(text: str, hunks: list[tuple[_Hunk, bool]]) -> str:
    old_lines = text.removesuffix("\n").split("\n") if text else []
    new_lines: list[str] = []
    appended_lines: list[str] = []
    copied_until = index = 0
    for (anchor, lines), is_at_end in hunks:
        if anchor.strip():
            index = _find_lines(old_lines, [anchor], index, False) + 1
        if all(line[0] == "+" for line in lines):
            # A hunk without context lines is appended to the file.
            appended_lines += [line[1:] for line in lines]
            continue
        try:
            index = _find_lines(old_lines, [line[1:] for line in lines if line[0] != "+"], index, is_at_end)
        except ValueError:
            if lines[-1] != " " or len(lines) == 1:
                raise
            lines = lines[:-1]  # Drop the blank line that precedes the next header.
            index = _find_lines(old_lines, [line[1:] for line in lines if line[0] != "+"], index, is_at_end)
        new_lines += old_lines[copied_until:index]
        for line in lines:
            if line[0] != "-":
                new_lines.append(line[1:] if line[0] == "+" else old_lines[index])
            index += line[0] != "+"
        copied_until = index
    return "".join(line + "\n" for line in (*new_lines, *old_lines[copied_until:], *appended_lines))


def _find_lines(lines: list[str], expected_lines: list[str], start: int, is_at_end: bool) -> int:
    """Return the index of the first match of `expected_lines` at or after `start`.

    Try an exact match, then ignore trailing whitespace, then ignore leading whitespace too.
    """
    if is_at_end or not expected_lines:
        start = max(start, len(lines) - len(expected_lines))
    normalizers: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
    for normalize in normalizers:
        haystack, needle = (
            "\n".join(["", *map(normalize, part), ""]) for part in (lines[start:], expected_lines)
        )
        if (offset := haystack.find(needle)) >= 0:
            return start + haystack.count("\n", 0, offset)
    raise ValueError("the hunk does not match the file")
