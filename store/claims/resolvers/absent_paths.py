"""Judge the paths that the repository never had. Many are examples, outputs or files of other projects."""

import os
import posixpath
import re

from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.extraction.tokens import (
    PLACEHOLDER,
    SOURCE_EXTENSIONS,
    has_file_extension,
    split_words,
)
from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.resolvers.absent_names import is_item_subject
from docurator.store.claims.source_code import is_script

_MULTIWORD_NAME = re.compile(r"[^\W_][-_][^\W_]|[a-z][A-Z]")
_ROOT_DOCUMENT = re.compile(r"(?:CONTRIBUTING|ARCHITECTURE|DEVELOPMENT|TESTING|SECURITY|/[A-Z_]+)\.md")
# Programs whose path arguments must exist. Another program's may be the reader's own files.
_READING_COMMAND = re.compile(r"(?:\S+ )*?(?:\S*test\S*|rspec|jest|mocha|cat|ls|source|cp|\S*lint\S*) ")
_SOURCE_DIRECTORY = re.compile(r"(?:[\w-]+/)*(?:src|app|lib|internal|pkg|tests?|packages|crates|apps|cmd)/\w")
_ARROW_TO_CALL = re.compile(r"` (?:→|->) `[\w.:]+\(")  # an entry point, not a rename
_NUMBERED_NAME = re.compile(r"[-_]\d+\.\w+$|/vN$")
_RUNTIME_PATH = re.compile(
    r"(?i)(?:^|/)\.?(?:node_modules|venv|git|dist|build|target|out|tmp|temp|logs?|cache|[\w-]*results)/|local"
    r"|^\.(?!github/|\w+/skills/[\w.-]+/.)"
)


def is_distinctive(path: str) -> bool:
    """Return whether the base name of `path` alone identifies it, unlike index.ts."""
    return is_script(path) or bool(_MULTIWORD_NAME.search(posixpath.basename(path)))


def check_absent_path(
    context: ResolutionContext, claim: Claim, candidates: dict[str, str]
) -> ClaimResult | None:
    """Return a doubtful result if `claim`, which never existed, has the form of a path in this repository."""
    name = posixpath.normpath(claim.name).lstrip("/")
    if claim.type == "link" and context.is_draft and candidates and not PLACEHOLDER.search(name):
        path = next(iter(candidates))  # in a saved file, `dead-link` reports it
        return context.build_absence_result(claim, f"`{path}`", f"{name} never existed")._replace(target=path)
    is_example = claim.is_example and not (claim.syntax == "script" and claim.directory and "/" in name)
    line = context.get_line(claim)
    is_hedged = claim.is_hedged and not _ARROW_TO_CALL.match(line, claim.end_column)
    if claim.type == "link" or is_example or is_hedged or claim.syntax in ("code", "word"):
        return None
    if _is_placeholder(name) or _RUNTIME_PATH.search(name) or name.startswith(".."):
        return None
    is_file = has_file_extension(name) or claim.syntax == "script"
    is_listed = claim.syntax == "tree" or claim.command or is_item_subject(line, claim)
    is_source = _SOURCE_DIRECTORY.match(name) and context.scopes[claim.path].kind == "rules"
    if not (is_file or (claim.name.endswith("/") and (is_listed or is_source))) or _NUMBERED_NAME.search(
        name
    ):
        return None
    if claim.syntax == "command" and claim.command and not _READING_COMMAND.match(claim.command):
        return None
    is_import = claim.type == "import" and context.scopes[claim.path].kind == "rules"
    if is_import and context.repository.find_by_suffix(name) and claim.path.endswith(".mdc"):
        return None  # Cursor finds a mentioned file by its name
    path = name if is_import else _find_intended_path(context, claim, candidates)
    if not path or (claim.syntax == "tree" and _RUNTIME_PATH.search(path)):
        return None
    summary = f"{posixpath.basename(path)} never existed"
    return context.build_absence_result(claim, f"`{path}`", summary)._replace(target=path)


def _is_placeholder(name: str) -> bool:
    """A long name such as getParentFolderName.ts only ends like the placeholder componentName.ts."""
    is_long = len(split_words(posixpath.splitext(posixpath.basename(name))[0])) > 3
    return bool(PLACEHOLDER.search(name.replace("Name.", ".") if is_long else name))


def _has_local_parent(path: str, name: str, directories: set[str]) -> bool:
    """Return whether the directory of `path` exists or, if `name` is a long file path, the one above it."""
    parent = posixpath.dirname(path)
    return parent in directories or (
        name.count("/") > 2 and has_file_extension(path) and posixpath.dirname(parent) in directories
    )


def _find_intended_path(context: ResolutionContext, claim: Claim, candidates: dict[str, str]) -> str:
    """Return the path in this repository that the absent `claim` means, or "" if it may mean none."""
    name = posixpath.normpath(claim.name).lstrip("/")
    parent = posixpath.dirname(name) or (claim.directory if claim.syntax == "script" else "")
    if claim.syntax == "tree" and claim.column:
        directory = claim.directory if claim.directory.count("/") < 2 else claim.directory.partition("/")[2]
        parent = posixpath.join(directory, parent).strip("/")
    if parent:
        directories = context.repository.directories
        if claim.syntax == "tree" and "/" in parent:  # the top node may be the repository's name
            path = posixpath.join(claim.directory.partition("/")[2], name)
            if posixpath.dirname(path) in directories:
                return path
        paths = (p for p in candidates if f"/{p}".endswith(f"/{parent}/{posixpath.basename(name)}"))
        is_below_root_node = claim.syntax == "tree" and claim.directory == os.path.basename(
            context.repository.snapshot.root
        )
        default = name if is_below_root_node or (claim.syntax == "script" and not claim.directory) else ""
        return next((path for path in paths if _has_local_parent(path, name, directories)), default)
    if _ROOT_DOCUMENT.fullmatch(claim.name) and context.scopes[claim.path].kind == "rules":
        return name
    if (
        claim.syntax != "span"
        or not _MULTIWORD_NAME.search(name)
        or context.scopes[claim.path].kind != "rules"
    ):
        return ""
    starts_item = re.fullmatch(r"[\s*|`-]+", context.get_line(claim)[: claim.column])
    return name if name.endswith(SOURCE_EXTENSIONS) or (starts_item and claim.name.endswith("/")) else ""
