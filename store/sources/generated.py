"""Recognize a file that a tool generates, and find the source in which it must be edited."""

import posixpath
import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from docurator.store.core.errors import DocuratorError
from docurator.store.sources.snapshot import ProjectSnapshot
from docurator.store.workspace.file_kinds import GENERATOR_DIRECTORIES

_GENERATOR_DIRECTORIES = tuple(f"{name}/" for name in GENERATOR_DIRECTORIES)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_HEADER_LINE_COUNT = 8
_GENERATED = r"(?i)\b(?:auto-?)?generated\b|自动生成"
_DO_NOT_EDIT = (
    r"(?i)\b(?:do not|don't|never) (?:edit|modify)"
    r"(?: (?:this|it|directly|manually|by hand)\b|[.!:,;—*-]| -|$)"
    r"|generated (?:by ruler|from)\b|@generated\b|请勿|不要(?:手动|直接)"
)
_HEADER_NOTICE = (
    r"(?i)^\W*(?:\w+: )?(?:this (?:file|document)\b|auto|generated|code generated|do not|source:)|<!--"
)
_BLOCK_START = r"(?i)<!--.*\b(?:begin|start)\b"
_PATH = r"[\w./-]*\w\.[A-Za-z]\w{0,7}(?![\w/])"
_SOURCE_EXTENSIONS = (".md", ".mdc", ".mdx", ".tmpl", ".j2", ".jinja", ".hbs", ".in", ".template")


class GeneratedFile(NamedTuple):
    path: str
    source: str  # "" if the source is unknown

    @property
    def warning(self) -> str:
        advice = f"Edit {self.source} instead." if self.source else "Edit its source instead."
        return f"{self.path} is generated, so its generator will overwrite this change. {advice}"


def _read_body(snapshot: ProjectSnapshot, path: str) -> list[str]:
    """Return the non-blank lines of `path` below its front matter, or [] if it cannot be read."""
    with suppress(DocuratorError):
        return [*filter(str.strip, _FRONT_MATTER.sub("", snapshot.read_text(path)).split("\n"))]
    return []


def _extract_notice(lines: list[str]) -> str:
    """Return the header that declares the whole file generated, or "". A marked block does not count."""
    header = " ".join(lines[:_HEADER_LINE_COUNT]).lower()
    if "generated" not in header and "自动生成" not in header:  # avoids compiling the patterns
        return ""
    notice_lines, in_comment = [], False
    for line in lines[:_HEADER_LINE_COUNT]:
        if re.search(_BLOCK_START, line) or line.startswith("## "):
            break
        if in_comment or re.search(_HEADER_NOTICE, line):
            notice_lines.append(line)
        in_comment = (in_comment or "<!--" in line) and "-->" not in line
    notice = " ".join(notice_lines)
    return notice if re.search(_GENERATED, notice) and re.search(_DO_NOT_EDIT, notice) else ""


def _find_named_source(snapshot: ProjectSnapshot, path: str, notice: str) -> str:
    for name in re.findall(_PATH, notice):
        for directory in ("", posixpath.dirname(path)):
            source = posixpath.normpath(posixpath.join(directory, name))
            if source != path and source.endswith(_SOURCE_EXTENSIONS) and _read_body(snapshot, source):
                return source
    return ""


def _find_copied_source(snapshot: ProjectSnapshot, lines: list[str]) -> str:
    """Return the file in a generator's directory that contributes the most of `lines`, or ""."""
    candidates, line_set = [(0, "")], set(lines)
    for source in snapshot.list_paths("rules", "skill", "command", "subagent"):
        if source.startswith(_GENERATOR_DIRECTORIES):
            source_lines = set(snapshot.memoize(("body", source), partial(_read_body, snapshot, source)))
            count = len(source_lines & line_set)
            if count > 1 and count * 4 > min(len(source_lines), len(line_set)) * 3:
                candidates.append((count, source))
    return max(candidates)[1]


def locate_source(snapshot: ProjectSnapshot, path: str, line_number: int) -> tuple[str, int]:
    """Return the file and line in which to edit line `line_number` of `path`."""
    generated = detect_generated_file(snapshot, path)
    if not generated or not generated.source:
        return path, line_number
    lines = snapshot.read_text(path).split("\n")[line_number - 1 : line_number]
    source_lines = enumerate(snapshot.read_text(generated.source).split("\n"), 1)
    return generated.source, next((number for number, line in source_lines if line and line in lines), 1)


def detect_generated_file(snapshot: ProjectSnapshot, path: str) -> GeneratedFile | None:
    """Return where `path` is generated from, or None if it is edited directly."""
    if path.startswith(_GENERATOR_DIRECTORIES):
        return None
    lines = _read_body(snapshot, path)
    notice = _extract_notice(lines)
    source = (notice and _find_named_source(snapshot, path, notice)) or _find_copied_source(snapshot, lines)
    return GeneratedFile(path, source) if notice or source else None
