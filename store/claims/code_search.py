"""Search the code for many names in one pass, now and in history."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import filterfalse
from typing import NamedTuple

from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS
from docurator.store.claims.repository import Repository
from docurator.store.claims.source_code import TEST_FILE, TEST_PATH, is_code_file, strip_comments

_MAX_DATA_FILE_BYTES = 1_500_000  # a source file is searched at any size
_MAX_VERSIONS = 5000  # former file versions to read; above it, each file is sampled
_MAX_TRACED_FILES = 30
_MAX_REMOVALS = 8  # per query
_MAX_COMMIT_FILES = 200  # of a removing commit, searched for the code's new location
_PAST_CACHE = "claims.past_names"
_COMMENT_LINE = re.compile(r"\n?[ \t]*(?://|# |\* )")
# Maps ASCII letters to lower case, and everything that is not part of an identifier to a space.
_WORD_TABLE = bytes(
    ord(character.lower()) if character.isascii() and (character.isalnum() or character == "_") else 32
    for character in map(chr, range(256))
)


class Query(NamedTuple):
    """A regular expression. Every match contains one of `literals`: lower-case text of whole words.

    If `exact_literals` are given, every match also contains one of them in that letter case.
    """

    pattern: str
    literals: tuple[str, ...]
    exact_literals: tuple[str, ...] = ()

    def is_found_in(self, path: str, text: str | None) -> bool:
        """Return whether the file `path` with content `text` matches outside its comments."""
        return bool(text and self._search(text) and self._search(strip_comments(path, text)))

    def _search(self, text: str) -> bool:
        """Apply the pattern only to the lines that have one of `literals`, each with the line before it."""
        searched_text = text if self.exact_literals else _to_lower_ascii(text)
        for literal in self.exact_literals or self.literals:
            end = 0
            while (position := searched_text.find(literal, end)) >= 0:
                line_start = max(text.rfind("\n", 0, position), 0)
                end = text.find("\n", position) % (len(text) + 1)
                start = text.rfind("\n", 0, line_start) + 1
                is_comment = _COMMENT_LINE.match(text, line_start)
                if not is_comment and _compile_pattern(self.pattern).search(text, start, end):
                    return True
        return False


@lru_cache(maxsize=8192)
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


@lru_cache(maxsize=4)
def _to_lower_ascii(text: str) -> str:
    """Return `text` in lower case with its offsets unchanged, which `str.lower` does not guarantee."""
    return text.encode("ascii", "replace").lower().decode()


class Removal(NamedTuple):
    """`commit` is a position in the commit index, or None for the work tree. `paths` lost matches."""

    commit: int | None
    paths: list[str]


def build_name_query(*names: str, ignore_case: bool = False) -> Query:
    """Return a query for any of `names` as a whole word."""
    alternatives = "|".join(map(re.escape, names))
    return Query(
        rf"{'(?i)' * ignore_case}(?<!\w)(?:{alternatives})(?!\w)",
        tuple(dict.fromkeys(map(str.lower, names))),
        () if ignore_case else names,
    )


def _is_searched(path: str, data: bytes) -> bool:
    return len(data) <= _MAX_DATA_FILE_BYTES or path.endswith(SOURCE_EXTENSIONS)


def _split_words(data: bytes | None) -> set[bytes]:
    is_text = data and b"\0" not in data[:4096]
    return set(data.translate(_WORD_TABLE).split()) if data and is_text else set()


class _QuerySet:
    """Selects the queries that a file may match, at a cost that does not depend on their number."""

    def __init__(self, queries: Iterable[Query]) -> None:
        self._entries_by_word: dict[bytes, list[tuple[Query, set[bytes]]]] = {}
        for query in queries:
            self.add(query)

    def add(self, query: Query) -> None:
        for words in filter(None, (_split_words(literal.encode()) for literal in query.literals)):
            self._entries_by_word.setdefault(max(sorted(words), key=len), []).append((query, words))

    def __bool__(self) -> bool:
        return bool(self._entries_by_word)

    def discard(self, query: Query) -> None:
        for word in _split_words(" ".join(query.literals).encode()) & self._entries_by_word.keys():
            self._entries_by_word[word] = [
                entry for entry in self._entries_by_word[word] if entry[0] != query
            ]
            if not self._entries_by_word[word]:
                del self._entries_by_word[word]

    def list_matches(
        self, path: str, words: Collection[bytes], read_bytes: Callable[[], bytes | None]
    ) -> list[Query]:
        """Return the queries that match the file `path`. It is read only if `words` have a query's words."""
        candidates = {
            query
            for word in filter(self._entries_by_word.__contains__, words)
            for query, query_words in self._entries_by_word[word]
            if len(query_words) == 1 or all(map(words.__contains__, query_words))
        }
        text = (read_bytes() or b"").decode("utf-8", "replace") if candidates else ""
        return [query for query in candidates if query.is_found_in(path, text)]


