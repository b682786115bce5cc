"""Numbers that an instruction attributes to a constant, a setting or a file."""

import pytest

from tests.store.claims.scenarios import commit_rules, list_verdicts


@pytest.mark.parametrize(
    ("text", "path", "template"),
    [
        ("`MAX_ITEMS` = 20", "a.py", "MAX_ITEMS = {}\n"),
        ("- **MAX_ITEMS:** 20", "a.rs", "const MAX_ITEMS: usize = {};\n"),
        ("- `MAX_ITEMS` - per page (default: 20)", "a.js", "const n = process.env.MAX_ITEMS || {};\n"),
        ("`max_items` defaults to `20`.", "a.py", 'n = config.get("max_items", {})\n'),
    ],
)
def test_changed_value_is_repaired(repo, text, path, template):
    commit_rules(repo, text, {path: template.format(20)})
    assert list_verdicts(repo) == []
    repo.commit_files({path: template.format(50)})
    assert list_verdicts(repo) == [("broken", "20", "50")]


def test_value_with_a_derived_number_has_no_replacement(repo):
    commit_rules(repo, "`CACHE_SECONDS` = 120 (2 minutes)", {"a.py": "CACHE_SECONDS = 120\n"})
    repo.commit_files({"a.py": "CACHE_SECONDS = 300\n"})
    assert list_verdicts(repo) == [("broken", "120", None)]


@pytest.mark.parametrize(("text", "old_value"), [("Run `MAX_ITEMS=20 shop`.", 20), ("`MAX_ITEMS` = 20", 30)])
def test_value_that_is_not_the_former_default_holds(repo, text, old_value):
    commit_rules(repo, text, {"a.py": f"MAX_ITEMS = {old_value}\n"})
    repo.commit_files({"a.py": "MAX_ITEMS = 50\n"})
    assert list_verdicts(repo) == []


def test_version_that_left_the_file_on_its_line(repo):
    commit_rules(repo, "- `lint.yml`: golangci-lint v2.4.0", {"ci/lint.yml": "version: v2.4.0\n"})
    assert list_verdicts(repo) == []
    repo.commit_files({"ci/lint.yml": "version: v2.11.3\n"})
    assert list_verdicts(repo) == [("doubtful", "2.4.0", None)]


@pytest.mark.parametrize(
    "text", ["**Name**: shop\n**Version**: 1.2.0", "Current v1.2.0 layout", '`"left-pad": "1.2.0"`']
)
def test_version_forms(repo, text):
    template = '{"version": "#", "dependencies": {"left-pad": "#"}}'
    commit_rules(repo, text, {"package.json": template.replace("#", "1.2.0")})
    repo.commit_files({"package.json": template.replace("#", "1.3.0")})
    assert list_verdicts(repo) == [("broken", "1.2.0", "1.3.0")]


@pytest.mark.parametrize(
    ("manifest", "lock_path", "template"),
    [
        ({"Gemfile": 'gem "shopkit"\n'}, "Gemfile.lock", "GEM\n  specs:\n    shopkit (#)\n"),
        ({"requirements.txt": "shopkit>=1\n"}, "uv.lock", '[[package]]\nname = "shopkit"\nversion = "#"\n'),
        (
            {"package.json": '{"dependencies": {"shopkit": "*"}}'},
            "pnpm-lock.yaml",
            "packages:\n  shopkit@#:\n",
        ),
    ],
)
def test_version_that_the_lock_file_contradicts(repo, manifest, lock_path, template):
    commit_rules(repo, "Shopkit 7.1", manifest | {lock_path: template.replace("#", "7.1.0")})
    repo.commit_files({lock_path: template.replace("#", "7.1.4")})
    assert list_verdicts(repo) == []
    repo.commit_files({lock_path: template.replace("#", "8.0.0")})
    assert list_verdicts(repo) == [("doubtful", "7.1", None)]
