"""Keep a worktree's pending `repair` proposals equal to its stale claims that have a replacement."""

import os
import time
from collections.abc import Iterator
from itertools import groupby

from docurator.store.claims import load_claim_report
from docurator.store.claims.model import ClaimResult
from docurator.store.claims.token_edits import TokenEdit, draft_edit, list_repairable
from docurator.store.core.changes import Change
from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import REPAIR_ID_PREFIX, REPAIR_ORIGIN, Proposal, compute_fingerprint
from docurator.store.project import Project
from docurator.store.repairs.ranking import get_file_rank, rank_results
from docurator.store.review import repair_operation
from docurator.store.review.repair_operation import RepairBody, load_source, locate_edits, parse_body
from docurator.store.storage import proposal_table
from docurator.store.storage.database import Reader
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.git import GitError

# Further repairs are queued as these are decided, so that they cannot fill the queue.
MAX_PENDING_REPAIRS = 200


def _identify_rename(result: ClaimResult) -> tuple[str, str]:
    """Return the old and the new name, independent of how the token spells them."""
    claim, replacement = result.claim, result.replacement or ""
    match claim.type:
        case "path" | "link" | "import" if result.renamed_to:
            return result.target, result.renamed_to
        case "skill":
            return claim.name, replacement.removeprefix(claim.token.removesuffix(claim.name))
        case "version" | "value" if claim.owner.lower() not in claim.token.lower():
            return f"{claim.owner} {claim.token}", replacement
    return claim.token, replacement


def _describe_evidence(result: ClaimResult) -> str:
    commit = result.commit
    return result.message + (f"\n{commit.id[:7]} {commit.subject}" if commit else "")


def _iter_changes(project: Project, stale_results: list[ClaimResult]) -> Iterator[Change]:
    """Yield one change for each rename, in rank order."""
    edits: dict[ClaimResult, TokenEdit] = {}
    for (path, _), group in groupby(list_repairable(stale_results), lambda result: result.claim[:2]):
        line_results = list(group)
        for result in line_results:
            if edit := draft_edit(load_source(project, path), result, line_results):
                edits[result] = edit
    results_by_rename: dict[tuple[str, str], list[ClaimResult]] = {}
    for result in rank_results(project, edits):
        results_by_rename.setdefault(_identify_rename(result), []).append(result)
    for rename, results in results_by_rename.items():
        body = RepairBody([edits[r] for r in results], get_file_rank(project, results[0].claim.path)[0])
        yield repair_operation.build_change(*rename, _describe_evidence(results[0]), body)


def _is_equivalent(project: Project, stored: Change, drafted: Change) -> bool:
    """Return whether both write the same spans. `stored` is then kept, so its preview stays valid."""
    return stored == drafted or (
        stored.fields == drafted.fields
        and locate_edits(project, parse_body(stored).edits)
        == locate_edits(project, parse_body(drafted).edits)
    )


def _plan_update(
    project: Project, reader: Reader, changes: list[Change], may_add: bool
) -> tuple[list[Proposal], list[Proposal]]:
    """Return the pending repairs of this and of removed worktrees, and those that should be pending."""
    location, branch = project.location, get_branch(project.location)
    other_worktrees = location.list_worktrees().keys() - {location.worktree}
    stored = [p for p in proposal_table.list_repairs(reader, "pending") if p.worktree not in other_worktrees]
    existing = {compute_fingerprint(p.change): p for p in reversed(stored) if p.worktree == location.worktree}
    rejected = {compute_fingerprint(p.change) for p in proposal_table.list_repairs(reader, "rejected")}
    expected = []
    for change in changes:
        fingerprint = compute_fingerprint(change)
        if proposal := existing.get(fingerprint):
            is_current = _is_equivalent(project, proposal.change, change)
            expected.append(
                proposal._replace(change=proposal.change if is_current else change, branch=branch)
            )
        elif may_add and fingerprint not in rejected:
            proposal_id = REPAIR_ID_PREFIX + os.urandom(4).hex()
            expected.append(
                Proposal(proposal_id, change, REPAIR_ORIGIN, time.time(), location.worktree, branch)
            )
    return stored, expected[:MAX_PENDING_REPAIRS]


def sync_repairs(project: Project, *, may_add: bool = True) -> list[Proposal]:
    """Queue new repairs, update changed ones and withdraw obsolete ones. Return the pending repairs.

    No user file changes, and the state database is written only if the queue changes.
    """
    report = load_claim_report(project)
    if report.error:
        raise GitError(report.error, "The queued repairs were not updated.")
    changes = list(_iter_changes(project, report.list_stale()))
    stored, expected = _plan_update(project, project.database, changes, may_add)
    if {p.id: p for p in stored} == {p.id: p for p in expected}:
        return expected
    with project.database.begin_transaction(durable=False) as transaction:
        stored, expected = _plan_update(project, transaction, changes, may_add)
        stored_by_id = {proposal.id: proposal for proposal in stored}
        proposal_table.delete_pending(transaction, stored_by_id.keys() - {p.id for p in expected})
        for proposal in expected:
            if proposal.id not in stored_by_id:
                proposal_table.insert_proposal(transaction, proposal)
            elif proposal != stored_by_id[proposal.id]:
                proposal_table.replace_body(transaction, proposal)
    return expected


def refresh_pending_repairs(project: Project) -> None:
    """Update or withdraw the pending repairs, before they are listed. Without any, analyze nothing."""
    try:
        if proposal_table.list_repairs(project.database, "pending"):
            sync_repairs(project, may_add=False)
    except DocuratorError:
        return  # the queue is still readable, and approval checks a repair again
