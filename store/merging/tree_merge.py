"""A three-way merge of outlines. Additions combine in the file's order; other regions get a text merge."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from docurator.store.core.merge import list_changed_regions
from docurator.store.merging.outline import NAMED_KINDS, Node
from docurator.store.merging.text_merge import TextMerger, UnsupportedMergeError, Versions
from docurator.store.sources.glossary.insertion_point import MIN_SORTED_RATIO, make_sort_key

# Receives an entry's key and its texts, of which both sides differ from the base and from each other.
type EntryMerger = Callable[[str, Versions[str]], str]
type _Siblings = Versions[dict[str, Node]]


def _get_sort_key(node: Node) -> str:
    """Return the key that orders `node` alphabetically, with numbers by value except in a term."""
    if node.kind == "term":
        return make_sort_key(node.sort_key)
    return re.sub(r"\d+", lambda number: number[0].zfill(12), node.sort_key.casefold())


def _index_named_entries(root: Node) -> dict[str, Node]:
    """Return the terms and decisions whose key occurs once in the file."""
    entries = [node for node in root.walk_descendants() if node.kind in NAMED_KINDS]
    key_counts = Counter(node.key.partition("\0")[0] for node in entries)
    return {node.key: node for node in entries if key_counts[node.key] == 1}


def _remove_entries(parent: Node, keys: set[str]) -> None:
    for child, next_child in pairwise(parent.children):
        if child.key in keys and child.kind == next_child.kind and not child.children:
            next_child.gap = child.gap
    parent.children = [child for child in parent.children if child.children or child.key not in keys]
    for child in parent.children:
        _remove_entries(child, keys)


def _count_texts(root: Node, kind: str = "") -> Counter[str]:
    return Counter(node.text for node in root.walk_descendants() if kind in ("", node.kind))


def _detach_footer(roots: Versions[Node], unchanged_texts: set[str]) -> None:
    """Move the unchanged text that ends every version, such as link definitions, into the root's gap.

    It would otherwise be a child of a different new heading on each side.
    """
    while all(root.children for root in roots):
        parents = list(roots)
        for index in range(len(parents)):
            while parents[index].children[-1].children:
                parents[index] = parents[index].children[-1]
        texts = {parent.children[-1].text for parent in parents}
        if len(texts) > 1 or not texts <= unchanged_texts:
            return
        for root, parent in zip(roots, parents, strict=True):
            footer = parent.children.pop()
            root.gap = footer.gap + footer.text + root.gap


class TreeMerger:
    """`is_newest_first` is the order of a log whose dates do not show it."""

    def __init__(
        self, text_merger: TextMerger, merge_entry: EntryMerger, is_newest_first: bool = True
    ) -> None:
        self._text_merger, self._merge_entry = text_merger, merge_entry
        self._is_newest_first = is_newest_first

    def merge_outlines(self, roots: Versions[Node]) -> Node:
        """Return the merged outline. This modifies `roots`."""
        self._merge_named_entries(roots)
        base, ours, theirs = (_count_texts(root, "text") for root in roots)
        _detach_footer(roots, {text for text, count in base.items() if count == ours[text] == theirs[text]})
        root = self._merge_node(roots.base, roots.ours, roots.theirs)
        base, ours, theirs, merged = map(_count_texts, (*roots, root))
        for text, count in base.items():
            if text and merged[text] > max(ours[text] + theirs[text] - count, min(ours[text], theirs[text])):
                raise UnsupportedMergeError("a node that moved to another parent is repeated or restored")
        return root

    def _merge_named_entries(self, roots: Versions[Node]) -> None:
        """Give each entry that both sides have its merged text in every version, wherever it is located."""
        base, ours, theirs = map(_index_named_entries, roots)
        for key in [key for key in ours if key in theirs]:
            texts = Versions(base[key].text if key in base else "", ours[key].text, theirs[key].text)
            text = self._merge_entry(key, texts) if texts.has_two_changes() else texts.select_changed()
            for node in filter(None, (base.get(key), ours[key], theirs[key])):
                node.text = text
        base_keys = {node.key for node in roots.base.walk_descendants()}
        _remove_entries(roots.theirs, (ours.keys() & theirs.keys()) - base_keys)

    def _merge_node(self, base: Node | None, ours: Node, theirs: Node) -> Node:
        nodes = Versions(base or Node(ours.kind, ours.key), ours, theirs)
        text = self._text_merger.merge_texts(Versions(*(node.text for node in nodes)))
        siblings = Versions(*({child.key: child for child in node.children} for node in nodes))
        gap = Versions(*(node.gap for node in nodes)).select_changed()
        return replace(ours, text=text, gap=gap, children=self._merge_siblings(siblings))

    def _merge_siblings(self, siblings: _Siblings) -> list[Node]:
        base_keys, our_keys, their_keys = map(list, siblings)
        regions = list_changed_regions(base_keys, our_keys, their_keys, lambda end, start: False)
        merged: list[str | Node] = []
        position = 0
        for start, end, our_region, their_region in regions:
            keys = Versions(base_keys[start:end], our_region, their_region)
            region_keys = self._merge_keys(siblings, keys)
            merged += base_keys[position:start]
            merged += [self._merge_as_text(siblings, keys)] if region_keys is None else region_keys
            position = end
        merged += base_keys[position:]
        return list(self._resolve_keys(siblings, merged))

    def _resolve_keys(self, siblings: _Siblings, merged: list[str | Node]) -> Iterator[Node]:
        resolved_keys = set()
        for key in merged:
            if isinstance(key, Node):
                yield key
                continue
            base, ours, theirs = (nodes.get(key) for nodes in siblings)
            if base and (key in resolved_keys or not (ours and theirs)):
                raise UnsupportedMergeError(f"one side moved {key!r}, and the other moved or removed it")
            if key not in resolved_keys:
                resolved_keys.add(key)
                yield (
                    self._merge_node(base, ours, theirs) if ours and theirs else ours or siblings.theirs[key]
                )

    def _merge_keys(self, siblings: _Siblings, keys: Versions[list[str]]) -> list[str] | None:
        """Return the merged keys of one region, or None if the region needs a text merge."""
        for key in keys.base:
            kept_nodes = [nodes[key] for nodes in siblings[1:] if key in nodes]
            if len(kept_nodes) == 1 and kept_nodes[0].render_text() != siblings.base[key].render_text():
                return None  # one side changed what the other removed or renamed
        if not keys.has_two_changes():
            return keys.select_changed()
        base_keys, our_keys, their_keys = map(set, keys)
        if base_keys - our_keys - their_keys and our_keys - base_keys != their_keys - base_keys:
            return None  # the sides replaced one node differently
        removed_keys = base_keys - (our_keys & their_keys)
        ours, theirs = ([key for key in side if key not in removed_keys] for side in keys[1:])
        return self._combine_keys(siblings, ours, theirs)

    def _combine_keys(self, siblings: _Siblings, ours: list[str], theirs: list[str]) -> list[str] | None:
        """Combine two insertions at one position, aligned on the keys that both have."""
        shared_keys = set(ours) & set(theirs)
        anchors = [key for key in ours if key in shared_keys]
        if anchors != [key for key in theirs if key in shared_keys]:
            return None
        keys: list[str] = []
        our_iterator, their_iterator = iter([*ours, ""]), iter([*theirs, ""])
        for anchor in [*anchors, ""]:
            our_run = [siblings.ours[key] for key in iter(our_iterator.__next__, anchor)]
            their_run = [siblings.theirs[key] for key in iter(their_iterator.__next__, anchor)]
            if (nodes := self._interleave_nodes(siblings, our_run, their_run)) is None:
                return None
            keys += [*(node.key for node in nodes), anchor]
        return keys[:-1]

    def _interleave_nodes(
        self, siblings: _Siblings, ours: list[Node], theirs: list[Node]
    ) -> list[Node] | None:
        """Order two runs of new nodes. Return None if both add at one level, and not only entries."""
        nodes: list[Node] = []
        # A node must precede the headings, which would otherwise contain it.
        for level in sorted({min(node.level, 7) for node in (*ours, *theirs)}, reverse=True):
            runs = [[node for node in run if min(node.level, 7) == level] for run in (ours, theirs)]
            candidates = runs[0] + runs[1]
            if not all(runs):
                nodes += candidates
            elif not all(node.has_entries() for node in candidates):
                return None
            elif len({node.kind for node in candidates}) == 1 and (
                direction := self._detect_direction(siblings, candidates[0].kind)
            ):
                # Of two equal keys, theirs counts as the later one.
                nodes += heapq.merge(*runs[::direction], key=_get_sort_key, reverse=direction < 0)
            else:
                nodes += candidates
        return nodes

    def _detect_direction(self, siblings: _Siblings, kind: str) -> int:
        """Return 1 if the siblings of `kind` are in ascending order, -1 if descending, and 0 if unsorted."""
        comparisons = Counter(
            (first < second) - (first > second)
            for nodes in siblings[1:]
            for first, second in pairwise(_get_sort_key(node) for node in nodes.values() if node.kind == kind)
        )
        pair_count = comparisons[1] + comparisons[-1]
        if not pair_count:
            return -1 if kind == "log" and self._is_newest_first else 1
        return next((sign for sign in (1, -1) if comparisons[sign] >= MIN_SORTED_RATIO * pair_count), 0)

    def _merge_as_text(self, siblings: _Siblings, keys: Versions[list[str]]) -> Node:
        runs = [[nodes[key] for key in side] for nodes, side in zip(siblings, keys, strict=True)]
        first = next(run[0] for run in (*runs[1:], runs[0]) if run)
        texts = (
            "".join(node.gap * bool(index) + node.render_text() for index, node in enumerate(run))
            for run in runs
        )
        return replace(first, text=self._text_merger.merge_texts(Versions(*texts)), children=[])


def render_outline(root: Node, originals: Versions[Node], newline: str) -> str:
    """Return the text of the merged `root`. Two nodes are spaced as in `originals`, or like similar nodes."""
    gaps: list[dict[tuple[str, str], str]] = []
    gaps_by_kind: dict[tuple[str, str], Counter[str]] = {}
    for original in originals:
        gaps.append({})
        for previous, node in pairwise([original, *original.walk_descendants()]):
            gaps[-1][previous.key, node.key] = node.gap
            gaps_by_kind.setdefault((previous.kind, node.kind), Counter())[node.gap] += 1

    def select_gap(previous: Node, node: Node) -> str:
        base, ours, theirs = (by_pair.get((previous.key, node.key)) for by_pair in gaps)
        if node.gap in (ours, theirs):
            return theirs if theirs is not None and ours in (base, None) else ours or ""
        is_same_list = previous.kind == node.kind and min(previous.level, node.level) > 6
        if previous is root or (node.gap.strip() and previous.kind == node.kind):
            return node.gap
        if counts := gaps_by_kind.get((previous.kind, node.kind)):
            return counts.most_common(1)[0][0]
        return (
            ""
            if is_same_list and node.text.lstrip().startswith(("- ", "* ", "+ ", "|"))
            else node.gap or newline
        )

    nodes = [root, *root.walk_descendants()]
    return "".join(select_gap(previous, node) + node.text for previous, node in pairwise(nodes)) + root.gap
