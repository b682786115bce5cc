"""The heading format: each term is a heading, followed by its body."""

import re

from docurator.store.markdown.document import Block
from docurator.store.sources.glossary import Layout
from docurator.store.sources.glossary.formats import TermCandidate, find_content_end, is_separator

NUMBER_PREFIX = re.compile(r"(?:\d+(?:\.\d+)*[.)、] ?|\d+(?:\.\d+)+ )(?=\D)")
_HTML_HEADING = re.compile(r"(?i)<h([1-6])\b[^<>]*>(.+)</h\1>\s*")


def convert_html_heading(line: str) -> str:
    """Convert `line` to a Markdown heading if it is an HTML heading; otherwise return it unchanged."""
    match = _HTML_HEADING.fullmatch(line)
    return f"{'#' * int(match[1])} {match[2]}" if match else line


def build_candidate(lines: list[str], heading: Block, name: str, blocks: list[Block]) -> TermCandidate:
    """Return the candidate for `heading`, whose body consists of `blocks`."""
    end = find_content_end(blocks, heading.end)
    body_line = next((block.start for block in blocks if not is_separator(block)), heading.end)
    bold_delimiter = "**" * (heading.text.startswith("**") and heading.text.endswith("**"))
    line = lines[heading.start].rstrip()
    name_prefix = f"{heading.marker} {bold_delimiter}" if heading.marker[0] == "#" else bold_delimiter
    name_suffix = (
        f"{bold_delimiter} {heading.marker}" if line.endswith(" " + heading.marker) else bold_delimiter
    )
    if _HTML_HEADING.fullmatch(line):
        name_prefix, name_suffix = (
            re.sub(r"""\s(?:id|name)=("[^"]*"|'[^']*')""", "", line[: line.index(">") + 1]),
            line[-5:],
        )
    return TermCandidate(
        name, heading.start, end, Layout("heading", name_prefix, name_suffix, body_line - heading.start)
    )
