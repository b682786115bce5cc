"""Read and write glossary terms in the format that each file already uses."""

from typing import Any, NamedTuple

from docurator.store.core.entries import Diagnostic, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.sources.snapshot import ProjectSnapshot, make_diagnostic, parse_valid_document
from docurator.store.storage.cache import compute_digest
lazy from docurator.store.sources.glossary.reader import read_glossary
lazy from docurator.store.sources.lookup import assign_unique_ids, find_unique_entry

# Placeholders that users write in a field that has no value.
EMPTY_VALUES = frozenset(("", "-", "—", "–", "--", "n/a", "none", "(none)", "无", "なし"))


class Layout(NamedTuple):
    """The source layout of one entry, used to edit it or copy its format without reparsing the file."""

    format: str  # heading, paragraph, bullet, deflist or table
    name_prefix: str = ""  # markup before a new name
    name_suffix: str = ""
    body_offset: int = 0  # line offset from the start of the entry to the start of its body
    body_column: int = 0  # column at which the body starts on that line
    indent: str = ""  # indentation of the body's continuation lines
    header_line: int = 0  # tables only: 0-based line of the header row
    columns: tuple[str, ...] = ()  # tables only: the field name of each column, or ""
    fields: tuple[str, ...] = ()  # fields that have a dedicated line or column
    has_status: bool = False  # the status field is not empty


class Heading(NamedTuple):
    """A heading that is not a term. Lines are 0-based; `end` excludes its subsections."""

    title: str
    level: int
    start: int
    end: int


class Glossary(NamedTuple):
    """A parsed glossary file. `entries` includes an unnamed term for each table without rows."""

    entries: tuple[tuple[Term, Layout], ...] = ()
    headings: tuple[Heading, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    title: str = ""
    is_chinese: bool = False
    accepts_terms: bool = True
    is_embedded: bool = False  # only some sections of the file are a glossary
    digest: int = 0  # of the parsed bytes; set only by `load_glossaries`

    @property
    def is_term_file(self) -> bool:
        """Whether the whole file is the definition of one term."""
        return any(layout.format == "file" for _, layout in self.entries[:1])

    @property
    def terms(self) -> list[Term]:
        return [term for term, _ in self.entries if term.name]


def _serialize_glossary(glossary: Glossary) -> tuple[Any, ...]:
    entries = [(tuple(term), tuple(layout)) for term, layout in glossary.entries]
    return (entries, [*map(tuple, glossary.headings)], [*map(tuple, glossary.diagnostics)], *glossary[3:])


def _deserialize_glossary(row: tuple[Any, ...]) -> Glossary:
    entries = tuple((Term._make(term), Layout._make(layout)) for term, layout in row[0])
    return Glossary(
        entries, tuple(map(Heading._make, row[1])), tuple(map(Diagnostic._make, row[2])), *row[3:]
    )


def _get_reader_options(snapshot: ProjectSnapshot) -> dict[str, tuple[bool, tuple[str, ...]]]:
    """Return, for each file that needs them, whether a setting names it and its glossary headings."""

    def compute_options() -> dict[str, tuple[bool, tuple[str, ...]]]:
        is_configured = bool(snapshot.settings["paths.glossary"])
        titles: dict[str, tuple[str, ...]] = dict.fromkeys(
            snapshot.list_paths("glossary") * is_configured, ()
        )
        for path, title in snapshot.list_path_values("glossary section"):
            titles[path] = (*titles.get(path, ()), title)
        return {path: (is_configured, section_titles) for path, section_titles in titles.items()}

    return snapshot.memoize("glossary options", compute_options)


def parse_glossary_bytes(snapshot: ProjectSnapshot, path: str, data: bytes) -> Glossary:
    """Parse `data` as the content of the glossary at `path`."""
    document = snapshot.reparse_document(parse_valid_document(path, data))
    return read_glossary(document, *_get_reader_options(snapshot).get(path, (False, ())))


def load_glossaries(snapshot: ProjectSnapshot) -> dict[str, Glossary]:
    """Return all glossaries by path, with the most likely target for a new term first."""

    def build_error_result(path: str, error: DocuratorError) -> Glossary:
        return Glossary(diagnostics=(make_diagnostic(path, error),))

    def parse_file(path: str, data: bytes) -> Glossary:
        return parse_glossary_bytes(snapshot, path, data)._replace(digest=compute_digest(data))

    namespace, paths = f"glossary{_get_reader_options(snapshot)}", snapshot.list_paths("glossary")
    return snapshot.memoize(
        namespace,
        lambda: snapshot.cache.parse_files(
            namespace,
            paths,
            snapshot.read_bytes,
            parse_file,
            build_error_result,
            _serialize_glossary,
            _deserialize_glossary,
        ),
    )


def list_terms(snapshot: ProjectSnapshot) -> list[Term]:
    def collect_terms() -> list[Term]:
        return assign_unique_ids(
            term._replace(directory=package) if package else term
            for path, glossary in load_glossaries(snapshot).items()
            for package in [snapshot.get_package(path)]
            for term in glossary.terms
        )

    return snapshot.cache_entries("terms", Term, snapshot.list_paths("glossary"), collect_terms)


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    def collect_diagnostics() -> list[Diagnostic]:
        return [
            diagnostic
            for glossary in load_glossaries(snapshot).values()
            for diagnostic in glossary.diagnostics
        ]

    return snapshot.cache_entries(
        "glossary problems", Diagnostic, snapshot.list_paths("glossary"), collect_diagnostics
    )


def find_terms_by_name(snapshot: ProjectSnapshot, name_or_id: str) -> list[Term]:
    """Return the terms whose id or case-insensitive name is `name_or_id`."""

    def build_name_index() -> dict[str, list[Term]]:
        terms_by_name: dict[str, list[Term]] = {}
        for term in list_terms(snapshot):
            terms_by_name.setdefault(normalize_name(term.name), []).append(term)
        return terms_by_name

    matches = snapshot.memoize("terms by name", build_name_index).get(normalize_name(name_or_id), [])
    if not matches and name_or_id.startswith("term:"):
        matches = [term for term in list_terms(snapshot) if term.id == name_or_id]
        return matches or find_terms_by_name(snapshot, name_or_id.removeprefix("term:"))
    return matches


def find_term(snapshot: ProjectSnapshot, name_or_id: str) -> Term | None:
    """Return the term whose id, name or alias is `name_or_id`, or None.

    If several terms match, raise a `DocuratorError` that lists them.
    """
    normalized_name = normalize_name(name_or_id)
    matches = find_terms_by_name(snapshot, name_or_id) or [
        term for term in list_terms(snapshot) if normalized_name in map(normalize_name, term.aliases)
    ]
    return find_unique_entry(matches, name_or_id, lambda _: True)
