"""Classify a file by its path alone. `discovery` refines the result with pointer files and file contents."""

from collections.abc import Sequence

from docurator.store.core.text import normalize_name

MARKDOWN_EXTENSIONS = (".md", ".markdown", ".mdc", ".mdx")
DOC_DIRECTORIES = ("docs", "doc", "documentation")
AGENT_DOC_DIRECTORY = "agent-docs"  # receives new documents if `docs/` is the source of a published site
# From each of these, a tool generates the files of several hosts.
GENERATOR_DIRECTORIES = (".ruler", ".rulesync", ".agnostic-ai", ".ai-rulez")
HOST_DIRECTORIES = (
    *(".claude", ".agents", ".agent", ".codex", ".cursor", ".gemini", ".github", ".opencode", ".windsurf"),
    *(".aiassistant", ".amazonq", ".augment", ".cline", ".clinerules", ".continue", ".factory", ".junie"),
    *(".kilocode", ".kiro", ".openhands", ".qwen", ".roo", ".trae", ".ai"),
    *GENERATOR_DIRECTORIES,
)
TOML_COMMAND_DIRECTORY = "/.gemini/commands/"
BUNDLED_SKILL_NAME = "docurator-record-terms-and-decisions"
# These delimit the block that `init` adds to a rules file.
INSTRUCTION_BLOCK_MARKERS = ("<!-- docurator:begin -->", "<!-- docurator:end -->")
RECORD_DIRECTORIES = (
    *("adr", "adrs", "decisions", "decision-records", "decision-log", "architecture-decisions"),
    *("architecture-decision-records", "决策", "决策记录"),
)
# The directories in the project root that hold memory files, even if git ignores them.
TOP_LEVEL_DIRECTORIES = frozenset(
    (
        *(*DOC_DIRECTORIES, AGENT_DOC_DIRECTORY, *HOST_DIRECTORIES, *RECORD_DIRECTORIES),
        *("skills", "memory-bank", ".planning"),
    )
)
KIND_BY_HOST_SUBDIRECTORY = frozendict(
    dict.fromkeys(("rules", "steering", "instructions", "microagents"), "rules")
    | dict.fromkeys(("commands", "command", "prompts", "workflows"), "command")
    | dict.fromkeys(("agents", "agent", "subagents", "chatmodes", "droids"), "subagent")
)
_STEMS_BY_KIND = {
    "glossary": (
        *("glossary", "context", "ubiquitous-language", "project-design-dictionary"),
        *("terminology", "glosario", "glossario", "glossário", "glossaire", "glossar"),
        *("术语表", "术语", "词汇表", "術語表", "用語集", "용어집"),
    ),
    "decision_log": (
        *("decisions", "decision-log", "decisionlog", "decisions-log", "design-decisions"),
        *("architecture-decisions", "adr", "adrs", "决策记录", "决策日志"),
    ),
    "board": ("state", "status", "todo", "roadmap", "progress", "activecontext"),
    "protocol": ("agent-protocol",),
}
_GLOSSARY_DIRECTORIES = frozenset(_STEMS_BY_KIND["glossary"]) - {"context"}
_KIND_BY_STEM = {name: kind for kind, names in _STEMS_BY_KIND.items() for name in names}
# Below the root the case must match, because `docs/agents.md` is a page about agents.
_RULE_FILES = frozenset(
    f"{stem}{variant}.md"
    for stem in ("AGENTS", "CLAUDE", "GEMINI")
    for variant in ("", ".local", ".override")
)
_LOWERCASE_RULE_FILES = frozenset(map(str.lower, _RULE_FILES))
_ROOT_RULE_FILES = ("AGENT.md", "CRUSH.md", "QWEN.md", "WARP.md", ".rules")
RULE_DOTFILES = (".cursorrules", ".clinerules", ".windsurfrules", ".roorules", ".goosehints", ".rules")
_HOST_RULE_FILES = (
    *(".github/copilot-instructions.md", ".junie/guidelines.md", ".augment/guidelines.md"),
    *(".cursor/bugbot.md", ".gemini/styleguide.md"),
)
_TEMPLATE_DIRECTORIES = frozenset(
    ("template", "templates", "scaffold", "scaffolds", "skeleton", "boilerplate")
)
_FIXTURE_DIRECTORIES = frozenset(
    (
        *("fixture", "fixtures", "testdata", "test-data", "test-fixtures", "snapshots", "golden", "attic"),
        *("vendor", "vendored", "third-party", "thirdparty", "3rdparty", "versioned-docs"),
    )
)
_TEST_AND_EXAMPLE_DIRECTORIES = frozenset(
    ("test", "tests", "testsuite", "e2e", "evals", "examples", "samples", "demos", "tutorials")
)
_SKILL_TEST_DIRECTORIES = ("eval", "evals", "evaluations", "test", "tests")
_SKILL_FIXTURE_SUFFIXES = ("fixtures", "testdata", "test-data", "-corpus")
SETTING_BY_KIND = {
    "glossary": "glossary",
    "record": "decisions",
    "decision_log": "decisions",
    "board": "board",
    "plan": "plans",
    "lesson": "lessons",
    "skill": "skills",
    "command": "skills",
    "subagent": "skills",
    "rules": "rules",
    "protocol": "protocol",
    "index": "index",
}


