"""Definition lists: a name line followed by `: text`. MyST wraps them in a `{glossary}` fence."""

import re

from docurator.store.markdown.document import Block
from docurator.store.sources.glossary import Layout
from docurator.store.sources.glossary.formats import TermCandidate, extract_name

_COLON = re.compile(r"\s*[:~]\s+")


def find_candidates(lines: list[str], definition_list: Block) -> list[TermCandidate]:
    candidates: list[TermCandidate] = []
    for block in definition_list.children:
        if block.kind == "dt":
            delimiter = next(
                (m for m in ("**", "`") if block.text.startswith(m) and block.text.endswith(m)), ""
            )
            next_lines = range(block.start + 1, min(block.start + 3, len(lines)))
            body_line, body_column = next(
                ((index, m.end()) for index in next_lines if (m := _COLON.match(lines[index]))),
                (next_lines.start, 0),
            )
            indent = " " * len(lines[body_line][:body_column].expandtabs(4))
            layout = Layout("deflist", delimiter, delimiter, body_line - block.start, body_column, indent)
            candidates.append(TermCandidate(extract_name(block.text), block.start, body_line + 1, layout))
        elif candidates:
            candidates[-1] = candidates[-1]._replace(end=max(block.end, candidates[-1].end))
    return candidates


def unwrap_glossary_directives(lines: list[str]) -> list[str]:
    """Return `lines` with `{glossary}` fences and options replaced, so that their content is parsed."""
    unwrapped_lines, fence, in_directive_header = list(lines), "", False
    for index, line in enumerate(lines):
        opening_match = re.match(r"(`{3,}|:{3,}) ?\{glossary\}", line)
        in_directive_header = bool(opening_match or (in_directive_header and re.match(r":\w+:", line)))
        if in_directive_header or (fence and line.rstrip() == fence):
            unwrapped_lines[index] = "" if in_directive_header else "___"
            fence = opening_match[1] if opening_match else fence * in_directive_header
    return unwrapped_lines
