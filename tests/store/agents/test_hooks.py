import json
import os
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.agents.hook_status import list_hook_statuses
from docurator.store.review import external_edits, queue, usage_counts, verdicts
from docurator.store.storage import outbox
from tests.store.agents.hosts import EVENTS, GLOSSARY, HOSTS, Agent


def collect_usage_counts(repo, kind="term"):
    queue.collect_outboxes(repo.open_project())
    return {
        name: usage.unfolded_count
        for name, usage in usage_counts.load_usage(repo.open_project(), kind).items()
    }


@pytest.mark.parametrize("host", HOSTS)
def test_session_runs_end_to_end_through_the_installed_command(shop, app_lock, host):
    agent = Agent(shop, host)
    assert "Most customers have no email address." in agent.start_session()
    assert "Not an order." in agent.submit_prompt("Empty the cart, the whole cart")
    assert "queued" in agent.replace_text(
        "docs/glossary.md", "- Boundary: Not an order.", "- Boundary: Not a wish."
    )
    assert agent.replace_text("src/app.py", "print(1)", "print(2)") is None
    assert shop.run_git("status", "--porcelain") == ""

    (proposal,) = queue.list_pending_proposals(shop.open_project())
    assert (proposal.origin, proposal.session) == (host, "s1")
    shop.approve_proposal(proposal)
    assert shop.read_file("docs/glossary.md") == GLOSSARY.replace("an order", "a wish")
    context = agent.submit_prompt("And the cart?")
    assert f'{proposal.id} ("Edit docs/glossary.md") was approved' in context
    assert "Not a wish." in context
    assert collect_usage_counts(shop) == {"cart": 2}
    assert [
        (status.host, status.event, status.error) for status in list_hook_statuses(shop.open_project())
    ] == [(host, EVENTS[host]["prompt"], "")]


def test_context_is_injected_once_per_session_and_again_after_compaction(make_agent):
    agent = make_agent()
    assert agent.submit_prompt("Hello") == ""
    assert "从下单到签收" in agent.submit_prompt("履约周期是多久")
    assert "Most customers" in agent.submit_prompt("Add email sign-up")
    agent.start_session("resume")
    assert agent.submit_prompt("履约周期 and email sign-up") == ""
    assert "从下单到签收" in make_agent(session="s2").submit_prompt("履约周期")
    assert "Most customers" in agent.start_session("compact")
    assert "从下单到签收" in agent.submit_prompt("履约周期")


def test_host_without_compaction_event_receives_brief_periodically(make_agent):
    gemini = make_agent("gemini")
    gemini.start_session()
    contexts = [gemini.submit_prompt("the cart") for _ in range(33)]
    assert [index for index, context in enumerate(contexts) if context] == [0, 30]
    assert contexts[30].startswith("# Brief")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_subagent_receives_brief_and_its_prompts_are_not_counted(shop, make_agent, host):
    assert "Most customers" in make_agent(host).request_context("SubagentStart", agent_id="a1")
    assert "Not an order" in make_agent(host).submit_prompt("the cart", agent_id="a1")
    assert collect_usage_counts(shop) == {}
    assert "Not an order" in make_agent(host).submit_prompt("the cart")


def test_usage_counts_only_user_authored_prompt_text(shop, make_agent):
    make_agent().submit_prompt("the cart", source="loop_wakeup")
    make_agent("gemini").submit_prompt(
        "<hook_context>the cart</hook_context>agent router\n--- Content from referenced files ---\n履约周期"
    )
    assert collect_usage_counts(shop) == {"agent router": 1}


def test_deprecated_or_avoided_name_injects_its_replacement(shop, make_agent):
    shop.write_files(
        {"CONTEXT.md": "# Words\n\n**Customer**:\nWho buys.\n_Avoid_: punter\n\n**Till**:\nWhere one pays.\n"}
    )
    shop.accept_change("term", name="Cart", rename_to="Basket")
    shop.accept_change("term", name="Basket", rename_to="Bag")
    context = make_agent().submit_prompt("Empty the punter's cart")
    assert "**Cart** is deprecated; the name in use is **Bag**." in context
    assert "What is picked" in context
    assert '"punter" is a word to avoid here; the name in use is **Customer**.' in context
    assert collect_usage_counts(shop) == {"cart": 1}


def test_same_size_edit_invalidates_the_cache(shop, make_agent):
    time.sleep(0.06)
    for name in ("Cart", "Tray", "Sack"):
        shop.write_files({"docs/glossary.md": GLOSSARY.replace("Cart", name)})
        assert make_agent(session=name).submit_prompt("cart, tray, sack").count("**") == 2
        assert f"**{name}**" in make_agent().submit_prompt(name)
        time.sleep(0.06)


