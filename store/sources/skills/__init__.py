"""Skills: directories with a `SKILL.md`, under any host. Copies under several hosts form one entry."""

from docurator.store.core.entries import Diagnostic, Skill
from docurator.store.core.text import normalize_name
from docurator.store.sources.lookup import assign_unique_ids, find_unique_entry
from docurator.store.sources.parse_result import ParseResult
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.sources.skills.reader import read_document
lazy from docurator.store.workspace.file_kinds import find_package_depth


def _parse_files(snapshot: ProjectSnapshot) -> dict[str, ParseResult]:
    return snapshot.parse_files("skills", lambda document: read_document(document), "skill")


def list_skills(snapshot: ProjectSnapshot) -> list[Skill]:
    return snapshot.cache_entries(
        "skills", Skill, snapshot.list_paths("skill"), lambda: _merge_copies(snapshot)
    )


def list_diagnostics(snapshot: ProjectSnapshot) -> list[Diagnostic]:
    return [diagnostic for result in _parse_files(snapshot).values() for diagnostic in result.diagnostics]


def find_skill(snapshot: ProjectSnapshot, reference: str) -> Skill | None:
    """Return the skill that matches `reference` by id, else by name, else by directory name or path."""
    normalized_reference, skills = normalize_name(reference.removeprefix("skill:")), list_skills(snapshot)
    return find_unique_entry(
        skills, reference, lambda skill: normalize_name(skill.name) == normalized_reference
    ) or find_unique_entry(
        skills,
        reference,
        lambda skill: any(
            normalized_reference in (normalize_name(path), normalize_name(get_directory_name(path)))
            for path in (skill.path, *skill.copies)
        ),
    )


def get_directory_name(path: str) -> str:
    return path.rpartition("/")[0].rpartition("/")[2]


def _merge_copies(snapshot: ProjectSnapshot) -> list[Skill]:
    """Return one entry for each group of copies.

    Skills with the same name under one host, or in two packages, are distinct unless their descriptions are
    equal.
    """
    groups: list[list[Skill]] = []
    groups_by_name: dict[str, list[list[Skill]]] = {}
    for result in _parse_files(snapshot).values():
        for skill in result.entries:
            candidate_groups = groups_by_name.setdefault(normalize_name(skill.name), [])
            group = next((group for group in candidate_groups if _is_copy(skill, group)), None)
            if group is None:
                group = []
                candidate_groups.append(group)
                groups.append(group)
            group.append(skill)
    return assign_unique_ids(map(_select_primary_copy, groups))


def get_package_directory(path: str) -> str:
    """Return the sub-package that contains the skill, command or subagent `path`, or "" for the root."""
    directories = path.split("/")[:-1]
    depth = find_package_depth(directories)
    is_in_root = depth == len(directories) or directories[0] == "plugins"
    return "" if is_in_root else "/".join(directories[:depth])


def _get_host_directory(path: str) -> str:
    return path.removeprefix(get_package_directory(path)).lstrip("/").partition("/")[0]


def _is_copy(skill: Skill, group: list[Skill]) -> bool:
    if skill.description and skill.description == group[0].description:
        return True
    is_in_same_package = get_package_directory(skill.path) == get_package_directory(group[0].path)
    return is_in_same_package and _get_host_directory(skill.path) not in {
        _get_host_directory(member.path) for member in group
    }


def _select_primary_copy(group: list[Skill]) -> Skill:
    """Return the entry for `group`: the most recently verified copy, then one with a gate, then the
    longest.
    """
    primary = max(group, key=lambda skill: (skill.verified, bool(skill.gate), skill.end))
    return primary._replace(copies=tuple(skill.path for skill in group if skill is not primary))
