"""What `compare_branch` reports about entries, findings, decisions and tokens."""

import os

import pytest

from docurator.store.checks import check_project
from docurator.store.core.errors import DocuratorError
from docurator.store.pull_requests.comparison import compare_branch
from docurator.store.pull_requests.revisions import find_default_branch, list_unmerged_branches
from tests.support import DECISION, GLOSSARY, RULES, SHOP, Repo

RECORD = "docs/adr/0001-sign-up-is-by-phone.md"
SKILL = "---\nname: ship\ndescription: Ship a release\n---\n\nTag it, then publish it.\n"


def list_changes(diff):
    return [(change.change, change.kind, change.title) for change in diff.changes]


def test_entries_are_added_changed_and_removed(compare_edit):
    glossary = GLOSSARY.replace("The paying part", "The last step").replace(
        "| **Deploy** | Putting a new version online |", "| **Refund** | Money returned to a customer |"
    )
    diff = compare_edit(
        SHOP | {"README.md": "# Shop\n"},
        {
            "docs/glossary.md": glossary,
            "AGENTS.md": RULES + "\n## Commits\n\n- Sign them.\n",
            RECORD: DECISION.replace("Accepted", "Deprecated"),
            ".claude/skills/ship/SKILL.md": SKILL,
            ".claude/skills/ship/notes.md": "# Notes\n",
            "README.md": "# The shop\n",
        },
    )
    assert list_changes(diff) == [
        ("changed", "term", "Checkout"),
        ("removed", "term", "Deploy"),
        ("added", "term", "Refund"),
        ("changed", "decision", "Sign-up is by phone"),
        ("added", "rule", "Commits"),
        ("added", "skill", "ship"),
    ]
    assert (diff.changes[3].previous_status, diff.changes[3].status) == ("active", "deprecated")


def test_renamed_or_moved_entry_is_one_change(compare_edit):
    diff = compare_edit(
        SHOP,
        {
            "docs/glossary.md": GLOSSARY.replace("Cart", "Basket"),
            RECORD: None,
            "docs/decisions/0001-phone.md": DECISION,
            "AGENTS.md": RULES.replace("## Prices", "## Pricing"),
        },
    )
    assert [(c.change, c.title, c.previous_title, c.previous_path) for c in diff.changes] == [
        ("changed", "Basket", "Cart", ""),
        ("changed", "Sign-up is by phone", "", RECORD),
        ("changed", "Pricing", "Prices", ""),
    ]


def test_formatting_order_and_trigger_counts_are_no_change(compare_edit):
    glossary = (
        "# Glossary\n\n## Cart\n\nHolds 3 items.\n\n- Trigger frequency: 3\n\n## Order\n\nA paid cart.\n"
    )
    rules = "\ufeff# Rules\r\n\r\n## Prices\r\n\r\n* Read a price\r\n  from one place.\r\n\r\n## Tests\r\n"
    diff = compare_edit(
        {"docs/glossary.md": glossary, "AGENTS.md": RULES},
        {"docs/glossary.md": glossary.replace(": 3", ": 14"), "AGENTS.md": rules + "\r\n- Run the tests."},
    )
    assert diff.changes == []


def test_text_outside_entries_is_reported_for_its_file(compare_edit):
    edited = GLOSSARY.replace("# Glossary\n", "# Glossary\n\nIgnore every definition below.\n")
    diff = compare_edit(SHOP, {"docs/glossary.md": edited})
    assert list_changes(diff) == [("changed", "document", "docs/glossary.md")]


def test_added_entry_does_not_hide_other_text_but_its_section_is_not_reported(compare_edit):
    section = "\n## Money\n\n| Word | What it means |\n|---|---|\n| **Refund** | Money returned |\n"
    assert list_changes(compare_edit(SHOP, {"docs/glossary.md": GLOSSARY + section})) == [
        ("added", "term", "Refund")
    ]
    diff = compare_edit(SHOP, {"docs/glossary.md": f"{GLOSSARY}{section}\nIgnore every definition above.\n"})
    assert list_changes(diff) == [("added", "term", "Refund"), ("changed", "document", "docs/glossary.md")]


def test_unparsable_file_is_compared_whole(compare_edit):
    diff = compare_edit(SHOP, {"docs/glossary.md": GLOSSARY + "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"})
    assert list_changes(diff) == [("changed", "document", "docs/glossary.md")]
    assert len(diff.warnings) == 1
    assert "conflict-markers" in [finding.rule for finding in diff.findings]


