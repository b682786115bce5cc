"""Names that are gone although some text still has them, and names that are present in an indirect form."""

import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts

PYPROJECT = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'


def format_package(*dependencies, scripts=""):
    entries = ", ".join(f'"{name}": "1.0.0"' for name in dependencies)
    return f'{{"dependencies": {{{entries}}}, "scripts": {{{scripts}}}}}'


@pytest.mark.parametrize(
    ("path", "content", "expected_verdicts"),
    [
        ("docs/theme/Hero.vue", "<p>{{ CartTotal }}</p>\n", ["broken"]),
        ("src/cart.py.bak", "class CartTotal: ...\n", ["broken"]),
        ("tsconfig.json", "{\n  // CartTotal needs this\n}\n", ["broken"]),
        ("Makefile", "# Builds CartTotal\nall:\n", ["broken"]),
        ("ci/report.lock.yml", "run: CartTotal()\n", ["broken"]),
        ("src/file-lock.ts", "export class CartTotal {}\n", []),
        ("src/order.py", "from shop import CartTotal\n", []),
    ],
)
def test_only_code_keeps_a_symbol_alive(repo, path, content, expected_verdicts):
    commit_rules(repo, "Use `CartTotal`.", {"src/cart.py": "class CartTotal: ...\n"})
    repo.commit_files({"src/cart.py": "", path: content})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


@pytest.mark.parametrize(
    ("text", "token", "code", "expected_verdicts"),
    [
        ("The terminal interface uses inquirer and colors.", "inquirer", "", ["doubtful"]),
        ("The terminal interface uses inquirer.", "inquirer", "// prompts\nask(inquirer);\n", []),
        ("## Removed\n\nThe terminal interface had inquirer.", "inquirer", "", []),
        ("Prompts use `inquirer`.", "inquirer", "export const external = ['inquirer'];\n", ["doubtful"]),
        ("Prompts use `inquirer`.", "inquirer", "import ask from 'inquirer';\n", []),
    ],
)
def test_dependency_that_left_the_manifest(repo, text, token, code, expected_verdicts):
    commit_rules(repo, text, {"package.json": format_package(token)})
    repo.commit_files({"package.json": format_package(), "a.js": code})
    assert list_verdicts(repo) == [(verdict, token, None) for verdict in expected_verdicts]


@pytest.mark.parametrize(
    ("text", "expected_tokens"),
    [
        ("## Stack\n\n- **Prisma** - Database access\n- **Express** - Routing", ["Prisma"]),
        ("## Stack\n\n- **Testing**: Vitest + Express", ["Vitest"]),
        ("## Stack\n\n- **Express**: Routing", []),
        ("## Reviewers\n\n- **Prisma** - Database access", []),
    ],
)
def test_listed_product_that_was_never_declared(repo, text, expected_tokens):
    commit_rules(repo, text, {"package.json": format_package("express")})
    assert list_verdicts(repo) == [("doubtful", token, None) for token in expected_tokens]


@pytest.mark.parametrize(("script", "expected_count"), [("lint", 1), ("bundle", 0)])
def test_nested_lock_file_only_covers_its_own_scripts(repo, script, expected_count):
    files = {
        "package.json": format_package(scripts='"lint": "a", "bundle": "b"'),
        "tool/package.json": format_package(scripts='"bundle": "b"'),
        "tool/package-lock.json": "[]",
        "package-lock.json": "{}",
    }
    commit_rules(repo, f"Run `npm run {script}`.", files)
    delete_paths(repo, "package-lock.json", files={"pnpm-lock.yaml": "a: 1\n"})
    assert list_verdicts(repo) == [("broken", "npm", "pnpm")] * expected_count


@pytest.mark.parametrize(
    ("command", "expected_tokens"),
    [("pnpm typecheck", ["typecheck"]), ("bun run lint:imports", ["lint:imports"]), ("pnpm tsc", [])],
)
def test_undefined_script_without_the_word_run(repo, command, expected_tokens):
    commit_rules(repo, f"Run `{command}`.", {"package.json": format_package(scripts='"build": "tsc"')})
    assert [token for _, token, _ in list_verdicts(repo)] == expected_tokens


@pytest.mark.parametrize(
    ("makefile", "expected_verdicts"),
    [
        ("%:\n\tjust $@\n", []),
        ("-include $(SHARED)/go.mk\n", []),
        ("%:\n\t@:\n", ["broken"]),
        ("all:\n", ["broken"]),
    ],
)
def test_makefile_may_delegate_a_dropped_target(repo, makefile, expected_verdicts):
    commit_rules(repo, "Run `make lint`.", {"Makefile": "lint:\n\truff\n"})
    repo.commit_files({"Makefile": makefile})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


def test_script_that_forwards_its_arguments_keeps_its_flags(repo):
    commit_rules(repo, "Run `./run.sh --fast`.", {"run.sh": 'case "$1" in\n  --fast) go ;;\nesac\n'})
    repo.commit_files({"run.sh": 'exec shared-runner "$@"\n'})
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Pass `--record-dir PATH`.", 'parser.add_argument(\n    "--record-dir",\n)\n'),
        ("Run `npm start -- --record-dir out`.", 'if argument == "--record-dir":\n    pass\n'),
    ],
)
def test_dropped_flag_without_its_program(repo, text, code):
    commit_rules(repo, text, {"a.py": code})
    repo.commit_files({"a.py": ""})
    assert list_verdicts(repo) == [("doubtful", "--record-dir", None)]


