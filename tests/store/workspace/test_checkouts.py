"""Checkouts that lack content or history: nothing unknown is overwritten or reported as correct."""

from pathlib import Path
from typing import NamedTuple

import pytest

from docurator.store.checks import check_project
from docurator.store.core.changes import FileChange
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import build_skill_report
from docurator.store.review import external_edits
from docurator.store.review.effects import Authored
from docurator.store.review.transaction import commit_plan
from docurator.store.workspace import git
from docurator.store.workspace.files import Absent, Present, Unavailable
from docurator.store.workspace.location import locate_project
from tests.support import GLOSSARY, SHOP, Repo

GLOSSARY_PATH = "docs/glossary.md"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'5e' * 32}\nsize 4096\n"
SKILL = """---
name: ship
description: Ships a release.
metadata:
  last_verified: "2026-03-02"
---
Run `python scripts/ship.py --force`.
"""
SCRIPT = 'import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("--force")\n'
CHECKOUT_KINDS = (
    *("complete", "sparse", "skip-worktree", "partial", "shallow"),
    *("lfs", "no-symlinks", "other-owner", "read-only"),
)
REASON_BY_KIND = {"sparse": "sparse", "skip-worktree": "sparse", "lfs": "lfs", "no-symlinks": "symlink"}


class Checkout(NamedTuple):
    kind: str
    repo: Repo


@pytest.fixture(params=CHECKOUT_KINDS)
def checkout(request, repo, tmp_path, monkeypatch):
    """A clone of a project with a glossary and a skill that uses a removed flag."""
    kind = request.param
    files = {**SHOP, ".claude/skills/ship/SKILL.md": SKILL, "scripts/ship.py": SCRIPT}
    repo.write_files(files | ({GLOSSARY_PATH: LFS_POINTER} if kind == "lfs" else {}))
    if kind == "no-symlinks":
        (repo.root / GLOSSARY_PATH).rename(repo.root / "words.txt")
        (repo.root / GLOSSARY_PATH).symlink_to("../words.txt")
    repo.commit_files(day="2026-03-01")
    repo.commit_files({"scripts/ship.py": SCRIPT.replace("force", "dry-run")}, day="2026-03-05")
    repo.run_git("config", "uploadpack.allowFilter", "true")
    options = {
        "partial": ["--filter=blob:none"],
        "shallow": ["--depth=1"],
        "no-symlinks": ["-ccore.symlinks=false"],
    }
    repo.run_git("clone", "-q", *options.get(kind, []), repo.root.as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    match kind:
        case "sparse":
            external_edits.scan_worktrees(clone.open_project())
            clone.run_git("sparse-checkout", "set", ".claude", "scripts")
        case "skip-worktree":
            external_edits.scan_worktrees(clone.open_project())
            clone.run_git("update-index", "--skip-worktree", GLOSSARY_PATH)
            (clone.root / GLOSSARY_PATH).unlink()
        case "other-owner":
            monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        case "read-only":
            paths = [clone.root, *clone.root.rglob("*")]
            for path in paths:
                path.chmod(path.stat().st_mode & ~0o222)
            request.addfinalizer(lambda: [path.chmod(0o755) for path in paths if path.exists()])
    return Checkout(kind, clone)


def test_the_glossary_is_present_or_unavailable_but_never_absent(checkout):
    project = checkout.repo.open_project()
    file = project.read_file(GLOSSARY_PATH)
    if checkout.kind in REASON_BY_KIND:
        assert isinstance(file, Unavailable) and file.reason == REASON_BY_KIND[checkout.kind]
    else:
        assert isinstance(file, Present) and file.data == GLOSSARY.encode()
    assert isinstance(project.read_file("docs/none.md"), Absent)


def test_adding_a_term_keeps_the_other_terms_or_changes_nothing(checkout):
    files = checkout.repo.read_all_files()
    if checkout.kind in (*REASON_BY_KIND, "read-only", "other-owner"):
        with pytest.raises(DocuratorError) as error:
            checkout.repo.accept_change("term", name="Gift", definition="A free item.")
        assert checkout.kind not in REASON_BY_KIND or error.value.code == "NOT_CHECKED_OUT"
        assert checkout.repo.read_all_files() == files
    else:
        checkout.repo.accept_change("term", name="Gift", definition="A free item.")
        names = {term.name for term in checkout.repo.open_project().list_terms()}
        assert names == {"Cart", "Checkout", "Deploy", "Gift"}


def test_check_reports_the_broken_skill_or_why_it_cannot(checkout):
    project = checkout.repo.open_project()
    if checkout.kind == "other-owner":
        with pytest.raises(git.GitError, match=r"safe\.directory"):
            check_project(project)
        return
    report = check_project(project)
    is_reported = any(finding.rule == "broken-instruction" for finding in report.findings)
    is_skipped = any("broken-instruction" in skip.rules for skip in report.skipped)
    assert is_reported or (is_skipped and checkout.kind in ("partial", "shallow"))
    assert report.is_incomplete == (checkout.kind == "partial" and is_skipped)


def test_a_skill_is_not_fresh_where_git_cannot_show_its_history(checkout):
    checkout.repo.write_files(
        {"docurator.toml": "stale_after_days = 36500\n"} if checkout.kind != "read-only" else {}
    )
    (freshness,) = build_skill_report(checkout.repo.open_project()).values()
    if checkout.kind == "shallow":
        assert "unknown" in {advisory.code for advisory in freshness.advisories} or freshness.evidence
    else:
        assert freshness.state != "fresh" and freshness.reasons


def test_reading_queues_nothing_and_changes_nothing(checkout):
    files = checkout.repo.read_all_files()
    assert [item for item in checkout.repo.list_entries("queue") if item["kind"] != "repair"] == []
    assert "phone" in checkout.repo.run_json("brief")["result"]["text"] or checkout.kind == "sparse"
    assert checkout.repo.read_all_files() == files


@pytest.mark.parametrize("checkout", ["sparse", "lfs", "no-symlinks"], indirect=True)
def test_init_does_not_write_an_unavailable_file(checkout):
    checkout.repo.run_json("init", "--host", "codex")
    checkout.repo.run_git("sparse-checkout", "disable")
    assert checkout.repo.run_git("diff", "--name-only", "--", GLOSSARY_PATH, "words.txt") == ""


def test_init_skips_an_instruction_file_that_is_a_symlink_placeholder(repo, tmp_path):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit_files(SHOP)
    repo.run_git("clone", "-q", "-ccore.symlinks=false", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert clone.run_json("init", "--host", "claude")["ok"]
    assert clone.read_file("CLAUDE.md") == "AGENTS.md"
    assert "docurator" in clone.read_file("AGENTS.md")
    assert clone.run_json("check")["ok"]
    assert clone.run_json("init", "--remove")["ok"]


def test_a_partial_clone_passes_check_if_no_rule_needs_old_content(shop, tmp_path):
    shop.commit_files({"AGENTS.md": SHOP["AGENTS.md"] + "- Round prices down.\n"})
    shop.run_git("config", "uploadpack.allowFilter", "true")
    shop.run_git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), str(tmp_path / "clone"))
    assert Repo(tmp_path / "clone").run_json("check")["ok"]


