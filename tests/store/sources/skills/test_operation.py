import pytest
from skills_ref import read_properties, validate

from docurator.store.core.dates import get_today
from docurator.store.core.errors import DocuratorError
from docurator.store.review.validation import validate_proposal


@pytest.mark.parametrize("description", ["Use when: a post is #1", 'Say "no" --- or {yes}', "发布文章"])
def test_new_skill_is_valid_and_has_a_verification_date(repo, description):
    gate = "python check.py --max 2"
    repo.accept_change("skill", name="Publish a post", description=description, text="1. Push.", verify=gate)
    (skill,) = repo.open_project().list_skills()
    assert (skill.path, skill.verified, skill.gate) == (
        ".agents/skills/publish-a-post/SKILL.md",
        get_today(),
        gate,
    )
    directory = (repo.root / skill.path).parent
    assert validate(directory) == []
    assert read_properties(directory).description == skill.description == description
    assert "docurator verify publish-a-post --run -- OUTPUT" in repo.read_file(skill.path)


def test_new_skill_uses_the_existing_directory_and_never_overwrites(repo):
    repo.write_files({".codex/skills/ship/SKILL.md": "Go.\n"})
    pending_proposal = repo.propose_change(
        "skill", name="pack", description="Pack it, for now.", text="Use `latest`."
    )
    assert validate_proposal(repo.open_project(), pending_proposal).warnings == [
        'It may describe transient state: "for now".'
    ]
    repo.accept_change("skill", name="pack", description="Pack it.", text="Tape the box.")
    assert "Tape the box." in repo.read_file(".codex/skills/pack/SKILL.md")
    assert "Tape the box." in validate_proposal(repo.open_project(), pending_proposal).conflict[1]
    with pytest.raises(DocuratorError, match="already a skill"):
        repo.propose_change("skill", name="ship", description="Again.")


@pytest.mark.parametrize("fields", [{"name": "../", "description": "x"}, {"name": "ship"}])
def test_name_and_description_are_required(repo, fields):
    with pytest.raises(DocuratorError, match="A skill needs"):
        repo.propose_change("skill", **fields)


def test_new_skill_is_copied_to_each_mirroring_host(repo):
    skill = "---\nname: {0}\ndescription: Do it.\n---\n"
    skill_directories = (".agents/skills/a", ".claude/skills/a", ".cursor/skills/b")
    repo.commit_files(
        {f"{directory}/SKILL.md": skill.format(directory[-1]) for directory in skill_directories}
    )
    (repo.root / ".codex").mkdir()
    (repo.root / ".codex/skills").symlink_to("../.agents/skills")
    repo.accept_change("skill", name="publish", description="Publish a post.")
    created_paths = [path for path in sorted(repo.read_all_files()) if "publish" in path]
    assert created_paths == [".agents/skills/publish/SKILL.md", ".claude/skills/publish/SKILL.md"]
    assert [skill.name for skill in repo.open_project().list_skills()].count("publish") == 1
