"""Resolve the names of modules, packages and components: paths that are written without their extension."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from docurator.store.claims.code_search import Query, build_name_query, find_present
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import (
    SOURCE_EXTENSIONS,
    has_file_extension,
    is_compound,
    split_words,
)
from docurator.store.claims.manifests.requirements import normalize_product_name
from docurator.store.claims.model import Claim, ClaimResult, Verdict
from docurator.store.claims.resolvers.path_history import find_deletion
from docurator.store.claims.resolvers.symbol_renames import KEYWORDS
from docurator.store.claims.source_code import TEST_PATH, is_code_file

_MAX_SAME_NAME_PATHS = 2
_MIN_LISTED_SIBLINGS = 2  # of a plain word, for its list to be a list of modules
_DOTTED_NAME = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")
_QUALIFIED_TYPE = re.compile(r"(?:[a-z]\w*\.){2,}[A-Z]\w*")
_SLASHED_NAME = re.compile(r"(?:[@~]/)?((?:[\w-]+/)*[\w-]+)")
_MODULE_NOUN = re.compile(r"[`*]* (?:package|module|crate|directory|folder|subproject)\b")
_ITEM_START = re.compile(r"\s*(?:[-*|]|\d+\.)\s*[`*]+")
_ITEM_SUBJECT = re.compile(rf"{_ITEM_START.pattern}([\w-]+)")
_ITEM_DESCRIPTION = re.compile(r":?[`*]+\s*[-–—:|(]|:\*\*")


def resolve_modules(context: ResolutionContext, claims: list[Claim]) -> Iterator[ClaimResult]:
    """A name is stale if it matched a source file or directory when it was written, and matches none now."""
    repository = context.repository
    suffixes = {claim: suffix for claim in claims if (suffix := _get_path_suffix(context, claim))}
    if not suffixes:
        return
    former_paths = _group_by_stem(context.history.paths_by_name.values())
    missing: dict[Claim, str] = {}
    for claim, suffix in suffixes.items():
        paths = [
            path
            for path in former_paths.get(posixpath.basename(suffix), ())
            if f"/{_strip_extension(path)}".endswith(f"/{suffix}")
        ]
        if not paths:
            yield from _check_absent_import(context, claim, suffix)
        if not paths or _exists(context, suffix):
            continue
        origin = context.find_origin(claim)
        paths = [path for path in paths if _is_module(context, claim, path, origin)]
        if 0 < len(paths) <= _MAX_SAME_NAME_PATHS:
            path = max(paths, key=context.history.get_last_commit)
            if (
                not claim.name.isalpha()
                or is_compound(claim.name)
                or _is_named_as_module(context, claim, path)
            ):
                missing[claim] = path
    # A single name may now be a class in another file, a dependency or a value.
    queries = {
        claim: build_name_query(*dict.fromkeys((claim.name, claim.name.replace("-", "_"))))
        for claim, path in missing.items()
        if not _is_named_as_module(context, claim, path)
        or (claim.syntax == "text" and context.scopes[claim.path].kind == "skill")
    }
    declarations = {  # a type that had its own file may survive as an alias or in a string
        claim: Query(rf"\b(?:{KEYWORDS}) {claim.name}\b", (claim.name.lower(),), (claim.name,))
        for claim in queries
        if claim.name[0].isupper() and claim.name.isalnum() and context.scopes[claim.path].kind == "rules"
    }
    present = find_present(repository, {*queries.values(), *declarations.values()})
    for claim, path in missing.items():
        is_present = queries.get(claim) in present
        if is_present and (claim not in declarations or declarations[claim] in present):
            continue
        if result := _check_deletion(context, claim, path, suffixes[claim]):
            yield result._replace(verdict="doubtful") if is_present else result


def _check_absent_import(context: ResolutionContext, claim: Claim, suffix: str) -> Iterator[ClaimResult]:
    """Yield a doubtful result if `claim` imports a module that a local Python package never had."""
    if not context.get_line(claim).lstrip().startswith(f"from {claim.token} import ") or _exists(
        context, suffix
    ):
        return
    package = posixpath.dirname(suffix)
    paths = context.repository.find_by_suffix(f"{package}/__init__.py")
    if len(paths) == 1 and paths[0].removesuffix(f"{package}/__init__.py") in ("", "src/"):
        yield context.build_absence_result(
            claim, f"The module `{claim.token}`", f"{claim.token} never existed"
        )


def _get_path_suffix(context: ResolutionContext, claim: Claim) -> str:
    """Return the end of the path that `claim` may stand for, without an extension; "" if there is none."""
    if claim.owner or claim.is_example or context.is_distributed(claim) or has_file_extension(claim.name):
        return ""
    if claim.type == "path":
        if _DOTTED_NAME.fullmatch(claim.name):
            return claim.name.replace(".", "/")
        if _QUALIFIED_TYPE.fullmatch(claim.name):  # com.shop.Cart
            return claim.name.replace(".", "/")
        match = _SLASHED_NAME.fullmatch(claim.name)
        return match[1] if match and "/" in claim.name and claim.syntax not in ("word", "tree") else ""
    if "::" in claim.name:  # Shop::LineItem is in shop/line_item.rb
        parts = claim.name.removeprefix("crate::").split("::")
        return "/".join("_".join(split_words(part)).lower() for part in parts) if parts[1:] else ""
    line = context.get_line(claim)
    is_specific = claim.syntax == "span" and (is_compound(claim.name) or "-" in claim.name)
    is_module = is_specific or _MODULE_NOUN.match(line, claim.end_column) or _is_item_subject(line, claim)
    return claim.name if is_module and claim.syntax in ("span", "text") else ""


def _is_item_subject(line: str, claim: Claim) -> bool:
    return bool(
        _ITEM_START.fullmatch(line[: claim.column]) and _ITEM_DESCRIPTION.match(line, claim.end_column)
    )


def _strip_extension(path: str) -> str:
    return posixpath.splitext(path)[0] if path.endswith(SOURCE_EXTENSIONS) else path


def _group_by_stem(path_groups: Iterable[list[str]]) -> dict[str, list[str]]:
    """Group the paths by base name without its extension. Each of `path_groups` has one base name."""
    paths_by_stem: dict[str, list[str]] = {}
    for paths in path_groups:
        paths_by_stem.setdefault(_strip_extension(posixpath.basename(paths[0])), []).extend(paths)
    return paths_by_stem


def _exists(context: ResolutionContext, suffix: str) -> bool:
    repository = context.repository
    if "/" not in suffix:
        return suffix.lower() in repository.path_stems
    return any(repository.find_by_suffix(suffix + extension) for extension in ("", *SOURCE_EXTENSIONS))


def _is_module(context: ResolutionContext, claim: Claim, path: str, origin: int | None) -> bool:
    """Return whether `path` was production code at `origin`, in the language that `claim` implies."""
    files = context.history.list_files_under(path) or [path]
    extensions = ".py" if _DOTTED_NAME.fullmatch(claim.name) else SOURCE_EXTENSIONS
    return (
        not TEST_PATH.search(posixpath.dirname(path))
        and any(file.endswith(extensions) and is_code_file(file) for file in files)
        and context.history.existed_at(path, origin)
    )


def _is_named_as_module(context: ResolutionContext, claim: Claim, path: str) -> bool:
    """Return whether the text shows that `claim` is a module, rather than a config key or a value."""
    if claim.type == "path":
        return "/" in claim.name or bool(claim.command) or claim.syntax == "code"
    line = context.get_line(claim)
    if _MODULE_NOUN.match(line, claim.end_column):
        return not _is_dependency(context, claim)
    if not _is_item_subject(line, claim) or is_compound(claim.name):
        return False
    lines = context.documents[claim.path].lines[max(claim.line - 4, 0) : claim.line + 3]
    subjects = {match[1] for text in lines if (match := _ITEM_SUBJECT.match(text))}
    siblings = context.history.children_by_directory.get(posixpath.dirname(path), ())
    stems = {_strip_extension(posixpath.basename(sibling)) for sibling in siblings}
    return len(subjects & stems) > _MIN_LISTED_SIBLINGS and not _is_dependency(context, claim)


def _is_dependency(context: ResolutionContext, claim: Claim) -> bool:
    name = normalize_product_name(claim.name)
    return any(r.name.rpartition("/")[2] == name for _, r in context.manifests.list_declarations())


def _check_deletion(context: ResolutionContext, claim: Claim, path: str, suffix: str) -> ClaimResult | None:
    deletion = find_deletion(context.repository, path)
    if not deletion or not context.is_written_before(claim, deletion.commit):
        return None
    when, new_path = context.describe_commit(deletion.commit), deletion.new_path
    if not new_path:
        message = f"`{claim.token}` is gone: `{path}` was deleted {when}."
        summary = f"{claim.name} is gone"
        is_sample = claim.syntax == "code"  # it may show the code of the project's users
        verdict: Verdict = "doubtful" if is_sample else "broken"
        return context.build_result(claim, "gone", message, summary, deletion.commit, path, verdict=verdict)
    root, new_module = _strip_extension(path).removesuffix(suffix), _strip_extension(new_path)
    replacement = None
    if claim.type == "path" and claim.token == claim.name and new_module.startswith(root):
        new_suffix = new_module.removeprefix(root).removesuffix("/__init__").removesuffix("/index")
        is_dotted = "/" not in claim.name
        replacement = (
            new_suffix.replace("/", ".") if is_dotted else claim.name.removesuffix(suffix) + new_suffix
        )
    return context.build_result(
        claim,
        "renamed",
        f"`{claim.token}` is gone: `{path}` was renamed to `{new_path}` {when}.",
        f"{claim.name} moved to {new_path}",
        deletion.commit,
        path,
        replacement=replacement,
        renamed_to=new_path,
    )
