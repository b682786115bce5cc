"""Tests for work status, board lag, checkbox toggling and log archiving."""

import os
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.history.archive import archive_log
from docurator.store.history.board_lag import compute_board_lag
from docurator.store.history.checkboxes import toggle_checkbox
from docurator.store.history.work_status import get_work_status
from docurator.store.review.undo import undo_write
from tests.support import Repo

ARCHIVE_PATH = "docs/_attic/STATE-session-archive.md"


def format_past_date(days):
    return (date.today() - timedelta(days)).isoformat()


def test_work_status_reports_plans_blockers_and_log(repo):
    board = f"""\
## Blocked

| What | Waiting on | Since |
|---|---|---|
| Refund rule | Dina | {format_past_date(2)} |
| Delivery area | Rafi | {format_past_date(9)} |

- None.
- [x] Answered
- Nothing shows after paying

## Log

- {format_past_date(3)} · a · first
- {format_past_date(1)} · a · second
- {format_past_date(1)} · a · third
"""
    plan = "---\ntitle: Pay\nstatus: in-progress\n---\n- [x] a\n- [ ] b\n"
    status = get_work_status(
        repo.write_files({"docs/STATE.md": board, "docs/plans/02-pay.md": plan}).open_project()
    )
    assert [(work.title, work.done, work.total) for work in status.active] == [("Pay", 1, 2)]
    assert [blocked_item[1:] for blocked_item in status.waiting] == [
        ("Delivery area", "Rafi", 9),
        ("Refund rule", "Dina", 2),
        ("Nothing shows after paying", "", None),
    ]
    assert [item.text.split()[-1] for item in status.log] == ["third", "second", "first"]
    assert status.updated == format_past_date(1)


@pytest.mark.parametrize(
    ("board", "expected_work"),
    [
        ("## Doing\n- Search\n- Export\n## Next\n- Import\n", [("Search", 0, 0), ("Export", 0, 0)]),
        ("## In progress\n- [x] a\n- [ ] b\n", [("In progress", 1, 2)]),
        ("## Current Position\n\nPhase 2 of 4\n", [("Phase 2 of 4", 0, 0)]),
        ("## Active fragment\n\n*None.*\n\n## Later\n- [ ] a\n", []),
        ("## One\n- [x] a\n## Two\n- [ ] a\n## Three\n- [x] a\n- [ ] b\n", [("Three", 1, 2)]),
        ("```state\nstatus: ok\ncurrent_task: Record the demo\n```\n", [("Record the demo", 0, 0)]),
    ],
)
def test_active_work_falls_back_to_the_board_without_plans(repo, board, expected_work):
    status = get_work_status(repo.write_files({"TODO.md": board}).open_project())
    assert [(work.title, work.done, work.total) for work in status.active] == expected_work


def test_lag_counts_commits_since_the_board_changed(repo):
    assert compute_board_lag(repo.write_files({"STATE.md": "## Log\n"}).open_project()) is None
    repo.commit_files(day=format_past_date(6))
    repo.commit_files({"a.py": "1"}, day=format_past_date(4))
    repo.commit_files({"a.py": "2"}, day=format_past_date(2))
    board_lag = compute_board_lag(repo.open_project())
    assert board_lag.commit_count == 2 and board_lag.age_days in (5, 6)
    assert compute_board_lag(repo.write_files({"STATE.md": "## Log\r\n"}).open_project()).commit_count == 2
    assert compute_board_lag(repo.write_files({"STATE.md": "## Log\n- new\n"}).open_project())[:2] == (0, 0)
    three_days_ago = board_lag.changed_at + 3 * 86400
    os.utime(repo.root / "STATE.md", (three_days_ago, three_days_ago))
    assert compute_board_lag(repo.open_project()).commit_count == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeff> 1. [ ] see [x] here\r\n", "\ufeff> 1. [x] see [x] here\r\n"),
        ("- [X] done", "- [ ] done"),
        ("| What | Done |\n|-|-|\n| a[x] b | [ ] |\n", "| What | Done |\n|-|-|\n| a[x] b | [x] |\n"),
    ],
)
def test_toggle_changes_one_character_and_is_undoable(repo, before, after):
    project = repo.write_files({"TODO.md": before}).open_project()
    toggle_checkbox(project, project.list_items()[0])
    assert repo.read_file("TODO.md") == after
    undo_write(project)
    assert repo.read_file("TODO.md") == before


