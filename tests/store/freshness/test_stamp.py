import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import build_report
from docurator.store.freshness.gates import run_gate
from docurator.store.freshness.stamp import write_verification_date
from docurator.store.review.undo import undo_write
from tests.store.freshness.histories import (
    SCRIPT_PATH,
    SCRIPT_SOURCE,
    SKILL_KEY,
    SKILL_PATH,
    commit_skill,
    get_skill_freshness,
    list_evidence_codes,
    make_skill,
)
from tests.support import Repo

DATE_LINE = '  last_verified: "DAY"\n'
EDITS = [
    ("---\nlast_verified: 2026-03-14   # again\n---\nGo.\n", "---\nlast_verified: DAY   # again\n---\nGo.\n"),
    ("---\nlast-reviewed: '2026-03'\n---\nGo.\n", "---\nlast-reviewed: 'DAY'\n---\nGo.\n"),
    ("---\nlast_verified: soon\n---\nGo.\n", "---\nlast_verified: DAY\n---\nGo.\n"),
    ("---\nverified: 2026-03-14T09:30:00Z\n---\nGo.\n", "---\nverified: DAYT09:30:00Z\n---\nGo.\n"),
    ("---\na: b\n---\n**Last Verified**: March 3, 2026.\n", "---\na: b\n---\n**Last Verified**: DAY.\n"),
    ("---\na: b\n---\nGo.\n", f"---\na: b\nmetadata:\n{DATE_LINE}---\nGo.\n"),
    ("---\na: When: c\n---\nGo.\n", f"---\na: When: c\nmetadata:\n{DATE_LINE}---\nGo.\n"),
    (
        "---\nmetadata:\n    a: b\nc: d\n---\nGo.\n",
        f"---\nmetadata:\n  {DATE_LINE}    a: b\nc: d\n---\nGo.\n",
    ),
    ("---\nmetadata:\nc: d\n---\nGo.\n", f"---\nmetadata:\n{DATE_LINE}c: d\n---\nGo.\n"),
    ("---\nmetadata:\n  last_verified:\n---\nGo.\n", f"---\nmetadata:\n{DATE_LINE}---\nGo.\n"),
    ("---\nmetadata: {a: b}\n---\nGo.\n", '---\nmetadata: {last_verified: "DAY", a: b}\n---\nGo.\n'),
    ("# Go\n", f"---\nmetadata:\n{DATE_LINE}---\n# Go\n"),
]


@pytest.mark.parametrize(("before", "after"), EDITS)
def test_stamp_updates_or_inserts_the_date_in_every_copy(repo, before, after):
    paths = (SKILL_PATH, SKILL_PATH.replace(".claude", ".codex"))
    write_verification_date(repo.write_files(dict.fromkeys(paths, before)).open_project(), SKILL_KEY)
    assert [repo.read_file(path) for path in paths] == [after.replace("DAY", get_today())] * 2


@given(
    st.sampled_from(EDITS), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]), st.booleans()
)
def test_stamp_preserves_other_bytes_and_undo_restores_the_file(edit, line_ending, bom, omit_final_newline):
    before, after = (
        bom + (text.rstrip() if omit_final_newline else text).replace("\n", line_ending) for text in edit
    )
    if line_ending not in before:
        after = after.replace(line_ending, "\n")
    with tempfile.TemporaryDirectory() as directory:
        repo = Repo(directory).write_files({SKILL_PATH: before, "docurator.toml": ""})
        write_verification_date(repo.open_project(), SKILL_KEY)
        assert repo.read_file(SKILL_PATH) == after.replace("DAY", get_today())
        undo_write(repo.open_project())
        assert repo.read_file(SKILL_PATH) == before


def test_stamp_clears_drift_twice_in_one_day_and_undo_restores_it(repo):
    commit_skill(repo)
    for version in ("one", "two"):
        repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE + version})
        assert get_skill_freshness(repo).state == "drifted"
        write_verification_date(repo.open_project(), SKILL_KEY)
        assert get_skill_freshness(repo).state == "fresh"
    undo_write(repo.open_project())
    assert get_skill_freshness(repo).state == "drifted"


def test_stamp_covers_uncommitted_changes_but_not_later_changes(repo):
    commit_skill(repo)
    write_verification_date(repo.write_files({SCRIPT_PATH: SCRIPT_SOURCE + "one"}).open_project(), SKILL_KEY)
    assert list_evidence_codes(repo) == []
    repo.commit_files()
    assert list_evidence_codes(repo) == []
    assert list_evidence_codes(repo.write_files({SCRIPT_PATH: SCRIPT_SOURCE + "two"})) == ["changed"]


