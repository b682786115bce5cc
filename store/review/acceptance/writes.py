"""Advance the baseline in the transaction that commits a write, according to the write's effect."""

from typing import NamedTuple

from docurator.store.core.actor import Actor
from docurator.store.core.changes import FileChange, Plan
from docurator.store.project import Project
from docurator.store.review.acceptance import discards, ledger, watched_documents
from docurator.store.review.acceptance.approved_lines import list_line_edits
from docurator.store.review.acceptance.first_run import ensure_baseline
from docurator.store.review.acceptance.ledger import LedgerRecord
from docurator.store.review.acceptance.resolution import Texts, load_baselines, resolve_accepted_texts
from docurator.store.review.acceptance.transfer import build_record, transfer_edit, transfer_user_edit
from docurator.store.review.comparison import FileText, decode_content, encode_content
from docurator.store.review.effects import Authored, Effect, Keep, Redo, Revert, Undo
from docurator.store.review.external_edit_operation import extract_file_changes
from docurator.store.review.reviewed_paths import is_reviewed, list_reviewed_paths
from docurator.store.storage import baseline_table, fact_table, proposal_table
from docurator.store.storage.database import Transaction
from docurator.store.storage.fact_table import SCAN_TOPIC
from docurator.store.workspace.file_kinds import MARKDOWN_EXTENSIONS


class BaselineUpdate(NamedTuple):
    texts: Texts  # the new accepted text, by reviewed path
    records: dict[str, LedgerRecord]  # by git path
    discarded_approvals: list[ledger.LedgerEntry]  # since the last scan
    watched_digests: dict[str, int]  # see `watched_documents`

    def store(self, transaction: Transaction, write_id: str) -> None:
        scope = transaction.location.scope
        contents = {path: encode_content(text) for path, text in self.texts.items()}
        baseline_table.store_baseline(transaction, scope, contents)
        for git_path, record in self.records.items():
            ledger.store_record(transaction, git_path, write_id, record)
        discards.requeue_approvals(transaction, self.discarded_approvals)
        watched_documents.start_watching(transaction, write_id, self.watched_digests)
        if fact_table.has_fact(transaction, scope, SCAN_TOPIC, "seen"):
            fact_table.put_fact(transaction, scope, SCAN_TOPIC, "seen", None)  # forces the next scan
        elif self.records:
            fact_table.put_fact(transaction, scope, SCAN_TOPIC, "written", True)
        if self.records:
            self._invalidate_other_scans(transaction)

    def _invalidate_other_scans(self, transaction: Transaction) -> None:
        """Force a scan of each worktree with an item for one of `texts`, whose edit may now be accepted."""
        location = transaction.location
        for item in proposal_table.list_external_edits(transaction, "pending"):
            if item.worktree != location.worktree and any(
                file.path in self.texts for file in extract_file_changes(item.change)
            ):
                scope = f"{item.worktree}:{location.prefix}"
                fact_table.put_fact(transaction, scope, SCAN_TOPIC, "seen", None)


def plan_baseline_update(project: Project, plan: Plan, effect: Effect) -> BaselineUpdate:
    """Return what writing `plan` changes in the accepted text. Call it before any file is replaced."""
    update = BaselineUpdate({}, {}, [], {})
    if isinstance(effect, Revert) or (
        isinstance(effect, Authored) and (project.actor is not Actor.USER or not plan)
    ):
        return update
    ensure_baseline(project)
    match effect:
        case Keep(files):
            for file in files:
                update.texts[file.path] = decode_content(file.after)
                edits = list_line_edits(decode_content(file.before), decode_content(file.after))
                update.records[ledger.resolve_git_path(project, file.path)] = LedgerRecord(edits)
        case Undo(_, kept_files) if kept_files:
            baselines = load_baselines(
                project, {file.path: decode_content(file.after) for file in kept_files}
            )
            for file in kept_files:
                before, after = decode_content(file.before), decode_content(file.after)
                text = transfer_edit(baselines[file.path], after, before)
                update.texts[file.path] = before if text == baselines[file.path] else text
        case _:
            _add_file_edits(project, update, plan, effect)
    return update


def _add_file_edits(project: Project, update: BaselineUpdate, plan: Plan, effect: Effect) -> None:
    files = {ledger.resolve_git_path(project, file.path): file for file in plan}
    git_paths = _map_reviewed_paths(project, files)
    current_texts = {path: decode_content(files[git_path].before) for path, git_path in git_paths.items()}
    baselines = load_baselines(project, current_texts)
    accepted_texts = resolve_accepted_texts(project, current_texts, baselines)
    update.discarded_approvals.extend(
        entry
        for path, text in accepted_texts.items()
        for entry in discards.find_discarded_approvals(project, path, baselines[path], text)
        if not (isinstance(effect, Undo) and entry.write_id == effect.write_id)
    )
    # Another document is recorded too, because an import or a setting can bring it under review.
    documents = [name for name in files if name.lower().endswith(MARKDOWN_EXTENSIONS)]
    for git_path in dict.fromkeys([*git_paths.values(), *documents]):
        before, after = decode_content(files[git_path].before), decode_content(files[git_path].after)
        paths = [path for path in git_paths if git_paths[path] == git_path]
        accepted = accepted_texts[paths[0]] if paths else before
        if isinstance(effect, Undo | Redo):
            text = _replay_record(project, git_path, effect, accepted, before, after)
        else:
            transfer = transfer_user_edit if isinstance(effect, Authored) else transfer_edit
            text = transfer(accepted, before, after)
            update.records[git_path] = build_record(accepted, text, before, after)
        update.texts.update(dict.fromkeys(paths, text))
    if update.records:
        primary_path = ledger.resolve_git_path(
            project, ledger.find_primary_file([files[name] for name in update.records]).path
        )
        update.records[primary_path] = update.records[primary_path]._replace(is_primary=True)
        if isinstance(effect, Authored) and primary_path not in git_paths.values():
            update.watched_digests.update(
                watched_documents.compute_committed_digests(project, [primary_path])
            )


def _map_reviewed_paths(project: Project, files: dict[str, FileChange]) -> dict[str, str]:
    """Return the git path of each reviewed path that `files`, keyed by git path, write or create."""
    git_paths = {
        path: git_path
        for path in list_reviewed_paths(project)
        if (git_path := ledger.resolve_git_path(project, path)) in files
    }
    return git_paths | {
        file.path: git_path
        for git_path, file in files.items()
        if file.before is None and is_reviewed(project, file.path)
    }


def _replay_record(
    project: Project,
    git_path: str,
    effect: Undo | Redo,
    accepted: FileText,
    before: FileText,
    after: FileText,
) -> FileText:
    """Reverse or repeat what the write of `effect` did to the accepted text, and nothing else."""
    for entry in ledger.list_entries(project, git_path):
        if entry.write_id == effect.write_id:
            if versions := entry.record.versions:
                before, after = reversed(versions) if isinstance(effect, Undo) else versions
            return transfer_user_edit(accepted, before, after)
    return accepted
