"""Tests for the board, plan and lesson readers."""

import pytest

from docurator.store.sources.board.section_types import classify_heading

BOARD = """\
---
id: state
---
# State

Read this first.

<!-- - [ ] an example -->

## Active fragment

**[Pay](plans/02-pay.md)** is under way.

## Queue

| # | Fragment | Done |
|---|---|---|
| 01 | [Cart](plans/01%20cart.md#work) | [x] |
| | | |

-
- [ ] Refunds
  over two lines
  1. [X] Ask the *bank*
- [x](https://example.com) is a link

```
- [ ] not an item
## Not a section
```

A rule straight under text
---

## Context

### Blockers

- Waiting for keys since 3 May 2030

### Resolved blockers

- The domain
"""


def summarize_items(project):
    return [(item.text, item.checked, item.depth, item.role, item.date) for item in project.list_items()]


@pytest.mark.parametrize(
    "transform",
    [str, lambda t: "\ufeff" + t.replace("\n", "\r\n"), lambda t: t.replace("\n", " \n").rstrip()],
    ids=["clean", "windows", "trailing spaces"],
)
def test_board_parses_into_sections_and_flat_items(repo, transform):
    project = repo.write_files({"docs/STATE.md": transform(BOARD)}).open_project()
    assert [(s.title, s.role, s.summary) for s in project.list_sections()] == [
        ("", "", "Read this first."),
        ("Active fragment", "active", "Pay is under way."),
        ("Queue", "queue", ""),
        ("Context", "", ""),
    ]
    assert summarize_items(project) == [
        ("01 · Cart", True, 0, "queue", ""),
        ("Refunds over two lines", False, 0, "queue", ""),
        ("Ask the bank", True, 1, "queue", ""),
        ("x is a link", None, 0, "queue", ""),
        ("Waiting for keys since 3 May 2030", None, 0, "waiting", "2030-05-03"),
        ("The domain", None, 0, "", ""),
    ]
    assert project.list_items()[0].links == ("docs/plans/01 cart.md",)
    assert project.list_diagnostics("board") == []


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_unicode_space_after_marker_is_treated_as_a_space(repo, space):
    project = repo.write_files({"TODO.md": "## Next\n\n- [ ] Pay\n".replace(" ", space)}).open_project()
    assert summarize_items(project) == [("Pay", False, 0, "queue", "")]


def test_item_ids_are_unique_and_stable_across_edits(repo):
    before = (
        repo.write_files({"TODO.md": "## A\n- [ ] same\n- [ ] same\n## A\n- [ ] same\n"})
        .open_project()
        .list_items()
    )
    after = (
        repo.write_files({"TODO.md": "## A\n- new\n- [x] same\n- [ ] same\n## A\n- [ ] same\n"})
        .open_project()
        .list_items()
    )
    assert len({item.id for item in before}) == 3
    assert [item.id for item in after[1:]] == [item.id for item in before]


@pytest.mark.parametrize(
    ("title", "role"),
    [
        ("Decisions already made — do not ask again", "settled"),
        ("Blocked / waiting on a human", "waiting"),
        ("Follow-ups (non-blocking)", ""),
        ("Backlog", "queue"),
        ("Decision log", ""),
        ("🚧 In Progress", "active"),
        ("Current Position", "active"),
        ("Recent Changes", "log"),
        ("当前焦点", "active"),
        ("Logging", None),
    ],
)
def test_heading_determines_role(title, role):
    assert classify_heading(title) == role


@pytest.mark.parametrize(
    "note",
    [
        "# State management\n\n## Stores\n\n- One a page\n",
        "# State\n\nThe host can restore state. State is kept in one struct.\n\n## Saving state\n\n"
        "We serialize the state.\n\n```cpp\nvoid save();\n```\n",
    ],
)
def test_design_note_is_not_a_board_unless_configured(repo, note):
    project = repo.write_files({"docs/STATE.md": note}).open_project()
    assert project.list_sections() == []
    assert [diagnostic.code for diagnostic in project.list_diagnostics("board")] == ["NOT_A_BOARD"]
    project = repo.write_files({"docurator.toml": 'paths.board = "docs/STATE.md"'}).open_project()
    assert project.list_sections() and not project.list_diagnostics("board")


def test_board_titled_state_management_is_classified_as_a_board(repo):
    repo.write_files(
        {"STATE.md": "# State management rewrite\n\n## Done\n\n- The store\n\n## Next\n\n- The reducer\n"}
    )
    assert len(repo.open_project().list_items()) == 2


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (b"# Todo\n", "NOT_UNDERSTOOD", 1),
        (b"## Log\n\n- 03/04/2030: began\n", "BAD_DATE", 3),
        (b"## Log\n\xff\n", "NOT_UTF8", 2),
        (b"---\na: b: c\n---\n## Log\n", "BAD_FRONT_MATTER", 2),
    ],
)
def test_unparsable_board_produces_a_diagnostic(repo, text, code, line):
    assert [
        (p.code, p.line) for p in repo.write_files({"TODO.md": text}).open_project().list_diagnostics("board")
    ] == [(code, line)]


def test_plans_and_lessons_are_parsed(repo):
    project = repo.write_files(
        {
            "docs/plans/00-template.md": "---\nstatus: todo\n---\n- [ ] a\n",
            "docs/plans/02-pay.md": "# Pay\n\n**Status:** In progress\n\n- [x] a\n  * [ ] b\n",
            "docs/lessons/p.md": "---\ntitle: One price\ntags: [cart, money]\n---\n## Rule\n*Keep one.*\n",
        }
    ).open_project()
    assert [(p.id, p.title, p.status, p.done, p.total) for p in project.list_plans()] == [
        ("plan-02-pay", "Pay", "in-progress", 1, 2)
    ]
    assert [(lesson.title, lesson.rule, lesson.tags) for lesson in project.list_lessons()] == [
        ("One price", "Keep one.", ("cart", "money"))
    ]
