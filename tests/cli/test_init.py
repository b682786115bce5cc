import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store import freshness
from docurator.store.agents.setup import host_config, json_edit
from docurator.store.workspace.file_kinds import BUNDLED_SKILL_NAME as SKILL
from tests.support import Repo

INIT_ALL_HOSTS = ("init", "--host", "claude,codex,gemini,cursor,copilot,opencode")
EXISTING_FILES = {
    "AGENTS.md": "# Rules\r\n\r\n- Be brief.",
    ".claude/settings.json": '{"model":"x","hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]}]}}',
    ".gemini/settings.json": '{\r\n\t// ours\r\n\t"theme": "a // b",\r\n}\r\n',
    ".codex/config.toml": '# ours\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n',
    "opencode.jsonc": '{\n  // ours\n  "mcp": {"other": {"type": "remote"}}\n}\n',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": []\n  }\n}\n',
}


def read_non_document_files(repo):
    return {path: data for path, data in repo.read_all_files().items() if not path.startswith("docs/")}


def test_init_is_idempotent_and_leaves_the_queue_empty(repo):
    assert "trust" in repo.run_command(*INIT_ALL_HOSTS).stdout
    initial_files = repo.read_all_files()
    assert (
        repo.run_json(*INIT_ALL_HOSTS)["result"]["changes"]
        == repo.run_json("init")["result"]["changes"]
        == []
    )
    assert (repo.read_all_files(), repo.list_entries("queue")) == (initial_files, [])
    assert "@AGENTS.md" in repo.read_file("GEMINI.md") and "CLAUDE.md" not in initial_files
    assert tomllib.loads(repo.read_file(".codex/config.toml")) == {
        "mcp_optional_startup_grace_ms": 10_000,
        "mcp_servers": {"docurator": {"command": "docurator", "args": ["mcp"]}},
    }
    assert list(json.loads(repo.read_file(".codex/hooks.json"))) == ["hooks"]


def test_dry_run_writes_no_files(repo):
    assert "would create  docs/STATE.md" in repo.run_command(*INIT_ALL_HOSTS, "--dry-run").stdout
    assert repo.read_all_files() == {}


def test_created_files_accept_entries_and_pass_check(repo):
    repo.run_command(*INIT_ALL_HOSTS)
    assert repo.run_json("check")["result"] == []
    repo.commit_files()
    repo.accept_change("term", name="Lot", definition="One picking.")
    repo.accept_change("decision", title="Prices are in cents", why="Rounding.")
    assert repo.run_command("log", "Priced the lots in cents", "--next", "Ship").returncode == 0
    assert "Prices are in cents" in repo.read_file("docs/STATE.md")
    assert (repo.run_json("check")["result"], repo.open_project().list_diagnostics()) == ([], [])


def test_init_adds_only_missing_files(shop):
    before = shop.read_all_files()
    shop.run_command(*INIT_ALL_HOSTS)
    assert shop.read_all_files()["docs/glossary.md"] == before["docs/glossary.md"]
    assert shop.read_file("AGENTS.md").startswith(before["AGENTS.md"].decode())
    assert not (shop.root / "docs/decisions").exists()