def _split_path(path: str) -> list[str]:
    return (path.lower() if path.isascii() else normalize_name(path)).split("/")


def _normalize_directories(directories: Sequence[str]) -> list[str]:
    return [name.strip("_").replace("_", "-") for name in directories]


def _contains_copies(directories: Sequence[str]) -> bool:
    """Return whether one of `directories` holds templates, fixtures, a cache or another project's files."""
    return any(
        name in _FIXTURE_DIRECTORIES or name in _TEMPLATE_DIRECTORIES or "{{" in name or _is_cache(name)
        for name in _normalize_directories(directories)
    )


def _is_cache(name: str) -> bool:
    """Return whether `name` is a tool's cache directory. Without the dot, it may be a source package."""
    return name.startswith(".") and name.endswith((".cache", "-cache"))


def is_skill_fixture(relative_directory: str) -> bool:
    """Return whether `relative_directory`, below a skill, holds test data or the output of an evaluation."""
    names = _normalize_directories(_split_path(relative_directory))
    return (len(names) > 1 and names[0] in _SKILL_TEST_DIRECTORIES) or any(
        name.endswith(_SKILL_FIXTURE_SUFFIXES) or _is_cache(name) for name in names
    )


def _is_sample_package(directories: Sequence[str]) -> bool:
    return _contains_copies(directories) or any(
        name.rpartition("-")[2] in _TEST_AND_EXAMPLE_DIRECTORIES
        or name.startswith(("example-", "sample-", "template-"))
        for name in _normalize_directories(directories)
    )


def find_package_depth(directories: Sequence[str]) -> int:
    """Return the index of the first standard memory directory in `directories`, or their count."""
    return next(
        (index for index, name in enumerate(directories) if name.lower() in TOP_LEVEL_DIRECTORIES),
        len(directories),
    )


def is_in_package(path: str, package_directory: str) -> bool:
    return not package_directory or path.startswith(package_directory + "/")


def is_sample_path(path: str) -> bool:
    """Return whether `path` is in a fixture, template, example or vendored package."""
    directories = _split_path(path)[:-1]
    return _is_sample_package(directories[: find_package_depth(directories)])


def _is_sample_rule(directories: Sequence[str]) -> bool:
    """`fixtures/AGENTS.md` describes the fixtures, whereas `fixtures/app/AGENTS.md` is one."""
    last_names = _normalize_directories(directories[-1:])
    return _contains_copies(directories[:-1]) or any(
        name in _TEMPLATE_DIRECTORIES or "{{" in name for name in last_names
    )


def _classify_skill(directories: list[str], has_exact_name: bool) -> str:
    package = directories[: find_package_depth(directories)]
    in_host_directory = any(name in HOST_DIRECTORIES for name in directories)
    if not has_exact_name and not (in_host_directory or "skills" in directories[:-1]):
        return "document"
    if in_host_directory:
        is_sample = _is_sample_package(package[:-1]) or _contains_copies(directories[:-1])
    else:
        is_sample = _is_sample_package(package) or _is_sample_rule(directories)
    return "document" if is_sample else "skill"


