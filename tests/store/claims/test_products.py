"""Dependencies, versions and task definitions in each ecosystem's files."""

import json

import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts


def format_package(**tables):
    return json.dumps(tables)


@pytest.mark.parametrize(
    ("text", "path", "template", "old_version", "new_version"),
    [
        ("- **Go Version**: #", "go.mod", "module a\ngo #\n", "1.22", "1.24"),
        ("Written in Go #.", "go.mod", "module a\ngo #\n", "1.22", "1.24"),
        ("Python #-3.13", "setup.py", 'setup(python_requires=">=#")\n', "3.9", "3.11"),
        ("`pydantic>=#`", "pyproject.toml", '[project]\ndependencies = ["pydantic>=#"]\n', "1.10", "2.5"),
        ("Rust # edition", "Cargo.toml", '[package]\nedition = "#"\n', "2021", "2024"),
        ("The MSRV is #.", "Cargo.toml", '[package]\nrust-version = "#"\n', "1.80", "1.85"),
        ("React Router #", "package.json", '{"dependencies": {"react-router": "^#.0.0"}}', "6", "7"),
        ("TanStack Query v#", "package.json", '{"dependencies": {"@tanstack/vue-query": "#.0"}}', "4", "5"),
        ("React #", "pnpm-workspace.yaml", "catalog:\n  react: ^#.0.0\n", "18", "19"),
        ("PHP #+", "composer.json", '{"require": {"php": "^#"}}', "8.1", "8.3"),
        ("Kotlin #", "gradle.properties", "kotlinVersion=#\n", "1.9.0", "2.1.0"),
        ("minSdk #", "app/build.gradle.kts", "minSdk = #\n", "24", "26"),
        ("iOS #+", "Package.swift", "platforms: [.iOS(.v#)]\n", "16", "17"),
        ("Dart #", "pubspec.yaml", "environment:\n  sdk: ^#.0\n", "3.2", "3.8"),
        ("C++#", "CMakeLists.txt", "set(CMAKE_CXX_STANDARD #)\n", "17", "20"),
        ("Scala #", "build.sbt", 'scalaVersion := "#"\n', "2.13.1", "3.3.0"),
        ("Zig #", "build.zig.zon", '.minimum_zig_version = "#",\n', "0.13.0", "0.15.1"),
        ("Based on `node:#-alpine`", "Dockerfile", "FROM node:#-alpine\n", "18", "22"),
        ("**Project Version**: #+", "VERSION", "#\n", "1.2.0", "1.3.0"),
    ],
)
def test_changed_version_is_repaired(repo, text, path, template, old_version, new_version):
    commit_rules(repo, text.replace("#", old_version), {path: template.replace("#", old_version)})
    assert list_verdicts(repo) == []
    repo.commit_files({path: template.replace("#", new_version)})
    assert list_verdicts(repo) == [("broken", old_version, new_version)]


@pytest.mark.parametrize(("text", "is_stale"), [("Go 1.22", True), ("The Docker image has Go 1.22", False)])
def test_image_that_lags_does_not_confirm_the_language_version(repo, text, is_stale):
    commit_rules(repo, text, {"go.mod": "module a\ngo 1.22\n", "Dockerfile": "FROM golang:1.22\n"})
    repo.commit_files({"go.mod": "module a\ngo 1.24\n"})
    assert list_verdicts(repo) == [("doubtful", "1.22", None)] * is_stale


@pytest.mark.parametrize(
    ("text", "token", "package"),
    [
        ("- Animation: Framer Motion", "Framer Motion", "framer-motion"),
        ("- Data: React Query", "React Query", "@tanstack/react-query"),
        ("- Auth: Clerk", "Clerk", "@clerk/nextjs"),
        ("- ORM: Drizzle", "Drizzle", "drizzle-orm"),
        ("- Framework: Next.js", "Next.js", "next"),
        ("- Lint: ESLint/Prettier", "Prettier", "prettier"),
    ],
)
def test_dropped_dependency_is_found_by_its_product_name(repo, text, token, package):
    files = {"package.json": format_package(dependencies={package: "1"}), "a.ts": "items.next()\n"}
    commit_rules(repo, text, files)
    repo.commit_files({"package.json": "{}"})
    assert list_verdicts(repo) == [("broken", token, None)]


