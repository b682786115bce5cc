"""Judge the names that the code never had. Most belong to libraries, and are not claims."""

import re
from collections.abc import Iterator

from docurator.store.claims.code_search import Query, build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, is_compound, split_words
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.symbol_renames import KEYWORDS
from docurator.store.claims.source_code import TEST_PATH

_NAMING_STYLE = re.compile(r"(?i).*case|v[XV].*|_.*|.*__.*")
_PLACEHOLDER = re.compile(
    r"Xxx|XXX|^X[A-Z][a-z]|[a-z]X(?![a-z]|[A-Z]{2})|(?:Pascal|[cC]amel)Case"
    r"|Your[A-Z]|Xyz|Foo(?![a-z])|(?i:(?<![a-z])(?:xxx|your)(?![a-z]))|^your[A-Z]"
)
_LOCATION = re.compile(r"[^`]*` (?:\w+ )?(?:in|from) \(?`([\w./-]+)`")
_SETTING_VARIABLE = re.compile(r"(?:[A-Z]+_){2,}(?:SECRET|KEY|TOKEN|URL|PORT|HOST|PATH|DIR)")
_DESCRIPTION_START = re.compile(r"[^`]*`\W*(?: - |[–—→:|,])")
_ROLE_SUFFIX = re.compile(r"Job|Service|Controller|Manager|Repository|Handler|Store|Worker")
_PRECEDING_FILE = re.compile(r"`([\w./-]+)`\W{0,2} ?(?:→|->|[-–—:(|]) ?`$")
_TYPED_SIGNATURE = re.compile(r"\([^`]*\)(?::| ->) [^`]+`")
_MIGRATION_GUIDE = re.compile(r"(?:migrate|upgrade)[^/]*/")
_MAX_ANCHOR_DISTANCE = 100  # characters between a name and a declared name on its line
_LIST_SEPARATOR = re.compile(r"(?:\([^`]*\))?`(?:, |,? and | ?/ ?)`")
_FAMILY_LINES = 6  # between an environment variable and one with the same prefix
_ITEM_START = re.compile(r"\s*[-*|]\s*\**`")


