"""Resolve paths of the work tree on disk."""

import os
from typing import NamedTuple


class DiskPaths(NamedTuple):
    """The `discovery.PathResolver` of the work tree at `root`."""

    root: str

    def get_real_path(self, path: str) -> str:
        real_path, prefix = os.path.realpath(os.path.join(self.root, path)), os.path.join(self.root, "")
        if real_path == self.root or real_path.startswith(prefix):
            return real_path[len(prefix) :].replace(os.sep, "/")
        return ".."

    def is_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path))
