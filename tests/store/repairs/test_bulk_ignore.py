"""`docurator ignore` with FILE:LINE or --all."""

import pytest

from docurator.store.checks.stale_claims import list_stale_claims

SKILL_DIRECTORY = ".claude/skills/ship"
RULES = (
    "# Rules\n\n"
    "- Run `python tools/a.py`, then `python tools/b.py`.\n"
    "- Read [the guide](docs/guide.md) and `lib/tools/a.py`.\n"
    "- Run `python tools/kept.py`.\n"
)
FILES = {
    "AGENTS.md": RULES,
    f"{SKILL_DIRECTORY}/SKILL.md": "---\nname: ship\ndescription: Ship.\n---\n\nRun `python tools/a.py`.\n",
    f"{SKILL_DIRECTORY}/notes.md": "# Notes\n\nRun `python tools/b.py`.\n",
    f"{SKILL_DIRECTORY}-fast/SKILL.md": "---\ndescription: Ship.\n---\n\nRun `python tools/b.py`.\n",
    "docs/plan.md": "---\nlast-verified: 2020-01-02\n---\n\n# Plan\n\nRun `python tools/a.py`.\n",
    "docs/unlinked.md": "# Page\n\nSee [the guide](guide.md).\n",
}
DELETED_PATHS = ("tools/a.py", "tools/b.py", "lib/tools/a.py", "docs/guide.md")


@pytest.fixture
def shop(repo):
    repo.commit_files(FILES | {path: f"# {path}\n" for path in (*DELETED_PATHS, "tools/kept.py")})
    repo.run_git("rm", "-q", *DELETED_PATHS)
    repo.commit_files()
    return repo


def run_ignore(repo, *arguments):
    return repo.run_json("ignore", *arguments, interactive=True)


def load_ignored_tokens(repo):
    return {path: set(reasons) for path, reasons in repo.open_project().settings["ignore"].items()}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("AGENTS.md:3",), {"AGENTS.md": {"tools/a.py", "tools/b.py"}}),
        (("AGENTS.md:4",), {"AGENTS.md": {"docs/guide.md", "lib/tools/a.py"}}),
        (("AGENTS.md", "--all"), {"AGENTS.md": set(DELETED_PATHS)}),
        (("docs/plan.md", "--all"), {"docs/plan.md": {"tools/a.py"}}),
        (("docs/unlinked.md:3",), {"docs/unlinked.md": {"guide.md"}}),
        (
            (SKILL_DIRECTORY, "--all"),
            {f"{SKILL_DIRECTORY}/SKILL.md": {"tools/a.py"}, f"{SKILL_DIRECTORY}/notes.md": {"tools/b.py"}},
        ),
    ],
)
def test_selected_claims_are_ignored_in_one_undoable_step(shop, arguments, expected):
    claims = list_stale_claims(shop.open_project(), [""])
    result = run_ignore(shop, *arguments, "--reason", "Obsolete")["result"]
    assert load_ignored_tokens(shop) == expected
    assert len(result["claims"]) == sum(map(len, expected.values()))
    assert list_stale_claims(shop.open_project(), [""]) == [
        claim for claim in claims if claim.token not in expected.get(claim.path, ())
    ]
    assert shop.run_command("undo", interactive=True).returncode == 0
    assert shop.run_git("status", "--porcelain") == ""


def test_claim_that_becomes_stale_later_is_reported(shop):
    run_ignore(shop, "AGENTS.md", "--all", "--reason", "Obsolete")
    shop.run_git("rm", "-q", "tools/kept.py")
    shop.commit_files()
    findings = shop.run_json("check")["result"]
    assert [finding["stale"] for finding in findings if finding["path"] == "AGENTS.md"] == ["tools/kept.py"]


def test_remove_accepts_a_line_or_a_whole_file(shop):
    run_ignore(shop, "AGENTS.md", "--all", "--reason", "Obsolete")
    run_ignore(shop, "AGENTS.md:4", "--remove")
    assert load_ignored_tokens(shop) == {"AGENTS.md": {"tools/a.py", "tools/b.py"}}
    run_ignore(shop, "AGENTS.md", "--all", "--remove")
    assert load_ignored_tokens(shop) == {}


@pytest.mark.parametrize("separator", [(), ("--",)])
def test_token_may_follow_the_reason(shop, separator):
    shop.run_command(
        "ignore", "AGENTS.md", "--reason", "Obsolete", *separator, "tools/a.py", interactive=True
    )
    assert load_ignored_tokens(shop) == {"AGENTS.md": {"tools/a.py"}}


@pytest.mark.parametrize(
    ("arguments", "exit_status"),
    [
        (("AGENTS.md", "--reason", "Why"), 2),
        (("AGENTS.md:3", "--all", "--reason", "Why"), 2),
        (("AGENTS.md", "tools/a.py", "--all", "--reason", "Why"), 2),
        (("AGENTS.md:5", "--reason", "Why"), 1),
        (("AGENTS.md:0", "--reason", "Why"), 1),
        (("tools", "--all", "--reason", "Why"), 1),
        (("AGENTS.md", "--all", "--reason", " "), 1),
        (("AGENTS.md", "--all", "--remove"), 1),
    ],
)
def test_invalid_selection_writes_nothing(shop, arguments, exit_status):
    assert shop.run_command("ignore", *arguments, interactive=True).returncode == exit_status
    assert shop.run_git("status", "--porcelain") == ""
