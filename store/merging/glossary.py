"""Merge a glossary by term, and a term by field."""

from collections import Counter
from typing import Any

from docurator.store.core.entries import Term
from docurator.store.core.merge import Merged, merge_text
from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import parse_document
from docurator.store.merging.outline import LEAF_LEVEL, Node, Span, build_outline, list_heading_spans
from docurator.store.merging.text_merge import TextMerger, UnsupportedMergeError, Versions
from docurator.store.merging.tree_merge import TreeMerger, render_outline
from docurator.store.sources.glossary import parse_glossary_bytes
from docurator.store.sources.glossary.editor import GlossaryEditor
from docurator.store.sources.glossary.plan_builder import create_editor
from docurator.store.sources.snapshot import ProjectSnapshot

_IGNORED_FIELDS = ("id", "path", "line", "end", "section", "modified", "frequency", "is_uncertain")
_CONTENT_FIELDS = tuple(name for name in Term._fields if name not in _IGNORED_FIELDS)


def add_counts(base: int | None, ours: int, theirs: int) -> int:
    """Return the count with both sides' increments. Without `base`, both sides added one count."""
    return max(ours, theirs) if base is None else max(ours + theirs - base, 0)


def _index_terms(terms: list[Term]) -> dict[str, Term]:
    """Return the terms whose name is unique, by the key of their outline node."""
    keys = [f"term {normalize_name(term.name)}" for term in terms]
    key_counts = Counter(keys)
    return {key: term for key, term in zip(keys, terms, strict=True) if key_counts[key] == 1}


class GlossaryMerger:
    def __init__(self, snapshot: ProjectSnapshot, path: str, text_merger: TextMerger) -> None:
        self._snapshot, self._path, self._text_merger = snapshot, path, text_merger
        self._terms: Versions[dict[str, Term]] = Versions({}, {}, {})

    def merge_versions(self, texts: Versions[str], newline: str) -> str:
        editors = [self._create_editor(text.encode()) for text in texts]
        self._terms = Versions(*(_index_terms(editor.glossary.terms) for editor in editors))
        counts = self._merge_counts()
        roots = Versions(*(self._build_outline(editor, counts) for editor in editors))
        root = TreeMerger(self._text_merger, self._merge_term).merge_outlines(roots)
        text = render_outline(root, roots, newline)
        if not self._text_merger.has_conflict:
            self._verify_result(text)
        return text

    def _create_editor(self, data: bytes) -> GlossaryEditor:
        return create_editor(self._snapshot, self._path, data)

    def _merge_counts(self) -> dict[str, int]:
        """Return the merged trigger frequency of each term. A term that one side removed has the other's."""
        base, ours, theirs = ({key: term.frequency for key, term in terms.items()} for terms in self._terms)
        shared_keys = ours.keys() & theirs.keys()
        return ours | theirs | {key: add_counts(base.get(key), ours[key], theirs[key]) for key in shared_keys}

    def _build_outline(self, editor: GlossaryEditor, counts: dict[str, int]) -> Node:
        """Return the outline of one version after writing `counts` to it, so that counts cannot conflict."""
        data, glossary = editor.document.data, editor.glossary
        frequencies = {
            (term, layout): text
            for term, layout in glossary.entries
            if (count := counts.get(f"term {normalize_name(term.name)}", term.frequency)) != term.frequency
            and "frequency" in layout.fields
            and (text := editor.render_frequency((term, layout), count))
        }
        if frequencies:
            data, glossary = editor.set_frequencies(frequencies)
        document = parse_document(self._path, data)
        headings = list_heading_spans(document)
        levels = {heading.start: heading.level for heading in headings}
        spans = [
            Span(start, term.end, "term", normalize_name(term.name), term.name, levels.get(start, LEAF_LEVEL))
            for term in glossary.terms
            for start in [term.line - 1]
        ]
        return build_outline(document, [*spans, *headings])

    def _get_field(self, key: str, name: str) -> Versions[Any]:
        return Versions(*(getattr(terms.get(key), name, None) for terms in self._terms))

    def _merge_term(self, key: str, texts: Versions[str]) -> str:
        """Merge the edits of different fields. Two values for one field are a conflict."""
        if not any(self._get_field(key, name).has_two_changes() for name in _CONTENT_FIELDS):
            dates = self._get_field(key, "modified")
            latest_date = max(dates.ours, dates.theirs)
            base, ours, theirs = (
                latest_date.join(text.rsplit(date, 1)) if date and latest_date else text
                for text, date in zip(texts, dates, strict=True)
            )
            if isinstance(result := merge_text(base, ours, theirs), Merged):
                return result.text
        return self._text_merger.mark_conflict(self._terms.ours[key].name, texts)

    def _verify_result(self, text: str) -> None:
        """Raise `UnsupportedMergeError` unless `text` has exactly the expected terms and field values."""
        merged_terms = _index_terms(parse_glossary_bytes(self._snapshot, self._path, text.encode()).terms)
        for key in {key for terms in (*self._terms, merged_terms) for key in terms}:
            for name in _CONTENT_FIELDS:
                if getattr(merged_terms.get(key), name, None) != self._get_field(key, name).select_changed():
                    raise UnsupportedMergeError(f"the field {name!r} of {key!r} changes in the merged file")
