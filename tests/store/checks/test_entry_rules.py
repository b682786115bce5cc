import json
from datetime import date, timedelta

import pytest

from docurator.store import checks
from docurator.store.freshness.stamp import write_verification_date

BOARD_PATH, GUIDE_PATH, GLOSSARY_PATH = "docs/STATE.md", "docs/guide.md", "docs/glossary.md"
DECISION_PATH = "docs/decisions/0001-loans-last-a-month.md"
SKILL_PATH = ".claude/skills/remind/SKILL.md"


def get_past_date(days):
    return str(date.today() - timedelta(days=days))


def make_decision_record(title, status="Accepted"):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\nSo it is.\n"


def test_duplicate_and_empty_terms_are_reported(repo, run_check):
    repo.write_files(
        {GLOSSARY_PATH: "| Term | Meaning |\n|---|---|\n| Loan | A book out |\n| Fee | |\n| loan | Again |\n"}
    )
    assert run_check() == [("empty-definition", GLOSSARY_PATH, 4), ("duplicate-term", GLOSSARY_PATH, 5)]


def test_component_of_an_mdx_glossary_is_a_definition(repo, run_check):
    text = (
        "# Glossary\n\n## Loan\n\n<Loan />\n\n## Fee\n\n## Hold\n\nA reservation.\n\n## Fine\n\nA penalty.\n"
    )
    repo.write_files({"docs/glossary.mdx": text})
    assert run_check() == [("empty-definition", "docs/glossary.mdx", 7)]


def test_term_that_only_lists_words_to_avoid_is_a_warning(repo):
    repo.write_files({GLOSSARY_PATH: "| Term | Avoid | Meaning |\n|---|---|---|\n| Loan | rental | |\n"})
    assert '"rule": "empty-definition", "severity": "warning"' in repo.run_command("check", "--json").stdout


def test_duplicate_numbers_and_dangling_supersession_are_reported(repo, run_check):
    records = {
        "0001-fees": make_decision_record("1. Fees"),
        "0001-fees.fr": make_decision_record("1. Frais"),
        "0001-hours": make_decision_record("1. Hours"),
        "0002-cards": make_decision_record("2. Cards", "Superseded by ADR-0009"),
        "0003-desks": make_decision_record("3. Desks", "Superseded by ADR-0002"),
    }
    repo.write_files({f"docs/adr/{name}.md": text for name, text in records.items()})
    repo.write_files({"docs/adr/0000-template.md": "---\nsuperseded-by: NNNN-successor.md\n---\n# Title\n"})
    assert run_check() == [
        ("duplicate-decision", "docs/adr/0001-hours.md", 1),
        ("dangling-supersession", "docs/adr/0002-cards.md", 5),
    ]


@pytest.mark.parametrize(
    ("name", "is_dangling"), [("plan-09", True), ("plan-01", False), ("the new desk", False)]
)
def test_unknown_successor_id_in_front_matter_is_reported(library, run_check, name, is_dangling):
    library.replace_text(GUIDE_PATH, "status: active", f"status: superseded\nsuperseded-by: {name}")
    library.commit_files()
    assert run_check() == [("dangling-supersession", GUIDE_PATH, 5)] * is_dangling


def test_board_citing_a_superseded_decision_is_reported(library, run_check):
    library.replace_text(DECISION_PATH, "status: active", "status: superseded\nsuperseded-by: a vote")
    assert run_check() == [
        ("board-cites-superseded", BOARD_PATH, library.find_line_number(BOARD_PATH, "Loans last"))
    ]
    library.replace_text(DECISION_PATH, "a vote", "decision-0007")
    assert run_check()[1:] == [("dangling-supersession", DECISION_PATH, 5)]


def test_deprecated_term_is_reported_only_in_new_prose(repo, run_check):
    repo.commit_files(
        {GLOSSARY_PATH: "# Glossary\n\n## Patron\n\nWho borrows.\n\n## Member\n\nWho has a card.\n"}
    )
    repo.write_files({"a.md": "A patron waits at the desk.\n", "b.md": "Each patron has a card.\n"})
    repo.accept_change("term", name="Patron", deprecate="yes", replaced_by="Member")
    assert (run_check("error"), len(run_check("warning"))) == ([], 2)
    repo.commit_files()
    repo.run_git("mv", "b.md", "c.md")
    original_text = (
        "A\npatron waits at the desk.\n\n`patron` <!-- patron -->\n\n    patron\n\nPatron is now Member.\n"
    )
    repo.write_files({"a.md": original_text})
    assert run_check() == []
    repo.write_files({"a.md": "Patrons pay.\n\n" + original_text.replace("A\npatron", "A patron")})
    assert run_check("error") == [("deprecated-term", "a.md", 1)]


def test_fix_synchronizes_an_outdated_html_page(repo, run_check):
    repo.accept_change("term", name="Loan", definition="A book that is out.")
    repo.write_files({GLOSSARY_PATH: repo.read_file(GLOSSARY_PATH).replace("is out", "is away")})
    assert run_check() == [("page-out-of-step", GLOSSARY_PATH, 1)]
    checks.fix_findings(repo.open_project())
    assert run_check() == []
    assert "is away" in repo.read_file("docs/glossary.html")


def test_dangling_snap_id_in_intent_graph_is_reported(repo, run_check):
    repo.run_command("intent", "create", "Lend books")
    assert run_check() == []
    path = ".intent/intents/intent-001.json"
    repo.write_files({path: json.dumps(json.loads(repo.read_file(path)) | {"snap_ids": ["snap-007"]})})
    assert run_check() == [("intent-graph", path, 1)]


