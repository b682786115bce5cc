"""Apply the `ignore` setting, which maps a file's path to its accepted tokens and their reasons."""

from docurator.store.claims.model import ClaimReport
from docurator.store.sources.snapshot import ProjectSnapshot


def is_ignored(snapshot: ProjectSnapshot, path: str, token: str) -> bool:
    return token in snapshot.settings["ignore"].get(path, ())


def drop_ignored_results(snapshot: ProjectSnapshot, report: ClaimReport) -> ClaimReport:
    if not snapshot.settings["ignore"]:
        return report
    results = (
        result
        for result in report.results
        if not (result.is_stale and is_ignored(snapshot, result.claim.path, result.claim.token))
    )
    return report._replace(results=tuple(results))
