import pytest

from tests.store.claims.scenarios import commit_rules, delete_paths, list_verdicts, move_path

PADDING = "\n\nKeep commits small." * 20
LONG_SENTENCE = " The rest of this paragraph explains the design at length." * 4
LOCAL_FILES = {f"src/{name}.py": "x = 1\n" for name in ("cart", "order", "stock")}
LOCAL_LINES = "".join(f"\n\n- `{path}`" for path in LOCAL_FILES)
SKILL_PATH = ".claude/skills/site/SKILL.md"
SKILL_HEADER = "---\nname: site\ndescription: Edit it.\n---\n"


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("Totals are in `src/totals.py`.", True),
        ("Totals are in `src/totals.py`." + PADDING + LOCAL_LINES, True),
        ("Totals are in `src/totals.py`." + PADDING, False),
        ("- `src/totals.py` - Totals" + PADDING, True),
        ("Do not follow the naming of `src/totals.py`." + LONG_SENTENCE, False),
        ("Totals are in `src/totals.py`, `api/sums.py` and `api/fees.py`." + PADDING, False),
    ],
    ids=["short", "local paths", "no local path", "described", "convention", "absent neighbors"],
)
def test_absent_path_in_rules_is_reported_by_its_signals(repo, text, is_reported):
    commit_rules(repo, text, LOCAL_FILES)
    assert list_verdicts(repo) == [("doubtful", "src/totals.py", None)] * is_reported


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [("Totals are in `src/totals.py`.", False), ("See `src/totals.py`.", True)],
)
def test_absent_path_in_a_long_skill_needs_more_evidence(repo, text, is_reported):
    repo.commit_files({SKILL_PATH: SKILL_HEADER + text + PADDING + LOCAL_LINES, **LOCAL_FILES})
    assert list_verdicts(repo) == [("doubtful", "src/totals.py", None)] * is_reported


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("", ("broken", "src/cart.py", "src/basket.py")),
        (LONG_SENTENCE, ("broken", "src/cart.py", "src/basket.py")),
        (" That was the cause of the outage." + LONG_SENTENCE, ("doubtful", "src/cart.py", None)),
        (" Its naming style is not ideal." + LONG_SENTENCE, ("doubtful", "src/cart.py", None)),
    ],
    ids=["plain", "long", "narrative", "three objections"],
)
def test_rename_is_repaired_unless_its_passage_objects(repo, suffix, expected):
    commit_rules(repo, "Carts are in `src/cart.py`." + suffix, {"src/cart.py": "x = 1\n"})
    move_path(repo, "src/cart.py", "src/basket.py")
    assert list_verdicts(repo) == [expected]


def test_uncommitted_deletion_counts_as_history(repo):
    commit_rules(repo, "Do not edit `src/cart_total.py`." + PADDING, {"src/cart_total.py": "x = 1\n"})
    (repo.root / "src/cart_total.py").unlink()
    assert [token for _, token, _ in list_verdicts(repo)] == ["src/cart_total.py"]


def test_fallback_beside_the_new_path_is_not_repaired(repo):
    commit_rules(repo, "Read `new/team.md`, else `old/team.md`.", {"old/team.md": "text\n"})
    move_path(repo, "old/team.md", "new/team.md")
    assert list_verdicts(repo) == []


def test_wrapped_narrative_is_one_passage(repo):
    text = (
        "The total was computed twice, and the two results\n"
        + "differed on every order of that day and\n" * 2
    )
    commit_rules(repo, f"{text}in `src/cart.py`, which ran first,\n{text}", {"src/cart.py": "x = 1\n"})
    move_path(repo, "src/cart.py", "src/basket.py")
    assert [replacement for *_, replacement in list_verdicts(repo) if replacement] == []


@pytest.mark.parametrize(
    "text",
    [
        "## 2025-03-01\n\nCarts are in `src/cart.py`.",
        "- Updated `src/cart.py` for taxes",
        "| Source | Read |\n|---|---|\n| `src/cart.py` | 2025-03-01 |",
        "`src/cart.py` was split into a package. Old notes still say `src/cart.py`.",
        "| 3.x | main |\n|---|---|\n| `src/cart.py` | A package |",
        "Wrong: running the module itself\n\n```sh\npython src/cart.py\n```",
        "| Use | Not in |\n|---|---|\n| A helper | `src/cart.py` |",
    ],
)
def test_record_of_the_past_has_no_claim(repo, text):
    commit_rules(repo, text, LOCAL_FILES)
    delete_paths(repo, "src/cart.py")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize("path", ["legacydocs/CLAUDE.md", ".claude/skills/site/SOURCES.md"])
def test_archived_document_has_no_claim(repo, path):
    commit_rules(repo, "Read `src/cart.py`.", {SKILL_PATH: SKILL_HEADER, **LOCAL_FILES}, path)
    delete_paths(repo, "src/cart.py")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(("ignored_path", "expected_count"), [("shared/", 0), ("build/", 2)])
def test_file_that_is_now_ignored_still_defines_its_names(repo, ignored_path, expected_count):
    files = {"shared/gate.py": "def run_gate(): ...\n", "shared/skills/prose/SKILL.md": SKILL_HEADER}
    commit_rules(repo, "Call `run_gate()`.\n\nUse the `prose` skill.", files)
    delete_paths(repo, "shared", files={".gitignore": ignored_path})
    assert len(list_verdicts(repo)) == expected_count


def test_personal_settings_file_is_not_repaired(repo):
    commit_rules(repo, "Copy `config/settings.local.json`.", {"config/settings.local.json": '{"a": 1}\n'})
    move_path(repo, "config/settings.local.json", "config/settings.json")
    assert list_verdicts(repo) == []


@pytest.mark.parametrize(("other_line", "expected_count"), [("- `docs/GUIDE.md`", 0), ("", 1)])
def test_other_letter_case_may_be_an_alternative(repo, other_line, expected_count):
    commit_rules(repo, f"- `docs/guide.md`\n{other_line}", {"docs/GUIDE.md": "text\n"})
    assert len(list_verdicts(repo)) == expected_count


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Decision\n\nCarts are in `src/cart.py`.", [("broken", "src/cart.py", "src/basket.py")]),
        ("## Decision\n\nImplement `src/cart.py`.", [("doubtful", "src/cart.py", None)]),
        ("## Decision\n\nKeep carts.\n\n## Rollout\n\nCarts are in `src/cart.py`.", []),
    ],
)
def test_only_the_decision_section_of_a_record_binds(repo, body, expected):
    record = f"# 1. Keep carts\n\nStatus: Accepted\n\n{body}\n"
    repo.commit_files({"docs/adr/0001-keep-carts.md": record, "src/cart.py": "x = 1\n"})
    move_path(repo, "src/cart.py", "src/basket.py")
    assert list_verdicts(repo) == expected
