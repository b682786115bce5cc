import time

from docurator.store.repairs.ranking import get_file_rank


def test_cached_rank_follows_an_edited_import(repo):
    repo.commit_files({"CLAUDE.md": "# Rules\n\n@docs/a.md\n", "docs/a.md": "A\n", "docs/b.md": "B\n"})

    def list_ranks():
        time.sleep(0.06)  # a file that was modified in the current clock tick is not cached
        project = repo.open_project()
        return [get_file_rank(project, path)[0] for path in ("docs/a.md", "docs/b.md")]

    assert list_ranks() == list_ranks() == [0, 3]
    repo.write_files({"docs/a.md": "@b.md\n"})
    assert list_ranks() == [0, 0]
