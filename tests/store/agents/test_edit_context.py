"""An agent that edits a file receives the decisions that govern it."""

import json
import subprocess
import sys
import time

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.sources.decisions.governed_paths import list_governing_decisions
from tests.support import COMMAND

RECORD = "# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n"
LEDGER_PATH = "docs/adr/0001-ledger.md"


def make_record(text="Rows are only appended.", front_matter="", status="Accepted", number=1):
    body = RECORD.format(number=number, title="The ledger is append-only", status=status, text=text)
    return f"---\n{front_matter}\n---\n{body}" if front_matter else body


def list_governed_paths(repo, *paths):
    return [path for _, matched in list_governing_decisions(repo.open_project(), paths) for path in matched]


def send_event(repo, host, name, session="one", **payload):
    payload = {"hook_event_name": name, "session_id": session, "cwd": str(repo.root), **payload}
    return json.loads(repo.run_command("hook", host, stdin=json.dumps(payload)).stdout)


def send_edit(repo, path, host="claude", name="PreToolUse", tool="Write", **options):
    tool_input = {"file_path": str(repo.root / path), "content": "x\n"}
    return send_event(repo, host, name, tool_name=tool, tool_input=tool_input, **options)


@pytest.fixture
def ledger(repo):
    repo.commit_files({LEDGER_PATH: make_record(front_matter='scope: ["billing/**"]')})
    return repo


@pytest.mark.parametrize(
    "front_matter",
    [
        'scope:\n  - "billing/**"\n  - "!billing/tests/**"',
        'scope: "billing/**, !billing/tests"',
        "scope: billing/*.{py,sql}",
    ],
)
@pytest.mark.parametrize("prefix, line_ending", [("", "\n"), ("\ufeff", "\r\n")])
def test_declared_scope_replaces_named_paths(repo, front_matter, prefix, line_ending):
    text = make_record("Unlike `web/cart.py`.", front_matter)
    repo.commit_files({LEDGER_PATH: prefix + text.replace("\n", line_ending)})
    assert list_governed_paths(repo, "billing/a.py", "billing/tests/a.py", "web/cart.py") == ["billing/a.py"]


def test_decision_without_scope_governs_specific_source_paths(repo):
    text = (
        "See `src/billing/`, src/api/rows.ts:12, [the job](../../jobs/close.go) `Ledger.ts`, `main.py`.\n"
        "Not `src/`, `packages/core`, `package.json`, `docs/setup/`, read/write or https://example.com/lib/x.js.\n\n"
        "```\nsrc/sample.py\n```"
    )
    repo.commit_files({LEDGER_PATH: make_record(text)})
    expected = ["src/billing/a.py", "src/api/rows.ts", "jobs/close.go", "src/db/Ledger.ts", "main.py"]
    others = ["src/a.py", "packages/core/a.ts", "package.json", "docs/setup/a.md", "read/write/a.py"]
    assert list_governed_paths(repo, *expected, *others, "lib/x.js", "src/sample.py", "a/main.py") == expected


@pytest.mark.parametrize(
    "front_matter, text",
    [
        ("scope: src/db/**", ""),
        ("scope: packages/api/src/db", ""),
        ("", "`db/rows.py`"),
        ("", "`packages/api/src/db/`"),
    ],
)
def test_package_decision_governs_paths_of_its_package(repo, front_matter, text):
    repo.commit_files(
        {f"packages/api/{LEDGER_PATH}": make_record(text, front_matter), "packages/api/package.json": "{}"}
    )
    paths = ["packages/api/src/db/rows.py", "packages/web/src/db/rows.py"]
    assert list_governed_paths(repo, *paths) == paths[:1]


@pytest.mark.parametrize("status", ["Proposed", "Deprecated", "Rejected"])
def test_inactive_decision_governs_nothing(repo, status):
    repo.commit_files({LEDGER_PATH: make_record(front_matter="scope: billing/**", status=status)})
    assert list_governed_paths(repo, "billing/a.py") == []


