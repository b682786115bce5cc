"""Add a skill, with its approval date as the verification date.

Fields: `name`, `description`, `text`, `verify`.
"""

import re
from collections import Counter

from docurator.store.core.changes import Change, Fields, FileChange, Plan
from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.core.similarity import Passage, PassageIndex
from docurator.store.core.text import collapse_whitespace, normalize_name, split_lines
from docurator.store.sources import skills
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document
from docurator.store.workspace.file_kinds import HOST_DIRECTORIES
from docurator.store.workspace.path_patterns import list_literal_paths
lazy from docurator.store.markdown.front_matter import format_yaml_scalar

_MAX_NAME_LENGTH, _MAX_DESCRIPTION_LENGTH = 64, 1024


def _parse_name(fields: Fields) -> str:
    """Return the `name` field in Agent Skills format: "Publish a post" becomes "publish-a-post"."""
    name = "-".join(re.findall(r"[^\W_]+", normalize_name(fields.get("name", ""))))
    if not 0 < len(name) <= _MAX_NAME_LENGTH:
        message = f"A skill needs a name of 1 to {_MAX_NAME_LENGTH} letters, digits and hyphens."
        raise DocuratorError("INVALID_INPUT", message, "Name it after its task, as in publish-post.")
    return name


def _parse_description(fields: Fields) -> str:
    description = collapse_whitespace(fields.get("description", ""))
    if not 0 < len(description) <= _MAX_DESCRIPTION_LENGTH:
        message = f"A skill needs a description of 1 to {_MAX_DESCRIPTION_LENGTH} characters."
        raise DocuratorError("INVALID_INPUT", message, "Describe what it does and when to use it.")
    return description


def _choose_path(snapshot: ProjectSnapshot, name: str) -> str:
    """Return the path of the existing skill `name`, or a path for a new one.

    Prefer a configured directory, then the one with the most skills, then the default of the project's host.
    """
    if existing := skills.find_skill(snapshot, name):
        return existing.path
    directories = [
        path for path in list_literal_paths(snapshot.settings, "skills") if not path.endswith(".md")
    ]
    used_directories = (
        path.partition("skills/")[0] + "skills"
        for path in snapshot.list_paths("skill")
        if "skills/" in path and (snapshot.settings["paths.skills"] or not skills.get_package_directory(path))
    )
    directories += [directory for directory, _ in Counter(used_directories).most_common()]
    directories += [
        directory for directory in snapshot.list_paths("folder") if re.fullmatch(r"\.\w+/skills", directory)
    ]
    uses_claude = ".claude" in snapshot.list_paths("folder") or "CLAUDE.md" in snapshot.list_paths("rules")
    directories.append(".claude/skills" if uses_claude else ".agents/skills")
    return f"{directories[0]}/{name}/SKILL.md"


def _list_copy_paths(snapshot: ProjectSnapshot, path: str) -> list[str]:
    """Return `path`, then its equivalent under each host that mirrors every skill of the host of `path`.

    Each host reads only its own directory.
    """
    skills_by_host: dict[str, set[str]] = {}
    for skill_path in snapshot.list_paths("skill"):
        host, _, relative_path = skill_path.partition("/skills/")
        skills_by_host.setdefault(host, set()).add(relative_path)
    primary_host, _, relative_path = path.partition("/skills/")
    mirror_hosts = (
        host
        for host in HOST_DIRECTORIES
        if relative_path
        and primary_host in skills_by_host
        and skills_by_host[primary_host] <= skills_by_host.get(host, set())
    )
    by_real_path = {
        snapshot.resolve_path(copy_path): copy_path
        for copy_path in (*(f"{host}/skills/{relative_path}" for host in mirror_hosts), path)
    }
    return sorted(by_real_path.values(), key=path.__ne__)


def draft_change(snapshot: ProjectSnapshot, fields: Fields) -> Change:
    name = _parse_name(fields)
    if existing := skills.find_skill(snapshot, name):
        fix = f"Propose its new text with `docurator propose edit {existing.path}`."
        raise DocuratorError("ALREADY_EXISTS", f"There is already a skill named {existing.name}.", fix)
    _parse_description(fields)
    return Change("skill", "add", name, fields)


def find_target(snapshot: ProjectSnapshot, change: Change) -> str:
    return _choose_path(snapshot, _parse_name(change.fields))


def get_comparable_text(change: Change) -> list[str]:
    return [change.fields.get("description", "")]


def index_existing_text(snapshot: ProjectSnapshot, change: Change) -> PassageIndex:
    return snapshot.memoize(
        "skill passages",
        lambda: PassageIndex(
            Passage(skill.description, f"the description of {skill.name}", skill.name)
            for skill in skills.list_skills(snapshot)
        ),
    )


def find_conflict(snapshot: ProjectSnapshot, change: Change) -> tuple[str, str] | None:
    text = snapshot.read_text(find_target(snapshot, change))
    return ("", text) if text else None


def list_warnings(snapshot: ProjectSnapshot, change: Change) -> list[str]:
    return [] if change.fields.get("text", "").strip() else ["It has a description but no steps."]


def _quote_scalar(value: str) -> str:
    """Quote `value` for YAML and escape `---`, which some skill parsers treat as the end of the front
    matter.
    """
    return format_yaml_scalar(value, '"').replace("---", "--\\x2d")


def build_plan(snapshot: ProjectSnapshot, change: Change) -> Plan:
    fields = change.fields
    name, description, gate = (
        _parse_name(fields),
        _parse_description(fields),
        fields.get("verify", "").strip(),
    )
    is_plain_scalar = name[0].isalpha() and name not in ("true", "false", "null", "yes", "no", "on", "off")
    lines = [
        "---",
        f"name: {name if is_plain_scalar else _quote_scalar(name)}",
        f"description: {_quote_scalar(description)}",
    ]
    lines += [
        "metadata:",
        f'  last_verified: "{get_today()}"',
        *([f"  verify: {_quote_scalar(gate)}"] if gate else []),
    ]
    steps = [line.rstrip("\r\n") for line in split_lines(fields.get("text", "").strip() or description)]
    title = [] if steps[0].startswith("# ") else [f"# {collapse_whitespace(fields['name'])}", ""]
    lines += ["---", "", *title, *steps]
    if gate and not any("docurator verify" in line for line in steps):
        verify_command = f"`docurator verify {name} --run -- OUTPUT`"
        lines += [
            "",
            "## Check",
            "",
            f"Run {verify_command}, where OUTPUT is what you made. If it fails, fix that first.",
        ]
    path, data = _choose_path(snapshot, name), "".join(line + "\n" for line in lines).encode()
    front_matter = parse_valid_document(path, data).front_matter
    if front_matter.error or (front_matter.get("description"), front_matter.get("metadata.verify")) != (
        description,
        gate,
    ):
        message = "The description or gate would not round-trip through the YAML front matter."
        raise DocuratorError("UNSAFE_EDIT", message, "Remove any control characters from it.")
    return [
        FileChange(copy_path, snapshot.read_bytes(copy_path), data)
        for copy_path in _list_copy_paths(snapshot, path)
    ]
