import os
import subprocess
import sys
import time

import pytest

from docurator.store.freshness import build_report, get_sort_key
from docurator.store.freshness.evidence_diff import build_evidence_diff
from tests.store.freshness.histories import (
    SCRIPT_PATH,
    SCRIPT_SOURCE,
    SKILL_KEY,
    SKILL_PATH,
    commit_skill,
    get_past_date,
    get_skill_freshness,
    list_evidence_codes,
    make_skill,
)
from tests.support import Repo

CHANGED_SCRIPT_SOURCE = SCRIPT_SOURCE.replace("live", "sent")
GLOSSARY_TEMPLATE = "# Glossary\n\n## Basket\n\n{}What a shopper has picked.\n\n## Basket Size\n\nA count.\n"
DECISION_TEMPLATE = "# 1. Post by email\n\n## Status\n\n{}\n\n## Context\n\nIt is simple.\n"


@pytest.mark.parametrize(
    ("verified_days_ago", "expected_state"), [(None, "undated"), (90, "fresh"), (91, "aging")]
)
def test_state_depends_only_on_the_date_without_evidence(repo, verified_days_ago, expected_state):
    commit_skill(repo, verified_days_ago=verified_days_ago)
    os.utime(repo.root / SCRIPT_PATH, (time.time() + 9e6,) * 2)
    assert (get_skill_freshness(repo).state, list_evidence_codes(repo)) == (expected_state, [])


def test_stale_after_days_sets_the_aging_threshold(repo):
    commit_skill(repo, files={SCRIPT_PATH: SCRIPT_SOURCE, "docurator.toml": "stale_after_days = 10\n"})
    assert get_skill_freshness(repo).reasons == (
        f"It was last verified 30 days ago, on {get_past_date(30)}.",
    )


def test_undated_text_does_not_drift_when_a_script_changes(repo):
    commit_skill(repo, verified_days_ago=None)
    repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE, "scripts/post.py": ""})
    assert get_skill_freshness(repo).state == "undated"


def test_a_changed_script_shows_its_commits_and_diff(repo):
    commit_skill(repo)
    repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE.replace("\n", "  \r\n")}, day=get_past_date(9))
    assert list_evidence_codes(repo) == []
    commit = repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE}, day=get_past_date(4))
    (evidence,) = get_skill_freshness(repo).evidence
    assert (
        evidence.severity,
        [evidence_commit.id for evidence_commit in evidence.commits],
        evidence.since,
    ) == (
        "drifted",
        [commit],
        get_past_date(4),
    )
    assert ("+", '    print("sent")\n') in build_evidence_diff(repo.open_project(), evidence)
    repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE})
    assert list_evidence_codes(repo) == []


@pytest.mark.parametrize(("line", "expected"), [("  # Why.\n", []), ("#!/bin/python2\n", ["changed"])])
def test_comment_only_script_change_is_not_drift(repo, line, expected):
    commit_skill(repo)
    repo.commit_files({SCRIPT_PATH: line + SCRIPT_SOURCE})
    assert list_evidence_codes(repo) == expected


def test_list_skills_warns_in_a_shallow_clone(repo, tmp_path):
    commit_skill(repo)
    repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE})
    repo.run_git("clone", "-q", "--depth", "1", repo.root.as_uri(), str(tmp_path / "cut"))
    assert repo.run_json("list", "skills")["warnings"] == []
    (warning,) = Repo(tmp_path / "cut").run_json("list", "skills")["warnings"]
    assert "shallow clone" in warning


def test_editing_a_skill_resets_drift_only_when_it_is_undated(repo):
    for verified_days_ago, expected in ((30, ["changed"]), (None, [])):
        commit_skill(repo, verified_days_ago=verified_days_ago)
        repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE}, day=get_past_date(30))
        repo.commit_files({SKILL_PATH: make_skill(verified_days_ago=verified_days_ago) + "More.\n"})
        assert list_evidence_codes(repo) == expected


def test_change_merged_after_the_stamp_is_drift_regardless_of_commit_date(repo):
    commit_skill(repo, verified_days_ago=60)
    repo.run_git("checkout", "-qb", "side")
    side_commit = repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE}, day=get_past_date(50))
    repo.run_git("checkout", "-q", "main")
    repo.commit_files({SKILL_PATH: make_skill(verified_days_ago=10)}, day=get_past_date(10))
    assert get_skill_freshness(repo).state == "fresh"
    repo.run_git("merge", "-q", "--no-edit", "side")
    assert [commit.id for commit in get_skill_freshness(repo).evidence[0].commits] == [side_commit]


