"""Detect when the app's watcher has reported every file event up to now.

Events arrive in order, so the event of a sentinel file follows those of all earlier changes.
"""

import itertools
from pathlib import Path

_sequence_numbers = itertools.count()
_reported_paths = set()


class WatchSentinel:
    """A file that is created and deleted in `git_directory`, where the app ignores unknown names."""

    def __init__(self, git_directory):
        self.path = Path(git_directory, f"sentinel-{next(_sequence_numbers)}")
        self.path.touch()
        self.path.unlink()

    @property
    def is_reported(self):
        return str(self.path) in _reported_paths


def record_reported_paths(watch, *paths, **options):
    """Yield the batches of `watch`, and record the paths of each after the app has consumed it."""
    for changes in watch(*paths, **options):
        yield changes
        _reported_paths.update(path for _, path in changes)
