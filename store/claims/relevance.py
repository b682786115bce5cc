"""Drop the stale results that a document as a whole shows not to be about the repository's present state."""

import re
from collections import Counter
from datetime import date

from docurator.store.claims.coincidences import is_coincidence
from docurator.store.claims.context import ResolutionContext
from docurator.store.claims.derived_names import find_derived_results
from docurator.store.claims.extraction.tokens import has_file_extension
from docurator.store.claims.model import Claim, ClaimResult

# The share of a document's paths and tasks that resolve, below which it describes other repositories.
_MAX_FOREIGN_SHARE = 0.34
_IMPLEMENTATION_DAYS = 30  # what disappears this soon after a decision is what the decision replaced
_TOOL_DIRECTORY = re.compile(r"\.(?!github)[\w-]+(?:/[\w-]+)?")  # in any project, as .claude/rules
_ARCHIVE_DIRECTORY = re.compile(r"(?:^|/)(?:[\w.]+-)?(?:archived?|deprecated|legacy[-_]?docs)/")
_DECISION_HEADING = re.compile(r"(?i)#{2,6} [\d. ]*(?:decision(?: outcome)?|solution)\s*$")


def select_relevant_results(
    context: ResolutionContext, claims: list[Claim], results: list[ClaimResult]
) -> list[ClaimResult]:
    repository = context.repository
    # An ignored file is built or installed, so neither it nor what it defined is gone.
    missing_paths = {
        r.target for r in results if r.is_stale and r.target and r.target not in repository.files
    }
    ignored_paths = repository.snapshot.files.find_ignored_paths(missing_paths, use_index=False)
    outputs = {(claim.path, claim.name.removeprefix("./")) for claim in claims if claim.owner == "output"}
    derived_results = find_derived_results(context, results)
    counts = _count_local_claims(claims, results)
    return [
        result
        for result in results
        if not result.is_stale
        or (
            result.target not in ignored_paths
            and result not in derived_results
            and (result.claim.path, result.target) not in outputs
            and _is_relevant(
                context, result, counts[result.claim.path, True], counts[result.claim.path, False]
            )
        )
    ]


def _count_local_claims(claims: list[Claim], results: list[ClaimResult]) -> Counter[tuple[str, bool]]:
    """Count each document's distinct file paths and tasks, by whether this repository ever had them."""
    resolved = {result.claim for result in results if result.verdict != "doubtful"}
    names = {
        (claim.path, claim.name, claim in resolved)
        for claim in claims
        if (claim.type == "task" and claim.syntax == "command")
        or (claim.type == "path" and not claim.owner and "/" in claim.name and has_file_extension(claim.name))
    }
    return Counter((path, is_resolved) for path, _, is_resolved in names)


def _is_relevant(
    context: ResolutionContext, result: ClaimResult, local_count: int, absent_count: int
) -> bool:
    claim, kind = result.claim, context.scopes[result.claim.path].kind
    local_share = local_count / max(local_count + absent_count, 1)
    if is_coincidence(context, result) or (kind != "decision" and _ARCHIVE_DIRECTORY.search(claim.path)):
        return False
    if kind == "decision" and not context.is_draft:
        # A record has the versions of its day, and a bare name may live on in a library or a protocol.
        is_bare_name = claim.type == "symbol" or (claim.type == "path" and "/" not in claim.name)
        if claim.type == "version" or (is_bare_name and not result.renamed_to):
            return False
        return (
            result.verdict == "broken"
            and _is_binding(context, result)
            and not _is_implementation(context, result)
        )
    if result.verdict == "broken":
        if kind != "skill" or claim.type != "path":
            return True
        is_foreign = absent_count > 2 and local_share < _MAX_FOREIGN_SHARE
        return not (
            _TOOL_DIRECTORY.fullmatch(result.target) or (is_foreign and claim.name.strip("./").count("/") < 2)
        )
    return True


def _is_binding(context: ResolutionContext, result: ClaimResult) -> bool:
    """Return whether a decision's claim still applies: it is in the decision itself, or cites a document.

    The other sections of a record give an account of its day.
    """
    claim = result.claim
    if claim.type == "link" or result.renamed_to.endswith(".md"):
        return True
    has_decision_section = context.repository.memoize(
        ("decision section", claim.path),
        lambda: any(map(_DECISION_HEADING.match, context.documents[claim.path].lines)),
    )
    is_in_decision = bool(_DECISION_HEADING.match(context.get_heading(claim)))
    return claim.syntax != "code" and (is_in_decision or not has_decision_section)


def _is_implementation(context: ResolutionContext, result: ClaimResult) -> bool:
    origin = context.find_origin(result.claim)
    if origin is None or result.commit is None or result.replacement:
        return False
    elapsed = date.fromisoformat(result.commit.day) - date.fromisoformat(
        context.history.get_commit(origin).day
    )
    return elapsed.days < _IMPLEMENTATION_DAYS
