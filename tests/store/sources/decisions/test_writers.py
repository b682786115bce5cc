"""Tests that written decisions follow the project's existing conventions."""

import json

import pytest

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.markdown import document
from docurator.store.review.validation import validate_proposal
from docurator.store.sources import doc_index
from tests.store.sources.decisions.samples import FILES_BY_FORMAT, FRAGMENT_FILES, LOG_PATH
from tests.support import Repo

TODAY = get_today()


@pytest.fixture
def plain_repo(tmp_path):
    return Repo(tmp_path)


def add_decision(repo, **fields):
    repo.accept_change("decision", **{"title": "Cache pages", "why": "They are slow."} | fields)
    return repo


def test_first_decision_creates_the_default_directory(plain_repo):
    assert add_decision(plain_repo).read_all_files() == {
        "docs/decisions/0001-cache-pages.md": "# 0001 — Cache pages\n\n"
        f"- Status: accepted\n- Date: {TODAY}\n\n"
        "## Decision\n\nCache pages\n\n## Why\n\nThey are slow.\n".encode()
    }


def test_new_record_uses_the_format_of_existing_records(plain_repo):
    assert add_decision(plain_repo.write_files(FILES_BY_FORMAT["adr-tools"])).read_file(
        "doc/adr/0003-cache-pages.md"
    ) == (
        f"# 3. Cache pages\n\nDate: {TODAY}\n\n## Status\n\nAccepted\n\n"
        "## Context\n\nThey are slow.\n\n## Decision\n\nCache pages\n"
    )


def test_new_record_uses_existing_labels_and_language(plain_repo):
    plain_repo.write_files(
        {"docs/adr/ADR_07_base_sql.md": "# ADR 7 : Base\n\n* statut : accepté\n\n## Contexte\n\nX.\n"}
    )
    add_decision(plain_repo, supersedes="7")
    assert f"* statut : remplacé par [ADR-08](ADR_08_cache_pages.md) ({TODAY})\n" in plain_repo.read_file(
        "docs/adr/ADR_07_base_sql.md"
    )
    assert plain_repo.read_file("docs/adr/ADR_08_cache_pages.md") == (
        "# ADR 8 : Cache pages\n\n* statut : accepté\n* remplace : [ADR-07](ADR_07_base_sql.md)\n\n"
        "## Contexte\n\nThey are slow.\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Log\n", f"# Log\n\n## {TODAY} — Cache pages\n\nThey are slow.\n"),
        (
            "| Date | Decision |\n|-|-|\n",
            f"| Date | Decision |\n|-|-|\n| {TODAY} | Cache pages<br>They are slow. |\n",
        ),
        (
            "### D2. B\nWhy: b\n\n---\n\n### D1. A\nWhy: a\n",
            "### D3. Cache pages\nWhy: They are slow.\n\n---\n\n### D2. B\nWhy: b\n\n---\n\n### D1. A\n"
            "Why: a\n",
        ),
        (
            "Newest first.\n\n* 2026.03.01 **A**: a\n",
            f"Newest first.\n\n* {TODAY.replace('-', '.')} **Cache pages**: They are slow.\n"
            "* 2026.03.01 **A**: a\n",
        ),
        (
            "| # | 决策         | 状态   |\n|---|---|---|\n| 1 | 每周发布     | 已确认 |\n\nEnd.\n",
            "| # | 决策         | 状态   |\n|---|---|---|\n| 1 | 每周发布     | 已确认 |\n"
            "| 2 | Cache pages<br>They are slow. | 已确认 |\n\nEnd.\n",
        ),
    ],
)
def test_new_log_entry_uses_the_existing_format_and_order(plain_repo, before, after):
    assert add_decision(plain_repo.write_files({LOG_PATH: before})).read_file(LOG_PATH) == after


def test_status_with_extra_text_is_preserved_as_strikethrough(plain_repo):
    plain_repo.write_files(
        {LOG_PATH: "## D-1: A\n\n**Status:** Accepted by the board | **Date:** 2026-03-01\n"}
    )
    plain_repo.accept_change("decision", deprecate="1", why="Gone.")
    assert (
        f"**Status:** Deprecated ({TODAY}) — Gone. ~~Accepted by the board~~ | **Date:**"
        in plain_repo.read_file(LOG_PATH)
    )


