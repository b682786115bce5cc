import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.errors import DocuratorError
from docurator.store.review.undo import undo_write
from docurator.store.review.validation import validate_proposal
from tests.support import Repo

RULES = """# Shop

We sell tea.

## Money

- Prices are whole cents.

### Tax

```
## not a heading
```

## 提交

<!-- last verified: 2026-03-14 -->
Small commits.
"""
POINTER = "# Claude\n\n@AGENTS.md\n"


def test_files_are_parsed_into_sections(repo):
    repo.write_files(
        {"AGENTS.md": RULES, ".cursor/rules/ui.mdc": "---\nglobs: *.tsx\n---\nNo inline styles.\n"}
    )
    assert [(r.id, r.title, r.line, r.end, r.verified) for r in repo.open_project().list_rules()] == [
        ("rule:.cursor/rules/ui.mdc#ui-mdc", "ui.mdc", 4, 4, ""),
        ("rule:AGENTS.md#shop", "Shop", 1, 3, ""),
        ("rule:AGENTS.md#money", "Money", 5, 13, ""),
        ("rule:AGENTS.md#提交", "提交", 15, 18, "2026-03-14"),
    ]


def test_sections_inherit_the_files_date_and_ids_are_unique(repo):
    repo.write_files(
        {"docs/AGENT-PROTOCOL.md": "---\nlast-verified: 2026-01-02\n---\n## A\nOne.\n## A\nTwo.\n"}
    )
    assert [(rule.id.partition("#")[2], rule.verified) for rule in repo.open_project().list_rules()] == [
        ("a", "2026-01-02"),
        ("a~2", "2026-01-02"),
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "AGENTS.md"),
        ({"CLAUDE.md": RULES}, "CLAUDE.md"),
        ({"AGENTS.md": RULES, "CLAUDE.md": POINTER}, "AGENTS.md"),
        ({"AGENTS.md": "Read CLAUDE.md.\n", "CLAUDE.md": RULES}, "CLAUDE.md"),
        ({"AGENTS.md": RULES, "docs/AGENT-PROTOCOL.md": RULES}, "AGENTS.md"),
    ],
)
def test_rule_is_added_to_the_primary_instruction_file(repo, files, expected):
    before = repo.write_files(files).read_all_files()
    repo.accept_change("rule", title="Tests", text="Run them first.")
    after = repo.read_all_files()
    assert after.pop(expected) == (before.pop(expected, b"") + b"\n## Tests\n\nRun them first.\n").lstrip()
    assert after == before


def test_rule_is_appended_to_the_list_in_its_section(repo):
    repo.write_files({"AGENTS.md": RULES.replace("\n", "\r\n")})
    first, second = (
        repo.propose_change("rule", title="money", text=text) for text in ("Round once.", "No floats.")
    )
    repo.accept_change("rule", **first.change.fields)
    assert repo.read_file("AGENTS.md") == RULES.replace("cents.\n", "cents.\n- Round once.\n").replace(
        "\n", "\r\n"
    )
    assert validate_proposal(repo.open_project(), second).conflict is None
    repo.write_files({"AGENTS.md": RULES.replace("whole cents", "decimals")})
    assert "decimals" in validate_proposal(repo.open_project(), second).conflict[1]


def test_pointer_file_warns_and_non_instruction_file_is_rejected(repo):
    repo.write_files({"AGENTS.md": RULES, "CLAUDE.md": POINTER})
    proposal = repo.propose_change("rule", title="Tests", text="Run them.", path="CLAUDE.md")
    assert "points at AGENTS.md" in validate_proposal(repo.open_project(), proposal).warnings[0]
    with pytest.raises(DocuratorError, match="not an instruction file"):
        repo.propose_change("rule", title="Tests", text="Run them.", path="README.md")


def test_text_with_an_unclosed_fence_is_rejected(repo):
    repo.write_files({"AGENTS.md": RULES})
    with pytest.raises(DocuratorError, match="other sections"):
        repo.accept_change("rule", title="Tests", text="```sh\nmake test")
    assert repo.read_file("AGENTS.md") == RULES


@given(st.lists(st.sampled_from(["# Big", "## Two", "a | b", "- item", "", "Under\n===", "```\n# x\n```"])))
def test_arbitrary_rule_adds_one_section_and_is_undoable(lines):
    with tempfile.TemporaryDirectory() as directory:
        repo = Repo(directory).write_files({"AGENTS.md": RULES, "docurator.toml": ""})
        repo.accept_change("rule", title="New", text="\n".join(["First.", "", *lines]))
        assert [rule.title for rule in repo.open_project().list_rules()] == ["Shop", "Money", "提交", "New"]
        undo_write(repo.open_project())
        assert repo.read_file("AGENTS.md") == RULES