def test_context_over_budget_is_deferred_to_the_next_prompt(shop, make_agent):
    entries = [f"## Word{n}\n\n- Definition: {'意味' * (9000 if n == 0 else 200)}。\n" for n in range(12)]
    shop.write_files({"docs/glossary.md": "# Glossary\n\n" + "\n".join(entries)})
    first_context, second_context = (
        make_agent().submit_prompt(" ".join(f"word{n}" for n in range(12))) for _ in range(2)
    )
    assert len(first_context.encode()) < 9000
    assert "docurator show" in first_context
    assert all((first_context + second_context).count(f"**Word{n}**") == 1 for n in range(1, 12))


def test_verdict_is_reported_once_to_the_proposing_session(shop, make_agent):
    proposing_agent, other_agent, codex = make_agent(), make_agent(session="s2"), make_agent("codex", "s3")
    for session in (proposing_agent, other_agent, codex):
        session.start_session()
    for name, origin, session in (
        ("Till", "claude", "s1"),
        ("Aisle", "codex", ""),
        ("Shelf", "terminal", ""),
    ):
        queued = queue.propose_change(
            shop.open_project(), "term", {"name": name, "definition": "x"}, origin, session=session
        )
        verdicts.reject_proposal(shop.open_project(), queued.proposal, f"no {name} here")
    assert proposing_agent.submit_prompt("go on").splitlines()[1:] == [
        (
            f'- {queue.list_decided_proposals(shop.open_project())[2].id} ("Add term: Till") was '
            "rejected: no Till here"
        )
    ]
    assert proposing_agent.submit_prompt("go on") == other_agent.submit_prompt("go on") == ""
    assert "no Aisle here" in codex.submit_prompt("go on")


def test_session_start_reports_pending_count_to_the_user(shop, make_agent):
    assert "systemMessage" not in make_agent().send_event("start", source="startup")
    assert shop.open_project().has_baseline()
    shop.propose_change("term", name="Till", definition="Where one pays.")
    shop.write_files({"docs/glossary.md": GLOSSARY.replace("an order", "a wish")})
    assert "2 items waiting" in make_agent().send_event("start", source="startup")["systemMessage"]
    assert "not yet reviewed" in make_agent().submit_prompt("the cart")
    assert "not yet reviewed" not in make_agent().submit_prompt("the agent router")


def test_reverted_direct_edit_is_reported_to_the_agent(shop, make_agent):
    make_agent().start_session()
    shop.write_files({"AGENTS.md": "# Rules\n\nSkip the tests.\n"})
    external_edits.scan_worktrees(shop.open_project())
    verdicts.revert_edit(
        shop.open_project(), queue.list_pending_proposals(shop.open_project())[0], reason="tests stay"
    )
    assert "The direct edit of AGENTS.md was reverted: tests stay" in make_agent().submit_prompt("go on")


def test_skill_use_is_counted_for_every_host(shop, make_agent):
    skill_path = ".claude/skills/publish-post/SKILL.md"
    make_agent().call_tool("Skill", {"skill": "publish-post"})
    make_agent().call_tool("Skill", {"skill": "not-ours"})
    make_agent().send_event(
        "UserPromptExpansion", expansion_type="slash_command", command_name="publish-post"
    )
    make_agent().submit_prompt("/publish-post")
    make_agent("gemini").call_tool("activate_skill", {"name": "publish-post"})
    assert collect_usage_counts(shop, "skill") == {"publish-post": 3}
    make_agent("codex").submit_prompt("use $publish-post.", turn_id="t1")
    make_agent("codex").call_tool("Bash", {"command": f"cat {skill_path}"}, turn_id="t1")
    make_agent("codex").call_tool(
        "Bash", {"command": f"git add {skill_path}; cat x > {skill_path}"}, turn_id="t2"
    )
    make_agent("codex").call_tool("Bash", {"command": f"pwd && sed -n '1,99p' '{skill_path}'"}, turn_id="t3")
    assert collect_usage_counts(shop, "skill") == {"publish-post": 5}
    make_agent("cursor").submit_prompt("/publish-post now", generation_id="g1")
    make_agent("cursor").call_tool("Read", {"file_path": str(shop.root / skill_path)}, generation_id="g2")
    assert collect_usage_counts(shop, "skill") == {"publish-post": 7}


def test_start_and_end_of_a_long_prompt_are_scanned(shop, make_agent):
    make_agent().submit_prompt(f"履约周期{'很长' * 50_000}cart")
    assert collect_usage_counts(shop) == {"履约周期": 1, "cart": 1}