def test_first_stamp_of_a_new_skill_is_fresh_despite_uncommitted_changes(repo):
    repo.commit_files({SCRIPT_PATH: SCRIPT_SOURCE})
    write_verification_date(
        repo.write_files(
            {SKILL_PATH: make_skill(verified_days_ago=None), SCRIPT_PATH: SCRIPT_SOURCE + "one"}
        ).open_project(),
        SKILL_KEY,
    )
    assert get_skill_freshness(repo).state == "fresh"


def test_committed_stamp_clears_drift_in_clones_but_not_broken_references(repo, tmp_path):
    text = "Fill the basket with `node scripts/fill.js`. Then run `python scripts/publish.py`."
    commit_skill(
        repo,
        text,
        {
            SCRIPT_PATH: SCRIPT_SOURCE,
            "docs/glossary.md": "# Glossary\n\n## Basket\n\nGoods.\n\n## Till\n\nPay.\n",
        },
    )
    repo.accept_change("term", name="Basket", deprecate="yes")
    repo.run_git("rm", "-q", SCRIPT_PATH)
    repo.commit_files()
    assert sorted(list_evidence_codes(repo)) == ["gone", "never", "term"]
    write_verification_date(repo.open_project(), SKILL_KEY)
    assert list_evidence_codes(repo) == ["gone"]
    repo.commit_files()
    repo.run_git("clone", "-q", ".", str(tmp_path / "clone"))
    assert list_evidence_codes(Repo(tmp_path / "clone")) == ["gone"]


def test_stamp_is_rejected_after_a_failed_gate(repo):
    commit_skill(repo, gate="test -e done")
    project, before = repo.open_project(), repo.read_all_files()
    run_gate(project, project.list_skills()[0], allowed=True)
    with pytest.raises(DocuratorError, match="not stamped"):
        write_verification_date(project, SKILL_KEY)
    assert (repo.read_all_files(), list_evidence_codes(repo)) == (before, ["gate"])
    run_gate(repo.write_files({"done": ""}).open_project(), project.list_skills()[0], allowed=True)
    write_verification_date(project, SKILL_KEY)
    assert repo.read_file(SKILL_PATH) == make_skill(verified_days_ago=0, gate="test -e done")


def test_stamping_a_rule_does_not_affect_other_rules(repo):
    text = "---\nlast-verified: 2020-01-01\n---\n## A\n{}\nOne.\n\n## B\n\nTwo.\n"
    write_verification_date(
        repo.write_files({"AGENTS.md": text.format("")}).open_project(), "rule:AGENTS.md#a"
    )
    assert repo.read_file("AGENTS.md") == text.format(f"<!-- last verified: {get_today()} -->\n")
    assert [freshness.state for freshness in build_report(repo.open_project()).values()] == ["fresh", "aging"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/glossary.md", "# Glossary\n| Term | Meaning |\n|---|---|\n| Till | Where to pay |\n"),
        ("docs/glossary.md", "## Till\nWhere to pay.\n\n## Cart\nWhat to pay for.\n"),
        ("docs/STATE.md", "---\nid: state\n---\n## Now\n\n- [ ] Pay\n"),
        (
            "docs/adr/0001-a.md",
            "# 1. Use cents\nDate: 2026-01-02\n\n## Status\n\nAccepted\n\n## Context\n\nSums.\n",
        ),
        ("DECISIONS.md", "# Decisions\n\n## 1. Use cents\n\nSums.\n\n## 2. Use tea\n\nStatus: proposed\n"),
        ("DECISIONS.md", "| ID | Decision | Status |\n|---|---|---|\n| 1 | Use cents | Accepted |\n"),
    ],
)
def test_stamp_does_not_change_parsed_entries(repo, path, text):
    def read_entries():
        project = repo.open_project()
        parsed_entries = [*project.list_terms(), *project.list_decisions(), *project.list_items()]
        return [
            (entry[1], *(getattr(entry, name, "") for name in ("definition", "status", "why", "date")))
            for entry in parsed_entries
        ]

    repo.write_files({path: text})
    before, key = read_entries(), next(iter(build_report(repo.open_project())))
    write_verification_date(repo.open_project(), key)
    assert (build_report(repo.open_project())[key].state, read_entries()) == ("fresh", before)
    assert before


def test_an_intent_decision_is_never_stamped(repo):
    repo.run_command("intent", "create", "Sell tea")
    repo.accept_change("decision", title="Prices are in cents", why="Rounding")
    before = repo.read_all_files()
    with pytest.raises(DocuratorError, match="no verification date field"):
        write_verification_date(repo.open_project(), "decision-001")
    assert repo.read_all_files() == before
