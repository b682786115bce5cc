"""Parse and match the values of the `paths.*` settings: a file, a directory, a glob or `FILE#section`."""

import os
from typing import NamedTuple
lazy import glob
lazy import re

from docurator.store.workspace.file_kinds import (
    MARKDOWN_EXTENSIONS,
    SETTING_BY_KIND,
    classify_by_convention,
    normalize_path,
)
from docurator.store.workspace.settings import Settings, make_settings_error

# `paths.skills` names directories of skills, and leaves commands and subagents where the hosts keep them.
CONFIGURABLE_KINDS = frozendict(
    {kind: key for kind, key in SETTING_BY_KIND.items() if kind not in ("command", "subagent")}
)
SECTION_KINDS = ("glossary", "decision_log", "board")  # these can be one section of a file


class PathPattern(NamedTuple):
    path: str
    section: str = ""

    @property
    def is_glob(self) -> bool:
        return "*" in self.path or "?" in self.path

    def matches_file(self, path: str) -> bool:
        if not self.is_glob:
            return path == self.path
        return bool(re.match(glob.translate(self.path, recursive=True, include_hidden=True, seps="/"), path))

    def matches_ancestor(self, path: str) -> bool:
        if not self.is_glob:
            return path.startswith(self.path + "/")
        return PathPattern(self.path + "/**").matches_file(path)


def _parse_pattern(value: str) -> PathPattern:
    path = normalize_path(value)
    for extension in MARKDOWN_EXTENSIONS:
        if (index := path.lower().find(extension + "#")) >= 0:
            end = index + len(extension)
            return PathPattern(path[:end], path[end + 1 :].strip())
    return PathPattern(path)


def list_patterns(settings: Settings, key: str) -> list[PathPattern]:
    """Return the patterns of the setting `paths.KEY`."""
    return [*map(_parse_pattern, settings[f"paths.{key}"])]


def list_literal_paths(settings: Settings, key: str) -> list[str]:
    """Return the files and directories that `paths.KEY` names without a glob."""
    return [pattern.path for pattern in list_patterns(settings, key) if not pattern.is_glob]


def validate_patterns(root: str, settings: Settings) -> None:
    """Raise `DocuratorError` if a `paths.*` value is outside `root` or names a missing file."""
    for key in sorted(set(CONFIGURABLE_KINDS.values())):
        for value, pattern in zip(settings[f"paths.{key}"], list_patterns(settings, key), strict=True):
            absolute_path = os.path.join(root, pattern.path)
            if ".." in pattern.path.split("/") or not os.path.realpath(absolute_path).startswith(
                root + os.sep
            ):
                raise make_settings_error(f"`paths.{key}` names {value}, which is not inside the project.")
            if not pattern.is_glob and not os.path.exists(absolute_path):
                raise make_settings_error(
                    f"`paths.{key}` names {value}, which does not exist.", "Correct the path or create it."
                )
        _validate_sections(key, [pattern for pattern in list_patterns(settings, key) if pattern.section])


def _validate_sections(key: str, patterns: list[PathPattern]) -> None:
    for index, (path, section) in enumerate(patterns):
        if key not in map(SETTING_BY_KIND.get, SECTION_KINDS):
            fix = "Name the whole file. Only a glossary, a decision log or a board can be a section."
            raise make_settings_error(f"`paths.{key}` names a section, {path}#{section}.", fix)
        if key != "glossary" and any(other.path == path for other in patterns[:index]):
            fix = "Put them below one heading, and name that."
            raise make_settings_error(f"`paths.{key}` names more than one section of {path}.", fix)


def _matches_kind(pattern: PathPattern, kind: str, path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    is_markdown = name.endswith(MARKDOWN_EXTENSIONS)
    if pattern.section or (pattern.is_glob and not is_markdown):
        return False
    if pattern.matches_file(path):
        # A wildcard in the file name, as in `docs/adr/*.md`, selects records. A fixed name selects logs.
        has_fixed_name = not PathPattern(pattern.path.rpartition("/")[2]).is_glob
        if kind in ("record", "decision_log"):
            return has_fixed_name == (kind == "decision_log")
        return kind != "skill" or has_fixed_name or name == "skill.md"
    is_inside = is_markdown and kind != "decision_log" and pattern.matches_ancestor(path)
    return is_inside and (kind != "skill" or name == "skill.md")


def find_configured_kind(path: str, settings: Settings) -> str:
    """Return the kind that a `paths.*` setting gives the whole file `path`, or ""."""
    for kind, key in CONFIGURABLE_KINDS.items():
        if settings[f"paths.{key}"] and any(
            _matches_kind(pattern, kind, path) for pattern in list_patterns(settings, key)
        ):
            return kind
    return ""


def is_configured(kind: str, settings: Settings) -> bool:
    """Return whether a `paths.*` setting replaces the conventional paths of `kind`."""
    return kind in CONFIGURABLE_KINDS and bool(settings[f"paths.{CONFIGURABLE_KINDS[kind]}"])


def classify_by_settings(path: str, settings: Settings) -> str:
    """Return the kind of `path` according to `settings`, else to convention."""
    if kind := find_configured_kind(path, settings):
        return kind
    kind = classify_by_convention(path)
    return "document" if is_configured(kind, settings) else kind
