"""Resolve symbols, environment variables, config keys, subcommands and flags against the code.

A name is stale if this repository's code defined it and no longer contains it.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from docurator.store.claims.code_search import Query, Removal, build_name_query, find_present, find_removals
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import PLACEHOLDER, SOURCE_EXTENSIONS, is_compound, split_words
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.absent_names import check_absent_names, is_item_subject
from docurator.store.claims.resolvers.symbol_renames import (
    KEYWORDS,
    find_new_name,
    is_defined,
    list_removed_sources,
    list_spellings,
)
from docurator.store.claims.source_code import TEST_PATH, is_peripheral

_NOUNS = frozendict(symbol="", subcommand="the subcommand ", flag="the flag ")
# Read by other programs, so they keep their meaning after the code stops setting them.
_EXTERNAL_VARIABLE = re.compile(
    r"(?:GIT|GH|NODE|NPM|RUST|CARGO|XDG|LC|DOCKER|AWS|UV|PIP|CLAUDE|RUNNER|JAVA|DOTNET|CGO)_[A-Z_]+"
    r"|GITHUB_(?:TOKEN|OUTPUT|ENV|ACTIONS|SHA|REF)|(?:NO|FORCE)_COLOR|(?i:(?:HTTPS?|NO)_PROXY)"
)
# A naming style, or a member of a platform's global object.
_PLATFORM_NAME = re.compile(
    r"(?i:(?:camel|pascal|snake|kebab)[_-]?case)|(?:document|navigator|window|System)\..+"
)
# How the common argument parsers declare the subcommand NAME, whose capitalized form is TITLE.
_SUBCOMMAND_DECLARATION = (
    r"""(?i:command|cmd|parser|typer|group|use|name|alias|case|desc"""
    r"""|route)\w*\W[^\n]{0,40}["'`]NAME(?:["'`]| [\[<])"""
    r"""|["']NAME["'](?: \| "\w+")* ?(?:=>|\)|:)|== ["']NAME["']|^\s*(?:[\w-]+\|)*NAME[|)]"""
    r"""|^\s*NAME(?:[:,]|\w*Command)"""
    r"|(?:command|group|\))[^\n]*\n(?:async )?def NAME(?:_cmd|_command)?\(|^\s+TITLE(?: \{|\(|,)"
)
_CODE_USE = re.compile(r"""[(.<!]|["']?\s*[:={]""")  # a call, a type or a key, rather than a value
_CODE_REFERENCE = (
    rf"""\b(?:{KEYWORDS})\s+NAME\b|["']NAME["'(]|(?:\$\{{?|\.)NAME\b|\bNAME="""
    r"|^[\s-]*NAME\s*(?:[:=(,]|$)|[:=] NAME$"
)
_DATA_EXTENSIONS = (".json", ".yml", ".yaml", ".html", ".txt")
_USE_STATEMENT = re.compile(
    r"(?i)\b(?:uses|using|via|extends|wraps|calls|(?:built|based) on|we use) (?:\S+ )?`[\w.:]*$"
)
_SEARCH_DISTANCES = (0, 1, 3, 15, 63, 255, 1023)  # from HEAD, in commits


