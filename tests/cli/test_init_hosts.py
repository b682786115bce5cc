"""`init` and approved rules, checked against the loading rules of each host."""

import tomllib

import pytest

from docurator.store.agents.setup import host_config, run_setup
from docurator.store.agents.setup.documents import read_template
from docurator.store.loading.context import compute_context
from docurator.store.loading.tree import WorkTree
from docurator.store.review.validation import validate_proposal

ALL_HOSTS = list(host_config.HOSTS)
RULES, OTHER_RULES = "# Rules\n\n## Money\n\n- Store cents.\n", "# Notes\n\n## Style\n\n- Be brief.\n"
LAYOUTS = {
    "empty": {},
    "agents": {"AGENTS.md": RULES, "api/AGENTS.md": OTHER_RULES},
    "claude": {"CLAUDE.md": RULES, "opencode.json": "{}\n"},
    "hidden claude": {".claude/CLAUDE.md": RULES},
    "personal claude": {"AGENTS.md": RULES, "CLAUDE.local.md": OTHER_RULES},
    "distinct": {"AGENTS.md": RULES, "CLAUDE.md": OTHER_RULES, "GEMINI.md": "Answer in French.\n"},
    "copies": dict.fromkeys(("AGENTS.md", "CLAUDE.md", "GEMINI.md"), RULES),
    "override": {"AGENTS.md": RULES, "AGENTS.override.md": OTHER_RULES},
    "gemini setting": {"AGENTS.md": RULES, ".gemini/settings.json": '{"context": {"fileName": "TEAM.md"}}'},
}
RELEASED_BLOCK = """<!-- docurator:begin -->
{}Read [docs/AGENT-PROTOCOL.md](docs/AGENT-PROTOCOL.md) first: it says how memory is kept here.
`docurator brief` prints where work stands, what is settled and what the project's words mean.
<!-- docurator:end -->
"""


def connect_hosts(repo, hosts):
    return run_setup(repo.open_project(), hosts)


def list_loaded_files(repo, host, path=""):
    files = compute_context(WorkTree(repo.open_project()), host, path).files
    return [file for file in files if file.kind in ("rules", "import")]


def read_loaded_text(repo, host):
    files = [file for file in list_loaded_files(repo, host) if file.load == "always"]
    return "".join(repo.read_file(file.path)[: -file.dropped_bytes or None] for file in files)


@pytest.mark.parametrize("hosts", [["claude"], ["gemini", "opencode"], ALL_HOSTS], ids=",".join)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_hosts_keep_their_files_and_load_the_block_and_new_rules(repo, layout, hosts):
    def collect_loaded_paths():
        return {(host, file.path) for host in ALL_HOSTS for file in list_loaded_files(repo, host)}

    original_files = repo.write_files(LAYOUTS[layout]).read_all_files()
    loaded_before = collect_loaded_paths()
    connect_hosts(repo, hosts)
    assert loaded_before <= collect_loaded_paths()
    repo.accept_change("rule", title="Money", text="Round once.")
    for host in hosts:
        text = read_loaded_text(repo, host)
        assert "run `docurator brief` before" in text and "Round once." in text, host
    assert connect_hosts(repo, hosts).plan == []
    run_setup(repo.open_project(), ALL_HOSTS, remove=True)
    for path, data in repo.read_all_files().items():
        if not path.startswith("docs/") and b"Round once." not in data:
            assert data == original_files[path]


def test_rule_is_written_once_if_one_file_reaches_every_host(repo):
    connect_hosts(repo.write_files({"CLAUDE.md": RULES}), ALL_HOSTS)
    repo.accept_change("rule", title="Money", text="Round once.")
    assert [path for path, data in repo.read_all_files().items() if b"Round once" in data] == ["AGENTS.md"]


def test_rule_joins_the_list_above_the_block(repo):
    connect_hosts(repo.write_files({"AGENTS.md": RULES}), ["codex"])
    repo.accept_change("rule", title="Money", text="Round once.")
    assert repo.read_file("AGENTS.md").startswith(RULES + "- Round once.\n\n<!--")


def test_rule_for_the_protocol_file_warns(repo):
    connect_hosts(repo, ["claude", "codex"])
    proposal = repo.propose_change("rule", title="Money", text="Round once.", path="docs/AGENT-PROTOCOL.md")
    (warning,) = validate_proposal(repo.open_project(), proposal).warnings
    assert "Codex" in warning and "Claude" not in warning


