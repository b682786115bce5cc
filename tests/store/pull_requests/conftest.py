import pytest

from docurator.store.pull_requests.comparison import compare_branch


@pytest.fixture
def compare_edit(repo):
    """Return a function that commits `base` to main and `edit` to a branch, and compares them from main.

    A value of None in `edit` deletes the file.
    """

    def compare_edit(base, edit):
        repo.commit_files(base)
        repo.run_git("switch", "-qC", "topic")
        for path in [path for path, content in edit.items() if content is None]:
            repo.run_git("rm", "-q", path)
        repo.commit_files({path: content for path, content in edit.items() if content is not None})
        repo.run_git("switch", "-q", "main")
        return compare_branch(repo.open_project(), "main", "topic")

    return compare_edit
