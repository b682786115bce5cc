"""What each host loads, and in which order."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.loading.context import compute_context, list_loaded_files
from docurator.store.loading.host_settings import list_hosts_in_use
from docurator.store.loading.outline import list_groups
from docurator.store.loading.tokens import estimate_tokens, format_tokens
from docurator.store.loading.tree import WorkTree

SKILL = "---\nname: ship\ndescription: Use to ship a parcel.\n---\nShip it.\n"
MONOREPO = {
    "AGENTS.md": "Root agents.\n",
    "CLAUDE.md": "Root Claude.\n",
    "CLAUDE.local.md": "Local.\n",
    "GEMINI.md": "Root Gemini.\n",
    ".github/copilot-instructions.md": "Copilot.\n",
    "api/AGENTS.md": "API agents.\n",
    "api/AGENTS.override.md": "API override.\n",
    "api/CLAUDE.md": "API Claude.\n",
    "api/main.py": "",
    "web/AGENTS.md": "Web agents.\n",
    "web/app.tsx": "",
}


def load_context(repo, host, path=""):
    return compute_context(WorkTree(repo.open_project()), host, path)


def list_paths(context, load):
    return " ".join(file.path for file in context.files if file.load == load)


@pytest.mark.parametrize(
    ("host", "path", "expected_always", "expected_on_path"),
    [
        ("claude", "api", "CLAUDE.md CLAUDE.local.md api/CLAUDE.md", ""),
        ("claude", "api/main.py", "CLAUDE.md CLAUDE.local.md", "api/CLAUDE.md"),
        ("claude", "web/app.tsx", "CLAUDE.md CLAUDE.local.md", ""),
        ("codex", "api", "AGENTS.md api/AGENTS.override.md", ""),
        ("codex", "api/main.py", "AGENTS.md", ""),
        ("gemini", "api", "GEMINI.md", ""),
        ("opencode", "api", "api/AGENTS.md AGENTS.md", ""),
        ("cursor", "web/app.tsx", "AGENTS.md CLAUDE.md CLAUDE.local.md", "web/AGENTS.md"),
        ("copilot", "web", ".github/copilot-instructions.md AGENTS.md CLAUDE.md GEMINI.md web/AGENTS.md", ""),
    ],
)
def test_load_order(repo, host, path, expected_always, expected_on_path):
    context = load_context(repo.write_files(MONOREPO), host, path)
    assert (list_paths(context, "always"), list_paths(context, "path")) == (expected_always, expected_on_path)


@pytest.mark.parametrize(("host", "name"), [("claude", "AGENTS.md"), ("opencode", "CLAUDE.md")])
def test_fallback_file_loads_without_the_primary_file(repo, host, name):
    assert list_paths(load_context(repo.write_files({name: "Be brief.\n"}), host), "always") == name


@pytest.mark.parametrize(("host", "name", "depth"), [("claude", "CLAUDE.md", 4), ("gemini", "GEMINI.md", 5)])
def test_imports_are_relative_and_stop_at_the_depth_limit(repo, host, name, depth):
    files = {f"docs/{level}.md": f"@{level + 1}.md @../{name}\n" for level in range(1, 8)}
    context = load_context(repo.write_files({name: "@docs/1.md and @types/node\n", **files}), host)
    assert list_paths(context, "always").split() == [name, *list(files)[:depth]]
    assert [(item.code, item.path) for item in context.omissions] == [("import-depth", f"docs/{depth}.md")]


def test_only_claude_removes_comments(repo):
    repo.write_files({"AGENTS.md": "Be brief.\n<!-- " + "note " * 100 + "-->\n"})
    claude_file, codex_file = (load_context(repo, host).files[0] for host in ("claude", "codex"))
    assert (claude_file.tokens < 10, claude_file.bytes, codex_file.tokens > 100) == (True, 11, True)


def test_rule_scopes(repo):
    repo.write_files(
        {
            ".claude/rules/web/css.md": '---\npaths:\n  - "web/**/*.{css,tsx}"\n---\nA.\n',
            ".claude/rules/ignored-key.md": "---\nglobs: api/**\n---\nB.\n",
            ".cursor/rules/always.mdc": "---\nalwaysApply: true\nglobs: api/**\n---\nC.\n",
            ".cursor/rules/python.mdc": "---\nglobs: *.py, *.pyi\nalwaysApply: false\n---\nD.\n",
            ".cursor/rules/manual.mdc": "---\ndescription: Releases\nglobs:\n---\nE.\n",
            ".github/instructions/web.instructions.md": '---\napplyTo: "web/**"\n---\nF.\n',
        }
    )
    assert list_paths(load_context(repo, "claude"), "always") == ".claude/rules/ignored-key.md"
    assert list_paths(load_context(repo, "claude"), "path") == ".claude/rules/web/css.md"
    assert list_paths(load_context(repo, "claude", "web/a.tsx"), "path") == ".claude/rules/web/css.md"
    assert list_paths(load_context(repo, "claude", "api/a.tsx"), "path") == ""
    cursor_files = load_context(repo, "cursor", "web/a.py").files
    assert [file.path.rpartition("/")[2] for file in cursor_files] == [
        "always.mdc",
        "python.mdc",
        "manual.mdc",
    ]
    assert [file.load for file in cursor_files] == ["always", "path", "on-demand"]
    assert list_paths(load_context(repo, "copilot", "web/a.py"), "path").endswith("web.instructions.md")


def test_codex_limit_is_shared_by_all_files(repo):
    line = "x" * 99 + "\n"
    repo.write_files({"AGENTS.md": line * 300, "a/AGENTS.md": line * 30, "a/b/AGENTS.md": line})
    files = load_context(repo, "codex", "a/b").files
    assert [(file.bytes, file.cut_line, file.dropped_bytes) for file in files] == [
        (30_000, 0, 0),
        (2_768, 28, 232),
        (0, 1, 100),
    ]


def test_project_settings_change_the_rules(repo):
    repo.write_files(
        {
            "AGENTS.md": "x" * 40_000,
            "docs/style.md": "Tabs.\n",
            ".codex/config.toml": "project_doc_max_bytes = 65536\n",
            ".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"],}} // shared\n',
            "opencode.json": '{"$schema": "https://example.invalid", "instructions": ["docs/*.md"]}',
        }
    )
    assert load_context(repo, "codex").files[0].bytes == 40_000
    assert list_paths(load_context(repo, "gemini"), "always") == "AGENTS.md"
    assert list_paths(load_context(repo, "opencode"), "always") == "AGENTS.md docs/style.md"
    assert list_hosts_in_use(WorkTree(repo.open_project())) == ["codex", "gemini", "opencode"]


def test_symlinks_load_once_and_cycles_end(repo, tmp_path):
    repo.write_files(
        {"AGENTS.md": "Be brief.\n", ".agents/skills/ship/SKILL.md": SKILL, ".claude/rules/a.md": "A."}
    )
    (tmp_path / "private.md").write_text("Private.\n")
    links = {
        "CLAUDE.md": "AGENTS.md",
        ".claude/skills": "../.agents/skills",
        ".claude/rules/loop": ".",
        ".claude/rules/self.md": "self.md",
        "CLAUDE.local.md": tmp_path / "private.md",
    }
    for path, target in links.items():
        (repo.root / path).symlink_to(target)
    context = load_context(repo, "claude")
    assert [file.path for file in context.files] == [
        "CLAUDE.md",
        ".claude/rules/a.md",
        ".claude/skills/ship/SKILL.md",
    ]
    assert not context.omissions
    assert list_paths(load_context(repo, "copilot"), "always") == "AGENTS.md .claude/rules/a.md"
    assert list_loaded_files(WorkTree(repo.open_project()))["AGENTS.md"].load == "always"


def test_skill_list_counts_as_always_loaded(repo):
    context = load_context(
        repo.write_files({".claude/skills/ship/SKILL.md": SKILL + "More. " * 500}), "claude"
    )
    assert list_paths(context, "on-demand") == ".claude/skills/ship/SKILL.md"
    assert 5 < context.always_tokens == list_groups(context)[0].tokens < 20


@pytest.mark.parametrize(
    ("token_count", "expected"), [(999, "999"), (1000, "1k"), (4240, "4.2k"), (9960, "10k")]
)
def test_format_tokens(token_count, expected):
    assert format_tokens(token_count) == expected


@given(st.text(), st.text())
def test_token_estimate_grows_with_the_text(first, second):
    assert estimate_tokens(first) <= estimate_tokens(f"{first}\n{second}") <= 3 * (len(first + second) + 1)
