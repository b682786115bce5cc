"""Which files are memory, and where new entries go."""

import pytest

from docurator.store.core.errors import DocuratorError
from docurator.store.freshness import build_report
from docurator.store.review.external_edits import list_unreviewed_ids
from docurator.store.sources.commands import list_commands
from docurator.store.sources.generated import locate_source

RULES = "# Rules\n\n## Tone\n\nBe brief.\n"
SKILL = "---\nname: pack\ndescription: Pack a parcel.\n---\nPack it.\n"
RECORD = "# 1. Use tabs\n\n## Status\n\nAccepted\n\n## Context\n\nEditors differ.\n\n## Decision\n\nTabs.\n"
LOG = "# Decisions\n\n## 2026-03-01 Use tabs\n\nEditors differ.\n"
TUTORIAL = "# Decisions\n\n## Routes\n\n```py\nroute()\n```\n\n## Defaults\n\n```py\notherwise()\n```\n"
GLOSSARY = "# Glossary\n\n## Cart\n\nPicked goods.\n"
CONTEXT = "# Ordering\n\n## Language\n\n**Order**:\nA request to buy.\n"
TERMINOLOGY = (
    "# Rules\n\n## Commands\n\n- **Build**: run make.\n\n## Terminology\n\n- **Parcel**: packed goods.\n"
    "- **Run**: one trip.\n\n## Style\n\nUse tabs.\n"
)
EXAMPLES = {
    "api/AGENTS.md": (RULES, "rules"),
    "api/deep/er/CLAUDE.local.md": (RULES, "rules"),
    "api/AGENTS.override.md": (RULES, "rules"),
    "tests/fixtures/AGENTS.md": (RULES, "rules"),
    "web/.cursor/rules/css/grid.mdc": (RULES, "rules"),
    ".github/instructions/java.instructions.md": (RULES, "rules"),
    ".kiro/steering/product.md": (RULES, "rules"),
    ".roo/rules-code/style.md": (RULES, "rules"),
    ".clinerules/style.md": (RULES, "rules"),
    ".windsurfrules": (RULES, "rules"),
    "docs/agents.md": (RULES, "document"),
    "docs/models/GEMINI.md": ("---\nsidebar_position: 2\n---\n# Gemini\n", "document"),
    "tests/fixtures/app/AGENTS.md": (RULES, "document"),
    "src/templates/AGENTS.md": (RULES, "document"),
    "vendor/lib/CLAUDE.md": (RULES, "document"),
    "assets/host/skills/pack/SKILL.md": (SKILL, "skill"),
    "api/.agents/skills/pack/SKILL.md": (SKILL, "skill"),
    ".claude/skills/examples/SKILL.md": (SKILL, "skill"),
    ".claude/skills/examples/AGENTS.md": (RULES, "document"),
    "examples/shop/skills/pack/SKILL.md": (SKILL, "document"),
    "docs/skills/skill.md": (SKILL, "document"),
    ".claude/commands/release/beta.md": (RULES, "command"),
    ".github/prompts/review.prompt.md": (RULES, "command"),
    ".github/workflows/triage.md": (RULES, "document"),
    ".claude/agents/reviewer.md": (RULES, "subagent"),
    "plugins/shop/.claude-plugin/plugin.json": ("{}", ""),
    "plugins/shop/commands/ship.md": (RULES, "command"),
    "docs/commands/ship.md": (RULES, "document"),
    "api/docs/adr/0001-tabs.md": (RECORD, "record"),
    "docs/architecture/0001-tabs.md": (RECORD, "record"),
    "docs/architecture/overview.md": (RULES, "document"),
    "docs/guide/001-install.md": (RULES, "document"),
    "docs/engine/decisions/routes.md": (TUTORIAL, "document"),
    "core/integration-tests/project/docs/adr/0001-tabs.md": (RECORD, "document"),
    "api/DECISIONS.md": (LOG, "decision_log"),
    "docs/workflows/decisions.md": (TUTORIAL, "document"),
    "docs/api/decisions.md": ("# Decisions\n\n::: loom.decisions\n", "document"),
    "src/ordering/CONTEXT.md": (CONTEXT, "glossary"),
    "src/billing/CONTEXT.md": ("# Billing Domain Language\n\n## Invoice\n\nA request to pay.\n", "glossary"),
    ".agnostic-ai/rules/style.md": (RULES, "rules"),
    ".ai/rules/style.md": (RULES, "rules"),
    "docs/handlers/context.md": (RULES, "document"),
    "docs/arc42/01-context.md": (RULES, "document"),
    "docs/arc42/03_Context.md": (RULES, "document"),
    "3.1 context.md": (RULES, "document"),
    "docs/domain/02-context.md": (CONTEXT, "glossary"),
    "docs/glossary.md": (GLOSSARY, "glossary"),
    "docs/auth-glossary.md": (GLOSSARY, "glossary"),
    "docs/ja/glossary.md": (GLOSSARY, "document"),
    "api/instructions/ceo/AGENTS.md": (RULES, "document"),
    "docs/roadmap.mdx": (RULES, "document"),
    "api/TODO.md": (RULES, "document"),
}


