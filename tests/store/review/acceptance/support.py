"""Queries that the acceptance tests share."""

from docurator.store.review import external_edits, queue
from docurator.store.review.external_edit_operation import extract_file_changes

GLOSSARY_PATH = "docs/glossary.md"


def list_queue(repo):
    project = repo.open_project()
    external_edits.scan_worktrees(project)
    return queue.list_pending_proposals(project)


def list_titles(repo):
    return [item.change.title for item in list_queue(repo)]


def read_accepted_text(repo, path=GLOSSARY_PATH):
    """Return the text that reverting the only queue item would write to `path`."""
    (item,) = list_queue(repo)
    return next(file.before.decode() for file in extract_file_changes(item.change) if file.path == path)
