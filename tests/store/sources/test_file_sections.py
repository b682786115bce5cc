"""`FILE#section` in `paths.decisions` and `paths.board`."""

import pytest

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.history.archive import archive_log
from docurator.store.history.checkboxes import toggle_checkbox
from docurator.store.history.log import add_log_line
from docurator.store.review import external_edits

HEAD = "# Shop\n\n## Install\n\n- [ ] 2020-01-01: Run it.\n\n"
DECISIONS = (
    "## Design decisions\n\n### 1. Store cents\n\nFloats round.\n\n### 2. Use one queue\n\nIt is simpler.\n\n"
)
BOARD = "## Status\n\n### Next\n\n- [ ] Ship refunds\n\n"
TAIL = "## Licence\n\n### 3. Terms\n\n- [x] MIT\n"
SETTINGS = '[paths]\ndecisions = "README.md#design-decisions"\nboard = "README.md#Status"\n'


@pytest.fixture
def readme(repo):
    repo.commit_files({"README.md": HEAD + DECISIONS + BOARD + TAIL, "docurator.toml": SETTINGS})
    return repo


def list_decisions(repo):
    return [(decision.title, decision.status) for decision in repo.open_project().list_decisions()]


def test_only_the_sections_are_read(readme):
    project = readme.open_project()
    assert [(d.title, d.line) for d in project.list_decisions()] == [
        ("Store cents", 9),
        ("Use one queue", 13),
    ]
    assert [(item.text, item.line, item.role) for item in project.list_items()] == [
        ("Ship refunds", 21, "queue")
    ]
    assert project.list_diagnostics() == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_new_decision_stays_in_its_section(readme, newline):
    readme.write_files({"README.md": (HEAD + DECISIONS + BOARD + TAIL).replace("\n", newline)})
    readme.accept_change("decision", title="Use two queues", why="One is slow.", supersedes="2")
    text = readme.read_file("README.md")
    assert text.startswith(HEAD.replace("\n", newline))
    assert text.endswith(("\n\n" + BOARD + TAIL).replace("\n", newline))
    assert f"{newline}### 3. Use two queues{newline}" in text
    assert list_decisions(readme) == [
        ("Store cents", "active"),
        ("Use one queue", "superseded"),
        ("Use two queues", "active"),
    ]


@pytest.mark.parametrize("heading", ["## Design decisions\n", "Design decisions\n---\n\n***\n\n"])
def test_first_decision_of_an_empty_section(readme, heading):
    readme.write_files({"README.md": HEAD + heading + BOARD + TAIL})
    readme.accept_change("decision", title="Store cents", why="Floats round.")
    assert list_decisions(readme) == [("Store cents", "active")]
    assert f"\n\n### {get_today()} — Store cents\n" in readme.read_file("README.md")
    assert readme.read_file("README.md").endswith("\n\n" + BOARD + TAIL)


def test_log_line_and_checkbox_change_only_the_board(readme):
    project = readme.open_project()
    toggle_checkbox(project, project.list_items()[0])
    result = add_log_line(project, "Shipped refunds")
    log_section = f"### Session log\n\n{result.text}\n\n"
    assert "Shipped refunds" in result.text
    assert (
        readme.read_file("README.md") == HEAD + DECISIONS + BOARD.replace("[ ]", "[x]") + log_section + TAIL
    )


def test_section_heading_gives_its_items_a_role_and_the_log_is_archived(repo):
    log_lines = "".join(f"- 2020-01-{day:02}: Step {day}\n" for day in range(9, 0, -1))
    settings = 'paths.board = "README.md#Session log"\n'
    repo.commit_files(
        {"README.md": f"{HEAD}## Session log\n\n{log_lines}\n{TAIL}", "docurator.toml": settings}
    )
    assert archive_log(repo.open_project()).entry_count == 4
    assert [item.role for item in repo.open_project().list_items()] == ["log"] * 5
    assert repo.read_file("README.md").startswith(HEAD)
    assert repo.read_file("README.md").endswith("Step 5\n\n" + TAIL)


def test_new_section_of_a_rules_file_is_labelled_unreviewed(repo):
    repo.commit_files(
        {"AGENTS.md": HEAD, "docurator.toml": 'paths.decisions = "AGENTS.md#Design decisions"\n'}
    )
    external_edits.scan_worktrees(repo.open_project())
    repo.write_files({"AGENTS.md": HEAD + DECISIONS})
    assert {"1", "2"} <= external_edits.list_unreviewed_ids(repo.open_project())


def test_missing_section_is_reported_and_not_written(readme):
    readme.write_files({"README.md": HEAD + TAIL})
    project = readme.open_project()
    assert [(d.kind, d.code) for d in project.list_diagnostics()] == [
        ("decisions", "NOT_UNDERSTOOD"),
        ("board", "NOT_UNDERSTOOD"),
    ]
    for write in (
        lambda: add_log_line(project, "Done"),
        lambda: readme.accept_change("decision", title="A b"),
    ):
        with pytest.raises(DocuratorError) as error:
            write()
        assert error.value.code == "NOT_UNDERSTOOD"
    assert readme.read_file("README.md") == HEAD + TAIL


def test_changed_setting_selects_another_section(readme):
    assert len(list_decisions(readme)) == 2
    readme.write_files({"docurator.toml": SETTINGS.replace("design-decisions", "licence")})
    assert list_decisions(readme) == [("Terms", "active")]


@pytest.mark.parametrize(
    "value", ['rules = "README.md#Install"', 'board = ["README.md#Status", "README.md#Install"]']
)
def test_unsupported_section_is_a_settings_error(readme, value):
    readme.write_files({"docurator.toml": f"[paths]\n{value}\n"})
    with pytest.raises(DocuratorError) as error:
        readme.open_project().list_paths("rules")
    assert error.value.code == "BAD_SETTINGS"
