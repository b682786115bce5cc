"""Git's own text merge, for one entry or region of a file."""

import os
import tempfile
from typing import NamedTuple

from docurator.store.workspace.git import run_git_in_directory

LABEL_OPTIONS = ("-L", "ours", "-L", "base", "-L", "theirs")


class Versions[T](NamedTuple):
    """The three inputs of a merge."""

    base: T
    ours: T
    theirs: T

    def has_two_changes(self) -> bool:
        """Return whether both sides changed `base`, to different values."""
        return self.ours != self.theirs and self.base not in (self.ours, self.theirs)

    def select_changed(self) -> T:
        """Return the side that differs from `base`. It is `ours` if both do."""
        return self.theirs if self.ours == self.base else self.ours


class UnsupportedMergeError(Exception):
    """The versions cannot be merged by entry, so the whole file gets git's text merge."""


class TextMerger:
    """Runs `git merge-file` in `directory`, whose `merge.conflictStyle` applies, and records conflicts."""

    def __init__(self, directory: str, marker_size: int) -> None:
        self._directory, self._marker_size = directory, marker_size
        self.has_conflict = False
        self.conflicting_entries: list[str] = []

    def merge_texts(self, texts: Versions[str]) -> str:
        """Return the merge of `texts`, with conflict markers where both sides change the same lines."""
        if not texts.has_two_changes():
            return texts.select_changed()
        text, has_conflict = self.run_merge_file(texts)
        self.has_conflict |= has_conflict
        return text

    def mark_conflict(self, name: str, texts: Versions[str]) -> str:
        """Return the entry `name` with conflict markers, even if its two versions change different lines."""
        text, has_conflict = self.run_merge_file(texts)
        self.has_conflict = True
        self.conflicting_entries.append(name)
        return text if has_conflict else self.run_merge_file(texts._replace(base=""))[0]

    def run_merge_file(self, texts: Versions[str]) -> tuple[str, bool]:
        """Return git's merge of `texts`, and whether it has a conflict."""
        with tempfile.TemporaryDirectory() as directory:
            paths = Versions(*(os.path.join(directory, name) for name in Versions._fields))
            for path, text in zip(paths, texts, strict=True):
                with open(path, "wb") as file:
                    file.write(text.encode())
            options = ("--stdout", f"--marker-size={self._marker_size}", *LABEL_OPTIONS)
            arguments = ("merge-file", *options, paths.ours, paths.base, paths.theirs)
            # The exit code is the number of conflicts.
            output = run_git_in_directory(self._directory, *arguments, success_codes=(*range(128),)).decode()
        marker = "<" * self._marker_size + " ours"
        return output, output.count(marker) > max(text.count(marker) for text in texts)
