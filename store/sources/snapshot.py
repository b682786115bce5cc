"""A snapshot of a project's files: their paths, contents and parse results."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from docurator.store.core.errors import DocuratorError
from docurator.store.sources.layout import Layout, LayoutLoader, split_group
from docurator.store.storage.cache import MISSING, FileCache
from docurator.store.workspace.location import SETTINGS_FILE, ProjectLocation
from docurator.store.workspace.settings import DEFAULTS, Settings, parse_settings
lazy from docurator.store.core.entries import Diagnostic, Entry
lazy from docurator.store.core.text import is_valid_utf8
lazy from docurator.store.markdown.document import Document, parse_document
lazy from docurator.store.markdown.section_view import SectionView
lazy from docurator.store.markdown.source import find_conflict_line
lazy from docurator.store.sources.parse_result import ParseResult, pack_result, unpack_result
lazy from docurator.store.workspace.disk_paths import DiskPaths
lazy from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS, SETTING_BY_KIND
lazy from docurator.store.workspace.files import Absent, CheckoutIndex, Present, ReadResult, read_file
lazy from docurator.store.workspace.path_patterns import classify_by_settings
lazy from docurator.store.workspace.project_files import ProjectFiles

type DocumentReader = Callable[[Document], ParseResult]


def make_diagnostic(path: str, error: DocuratorError, kind: str = "") -> Diagnostic:
    line = error.details.get("line")
    message = f"{error.message} {error.fix}".strip()
    return Diagnostic(path, line if isinstance(line, int) else 1, error.code, message, kind)


def parse_valid_document(path: str, data: bytes) -> Document:
    """Parse `data`. Raise `DocuratorError` if it is not UTF-8 or contains merge-conflict markers."""
    document = parse_document(path, data)
    if b"<<<<<<< " in data and (line := find_conflict_line(document.lines)):
        message = f"{path} has merge-conflict markers at line {line}."
        raise DocuratorError("CONFLICT_MARKERS", message, "Resolve the conflict in an editor.", line=line)
    return document


class ProjectSnapshot:
    """Results are memoized until `refresh`, which a long-lived process calls when files may have changed."""

    commit_id = ""  # the commit that a `CommitProject` reads; "" for the work tree

    def __init__(self, location: ProjectLocation) -> None:
        self.location = location
        self.root = location.root
        self.cache = FileCache(location)
        self._memo: dict[object, Any] = {}
        # see `markdown.incremental_parser`
        self.reparse_document: Callable[[Document], Document] = lambda document: document
        self.analysis_deadline: float | None = None  # in `time.monotonic` seconds; see `claims.deadline`
        self.layout_loader = LayoutLoader(location, self.cache, self.read_text)

    def refresh(self) -> None:
        self.cache.refresh()
        self._memo = {}

    def memoize[T](self, key: object, compute: Callable[[], T]) -> T:
        """Return `compute()`, memoized under `key` until the next `refresh`."""
        memo = self._memo
        if key not in memo:
            memo[key] = compute()
        return memo[key]  # type: ignore[no-any-return]

    @property
    def settings(self) -> Settings:
        return self.memoize("settings", self._load_settings)

    def _load_settings(self) -> Settings:
        if self.cache.get_fingerprints([SETTINGS_FILE]) == [MISSING]:
            return DEFAULTS
        key = self.cache.compute_signature([SETTINGS_FILE])
        return self.cache.get_or_compute(
            "settings", key, lambda: parse_settings(self.read_text(SETTINGS_FILE))
        )

    def _get_layout(self) -> Layout:
        return self.memoize("layout", lambda: self.layout_loader.load_layout(self.settings))

    def list_paths(self, *kinds: str) -> list[str]:
        """Return the paths of `kinds`, which are the groups of `layout.Layout`."""
        layout = self._get_layout()
        return [path for kind in kinds for path in split_group(layout, kind)]

    def list_path_values(self, group: str) -> list[tuple[str, str]]:
        """Return the (path, value) pairs of the layout group "package", "KIND section" or "unlisted"."""
        return [row.rpartition("\n")[::2] for row in self.list_paths(group)]

    def get_document_directory(self) -> str:
        """Return the directory for a new glossary, board, index, protocol file or decision directory."""
        return next(iter(self.list_paths("document_directory")), "docs")

    def get_package(self, path: str) -> str:
        """Return the sub-package directory of the glossary or decision file `path`, or "" for the root."""
        return self.memoize("packages", lambda: dict(self.list_path_values("package"))).get(path, "")

    @property
    def files(self) -> ProjectFiles:
        """Every file of the project, whether or not it is memory."""
        return self.memoize(
            "files", lambda: ProjectFiles(self.location, self.layout_loader.load_listing(self.settings))
        )

    def classify_path(self, path: str) -> str:
        """Return a key of `SETTING_BY_KIND`, "document" for other Markdown, or "" for any other file.

        A file that is not listed gets the kind that it would probably have once created.
        """

        def map_kinds() -> dict[str, str]:
            kinds = ("board", *(kind for kind in SETTING_BY_KIND if kind != "board"))  # the last one wins
            return {path: kind for kind in kinds for path in self.list_paths(kind)}

        def collect_documents() -> set[str]:
            return set(self.list_paths("document", "other_document"))

        is_markdown = path.lower().endswith(MARKDOWN_EXTENSIONS)
        if is_markdown and (listed_kind := self.memoize("kinds", map_kinds).get(path)):
            return listed_kind
        if is_markdown and path in self.memoize("listed documents", collect_documents):
            return "document"
        kind = classify_by_settings(path, self.settings)
        if not is_markdown:
            return kind
        is_beside_records = kind == "document" and path.rpartition("/")[0] in self.list_paths("record_folder")
        return "record" if is_beside_records else kind

    def resolve_path(self, path: str) -> str:
        """Return the real path of `path`.

        Raise `DocuratorError` if it escapes the project through `..`, an absolute path or a symlink.
        """
        directory, name = os.path.split(os.path.join(self.root, path if "\0" not in path else os.pardir))
        real_path = os.path.join(
            self.memoize(("folder", directory), lambda: os.path.realpath(directory)), name
        )
        if name in ("", os.curdir, os.pardir) or os.path.islink(real_path):
            real_path = os.path.realpath(real_path)
        if not real_path.startswith(os.path.join(self.root, "")):
            raise self._make_outside_error(path)
        return real_path

    @staticmethod
    def _make_outside_error(path: str) -> DocuratorError:
        fix = "Use a path inside the project root."
        return DocuratorError("OUTSIDE_PROJECT", f"{path} is outside the project.", fix)

    def get_real_path(self, path: str) -> str:
        """Return the project-relative `path` with symlinks resolved; it starts with `..` if it is outside."""
        return DiskPaths(self.root).get_real_path(path)

    def list_names(self, directory: str) -> list[str]:
        """Return the names in `directory`; none if it cannot be listed or is outside the project."""
        try:
            return os.listdir(self.resolve_path(directory))
        except OSError, DocuratorError:
            return []

    def scan_directory(self, directory: str) -> dict[str, bool]:
        """Return whether each entry is a directory, by name, without symlinks that dangle or lead outside."""
        prefix = os.path.join(self.root, "")
        try:
            with os.scandir(prefix + directory) as entries:
                return {
                    entry.name: entry.is_dir()
                    for entry in sorted(entries, key=lambda entry: entry.name)
                    if is_valid_utf8(entry.name)
                    and (not entry.is_symlink() or os.path.realpath(entry.path).startswith(prefix))
                    and os.path.exists(entry.path)
                }
        except OSError:  # discovery reports an unreadable directory
            return {}

    def make_relative_path(self, path: str, base_directory: str = "") -> str:
        """Convert `path`, relative to `base_directory`, to a project-relative path. It may start with
        `..`.
        """
        directory, name = os.path.split(os.path.join(base_directory or self.root, path))
        return os.path.relpath(os.path.join(os.path.realpath(directory), name), self.root).replace(
            os.sep, "/"
        )

    @property
    def checkout_index(self) -> CheckoutIndex:
        return self.memoize("checkout index", lambda: CheckoutIndex(self.location))

    def read_file(self, path: str) -> ReadResult:
        """Read `path` from disk, bypassing the cache."""
        return read_file(self.root, self.resolve_path(path), path, self.checkout_index)

    def read_bytes(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if it is absent. Raise `DocuratorError` if unavailable."""
        match self.read_file(path):
            case Present(data):
                return data
            case Absent():
                return None
            case unavailable:
                raise unavailable.make_error()

    def read_text(self, path: str) -> str:
        """Return `path` for display: LF endings, no BOM, invalid UTF-8 replaced; "" if it does not exist."""
        text = (self.read_bytes(path) or b"").decode("utf-8-sig", "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def read_entry_text(self, entry: Entry) -> str:
        """Return the source lines of `entry`."""
        return "\n".join(self.read_text(entry.path).split("\n", entry.end)[entry.line - 1 : entry.end])

    def load_document(self, path: str) -> Document:
        """Parse `path` for planning an edit. A missing file yields an empty document."""
        return parse_valid_document(path, self.read_bytes(path) or b"")

    def get_section_titles(self, kind: str) -> dict[str, str]:
        """Return, by path, the heading that a `FILE#section` setting names for `kind`."""
        return self.memoize(("sections", kind), lambda: dict(self.list_path_values(f"{kind} section")))

    def select_section(self, document: Document, kind: str) -> Document:
        """Return the part of `document` that is of `kind`. Raise `DocuratorError` if it is missing."""
        title = self.get_section_titles(kind).get(document.path)
        return SectionView(document, title) if title else document

    def parse_files(
        self, namespace: str, read_document: DocumentReader, *kinds: str
    ) -> dict[str, ParseResult]:
        """Return the cached result of `read_document` for each file of `kinds`, by path.

        Pass a lambda around a lazy import, so that a cache hit does not load the parser.
        """

        def parse_file(path: str, data: bytes) -> ParseResult:
            document = self.reparse_document(parse_valid_document(path, data))
            return read_document(self.select_section(document, kinds[0]))

        def make_error_result(path: str, error: DocuratorError) -> ParseResult:
            return ParseResult(diagnostics=(make_diagnostic(path, error),))

        return self.memoize(
            (namespace, kinds),
            lambda: self.cache.parse_files(
                f"{namespace}{kinds}{self.get_section_titles(kinds[0])}",
                self.list_paths(*kinds),
                self.read_bytes,
                parse_file,
                make_error_result,
                pack_result,
                unpack_result,
            ),
        )

    def cache_entries[T](
        self, name: str, entry_type: type[T], paths: Sequence[str], compute: Callable[[], list[T]]
    ) -> list[T]:
        """Return `compute()`, a list of named tuples, cached under `name` until one of `paths` changes.

        The result must depend only on `paths` and the settings. Callers must not mutate it.
        """
        new_tuple: Any = tuple.__new__
        return self.memoize(
            name,
            lambda: self.cache.get_or_compute(
                name,
                self.cache.compute_signature([SETTINGS_FILE, *paths]),
                compute,
                lambda items: [new_tuple(tuple, entry) for entry in items],
                lambda rows: [new_tuple(entry_type, row) for row in rows],
            ),
        )
