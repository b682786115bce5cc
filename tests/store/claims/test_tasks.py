import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts


@pytest.mark.parametrize(
    ("command", "path", "template", "has_replacement"),
    [
        ("make ship", "mk/tasks.mk", "NAME:\n\tgo\n", True),
        ("just ship", "justfile", "NAME target='a':\n  go\n", True),
        ("yarn ship", "package.json", '{"scripts": {"NAME": "go"}}', True),
        ("composer ship", "composer.json", '{"scripts": {"NAME": "go"}}', True),
        ("deno task ship", "deno.json", '{"tasks": {"NAME": "go"}}', True),
        ("task ship", "Taskfile.yml", "tasks:\n  NAME:\n    cmds: [go]\n", True),
        ("mise run ship", "mise.toml", '[tasks.NAME]\nrun = "go"\n', True),
        ("./gradlew ship", "build.gradle.kts", 'tasks.register<Exec>("NAME") {}\n', False),
        ("rake ship", "Rakefile", "task :NAME do\nend\n", False),
        ("cargo ship", ".cargo/config.toml", '[alias]\nNAME = "run -p go"\n', True),
        ("tox -e ship", "tox.ini", "[testenv:NAME]\ncommands = go\n", True),
        ("nox -s ship", "noxfile.py", "@nox.session\ndef NAME(session): ...\n", False),
        ("uv run poe ship", "pyproject.toml", '[tool.poe.tasks]\nNAME = "go"\n', True),
    ],
)
def test_renamed_task_is_broken(repo, command, path, template, has_replacement):
    commit_rules(repo, f"Run `{command}`.", {path: template.replace("NAME", "ship")})
    assert list_verdicts(repo) == []
    repo.commit_files({path: template.replace("NAME", "send")})
    assert list_verdicts(repo) == [("broken", "ship", "send" if has_replacement else None)]


def test_deleted_task_file_gives_the_new_runner(repo):
    commit_rules(repo, "Run `make test` and `make docs`.", {"Makefile": "test:\n\tpytest\ndocs:\n\tmkdocs\n"})
    delete_paths(repo, "Makefile", files={"justfile": "test:\n    uv run pytest\n"})
    assert list_verdicts(repo) == [("broken", "make test", "just test"), ("broken", "docs", None)]


@pytest.mark.parametrize(
    ("command", "files", "is_doubtful"),
    [
        ("npm run typecheck", {"package.json": '{"scripts": {"build": "tsc"}}'}, True),
        ("pnpm vitest", {"package.json": '{"scripts": {"build": "tsc"}}'}, False),
        ("npm run typecheck", {"package.json": '{"scripts": '}, False),
        ("make test-unit", {"Makefile": "test-%:\n\tgo\n"}, False),
        ("make lint", {"Makefile": "include $(SHARED)/a.mk\n"}, False),
    ],
)
def test_undefined_task_is_doubtful_only_if_all_tasks_are_known(repo, command, files, is_doubtful):
    commit_rules(repo, f"Run `{command}` before each commit.", files)
    assert [verdict for verdict, *_ in list_verdicts(repo)] == ["doubtful"] * is_doubtful
