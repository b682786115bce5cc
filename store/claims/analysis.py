"""Extract and resolve the claims of a set of documents. This is the slow path: it reads the git history."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from docurator.store.claims.commit_index import load_commit_index
from docurator.store.claims.confidence import downgrade_unreliable_results
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.deadline import check_deadline
from docurator.store.claims.documents import DocumentScope
from docurator.store.claims.extraction import extract_claims
from docurator.store.claims.likelihood import select_likely_results
from docurator.store.claims.model import Claim, ClaimReport
from docurator.store.claims.relevance import select_relevant_results
from docurator.store.claims.repository import Repository
from docurator.store.claims.resolvers import resolve_claims
from docurator.store.claims.signals import SignalReader
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.source import Source
from docurator.store.sources.snapshot import ProjectSnapshot, parse_valid_document
from docurator.store.storage.cache import compute_digest
from docurator.store.workspace.git import GitError


def analyze_documents(
    snapshot: ProjectSnapshot,
    scopes: Mapping[str, DocumentScope],
    read_bytes: Callable[[str], bytes | None],
    *,
    commit_id: str = "",
    is_draft: bool = False,
    cache_name: str = "",
) -> tuple[ClaimReport, list[str]]:
    """Return the report for the documents in `scopes`, and the paths that it depends on.

    Claims are resolved against `commit_id`, or else the work tree. `cache_name` caches their extraction.
    """
    try:
        with ThreadPoolExecutor(1) as pool:  # git reads the history while the documents are parsed
            history_future = pool.submit(load_commit_index, snapshot, commit_id)
            claims, sources = _extract_documents(snapshot, scopes, read_bytes, cache_name)
        with closing(
            Repository(snapshot, history_future.result(), uses_work_tree=not commit_id)
        ) as repository:
            context = ResolutionContext(repository, sources, scopes, is_draft)
            results = resolve_claims(context, claims)
            signal_reader = SignalReader(context, claims, results)
            results = downgrade_unreliable_results(context, select_relevant_results(context, claims, results))
            results = select_likely_results(context, signal_reader, results)
    except GitError as error:
        return ClaimReport(error=f"{error.message} {error.fix}".strip()), []
    missing = context.required_object_error
    report = ClaimReport(
        tuple(results),
        _describe_history_limit(repository),
        f"{missing.message} {missing.fix}" if missing else "",
    )
    return report, sorted(repository.dependencies.union(scopes))


def _extract_documents(
    snapshot: ProjectSnapshot,
    scopes: Mapping[str, DocumentScope],
    read_bytes: Callable[[str], bytes | None],
    cache_name: str,
) -> tuple[list[Claim], dict[str, Source]]:
    """A document that cannot be read has no claims; other rules of `check` report it.

    Claims are cached by content and without their path, so the copies of a document are read once.
    """
    cached = (snapshot.cache.get_entry(cache_name) or (None, {}))[1] if cache_name else {}
    rows: dict[tuple[bool, int], list[tuple[Any, ...]]] = {}
    claims: list[Claim] = []
    sources = {}
    for path, scope in scopes.items():
        try:
            check_deadline(snapshot)
        except GitError:
            if cache_name and rows.keys() - cached.keys():  # the next analysis continues from here
                snapshot.cache.put_entry(cache_name, None, cached | rows)
            raise
        with suppress(DocuratorError):
            if data := read_bytes(path):
                is_decision = scope.kind == "decision"
                sources[path], key = Source(path, data), (is_decision, compute_digest(data))
                if key in cached:
                    rows[key] = cached[key]
                elif key not in rows:
                    document = parse_valid_document(path, data)
                    rows[key] = [claim[1:] for claim in extract_claims(document, is_decision=is_decision)]
                claims += (Claim._make((path, *row)) for row in rows[key])
    if cache_name and rows.keys() != cached.keys():
        snapshot.cache.put_entry(cache_name, None, rows)
    return [claim for claim in claims if scopes[claim.path].contains_line(claim.line)], sources


def _describe_history_limit(repository: Repository) -> str:
    history = repository.history
    if history.is_shallow:
        return (
            f"This is a shallow clone, so what changed up to {history.get_commit(0).day} cannot be known."
            " `git fetch --unshallow` fetches the full history."
        )
    if error := repository.missing_object_error:
        return f"{error.message} Removed names may go unreported. {error.fix}"
    if history.head >= 0:
        return ""
    has_git = repository.snapshot.location.git_dir
    cause = "There are no commits to read" if has_git else "This is not a git repository"
    return f"{cause}, so what has changed or been deleted cannot be known."
