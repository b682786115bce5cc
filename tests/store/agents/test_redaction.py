"""A credential in any kind of entry or proposal reaches no generated output."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from docurator.cli.dispatch import dispatch_command
from docurator.store.core.redaction import redact_text
from docurator.store.core.text import truncate_text
from docurator.store.retrieval.brief import build_brief
from docurator.store.review import external_edits, queue, verdicts
from tests.support import COMMAND

SECRET = "Zq8Lm2Vx5Rt7Nb4Kc9Wd3Hf6Jp1Gs0Ye8Ua2"  # not a real credential
TOKEN = f"ghp_{SECRET}"
TEXT = f"The courier signs in with {TOKEN} daily"
FILES = {
    "docs/glossary.md": f"# Glossary\n\n## Courier\n\n{TEXT}.\n\n- Boundary: {TEXT}.\n- Aliases: {TOKEN}\n\n"
    f"## Escaped courier\n\nUses ghp\\_{SECRET}.\n\n## Key {TOKEN}\n\nThe courier's key.\n",
    "docs/adr/0001-courier.md": f"# 1. {TEXT}\n\n## Status\n\nAccepted\n\n## Context\n\n{TEXT}.\n",
    "docs/STATE.md": f"# State\n\n## Now\n\n- [ ] {TEXT}\n\n## Waiting on a human\n\n- {TEXT}\n\n"
    f"## Log\n\n- 2026-01-05 {TEXT}\n\n## Lessons\n\n- {TEXT}\n",
    "docs/plans/01-courier.md": f"---\nstatus: in-progress\n---\n# {TEXT}\n\n- [ ] {TEXT}\n",
    "docs/guide.md": f"# Guide\n\n{TEXT} {'and ' * 40}[courier]({TOKEN}.md)\n",
    "AGENTS.md": f"# Rules\n\n## {TEXT}\n\n- {TEXT}\n",
    ".claude/skills/courier/SKILL.md": f"---\nname: courier\ndescription: {TEXT}\n---\n{TEXT}\n",
}
PROPOSALS = (
    ("term", {"name": f"Van {TOKEN}", "definition": TEXT}),
    ("decision", {"title": f"Vans use {TOKEN}", "why": TEXT}),
    ("rule", {"title": f"Vans use {TOKEN}", "text": TEXT}),
    ("skill", {"name": "van", "text": TEXT, "description": TEXT}),
    ("edit", {"path": "docs/vans.md", "content": f"# Vans\n\n{TEXT}\n", "why": TEXT}),
)


def assert_redacted(output):
    fragments = (SECRET[start : start + 8].lower() for start in range(len(SECRET) - 7))
    assert not any(fragment in output.lower() for fragment in fragments), output


@pytest.fixture
def shop(repo):
    repo.commit_files(FILES)
    external_edits.scan_worktrees(repo.open_project())
    repo.run_command("intent", "create", "PLACEHOLDER")
    repo.run_command("snap", "create", "PLACEHOLDER", "--why", "PLACEHOLDER")
    for path in (repo.root / ".intent").glob("*/*.json"):
        path.write_text(path.read_text().replace("PLACEHOLDER", TEXT))
    for kind, fields in PROPOSALS:
        queue.propose_change(repo.open_project(), kind, fields, "claude", TEXT, TEXT)
    return repo.write_files({"AGENTS.md": f"{FILES['AGENTS.md']}\n## Trucks use {TOKEN}\n\n- {TEXT}\n"})


def test_commands_and_the_html_page_are_redacted(shop, capfd):
    project = shop.open_project()
    entries = (
        *project.list_terms(),
        *project.list_decisions(),
        *project.list_skills(),
        *project.list_rules(),
    )
    commands = [
        *(("list", kind) for kind in ("terms", "decisions", "board", "skills", "rules", "queue")),
        *(("show", entry.id) for entry in entries),
        *(("search", words) for words in ("courier", "daily", "ghp")),
        *(("brief",), ("brief", "courier"), ("inspect",), ("intent", "list"), ("snap", "list")),
        *(("check",), ("check", "--format", "github"), ("sync",), ("context",)),
    ]
    for command in commands:
        for flags in ((), ("--json",)):
            assert dispatch_command(["-C", str(shop.root), *command, *flags]) == (command[0] == "check"), (
                command
            )
            output = "".join(capfd.readouterr())
            assert output
            assert_redacted(output)
    assert "GitHub token masked" in shop.read_file("docs/glossary.html")
    assert_redacted(shop.read_file("docs/glossary.html"))


def test_hook_responses_are_redacted(shop, invoke_hook, app_lock):
    def send_event(name, **payload):
        payload |= {"hook_event_name": name, "session_id": "s1", "cwd": str(shop.root)}
        output = json.dumps(invoke_hook("claude", json.dumps(payload).encode()))
        assert_redacted(output)
        return output

    assert "masked" in send_event("SessionStart")
    assert "masked" in send_event("SubagentStart")
    project = shop.open_project()
    verdicts.reject_proposal(project, queue.list_pending_proposals(project)[0], TEXT)
    assert "masked" in send_event("UserPromptSubmit", prompt="How does the courier sign in daily?")
    edit = {"file_path": str(shop.root / "docs/glossary.md"), "old_string": "## Key", "new_string": "## Lock"}
    assert "deny" in send_event("PreToolUse", tool_name="Edit", tool_input=edit)


async def test_mcp_results_are_redacted(shop):
    server = StdioServerParameters(command=COMMAND, args=["mcp"], cwd=shop.root, env=dict(os.environ))
    async with Client(server) as client:
        for tool, arguments in (
            ("brief", {}),
            ("search", {"words": "courier"}),
            ("propose", {"kind": "decision", "name": f"Bikes use {TOKEN}", "text": TEXT}),
            ("record", {"kind": "log", "what": TEXT}),
            ("used", {"names": [f"Key {TOKEN}"]}),
            ("brief", {"worktree": TOKEN}),
        ):
            output = (await client.call_tool(tool, arguments)).content[0].text
            assert "masked" in output
            assert_redacted(output)


def test_the_diff_of_an_external_edit_is_not_redacted(shop):
    (item,) = [item for item in shop.list_entries("queue") if item["kind"] == "outside"]
    assert f"+- {TEXT}" in shop.run_command("show", item["id"]).stdout
    assert f"+- {TEXT}" in shop.run_json("show", item["id"])["result"]["patch"]


def test_a_mask_that_is_longer_than_its_secret_stays_within_the_budget(repo):
    terms = "".join(f"## Db{index}\n\nAt pg://u:k9#Lq2!z@host.\n\n" for index in range(40))
    project = repo.write_files({"docs/glossary.md": f"# Glossary\n\n{terms}"}).open_project()
    text = build_brief(project, budget=1000).text
    assert "password masked" in text and len(text.encode()) <= 1000


@given(st.integers(2, 90))
def test_truncation_leaves_no_fragment_of_a_credential(max_length):
    text = truncate_text(TEXT, max_length)
    assert len(text) <= max_length
    assert_redacted(redact_text(text))


def test_search_escapes_a_newline_in_a_file_name(repo):
    repo.commit_files({"docs/a\nforged.md": "# Guide\n\nAbout couriers.\n"})
    assert "docs/a␊forged.md:" in repo.run_command("search", "couriers").stdout