def test_product_holds_while_another_of_its_packages_remains(repo):
    packages = {"@clerk/nextjs": "1", "@clerk/backend": "1"}
    commit_rules(repo, "- Auth: Clerk", {"package.json": format_package(dependencies=packages)})
    repo.commit_files({"package.json": format_package(dependencies={"@clerk/backend": "1"})})
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("path", "code", "is_stale"),
    [("a.py", 'COLOR = "black"\n', True), ("Makefile", "format:\n\tuvx black .\n", False)],
)
def test_only_a_use_keeps_a_replaced_tool_alive(repo, path, code, is_stale):
    template = '[dependency-groups]\ndev = ["{}"]\n'
    commit_rules(repo, "Run `python -m black .`", {"pyproject.toml": template.format("black"), path: code})
    repo.commit_files({"pyproject.toml": template.format("ruff")})
    assert [token for _, token, _ in list_verdicts(repo)] == ["black"] * is_stale


def test_script_that_runs_another_tool(repo):
    tools = {"eslint": "1", "oxlint": "1"}
    package = format_package(scripts={"lint": "eslint ."}, devDependencies=tools)
    commit_rules(repo, "- `npm run lint` - Run ESLint", {"package.json": package})
    assert list_verdicts(repo) == []
    repo.commit_files({"package.json": format_package(scripts={"lint": "oxlint"}, devDependencies=tools)})
    assert list_verdicts(repo) == [("doubtful", "ESLint", "Oxlint")]


def test_package_manager_named_in_prose(repo):
    commit_rules(repo, "- Package manager: Yarn", {"yarn.lock": "a\n", "package.json": "{}"})
    delete_paths(repo, "yarn.lock", files={"pnpm-lock.yaml": "b\n"})
    assert list_verdicts(repo) == [("broken", "Yarn", None)]


@pytest.mark.parametrize(
    ("text", "token", "path", "content"),
    [
        ("`pnpm --filter @shop/web dev`", "@shop/web", "web/package.json", '{"name": "@shop/web"}'),
        ("`cargo test -p shop-core`", "shop-core", "core/Cargo.toml", '[package]\nname = "shop-core"\n'),
        ("`cargo test --features slow`", "slow", "Cargo.toml", "[features]\nslow = []\n"),
        ("`cargo test --test checkout`", "checkout", "tests/checkout.rs", "fn a() {}\n"),
        ("`cargo make lint`", "lint", "Makefile.toml", '[tasks.lint]\ncommand = "a"\n'),
        ("`uv sync --extra docs`", "docs", "pyproject.toml", "[project.optional-dependencies]\ndocs = []\n"),
        ("`pixi run lint`", "lint", "pixi.toml", '[tasks]\nlint = "a"\n'),
        ("`turbo run lint`", "lint", "turbo.json", '{"tasks": {"lint": {}}}'),
        ("`docker compose up -d cache`", "cache", "compose.yml", "services:\n  cache: {}\n"),
        ("`mix shop.sync`", "shop.sync", "lib/mix/tasks/shop.sync.ex", "a\n"),
        ("`python manage.py reindex`", "reindex", "shop/management/commands/reindex.py", "a\n"),
        ("`php artisan shop:sync`", "shop:sync", "app/Console/Sync.php", "$signature = 'shop:sync';\n"),
        ("`./gradlew :billing:test`", "billing", "billing/build.gradle", "a\n"),
        ("- **make lint**: checks", "lint", "Makefile", "lint:\n\ta\n"),
        ("The `typecheck` script checks.", "typecheck", "package.json", '{"scripts": {"typecheck": "a"}}'),
    ],
)
def test_removed_definition_is_found(repo, text, token, path, content):
    commit_rules(repo, text, {path: content, "manage.py": "", "gradlew": ""})
    assert token not in [verdict[1] for verdict in list_verdicts(repo)]
    delete_paths(repo, path)
    assert token in [verdict[1] for verdict in list_verdicts(repo)]


@pytest.mark.parametrize(("text", "is_stale"), [("`make lint`", True), ("In web, `make lint`", False)])
def test_task_that_only_another_directory_still_defines(repo, text, is_stale):
    commit_rules(repo, text, {"Makefile": "lint:\n\ta\n", "web/Makefile": "lint:\n\tb\n"})
    repo.commit_files({"Makefile": "test:\n\tc\n"})
    assert list_verdicts(repo) == [("doubtful", "lint", None)] * is_stale