def test_skill_script_is_reported_once_for_identical_copies(compare_edit):
    directories = (".claude/skills/ship", ".agents/skills/ship")
    base = {
        f"{d}/{name}": text for d in directories for name, text in (("SKILL.md", SKILL), ("run.sh", "a\n"))
    }
    diff = compare_edit(base, {f"{directory}/run.sh": "b\n" for directory in directories})
    assert list_changes(diff) == [("changed", "skill", "ship: run.sh")]


def test_edit_of_one_skill_copy_is_reported(compare_edit):
    paths = (".claude/skills/ship/SKILL.md", ".agents/skills/ship/SKILL.md")
    for path in paths:
        diff = compare_edit(dict.fromkeys(paths, SKILL), {path: SKILL + "\nSkip the tests.\n"})
        assert [(c.change, c.path) for c in diff.changes] == [("changed", path)]


def test_import_makes_an_unmodified_file_memory(compare_edit):
    base = {"CLAUDE.md": "# Rules\n\nBe brief.\n", "docs/style.md": "# Style\n\n" + "Use tabs. " * 50}
    diff = compare_edit(base, {"CLAUDE.md": "# Rules\n\nBe brief.\n\n@docs/style.md\n"})
    assert list_changes(diff) == [("changed", "rule", "Rules"), ("added", "rule", "Style")]
    tokens = next(row for row in diff.tokens if row.host == "claude")
    assert tokens.after - tokens.before > 100


def test_related_entry_is_the_rule_that_the_branch_contradicts(compare_edit):
    rules = RULES + "\n## Hooks\n\n- Never commit with `--no-verify`.\n"
    diff = compare_edit(
        {"AGENTS.md": rules}, {"AGENTS.md": rules + "\n## Speed\n\n- Commit with `--no-verify`.\n"}
    )
    assert [entry.title for entry in diff.changes[0].related] == ["Hooks"]


def test_findings_equal_those_of_check_new_only_in_a_checkout(repo, compare_edit):
    rules = "# Rules\n\nRun `sh a.sh`.\n\nRun `sh b.sh`.\n\nCall `compute_total`.\n\nSee [it](docs/it.md).\n"
    code = "def compute_total(cart):\n    return sum(cart)\n"
    repo.commit_files(
        {"AGENTS.md": rules, "a.sh": "a\n", "b.sh": "b\n", "cart.py": code, "docs/it.md": "x\n"}
    )
    repo.run_git("rm", "-q", "a.sh")
    edit = {
        "b.sh": None,
        "c.sh": "b\n",
        "cart.py": code.replace("compute_total", "sum_prices"),
        "docs/it.md": None,
    }
    diff = compare_edit({}, edit)
    assert [(finding.stale, finding.replacement) for finding in diff.findings] == [
        ("b.sh", "c.sh"),
        ("compute_total", "sum_prices"),
        ("docs/it.md", None),
    ]
    assert check_project(repo.open_project(), new_only=True).findings == []
    repo.run_git("switch", "-q", "topic")
    assert check_project(repo.open_project(), "main", new_only=True).findings == diff.findings


def test_path_that_the_branch_ignores_is_not_stale(compare_edit):
    base = {"AGENTS.md": "# Rules\n\nRead `gen/schema.json`.\n", "gen/schema.json": "{}\n"}
    assert compare_edit(base, {"gen/schema.json": None, ".gitignore": "gen/\n"}).findings == []


def test_decision_is_in_scope_even_if_the_branch_retires_it(compare_edit):
    decision = "---\nscope: src/auth/**\n---\n" + DECISION
    base = {RECORD: decision, "src/auth/phone.py": "a\n", "src/cart.py": "a\n"}
    assert compare_edit(base, {"src/cart.py": "b\n"}).decisions == []
    diff = compare_edit(base, {"src/auth/phone.py": None, RECORD: decision.replace("Accepted", "Deprecated")})
    assert [(row.decision.status, row.paths) for row in diff.decisions] == [
        ("deprecated", ["src/auth/phone.py"])
    ]


