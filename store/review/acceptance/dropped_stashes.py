"""Find approvals whose only copy was in a stash that has been dropped since the last scan."""

from collections.abc import Iterator

from docurator.store.project import Project
from docurator.store.review.acceptance import ledger
from docurator.store.review.acceptance.discards import find_discarded_approvals
from docurator.store.review.acceptance.working_files import read_texts
from docurator.store.review.comparison import FileText, decode_content
from docurator.store.review.worktrees import list_readable_worktrees
from docurator.store.storage import fact_table
from docurator.store.storage.fact_table import SCAN_TOPIC
from docurator.store.workspace.git import run_git
from docurator.store.workspace.git_objects import read_available_blobs


def find_dropped_approvals(project: Project, stashes: list[str]) -> list[ledger.LedgerEntry]:
    """Return the approvals that were lost with the stashes that the last scan saw and `stashes` lacks."""
    facts = fact_table.get_facts(project.database, project.location.scope, SCAN_TOPIC)
    dropped_stashes = [stash for stash in facts.get("stashes", []) if stash not in stashes]
    return [
        entry
        for stash in dropped_stashes
        for git_path, text in _iter_stashed_texts(project, stash)
        for entry in _find_lost_approvals(project, git_path, text)
    ]


def _iter_stashed_texts(project: Project, stash: str) -> Iterator[tuple[str, FileText]]:
    """Yield the git path and text of each file in `stash` that has accepted edits, unless git pruned it."""
    location, request = project.location, f"{stash}\n" if stash.isalnum() else ""
    commits = run_git(
        location, "rev-list", "--ignore-missing", "--no-walk", "--parents", "--stdin", stdin=request
    ).split()
    for commit in commits[:1] + commits[3:]:  # the third parent has the untracked files
        options = ("-r", "-z", "--root", "--relative", "--no-commit-id", "--diff-merges=first-parent")
        paths = run_git(location, "diff-tree", "--name-only", *options, commit).split("\0")[:-1]
        names = {f"{commit}:./{path}": path for path in paths if ledger.list_entries(project, path)}
        for name, data in read_available_blobs(location, [*names]).items():
            yield names[name], decode_content(data)


def _find_lost_approvals(project: Project, git_path: str, stashed_text: FileText) -> list[ledger.LedgerEntry]:
    """Return the approvals in `stashed_text` that no worktree has and no later accepted edit replaced."""
    entries = [entry for entry in ledger.list_entries(project, git_path) if not entry.undone]
    lost_ids = {entry.write_id for entry in entries}
    for worktree in list_readable_worktrees(project):
        text = read_texts(worktree, [git_path]).get(git_path, stashed_text)
        lost_ids &= {
            entry.write_id for entry in find_discarded_approvals(project, git_path, stashed_text, text)
        }
    lost_entries = []
    replaced_lines: set[int] = set()
    for entry in reversed(entries):
        edits = entry.record.edits
        if entry.write_id in lost_ids and all(replaced_lines.isdisjoint(edit.added) for edit in edits):
            lost_entries.append(entry)
        else:
            replaced_lines.update(line for edit in edits for line in edit.removed)
    return lost_entries
