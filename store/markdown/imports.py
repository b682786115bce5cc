"""Find the `@path` imports and the HTML comments of an instruction file."""

import re
from typing import NamedTuple

lazy from docurator.store.markdown.document import Document

_CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n\s*\n).){1,1000}?(?<!`)(?P=ticks)(?!`)"
_CODE_SPAN_OR_COMMENT = re.compile(rf"{_CODE_SPAN}|(?P<comment><!--.*?(?:-->|\Z))", re.S)
_IMPORT = re.compile(r"(?<!\S)[*_]{0,2}@((?:[\w.~/]|\\ )(?:\\ |[^\s\\*])*)")
_POSSIBLE_IMPORT = re.compile(r"@(?<![^\s*_]@)[\w.~/\\]")  # without one, the blocks need no parse


class Import(NamedTuple):
    """A candidate import. A mention such as `@types/node` has the same syntax, so `target` may not exist."""

    line: int  # 1-based
    target: str  # relative to the importing file, without a fragment


def _get_prose(document: Document) -> str:
    """Return the text with the front matter and code blocks replaced by empty lines."""
    excluded_lines = document.find_code_lines().union(range(document.front_matter.end))
    return "\n".join("" if index in excluded_lines else line for index, line in enumerate(document.lines))


def find_imports(document: Document) -> list[Import]:
    """Return the candidate imports outside code and HTML comments, in document order."""
    if b"@" not in document.data or not _POSSIBLE_IMPORT.search(document.get_text()):
        return []
    return find_prose_imports(_get_prose(document))


def find_prose_imports(text: str) -> list[Import]:
    """Return the candidate imports in `text`, which has no code blocks, outside code spans and comments."""
    prose = _CODE_SPAN_OR_COMMENT.sub(lambda match: "`" + "\n" * match[0].count("\n"), text)
    return [
        Import(number, target)
        for number, line in enumerate(prose.split("\n"), 1)
        for match in _IMPORT.finditer(line)
        if (target := match[1].partition("#")[0].replace("\\ ", " ").rstrip(".,;:!?)。，"))
    ]


def find_comments(document: Document) -> list[str]:
    """Return the closed HTML comments outside code."""
    if b"<!--" not in document.data:
        return []
    matches = _CODE_SPAN_OR_COMMENT.finditer(_get_prose(document))
    return [match[0] for match in matches if match["comment"] and match[0].endswith("-->")]
