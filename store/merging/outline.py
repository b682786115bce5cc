"""Split a Markdown file into a tree of keyed nodes whose concatenation is the file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from docurator.store.core.text import split_lines
from docurator.store.markdown.document import Document, walk_blocks

_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *")
NAMED_KINDS = ("term", "decision")
LEAF_LEVEL = 1000  # the level of a node without children; headings have 1 to 6, and list items are between


class Span(NamedTuple):
    """A node on the 0-based lines `start` to `end` (exclusive). The other fields are those of `Node`."""

    start: int
    end: int
    kind: str
    key: str
    sort_key: str = ""
    level: int = LEAF_LEVEL


@dataclass(slots=True)
class Node:
    """A part of a file. `key` identifies it among its siblings in every version.

    `kind` is "term" or "decision" for an entry with a name, "item", "row" or "log" for an entry that is
    identified by its text, "heading", or "text" for anything else. `gap` is the blank lines and rules before
    `text`. The following nodes with a greater `level` are its `children`.
    """

    kind: str
    key: str
    text: str = ""
    gap: str = ""
    sort_key: str = ""
    level: int = LEAF_LEVEL
    children: list[Node] = field(default_factory=list)

    def walk_descendants(self) -> Iterator[Node]:
        for child in self.children:
            yield child
            yield from child.walk_descendants()

    def render_text(self) -> str:
        """Return the source of this node and its descendants, without its own gap."""
        return self.text + "".join(node.gap + node.text for node in self.walk_descendants())

    def can_contain(self, node: Node) -> bool:
        """A list item contains only list items, and a term or decision only subheadings."""
        if self.level > 6:
            return self.level < node.level < LEAF_LEVEL
        return self.level < node.level and (node.level <= 6 or self.kind not in NAMED_KINDS)

    def has_entries(self) -> bool:
        return self.kind not in ("text", "heading") or any(child.has_entries() for child in self.children)


def list_heading_spans(document: Document) -> list[Span]:
    return [
        Span(block.start, block.end, "heading", f"{block.level} {block.text}", block.text, block.level)
        for block in document.blocks
        if block.level
    ]


def _list_text_spans(document: Document, is_covered: list[bool]) -> Iterator[Span]:
    """Yield each run of lines that is not covered and has no separator line."""
    rule_lines = {block.start for block in walk_blocks(document.blocks) if block.kind == "rule"}
    start = None
    for index, line in enumerate([*document.lines, ""]):
        is_text = (
            line.strip() and not is_covered[index] and not (index in rule_lines and _RULE.fullmatch(line))
        )
        if is_text and start is None:
            start = index
        elif not is_text and start is not None:
            yield Span(start, index, "text", document.get_text(start, index))
            start = None


def build_outline(document: Document, spans: Iterable[Span]) -> Node:
    """Return the root of the tree. Of overlapping `spans`, the first is used. Other lines become "text"."""
    lines = split_lines(document.data.decode())
    is_covered, selected_spans = [False] * len(lines), []
    for span in spans:
        if not any(is_covered[span.start : span.end]):
            is_covered[span.start : span.end] = [True] * (span.end - span.start)
            selected_spans.append(span)
    nodes, previous_end = [], 0
    for span in sorted([*selected_spans, *_list_text_spans(document, is_covered)]):
        text, gap = "".join(lines[span.start : span.end]), "".join(lines[previous_end : span.start])
        nodes.append(Node(span.kind, f"{span.kind} {span.key}", text, gap, span.sort_key, span.level))
        previous_end = span.end
    root = nest_nodes(nodes)
    root.gap = "".join(lines[previous_end:])  # the root's gap follows its last descendant
    return root


def nest_nodes(nodes: Iterable[Node]) -> Node:
    """Nest `nodes` by level under a new root, and number the repeated keys among siblings."""
    root = Node("heading", "", level=0)
    ancestors = [(root, Counter[str]())]
    for node in nodes:
        while not ancestors[-1][0].can_contain(node):
            ancestors.pop()
        parent, key_counts = ancestors[-1]
        key_counts[node.key] += 1
        if key_counts[node.key] > 1:
            node.key += f"\0{key_counts[node.key]}"
        parent.children.append(node)
        ancestors.append((node, Counter()))
    return root
