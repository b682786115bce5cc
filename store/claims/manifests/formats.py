"""Load JSON, TOML and YAML manifests, and navigate their tables."""

import json
import tomllib
from typing import Any

lazy import yaml


class ManifestError(Exception):
    """A manifest is malformed, so what it defines is unknown."""


def load_manifest(path: str, text: str) -> Any:
    """Parse `text` in the format that the extension of `path` names. YAML scalars stay strings."""
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        return yaml.load(text, yaml.CBaseLoader) if path.endswith((".yml", ".yaml")) else json.loads(text)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise ManifestError(path) from error


def get_table(data: Any, *keys: str) -> dict[str, Any]:
    """Return the mapping at `keys` in `data`; an empty one if it is missing or has another type."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def get_list(data: Any, *keys: str) -> list[Any]:
    value = get_table(data, *keys[:-1]).get(keys[-1])
    return value if isinstance(value, list) else []
