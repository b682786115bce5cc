"""Parse decisions nested under a bullet that contains only a date or a label such as "Key choices"."""

import re

from docurator.store.markdown.document import Block, Document
from docurator.store.sources.decisions import bullets
from docurator.store.sources.decisions.entry import DecisionSource, HeadingContext
from docurator.store.sources.decisions.outline import is_appendix
from docurator.store.sources.decisions.titles import Title, split_title

_LIST_LABEL_PATTERN = re.compile(
    r"(?i)((key|main|major|other|design|technical|architect\w+) ){0,2}"
    r"(decisions|choices|deviations|trade-?offs)($|[.:]| (&|and|made|taken|from|you|I|we)\b)"
)


def _parse_parent_label(item: Block) -> Title | None:
    """Return the parsed label of `item` if it consists of one line and a nested list, else None."""
    has_only_sublist = [child.kind for child in item.children] == ["paragraph", "list"]
    return split_title(item.leading_text) if has_only_sublist and "\n" not in item.leading_text else None


def _is_decision_list_label(label: Title | None) -> bool:
    if not label or label.id:
        return False
    return bool(label.date_span and not label.text) or (
        not label.has_entry_marker and bool(_LIST_LABEL_PATTERN.match(label.text))
    )


def _parse_child_entries(
    document: Document, item: Block, label: Title, context: HeadingContext
) -> list[DecisionSource]:
    if label.date_span:
        context = context._replace(date_block=item, date=label.get_span_text(label.date_span))
    child_blocks = item.children[1:]
    entry_starts = list(bullets.iter_entry_starts(document, child_blocks)) or list(
        bullets.iter_entry_starts(document, child_blocks, include_unmarked=True)
    )
    return bullets.locate_entries(document, entry_starts, item.end, context)


def locate_entries(
    document: Document, blocks: list[Block], context: HeadingContext
) -> tuple[list[DecisionSource], list[Block]]:
    """Return the nested decisions and the remaining blocks.

    Sibling appendix items, such as "Time spent", are in neither list.
    """
    entries: list[DecisionSource] = []
    remaining_blocks: list[Block] = []
    for block in blocks:
        labels = (
            [(item, _parse_parent_label(item)) for item in block.children] if block.kind == "list" else []
        )
        if not any(_is_decision_list_label(label) for _, label in labels):
            remaining_blocks.append(block)
            continue
        for item, label in labels:
            if label and _is_decision_list_label(label):
                entries += _parse_child_entries(document, item, label, context)
            elif not (label and is_appendix(label.text)):
                remaining_blocks.append(item)
    return entries, remaining_blocks
