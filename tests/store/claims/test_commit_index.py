from hypothesis import given
from hypothesis import strategies as st

from docurator.store.claims.commit_index import CommitIndex, load_commit_index


@given(st.lists(st.sets(st.integers(0, 30), max_size=2), min_size=1, max_size=30))
def test_reachable_commits_equal_the_ancestor_set(choices):
    parents = [
        sorted({choice % index for choice in candidates}) if index else []
        for index, candidates in enumerate(choices)
    ]
    history = CommitIndex(
        [(str(index), parent_indexes, "", "", "") for index, parent_indexes in enumerate(parents)], {}, False
    )
    ancestors = []
    for index, parent_indexes in enumerate(parents):
        ancestors.append({index}.union(*(ancestors[parent] for parent in parent_indexes)))
        assert set(filter(history.find_ancestors(index).has_commit, range(len(parents)))) == ancestors[index]


def test_history_read_in_parallel_chunks_is_complete(repo, monkeypatch):
    for commit_index in range(7):
        repo.commit_files(
            {f"a{commit_index % 3}.py": str(commit_index), f"b{commit_index}.py": "x" * commit_index}
        )
    repo.run_git("mv", "b6.py", "c.py")
    repo.commit_files()
    monkeypatch.setattr("docurator.store.claims.commit_index._MIN_COMMITS_PER_PROCESS", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    history = load_commit_index(repo.open_project())
    assert [file_change[:2] for file_change in history.list_changes("a0.py")] == [
        (0, "A"),
        (3, "M"),
        (6, "M"),
    ]
    blob_id = repo.run_git("rev-parse", "HEAD:c.py").strip()
    assert history.list_changes("b6.py") == [(6, "A", "", blob_id), (7, "D", "c.py", "")]
    assert [history.get_blob_id("c.py", position) for position in (6, 7, 8)] == ["", blob_id, ""]
