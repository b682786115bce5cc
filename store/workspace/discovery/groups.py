"""Arrange the classified files in the groups of `layout.Layout`."""

from collections.abc import Container

from docurator.store.workspace import content_signals
from docurator.store.workspace.discovery.classification import Classification, get_parent, is_in_root_package
from docurator.store.workspace.file_kinds import (
    HOST_DIRECTORIES,
    RECORD_DIRECTORIES,
    SETTING_BY_KIND,
    classify_by_convention,
    find_package_depth,
)
from docurator.store.workspace.listing import include_ancestors
from docurator.store.workspace.path_patterns import (
    SECTION_KINDS,
    list_patterns,
)


def _find_sections(files: Classification, kind: str) -> dict[str, list[str]]:
    """Return, by path, the headings of the sections that are of `kind` although their file is not."""
    sections: dict[str, list[str]] = {}
    patterns = list_patterns(files.settings, SETTING_BY_KIND[kind])
    for pattern in patterns:
        for path in filter(pattern.matches_file, files.kinds) if pattern.section else ():
            sections.setdefault(path, []).append(pattern.section)
    for path in files.list_kind("rules") if kind == "glossary" and not patterns else ():
        if titles := content_signals.find_glossary_headings(files.read_text(path)):
            sections[path] = titles
    return sections


def _find_package(files: Classification, path: str) -> str:
    """Return the directory of the sub-package that the glossary or decision file `path` belongs to."""
    for directory, package in files.pointed_packages.items():
        if path.startswith(directory + "/"):
            return package
    directories = path.split("/")[:-1]
    depth = find_package_depth(directories)
    package = "/".join(directories[:depth])
    has_own_directory = depth < len(directories) and directories[depth].lower() not in RECORD_DIRECTORIES
    if has_own_directory or path.endswith(("/CONTEXT.md", "/AGENTS.md", "/CLAUDE.md", "/GEMINI.md")):
        return package
    while package and not files.has_manifest(package):
        package = get_parent(package)
    return package


def _sort_paths(
    files: Classification, kind: str, packages: dict[str, str], section_paths: Container[str]
) -> None:
    """Sort by path, root package first. The first glossary, board or log receives new entries."""
    patterns = list_patterns(files.settings, SETTING_BY_KIND[kind])

    def get_rank(path: str) -> tuple[int, bool, bool, bool, bool, int, str]:
        return (
            next(
                (index for index, pattern in enumerate(patterns) if pattern.matches_file(path)),
                len(patterns),
            ),
            path in packages,
            path in section_paths,
            not path.lower().rpartition("/")[2].startswith(("glossary", "state", "progress")),
            not is_in_root_package(path),
            path.count("/"),
            path,
        )

    def get_package_rank(path: str) -> tuple[bool, str]:
        is_host_file = "/" not in path or path.partition("/")[0] in HOST_DIRECTORIES
        return path in packages or (kind == "rules" and not is_host_file), path

    is_ranked = kind in ("glossary", "board", "decision_log")
    files.groups.get(kind, []).sort(key=get_rank if is_ranked else get_package_rank)


def _list_record_directories(files: Classification) -> list[str]:
    if patterns := list_patterns(files.settings, "decisions"):
        return [
            path for pattern in patterns for path in filter(pattern.matches_file, files.listing.directories)
        ]
    occupied = include_ancestors(map(get_parent, files.list_kind("record")))
    rejected = {get_parent(path) for path in files.list_kind("document")} - occupied
    return [
        path
        for path in sorted(files.listing.directories)
        if path.rpartition("/")[2].lower() in RECORD_DIRECTORIES
        and is_in_root_package(path + "/")
        and path not in rejected
        and classify_by_convention(path + "/0.md") == "record"
    ]


def build_groups(files: Classification) -> dict[str, list[str]]:
    skill_files = set(files.groups.get("skill_file", ()))
    for path, kind in sorted(files.kinds.items()):
        is_nearby = is_in_root_package(path) or path in skill_files
        files.add_to_group(kind if kind != "document" or is_nearby else "other_document", path)
    sections = {kind: _find_sections(files, kind) for kind in SECTION_KINDS}
    for kind, titles_by_path in sections.items():
        for path, titles in titles_by_path.items():
            files.add_to_group(f"{kind} section", *(f"{path}\n{title}" for title in titles))
            files.add_to_group(kind, path)
    entry_paths = [
        *files.list_kind("glossary", "record", "decision_log"),
        *sections["glossary"],
        *sections["decision_log"],
    ]
    packages = {path: package for path in entry_paths if (package := _find_package(files, path))}
    files.add_to_group("package", *(f"{path}\n{package}" for path, package in packages.items()))
    for kind in SETTING_BY_KIND:
        _sort_paths(files, kind, packages, sections.get(kind, ()))
    files.add_to_group("record_folder", *_list_record_directories(files))
    for path, entries in files.listing.directories.items():
        if entries[3]:
            files.add_to_group("unlisted", f"{path.encode(errors='replace').decode()}\n{entries[3]}")
    memory_paths = [path for kind in SETTING_BY_KIND for path in files.groups.get(kind, ())]
    standard_directories = (path for path in files.listing.directories if is_in_root_package(path + "/"))
    directories = [*map(get_parent, memory_paths), *standard_directories, *files.pointed_packages]
    files.groups["folder"] = sorted(include_ancestors(directories + files.groups.pop("linked", [])))
    return {group: list(dict.fromkeys(values)) for group, values in files.groups.items()}