def test_init_preserves_existing_settings(repo):
    repo.write_files(EXISTING_FILES).run_command(*INIT_ALL_HOSTS)
    claude = json.loads(repo.read_file(".claude/settings.json"))
    assert (claude["model"], len(claude["hooks"]["PreToolUse"])) == ("x", 2)
    gemini = repo.read_file(".gemini/settings.json")
    assert "// ours" in gemini and gemini.count("\n") == gemini.count("\r\n")
    assert json_edit.parse_jsonc(gemini)["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert set(tomllib.loads(repo.read_file(".codex/config.toml"))["mcp_servers"]) == {"other", "docurator"}


@pytest.mark.parametrize("checkout", ["here", "in a clone"])
def test_remove_restores_the_original_bytes(repo, tmp_path, checkout):
    before = repo.write_files(EXISTING_FILES).read_all_files()
    repo.run_command(*INIT_ALL_HOSTS)
    if checkout == "in a clone":
        repo.commit_files()
        repo.run_git("clone", "-q", ".", str(tmp_path / "clone"))
        repo = Repo(tmp_path / "clone")
    repo.run_command("init", "--remove")
    assert read_non_document_files(repo) == before
    assert (repo.root / "docs/glossary.md").exists()
    assert not (repo.root / ".agents").exists()


def test_removing_one_host_leaves_the_others_connected(repo):
    repo.run_command(*INIT_ALL_HOSTS)
    repo.run_command("init", "--remove", "--host", "claude")
    remaining_files = read_non_document_files(repo)
    assert not any(path.startswith(".claude") for path in remaining_files)
    assert {
        "AGENTS.md",
        ".mcp.json",
        ".codex/hooks.json",
        f".agents/skills/{SKILL}/SKILL.md",
    } <= remaining_files.keys()


@pytest.mark.parametrize("text", ['{"hooks": ', '{"hooks": []}', "[]"])
def test_unmergeable_settings_abort_init_without_writes(repo, text):
    before = repo.write_files({".claude/settings.json": text}).read_all_files()
    assert ".claude/settings.json" in repo.run_json(*INIT_ALL_HOSTS)["error"]["message"]
    assert repo.read_all_files() == before


def test_hosts_are_detected(repo, scratch_home):
    (scratch_home / ".codex").mkdir()
    repo.write_files({".cursor/rules/a.mdc": "Be brief."})
    assert repo.run_json("init", env={"PATH": os.defpath})["result"]["hosts"] == ["codex", "cursor"]


def test_symlinked_instruction_file_gets_one_block(repo):
    repo.write_files({"AGENTS.md": "# Rules\n"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.run_command(*INIT_ALL_HOSTS)
    assert repo.read_file("CLAUDE.md").count("docurator:begin") == 1


def test_hook_command_succeeds_when_docurator_is_not_installed(repo):
    repo.run_command(*INIT_ALL_HOSTS)
    hook_command = json.loads(repo.read_file(".claude/settings.json"))["hooks"]["UserPromptSubmit"][0][
        "hooks"
    ][0]["command"]
    assert (
        hook_command
        == json.loads(repo.read_file(".cursor/hooks.json"))["hooks"]["beforeSubmitPrompt"][0]["command"]
    )
    result = subprocess.run(
        hook_command, shell=True, env={"PATH": str(repo.root)}, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (0, "{}\n")


def test_the_skill_is_valid(repo):
    repo.run_command(*INIT_ALL_HOSTS)
    validator = Path(sys.executable).parent / "agentskills"
    assert subprocess.run([validator, "validate", repo.root / ".agents/skills" / SKILL]).returncode == 0


JSON_VALUES = st.recursive(
    st.text('a/*"\\,}', max_size=4) | st.integers(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text("ab/", min_size=1, max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(
    st.dictionaries(st.text("abc", min_size=1), JSON_VALUES, min_size=1), st.sampled_from([None, 2, 4, "\t"])
)
def test_adding_and_removing_host_config_round_trips_any_settings(settings, indent):
    text = json.dumps(settings, indent=indent)
    configured_text = host_config.add_mcp_server(host_config.add_hooks(text, "gemini"), "gemini")
    assert json.loads(configured_text).items() >= settings.items()
    assert host_config.remove_host_config("settings.json", configured_text) == text


def test_new_documents_are_added_to_an_existing_index(repo):
    repo.commit_files(
        {"docs/README.md": "# Docs\n\n- [guide.md](guide.md): the guide\n", "docs/guide.md": "# Guide\n"}
    )
    repo.run_command(*INIT_ALL_HOSTS)
    assert "(glossary.md)" in repo.read_file("docs/README.md")
    assert repo.run_json("check")["result"] == []


def test_generated_skill_and_rules_contain_no_temporal_words(repo):
    repo.run_command(*INIT_ALL_HOSTS)
    assert [
        advisory.code
        for result in freshness.build_report(repo.open_project()).values()
        for advisory in result.advisories
        if advisory.code == "passing-state"
    ] == []


EXISTING_DOCUMENTS = {
    "docs/adr/0001-phone.md": "# 1. Sign-up is by phone\n\n## Status\n\nAccepted\n",
    "docs/guides/a (draft) [1].md": "---\nx: y\n---\n\n# Pipes | and [links](https://example.com)\n",
    "docs/指南.md": "No heading.\n",
}


def test_new_index_lists_existing_documents(repo):
    repo.commit_files(EXISTING_DOCUMENTS)
    repo.run_command(*INIT_ALL_HOSTS)
    assert repo.run_json("check")["result"] == []
    assert "| [adr/0001-phone.md](adr/0001-phone.md) | 1. Sign-up is by phone |" in repo.read_file(
        "docs/README.md"
    )
    assert r"| Pipes \| and links |" in repo.read_file("docs/README.md")


def test_init_reports_an_incomplete_index(repo):
    repo.commit_files(EXISTING_DOCUMENTS | {"docs/README.md": "# Docs\n\n- [指南](指南.md)\n"})
    assert "no link to 2 documents" in repo.run_json(*INIT_ALL_HOSTS)["result"]["notes"][-1]
    assert [finding["rule"] for finding in repo.run_json("check")["result"]] == ["not-indexed"] * 2
