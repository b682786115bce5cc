"""Stop an analysis at the snapshot's deadline. The stages that it completed stay cached."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.workspace.git import GitTimeoutError


@contextmanager
def limit_analysis(snapshot: ProjectSnapshot, timeout_seconds: float) -> Iterator[None]:
    """Set a deadline for the block, unless the caller has set one."""
    outer_deadline = snapshot.analysis_deadline
    if outer_deadline is None:
        snapshot.analysis_deadline = time.monotonic() + timeout_seconds
    try:
        yield
    finally:
        snapshot.analysis_deadline = outer_deadline


def check_deadline(snapshot: ProjectSnapshot) -> float | None:
    """Return the remaining seconds, or None without a deadline. Raise `GitTimeoutError` if it has passed."""
    if snapshot.analysis_deadline is None:
        return None
    remaining_seconds = snapshot.analysis_deadline - time.monotonic()
    if remaining_seconds <= 0:
        raise GitTimeoutError
    return remaining_seconds
