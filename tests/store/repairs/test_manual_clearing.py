"""Claims without a replacement: line edits, `ignore`, the agent's prompt and proposal warnings."""

import pytest

from docurator.store.checks import check_project
from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import build_skill_report
from docurator.store.repairs import line_edits
from docurator.store.repairs.agent_prompt import build_repair_prompt
from docurator.store.repairs.ignoring import ignore_tokens, remove_ignored_tokens
from docurator.store.repairs.line_edits import ClaimLocation
from docurator.store.retrieval.brief import build_brief
from docurator.store.review import validation
from docurator.store.review.validation import validate_pending_proposals, validate_proposal

SKILL_PATH = ".claude/skills/ship/SKILL.md"
RULES = "# Rules\n\n## Build\n\nRun `python tools/old.py`. See [the guide](docs/guide.md).\n"


@pytest.fixture
def shop(repo):
    skill = "---\nname: ship\ndescription: Ship.\n---\n\nRun `python tools/old.py`.\n"
    files = {"tools/old.py": "x = 1\n", "tools/lint.py": "import ast\n", "docs/guide.md": "# Guide\n"}
    repo.commit_files(files | {"AGENTS.md": RULES, SKILL_PATH: skill})
    repo.run_git("rm", "-q", "tools/old.py", "docs/guide.md")
    repo.run_git("mv", "tools/lint.py", "tools/check.py")
    repo.commit_files(message="Drop the old tool")
    return repo


def list_stale_tokens(repo):
    return {(f.path, f.stale) for f in check_project(repo.open_project()).findings if f.stale}


def find_line(repo, text, token="OLD"):
    repo.write_files({"AGENTS.md": text})
    line_number = text[: text.index(token)].count("\n") + 1
    return line_edits.find_claim_lines(repo.open_project(), [ClaimLocation("AGENTS.md", line_number, token)])[
        0
    ]


@pytest.mark.parametrize(
    ("text", "expected", "is_self_contained"),
    [
        ("- a\r\n- OLD\r\n- b", "- a\r\n- b", True),
        ("a\n\nOLD\n\nb\n", "a\n\nb\n", True),
        ("a\n\nOLD\n", "a\n", True),
        ("\ufeffOLD\n\nb\n", "\ufeffb\n", True),
        ("- a\n- b\n  OLD\n  - child\n- c\n", "- a\n- c\n", False),
        ("a\nOLD and\nb\n", "a\nb\n", False),
        ("| a |\n|---|\n| OLD |\n| b |\n", "| a |\n|---|\n| b |\n", True),
        ("a\n\n| OLD |\n|---|\n| b |\n", "a\n", False),
        ("```sh\na\nOLD\n```\n", "```sh\na\n```\n", True),
        ("```sh\na\nb \\\n  OLD \\\n  c\n```\n", "```sh\na\n```\n", False),
        ("a\n\n```sh\nOLD\n```\n\nb\n", "a\n\nb\n", False),
        ("---\npaths: OLD\nname: a\n---\n", "---\nname: a\n---\n", False),
    ],
)
def test_deletion_leaves_valid_markdown(repo, text, expected, is_self_contained):
    claim_line = find_line(repo, text)
    deletion = line_edits.plan_line_deletion(repo.open_project(), claim_line)
    line_edits.delete_line(repo.open_project(), claim_line, deletion)
    assert (repo.read_file("AGENTS.md"), deletion.is_self_contained) == (expected, is_self_contained)


def test_rewrite_keeps_markers_and_line_endings(repo):
    line_edits.rewrite_line(repo.open_project(), find_line(repo, "> 1. OLD  \r\n> 2. b"), "new\nmore")
    assert repo.read_file("AGENTS.md") == "> 1. new\r\n>    more  \r\n> 2. b"


def test_moved_line_is_not_written(repo):
    claim_line = find_line(repo, "- OLD\n- b\n")
    deletion = line_edits.plan_line_deletion(repo.open_project(), claim_line)
    repo.write_files({"AGENTS.md": "- a\n- OLD\n- b\n"})
    with pytest.raises(DocuratorError):
        line_edits.delete_line(repo.open_project(), claim_line, deletion)
    with pytest.raises(DocuratorError):
        line_edits.rewrite_line(repo.open_project(), claim_line, "new")
    assert repo.read_file("AGENTS.md") == "- a\n- OLD\n- b\n"


def test_ignore_applies_to_one_token_in_one_file(shop):
    ignore_tokens(shop.open_project(), {SKILL_PATH: ["tools/old.py"]}, "Generated in CI")
    assert list_stale_tokens(shop) == {("AGENTS.md", "tools/old.py"), ("AGENTS.md", "docs/guide.md")}
    assert [result.state for result in build_skill_report(shop.open_project()).values()] == ["undated"]
    for token in ("tools/old.py", "docs/guide.md"):
        assert token in build_brief(shop.open_project()).text
        ignore_tokens(shop.open_project(), {"AGENTS.md": [token]}, 'A "quoted"\nreason')
        assert token not in build_brief(shop.open_project()).text
    assert list_stale_tokens(shop) == set()
    remove_ignored_tokens(shop.open_project(), {SKILL_PATH: ["tools/old.py"]})
    assert list_stale_tokens(shop) == {(SKILL_PATH, "tools/old.py")}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# Ours\r\nbrief_bytes = 5000\r\n\r\n[check]\r\nall = true",
        '[ignore."AGENTS.md"]\n"x" = "y"  # note\n\n[check]\nall = true\n',
        '[ignore]\n"b.md" = { x = "y" }\n',
        'ignore."b.md".x = "y"\n',
        "",
    ],
)
def test_ignore_only_adds_lines_to_the_settings(shop, text):
    shop.write_files({"docurator.toml": text})
    settings = shop.open_project().settings
    ignore_tokens(shop.open_project(), {"AGENTS.md": ["tools/old.py"]}, "Why")
    reasons = settings["ignore"].get("AGENTS.md", {}) | {"tools/old.py": "Why"}
    assert shop.open_project().settings == settings | {"ignore": settings["ignore"] | {"AGENTS.md": reasons}}
    new_text = shop.read_file("docurator.toml")
    assert [line for line in new_text.splitlines() if line and line in text.splitlines()] == [
        line for line in text.splitlines() if line
    ]
    assert "\r" not in text or new_text.count("\r\n") == new_text.count("\n")