def _load_words(repository: Repository, path: str) -> Collection[bytes]:
    """Return the distinct words of the current file `path`. They are kept for the later searches of a run."""
    if path in repository.words_by_path:
        return repository.words_by_path[path]
    data = repository.read_bytes(path) or b""
    words = _split_words(data) if _is_searched(path, data) else set()
    repository.words_by_path[path] = tuple(map(repository.vocabulary.setdefault, words, words, strict=True))
    return words


def find_present(repository: Repository, queries: set[Query]) -> dict[Query, str]:
    """Return a matching file for each of `queries` that the current code matches, if possible not a test.

    A cached query is repeated on the files that changed since, and on the files after its match if that is
    one of them.
    """
    if not queries:
        return {}
    cache, files = repository.search_cache, repository.code_files
    cached = {query: result for query in queries if (result := cache.get_result(query))}
    changed_paths = cache.list_changed_paths(files, min((r.generation for r in cached.values()), default=0))
    queries_by_match: dict[str, list[Query]] = {}
    for query, result in list(cached.items()):
        if result.path in files:
            queries_by_match.setdefault(result.path, []).append(query)
        elif result.path:
            del cached[query]
    pending_queries, unknown_queries = _QuerySet(queries), _QuerySet(queries - cached.keys())
    found: dict[Query, str] = {}
    missing_object_error = repository.missing_object_error
    for path in files:
        matches = [query for query in queries_by_match.get(path, ()) if query not in found]
        if path in changed_paths:
            for query in matches:
                unknown_queries.add(query)
            matches = []
        if active_queries := pending_queries if path in changed_paths else unknown_queries:
            words = _load_words(repository, path)
            matches += active_queries.list_matches(path, words, partial(repository.read_bytes, path))
        for query in matches:
            found[query] = path
            pending_queries.discard(query)
            unknown_queries.discard(query)
    for query in queries if repository.missing_object_error is missing_object_error else ():
        cache.put_result(query, found.get(query, ""))
    repository.dependencies.update(found.values())
    return found


def find_removals(
    repository: Repository, commits_by_query: dict[Query, set[int]]
) -> dict[Query, list[Removal]]:
    """Return the removals, latest first, of each query that the code matched at one of its commits.

    Only file versions that differ from the current ones are read. Results are cached by commit id.
    """
    if not commits_by_query:
        return {}
    history, cache = repository.history, repository.snapshot.cache
    cached = (cache.get_entry(_PAST_CACHE) or (None, {}))[1]
    keys = {
        query: (query.pattern, *(history.get_commit(commit).id for commit in sorted(commits)))
        for query, commits in commits_by_query.items()
    }
    pending = {query: commits_by_query[query] for query, key in keys.items() if key not in cached}
    matches = {keys[query]: commit_ids for query, commit_ids in _search_history(repository, pending).items()}
    if pending and not repository.is_partial_clone:
        patterns = {key[0] for key in matches}
        cache.put_entry(
            _PAST_CACHE, None, {k: v for k, v in cached.items() if k[0] not in patterns} | matches
        )
    removals = {}
    for query, key in keys.items():
        commit_ids = matches[key] if key in matches else cached[key]
        versions = {path: history.positions[id] for path, id in commit_ids.items() if id in history.positions}
        # A file that is unmodified and still matches has only grown past the size limit.
        traced = _trace_removals(repository, query, versions)
        if traced := [r for r in traced if r.commit is not None or not repository.files.get(r.paths[0])]:
            removals[query] = traced
            repository.dependencies.update(versions)
    return removals


