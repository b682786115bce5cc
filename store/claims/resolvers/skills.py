"""Resolve the names of skills, slash commands and subagents against the files that define them."""

import re
from collections.abc import Iterable, Iterator

from docurator.store.claims.code_search import build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.path_history import find_deletion

_DEFINITION_PATH = re.compile(
    r"(?i)(?:^|/)(?:([^/]+)/skill\.md"
    r"|(?:\.\w+|plugins/[^/]+)/(?:commands?|agents?|prompts)/(?:[^/]+/)*([^/.]+)(?:\.\w+)?\.(?:md|toml))$"
)
# A skill that left the repository may still be installed from elsewhere.
_EXTERNAL_SOURCE = re.compile(
    r"(?i)\b(?:install\w*|shared?|global\w*|plugins?|marketplace|user-level|move[sd]?)\b"
)


def _get_name(path: str) -> str:
    match = _DEFINITION_PATH.search(path)
    return match[1] or match[2] if match else ""


def _group_by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    paths_by_name: dict[str, list[str]] = {}
    for path in paths:
        if path.endswith((".md", ".toml")) and (name := _get_name(path)):
            paths_by_name.setdefault(name, []).append(path)
    return paths_by_name


def resolve_skills(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    if not claims:
        return
    repository = context.repository
    current, former = _group_by_name(repository.files), _group_by_name(context.history.list_paths())
    missing: list[tuple[Claim, str]] = []
    for claim in claims:
        name = claim.name.rpartition(":")[2]
        if name in current:
            repository.dependencies.update(current[name])
        elif name in former and (claim.owner or "-" in name) and not _has_source(context, former[name]):
            missing.append((claim, name))
    # Without the word "skill" or a slash, the name may be that of a job, a package or a script.
    queries = {name: build_name_query(name) for claim, name in missing if not claim.owner}
    present = find_present(repository, set(queries.values()))
    for claim, name in missing:
        is_ambiguous = not claim.owner and (queries[name] in present or name in repository.path_stems)
        if not is_ambiguous and (result := _check_deletion(context, claim, name, former[name], current)):
            yield result


def _has_source(context: ResolutionContext, paths: list[str]) -> bool:
    """Return whether a deleted .host/commands/NAME.md is still in another directory, to be installed from."""
    suffixes = (path.partition("/")[2] for path in paths if path.startswith("."))
    return any(map(context.repository.find_by_suffix, suffixes))


def _check_deletion(
    context: ResolutionContext, claim: Claim, name: str, paths: list[str], current: dict[str, list[str]]
) -> ClaimResult | None:
    path = max(paths, key=context.history.get_last_commit)
    deletion = find_deletion(context.repository, path)
    if not deletion or claim.is_example or not context.is_written_before(claim, deletion.commit):
        return None
    subject = "" if deletion.commit is None else context.history.get_commit(deletion.commit).subject
    if not deletion.new_path and _EXTERNAL_SOURCE.search(f"{subject} {context.get_line(claim)}"):
        return None
    declaration = re.compile(rf"""(?m)^name: *["']?{re.escape(name)}["']?\s*$""")
    if any(
        declaration.search(context.repository.read_text(path) or "")
        for paths in current.values()
        for path in paths
    ):
        return None
    noun = "skill" if path.lower().endswith("/skill.md") else "subagent" if "/agent" in path else "command"
    when = context.describe_commit(deletion.commit)
    if new_name := _get_name(deletion.new_path):
        message, summary = (
            f"The {noun} `{name}` was renamed to `{new_name}` {when}.",
            f"{name} moved to {new_name}",
        )
        replacement = claim.token.removesuffix(name) + new_name
        return context.build_result(
            claim, "skill", message, summary, deletion.commit, path, replacement=replacement
        )
    message = f"The {noun} `{name}` is gone: `{path}` was deleted {when}."
    return context.build_result(claim, "skill", message, f"{name} is gone", deletion.commit, path)
