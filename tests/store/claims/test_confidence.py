import pytest

from tests.store.claims.scenarios import (
    commit_rules,
    delete_paths,
    list_stale_results,
    list_verdicts,
    move_path,
)

LOCAL_SKILL = ".claude/skills/site/SKILL.md"
SHIPPED_SKILL = "skills/site/SKILL.md"


def commit_instruction(repo, path, text, files):
    front_matter = "---\nname: site\ndescription: Edit it.\n---\n" if path.endswith("SKILL.md") else ""
    repo.commit_files({path: f"{front_matter}# Site\n\n{text}\n", **files})


@pytest.mark.parametrize(
    ("document_path", "path", "expected_verdict"),
    [
        ("AGENTS.md", "docs/api.md", "broken"),
        (LOCAL_SKILL, "docs/api.md", "doubtful"),
        (LOCAL_SKILL, "docs/cart-design.md", "broken"),
        (LOCAL_SKILL, "docs/cart/api.md", "broken"),
        ("AGENTS.md", ".vscode/settings.json", "doubtful"),
    ],
)
def test_deleted_path_with_a_common_name_may_be_doubtful(repo, document_path, path, expected_verdict):
    commit_instruction(repo, document_path, f"Read `{path}`.", {path: "text\n"})
    delete_paths(repo, path)
    assert list_verdicts(repo) == [(expected_verdict, path, None)]


@pytest.mark.parametrize(
    ("document_path", "expected"),
    [
        (LOCAL_SKILL, ("broken", "compute_total", "sum_prices")),
        (SHIPPED_SKILL, ("doubtful", "compute_total", None)),
    ],
)
def test_symbol_in_a_shipped_skill_is_doubtful_without_a_replacement(repo, document_path, expected):
    commit_instruction(
        repo, document_path, "Call `compute_total`.", {"a.py": "def compute_total():\n    pass\n"}
    )
    repo.commit_files({"a.py": "def sum_prices():\n    pass\n"})
    assert list_verdicts(repo) == [expected]


def test_name_that_was_only_a_string_is_doubtful(repo):
    commit_rules(repo, "Workers stop in `before-exit`.", {"a.js": "app.on('before-exit', stop);\n"})
    repo.commit_files({"a.js": ""})
    assert list_verdicts(repo) == [("doubtful", "before-exit", None)]


def test_variable_is_not_the_new_name_of_a_constant(repo):
    code = "x = 1\nreport({})\n"
    commit_rules(repo, "Raise `CART_ERROR`.", {"a.py": "CART_ERROR = 1\n" + code.format("CART_ERROR")})
    repo.commit_files({"a.py": code.format("error")})
    assert list_verdicts(repo) == [("broken", "CART_ERROR", None)]


def test_flag_that_moved_to_a_module_holds_after_the_module_moves(repo):
    parser = 'parser.add_argument("--fast")\n'
    commit_rules(repo, "```sh\npython run.py --fast\n```", {"run.py": parser})
    repo.commit_files({"run.py": "import options\n", "options.py": parser})
    move_path(repo, "options.py", "lib/options.py")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("old_text", "new_text"),
    [
        ("Each plugin has `hooks/`.", "Each plugin has `hooks/`."),
        ("See `hooks/start.sh`.", "Helpers are outside `hooks/`."),
    ],
)
def test_base_name_of_a_moved_directory_may_be_a_short_form(repo, old_text, new_text):
    commit_rules(repo, old_text, {"hooks/start.sh": "echo start\n"})
    move_path(repo, "hooks", "plugin/hooks")
    commit_rules(repo, new_text, {"a.py": ""})
    assert list_verdicts(repo) == []


def test_generated_file_does_not_declare_a_subcommand(repo):
    manifest = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'
    commit_rules(
        repo, "`shop sync-carts`", {"pyproject.toml": manifest, "site/map.xml": "<a>sync-carts</a>\n"}
    )
    delete_paths(repo, "site")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("document_path", "text", "expected_verdicts"),
    [
        ("AGENTS.md", "Call `compute_total`.", ["broken"]),
        (LOCAL_SKILL, "Call `compute_total`.", ["doubtful"]),
        (LOCAL_SKILL, "Prefer `satisfies`.", []),
        (".claude/skills-deprecated/site/SKILL.md", "Call `compute_total`.", []),
        ("AGENTS.md", "Totals are removed. Do not add docs, tests or features for `compute_total`.", []),
    ],
)
def test_verdict_on_a_deleted_symbol_depends_on_its_context(repo, document_path, text, expected_verdicts):
    commit_instruction(
        repo, document_path, text, {"a.py": "def compute_total(): ...\ndef satisfies(): ...\n"}
    )
    repo.commit_files({"a.py": ""})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


