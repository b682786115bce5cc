"""Compare a worktree's reviewed files with its baseline, and maintain a queue item for each difference.

The comparison parses files and runs git, so it holds no lock. Its result is stored only if its inputs are
unchanged.
"""

import os
import time
from typing import NamedTuple

from docurator.store.core.changes import FileChange, FileMetadata, Plan
from docurator.store.core.proposal import EXTERNAL_EDIT_ID_PREFIX, Proposal
from docurator.store.project import Project
from docurator.store.review.acceptance import discards, ledger, provenance, watched_documents
from docurator.store.review.acceptance.approved_lines import list_line_edits
from docurator.store.review.acceptance.dropped_stashes import find_dropped_approvals
from docurator.store.review.acceptance.file_metadata import (
    compare_metadata,
    resolve_relinked_text,
    update_metadata,
)
from docurator.store.review.acceptance.resolution import (
    Texts,
    list_known_remote_tips,
    load_baselines,
    resolve_accepted_texts,
)
from docurator.store.review.acceptance.working_files import read_texts
from docurator.store.review.comparison import encode_content, is_equivalent
from docurator.store.review.external_edit_operation import build_change, extract_file_changes
from docurator.store.review.reviewed_paths import get_item_path, is_exempt, list_reviewed_paths
from docurator.store.storage import baseline_table, fact_table, proposal_table
from docurator.store.storage.cache import compute_digest
from docurator.store.storage.database import Reader
from docurator.store.storage.fact_table import SCAN_TOPIC, WATCH_TOPIC
from docurator.store.workspace.branch import get_branch
from docurator.store.workspace.location import SETTINGS_FILE
lazy from docurator.store.review.entry_changes import list_changed_ids


class _StoredState(NamedTuple):
    baseline_digests: dict[str, int]
    items: list[Proposal]
    watches: dict[str, object]


class ScanResult(NamedTuple):
    stored_state: _StoredState
    current_texts: Texts  # of the compared files
    items: list[Proposal]
    baseline_updates: Texts
    metadata: dict[str, FileMetadata]
    formatting_records: dict[str, ledger.LedgerRecord]  # by git path
    discarded_approvals: list[ledger.LedgerEntry]
    remote_tips: list[str]
    unwatched_paths: list[str]
    stashes: list[str]

    @property
    def has_new_settings(self) -> bool:
        """Whether the accepted settings change. None also stands for a file that was never accepted."""
        return SETTINGS_FILE in self.baseline_updates and (
            self.baseline_updates[SETTINGS_FILE] is not None
            or SETTINGS_FILE in self.stored_state.baseline_digests
        )


def _load_stored_state(project: Project, reader: Reader) -> _StoredState:
    items = proposal_table.list_external_edits(reader, "pending")
    return _StoredState(
        baseline_table.load_digests(reader, project.location.scope),
        [item for item in items if item.worktree == project.location.worktree],
        fact_table.get_facts(reader, project.location.scope, WATCH_TOPIC),
    )


def _load_metadata(project: Project, stored_state: _StoredState) -> dict[str, FileMetadata]:
    """Return the last known metadata by path, including that in an item which undo has reopened."""
    facts = fact_table.get_facts(project.database, project.location.scope, SCAN_TOPIC)
    files = (
        file
        for item in stored_state.items
        if "metadata" in item.change.fields
        for file in extract_file_changes(item.change)
    )
    return {file.path: file.before_metadata for file in files if any(file.before_metadata)} | {
        path: FileMetadata(*value) for path, value in facts.get("metadata", {}).items()
    }


def _list_current_paths(project: Project, baseline_digests: dict[str, int]) -> list[str]:
    """Return the reviewed paths, and list them again if a path of `baseline_digests` is missing.

    The memoized listing can predate an approval that created a file, which would then lose its baseline.
    """
    paths = list_reviewed_paths(project)
    if all(is_exempt(project, path) for path in baseline_digests.keys() - paths):
        return paths
    project.refresh()
    return list_reviewed_paths(project)


