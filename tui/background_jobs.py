"""The jobs for `run_in_subprocess`. Only the subprocess imports their implementations."""

from docurator.store.project import Project
lazy from docurator.store.pull_requests import comparison
lazy from docurator.store.pull_requests.model import BranchDiff
lazy from docurator.store.review import external_edits


def compare_branch(project: Project, base: str, head: str) -> BranchDiff:
    return comparison.compare_branch(project, base, head)


def scan_external_edits(project: Project) -> None:
    external_edits.scan_worktrees(project)