def approve_decision(repo):
    repo.accept_change("decision", title="Use cron", why="It is installed.")
    return next(entry for entry in repo.open_project().list_decisions() if entry.title == "Use cron")


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_files_are_classified_by_path_and_content(repo, line_ending):
    repo.commit_files({path: text.replace("\n", line_ending) for path, (text, _) in EXAMPLES.items()})
    project = repo.open_project()
    assert {path: project.classify_path(path) for path in EXAMPLES} == {
        path: kind for path, (_, kind) in EXAMPLES.items()
    }
    assert [command.id for command in list_commands(project)] == [
        *("command:beta", "command:review", "command:ship", "subagent:reviewer")
    ]


def test_imports_are_followed_except_in_code(repo):
    repo.write_files(
        {
            "CLAUDE.md": "See @notes/a.md, not `@notes/c.md`.\n\n```\n@notes/c.md\n```\n\n@../outside.md\n",
            "notes/a.md": "@b.md\n",
            "notes/b.md": "@a.md\n",
            "notes/c.md": RULES,
        }
    )
    assert repo.open_project().list_paths("rules") == ["CLAUDE.md", "notes/a.md", "notes/b.md"]
    repo.write_files({"notes/a.md": RULES})
    assert repo.open_project().list_paths("imported") == ["notes/a.md"]


@pytest.mark.parametrize(
    ("pointer", "text", "directory"),
    [
        (".adr-dir", "./handbook/records/\n", "handbook/records"),
        (
            ".log4brains.yml",
            "project:\n  name: shop\n  adrFolder: './handbook/why'  # here\n",
            "handbook/why",
        ),
        ("backlog/config.yml", "project_name: shop\n", "backlog/decisions"),
    ],
)
def test_pointer_file_selects_the_record_directory(repo, pointer, text, directory):
    repo.commit_files({pointer: text, f"{directory}/tabs.md": "# Use tabs\n\nThey are shorter.\n"})
    assert [entry.title for entry in repo.open_project().list_decisions()] == ["Use tabs"]
    assert approve_decision(repo).path.startswith(directory + "/")


def test_context_map_selects_glossaries(repo):
    repo.write_files(
        {"CONTEXT-MAP.md": "- [Billing](./src/billing/terms.md)\n", "src/billing/terms.md": GLOSSARY}
    )
    repo.write_files(
        {
            "CONTEXT-MAP.md": repo.read_file("CONTEXT-MAP.md") + "See [why](docs/product-context.md).\n",
            "docs/product-context.md": RULES,
        }
    )
    assert repo.open_project().list_paths("glossary") == ["src/billing/terms.md"]
    assert [term.name for term in repo.open_project().list_terms()] == ["Cart"]


def test_decision_is_not_appended_to_a_tutorial(repo):
    repo.commit_files({"docs/workflows/decisions.md": TUTORIAL})
    assert approve_decision(repo).path.startswith("docs/decisions/")


def test_sub_packages_have_their_own_numbers_and_meanings(repo):
    for package in ("apps/api", "apps/web"):
        repo.commit_files({f"{package}/docs/adr/0001-tabs.md": RECORD, f"{package}/CONTEXT.md": CONTEXT})
    project = repo.open_project()
    for entries in (project.list_decisions(), project.list_terms()):
        assert [entry.directory for entry in entries] == ["apps/api", "apps/web"]
        assert len({entry.id for entry in entries}) == 2
    assert repo.run_command("check").returncode == 0
    assert approve_decision(repo).path.startswith("docs/decisions/")
    repo.accept_change("term", name="Refund", definition="Money returned.")
    repo.write_files({"apps/api/CONTEXT.md": CONTEXT + "\n**Basket**:\nA row in the database.\n"})
    repo.accept_change("term", name="Basket", definition="Picked goods.", section="apps/web")
    paths = {term.name: term.path for term in repo.open_project().list_terms()}
    assert (paths["Refund"], paths["Basket"]) == ("docs/glossary.md", "apps/web/CONTEXT.md")


def test_term_is_deprecated_only_in_its_package(repo):
    repo.commit_files(
        {"api/GLOSSARY.md": GLOSSARY, "api/package.json": "{}", "AGENTS.md": RULES, "api/AGENTS.md": RULES}
    )
    repo.accept_change("term", name="Cart", deprecate="yes")
    repo.commit_files()
    repo.write_files(dict.fromkeys(["AGENTS.md", "api/AGENTS.md"], RULES + "Empty the cart.\n"))
    assert {finding["path"] for finding in repo.run_json("check")["result"]} == {"api/AGENTS.md"}


