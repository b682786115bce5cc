"""Which documents have claims, what they are resolved against, and who reads the results."""

import time

from docurator.store.claims import load_claim_report, resolve_texts
from docurator.store.freshness import build_skill_report
from tests.store.claims.scenarios import (
    commit_rules,
    delete_paths,
    list_stale_results,
    list_verdicts,
    move_path,
)


def make_skill(name, body):
    return f"---\nname: {name}\ndescription: Use it.\n---\n{body}\n"


def test_renamed_skill_and_deleted_command(repo):
    files = {
        ".claude/skills/tag/SKILL.md": make_skill("tag", "Tag it.\n" * 9),
        ".claude/commands/audit.md": "Audit.",
    }
    commit_rules(repo, "Use the `tag` skill, then `/audit all`. Each `tag` is signed.", files)
    move_path(repo, ".claude/skills/tag", ".claude/skills/cut")
    delete_paths(
        repo, ".claude/commands", files={".claude/skills/cut/SKILL.md": make_skill("cut", "Tag it.\n" * 9)}
    )
    assert list_verdicts(repo) == [("broken", "tag", "cut"), ("broken", "audit", None)]


def test_every_copy_and_reference_file_of_a_skill_is_checked(repo):
    paths = [".agents/skills/ship/references/a.md", ".claude/skills/ship/SKILL.md"]
    repo.commit_files(
        {
            ".agents/skills/ship/SKILL.md": make_skill("ship", "Go."),
            paths[0]: "Run `scripts/upload.sh`.\n",
            paths[1]: make_skill("ship", "Run `scripts/upload.sh`."),
            "scripts/upload.sh": "echo\n",
        }
    )
    delete_paths(repo, "scripts")
    assert [result.claim.path for result in list_stale_results(repo)] == paths
    assert sorted(e.path for e in build_skill_report(repo.open_project())["skill:ship"].evidence) == paths


def test_symlinked_rules_have_the_history_of_their_target(repo):
    commit_rules(repo, "See `tax_rates.py`.", {"lib/tax_rates.py": "x\n"}, "notes/guide.md")
    delete_paths(repo, "lib")
    (repo.root / "CLAUDE.md").symlink_to("notes/guide.md")
    repo.commit_files()
    assert list_verdicts(repo) == [("broken", "tax_rates.py", None)]


def test_draft_is_resolved_without_a_file(repo):
    repo.commit_files({"a.py": "def compute_total():\n    pass\n"})
    repo.commit_files({"a.py": "def sum_prices():\n    pass\n"})
    report = resolve_texts(repo.open_project(), {"AGENTS.md": b"Call `compute_total`.\n"}, is_draft=True)
    assert [result.replacement for result in report.list_stale()] == ["sum_prices"]


def test_texts_are_resolved_against_a_commit_of_another_branch(repo):
    base = commit_rules(repo, "`lib/a.py` and `lib/b.py`", {"lib/a.py": "a\n", "lib/b.py": "b\n"})
    repo.run_git("checkout", "-qb", "side")
    side = delete_paths(repo, "lib/a.py")
    repo.run_git("checkout", "-q", "main")
    delete_paths(repo, "lib/b.py")
    project, texts = repo.open_project(), {"AGENTS.md": repo.read_file("AGENTS.md").encode()}
    for commit_id, expected in (("", ["lib/b.py"]), (base, []), (side, ["lib/a.py"]), ("", ["lib/b.py"])):
        report = resolve_texts(project, texts, commit_id=commit_id)
        assert [result.claim.token for result in report.list_stale()] == expected