@pytest.mark.parametrize(
    ("code", "expected_verdict"), [('register("status")', "doubtful"), ("run()", "broken")]
)
def test_deleted_slash_command_is_doubtful_if_the_code_has_its_name(repo, code, expected_verdict):
    path = ".claude/commands/status.md"
    commit_rules(repo, "Run `/status`.", {path: "Print the status.\n", "a.js": code})
    delete_paths(repo, path)
    assert [verdict for verdict, *_ in list_verdicts(repo)] == [expected_verdict]


def test_top_level_of_a_tree_in_a_skill_is_an_example(repo):
    tree = "```\nvideo/\n├─ public/\n├─ src/\n├─ package.json\n```"
    commit_instruction(repo, LOCAL_SKILL, tree, {"src/a.js": "run();\n", "package.json": "{}\n"})
    delete_paths(repo, "src")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("name", "is_reported"),
    [("registerCartTool", True), ("registerYourTool", False), ("registerXxxTool", False)],
)
def test_name_with_a_placeholder_is_not_a_claim(repo, name, is_reported):
    files = {"src/tools.ts": "export function registerOrderTool() {}\n"}
    commit_instruction(repo, "AGENTS.md", f"Call `{name}` in `src/tools.ts`.", files)
    assert list_verdicts(repo) == [("doubtful", name, None)] * is_reported


@pytest.mark.parametrize(
    ("text", "path", "deleted_path", "expected_verdicts"),
    [
        ("Each run has `run_plan.json`.", "run_plan.json", "run_plan.json", ["doubtful"]),
        ("Edit `run_plan.py`.", "run_plan.py", "run_plan.py", ["broken"]),
        ("Plans are in `notes/plans/`.", "notes/plans/a.md", "notes", ["doubtful"]),
        ("Plans are in `src/plans/`.", "src/plans/a.py", "src", ["broken"]),
        ("Plans are in plans/ for now.", "plans/a.py", "plans", ["doubtful"]),
        ("For example, `src/cart_total.py`.", "src/cart_total.py", "src", ["doubtful"]),
        ("It uses `owner/cart-lib`.", "third-party/host/owner/cart-lib/a.go", "third-party", []),
        ("Read `docs/cart-api.md` in that repository.", "docs/cart-api.md", "docs", []),
        ("This project does not define owners or `SECURITY.md`.", "SECURITY.md", "SECURITY.md", []),
        ("Call the `get_prompt` tool.", "a.py", "a.py", ["doubtful"]),
        ("Call `get_prompt`.", "a.py", "a.py", ["broken"]),
        ("Call `get_prompt`.", "notes.txt", "notes.txt", []),
    ],
)
def test_verdict_on_a_deletion_depends_on_its_evidence(repo, text, path, deleted_path, expected_verdicts):
    commit_rules(repo, text, {path: "def get_prompt(): ...\n"})
    delete_paths(repo, deleted_path)
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


def test_sentence_that_was_reworded_with_the_deletion_is_doubtful(repo):
    commit_rules(repo, "Prices are in `src/cart_total.py`.", {"src/cart_total.py": "x = 1\n"})
    delete_paths(repo, "src", files={"AGENTS.md": "# Rules\n\nThe plugin brings `src/cart_total.py`.\n"})
    assert list_verdicts(repo) == [("doubtful", "src/cart_total.py", None)]


def test_line_that_contrasts_the_old_and_the_new_name_is_not_repaired(repo):
    commit_rules(repo, "Hooks are in `hooks/host-hooks.json`.", {"hooks/host-hooks.json": "{}\n"})
    move_path(repo, "hooks/host-hooks.json", "hooks/all.json")
    commit_rules(repo, "Hooks are in `all.json`, as the host skips `hooks/host-hooks.json`.")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "expected_replacements"),
    [
        ("- The backend: Go 1.24", ["1.26"]),
        ("## Benchmarks (Go 1.24)", [None]),
        ("- Track the tool dependencies with `go get -tool` (Go 1.24)", []),
        ("- Implement benchmarks with b.Loop() (Go 1.24)", []),
        ("See the [Go 1.24 changes](https://example.org/go1.24).", []),
        ("Flag the Go 1.24 `iter` syntax.", []),
    ],
)
def test_version_that_dates_a_feature_is_not_repaired(repo, text, expected_replacements):
    commit_rules(repo, text, {"go.mod": "module shop\n\ngo 1.24\n"})
    repo.commit_files({"go.mod": "module shop\n\ngo 1.26\n"})
    assert [replacement for *_, replacement in list_verdicts(repo)] == expected_replacements


