"""Test whether any decision governs a path, from one small record and without opening the cache.

This runs before every edit. The record has every scope, and a signature of the files that they came from.
"""

from typing import Any
lazy import re

from docurator.store.project import Project
from docurator.store.storage import local_files
lazy from docurator.store.sources.decisions import list_watched_paths
lazy from docurator.store.sources.decisions.governed_paths import load_scopes

_NAMESPACE = "scopes"


def _get_required_text(glob: str) -> str:
    """Return the longest text that every path matching `glob` contains."""
    literal_parts = re.split(r"\{.*\}|\[.*\]|[*?]", glob.removeprefix("./"))
    return max((part.strip("/") for part in literal_parts), key=len)


def update_record(project: Project) -> dict[str, Any]:
    watched_paths = list_watched_paths(project)
    signature = project.cache.compute_signature(watched_paths)
    globs = (glob for scope in load_scopes(project).values() for glob in scope if not glob.startswith("!"))
    record = {
        "paths": watched_paths,
        "signature": signature,
        "texts": sorted(set(map(_get_required_text, globs))),
    }
    if signature is not None:
        local_files.write_record(project.location, _NAMESPACE, project.location.scope, record)
    return record


def filter_candidate_paths(project: Project, paths: list[str]) -> list[str]:
    """Return a superset of the `paths` that a decision governs."""
    default = {"paths": [], "signature": 0, "texts": []}
    record = local_files.read_record(project.location, _NAMESPACE, project.location.scope, default)
    if record["signature"] != project.cache.compute_signature([*map(str, record["paths"])]):
        record = update_record(project)
    return [path for path in paths if any(str(text) in path for text in record["texts"])]
