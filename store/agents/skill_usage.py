"""Detect skill use: Claude Code and Gemini report it; for Codex and Cursor it is inferred."""

import re

from docurator.store.agents.hosts import COMMAND, PROMPT, HookEvent, get_first_string
from docurator.store.core.text import normalize_name
from docurator.store.project import Project
lazy from docurator.store.retrieval.tokenizer import strip_code, tokenize_text
lazy from docurator.store.sources.skills import get_directory_name

_SKILL_PREFIX_BY_HOST = {"codex": "$", "cursor": "/"}
_READ_COMMAND_PATTERN = r"(?:cat|sed -n|head|less|more|nl|bat|type|Get-Content)\b"


def detect_used_skills(project: Project, event: HookEvent) -> list[str]:
    """Return the names of the project's skills that `event` uses. Other skills are ignored."""
    referenced_names = {normalize_name(name) for name in _extract_skill_names(event) if name}
    if not referenced_names:
        return []
    return [
        skill.name
        for skill in project.list_skills()
        if referenced_names.intersection(
            map(normalize_name, (skill.name, *map(get_directory_name, (skill.path, *skill.copies))))
        )
    ]


def _extract_skill_names(event: HookEvent) -> list[str]:
    tool_input = event.tool_input
    if event.kind == PROMPT:
        prefix = _SKILL_PREFIX_BY_HOST.get(event.host)
        if not prefix or prefix not in event.prompt:
            return []
        return [word[1:] for word in tokenize_text(strip_code(event.prompt)) if word[0] == prefix]
    if event.kind == COMMAND:
        is_slash_command = event.get_string("expansion_type") != "mcp_prompt"
        return [_strip_plugin_prefix(event.get_string("command_name"))] if is_slash_command else []
    if event.tool in ("Skill", "activate_skill"):
        return [_strip_plugin_prefix(get_first_string(tool_input, "skill", "name"))]
    if event.tool == "Read":
        return _extract_skill_directory_names([get_first_string(tool_input, "file_path")])
    command = get_first_string(tool_input, "command")
    if event.tool != "Bash" or "SKILL.md" not in command or "*** Begin Patch" in command:
        return []
    subcommands = (subcommand.partition(">")[0].strip() for subcommand in re.split(r"[;|&\n]", command))
    return _extract_skill_directory_names(
        [
            word.strip("'\"")
            for subcommand in subcommands
            if re.match(_READ_COMMAND_PATTERN, subcommand)
            for word in subcommand.split()
        ]
    )


def _strip_plugin_prefix(name: str) -> str:
    return name.removeprefix("/").rpartition(":")[2]


def _extract_skill_directory_names(file_paths: list[str]) -> list[str]:
    split_paths = (file_path.replace("\\", "/").split("/") for file_path in file_paths)
    return [parts[-2] for parts in split_paths if len(parts) > 1 and parts[-1] == "SKILL.md"]
