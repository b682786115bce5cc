"""One parser for each entry format. Each returns candidates, and `reader` selects among them."""

import re
from typing import NamedTuple

from docurator.store.core.text import normalize_nfc
from docurator.store.markdown.document import Block
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.glossary import Layout

_ANCHOR_OR_TOP_LINK = re.compile(
    r"(?:\(\S+\)=|\{[#:][^}]*\}|:::+|\[[^\]]*(?:top|↑|顶部)[^\]]*\]\(#[^)]*\))", re.I
)


class TermCandidate(NamedTuple):
    """A possible entry on the 0-based lines `start` to `end`.

    Unless `is_confident` is true, it is selected only if most entries have the same format.
    """

    name: str
    start: int
    end: int
    layout: Layout
    is_confident: bool = True


def extract_name(source: str) -> str:
    """Return the plain text of `source`, without an anchor or a trailing tag such as `` `[billing]` ``."""
    if "{" in source or "]" in source:
        source = re.sub(r"(?<=\S) `\[[^\]`]{1,20}\]`$", "", source)
        source = re.sub(r"(?<!\\)\{ ?[#:][^{}]*\}\s*$|\[[#¶🔗]?\]\([^()]*\)|(?<!\\)\[\^\w+\]", "", source)
    return normalize_nfc(extract_plain_text(source))


def is_separator(block: Block) -> bool:
    """Return whether `block` is a rule, comment, anchor or back-to-top link, which no entry includes."""
    if block.kind not in ("html", "paragraph"):
        return block.kind == "rule"
    text = block.text.strip()
    return bool(_ANCHOR_OR_TOP_LINK.fullmatch(text)) or (
        text[:1] == "<" and text[-1] == ">" and not extract_plain_text(text)
    )


def find_content_end(blocks: list[Block], start: int) -> int:
    """Return the end line of the last block that is not a separator, or `start` if there is none."""
    return next((block.end for block in reversed(blocks) if not is_separator(block)), start)