def test_supersession_updates_fragment_index_next_number_and_board(plain_repo):
    add_decision(plain_repo.write_files(FRAGMENT_FILES), supersedes="1")
    link = "[`decisions/0003-cache-pages.md`](decisions/0003-cache-pages.md)"
    index = plain_repo.read_file("docs/README.md")
    assert "| Storage (Superseded by 0003) |\n" in index
    assert index.endswith(f"| Rhythm |\n| {link} | Cache pages |\n\n**Next number: 0004.**\n")
    assert "**Next number: 07.**" in index
    assert (
        f"again\n\n- **Cache pages.** Settled {TODAY}. They are slow. See {link}.\n\n## Se"
        in plain_repo.read_file("docs/STATE.md")
    )
    assert plain_repo.read_file("docs/decisions/0003-cache-pages.md").startswith(
        '---\nid: decision-0003\ntitle: "0003 — Cache pages"\nstatus: active\nowner: team\n'
        f"last-verified: {TODAY}\n---\n"
    )
    assert "status: superseded\n" in plain_repo.read_file("docs/decisions/0001-use-sqlite.md")
    assert "superseded-by: decision-0003\n" in plain_repo.read_file("docs/decisions/0001-use-sqlite.md")


def test_fragment_deprecation_writes_superseded_and_removes_the_board_entry(plain_repo):
    plain_repo.write_files(FRAGMENT_FILES).accept_change("decision", deprecate="1")
    assert "status: superseded\n" in plain_repo.read_file("docs/decisions/0001-use-sqlite.md")
    assert "again\n\n## Session log" in plain_repo.read_file("docs/STATE.md")


def test_superseded_board_only_decision_is_not_deleted(plain_repo):
    add_decision(
        plain_repo.write_files({"STATE.md": "## Do not ask again\n\n- **No cache.** Too small.\n"}),
        supersedes="No cache",
    )
    summaries = [
        (d.id, d.status, d.superseded_by, bool(d.board_line))
        for d in plain_repo.open_project().list_decisions()
    ]
    assert summaries == [("0001", "active", "", True), ("no-cache", "superseded", "0001", False)]


@pytest.mark.parametrize(
    ("index", "line"),
    [
        ("* [1. Use SQLite](0001-use-sqlite.md)\n", "* [3. Cache pages](0003-cache-pages.md)"),
        (
            "1. [ADR-0001](./0001-use-sqlite.md) - Use SQLite\n",
            "2. [ADR-0003](./0003-cache-pages.md) - Cache pages",
        ),
        (
            "- 0001: [Use SQLite](0001-use-sqlite.md) (accepted)\n",
            "- 0003: [Cache pages](0003-cache-pages.md) (accepted)",
        ),
        (
            "| No | Title | Status | Date |\n|-|-|-|-|\n"
            "| 1 | [Use SQLite](0001-use-sqlite.md) | Draft | 2026-03-01 |\n",
            f"| 3 | [Cache pages](0003-cache-pages.md) | Accepted | {TODAY} |",
        ),
        (
            "| ADR | Title | Status |\n|-|-|-|\n| 0001 | Use SQLite | Accepted |\n",
            "| 0003 | Cache pages | Accepted |",
        ),
    ],
)
def test_new_record_is_added_to_the_directory_index(plain_repo, index, line):
    add_decision(plain_repo.write_files(FILES_BY_FORMAT["adr-tools"] | {"doc/adr/README.md": index}))
    assert plain_repo.read_file("doc/adr/README.md") == f"{index}{line}\n"


@pytest.mark.parametrize(
    ("format_name", "make_numbered_files", "expected_ids"),
    [
        ("adr-tools", lambda n: {f"doc/adr/00{n}-elsewhere.md": "# Elsewhere\n"}, ["0012", "0021"]),
        (
            "table",
            lambda n: {LOG_PATH: FILES_BY_FORMAT["table"][LOG_PATH] + f"| {n} | | Elsewhere | |\n"},
            ["12", "21"],
        ),
    ],
)
def test_new_number_is_unused_in_all_branches_and_worktrees(
    repo, tmp_path, format_name, make_numbered_files, expected_ids
):
    repo.commit_files(FILES_BY_FORMAT[format_name])
    repo.run_git("switch", "-qc", "side")
    repo.commit_files(make_numbered_files(11))
    repo.run_git("switch", "-q", "main")
    add_decision(repo)
    repo.run_git("worktree", "add", "-q", str(tmp_path / "other"))
    Repo(tmp_path / "other").write_files(make_numbered_files(20))
    add_decision(repo, title="Log less")
    assert [decision.id for decision in repo.open_project().list_decisions()[2:]] == expected_ids


