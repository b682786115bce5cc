"""Resolve the flags of a script against the text of that script."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.repository import Repository
from docurator.store.claims.resolvers.paths import resolve_paths
from docurator.store.claims.resolvers.symbol_renames import SourceChange, find_new_name
from docurator.store.claims.source_code import TEST_PATH, is_code_file, strip_comments

_MAX_VERSIONS = 200
_FORWARDING_COMMAND = re.compile(r'(?m)^\s*exec .*"\$@"')  # another program parses the flags
_FLAG = re.compile(
    r"""(?<![\w-])--[A-Za-z][\w-]*|(?<=["'])-[A-Za-z](?=["'])|^[ \t]*-[A-Za-z](?=[|)])""", re.M
)


@lru_cache(maxsize=64)
def _extract_flags(path: str, text: str | None) -> frozenset[str]:
    return frozenset(flag.strip() for flag in _FLAG.findall(strip_comments(path, text or "")))


def resolve_script_flags(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """Only a flag that the script once spelled out can be stale: others may be parsed anywhere."""
    for claim in claims:
        script_claim = claim._replace(type="path", name=claim.owner.removeprefix("./"), owner="output")
        for script in resolve_paths(context, [script_claim]):
            if script.target and (result := _resolve_flag(context, claim, script.target)):
                yield result


def _resolve_flag(context: ResolutionContext, claim: Claim, path: str) -> ClaimResult | None:
    repository, flag = context.repository, claim.name
    current_text = repository.read_text(path)
    if current_text is None or flag in _extract_flags(path, current_text):
        return None
    if _FORWARDING_COMMAND.search(current_text):
        return None
    commit, new_text = None, current_text
    for change, name in context.history.list_versions(path)[:_MAX_VERSIONS]:
        old_text = repository.read_at_commit(change.commit, name) or ""
        if flag in _extract_flags(path, old_text):
            break
        commit, new_text = change.commit, old_text
    else:
        return None
    if _is_parsed_elsewhere(repository, path, flag, commit) or (
        claim.is_hedged and not context.is_written_before(claim, commit)
    ):
        return None
    added_flags = (_extract_flags(path, new_text) - _extract_flags(path, old_text)) & _extract_flags(
        path, current_text
    )
    new_flag = find_new_name(flag, [SourceChange(path, old_text, new_text)])
    change_text = f"dropped the flag `{flag}`" + (
        f" and added `{new_flag}`" if new_flag in added_flags else ""
    )
    message = f"`{path}` {change_text} {context.describe_commit(commit)}."
    # The new flag may mean the opposite, so it is not offered as a replacement.
    return context.build_result(
        claim, "flag", message, f"{posixpath.basename(path)} dropped {flag}", commit, path
    )


def _is_parsed_elsewhere(repository: Repository, script: str, flag: str, commit: int | None) -> bool:
    """Return whether `commit` moved `flag` from `script` to another file."""
    history = repository.history
    parent = history.head if commit is None else history.get_parent(commit)
    return any(
        flag
        in _extract_flags(
            path, repository.read_text(path) if commit is None else repository.read_at_commit(commit, path)
        )
        and flag not in _extract_flags(path, repository.read_at_commit(parent, path))
        for path in (
            repository.list_uncommitted_paths() if commit is None else history.paths_by_commit[commit]
        )
        if path != script and is_code_file(path) and not TEST_PATH.search(path)
    )