@pytest.mark.parametrize(
    ("arguments", "interactive", "code"),
    [
        (("AGENTS.md", "tools/old.py", "--reason", "Why"), False, "PERSON_ONLY"),
        (("AGENTS.md", "tools/other.py", "--reason", "Why"), True, "OBJECT_NOT_FOUND"),
        (("AGENTS.md", "tools/old.py", "--reason", " "), True, "INVALID_INPUT"),
        (("AGENTS.md", "tools/old.py", "--remove"), True, "OBJECT_NOT_FOUND"),
        (("tools", "tools/old.py", "--reason", "Why"), True, "OBJECT_NOT_FOUND"),
    ],
)
def test_refused_ignore_writes_nothing(shop, arguments, interactive, code):
    assert shop.run_json("ignore", *arguments, interactive=interactive)["error"]["code"] == code
    assert shop.run_git("status", "--porcelain") == ""


def test_malformed_ignore_setting_is_refused(shop):
    shop.write_files({"docurator.toml": '[ignore]\n"AGENTS.md" = ["tools/old.py"]\n'})
    assert shop.run_json("check")["error"]["code"] == "BAD_SETTINGS"


def test_prompt_has_the_remaining_claims_with_evidence(shop):
    secret = "ghp_" + "Zq8Lm2Vx5Rt7Nb4Kc9Wd3Hf6Jp1Gs0Ye8Ua2"  # not a real credential
    shop.write_files({"AGENTS.md": RULES.replace("Run", f"With {secret} run")})
    text = shop.run_json("prompt", "repair")["result"]["text"]
    assert text.index("## AGENTS.md") < text.index(f"## {SKILL_PATH}")
    assert f"{shop.run_git('rev-parse', 'HEAD')[:12]}: Drop the old tool" in text
    assert "Line 6: Run `python tools/old.py`." in text
    assert secret[:12] not in build_repair_prompt(shop.open_project())
    assert "## AGENTS.md" not in build_repair_prompt(shop.open_project(), ".claude/skills")
    assert shop.run_json("prompt", "repair", "tools")["error"]["code"] == "NO_CHANGE"


def test_proposal_is_warned_only_of_the_stale_claims_that_it_adds(shop):
    edit = shop.propose_change("edit", path="AGENTS.md", content=f"{RULES}\nRun `python tools/lint.py`.\n")
    shop.propose_change("rule", title="Lint", text="Use `python tools/check.py` before each commit.")
    [warning] = validate_proposal(shop.open_project(), edit).warnings
    assert "`tools/check.py`" in warning
    assert [item.warnings for item in validate_pending_proposals(shop.open_project())] == [[warning], []]
    shop.write_files({"tools/lint.py": "import ast\n"})
    assert [item.warnings for item in validate_pending_proposals(shop.open_project())] == [[], []]


def test_queue_checks_a_proposal_whose_own_analysis_timed_out(shop, monkeypatch):
    monkeypatch.setattr(validation, "_SINGLE_ANALYSIS_SECONDS", -1)
    proposal = shop.propose_change(
        "rule", title="Lint", text="Use `python tools/lint.py` before each commit."
    )
    assert validate_proposal(shop.open_project(), proposal).warnings == []
    [item] = validate_pending_proposals(shop.open_project())
    assert "`tools/check.py`" in item.warnings[0]


def test_proposal_with_a_removed_function_is_warned_of(repo):
    repo.commit_files({"cart.py": "def compute_total(items):\n    return 1\n", "AGENTS.md": "# Rules\n"})
    repo.commit_files({"cart.py": "x = 1\n"})
    proposal = repo.propose_change("rule", title="Prices", text="Always call `compute_total()`.")
    assert "compute_total" in validate_proposal(repo.open_project(), proposal).warnings[0]


def test_ignore_refuses_a_token_that_would_leave_the_finding(repo):
    rules = "# Rules\n\n- `parse_invoice` in `src/api.py` parses invoices.\n- Edit `src/util.py`.\n"
    function = "def parse_invoice(text):\n    return text\n"
    repo.commit_files({"AGENTS.md": rules, "src/api.py": "a = 1\n" + function, "src/util.py": "b = 1\n"})
    repo.commit_files({"src/api.py": "a = 1\n", "src/util.py": "b = 1\n" + function})

    def run_ignore(token):
        return repo.run_json("ignore", "AGENTS.md", token, "--reason", "Why", interactive=True)

    error = run_ignore("parse_invoice")["error"]
    assert error["code"] == "OBJECT_NOT_FOUND" and "src/api.py" in str(error)
    assert repo.open_project().settings["ignore"] == {}
    for token in ("src/util.py", "src/api.py", "src/api.py"):
        run_ignore(token)
    assert list(repo.open_project().settings["ignore"]["AGENTS.md"]) == ["src/util.py", "src/api.py"]
