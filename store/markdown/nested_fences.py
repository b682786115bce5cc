"""Pair code fences as their author meant them.

CommonMark closes a block at the first bare fence of its length, even if that fence belongs to a code block
inside a Markdown sample. The rest of the sample then renders as prose, and the prose after it as code.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_FENCE = re.compile(r"([ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}+(?!.*`)|~{3,})\s*(\S*)")
_MARKDOWN_LANGUAGES = ("markdown", "md", "mdx", "mdc")
_CODE_INDENT = 4


@dataclass(slots=True)
class _OpenFence:
    line_index: int
    indent: int
    marker: str
    is_markdown: bool  # by its language, or because it contains a fence with a language


def _is_opening_position(lines: Sequence[str], index: int) -> bool:
    """Return whether the bare fence at `index` follows a blank line or a colon, and precedes text."""
    previous_line = lines[index - 1].rstrip(" \t*")
    has_content = index + 1 < len(lines) and bool(lines[index + 1].strip())
    return has_content and (not previous_line or previous_line.endswith(":"))


def find_fenced_lines(lines: Sequence[str]) -> set[int]:
    """Return the 0-based indexes of the `lines` in fenced blocks, which may nest with equal markers.

    A block that is never closed is omitted.
    """
    stack: list[_OpenFence] = []
    ranges: list[range] = []
    for index, line in enumerate(lines):
        if not (("```" in line or "~~~" in line) and (match := _FENCE.match(line))):
            continue
        indent, marker, language = len(match[1]), match[2], match[3].lower()
        if stack:
            outer = stack[-1]
            if not marker.startswith(outer.marker) or indent >= outer.indent + _CODE_INDENT:
                continue
            if not language and not (outer.is_markdown and _is_opening_position(lines, index)):
                stack.pop()
                while ranges and ranges[-1].start > outer.line_index:
                    ranges.pop()
                ranges.append(range(outer.line_index, index + 1))
                continue
            outer.is_markdown = True
        stack.append(_OpenFence(index, indent, marker, language in _MARKDOWN_LANGUAGES))
    return {index for line_range in ranges for index in line_range}