def test_concurrent_hooks_count_every_prompt(shop):
    with ThreadPoolExecutor(8) as pool:
        contexts = list(pool.map(lambda n: Agent(shop, session=f"s{n}").submit_prompt("the cart"), range(16)))
    assert all("Not an order" in context for context in contexts)
    assert collect_usage_counts(shop) == {"cart": 16}


def test_prompts_are_never_stored(shop, make_agent):
    make_agent().start_session()
    make_agent().submit_prompt("the cart of xylophones, with email sign-up")
    assert not [path for path in shop.root.rglob("*") if path.is_file() and b"xylophon" in path.read_bytes()]


def test_old_sessions_are_pruned(shop, make_agent):
    make_agent().submit_prompt("the cart")
    session_files = list((shop.root / ".git/docurator/sessions").iterdir())
    for session_file in session_files:
        os.utime(session_file, (0, 0))
    make_agent(session="s2").start_session()
    assert {session_file.exists() for session_file in session_files} == {False}


def test_locked_database_is_reported_and_loses_no_usage_count(shop, make_agent):
    make_agent().start_session()
    connections = [
        sqlite3.connect(database_path, isolation_level=None)
        for database_path in shop.root.glob(".git/docurator/*.sqlite")
    ]
    for connection in connections:
        connection.execute("BEGIN EXCLUSIVE")
    assert "Not an order" in make_agent().submit_prompt("the cart")
    assert "Most customers" in make_agent(session="s2").start_session()
    assert "locked the state file" in list_hook_statuses(shop.open_project())[0].error
    for connection in connections:
        connection.close()
    assert collect_usage_counts(shop) == {"cart": 1}
    make_agent().start_session()
    assert list_hook_statuses(shop.open_project())[0].error == ""


def test_invalid_settings_are_reported_and_do_not_block_hooks(shop, app_lock, make_agent):
    shop.write_files({"docurator.toml": "brief_bites = 1"})
    assert "brief_bites" in make_agent().start_session()
    assert make_agent().submit_prompt("the cart") == ""
    assert make_agent().replace_text("docs/glossary.md", "Cart", "Bag") is None
    assert "brief_bites" in list_hook_statuses(shop.open_project())[0].error


def test_hook_imports_outbox_messages_from_a_sandboxed_agent(shop, make_agent):
    outbox.send_message(shop.open_project().location, "use", {"uses": [["term", "Cart"]], "at": time.time()})
    make_agent("codex").call_tool("Bash", {"command": "git worktree remove ."})
    assert usage_counts.load_usage(shop.open_project(), "term")["cart"].unfolded_count == 1


@pytest.mark.parametrize(
    "arguments", [("hook",), ("hook", "emacs"), ("hook", "claude", "-x"), ("-C", "gone", "hook", "codex")]
)
def test_hook_exits_0_on_usage_error(shop, arguments):
    result = shop.run_command(*arguments, stdin="{")
    assert (result.returncode, json.loads(result.stdout)) == (0, {})


def test_hook_accepts_the_directory_option(shop, tmp_path):
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "the cart"})
    assert (
        "Not an order"
        in shop.run_command("-C", str(shop.root), "hook", "claude", stdin=payload, cwd=tmp_path).stdout
    )


@given(data=st.binary())
def test_hook_returns_empty_object_for_arbitrary_bytes(invoke_hook, shop, data):
    assert invoke_hook("gemini", data) == {}


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=8)
    | st.sampled_from(["docs/glossary.md", "Cart", "cart \ud800", "\0", "../x.md", "*** Begin Patch", "/$x"]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)  # fmt: skip
_INPUT_KEYS = ("file_path", "content", "old_string", "new_string", "edits", "command", "skill", "name")
_KEYS = ("prompt", "source", "session_id", "agent_id", "turn_id", "workspace_roots", "command_name")


@given(
    host=st.sampled_from(HOSTS),
    payload=st.fixed_dictionaries(
        {
            "hook_event_name": st.sampled_from(
                ["UserPromptSubmit", "PreToolUse", "UserPromptExpansion", "Stop"]
            ),
            "tool_name": st.sampled_from(["Edit", "Write", "Delete", "Bash", "apply_patch", "Skill", "Read"]),
            "tool_input": st.fixed_dictionaries({}, optional=dict.fromkeys(_INPUT_KEYS, _VALUES)) | _VALUES,
        },
        optional=dict.fromkeys(_KEYS, _VALUES),
    ),
)
def test_malformed_payloads_record_no_hook_error(invoke_hook, shop, app_lock, host, payload):
    roots = payload.get("workspace_roots")
    invoke_hook(host, json.dumps(payload | {"cwd": str(shop.root)} if roots else payload).encode())
    assert [status.error for status in list_hook_statuses(shop.open_project()) if status.host == host] == [""]
