"""The inputs for analyzing one target, and helpers that all evidence detectors share."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from docurator.store.claims.commit_index import PathChange
from docurator.store.claims.model import ClaimResult
from docurator.store.claims.repository import Repository
from docurator.store.freshness.baseline import Baseline, remove_whitespace
from docurator.store.freshness.model import Evidence
from docurator.store.freshness.targets import FreshnessTarget


class AnalysisContext(NamedTuple):
    repository: Repository
    target: FreshnessTarget
    baseline: Baseline | None
    claim_results: list[ClaimResult]
    prose: list[tuple[int, str]]

    def build_evidence(
        self,
        line: int,
        code: str,
        message: str,
        summary: str,
        commits: Iterable[int] = (),
        **extra_fields: Any,
    ) -> Evidence:
        """Build an `Evidence` for `line`. `commits` are oldest first; the earliest date sets `since`."""
        commit_details = [self.repository.history.get_commit(position) for position in commits]
        extra_fields = {"since": min((commit.day for commit in commit_details), default=""), **extra_fields}
        evidence = Evidence(
            self.target.path, line, "drifted", code, message, summary, commits=tuple(commit_details[::-1])
        )
        return evidence._replace(**extra_fields)

    def list_later_changes(self, path: str) -> list[PathChange]:
        """Return the changes to `path` that postdate the baseline, oldest first."""
        changes = self.repository.history.list_changes(path)
        return [
            change
            for change in changes
            if self.baseline and self.baseline.is_later_change(self.repository, change)
        ]

    def was_confirmed(self, line: int) -> bool:
        """Return whether the text of `line` was already present when the target was verified."""
        if not self.baseline or not self.baseline.confirmed_text:
            return False
        lines = self.repository.read_lines(self.target.path)
        return remove_whitespace("".join(lines[line - 1 : line])) in self.baseline.confirmed_text


def get_base_name(path: str) -> str:
    return path.rpartition("/")[2]