def _classify_host_file(directories: list[str], name: str) -> str:
    """Classify a Markdown file. `directories` starts with a host directory."""
    host, subdirectory = directories[0], directories[1] if len(directories) > 1 else ""
    kind = KIND_BY_HOST_SUBDIRECTORY.get("rules" if subdirectory.startswith("rules-") else subdirectory, "")
    if name == "readme.md" and (host, kind) != (".claude", "rules"):
        return ""
    if host == ".github" and (subdirectory == "workflows" or (kind == "command" and ".prompt." not in name)):
        return ""
    is_rule_file = f"{host}/{name}" in _HOST_RULE_FILES and not subdirectory
    return kind or ("rules" if is_rule_file or host in (".clinerules", ".ruler") else "")


def _classify_by_stem(directories: list[str], name: str) -> str:
    is_documentation = (
        any(part in (*DOC_DIRECTORIES, "content") for part in directories) or len(directories) == 1
    )
    if is_documentation and not _GLOSSARY_DIRECTORIES.isdisjoint(
        directories[-2 if name == "index.md" else -1 :]
    ):
        return "glossary"  # one file for each term
    stem = name.rpartition(".")[0].replace("_", "-").replace(" ", "-").lstrip("0123456789.-")
    if directories[:1] == [".planning"] and (len(directories) > 1 or stem in ("roadmap", "context")):
        return "document"
    return _KIND_BY_STEM.get("glossary" if stem.endswith("-glossary") else stem, "document")


def _classify_document(directories: list[str], name: str) -> str:
    """Classify Markdown that is not a rule, skill, command or subagent."""
    package_depth = find_package_depth(directories)
    top_directory = directories[0] if directories else ""
    if "_attic" in directories or _is_sample_package(directories[:package_depth]):
        return "document"
    if any(directory.replace("_", "-") in RECORD_DIRECTORIES for directory in directories):
        return "record"
    if top_directory in DOC_DIRECTORIES and directories[1:2] in (["plans"], ["lessons"]):
        is_entry = name[0].isdigit() if directories[1] == "plans" else name not in ("readme.md", "index.md")
        return directories[1].removesuffix("s") if is_entry else "document"
    if top_directory in DOC_DIRECTORIES and len(directories) == 1 and name == "readme.md":
        return "index"
    if any(directory in HOST_DIRECTORIES for directory in directories[:-1]):
        return "document"
    kind = _classify_by_stem(directories, name)
    if kind == "board" and name.endswith(".mdx"):  # a published roadmap or status page
        return "document"
    return "document" if kind in ("board", "protocol") and (package_depth or len(directories) > 2) else kind


def is_toml_command(path: str) -> bool:
    """Return whether `path` is a command of Gemini CLI, the only memory that is TOML."""
    return path.endswith(".toml") and TOML_COMMAND_DIRECTORY in f"/{path}"


def classify_by_convention(path: str) -> str:
    """Return a key of `SETTING_BY_KIND`, "document" for other Markdown, or "" for any other file."""
    *directories, name = _split_path(path)
    exact_name = path.rpartition("/")[2]
    if directories in ([], [".claude"]) and (name in _LOWERCASE_RULE_FILES or exact_name in _ROOT_RULE_FILES):
        return "rules"
    if name in RULE_DOTFILES and name != ".rules":
        return "" if _is_sample_rule(directories) else "rules"
    if is_toml_command(path):
        package = directories[: directories.index(".gemini")]
        return "" if _contains_copies(package) or _is_sample_package(package[:-1]) else "command"
    if not name.endswith(MARKDOWN_EXTENSIONS):
        return ""
    if name == "skill.md":
        return _classify_skill(directories, exact_name == "SKILL.md")
    if exact_name in _RULE_FILES:
        return "document" if _is_sample_rule(directories) else "rules"
    host_index = next((index for index, part in enumerate(directories) if part in HOST_DIRECTORIES), None)
    if host_index is not None and (kind := _classify_host_file(directories[host_index:], name)):
        package = directories[:host_index]
        return "document" if _contains_copies(package) or _is_sample_package(package[:-1]) else kind
    if "skills" in directories and directories[0] not in DOC_DIRECTORIES:
        return "document"
    return _classify_document(directories, name)


def normalize_path(configured_path: str) -> str:
    return configured_path.replace("\\", "/").removeprefix("./").rstrip("/")
