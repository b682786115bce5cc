"""Identify entries with unaccepted text before they are served."""

from collections.abc import Iterable

from docurator.store.project import Project
from docurator.store.review.reviewed_paths import is_reviewed
from docurator.store.storage import baseline_table
from docurator.store.storage.cache import compute_digest
lazy from docurator.store.review.external_edits import list_unreviewed_ids

NOT_REVIEWED = "changed outside review, not yet reviewed"
_MAX_DIRECT_READS = 50  # above this file count, a scan is faster because it compares fingerprints


def _load_digest(project: Project, path: str) -> int:
    return project.cache.get_or_compute(
        f"digest {path}",
        project.cache.compute_signature([path]),
        lambda: compute_digest(project.read_bytes(path) or b""),
    )


def find_unreviewed_ids(project: Project, paths: Iterable[str]) -> set[str]:
    """Return `external_edits.list_unreviewed_ids`, or an empty set if all `paths` match the baseline.

    The second case is a fast path that avoids a scan.
    """
    reviewed_paths = [path for path in set(paths) if is_reviewed(project, path)]
    baseline_digests = baseline_table.load_digests(project.database, project.location.scope, reviewed_paths)
    if len(reviewed_paths) <= _MAX_DIRECT_READS and all(
        _load_digest(project, path) == baseline_digests.get(path) for path in reviewed_paths
    ):
        return set()
    if not (project.has_baseline() or project.database.has_lost_data() or project.database.is_unreadable()):
        return set()
    return list_unreviewed_ids(project)


def list_unreviewed_warnings(project: Project, paths_by_id: dict[str, str]) -> list[str]:
    """Return a warning for each entry in `paths_by_id` that has unaccepted text."""
    unreviewed_ids = find_unreviewed_ids(project, paths_by_id.values())
    return [f"{entry_id} was {NOT_REVIEWED}." for entry_id in paths_by_id if entry_id in unreviewed_ids]
