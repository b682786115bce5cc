"""The inputs of one check run: documents with their metadata, protocol files and changes."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from docurator.store.checks.changed_files import ChangedFiles, find_base
from docurator.store.checks.document_metadata import DocumentMetadata
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sources.snapshot import make_diagnostic
from docurator.store.storage.cache import compute_digest
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS, SETTING_BY_KIND
from docurator.store.workspace.pointers import POINTER_FILES
from docurator.store.workspace.project_files import compile_path_matcher
lazy from docurator.store.checks.metadata_extraction import extract_metadata, scan_metadata

T = TypeVar("T")
_SAMPLE_PATH = re.compile(
    r"(?:^|/)(?:_*fixtures_*|test[-_]?data|__snapshots__|__tests__|vendor|third[-_]party)/"
    r"|(?:^|/)(?:tests?|testsuite)/[^/]+/(?!readme\.md$)",
    re.I,
)
_TEMPLATE_PATH = re.compile(r"(?:^|/|_)templates?/|(?:^|[/_.-])template\.\w+$", re.I)


@lru_cache(maxsize=2**16)
def _is_sample(path: str) -> bool:
    return bool(_SAMPLE_PATH.search(path))


def is_template(path: str) -> bool:
    return bool(_TEMPLATE_PATH.search(path))


def _load_metadata(path: str, data: bytes) -> DocumentMetadata:
    return extract_metadata(path, data)


def _scan_metadata(path: str, data: bytes) -> DocumentMetadata:
    return scan_metadata(path, data)


def _build_error_metadata(path: str, error: DocuratorError) -> DocumentMetadata:
    diagnostic = make_diagnostic(path, error)
    return DocumentMetadata(
        read_error=(diagnostic.line, diagnostic.message),
        unavailable_reason=str(error.details.get("reason", "")),
    )


class RuleSkipped(Exception):
    """Raised with a reason by a rule that cannot continue. Findings already yielded are kept."""


class CheckContext:
    """State that all rules share. Each value is computed once, on first use."""

    def __init__(
        self, project: Project, base: str | None, allow_commands: bool, include_all: bool = False
    ) -> None:
        self.project = project
        self.allow_commands = allow_commands
        self.include_all = include_all or project.settings["check.all"]
        self.base = find_base(project.location, base, project.commit_id)
        self.files = project.files
        patterns = project.settings["check.exclude"]
        self.is_excluded = compile_path_matcher("check.exclude", patterns) if patterns else lambda path: False
        self._memoized: dict[object, Any] = {}
        self._lines_by_path: dict[str, list[str]] = {}

    def read_lines(self, path: str) -> list[str]:
        if path not in self._lines_by_path:
            self._lines_by_path[path] = self.project.read_text(path).split("\n")
        return self._lines_by_path[path]

    def compute_once(self, compute: Callable[[CheckContext], T]) -> T:
        """Return `compute(self)`, memoized so that several rules can share the result."""
        if compute not in self._memoized:
            self._memoized[compute] = compute(self)
        return self._memoized[compute]  # type: ignore[no-any-return]

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The kind of each memory file, by path."""
        return {path: kind for kind in SETTING_BY_KIND for path in self.project.list_paths(kind)}

    def is_document(self, path: str) -> bool:
        return (path in self.kinds or path.lower().endswith(MARKDOWN_EXTENSIONS)) and not self.is_excluded(
            path
        )

    @cached_property
    def documents(self) -> dict[str, DocumentMetadata]:
        """Every document. Only the memory and the protocol's documents are parsed, unless `include_all`."""
        paths = set(filter(self.is_document, {*self.files.paths, *self.kinds}))
        parsed_paths = paths & self._list_memory_paths(paths)
        other_paths = paths - parsed_paths
        documents = self.parse_documents("memory", parsed_paths) | (
            self.parse_documents("other", other_paths)
            if self.include_all
            else self._load_documents("scanned", other_paths, _scan_metadata)
        )
        return dict(sorted(documents.items()))

    def _list_memory_paths(self, document_paths: set[str]) -> set[str]:
        paths = {*self.kinds, *self.project.list_paths("skill_file"), *POINTER_FILES}
        if protocol_path := self.get_first_path("protocol"):
            directories = {
                *map(posixpath.dirname, (protocol_path, self.get_first_path("index") or protocol_path))
            }
            prefixes = tuple(f"{directory or 'docs'}/" for directory in directories)
            paths.update(
                path
                for path in document_paths
                if path.startswith(prefixes) or posixpath.dirname(path) in directories
            )
        return paths

    def parse_documents(self, group: str, paths: Iterable[str]) -> dict[str, DocumentMetadata]:
        """Return the complete metadata of `paths`, which replace the cached content of `group`."""
        return self._load_documents(group, paths, _load_metadata)

    def _load_documents(
        self, group: str, paths: Iterable[str], load_metadata: Callable[[str, bytes], DocumentMetadata]
    ) -> dict[str, DocumentMetadata]:
        metadata_by_digest: dict[int, DocumentMetadata] = {}

        def load_unless_duplicate(path: str, data: bytes) -> DocumentMetadata:
            if (digest := compute_digest(data)) not in metadata_by_digest:
                metadata_by_digest[digest] = load_metadata(path, data)
            return metadata_by_digest[digest]

        return self.project.cache.parse_files(
            f"check.{group}",
            sorted(paths),
            self.project.read_bytes,
            load_unless_duplicate,
            _build_error_metadata,
            tuple,
            DocumentMetadata._make,
        )

    @cached_property
    def maintained_documents(self) -> dict[str, DocumentMetadata]:
        """The readable documents, excluding archived ones, vendored ones and test fixtures."""
        return {
            path: metadata
            for path, metadata in self.documents.items()
            if not metadata.read_error and self.is_maintained(path)
        }

    def is_maintained(self, path: str) -> bool:
        return "/_attic/" not in "/" + path and not self.is_sample(path)

    def is_sample(self, path: str) -> bool:
        """Return whether `path` is a test fixture or a vendored file."""
        return path not in self.kinds and (_is_sample(path) or path in self._skill_fixtures)

    @cached_property
    def _skill_fixtures(self) -> set[str]:
        return set(self.project.list_paths("skill_fixture"))

    def get_first_path(self, kind: str) -> str:
        return next(iter(self.project.list_paths(kind)), "")

    def require_protocol(self) -> str:
        """Return the path of the protocol file. Raise `RuleSkipped` if there is none."""
        if path := self.get_first_path("protocol"):
            return path
        raise RuleSkipped(
            "there is no protocol file, such as docs/AGENT-PROTOCOL.md. `docurator init` adds one."
        )

    @cached_property
    def changes(self) -> ChangedFiles:
        if not self.base.commit:
            raise RuleSkipped(self.base.description)
        return ChangedFiles(self.project, self.base.commit, self.files.untracked_paths, self.is_document)
