"""The resolvers for tools, package managers and versions."""

import json

import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts


def make_package(**dependencies):
    return {"package.json": json.dumps({"devDependencies": dependencies, "scripts": {"lint": "x"}})}


def test_swapped_tool_has_its_successor(repo):
    commit_rules(
        repo,
        "Tests use Jest. Run `npx jest a.ts` or `npx jest --ci`.\n\nNever use Jest.",
        make_package(jest="1"),
    )
    repo.commit_files(make_package(vitest="1", zod="1"))
    assert list_verdicts(repo) == [
        ("broken", "Jest", "Vitest"),
        ("broken", "jest", "vitest"),
        ("broken", "jest", None),
    ]


def test_dependency_that_the_code_still_uses_holds(repo):
    commit_rules(
        repo, "We use `lodash` and `axios`.", make_package(lodash="1", axios="1") | {"a.js": "import 'axios'"}
    )
    repo.commit_files(make_package(ky="1"))
    assert list_verdicts(repo) == [("broken", "lodash", None)]


def test_changed_lock_file_breaks_commands_of_the_old_manager(repo):
    text = "`npm install`, `npm run lint`, `npm ci` and `npm install -g pnpm`"
    commit_rules(repo, text, make_package() | {"package-lock.json": "{}"})
    delete_paths(repo, "package-lock.json", files={"pnpm-lock.yaml": "a: b\n"})
    assert list_verdicts(repo) == [
        ("broken", "npm", "pnpm"),
        ("broken", "npm", "pnpm"),
        ("broken", "npm", None),
    ]


def test_bun_test_bypasses_the_test_script(repo):
    commit_rules(repo, "`bun test`", {"package.json": '{"scripts": {"test": "vitest"}}'})
    assert list_verdicts(repo) == [("doubtful", "bun test", "bun run test")]


@pytest.mark.parametrize(
    ("text", "path", "template", "versions", "expected"),
    [
        ("Go **1.24**", "go.mod", "module a\n\ngo V\n", ("1.24.1", "1.25.0"), ("1.24", "1.25")),
        (
            "Python 3.10+",
            "pyproject.toml",
            '[project]\nrequires-python = ">=V"',
            ("3.10", "3.12"),
            ("3.10", "3.12"),
        ),
        ("React 18", "package.json", '{"dependencies": {"react": "^V"}}', ("18.2.0", "19.1.0"), ("18", "19")),
        ("Node.js 20", ".nvmrc", "vV\n", ("20.1.0", "22.3.0"), ("20", "22")),
        ("PostgreSQL 15", "Dockerfile", "FROM postgres:V-alpine\n", ("15", "17"), ("15", "17")),
        (
            "Gradle 8.6",
            "gradle-wrapper.properties",
            "url=gradle-V-bin.zip",
            ("8.6", "9.4.1"),
            ("8.6", "9.4.1"),
        ),
        (
            "**Current version**: 1.2.0",
            "package.json",
            '{"version": "V"}',
            ("1.2.0", "1.3.0"),
            ("1.2.0", "1.3.0"),
        ),
        ("Use range functions (Go 1.23)", "go.mod", "go V\n", ("1.23", "1.25"), None),
        ("Node 18+", ".nvmrc", "V\n", ("18", "22"), None),
        ("Python 3.12", "pyproject.toml", '[project]\nrequires-python = ">=V"', ("3.10", "3.11"), None),
        (
            "Use Python 3.10+ syntax",
            "pyproject.toml",
            '[project]\nrequires-python = ">=V"',
            ("3.10", "3.12"),
            None,
        ),
    ],
)
def test_version_is_compared_with_the_manifest(repo, text, path, template, versions, expected):
    commit_rules(repo, text, {path: template.replace("V", versions[0])})
    assert list_verdicts(repo) == []
    repo.commit_files({path: template.replace("V", versions[1])})
    assert list_verdicts(repo) == ([("broken", *expected)] if expected else [])


def test_version_that_no_manifest_ever_had_is_doubtful(repo):
    commit_rules(repo, "React 17", make_package(react="^19.0.0"))
    assert list_verdicts(repo) == [("doubtful", "17", None)]
