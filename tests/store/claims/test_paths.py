import pytest

from tests.store.claims.scenarios import (
    commit_rules,
    delete_paths,
    list_stale_results,
    list_verdicts,
    move_path,
)

CODE = "".join(f"line {number}\n" for number in range(20))


@pytest.mark.parametrize(
    ("text", "new_path", "expected"),
    [
        ("`lib/tax/rates.py`", "shop/lib/tax/rates.py", ("lib/tax/rates.py", "shop/lib/tax/rates.py")),
        ("`./lib/tax/rates.py:3`", "lib/vat.py", ("./lib/tax/rates.py", "./lib/vat.py")),
        ("`rates.py`", "lib/tax/vat.py", ("rates.py", "vat.py")),
        ("`lib/tax/`", "lib/vat/rates.py", ("lib/tax/", "lib/vat/")),
        (
            "`lib/tax/rates.py`",
            "lib/tax/rates/__init__.py",
            ("lib/tax/rates.py", "lib/tax/rates/__init__.py"),
        ),
        ("`lib/tax/**/*.py`", "lib/vat/rates.py", ("lib/tax/**/*.py", "lib/vat/**/*.py")),
        ("- `lib/`\n  - `tax/rates.py`", "lib/tax/vat.py", ("tax/rates.py", "tax/vat.py")),
        ("```\nlib/\n└── tax/\n    └── rates.py\n```", "lib/vat/rates.py", ("tax/", "vat/")),
        ("```\nlib/\n└── tax/\n    └── rates.py\n```", "lib/tax/vat.py", ("rates.py", "vat.py")),
    ],
)
def test_replacement_keeps_the_style_of_the_token(repo, text, new_path, expected):
    commit_rules(repo, text, {"lib/tax/rates.py": CODE, "lib/other.py": ""})
    assert list_verdicts(repo) == []
    move_path(repo, "lib/tax/rates.py", new_path)
    assert list_verdicts(repo) == [("broken", *expected)]


def test_nested_rules_resolve_from_their_own_directory(repo):
    commit_rules(
        repo,
        "See `src/app.ts` and [it](../lib/a.md).",
        {"web/src/app.ts": CODE, "lib/a.md": "a"},
        "web/AGENTS.md",
    )
    move_path(repo, "web/src/app.ts", "web/app/root.ts")
    commit = move_path(repo, "lib/a.md", "docs/a.md")
    assert list_verdicts(repo) == [
        ("broken", "src/app.ts", "app/root.ts"),
        ("broken", "../lib/a.md", "../docs/a.md"),
    ]
    assert list_stale_results(repo)[1].commit.id == commit


def test_similar_name_is_not_a_replacement(repo):
    commit_rules(repo, "`lib/rates.py`", {"lib/rates.py": CODE})
    delete_paths(repo, "lib/rates.py", files={"lib/rate.py": "unrelated\n"})
    assert list_verdicts(repo) == [("broken", "lib/rates.py", None)]


def test_path_in_the_wrong_letter_case_is_broken(repo):
    commit_rules(repo, "`src/Cart.ts`", {"src/cart.ts": CODE})
    assert list_verdicts(repo) == [("broken", "src/Cart.ts", "src/cart.ts")]


def test_shortened_path_written_after_a_move_holds(repo):
    repo.commit_files({"tax/rates.py": CODE})
    move_path(repo, "tax", "lib/tax")
    commit_rules(repo, "`tax/rates.py`")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("`src/order.py`", True),
        ("@docs/stlye.md", True),
        ("---\npaths: worker/**/*.py\n---", True),
        ("`net/http` and `origin/main`", False),
        ("`src/my_feature.py`", False),
        ("`vendor/lib/a.py`", False),
        ("For example `src/order.py`", False),
        ("`src/generated.py`", False),
    ],
)
def test_path_that_never_existed_is_doubtful_only_if_it_belongs_here(repo, text, is_doubtful):
    repo.commit_files({"AGENTS.md": text + "\n", "src/cart.py": "", ".gitignore": "generated.py\n"})
    assert [verdict for verdict, *_ in list_verdicts(repo)] == ["doubtful"] * is_doubtful


def test_document_about_other_repositories_has_no_doubtful_paths(repo):
    commit_rules(
        repo, "Open `src/app.py`, `src/db.py` and `api/views.py`.", {"src/cart.py": ""}, ".cursor/rules/a.mdc"
    )
    assert list_verdicts(repo) == []


def test_file_that_the_document_creates_is_not_missing(repo):
    text = "Read `lib/chat_bot.py`, then call `send_reply`.\n\n"
    text += "```sh\ngit show bots:chat_bot.py > lib/chat_bot.py\n```"
    commit_rules(repo, text, {"lib/chat_bot.py": "def send_reply(): ...\n", "lib/a.py": ""})
    delete_paths(repo, "lib/chat_bot.py")
    assert list_verdicts(repo) == []


def test_line_keeps_its_age_when_it_moves_to_another_file(repo):
    line = "- Rates are computed by `tax_rates.py` for every order."
    commit_rules(repo, line, {"lib/tax_rates.py": CODE}, "CLAUDE.md")
    delete_paths(repo, "lib")
    repo.commit_files({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": f"# Guide\n\n{CODE}\n{line}\n"})
    assert list_verdicts(repo) == [("broken", "tax_rates.py", None)]


def test_rename_is_found_when_a_merged_branch_modified_the_old_path(repo):
    content = "".join(f"line {index}\n" for index in range(20))
    base = commit_rules(repo, "Edit `src/cart.py`.", {"src/cart.py": content})
    renaming_commit = move_path(repo, "src/cart.py", "src/basket.py")
    repo.run_git("checkout", "-qb", "side", base)
    modifying_commit = repo.commit_files({"src/cart.py": content + "more\n"})
    for first, second in ((renaming_commit, modifying_commit), (modifying_commit, renaming_commit)):
        repo.run_git("reset", "-q", "--hard", first)
        repo.run_git("merge", "-q", "--no-edit", second)
        assert list_verdicts(repo) == [("broken", "src/cart.py", "src/basket.py")]


@pytest.mark.parametrize(("text", "is_stale"), [("Use `TextToSpeech/`.", True), ("Use `audio/`.", False)])
def test_distinctive_name_written_after_its_deletion_is_doubtful(repo, text, is_stale):
    repo.commit_files({"Sources/TextToSpeech/a.swift": "a\n", "Sources/audio/b.swift": "b\n"})
    delete_paths(repo, "Sources")
    commit_rules(repo, text)
    assert [verdict for verdict, _, _ in list_verdicts(repo)] == ["doubtful"] * is_stale


def test_absent_source_directory_is_doubtful(repo):
    commit_rules(repo, "Complex SQL is in `app/queries/`.", {"app/models/a.rb": "a\n"})
    assert list_verdicts(repo) == [("doubtful", "app/queries/", None)]
