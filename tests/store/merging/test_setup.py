"""`init` registers the merge driver, and `init --remove` removes it."""

import pytest

from docurator.store.agents.setup import run_setup
from tests.support import GLOSSARY, Repo


def get_driver(repo):
    return repo.run_git("config", "merge.docurator.driver", check=False)


def get_merge_attribute(repo, path):
    return repo.run_git("check-attr", "merge", "--", path).rpartition(": ")[2]


def test_init_registers_each_memory_file_once(repo):
    run_setup(repo.open_project(), ["codex"])
    paths = ("glossary.md", "glossary.html", "STATE.md", "README.md", "decisions/README.md")
    assert {get_merge_attribute(repo, f"docs/{path}") for path in paths} == {"docurator"}
    assert get_merge_attribute(repo, "AGENTS.md") == "docurator"
    assert get_merge_attribute(repo, "docs/AGENT-PROTOCOL.md") == "unspecified"
    assert "merge-driver" in get_driver(repo)
    setup = run_setup(repo.open_project(), ["codex"])
    assert (setup.plan, setup.changes_git_config) == ([], False)


def test_dry_run_leaves_the_git_config(repo):
    assert run_setup(repo.open_project(), ["codex"], dry_run=True).changes_git_config
    assert not get_driver(repo)


def test_init_in_a_clone_sets_only_the_git_config(repo):
    run_setup(repo.open_project(), ["codex"])
    repo.commit_files()
    repo.run_git("clone", "-q", ".", "../clone")
    clone = Repo(repo.root.parent / "clone")
    assert clone.run_json("init")["result"]["changes"] == [{"path": ".git/config", "action": "update"}]
    assert get_driver(clone) == get_driver(repo)


@pytest.mark.parametrize("attributes", ["*.png binary\r\n", "*.png binary", "docs/STATE.md merge=union\n"])
def test_remove_restores_existing_attributes(repo, attributes):
    repo.commit_files({".gitattributes": attributes})
    run_setup(repo.open_project(), ["codex"])
    assert get_merge_attribute(repo, "docs/STATE.md") == ("union" if "union" in attributes else "docurator")
    repo.write_files({".gitattributes": "# Mine\n" + repo.read_file(".gitattributes")})
    run_setup(repo.open_project(), ["codex"], remove=True)
    assert repo.read_file(".gitattributes") == "# Mine\n" + attributes
    assert "docurator" not in repo.read_file(".git/config")


def test_path_with_special_characters_is_quoted(repo):
    path = "docs/our words [v2].md"
    repo.commit_files({path: GLOSSARY, "docurator.toml": '[paths]\nglossary = ["docs/our*.md"]\n'})
    run_setup(repo.open_project(), ["codex"])
    assert get_merge_attribute(repo, path) == "docurator"


def test_driver_stays_while_another_project_or_host_uses_it(repo):
    first, second = (Repo(repo.root / name).write_files({"docurator.toml": ""}) for name in ("api", "web"))
    run_setup(first.open_project(), ["codex"])
    run_setup(second.open_project(), ["codex", "claude"])
    repo.commit_files()
    run_setup(first.open_project(), ["codex"], remove=True)
    repo.commit_files()
    run_setup(second.open_project(), ["codex"], remove=True)
    assert get_driver(repo) and get_merge_attribute(second, "docs/glossary.md") == "docurator"
    run_setup(second.open_project(), ["claude"], remove=True)
    assert not get_driver(repo)


def test_nested_rules_files_get_the_driver_unless_git_ignores_them(repo):
    paths = ["web/AGENTS.md", ".claude/rules/style.md", "CLAUDE.local.md"]
    repo.commit_files(dict.fromkeys(paths, "## Style\n\n- Be brief.\n") | {".gitignore": "CLAUDE.local.md\n"})
    assert repo.run_command("init", "--host", "claude").returncode == 0
    lines = repo.read_file(".gitattributes").splitlines()
    assert [f"/{path} merge=docurator" in lines for path in paths] == [True, True, False]
