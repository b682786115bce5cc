import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store import checks
from docurator.store.checks.metadata_extraction import extract_metadata
from docurator.store.core.text import make_heading_id

TARGETS = {
    "docs/real.md": "# Real\n\n## Set-up & `run()`\n\n## Twice\n\n## Twice\n\n"
    "<a name='Old'></a>\n\n## 履约 周期\n",
    "docs/a b (1).md": "# Spaced\n",
    "docs/" + unicodedata.normalize("NFD", "café.md"): "# Café\n",
    "src/main.py": "",
    ".gitignore": "build/\n",
}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("[a](gone.md)", 1),
        ("![a](gone.png)", 1),
        ('[a](gone.md "title")', 1),
        ("[a](<gone too.md>)", 1),
        ("[a](http-api.md)", 1),
        ("[a](Real.md)", 1),
        ("[a](../SRC/main.py)", 1),
        ("[a](/docs/gone.md)", 1),
        ("[a](real)", 1),
        ("[a][r]\n\n[r]: gone.md", 3),
        ('<p>\n<img alt="x"\n  src="gone.png">\n</p>', 3),
        ('see\n<a href="gone.md">a</a>', 2),
        ("```inline``` code\n\n[a](gone.md)", 3),
        ("`wrapped\ncode` <b\nclass=x> and\n[a](gone.md)", 4),
        ("[wrapped\nlabel](gone.md)", 2),
        ("| a |\n|---|\n| b |\n| [a](gone.md) |", 4),
        ("> - one\n>   [a](gone.md)", 2),
        ("[![badge](gone.svg)](real.md)", 1),
        ("\ufeff---\r\nid: x\r\n---\r\n\r\n[a](gone.md)\r\n", 5),
    ],
)
def test_dead_link_is_reported_with_its_line_number(repo, run_check, text, line):
    repo.write_files({**TARGETS, "docs/page.md": text})
    assert run_check() == [("dead-link", "docs/page.md", line)]


def test_valid_links_and_non_links_pass(repo, run_check):
    texts = [
        "`[a](gone.md)`",
        "~~~\n[a](gone.md)\n~~~",
        "````\n```\n[a](gone.md)\n```\n````",
        "    [a](gone.md)",
        "<!-- [a](gone.md) <a href='gone.md'> -->",
        "text <!-- [a](gone.md) --> \\[a](gone.md)",
        "[a](a%20b%20%281%29.md) [a](<a b (1).md>) [a](caf%C3%A9.md) [a](café.md#café)",
        "[a](/src/main.py#L3) [a](real.md?plain=1#L2-L4) [a](../src/) [a](./real.md) [a](.) [a](/) [a]()",
        "[a](tel:123) [a](mailto:a@example.invalid) [a](//example.invalid/x) [a](HTTPS://example.invalid)",
        "[a](../../issues/3) [a](../build/report.html) [a]({{site}}/x.md) [a](path/to/file.md) [a](url)",
        "[a](real.md#set-up--run) [a](real.md#twice-1) [a](real.md#Old) [a](real.md#履约-周期) [a](#top)",
        "A note[^1] on grid[row][column].\n\n[^1]: Unchecked\n\n[//]: # (a comment)\n[unused]: gone.md",
    ]
    repo.write_files(TARGETS | {f"docs/{number}.md": text for number, text in enumerate(texts)})
    assert run_check() == []


@pytest.mark.parametrize("target", ["#nowhere", "real.md#set-up-run", "real.md#twice-2", "#in-code"])
def test_dead_anchor_is_reported(repo, run_check, target):
    repo.write_files({**TARGETS, "docs/page.md": f"```\n# In code\n```\n[a]({target})"})
    assert run_check() == [("dead-anchor", "docs/page.md", 4)]


@pytest.mark.parametrize(
    ("heading", "expected"),
    [("What's new?", "whats-new"), ("A — B", "a--b"), ("🚀 Go_on", "-go_on"), ("हिन्दी 1.0", "हिन्दी-10")],
)
def test_heading_is_converted_to_anchor_id(heading, expected):
    assert make_heading_id(heading) == expected


def test_unchanged_document_fails_when_its_link_target_is_removed(repo, run_check):
    repo.commit_files(
        {"README.md": "[a](docs/a.md#one)\n[b](docs/b.md)\n", "docs/a.md": "# One\n", "docs/b.md": "b"}
    )
    assert run_check() == []
    (repo.root / "docs/b.md").unlink()
    repo.write_files({"docs/a.md": "# Two\n"})
    assert run_check() == [("dead-anchor", "README.md", 1), ("dead-link", "README.md", 2)]


