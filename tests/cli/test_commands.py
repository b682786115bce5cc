import os
import re
import subprocess
import termios

import pytest

from docurator.cli.registry import COMMANDS
from docurator.cli.text_wrapping import wrap_text
from tests.support import COMMAND, GLOSSARY, RULES, Repo, read_until

CONTROL_CHARACTERS = "\x1b]0;x\x07\x9b31m\u202e\u200b"
PROPOSE_ARGUMENTS = (
    "propose",
    "term",
    "Agent Router",
    "--definition",
    "Hands a request on.",
    "--boundary",
    "Not a scheduler",
)


@pytest.mark.parametrize(
    "command", [[], *([name] for name in COMMANDS), ["propose", "term"], ["propose", "edit"]]
)
def test_help_shows_an_example(repo, command):
    result = repo.run_command(*command, "--help")
    assert result.returncode == 0
    assert re.search(r"Examples?:\n.*docurator ", result.stdout)


def test_version_is_printed_and_usage_errors_exit_2(repo):
    assert re.fullmatch(r"docurator \d+\.\d+\.\d+\n", repo.run_command("--version").stdout)
    assert [
        repo.run_command(*arguments).returncode
        for arguments in (["lst"], ["list", "trems"], ["propose", "decision"])
    ] == [2, 2, 2]
    assert repo.run_json("list", "trems")["error"]["code"] == "INVALID_INPUT"


@pytest.mark.parametrize(
    ("arguments", "expected_hint"),
    [
        ("aprove x", "maybe you meant 'approve'?"),
        ("list xyz", "choose from 'terms', 'decisions',"),
        (
            "propose term X --defintion y",
            "Did you mean `--definition`?\nSee `docurator propose term --help`.",
        ),
    ],
)
def test_mistyped_argument_gets_a_suggestion(repo, arguments, expected_hint):
    result = repo.run_command(*arguments.split())
    assert result.returncode == 2
    assert expected_hint in result.stderr


def test_help_subcommand_matches_help_flag(repo):
    assert repo.run_command("help", "propose").stdout == repo.run_command("propose", "--help").stdout != ""


def test_a_narrow_terminal_still_shows_a_proposals_warning(shop):
    shop.propose_change("term", name="A batch with a rather long name", definition="What failed today")
    master_fd, slave_fd = os.openpty()
    termios.tcsetwinsize(slave_fd, (24, 50))
    subprocess.run(
        [COMMAND, "list", "queue"], cwd=shop.root, stdout=slave_fd, env=os.environ | {"NO_COLOR": "1"}
    )
    with open(master_fd), open(slave_fd):
        os.write(slave_fd, b"\0")
        lines = read_until(master_fd, b"\0").decode().splitlines()
    assert max(map(len, lines)) <= 50
    assert 'transient state: "today".' in " ".join(line.strip() for line in lines)


def test_propose_show_approve_undo(shop):
    proposal_id = shop.run_json(*PROPOSE_ARGUMENTS, cwd="docs")["result"]["id"]
    (item,) = shop.list_entries("queue")
    assert (
        item.items()
        >= {
            "id": proposal_id,
            "kind": "term",
            "title": "Agent Router",
            "warnings": [],
            "conflict": False,
        }.items()
    )
    assert "+| **Agent Router** |" in shop.run_command("show", proposal_id).stdout
    assert shop.run_command("approve", proposal_id, interactive=True).returncode == 0
    assert shop.run_json("show", "agent router")["result"]["path"] == "docs/glossary.md"
    assert "Add term: Agent Router" in shop.run_command("undo", interactive=True).stdout
    assert shop.read_file("docs/glossary.md") == GLOSSARY


@pytest.mark.parametrize("run_options", [{}, {"interactive": True, "env": {"CODEX_THREAD_ID": "1"}}])
def test_verdicts_require_an_interactive_user(shop, run_options):
    proposal_id = shop.run_json(*PROPOSE_ARGUMENTS)["result"]["id"]
    for arguments in (("approve", proposal_id), ("reject", proposal_id), ("undo",)):
        assert shop.run_json(*arguments, **run_options)["error"]["code"] == "PERSON_ONLY"
    assert shop.run_json("reject", proposal_id, interactive=True, env={"CLAUDECODE": "1"})["ok"]


def test_unknown_id_aborts_a_batch_before_any_write(shop):
    proposal_id = shop.run_json(*PROPOSE_ARGUMENTS)["result"]["id"]
    assert shop.run_command("approve", proposal_id, "p-nothing", interactive=True).returncode == 1
    assert shop.read_file("docs/glossary.md") == GLOSSARY


def test_edit_path_is_relative_to_the_working_directory(shop):
    result = shop.run_json("propose", "edit", "../AGENTS.md", stdin=RULES + "- More.\n", cwd="docs")["result"]
    assert result["title"] == "AGENTS.md"
    assert shop.run_json("propose", "edit", "../x.md", stdin="x")["error"]["code"] == "OUTSIDE_PROJECT"
    assert shop.run_json("propose", "edit", "AGENTS.md", stdin="")["error"]["code"] == "INVALID_INPUT"


