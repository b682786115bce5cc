"""Recognize the text that `init` writes, so that a review need not show it."""

import re
from functools import cache

from docurator.store.agents.setup.documents import read_template
from docurator.store.agents.setup.instruction_block import is_generated_line
from docurator.store.core.merge import compute_hunks
from docurator.store.sources.glossary.page import SYNC_COMMENT
from docurator.store.sources.glossary.plan_builder import EMPTY_GLOSSARY_TITLES

_TEMPLATE_NAMES = ("board", "board.zh", "protocol", "protocol.zh", "skill")


@cache
def _load_templates() -> frozenset[str]:
    glossaries = (f"# {title}\n\n{SYNC_COMMENT}" for title in EMPTY_GLOSSARY_TITLES)
    return frozenset(text.strip() for text in (*map(read_template, _TEMPLATE_NAMES), *glossaries))


def is_generated_file(text: str) -> bool:
    """Return whether `text` is a whole file exactly as `init` creates it."""
    return text.strip() in _load_templates()


def adds_only_instruction_block(before: str, after: str, protocol_paths: list[str]) -> bool:
    """Return whether `after` is `before` plus lines of `init`'s block for one of `protocol_paths`."""
    hunks = compute_hunks(*(re.findall(r".*\S.*", text) for text in (before, after)))
    return bool(hunks) and all(
        hunk.start == hunk.end and all(is_generated_line(line, protocol_paths) for line in hunk.lines)
        for hunk in hunks
    )