def test_edit_that_does_not_round_trip_raises_unsafe_edit(plain_repo):
    plain_repo.write_files({LOG_PATH: "## D-1: A\n\n```\nnever closed\n"})
    with pytest.raises(DocuratorError) as error:
        add_decision(plain_repo)
    assert (error.value.code, error.value.details) == ("UNSAFE_EDIT", {"path": LOG_PATH, "line": 5})


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"title": " — "}, "INVALID_INPUT"),
        ({"title": "A", "supersedes": "9"}, "OBJECT_NOT_FOUND"),
        ({"deprecate": "2"}, "STATE_CONFLICT"),
        ({"deprecate": "1", "supersedes": "1"}, "INVALID_INPUT"),
    ],
)
def test_invalid_proposal_raises_the_expected_error_code(plain_repo, fields, code):
    plain_repo.write_files({LOG_PATH: "## D-1: A\n\n## D-2: B\n\nStatus: rejected\n"})
    with pytest.raises(DocuratorError) as error:
        plain_repo.propose_change("decision", **fields)
    assert error.value.code == code


def test_conflict_requires_a_change_to_the_target_decision(plain_repo):
    proposal = plain_repo.write_files({LOG_PATH: "## D-1: A\n\nOld.\n"}).propose_change(
        "decision", deprecate="1"
    )
    assert (
        validate_proposal(
            plain_repo.write_files({LOG_PATH: "## D-0: Z\n\n## D-1: A\n\nOld.\n"}).open_project(), proposal
        ).conflict
        is None
    )
    base_text, current_text = validate_proposal(
        plain_repo.write_files({LOG_PATH: "## D-1: A\n\nNew.\n"}).open_project(), proposal
    ).conflict
    assert (base_text[-4:], current_text[-4:]) == ("Old.", "New.")


@pytest.mark.parametrize(
    ("fields", "expected_warnings"),
    [
        ({"title": "Sign-up is by email"}, ["It overlaps the active decision D-1"]),
        ({"title": "用户注册使用邮箱"}, ["It overlaps the active decision D-2"]),
        ({"title": "Sign-up is by email", "supersedes": "1"}, ["It reverses D-1"]),
        ({"title": "Use the phone for support"}, []),
    ],
)
def test_similar_or_superseded_decision_produces_a_warning(plain_repo, fields, expected_warnings):
    plain_repo.write_files({LOG_PATH: "## D-1: Sign-up is by phone number\n\n## D-2: 用户注册使用手机号\n"})
    actual_warnings = validate_proposal(
        plain_repo.open_project(), plain_repo.propose_change("decision", **fields)
    ).warnings
    assert [warning.partition(",")[0] for warning in actual_warnings] == expected_warnings


def test_new_decision_uses_the_existing_destination(plain_repo):
    intent_object = {
        "id": "decision-001",
        "object": "decision",
        "what": "No cache",
        "why": "",
        "status": "active",
    }
    add_decision(
        plain_repo.write_files(
            {".intent/decisions/decision-001.json": json.dumps(intent_object | {"intent_ids": []})}
        )
    )
    assert sorted(plain_repo.read_all_files())[-1] == ".intent/decisions/decision-002.json"
    add_decision(
        plain_repo.write_files(FILES_BY_FORMAT["table"]), title="Cache all", supersedes="decision-001"
    )
    summaries_by_id = {
        d.id: (d.path, d.status, d.superseded_by) for d in plain_repo.open_project().list_decisions()
    }
    assert summaries_by_id["3"] == (LOG_PATH, "active", "")
    assert summaries_by_id["decision-001"][1:] == ("superseded", "3")


def test_planning_parses_fewer_than_ten_records(plain_repo, monkeypatch):
    plain_repo.write_files(
        {f"docs/adr/{n:04}-a.md": f"# Choice {n}\n" for n in range(1, 60)}
    ).open_project().list_decisions()
    parsed_paths, tokenize_blocks = set(), document.tokenize_blocks

    def record_parse(parser, path, text, env):
        parsed_paths.add(path)
        return tokenize_blocks(parser, path, text, env)

    monkeypatch.setattr(document, "tokenize_blocks", record_parse)
    add_decision(plain_repo)
    assert 0 < len(parsed_paths) < 10