@pytest.mark.parametrize(
    ("command", "expected_verdicts"),
    [("shop refund", ["broken"]), ("shop order refund", ["doubtful"]), ("shop order tag refund", [])],
)
def test_word_after_a_subcommand_may_be_an_argument(repo, command, expected_verdicts):
    manifest = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'
    code = 'add_parser("order")\nadd_parser("tag")\n'
    commit_rules(repo, f"`{command}`", {"pyproject.toml": manifest, "a.py": code + 'add_parser("refund")\n'})
    repo.commit_files({"a.py": code})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("`pytest docs/cart_spec.py`", True),
        ("`shop import docs/cart_spec.py`", False),
        ("- `docs/drafts/` - Drafts", True),
        ("Keep drafts in `docs/drafts/`.", False),
        ("See `docs/task-1.md`.", False),
        ("Name them `RunX()`.", False),
        ("- `load_carts()`: Reads the carts", True),
        ("Always pass the radix to `parseInt()`.", False),
        ("Name it `YYYYMMDDHHmm_short_title.sql`.", False),
        ('Run `make all NOTE="add a column"`.', False),
    ],
)
def test_absent_name_is_reported_only_if_it_has_to_exist(repo, text, is_reported):
    commit_rules(repo, text, {"docs/a.md": "# A\n", "Makefile": "all:\n"})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == ["doubtful"] * is_reported


def test_withdrawn_new_name_is_not_in_the_message(repo):
    commit_rules(repo, "Call `compute_total`.", {"a.py": "x = 1\ndef compute_total(): ...\n"})
    repo.commit_files({"a.py": "x = 1\ndef sum_prices(): ...\n"})
    repo.commit_files({"a.py": "x = 1\n"})
    [result] = list_stale_results(repo)
    assert (result.replacement, "sum_prices" in result.message) == (None, False)


@pytest.mark.parametrize(
    ("text", "code", "expected_verdicts"),
    [
        ("Pass `--dry-run`.", 'add_argument("--dry-run")', ["doubtful"]),
        ("- `model-5-mini` - The smallest model", 'MODELS = ["model-5-mini"]', []),
        ("`git clone URL && cd tool/setup && ./a.py`", "", []),
        ("Allow `server/*`.", "", []),
    ],
)
def test_name_of_another_program_is_not_an_error(repo, text, code, expected_verdicts):
    commit_rules(repo, text, {"a.py": f"{code}\n", "notes/server/a.md": "# A\n"})
    delete_paths(repo, "a.py", "notes")
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("Check `user_id`.", True),
        ("Check a key, such as `user_id`.", False),
        ("Check the user_id.", False),
        ("```py\nprint(user_id())\n```", False),
    ],
)
def test_short_name_in_a_skill_is_a_claim_only_as_a_plain_code_span(repo, text, is_reported):
    commit_instruction(repo, LOCAL_SKILL, text, {"a.py": "def user_id(): ...\n"})
    repo.commit_files({"a.py": ""})
    assert list_verdicts(repo) == [("doubtful", "user_id", None)] * is_reported


def test_deleted_command_holds_while_its_source_exists(repo):
    commit_rules(
        repo, "Run `/ship`.", {".claude/commands/ship.md": "Ship.\n", "src/commands/ship.md": "Ship.\n"}
    )
    delete_paths(repo, ".claude")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("document_path", "text", "expected"),
    [
        ("AGENTS.md", "The backend runs Python 3.12.", [("broken", "3.12", "3.14")]),
        ("AGENTS.md", "The image has Python 3.12.", []),
        (LOCAL_SKILL, "The backend runs Python 3.12.", [("doubtful", "3.12", None)]),
    ],
)
def test_version_is_judged_by_a_package_that_the_document_names(repo, document_path, text, expected):
    commit_instruction(repo, document_path, text, {"backend/.python-version": "3.12\n"})
    repo.commit_files({"backend/.python-version": "3.14\n"})
    assert list_verdicts(repo) == expected


