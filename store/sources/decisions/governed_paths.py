"""The paths that a decision governs: its declared scope, or else the source paths that it names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
lazy import posixpath

from docurator.store.core.entries import Decision
from docurator.store.core.errors import DocuratorError
from docurator.store.core.globs import compile_globs, split_globs
from docurator.store.sources.decisions import list_decisions, list_source_paths
from docurator.store.sources.snapshot import ProjectSnapshot
lazy from docurator.store.core.passages import locate_passages
lazy from docurator.store.markdown.front_matter import read_front_matter

_MAX_GLOBS = 50
_SCOPE_LINE = r"\bScope\\?:[*_]* ((?:`[^`\n]+`(?:, )?)+)"
_NAMED_PATH = r"\]\(([^()\s#]+)|(?<![\w./@:~*$<{}>-])((?:\./)?[\w.@*-]+(?:/[\w.@*-]*)+|`[\w.-]+`)"
_SOURCE_EXTENSION = (
    r"\.(?:c|cc|cjs|clj|cpp|cs|css|dart|erb|erl|exs?|go|graphql|h|hpp|hs|html|java|jsx?|kts?|lua|m|mjs|mts"
    r"|php|prisma|proto|ps1|pyi?|rb|rs|scala|scss|sh|sql|svelte|swift|tf|tsx?|vue|ya?ml|zig)$"
)
_COMMON_FILE = (
    r"(?i)(?:src/)?(?:__\w+__|app|base|cli|client|common|config|conftest|constants|errors?|helpers|index|layout"
    r"|lib|main|mod|models?|page|routes?|schema|server|settings|setup|types|utils?|views)\.\w+"
)
_TOO_BROAD_DIRECTORY = (  # a whole package, a source root, or documentation
    r"(?i)(?:apps|crates|libs|modules|packages|services)/[^/]+|(?:.*/)?(?:src|lib|app|internal|pkg|tests?)"
    r"|(?:docs?|\.\w+)/.*"
)


def parse_scope_field(text: str) -> list[str]:
    """Return the globs in a proposal's `scope` field, which separates them by newlines or commas."""
    globs = list(dict.fromkeys(glob for line in text.splitlines() for glob in split_globs(line)))
    for glob in globs:
        if not glob.isprintable() or re.search(r"[`\\]|^!?(?:~|[A-Za-z]:)|(?:^|/)\.\.(?:/|$)|^[!./]*$", glob):
            fix = "Give a glob relative to the project root, with forward slashes, such as src/db/**."
            raise DocuratorError("INVALID_INPUT", f"The scope {glob!r} is not a path in the project.", fix)
    if len(globs) > _MAX_GLOBS:
        message = f"The scope has {len(globs)} globs, over the limit of {_MAX_GLOBS}."
        raise DocuratorError("INVALID_INPUT", message, "Name their directories instead.")
    return globs


def format_scope_line(globs: Iterable[str]) -> str:
    """Return the scope of a decision that has no front matter of its own, such as a log entry."""
    return "Scope: " + ", ".join(f"`{glob}`" for glob in globs)


def _read_declared_scope(text: str) -> list[str]:
    globs: list[str] = []
    if text.lstrip().startswith("---") and (field := read_front_matter(text.split("\n")).fields.get("scope")):
        globs = list(field.items or split_globs(field.value))
    elif match := re.search(_SCOPE_LINE, text):
        globs = re.findall("`([^`]+)`", match[1])
    return [glob for glob in globs if glob and (" " not in glob or "/" in glob)]  # not a prose description


def _iter_named_paths(decision: Decision, text: str) -> Iterator[str]:
    """Yield a glob for each of the source files and directories that `text` names outside code blocks."""
    for passage in locate_passages(text):
        for match in re.finditer(_NAMED_PATH, passage.text) if passage.kind != "code" else ():
            is_marked = bool(match[1]) or "`" in passage.text[max(match.start() - 1, 0) : match.start() + 1]
            path = (match[1] or match[2]).strip("`").rstrip(".")
            if match[1] and not path.startswith("/"):
                path = posixpath.join(posixpath.dirname(decision.path), path)
            path = posixpath.normpath(re.sub(r"(?:/\*+)+$", "", path)).lstrip("/")
            directory, _, name = path.rpartition("/")
            if path.startswith(("..", "*", "@", "node_modules/")) or ":" in path:
                continue
            if "*" in path:
                path = path if "/" in path.partition("*")[0].strip("/") else ""
            is_directory = is_marked and directory and "." not in name
            if re.search(_SOURCE_EXTENSION, path) or (
                path and is_directory and not re.fullmatch(_TOO_BROAD_DIRECTORY, path)
            ):
                # Authors omit leading directories, so a path is a suffix unless many packages could have it.
                is_anchored = match[1] or "*" in path or re.fullmatch(_COMMON_FILE, path)
                yield f"/{path}" if is_anchored else f"**/{path}"


def extract_scope(decision: Decision, text: str) -> list[str]:
    """Return the globs that `decision` governs, given its source `text`.

    A sub-package's decision may write them relative to the package or to the project root.
    """
    globs = _read_declared_scope(text) or list(dict.fromkeys(_iter_named_paths(decision, text)))
    if not decision.directory:
        return globs
    scoped_globs = []
    for glob in globs:
        negation, pattern = "!" * glob.startswith("!"), glob.removeprefix("!")
        pattern = pattern.removeprefix("./").lstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern}"
        root_pattern = pattern.removeprefix("**/")
        if not root_pattern.startswith(decision.directory + "/"):
            scoped_globs.append(f"{negation}{decision.directory}/{pattern}")
        if "/" in root_pattern.partition("*")[0].removeprefix("src/"):
            scoped_globs.append(negation + root_pattern)
    return scoped_globs


def _compute_scopes(snapshot: ProjectSnapshot) -> dict[str, list[str]]:
    scopes = {}
    active = (item for item in list_decisions(snapshot) if item.status == "active" and not item.is_uncertain)
    for path, decisions in groupby(active, key=lambda decision: decision.path):
        with suppress(DocuratorError):  # the decision reader reports an unreadable file
            lines = snapshot.read_text(path).split("\n")
            for decision in decisions:
                is_object = path.endswith(".json")
                text = (
                    "\n".join(lines).replace("\\n", "\n")
                    if is_object
                    else "\n".join(lines[decision.line - 1 : decision.end])
                )
                if globs := extract_scope(decision, text):
                    scopes[decision.id] = globs
    return scopes


def load_scopes(snapshot: ProjectSnapshot) -> dict[str, list[str]]:
    """Return the globs of each active decision that governs any path, by decision id."""
    signature = snapshot.cache.compute_signature(list_source_paths(snapshot))
    return snapshot.memoize(
        "decision scopes",
        lambda: snapshot.cache.get_or_compute(
            "decision scopes", signature, lambda: _compute_scopes(snapshot)
        ),
    )


def list_governing_decisions(
    snapshot: ProjectSnapshot, paths: Iterable[str]
) -> list[tuple[Decision, list[str]]]:
    """Return each active decision that governs one of `paths`, with those paths. Narrow scopes come first."""
    paths, scopes, matches = list(paths), load_scopes(snapshot), []
    for decision in list_decisions(snapshot) if scopes else ():
        globs = scopes.get(decision.id)
        if globs and (governed_paths := list(filter(compile_globs(globs), paths))):
            matches.append((decision, governed_paths))
    return sorted(matches, key=lambda match: len(scopes[match[0].id]))
