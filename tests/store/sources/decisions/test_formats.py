"""Properties that hold for every decision format."""

import re
import tempfile

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from docurator.store.core.dates import get_today
from docurator.store.markdown.document import parse_document
from docurator.store.review import undo
from docurator.store.sources.decisions import board_reader, log, operation, record
from tests.store.sources.decisions.samples import FILES_BY_FORMAT
from tests.support import Repo

parametrize_formats = pytest.mark.parametrize("format_name", FILES_BY_FORMAT)
UNMARKED_FORMATS = ("headings by day", "bare headings")
TEXT_FRAGMENTS = [
    *(
        "a | b",
        "# one",
        "## D-009 — two",
        "```",
        "~~~",
        "---",
        "===",
        "- item",
        "> quote",
        "1. first",
        "<!--",
    ),
    *("Status: rejected", "**Status:** Deprecated", "Superseded by 0001", "状态：已废弃", "> **Deprecated**"),
    *("2020-01-01: then", "[2020-01-01 10:00] - so", "Decision: other", "(rejected)", "— draft", "ADR-7:"),
    *("静港", "`code`", "List<T>", "__init__", "[x]", "~~gone~~", "C#", "Why", "template", "plain words"),
]
title_strategy = (
    st.lists(st.sampled_from(TEXT_FRAGMENTS), min_size=1, max_size=3)
    .map(" ".join)
    .filter(lambda t: extract_letters(t))
)
reason_strategy = st.lists(
    st.tuples(st.sampled_from(TEXT_FRAGMENTS), st.sampled_from([" ", "\n", "\n\n"])), max_size=5
).map(lambda pairs: "".join(fragment + separator for fragment, separator in pairs))


def extract_letters(text):
    return "".join(char for char in text if char.isalpha() or char in "|#")


def summarize_decisions(project):
    return [(decision.title, decision.status, decision.why) for decision in project.list_decisions()]


def apply_change(repo, **fields):
    """Write the plan for `fields` directly, without review, and return the reloaded project."""
    project = repo.open_project()
    plan = operation.build_plan(project, operation.draft_change(project, fields))
    return repo.write_files({change.path: change.after for change in plan}).open_project()


@parametrize_formats
@pytest.mark.parametrize(
    "transform",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace("\n", " \n"),
    ],
    ids=["clean", "windows", "trailing spaces"],
)
def test_format_is_parsed_with_any_line_endings(tmp_path, format_name, transform):
    project = (
        Repo(tmp_path)
        .write_files({path: transform(text) for path, text in FILES_BY_FORMAT[format_name].items()})
        .open_project()
    )
    assert summarize_decisions(project) == [
        (title, "active", "It is simple.") for title in ("Use SQLite", "Ship weekly")
    ]
    assert project.list_diagnostics("decisions") == []


@parametrize_formats
@settings(max_examples=max(settings().max_examples // 4, 10))
@given(title=title_strategy, why=reason_strategy)
@example(title="<!-- a | b", why="c")
@example(title="``` a", why="b")
def test_added_text_round_trips_without_changing_other_entries(format_name, title, why):
    with tempfile.TemporaryDirectory() as directory:
        repo = Repo(directory).write_files(FILES_BY_FORMAT[format_name])
        before = summarize_decisions(repo.open_project())
        # Without a number or date prefix, such a title parses as a section heading.
        assume(
            format_name not in UNMARKED_FORMATS
            or not re.fullmatch(r"(?i)\W*((deprecated|rejected|draft|why).*|.*template.*)", title)
        )
        after = summarize_decisions(apply_change(repo, title=title, why=why))
    (added,) = [entry for entry in after if entry not in before]
    assert len(after) == 3
    assert (added[0].replace("`", ""), added[1]) == (title.replace("`", ""), "active")
    assert extract_letters(added[2]) == extract_letters(why) or extract_letters(why).strip("|#").lower() in (
        "",
        extract_letters(title).strip("|#").lower(),
    )


@parametrize_formats
@settings(max_examples=max(settings().max_examples // 10, 4))
@given(why=reason_strategy)
def test_deprecation_preserves_the_entry_and_records_the_date(format_name, why):
    with tempfile.TemporaryDirectory() as directory:
        project = apply_change(
            Repo(directory).write_files(FILES_BY_FORMAT[format_name]), deprecate="Use SQLite", why=why
        )
        assert summarize_decisions(project) == [
            ("Use SQLite", "deprecated", "It is simple."),
            ("Ship weekly", "active", "It is simple."),
        ]
        assert project.list_decisions()[0].ended == get_today()


@parametrize_formats
def test_supersession_links_both_decisions_and_undo_restores_the_bytes(tmp_path, format_name):
    files = {path: text.replace("\n", "\r\n").rstrip() for path, text in FILES_BY_FORMAT[format_name].items()}
    repo = Repo(tmp_path).write_files(files)
    original_files = repo.read_all_files()
    repo.accept_change("decision", title="Use Postgres", why="We grew.", supersedes="Use SQLite")
    decisions_by_title = {decision.title: decision for decision in repo.open_project().list_decisions()}
    old_decision, new_decision = decisions_by_title["Use SQLite"], decisions_by_title["Use Postgres"]
    assert (old_decision.status, old_decision.superseded_by, old_decision.ended, old_decision.why) == (
        "superseded",
        new_decision.id,
        get_today(),
        "It is simple.",
    )
    assert (new_decision.status, new_decision.supersedes, new_decision.why) == (
        "active",
        (old_decision.id,),
        "We grew.",
    )
    assert all(data.count(b"\n") == data.count(b"\r\n") for data in repo.read_all_files().values())
    undo.undo_write(repo.open_project())
    assert repo.read_all_files() == original_files


SAMPLE_LINES = sorted(
    {line for files in FILES_BY_FORMAT.values() for text in files.values() for line in text.split("\n")}
)


@settings(max_examples=settings().max_examples * 4)
@given(
    st.lists(st.sampled_from(SAMPLE_LINES + TEXT_FRAGMENTS + [""] * 30) | st.text(max_size=12), max_size=25)
)
@example(["## Use SQLite", "0", "[2026-03-01 09:00:00] - Use SQLite"])
def test_readers_accept_arbitrary_text(lines):
    document = parse_document("docs/adr/notes.md", "\n".join(lines).replace("\0", "").encode())
    for reader in (log, record, board_reader):
        for decision in reader.read_document(document).entries:
            assert decision.id
            assert 1 <= decision.line <= decision.end <= len(document.lines)
