"""Resolve glob patterns: one that matches no file is stale."""

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import PLACEHOLDER
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.path_history import find_deletion
from docurator.store.claims.resolvers.paths import list_base_directories
from docurator.store.core.globs import expand_braces

_MAX_WILDCARDS = 6


def resolve_globs(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    for claim in claims:
        if (
            not claim.owner
            and claim.name.count("*") <= _MAX_WILDCARDS
            and (result := _resolve_glob(context, claim))
        ):
            yield result


def _filter_paths(pattern: str, paths: Iterable[str]) -> list[str]:
    """Return the `paths` whose end matches `pattern`."""
    matches: list[str] = []
    for alternative in expand_braces(pattern.removeprefix("./").strip("/")):
        expression = re.compile(
            glob.translate(f"**/{alternative}", recursive=True, include_hidden=True, seps="/")
        )
        literal = max(re.split(r"[*?/]", alternative), key=len)
        matches += (path for path in paths if literal in path and expression.match(path))
    return matches


def _resolve_glob(context: ResolutionContext, claim: Claim) -> ClaimResult | None:
    repository, history = context.repository, context.history
    if _filter_paths(claim.name, repository.paths_by_lower_case.values()):
        return ClaimResult(claim, "holds")
    prefix = posixpath.dirname(re.split(r"[*?{]", claim.name)[0])
    directories = [posixpath.normpath(posixpath.join(base, prefix)) for base in list_base_directories(claim)]
    if not prefix or any(repository.is_external(f"{directory}/") for directory in directories):
        return None
    former_paths = _filter_paths(claim.name, history.list_paths())
    if not former_paths:
        if claim.syntax != "field" or PLACEHOLDER.search(claim.name) or repository.find_by_suffix(prefix):
            return None
        message = f"`{claim.name}` matches no file."
        return ClaimResult(
            claim, "doubtful", "never", message, f"{claim.name} matches nothing", target=prefix
        )
    last_path = max(former_paths, key=history.get_last_commit)
    deletion = find_deletion(repository, last_path)
    if not deletion or claim.is_example or not context.is_written_before(claim, deletion.commit):
        return None
    directory = next((path for path in directories if last_path.startswith(path + "/")), "")
    if not directory and "/" not in prefix and claim.syntax != "field":
        return None  # `server/*` may select an MCP server's tools
    is_directory_deleted = directory and not repository.has_path(directory)
    if (
        claim.syntax != "field"
        and not is_directory_deleted
        and (directory or repository.find_by_suffix(prefix))
    ):
        return None  # the directory is only empty of such files for now
    move = find_deletion(repository, directory) if is_directory_deleted and directory == prefix else None
    replacement = move.new_path + claim.token.removeprefix(prefix) if move and move.new_path else None
    if replacement and not _filter_paths(replacement, repository.files):
        replacement = None
    when = context.describe_commit(deletion.commit)
    message = f"`{claim.name}` matches no file: its last match, `{last_path}`, went away {when}."
    summary = f"{claim.name} matches nothing"
    return context.build_result(
        claim, "gone", message, summary, deletion.commit, last_path, replacement=replacement
    )
