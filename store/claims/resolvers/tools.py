"""Resolve tools and dependencies: one that left the manifests and the code is stale."""

import posixpath
import re
from collections.abc import Collection, Iterator

from docurator.store.claims.code_search import Query, Removal, build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction import cues
from docurator.store.claims.extraction.prose import mask_text
from docurator.store.claims.manifests.requirements import (
    OWN_PACKAGE,
    list_product_aliases,
    normalize_product_name,
)
from docurator.store.claims.manifests.tasks import parse_tasks
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.package_managers import (
    LOCK_FILES,
    check_package_manager,
    check_shadowed_script,
)
from docurator.store.claims.resolvers.paths import list_base_directories
from docurator.store.claims.resolvers.symbol_renames import find_new_name, list_removed_sources

# Tools with the same job, as their makers spell them. One replaces another only if a commit swaps them.
_ALTERNATIVES = tuple(
    group.split()
    for group in (
        "Jest Vitest Mocha AVA Jasmine",
        "Cypress Playwright Puppeteer",
        "ESLint Biome Oxlint TSLint",
        "Prettier Biome Oxfmt dprint",
        "webpack esbuild Rollup Vite Parcel ncc tsup tsdown Rspack Rolldown",
        "mypy Pyright basedpyright ty Pyrefly",
        "Ruff Flake8 Pylint",
        "Ruff Black YAPF isort",
        "Husky Lefthook",
    )
)
# The text before a word that describes what a command runs, as in "`npm test` - " or "make lint  # ".
_COMMAND_DESCRIPTION = re.compile(r"[\s*|-]*(?:`\w[\w-]* [^`]+`\W*[-–—:|(]|\w[\w-]* [^#`]+ #)[^`]*$")
_CAPITALIZED_WORD = re.compile(r" ([A-Z][A-Za-z]+)\b")
_USE_PREFIX = (
    r"""(?:^[\s@-]*|\b(?:run|exec|npx|bunx|uvx|dlx|install|m|import|from|require|uses|entry)\W{1,3}(?:\S+/)?"""
    r"""|[&|;] *|": "|bin/|npm/|\.com/)"""
)
_MAX_WORD_LENGTH = 9  # a longer alias of a package is rarely an ordinary word
_PLAIN_WORD = re.compile(r"(?a)(?<![\w./@$=-])[a-z][a-z0-9]{2,}(?:\.js)?(?![\w/=:(-]|\.\w)")
_SCRIPT_COMMAND = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)")
KNOWN_TOOLS = frozenset(tool.lower() for group in _ALTERNATIVES for tool in group)


