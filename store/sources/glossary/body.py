"""Parse an entry's body, the text after its name, into a definition and `Label: value` fields."""

import re
from textwrap import dedent
from typing import NamedTuple

from docurator.store.sources.glossary import Layout
from docurator.store.sources.glossary.keywords import resolve_field_name

_LABEL = re.compile(
    r"(?P<bullet> {0,3}[-*+]\s+)?(?:(?P<mark>\*\*|__|[*_])(?P<marked>[^\s*_][^*_]{0,40}?)"
    r"(?:(?P=mark) ?[:：]|[:：](?P=mark))|(?P<plain>\w[\w\s/'-]{0,30})[:：](?!//))\s*"
    r"|#{2,6}\s+(?P<heading>.*)"
)
_LIST_ITEM = re.compile(r" {0,3}[-*+]\s")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


class BodyPart(NamedTuple):
    """Body lines `start` to `end`. `prefix` is the label's source; `field` is "" for an unknown label."""

    field: str
    prefix: str
    start: int
    end: int
    text: str


def extract_body_lines(entry_lines: list[str], layout: Layout) -> list[str]:
    """Return the body of `entry_lines`, without the name and the indentation."""
    lines = entry_lines[layout.body_offset :]
    continuation = [line.removeprefix(layout.indent) for line in lines[1:]] if layout.indent else lines[1:]
    return [lines[0][layout.body_column :], *continuation] if lines else []


def _find_part_starts(lines: list[str], starts_on_new_line: bool) -> list[tuple[int, str, str]]:
    """Return the (line index, field, label) that starts each part. Unlabelled text has the field "text"."""
    starts = [(0, "text", "")]
    fence = ""
    for index, line in enumerate(lines):
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
            continue
        _, current_field, prefix = starts[-1]
        match = _LABEL.match(line) if index or starts_on_new_line else None
        field = (
            resolve_field_name(match["marked"] or match["plain"] or match["heading"] or "") if match else ""
        )
        if match and field and match["plain"] and not match["bullet"] and not index:
            field = field if field == "definition" else ""
        if match and (field or match["heading"] or (match["marked"] and not match["bullet"])):
            starts.append((index, field, match[0]))
            continue
        if current_field != "text" and line[:1].strip():
            follows_blank_line = not lines[index - 1].strip()
            if _LIST_ITEM.match(prefix):
                if _LIST_ITEM.match(line) or follows_blank_line:
                    starts.append((index, "", match[0] if match else ""))
            elif (
                follows_blank_line and current_field not in ("definition", "") and lines[index - 2] != prefix
            ):
                starts.append((index, "text", ""))
        if fence_match := _FENCE.match(line):
            fence = fence_match[1]
    return starts


def parse_body_parts(lines: list[str], starts_on_new_line: bool) -> list[BodyPart]:
    """Split the body `lines` into parts.

    At most one part is the "definition": the labelled one, or else the first text without a known label.
    `starts_on_new_line` is false if the first line follows the name, in which case it cannot be a label.
    """
    starts = _find_part_starts(lines, starts_on_new_line)
    parts = []
    for (start, field, prefix), end in zip(
        starts, [*(part_start[0] for part_start in starts[1:]), len(lines)], strict=True
    ):
        while end > start and not lines[end - 1].strip():
            end -= 1
        if end > start:
            text = lines[start][len(prefix) :].rstrip()
            if end > start + 1:
                continuation = "\n".join(line.rstrip() for line in lines[start + 1 : end])
                text += "\n" + (dedent(continuation) if prefix else continuation)
            parts.append(BodyPart(field, prefix, start, end, text.strip()))
    if not any(part.field == "definition" for part in parts):
        unlabelled_indexes = [index for index, part in enumerate(parts) if part.field == "text"]
        for index in (unlabelled_indexes or [index for index, part in enumerate(parts) if not part.field])[
            :1
        ]:
            parts[index] = parts[index]._replace(field="definition")
    return parts
