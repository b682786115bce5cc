"""The loading rules of each host.

Measured with Claude Code 2.1.359, Codex 0.177.4, Gemini CLI 0.72.0, opencode 1.19.6 and Copilot CLI 1.0.102.
The rules for Cursor are from its SDK and documentation.
"""

from typing import NamedTuple


class RuleDirectory(NamedTuple):
    """A directory of rule files, each scoped by its front matter."""

    path: str
    suffix: str
    scope_key: str  # the front matter key that lists globs
    always_key: str = ""  # the front matter key that overrides the globs
    loads_unscoped: bool = True  # if false, a rule without either key loads on demand


class HostRules(NamedTuple):
    """One host's rules. Unless a field says otherwise, its paths apply in each searched directory."""

    name: str
    title: str
    markers: tuple[str, ...]  # root paths that show that a project uses the host
    files: tuple[str, ...]
    fallback_files: tuple[str, ...] = ()  # used only if the session starts with none of `files`
    loads_first_file_only: bool = False
    root_files: tuple[str, ...] = ()  # instruction files that load only from the project root
    root_globs: tuple[str, ...] = ()  # the same, as globs; only a project's settings set this
    rule_directories: tuple[RuleDirectory, ...] = ()
    searches_above_repository: bool = False
    loads_nearest_first: bool = False
    loads_subdirectories: bool = True  # when a file below them is read
    import_depth: int = 0
    files_without_imports: tuple[str, ...] = ()
    removes_comments: bool = False
    drops_duplicates: bool = False  # files with equal content
    file_byte_limit: int = 0
    total_byte_limit: int = 0
    skill_directories: tuple[str, ...] = ()
    loads_parent_skills: bool = True
    loads_nested_skills: bool = False  # those of a subdirectory, when a file below it is read
    loads_grouped_skills: bool = False  # skills/GROUP/NAME/SKILL.md
    lists_skill_descriptions: bool = True
    requires_skill_description: bool = False
    skill_description_limit: int = 0  # characters
    on_demand_directories: tuple[str, ...] = ()  # commands and subagents, at the root
    user_directory: str = ""  # relative to the home directory
    user_directory_variable: str = ""  # the environment variable that overrides `user_directory`
    user_globs: tuple[str, ...] = ()
    runs_hooks_in_subdirectory: bool = False
    hooks_file: str = ""  # where `init` connects the host


_CLAUDE_RULES = RuleDirectory(".claude/rules", ".md", "paths")
_HOSTS = (
    HostRules(
        "claude",
        "Claude Code",
        markers=("CLAUDE.md", "CLAUDE.local.md", ".claude"),
        files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
        fallback_files=("AGENTS.md", ".claude/AGENTS.md"),
        rule_directories=(_CLAUDE_RULES,),
        searches_above_repository=True,
        import_depth=4,
        removes_comments=True,
        skill_directories=(".claude/skills",),
        loads_nested_skills=True,
        on_demand_directories=(".claude/commands", ".claude/agents"),
        user_directory=".claude",
        user_directory_variable="CLAUDE_CONFIG_DIR",
        user_globs=("CLAUDE.md", "rules/**/*.md"),
        hooks_file=".claude/settings.json",
    ),
    HostRules(
        "codex",
        "Codex",
        markers=("AGENTS.md", "AGENTS.override.md", ".codex", ".agents"),
        files=("AGENTS.override.md", "AGENTS.md"),
        loads_first_file_only=True,
        loads_subdirectories=False,
        total_byte_limit=32_768,
        skill_directories=(".agents/skills", ".codex/skills"),
        loads_grouped_skills=True,
        lists_skill_descriptions=False,
        requires_skill_description=True,
        skill_description_limit=1024,
        user_directory=".codex",
        user_directory_variable="CODEX_HOME",
        user_globs=("AGENTS.md",),
        runs_hooks_in_subdirectory=True,
        hooks_file=".codex/hooks.json",
    ),
    HostRules(
        "gemini",
        "Gemini CLI",
        markers=("GEMINI.md", ".gemini/settings.json", ".gemini/skills", ".gemini/commands"),
        files=("GEMINI.md",),
        import_depth=5,
        skill_directories=(".agents/skills", ".gemini/skills"),
        loads_parent_skills=False,
        requires_skill_description=True,
        on_demand_directories=(".gemini/commands", ".gemini/agents"),
        user_directory=".gemini",
        user_globs=("GEMINI.md",),
        hooks_file=".gemini/settings.json",
    ),
    HostRules(
        "cursor",
        "Cursor",
        markers=(".cursor", ".cursorrules"),
        files=("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"),
        root_files=(".cursorrules",),
        rule_directories=(
            RuleDirectory(".cursor/rules", ".mdc", "globs", "alwaysApply", loads_unscoped=False),
        ),
        searches_above_repository=True,
        drops_duplicates=True,
        file_byte_limit=102_400,
        skill_directories=(".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"),
        loads_grouped_skills=True,
        on_demand_directories=(".cursor/commands", ".cursor/agents"),
        hooks_file=".cursor/hooks.json",
    ),
    HostRules(
        "copilot",
        "Copilot",
        markers=(
            ".github/copilot-instructions.md",
            ".github/instructions",
            ".github/skills",
            ".github/hooks",
        ),
        files=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        rule_directories=(
            RuleDirectory(".github/instructions", ".instructions.md", "applyTo"),
            _CLAUDE_RULES,
        ),
        import_depth=8,
        files_without_imports=("GEMINI.md",),
        skill_directories=(".github/skills", ".agents/skills", ".claude/skills"),
        loads_grouped_skills=True,
        on_demand_directories=(".github/prompts", ".github/agents"),
        user_directory=".copilot",
        user_directory_variable="COPILOT_HOME",
        user_globs=("copilot-instructions.md",),
        runs_hooks_in_subdirectory=True,
        hooks_file=".github/hooks/docurator.json",
    ),
    HostRules(
        "opencode",
        "opencode",
        markers=("opencode.json", "opencode.jsonc", ".opencode"),
        files=("AGENTS.md",),
        fallback_files=("CLAUDE.md",),
        loads_nearest_first=True,
        skill_directories=(".agents/skills", ".claude/skills", ".opencode/skills"),
        loads_grouped_skills=True,
        on_demand_directories=(
            ".opencode/command",
            ".opencode/commands",
            ".opencode/agent",
            ".opencode/agents",
        ),
        user_directory=".config/opencode",
        user_globs=("AGENTS.md",),
        runs_hooks_in_subdirectory=True,
        hooks_file=".opencode/plugins/docurator.js",
    ),
)
HOST_RULES = frozendict({host.name: host for host in _HOSTS})