@pytest.mark.parametrize("create_marker", [Path.mkdir, Path.touch])
def test_an_empty_git_entry_does_not_mark_a_root(shop, create_marker):
    create_marker(shop.root / "docs/.git")
    assert locate_project(str(shop.root / "docs")) == locate_project(str(shop.root))


@pytest.mark.parametrize("checkout", REASON_BY_KIND, indirect=True)
def test_a_plan_that_did_not_read_an_unavailable_file_is_refused(checkout):
    files = checkout.repo.read_all_files()
    plan = [FileChange(GLOSSARY_PATH, files.get(GLOSSARY_PATH), b"# Glossary\n")]
    with pytest.raises(DocuratorError) as error:
        commit_plan(checkout.repo.open_project(), "Replace the glossary", lambda: plan, Authored())
    assert (error.value.code, checkout.repo.read_all_files()) == ("NOT_CHECKED_OUT", files)


def test_a_proposal_stays_queued_while_its_file_is_excluded(shop):
    proposal = shop.propose_change("term", name="Gift", definition="A free item.")
    shop.run_git("sparse-checkout", "set", "src")
    assert [item["id"] for item in shop.list_entries("queue")] == [proposal.id]
    assert not shop.run_json("approve", proposal.id, interactive=True)["ok"]
    shop.run_git("sparse-checkout", "disable")
    assert shop.run_json("approve", proposal.id, interactive=True)["ok"]
    assert len(shop.list_entries("terms")) == 4


@pytest.mark.parametrize("checkout", REASON_BY_KIND, indirect=True)
def test_an_unavailable_glossary_is_reported_to_agents(checkout):
    assert any(GLOSSARY_PATH in warning for warning in checkout.repo.run_json("list", "terms")["warnings"])
    assert GLOSSARY_PATH in checkout.repo.run_json("brief")["result"]["text"]
