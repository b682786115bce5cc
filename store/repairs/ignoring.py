"""Edit the `ignore` table of `docurator.toml`, keeping the file's other content."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import tomlkit

from docurator.store.claims import resolve_files
from docurator.store.claims.extraction import extract_claims
from docurator.store.core.changes import FileChange, Plan
from docurator.store.core.credentials import mask_credentials
from docurator.store.core.errors import DocuratorError
from docurator.store.core.merge import compute_hunks
from docurator.store.core.text import collapse_whitespace, format_count
from docurator.store.markdown.source import Source, Splice
from docurator.store.project import Project
from docurator.store.repairs.line_edits import ClaimLocation
from docurator.store.review.effects import Authored
from docurator.store.review.repair_operation import format_paths
from docurator.store.review.transaction import commit_plan
from docurator.store.workspace.file_kinds import is_in_package
from docurator.store.workspace.location import SETTINGS_FILE
from docurator.store.workspace.settings import parse_settings

type TokensByPath = Mapping[str, Sequence[str]]


def _edit_table(project: Project, label: str, edit: Callable[[Any], None]) -> str:
    """Apply `edit` to the `ignore` table as one undoable step, and return `label`."""

    def make_plan() -> Plan:
        before = project.read_bytes(SETTINGS_FILE)
        source = Source(SETTINGS_FILE, before or b"")
        text = "".join(f"{line}\n" for line in source.lines)
        parse_settings(text)
        document = tomlkit.parse(text)
        edit(document.setdefault("ignore", tomlkit.table(is_super_table=True)))
        new_text = tomlkit.dumps(document)
        parse_settings(new_text)
        hunks = compute_hunks(source.lines, re.findall(r"(.*)\n", new_text.rstrip("\n") + "\n"))
        splices = (Splice(start, end, list(lines)) for start, end, lines in hunks)
        return [FileChange(SETTINGS_FILE, before, source.apply_splices(*splices))]

    commit_plan(project, label, make_plan, Authored(), allowed_paths=[SETTINGS_FILE])
    return label


def find_written_tokens(project: Project, path: str, token: str) -> set[str]:
    """Return the spellings in `path` of the claims whose token or normalized name is `token`."""
    if not project.classify_path(path) or project.read_bytes(path) is None:
        message = f"{path} is not a Markdown document of this project."
        raise DocuratorError("OBJECT_NOT_FOUND", message, "Use the path that `docurator check` reports.")
    claims = list(extract_claims(project.load_document(path)))
    if token in (claim.token for claim in claims):
        return {token}
    if tokens := {claim.token for claim in claims if claim.name == token.removesuffix("()")}:
        return tokens
    stale_tokens = dict.fromkeys(r.claim.token for r in resolve_files(project, [path]).list_stale())
    fix = f"Its stale tokens are: {', '.join(stale_tokens)}." if stale_tokens else "It has no stale claim."
    raise DocuratorError("OBJECT_NOT_FOUND", f"{path} has no claim about `{token}`.", fix)


def require_reported_token(project: Project, path: str, token: str) -> None:
    """Raise OBJECT_NOT_FOUND if `token` is not stale in `path` but shares a line with a token that is.

    Ignoring it would leave that line's finding. Other valid tokens are accepted: they may be stale in CI.
    """
    tokens = find_written_tokens(project, path, token)
    stale_claims = [result.claim for result in resolve_files(project, [path]).list_stale()]
    if tokens & {*project.settings["ignore"].get(path, ()), *(claim.token for claim in stale_claims)}:
        return
    lines = {claim.line for claim in extract_claims(project.load_document(path)) if claim.token in tokens}
    if stale_tokens := dict.fromkeys(claim.token for claim in stale_claims if claim.line in lines):
        fix = f"The stale tokens on its line are: {', '.join(stale_tokens)}."
        raise DocuratorError("OBJECT_NOT_FOUND", f"`{token}` is not a stale token in {path}.", fix)


def group_tokens(claims: Iterable[ClaimLocation]) -> TokensByPath:
    tokens_by_path: dict[str, dict[str, None]] = {}
    for claim in claims:
        tokens_by_path.setdefault(claim.path, {})[claim.token] = None
    return {path: [*tokens] for path, tokens in tokens_by_path.items()}


def list_distinct_tokens(tokens_by_path: TokensByPath) -> list[str]:
    return [*dict.fromkeys(token for tokens in tokens_by_path.values() for token in tokens)]


def describe_tokens(tokens_by_path: TokensByPath) -> str:
    """Return a phrase such as "dist/app.js in AGENTS.md" or "7 claims in 2 files"."""
    tokens = list_distinct_tokens(tokens_by_path)
    subject = tokens[0] if len(tokens) == 1 else format_count(len(tokens), "claim")
    return f"{subject} in {format_paths([*tokens_by_path])}"


def ignore_tokens(project: Project, tokens_by_path: TokensByPath, reason: str) -> str:
    """Accept the claims about `tokens_by_path` as one undoable step. Return the journal label."""
    if not (reason := mask_credentials(collapse_whitespace(reason))):
        raise DocuratorError("INVALID_INPUT", "The reason is empty.", "Say why the claim is acceptable.")

    def add_entries(table: Any) -> None:
        for path, tokens in tokens_by_path.items():
            table.setdefault(path, {})
            table[path].update(dict.fromkeys(tokens, reason))

    return _edit_table(project, f"Ignore {describe_tokens(tokens_by_path)}", add_entries)


def find_ignored_tokens(project: Project, path: str, line: int | None = None) -> TokensByPath:
    """Return the ignored tokens of the file or directory `path`, or of its 1-based `line`."""
    table = project.settings["ignore"]
    if line is None:
        tokens_by_path = {name: [*table[name]] for name in table if name == path or is_in_package(name, path)}
    elif path in table:
        document = project.load_document(path)
        text = "".join(document.lines[line - 1 : line])
        claims = list(extract_claims(document))
        # A substring match serves only tokens without a claim, because `a.py` is also part of `data.py`.
        other_tokens = {claim.token for claim in claims} - {c.token for c in claims if c.line == line}
        tokens_by_path = {
            path: [token for token in table[path] if token in text and token not in other_tokens]
        }
    else:
        tokens_by_path = {}
    if not any(tokens_by_path.values()):
        message = f"No claim is ignored in {path or '.'}{'' if line is None else f':{line}'}."
        raise DocuratorError("OBJECT_NOT_FOUND", message, f"See the `ignore` table in {SETTINGS_FILE}.")
    return {name: tokens for name, tokens in tokens_by_path.items() if tokens}


def remove_ignored_tokens(project: Project, tokens_by_path: TokensByPath) -> str:
    """Report the claims about `tokens_by_path` again. Return the journal label."""

    def remove_entries(table: Any) -> None:
        for path, tokens in tokens_by_path.items():
            for token in tokens:
                if token not in table.get(path, ()):
                    fix = f"See the `ignore` table in {SETTINGS_FILE}."
                    raise DocuratorError("OBJECT_NOT_FOUND", f"`{token}` is not ignored in {path}.", fix)
                del table[path][token]
            if not table[path]:
                del table[path]

    return _edit_table(project, f"Stop ignoring {describe_tokens(tokens_by_path)}", remove_entries)