def compare_with_baseline(project: Project) -> ScanResult:
    """Compare the reviewed files with the baseline, without modifying any state."""
    stored_state = _load_stored_state(project, project.database)
    baseline_digests = stored_state.baseline_digests
    digests: dict[str, int | None] = project.cache.parse_files(
        "digests",
        _list_current_paths(project, baseline_digests),
        project.read_bytes,
        lambda _, data: compute_digest(data),
        lambda *_: None,
    )
    changed_paths = {
        path for path, digest in digests.items() if digest not in (None, baseline_digests.get(path))
    }
    # An edit can remove a file from the listing, which judges by content. That edit is still reviewed.
    unlisted_paths = baseline_digests.keys() - digests.keys()
    # An exempt file keeps its baseline, for the case that the setting is undone.
    exempt_paths = {path for path in unlisted_paths if is_exempt(project, path)}
    current_texts = read_texts(project, sorted(changed_paths | unlisted_paths - exempt_paths))
    baselines = load_baselines(project, current_texts)
    accepted_texts = resolve_accepted_texts(project, current_texts, baselines)

    known_metadata = _load_metadata(project, stored_state)
    has_metadata = fact_table.has_fact(project.database, project.location.scope, SCAN_TOPIC, "metadata")
    metadata = update_metadata(project, known_metadata, {*digests, *baseline_digests})
    remote_tips = (
        list_known_remote_tips(project) if project.location.git_dir and accepted_texts != baselines else []
    )
    unwatched_paths, discarded_approvals = watched_documents.inspect_documents(project)
    stashes = provenance.list_stashes(project.location)
    discarded_approvals += find_dropped_approvals(project, stashes)
    result = ScanResult(
        stored_state,
        current_texts,
        [],
        {},
        metadata,
        {},
        discarded_approvals,
        remote_tips,
        unwatched_paths,
        stashes,
    )
    files_by_title: dict[str, Plan] = {}
    lowercase_paths = {path.lower() for path in (*digests, *baseline_digests)}
    for path, text in current_texts.items():
        baseline, accepted = baselines[path], accepted_texts[path]
        known = known_metadata.get(path)
        link_targets = (known or FileMetadata()).link_target, metadata.get(path, FileMetadata()).link_target
        if has_metadata and text is not None and len({*link_targets}) > 1:
            accepted = resolve_relinked_text(project, path, link_targets, baseline, accepted)
        if accepted != baseline or path not in baseline_digests:
            result.baseline_updates[path] = accepted
        elif path in unlisted_paths and text == baseline and project.layout_loader.may_walk:
            result.baseline_updates[path] = None  # no longer memory
        if accepted != baseline and is_equivalent(path, baseline, accepted):
            record = ledger.LedgerRecord(list_line_edits(baseline, accepted))
            result.formatting_records[ledger.resolve_git_path(project, path)] = record
        else:
            result.discarded_approvals.extend(
                discards.find_discarded_approvals(project, path, baseline, accepted)
            )
        if not is_equivalent(path, accepted, text):
            old, new = FileMetadata(), FileMetadata()
            if text is None:
                old = metadata.get(path, old)
            elif accepted is not None:
                was_scanned = has_metadata and path in baseline_digests and accepted == baseline
                old, new = compare_metadata(known, metadata.get(path), was_scanned)
                metadata |= {path: old} if any(old) else {}  # until the verdict
            file = FileChange(path, encode_content(accepted), encode_content(text), old, new)
            files_by_title.setdefault(get_item_path(path, lowercase_paths), []).append(file)
    result.items.extend(
        _build_item(project, title, files, stored_state.items) for title, files in files_by_title.items()
    )
    return result


def _build_item(project: Project, title: str, files: Plan, stored_items: list[Proposal]) -> Proposal:
    """Return the item for `files`. An id always names the same content, so new content gets a new id."""
    branch = get_branch(project.location)
    for item in stored_items:
        if item.change.title == title and extract_file_changes(item.change) == files:
            return item._replace(branch=branch)
    entry_ids = [entry_id for file in files for entry_id in list_changed_ids(project, file)]
    proposal_id = EXTERNAL_EDIT_ID_PREFIX + os.urandom(4).hex()
    change = build_change(title, files, entry_ids)
    return Proposal(proposal_id, change, "outside review", time.time(), project.location.worktree, branch)


def store_scan_result(project: Project, result: ScanResult, scan_key: int | None) -> bool:
    """Store `result`, or return False if a file or the state has changed. The caller holds the write lock."""
    if read_texts(project, result.current_texts) != result.current_texts:
        return False
    scope = project.location.scope
    with project.database.begin_transaction(durable=False) as transaction:
        if _load_stored_state(project, transaction) != result.stored_state:
            return False
        contents = {path: encode_content(text) for path, text in result.baseline_updates.items()}
        baseline_table.store_baseline(transaction, scope, contents)
        fact_table.put_fact(transaction, scope, SCAN_TOPIC, "seen", scan_key)
        fact_table.put_fact(transaction, scope, SCAN_TOPIC, "metadata", result.metadata)
        fact_table.put_fact(transaction, scope, SCAN_TOPIC, "stashes", result.stashes)
        if result.remote_tips:
            fact_table.put_fact(
                transaction, project.location.prefix, SCAN_TOPIC, "remote tips", result.remote_tips
            )
        for git_path, record in result.formatting_records.items():
            ledger.store_record(transaction, git_path, f"formatting {os.urandom(8).hex()}", record)
        fact_table.delete_facts(transaction, scope, WATCH_TOPIC, result.unwatched_paths)
        discards.requeue_approvals(transaction, result.discarded_approvals)
        stored_items = {item.id: item for item in result.stored_state.items}
        proposal_table.delete_pending(transaction, stored_items.keys() - {item.id for item in result.items})
        for item in result.items:
            if item.id not in stored_items:
                proposal_table.insert_proposal(transaction, item)
            elif item != stored_items[item.id]:
                proposal_table.replace_body(transaction, item)  # the branch has changed
    return True
