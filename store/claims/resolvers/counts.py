"""Resolve counts, such as "12 crates", against the entries of the directory that they describe."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.source_code import TEST_FILE, TEST_PATH

_MAX_DIRECTORIES = 4
_ENTRY_NOUNS = ("files", "modules", "packages", "crates")  # they describe the entries of any directory
_DIRECTORY_NAME = re.compile(r"([\w.-]+(?:/[\w.-]+)*)/(?![\w.*<{-])")
_AUXILIARY_ENTRY = re.compile(r"(?i)[._]|(?:index|mod|readme|agents|claude|base|types|doc)\.")


def resolve_counts(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """A count is judged only if it equalled the number of entries when it was written."""
    for claim in claims:
        if claim.is_example or claim.is_hedged or context.is_distributed(claim):
            continue
        directories, count = _list_directories(context, claim), int(claim.name)
        current = {directory: _count_entries(context, directory, None) for directory in directories}
        if not current or any(count in counts for counts in current.values()):
            continue
        origin = context.find_origin(claim)
        for directory, counts in current.items():
            old_counts = _count_entries(
                context, directory, context.history.head if origin is None else origin
            )
            if count in old_counts:
                new_count = counts[old_counts.index(count)]
                message = f"`{claim.token}`: `{directory}/` had {count} entries, and now has {new_count}."
                summary = f"{claim.token} is outdated"
                yield ClaimResult(claim, "doubtful", "mismatch", message, summary, target=directory)
                break


def _list_directories(context: ResolutionContext, claim: Claim) -> list[str]:
    """Return the directory on the line of `claim`, else those that are named after what it counts."""
    repository = context.repository
    line = context.get_line(claim)
    names = _DIRECTORY_NAME.findall(line[: claim.column])[-1:]
    if line.startswith(" in ", claim.end_column):
        names = _DIRECTORY_NAME.findall(line[claim.end_column :])[:1] or names
    if not names:
        paths = [path for path in repository.find_by_suffix(claim.owner) if not TEST_PATH.search(path)]
    elif claim.owner in _ENTRY_NOUNS or claim.owner == posixpath.basename(names[0]):
        paths = repository.find_by_suffix(names[0])
    else:
        return []
    directories = [path for path in paths if path in repository.directories]
    return directories if len(directories) <= _MAX_DIRECTORIES else []


def _count_entries(context: ResolutionContext, directory: str, commit: int | None) -> tuple[int, int]:
    """Return the numbers of subdirectories and of files in `directory` at `commit` (None: now)."""
    history, repository = context.history, context.repository
    if commit is None:
        prefix = f"{directory}/"
        files = [path for path in repository.files if path.startswith(prefix)]
    else:
        files = [path for path in history.list_files_under(directory) if history.existed_at(path, commit)]
    entries = {path[len(directory) + 1 :].partition("/")[:2] for path in files if not TEST_FILE.search(path)}
    kinds = [separator for name, separator in entries if not _AUXILIARY_ENTRY.match(name)]
    return kinds.count("/"), kinds.count("")
