"""Upgrade, once, the baseline that release 0.1.0 recorded.

That release had no ledger, and applied the user's writes to the baseline only at the next scan.
"""

from itertools import batched

from docurator.store.core.actor import Actor
from docurator.store.core.changes import Plan
from docurator.store.core.proposal import EXTERNAL_EDIT_ID_PREFIX
from docurator.store.project import Project
from docurator.store.review.acceptance import ledger, provenance
from docurator.store.review.acceptance.approved_lines import (
    LineEdit,
    compute_line_digests,
    list_line_edits,
    normalize_line,
)
from docurator.store.review.acceptance.format1_listing import was_reviewed_in_format1
from docurator.store.review.acceptance.ledger import LedgerRecord
from docurator.store.review.acceptance.resolution import Texts
from docurator.store.review.acceptance.transfer import transfer_user_edit
from docurator.store.review.acceptance.working_files import list_uncommitted_records, read_texts
from docurator.store.review.comparison import decode_content, encode_content
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.review.reviewed_paths import list_reviewed_paths
from docurator.store.review.worktrees import list_readable_worktrees
from docurator.store.storage import (
    baseline_table,
    fact_table,
    journal_file_table,
    journal_table,
    proposal_table,
)
from docurator.store.storage.fact_table import SCAN_TOPIC
from docurator.store.storage.journal_table import JournalEntry

BASELINE_VERSION = 2
_MAX_STEPS_IN_HOOK = 20
_STEPS_PER_READ = 100  # limits the file versions that are in memory at once


def upgrade_baseline(project: Project) -> bool:
    """Upgrade the baseline of every worktree. Return False in a hook that has too many steps to read."""
    database, prefix = project.database, project.location.prefix
    limit = _MAX_STEPS_IN_HOOK + 1 if project.actor is Actor.HOOK else None
    steps = journal_table.list_entries(database, limit, include_undone=True)
    if len(steps) == limit:
        _absorb_unscanned_steps(project)
        return False
    records = _convert_first_run_lines(project)
    for batch in batched(steps, _STEPS_PER_READ, strict=False):
        plans = journal_file_table.load_document_changes(database, [step.id for step in batch])
        for step in batch:
            records |= _convert_step(project, step, plans[step.id])
    baselines = {}
    for worktree in list_readable_worktrees(project):
        last_scan = fact_table.get_facts(database, worktree.location.scope, SCAN_TOPIC).get("seen")
        if isinstance(last_scan, list):
            baselines[worktree] = _apply_steps(worktree, after_sequence=last_scan[1])
        visible_texts = _read_newly_visible_files(worktree)
        baselines[worktree] = baselines.get(worktree, {}) | visible_texts
        records |= list_uncommitted_records(worktree, visible_texts, "upgrade")
    tips = provenance.list_all_tips(project.location)
    with database.begin_transaction() as transaction:
        if not fact_table.has_fact(transaction, prefix, SCAN_TOPIC, "version"):
            fact_table.put_fact(transaction, prefix, SCAN_TOPIC, "version", BASELINE_VERSION)
            fact_table.put_fact(transaction, prefix, SCAN_TOPIC, "trusted at upgrade", tips)
            for worktree, texts in baselines.items():
                contents = {path: encode_content(text) for path, text in texts.items()}
                baseline_table.store_baseline(transaction, worktree.location.scope, contents)
            for name in {step.worktree for step in steps}:
                fact_table.put_fact(transaction, f"{name}:{prefix}", SCAN_TOPIC, "written", True)
            for (git_path, name), record in records.items():
                ledger.store_record(transaction, git_path, name, record)
    return True


def _absorb_unscanned_steps(project: Project) -> None:
    """Apply the user's writes since the last scan to this worktree's baseline, and read no older step.

    Until the upgrade, a hook would otherwise serve those writes as unreviewed text.
    """
    database, scope = project.database, project.location.scope
    last_scan = fact_table.get_facts(database, scope, SCAN_TOPIC).get("seen")
    latest_sequence = journal_table.get_latest_sequence(database)
    if not isinstance(last_scan, list) or last_scan[1] == latest_sequence:
        return
    texts = _apply_steps(project, after_sequence=last_scan[1])
    with database.begin_transaction() as transaction:
        is_upgraded = fact_table.has_fact(transaction, project.location.prefix, SCAN_TOPIC, "version")
        if not is_upgraded and fact_table.get_facts(transaction, scope, SCAN_TOPIC).get("seen") == last_scan:
            contents = {path: encode_content(text) for path, text in texts.items()}
            baseline_table.store_baseline(transaction, scope, contents)
            fact_table.put_fact(transaction, scope, SCAN_TOPIC, "seen", [None, latest_sequence])


def _convert_first_run_lines(project: Project) -> ledger.Records:
    """Convert the uncommitted lines of the first run, which are stored as two sets and not as hunks."""
    records = {}
    for path, lines in fact_table.get_facts(project.database, project.location.prefix, "first run").items():
        added, removed = (compute_line_digests(map(normalize_line, side)) for side in lines)
        edits = [LineEdit([], [line], 0) for line in added] + [LineEdit([line], [], 0) for line in removed]
        records[ledger.resolve_git_path(project, path), "first run"] = LedgerRecord(edits)
    return records


def _convert_step(project: Project, step: JournalEntry, written_files: Plan) -> ledger.Records:
    files: Plan = []
    if not step.proposal.startswith(EXTERNAL_EDIT_ID_PREFIX):
        files = written_files
    elif (item := proposal_table.get_proposal(project.database, step.proposal)) and item.status == "approved":
        files = [] if item.change.kind == "damaged" else extract_file_changes(item.change)
    files = [file for file in files if not file.path.endswith(".html")]
    return {
        (ledger.resolve_git_path(project, file.path), step.id): LedgerRecord(
            list_line_edits(decode_content(file.before), decode_content(file.after)),
            is_primary=file is ledger.find_primary_file(files),
        )
        for file in files
    }


def _apply_steps(worktree: Project, after_sequence: int) -> Texts:
    """Return the accepted text of each file that the user wrote after the journal step `after_sequence`."""
    database = worktree.database
    paths = {ledger.resolve_git_path(worktree, path): path for path in list_reviewed_paths(worktree)}
    aliases = {
        name: paths[git_path]
        for name in journal_file_table.list_written_paths(database)
        if (git_path := ledger.resolve_git_path(worktree, name)) in paths
    }
    contents = baseline_table.load_contents(database, worktree.location.scope, [*aliases.values()])
    texts: Texts = {}
    for name, file in journal_file_table.list_user_writes(database, [*aliases], after_sequence):
        if name == worktree.location.worktree:
            path = aliases[file.path]
            accepted = texts.get(path, decode_content(contents.get(path)))
            texts[path] = transfer_user_edit(
                accepted, decode_content(file.before), decode_content(file.after)
            )
    return texts


def _read_newly_visible_files(worktree: Project) -> Texts:
    known_paths = {*baseline_table.load_digests(worktree.database, worktree.location.scope)}
    for item in proposal_table.list_external_edits(worktree.database, "pending"):
        known_paths.update(file.path for file in extract_file_changes(item.change))
    paths = (path for path in list_reviewed_paths(worktree) if path not in known_paths)
    return read_texts(worktree, (path for path in paths if not was_reviewed_in_format1(worktree, path)))
