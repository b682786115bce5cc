"""The marked block in each host's instruction file that leads an agent to the brief and the protocol file."""

import re
from typing import NamedTuple

from docurator.store.markdown.front_matter import read_front_matter
from docurator.store.markdown.source import Source, Splice
from docurator.store.workspace.file_kinds import INSTRUCTION_BLOCK_MARKERS

_START_MARKER, _END_MARKER = INSTRUCTION_BLOCK_MARKERS
# Each pair is (English, Chinese).
_BRIEF_LINES = (
    "Unless docurator's brief is already in your context, run `docurator brief` before you start.",
    "如果上下文中还没有 docurator 的简报，请在开始前运行 `docurator brief`。",
)
_PROTOCOL_LINES = (
    "Read {} first: it says how memory is kept here.",
    "请先阅读 {}：它说明如何维护本项目的记忆。",
)
CLAUDE_FILE_LINES = ("Also follow the rules in `CLAUDE.md`.", "同时遵守 `CLAUDE.md` 中的规则。")
_FORMER_BRIEF_LINE = (
    "`docurator brief` prints where work stands, what is settled and what the project's words mean."
)
_GENERATED_LINE_PATTERN = "|".join(
    ".+".join(map(re.escape, line.split("{}")))
    for line in (*_BRIEF_LINES, *_PROTOCOL_LINES, _FORMER_BRIEF_LINE)
)


class BlockContent(NamedTuple):
    """Paths are relative to the file that has the block. The host loads `imports` automatically."""

    protocol_path: str
    is_chinese: bool
    imports: tuple[str, ...] = ()
    refers_to_claude_file: bool = False


def _format_link(path: str) -> str:
    return f"[{path}]({path.replace(' ', '%20')})"


def is_generated_line(line: str, protocol_paths: list[str]) -> bool:
    """Return whether a block in the project's root has `line`, for one of `protocol_paths`."""
    return line in (*INSTRUCTION_BLOCK_MARKERS, *_BRIEF_LINES, *CLAUDE_FILE_LINES, "@AGENTS.md") or any(
        line in (f"@{path}", *(template.format(_format_link(path)) for template in _PROTOCOL_LINES))
        for path in protocol_paths
    )


def _find_block_span(source: Source) -> tuple[int, int] | None:
    lines = [line.strip() for line in source.lines]
    if _START_MARKER not in lines or _END_MARKER not in lines[lines.index(_START_MARKER) :]:
        return None
    return lines.index(_START_MARKER), lines.index(_END_MARKER, lines.index(_START_MARKER)) + 1


def _format_block(source: Source, content: BlockContent, old_lines: list[str]) -> list[str]:
    """Return the block's lines. The imports and the user's own lines among `old_lines` are kept."""
    kept_lines = [line for line in old_lines if not re.fullmatch(_GENERATED_LINE_PATTERN, line.strip())]
    words = set(source.get_text().split())
    is_chinese = _BRIEF_LINES[1] in old_lines if old_lines else content.is_chinese
    needs_reference = content.refers_to_claude_file and {*CLAUDE_FILE_LINES}.isdisjoint(old_lines)
    link = _format_link(content.protocol_path)
    return [
        _START_MARKER,
        *(
            f"@{path}"
            for path in content.imports
            if " " not in path and not {f"@{path}", f"@./{path}"} & words
        ),
        *kept_lines,
        *[CLAUDE_FILE_LINES[is_chinese]] * needs_reference,
        _PROTOCOL_LINES[is_chinese].format(link),
        _BRIEF_LINES[is_chinese],
        _END_MARKER,
    ]


def write_instruction_block(source: Source, content: BlockContent, byte_limit: int) -> bytes:
    """Return `source` with the block appended or updated. Past `byte_limit`, it follows the title instead."""
    span = _find_block_span(source)
    start, end = span or (len(source.lines), len(source.lines))
    block = _format_block(source, content, list(source.lines[start + 1 : end - 1]) if span else [])
    if block == list(source.lines[start:end]):
        data = source.data
    else:
        data = source.apply_splices(Splice(start, end, [""] * bool(start and not span) + block))
    if data.rindex(_END_MARKER.encode()) + len(_END_MARKER) <= byte_limit:
        return data
    source = Source(source.path, remove_instruction_block(source))
    index = read_front_matter(source.lines).end
    index += "".join(source.lines[index : index + 1]).startswith("# ")
    return source.apply_splices(Splice(index, index, [""] * bool(index) + block))


def remove_instruction_block(source: Source) -> bytes:
    span = _find_block_span(source)
    if span is None:
        return source.data
    start, end = span
    has_blank_line_before = start > 0 and not source.lines[start - 1].strip()
    return source.apply_splices(Splice(start - has_blank_line_before, end, []))