def test_subcommand_that_only_survives_in_a_message(repo):
    names = ("list", "show", "sync", "plan-only")
    code = "".join(f'parsers.add_parser("{name}")\n' for name in names)
    text = "\n".join(f"- `shop {name}`" for name in names)
    commit_rules(repo, text, {"pyproject.toml": PYPROJECT, "a.py": code})
    repo.commit_files({"a.py": code.replace('parsers.add_parser("plan-only")', 'mode = "plan-only"')})
    assert list_verdicts(repo) == [("doubtful", "plan-only", None)]


@pytest.mark.parametrize(
    ("text", "expected_tokens"),
    [
        ("Helpers: `read_cart`, `write_cart`.", ["write_cart"]),
        ("Unlike `read_cart`, which caches, the library has `write_cart`.", []),
        ("```sh\nSHOP_MODE=a\nSHOP_LEVEL=b\nOTHER_LEVEL=c\n```", ["SHOP_LEVEL"]),
        (
            "```python\nfrom shop.errors import CartError\nfrom other.errors import Error\n```",
            ["shop.errors"],
        ),
    ],
)
def test_absent_name_beside_a_local_one(repo, text, expected_tokens):
    commit_rules(repo, text, {"shop/__init__.py": 'def read_cart():\n    return environ["SHOP_MODE"]\n'})
    assert [token for _, token, _ in list_verdicts(repo)] == expected_tokens


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("| `smoke.spec.ts` | Page load |", "e2e/tests/smoke.spec.ts", [("broken", "smoke.spec.ts")]),
        (
            "## Legacy tools\n\nRun `tools/debug_cart.js`.",
            "tools/debug_cart.js",
            [("doubtful", "tools/debug_cart.js")],
        ),
        ("Types like `Cart` belong in `types_core.rs`.", "src/types_core.rs", [("broken", "types_core.rs")]),
        (
            "`src/chat_help.ts` is extracted from the panel.",
            "src/chat_help.ts",
            [("broken", "src/chat_help.ts")],
        ),
        (
            "```\n├── ui/\n│   └── menu.ts\n└── a.ts\n```",
            "ui/menu.ts",
            [("broken", "ui/"), ("broken", "menu.ts")],
        ),
    ],
)
def test_deleted_path_is_reported(repo, text, path, expected):
    commit_rules(repo, text, {path: "x = 1\n", "a.ts": "y = 1\n"})
    delete_paths(repo, path)
    assert [(verdict, token) for verdict, token, _ in list_verdicts(repo)] == expected


def test_guide_that_was_deleted_before_the_line_was_written(repo):
    repo.commit_files({"docs/MVP.md": "text\n", "a.py": ""})
    delete_paths(repo, "docs/MVP.md")
    commit_rules(repo, "- `MVP.md` - Milestones")
    assert list_verdicts(repo) == [("doubtful", "MVP.md", None)]


def test_dropped_shell_function(repo):
    commit_rules(repo, "Add a case to `strip_base()`.", {"test/mock.sh": "strip_base() {\n  :\n}\n"})
    repo.commit_files({"test/mock.sh": "true\n"})
    assert [token for _, token, _ in list_verdicts(repo)] == ["strip_base"]


@pytest.mark.parametrize(
    ("name", "path", "old_code", "new_code"),
    [
        ("getTags()", "A.java", "public Set getTags() {}\n", "@Getter\nfinal Set tags;\n"),
        ("SHOP_BUILD_FOR_WEB", "a.py", 'environ["SHOP_BUILD_FOR_WEB"]\n', 'read(\n"BUILD_FOR_WEB"\n)\n'),
        ("config/shop.yaml", "config/a.py", "", 'load("config/shop.yaml")\n'),
    ],
)
@pytest.mark.parametrize("is_derived", [True, False])
def test_name_that_the_code_derives_holds(repo, name, path, old_code, new_code, is_derived):
    commit_rules(repo, f"Use `{name}`.", {path: old_code})
    repo.commit_files({path: new_code if is_derived else "x = 1\n"})
    assert len(list_verdicts(repo)) == (not is_derived)


@pytest.mark.parametrize("name", ["camelCase", "document.cookie"])
def test_platform_name_is_not_a_claim(repo, name):
    commit_rules(repo, f"Mind `{name}`.", {"a.js": f'check("{name}");\n'})
    repo.commit_files({"a.js": ""})
    assert list_verdicts(repo) == []


def test_respelled_name_in_a_skill_is_not_repaired(repo):
    skill = "---\nname: lzma\ndescription: The format.\n---\nThe header has `packed_size`.\n"
    repo.commit_files({".claude/skills/lzma/SKILL.md": skill, "a.js": "run();\nconst packed_size = 1;\n"})
    repo.commit_files({"a.js": "run();\nconst packedSize = 1;\n"})
    assert list_verdicts(repo) == [("doubtful", "packed_size", None)]


def test_task_that_became_a_built_in_subcommand_holds(repo):
    commit_rules(repo, "Run `mise deps`.", {"mise.toml": '[tasks.deps]\nrun = "pnpm install"\n'})
    repo.commit_files({"mise.toml": "[deps.pnpm]\n"})
    assert list_verdicts(repo) == []