def test_new_document_is_indexed_next_to_its_sibling_files(plain_repo):
    index = "# Docs\n\n- [a](guides/a.md): First\n- [c](guides/c.md): Third\n\n## More\n\n- [z](z.md)\n"
    project = plain_repo.write_files({"docs/README.md": index}).open_project()
    change = doc_index.add_index_entry(project, "docs/guides/b.md", "Second")
    assert change.after.decode() == index.replace("- [c]", "- [b](guides/b.md): Second\n- [c]")
    assert doc_index.add_index_entry(project, "docs/guides/b.md", "Again", change.after) is None
    assert doc_index.add_index_entry(project, "docs/guides/b.md", "Second", b"# Only prose\n") is None


def test_new_document_gets_front_matter_only_if_sibling_files_have_it(plain_repo):
    sibling_text = "---\nid: lesson-a\ntitle: A\nstatus: draft\nowner: team\ntags: [x]\n---\n"
    project = plain_repo.write_files({"docs/lessons/a.md": sibling_text, "docs/b.md": "# B\n"}).open_project()
    assert doc_index.prepend_front_matter(project, "docs/lessons/b.md", "# B: two\n") == (
        '---\nid: lesson-b\ntitle: "B: two"\nstatus: active\nowner: team\n---\n\n# B: two\n'
    )
    assert doc_index.prepend_front_matter(project, "docs/c.md", "# C\n") == "# C\n"


def test_log_that_only_summarizes_records_is_updated_as_an_index(plain_repo):
    index = "| ADR | Decision | Status |\n|-|-|-|\n| ADR-0001 | SQLite | Accepted |\n"
    add_decision(plain_repo.write_files(FILES_BY_FORMAT["adr-tools"] | {LOG_PATH: index}), supersedes="1")
    assert [decision.id for decision in plain_repo.open_project().list_decisions()] == [
        "0001",
        "0002",
        "0003",
    ]
    assert plain_repo.read_file(LOG_PATH).endswith(
        "| SQLite | Superseded by 0003 |\n| ADR-0003 | Cache pages | Accepted |\n"
    )


def test_independent_log_is_not_updated_as_an_index(plain_repo):
    log = "Next ID: D-2\n\n## D-1: A\n\n- [Background](../doc/adr/0001-use-sqlite.md)\n"
    add_decision(plain_repo.write_files(FILES_BY_FORMAT["adr-tools"] | {LOG_PATH: log}), supersedes="0001")
    assert plain_repo.read_file(LOG_PATH) == log
    add_decision(plain_repo, title="B", supersedes="D-1")
    assert plain_repo.read_file(LOG_PATH).startswith("Next ID: D-3\n")


def test_topic_directories_share_one_number_sequence(plain_repo):
    names = ("web/0001-a", "web/0002-b", "data/0003-c")
    add_decision(
        plain_repo.write_files(
            {f"docs/adr/{name}.md": "# ADR 1\n\nTitle: A\nStatus: Implemented\n" for name in names}
        )
    )
    assert plain_repo.read_file("docs/adr/web/0004-cache-pages.md") == (
        "# ADR 4: Cache pages\n\nTitle: Cache pages\nStatus: Accepted\n\nThey are slow.\n"
    )


def test_first_record_uses_the_directory_template(plain_repo):
    template = "# ADR-NNNN: [Title]\n\n**Status:** Proposed | Accepted\n\n## Context\n\nWhy.\n\n## Risks\n"
    assert add_decision(plain_repo.write_files({"docs/adr/template.md": template})).read_file(
        "docs/adr/0001-cache-pages.md"
    ) == ("# ADR-0001: Cache pages\n\n**Status:** Accepted\n\n## Context\n\nThey are slow.\n")


def test_only_record_without_front_matter_is_not_used_as_template(plain_repo):
    plain_repo.write_files(
        FILES_BY_FORMAT["madr-4"] | {"docs/decisions/0003-hasty.md": "# Hasty\n\nNo time.\n"}
    )
    assert (
        add_decision(plain_repo)
        .read_file("docs/decisions/0004-cache-pages.md")
        .startswith("---\nstatus: accepted\n")
    )


def test_remark_after_the_template_date_is_not_copied(plain_repo):
    add_decision(plain_repo.write_files({LOG_PATH: "## 1. Use S3 (2026-03-01, day 2)\n\nIt is cheap.\n"}))
    assert f"## 2. Cache pages ({TODAY})\n" in plain_repo.read_file(LOG_PATH)


def test_nav_order_is_written_as_a_number(plain_repo):
    add_decision(
        plain_repo.write_files(
            {"docs/adr/template.md": "---\nnav_order: 100\n---\n# Title\n\n## Why\n\nText.\n"}
        )
    )
    assert plain_repo.read_file("docs/adr/0001-cache-pages.md").startswith("---\nnav_order: 1\n")
