"""Repairs are queued, approved, undone and withdrawn."""

import pytest

from docurator.store.core.actor import Actor
from docurator.store.core.errors import DocuratorError
from docurator.store.repairs import proposals
from docurator.store.repairs.proposals import sync_repairs
from docurator.store.review import external_edits, queue, usage_counts, verdicts
from docurator.store.review.preview import build_preview
from docurator.store.review.validation import validate_pending_proposals

RULES = "# Rules\n\n## Build\n\nRun `python tools/build.py`, then `python tools/pack.py`.\n"
SKILL = "---\nname: {0}\ndescription: Ship.\nlast_verified: 2020-01-02\n---\n\n{1}\n"
SHIP = SKILL.format("ship", "Read [the script](../../../tools/build.py) first.")
COPIES = (".agents/skills/ship/SKILL.md", ".claude/skills/ship/SKILL.md")
BUILD_TITLE, PACK_TITLE = "tools/build.py → tools/compile.py", "tools/pack.py → tools/bundle.py"


def rename_scripts(repo, files):
    repo.commit_files({"tools/build.py": "print('build')\n", "tools/pack.py": "import zipfile\n", **files})
    repo.run_git("mv", "tools/build.py", "tools/compile.py")
    repo.run_git("mv", "tools/pack.py", "tools/bundle.py")
    repo.commit_files(message="Rename the tools")
    return repo


@pytest.fixture
def shop(repo):
    return rename_scripts(repo, {"AGENTS.md": RULES, **dict.fromkeys(COPIES, SHIP)})


def sync_by_title(repo):
    return {proposal.change.title: proposal for proposal in sync_repairs(repo.open_project())}


def test_one_repair_changes_the_token_in_every_file_and_is_undone(shop):
    original = shop.read_all_files()
    repairs = sync_by_title(shop)
    assert list(repairs) == [BUILD_TITLE, PACK_TITLE]
    assert "Rename the tools" in repairs[BUILD_TITLE].change.fields["why"]
    assert shop.run_git("status", "--porcelain") == ""
    assert sync_by_title(shop) == repairs
    shop.approve_proposal(repairs[BUILD_TITLE])
    assert shop.read_all_files() == {
        path: data.replace(b"tools/build.py", b"tools/compile.py") for path, data in original.items()
    }
    assert list(sync_by_title(shop)) == [PACK_TITLE]
    assert shop.run_command("undo", interactive=True).returncode == 0
    assert shop.read_all_files() == original
    assert {p.id for p in sync_by_title(shop).values()} == {p.id for p in repairs.values()}


@pytest.mark.parametrize("order", [(BUILD_TITLE, PACK_TITLE), (PACK_TITLE, BUILD_TITLE)])
@pytest.mark.parametrize(
    "text", [RULES, "\ufeff" + RULES.replace("\n", "\r\n"), RULES.rstrip(), RULES.replace("Run", "运行 🚀")]
)
def test_two_repairs_of_one_line_apply_in_any_order(repo, text, order):
    repairs = sync_by_title(rename_scripts(repo, {"AGENTS.md": text}))
    for title in order:
        repo.approve_proposal(repairs[title])
    assert repo.read_file("AGENTS.md") == text.replace("build.py", "compile.py").replace(
        "pack.py", "bundle.py"
    )


def test_repair_keeps_later_edits_and_a_later_account_of_the_rename(shop):
    repair = sync_by_title(shop)[PACK_TITLE]
    history = "We removed `tools/pack.py` last week.\n\n"
    shop.write_files({"AGENTS.md": history + RULES})
    shop.approve_proposal(repair)
    assert shop.read_file("AGENTS.md") == history + RULES.replace("pack.py", "bundle.py")


def test_repair_leaves_the_queue_when_the_text_is_fixed_another_way(shop):
    sync_by_title(shop)
    shop.write_files({"AGENTS.md": "# Rules\n\nBuild with care.\n"})
    assert [item["title"] for item in shop.list_entries("queue") if item["kind"] == "repair"] == [BUILD_TITLE]


def test_reverted_rename_is_not_written(shop):
    repair = sync_by_title(shop)[PACK_TITLE]
    shop.run_git("revert", "--no-edit", "HEAD")
    with pytest.raises(DocuratorError) as error:
        shop.approve_proposal(repair)
    assert (error.value.code, shop.read_file("AGENTS.md")) == ("DIFF_CHANGED", RULES)
    assert sync_by_title(shop) == {}
    assert queue.count_pending_proposals(shop.open_project()) == 0


