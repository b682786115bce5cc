import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_stale_results, list_verdicts

PYPROJECT = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'


@pytest.mark.parametrize(
    ("text", "path", "template", "old_name", "new_name"),
    [
        ("`compute_total()`", "a.py", "def {}(items):\n    return 1\n", "compute_total", "sum_prices"),
        ("`cart.NewBasket(x)`", "a.go", "package cart\nfunc {}(x int) {{\n}}\n", "NewBasket", "NewCart"),
        ("**PriceList**", "a.kt", "package a\nclass {} {{\n}}\n", "PriceList", "Catalog"),
        (
            "Set `SHOP_DB_URL=x`.",
            "a.js",
            "run();\nconnect(process.env.{});\n",
            "SHOP_DB_URL",
            "SHOP_DATABASE",
        ),
        ("`max_items: 3`", "a.rs", "struct Config {{\n    pub {}: u32,\n}}\n", "max_items", "item_limit"),
        ("`shop publish`", "a.py", 'x = 1\nparsers.add_parser("{}")\n', "publish", "release"),
        ("`shop run --dry-run`", "a.py", 'x = 1\nparser.add_argument("{}")\n', "--dry-run", "--preview"),
    ],
)
def test_renamed_name_has_its_replacement(repo, text, path, template, old_name, new_name):
    commit_rules(repo, text, {path: template.format(old_name), "pyproject.toml": PYPROJECT})
    assert list_verdicts(repo) == []
    commit = repo.commit_files({path: template.format(new_name)})
    assert list_verdicts(repo) == [("broken", old_name, new_name)]
    assert list_stale_results(repo)[0].commit.id == commit


@pytest.mark.parametrize(
    ("path", "content", "is_broken"),
    [
        ("CHANGELOG.md", "Removed compute_total.\n", True),
        ("b.py", "x = 1  # was compute_total\n", True),
        ("b.py", '"""\ncompute_total is gone.\n"""\n', True),
        ("b.ts", "/*\ncompute_total\n*/\n", True),
        ("b.py", "from a import compute_total\n", False),
        ("b.ts", 'get("http://shop/", compute_total)\n', False),
    ],
)
def test_only_code_keeps_a_name_alive(repo, path, content, is_broken):
    commit_rules(repo, "Call `compute_total`.", {"a.py": "def compute_total(): ...\n"})
    repo.commit_files({"a.py": "", path: content})
    assert list_verdicts(repo) == [("broken", "compute_total", None)] * is_broken


def test_library_name_is_not_a_claim(repo):
    commit_rules(repo, "Use `lru_cache` or `cached_property`.", {"a.py": "from functools import lru_cache\n"})
    repo.commit_files({"a.py": ""})
    assert list_verdicts(repo) == []


def test_removal_is_traced_through_a_move(repo):
    commit_rules(
        repo, "Call `compute_total`.", {"a.py": "def compute_total(): ...\nx = 1\n", "b.py": "y = 2\n"}
    )
    repo.commit_files({"a.py": "x = 1\n", "b.py": "y = 2\ndef compute_total(): ...\n"})
    commit = delete_paths(repo, "b.py")
    assert [(result.commit.id, result.target) for result in list_stale_results(repo)] == [(commit, "b.py")]


def test_existing_function_is_not_a_replacement(repo):
    code = "def sum_all(): ...\n{}x = 1\nprint({}())\n"
    commit_rules(
        repo, "Call `compute_total`.", {"a.py": code.format("def compute_total(): ...\n", "compute_total")}
    )
    repo.commit_files({"a.py": code.format("", "sum_all")})
    assert list_verdicts(repo) == [("broken", "compute_total", None)]


def test_uncommitted_edit_counts_and_can_be_reverted(repo):
    commit_rules(repo, "Call `compute_total`.", {"a.py": "def compute_total():\n    pass\n"})
    assert list_verdicts(repo) == []
    repo.write_files({"a.py": "def sum_prices():\n    pass\n"})
    assert list_verdicts(repo) == [("broken", "compute_total", "sum_prices")]
    repo.run_git("checkout", "a.py")
    assert list_verdicts(repo) == []


def test_account_of_a_removal_is_not_a_claim(repo):
    commit_rules(repo, "Call `compute_total`.", {"a.py": "def compute_total(): ...\n"})
    commit_rules(repo, "Totals that `compute_total` produced were wrong.", {"a.py": ""})
    assert list_verdicts(repo) == []


def test_misspelled_name_is_doubtful_without_a_replacement(repo):
    commit_rules(repo, "Set `skill_paths`.", {"a.go": 'var key = "skills_paths"\n'})
    assert list_verdicts(repo) == [("doubtful", "skill_paths", None)]


def test_flag_that_is_derived_from_a_field_holds(repo):
    commit_rules(
        repo, "`shop --dry-run`", {"a.py": 'add_argument("--dry-run")\n', "pyproject.toml": PYPROJECT}
    )
    repo.commit_files({"a.py": "def main(dry_run: bool): ...\n"})
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("- `list_carts` - Lists carts\n- `drop_carts` - Drops carts", True),
        ("Call `drop_carts` in `a.py`.", True),
        ("Set `SHOP_CLIENT_SECRET`.", True),
        ("Set `SHOP_DB_URL`.", False),
        ("Set `SHOPP_DB_URL`.", True),
        ("- `other_tool` - From another server", False),
        ("Use `snake_case` and `lru_cache`.", False),
    ],
)
def test_name_that_never_existed_is_doubtful_only_if_presented_as_local(repo, text, is_doubtful):
    commit_rules(repo, text, {"a.py": 'PREFIX = "SHOP_"\ndef list_carts(db_url): ...\n'})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == ["doubtful"] * is_doubtful


def test_string_in_the_code_does_not_make_a_library_name_local(repo):
    skill = "---\nname: site\ndescription: Edit it.\n---\nCommon icons: `icon-eye`, `icon-copy`.\n"
    repo.commit_files({".claude/skills/site/SKILL.md": skill, "a.js": "draw('icon-eye');\n"})
    repo.commit_files({"a.js": ""})
    assert list_verdicts(repo) == []


def test_markdown_inside_a_string_does_not_define_a_name(repo):
    commit_rules(
        repo, "Call `mcp_shop_read`.", {"a.rs": 'const HELP: &str = r#"Use `mcp_shop_read` first."#;\n'}
    )
    repo.commit_files({"a.rs": ""})
    assert list_verdicts(repo) == []
