"""Keep the queue's items for edits made outside review up to date."""

import os
from collections.abc import Iterable

from docurator.store.core.errors import DocuratorError
from docurator.store.core.proposal import Proposal
from docurator.store.project import Project
from docurator.store.review.nested_outboxes import adopt_all_outboxes
from docurator.store.review.reviewed_paths import list_reviewed_paths
from docurator.store.review.worktrees import list_readable_worktrees
from docurator.store.storage import fact_table, proposal_table
from docurator.store.storage.fact_table import SCAN_TOPIC, WATCH_TOPIC
lazy from docurator.store.core.changes import FileChange
lazy from docurator.store.review.acceptance.discards import list_deleted_approvals
lazy from docurator.store.review.acceptance.first_run import ensure_baseline
lazy from docurator.store.review.acceptance.scan import ScanResult, compare_with_baseline, store_scan_result
lazy from docurator.store.review.acceptance.working_files import read_committed_texts, read_texts
lazy from docurator.store.review.comparison import encode_content, is_equivalent
lazy from docurator.store.review.entry_changes import list_changed_ids
lazy from docurator.store.review.orphaned_approvals import requeue_orphaned_approvals
lazy from docurator.store.review.transaction import lock_worktree

_MAX_SCAN_ATTEMPTS = 3


def scan_worktrees(project: Project) -> bool:
    """Update the queue's "changed outside review" items for every worktree.

    The first scan only records the baseline. Return False if the items of this worktree may be outdated,
    because git is busy or the state cannot be written. A later scan then detects the edits.
    """
    location = project.location
    if not os.access(location.common_dir or location.root, os.W_OK):
        return False
    if project.layout_loader.may_walk:
        adopt_all_outboxes(project)
    try:
        facts = fact_table.get_facts(project.database, location.prefix, SCAN_TOPIC)
        if "version" not in facts and not ensure_baseline(project):
            return False
        if not facts and not project.database.has_lost_data():
            return True
        is_current, *_ = [_scan_worktree(worktree) for worktree in list_readable_worktrees(project)]
        if (scanned_names := _list_scanned_worktrees(project)) - location.list_worktrees().keys():
            requeue_orphaned_approvals(project, scanned_names)
    except DocuratorError as error:
        if error.code not in ("STATE_UNWRITABLE", "STATE_BUSY", "WRITE_FAILED"):
            raise
        return False
    return is_current


def _list_scanned_worktrees(project: Project) -> set[str]:
    """Return the worktrees that were scanned or written, including removed ones that still have state."""
    scopes = [
        scope.split(":", 1)
        for name in ("seen", "written")
        for scope in fact_table.list_scopes(project.database, SCAN_TOPIC, name)
    ]
    return {worktree for worktree, root in scopes if root == project.location.prefix}


def _is_git_busy(project: Project) -> bool:
    location = project.location
    return bool(
        location.get_git_operation()
        or (location.git_dir and os.path.exists(os.path.join(location.git_dir, "index.lock")))
    )


def _compute_scan_key(project: Project) -> int | None:
    """Return a signature of every reviewed file and git state file that a scan depends on."""
    location = project.location
    stash_log = os.path.join(location.common_dir, "logs", "refs", "stash")
    git_files = ("HEAD", "logs/HEAD", "FETCH_HEAD", stash_log) if location.git_dir else ()
    paths = [
        *list_reviewed_paths(project),
        *fact_table.get_facts(project.database, location.scope, WATCH_TOPIC),
        *(os.path.relpath(os.path.join(location.git_dir, name), location.root) for name in git_files),
    ]
    return project.cache.compute_signature(paths)


def _is_scanned(project: Project, scan_key: int | None) -> bool:
    last_key = fact_table.get_facts(project.database, project.location.scope, SCAN_TOPIC).get("seen")
    return scan_key is not None and last_key == scan_key


def _scan_worktree(project: Project) -> bool:
    """Return whether the stored items of `project` are current. An intermediate git state is never stored."""
    for _ in range(_MAX_SCAN_ATTEMPTS):
        if _is_scanned(project, scan_key := _compute_scan_key(project)):
            return True
        if _is_git_busy(project):
            return False
        result = compare_with_baseline(project)
        with lock_worktree(project):
            is_stored = not _is_git_busy(project) and store_scan_result(project, result, scan_key)
        # Newly accepted settings, as after a pull, change which files are reviewed.
        if is_stored and not result.has_new_settings:
            return True
        project.refresh()
    return False


def _scan_or_compare(project: Project) -> ScanResult | None:
    """Scan the worktrees. If the result cannot be stored, as in a sandbox or a merge, return it instead."""
    if (
        scan_worktrees(project)
        or not project.has_baseline()
        or _is_scanned(project, _compute_scan_key(project))
    ):
        return None
    return compare_with_baseline(project)


def list_unreviewed_ids(project: Project) -> set[str]:
    """Return the ids of this worktree's entries that have unaccepted text."""
    if project.database.is_unreadable():
        return _list_uncommitted_ids(project)
    result = _scan_or_compare(project)
    items = result.items if result else proposal_table.list_external_edits(project.database, "pending")
    return collect_entry_ids(items, project.location.worktree)


def _list_uncommitted_ids(project: Project) -> set[str]:
    """Return the ids of the entries that differ from HEAD, which replaces an unreadable baseline."""
    texts = read_texts(project, list_reviewed_paths(project) if project.location.git_dir else ())
    return {
        entry_id
        for path, committed_text in read_committed_texts(project, texts).items()
        if not is_equivalent(path, committed_text, texts[path])
        for entry_id in list_changed_ids(
            project, FileChange(path, encode_content(committed_text), encode_content(texts[path]))
        )
    }


def filter_approvals_in_force(project: Project, proposal_ids: Iterable[str]) -> set[str]:
    """Return those of the approved `proposal_ids` whose change has not been discarded since."""
    result = _scan_or_compare(project)
    discarded_ids = {entry.proposal for entry in result.discarded_approvals} if result else set()
    items = result.items if result else proposal_table.list_external_edits(project.database, "pending")
    if items:
        discarded_ids |= list_deleted_approvals(project, items)
    with project.database.begin_read() as reader:
        proposals = [proposal_table.get_proposal(reader, proposal_id) for proposal_id in proposal_ids]
    return {
        proposal.id for proposal in proposals if proposal and proposal.status == "approved"
    } - discarded_ids


def collect_entry_ids(items: Iterable[Proposal], worktree: str) -> set[str]:
    """Return the ids of the entries that the external edits in `items` changed in `worktree`."""
    matching_items = (item for item in items if item.change.kind == "outside" and item.worktree == worktree)
    return {entry_id for item in matching_items for entry_id in item.change.fields["entries"].splitlines()}
