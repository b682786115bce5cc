"""Select the results that the prompt hook needs to notice a newly stale claim."""

import os

from docurator.store.claims.model import ClaimReport
from docurator.store.storage.claim_summary import ClaimRow

# The hook reads every row and examines each watched target on every prompt.
_MAX_BROKEN_CLAIMS = 300
_MAX_WATCHED_PATHS = 200


def summarize_report(root: str, report: ClaimReport) -> list[ClaimRow]:
    """Return the broken claims and the paths that exist, those of the files nearest to the root first."""
    broken_rows: dict[tuple[str, str], ClaimRow] = {}
    watched_rows: dict[tuple[str, str], ClaimRow] = {}
    for result in sorted(report.results, key=lambda result: result.claim.path.count("/")):
        claim, day = result.claim, result.commit.day if result.commit else ""
        key, location = (claim.path, claim.token), (claim.path, claim.line, claim.token)
        if result.verdict == "broken":
            broken_rows.setdefault(key, (*location, "", result.message, result.replacement or "", day))
        elif (
            not (result.is_stale or claim.is_hedged or claim.is_example)
            and claim.type in ("path", "link", "import")
            and result.target
            and len(watched_rows) < _MAX_WATCHED_PATHS
            and os.path.lexists(os.path.join(root, result.target))  # a sparse checkout may lack it
        ):
            watched_rows.setdefault(key, (*location, result.target, "", "", ""))
    return [*[*broken_rows.values()][:_MAX_BROKEN_CLAIMS], *watched_rows.values()]
