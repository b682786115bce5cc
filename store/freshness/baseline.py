"""Find the commit at which a target was last known to be accurate."""

from functools import lru_cache
from typing import NamedTuple

from docurator.store.claims.commit_index import AncestorSet, PathChange
from docurator.store.claims.repository import Repository
from docurator.store.freshness.targets import FreshnessTarget
from docurator.store.sources.verification_dates import DateSpan

_MAX_VERSIONS = 300


@lru_cache(maxsize=64)
def remove_whitespace(text: str) -> str:
    """Return `text` without whitespace, so that comparisons ignore whitespace-only changes."""
    return "".join(text.split())


class Baseline(NamedTuple):
    """The reference point from which drift is measured.

    `commit` introduced the verification date. `ancestors` are the commits that its author could see.
    `confirmed_text` is the file's content, without whitespace, just before the date was added.
    """

    commit: int
    ancestors: AncestorSet
    verified: str = ""
    confirmed_text: str = ""

    def is_later_change(self, repository: Repository, change: PathChange) -> bool:
        """Return whether `change` postdates the baseline.

        It does if it was merged after `commit`, whatever its date, or authored after the `verified` day.
        """
        if not self.ancestors.has_commit(change.commit):
            return True
        return (
            change.commit != self.commit
            and repository.history.get_author_date(change.commit) > self.verified > ""
        )


def find_baseline(
    repository: Repository, target: FreshnessTarget, date_spans: list[DateSpan], stamp_commit: str
) -> Baseline | None:
    """Return the baseline of `target`, or None if it is undated or there is no commit.

    `stamp_commit` is the id of HEAD when `target` was stamped in this clone, or "".
    """
    history = repository.history
    if history.head < 0 or not target.verified:
        return None
    versions = history.list_versions(target.path)[:_MAX_VERSIONS]
    if stamp_commit and stamp_commit in history.positions:
        commit = history.positions[stamp_commit]
        return Baseline(commit, history.find_ancestors(commit), target.verified)
    lines = repository.read_lines(target.path) if target.end else []
    matching_spans = [date_span for date_span in date_spans if date_span.day == target.verified]
    date_span = target.select_date_span(matching_spans) or next(iter(matching_spans), None)
    search_text = date_span.text if date_span else target.verified
    # distinguishes two stamps with the same date
    if date_span and target.end and 0 < date_span.line - target.line <= 2:
        search_text = "".join(lines[target.line - 1 : date_span.line])
    introduction = _find_introducing_commit(repository, versions, search_text)
    commit = introduction[0].commit if introduction else history.head
    confirmed_text = (
        remove_whitespace(repository.read_before_change(*introduction) or "") if introduction else ""
    )
    return Baseline(commit, history.find_ancestors(commit), target.verified, confirmed_text)


def _find_introducing_commit(
    repository: Repository, versions: list[tuple[PathChange, str]], text: str
) -> tuple[PathChange, str] | None:
    """Return the latest of `versions` that added `text` to the file, or None if `text` is uncommitted."""
    text = remove_whitespace(text)
    if not text or not versions:
        return None
    if text not in remove_whitespace(
        repository.read_at_commit(repository.history.head, versions[0][1]) or ""
    ):
        return None
    for change, path in versions:
        after, before = (
            repository.read_at_commit(change.commit, path),
            repository.read_before_change(change, path),
        )
        if remove_whitespace(after or "").count(text) > remove_whitespace(before or "").count(text):
            return change, path
    return versions[-1]
