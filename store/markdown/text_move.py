"""Move lines to another file so that every link and footnote in both files resolves as before."""

import itertools
import re
from collections.abc import Callable, Iterable

from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Document
from docurator.store.markdown.references import (
    Definition,
    ReferenceIndex,
    normalize_label,
    rebase_link_target,
)

_CODE_TARGET_OR_LABEL = re.compile(
    r"(?P<code>(?<![`\\])(?P<ticks>`+)(?!`)(?:(?!\n\s*\n).){1,2000}?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<lead>\]\(\s*<?|<(?:a|img)\s[^<>]{0,200}?(?:href|src)=[\"'])"
    r"(?P<target>(?<=<)[^<>\n]+|(?<=[\"'])[^\"'\n]+|(?:[^\s()<]|\([^\s()]*\))+)"
    r"|(?<!\\)\[(?P<footnote>\^[^\s\[\]]+)\]"
    r"|(?<!\\)\[(?P<label>[^\[\]]+)\](?P<empty>\[\])?(?!\(|\[(?!\^))",
    re.S,
)


class TextMove:
    """The move of the line ranges `spans` from `source` to the end of `destination`.

    The definitions that the lines use go with them, under a new label if `destination` has theirs.
    `removed_lines` are the lines to delete from `source`: the spans, and the footnotes that only they use.
    """

    def __init__(self, source: Document, spans: list[tuple[int, int]], destination: Document) -> None:
        self._source, self._destination = ReferenceIndex(source), ReferenceIndex(destination)
        self._code_lines = source.find_code_lines()
        definitions = self._source.definitions
        moved_lines = {index for start, end in spans for index in range(start, end)}
        # A definition inside the spans is handled separately, because either file or both can need it.
        self._definition_lines = {
            index for definition in definitions.values() for index in range(definition.start, definition.end)
        }
        contained_labels = {label for label, item in definitions.items() if item.start in moved_lines}
        used_labels = self._find_used_labels(moved_lines - self._definition_lines, contained_labels)
        remaining_lines = set(range(len(source.lines))) - moved_lines - self._definition_lines
        retained_labels = self._find_used_labels(remaining_lines, definitions.keys() - used_labels)
        self._new_labels = self._choose_labels(used_labels)
        copied_labels = (used_labels - self._destination.definitions.keys()) | self._new_labels.keys()
        self._copied_definitions = [item for label, item in definitions.items() if label in copied_labels]
        self.removed_lines = moved_lines
        for label, definition in definitions.items():
            if label in retained_labels:
                self.removed_lines -= set(range(definition.start, definition.end))
            elif label.startswith("^"):
                self.removed_lines |= set(range(definition.start, definition.end))

    def render_span(self, start: int, end: int) -> list[str]:
        """Return the lines `start` to `end` of the source for the destination, without definitions."""
        indexes = (index for index in range(start, end) if index not in self._definition_lines)
        return self._rewrite_lines(indexes, self._rewrite_match)

    def render_definitions(self) -> list[str]:
        """Return the lines of the definitions to append after the spans, each after a blank line."""
        return [line for item in self._copied_definitions for line in ["", *self._render_definition(item)]]

    def verify_result(self, new_source: Document, new_destination: Document) -> None:
        """Raise UNSAFE_EDIT if a link or footnote of either file no longer resolves to the same thing."""
        source, destination = ReferenceIndex(new_source), ReferenceIndex(new_destination)
        old_references = self._source.count_references() + self._destination.count_references()
        moved_headings = self._source.list_heading_destinations() - source.list_heading_destinations()
        broken_references = [
            *(old_references - source.count_references() - destination.count_references()),
            *(reference for reference in old_references if reference.value in moved_headings),
        ]
        if broken_references:
            kind, value = broken_references[0]
            message = f'The {kind} "{value}" would not resolve after the move to {new_destination.path}.'
            raise DocuratorError("UNSAFE_EDIT", message, "Nothing was moved. Change it and try again.")

    def _rewrite_lines(self, indexes: Iterable[int], rewrite: Callable[[re.Match[str]], str]) -> list[str]:
        """Return the source lines at `indexes`, with `rewrite` applied outside code blocks."""
        lines = []
        for is_code, run in itertools.groupby(indexes, self._is_code_line):
            text = "\n".join(self._source.document.lines[index] for index in run)
            lines += (text if is_code else _CODE_TARGET_OR_LABEL.sub(rewrite, text)).split("\n")
        return lines

    def _is_code_line(self, index: int) -> bool:
        """A footnote's indented paragraph is not code, although the block parser reports it as such."""
        return index in self._code_lines and index not in self._definition_lines

    def _find_used_labels(self, indexes: Iterable[int], initial_labels: set[str]) -> set[str]:
        """Return `initial_labels` and the defined labels that they and the lines use, transitively."""
        used_labels: set[str] = set()
        pending_labels = list(initial_labels)

        def record_label(match: re.Match[str]) -> str:
            pending_labels.append(normalize_label(match["footnote"] or match["label"] or ""))
            return ""

        self._rewrite_lines(sorted(indexes), record_label)
        while pending_labels:
            label = pending_labels.pop()
            if label not in used_labels and (definition := self._source.definitions.get(label)):
                used_labels.add(label)
                self._rewrite_lines(range(definition.start, definition.end), record_label)
        return used_labels

    def _choose_labels(self, labels: set[str]) -> dict[str, str]:
        """Return a new label for each of `labels` that the destination cannot share."""
        source, destination = self._source.definitions, self._destination.definitions
        new_labels = {}
        for label in labels & destination.keys():
            if label.startswith("^") or source[label].value != destination[label].value:
                names = (f"{label}-{number}" for number in itertools.count(2))
                new_labels[label] = next(
                    name for name in names if name not in source and name not in destination
                )
        return new_labels

    def _rebase_target(self, target: str) -> str:
        return rebase_link_target(target, self._source.document.path, self._destination.document.path)

    def _rewrite_match(self, match: re.Match[str]) -> str:
        if match["target"]:
            return match["lead"] + self._rebase_target(match["target"])
        new_label = self._new_labels.get(normalize_label(match["footnote"] or match["label"] or ""))
        if not new_label:
            return match[0]
        is_link_text = match["label"] and (match["empty"] or not match.string.endswith("]", 0, match.start()))
        return f"[{match['label']}][{new_label}]" if is_link_text else f"[{new_label}]"

    def _render_definition(self, definition: Definition) -> list[str]:
        if definition.label.startswith("^"):
            lines = self._rewrite_lines(range(definition.start, definition.end), self._rewrite_match)
            indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
            return [line.removeprefix(indent) for line in lines]
        label = self._new_labels.get(normalize_label(definition.label), definition.label)
        title = re.sub(r'["\\]', r"\\\g<0>", " ".join(definition.title.split()))
        return [f"[{label}]: <{self._rebase_target(definition.target)}>" + (f' "{title}"' if title else "")]