def test_pin_that_still_agrees_is_not_the_evidence_for_a_minimum(repo):
    manifest = '[project]\nname = "shop"\nrequires-python = ">=3.14"\n'
    commit_rules(repo, "Python 3.10+", {".python-version": "3.14\n"})
    repo.commit_files({"pyproject.toml": manifest})
    assert list_verdicts(repo) == [("doubtful", "3.10", None)]


def test_moved_directory_with_a_shared_name_is_not_repaired_in_a_skill(repo):
    commit_instruction(
        repo, LOCAL_SKILL, "Run a file in `scripts/`.", {"scripts/a.sh": "a\n", ".kit/scripts/b.sh": "b\n"}
    )
    move_path(repo, "scripts", "cli/scripts")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("The command-line tool and all of its plugins require Go 1.24.", True),
        ("**Stack**: a small web server, Vite 7, Go 1.24", True),
        ("A panic in that hook is swallowed, as verified against Go 1.24.", False),
        ("Go 1.24+: do not copy a loop variable.", False),
    ],
)
def test_version_in_prose_is_a_claim_only_after_a_verb_of_use(repo, text, is_reported):
    commit_rules(repo, text, {"go.mod": "module shop\n\ngo 1.24\n"})
    repo.commit_files({"go.mod": "module shop\n\ngo 1.26\n"})
    assert list_verdicts(repo) == [("broken", "1.24", "1.26")] * is_reported


def test_namespace_with_backslashes_is_not_a_path(repo):
    commit_rules(repo, "Import from `Admin\\Actions\\`.", {"app/Admin/Actions/Ship.php": "<?php\n"})
    delete_paths(repo, "app")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(("new_code", "expected"), [("def sum_prices():", ["doubtful"]), ("if x:", [])])
def test_symbol_in_a_decision_is_never_repaired(repo, new_code, expected):
    record = "# 1. Totals\n\n## Status\n\nAccepted\n\n## Decision\n\nIt is named `compute_total`.\n"
    files = {"docs/adr/0001-totals.md": record, "a.py": "def compute_total():\n    pass\n"}
    repo.commit_files(files, day="2026-01-01")
    repo.commit_files({"a.py": f"{new_code}\n    pass\n"})
    assert list_verdicts(repo) == [(verdict, "compute_total", None) for verdict in expected]


def test_blank_line_does_not_put_another_name_in_the_old_position(repo):
    code = 'x = 1\n\nread("{}")\n{}\n'
    commit_rules(repo, "- `SHOP_CART_BIN`: the program", {"a.py": code.format("SHOP_CART_BIN", "run_cart()")})
    repo.commit_files({"a.py": code.format("SHOP_CONFIG", "load_config()")})
    assert list_verdicts(repo) == [("broken", "SHOP_CART_BIN", None)]


@pytest.mark.parametrize(
    ("command", "old_files", "new_files"),
    [
        (
            "mise run ship",
            {"mise.toml": '[tasks.ship]\nrun = "a"\n'},
            {"mise.toml": '[task_config]\nincludes = ["ci/*.toml"]\n', "ci/a.toml": '["ship"]\nrun = "a"\n'},
        ),
        (
            "make ship",
            {"Makefile": "ship:\n\ta\n"},
            {"Makefile": "include ci/rules\n", "ci/rules": "ship:\n\ta\n"},
        ),
    ],
)
def test_task_that_moved_to_an_included_file_holds(repo, command, old_files, new_files):
    commit_rules(repo, f"Run `{command}`.", old_files)
    repo.commit_files(new_files)
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("document_path", "is_reported"),
    [(LOCAL_SKILL, True), (SHIPPED_SKILL, False), ("skills/site/AGENTS.md", False)],
)
def test_common_path_in_a_shipped_skill_is_its_users(repo, document_path, is_reported):
    commit_instruction(repo, SHIPPED_SKILL, "Edit the site.", {"docs/api.md": "text\n"})
    commit_instruction(repo, document_path, "Read `docs/api.md`.", {})
    delete_paths(repo, "docs")
    assert list_verdicts(repo) == [("doubtful", "docs/api.md", None)] * is_reported


