"""Decide which of a project's listed files are memory, from their paths, pointer files and contents."""

import posixpath
from collections.abc import Callable
from typing import Protocol

from docurator.store.core.text import decode_percent, is_valid_utf8
from docurator.store.workspace import content_signals
from docurator.store.workspace.discovery.classification import (
    Classification,
    get_parent,
    is_candidate,
    is_in_root_package,
)
from docurator.store.workspace.discovery.content import judge_files, judge_records
from docurator.store.workspace.discovery.document_directory import select_document_directory
from docurator.store.workspace.discovery.groups import build_groups
from docurator.store.workspace.file_kinds import (
    HOST_DIRECTORIES,
    SETTING_BY_KIND,
    TOP_LEVEL_DIRECTORIES,
    is_sample_path,
    is_skill_fixture,
)
from docurator.store.workspace.listing import Listing
from docurator.store.workspace.path_patterns import (
    is_configured,
)
from docurator.store.workspace.pointers import POINTER_FILES, read_pointer
from docurator.store.workspace.settings import Settings

_MAX_IMPORT_DEPTH = 5


class PathResolver(Protocol):
    """The symlinks of a work tree or commit. Paths are project-relative."""

    def get_real_path(self, path: str) -> str:
        """Return `path` with symlinks resolved: "" for the root, and starting with `..` if outside it."""

    def is_file(self, path: str) -> bool: ...


def classify_files(
    resolver: PathResolver, settings: Settings, listing: Listing, read_text: Callable[[str], str]
) -> dict[str, list[str]]:
    """Return the groups of `layout.Layout`. `read_text` returns "" for a file that cannot be read."""
    files = Classification(settings, listing, read_text)
    paths = [path for directory in listing.directories for path in listing.list_files(directory)]
    candidates = [path for path in paths if is_candidate(path)]
    for path in paths if files.has_patterns else candidates:
        _add_file(files, path)
    for directory in listing.directories:
        for link in listing.list_symlinks(directory):
            _follow_symlink(files, resolver, link)
    _add_plugin_files(files)
    _add_skill_files(files, resolver)
    judge_records(files)
    judge_files(files)
    for path in candidates:
        if path.rpartition("/")[2] in POINTER_FILES and not is_sample_path(path):
            _follow_pointer(files, path)
    _follow_imports(files)
    select_document_directory(files)
    return build_groups(files)


def _add_file(files: Classification, path: str) -> None:
    kind = files.classify_path(path)
    if kind and is_valid_utf8(path):
        files.kinds[path] = kind
    elif kind in SETTING_BY_KIND:
        files.add_to_group("misnamed", path.encode(errors="replace").decode())


def _follow_symlink(files: Classification, resolver: PathResolver, link: str) -> None:
    """List the files behind `link` under its path, unless they are the same memory under their own."""
    target = resolver.get_real_path(link)
    if target.partition("/")[0] in ("", ".."):
        is_memory_directory = link.rpartition("/")[2].lower() in TOP_LEVEL_DIRECTORIES
        if files.classify_path(link) in SETTING_BY_KIND or (is_memory_directory and is_in_root_package(link)):
            files.add_to_group("outside", link)
        return
    if resolver.is_file(target):
        targets = [target]
    else:
        tree = [] if link.startswith(target + "/") else files.listing.list_tree(target)
        targets = [path for directory in tree for path in files.listing.list_files(directory)]
    for path in targets:
        alias = link + path.removeprefix(target)
        kind = files.classify_path(alias)
        if kind in SETTING_BY_KIND and kind == files.kinds.get(path):
            files.add_to_group("alias", alias)
        elif kind in SETTING_BY_KIND or (kind and is_in_root_package(alias) and not is_in_root_package(path)):
            _add_file(files, alias)
            files.add_to_group("linked", get_parent(path))


def _add_plugin_files(files: Classification) -> None:
    """A plugin keeps its commands and subagents beside its manifest directory."""
    for directory in files.listing.directories:
        if directory.rpartition("/")[2] == ".claude-plugin" and not is_sample_path(directory):
            for name, kind in (("commands", "command"), ("agents", "subagent")):
                tree = files.listing.list_tree(posixpath.join(get_parent(directory), name))
                paths = (path for subdirectory in tree for path in files.listing.list_files(subdirectory))
                files.promote((path for path in paths if not path.lower().endswith("/readme.md")), kind)


def _add_skill_files(files: Classification, resolver: PathResolver) -> None:
    """A skill owns the files in its directory, unless that is the project or one of its packages."""
    for skill_path in sorted(files.list_kind("skill"), key=lambda path: path.count("/")):
        if files.kinds[skill_path] != "skill":  # a fixture of an outer skill
            continue
        directory = get_parent(skill_path)
        is_in_collection = "skills" in directory.lower().split("/")[:-1]
        if not directory or (files.has_manifest(directory) and not is_in_collection):
            continue
        # Where a skill is developed, an AGENTS.md instructs its authors. An installed copy is content.
        is_installed = any(name in HOST_DIRECTORIES for name in directory.split("/"))
        own_kinds = ("skill",) if is_installed else ("skill", "rules")
        target = resolver.get_real_path(directory)
        for subdirectory in files.listing.list_tree(target):
            paths = [directory + path.removeprefix(target) for path in files.listing.list_files(subdirectory)]
            relative_directory = subdirectory.removeprefix(target).lstrip("/")
            # a skill directly below this one may have any name
            is_in_subskill = f"{directory}/{relative_directory.partition('/')[0]}/SKILL.md" in files.kinds
            is_fixture = not is_in_subskill and is_skill_fixture(relative_directory)
            files.add_to_group("skill_fixture" if is_fixture else "skill_file", *filter(is_valid_utf8, paths))
            files.add_to_group("linked", subdirectory)
            files.demote(
                path
                for path in paths
                if path in files.kinds and (is_fixture or files.kinds[path] not in own_kinds)
            )


def _follow_pointer(files: Classification, pointer_path: str) -> None:
    for kind, written_path, package in read_pointer(pointer_path, files.read_text):
        path = posixpath.normpath(decode_percent(written_path))
        if kind == "glossary" and path in files.kinds:
            files.promote([path], kind)
        elif (
            kind == "record" and path in files.listing.directories and not is_configured(kind, files.settings)
        ):
            tree = files.listing.list_tree(path)
            files.promote((file for directory in tree for file in files.listing.list_files(directory)), kind)
            files.add_to_group("record_folder", path)
            files.pointed_packages[path] = package


def _follow_imports(files: Classification) -> None:
    """Markdown that a rules file imports with `@path` is loaded with it, so it is a rules file too."""
    importers = files.list_kind("rules")
    for _ in range(_MAX_IMPORT_DEPTH):
        targets = {
            posixpath.normpath(posixpath.join(get_parent(path), target))
            for path in importers
            for target in content_signals.find_imports(files.read_text(path))
        }
        importers = sorted(path for path in targets if files.kinds.get(path) == "document")
        files.add_to_group("imported", *importers)
        files.kinds |= dict.fromkeys(importers, "rules")
