"""Links that are sample content, or that resolve outside the repository's files."""

import pytest

from docurator.store import checks

SAMPLE = "```markdown\n```sh\nmake\n```\n[a](other.md) [b](#other) [c][label]\n```\n"
SKILL = "---\nname: pack\ndescription: Pack a parcel.\n---\n"


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_links_after_a_nested_fence_are_sample_content(repo, run_check, line_ending):
    repo.write_files({"a.md": ("[a](gone.md)\n\n" + SAMPLE).replace("\n", line_ending)})
    assert run_check() == [("dead-link", "a.md", 1)]


def test_link_after_an_unclosed_fence_is_checked(repo, run_check):
    repo.write_files({"a.md": "```sh\nmake\n\n```sh\nls\n```\n\n[a](gone.md)\n"})
    assert run_check("error") == [("dead-link", "a.md", 8)]


def test_heading_that_an_unbalanced_fence_renders_as_code_has_its_own_fix(repo):
    repo.write_files({"a.md": f"[a](#usage)\n[b](#gone)\n\n{SAMPLE}\n## Usage\n"})
    findings = checks.check_project(repo.open_project(), include_all=True).findings
    assert [(finding.rule, finding.severity, "fence" in finding.fix) for finding in findings] == [
        ("dead-anchor", "error", True),
        ("dead-anchor", "error", False),
    ]


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("- Example: [a](gone.md) for rules", "warning"),
        ("**Format:** [a](gone.md)", "warning"),
        ('The README says "the list is [below](#list)", which holds.', "warning"),
        ("Example: a rule. See [a](gone.md)", "error"),
        ('See "Setup" in [a](gone.md), then "Usage".', "error"),
        ('See "[Setup](gone.md)".', "error"),
    ],
)
def test_example_link_is_a_warning(repo, run_check, text, severity):
    repo.write_files({"a.md": text})
    assert len(run_check(severity)) == len(run_check()) == 1


def test_example_link_to_a_moved_file_is_an_error(repo, run_check):
    repo.commit_files({"a.md": "Example: [a](cart.py)\n", "src/cart.py": "pass\n"})
    assert run_check("error") == [("dead-link", "a.md", 1)]


@pytest.mark.parametrize("target", ["%60Cart%60", "`Cart`", "NNNN-title.md", "ISSUE_URL", "link-to-docs"])
def test_placeholder_is_not_a_dead_link(repo, run_check, target):
    repo.write_files({"a.md": f"[a]({target})\n[b](short-link.md)\n"})
    assert run_check() == [("dead-link", "a.md", 2)]


def test_file_that_the_document_creates_is_not_a_dead_link(repo, run_check):
    text = "```sh\ngit show main:a.py > src/a.py\n```\n[a](../src/a.py)\n[b](../src/b.py)\n"
    repo.write_files({"docs/a.md": text})
    assert run_check() == [("dead-link", "docs/a.md", 5)]


def test_anchor_may_come_from_an_included_file(repo, run_check):
    repo.write_files(
        {
            "a.md": "[a](page.md#operators)\n[b](plain.md#operators)\n",
            "page.md": "# Page\n\n<!-- include: lib/syntax.md -->\n",
            "plain.md": "# Plain\n\n<!-- include a summary here -->\n",
            "lib/syntax.md": "## Operators\n",
        }
    )
    assert run_check() == [("dead-anchor", "a.md", 2)]


def test_site_route_in_a_skill_has_no_checked_anchor(repo, run_check):
    repo.write_files(
        {
            "skills/pack/SKILL.md": SKILL
            + "[a](/docs/pack/box#Lid) [b](/docs/pack/box) [c](/docs/pack/box/)",
            "skills/pack/box.md": "# Box\n\n[a](#gone)\n",
        }
    )
    assert run_check("error") == [("dead-anchor", "skills/pack/box.md", 3)]
