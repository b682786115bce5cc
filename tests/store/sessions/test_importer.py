"""Importing past sessions and notes from the hosts' stores."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docurator.store.freshness import build_report, format_headline
from docurator.store.retrieval.brief import build_brief
from docurator.store.review import usage_counts
from docurator.store.sessions.failures import add_failure_evidence
from docurator.store.sessions.importer import import_sessions
from docurator.store.sessions.offer import take_import_offer
from tests import transcripts
from tests.transcripts import get_claude_directory, write_claude_session

SKILL = "---\nname: ship\ndescription: Ship it.\n---\n\nRun `make deploy`.\n"
FAILURE = ("shell", "make deploy", "make: *** No rule to make target 'deploy'.  Stop.", 2)
CART = ("prompt", "axolotl: why is the cart empty? The cart!")
WRITERS = [
    getattr(transcripts, f"write_{host}_session") for host in ("claude", "codex", "gemini", "opencode")
]


@pytest.fixture
def shop(shop):
    shop.commit_files({".agents/skills/ship/SKILL.md": SKILL, "Makefile": "all:\n\ttrue\n"})
    return shop


def run_import(repo, **options):
    return import_sessions(repo.open_project(), **options)


def get_counts(repo):
    usage = (usage_counts.load_usage(repo.open_project(), kind) for kind in ("term", "skill"))
    return {name: value.unfolded_count for by_name in usage for name, value in by_name.items()}


@pytest.mark.parametrize("write_session", WRITERS)
def test_each_host_is_counted_once_without_storing_text(shop, write_session):
    write_session(shop.root, "a", [CART, ("skill", "ship"), FAILURE, ("shell", "ls", "checkout", 0), CART])
    write_session(shop.root.with_name("shop-two"), "b", [CART])
    assert run_import(shop, dry_run=True).term_uses == 2
    assert get_counts(shop) == {}
    assert run_import(shop).failed_commands == {"make deploy": 1}
    assert run_import(shop).read_count == 0
    assert get_counts(shop) == {"cart": 2, "ship": 1}
    assert not any(b"axolotl" in path.read_bytes() for path in shop.root.rglob("*") if path.is_file())


def test_worktrees_and_subdirectories_count_but_nested_repositories_do_not(shop):
    shop.run_git("worktree", "add", "-q", "../side")
    shop.run_git("init", "-q", "vendor")
    for index, directory in enumerate(
        (shop.root.with_name("side"), shop.root / "docs", shop.root / "vendor")
    ):
        write_claude_session(directory, f"s{index}", [CART])
    run_import(shop)
    assert get_counts(shop) == {"cart": 2}


def test_counts_follow_appends_and_new_terms_and_outlive_the_transcript(shop):
    path = write_claude_session(shop.root, "a", [CART, ("prompt", "a refund")])
    run_import(shop)
    write_claude_session(shop.root, "a", [CART])
    shop.accept_change("term", name="Refund", definition="Money back.")
    run_import(shop)
    path.unlink()
    write_claude_session(shop.root, "b", [CART])
    run_import(shop)
    assert get_counts(shop) == {"cart": 3, "refund": 1}


def test_hook_counts_are_neither_repeated_nor_lost(shop):
    for session in ("imported", "no-transcript"):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": CART[1]}
        shop.run_command("hook", "claude", stdin=json.dumps(event))
    usage_counts.record_uses(shop.open_project(), [("skill", "ship")])  # as release 0.1.0 counted
    write_claude_session(shop.root, "imported", [CART, ("skill", "ship")])
    write_claude_session(shop.root, "no-hook", [CART])
    run_import(shop)
    run_import(shop)
    assert get_counts(shop) == {"cart": 3, "ship": 1}


def test_generated_turns_copies_and_malformed_records_are_skipped(shop):
    write_claude_session(shop.root, "a", [CART], isMeta=True)
    write_claude_session(shop.root, "a", [("prompt", "<task-notification>cart</task-notification>")])
    for session in ("b", "fork"):
        path = write_claude_session(shop.root, session, [CART], uuid="same")
    with path.open("ab") as file:
        file.write(b'["user"]\n{"type":"user","message":{"content":7}}\n\xff"user"\n{"type":"user","mess')
    write_claude_session(shop.root, "c", [("prompt", "<command-name>/ship</command-name>")])
    transcripts.write_opencode_session(shop.root, "d", []).write_text("not a database" * 20)
    assert len(run_import(shop).warnings) == 1
    assert get_counts(shop) == {"cart": 1, "ship": 1}


@settings(max_examples=8)
@given(st.lists(st.text(), max_size=3))
def test_arbitrary_commands_and_output_are_tolerated(shop, texts):
    path = write_claude_session(shop.root, "a", [("shell", text, text, 1) for text in texts])
    assert run_import(shop, dry_run=True).failed_commands == {}
    path.unlink()


@pytest.mark.parametrize(
    ("later_step", "session_count"),
    [
        (FAILURE, 2),
        (("shell", "make deploy 2>&1 | tail", FAILURE[2], 0), 2),
        (("shell", "cd docs && make deploy", FAILURE[2], 2), 1),
        (("shell", "make deploy", "connection refused", 2), 1),
        (("shell", "make -s deploy", "done", 0), None),
    ],
)
def test_failures_count_until_a_success(shop, later_step, session_count):
    write_claude_session(shop.root, "a", [FAILURE, FAILURE], time.time() - 100)
    write_claude_session(shop.root, "b", [later_step])
    assert run_import(shop).failed_commands.get("make deploy") == session_count


def test_failure_is_evidence_until_the_target_exists(shop):
    write_claude_session(shop.root, "a", [("skill", "ship"), FAILURE])
    run_import(shop)
    project = shop.open_project()
    freshness = add_failure_evidence(project, build_report(project))[project.list_skills()[0].id]
    headline = format_headline(freshness, usage_counts.load_usage(project, "skill")["ship"])
    assert headline.startswith("used 1 time since") and "failed in 1 session" in headline
    shop.commit_files({"Makefile": "deploy:\n\ttrue\n"})
    assert run_import(shop).failed_commands == {}


def test_notes_are_listed_only_after_import_and_stay_out_of_the_brief(shop, scratch_home):
    shop.commit_files({"src/old.py": "x = 1\n"})
    shop.run_git("rm", "-q", "src/old.py")
    shop.commit_files({"src/app.py": "import os\n"})
    directory = get_claude_directory(shop.root) / "memory"
    directory.mkdir(parents=True)
    (directory / "MEMORY.md").write_text(
        "# Index\n\n- [Entry](entry.md) - a pointer\n- Axolotl tests are slow\n"
    )
    (directory / "entry.md").write_bytes(b"\xef\xbb\xbf---\r\nname: Entry\r\n---\r\nStart in `src/old.py`.")
    (scratch_home / ".codex/memories").mkdir(parents=True)
    (scratch_home / ".codex/memories/MEMORY.md").write_text(
        f"# Ours\napplies_to: cwd={shop.root}\n# Theirs\napplies_to: cwd={shop.root}-two\n"
    )
    assert shop.list_entries("notes") == []
    assert shop.run_json("import")["error"]["code"] == "PERSON_ONLY"
    assert shop.run_json("import", interactive=True)["result"]["note_count"] == 3
    notes = {note["title"]: len(note["reasons"]) for note in shop.list_entries("notes")}
    assert notes == {"Entry": 1, "Axolotl tests are slow": 0, "Ours": 0}
    assert "Axolotl" not in build_brief(shop.open_project()).text
    assert shop.run_git("status", "--porcelain") == ""


def test_import_is_offered_once_and_only_with_a_store(shop):
    assert not take_import_offer(shop.open_project())
    write_claude_session(shop.root, "a", [CART])
    assert [take_import_offer(shop.open_project()) for _ in range(2)] == [True, False]
