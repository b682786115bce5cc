"""Resolve the claims of proposed text, for many proposals in one cached analysis."""

import posixpath
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from docurator.store.claims.cache import load_or_compute
from docurator.store.claims.documents import DocumentScope
from docurator.store.claims.ignored import is_ignored
from docurator.store.claims.model import ClaimResult, deserialize_result, serialize_result
from docurator.store.project import Project
from docurator.store.storage.cache import compute_digest
lazy from docurator.store.claims.analysis import analyze_documents
lazy from docurator.store.claims.extraction import extract_claims
lazy from docurator.store.markdown.document import parse_document

# Text with none of these has no code span, code block, link, import or path.
_CLAIM_CHARACTERS = frozenset("`/[@")


class Draft(NamedTuple):
    """Markdown `text` that is proposed for the file `path`, whose current text is `base`."""

    path: str
    text: str
    base: str = ""
    kind: str = "rules"  # a `DocumentScope.kind`

    @property
    def digest(self) -> int:
        return compute_digest("\0".join(self).encode())


@lru_cache(maxsize=2048)
def _list_new_claim_lines(draft: Draft) -> tuple[int, ...]:
    """Return the 1-based lines with a claim whose token `draft.base` lacks."""
    document = parse_document(draft.path, draft.text.encode())
    claims = extract_claims(document, is_decision=draft.kind == "decision")
    return tuple({claim.line for claim in claims if claim.token not in draft.base})


def _analyze_drafts(project: Project, drafts: Collection[Draft]) -> tuple[Any, list[str] | None]:
    """Each draft is analyzed as a separate document in the directory of its file."""
    rows: dict[int, list[Any]] = {draft.digest: [] for draft in drafts}
    documents = {
        posixpath.join(posixpath.dirname(draft.path), f".draft-{draft.digest:x}.md"): draft
        for draft in drafts
        if _list_new_claim_lines(draft)
    }
    if not documents:
        return rows, []
    scopes = {
        name: DocumentScope(draft.kind, tuple((line, line) for line in _list_new_claim_lines(draft)))
        for name, draft in documents.items()
    }
    report, dependencies = analyze_documents(
        project, scopes, lambda name: documents[name].text.encode(), is_draft=True
    )
    for result in report.list_stale():
        draft = documents[result.claim.path]
        is_own_file = result.claim.type in ("path", "link") and result.target == draft.path
        if result.claim.token not in draft.base and not is_own_file:
            rows[draft.digest].append(serialize_result(result))
    return rows, None if report.error else dependencies


def resolve_drafts(
    project: Project, drafts: Collection[Draft], *, may_analyze: bool = True
) -> dict[Draft, list[ClaimResult]]:
    """Return the stale claims that each of `drafts` introduces. Only those not yet cached are analyzed.

    Without `may_analyze`, git is not started, and a draft that is not cached has no result.
    """
    digests = {draft: draft.digest for draft in drafts if not _CLAIM_CHARACTERS.isdisjoint(draft.text)}
    if not digests:
        return {}
    known_rows: dict[int, list[Any]] = {}
    known_dependencies: set[str] = set()

    def adopt_entry(entry: Any) -> bool:
        known_rows.update(entry[0])
        known_dependencies.update(entry[1])
        return known_rows.keys() >= set(digests.values())

    def extend_entry() -> tuple[Any, list[str] | None]:
        if not may_analyze:
            return (known_rows, []), None
        rows, dependencies = _analyze_drafts(project, [d for d in digests if digests[d] not in known_rows])
        all_dependencies = None if dependencies is None else sorted(known_dependencies.union(dependencies))
        return (known_rows | rows, all_dependencies), all_dependencies

    rows_by_digest, _ = load_or_compute(project, "claims.drafts", None, extend_entry, adopt_entry)
    return {
        draft: [
            result
            for result in map(deserialize_result, rows_by_digest.get(digest, ()))
            if not is_ignored(project, draft.path, result.claim.token)
        ]
        for draft, digest in digests.items()
    }