@pytest.mark.parametrize("path", ["schema/slide.xsd", "data/test-cases.json", "locales/en.json"])
def test_data_file_does_not_define_a_name(repo, path):
    commit_rules(repo, "Pass `onClick`.", {path: '{"onClick": 1}\n'})
    delete_paths(repo, path)
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("body", "expected_verdicts"),
    [
        ("`lib/jobs.py` has one caller.\n\n## Decision\n\nInline it.", []),
        ("Jobs are in `lib/jobs.py`.", ["broken"]),
        ("## Decision\n\nNothing was ever imported by a job in `lib/jobs.py`.", ["doubtful"]),
    ],
)
def test_account_of_the_past_in_a_record_is_not_repaired(repo, body, expected_verdicts):
    record = f"# 1. Jobs\n\nStatus: accepted\n\n{body}\n"
    repo.commit_files({"docs/adr/0001-jobs.md": record, "lib/jobs.py": "a\n"}, day="2026-01-01")
    move_path(repo, "lib/jobs.py", "lib/tasks.py")
    assert [verdict for verdict, *_ in list_verdicts(repo)] == expected_verdicts


@pytest.mark.parametrize(("name", "expected_verdict"), [("Guard", "doubtful"), ("VitePress", "broken")])
def test_dependency_that_is_an_ordinary_word_is_doubtful(repo, name, expected_verdict):
    manifest = f'{{"dependencies": {{"{name.lower()}": "1.0.0"}}}}'
    commit_rules(repo, f"- {name} clauses come first.", {"package.json": manifest})
    repo.commit_files({"package.json": "{}"})
    assert list_verdicts(repo) == [(expected_verdict, name, None)]


@pytest.mark.parametrize(("text", "is_reported"), [("Run", False), ("In the ingest package, run", True)])
def test_skill_is_not_judged_by_the_tasks_of_a_package_that_it_does_not_name(repo, text, is_reported):
    files = {"package.json": "{}", "ingest/package.json": '{"scripts": {"validate": "a"}}'}
    commit_instruction(repo, LOCAL_SKILL, f"{text} `pnpm run validate`.", files)
    delete_paths(repo, "ingest")
    assert list_verdicts(repo) == [("broken", "validate", None)] * is_reported


@pytest.mark.parametrize(
    ("path", "code"), [("a.py", "def compute_total(): ..."), ("a.yml", "compute_total: 1")]
)
def test_name_in_a_file_that_grew_large_is_not_removed(repo, path, code):
    commit_rules(repo, "Call `compute_total`.", {path: f"{code}\n"})
    repo.commit_files({path: f"{code}\n" + "x: 1\n" * 400_000})
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("document_path", "text", "path", "expected"),
    [
        ("AGENTS.md", "Read `old/*.py`.", "old/a.py", [("broken", "old/*.py", "new/*.py")]),
        ("AGENTS.md", "Read `old/*.json`.", "old/a.json", [("doubtful", "old/*.json", None)]),
        ("AGENTS.md", "Scan `new/*.py` and `old/*.py`.", "old/a.py", []),
        (LOCAL_SKILL, "Browse its `old/` section.", "site/old/a.py", [("doubtful", "old/", None)]),
    ],
)
def test_moved_directory_is_repaired_only_on_firm_evidence(repo, document_path, text, path, expected):
    commit_instruction(repo, document_path, text, {path: "x = 1\n"})
    move_path(repo, path, path.replace("old", "new"))
    assert list_verdicts(repo) == expected


def test_deleted_hidden_directory_may_be_temporary(repo):
    commit_rules(repo, "Evidence goes in `.pr/`.", {".pr/probe.py": "x = 1\n"})
    delete_paths(repo, ".pr")
    assert list_verdicts(repo) == [("doubtful", ".pr/", None)]


def test_dependency_that_the_code_spells_as_one_word_holds(repo):
    files = {"package.json": '{"dependencies": {"shop-kit": "1.0.0"}}', "a.js": "new ShopKit();\n"}
    commit_rules(repo, "It uses `shop-kit`.", files)
    repo.commit_files({"package.json": "{}"})
    assert list_verdicts(repo) == []


def test_key_that_was_only_set_in_yaml_is_doubtful(repo):
    commit_rules(repo, "The chart reads `logCanary`.", {"values.yaml": "logCanary: true\n"})
    repo.commit_files({"values.yaml": "{}\n"})
    assert list_verdicts(repo) == [("doubtful", "logCanary", None)]


@pytest.mark.parametrize(("path", "is_reported"), [("plan.md", False), ("PLANS.md", True)])
def test_working_file_of_a_skill_is_not_a_claim(repo, path, is_reported):
    commit_instruction(repo, LOCAL_SKILL, f"Read `{path}`.", {path: "text\n"})
    delete_paths(repo, path)
    assert list_verdicts(repo) == [("doubtful", path, None)] * is_reported