def _search_history(
    repository: Repository, commits_by_query: dict[Query, set[int]]
) -> dict[Query, dict[str, str]]:
    """Return, for each query, the id of a commit at which a file matched, by the path of that file."""
    history, queries = repository.history, _QuerySet(commits_by_query)
    positions = sorted({commit for commits in commits_by_query.values() for commit in commits})
    matches: dict[Query, dict[str, str]] = {query: {} for query in commits_by_query}
    versions = {
        path: _list_former_versions(repository, path, positions)
        for path in (history.list_paths() if positions else ())
        if is_code_file(path) and not TEST_FILE.search(path)
    }
    limits = (
        limit
        for limit in (64, 16, 8, 4, 2)
        if sum(min(len(c), limit) for c in versions.values()) <= _MAX_VERSIONS
    )
    limit = next(limits, 1)
    for path, commits in versions.items():
        if repository.is_partial_clone:
            break
        commits = commits[:: -(-len(commits) // limit) or 1]
        for commit, query in _search_versions(repository, queries, path, commits):
            matches[query].setdefault(path, history.get_commit(commit).id)
    return matches


def _search_versions(
    repository: Repository, queries: _QuerySet, path: str, commits: list[int]
) -> Iterator[tuple[int, Query]]:
    """Yield, latest first, each of `commits` with the queries that its version of `path` matches.

    A query is tried only if it occurs in a line that no later version has.
    """
    seen_lines = set((repository.read_bytes(path) or b"").split(b"\n")) if commits else set()
    for commit in reversed(commits):
        data = repository.read_bytes_at_commit(commit, path) or b""
        if _is_searched(path, data):
            new_lines = set(filterfalse(seen_lines.__contains__, data.split(b"\n")))
            seen_lines |= new_lines
            for query in queries.list_matches(path, _split_words(b" ".join(new_lines)), partial(bytes, data)):
                yield commit, query


def _list_former_versions(repository: Repository, path: str, positions: list[int]) -> list[int]:
    """Return the commits that wrote the versions of `path` at the sorted `positions`, except the current."""
    changes = repository.history.list_changes(path)
    ends = [change.commit for change in changes[1:]]
    ends.append(changes[-1].commit if repository.files.get(path) else repository.history.head + 1)
    return [
        change.commit
        for change, end in zip(changes, ends, strict=True)
        if change.status != "D" and bisect_left(positions, change.commit) < bisect_left(positions, end)
    ]


def _trace_removals(repository: Repository, query: Query, versions: dict[str, int]) -> list[Removal]:
    """Follow the matches in `versions` (a commit by path) through moves. Return one removal per commit."""
    history = repository.history
    paths = sorted(versions, key=lambda path: bool(TEST_PATH.search(path)))[:_MAX_TRACED_FILES]
    pending = [_find_file_removal(repository, query, path, versions[path]) for path in paths]
    removals: dict[int | None, Removal] = {}
    for removal in pending:
        commit = removal.commit
        if removals.setdefault(commit, removal) is not removal:
            removals[commit].paths.extend(removal.paths)
        elif commit is not None:
            paths = [
                path
                for path in history.paths_by_commit[commit]
                if is_code_file(path) and not TEST_FILE.search(path)
            ]
            pending += [
                _find_file_removal(repository, query, path, commit)
                for path in (
                    paths
                    if len(paths) <= _MAX_COMMIT_FILES
                    else [history.get_rename(removal.paths[0], commit)]
                )
                if path and query.is_found_in(path, repository.read_at_commit(commit, path))
            ]
    return sorted(removals.values(), key=lambda removal: -history.get_order(removal.commit))[:_MAX_REMOVALS]


def _find_file_removal(repository: Repository, query: Query, path: str, start: int) -> Removal:
    commits = [change.commit for change in repository.history.list_changes(path) if change.commit > start]
    index = bisect_left(
        commits, True, key=lambda commit: not query.is_found_in(path, repository.read_at_commit(commit, path))
    )
    return Removal(commits[index] if index < len(commits) else None, [path])