def test_change_after_the_verified_date_is_drift_even_if_the_date_was_committed_later(repo):
    repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE}, day=get_past_date(60))
    repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE}, day=get_past_date(20))
    repo.commit_files({SKILL_PATH: make_skill(verified_days_ago=30)})
    assert list_evidence_codes(repo) == ["changed"]
    repo.write_files({SKILL_PATH: make_skill(verified_days_ago=10)})
    assert list_evidence_codes(repo) == []


def test_only_changes_to_the_referenced_make_target_are_drift(repo):
    commit_skill(repo, "Run `make ship`.", {"Makefile": "ship:\n\tgo\nlint:\n\ta\n"})
    repo.commit_files({"Makefile": "ship:\n\tgo\nlint:\n\tb\n"})
    assert list_evidence_codes(repo) == []
    commit = repo.commit_files({"Makefile": "ship:\n\tgo --fast\nlint:\n\tb\n"})
    assert [evidence_commit.id for evidence_commit in get_skill_freshness(repo).evidence[0].commits] == [
        commit
    ]


def test_long_referenced_file_drifts_only_when_a_quoted_identifier_is_removed(repo):
    code = "".join(f"def step_{n}(): ...\n" for n in range(60))
    commit_skill(
        repo, "Call `step_59`.\nSee `src/steps.py`, `README.md`.", {"src/steps.py": code, "README.md": "a"}
    )
    repo.commit_files({"src/steps.py": code + "def more(): ...\n", "README.md": "b"})
    assert list_evidence_codes(repo) == []
    repo.commit_files({"src/steps.py": code.replace("step_59", "last"), "src/other.py": "def step_59(): ..."})
    assert list_evidence_codes(repo) == ["changed"]


def test_script_that_never_existed_is_reported(repo):
    commit_skill(repo, "Run `node scripts/scan.js`.")
    assert [(e.code, e.stale) for e in get_skill_freshness(repo).evidence] == [("never", "scripts/scan.js")]
    repo.write_files({"scripts/scan.js": ""})
    assert list_evidence_codes(repo) == []


def test_deprecated_term_is_evidence(repo):
    commit_skill(
        repo,
        "Note the basket size and `basket`.\n\nEmpty all baskets.",
        {"docs/glossary.md": GLOSSARY_TEMPLATE.format("")},
    )
    assert list_evidence_codes(repo) == []
    repo.accept_change("term", name="Basket", deprecate="yes")
    assert [(evidence.code, evidence.line) for evidence in get_skill_freshness(repo).evidence] == [
        ("term", 10)
    ]


@pytest.mark.parametrize(
    "text", ["Follow ADR-0001.", "See `docs/adr/0001-email.md`.", 'We decided to "post by email".']
)
def test_superseded_decision_is_evidence(repo, text):
    commit_skill(repo, text, {"docs/adr/0001-email.md": DECISION_TEMPLATE.format("Accepted")})
    assert list_evidence_codes(repo) == []
    repo.commit_files({"docs/adr/0001-email.md": DECISION_TEMPLATE.format("Superseded")})
    assert list_evidence_codes(repo) == ["decision"]


@pytest.mark.parametrize(
    "rule", ["## Publishing\n\nUse the website.\n", "## Commands\n\nTo publish, paste it into the website.\n"]
)
def test_new_script_matching_a_dated_rule_is_evidence(repo, rule):
    rule = rule.replace("\n", f"\n<!-- last verified: {get_past_date(40)} -->\n", 1)
    repo.commit_files({"AGENTS.md": rule + "\n## Money\n\nCents.\n"}, day=get_past_date(40))
    repo.commit_files(
        {SCRIPT_PATH: SCRIPT_SOURCE, "scripts/cover.py": "", "tests/publish.py": ""}, day=get_past_date(20)
    )
    repo.commit_files({"AGENTS.md": rule + "\n## Money\n\nWhole cents.\n"})
    script_rule, money_rule = build_report(repo.open_project()).values()
    assert ([evidence.summary for evidence in script_rule.evidence], money_rule.state) == (
        ["publish.py was added"],
        "undated",
    )
    assert get_sort_key(script_rule) < get_sort_key(money_rule, 99) < get_sort_key(money_rule, 1)
    repo.write_files({"AGENTS.md": rule + "\n## Money\n\nSee publish.py.\n"})
    assert [freshness.state for freshness in build_report(repo.open_project()).values()] == [
        "fresh",
        "undated",
    ]


