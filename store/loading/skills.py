"""List the skills, commands and subagents that one host can load, and the skills that it cannot."""

import posixpath
from collections.abc import Iterator
from functools import partial

from docurator.store.loading.hosts import HostRules
from docurator.store.loading.instructions import parse_leniently
from docurator.store.loading.model import Load, LoadedFile, Omission
from docurator.store.loading.tokens import estimate_tokens
from docurator.store.loading.tree import FileTree, get_entry_type, walk_files

_SKILL_FILE = "SKILL.md"
_MAX_GROUP_DEPTH = 5
_NON_SKILL_STEMS = ("readme", "index", "catalog", "skills", "skill", "template", "_template")


def _find_skill_files(tree: FileTree, directory: str, depth: int = 0) -> Iterator[tuple[str, int]]:
    """Yield each skill file below `directory`, in any letter case, with the depth of its directory."""
    entries = tree.list_directory(directory)
    names = [
        name for name, is_directory in entries.items() if name.lower() == "skill.md" and not is_directory
    ]
    if names and depth:
        yield f"{directory}/{_SKILL_FILE if _SKILL_FILE in names else names[0]}", depth
    elif depth < _MAX_GROUP_DEPTH:
        for name, is_directory in entries.items():
            if is_directory and not name.startswith(".") and name != "node_modules":
                yield from _find_skill_files(tree, f"{directory}/{name}", depth + 1)


def _make_omission(host: HostRules, path: str, reason: str, fix: str, line: int = 1) -> Omission:
    return Omission(host.name, path, line, "skill", f"{host.title} cannot load this skill: {reason}.", fix)


def _iter_flat_skill_omissions(tree: FileTree, host: HostRules, directory: str) -> Iterator[Omission]:
    """Yield an omission for each `directory/NAME.md` with a skill's front matter. No host loads it.

    A rules file, such as one that another imports, loads by other means.
    """
    entries = tree.list_directory(directory)
    for filename, is_directory in entries.items():
        stem, extension = posixpath.splitext(filename)
        if is_directory or extension.lower() != ".md" or stem.lower() in _NON_SKILL_STEMS or stem in entries:
            continue
        path = f"{directory}/{filename}"
        front_matter = parse_leniently(path, tree.read_bytes(path) or b"").front_matter
        is_skill = front_matter.get("name") or front_matter.get("description")
        if is_skill and tree.get_real_path(path) not in tree.list_memory_paths():
            fix = f"Move it to {directory}/{stem}/{_SKILL_FILE}."
            yield _make_omission(host, path, f"it is not a directory with a {_SKILL_FILE}", fix)


def _load_skill(tree: FileTree, host: HostRules, path: str, depth: int) -> LoadedFile | Omission:
    omit_skill = partial(_make_omission, host, path)
    directory, filename = posixpath.split(path)
    if filename != _SKILL_FILE:
        return omit_skill(f"its file is named {filename}", f"Rename it to {_SKILL_FILE}.")
    if depth > 1 and not host.loads_grouped_skills:
        skills_directory = directory.rsplit("/", depth)[0]
        return omit_skill(
            f"it is not directly in {skills_directory}", "Move its directory, or add a symlink."
        )
    document = parse_leniently(path, tree.read_bytes(path) or b"")
    front_matter = document.front_matter
    description = front_matter.get("description")
    if host.requires_skill_description and not description:
        return omit_skill("it has no `description` in its front matter", "Say when to use the skill.")
    if 0 < host.skill_description_limit < len(description):
        reason = f"its description has {len(description):,} characters, over {host.skill_description_limit:,}"
        return omit_skill(reason, "Shorten the description.", front_matter.fields["description"].line + 1)
    name = front_matter.get("name") or posixpath.basename(directory)
    is_listed = not host.lists_skill_descriptions or front_matter.get("disable-model-invocation") != "true"
    listing = f"- {name}: {description if host.lists_skill_descriptions else path}\n" if is_listed else ""
    return LoadedFile(
        host.name,
        path,
        Load.ON_DEMAND,
        "skill",
        len(document.data),
        estimate_tokens(document.get_text()),
        listing_tokens=estimate_tokens(listing),
    )


def load_skills(
    tree: FileTree, host: HostRules, start_directories: list[str], subdirectories: list[str]
) -> tuple[list[LoadedFile], list[Omission]]:
    """Return the skills that `host` finds, one copy of each, and those that it finds but cannot load."""
    directories = start_directories if host.loads_parent_skills else start_directories[-1:]
    files: dict[tuple[str, str], LoadedFile] = {}
    omissions: list[Omission] = []
    for directory in directories + (subdirectories if host.loads_nested_skills else []):
        for skills_directory in (posixpath.join(directory, name) for name in host.skill_directories):
            if get_entry_type(tree, skills_directory) != "directory":
                continue
            omissions += _iter_flat_skill_omissions(tree, host, skills_directory)
            for path, depth in _find_skill_files(tree, skills_directory):
                match _load_skill(tree, host, path, depth):
                    case Omission() as omission:
                        omissions.append(omission)
                    case file:
                        key = (directory, path.removeprefix(skills_directory))
                        files.setdefault(
                            key, file if directory in directories else file._replace(listing_tokens=0)
                        )
    loaded_paths = {tree.get_real_path(file.path or "") for file in files.values()}
    return [*files.values()], [
        item for item in omissions if tree.get_real_path(item.path) not in loaded_paths
    ]


def load_commands(tree: FileTree, host: HostRules) -> Iterator[LoadedFile]:
    """Yield the command and subagent files of `host`."""
    for directory in host.on_demand_directories:
        for path in walk_files(tree, directory):
            if path.endswith((".md", ".toml")) and (data := tree.read_bytes(path)):
                token_count = estimate_tokens(data.decode("utf-8-sig", "replace"))
                yield LoadedFile(host.name, path, Load.ON_DEMAND, "command", len(data), token_count)
