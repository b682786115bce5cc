"""Each way in which an instruction can name a file or a symbol."""

import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts, move_path

KEPT_FILES = {"src/api/orders.py": "ORDERS = 1\n", "src/api/users.py": "USERS = 1\n"}


def list_stale_tokens(repo):
    return [token for _, token, _ in list_verdicts(repo)]


@pytest.mark.parametrize(
    ("text", "token"),
    [
        ("### `src/api/`\n\n- **routes.py**: HTTP routes", "routes.py"),
        ("- routes.py - HTTP routes", "routes.py"),
        ("| Module | Purpose |\n|--|--|\n| routes.py | HTTP |", "routes.py"),
        ("<rules>\nRead `src/api/routes.py`.\n</rules>", "src/api/routes.py"),
        ("Read <code>src/api/routes.py</code>.", "src/api/routes.py"),
        ("Read `<root>/src/api/routes.py`.", "src/api/routes.py"),
        ("Read `src/.../routes.py`.", "routes.py"),
        ("Read `src/api/{orders,routes}.py`.", "routes"),
        ("- Output formatting: `src/api/routes.py`", "src/api/routes.py"),
        ("`src/api/routes.py` → `src/api/orders.py`", "src/api/routes.py"),
        ("```\nsrc/api/\n├── routes.py HTTP routes\n└── orders.py\n```", "routes.py"),
        ("```\nsrc/\n└── api/  # orders.py, routes.py\n```", "routes.py"),
        ("```\nrequest → routes.py → database\n```", "routes.py"),
        ("```mermaid\ngraph TD\n  A[routes.py] --> B\n```", "routes.py"),
        ("```sh\n# First edit src/api/routes.py\nls\n```", "src/api/routes.py"),
        ("```yaml\nentry: src/api/routes.py\n```", "src/api/routes.py"),
        ("Import `src.api.routes`.", "src.api.routes"),
        ("Run `python -m api.routes`.", "api.routes"),
        ("Run `uvicorn api.routes:app`.", "api.routes"),
        ("```python\nfrom api.routes import app\n```", "api.routes"),
        ("The `routes` module maps URLs.", "routes"),
        ("- `orders`: a\n- `routes`: b\n- `users`: c", "routes"),
    ],
)
def test_deleted_file_is_found_in_each_form(repo, text, token):
    commit_rules(repo, text, {"src/api/routes.py": "x = 1\n", **KEPT_FILES})
    assert list_verdicts(repo) == []
    delete_paths(repo, "src/api/routes.py")
    assert list_stale_tokens(repo) == [token]


@pytest.mark.parametrize(
    "text",
    [
        "- `routes`: an option whose name a module also had",
        "Create `src/api/routes.py`.",
        "<!-- src/api/routes.py -->",
        "```sh\n# routes.py was removed\nls\n```",
    ],
)
def test_deleted_file_is_not_claimed(repo, text):
    commit_rules(repo, text, {"src/api/routes.py": "x = 1\n", **KEPT_FILES})
    delete_paths(repo, "src/api/routes.py")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "token"),
    [
        ("- **web/hooks** - React hooks", "web/hooks"),
        ("Hooks are in web/hooks, by feature.", "web/hooks"),
        ("Run `go test ./web/hooks/...`.", "./web/hooks"),
        ("Each is `web/hooks/<name>.ts`.", "web/hooks/"),
    ],
)
def test_deleted_directory_is_found_in_each_form(repo, text, token):
    commit_rules(repo, text, {"web/hooks/a.ts": "a\n", "web/b.ts": "b\n"})
    delete_paths(repo, "web/hooks")
    assert list_stale_tokens(repo) == [token]


@pytest.mark.parametrize(
    ("old_path", "new_path", "token", "replacement"),
    [
        ("src/shop/cli.py", "src/shop/commands/main.py", "shop.cli", "shop.commands.main"),
        ("src/lib/prisma.ts", "src/server/db.ts", "@/lib/prisma", "@/server/db"),
        ("src/lib/prisma.ts", "packages/db/client.ts", "@/lib/prisma", None),
    ],
)
def test_moved_module_keeps_its_notation(repo, old_path, new_path, token, replacement):
    commit_rules(repo, f"Import `{token}`.", {old_path: "x = 1\n"})
    move_path(repo, old_path, new_path)
    assert [verdict[1:] for verdict in list_verdicts(repo)] == [(token, replacement)]


def test_module_that_became_a_package_holds(repo):
    commit_rules(repo, "Import `shop.cli`.", {"shop/cli.py": "x = 1\n"})
    move_path(repo, "shop/cli.py", "shop/cli/__init__.py")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "token", "path", "code"),
    [
        ("The JobQueue runs jobs.", "JobQueue", "a.py", "class JobQueue: ...\n"),
        ("- **Scheduler**: runs jobs", "Scheduler", "a.go", "type Scheduler struct {}\n"),
        ("```\nRequest → JobQueue\n```", "JobQueue", "a.swift", "actor JobQueue {}\n"),
        ("Use `await loadAll`.", "loadAll", "a.ts", "function loadAll() {}\n"),
        ("Use `<UserCard />`.", "UserCard", "a.tsx", "function UserCard() {}\n"),
        ("Use `cart().getTotal()`.", "getTotal", "a.kt", "fun <T> List<T>.getTotal() = 1\n"),
        ("Use `getTotal`.", "getTotal", "a.dart", "Future<int> getTotal(int a) async {}\n"),
        ("Use `CartStore`.", "CartStore", "a.rb", "class Shop::CartStore\nend\n"),
        ("The state `InReview`.", "InReview", "a.rs", "enum State {\n    InReview,\n}\n"),
        ("The `cart:emptied` event.", "cart:emptied", "a.ts", 'emit("cart:emptied")\n'),
        ("Run `export SHOP_DB_URL=x`.", "SHOP_DB_URL", "a.js", "process.env.SHOP_DB_URL\n"),
        ("```env\nSHOP_DB_URL=x\n```", "SHOP_DB_URL", "a.js", "process.env.SHOP_DB_URL\n"),
        ("```toml\nmax-items = 3\n```", "max-items", "a.rs", "struct C {\n    max_items: u32,\n}\n"),
        ("Set `max_items`.", "max_items", "a.go", 'type C struct {\n\tN int `yaml:"max_items"`\n}\n'),
        ("Run `cargo run -- sync-all`.", "sync-all", "a.rs", "enum Command {\n    SyncAll,\n}\n"),
        ("Run `go run . --dry-run`.", "--dry-run", "a.go", 'flag.Bool("dry-run", false, "")\n'),
    ],
)
def test_removed_symbol_is_found_in_each_form(repo, text, token, path, code):
    commit_rules(repo, text, {path: code})
    assert list_verdicts(repo) == []
    repo.commit_files({path: ""})
    assert list_stale_tokens(repo) == [token]


@pytest.mark.parametrize("code", ["const GitHub = 1\n", "declare class GitHub {}\n"])
def test_word_of_prose_needs_a_type_or_function_of_the_project(repo, code):
    commit_rules(repo, "Open the pull request on GitHub.", {"a.ts": code})
    repo.commit_files({"a.ts": ""})
    assert list_verdicts(repo) == []
