import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.claims.extraction import extract_claims
from docurator.store.markdown.document import Document

FRAGMENTS = [
    "`",
    "```sh\n",
    "```\n",
    "\n",
    "\n\n",
    " ",
    "python",
    "a/b.py",
    "--x",
    "make",
    "npm run",
    "cd",
    "..",
]
FRAGMENTS += [
    "&&",
    "'",
    '"',
    "\\",
    "[a](",
    ")",
    "<!--",
    "-->",
    "<<EOF",
    "$(",
    "|",
    "-C",
    "=",
    "# ",
    "。",
    "./",
]
FRAGMENTS += [
    "├── ",
    "src/",
    "- ",
    "> ",
    "**",
    "sum_prices",
    "Go 1.24",
    "@",
    "\r\n",
    "\t",
    "İ",
    "tox -e a,b",
    "\f",
]


def list_claims(text, *types, **options):
    claims = extract_claims(Document("AGENTS.md", text.encode()), **options)
    return [claim for claim in claims if claim.type in types and claim.owner != "output"]


def list_tokens(text, *types, **options):
    return [claim.token for claim in list_claims(text, *types, **options)]


@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=60),
    st.sampled_from(["", " "]),
    st.sampled_from(["", "\ufeff"]),
)
def test_every_span_has_its_token(fragments, separator, byte_order_mark):
    document = Document("a.md", (byte_order_mark + separator.join(fragments)).encode())
    for claim in extract_claims(document):
        assert document.lines[claim.line - 1][claim.column : claim.end_column] == claim.token


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See `src/a.py:12` and `src/b.py::run`.", ["src/a.py", "src/b.py"]),
        ("**Steps (src/a.rs, src/b.rs):**", ["src/a.rs", "src/b.rs"]),
        ("| File | Job |\n|---|---|\n| `a/b.go` | Parses |", ["a/b.go"]),
        ("| Old | New |\n|---|---|\n| `a/b.go` | `a/c.go` |", ["a/c.go"]),
        ("See [the API](mdc:src/api.ts).", ["src/api.ts"]),
        ("@docs/style.md and @types/node", ["docs/style.md"]),
        ('---\nglobs: ["src/**/*.{ts,tsx}", "*.md"]\n---\n', ["src/**/*.{ts,tsx}"]),
        ("We removed `v1/`; `docs/a.md` has the steps.", ["docs/a.md"]),
        ("It moved from `a/x.py` to `b/x.py`.", ["b/x.py"]),
        ("`a/x.py` and `a/y.py` were deleted, so use `b/x.py`.", ["b/x.py"]),
        ("Read `a/x.md` if it exists.", []),
        ("Never edit `gen/api.ts`.", ["gen/api.ts"]),
        ("Create `out/a.md`, with a new file in `src/tools/`.", ["src/tools/"]),
        ("## Removed\n\n- `a/x.py`\n\n## Layout\n\n- `b/x.py`", ["b/x.py"]),
        ("- [x] Ported `a/x.py`\n- 2026-01-02: ported `a/y.py`", []),
        ("```sh\ngit merge origin/main\nsort a/in.txt > a/out.txt\n```", ["a/in.txt"]),
    ],
)
def test_paths_are_judged_by_their_own_context(text, expected):
    assert list_tokens(text, "path", "link", "import", "glob") == expected


def test_tree_nodes_and_nested_items_have_their_parent_directory():
    text = "```\nsrc/\n├── api/\n│   └── a.py  # Routes\n├── <name>/\n│   └── x.py\n└── b.py\n```\n\n"
    text += "- `pkg/`\n  - `auth/`"
    assert [(claim.directory, claim.token) for claim in list_claims(text, "path")] == [
        ("", "src/"),
        ("src", "api/"),
        ("src/api", "a.py"),
        ("src", "b.py"),
        ("", "pkg/"),
        ("pkg", "auth/"),
    ]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make -j 4 lint test CC=gcc", [("make", "lint"), ("make", "test")]),
        ("pnpm --filter web build:all", [("package", "build:all")]),
        ("pnpm install", []),
        ("bundle exec rake db:seed[1]", [("rake", "db:seed")]),
        ("./gradlew :app:shipIt --tests Foo", [("gradle", "shipIt")]),
        ("uv run tox -e lint,docs", [("pyproject", "tox"), ("tox", "lint"), ("tox", "docs")]),
        ("mise run check", [("mise", "check")]),
    ],
)
def test_task_names_exclude_options_and_builtins(command, expected):
    assert [(claim.owner, claim.token) for claim in list_claims(f"`{command}`", "task")] == expected


def test_negation_applies_to_its_own_symbol():
    text = "Always call `sum_prices()`; never use `reduce_all` or `fold_left`. Use `cart.addItem(x)`."
    assert list_tokens(text, "symbol") == ["sum_prices", "addItem"]


def test_versions_exclude_the_history_of_features():
    text = "Needs Go **1.24**, Python >=3.12 and node20. Loops changed in Go 1.22."
    assert [(claim.owner, claim.name) for claim in list_claims(text, "version")] == [
        ("go", "1.24"),
        ("python", ">=3.12"),
        ("node", "20"),
    ]


def test_background_sections_of_a_decision_have_no_claims():
    text = "# 1. Queues\n\n## Context\n\n`a/cron.py` polls.\n\n## Decision\n\nJobs live in `a/jobs.py`."
    assert list_tokens(text, "path", is_decision=True) == ["a/jobs.py"]
