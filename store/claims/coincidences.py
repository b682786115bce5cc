"""Recognize a stale result whose line, though it has the token, means something else by it."""

import posixpath
import re

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.cues import HEDGE, get_last_sentence
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, split_words
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.absent_names import build_near_match_query

_PROHIBITION = re.compile(r"(?i)\W*(?:do not|don't|never)\b[^;:—]*$")
_OTHER_REPOSITORY = re.compile(
    r"(?i)\b(?:that|other|another|upstream|sibling|separate|their|source|user's|target|consumer)"
    r" (?:repo|repository|project|pack)s?\b"
)
_VENDORED_PATH = re.compile(r"(?:^|/)(?:vendor|third[-_]party|node_modules)(?:/|$)")
_NUMBERED_PRODUCT = re.compile(r"-v?\d")  # such as a model's name, which outlives the code that lists it
_BUILD_DIRECTORIES = (".github", "gradle", "wrapper", "docker", "app", "buildsrc")  # of the whole project


def is_coincidence(context: ResolutionContext, result: ClaimResult) -> bool:
    claim, is_skill = result.claim, context.scopes[result.claim.path].kind == "skill"
    is_product_name = claim.type == "symbol" and _NUMBERED_PRODUCT.search(claim.name)
    return (
        bool(is_product_name and (is_skill or not result.replacement))
        or (is_skill and _is_generic_advice(context, result))
        or _lists_both_cases(context, result)
        or _forbids_removed_name(context, claim)
        or _names_replacement(context, result)
        or _names_foreign_path(context, result)
        or _is_unrelated_manifest(context, result)
        or _is_ambiguous_directory(context, result)
    )


def _lists_both_cases(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the lines around a path in the wrong letter case also list the right one."""
    claim = result.claim
    lines = context.documents[claim.path].lines[max(claim.line - 3, 0) : claim.line + 2]
    return result.code == "case" and claim.type == "path" and any(result.renamed_to in line for line in lines)


def _forbids_removed_name(context: ResolutionContext, claim: Claim) -> bool:
    """Return whether the line of `claim` reports a removal, and its sentence is a prohibition."""
    text_before = context.get_line(claim)[: claim.column]
    return bool(HEDGE.search(text_before.lower()) and _PROHIBITION.match(get_last_sentence(text_before)))


def _is_generic_advice(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether a skill, which may have been written for any project, only shares a common name."""
    claim, is_distributed = result.claim, context.is_distributed(result.claim)
    if claim.syntax == "tree" and "/" not in result.target:
        return True  # the top level of an example project
    if result.renamed_to or context.is_draft:
        return False
    is_short = len(split_words(posixpath.splitext(posixpath.basename(claim.name))[0])) < 3
    match claim.type:
        case "symbol":
            is_declared = result.code == "never" or (
                result.target.endswith(SOURCE_EXTENSIONS)
                and (result.code != "mismatch" or has_near_match(context, result))
            )
            is_label = claim.name.isalpha() and claim.name.isupper()
            is_plain_span = claim.syntax in ("span", "command") and not (
                claim.is_example or claim.is_hedged or is_label
            )
            return (is_short and not (is_plain_span and is_declared)) or (
                result.code == "mismatch" and claim.syntax == "code"
            )
        case "path":
            return (
                (is_short and claim.syntax == "code")
                or "Example" in claim.name
                or _is_working_file(result)
                or (is_distributed and result.target.startswith("."))
            )
        case "flag":
            return not claim.owner and is_distributed
    return False


def has_near_match(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the document also has the code's spelling of the name, so it is about this code."""
    query = build_near_match_query(result.claim)
    return bool(query and re.search(query.pattern, "\n".join(context.documents[result.claim.path].lines)))


def _is_working_file(result: ClaimResult) -> bool:
    """Return whether a deleted file such as plan.md is one that a skill writes, and was committed once."""
    return result.code == "gone" and bool(re.fullmatch(r"[a-z]+\.md", result.target))


def _is_unrelated_manifest(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the evidence is in a package that the document neither is in nor names."""
    claim, directory = result.claim, posixpath.dirname(result.target)
    if claim.type == "tool" and "/skills/" in result.target:
        return not claim.path.startswith(directory)
    is_skill_task = claim.type == "task" and context.scopes[claim.path].kind == "skill"
    if (
        not (claim.type == "version" or is_skill_task)
        or not directory
        or claim.path.startswith(directory + "/")
    ):
        return False
    name = posixpath.basename(directory.removesuffix("/workflows")).lower()
    is_named = any(name in line.lower() for line in context.documents[claim.path].lines)
    return not (is_named or name in _BUILD_DIRECTORIES)


def _is_ambiguous_directory(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether a moved `scripts/` may mean another of the directories that have this name now."""
    claim, name = result.claim, result.claim.name.removeprefix("./")
    is_bare_name = claim.syntax == "span" and name.endswith("/") and "/" not in name[:-1]
    return (
        is_bare_name
        and context.scopes[claim.path].kind == "skill"
        and len(context.repository.find_by_suffix(name[:-1])) > 1
    )


def _names_replacement(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the line has the new name too, so that its author contrasts the two."""
    claim, new_name = result.claim, posixpath.basename(result.renamed_to)
    line = context.get_line(claim)
    if claim.type in ("path", "glob") and f"`{result.renamed_to}`" in line:
        return bool(new_name)
    if claim.type not in ("path", "symbol", "task") or not new_name or new_name in claim.token:
        return False
    return bool(re.search(rf"[`/]{re.escape(new_name)}[`<(]", line)) and "](" not in line


def _names_foreign_path(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether the path of `result` is a dependency's, a developer's or another project's."""
    claim, line = result.claim, context.get_line(result.claim)
    if claim.type != "path":
        return False
    if ".local." in posixpath.basename(result.target):
        return True  # each developer has their own
    if claim.command and "/" in claim.directory and not context.history.find_by_suffix(claim.directory):
        return not claim.directory.startswith("..")  # after `cd` into a directory that was never here
    is_dependency = _VENDORED_PATH.search(result.target) and not _VENDORED_PATH.search(
        posixpath.dirname(claim.name.rstrip("/"))
    )
    return bool(is_dependency or _OTHER_REPOSITORY.search(line, claim.column - 30, claim.end_column + 30))