@pytest.mark.parametrize("path", ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"])
def test_check_accepts_one_instruction_file(repo, path):
    connect_hosts(repo.write_files({path: RULES}), ["claude"])
    assert repo.run_json("check")["result"] == []


def test_rule_past_the_codex_limit_warns(repo):
    connect_hosts(repo.write_files({"AGENTS.md": RULES + "\n## Style\n\n" + "Be brief.\n" * 4000}), ["codex"])
    proposals = [
        repo.propose_change("rule", title=title, text=f"Review {title}.") for title in ("Money", "Tests")
    ]
    warnings = [validate_proposal(repo.open_project(), proposal).warnings for proposal in proposals]
    assert [any("Codex" in warning for warning in texts) for texts in warnings] == [False, True]


def test_codex_fallback_file_is_not_hidden(repo):
    settings = 'project_doc_fallback_filenames = ["TEAM.md"]\n'
    connect_hosts(repo.write_files({"TEAM.md": RULES, ".codex/config.toml": settings}), ["codex"])
    repo.accept_change("rule", title="Money", text="Round once.")
    text = read_loaded_text(repo, "codex")
    assert "Store cents" in text and "docurator brief" in text and "Round once" in text


@pytest.mark.parametrize("path", ["AGENTS.md", "api/AGENTS.md"])
def test_block_displaces_no_text_at_the_codex_limit(repo, path):
    repo.write_files({"AGENTS.md": RULES, path: "# Rules\n\n" + "Be brief.\n" * 3270})
    connect_hosts(repo, ["codex"])
    assert not any(file.dropped_bytes for file in list_loaded_files(repo, "codex", path.rpartition("/")[0]))
    assert connect_hosts(repo, ["codex"]).plan == []


def test_init_upgrades_the_files_of_release_0_1(repo):
    repo.commit_files(
        {
            "AGENTS.md": "# Rules\n\n" + "Be brief.\n" * 4000 + "\n" + RELEASED_BLOCK.format("Ours.\n"),
            "CLAUDE.md": RELEASED_BLOCK.format("@AGENTS.md\n@docs/AGENT-PROTOCOL.md\n"),
            "GEMINI.md": RELEASED_BLOCK.format(""),
            "docs/AGENT-PROTOCOL.md": read_template("protocol") + "\n## Money\n\nStore cents.\n",
            ".codex/config.toml": '[mcp_servers.docurator]\ncommand = "docurator"\nargs = ["mcp"]\n',
        }
    )
    assert repo.list_entries("queue") == []
    notes = connect_hosts(repo, ["claude", "codex", "gemini"]).notes
    assert not (repo.root / "CLAUDE.md").exists()
    assert "Ours." in (text := read_loaded_text(repo, "codex")) and "run `docurator brief` before" in text
    assert repo.read_file("AGENTS.md").count("docurator brief") == 1
    assert all("Store cents" in read_loaded_text(repo, host) for host in ("claude", "gemini"))
    assert any("docs/AGENT-PROTOCOL.md" in note and "Codex" in note for note in notes)
    assert tomllib.loads(repo.read_file(".codex/config.toml"))["mcp_optional_startup_grace_ms"] > 1000
    assert repo.list_entries("queue") == []


def test_skill_directory_outside_the_project_is_skipped(repo, scratch_home):
    (scratch_home / "skills").mkdir()
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to(scratch_home / "skills")
    assert any(".claude/skills" in note for note in connect_hosts(repo, ["claude"]).notes)
    assert "docurator hook" in repo.read_file(".claude/settings.json")
    run_setup(repo.open_project(), ALL_HOSTS, remove=True)
    assert list((scratch_home / "skills").iterdir()) == []


@pytest.mark.parametrize("path", ["AGENTS.md", "README.md"])
def test_chinese_project_gets_chinese_documents(repo, path):
    repo.commit_files({path: "# 规则\n\n金额以分存储。\n\n```sh\necho a long command in English\n```\n"})
    connect_hosts(repo, ["codex"])
    for document_path in ("STATE", "AGENT-PROTOCOL", "README", "glossary", "decisions/README"):
        assert not repo.read_file(f"docs/{document_path}.md").partition("\n")[0].isascii()
    roles = [section.role for section in repo.open_project().list_sections() if section.title]
    assert roles == ["active", "waiting", "settled", "log"]
    assert repo.run_json("check")["result"] == [] == connect_hosts(repo, ["codex"]).plan
    repo.accept_change("term", name="批次", definition="一次采摘。")
    assert "定义" in repo.read_file("docs/glossary.md")


@pytest.mark.parametrize(
    ("path", "text"), [("CLAUDE.md", "@AGENTS.md"), (".claude/CLAUDE.md", "See @../AGENTS.md.\r\n")]
)
def test_claude_file_that_imports_the_main_file_gets_no_second_block(repo, path, text):
    repo.commit_files({"AGENTS.md": RULES, path: text})
    connect_hosts(repo, ["claude"])
    assert (repo.root / path).read_bytes() == text.encode()
    assert "docs/AGENT-PROTOCOL.md" in [file.path for file in list_loaded_files(repo, "claude")]
    assert connect_hosts(repo, ["claude"]).plan == []
    assert repo.run_json("check")["result"] == []
