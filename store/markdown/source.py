"""Split a file into lines and apply splices that preserve all other bytes."""

import re
from functools import cached_property
from typing import NamedTuple

from docurator.store.core import limits
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import split_lines

BOM = "\ufeff"
EXTERNAL_TARGET = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")  # starts a link that is not to a project file


class Splice(NamedTuple):
    """Replaces the 0-based lines `start` to `end` (exclusive) with `lines`, which have no line endings."""

    start: int
    end: int
    lines: list[str]


class Source:
    """Decoded file content. `lines` has no line endings or BOM; `apply_splices` restores both."""

    def __init__(self, path: str, data: bytes) -> None:
        try:
            text = data.decode("utf-8")
            if "\0" in text:
                raise UnicodeDecodeError("utf-8", data, data.index(0), 0, "NUL")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise DocuratorError(
                "NOT_UTF8", f"{path} is not UTF-8 text.", "Save it as UTF-8.", line=line
            ) from None
        if data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n") > limits.MARKDOWN_LINES:
            message = f"{path} is over the limit of {limits.MARKDOWN_LINES:,} lines."
            raise DocuratorError("TOO_LARGE", message, "Split it into smaller files.")
        self.path = path
        self.data = data
        self._bom = BOM if text.startswith(BOM) else ""
        self.lines = text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not self.lines[-1]:
            self.lines.pop()

    @cached_property
    def _raw_lines(self) -> list[str]:
        return split_lines(self.data.decode("utf-8-sig"))

    def get_text(self, start: int = 0, end: int | None = None) -> str:
        return "\n".join(self.lines[start:end])

    def apply_splices(self, *splices: Splice) -> bytes:
        """Return the content after the non-overlapping `splices`. New lines use the adjacent line ending."""
        raw_lines = list(self._raw_lines)
        lacks_final_newline = bool(raw_lines) and raw_lines[-1] == self.lines[-1]
        if lacks_final_newline:
            raw_lines[-1] += self._get_line_ending(len(raw_lines) - 1)
        for start, end, lines in sorted(splices, key=lambda splice: splice[:2])[::-1]:
            ending = self._get_line_ending(start)
            raw_lines[start:end] = [line + ending for line in lines]
        if lacks_final_newline and raw_lines:
            raw_lines[-1] = raw_lines[-1].rstrip("\r\n")
        return (self._bom + "".join(raw_lines)).encode("utf-8")

    def _get_line_ending(self, line_index: int) -> str:
        line_index = min(line_index, len(self._raw_lines) - 1)
        endings = (
            self._raw_lines[index][len(self.lines[index]) :]
            for index in (line_index, line_index - 1)
            if index >= 0
        )
        return next((ending for ending in endings if ending), "\n")


def find_conflict_line(lines: list[str]) -> int:
    """Return the 1-based line of the first complete set of merge conflict markers, or 0.

    Markers that span an entire fenced block are an example and are ignored.
    """
    start_line, has_divider = 0, False
    for line_number, line in enumerate(lines, 1):
        if line.startswith("<<<<<<< "):
            start_line, has_divider = line_number, False
        elif start_line and line.rstrip() == "=======":
            has_divider = True
        elif start_line and has_divider and line.startswith(">>>>>>> "):
            adjacent_lines = (
                lines[max(start_line - 2, 0) : start_line - 1] + lines[line_number : line_number + 1]
            )
            if sum(adjacent_line.startswith(("```", "~~~")) for adjacent_line in adjacent_lines) < 2:
                return start_line
            start_line = 0
    return 0


LINE_MARKER_PATTERN = re.compile(r"(?:[ \t]*(?:>|[-*+](?=\s|$)|\d{1,9}[.)](?=\s)))*[ \t]*")


def find_text_column(line: str) -> int:
    """Return the column after the blockquote and list markers of `line`."""
    marker = LINE_MARKER_PATTERN.match(line)
    return marker.end() if marker else 0