def test_rejected_repair_does_not_return_after_an_edit(shop):
    verdicts.reject_proposal(shop.open_project(), sync_by_title(shop)[PACK_TITLE])
    shop.commit_files({"AGENTS.md": RULES.replace("Run", "Always run")})
    assert list(sync_by_title(shop)) == [BUILD_TITLE]


def test_repair_neither_needs_review_nor_accepts_an_unreviewed_edit(shop):
    def list_unreviewed_titles():
        external_edits.scan_worktrees(shop.open_project())
        pending = queue.list_pending_proposals(shop.open_project())
        return [proposal.change.title for proposal in pending if proposal.change.kind == "outside"]

    assert list_unreviewed_titles() == []
    shop.approve_proposal(sync_by_title(shop)[BUILD_TITLE])
    assert list_unreviewed_titles() == []
    shop.write_files({"AGENTS.md": shop.read_file("AGENTS.md").replace("Run", "Skip the tests. Run")})
    shop.approve_proposal(sync_by_title(shop)[PACK_TITLE])
    assert list_unreviewed_titles() == ["AGENTS.md"]


def test_always_loaded_files_then_used_skills_come_first(repo):
    names = ("idle", "busy", "rules")
    files = {f"tools/{name}.py": f"print('{name}')\n" for name in names}
    files |= {
        f".claude/skills/{n}/SKILL.md": SKILL.format(n, f"Run `python tools/{n}.py`.") for n in names[:2]
    }
    repo.commit_files(files | {"CLAUDE.md": "# Rules\n\nRun `python tools/rules.py`.\n"})
    repo.run_git("mv", "tools", "bin")
    repo.commit_files()
    usage_counts.record_uses(repo.open_project(), [("skill", "busy")])
    sync_repairs(repo.open_project())
    repo.propose_change("term", name="Cart", definition="What a customer has picked.")
    titles = [item.proposal.change.title for item in validate_pending_proposals(repo.open_project())]
    assert titles == ["Cart", *(f"tools/{name}.py → bin/{name}.py" for name in reversed(names))]


def test_repairs_beyond_the_limit_wait(shop, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_PENDING_REPAIRS", 1)
    [repair] = sync_by_title(shop).values()
    shop.approve_proposal(repair)
    assert list(sync_by_title(shop)) == [PACK_TITLE]


def test_each_worktree_lists_its_own_repairs(shop, tmp_path):
    shop.run_git("worktree", "add", "-q", "-b", "topic", str(tmp_path / "topic"))
    other = type(shop)(tmp_path / "topic")
    other_ids, own_ids = ({p.id for p in sync_by_title(repo).values()} for repo in (other, shop))
    assert {item["id"] for item in shop.list_entries("queue")} == own_ids
    assert {item["id"] for item in other.list_entries("queue")} == other_ids
    shop.run_git("worktree", "remove", "--force", str(other.root))
    sync_by_title(shop)
    assert queue.count_pending_proposals(shop.open_project()) == 2


def test_an_agent_can_queue_but_not_approve_a_repair(shop):
    items = shop.run_json("repair")["result"]
    assert [(item["stale"], item["replacement"], len(item["paths"])) for item in items] == [
        ("tools/build.py", "tools/compile.py", 3),
        ("tools/pack.py", "tools/bundle.py", 1),
    ]
    project = shop.open_project(Actor.AGENT)
    with pytest.raises(DocuratorError) as error:
        verdicts.approve_proposal(
            project, build_preview(project, queue.find_proposal(project, items[0]["id"]))
        )
    assert error.value.code == "PERSON_ONLY"


def test_renamed_function_is_repaired(repo):
    code = {
        "cart.py": "def compute_total(items):\n    return 1\n",
        "order.py": "from cart import compute_total\n",
    }
    repo.commit_files(code | {"AGENTS.md": "# Rules\n\nCall `compute_total()` or `compute_total`.\n"})
    repo.commit_files({path: text.replace("compute_total", "sum_prices") for path, text in code.items()})
    [repair] = sync_by_title(repo).values()
    repo.approve_proposal(repair)
    assert repo.read_file("AGENTS.md") == "# Rules\n\nCall `sum_prices()` or `sum_prices`.\n"