def test_drifted_and_broken_skills_are_reported_but_age_alone_is_not(repo, run_check):
    text = (
        f'---\nname: remind\ndescription: Remind.\nmetadata:\n  last_verified: "{get_past_date(400)}"\n---\n'
    )
    text += "\nRun `python scripts/remind.py`.\n"
    repo.commit_files({SKILL_PATH: text, "scripts/remind.py": "print(1)\n"}, day=get_past_date(400))
    assert run_check() == []
    repo.commit_files({"scripts/remind.py": "print(2)\n"})
    assert run_check("warning") == run_check() == [("drifted-instruction", SKILL_PATH, 8)]
    repo.run_git("rm", "-q", "scripts/remind.py")
    repo.commit_files()
    assert run_check("error") == [("broken-instruction", SKILL_PATH, 8)]


def test_board_lag_is_measured_against_commits_not_the_current_date(library, run_check, tmp_path):
    library.commit_files({BOARD_PATH: library.read_file(BOARD_PATH) + "\n"}, day=get_past_date(200))
    library.commit_files({"desk.py": "1"}, day=get_past_date(193))
    library.accept_change("term", name="Fee", definition="What lateness costs.")
    library.commit_files()
    assert run_check() == []
    library.commit_files({"desk.py": "2"}, day=get_past_date(192))
    assert run_check() == [("board-behind", BOARD_PATH, 1)]
    library.run_git("clone", "-q", "--depth=1", library.root.as_uri(), str(tmp_path / "shallow"))
    assert "too shallow" in library.run_command("-C", str(tmp_path / "shallow"), "check").stdout
    library.run_command("log", "Built the desk")
    assert run_check() == []


APPROVALS = [
    ("term", {"name": "Fee", "definition": "What lateness costs."}),
    ("term", {"name": "Patron", "definition": "Anyone with a card."}),
    ("term", {"name": "Patron", "rename_to": "Member"}),
    ("term", {"name": "Patron", "deprecate": "yes", "replaced_by": "Member"}),
    ("decision", {"title": "Fees are waived for children", "why": "They cannot pay."}),
    ("decision", {"title": "Loans last a week", "why": "Demand.", "supersedes": "0001"}),
    ("decision", {"deprecate": "0001", "why": "Nothing is lent now."}),
]
INVALID_TEXTS = [
    "See [the guide](docs/glossary.md#patron), [gone](gone.md) and [this](glossary.md#nowhere).",
    '[![A plan](plan.png)](plan.pdf), <img src="x.png"> and [here](#nowhere).',
    "It signs in with ghp_" + "a1B2c3D4e5F6" * 3,
    "It is late. The desk refuses 2026-02-30.",
]
APPROVALS += [("term", {"name": "Fee", "definition": text}) for text in INVALID_TEXTS]
APPROVALS += [("decision", {"title": "Fees are waived", "why": text}) for text in INVALID_TEXTS]


@pytest.mark.parametrize(("kind", "fields"), APPROVALS)
def test_approval_never_introduces_check_errors(library, run_check, kind, fields):
    library.replace_text(
        BOARD_PATH, "## Queue", "Bound by [0001](decisions/0001-loans-last-a-month.md).\n\n## Queue"
    )
    library.commit_files({"docs/glossary.html": "<tr><td>Patron</td></tr><tr><td>Shelf Mark</td></tr>"})
    assert run_check() == []
    library.accept_change(kind, **fields)
    assert run_check("error") == []


@pytest.mark.parametrize("removed_path", [GLOSSARY_PATH, DECISION_PATH])
def test_first_term_or_decision_introduces_no_findings(library, run_check, removed_path):
    library.run_git("rm", "-q", removed_path)
    library.replace_text(GUIDE_PATH, "[patron](glossary.md#patron)", "patron")
    for path in (BOARD_PATH, "docs/README.md"):
        lines = library.read_file(path).splitlines(keepends=True)
        library.commit_files(
            {path: "".join(line for line in lines if removed_path.removeprefix("docs/") not in line)}
        )
    assert run_check() == []
    for kind, fields in (APPROVALS[0], APPROVALS[4]):
        library.accept_change(kind, **fields)
    assert run_check() == []


def stamp_all_entries(repo):
    project = repo.open_project()
    keys = [entry.id for entry in (*project.list_skills(), *project.list_rules(), *project.list_decisions())]
    for key in keys + project.list_paths("glossary", "board", "index"):
        write_verification_date(repo.open_project(), key)


def test_stamp_introduces_no_findings(library, run_check):
    library.commit_files({SKILL_PATH: "---\nname: remind\ndescription: Remind.\n---\n\nWrite.\n"})
    stamp_all_entries(library)
    assert library.run_git("status", "--porcelain").count("M ") >= 6
    assert run_check() == []


@pytest.mark.parametrize("with_history", [False, True])
def test_an_empty_project_passes_after_init_and_after_its_first_approvals(repo, run_check, with_history):
    if with_history:
        repo.commit_files({"main.py": ""}, day=get_past_date(30))
    assert repo.run_command("init", "--host", "claude,codex,gemini,cursor").returncode == 0
    assert run_check() == []
    repo.commit_files()
    for kind, fields in (APPROVALS[0], APPROVALS[4], APPROVALS[5]):
        repo.accept_change(kind, **fields)
    stamp_all_entries(repo)
    assert run_check() == []


def test_a_decision_may_name_a_deprecated_term(library, run_check):
    library.accept_change("term", name="Patron", deprecate="yes")
    library.commit_files()
    library.accept_change("decision", title="A patron may renew", why="Patrons ask.", supersedes="0001")
    assert run_check() == []
