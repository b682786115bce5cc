"""Tests that `log` matches the format of the board's existing entries."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.history.log import add_log_line
from docurator.store.markdown.document import parse_document
from docurator.store.sources.board.log_entries import find_log
from docurator.store.sources.board.log_style import LogLine
from docurator.store.sources.board.log_writer import insert_log_line

TIMESTAMP = time.strptime("2031-03-04 09:05:07", "%Y-%m-%d %H:%M:%S")
# A leading `+` marks an expected new line.
BOARDS = {
    "five fields": """\
## Session log

+- `2031-03-04` · codex · 07 · Did it · **Next:** Ship it
- `2030-02-02` · claude code · 02 · Wrapped over
  two lines · **Next:** rest.
- `2030-02-01` · claude · — · Began
""",
    "no plan field, oldest first": """\
## Log
* 2030-02-01 · ann · Began; next: more
* 2030-02-02 · bob · Went on
+* 2031-03-04 · codex · Did it; next: Ship it

## Notes
""",
    "unlabelled next step": """\
## Log
+- 2031-03-04 · codex · 07 · Did it · Ship it
- 2030-02-01 · ann · — · Began · go on
""",
    "text and next step only": """\
## Log
+- 2031-03-04 · Did it · next: Ship it
- 2030-02-01 · Began · next: go on
""",
    "times, loose list": """\
## Recent Changes

- [2030-02-01 10:00:00] - Began

- [2030-02-01 11:00:00] - Went on
+
+- [2031-03-04 09:05:07] - Did it; next: Ship it
""",
    "translated heading, numbered": """\
## Napló

1. **Feb 1, 2030:** Began
2. **Feb 2, 2030:** Went on
+3. **Mar 4, 2031:** Did it; next: Ship it
""",
    "Chinese": """\
## 工作日志
+- 2031年3月4日：Did it；下一步：Ship it
- 2030年2月2日：继续；下一步：测试
""",
    "bold throughout": """\
## History
+*   **2031/03/04: Did it**; next: Ship it
*   **2030/02/01: Began**
""",
    "table": """\
## Changelog

| Date       | Who   | Change  | Next    |
|------------|-------|---------|---------|
+| 2031-03-04 | codex | Did it  | Ship it |
| 2030-02-02 | ann   | Went on | more    |
| 2030-02-01 | ann   | Began   |         |
""",
    "empty table": """\
## Log

| Date | Note |
|---|---|
+| 2031-03-04 | Did it; next: Ship it |
""",
    "a heading a day": """\
## Journal

+### 2031-03-04
+
+* Did it; next: Ship it
+
### 2030-02-02 - A long day

* Went on
""",
    "today's heading": """\
## Journal
### 2031-03-04
- Began
+- Did it; next: Ship it

### 2030-02-02
- Earlier
""",
    "plain lines": """\
## Updates log

[2030-02-01 10:00] - Began
[2030-02-02 10:00] - Went on
+[2031-03-04 09:05] - Did it; next: Ship it
""",
    "the hint decides": """\
## Log

Oldest first.

- 2030-02-01: Began
+- 2031-03-04: Did it; next: Ship it
""",
    "undated bullets": """\
## Recent changes

+- 2031-03-04: Did it; next: Ship it
- Began
""",
    "a template's sample line": """\
## Session log

+- `2031-03-04` · codex · 07 · Did it · **Next:** Ship it
- `<date>` · <agent> · <fragment> · <change> · <next>
""",
    "under a deeper heading": """\
## Context

### Session log

+- 2031-03-04 — Did it; next: Ship it
- 2030-02-01 — Began

### Ideas
""",
    "empty log": """\
## Session log

Newest first.
+
+- `2031-03-04` · codex · 07 · Did it · **Next:** Ship it

---

## Notes
""",
    "no log": """\
## Backlog