def test_under_ci_the_patch_is_printed(shop):
    result = shop.run_command(*PROPOSE_ARGUMENTS, env={"CI": "true"})
    assert "will not survive" in result.stderr and "+++ b/docs/glossary.md" in result.stdout


def test_used_increments_counts_without_modifying_the_worktree(shop):
    assert shop.run_command("used", "cart", "Cart").returncode == 0
    assert 'Did you mean "Cart"' in shop.run_command("used", "Deploy", "Carts").stderr
    assert [term["frequency"] for term in shop.list_entries("terms")] == [1, 0, 0]
    assert shop.run_git("status", "--porcelain") == ""


def test_control_characters_are_escaped_in_every_output(shop):
    shop.write_files({"docs/glossary.md": GLOSSARY.replace("paying", CONTROL_CHARACTERS)})
    proposal_id = shop.run_json(
        "propose", "term", "Lot", "--definition", f"a{CONTROL_CHARACTERS}b", "--origin", CONTROL_CHARACTERS
    )["result"]["id"]
    for arguments in (
        ["list", "terms"],
        ["list", "queue"],
        ["show", proposal_id],
        ["show", "Checkout"],
        ["brief"],
        ["search", "part"],
    ):
        for output in (shop.run_command(*arguments).stdout, shop.run_command(*arguments, "--json").stdout):
            assert output and not set(output) & set("\x1b\x07\x9b\u202e\u200b"), arguments
    assert "<U+202E>" in shop.run_command("show", proposal_id).stdout


@pytest.mark.parametrize(
    "arguments",
    [("list", "terms"), ("list", "decisions"), ("list", "board"), ("list", "queue"), PROPOSE_ARGUMENTS],
)
def test_command_with_warm_cache_imports_no_parser_or_tui(shop, arguments):
    shop.run_command(*arguments)
    import_log = shop.run_command(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "sqlite3" in import_log
    assert not re.findall(r"\| +(textual|rich|markdown_it|yaml|mcp)$", import_log, re.MULTILINE)


def test_completion_is_valid_bash_and_includes_flags(repo):
    script = repo.run_command("completion", "bash").stdout
    assert "--rename-to" in script
    assert subprocess.run(["bash", "-n"], input=script, text=True).returncode == 0


def test_demo_has_a_queue_and_every_freshness_state(repo):
    assert repo.run_command("demo", "--keep", "sample").returncode == 0
    demo = Repo(repo.root / "sample")
    states = {skill["name"]: skill["freshness"] for skill in demo.list_entries("skills")}
    assert states == {
        "publish-post": "broken",
        "import-orders": "drifted",
        "refund-order": "aging",
        "release": "fresh",
    }
    assert [item["kind"] for item in demo.list_entries("queue")] == [
        "term",
        "decision",
        "term",
        "outside",
        "repair",
    ]
    assert {"Cart", "预售单"} <= {term["name"] for term in demo.list_entries("terms")}


def test_bash_completes_ids_skills_hosts_and_files_and_expands_no_name(shop):
    skill_template = "---\nname: {}\ndescription: Do it.\n---\n"
    shop.write_files(
        {
            ".claude/skills/a/SKILL.md": skill_template.format("publish"),
            ".claude/skills/b/SKILL.md": skill_template.format("p$(>ran)"),
        }
    )
    proposal = shop.propose_change("term", name="Lot", definition="One picking.")
    script = shop.run_command("completion", "bash").stdout

    def get_completions(line):
        completion_call = (
            f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}; _shtab_docurator; echo ${{COMPREPLY[@]}}"
        )
        env = os.environ | {"PATH": os.path.dirname(COMMAND) + os.pathsep + os.environ["PATH"]}
        result = subprocess.run(
            ["bash", "-c", script + completion_call], cwd=shop.root, env=env, capture_output=True, text=True
        )
        return result.stdout.split()

    assert get_completions("docurator approve p") == [proposal.id]
    assert get_completions("docurator verify p") == ["publish"]
    assert get_completions("docurator init --host c") == ["claude", "codex", "cursor", "copilot"]
    assert get_completions("docurator propose edit AG") == ["AGENTS.md"]
    assert not (shop.root / "ran").exists()


def test_text_wraps_at_word_boundaries_only_in_a_terminal():
    sentence = "Trust the folder, then approve the server. 先信任此文件夹再批准服务器"
    master_fd, slave_fd = os.openpty()
    termios.tcsetwinsize(slave_fd, (24, 24))
    with open(master_fd), open(slave_fd, "w") as terminal, open(os.devnull, "w") as pipe:
        assert wrap_text(sentence, 2, terminal).splitlines() == [
            "  Trust the folder, then",
            "  approve the server.",
            "  先信任此文件夹再批准服",
            "  务器",
        ]
        assert wrap_text(sentence, 2, pipe) == f"  {sentence}\n"


def test_queue_listing_names_the_branch(shop):
    shop.run_git("switch", "-qc", "topic")
    proposal = shop.propose_change("term", name="Till", definition="Where one pays.")
    assert shop.run_command("list", "queue").stdout == f"{proposal.id}\tadd\tterm\ttest\tTill\t\ttopic\n"
