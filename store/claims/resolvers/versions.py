"""Resolve version numbers against manifests, toolchain files and Dockerfiles."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.manifests.requirements import (
    Requirement,
    list_product_aliases,
    normalize_product_name,
)
from docurator.store.claims.model import PROJECT_NAME, Claim, ClaimResult
from docurator.store.claims.resolvers.paths import list_base_directories

# What follows a version that dates a feature, as in "Python 3.10+ syntax", rather than naming the one in use.
_FEATURE_SUFFIX = re.compile(
    r"(?i)\+: |\S*\s+(?:\w+ |`[^`]+` )?(?:release notes|docs|documentation|guide"
    r"|syntax|features?|style|idioms?|introduced|added|adds|changed|removed|compat\w+|migration"
    r"|support\w*|type|semantics|patterns?|has|does|only)\b"
)
FEATURE_PARENTHESIS = re.compile(r"\([\w.]+ v?$")  # as in "Range over integers (Go 1.22)"
_CLAUSE_START = re.compile(r"[.!?;:|]\**\s|\d\+?\**[,)] ")  # also after an earlier version in a list
_PROSE_WORD = re.compile(r"(?<![\w./@-])[a-z]{2,}(?=[ ,])")
_MAX_PROSE_WORDS = 3
_USAGE_VERB = re.compile(
    r"(?i)\b(?:requires?|needs?|uses?|using|targets?|targeting|runs?|pins?|(?:built|written|based) \w+|is an?"
    r"|be an?|minimum|install)\b(?:\W+[\w.@/-]+){0,3}\W*$"
)
_LINK_TEXT_END = re.compile(r"[^\[\]]*\]\(https?:[^)]*\d")
_TWO_WORD_NAME = re.compile(r"\b([A-Z]\w+) ([A-Z]\w+)[\s*`:(|]+[v^]?$")
_IMAGE_TAG = re.compile(r":[\d.]+-[a-z]")
_IMAGE_CUE = re.compile(r"docker|compose|\bimage|container|-(?:alpine|slim|bookworm)")
_ADVICE = re.compile(r"(?i)\b(?:use|prefer|consider|avoid|new|added)\b")
# Names that are unambiguous before a number, unlike "API 2" or "RuboCop 0".
_PLATFORMS = (
    *(
        "go",
        "python",
        "node",
        "rust",
        "java",
        "kotlin",
        "ruby",
        "php",
        "swift",
        "dotnet",
        "elixir",
        "typescript",
    ),
    *("react", "next", "vue", "svelte", "angular", "tailwindcss", "vite", "django", "rails", "laravel"),
    *("spring-boot", "gradle", "postgres", "pnpm", "electron", "expo", PROJECT_NAME),
)


def resolve_versions(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    declarations: dict[str, list[tuple[str, Requirement]]] = {}
    for path, requirement in context.manifests.list_declarations() if claims else ():
        if requirement.version:
            declarations.setdefault(requirement.name, []).append((path, requirement))
    names_by_alias: dict[str, list[str]] = {}
    for name in declarations:
        for alias in list_product_aliases(name):
            names_by_alias.setdefault(alias, []).append(name)
    names_by_alias |= {name: [name] for name in declarations}
    for claim in claims:
        product = _find_product(context, claim, names_by_alias)
        current, claim = declarations.get(product), claim._replace(owner=product or claim.owner)
        if current and _IMAGE_TAG.match(context.get_line(claim), claim.column - 1):
            current = [entry for entry in current if _IMAGE_CUE.search(entry[0].lower())] or current
        if claim.name.startswith("<"):
            yield from _check_upper_bound(claim, current or [])
        elif current and _is_satisfied(claim, (requirement for _, requirement in current)):
            yield _check_own_manifests(context, claim, current) or ClaimResult(claim, "holds")
        elif current and (result := _check_contradiction(context, claim, current)):
            yield result


def _find_product(context: ResolutionContext, claim: Claim, names_by_alias: dict[str, list[str]]) -> str:
    """Return the declared name that `claim` means, which may be two words, as in "React Router 7"."""
    words = _TWO_WORD_NAME.search(context.get_line(claim), 0, claim.column)
    long_names = [separator.join(words.groups()) for separator in ("-", "")] if words else []
    for name in (*long_names, claim.owner):
        if len(names := names_by_alias.get(normalize_product_name(name), [])) == 1:
            return names[0]
    return ""


def _check_own_manifests(
    context: ResolutionContext, claim: Claim, current: list[tuple[str, Requirement]]
) -> ClaimResult | None:
    """Return a doubtful result if the document's own manifest changed, and only other files still agree."""
    line, directories = context.get_line(claim).lower(), list_base_directories(claim)
    is_about_image = bool(_IMAGE_CUE.search(line))

    def is_own(path: str) -> bool:
        directory, name = posixpath.split(path)
        is_nearby = directory in directories or posixpath.basename(directory).lower() in line
        return is_nearby and bool(_IMAGE_CUE.search(name.lower())) == is_about_image

    own = [(path, requirement) for path, requirement in current if is_own(path)]
    if claim.name.startswith(">="):
        own = [(path, requirement) for path, requirement in own if requirement.is_minimum]
    claimed = _parse_version(claim.name)
    if any(_parse_version(requirement.version)[: len(claimed)] == claimed for _, requirement in own):
        return None
    if FEATURE_PARENTHESIS.search(context.get_line(claim), 0, claim.column):
        return None
    agreeing_paths = {path for path, requirement in own if _is_satisfied(claim, [requirement])}
    own = [declaration for declaration in own if declaration[0] not in agreeing_paths]
    origin = context.find_origin(claim) if own else None
    changed = [
        (path, requirement)
        for path, requirement in own
        if origin is not None and _is_satisfied(claim, context.manifests.read_requirements(path, origin))
    ]
    result = _check_contradiction(context, claim, changed) if changed else None
    return result and result.downgrade_verdict()


