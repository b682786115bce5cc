"""Resolve paths, links and imports against the files that exist now and that existed before."""

import posixpath
import re
from collections.abc import Iterator

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, has_file_extension
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.absent_paths import check_absent_path, is_distinctive
from docurator.store.claims.resolvers.path_history import find_deletion
from docurator.store.claims.source_code import TEST_FILE, TEST_PATH

_GUIDE_NAME = re.compile(r"(?!AGENTS|CLAUDE|GEMINI|README|SKILL)[A-Z][A-Z_-]+\.md")
_MAX_SAME_NAME_PATHS = 4  # a name that more paths have had does not identify one
_DATA_EXTENSIONS = (".md", ".json", ".txt", ".html")
_SLASH_COMMAND_DIRECTORY = re.compile(r".*\b(?:skills|commands)")  # `/name` in it is a skill claim
_GENERIC_NAME = re.compile(r"(?i)(?:index|main|mod|lib|types?|utils?|config|constants|readme|__init__)\.\w+")


def resolve_paths(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    explained_nodes: set[tuple[str, str]] = set()  # of tree diagrams, whose children need no result
    local_nodes: set[tuple[str, str]] = set()  # those with a child that exists
    results: list[ClaimResult] = []
    for claim in claims:
        is_implied = claim.syntax == "tree" and (claim.path, claim.directory) in explained_nodes
        result = None if is_implied else _resolve_path(context, claim)
        if claim.syntax == "tree" and (is_implied or (result and _explains_children(context, result))):
            explained_nodes.add((claim.path, posixpath.join(claim.directory, claim.name.strip("/"))))
        if result:
            results.append(result)
            local_nodes.update([(claim.path, claim.directory)] if result.verdict != "doubtful" else [])
    for result in results:
        claim = result.claim
        is_illustration = claim.syntax == "tree" and (claim.path, claim.directory) not in local_nodes
        if not is_illustration or context.scopes[claim.path].kind == "rules":
            yield result


def _explains_children(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the result of a tree node stands for its children too. A deletion in rules does not."""
    is_deleted = result.verdict == "broken" and not result.replacement
    return result.is_stale and not (is_deleted and context.scopes[result.claim.path].kind == "rules")


def list_base_directories(claim: Claim) -> list[str]:
    """Return the directories that `claim` may be relative to, most likely first."""
    directory = posixpath.dirname(claim.path)
    if claim.type in ("link", "import"):
        return [""] if claim.name.startswith("/") else list(dict.fromkeys((directory, "")))
    ancestors = [directory]
    while ancestors[-1]:
        ancestors.append(posixpath.dirname(ancestors[-1]))
    nested = [posixpath.join(ancestor, claim.directory) for ancestor in ancestors] if claim.directory else []
    if claim.directory and claim.syntax == "tree":
        # The top node is often the name of the repository, or of the document's own directory.
        below_top = claim.directory.partition("/")[2]
        return [*nested, *(posixpath.join(ancestor, below_top) for ancestor in ancestors)]
    return [*nested, *ancestors]


def _list_candidates(context: ResolutionContext, claim: Claim) -> dict[str, str]:
    """Return the base directory of each path that `claim` may mean."""
    candidates: dict[str, str] = {}
    name, prefix = claim.name.lstrip("/"), context.repository.snapshot.location.prefix
    for base in list_base_directories(claim):
        for relative_path in (name, name.removeprefix(prefix)):
            path = posixpath.normpath(posixpath.join(base, relative_path))
            if path != "." and not f"{path}/".startswith(("../", "/")):
                candidates.setdefault(path, base)
    return candidates


def _resolve_path(context: ResolutionContext, claim: Claim) -> ClaimResult | None:
    repository, history = context.repository, context.history
    candidates = _list_candidates(context, claim)
    if not candidates or any(map(repository.is_external, candidates)):
        return None
    if existing := next((path for path in candidates if repository.has_path(path)), None):
        if (
            claim.syntax == "script"
            and existing in repository.directories
            and claim.command.startswith(f"{claim.token} ")
        ):
            message = f"`{existing}` is a directory, so it cannot be run."
            return ClaimResult(
                claim, "doubtful", "mismatch", message, f"{existing} is a directory", target=existing
            )
        return ClaimResult(claim, "holds", target=existing)
    if claim.owner == "output":
        return None
    name = posixpath.normpath(claim.name).lstrip("/")
    is_link = claim.type in ("link", "import")
    suffix = posixpath.join(claim.directory.rpartition("/")[2], name) if claim.syntax == "tree" else name
    current_matches = [] if is_link else repository.find_by_suffix(suffix)
    former_paths = [path for path in candidates if history.has_path(path)]
    for path in former_paths:
        if result := _check_deleted_path(context, claim, path, candidates[path], current_matches):
            return result
    if current_matches:
        return ClaimResult(claim, "holds", target=current_matches[0] if len(current_matches) == 1 else "")
    if not former_paths and (result := _check_letter_case(context, claim, candidates)):
        return result
    former_matches = [] if is_link else history.find_by_suffix(suffix)
    if not (former_paths or former_matches):
        return check_absent_path(context, claim, candidates)
    other_matches = [path for path in former_matches if path not in former_paths]
    is_shortened = other_matches and (not former_paths or name.count("/") > 1)
    result = _check_former_matches(context, claim, other_matches) if is_shortened else None
    return result or _check_undated_path(context, claim, candidates, former_paths or former_matches)


def _check_undated_path(
    context: ResolutionContext, claim: Claim, candidates: dict[str, str], former_paths: list[str]
) -> ClaimResult | None:
    """Judge a claim that is newer than the deletion of `former_paths`, or whose deletion is in a merge."""
    if context.scopes[claim.path].kind != "rules" or claim.type != "path":
        return None
    path = max(former_paths, key=context.history.get_last_commit)
    is_identified = (
        claim.syntax == "span"
        and not (claim.is_example or claim.is_hedged or TEST_PATH.search(path.removesuffix(claim.name)))
        and (is_distinctive(path) or claim.name.strip("/").count("/") > 1)
        and (claim.name.endswith(("/", *SOURCE_EXTENSIONS)))
    )
    is_guide = _GUIDE_NAME.fullmatch(claim.name) and not (
        claim.is_hedged or claim.is_example or TEST_PATH.search(path)
    )
    if not (is_identified or is_guide or check_absent_path(context, claim, candidates)):
        return None
    summary = f"{posixpath.basename(path)} is gone"
    return ClaimResult(claim, "doubtful", "gone", f"`{path}` no longer exists.", summary, target=path)


def _check_deleted_path(
    context: ResolutionContext, claim: Claim, path: str, base: str | None, current_matches: list[str]
) -> ClaimResult | None:
    """Judge `claim` as naming `path`, which is gone. `base` is None if only the end of `path` matches."""
    deletion = find_deletion(context.repository, path)
    if not deletion or _SLASH_COMMAND_DIRECTORY.fullmatch(path.removesuffix(claim.token)):
        return None
    name = claim.name.removeprefix("./")
    is_specific = "/" in name.strip("/") or claim.syntax in ("tree", "script") or claim.type != "path"
    is_older = context.is_written_before(claim, deletion.commit)
    if current_matches:
        # It may be a shortened form of a current path, unless it was the full path when it was written.
        has_moved = deletion.new_path in current_matches and context.history.existed_at(
            path, context.find_origin(claim)
        )
        if not is_specific and not claim.command and _is_short_form(context, claim, deletion.commit):
            return None
        is_moved_path = (
            has_moved
            and (len(current_matches) == 1 or not _is_generic(context, claim))
            and (is_specific or name.endswith("/") or claim.command)
        )
        if not (is_older and (is_moved_path or _is_located(context, claim, path))):
            return None
    elif not is_older and claim.type == "path" and claim.syntax != "script":
        is_same_commit = deletion.commit is not None and context.find_origin(claim) == deletion.commit
        if claim.is_hedged or claim.is_example or is_same_commit or base is None or not is_specific:
            return None
    is_own_file = path.startswith(posixpath.dirname(claim.path) + "/")
    if (
        claim.syntax in ("text", "word", "tree")
        and context.is_distributed(claim)
        and not (is_own_file or (deletion.new_path and is_distinctive(path)))
    ):
        return None  # an illustration for the skill's users
    if claim.syntax in ("text", "word") and re.fullmatch(r"[a-z]+\.js", name) and not claim.directory:
        return None  # a product's name, such as next.js
    if claim.is_example and not is_distinctive(path) and name.count("/") < 2 and claim.type == "path":
        return None
    if claim.is_example and claim.syntax == "code" and context.scopes[claim.path].kind == "skill":
        return None  # sample output
    when = context.describe_commit(deletion.commit)
    short_name = posixpath.basename(path) + "/" * deletion.is_directory
    new_path = deletion.new_path
    if not new_path:
        message = f"`{path}` is gone: it was deleted {when}."
        return context.build_result(claim, "gone", message, f"{short_name} is gone", deletion.commit, path)
    is_same_name = posixpath.basename(new_path) == posixpath.basename(path)
    return context.build_result(
        claim,
        "renamed",
        f"`{path}` was renamed to `{new_path}` {when}.",
        f"{short_name} moved to {new_path if is_same_name else posixpath.basename(new_path)}",
        deletion.commit,
        path,
        replacement=_format_replacement(claim, path, new_path, base),
        renamed_to=new_path,
    )


def _format_replacement(claim: Claim, old_path: str, new_path: str, base: str | None) -> str | None:
    """Return `new_path` in the style of the token, or None if the token's position cannot express it."""
    if base is None:
        base = old_path.removesuffix(posixpath.normpath(claim.name).lstrip("/"))
    relative_path = posixpath.relpath("/" + new_path, "/" + base)
    if relative_path.startswith("../") and claim.type == "path" and not claim.token.startswith("../"):
        if claim.syntax == "tree" or (claim.directory and claim.command):
            return None
        relative_path = new_path
    if re.search(r"[\s()`]", relative_path) and not re.search(r"[\s()]", claim.token):
        return None
    prefix = next((p for p in ("./", "/") if claim.token.startswith(p) and relative_path[:3] != "../"), "")
    is_directory = claim.token.endswith("/") or (has_file_extension(old_path) and "." not in relative_path)
    return prefix + relative_path + "/" * is_directory


def _check_letter_case(
    context: ResolutionContext, claim: Claim, candidates: dict[str, str]
) -> ClaimResult | None:
    if (
        not has_file_extension(claim.name)
        or claim.is_example
        or ("/" not in claim.name and claim.type == "path")
    ):
        return None
    for path, base in candidates.items():
        if actual_path := context.repository.paths_by_lower_case.get(path.lower()):
            message = f"`{path}` differs in letter case from `{actual_path}`."
            summary = f"{posixpath.basename(path)} differs in case"
            replacement = _format_replacement(claim, path, actual_path, base)
            return ClaimResult(
                claim, "broken", "case", message, summary, replacement, None, path, actual_path
            )
    return None


def _is_short_form(context: ResolutionContext, claim: Claim, commit: int | None) -> bool:
    """Return whether the line of `claim`, a base name, is generic or is newer than the move in `commit`."""
    line_claim = claim._replace(is_hedged=True)  # dated by its whole line: other paths contain a base name
    origin = context.find_origin(line_claim)
    return _is_generic(context, claim) or (origin is not None and commit is not None and origin >= commit)


def _is_located(context: ResolutionContext, claim: Claim, path: str) -> bool:
    """Return whether the heading or parent node of `claim` makes it the file `path`, not one of its name."""
    return (
        bool(claim.directory)
        and has_file_extension(path)
        and f"/{path}".endswith(f"/{claim.directory}/{claim.name}")
        and not _is_generic(context, claim)
        and not context.repository.find_by_suffix(f"{claim.directory}/{claim.name}")
        and (claim.syntax == "tree" or context.get_line(claim)[: claim.column].strip(" -*|`") == "")
        and context.history.existed_at(path, context.find_origin(claim))
    )


def _is_generic(context: ResolutionContext, claim: Claim) -> bool:
    """Return whether `claim` may stand for one path in each of several directories."""
    return claim.is_example or bool(re.search(r"(?i)\b(?:each|every|per|own|all)\b", context.get_line(claim)))


def _check_former_matches(context: ResolutionContext, claim: Claim, paths: list[str]) -> ClaimResult | None:
    """Judge a claim that is only the end of `paths`. One of them must have existed when it was written."""
    name = claim.name.strip("./")
    if not (has_file_extension(name) or claim.syntax == "tree" or "/" in claim.name):
        return None
    origin = context.find_origin(claim)
    paths = [path for path in paths if origin is None or context.history.existed_at(path, origin)]
    if claim.token.startswith("./") or not 0 < len(paths) <= _MAX_SAME_NAME_PATHS:
        return None
    path = max(paths, key=context.history.get_last_commit)
    if context.scopes[claim.path].kind == "skill" and "/" not in name and name.endswith(_DATA_EXTENSIONS):
        return None  # one run's output, which was committed once
    if claim.is_example and context.is_distributed(claim):
        return None
    if _GENERIC_NAME.fullmatch(name) and claim.syntax != "tree":
        return None
    if TEST_PATH.search(path.removesuffix(name)) and not (is_distinctive(path) or TEST_FILE.search(path)):
        return None  # a fixture is named after a file in other projects
    return _check_deleted_path(context, claim, path, None, [])