def test_check_and_brief_give_the_replacement(repo):
    commit_rules(
        repo, "## Layout\n\nRead `docs/a.md` and [b](docs/b.md).", {"docs/a.md": "a\n", "docs/b.md": "b\n"}
    )
    move_path(repo, "docs", "guide")
    findings = repo.run_json("check")["result"]
    assert [(finding["rule"], finding["stale"], finding["replacement"]) for finding in findings] == [
        ("broken-instruction", "docs/a.md", "guide/a.md"),
        ("dead-link", "docs/b.md", "guide/b.md"),
    ]
    assert "`docs/a.md` as `guide/a.md`" in repo.run_command("brief").stdout


def test_expired_deadline_gives_the_previous_verdicts(repo):
    commit_rules(repo, "`lib/a.py` and `lib/b.py`", {"lib/a.py": "a\n", "lib/b.py": "b\n"})
    delete_paths(repo, "lib/a.py")
    for _ in range(200):  # a file that changed within the last clock tick is not cached
        load_claim_report(project := repo.open_project())
        if project.cache.get_entry("claims.report.memory"):
            break
    delete_paths(repo, "lib/b.py")
    project = repo.open_project()
    project.analysis_deadline = 0
    report = load_claim_report(project)
    assert (bool(report.error), [result.claim.token for result in report.list_stale()]) == (
        True,
        ["lib/a.py"],
    )
    assert len(list_verdicts(repo)) == 2


def test_decision_does_not_claim_what_its_implementation_removed(repo):
    record = (
        "# 1. One queue\n\n## Status\n\nAccepted\n\n## Decision\n\n`lib/jobs.py` absorbs `lib/cron.py`.\n"
    )
    repo.commit_files(
        {"docs/adr/0001-queue.md": record, "lib/jobs.py": "a\n", "lib/cron.py": "b\n"}, day="2026-01-01"
    )
    (repo.root / "lib/cron.py").unlink()
    repo.commit_files(day="2026-01-05")
    delete_paths(repo, "lib/jobs.py")
    assert list_verdicts(repo) == [("broken", "lib/jobs.py", None)]


def test_skill_that_the_project_ships_describes_other_code(repo):
    body = "Set `start_url` in `src/settings.py`." + "\n" * 6 + "Then call `open_page`."
    code = 'def open_page(): ...\nkeys = ["start_url"]\n'
    repo.commit_files({"skills/browse/SKILL.md": make_skill("browse", body), "src/a.py": code})
    repo.commit_files({"src/a.py": ""})
    assert list_verdicts(repo) == [("doubtful", "open_page", None)]


def test_path_that_each_package_has_is_not_repaired(repo):
    commit_rules(
        repo,
        "Each plugin has its own `meta/plugin.json`.",
        {"meta/plugin.json": "{}", "b/meta/plugin.json": "[]"},
    )
    move_path(repo, "meta", "a/meta")
    assert list_verdicts(repo) == []


def test_copies_of_a_document_have_their_own_results(repo):
    text = "# Rules\n\nRun `tools/build.py` first.\n"
    repo.commit_files({"AGENTS.md": text, "web/AGENTS.md": text, "tools/build.py": "x = 1\n"})
    repo.run_git("rm", "-q", "tools/build.py")
    for _ in range(2):  # the second analysis takes the claims from the cache
        repo.commit_files({"notes.txt": repo.run_git("rev-parse", "HEAD")})
        results = load_claim_report(repo.open_project()).results
        assert [result.claim.path for result in results if result.is_stale] == ["AGENTS.md", "web/AGENTS.md"]


def test_cached_report_notices_a_file_created_below_absent_directories(repo):
    repo.commit_files({"AGENTS.md": "# Rules\n\nRun `tools/ci/build.py`.\n", "tools/ci/build.py": "x = 1\n"})
    repo.run_git("rm", "-q", "tools/ci/build.py")
    repo.commit_files()
    time.sleep(0.06)  # a report is not cached while a dependency is within its clock tick
    assert any(result.is_stale for result in load_claim_report(repo.open_project()).results)
    repo.write_files({"tools/ci/build.py": "x = 2\n"})
    assert not any(result.is_stale for result in load_claim_report(repo.open_project()).results)
