"""Compare another worktree's accepted entries with this worktree's entries and history."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from docurator.store.core.entries import Decision, Term
from docurator.store.core.errors import DocuratorError
from docurator.store.core.text import collapse_whitespace, normalize_name
from docurator.store.project import Project
from docurator.store.review.reviewed_paths import is_reviewed
from docurator.store.review.unmerged.model import UnmergedEntry
from docurator.store.review.worktrees import get_worktree_label
from docurator.store.sources.glossary import parse_glossary_bytes
from docurator.store.storage import baseline_table
lazy from docurator.store.review.entry_changes import parse_entries
lazy from docurator.store.storage import journal_file_table
lazy from docurator.store.workspace.git import find_merge_base, resolve_commit, run_git
lazy from docurator.store.workspace.git_objects import read_available_blobs

type _Entry = Term | Decision
_MAX_HISTORY_VERSIONS = 200


def _get_name_key(entry: _Entry) -> tuple[str, ...]:
    name = entry.name if isinstance(entry, Term) else entry.title
    return type(entry).__name__, entry.directory, normalize_name(name)


def _get_content(entry: _Entry) -> tuple[str, ...]:
    """Return the values that an agent is told, without positions, dates and counts."""
    if isinstance(entry, Term):
        notes = (entry.boundary, entry.replaced_by, *entry.aliases, "\0", *entry.avoid)
        return tuple(map(collapse_whitespace, (entry.name, entry.status, entry.definition, *notes)))
    return tuple(map(collapse_whitespace, (entry.title, entry.status, entry.why)))


def _decode_text(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _contains_lines(text: str, lines: str) -> bool:
    return f"\n{lines}\n" in f"\n{text}\n"


class _LocalEntries:
    def __init__(self, project: Project) -> None:
        self._entries: dict[tuple[str, ...], list[_Entry]] = {}
        entries: list[_Entry] = [*project.list_terms(), *project.list_decisions()]
        for entry in entries:
            for key in (_get_name_key(entry), (entry.path, entry.id)):
                self._entries.setdefault(key, []).append(entry)

    def find_versions(self, entry: _Entry) -> list[_Entry]:
        """Return the entries that have the name of `entry`, or its id in the same file."""
        return self._entries.get(_get_name_key(entry), []) + self._entries.get((entry.path, entry.id), [])

    def has_content(self, entry: _Entry) -> bool:
        return _get_content(entry) in map(_get_content, self.find_versions(entry))


def compare_worktree(project: Project, worktree: Project, paths: list[str]) -> list[UnmergedEntry]:
    """Return the unmerged entries of `worktree` in `paths`, the files that the user has written there."""
    local_entries, branch = _LocalEntries(project), get_worktree_label(worktree)
    entries: list[_Entry] = [*worktree.list_terms(), *worktree.list_decisions()]
    entries_by_path: dict[str, list[_Entry]] = {path: [] for path in paths}
    for entry in entries:
        if entry.path in entries_by_path and not entry.is_uncertain:
            entries_by_path[entry.path].append(entry)
    candidates = [
        (entry, text)
        for path, file_entries in entries_by_path.items()
        if not all(map(local_entries.has_content, file_entries))
        for entry, text in _iter_accepted_entries(worktree, path, file_entries)
        if not local_entries.has_content(entry)
    ]
    return [
        UnmergedEntry(
            entry._replace(id=f"{entry.id}@{branch}"),
            branch,
            text,
            next((version.id for version in local_entries.find_versions(entry)), ""),
        )
        for entry, text in (_exclude_merged_entries(project, worktree, candidates) if candidates else ())
    ]


def _parse_version(worktree: Project, path: str, data: bytes) -> list[_Entry]:
    """Return the terms and decisions in `data`, a version of `path`, or [] if it cannot be parsed."""
    with suppress(DocuratorError):
        if path in worktree.list_paths("glossary"):
            return [*parse_glossary_bytes(worktree, path, data).terms]
        return [entry for entry in parse_entries(worktree, path, data) if isinstance(entry, Decision)]
    return []


def _iter_accepted_entries(
    worktree: Project, path: str, entries: list[_Entry]
) -> Iterator[tuple[_Entry, str]]:
    """Yield the accepted version of each of `entries` that has one, with its source text."""
    data = worktree.read_bytes(path)
    is_file_reviewed = is_reviewed(worktree, path)
    if is_file_reviewed:
        accepted_data = baseline_table.load_contents(worktree.database, worktree.location.scope, [path]).get(
            path
        )
        if accepted_data != data:
            data, directory = accepted_data or b"", worktree.get_package(path)
            current_ids = {entry.id.partition("@")[0] for entry in entries}
            entries = [
                entry._replace(directory=directory)
                for entry in _parse_version(worktree, path, data)
                if entry.id in current_ids
            ]
    lines = _decode_text(data).split("\n")
    writes = [] if is_file_reviewed else journal_file_table.list_user_writes(worktree.database, [path])
    versions = [[*map(_decode_text, change.contents)] for _, change in writes[-_MAX_HISTORY_VERSIONS:]]
    for entry in entries:
        text = "\n".join(lines[entry.line - 1 : entry.end])
        # A file that agents may edit freely has no baseline, so a user's write must have added the text.
        if is_file_reviewed or any(
            _contains_lines(after, text) and not _contains_lines(before, text) for before, after in versions
        ):
            yield entry, text


def _exclude_merged_entries(
    project: Project, worktree: Project, candidates: list[tuple[_Entry, str]]
) -> list[tuple[_Entry, str]]:
    """Omit the `candidates` that this branch once had and then changed or removed.

    They are in the merge base or, after a squash or a rebase, in a later commit of this branch.
    """
    location, paths = project.location, sorted({entry.path for entry, _ in candidates})
    head, other_head = (
        project.memoize("head", lambda: resolve_commit(location)),
        resolve_commit(worktree.location),
    )
    if not (head and other_head and (merge_base := find_merge_base(location, head, other_head))):
        return candidates
    names_by_path = {path: [f"{merge_base}:./{path}"] for path in paths}
    later_versions = (
        _list_later_versions(project, f"{merge_base}..{head}", paths) if merge_base != head else []
    )
    for path, object_id in later_versions:
        names_by_path.get(path, []).append(object_id)
    blobs = read_available_blobs(location, [name for names in names_by_path.values() for name in names])
    texts = {name: _decode_text(data) for name, data in blobs.items()}

    @cache
    def list_contents(path: str, name: str) -> set[tuple[str, ...]]:
        return {*map(_get_content, _parse_version(worktree, path, blobs[name] or b""))}

    def is_merged(entry: _Entry, text: str) -> bool:
        for index, name in enumerate(names_by_path[entry.path]):
            has_text = _contains_lines(texts.get(name, ""), text)
            if isinstance(entry, Decision):
                if has_text:
                    return True
            # A count can differ from that in the merge base. Only a version that can match is parsed.
            elif (has_text or (not index and entry.name in texts.get(name, ""))) and (
                _get_content(entry) in list_contents(entry.path, name)
            ):
                return True
        return False

    return [(entry, text) for entry, text in candidates if not is_merged(entry, text)]


def _list_later_versions(project: Project, revision_range: str, paths: list[str]) -> list[tuple[str, str]]:
    """Return (path, object id) for each version of `paths` that the commits in `revision_range` wrote."""
    request = "\n".join([revision_range, "--", *paths]) + "\n"
    limit = f"--max-count={_MAX_HISTORY_VERSIONS}"
    commits = run_git(project.location, "rev-list", limit, "--stdin", stdin=request)
    if not commits:
        return []
    options = ("--stdin", "--no-commit-id", "-r", "-m", "-z", "--relative", "--diff-filter=AM")
    fields = run_git(project.location, "diff-tree", *options, "--", *paths, stdin=commits).split("\0")
    return [(path, status.split()[3]) for status, path in zip(fields[::2], fields[1::2], strict=False)]
