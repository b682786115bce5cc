"""Caches, and the test data of a skill, are not memory."""

import pytest

from docurator.store import checks
from docurator.store.review.reviewed_paths import list_reviewed_paths

SKILL = "---\nname: pack\ndescription: Pack a parcel.\n---\nPack it.\n"
DEAD_LINK = "# Page\n\n[a](gone.md)\n"


@pytest.mark.parametrize(
    ("path", "is_checked"),
    [
        (".remote-cache/shared/.cursor/rules/style.md", False),
        (".cache/shared/AGENTS.md", False),
        (".cache/skills/other/SKILL.md", False),
        ("src/cache/store/AGENTS.md", True),
        ("skills/pack/evals/runs/1/page.md", False),
        ("skills/pack/evals/broken/SKILL.md", False),
        ("skills/pack/data/seeded-corpus/page.md", False),
        ("skills/pack/evals/README.md", True),
        ("skills/pack/references/evals/api/page.md", True),
        ("skills/pack/generate-test-data/SKILL.md", True),
    ],
)
def test_cache_and_fixture_files_are_not_checked(repo, path, is_checked):
    repo.commit_files({"skills/pack/SKILL.md": SKILL, path: DEAD_LINK})
    findings = checks.check_project(repo.open_project()).findings
    assert any(finding.path == path for finding in findings) == is_checked


def test_fixture_of_a_skill_is_a_reviewed_path(repo):
    path = "skills/pack/evals/runs/1/page.md"
    repo.commit_files({"skills/pack/SKILL.md": SKILL, path: DEAD_LINK})
    assert path in list_reviewed_paths(repo.open_project())
