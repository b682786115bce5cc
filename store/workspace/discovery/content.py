"""Correct the kinds that file names suggest by reading the files."""

import re

from docurator.store.workspace import content_signals
from docurator.store.workspace.discovery.classification import (
    Classification,
    get_parent,
    is_candidate,
    is_in_root_package,
)
from docurator.store.workspace.file_kinds import (
    HOST_DIRECTORIES,
    is_sample_path,
)

_NUMBERED_NAME = re.compile(r"(?i)(?:(?:adr|decision)[-_ ]?\d+|\d{3,}|\d{4}-\d\d-\d\d)[-_ .]")
_CONTEXT_NAME = re.compile(r"(?i)([-_ .\d]*)context\.")
_LOCALE_DIRECTORY = re.compile(
    r"(?i)(?<![^/])(?:i18n|locales?|translations?|de|es|fr|hi|id|it|ja|ko|pl|pt|ru|tr|uk|vi|zh)(?:[-_]\w{2,4})?/"
)
_ASSET_DIRECTORIES = frozenset(("instructions", "prompts", "assets", "resources", "presets", "personas"))
_SAMPLED_RECORD_COUNT = 4


def judge_records(files: Classification) -> None:
    """Sample each directory, to find records under any name and to reject pages about "decisions"."""
    paths_by_directory: dict[str, list[str]] = {}
    for path in files.list_kind("record", "document"):
        paths_by_directory.setdefault(get_parent(path), []).append(path)
    skill_files = {*files.groups.get("skill_file", ()), *files.groups.get("skill_fixture", ())}
    for directory, paths in paths_by_directory.items():
        numbered = [path for path in paths if _NUMBERED_NAME.match(path.rpartition("/")[2])]
        if files.kinds[paths[0]] == "record":
            if not _is_record_directory(files, numbered, paths):
                files.demote(paths)
        elif numbered and paths[0] not in skill_files and _may_hold_records(directory):
            texts = [*map(files.read_text, numbered[:_SAMPLED_RECORD_COUNT])]
            if sum(map(content_signals.has_record_structure, texts)) * 2 > len(texts):
                pages = [path for path in paths if re.search(r"(?i)/(?:readme|index|.*template)\.md$", path)]
                files.promote(numbered + pages, "record")


def _may_hold_records(directory: str) -> bool:
    has_other_purpose = re.search(
        r"(?i)(?<![^/])(?:_attic|plans?|specs?|tasks?|issues|\.planning)(?![^/])", directory
    )
    return bool(directory) and not has_other_purpose and not is_sample_path(directory + "/")


def _is_record_directory(files: Classification, numbered: list[str], paths: list[str]) -> bool:
    if _LOCALE_DIRECTORY.search(paths[0]) and _has_original(files, paths[0]):
        return False
    if numbered:
        return True
    texts = [*map(files.read_text, paths[:_SAMPLED_RECORD_COUNT])]
    if is_in_root_package(paths[0]):
        return sum(map(content_signals.is_tutorial, texts)) * 2 <= len(texts)
    return any(map(content_signals.has_decision_markers, texts))


def _has_original(files: Classification, path: str) -> bool:
    """Return whether `path`, in a locale directory, translates a file of the same name and kind."""
    name, kind = "/" + path.rpartition("/")[2], files.kinds[path]
    return any(
        f"/{other}".endswith(name) and not _LOCALE_DIRECTORY.search(other) for other in files.list_kind(kind)
    )


def judge_files(files: Classification) -> None:
    paths = files.list_kind("glossary", "decision_log", "rules")
    files.demote([path for path in paths if not _is_memory_file(files, path)])


def _is_asset_directory(files: Classification, directory: str) -> bool:
    """Return whether `directory` holds prompts that the product ships, and no code to instruct about."""
    entries = files.listing.get_directory(directory)
    has_code = entries.subdirectories or not all(map(is_candidate, entries.files.split("/")))
    return not has_code and not _ASSET_DIRECTORIES.isdisjoint(directory.lower().split("/"))


def _is_memory_file(files: Classification, path: str) -> bool:
    kind, directory = files.kinds[path], get_parent(path)
    if kind == "rules":
        is_in_host_directory = any(name in HOST_DIRECTORIES for name in directory.split("/"))
        return (
            not directory
            or is_in_host_directory
            or not (
                _is_asset_directory(files, directory)
                or content_signals.is_instruction_sample(files.read_text(path))
            )
        )
    if _LOCALE_DIRECTORY.search(path) and _has_original(files, path):
        return False
    if kind == "decision_log":
        text = files.read_text(path)
        if path.endswith(".mdx") or "/content/" in path:  # a page of a documentation site
            return content_signals.has_log_entries(text)
        if is_in_root_package(path):
            return not directory or not content_signals.is_tutorial(text)
        return content_signals.has_decision_markers(text) or path.endswith("/DECISIONS.md")
    # Only the root's CONTEXT.md is a glossary by convention. A numbered one is a chapter, as in arc42.
    name_match = _CONTEXT_NAME.match(path.rpartition("/")[2])
    if name_match and (directory or name_match[1]) and "glossary" not in directory:
        text = files.read_text(path)
        return content_signals.is_context_glossary(text) and not content_signals.is_api_page(text)
    return True
