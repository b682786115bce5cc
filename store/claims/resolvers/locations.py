"""Resolve where a symbol is: in the file on its line, or in the type that qualifies it.

The name may survive elsewhere. The claim is stale if that file declared it and no longer contains it.
"""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from docurator.store.claims.code_search import Query, build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, is_compound
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.symbol_renames import KEYWORDS, SourceChange, find_new_name
from docurator.store.claims.source_code import TEST_FILE, TEST_PATH, strip_comments

_MAX_COMMIT_FILES = 200
_MAX_DISTANCE = 160  # characters between a symbol and its file
_LOCATION_LINK = re.compile(
    r"[^`]*`\**(?: (?:\w+ ){0,5}?|[^`]* defined )(?:in|from|at) \(?\[?`$|[^`]*`\** \(`$"
)
_MEMBER = re.compile(r"(?<![\w.:/])([A-Z]\w*[a-z]\w*)(?:\.|::|#)([A-Za-z_]\w{2,})")


class _Departure(NamedTuple):
    """The commit (None: the work tree) that took a declaration out of a file, and where it went."""

    commit: int | None
    change: SourceChange
    new_paths: list[str]


def resolve_locations(
    context: ResolutionContext, claims: list[Claim], results: Iterable[ClaimResult]
) -> Iterator[ClaimResult]:
    """`claims` are the symbols without a verdict; `results` are those of the other claims."""
    files: dict[tuple[str, int], list[ClaimResult]] = {}
    for result in results:
        if (
            result.verdict == "holds"
            and result.claim.type == "path"
            and result.target.endswith(SOURCE_EXTENSIONS)
        ):
            files.setdefault(result.claim[:2], []).append(result)
    claims = [
        claim
        for claim in claims
        if claim.syntax in ("span", "text", "word") and not (claim.is_hedged or context.is_distributed(claim))
    ]
    for position, line_claims in groupby(claims, lambda claim: claim[:2]):
        if position in files:
            symbols = [
                claim for claim in line_claims if claim.name.isidentifier() and is_compound(claim.name)
            ]
            yield from _check_line(context, symbols, files[position])
    yield from _check_members(context, claims)


def _check_line(
    context: ResolutionContext, symbols: list[Claim], files: list[ClaimResult]
) -> Iterator[ClaimResult]:
    for symbol in symbols:
        file = min(files, key=lambda file: abs(file.claim.column - symbol.column))
        if abs(file.claim.column - symbol.column) > _MAX_DISTANCE or any(
            _contains_name(context.repository.read_text(other.target), other.target, symbol.name)
            for other in files
        ):
            continue
        origins = [context.history.get_order(context.find_origin(claim)) for claim in (symbol, file.claim)]
        if not (departure := _find_departure(context, file.target, symbol.name, max(origins))):
            continue
        line = context.get_line(symbol)
        if line.startswith("::", file.claim.end_column) and not line.endswith(
            f"{file.claim.token}::", 0, symbol.column
        ):
            continue  # in a submodule, which may have become a file
        is_linked = bool(_LOCATION_LINK.fullmatch(line, symbol.end_column, max(file.claim.column, 0)))
        new_path = departure.new_paths[0] if len(departure.new_paths) == 1 else ""
        when = context.describe_commit(departure.commit)
        old_text = context.repository.read_text(file.target)
        is_repairable = (
            is_linked
            and new_path
            and file.claim.token == file.target
            and not TEST_FILE.search(new_path)
            and _declares_name(context.repository.read_text(new_path), new_path, symbol.name)
            and all(
                other is symbol or not _contains_name(old_text, file.target, other.name) for other in symbols
            )
        )
        yield context.build_result(
            file.claim if is_linked else symbol,
            "symbol",
            f"`{symbol.name}` moved from `{file.target}` to `{new_path}` {when}."
            if new_path
            else f"`{file.target}` dropped `{symbol.name}` {when}.",
            f"{posixpath.basename(file.target)} dropped {symbol.name}",
            departure.commit,
            file.target,
            replacement=new_path if is_repairable else None,
            verdict="broken" if is_linked else "doubtful",
        )


