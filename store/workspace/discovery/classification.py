"""The kinds assigned so far, which each step of discovery refines."""

from collections.abc import Callable, Iterable

from docurator.store.workspace.file_kinds import (
    MARKDOWN_EXTENSIONS,
    RULE_DOTFILES,
    classify_by_convention,
    find_package_depth,
    is_toml_command,
)
from docurator.store.workspace.listing import Listing
from docurator.store.workspace.path_patterns import (
    CONFIGURABLE_KINDS,
    classify_by_settings,
    find_configured_kind,
    is_configured,
)
from docurator.store.workspace.pointers import POINTER_FILES
from docurator.store.workspace.settings import Settings

_MANIFESTS = frozenset(
    (
        *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
        *("build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift"),
    )
)


def is_candidate(path: str) -> bool:
    """Return whether the name of the file `path` can affect which files are memory."""
    name = path.rpartition("/")[2]
    return (
        name.lower().endswith(MARKDOWN_EXTENSIONS)
        or name in RULE_DOTFILES
        or name in POINTER_FILES
        or is_toml_command(path)
    )


def get_parent(path: str) -> str:
    return path.rpartition("/")[0]


def is_in_root_package(path: str) -> bool:
    return not find_package_depth(path.split("/")[:-1])


class Classification:
    def __init__(self, settings: Settings, listing: Listing, read_text: Callable[[str], str]) -> None:
        self.settings, self.listing, self.read_text = settings, listing, read_text
        self.groups: dict[str, list[str]] = {}
        self.kinds: dict[str, str] = {}
        self.pointed_packages: dict[str, str] = {}  # by the file or directory that a pointer file names
        self.has_patterns = any(is_configured(kind, settings) for kind in CONFIGURABLE_KINDS)

    def list_kind(self, *kinds: str) -> list[str]:
        return [path for path, kind in self.kinds.items() if kind in kinds]

    def add_to_group(self, group: str, *values: str) -> None:
        self.groups.setdefault(group, []).extend(values)

    def is_explicit(self, path: str) -> bool:
        return self.has_patterns and bool(find_configured_kind(path, self.settings))

    def promote(self, paths: Iterable[str], kind: str) -> None:
        """Give `kind` to those of `paths` that are plain documents, unless a setting lists that kind."""
        if not is_configured(kind, self.settings):
            self.kinds |= {path: kind for path in paths if self.kinds.get(path) == "document"}

    def demote(self, paths: Iterable[str]) -> None:
        self.kinds |= {path: "document" for path in paths if not self.is_explicit(path)}

    def has_manifest(self, directory: str) -> bool:
        return not _MANIFESTS.isdisjoint(self.listing.get_directory(directory).files.split("/"))

    def classify_path(self, path: str) -> str:
        return (
            classify_by_settings(path, self.settings) if self.has_patterns else classify_by_convention(path)
        )