def resolve_tools(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    commands = [claim for claim in claims if claim.name in LOCK_FILES and claim.command]
    yield from filter(None, (check_package_manager(context, claim) for claim in commands))
    yield from filter(None, (check_shadowed_script(context, claim) for claim in commands))
    for claim in claims:
        if claim.name in LOCK_FILES and not claim.command and is_asserted(context, claim):
            yield from filter(None, [check_package_manager(context, claim)])
    if not claims:
        return
    former = context.manifests.former_declarations
    declared_names = {requirement.name for _, requirement in context.manifests.list_declarations()}
    declared_aliases = {alias for name in declared_names for alias in (name, *list_product_aliases(name))}
    names_by_alias = (
        {
            alias: name
            for name in former
            for alias in list_product_aliases(name)
            if alias not in declared_aliases
        }
        | {_get_short_name(name): name for name in former}
        | {name: name for name in former}
    )
    names: dict[Claim, str] = {}
    for claim in (*claims, *_find_plain_words(context, claims, names_by_alias)) if former else ():
        long_claim = _extend_to_next_word(context, claim)
        for candidate in (long_claim, claim) if long_claim else (claim,):
            name = names_by_alias.get(normalize_product_name(candidate.name), "")
            is_exact = candidate.name in (name, _get_short_name(name))
            if (
                name
                and candidate.name not in LOCK_FILES
                and (is_exact or not candidate.token.islower() or len(candidate.token) > _MAX_WORD_LENGTH)
            ):
                names[candidate] = name
                break
    known_tools = [
        claim
        for claim in claims
        if _get_short_name(claim.name) in KNOWN_TOOLS and is_asserted(context, claim)
    ]
    yield from filter(None, (_check_described_script(context, claim) for claim in known_tools))
    short_names = set(map(_get_short_name, declared_names))
    queries = {
        claim: _build_query(
            claim, is_replaced=claim in names and bool(_list_alternatives(claim, claim.name, short_names))
        )
        for claim in (*names, *known_tools)
        if is_asserted(context, claim)
    }
    use_queries = {
        claim: _build_query(claim, is_replaced=True)
        for claim in queries
        if claim in names and _is_full_name(context, claim, names[claim])
    }
    present = find_present(context.repository, {*queries.values(), *use_queries.values()})
    for claim, query in queries.items():
        is_unused = claim in names and not {query, use_queries.get(claim, query)} <= present.keys()
        result = _check_removal(context, claim, names[claim], former[names[claim]]) if is_unused else None
        if query not in present:
            yield from filter(None, [result or _check_alternatives(context, claim)])
        elif result:  # the code still mentions it, but neither imports nor runs it
            yield result.downgrade_verdict()


def _find_plain_words(
    context: ResolutionContext, claims: list[Claim], names: Collection[str]
) -> Iterator[Claim]:
    """Yield a claim for each of `names` that a rules file has as a word in lower case.

    Extraction skips such words, because nearly all of them are ordinary ones.
    """
    positions = {claim[:3] for claim in claims}
    for path, scope in context.scopes.items():
        lines = context.documents[path].lines if scope.kind == "rules" and path in context.documents else ()
        for number, line in enumerate(lines, 1):
            for word in _PLAIN_WORD.finditer(mask_text(line)):
                if word[0].removesuffix(".js") in names and (path, number, word.start()) not in positions:
                    claim = Claim(path, number, word.start(), "tool", word[0], word[0], syntax="word")
                    if not cues.PAST_LABEL.search(context.get_heading(claim).lower()):
                        yield claim


def _is_full_name(context: ResolutionContext, claim: Claim, name: str) -> bool:
    """Return whether `claim` spells out the package `name`, which is not a part of the project itself."""
    return (
        normalize_product_name(claim.name) == name
        and (claim.syntax != "word" or name in KNOWN_TOOLS)
        and not claim.token.isupper()
        and (claim.syntax != "span" or "-" not in name)  # the code may spell it as one word
        and name not in context.repository.path_stems
    )


def _get_short_name(name: str) -> str:
    """Return the name without its scope or group, as in "biome" for @biomejs/biome."""
    scope, _, short_name = name.replace(".", "/").rpartition("/")
    is_product_name = short_name in scope or short_name in KNOWN_TOOLS or not name.startswith("@")
    return short_name if is_product_name and scope != "@types" else name


def _extend_to_next_word(context: ResolutionContext, claim: Claim) -> Claim | None:
    """Return `claim` for a name of two capitalized words, as Framer Motion for framer-motion."""
    word = (
        _CAPITALIZED_WORD.match(context.get_line(claim), claim.end_column) if claim.syntax == "text" else None
    )
    return word and claim._replace(token=claim.token + word[0], name=f"{claim.name}-{word[1].lower()}")


def _build_query(claim: Claim, *, is_replaced: bool) -> Query:
    """With `is_replaced`, another tool does the job, so only a command or an import keeps this one alive."""
    name = claim.name.removesuffix(".js")
    if is_replaced or name != claim.name:
        return Query(rf"{_USE_PREFIX}{re.escape(name)}(?![\w.-]|\s*[(=])", (name,))
    spellings = (name.replace("-", separator) for separator in ("-", "_", ""))
    return build_name_query(*dict.fromkeys(spellings), ignore_case=True)


def is_asserted(context: ResolutionContext, claim: Claim) -> bool:
    """Apply the cues that extraction skips for plain words, because nearly none of them is a dependency."""
    line_cues = cues.classify_context(mask_text(context.get_line(claim)), claim.column, claim.end_column)
    is_excused = line_cues.is_absent or line_cues.is_negated or line_cues.is_example or line_cues.is_hedged
    is_possessive = context.get_line(claim).startswith(("'s", "’s"), claim.end_column)  # a company
    return not (
        claim.is_example
        or is_possessive
        or context.is_distributed(claim)
        or (claim.syntax in ("text", "word") and is_excused)
    )


def _check_removal(
    context: ResolutionContext, claim: Claim, name: str, commits: dict[str, int]
) -> ClaimResult | None:
    manifests = context.manifests
    removals = [
        (manifests.find_change(path, start, lambda declared: any(r.name == name for r in declared)), path)
        for path, start in commits.items()
    ]
    commit, path = max(removals, key=lambda removal: context.history.get_order(removal[0]))
    if not context.is_written_before(claim, commit):
        return None
    is_own = (name, OWN_PACKAGE) in manifests.read_requirements(path, commits[path])
    if is_own and (claim.syntax == "word" or (claim.syntax == "text" and not claim.token.islower())):
        return None  # the title of a component, which outlives its package's name
    replacement = _find_successor(context, claim, name, commit)
    change = f"replaced `{name}` with `{replacement.lower()}`" if replacement else f"dropped `{name}`"
    message = f"`{path}` {change} {context.describe_commit(commit)}."
    summary = f"{posixpath.basename(path)} dropped {name}"
    if (
        claim.command and claim.token.lower() != claim.name
    ):  # the task of a plugin, which callers such as CI had to rename
        callers = list_removed_sources(context.repository, claim.token, Removal(commit, [path]))
        replacement = find_new_name(claim.token, callers) or None
    has_options = bool(
        re.search(rf"{re.escape(claim.token)} .*-", claim.command)
    )  # they may differ between tools
    return context.build_result(
        claim, "tool", message, summary, commit, path, replacement=None if has_options else replacement
    )


def _find_successor(context: ResolutionContext, claim: Claim, name: str, commit: int | None) -> str | None:
    """Return the one tool with the same job that `commit` added and that is still declared."""
    history = context.history
    before, after, current = (
        {
            _get_short_name(requirement.name)
            for _, requirement in context.manifests.list_declarations(position)
        }
        for position in (history.head if commit is None else history.get_parent(commit), commit, None)
    )
    successors = _list_alternatives(claim, _get_short_name(name), (after & current) - before)
    return successors[0] if len(successors) == 1 else None


def _list_alternatives(claim: Claim, name: str, declared_names: set[str]) -> list[str]:
    """Return the `declared_names` that do the job of the tool `name`, in the letter case of `claim`."""
    tools = {tool for group in _ALTERNATIVES if name in map(str.lower, group) for tool in group}
    return sorted(t.lower() if claim.token.islower() else t for t in tools if t.lower() in declared_names)


def _check_described_script(context: ResolutionContext, claim: Claim) -> ClaimResult | None:
    """Return a doubtful result if `claim` describes a script that ran its tool and now runs another."""
    line, repository, name = context.get_line(claim), context.repository, _get_short_name(claim.name)
    text_before = line[: claim.column]
    command = _SCRIPT_COMMAND.search(text_before) if _COMMAND_DESCRIPTION.match(text_before) else None
    paths = (posixpath.join(directory, "package.json") for directory in list_base_directories(claim))
    path = next(filter(repository.has_path, paths), "") if command else ""
    if not command or name in {_get_short_name(former) for former in context.manifests.former_declarations}:
        return None

    def list_words(text: str | None) -> set[str]:
        return set(re.findall(r"\w+", (parse_tasks("package", path, text or "") or {}).get(command[1], "")))

    words = list_words(repository.read_text(path)) if path else set()
    alternatives = _list_alternatives(claim, name, words)
    if len(alternatives) != 1 or name in words or alternatives[0].lower() in line.lower():
        return None
    if name not in list_words(repository.read_at_commit(context.find_origin(claim), path)):
        return None
    message = f"The script `{command[1]}` of `{path}` now runs `{alternatives[0].lower()}`, not `{name}`."
    summary = f"{command[1]} no longer runs {name}"
    return ClaimResult(claim, "doubtful", "tool", message, summary, alternatives[0], target=path)


def _check_alternatives(context: ResolutionContext, claim: Claim) -> ClaimResult | None:
    """Return a doubtful result if `claim` names an absent tool whose job a declared tool does."""
    paths = {_get_short_name(r.name): path for path, r in reversed(context.manifests.list_declarations())}
    alternatives = _list_alternatives(claim, claim.name, set(paths))
    line = context.get_line(claim)
    describes_command = bool(_COMMAND_DESCRIPTION.match(line[: claim.column]))
    if not alternatives or claim.name in paths or not (describes_command or claim.command):
        return None
    path = paths[alternatives[0].lower()]
    message = f"No manifest declares `{claim.token}`; `{path}` declares `{alternatives[0].lower()}`."
    replacement = (
        alternatives[0]
        if len(alternatives) == 1 and describes_command and alternatives[0] not in line
        else None
    )
    return ClaimResult(
        claim, "doubtful", "tool", message, f"{claim.name} is not declared", replacement, target=path
    )
