"""Detect the hosts that a project uses, and apply the project settings that change their loading rules."""

import re
from typing import Any
lazy import json
lazy import tomllib

from docurator.store.loading.hosts import HOST_RULES, HostRules
from docurator.store.loading.tree import FileTree, get_entry_type

_JSON_STRING_OR_EXTENSION = r'(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[]}])'


def list_hosts_in_use(tree: FileTree) -> list[str]:
    """Return the hosts that have files in the project. The result does not depend on the machine."""
    names = {path.rpartition("/")[2] for path in tree.list_memory_paths()}
    return [
        name
        for name, host in HOST_RULES.items()
        if any(marker in names or get_entry_type(tree, marker) for marker in host.markers)
    ]


def list_connected_hosts(tree: FileTree) -> list[str]:
    """Return the hosts whose project settings call docurator's hook."""
    return [
        name
        for name, host in HOST_RULES.items()
        if b"docurator hook" in (tree.read_bytes(host.hooks_file) or b"")
    ]


def _read_setting(tree: FileTree, path: str, *keys: str) -> Any:
    """Return the value at `keys` in the JSONC or TOML file `path`; None if it is absent or invalid."""
    text = (tree.read_bytes(path) or b"").decode("utf-8-sig", "replace")
    if keys[-1] not in text:
        return None
    try:
        is_toml = path.endswith(".toml")
        value = tomllib.loads(text) if is_toml else json.loads(re.sub(_JSON_STRING_OR_EXTENSION, r"\1", text))
    except ValueError, RecursionError:
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _read_names(tree: FileTree, path: str, *keys: str) -> tuple[str, ...]:
    value = _read_setting(tree, path, *keys)
    items = value if isinstance(value, list) else [value]
    return tuple(item.removeprefix("./") for item in items if isinstance(item, str) and item)


def load_host_rules(tree: FileTree, name: str) -> HostRules:
    """Return the rules of host `name`, with the project's settings for that host applied."""
    host = HOST_RULES[name]
    match name:
        case "codex":
            limit = _read_setting(tree, ".codex/config.toml", "project_doc_max_bytes")
            return host._replace(
                total_byte_limit=limit if type(limit) is int and limit > 0 else host.total_byte_limit,
                files=host.files + _read_names(tree, ".codex/config.toml", "project_doc_fallback_filenames"),
            )
        case "gemini":
            path = ".gemini/settings.json"
            files = _read_names(tree, path, "context", "fileName") or _read_names(
                tree, path, "contextFileName"
            )
            return host._replace(files=files or host.files)
        case "opencode":
            return host._replace(
                root_globs=_read_names(tree, "opencode.json", "instructions")
                + _read_names(tree, "opencode.jsonc", "instructions")
            )
    return host