* [ ] Tidy up
+
+## Session log
+
+* `2031-03-04` · codex · 07 · Did it · **Next:** Ship it
""",
}


def split_versions(marked_text):
    lines = marked_text.splitlines(keepends=True)
    return "".join(line for line in lines if line[0] != "+"), "".join(x.removeprefix("+") for x in lines)


def apply_log_line(text, line=None):
    line = line or LogLine("Did it", "Ship it", "codex", "07", TIMESTAMP)
    return insert_log_line(parse_document("STATE.md", text.encode()), line)[0].decode()


@pytest.mark.parametrize("format_name", BOARDS)
@pytest.mark.parametrize(
    "transform", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip()], ids=["clean", "windows"]
)
def test_new_line_matches_the_existing_format(format_name, transform):
    before, after = split_versions(BOARDS[format_name])
    assert apply_log_line(transform(before)) == transform(after)


@given(
    st.sampled_from(list(BOARDS)),
    st.lists(
        st.sampled_from(["#", "|", "```", "- ", "[x] ", "<!--", "**", "1. ", "词", "a ", "---", "\\"]),
        min_size=1,
    ),
)
def test_arbitrary_text_preserves_existing_lines(format_name, fragments):
    before, _ = split_versions(BOARDS[format_name])
    after = apply_log_line(before, LogLine("".join(fragments).strip(), "", "codex", "", TIMESTAMP))
    remaining = iter(after.splitlines())
    assert all(line in remaining for line in before.splitlines())
    assert find_log(parse_document("STATE.md", after.encode())).newest.day == "2031-03-04"


def test_empty_list_item_is_replaced():
    assert (
        apply_log_line("## Log\n\n-\n")
        == "## Log\n\n- `2031-03-04` · codex · 07 · Did it · **Next:** Ship it\n"
    )


def test_unclosed_fence_raises_an_error():
    with pytest.raises(DocuratorError, match="without changing"):
        apply_log_line("## Notes\n\n```\nnever closed\n")


def test_first_line_creates_and_indexes_a_board(repo):
    repo.write_files(
        {"docs/README.md": "# Docs\n\n- [Setup](setup.md): how to start\n", "docs/setup.md": "# Setup\n"}
    )
    result = repo.run_json("log", "Began\nthe work", env={"GEMINI_CLI": "1"})["result"]
    line = f"- `{get_today()}` · gemini · — · Began the work"
    assert result == {"path": "docs/STATE.md", "line": 5, "text": line}
    assert repo.read_file("docs/STATE.md") == f"# STATE\n\n## Session log\n\n{line}\n"
    assert "(STATE.md)" in repo.read_file("docs/README.md")


def test_user_line_includes_author_and_plan_and_is_undoable(repo):
    board = "## Session log\n\n- 2020-01-01 · ann · — · Began\n"
    repo.write_files({"docs/STATE.md": board, "docs/plans/02-pay.md": "---\nstatus: in-progress\n---\n"})
    assert f"{get_today()} · test · 02 · Paid" in repo.run_command("log", "Paid", interactive=True).stdout
    repo.run_command("undo", interactive=True)
    assert repo.read_file("docs/STATE.md") == board


def test_credentials_are_masked(repo):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    assert repo.run_json("log", f"Used {token}", "--next", f"Revoke {token}")["warnings"]
    assert token not in repo.read_file("docs/STATE.md")
    assert repo.read_file("docs/STATE.md").count("[GitHub token masked]") == 2


def test_memory_bank_board_with_a_log_is_selected(repo):
    repo.write_files(
        {"memory-bank/progress.md": "## Done\n- a\n", "memory-bank/activeContext.md": "## Recent Changes\n"}
    )
    assert add_log_line(repo.open_project(), "Did it").path == "memory-bank/activeContext.md"


def test_design_note_is_not_modified(repo):
    repo.write_files({"docs/STATE.md": "# State management\n\n## Stores\n\nOne store a page.\n"})
    assert add_log_line(repo.open_project(), "Did it").path == "docs/STATUS.md"


@pytest.mark.parametrize(
    ("board", "text", "code"),
    [
        (b"## Log\n", " ", "INVALID_INPUT"),
        (b"## Log\n", "caf\udce9", "INVALID_INPUT"),
        (b"## Log\ncaf\xe9\n", "Did it", "NOT_UTF8"),
        (b"<<<<<<< a\n=======\n>>>>>>> b\n", "Did it", "CONFLICT_MARKERS"),
    ],
)
def test_errors_leave_files_unchanged(repo, board, text, code):
    repo.write_files({"STATE.md": board})
    assert repo.run_json("log", text)["error"]["code"] == code
    assert repo.read_all_files() == {"STATE.md": board}


def test_concurrent_writes_lose_no_lines(repo):
    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(lambda number: repo.run_json("log", f"step {number}")["ok"], range(6)))
    assert sorted(item.text[-6:] for item in repo.open_project().list_items()) == [
        f"step {n}" for n in range(6)
    ]
