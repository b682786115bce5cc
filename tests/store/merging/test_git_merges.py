"""The registered driver under real `git merge` and `git rebase`."""

import os
import random
import shutil
from pathlib import Path

import pytest

from docurator.store.agents.setup import run_setup
from docurator.store.history.log import add_log_line
from docurator.store.review.external_edits import scan_worktrees
from docurator.store.sources.glossary.page import list_outdated_pages
from tests.support import COMMAND, GLOSSARY

GLOSSARY_PATH = "docs/glossary.md"
NAMES = ("Aisle", "Bin", "Gift", "Invoice", "Parcel", "Seat", "Tax", "Voucher", "Zone", "预售单")
LOG = "# Decisions\n\n## D1: Use UTC\n\nStatus: accepted\n\nOne zone.\n"
SEED_COUNT = 60 if os.environ.get("STRESS") else 4


@pytest.fixture(autouse=True)
def command_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}")


def set_up_memory(repo, files):
    repo.commit_files(files)
    run_setup(repo.open_project(), ["codex"])
    repo.commit_files()


def list_conflicts(repo):
    return repo.run_git("diff", "--name-only", "--diff-filter=U").split()


def commit_on_two_branches(repo, edit_files):
    for branch in ("first", "second"):
        repo.run_git("checkout", "-q", "-b", branch, "main")
        edit_files(branch)
        repo.commit_files()


@pytest.mark.parametrize("command", ["merge", "rebase"])
@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_independent_approvals_merge_without_loss(repo, command, seed):
    generator = random.Random(f"{command} {seed}")
    newline = generator.choice(["\n", "\r\n"])
    files = {GLOSSARY_PATH: GLOSSARY} if seed % 2 else {}
    files |= {"docs/decisions.md": LOG} if seed % 4 > 1 else {}
    set_up_memory(repo, {path: text.replace("\n", newline) for path, text in files.items()})
    project = repo.open_project()
    definitions = {term.name: term.definition for term in project.list_terms()}
    titles, log_lines = {decision.title for decision in project.list_decisions()}, []
    unchanged_names = generator.sample([*NAMES, *definitions], 8)

    def make_random_changes(branch):
        for name in [unchanged_names.pop() for _ in range(4)]:
            if generator.random() < 0.6:
                definitions[name] = f"Defined on {branch}."
                repo.accept_change("term", name=name, definition=definitions[name])
            elif generator.random() < 0.5:
                titles.add(f"Keep {name} simple")
                repo.accept_change("decision", title=f"Keep {name} simple", why=f"Said on {branch}.")
            else:
                log_lines.append(f"Worked on {name}")
                add_log_line(repo.open_project(), log_lines[-1])
            if generator.random() < 0.3:
                repo.commit_files()

    commit_on_two_branches(repo, make_random_changes)
    repo.run_git(command, "first", env={"GIT_EDITOR": "true"})
    project = repo.open_project()
    assert sorted((term.name, term.definition) for term in project.list_terms()) == sorted(
        definitions.items()
    )
    assert sorted(decision.title for decision in project.list_decisions()) == sorted(titles)
    assert [repo.read_file("docs/STATE.md").count(line) for line in log_lines] == [1] * len(log_lines)
    assert (list_outdated_pages(project), project.list_diagnostics()) == ([], [])
    assert repo.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_two_definitions_are_the_only_conflict(repo, command):
    set_up_memory(repo, {GLOSSARY_PATH: GLOSSARY})

    def define_terms(branch):
        for name in ("Seat", branch.title()):
            repo.accept_change("term", name=name, definition=f"Defined on {branch}.")
        add_log_line(repo.open_project(), f"Worked on {branch}")

    commit_on_two_branches(repo, define_terms)
    repo.run_git(command, "first", check=False)
    assert list_conflicts(repo) == [GLOSSARY_PATH]
    conflict = repo.read_file(GLOSSARY_PATH).partition("<<<<<<<")[2].partition(">>>>>>>")[0]
    assert (conflict.count("Seat"), conflict.count("Defined on")) == (2, 2)


@pytest.mark.parametrize("failure", ["not installed", "crash", "not configured", "not UTF-8"])
@pytest.mark.parametrize("has_overlap", [True, False])
def test_fallback_is_the_text_merge(repo, tmp_path, failure, has_overlap):
    set_up_memory(repo, {GLOSSARY_PATH: GLOSSARY})
    base = GLOSSARY.encode() + b"\n\xff\n" * (failure == "not UTF-8")
    repo.commit_files({GLOSSARY_PATH: base})

    def edit_glossary(branch):
        word = b"picked" if has_overlap or branch == "first" else b"online"
        repo.write_files({GLOSSARY_PATH: base.replace(word, f"by {branch}".encode())})

    commit_on_two_branches(repo, edit_glossary)
    (tmp_path / "git").symlink_to(shutil.which("git"))
    if failure == "crash":
        (tmp_path / "docurator").write_text("#!/bin/sh\nkill -9 $$\n")
        (tmp_path / "docurator").chmod(0o755)
    elif failure == "not configured":
        repo.run_git("config", "--remove-section", "merge.docurator")
    repo.run_git("merge", "first", check=False, env={} if failure == "not UTF-8" else {"PATH": str(tmp_path)})
    merged = (repo.root / GLOSSARY_PATH).read_bytes()
    assert b"by first" in merged and b"by second" in merged
    assert (b"<<<<<<<" in merged, list_conflicts(repo)) == (has_overlap, [GLOSSARY_PATH] * has_overlap)


@pytest.mark.parametrize("command", ["merge", "rebase"])
@pytest.mark.parametrize("is_approved", [True, False])
def test_counts_add_up_and_only_unapproved_edits_need_review(repo, command, is_approved):
    header = "# Glossary\n\n| Term | Definition | Boundary | Trigger frequency |\n|---|---|---|---|\n"
    set_up_memory(repo, {GLOSSARY_PATH: header + "| Cart | Picked goods. | Unpaid. | 3 |\n"})
    scan_worktrees(repo.open_project())

    def edit_term(branch):
        fields = {"definition": "Chosen goods."} if branch == "first" else {"boundary": "Not a wish list."}
        repo.accept_change("term", name="Cart", **fields)
        repo.write_files({GLOSSARY_PATH: repo.read_file(GLOSSARY_PATH).replace("| 3 |", "| 5 |")})
        for proposal in repo.list_entries("queue") if is_approved or branch == "second" else ():
            repo.run_command("approve", proposal["id"], interactive=True)

    commit_on_two_branches(repo, edit_term)
    repo.run_git(command, "first", env={"GIT_EDITOR": "true"})
    assert repo.read_file(GLOSSARY_PATH) == header + "| Cart | Chosen goods. | Not a wish list. | 7 |\n"
    kinds = [item["kind"] for item in repo.list_entries("queue")]
    assert kinds == [] if is_approved else "outside" in kinds
