"""Findings for text that a host in use drops."""

import time

import pytest

from docurator.store.checks import check_project, host_loading

RULE_IDS = ("truncated-instructions", "unloaded-instructions", "unloadable-skill")
AGENTS = "# Rules\n\nStore cents.\n\nRun the tests.\n"
LONG_RULES = "# Rules\n" + "".join(f"\nKeep module {index} small.\n" for index in range(1500))


def build_skill(description="Use to ship."):
    return f"---\nname: ship\ndescription: {description}\n---\nShip it.\n"


def list_findings(repo):
    findings = check_project(repo.open_project()).findings
    return [(finding.rule, finding.path) for finding in findings if finding.rule in RULE_IDS]


@pytest.mark.parametrize(
    ("files", "expected_rule"),
    [
        ({"AGENTS.md": LONG_RULES}, "truncated-instructions"),
        ({"CLAUDE.md": LONG_RULES}, None),
        ({"CLAUDE.md": "Use tabs.\n", "AGENTS.md": AGENTS}, "unloaded-instructions"),
        ({".claude/CLAUDE.md": "Use tabs.\n", "AGENTS.md": AGENTS}, "unloaded-instructions"),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": AGENTS}, None),
        ({"CLAUDE.md": AGENTS.replace("\n", "\r\n"), "AGENTS.md": AGENTS}, None),
        ({"CLAUDE.md": AGENTS, "AGENTS.md": "See CLAUDE.md.\n"}, None),
        ({".claude/rules/style.mdc": "Use tabs.\n"}, "unloaded-instructions"),
        ({".cursor/rules/style.md": "---\nalwaysApply: true\n---\nUse tabs.\n"}, "unloaded-instructions"),
        ({".cursor/rules/README.md": "About the rules.\n"}, None),
        ({".agents/skills/ship/SKILL.md": build_skill("é" * 1024)}, None),
        ({".agents/skills/ship/SKILL.md": build_skill("x" * 1025)}, "unloadable-skill"),
        ({".agents/skills/ship/SKILL.md": build_skill("")}, "unloadable-skill"),
        ({".agents/skills/ship/SKILL.md": "Reported as not-understood.\n"}, None),
        ({".agents/skills/group/ship/SKILL.md": build_skill()}, None),
        ({".claude/skills/group/ship/SKILL.md": build_skill()}, "unloadable-skill"),
        ({".claude/skills/ship/SKILL.md": build_skill("x" * 1025)}, None),
        ({".claude/skills/ship/skill.md": build_skill()}, "unloadable-skill"),
        ({".claude/skills/ship.md": build_skill()}, "unloadable-skill"),
        (
            {"AGENTS.md": AGENTS, ".agents/skills/ship.md": "\ufeff" + build_skill().replace("\n", "\r\n")},
            "unloadable-skill",
        ),
        ({".claude/skills/README.md": build_skill()}, None),
        ({".claude/skills/notes.md": "# Notes without front matter\n"}, None),
        ({".claude/skills/ship/SKILL.md": build_skill(), ".claude/skills/ship.md": build_skill()}, None),
        (
            {".claude/skills/ship/SKILL.md": build_skill(), ".claude/skills/ship/steps.md": build_skill()},
            None,
        ),
        ({"CLAUDE.md": "@.claude/skills/ship.md\n", ".claude/skills/ship.md": build_skill()}, None),
    ],
)
def test_dropped_text_is_reported_on_its_file(repo, files, expected_rule):
    repo.commit_files(files)
    assert list_findings(repo) == ([(expected_rule, list(files)[-1])] if expected_rule else [])


def test_init_puts_its_block_within_the_codex_limit_and_removes_it_exactly(repo):
    repo.commit_files({"AGENTS.md": LONG_RULES})
    repo.run_command("init", "--host", "codex")
    assert repo.read_file("AGENTS.md").startswith("# Rules\n\n<!-- docurator:begin -->")
    repo.write_files({"AGENTS.md": repo.read_file("AGENTS.md") + "Later.\n"})
    repo.run_command("init", "--host", "codex", "--remove")
    assert repo.read_file("AGENTS.md") == LONG_RULES + "Later.\n"


def test_findings_are_cached_until_a_loaded_file_changes(repo, monkeypatch):
    repo.commit_files({"AGENTS.md": LONG_RULES})
    for _ in range(2):  # the first run creates the state directory
        time.sleep(0.06)  # a file that was modified in the current clock tick is not cached
        findings = list_findings(repo)
    with monkeypatch.context() as patch:
        patch.setattr(host_loading, "list_omissions", None)
        assert list_findings(repo) == findings == [("truncated-instructions", "AGENTS.md")]
    repo.write_files({"AGENTS.md": AGENTS})
    time.sleep(0.06)
    assert list_findings(repo) == []
