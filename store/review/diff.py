"""Render a plan as removed and added lines."""

import zlib
from typing import NamedTuple

from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.merge import compute_hunks
from docurator.store.core.text import split_lines
lazy from docurator.store.sources.glossary import page


class DiffLine(NamedTuple):
    """`marker` is "file" (`text` is a path), "@" (a unified diff hunk header), " ", "-" or "+"."""

    marker: str
    text: str  # with its line ending, if it has one


def is_generated_page(change: FileChange) -> bool:
    """Return whether `change` only regenerates a glossary's page. Other HTML, as in a skill, is reviewed."""
    return change.path.endswith(".html") and not any(map(page.is_foreign, change.contents))


def _split_content(data: bytes) -> list[str]:
    """Return the lines of `data`. Binary data is one line with its size and checksum."""
    text = data.decode("utf-8", "replace")
    if "\0" in text and "\ufffd" in text:
        return [f"Binary file, {len(data):,} bytes, CRC-32 {zlib.crc32(data):08x}\n"]
    return split_lines(text)


def diff_file(change: FileChange, context_lines: int = 2) -> list[DiffLine]:
    old, new = (_split_content(data or b"") for data in change.contents)
    hunks = compute_hunks(old, new)
    lines = [DiffLine("file", change.path)]
    hunk_index = offset = 0
    while hunk_index < len(hunks):
        start = next_line = max(hunks[hunk_index].start - context_lines, 0)
        body: list[DiffLine] = []
        while hunk_index < len(hunks) and (
            not body or hunks[hunk_index].start - next_line <= 2 * context_lines
        ):
            hunk = hunks[hunk_index]
            body += [DiffLine(" ", line) for line in old[next_line : hunk.start]]
            body += [DiffLine("-", line) for line in old[hunk.start : hunk.end]]
            body += [DiffLine("+", line) for line in hunk.lines]
            next_line, hunk_index = hunk.end, hunk_index + 1
        body += [DiffLine(" ", line) for line in old[next_line : next_line + context_lines]]
        old_count, new_count = (
            sum(line.marker != excluded_marker for line in body) for excluded_marker in "+-"
        )
        header = (
            f"@@ -{start + bool(old_count)},{old_count} +{start + offset + bool(new_count)},{new_count} @@\n"
        )
        lines += [DiffLine("@", header), *body]
        offset += new_count - old_count
    return lines


def diff_plan(plan: Plan, context_lines: int = 2) -> list[DiffLine]:
    return [
        line for change in plan if change.before != change.after for line in diff_file(change, context_lines)
    ]


def extract_changed_lines(plan: Plan) -> list[DiffLine]:
    """Return what a reviewer approves: the paths and changed lines of `plan`, without line numbers.

    Generated HTML pages are excluded, because they are derived from the other files.
    """
    source_changes = [change for change in plan if not is_generated_page(change) or len(plan) == 1]
    return [line for line in diff_plan(source_changes, 0) if line.marker != "@"]


def format_patch(plan: Plan) -> str:
    """Return `plan` as a unified diff that `git apply` accepts."""
    parts = []
    for change in plan:
        old_path = "/dev/null" if change.before is None else f"a/{change.path}"
        new_path = "/dev/null" if change.after is None else f"b/{change.path}"
        parts.append(f"--- {old_path}\n+++ {new_path}\n")
        for marker, line in diff_file(change, 3)[1:]:
            ending = "" if line.endswith(("\n", "\r")) else "\n\\ No newline at end of file\n"
            parts.append(marker.strip("@") + line + ending)
    return "".join(parts)