@pytest.mark.parametrize(
    "files",
    [
        {},
        {LEDGER_PATH: make_record()},
        {f"docs/adr/000{n}-a.md": make_record(front_matter="scope: old/**", number=n) for n in (1, 2, 3)},
        {"DECISIONS.md": "# Decisions\n\n## 2026-01-02: Use one queue\n\n**Why:** It is simple.\n"},
        {"DECISIONS.md": "# Decisions\n\n- 2026-01-02: Use one queue.\n- 2026-01-03: Use UTC.\n"},
        {"DECISIONS.md": "| Date | Decision | Why |\n|---|---|---|\n| 2026-01-02 | UTC | Simple |\n"},
        {".intent/decisions/.keep": ""},
    ],
)
def test_proposed_scope_is_written_in_every_format(repo, files):
    repo.commit_files(files)
    repo.accept_change(
        "decision", title="Amounts are integers", why="Floats round.", scope="pay/**, *.{sql,ddl}"
    )
    repo.accept_change("decision", title="Receipts are sent by email", why="Paper is slow.")
    matches = list_governing_decisions(repo.open_project(), ["pay/a.py", "db/a.sql", "web/a.py", "old/a.py"])
    new_matches = [(decision.title, paths) for decision, paths in matches if "ledger" not in decision.title]
    assert new_matches == [("Amounts are integers", ["pay/a.py", "db/a.sql"])]


@pytest.mark.parametrize("scope", ["../other/**", "C:/src", "a`b", "src\\db", "/", "a\x1b[0m"])
def test_invalid_scope_is_refused(repo, scope):
    with pytest.raises(DocuratorError) as error:
        repo.propose_change("decision", title="Amounts are integers", scope=scope)
    assert error.value.code == "INVALID_INPUT"


def test_decision_is_sent_once_a_session_without_a_permission_decision(ledger):
    output = send_edit(ledger, "billing/new/rows.py")["hookSpecificOutput"]
    assert output.keys() == {"hookEventName", "additionalContext"}
    assert "append-only" in output["additionalContext"]
    assert send_edit(ledger, "billing/other.py") == {}
    assert send_edit(ledger, "web/page.py", session="two") == {}
    assert "append-only" in str(send_edit(ledger, "billing/other.py", session="two"))


def test_patch_receives_the_decision_of_any_of_its_files(ledger):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Add File: billing/a.py\n+x\n*** End Patch"
    response = send_event(
        ledger, "codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": patch}
    )
    assert "append-only" in response["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    "host, tool_event, tool, prompt_event",
    [
        ("gemini", "BeforeTool", "write_file", "BeforeAgent"),
        ("cursor", "preToolUse", "Write", "beforeSubmitPrompt"),
    ],
)
def test_host_without_tool_context_receives_it_with_the_next_prompt(
    ledger, host, tool_event, tool, prompt_event
):
    assert send_edit(ledger, "billing/a.py", host, tool_event, tool) == {}
    assert "append-only" in str(send_event(ledger, host, prompt_event, prompt="Continue."))
    send_edit(ledger, "billing/b.py", host, tool_event, tool)
    assert send_event(ledger, host, prompt_event, prompt="Continue.") == {}


def test_changed_scope_applies_to_the_next_edit(ledger):
    time.sleep(0.06)  # a fingerprint is stable after one clock tick
    assert send_edit(ledger, "web/page.py") == {}
    ledger.write_files({LEDGER_PATH: make_record(front_matter="scope: web/**")})
    assert "append-only" in str(send_edit(ledger, "web/page.py"))


def test_unrelated_edit_loads_no_decision_code(ledger):
    for _ in range(2):  # the first call creates the state directory
        time.sleep(0.06)
        send_edit(ledger, "web/page.py")
    tool_input = {"file_path": "web/page.py", "content": ""}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": tool_input}
    result = subprocess.run(
        [sys.executable, "-X", "importtime", COMMAND, "hook", "claude"],
        input=json.dumps(payload),
        cwd=ledger.root,
        capture_output=True,
        text=True,
    )
    assert "scope_filter" in result.stderr
    assert "sources.decisions" not in result.stderr
