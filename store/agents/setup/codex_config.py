"""Add and remove docurator's entries in Codex's `config.toml`. Invalid TOML raises `ValueError`."""

import re
from collections.abc import Callable
from typing import Any

lazy import tomlkit

_MARKER = "# added by docurator"
# By default, Codex starts a session without the tools of a server that needs more than one second.
_MCP_STARTUP_GRACE_MS = 10_000


def add_setting(text: str, key: str, value: int) -> str:
    """Return `text` with the top-level `key` set, unless it has a value."""
    if key in tomlkit.parse(text):
        return text
    return f"{key} = {value}  {_MARKER}{'\r\n' if '\r\n' in text else '\n'}{text}"


def add_server(text: str, name: str, server: dict[str, Any]) -> str:
    settings = tomlkit.parse(text)
    servers = settings.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if not isinstance(servers, dict):
        raise ValueError("`mcp_servers` is not a table")
    servers.setdefault(name, server)
    return add_setting(tomlkit.dumps(settings), "mcp_optional_startup_grace_ms", _MCP_STARTUP_GRACE_MS)


def remove_entries(text: str, name: str, is_managed: Callable[[Any], bool]) -> str:
    """Return `text` without the added settings, and without the server `name` if `is_managed` accepts it."""
    text = re.sub(rf"(?m)^\w+ = \d+  {_MARKER}\r?\n", "", text)
    settings = tomlkit.parse(text)
    servers = settings.get("mcp_servers")
    if not isinstance(servers, dict) or not is_managed(servers.get(name)):
        return text
    del servers[name]
    return re.sub(r"(\r?\n)\s*\Z", r"\1", tomlkit.dumps(settings)).lstrip("\n")
