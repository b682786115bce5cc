"""Names that their context attributes to this repository: absent ones, extras, flags and defaults."""

import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts

SOURCE_FILES = {
    "src/shop/cart.py": "from httpx import AsyncClient\n\nclass CartStore: ...\n\nEventCartOpened = 1\n",
    "package.json": '{"name": "shop", "bin": {"shop": "cli.js"}}',
    "tests/test_cart.py": "x = 1\n",
}
SHIPPED_SKILL = "skills/shop/SKILL.md"
SKILL_HEADER = "---\nname: shop\ndescription: Use the shop\n---\n\n"
PYPROJECT = '[project]\nname = "shop-kit"\n\n[project.optional-dependencies]\nredis = ["redis"]\n'


def list_warnings(repo):
    verdicts = list_verdicts(repo)
    assert {verdict for verdict, _, _ in verdicts} <= {"doubtful"}
    return [token for _, token, _ in verdicts]


def build_cobra_source(**flags_by_subcommand):
    return "".join(
        f'func new{name}() {{\n\tcmd := &cobra.Command{{\n\t\tUse: "{name}",\n\t}}\n'
        + "".join(f'\tcmd.Flags().StringVar(&value, "{flag}", "", "")\n' for flag in flags)
        + "}\n"
        for name, flags in flags_by_subcommand.items()
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`CartStore` holds items and `PriceQuote` prices them.", ["PriceQuote"]),
        ("`AsyncClient` accepts a `MockTransport`.", []),
        ("`CartStore` has a `RuleTester`-style harness.", []),
        ("Events (e.g. `EventCartOpened`, `EventCartClosed`) are queued.", ["EventCartClosed"]),
        ("Entry point: `src/shop/cart.py` → `Cart.run_checkout()`", ["run_checkout"]),
        ("`CartStore` has `compute_total()`.", ["compute_total"]),
        ("`CartStore` calls `math.sum_products()`.", []),
        ("- `createCartFactory(int $size): Cart`", ["createCartFactory"]),
        ("Entry point: `src/shop/worker.py` → `run()`", ["src/shop/worker.py"]),
        ("`src/shop/worker.py` → `src/shop/cart.py`", []),
        ("Location: `tests/Shop.Browser.Tests/`", ["tests/Shop.Browser.Tests/"]),
    ],
)
def test_absent_name_is_reported_only_with_local_context(repo, text, expected):
    commit_rules(repo, text, SOURCE_FILES)
    assert list_warnings(repo) == expected


@pytest.mark.parametrize(("suffix", "expected"), [(" See `plugins_paths`.", ["plugin_paths"]), ("", [])])
def test_shipped_skill_reports_misspelling_if_it_also_has_correct_spelling(repo, suffix, expected):
    text = f"{SKILL_HEADER}Set `plugin_paths`.{suffix}\n"
    repo.commit_files({SHIPPED_SKILL: text, "config.py": "plugins_paths = []\n"})
    assert list_warnings(repo) == expected


def test_shipped_skill_reports_removed_parameter(repo):
    text = "| Parameter | Use |\n|--|--|\n| `seedFromProp` | The first value |\n"
    repo.commit_files(
        {SHIPPED_SKILL: SKILL_HEADER + text, "a.ts": "function f(\n  seedFromProp?: S,\n) {}\n"}
    )
    repo.commit_files({"a.ts": "function f() {}\n"})
    assert list_warnings(repo) == ["seedFromProp"]


def test_removed_function_passed_as_value_in_sample_code_is_reported(repo):
    commit_rules(repo, "```js\nregister(loadCartItems);\n```", {"a.js": "function loadCartItems() {}\n"})
    repo.commit_files({"a.js": "run();\n"})
    assert list_warnings(repo) == ["loadCartItems"]


def test_deleted_path_in_trailing_shell_comment_is_reported(repo):
    commit_rules(repo, "```sh\nls  # or: cat src/shop/cart.py\n```", SOURCE_FILES)
    delete_paths(repo, "src/shop/cart.py")
    assert list_verdicts(repo) == [("broken", "src/shop/cart.py", None)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Install `shop-kit[redis,kafka]`.", ["kafka"]),
        ('```sh\npip install "shop_kit[kafka]"\n```', ["kafka"]),
        ("Install `celery[kafka]`.", []),
        ("Install `shop-kit[extra-name]`.", []),
    ],
)
def test_undefined_extra_of_own_package_is_reported(repo, text, expected):
    other_manifest = '[project]\nname = "worker"\n\n[project.optional-dependencies]\nkafka = []\n'
    commit_rules(repo, text, {"pyproject.toml": PYPROJECT, "worker/pyproject.toml": other_manifest})
    assert list_warnings(repo) == expected


def test_removed_extra_is_broken(repo):
    commit_rules(repo, "Install `shop-kit[s3]`.", {"pyproject.toml": PYPROJECT + 's3 = ["boto3"]\n'})
    repo.commit_files({"pyproject.toml": PYPROJECT})
    assert list_verdicts(repo) == [("broken", "s3", None)]


@pytest.mark.parametrize(
    ("create_flags", "update_flags", "expected"),
    [
        (["owner"], ["title"], ["--title"]),
        (["owner"], [], ["--title"]),
        (["title", "owner"], [], []),
    ],
)
def test_flag_that_left_its_subcommand_is_reported(repo, create_flags, update_flags, expected):
    flags = ["color", "limit", "order"]
    text = "```sh\nshop lists create --title A --owner B\nshop lists show --color --limit --order\n```\n"
    repo.commit_files(
        {
            SHIPPED_SKILL: SKILL_HEADER + text,
            "cmd/shop/main.go": 'var columns = []string{"title"}\n',
            "cmd/lists.go": build_cobra_source(create=["title", "owner"], update=["title"], show=flags),
        }
    )
    source = build_cobra_source(create=create_flags, update=update_flags, show=flags)
    repo.commit_files({"cmd/lists.go": source})
    assert list_warnings(repo) == expected


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("config.py", "class Config:\n    retry_count: int = Field(\n        default=VALUE,\n    )\n"),
        ("config.ts", "const schema = {\n  retry_count: z.number().default(VALUE),\n};\n"),
    ],
)
def test_schema_default_is_compared(repo, path, template):
    commit_rules(repo, "- `retry_count` - Retries (default: 5)", {path: template.replace("VALUE", "5")})
    assert list_verdicts(repo) == []
    repo.commit_files({path: template.replace("VALUE", "8")})
    assert list_verdicts(repo) == [("broken", "5", "8")]


@pytest.mark.parametrize(
    ("source", "expected"), [("retry_count: int = Field(default=8)\n", ["5"]), ("retry_count = 8\n", [])]
)
def test_default_that_never_matched_is_reported_only_for_schema_field(repo, source, expected):
    commit_rules(repo, "- `retry_count` - Retries (default: 5)", {"config.py": source})
    assert list_warnings(repo) == expected