def _check_upper_bound(claim: Claim, current: list[tuple[str, Requirement]]) -> Iterator[ClaimResult]:
    ranges = [(path, requirement.constraint) for path, requirement in current if requirement.is_minimum]
    if ranges and not claim.is_example and not any(claim.name in text.replace(" ", "") for _, text in ranges):
        path, constraint = ranges[0]
        message = f"`{path}` declares {claim.owner} {constraint}, without the bound `{claim.token}`."
        yield ClaimResult(
            claim, "doubtful", "version", message, f"{claim.token} is not declared", target=path
        )


def _parse_version(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.removeprefix(">=").split(".")))


def _is_satisfied(claim: Claim, requirements: Iterable[Requirement]) -> bool:
    """Return whether one of `requirements` for the same product agrees with the version of `claim`."""
    claimed, product = _parse_version(claim.name), normalize_product_name(claim.owner)
    declared = [
        requirement for requirement in requirements if requirement.name == product and requirement.version
    ]
    is_minimum = claim.name.startswith(">=")
    if is_minimum and (minimums := [requirement for requirement in declared if requirement.is_minimum]):
        declared = minimums
    for requirement in declared:
        version = _parse_version(requirement.version)
        length = min(len(version), len(claimed))
        if version[:length] == claimed[:length] or (requirement.is_minimum and version < claimed):
            return True
        if is_minimum and not requirement.is_minimum and (version >= claimed or version[0] == claimed[0]):
            return True  # a pinned version does not say which older ones work
        if requirement.constraint.startswith("^") and version[0] == claimed[0] and version < claimed:
            return True
    return False


def _states_version_in_use(line: str, claim: Claim) -> bool:
    """Return whether `claim` is in a list of the stack or follows a verb such as "requires".

    Elsewhere in prose, a version dates a feature, an observation or another project.
    """
    text_before = line[: claim.column]
    if _FEATURE_SUFFIX.match(line, claim.end_column) or _LINK_TEXT_END.match(line, claim.end_column):
        return False
    clause = _CLAUSE_START.split(text_before)[-1]
    word_count = len(_PROSE_WORD.findall(clause))
    if FEATURE_PARENTHESIS.search(text_before):
        return word_count <= 1 and not (claim.name.startswith(">=") or _ADVICE.search(line))
    return word_count <= _MAX_PROSE_WORDS or bool(_USAGE_VERB.search(clause))


def _check_contradiction(
    context: ResolutionContext, claim: Claim, current: list[tuple[str, Requirement]]
) -> ClaimResult | None:
    """The verdict is broken only if a manifest agreed with `claim` when it was written."""
    if claim.is_example or claim.is_hedged or not _states_version_in_use(context.get_line(claim), claim):
        return None
    if claim.name.startswith(">="):
        current = [declaration for declaration in current if declaration[1].is_minimum] or current
    claimed, origin = claim.name.removeprefix(">="), context.find_origin(claim)
    start = context.history.head if origin is None else origin
    old_declarations = context.manifests.list_declarations(start)
    agreeing_paths = {
        path
        for path, declarations in groupby(context.manifests.list_declarations(), itemgetter(0))
        if _is_satisfied(claim, (declared for _, declared in declarations))
    }
    old_versions = {
        path: old.version
        for path, old in old_declarations
        if _is_satisfied(claim, [old]) and path not in agreeing_paths
    }
    current = [declaration for declaration in current if declaration[0] in old_versions] or current
    path, requirement = current[0]
    summary = f"{posixpath.basename(path)} contradicts {requirement.name} {claim.token}"
    message = f"`{path}` declares {requirement.name} {requirement.constraint}, not `{claim.token}`"
    if not old_versions or not _is_satisfied(claim, (old for _, old in old_declarations)):
        major_distance = _parse_version(requirement.version)[0] - _parse_version(claimed)[0]
        is_comparable = requirement.name in _PLATFORMS and 0 <= major_distance <= (
            0 if requirement.name == "python" else 2
        )
        return (
            ClaimResult(claim, "doubtful", "version", f"{message}.", summary, target=path)
            if is_comparable
            else None
        )
    old_path = path if path in old_versions else next(iter(old_versions))
    is_full_version = "." in claimed and old_versions[old_path] == claimed and not requirement.is_minimum
    length = None if is_full_version else claimed.count(".") + 1
    versions = {".".join(declared.version.split(".")[:length]) for _, declared in current}
    commit = context.manifests.find_change(old_path, start, lambda declared: _is_satisfied(claim, declared))
    return context.build_result(
        claim,
        "version",
        f"{message}: it changed {context.describe_commit(commit)}.",
        summary,
        commit,
        old_path,
        replacement=claim.token.rstrip("0123456789.") + versions.pop() if len(versions) == 1 else None,
    )