def test_toggle_finds_a_moved_item_and_rejects_a_changed_item(repo):
    project = repo.write_files({"TODO.md": "- [ ] a\n"}).open_project()
    item = project.list_items()[0]
    repo.write_files({"TODO.md": "- [ ] new\n- [ ] a\n"})
    toggle_checkbox(project, item)
    with pytest.raises(DocuratorError, match="just changed"):
        toggle_checkbox(project, item)
    assert repo.read_file("TODO.md") == "- [ ] new\n- [x] a\n"


RECENT_ENTRIES = "".join(f"- {format_past_date(day)} · a · step {day}\n" for day in range(5))


def test_archiving_rewrites_links_and_is_undone_in_one_step(repo):
    expired_entry = """\
- 2020-01-02 · a · [plan](plans/02.md#work), ![shot](<../a b.png> "A"), [up](#log),
  [ref][Guide], `[code](x.md)`, [web](https://example.com/a_(b)), <a href="plans/">plans</a>
  ```
  [fenced](x.md)
  ```
"""
    board = f"## Log\n\n{RECENT_ENTRIES}{expired_entry}- No date\n\n[guide]: guide.md\n"
    project = repo.write_files({"docs/STATE.md": board}).open_project()
    assert archive_log(project)[:2] == (1, ARCHIVE_PATH)
    archive_link = "Archived session history: [open archive](_attic/STATE-session-archive.md)"
    assert (
        repo.read_file("docs/STATE.md")
        == f"## Log\n\n{archive_link}\n\n{RECENT_ENTRIES}- No date\n\n[guide]: guide.md\n"
    )
    assert (
        repo.read_file(ARCHIVE_PATH).split(f"## Archived on {get_today()}\n\n")[1]
        == """\
- 2020-01-02 · a · [plan](../plans/02.md#work), ![shot](<../../a b.png> "A"), [up](../STATE.md#log),
  [ref][Guide], `[code](x.md)`, [web](https://example.com/a_(b)), <a href="../plans/">plans</a>
  ```
  [fenced](x.md)
  ```

[guide]: <../guide.md>
"""
    )
    undo_write(project)
    assert repo.read_all_files() == {"docs/STATE.md": board.encode()}


def test_second_archive_appends_to_the_archive_file(repo):
    project = repo.write_files(
        {"docs/STATE.md": f"## Log\n\n{RECENT_ENTRIES}- 2020-01-01 · one\n"}
    ).open_project()
    archive_log(project)
    with pytest.raises(DocuratorError, match="old enough"):
        archive_log(project)
    repo.write_files({"docs/STATE.md": repo.read_file("docs/STATE.md") + "- 2020-01-02 · two\n"})
    archive_log(project)
    assert repo.read_file("docs/STATE.md").count("open archive") == 1
    assert [line[-3:] for line in repo.read_file(ARCHIVE_PATH).splitlines() if line[:1] == "-"] == [
        "one",
        "two",
    ]


LOG_FORMATS = [
    ("", "- {} · step {}.\n"),
    ("", "* **{}**: step {}.\n  - detail\n\n"),
    ("", "### {}\n\nstep {}.\n\n"),
    ("", "[{}] - step {}.\n"),
    ("| Date | Change |\n|---|---|\n", "| {} | step {}. |\n"),
]


@given(st.sampled_from(LOG_FORMATS), st.lists(st.integers(0, 60), min_size=21, max_size=30), st.booleans())
def test_archiving_loses_no_line_and_retains_the_newest(tmp_path_factory, log_format, ages, oldest_first):
    repo = Repo(tmp_path_factory.mktemp("board"))
    ages = sorted(ages, reverse=oldest_first)
    entries = "".join(log_format[1].format(format_past_date(age), number) for number, age in enumerate(ages))
    archive_log(
        repo.write_files({"docs/STATE.md": f"## Log\n\n{log_format[0]}{entries}\n## Notes\n"}).open_project()
    )
    board, archive = repo.read_file("docs/STATE.md"), repo.read_file(ARCHIVE_PATH)
    assert all((board + archive).count(f"step {number}.") == 1 for number in range(len(ages)))
    retained_ages = [age for number, age in enumerate(ages) if f"step {number}." in board]
    assert sorted(retained_ages) == sorted(ages)[: min(max(sum(age <= 30 for age in ages), 5), 20)]
    assert log_format[0] in archive and "\n\n\n\n" not in board
