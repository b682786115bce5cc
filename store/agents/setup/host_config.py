"""Add and remove docurator's hook and MCP entries in each host's settings files."""

import os
import re
import shutil
from collections.abc import Callable
from typing import Any, NamedTuple

from docurator.store.agents.setup import codex_config, json_edit
from docurator.store.loading.hosts import HOST_RULES

PROGRAM_NAME = "docurator"
_MCP_SERVER_CONFIG = {"command": PROGRAM_NAME, "args": ["mcp"]}
_OPENCODE_SERVER_CONFIG = {"type": "local", "command": [PROGRAM_NAME, "mcp"]}
_OPENCODE_SCHEMA = "https://opencode.ai/config.json"  # opencode rewrites a file that lacks `$schema`.
_EMPTY_SETTINGS = ("{}", '{"version":1}', f'{{"$schema":"{_OPENCODE_SCHEMA}"}}')


class HostConfig(NamedTuple):
    event_matchers: dict[str, str]  # Keyed by event name.
    mcp_file: str
    skills_directory: str
    trust_instructions: str


_SESSION_EVENTS = dict.fromkeys(("SessionStart", "SubagentStart", "UserPromptSubmit"), "")
HOSTS = {
    "claude": HostConfig(
        _SESSION_EVENTS | {"UserPromptExpansion": "", "PreToolUse": "Edit|Write|Skill"},
        ".mcp.json",
        ".claude/skills",
        "start it in this directory, trust the directory, and approve the docurator MCP server",
    ),
    "codex": HostConfig(
        _SESSION_EVENTS | {"PreToolUse": "apply_patch|Bash"},
        ".codex/config.toml",
        ".agents/skills",
        "trust the project, then trust its hooks (untrusted ones are skipped silently)",
    ),
    "gemini": HostConfig(
        {"SessionStart": "", "BeforeAgent": "", "BeforeTool": "^(write_file|replace|activate_skill)$"},
        ".gemini/settings.json",
        ".agents/skills",
        "trust the directory",
    ),
    "cursor": HostConfig(
        {"sessionStart": "", "beforeSubmitPrompt": "", "preToolUse": "^(Write|Delete|Read)$"},
        ".cursor/mcp.json",
        ".agents/skills",
        "trust the workspace and approve the docurator MCP server",
    ),
    "copilot": HostConfig(
        _SESSION_EVENTS | {"PreToolUse": "Edit|Write|skill"},
        ".mcp.json",
        ".agents/skills",
        "trust the directory",
    ),
    "opencode": HostConfig({}, "opencode.json", ".agents/skills", "restart it to load the plugin"),
}


def is_installed(host_name: str, root: str) -> bool:
    """Return whether the host has a directory in `root` or the home directory, or a program on `PATH`."""
    user_directory = HOST_RULES[host_name].user_directory or f".{host_name}"
    directories = (os.path.join(root, f".{host_name}"), os.path.expanduser(f"~/{user_directory}"))
    return any(map(os.path.isdir, directories)) or shutil.which(host_name) is not None


def find_mcp_file(root: str, host_name: str) -> str:
    has_jsonc_file = host_name == "opencode" and os.path.lexists(os.path.join(root, "opencode.jsonc"))
    return "opencode.jsonc" if has_jsonc_file else HOSTS[host_name].mcp_file


def _build_hook_command(host_name: str) -> str:
    """Return the hook's shell command. It prints `{}` (no decision) if docurator is not installed.

    Cursor also runs Claude Code's hooks and deduplicates only identical commands.
    """
    return f"{PROGRAM_NAME} hook {'claude' if host_name == 'cursor' else host_name} || echo {{}}"


def _is_docurator_hook(value: Any) -> bool:
    return isinstance(value, dict) and bool(re.match(rf"{PROGRAM_NAME} hook \w+", str(value.get("command"))))


def _contains_docurator_hook(group: Any) -> bool:
    hooks = group.get("hooks", [group]) if isinstance(group, dict) else None
    return isinstance(hooks, list) and any(f"{PROGRAM_NAME} hook " in str(hook) for hook in hooks)


def _is_docurator_server(value: Any) -> bool:
    return isinstance(value, dict) and any(
        all(value.get(key) == expected for key, expected in config.items())
        for config in (_MCP_SERVER_CONFIG, _OPENCODE_SERVER_CONFIG)
    )


def _validate_settings(text: str, host_name: str) -> str:
    """Return the JSON `text`, or the content of a new file if it is blank."""
    if not text.strip():
        return (
            json_edit.add_value("{}\n", ("$schema",), _OPENCODE_SCHEMA) if host_name == "opencode" else "{}\n"
        )
    json_edit.parse_jsonc(text)
    return text


def _build_hook_entry(host_name: str) -> dict[str, Any]:
    command = _build_hook_command(host_name)
    match host_name:
        case "cursor":
            return {"command": command, "timeout": 10}
        case "copilot":
            return {"type": "command", "command": command, "timeoutSec": 10}
        case "gemini":
            return {
                "hooks": [{"name": PROGRAM_NAME, "type": "command", "command": command, "timeout": 10_000}]
            }
    return {"hooks": [{"type": "command", "command": command, "timeout": 10}]}


def add_hooks(text: str, host_name: str) -> str:
    """Return `text` with the hooks for `host_name` added.

    Like the other edit functions in this module, raise `ValueError` if `text` cannot be parsed.
    """
    text = _validate_settings(text, host_name)
    if host_name in ("cursor", "copilot"):
        text = json_edit.add_value(text, ("version",), 1)
    for event, matcher in HOSTS[host_name].event_matchers.items():
        entry = ({"matcher": matcher} if matcher else {}) | _build_hook_entry(host_name)
        text = json_edit.add_value(text, ("hooks", event), entry, _contains_docurator_hook)
    return text


def add_mcp_server(text: str, host_name: str) -> str:
    if host_name == "codex":
        return codex_config.add_server(text, PROGRAM_NAME, _MCP_SERVER_CONFIG)
    text = _validate_settings(text, host_name)
    if host_name == "opencode":
        return json_edit.add_value(text, ("mcp", PROGRAM_NAME), _OPENCODE_SERVER_CONFIG)
    transport = {"type": "stdio"} if HOSTS[host_name].mcp_file == ".mcp.json" else {}
    return json_edit.add_value(text, ("mcpServers", PROGRAM_NAME), transport | _MCP_SERVER_CONFIG)


def add_opencode_instructions(text: str, path: str) -> str:
    text = _validate_settings(text, "opencode")
    return json_edit.add_value(text, ("instructions",), path, lambda item: item in (path, f"./{path}"))


def _remove_values(text: str, is_managed: Callable[[Any], bool]) -> str:
    json_edit.parse_jsonc(text)
    remaining_text = json_edit.remove_values(text, is_managed)
    is_empty = remaining_text != text and "".join(remaining_text.split()) in _EMPTY_SETTINGS
    return "" if is_empty else remaining_text


def remove_opencode_instructions(text: str, path: str) -> str:
    return _remove_values(text, lambda value: value == path) if path in text else text


def remove_host_config(path: str, text: str) -> str:
    """Return `text` without docurator's entries, or "" if it has no other settings."""
    if PROGRAM_NAME not in text:
        return text
    if path.endswith(".toml"):
        return codex_config.remove_entries(text, PROGRAM_NAME, _is_docurator_server)
    return _remove_values(text, lambda value: _is_docurator_hook(value) or _is_docurator_server(value))
