"""Resolve the flags and subcommands of the project's programs against their argument parsers."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import batched, takewhile

from docurator.store.claims.code_search import Query, find_present, find_removals
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.repository import Repository
from docurator.store.claims.source_code import TEST_PATH

# How cobra, argparse, click, commander and clap's builder declare the flag NAME.
_FLAG_DECLARATION = (
    r"""(?i:flags?(?:\(\))?\.(?:string|bool|u?int|float|duration|count|var)\w*|\.long)"""
    r"""\((?:&?[\w.]+, )?"NAME"[,)]"""
    r"""|(?i:argument|option)\(\s*(?:["']-\w["'], *)?["'`](?:-\w,? )?--NAME(?![\w-])"""
)
# How cobra, commander, argparse, click and typer declare the subcommand NAME.
_SUBCOMMAND_DECLARATION = (
    r"""(?:\bUse: +|(?i:command|add_parser|group)\(\s*(?:name ?= ?)?|add_typer\(.*|(?i:alias(?:es)?)\W.*)"""
    r"""["'`]NAME(?![\w-])|(?:command|group)\(.*\n(?:async )?def NAME\("""
)
_MIN_DECLARED_SHARE = 0.7  # of the documented arguments, for the patterns above to cover the program's parser
_SECTION_START = re.compile(r"""(?:\bUse: +|\.command\(\s*|\.add_parser\(\s*)["']([\w-]+)""")
_SUBCOMMAND = re.compile(r"[a-z][\w-]*")
_MAX_COMMIT_FILES = 200
_EXTENSIONS = (".go", ".py", ".ts", ".js")


def resolve_declared_arguments(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """Judge by their declaration the arguments whose name survives in a field or a message."""
    claims = [claim for claim in claims if context.is_own_program(claim.owner)]
    flags = {
        claim: _build_query(_FLAG_DECLARATION, claim.name[2:])
        for claim in claims
        if claim.name.startswith("--") and claim.name not in ("--help", "--version")  # parsers add them
    }
    subcommands = {
        claim: _build_query(_SUBCOMMAND_DECLARATION, claim.name)
        for claim in claims
        if claim.type == "subcommand" and claim.command.split()[1:2] == [claim.name]
    }
    present = find_present(context.repository, {*flags.values(), *subcommands.values()})
    for claim, query in flags.items():
        if query in present and (result := _check_subcommand_flag(context, claim, query)):
            yield result
    absent: dict[Claim, Query] = {}
    for queries in (flags, subcommands):
        if len(present.keys() & queries.values()) >= _MIN_DECLARED_SHARE * len(set(queries.values())):
            absent |= {claim: query for claim, query in queries.items() if query not in present}
    commits_by_query: dict[Query, set[int]] = {}
    for claim, query in absent.items():
        if (origin := context.find_origin(claim)) is not None:
            commits_by_query.setdefault(query, set()).add(origin)
    removals = find_removals(context.repository, commits_by_query)
    for claim, query in absent.items():
        for commit, (path, *_) in removals.get(query, [])[:1]:
            if context.is_written_before(claim, commit) and not TEST_PATH.search(path):
                yield _build_result(context, claim, path, commit, "")


def _build_query(declaration: str, name: str) -> Query:
    return Query(declaration.replace("NAME", re.escape(name)), (name.lower(),))


def _check_subcommand_flag(context: ResolutionContext, claim: Claim, query: Query) -> ClaimResult | None:
    """Return a result if the subcommand of `claim` declared the flag, which only others have now."""
    repository = context.repository
    subcommands = list(takewhile(_SUBCOMMAND.fullmatch, claim.command.split()[1:3]))
    names = [f"{name.replace('-', '_')}{extension}" for name in subcommands for extension in _EXTENSIONS]
    for path in (path for name in names for path in repository.find_by_suffix(name)):
        text = repository.read_text(path) or ""
        section = _find_section(text, subcommands[-1])
        if not section or re.search(rf"""(?:--|["']){claim.name[2:]}(?![\w-])""", section):
            continue
        origin = context.find_origin(claim)
        old_text = repository.read_at_commit(origin, path) or ""
        old_count = len(re.findall(query.pattern, old_text))
        if origin is None or not re.search(query.pattern, _find_section(old_text, subcommands[-1])):
            continue
        if len(re.findall(query.pattern, text)) >= old_count:
            continue  # the declaration moved within the file
        commits = [change.commit for change in context.history.list_changes(path) if change.commit > origin]
        index = bisect_left(commits, True, key=partial(_lacks_flag, repository, path, subcommands[-1], query))
        commit = commits[index] if index < len(commits) else None
        if commit is not None and _is_shared_option(context, query, commit):
            return None
        return _build_result(context, claim, path, commit, f" of `{' '.join(subcommands)}`")
    return None


def _is_shared_option(context: ResolutionContext, query: Query, commit: int) -> bool:
    """Return whether `commit` changed a file that now declares the flag of `query`, and no subcommand."""
    paths = [path for path in context.history.paths_by_commit[commit] if path.endswith(_EXTENSIONS)]
    texts = ((path, context.repository.read_text(path) or "") for path in paths[:_MAX_COMMIT_FILES])
    return any(query.is_found_in(path, text) and not _SECTION_START.search(text) for path, text in texts)


def _find_section(text: str, subcommand: str) -> str:
    """Return the part of `text` from the only declaration of `subcommand` to that of the next one, or ""."""
    _, *parts = _SECTION_START.split(text)
    sections = [section for name, section in batched(parts, 2, strict=True) if name == subcommand]
    return sections[0] if len(sections) == 1 else ""


def _lacks_flag(repository: Repository, path: str, subcommand: str, query: Query, commit: int) -> bool:
    section = _find_section(repository.read_at_commit(commit, path) or "", subcommand)
    return not re.search(query.pattern, section)


def _build_result(
    context: ResolutionContext, claim: Claim, path: str, commit: int | None, qualifier: str
) -> ClaimResult:
    message = (
        f"`{path}` dropped the {claim.type} `{claim.name}`{qualifier} {context.describe_commit(commit)}."
    )
    summary = f"{posixpath.basename(path)} dropped {claim.name}"
    code = "flag" if claim.type == "flag" else "symbol"
    return context.build_result(claim, code, message, summary, commit, path, verdict="doubtful")
