"""Watch an uncommitted approval in a document that has no baseline, because its direct edits are free.

Any edit of such a document is allowed, so the approval counts as discarded only if the document returns to
the committed text that the approval was made on.
"""

from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review.acceptance import ledger, provenance
from docurator.store.review.acceptance.discards import find_discarded_approvals
from docurator.store.review.acceptance.resolution import load_trusted_commits
from docurator.store.review.acceptance.working_files import read_committed_texts, read_texts
from docurator.store.review.comparison import FileText, decode_content, encode_content, is_equivalent
from docurator.store.storage import fact_table, journal_file_table
from docurator.store.storage.cache import compute_digest
from docurator.store.storage.database import Transaction
from docurator.store.storage.fact_table import WATCH_TOPIC


def _compute_text_digest(text: FileText) -> int:
    return compute_digest(encode_content(text) or b"")


def compute_committed_digests(project: Project, git_paths: list[str]) -> dict[str, int]:
    texts = read_committed_texts(project, git_paths) if git_paths and project.location.git_dir else {}
    return {path: _compute_text_digest(text) for path, text in texts.items()}


def start_watching(transaction: Transaction, write_id: str, committed_digests: dict[str, int]) -> None:
    for git_path, digest in committed_digests.items():
        fact_table.put_fact(
            transaction, transaction.location.scope, WATCH_TOPIC, git_path, [write_id, digest]
        )


def inspect_documents(project: Project) -> tuple[list[str], list[ledger.LedgerEntry]]:
    """Return the watched paths that are committed or restored now, and the approvals discarded in them."""
    watches = fact_table.get_facts(project.database, project.location.scope, WATCH_TOPIC)
    texts = read_texts(project, watches)
    clean_paths, discarded_approvals = [], []
    for path, committed_text in read_committed_texts(project, texts).items() if texts else ():
        if is_equivalent(path, committed_text, texts[path]):
            clean_paths.append(path)
            write_id, digest = watches[path]
            if digest == _compute_text_digest(committed_text) and not _has_successor(
                project, path, committed_text
            ):
                approved_text = _load_written_text(project, write_id, path)
                discarded_approvals += find_discarded_approvals(project, path, approved_text, committed_text)
    return clean_paths, discarded_approvals


def _has_successor(project: Project, git_path: str, text: FileText) -> bool:
    """Return whether a commit or stash edits the version `text`, and so can hold the approval reworded."""
    changes = provenance.list_all_changes(project.location, [git_path], load_trusted_commits(project))
    return any(decode_content(file.before) == text for file in changes)


def _load_written_text(project: Project, write_id: str, git_path: str) -> FileText:
    with suppress(DocuratorError):  # the step is damaged
        for file in journal_file_table.load_file_changes(project.database, write_id):
            if ledger.resolve_git_path(project, file.path) == git_path:
                return decode_content(file.after)
    return None
