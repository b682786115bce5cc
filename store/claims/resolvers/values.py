"""Resolve the numbers that a line attributes to a constant, a setting, a file or a locked package."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from docurator.store.claims.code_search import Query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import is_compound
from docurator.store.claims.manifests.lock_files import LOCK_FILE_NAMES, list_locked_versions
from docurator.store.claims.manifests.requirements import normalize_product_name
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.source_code import TEST_PATH, is_code_file, strip_comments

_NUMBER = r"(\d+(?:\.\d+)?)(?![\w%-]|,(?!\s)|\.\d)"
# What follows the name in "`MAX_ITEMS` = 20", "**MAX_ITEMS:** 20" and "`max_items` - limit (default: 20)".
_STATED_VALUE = re.compile(
    rf"(?:[`*]* = |:\*\* |\*\*: |` \(`?|[^\d.]{{0,100}}?\b[Dd]efault(?:s to|:| is)? [`\"]?){_NUMBER}"
)
# The start of a field of pydantic, a dataclass or zod, up to its default, which may be on the next line.
_SCHEMA_FIELD = r"\bNAME: (?:[\w |]+ = [Ff]ield|z\.[^\n]*\.default)\("
_ASSIGNED_VALUE = (
    r"""(?:\bNAME\b["']?(?:: [\w<>]+| \w+)? ?(?:[:=,]|:=|\|\||\?\?|:-) ?["']?"""
    rf"|{_SCHEMA_FIELD}\s*(?:default=)?){_NUMBER}(?! [*+/])"
)


def resolve_values(context: ResolutionContext, symbols: list[Claim]) -> Iterator[ClaimResult]:
    """A number is stale if the code assigned it to the symbol before it, and now assigns another."""
    queries: dict[Claim, Query] = {}
    for symbol in symbols:
        if symbol.syntax not in ("span", "text") or not (
            symbol.name.isidentifier() and is_compound(symbol.name)
        ):
            continue
        value = _STATED_VALUE.match(context.get_line(symbol), symbol.end_column)
        if value and value[0].count("`") < 3 and not (symbol.is_example or symbol.is_hedged):
            claim = symbol._replace(type="value", column=value.start(1), token=value[1], owner=symbol.name)
            pattern = f"{_ASSIGNED_VALUE}|{_SCHEMA_FIELD}$".replace("NAME", symbol.name)
            queries[claim] = Query(pattern, (symbol.name.lower(),))
    paths = find_present(context.repository, set(queries.values()))
    for claim, query in queries.items():
        path = paths.get(query, "")
        if path and not TEST_PATH.search(path) and (result := _check_value(context, claim, path)):
            yield result


def _check_value(context: ResolutionContext, claim: Claim, path: str) -> ClaimResult | None:
    def list_values(text: str | None) -> set[str]:
        return set(re.findall(_ASSIGNED_VALUE.replace("NAME", claim.owner), strip_comments(path, text or "")))

    values = list_values(context.repository.read_text(path))
    if len(values) != 1 or claim.token in values:
        return None
    is_changed, commit = _find_change(context, claim, path, lambda text: list_values(text) == {claim.token})
    new_value, line, when = values.pop(), context.get_line(claim), context.describe_commit(commit)
    if not is_changed:
        schema_field = _SCHEMA_FIELD.replace("NAME", claim.owner)
        is_schema_field = re.search(schema_field, context.repository.read_text(path) or "")
        if not (is_schema_field and "default" in line[: claim.column].lower()):
            return None
        message = f"`{path}` sets `{claim.owner}` to {new_value}, not {claim.token}."
        return ClaimResult(
            claim, "doubtful", "mismatch", message, f"{claim.owner} is not {claim.token}", target=path
        )
    has_other_numbers = re.search(r"\b\d", line[: claim.column] + line[claim.end_column :])  # perhaps derived
    return context.build_result(
        claim,
        "value",
        f"`{path}` changed `{claim.owner}` from {claim.token} to {new_value} {when}.",
        f"{claim.owner} is no longer {claim.token}",
        commit,
        path,
        replacement=None if has_other_numbers else new_value,
    )


def resolve_file_versions(
    context: ResolutionContext, versions: list[Claim], results: Iterable[ClaimResult]
) -> Iterator[ClaimResult]:
    """Judge `versions` by a file that their line names, such as a workflow. `results` locate the files."""
    paths = {
        result.claim[:2]: result.target
        for result in results
        if result.verdict == "holds" and result.claim.type in ("path", "link") and is_code_file(result.target)
    }
    for claim in versions:
        path = paths.get(claim[:2])
        if not path or "." not in claim.token or claim.is_example or claim.is_hedged:
            continue
        has_version = partial(_contains_version, claim.token)
        if path not in context.repository.files or has_version(context.repository.read_text(path)):
            continue
        is_changed, commit = _find_change(context, claim, path, has_version)
        if is_changed:
            message = f"`{path}` dropped the version `{claim.token}` {context.describe_commit(commit)}."
            summary = f"{posixpath.basename(path)} contradicts {claim.owner} {claim.token}"
            yield context.build_result(claim, "version", message, summary, commit, path, verdict="doubtful")


def resolve_locked_versions(context: ResolutionContext, versions: list[Claim]) -> Iterator[ClaimResult]:
    """Judge by the root lock file those of `versions` that are more exact than any manifest's range."""
    paths = [path for path in LOCK_FILE_NAMES if path in context.repository.files]
    for claim in versions if paths else ():
        package = normalize_product_name(claim.owner)
        declared = [r for _, r in context.manifests.list_declarations() if r.name == package]
        if not declared or claim.name != claim.token or claim.is_example or claim.is_hedged:
            continue
        if any(f"{requirement.version}.".startswith(f"{claim.token}.") for requirement in declared):
            continue
        for path in paths:
            locked = list_locked_versions(path, context.repository.read_text(path) or "", package)
            is_locked = partial(_is_locked, path, package, claim.token)
            if len(locked) != 1 or is_locked(context.repository.read_text(path)):
                continue
            is_changed, commit = _find_change(context, claim, path, is_locked)
            if is_changed:
                when = context.describe_commit(commit)
                message = f"`{path}` has {package} {locked[0]}, not `{claim.token}`: it changed {when}."
                summary = f"{path} contradicts {package} {claim.token}"
                yield context.build_result(
                    claim, "version", message, summary, commit, path, verdict="doubtful"
                )


def _is_locked(path: str, package: str, version: str, text: str | None) -> bool:
    return any(
        f"{locked}.".startswith(f"{version}.") for locked in list_locked_versions(path, text or "", package)
    )


def _contains_version(version: str, text: str | None) -> bool:
    return bool(re.search(rf"(?<![\d.]){re.escape(version)}(?!\d)", text or ""))


def _find_change(
    context: ResolutionContext, claim: Claim, path: str, holds: Callable[[str | None], bool]
) -> tuple[bool, int | None]:
    """Return whether the text of `path` satisfied `holds` when `claim` was written, and what ended that."""
    read, origin = context.repository.read_at_commit, context.find_phrase_origin(claim)
    start = context.history.head if origin is None else origin
    if not holds(read(start, path)):
        return False, None
    commits = [change.commit for change in context.history.list_changes(path) if change.commit > start]
    index = bisect_left(commits, True, key=lambda commit: not holds(read(commit, path)))
    return True, commits[index] if index < len(commits) else None
