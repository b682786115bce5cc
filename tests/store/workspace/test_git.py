import ast
from pathlib import Path

import pytest

from docurator.store.workspace.git import GitError, find_ignored_paths, resolve_commit, run_git
from docurator.store.workspace.git_objects import MissingObjectError, read_available_blobs, read_blobs
from docurator.store.workspace.location import locate_project
from tests.support import Repo

SOURCE_ROOT = Path(__file__).parents[3]


def locate_repo(repo):
    return locate_project(str(repo.root))


def test_reading_many_blobs_of_one_commit_returns_each_in_order(repo):
    files = {f"docs/记 {n}.md": f"{n}\n".encode() for n in range(250)}
    repo.commit_files({"shop/docurator.toml": "", **{f"shop/{path}": data for path, data in files.items()}})
    location = locate_repo(Repo(repo.root / "shop"))
    assert read_blobs(location, [f"HEAD:./{path}" for path in (*files, "gone.md")]) == [*files.values(), None]


def test_a_name_that_is_not_a_file_reads_as_none(repo):
    assert read_blobs(locate_repo(repo), ["HEAD:./a.md"]) == [None]
    commit = repo.commit_files({"docs/a\nb.md": "newline", "docs/a b.md": "space"})
    repo.run_git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    repo.run_git("commit", "-qm", "Add a submodule")
    paths = ("docs", "docs/none 1", "none/a.md", "lib", "lib/a.md", "../a.md", "docs/a b.md/c")
    names = [*(f"HEAD:./{path}" for path in paths), "0" * 40, commit]
    assert read_blobs(locate_repo(repo), [*names, "HEAD:./docs/a\nb.md"]) == [
        *[None] * len(names),
        b"newline",
    ]


@pytest.mark.parametrize("object_filter", ["blob:none", "tree:0"])
def test_a_missing_object_differs_from_a_missing_path(repo, tmp_path, object_filter):
    repo.run_git("config", "uploadpack.allowFilter", "true")
    old_commit = repo.commit_files({"docs/a.md": "old"})
    repo.commit_files({"docs/a.md": "new"})
    repo.run_git("clone", "-q", f"--filter={object_filter}", repo.root.as_uri(), str(tmp_path / "clone"))
    location = locate_repo(Repo(tmp_path / "clone"))
    with pytest.raises(MissingObjectError):
        read_blobs(location, [f"{old_commit}:./docs/a.md"])
    names = [f"{old_commit}:./docs/a.md", "HEAD:./docs/a.md", "HEAD:./docs/b.md"]
    assert read_available_blobs(location, names) == {names[1]: b"new", names[2]: None}


@pytest.mark.parametrize(
    "query",
    [
        resolve_commit,
        lambda location: run_git(location, "ls-files"),
        lambda location: read_available_blobs(location, ["HEAD:./AGENTS.md"]),
        lambda location: find_ignored_paths(location, ["a"]),
    ],
)
def test_a_git_failure_raises_with_stderr(shop, query):
    shop.write_files({".git/config": "[broken"})
    with pytest.raises(GitError, match=r"\.git/config"):
        query(locate_repo(shop))


def test_a_path_that_git_rejects_does_not_hide_later_ignored_paths(repo):
    (repo.root / "link").symlink_to("docs")
    repo.commit_files({".gitignore": "build/\n*.log\n!keep.log\n", "docs/a.md": ""})
    paths = ["a.log", "link/a", "../outside", "build", "keep.log", "docs"]
    assert find_ignored_paths(locate_repo(repo), paths) == {"a.log", "build"}


def test_only_one_module_starts_git():
    def starts_git(path):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        can_start_processes = any(isinstance(node, ast.Name) and node.id == "subprocess" for node in nodes)
        return can_start_processes and any(
            isinstance(node, ast.Constant) and str(node.value).partition(" ")[0] == "git" for node in nodes
        )

    paths = [path for package in ("store", "cli", "tui") for path in (SOURCE_ROOT / package).rglob("*.py")]
    assert list(filter(starts_git, paths)) == [SOURCE_ROOT / "store/workspace/git.py"]