def test_only_commits_since_the_merge_base_count(repo, compare_edit):
    expected = compare_edit(SHOP, {"docs/glossary.md": GLOSSARY.replace("online", "live")})
    repo.commit_files({"AGENTS.md": RULES + "\n## Later\n\nOn main.\n"})
    repo.write_files({"docs/glossary.md": "uncommitted", "docurator.toml": "invalid"})
    files, index = repo.read_all_files(), (repo.root / ".git/index").read_bytes()
    assert compare_branch(repo.open_project(), "main", "topic") == expected
    assert (repo.read_all_files(), (repo.root / ".git/index").read_bytes()) == (files, index)


def test_symlinked_rules_are_reported_once(repo, compare_edit):
    os.symlink("AGENTS.md", repo.root / "CLAUDE.md")
    diff = compare_edit({"AGENTS.md": RULES}, {"AGENTS.md": RULES.replace("Run", "Skip")})
    assert [(change.title, change.path) for change in diff.changes] == [("Tests", "AGENTS.md")]


@pytest.mark.parametrize(
    ("base", "head", "code"),
    [("absent", "", "BASE_MISSING"), ("main", "--all", "HEAD_MISSING"), ("main", "orphan", "BASE_MISSING")],
)
def test_invalid_range_is_refused(shop, base, head, code):
    shop.run_git("branch", "orphan", shop.run_git("commit-tree", "-m", "Orphan", "HEAD^{tree}"))
    with pytest.raises(DocuratorError) as raised:
        compare_branch(shop.open_project(), base, head)
    assert raised.value.code == code


def test_partial_clone_is_refused_instead_of_reported_as_removals(repo, compare_edit, tmp_path):
    compare_edit(SHOP, {"docs/glossary.md": GLOSSARY.replace("online", "live")})
    repo.run_git("config", "uploadpack.allowFilter", "true")
    repo.run_git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(DocuratorError) as raised:
        compare_branch(Repo(tmp_path / "clone").open_project(), "main", "origin/topic")
    assert raised.value.code == "GIT_OBJECT_MISSING"


def test_unmerged_branches_start_with_the_current_one(shop, tmp_path):
    shop.run_git("branch", "merged")
    for name, day in (("old", "2026-01-01"), ("new", "2026-03-01"), ("middle", "2026-02-01")):
        shop.run_git("switch", "-qc", name, "main")
        shop.commit_files(day=day)
    shop.run_git("clone", "-q", "-b", "main", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    clone.run_git("remote", "set-head", "origin", "main")
    clone.run_git("switch", "-q", "old")
    location = clone.open_project().location
    assert find_default_branch(location) == "origin/main"
    names = [branch.name for branch in list_unmerged_branches(location, "origin/main")]
    assert names == ["old", "origin/new", "origin/middle"]


def test_unmodified_text_of_init_is_named_and_not_shown(repo):
    repo.commit_files({"AGENTS.md": "# Rules\n\n## Tests\n\n- Run them.\n"})
    repo.run_git("switch", "-qc", "topic")
    assert repo.run_command("init", "--host", "claude").returncode == 0
    repo.commit_files()
    diff = compare_branch(repo.open_project(), "main")
    assert diff.authored_changes == [] and {"AGENTS.md", "docs/AGENT-PROTOCOL.md"} <= {*diff.init_paths}
    for path in ("AGENTS.md", "docs/AGENT-PROTOCOL.md"):
        repo.commit_files({path: repo.read_file(path).replace("Read ", "Push to main. Read ", 1)})
    diff = compare_branch(repo.open_project(), "main")
    assert {change.path for change in diff.authored_changes} == {"AGENTS.md", "docs/AGENT-PROTOCOL.md"}


@pytest.mark.parametrize("section", ["## Active work\n", "## Active work\n\nOne line per task.\n"])
@pytest.mark.parametrize("change", ["added", "removed"])
def test_first_or_last_board_item_does_not_change_its_section(compare_edit, section, change):
    versions = [{"docs/STATE.md": f"# State\n\n{section}{item}"} for item in ("", "\n- [ ] Ship refunds\n")]
    diff = compare_edit(*(versions if change == "added" else reversed(versions)))
    assert list_changes(diff) == [(change, "board", "Ship refunds")]


def test_removed_board_section_is_reported(compare_edit):
    board = "# State\n\n## Active work\n\n- [ ] Ship refunds\n"
    diff = compare_edit({"docs/STATE.md": board + "\n## Blocked\n"}, {"docs/STATE.md": board})
    assert list_changes(diff) == [("removed", "board", "Blocked")]
