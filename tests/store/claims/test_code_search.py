import random
from contextlib import closing

import pytest

from docurator.store.claims.code_search import build_name_query, find_present
from docurator.store.claims.commit_index import load_commit_index
from docurator.store.claims.repository import Repository

NAMES = [f"name_{index}" for index in range(12)]
PATHS = ["a.py", "a.txt", "lib/b.py", "lib/c.go", "tests/d.py", "tests/e.py", "z.py"]


def search_names(repo, *name_groups):
    """Return the matching path by name, and the paths that the searches read."""
    project, found = repo.open_project(), {}
    with closing(Repository(project, load_commit_index(project))) as repository:
        for names in name_groups:
            present = find_present(repository, set(map(build_name_query, names)))
            found |= {query.literals[0]: path for query, path in present.items()}
        return found, set(repository.words_by_path)


def find_first_path(repo, name):
    for path in sorted(PATHS, key=lambda path: (path.startswith("tests/"), path)):
        lines = (repo.root / path).read_text().splitlines() if (repo.root / path).exists() else []
        if name in lines or (f"x # {name}" in lines and not path.endswith(".py")):
            return path
    return None


@pytest.mark.parametrize("seed", range(4))
def test_incremental_search_equals_a_search_of_every_file(repo, seed):
    generator = random.Random(seed)
    repo.commit_files({"README.md": "# Shop\n"})
    for _ in range(25):
        for path in generator.sample(PATHS, 2):
            action, source = generator.random(), repo.root / generator.choice(PATHS)
            (repo.root / path).parent.mkdir(exist_ok=True)
            if action < 0.15:
                (repo.root / path).unlink(missing_ok=True)
            elif action < 0.35 and source.exists():
                source.replace(repo.root / path)
            else:
                lines = (generator.choice(("", "x # ")) + name for name in generator.sample(NAMES, 4))
                repo.write_files({path: "\n".join(lines) + "\n"})
        if generator.random() < 0.7:
            repo.run_git("add", "-A")
            repo.run_git("commit", "-q", "--allow-empty", "-m", "Edit")
        groups = [generator.sample(NAMES, 4) for _ in range(2)]
        expected = {name: path for group in groups for name in group if (path := find_first_path(repo, name))}
        assert search_names(repo, *groups)[0] == expected


def test_searches_after_a_commit_read_only_the_changed_file(repo):
    repo.commit_files({"a.py": "name_0\n", "b.py": "name_1\n", "c.py": "pass\n"})
    groups = [["name_0"], ["name_1", "name_2"], ["name_3"]]
    assert search_names(repo, *groups)[1] == {"a.py", "b.py", "c.py"}
    repo.commit_files({"c.py": "name_3\n"})
    assert search_names(repo, *groups) == ({"name_0": "a.py", "name_1": "b.py", "name_3": "c.py"}, {"c.py"})
