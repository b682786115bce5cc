"""A commit that is read from git objects must give the same results as its checkout."""

import os

import pytest

from docurator.store.checks import check_project
from docurator.store.commit_project import open_commit
from docurator.store.core.errors import DocuratorError
from docurator.store.loading.context import list_root_contexts
from docurator.store.loading.tree import WorkTree
from docurator.store.retrieval.search_documents import SOURCES
from docurator.store.review.startup import open_project
from tests.support import SHOP

SKILL = "---\nname: ship\ndescription: Ship a release\n---\n\nRun `sh scripts/ship.sh`.\n"
FILES = SHOP | {
    "AGENTS.md": "# Rules\n\n@docs/style.md\n\nSee [the guide](docs/gone.md) and [a build](out/index.md).\n",
    "docs/style.md": "# Style\r\n\r\n## Names\r\n\r\nRun `sh scripts/lint.sh`.\r\n",
    "docs/词汇.md": "# 词汇\n",
    "api/AGENTS.md": "# API\n\n[Back](../AGENTS.md#missing)\n",
    ".agents/skills/ship/SKILL.md": SKILL,
    ".claude/worktrees/old/AGENTS.md": "# Copy\n",
    "node_modules/tool/AGENTS.md": "# Vendored\n",
    ".intent/intents/intent-001.json": '{"id": "intent-001", "object": "intent", "what": "Ship"}',
    ".gitignore": "out/\n",
    "scripts/ship.sh": "echo ship\n",
    "scripts/lint.sh": "echo lint\n",
    "docurator.toml": "brief_bytes = 5000\n",
}
SYMLINKS = {
    "CLAUDE.md": "AGENTS.md",
    ".claude/skills": "../.agents/skills",
    "GEMINI.md": "/etc/hostname",
    "docs/loop.md": "loop.md",
    "api/CLAUDE.md": "missing.md",
}


def describe_project(project):
    return {
        "entries": {kind: source.list_documents(project) for kind, source in SOURCES.items()},
        "diagnostics": project.list_diagnostics(),
        "contexts": list_root_contexts(WorkTree(project)),
        "findings": check_project(project).findings,
        "settings": project.settings,
    }


@pytest.mark.parametrize("prefix", ["", "apps/shop/"])
def test_commit_reads_like_its_checkout(repo, prefix):
    repo.write_files({prefix + path: text for path, text in FILES.items()})
    for path, target in SYMLINKS.items():
        os.symlink(target, repo.root / prefix / path)
    repo.commit_files()
    repo.run_git("mv", f"{prefix}scripts/lint.sh", f"{prefix}scripts/style.sh")
    commit_id = repo.commit_files()
    expected = describe_project(open_project(str(repo.root / prefix), repo.open_project().actor))
    assert {"dead-link", "dead-anchor", "broken-instruction"} <= {f.rule for f in expected["findings"]}
    assert all(expected["entries"][kind] for kind in ("term", "decision", "skill", "rule", "intent"))

    repo.run_git("rm", "-rq", ".")
    repo.commit_files({f"{prefix}docurator.toml": "", f"{prefix}AGENTS.md": "# Other\n"})
    project = open_project(str(repo.root / prefix), repo.open_project().actor)
    before = describe_project(project)
    with open_commit(project, commit_id) as commit:
        assert describe_project(commit) == expected
    assert describe_project(open_project(project.root, project.actor)) == before


def test_symlink_that_leaves_the_project_is_not_read(repo):
    repo.write_files({"app/docurator.toml": "", "secret.md": "# Secret\n"})
    os.symlink("../secret.md", repo.root / "app/AGENTS.md")
    commit_id = repo.commit_files()
    with open_commit(open_project(str(repo.root / "app"), repo.open_project().actor), commit_id) as commit:
        assert commit.list_paths("outside") == ["AGENTS.md"]
        with pytest.raises(DocuratorError) as raised:
            commit.read_bytes("AGENTS.md")
    assert raised.value.code == "OUTSIDE_PROJECT"


def test_ignore_rules_come_from_the_commit(repo):
    commit_id = repo.commit_files(
        {".gitignore": "*.log\n!keep.log\nbuild/\n!\n", "api/.gitignore": "/local\n"}
    )
    repo.write_files({".gitignore": "*.txt\n"})
    paths = ["a.log", "keep.log", "build", "api/build/x", "api/local", "local", "a.txt", "../a.log"]
    with open_commit(repo.open_project(), commit_id) as commit:
        assert commit.files.find_ignored_paths(paths) == {"a.log", "build", "api/build/x", "api/local"}
