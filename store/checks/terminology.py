"""The rule that new prose must not use deprecated glossary terms."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from docurator.store.checks.context import CheckContext
from docurator.store.checks.finding import WARNING, Finding
from docurator.store.core.entries import Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.sources import glossary
from docurator.store.workspace.file_kinds import is_in_package
lazy from docurator.store.checks.metadata_extraction import iter_prose_lines
lazy from docurator.store.markdown.document import parse_document
lazy from docurator.store.retrieval import mentions
lazy from docurator.store.retrieval.mentions import find_successor

_EXEMPT_KINDS = ("glossary", "record", "decision_log", "index")


def check_deprecated_terms(context: CheckContext) -> Iterator[Finding]:
    """Report new mentions of deprecated terms.

    A mention is new if its line is new and the file's mention count has grown, so moving or rewrapping text
    adds none. A term deprecated in the same change is only a warning, because its approval must not fail the
    check.
    """
    if all(term.status != "deprecated" for term in context.project.list_terms()):
        return
    changed_documents = {
        path: texts
        for path, texts in context.changes.documents.items()
        if context.is_maintained(path) and context.kinds.get(path) not in _EXEMPT_KINDS
    }
    current_mentions = [
        (path, *mention)
        for path, (_, new) in changed_documents.items()
        for mention in _find_deprecated_mentions(context, path, new)
    ]
    if not current_mentions:
        return
    base_mentions = [
        (path, *mention)
        for path, (old, _) in changed_documents.items()
        for mention in _find_deprecated_mentions(context, path, old)
    ]
    old_lines = {(term.id, text) for _, term, _, text in base_mentions}
    remaining_base_counts = Counter((path, term.id) for path, term, _, _ in base_mentions)
    remaining_base_counts.subtract(
        (path, term.id) for path, term, _, text in current_mentions if (term.id, text) in old_lines
    )
    deprecated_names = _find_names_deprecated_at_base(context)
    settled_sections = [section for section in context.project.list_sections() if section.role == "settled"]
    for path, term, line, text in current_mentions:
        if (term.id, text) in old_lines or any(
            s.path == path and s.line <= line <= s.end for s in settled_sections
        ):
            continue
        remaining_base_counts[path, term.id] -= 1
        if remaining_base_counts[path, term.id] < 0:
            new = find_successor(context.project, term)
            replacement_name = new.name if new else term.replaced_by
            fix = f"Say {replacement_name} instead." if replacement_name else f"Reword it; see {term.path}."
            severity = "" if normalize_name(term.name) in deprecated_names else WARNING
            yield Finding(path, line, f"{term.name} is a deprecated term.", fix, severity=severity)


def _find_deprecated_mentions(
    context: CheckContext, path: str, text: str | None
) -> Iterator[tuple[Term, int, str]]:
    """Yield `(term, line number, line text)` for each mention of a deprecated term in `text`.

    A line that also names the replacement describes the rename, so it is skipped.
    """
    with suppress(DocuratorError):
        lines = list(iter_prose_lines(parse_document(path, (text or "").encode())))
        term_mentions = mentions.find_mentions(
            context.project, "\n".join(line_text.lstrip() for _, line_text in lines)
        )
        mentioned_names = {(mention.line, normalize_name(mention.term.name)) for mention in term_mentions}
        for term, _, line_number, _ in term_mentions:
            if (
                term.status == "deprecated"
                and is_in_package(path, term.directory)
                and (line_number, normalize_name(term.replaced_by)) not in mentioned_names
            ):
                yield term, lines[line_number - 1][0], normalize_name(lines[line_number - 1][1])


def _find_names_deprecated_at_base(context: CheckContext) -> set[str]:
    paths, names = context.project.list_paths("glossary"), set[str]()
    for path, data in zip(paths, context.changes.read_at_base(*paths), strict=True):
        with suppress(DocuratorError):
            is_changed = path in context.changes.documents
            parsed_glossary = (
                glossary.parse_glossary_bytes(context.project, path, data or b"")
                if is_changed
                else glossary.load_glossaries(context.project)[path]
            )
            names.update(
                normalize_name(term.name) for term in parsed_glossary.terms if term.status == "deprecated"
            )
    return names