def resolve_symbols(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    repository = context.repository
    queries = {claim: _build_query(claim) for claim in claims if _is_searchable(context, claim)}
    present = find_present(repository, set(queries.values()))
    in_tests = _find_names_only_mentioned(context, queries, present)
    context.present_claims.update(claim for claim, query in queries.items() if query in present)
    absent = {
        claim: query
        for claim, query in queries.items()
        if (query not in present or claim in in_tests)
        and (claim.type == "subcommand" or not _is_file_name(context, claim.name))
    }
    commits_by_query: dict[Query, set[int]] = {}
    for claim, query in absent.items():
        commits_by_query.setdefault(query, set()).update(_list_search_commits(context, claim))
    removals = find_removals(repository, commits_by_query)
    results = [
        _check_removals(context, claim, removals[query], is_in_tests=claim in in_tests)
        for claim, query in absent.items()
        if query in removals
    ]
    yield from _confirm_new_names(context, [result for result in results if result])
    judged = {result.claim for result in results if result}
    judged.update(claim for claim, query in absent.items() if claim.type != "symbol" and query in removals)
    if not repository.is_partial_clone:
        yield from check_absent_names(
            context,
            [
                claim
                for claim, query in absent.items()
                if claim not in judged and query not in present and claim.syntax != "word"
            ],
        )


def _find_names_only_mentioned(
    context: ResolutionContext, queries: dict[Claim, Query], present: dict[Query, str]
) -> set[Claim]:
    """Return the symbols that only tests or data files mention: in a test's title or a translation."""
    declarations = {
        claim: Query(
            rf"\b(?:{KEYWORDS})\s+(?:self\.)?{re.escape(claim.name.rpartition('::')[2])}\b",
            query.literals,
            (claim.name.rpartition("::")[2],),
        )
        for claim, query in queries.items()
        if claim.type == "symbol" and is_peripheral(present.get(query, ""))
    }
    declarations |= {
        claim: Query(_CODE_REFERENCE.replace("NAME", claim.name), query.literals, (claim.name,))
        for claim, query in queries.items()
        if claim.type == "symbol"
        and claim not in declarations
        and claim.name.isidentifier()
        and is_compound(claim.name)
        and present.get(query, "").endswith(_DATA_EXTENSIONS)
    }
    declared = find_present(context.repository, set(declarations.values()))
    return {claim for claim, query in declarations.items() if query not in declared}


def _is_file_name(context: ResolutionContext, name: str) -> bool:
    """An acronym must match in case: SSLPlugin does not name SslPlugin.kt."""
    repository = context.repository
    if name.lower().lstrip("/") not in repository.path_stems:
        return False
    has_acronym = re.search(r"[A-Z]{3}[a-z]", name)
    return not has_acronym or any(name in path for path in repository.files)


def _is_searchable(context: ResolutionContext, claim: Claim) -> bool:
    if claim.type == "symbol":
        return claim.name.isascii() and not (
            PLACEHOLDER.match(claim.name)
            or _EXTERNAL_VARIABLE.fullmatch(claim.name)
            or _PLATFORM_NAME.fullmatch(claim.name)
        )
    is_argument = claim.type == "subcommand" and (
        re.search(r"-\d+$", claim.name) or (claim.name.isalpha() and claim.name in claim.command.split()[3:])
    )
    return (
        (not claim.owner or context.is_own_program(claim.owner)) and len(claim.name) > 2 and not is_argument
    )


def _build_query(claim: Claim) -> Query:
    """Return a query for the name, and for the identifiers from which frameworks derive such a name."""
    name = claim.name.lstrip("-")
    words = re.split(r"[-_]", name)
    pascal_case = "".join(map(str.capitalize, words))
    if claim.owner == "route":  # its last segment: a router may add the others as a prefix
        return Query(rf"""[/"']{re.escape(name[1:])}(?![\w-])""", (name[1:].lower(),))
    if claim.type == "subcommand" and len(words) == 1:
        pattern = _SUBCOMMAND_DECLARATION.replace("NAME", re.escape(name)).replace(
            "TITLE", re.escape(pascal_case)
        )
        return Query(pattern, (name,))
    if claim.type == "flag" and len(words) == 1:
        pattern = rf"""["'`]{name}["'`]|--{name}\b|^\s*(?:pub )?(?:{name}|{pascal_case})\b|\b{name}: """
        return Query(pattern, (name.lower(),))
    if claim.type != "symbol" or "-" in name:
        return build_name_query(*list_spellings(name))
    if "::" in name:
        last_part = name.rpartition("::")[2]
        keywords = "class|module|struct|enum|trait|fn|mod|type|def|const|use"
        declaration = (
            rf"\b(?:{keywords}) [^\n]{{0,60}}\b{re.escape(last_part)}\b|^\s*{re.escape(last_part)}\b"
        )
        return Query(rf"\b{re.escape(name)}\b|{declaration}", (last_part.lower(),))
    return build_name_query(name)


def _list_search_commits(context: ResolutionContext, claim: Claim) -> set[int]:
    """Return the commits to search for the name: the one that wrote it, else a sample of recent ones."""
    origin, head = context.find_origin(claim), context.history.head
    if origin is not None:
        return {origin, max(origin - 1, 0), max(origin - origin % 256 - 256, 0)}
    return {max(head - distance, 0) for distance in _SEARCH_DISTANCES if head >= 0}


def _check_removals(
    context: ResolutionContext, claim: Claim, removals: list[Removal], *, is_in_tests: bool
) -> ClaimResult | None:
    """Judge `claim` by the latest of `removals` that deleted a definition of its name."""
    name = claim.name.rpartition("::")[2]
    if is_in_tests:
        removals = [r for r in removals if not all(map(is_peripheral, r.paths))]
        if not removals:
            return None
    is_older = context.is_written_before(claim, removals[0].commit)
    is_illustration = claim.is_example or claim.syntax in ("code", "key", "word")
    is_own_argument = claim.type != "symbol" and bool(claim.owner)
    if not is_older and (
        ("-" in name and not is_own_argument)
        or context.scopes[claim.path].kind != "rules"
        or claim.is_hedged
        or is_illustration
        or (name.isalpha() and not is_compound(name) and claim.command.split()[1:2] != [name])
    ):
        return None
    is_skill = context.scopes[claim.path].kind == "skill"
    is_short_in_skill = is_skill and claim.type == "symbol" and name.islower() and name.count("_") == 1
    if is_skill and claim.type == "symbol" and name.isalpha() and name.islower():
        return None
    if claim.is_example and claim.syntax == "code" and len(split_words(name)) < 3:
        return None
    # A string in the code may be a library's name too, unless the text presents it as the project's.
    line = context.get_line(claim)
    accepts_strings = (
        context.scopes[claim.path].kind == "rules" or is_item_subject(line, claim) or claim.syntax != "span"
    )
    is_specific = len(split_words(name)) > 2 and not claim.is_example
    if claim.syntax == "code" and not (is_specific or _CODE_USE.match(line, claim.end_column)):
        return None
    # In a shipped skill, only a declaration or a described name tells the project's API from its users' code.
    is_described = is_item_subject(line, claim) or (len(split_words(name)) > 2 and "_" not in name)
    needs_keyword = is_in_tests or is_short_in_skill or (context.is_distributed(claim) and not is_described)
    for removal in removals:
        sources = list_removed_sources(context.repository, name.lstrip("-"), removal)
        definitions = (
            source.path
            for source in sources
            if is_defined(claim, source, needs_keyword=needs_keyword, accepts_strings=accepts_strings)
        )
        if path := next(definitions, None):
            break
    else:
        return _check_library_name(context, claim, removals[0]) if is_older and not is_in_tests else None
    if claim.type == "subcommand" and any(
        f'"{name}"' in s.new_code for s in sources if f'"{name}"' not in s.old_code
    ):
        return None  # it moved to a declaration of an unknown form
    noun, new_name = _NOUNS[claim.type], find_new_name(claim.name, sources) if name == claim.name else ""
    # A name that was only a string may be a library's event or another program's tool.
    is_reliable = is_older and (
        claim.type != "symbol"
        or is_item_subject(line, claim)
        or (bool(new_name) and claim.syntax != "text")
        or any(is_defined(claim, source, accepts_strings=False) for source in sources)
    )
    if claim.syntax == "key" and not name.isupper():  # sample data may be another program's
        is_reliable = False
    if is_older and not is_reliable:
        new_name = ""
    change = f"renamed {noun}`{claim.name}` to `{new_name}`" if new_name else f"dropped {noun}`{claim.name}`"
    return context.build_result(
        claim,
        "flag" if claim.type == "flag" else "symbol",
        f"`{path}` {change} {context.describe_commit(removal.commit)}.",
        f"{posixpath.basename(path)} dropped {claim.name}",
        removal.commit,
        path,
        replacement=new_name or None,
        verdict="broken" if is_reliable else "doubtful",
    )


def _check_library_name(context: ResolutionContext, claim: Claim, removal: Removal) -> ClaimResult | None:
    """Return a doubtful result if the line says that the code uses a library's name, which it has dropped."""
    paths = [
        path for path in removal.paths if path.endswith(SOURCE_EXTENSIONS) and not TEST_PATH.search(path)
    ]
    if (
        not paths
        or (claim.type, claim.syntax, context.scopes[claim.path].kind) != ("symbol", "span", "rules")
        or claim.is_example
        or claim.is_hedged
        or not _USE_STATEMENT.search(context.get_line(claim), 0, claim.column)
        or not is_compound(claim.name)
    ):
        return None
    message = f"`{paths[0]}` stopped using `{claim.name}` {context.describe_commit(removal.commit)}."
    summary = f"{posixpath.basename(paths[0])} dropped {claim.name}"
    return context.build_result(
        claim, "symbol", message, summary, removal.commit, paths[0], verdict="doubtful"
    )


def _confirm_new_names(context: ResolutionContext, results: list[ClaimResult]) -> Iterator[ClaimResult]:
    """Withdraw each replacement that the code has lost since, or that several names were merged into."""
    renames = {(result.claim.name, result.renamed_to) for result in results if result.renamed_to}
    old_name_counts = Counter(new_name for _, new_name in renames)
    queries = {
        name: build_name_query(name.lstrip("-")) for name, count in old_name_counts.items() if count == 1
    }
    present = find_present(context.repository, set(queries.values()))
    for result in results:
        if not result.renamed_to or queries.get(result.renamed_to) in present:
            yield result
        else:
            message = result.message.replace("` renamed ", "` dropped ", 1)
            message = message.replace(f" to `{result.renamed_to}`", "", 1)
            yield result._replace(message=message, replacement=None, renamed_to="")