def test_an_undefined_reference_warns(repo, run_check):
    repo.write_files({"README.md": "Read\n[the guide][guide].\n"})
    assert run_check("warning") == [("undefined-reference", "README.md", 2)]


def test_ignored_and_excluded_documents_are_not_checked(repo, run_check):
    excluded_paths = ["node_modules/a/x.md", "out/x.md", "old/x.md", "docs/_attic/x.md", "tests/cases/x.md"]
    repo.write_files(
        dict.fromkeys([*excluded_paths, "notes/new.markdown", "CLAUDE.local.md"], "[a](gone.md)")
    )
    repo.write_files({".gitignore": "out/\nCLAUDE.local.md\n", "docurator.toml": 'check.exclude = ["old/"]'})
    assert [path for _, path, _ in run_check()] == ["CLAUDE.local.md", "notes/new.markdown"]


def test_links_resolve_when_the_project_root_is_a_repository_subdirectory(repo):
    page = "[a](../../LICENSE) [b](/LICENSE) [c](/apps/shop/docurator.toml)\n[d](../../GONE.txt)\n"
    repo.commit_files({"LICENSE": "", "apps/shop/docurator.toml": "", "apps/shop/README.md": page})
    output = repo.run_command("check", "--all", "--format", "github", cwd="apps/shop").stdout
    assert [line.split("::")[1] for line in output.split("\n") if line.startswith("::error")] == [
        "error file=apps/shop/README.md,line=2,title=dead-link"
    ]


def test_links_into_an_uninitialized_submodule_are_skipped(repo, run_check):
    commit = repo.commit_files({"README.md": "[a](lib/README.md)"})
    repo.run_git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    assert run_check() == []


@pytest.mark.parametrize(
    "config", ["mkdocs.yml", "docs/.vitepress/config.ts", "website/docusaurus.config.js", "docs/conf.py"]
)
def test_static_site_config_enables_site_link_resolution(repo, run_check, config):
    valid_links = (
        "[a](setup) [a](../setup/) [a](setup.html#ab) [a](/guide/setup#a-b) [a](/base/guide/setup#own)"
    )
    valid_links += " ![a](/logo.png) [a](../api.md#pkg.Thing) [a](named) [a](#label) [a](label)"
    valid_links += " [a](/news/2020/01/02/hello)"
    repo.write_files(
        {
            config: "",
            "docs/public/logo.png": "",
            "docs/news/2020-01-02-hello.md": "",
            "docs/api.md": "::: pkg\n",
            "docs/parts/more.md": "[a](01-setup.md) [a](#page)",
            "docs/guide/host.md": '# Page\n\n--8<-- "docs/parts/more.md"\n',
            "docs/guide/Other.md": "---\nid: named\n---\n",
            "docs/guide/01-setup.md": "(label)=\n## A.B\n\n## Long title {#own}\n\n::: tip\nx\n:::\n",
            "docs/guide/page.md": f"{valid_links}\n[a](gone.md)\n[a](setup#nowhere)\n[a](/guide/gone)\n",
        }
    )
    assert [(rule, line) for rule, _, line in run_check()] == [
        ("dead-link", 2),
        ("dead-anchor", 3),
        ("unknown-page", 4),
    ]


def test_static_site_without_config_is_detected_from_its_links(repo, run_check):
    repo.write_files({"docs/a.md": "[b](b) [c](c)", "docs/b.md": "[a](a)", "docs/c.md": ""})
    assert run_check() == []


FRAGMENTS = [
    "[a](",
    "](",
    ")",
    "[",
    "]",
    ":",
    "\n",
    "\n\n",
    "`",
    "<a href='",
    "'>",
    "<![",
    "<!--",
    "#",
    "%",
    "../",
]
FRAGMENTS += [
    "x.md",
    "%00",
    "/",
    "\\",
    "---\n",
    "| a |\n|-|\n",
    "2026-13-01",
    "Date: ",
    "- [ ] ",
    "<h1>",
    "&#",
    "用",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_metadata_line_numbers_are_in_range_for_any_text(text):
    metadata = extract_metadata("a.md", text.encode())
    assert all(
        1 <= item[0] <= text.count("\n") + 1
        for item in (*metadata.links, *metadata.dates, *metadata.placeholders)
    )


def test_malformed_link_targets_produce_findings_without_crashing(repo):
    targets = ["%00.md", "%ff.md", "a" * 5000 + ".md", "README.md/x.md", ":(glob)x.md%3A", "-x.md", "%0A.md"]
    repo.commit_files({"README.md": "\n".join(f"[a](./{target})" for target in targets)})
    assert [
        finding.line for finding in checks.check_project(repo.open_project(), include_all=True).findings
    ] == [
        1,
        2,
        3,
        4,
        5,
        6,
        7,
    ]