def test_documents_are_analyzed_only_when_dated(repo):
    text, front_matter = (
        f"# Page\n\nRun `python {SCRIPT_PATH}`.\n",
        f"---\nlast-verified: {get_past_date(5)}\n---\n",
    )
    files = {
        "docs/a.md": front_matter + text,
        "docs/b.md": text,
        "CHANGELOG.md": front_matter + text,
        "docs/STATE.md": text,
        SCRIPT_PATH: SCRIPT_SOURCE,
    }
    files |= {
        "docs/glossary.md": front_matter + GLOSSARY_TEMPLATE.format(""),
        "docs/plans/01-a.md": f"{front_matter[:-4]}status: done\n---\n{text}",
    }
    repo.commit_files(
        {
            **files,
            "docs/adr/0001-email.md": front_matter
            + DECISION_TEMPLATE.format("Accepted")
            + "\n## Decision\n"
            + text[7:],
        }
    )
    repo.run_git("rm", "-q", SCRIPT_PATH)
    assert {
        (freshness.path, freshness.kind, freshness.state)
        for freshness in build_report(repo.open_project()).values()
    } == {
        ("docs/a.md", "document", "broken"),
        ("docs/adr/0001-email.md", "decision", "broken"),
        ("docs/glossary.md", "glossary", "fresh"),
        ("docs/STATE.md", "board", "undated"),
        ("docs/plans/01-a.md", "document", "fresh"),
    }


def test_ambiguous_document_date_is_reported(repo):
    repo.write_files({"docs/a.md": "# Page\n\nLast verified: 03/04/2026\n"})
    freshness = build_report(repo.open_project())["docs/a.md"]
    assert (freshness.state, "day-first or month-first" in freshness.reasons[0]) == ("undated", True)


def test_shallow_clone_and_non_git_directory_report_unknown_history(repo, tmp_path):
    commit_skill(repo)
    repo.run_git("rm", "-q", SCRIPT_PATH)
    repo.commit_files()
    repo.run_git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
    clone, non_git_project = (
        Repo(tmp_path / "clone"),
        Repo(tmp_path / "plain").write_files({SKILL_PATH: make_skill()}),
    )
    for checkout, expected_phrase in ((clone, "shallow clone"), (non_git_project, "not a git repository")):
        freshness = get_skill_freshness(checkout)
        (limitation,) = (advisory.message for advisory in freshness.advisories if advisory.code == "unknown")
        assert (freshness.state, expected_phrase in limitation) == ("drifted", True)
        assert [evidence.stale for evidence in freshness.evidence] == [SCRIPT_PATH]
    clone.run_git("fetch", "-q", "--unshallow")
    assert list_evidence_codes(clone) == ["gone"]


def test_monorepo_project_resolves_paths_from_its_root(repo):
    subproject = Repo(repo.root / "apps/blog").write_files({"docurator.toml": ""})
    commit_skill(subproject)
    repo.commit_files({SCRIPT_PATH: "another project's"})
    assert list_evidence_codes(subproject) == []
    subproject.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE})
    assert ("+", '    print("sent")\n') in build_evidence_diff(
        subproject.open_project(), get_skill_freshness(subproject).evidence[0]
    )


def test_rewritten_history_is_reindexed(repo):
    first_commit = commit_skill(repo)
    repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE})
    assert list_evidence_codes(repo) == ["changed"]
    repo.run_git("reset", "-q", "--hard", first_commit)
    assert list_evidence_codes(repo) == []
    commit = repo.commit_files({SCRIPT_PATH: CHANGED_SCRIPT_SOURCE + "again"})
    assert [evidence_commit.id for evidence_commit in get_skill_freshness(repo).evidence[0].commits] == [
        commit
    ]


def test_cached_report_starts_no_git_process_and_is_invalidated_by_a_commit(repo):
    program = (
        "import sys; from docurator.store.review.startup import open_project; from docurator.store "
        "import freshness; from docurator.store.core.actor import Actor;"
        f"print(freshness.build_skill_report(open_project('.', Actor.USER))['{SKILL_KEY}'].state, "
        "'subprocess' in sys.modules)"
    )

    def run_after_clock_tick(run_count):
        time.sleep(0.1)  # The cache does not trust a file modified within the current clock tick.
        command = [sys.executable, "-c", program]
        return [subprocess.check_output(command, cwd=repo.root, text=True).split() for _ in range(run_count)]

    commit_skill(repo, "Use the website.", {})
    assert run_after_clock_tick(2) == [["fresh", "True"], ["fresh", "False"]]
    repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE})
    assert run_after_clock_tick(1) == [["drifted", "True"]]
    assert repo.run_git("status", "--porcelain") == ""