def check_absent_names(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """Yield a doubtful result for each of `claims` whose name is meant to be this repository's.

    A near match in the code shows that, but is never offered as a replacement.
    """
    claims = [
        claim
        for claim in claims
        if (is_compound(claim.name) if claim.type == "symbol" else "-" in claim.name.lstrip("-"))
        and (claim.syntax != "key" or claim.name.isupper())
        and not (claim.is_hedged or _NAMING_STYLE.fullmatch(claim.name) or _PLACEHOLDER.search(claim.name))
    ]
    holding_claims = sorted(context.present_claims)
    local_lines = {(claim.path, claim.line) for claim in holding_claims if is_compound(claim.name)}
    queries = {claim: build_near_match_query(claim) if claim.type == "symbol" else None for claim in claims}
    derivations = {
        claim: _build_derivation_queries(claim.name)
        for claim in claims
        if claim.name.isupper() and claim.name.count("_") > 1
    }
    present = find_present(
        context.repository, set(filter(None, queries.values())).union(*derivations.values())
    )
    anchored_claims = _select_anchored_claims(context, claims, holding_claims)
    anchored_claims |= _select_related_variables(context, claims, holding_claims)
    for claim, query in queries.items():
        is_derived = claim in derivations and derivations[claim] <= present.keys()
        if is_derived or (claim.name.isupper() and context.is_distributed(claim)):
            continue
        path = present.get(query, "") if query else ""
        near_match = query and path and re.search(query.pattern, context.repository.read_text(path) or "")
        if near_match or claim in anchored_claims or _is_presented_as_local(context, claim, local_lines):
            hint = f"; `{path}` has `{near_match[0]}`" if near_match else ""
            message, summary = f"`{claim.name}` is not in the code{hint}.", f"{claim.name} is not in the code"
            yield ClaimResult(
                claim, "doubtful", "mismatch" if near_match else "never", message, summary, target=path
            )


def _build_derivation_queries(variable: str) -> set[Query]:
    """A settings library derives APP_DB_URL from the prefix "app" and the field db_url."""
    prefix, _, field = variable.partition("_")
    return {
        build_name_query(variable, field, ignore_case=True),
        build_name_query(variable, prefix, f"{prefix}_", ignore_case=True),
    }


def _select_related_variables(
    context: ResolutionContext, claims: list[Claim], holding_claims: list[Claim]
) -> set[Claim]:
    """Return the variables in `claims` that a rules file lists near a local one with the same prefix."""
    positions = {
        (other.path, other.name.partition("_")[0], other.line)
        for other in holding_claims
        if other.name.isupper()
    }
    return {
        claim
        for claim in claims
        if claim.name.isupper()
        and context.scopes[claim.path].kind == "rules"
        and not claim.is_example
        and any(
            (claim.path, claim.name.partition("_")[0], line) in positions
            for line in range(claim.line - _FAMILY_LINES, claim.line + _FAMILY_LINES + 1)
        )
    }


def _select_anchored_claims(
    context: ResolutionContext, claims: list[Claim], holding_claims: list[Claim]
) -> set[Claim]:
    """Return those of `claims` whose line names a local source file or declaration."""
    claims = [claim for claim in claims if _is_whole_span(context, claim)]
    positions = {claim[:2] for claim in claims}
    neighbors = [
        (other, _build_declaration_query(other.name))
        for other in holding_claims
        if other[:2] in positions
        and (other.type, other.syntax) == ("symbol", "span")
        and other.name.isidentifier()
        and is_compound(other.name)
    ]
    paths = find_present(context.repository, {query for _, query in neighbors})
    neighbors_by_position: dict[tuple[str, int], dict[Claim, bool]] = {}
    for other, query in neighbors:
        is_declared = query in paths and not TEST_PATH.search(paths[query])
        neighbors_by_position.setdefault(other[:2], {})[other] = is_declared
    return {
        claim for claim in claims if _is_anchored(context, claim, neighbors_by_position.get(claim[:2], {}))
    }


def _is_anchored(context: ResolutionContext, claim: Claim, neighbors: dict[Claim, bool]) -> bool:
    """`neighbors` are the names on the line that the code has, each with whether the code declares it."""
    declared = [other for other, is_declared in neighbors.items() if is_declared]
    if any(_is_listed_with(context, claim, other) for other in declared):
        return True
    return _is_type_or_call(context, claim) and (
        any(
            abs(other.column - claim.column) < _MAX_ANCHOR_DISTANCE
            and (not claim.is_example or split_words(other.name)[0] == split_words(claim.name)[0])
            for other in declared
        )
        or any(_is_same_family(claim, other) for other in neighbors)
        or (not claim.is_example and _follows_source_file(context, claim))
    )


def _is_whole_span(context: ResolutionContext, claim: Claim) -> bool:
    """Return whether `claim` is an identifier that starts a code span, or the member of one that does."""
    return (
        (claim.type, claim.syntax) == ("symbol", "span")
        and claim.name.isidentifier()
        and context.get_line(claim).endswith(f"`{claim.owner}", 0, claim.column)
    )


def _is_listed_with(context: ResolutionContext, claim: Claim, other: Claim) -> bool:
    """Return whether `claim` and `other` are adjacent items of a list on their line of a rules file."""
    first, second = sorted((claim, other))
    return (
        context.scopes[claim.path].kind == "rules"
        and not claim.is_example
        and bool(_LIST_SEPARATOR.fullmatch(context.get_line(claim), first.end_column, second.column))
    )


def _is_type_or_call(context: ResolutionContext, claim: Claim) -> bool:
    """Return whether the code span `claim` is a type, a call, or a method called on a type."""
    line = context.get_line(claim)
    if claim.name.isupper():
        return False
    if line.startswith("`-", claim.end_column) or _MIGRATION_GUIDE.search(claim.path):
        return False  # a comparison such as "`Name`-style", or a former name
    if line.startswith("()`", claim.end_column):
        return not claim.owner or claim.owner[0].isupper()
    return claim.name.isalnum() and claim.name[0].isupper() and not claim.owner


def _is_same_family(claim: Claim, other: Claim) -> bool:
    """Return whether the long name of `claim` starts or ends with the same word as that of `other`."""
    words, other_words = split_words(claim.name), split_words(other.name)
    return len(words) > 2 and (words[0] == other_words[0] or words[-1] == other_words[-1])


def _build_declaration_query(name: str) -> Query:
    pattern = rf"\b(?:{KEYWORDS})\s+{name}\b(?!.*\b(?:require|import|from)\b)(?! *[,}}])"
    return Query(pattern, (name.lower(),), (name,))


def _follows_source_file(context: ResolutionContext, claim: Claim) -> bool:
    """Return whether the code span just before `claim` is a source file in a local directory."""
    file = _PRECEDING_FILE.search(context.get_line(claim), 0, claim.column - len(claim.owner))
    if not file or not file[1].endswith(SOURCE_EXTENSIONS):
        return False
    path, repository = file[1].removeprefix("./"), context.repository
    return bool(repository.find_by_suffix(path)) or "/".join(path.split("/")[:2]) in repository.directories


def is_item_subject(line: str, claim: Claim) -> bool:
    """Return whether `claim` starts a list item or a table row that goes on to describe it."""
    return bool(
        _ITEM_START.fullmatch(line[: claim.column]) and _DESCRIPTION_START.match(line, claim.end_column)
    )


def _is_presented_as_local(
    context: ResolutionContext, claim: Claim, local_lines: set[tuple[str, int]]
) -> bool:
    """Return whether the text locates the name in a source file, or a rules file defines it."""
    if claim.type != "symbol":  # an argument of the project's own program
        is_positional = claim.type == "subcommand" and claim.command.split()[1:2] != [claim.name]
        return bool(claim.owner) and not (claim.is_example or is_positional or claim.name.startswith("--no-"))
    if claim.syntax != "span" or claim.is_example or claim.owner:
        return False
    line = context.get_line(claim)
    location = _LOCATION.match(line, claim.end_column)
    if location and location[1].endswith(SOURCE_EXTENSIONS):
        return bool(context.repository.find_by_suffix(location[1].removeprefix("./")))
    is_variable = _SETTING_VARIABLE.fullmatch(claim.name)
    is_item = is_item_subject(line, claim) and any(
        (claim.path, claim.line + distance) in local_lines for distance in range(-4, 5)
    )
    is_call = (line.startswith("()`", claim.end_column) and is_item_subject(line, claim)) or bool(
        _ITEM_START.fullmatch(line[: claim.column]) and _TYPED_SIGNATURE.match(line, claim.end_column)
    )
    words = split_words(claim.name)  # SyncAccountsJob is local if several files are named for a job
    stems = context.repository.path_stems if len(words) > 2 and words[0].istitle() else ()
    is_local_type = sum(stem.endswith(words[-1].lower()) for stem in stems) > 3 and _ROLE_SUFFIX.fullmatch(
        words[-1]
    )
    return (
        bool(is_variable or is_item or is_call or is_local_type)
        and context.scopes[claim.path].kind == "rules"
    )


def build_near_match_query(claim: Claim) -> Query | None:
    """Return a query for the name with one word in the other number, or an acronym in the other case."""
    name, variants = claim.name, set()
    for word in () if claim.is_example else split_words(name):
        if word.isupper() and not name.isupper() and len(word) > 1:
            variants.add(name.replace(word, word.capitalize(), 1))
        if claim.syntax == "span" and not name.endswith(word):
            suffix = "S" if name.isupper() else "s"
            variants.add(name.replace(word, word[:-1] if word.endswith(suffix) else word + suffix, 1))
    return build_name_query(*sorted(variants)) if variants else None
