"""Lines that presuppose a name: the code uses it, a package depends on it, or the reader edits it."""

import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts

PYPROJECT = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'


@pytest.mark.parametrize(("verb", "is_stale"), [("The server uses", True), ("Prefer", False)])
def test_library_name_that_the_code_stopped_using(repo, verb, is_stale):
    commit_rules(repo, f"{verb} `HttpTransport`.", {"a.py": "from sdk import HttpTransport\n"})
    repo.commit_files({"a.py": ""})
    assert list_verdicts(repo) == [("doubtful", "HttpTransport", None)] * is_stale


def test_optional_parameter_is_a_claim(repo):
    commit_rules(repo, "Tools take an optional `source_id` parameter.", {"a.py": 'get("source_id")\n'})
    repo.commit_files({"a.py": ""})
    assert [token for _, token, _ in list_verdicts(repo)] == ["source_id"]


@pytest.mark.parametrize(("text", "is_stale"), [("Add the method in", True), ("Add a new test in", False)])
def test_file_to_which_the_reader_adds_code_must_exist(repo, text, is_stale):
    commit_rules(repo, f"{text} `shop/billing.go`.", {"shop/cart.go": "package shop\n"})
    assert list_verdicts(repo) == [("doubtful", "shop/billing.go", None)] * is_stale


def test_script_in_a_section_on_examples(repo):
    text = "## Running examples\n\n```sh\ncd examples\nphp chat/stream.php\n```"
    commit_rules(repo, text, {"examples/chat/basic.php": "a\n"})
    assert list_verdicts(repo) == [("doubtful", "chat/stream.php", None)]


def test_subcommand_that_was_removed_before_the_line_was_written(repo):
    repo.commit_files({"pyproject.toml": PYPROJECT, "a.py": 'parsers.add_parser("init")\n'})
    repo.commit_files({"a.py": ""})
    commit_rules(repo, "- `shop init` - starts a project")
    assert list_verdicts(repo) == [("doubtful", "init", None)]


@pytest.mark.parametrize(
    ("content", "is_stale"), [("note: uses CLIENT_ID twice", True), ("id: $CLIENT_ID", False)]
)
def test_constant_that_only_a_sentence_in_yaml_mentions(repo, content, is_stale):
    commit_rules(repo, "See `CLIENT_ID`.", {"a.go": 'const CLIENT_ID = "a"\n', "agent.yaml": content})
    repo.commit_files({"a.go": ""})
    assert [token for _, token, _ in list_verdicts(repo)] == ["CLIENT_ID"] * is_stale


@pytest.mark.parametrize(
    ("code", "is_stale"), [("use Store as MemoryStore;", True), ("class MemoryStore {}", False)]
)
def test_type_that_lost_its_file_and_survives_as_an_alias(repo, code, is_stale):
    commit_rules(
        repo, "- **MemoryStore**: for one request", {"src/MemoryStore.php": "class MemoryStore {}\n"}
    )
    delete_paths(repo, "src", files={"app.php": f"<?php\n// entry point of the application\n{code}\n"})
    assert list_verdicts(repo) == [("doubtful", "MemoryStore", None)] * is_stale


@pytest.mark.parametrize(("code", "is_stale"), [("", True), ("connect('chromadb')\n", False)])
def test_dependency_that_only_another_package_still_has(repo, code, is_stale):
    manifest = '{"require": {"acme/chroma-db-store": "1"}}'
    files = {"demo/composer.json": manifest, "core/composer.json": manifest, "demo/a.php": code}
    commit_rules(repo, "- Vector store: ChromaDB", files, path="demo/AGENTS.md")
    repo.commit_files({"demo/composer.json": "{}"})
    assert list_verdicts(repo) == [("doubtful", "ChromaDB", None)] * is_stale


def test_jvm_target_is_a_minimum_in_either_notation(repo):
    template = "jvmTarget = JvmTarget.JVM_{}\njvmToolchain(21)\n"
    commit_rules(repo, "Targets: JVM 1.8+", {"build.gradle.kts": template.format("1_8")})
    assert list_verdicts(repo) == []
    repo.commit_files({"build.gradle.kts": template.format("11")})
    assert list_verdicts(repo) == [("broken", "1.8", "11")]


def test_reworded_line_is_dated_by_the_file_that_its_own_replaced(repo):
    commit_rules(repo, "The React front end is located in ui/", {"ui/a.ts": "a\n"}, path="CLAUDE.md")
    delete_paths(repo, "ui")
    commit_rules(repo, "- Svelte for the interface (in ui/)", {"CLAUDE.md": "@AGENTS.md\n"})
    assert [token for _, token, _ in list_verdicts(repo)] == ["ui/"]
