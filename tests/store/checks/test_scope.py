"""The default scope of `check`, and link syntax that is not an error."""

import pytest

from docurator.store import checks
from docurator.store.markdown import block_tokens, document

DEAD_LINK = "[a](gone.md)\n"
CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"


def list_finding_paths(repo, *arguments):
    return [finding["path"] for finding in repo.run_json("check", *arguments)["result"]]


def test_default_scope_is_the_memory_and_what_it_links_to(repo):
    covered = ["api/AGENTS.md", "docs/imported.md", "docs/linked.md"]
    others = ["CHANGELOG.md", "docs/README.md", "docs/indirect.md"]
    repo.write_files(dict.fromkeys(covered + others, DEAD_LINK))
    repo.write_files({"CLAUDE.md": "@docs/imported.md and [more](docs/linked.md)\n", "old.md": CONFLICT})
    repo.write_files({"docs/linked.md": DEAD_LINK + "[next](indirect.md)\n"})
    assert list_finding_paths(repo) == [*covered, "old.md"]
    assert list_finding_paths(repo, "--all") == sorted([*covered, *others, "old.md"])
    repo.write_files({"docurator.toml": "[check]\nall = true\n"})
    assert list_finding_paths(repo) == sorted([*covered, *others, "old.md"])


def test_only_the_scope_and_its_anchor_targets_are_parsed(repo, monkeypatch):
    parsed_paths = set()

    def record_parse(parser, path, text, env):
        parsed_paths.add(path)
        return block_tokens.tokenize_blocks(parser, path, text, env)

    monkeypatch.setattr(document, "tokenize_blocks", record_parse)
    repo.write_files(
        {
            "AGENTS.md": "Read [the setup](setup.md).\n",
            "setup.md": "[a](api.md#routes)\n[b](api.md#gone)\n[c](faq.md)\n",
            "api.md": "## Routes\n" + DEAD_LINK,
            "faq.md": f"Use ghp_{'aB3dE6gH9' * 4}\n" + DEAD_LINK,
        }
    )
    findings = checks.check_project(repo.open_project()).findings
    assert [(finding.path, finding.line) for finding in findings] == [("faq.md", 1), ("setup.md", 2)]
    assert {"setup.md", "api.md"} <= parsed_paths
    assert "faq.md" not in parsed_paths


def test_protocol_directory_is_in_scope(library, run_check):
    library.commit_files({"docs/notes/a.md": DEAD_LINK, "src/a.md": DEAD_LINK})
    assert [path for rule, path, _ in run_check(include_all=False) if rule == "dead-link"] == [
        "docs/notes/a.md"
    ]


def test_baseline_keeps_entries_outside_the_scope(repo):
    repo.write_files({"CHANGELOG.md": DEAD_LINK})
    assert checks.write_baseline(repo.open_project(), include_all=True) == 1
    assert checks.check_project(repo.open_project()).outdated_count == 0
    assert checks.write_baseline(repo.open_project()) == 1


@pytest.mark.parametrize(
    ("files", "page", "valid_link", "dead_link"),
    [
        ({"b.md": "## Paying back {#refunds .wide}\n"}, "a.md", "b.md#refunds", "b.md#returns"),
        ({"site/config.toml": "", "site/content/b.md": ""}, "site/content/x/a.md", "@/b.md", "@/c.md"),
        ({"_Sidebar.md": "", "boats/Tides.v2.md": ""}, "a.md", "Tides.v2", "Waves.v2"),
        ({"wiki/Set-up.md": "# Linux\n"}, "wiki/a.md", "Set%20up#linux", "Set-up#mac"),
        ({"src/main.py": ""}, ".claude/commands/a.md", "src/main.py", "src/gone.py"),
    ],
)
def test_link_syntax_resolves_only_existing_targets(repo, run_check, files, page, valid_link, dead_link):
    repo.write_files(files | {page: f"[a]({valid_link})\n[b]({dead_link})\n"})
    assert [finding[1:] for finding in run_check()] == [(page, 2)]


def test_api_cross_reference_is_not_an_undefined_reference(repo, run_check):
    repo.write_files({"a.md": "[`Cart`][shop.cart.Cart] [Cart](crate::Cart)\n[the guide][guide]\n"})
    assert run_check() == [("undefined-reference", "a.md", 2)]


def test_conflict_across_code_blocks_is_an_error(repo, run_check):
    repo.write_files({"a.md": "```\nx\n<<<<<<< HEAD\n```\n\nOne.\n=======\n```\n\nTwo.\n>>>>>>> other\n"})
    repo.write_files({"example.md": f"```\nx\n{CONFLICT}y\n```\n"})
    assert run_check("error") == [("conflict-markers", "a.md", 3)]


def test_directives_mark_a_site_that_has_no_config_file(repo, run_check):
    repo.write_files({"docs/a.md": "# Calls & limits\n\n[a](#calls-limits)\n"})
    assert run_check() == [("dead-anchor", "docs/a.md", 3)]
    repo.write_files({f"docs/api/{name}.md": f"::: shop.{name}\n" for name in "abc"})
    assert run_check() == []


def test_superseding_a_duplicated_number_is_not_dangling(repo, run_check):
    repo.write_files(
        {f"docs/adr/0001-{name}.md": f"# Use {name}\n\nIt is short.\n" for name in ("tabs", "cron")}
    )
    repo.write_files(
        {"docs/adr/0002-spaces.md": "# Use spaces\n\nStatus: accepted\n\nSupersedes: ADR-0001\n"}
    )
    assert [rule for rule, _, _ in run_check("error")] == ["duplicate-decision"]
