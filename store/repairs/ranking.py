"""Rank stale claims by how often agents read their files."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress

from docurator.store.claims.cache import load_or_compute
from docurator.store.claims.model import ClaimResult
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import normalize_name
from docurator.store.loading.model import Load
from docurator.store.loading.tree import RecordingTree, list_ancestors
from docurator.store.project import Project
from docurator.store.review.usage_counts import load_usage
lazy from docurator.store.loading.context import list_loaded_files


def _count_uses_by_directory(project: Project) -> dict[str, int]:
    """Return the use count of each skill copy, or {} if the state database is unreadable."""
    with suppress(DocuratorError):
        usage = load_usage(project, "skill")
        return {
            posixpath.dirname(path): usage[name].unfolded_count
            for skill in project.list_skills()
            if (name := normalize_name(skill.name)) in usage
            for path in (skill.path, *skill.copies)
        }
    return {}


def _get_file_loads(project: Project) -> dict[str, str]:
    """Return the `Load` value of each loaded file. It is cached, because it requires parsing every import."""
    tree = RecordingTree(project)

    def compute_loads() -> tuple[dict[str, str], list[str]]:
        loads = {path: file.load.value for path, file in list_loaded_files(tree).items()}
        return loads, sorted(tree.accessed_paths)

    key = tree.list_memory_paths()
    loads: dict[str, str] = load_or_compute(project, "file loads", key, compute_loads)
    return loads


def get_file_rank(project: Project, path: str) -> tuple[int, int]:
    """Return a sort key: always-loaded files, then skills by use, then scoped rules, then other files."""
    load = project.memoize("file loads", lambda: _get_file_loads(project)).get(path)
    use_counts = project.memoize("skill directory uses", lambda: _count_uses_by_directory(project))
    if load == Load.ALWAYS:
        return 0, 0
    if use_count := max(use_counts.get(name, 0) for name in list_ancestors(posixpath.dirname(path))):
        return 1, -use_count
    return (2 if load == Load.PATH else 3), 0


def rank_results(project: Project, results: Iterable[ClaimResult]) -> list[ClaimResult]:
    """Return the broken `results` and then the doubtful ones, each by the rank of their files."""
    return sorted(results, key=lambda r: (r.verdict != "broken", get_file_rank(project, r.claim.path)))