def _check_members(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    members: dict[Claim, Query] = {}
    for claim in claims:
        for match in _MEMBER.finditer(context.get_line(claim)) if claim.syntax == "span" else ():
            if match.start() <= claim.column < match.end():
                member = claim._replace(column=match.start(2), token=match[2], name=match[2], owner=match[1])
                members[member] = Query(
                    rf"\b(?:class|struct|interface|trait|enum|object|protocol|type) {match[1]}\b(?! *[,}}])",
                    (match[1].lower(),),
                    (f" {match[1]}",),
                )
    paths = find_present(context.repository, set(members.values()))
    for claim, query in members.items():
        path = paths.get(query, "")
        if not path.endswith(SOURCE_EXTENSIONS) or TEST_PATH.search(path):
            continue
        if _contains_name(context.repository.read_text(path), path, claim.name):
            continue
        departure = _find_departure(
            context, path, claim.name, context.history.get_order(context.find_origin(claim))
        )
        if not departure or departure.new_paths:  # it may be in a base class or an extension now
            continue
        new_name = find_new_name(claim.name, [departure.change])
        if new_name and not _contains_name(context.repository.read_text(path), path, new_name):
            new_name = ""
        name = f"{claim.owner}.{claim.name}"
        change = f"renamed `{name}` to `{new_name}`" if new_name else f"dropped `{name}`"
        yield context.build_result(
            claim,
            "symbol",
            f"`{path}` {change} {context.describe_commit(departure.commit)}.",
            f"{posixpath.basename(path)} dropped {name}",
            departure.commit,
            path,
            replacement=new_name or None,
            verdict="broken" if new_name else "doubtful",
        )


def _contains_name(text: str | None, path: str, name: str) -> bool:
    return build_name_query(name).is_found_in(path, text)


def _declares_name(text: str | None, path: str, name: str) -> bool:
    pattern = (
        rf"\b(?:{KEYWORDS})\s+(?:self\.)?{name}\b(?!.*\b(?:require|import|from)\b)"
        rf"|^\s*(?:(?:public|private|protected|internal|static|async) )+(?:\S+ )?{name}\("
        rf"|^\s*{name}\([^()=]*\)[^=;]*\{{$|^{name}(?:: [^=]+)? = "
    )
    return Query(pattern, (name.lower(),)).is_found_in(path, text)


def _find_departure(context: ResolutionContext, path: str, name: str, start: int) -> _Departure | None:
    """Return how `name`, which `path` lacks now, left it; None unless `path` declared it at `start`."""
    repository, history = context.repository, context.history
    versions = [(change.commit, old_path) for change, old_path in reversed(history.list_versions(path))]
    first = bisect_right(versions, start, key=lambda version: version[0]) - 1

    def lacks_name(version: tuple[int, str]) -> bool:
        return not _declares_name(repository.read_at_commit(*version), path, name)

    if first < 0 or lacks_name(versions[first]):
        return None
    index = bisect_left(versions, True, first, key=lacks_name)
    commit, new_path = versions[index] if index < len(versions) else (None, path)
    parent = history.head if commit is None else history.get_parent(commit)

    def read_new_text(path: str) -> str | None:
        return repository.read_text(path) if commit is None else repository.read_at_commit(commit, path)

    changed_paths = repository.list_uncommitted_paths() if commit is None else history.paths_by_commit[commit]
    new_paths = [
        other
        for other in [other for other in changed_paths if other.endswith(SOURCE_EXTENSIONS)][
            :_MAX_COMMIT_FILES
        ]
        if _declares_name(read_new_text(other), other, name)
        and not _declares_name(repository.read_at_commit(parent, other), other, name)
    ]
    old_code, new_code = (
        strip_comments(path, text or "")
        for text in (repository.read_at_commit(*versions[index - 1]), read_new_text(new_path))
    )
    return _Departure(commit, SourceChange(path, old_code, new_code), new_paths)
