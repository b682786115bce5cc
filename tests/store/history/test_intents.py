"""Tests for the intent commands, alone and interleaved with `itt`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.history.doctor import check_integrity
from docurator.store.history.inspect import inspect_project
from docurator.store.history.intents import add_feedback, apply_transition, create_intent, create_snap
from docurator.store.history.timeline import build_timeline
from docurator.store.review import queue, verdicts
from docurator.store.review.preview import build_preview
from docurator.store.review.undo import undo_write
from docurator.store.sources import intents


def run_itt(repo, *arguments):
    process = subprocess.run(
        [Path(sys.executable).parent / "itt", *arguments], cwd=repo.root, capture_output=True
    )
    assert process.returncode == 0, process.stderr or process.stdout
    return json.loads(process.stdout)


def read_object(repo, object_id):
    return json.loads(repo.read_file(f".intent/{object_id.split('-')[0]}s/{object_id}.json"))


def write_object(repo, object_id, **fields):
    kind = object_id.split("-")[0]
    text = json.dumps({"id": object_id, "object": kind, "what": object_id, **fields}, indent=2)
    return repo.write_files({f".intent/{kind}s/{object_id}.json": text})


def approve_all(repo):
    for proposal in queue.list_pending_proposals(repo.open_project()):
        verdicts.approve_proposal(
            repo.open_project(),
            build_preview(repo.open_project(), proposal),
        )


def capture_error(action, *args):
    with pytest.raises(DocuratorError) as exception_info:
        action(*args)
    return exception_info.value


def test_commands_interoperate_with_itt(repo):
    run_itt(repo, "init")
    assert repo.run_json("intent", "create", "加快首页", "--query", "8 秒")["result"]["id"] == "intent-001"
    run_itt(repo, "decision", "create", "Split bundles")
    run_itt(repo, "snap", "create", "Measured", "--summary", "8 s")
    snap = repo.run_json("snap", "create", "Split", "--summary", "2 s", "--origin", "codex")
    assert (snap["action"], snap["result"]["id"], snap["result"]["what"]) == (
        "snap.create",
        "snap-002",
        "Split",
    )
    assert read_object(repo, "snap-002").keys() >= read_object(repo, "snap-001").keys()
    assert "what" not in read_object(repo, "snap-002")
    assert run_itt(repo, "inspect")["active_intents"][0]["latest_snap"]["summary"] == "2 s"
    repo.run_json("intent", "suspend")
    assert (
        repo.run_json("decision", "create", "Lazy images", "--rationale", "Fast")["result"]["status"]
        == "proposed"
    )
    assert len(run_itt(repo, "inspect")["active_decisions"]) == 1
    repo.run_json("decision", "deprecate", "decision-001", "--reason", "Done by the bundler")
    approve_all(repo)
    run_itt(repo, "intent", "activate")
    assert read_object(repo, "decision-001")["reason"] == "Done by the bundler"
    assert run_itt(repo, "inspect")["active_decisions"] == [{"id": "decision-002", "title": "Lazy images"}]
    latest = {"id": "snap-002", "what": "Split", "why": "2 s", "origin": "codex"}
    assert repo.run_json("inspect") == {
        "ok": True,
        "active_intents": [{"id": "intent-001", "what": "加快首页", "latest_snap": latest}],
        "active_decisions": [{"id": "decision-002", "what": "Lazy images"}],
        "suspended": [],
        "warnings": [],
    }
    assert (
        run_itt(repo, "doctor")["result"]
        == repo.run_json("doctor")["result"]
        == {"healthy": True, "issues": []}
    )


def test_itt_accepts_a_directory_created_by_docurator(repo):
    assert inspect_project(repo.open_project())["active_intents"] == [] and repo.read_all_files() == {}
    create_intent(repo.open_project(), {"what": "Pay"})
    run_itt(repo, "snap", "create", "Began", "--summary", "a")
    run_itt(repo, "decision", "create", "Cards only")
    assert run_itt(repo, "doctor")["result"]["healthy"]
    assert read_object(repo, "intent-001")["what"] == "Pay"


def test_write_preserves_current_keys_unknown_keys_and_formatting(repo):
    text = (
        '{\r\n\t"id": "intent-009",\r\n\t"object": "intent",\r\n\t"what": "caf\\u00e9",\r\n\t"mine": 1,\r\n'
    )
    repo.write_files({".intent/intents/intent-009.json": text + '\t"status": "active"\r\n}\r\n'})
    write_object(repo, "intent-draft", status="done")
    apply_transition(repo.open_project(), "done")
    assert repo.read_file(".intent/intents/intent-009.json") == text + '\t"status": "done"\r\n}\r\n'
    assert create_intent(repo.open_project(), {"what": "Next"}).record["id"] == "intent-010"
    snap = create_snap(repo.open_project(), {"what": "Began"}).record
    assert snap.keys() == {"id", "object", "created_at", "what", "why", "origin", "intent_id"}
    assert ".intent/config.json" not in repo.read_all_files()


def test_state_machine_rejects_invalid_transitions(repo):
    project = repo.open_project()
    assert capture_error(create_snap, project, {"what": "a"}).code == "NO_ACTIVE_INTENT"
    assert capture_error(apply_transition, project, "activate").code == "NO_SUSPENDED_INTENT"
    assert capture_error(create_intent, project, {"what": " "}).code == "INVALID_INPUT"
    assert repo.read_all_files() == {}
    for title in ("One", "Two"):
        create_intent(project, {"what": title})
    ambiguity_error = capture_error(apply_transition, project, "done")
    assert ambiguity_error.code == "MULTIPLE_ACTIVE_INTENTS"
    assert ambiguity_error.details["candidates"][1] == {"id": "intent-002", "what": "Two"}
    assert capture_error(apply_transition, project, "activate", "intent-001").code == "STATE_CONFLICT"
    assert capture_error(apply_transition, project, "done", "../config").code == "OBJECT_NOT_FOUND"
    apply_transition(project, "suspend", "intent-001")
    assert apply_transition(project, "suspend").warnings == [
        "Inferred intent intent-002 (only active intent)."
    ]
    assert capture_error(apply_transition, project, "activate").code == "MULTIPLE_SUSPENDED_INTENTS"
    assert capture_error(apply_transition, project, "done", "intent-001").code == "STATE_CONFLICT"
    assert capture_error(create_snap, project, {"what": "a"}, "intent-001").code == "STATE_CONFLICT"
    assert undo_write(project).label == "Suspend intent-002"
    assert read_object(repo, "intent-002")["status"] == "active"


def test_links_are_bidirectional(repo):
    write_object(repo, "decision-001", status="active", intent_ids=[])
    write_object(repo, "decision-002", status="deprecated", intent_ids=[])
    project = repo.open_project()
    create_intent(project, {"what": "Waits"})
    apply_transition(project, "suspend")
    create_intent(project, {"what": "Runs"})
    repo.accept_change("decision", title="Newer", supersedes="decision-001")
    assert read_object(repo, "decision-003")["intent_ids"] == ["intent-002"]
    assert [d.status for d in repo.open_project().list_decisions()] == ["superseded", "deprecated", "active"]
    apply_transition(project, "activate")
    assert read_object(repo, "intent-001")["decision_ids"] == ["decision-001", "decision-003"]
    assert check_integrity(project) == []


def test_snaps_are_masked_and_immutable(repo):
    project, token = repo.open_project(), "ghp_" + "a1B2c3D4e5F6" * 3
    create_intent(project, {"what": "Pay"})
    assert "masked" in create_snap(project, {"what": token, "why": token, "next": token}).warnings[-1]
    original_text = repo.read_file(".intent/snaps/snap-001.json")
    add_feedback(project, "snap-001", "Too slow", "cli")
    assert token not in original_text and repo.read_file(".intent/snaps/snap-001.json") == original_text
    assert [snap.feedback for snap in intents.list_snaps(project)] == ["", "Too slow"]


def test_doctor_and_inspect_report_each_integrity_issue(repo):
    write_object(
        repo, "intent-001", status="active", snap_ids=["snap-001", "snap-003", "snap-404"], decision_ids=[]
    )
    write_object(repo, "intent-002", status="paused", object="snap")
    write_object(repo, "snap-001", intent_id="intent-001", id="snap-100")
    write_object(repo, "snap-002", intent_id="intent-404")
    write_object(repo, "decision-001", status="active", intent_ids=["intent-001"])
    project = repo.write_files({".intent/snaps/snap-003.json": '{\n"id":'}).open_project()
    assert sorted((issue.id, issue.code) for issue in check_integrity(project)) == [
        ("decision-001", "BROKEN_LINK"),
        ("intent-001", "MISSING_REFERENCE"),
        ("intent-002", "INVALID_STATUS"),
        ("intent-002", "OBJECT_TYPE_MISMATCH"),
        ("snap-001", "ID_MISMATCH"),
        ("snap-002", "MISSING_REFERENCE"),
        ("snap-003", "INVALID_JSON"),
    ]
    assert [(p.path, p.line) for p in project.list_diagnostics("intents")] == [
        (".intent/snaps/snap-003.json", 2)
    ]
    assert [warning[:13] for warning in inspect_project(project)["warnings"]] == [
        "Orphan snap s",
        "Snap snap-404",
    ]
    assert create_snap(project, {"what": "Still works"}).record["id"] == "snap-004"


def test_timeline_includes_markdown_decisions_active_during_the_intent(repo):
    def format_record(title, day, status="Accepted"):
        return f"# {title}\n\nDate: {day}\n\n## Status\n\n{status}\n"

    repo.write_files(
        {
            "docs/adr/0001-gone.md": format_record("Gone", "2020-01-01", "Superseded by [2](0002-then.md)"),
            "docs/adr/0002-then.md": format_record("Then", "2020-02-01", "Superseded by [4](0004-later.md)"),
            "docs/adr/0003-during.md": format_record("During", "2020-03-05"),
            "docs/adr/0004-later.md": format_record("Later", "2020-06-01"),
            "docs/adr/0005-idea.md": format_record("Idea", "2020-01-01", "Proposed"),
        }
    )
    creation_fields = {"created_at": "2020-03-01T12:00:00+00:00"}
    write_object(
        repo,
        "intent-001",
        status="done",
        snap_ids=["snap-001"],
        decision_ids=["decision-001"],
        **creation_fields,
    )
    write_object(repo, "intent-002", status="active", **creation_fields)
    write_object(repo, "snap-001", intent_id="intent-001", created_at="2020-03-09T12:00:00+00:00")
    project = write_object(repo, "decision-001", status="active", intent_ids=["intent-001"]).open_project()
    decision_titles = [
        [d.title for d in build_timeline(project, intent).decisions]
        for intent in intents.list_intents(project)
    ]
    assert decision_titles == [["Then", "During", "decision-001"], ["Then", "During", "Later"]]
    assert [d["what"] for d in inspect_project(project)["active_decisions"]] == [
        "During",
        "Later",
        "decision-001",
    ]
    repo.run_json("decision", "create", "Markdown wins")
    approve_all(repo)
    assert "docs/adr/0006-markdown-wins.md" in repo.read_all_files()


def test_rejected_decision_cannot_be_reproposed_from_another_origin(repo):
    repo.run_json("decision", "create", "Use tabs", "--origin", "codex", "--query", "tabs?")
    verdicts.reject_proposal(
        repo.open_project(), queue.list_pending_proposals(repo.open_project())[0], "Spaces"
    )
    assert repo.run_json("propose", "decision", "Use tabs")["error"]["code"] == "ALREADY_REJECTED"


def test_list_filters_by_status_and_show_returns_the_object(repo):
    write_object(repo, "intent-001", status="done")
    write_object(repo, "intent-002", status="active")
    assert [intent["id"] for intent in repo.run_json("intent", "list", "--status", "done")["result"]] == [
        "intent-001"
    ]
    assert repo.run_json("intent", "show", "intent-002")["result"] == read_object(repo, "intent-002")


def test_concurrent_processes_lose_no_snaps(repo):
    create_intent(repo.open_project(), {"what": "Race"})
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: repo.run_json("snap", "create", f"step {n}")["result"], range(16)))
    assert {snap.id: snap.what for snap in intents.list_snaps(repo.open_project())} == {
        r["id"]: r["what"] for r in results
    }
    assert (
        len(read_object(repo, "intent-001")["snap_ids"]) == 16 and check_integrity(repo.open_project()) == []
    )


def test_writes_succeed_when_the_state_directory_cannot_be_created(repo):
    repo.write_files({".git/docurator": "a file, so that not even root can create the directory"})
    for arguments in (
        ("intent", "create", "Pay"),
        ("snap", "create", "Began"),
        ("intent", "done"),
        ("log", "Paid"),
    ):
        assert repo.run_json(*arguments)["ok"]
    assert read_object(repo, "intent-001")["snap_ids"] == ["snap-001"]
