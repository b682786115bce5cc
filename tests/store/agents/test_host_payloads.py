"""Payloads that are specific to one host, and words that only look like terms."""

import json

import pytest

from docurator.store.agents.hook_status import list_hook_statuses
from docurator.store.retrieval.mentions import find_mentions
from docurator.store.review import queue, usage_counts
from tests.store.agents.hosts import build_patch

GLOSSARY_PATH = "docs/glossary.md"
OLD_LINE, NEW_LINE = "- Boundary: Not an order.", "- Boundary: Not a wish list."
PATCH = build_patch(f"*** Update File: {GLOSSARY_PATH}", "@@", f"-{OLD_LINE}", f"+{NEW_LINE}")


def count_uses(repo, kind="term"):
    usage = usage_counts.load_usage(repo.open_project(), kind)
    return {name: value.unfolded_count for name, value in usage.items()}


@pytest.fixture
def send_event(shop, invoke_hook):
    def send_payload(host, event, **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(shop.root), **fields}
        return invoke_hook(host, json.dumps(payload).encode())

    return send_payload


def test_gemini_receives_the_brief_once_with_the_first_prompt_after_clear(make_agent):
    agent = make_agent("gemini")
    agent.start_session()
    assert agent.submit_prompt("hello") == ""
    assert agent.send_event("start", source="clear") == {}
    assert "Hands a request on" in agent.submit_prompt("hello")
    assert agent.submit_prompt("hello") == ""


@pytest.mark.parametrize("tag", ["task-notification", "teammate-message from='a'", "system_notification"])
def test_generated_turns_are_not_counted(shop, make_agent, tag):
    make_agent().submit_prompt(f"\n<{tag}>The cart test passed</{tag.split()[0]}>")
    assert count_uses(shop) == {}
    make_agent().submit_prompt("Why does a <task-notification> mention the cart?")
    assert count_uses(shop) == {"cart": 1}


@pytest.mark.parametrize("has_own_hooks", [False, True])
def test_copilot_counts_a_prompt_once(shop, send_event, has_own_hooks):
    shop.write_files({".github/hooks/docurator.json": '"docurator hook copilot"'} if has_own_hooks else {})
    responses = [
        send_event(host, "UserPromptSubmit", prompt="Empty the cart", timestamp="2027-01-07T12:00:00Z")
        for host in ["copilot"] * has_own_hooks + ["claude"]
    ]
    assert "Not an order" in responses[0]["additionalContext"]
    assert count_uses(shop) == {"cart": 1}
    assert [status.host for status in list_hook_statuses(shop.open_project())] == ["copilot"]


def test_claude_code_in_a_copilot_shell_is_not_copilot(shop, send_event, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    shop.write_files({".github/hooks/docurator.json": '"docurator hook copilot"'})
    response = send_event("claude", "UserPromptSubmit", prompt="Empty the cart", transcript_path="a.jsonl")
    assert list(response) == ["hookSpecificOutput"]


@pytest.mark.parametrize(
    ("host", "tool_name", "tool_input"),
    [
        ("copilot", "Edit", {"path": GLOSSARY_PATH, "old_str": OLD_LINE, "new_str": NEW_LINE}),
        ("copilot", "Write", {"path": GLOSSARY_PATH, "file_text": f"## Cart\n\nPicks.\n\n{NEW_LINE}\n"}),
        ("copilot", "Edit", PATCH),
        ("opencode", "edit", {"filePath": GLOSSARY_PATH, "oldString": OLD_LINE, "newString": NEW_LINE}),
        ("opencode", "write", {"filePath": GLOSSARY_PATH, "content": f"## Cart\n\nPicks.\n\n{NEW_LINE}\n"}),
        ("opencode", "apply_patch", {"patchText": PATCH}),
    ],
)
def test_edit_tools_are_held(shop, app_lock, send_event, host, tool_name, tool_input):
    response = send_event(host, "PreToolUse", tool_name=tool_name, tool_input=tool_input)
    assert response["hookSpecificOutput"]["permissionDecision"] == "deny"
    (proposal,) = queue.list_pending_proposals(shop.open_project())
    assert proposal.origin == host and NEW_LINE in proposal.change.fields["content"]


def test_skill_tools_are_counted(shop, send_event):
    send_event("copilot", "PreToolUse", tool_name="skill", tool_input={"skill": "publish-post"})
    send_event("opencode", "PreToolUse", tool_name="skill", tool_input={"name": "publish-post"})
    assert count_uses(shop, "skill") == {"publish-post": 2}


def test_only_codex_is_notified_that_its_script_stopped(app_lock, make_agent):
    assert "script" in make_agent("codex").replace_text(GLOSSARY_PATH, OLD_LINE, NEW_LINE)
    assert "script" not in make_agent("claude").replace_text(GLOSSARY_PATH, OLD_LINE, NEW_LINE)


@pytest.mark.parametrize("variable", ["COPILOT_CLI", "COPILOT_AGENT", "COPILOT_AGENT_SESSION_ID", "OPENCODE"])
def test_approve_is_refused_in_an_agent_shell(shop, variable):
    proposal = shop.propose_change("term", name="Till", definition="Where one pays.")
    result = shop.run_json("approve", proposal.id, interactive=True, env={variable: "1"})
    assert result["error"]["code"] == "PERSON_ONLY"


AMBIGUOUS_GLOSSARY = """# Language

**SOAP**:
The protocol of the carrier's interface.

**PIN**:
A secret of four digits.

**SKU**:
One stocked variant.

**Delivery slot**:
The hours in which a courier arrives.
_Avoid_: window, appointment
"""


@pytest.mark.parametrize(
    ("prompt", "expected_names"),
    [
        ("Pin the soap dispenser version", []),
        ("Send the PINs over SOAP", ["PIN", "SOAP"]),
        ("List the skus", ["SKU"]),
        ("Resize the browser window", []),
        ("Show the delivery window", ["window"]),
        ("Widen the window in which the courier arrives", ["window"]),
        ("Move the appointment", ["appointment"]),
    ],
)
def test_ordinary_words_are_not_mentions(repo, prompt, expected_names):
    project = repo.write_files({"CONTEXT.md": AMBIGUOUS_GLOSSARY}).open_project()
    assert [mention.name for mention in find_mentions(project, prompt)] == expected_names


def test_copilot_subagent_receives_the_brief_once(invoke_hook, send_event):
    payload = {"sessionId": "s1", "timestamp": 1, "agentName": "explore", "agent_id": "a1"}
    brief = invoke_hook("copilot", json.dumps(payload).encode())["additionalContext"]
    assert "Not an order" in brief
    assert send_event("copilot", "UserPromptSubmit", agent_id="a1", prompt=f"{brief}\n\nList files") == {}
