"""The directory listing: ignore rules, incremental updates, and hooks that do not walk the tree."""

import os
import random
import shutil

import pytest

from docurator.store.core import limits
from docurator.store.storage import cache
from docurator.store.workspace import listing

RULES = "# Rules\n\nBe brief.\n"


@pytest.fixture
def scanned_paths(monkeypatch):
    """Record the directories that are scanned, and treat new files as stable so that the cache is used."""
    paths, scan_directory = [], listing._scan_directory
    monkeypatch.setattr(
        listing, "_scan_directory", lambda root, path: paths.append(path) or scan_directory(root, path)
    )
    monkeypatch.setattr(cache, "_TICK_NS", 0)
    return paths


def list_rules_as_hook(repo):
    project = repo.open_project()
    project.layout_loader.may_walk = False
    return project.list_paths("rules")


def test_ignored_directories_are_skipped_unless_tracked_or_standard(repo):
    repo.write_files({".gitignore": "out/\nkept/\n.claude/\n*.local.md\n"})
    paths = ["api/.claude/rules/a.md", "api/CLAUDE.local.md", "kept/AGENTS.md"]
    repo.write_files(dict.fromkeys([*paths, "out/AGENTS.md", "api/node_modules/x/AGENTS.md"], RULES))
    repo.write_files(
        {"clone/AGENTS.md": RULES, "clone/.git/HEAD": "", ".claude/worktrees/a/AGENTS.md": RULES}
    )
    repo.run_git("add", "-f", "kept")
    assert repo.open_project().list_paths("rules") == paths
    assert repo.open_project().files.paths == [".gitignore", "kept/AGENTS.md"]
    repo.write_files({".gitignore": "api/\n"})
    assert repo.open_project().list_paths("rules") == ["kept/AGENTS.md", "out/AGENTS.md"]


def test_only_changed_directories_are_scanned_again(repo, scanned_paths):
    repo.commit_files({f"src/{name}/main.py": "" for name in "abc"})
    repo.open_project().list_paths()
    scanned_paths.clear()
    repo.write_files({"src/b/AGENTS.md": RULES})
    assert repo.open_project().list_paths("rules") == ["src/b/AGENTS.md"]
    assert set(scanned_paths) == {"src/b"}


def test_hook_finds_tracked_memory_without_walking_the_tree(repo, scanned_paths):
    repo.commit_files({"src/a/main.py": "", "src/b/main.py": "", "api/v1/AGENTS.md": RULES})
    assert list_rules_as_hook(repo) == ["api/v1/AGENTS.md"]
    repo.write_files({"api/CLAUDE.md": RULES, ".cursor/rules/a.mdc": RULES})
    assert list_rules_as_hook(repo) == [".cursor/rules/a.mdc", "api/CLAUDE.md", "api/v1/AGENTS.md"]
    assert not any(path.startswith("src") for path in scanned_paths)
    repo.commit_files({"src/a/AGENTS.md": RULES})
    assert "src/a/AGENTS.md" in list_rules_as_hook(repo)
    repo.write_files({"src/b/AGENTS.md": RULES})
    assert "src/b/AGENTS.md" in repo.open_project().list_paths("rules")
    assert "src/b/AGENTS.md" in list_rules_as_hook(repo)


def test_incremental_listing_matches_the_disk(repo, scanned_paths):
    generator = random.Random(1)
    for _ in range(40):
        directory = "/".join(generator.choices("ab", k=generator.randint(1, 3)))
        if generator.random() < 0.3:
            shutil.rmtree(repo.root / directory, ignore_errors=True)
        else:
            repo.write_files({f"{directory}/{generator.choice(['AGENTS.md', 'main.py'])}": RULES})
        if generator.random() < 0.5:
            list_rules_as_hook(repo)
        expected = sorted(path.relative_to(repo.root).as_posix() for path in repo.root.rglob("AGENTS.md"))
        assert repo.open_project().list_paths("rules") == expected


def test_directory_that_stops_being_a_repository_is_listed(repo, scanned_paths):
    repo.write_files({"clone/AGENTS.md": RULES, "clone/.git/HEAD": ""})
    assert repo.open_project().list_paths("rules") == []
    shutil.rmtree(repo.root / "clone/.git")
    assert repo.open_project().list_paths("rules") == ["clone/AGENTS.md"]


def test_unreadable_directory_is_reported(repo, monkeypatch):
    repo.write_files({"AGENTS.md": RULES, "docs/adr/0001-a.md": "# 1. A\n"})
    scandir = os.scandir

    def deny_records(path):
        if str(path).endswith("docs/adr"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", deny_records)
        project = repo.open_project()
        assert [(item.path, item.code) for item in project.list_diagnostics()] == [("docs/adr", "UNLISTED")]
        assert project.list_paths("rules") == ["AGENTS.md"]
    assert len(repo.open_project().list_decisions()) == 1


def test_directory_limit_is_reported_and_spares_standard_directories(repo, monkeypatch):
    monkeypatch.setattr(limits, "DIRECTORY_COUNT", 4)
    repo.commit_files({f"src/{name}/main.py": "" for name in "abcdef"} | {".claude/rules/a/b.md": RULES})
    project = repo.open_project()
    assert [diagnostic.code for diagnostic in project.list_diagnostics()] == ["UNLISTED"]
    assert project.list_paths("rules") == [".claude/rules/a/b.md"]


def test_symlinked_memory_is_listed_once(repo):
    repo.write_files({".gitignore": "private/\n", "AGENTS.md": RULES, "private/ai/tone.md": RULES})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/rules").symlink_to("../private/ai")
    (repo.root / "loop").symlink_to(".")
    project = repo.open_project()
    assert project.list_paths("rules") == [".claude/rules/tone.md", "AGENTS.md"]
    assert project.list_paths("alias") == ["CLAUDE.md"]