def test_unreviewed_term_is_marked_in_a_section_and_in_a_package(repo):
    repo.commit_files({"CLAUDE.md": TERMINOLOGY, "a/CONTEXT.md": CONTEXT, "b/CONTEXT.md": CONTEXT})
    repo.list_entries("queue")
    repo.write_files(
        {"CLAUDE.md": TERMINOLOGY.replace("trip", "day"), "b/CONTEXT.md": CONTEXT.replace("buy", "sell")}
    )
    project = repo.open_project()
    marked_ids = list_unreviewed_ids(project)
    assert [(term.path, term.name) for term in project.list_terms() if term.id in marked_ids] == [
        ("CLAUDE.md", "Run"),
        ("b/CONTEXT.md", "Order"),
    ]


def test_skills_of_two_packages_are_not_copies(repo):
    repo.write_files({"a/.claude/skills/pack/SKILL.md": SKILL, "a/.agents/skills/pack/SKILL.md": SKILL})
    repo.write_files({"b/.claude/skills/pack/SKILL.md": SKILL.replace("a parcel", "a crate")})
    assert [len(skill.copies) for skill in repo.open_project().list_skills()] == [1, 0]


def test_terminology_section_is_read_and_extended_in_its_file(repo):
    repo.commit_files({"CLAUDE.md": TERMINOLOGY, "api/AGENTS.md": "## Terminology\n\nUse plain words.\n"})
    assert [term.name for term in repo.open_project().list_terms()] == ["Parcel", "Run"]
    assert repo.open_project().list_diagnostics() == []
    repo.accept_change("term", name="Stop", definition="one address.")
    assert repo.read_file("CLAUDE.md") == TERMINOLOGY.replace("trip.\n", "trip.\n- **Stop**: one address.\n")
    repo.run_command("sync")
    assert not (repo.root / "CLAUDE.html").exists()


@pytest.mark.parametrize("section", ["Shop words", "shop-words"])
def test_setting_selects_a_section(repo, section):
    text = TERMINOLOGY.replace("Terminology", "Shop words")
    repo.write_files({"README.md": text, "docurator.toml": f'[paths]\nglossary = "README.md#{section}"\n'})
    assert [term.name for term in repo.open_project().list_terms()] == ["Parcel", "Run"]
    repo.write_files({"README.md": TERMINOLOGY})
    assert [diagnostic.code for diagnostic in repo.open_project().list_diagnostics()] == ["NOT_UNDERSTOOD"]


def test_settings_take_globs(repo):
    settings = '[paths]\nrules = ["apps/*/notes.md", "none/*.md"]\ndecisions = ["apps/*/why", "**/log.md"]\n'
    repo.write_files({"docurator.toml": settings, "AGENTS.md": RULES, "apps/a/notes.md": RULES})
    repo.write_files({"apps/a/b/notes.md": RULES, "apps/a/why/tabs.md": RECORD, "apps/b/log.md": LOG})
    assert repo.open_project().list_paths("rules", "record", "decision_log") == [
        *("apps/a/notes.md", "apps/a/why/tabs.md", "apps/b/log.md")
    ]
    repo.write_files({"docurator.toml": '[paths]\nrules = "../*.md"\n'})
    with pytest.raises(DocuratorError) as error:
        repo.open_project().list_rules()
    assert error.value.code == "BAD_SETTINGS"


@pytest.mark.parametrize(
    ("source", "header"),
    [
        (".ruler/AGENTS.md", "<!-- Generated by Ruler -->\n<!-- Source: .ruler/AGENTS.md -->\n"),
        (".rulesync/rules/overview.md", ""),
        (".agents/rules/base.md", "<!--\nDO NOT EDIT. Generated from .agents/rules/base.md.\n-->\n"),
    ],
)
def test_rule_goes_to_the_source_of_a_generated_file(repo, source, header):
    repo.commit_files({source: RULES, "AGENTS.md": header + RULES})
    repo.accept_change("rule", title="Prices", text="Prices include tax.")
    assert "include tax" in repo.read_file(source)
    assert locate_source(repo.open_project(), "AGENTS.md", header.count("\n") + 3) == (source, 3)
    assert repo.read_file("AGENTS.md") == header + RULES


@pytest.mark.parametrize(
    ("header", "is_generated"),
    [
        ("> This file is auto-generated. Do not edit it.\n", True),
        ("Do not edit generated files.\n", False),
        ("**Generated:** 2026-03-01\n", False),
        ("<!-- BEGIN generated block. Do not edit. -->\n", False),
    ],
)
def test_edit_of_a_generated_file_has_a_warning(repo, header, is_generated):
    repo.commit_files({"AGENTS.md": header + RULES})
    repo.propose_change("edit", path="AGENTS.md", content=header + RULES + "Be exact.\n")
    assert bool(repo.list_entries("queue")[0]["warnings"]) == is_generated


def test_command_is_listed_shown_and_analyzed(repo):
    repo.commit_files({".claude/commands/ship.md": "Run `tools/ship.py`.\n", "tools/ship.py": "print(1)\n"})
    repo.run_git("rm", "tools/ship.py")
    repo.commit_files()
    assert [item["id"] for item in repo.list_entries("commands")] == ["command:ship"]
    assert repo.list_entries("skills") == []
    assert repo.run_json("show", "command:ship")["ok"]
    assert build_report(repo.open_project())["command:ship"].state == "broken"
