"""Record the baseline that does not exist yet: at the first run, or after the state file was damaged."""

from docurator.store.project import Project
from docurator.store.review.acceptance import ledger, provenance
from docurator.store.review.acceptance.file_metadata import update_metadata
from docurator.store.review.acceptance.resolution import Texts
from docurator.store.review.acceptance.upgrade import BASELINE_VERSION, upgrade_baseline
from docurator.store.review.acceptance.working_files import (
    list_uncommitted_records,
    read_committed_texts,
    read_texts,
)
from docurator.store.review.comparison import encode_content
from docurator.store.review.reviewed_paths import list_reviewed_paths
from docurator.store.review.worktrees import list_readable_worktrees
from docurator.store.storage import baseline_table, fact_table
from docurator.store.storage.fact_table import SCAN_TOPIC


def ensure_baseline(project: Project) -> bool:
    """Record or upgrade the baseline of every worktree. Return False if a hook postpones the upgrade."""
    facts = fact_table.get_facts(project.database, project.location.prefix, SCAN_TOPIC)
    if "trusted" not in facts:
        _initialize_baseline(project)
    elif "version" not in facts:
        return upgrade_baseline(project)
    return True


def _initialize_baseline(project: Project) -> None:
    """Accept the git history and the current files.

    A state file that replaces a damaged one is not a first run: the files can have unreviewed text, so
    only the last commit is accepted.
    """
    replaces_damaged_state = project.database.has_lost_data()
    baselines: dict[Project, Texts] = {}
    records: ledger.Records = {}
    for worktree in list_readable_worktrees(project):
        paths = list_reviewed_paths(worktree)
        if replaces_damaged_state:
            baselines[worktree] = read_committed_texts(worktree, paths)
        else:
            baselines[worktree] = read_texts(worktree, paths)
            records |= list_uncommitted_records(worktree, baselines[worktree], "first run")
    tips = provenance.list_all_tips(project.location, include_stashes=not replaces_damaged_state)
    prefix = project.location.prefix
    with project.database.begin_transaction() as transaction:
        if fact_table.has_fact(transaction, prefix, SCAN_TOPIC, "trusted"):
            return  # another process was faster
        fact_table.put_fact(transaction, prefix, SCAN_TOPIC, "trusted", tips)
        fact_table.put_fact(transaction, prefix, SCAN_TOPIC, "version", BASELINE_VERSION)
        for worktree, texts in baselines.items():
            scope = worktree.location.scope
            contents = {path: encode_content(text) for path, text in texts.items()}
            baseline_table.store_baseline(transaction, scope, contents)
            fact_table.put_fact(transaction, scope, SCAN_TOPIC, "seen", None)
            fact_table.put_fact(
                transaction, scope, SCAN_TOPIC, "metadata", update_metadata(worktree, {}, texts)
            )
        for (git_path, name), record in records.items():
            ledger.store_record(transaction, git_path, name, record)
    for worktree in baselines if replaces_damaged_state else ():
        worktree.refresh()  # the accepted settings are now the committed ones
