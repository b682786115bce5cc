"""The `context` command."""

import pytest


def test_user_files_appear_by_path_and_size_only(repo, scratch_home):
    (scratch_home / ".claude").mkdir()
    for name in (".claude/CLAUDE.md", "notes.md"):
        (scratch_home / name).write_text("Confidential text.\n")
    repo.write_files({"CLAUDE.md": "@~/notes.md\n"})
    files = repo.run_json("context")["result"]
    assert [(file["path"], file["load"], file["truncated"]) for file in files] == [
        ("~/.claude/CLAUDE.md", "always", False),
        ("CLAUDE.md", "always", False),
        ("~/notes.md", "always", False),
    ]
    assert files[0]["bytes"] == 19
    assert "Confidential" not in repo.run_command("context").stdout + str(files)


def test_brief_loads_always_where_the_hook_runs(shop):
    shop.run_command("init", "--host", "claude,codex")

    def get_brief_loads(path):
        files = shop.run_json("context", path, "--host", "claude", "--host", "codex")["result"]
        return [file["load"] for file in files if file["path"] is None and file["tokens"]]

    assert get_brief_loads(".") == ["always", "always"]
    assert get_brief_loads("docs") == ["always"]


def test_path_is_relative_to_the_working_directory(repo):
    repo.write_files({"api/AGENTS.md": "line\n" * 7000})
    first_file = repo.run_json("context", ".", "--host", "codex", cwd="api")["result"][0]
    assert (first_file["path"], first_file["truncated"], first_file["cut_line"]) == (
        "api/AGENTS.md",
        True,
        6554,
    )
    assert "cut at line 6554" in repo.run_command("context", "api", "--host", "codex").stdout


@pytest.mark.parametrize(("path", "expected_code"), [("..", "OUTSIDE_PROJECT"), ("absent", "NOT_FOUND")])
def test_invalid_path_is_refused(repo, path, expected_code):
    assert repo.run_json("context", path)["error"]["code"] == expected_code
