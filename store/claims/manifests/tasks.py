"""Parse the task definitions of each supported task runner."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from docurator.store.claims.manifests.formats import ManifestError, get_list, get_table, load_manifest

type Tasks = dict[str, str]  # the body of each task, by name

_COMMENT = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)
_MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*)::?(?![:=])")
_JUST_RECIPE = re.compile(r"(?:alias +(?=\S+ *:=)|mod\?? +|@?(?=[^:]*:(?!=)))([\w-]+)")
_GRADLE_TASK = re.compile(
    r"""\b(?:register|create|task)(?:<[\w.]+>)?\s*\(\s*["']([\w-]+)|\btask\s+(\w+)|\bval\s+(\w+)\s+by\s+tasks"""
)
_RAKE_TASK = re.compile(r"""(?:\b(?:multi)?task|Task\.new)[\s(]+:?["']?([\w-]+(?::[\w-]+)*)""")
_ARTISAN_COMMAND = re.compile(
    r"""(?:\$signature =|\$name =|Command\((?:name:)?|Signature\(|::command\()\s*["']([\w:-]+)"""
)
_NOX_SESSION = re.compile(r"@(?:nox\.)?session\b(.*?)\bdef (\w+)", re.DOTALL)


class Runner(NamedTuple):
    """With `is_exhaustive`, every task is written out in a file, so an undefined name is a mistake."""

    noun: str
    file_pattern: re.Pattern[str]
    parse: Callable[[str, str], Tasks]
    is_exhaustive: bool = False


def _parse_recipes(header_pattern: re.Pattern[str], text: str) -> Tasks:
    tasks: Tasks = {}
    names: list[str] = []
    for line in _COMMENT.sub("", text.replace("\r", "")).replace("\\\n", " ").split("\n"):
        if header := header_pattern.match(line):
            names, line = header[1].split(), line[header.end() :].partition("#")[0]
        elif line[:1].strip() and not line.startswith(("if", "else", "endif")):
            names = []
        for name in names:
            tasks[name] = tasks.get(name, "") + line + "\n"
    return tasks


def _format_bodies(*tables: dict[str, Any]) -> Tasks:
    return {name: str(body) for table in tables for name, body in table.items()}


def _parse_scripts(path: str, text: str) -> Tasks:
    manifest = load_manifest(path, text)
    return _format_bodies(get_table(manifest, "scripts"), get_table(manifest, "tasks"))


def _parse_taskfile(path: str, text: str) -> Tasks:
    tasks = get_table(load_manifest(path, text), "tasks")
    aliases = {str(alias): name for name in tasks for alias in get_list(tasks, name, "aliases")}
    return aliases | {name: repr(get_list(tasks, name, "cmds")[:20] or "") for name in tasks}


def _parse_mise(path: str, text: str) -> Tasks:
    if not path.endswith(".toml"):
        name = re.sub(r"(?:/_default)?(?:\.\w+)?$", "", path.rpartition("tasks/")[2]).replace("/", ":")
        return {name: text} | dict.fromkeys(re.findall(r"""MISE\]? alias=\[?["']([\w:-]+)""", text), name)
    manifest = load_manifest(path, text)
    tasks = manifest if "tasks" in path else get_table(manifest, "tasks")
    aliases = {
        alias: name
        for name in tasks
        for alias in re.findall(r"[\w:-]+", str(get_table(tasks, name).get("alias", "")))
    }
    return aliases | _format_bodies(tasks)


def _parse_cargo_targets(path: str, text: str) -> Tasks:
    if path.endswith(".rs"):
        return {path.removesuffix("/main.rs").removesuffix(".rs").rpartition("/")[2]: ""}
    manifest = load_manifest(path, text)
    targets = [target for kind in ("bin", "example", "bench", "test") for target in get_list(manifest, kind)]
    targets.append(get_table(manifest, "package"))
    return {
        str(target["name"]): str(target.get("path", ""))
        for target in map(get_table, targets)
        if "name" in target
    }


def _parse_cargo_features(path: str, text: str) -> Tasks:
    manifest = load_manifest(path, text)
    return dict.fromkeys((*get_table(manifest, "features"), *get_table(manifest, "dependencies")), "")


def _parse_extras(path: str, text: str) -> Tasks:
    manifest = load_manifest(path, text)
    tool = get_table(manifest, "tool")
    tasks = _format_bodies(
        get_table(manifest, "project", "optional-dependencies"),
        get_table(manifest, "dependency-groups"),
        get_table(tool, "poetry", "extras"),
        get_table(tool, "poetry", "group"),
    )
    return tasks | {name.replace("_", "-"): body for name, body in tasks.items()}


def _parse_mix(path: str, text: str) -> Tasks:
    if path.endswith(".exs"):
        return dict(re.findall(r'(?m)^\s*"?([\w.]+)"?: (\[.*)', text.partition("defp aliases")[2]))
    return {path.rpartition("mix/tasks/")[2].removesuffix(".ex").replace("/", "."): ""}


def _parse_tox(path: str, text: str) -> Tasks:
    if path.endswith(".toml"):
        manifest = load_manifest(path, text)
        return _format_bodies(get_table(manifest, "env"), get_table(manifest, "tool", "tox", "env"))
    sections = re.findall(r"(?ms)^\[testenv:([^\]]+)\](.*?)(?=^\[|\Z)", text)
    return {name: body for names, body in sections for name in re.findall(r"[\w.-]+", names)}


def _parse_nox(_path: str, text: str) -> Tasks:
    return {
        named[1] if (named := re.search(r"""\bname=["']([^"']+)""", options)) else function: ""
        for options, function in _NOX_SESSION.findall(text)
    }


def _parse_pyproject(path: str, text: str) -> Tasks:
    manifest = load_manifest(path, text)
    tool = get_table(manifest, "tool")
    environments = get_table(tool, "hatch", "envs")
    return _format_bodies(
        get_table(manifest, "project", "scripts"),
        *(get_table(tool, name, "scripts") for name in ("poetry", "pdm", "rye")),
        *(get_table(tool, name, "tasks") for name in ("poe", "taskipy", "pixi")),
        get_table(manifest, "tasks"),  # of pixi.toml
        *(get_table(environments, name, "scripts") for name in environments),
    )


def _compile_file_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/)(?:{pattern})$")


RUNNERS = frozendict(
    {
        "make": Runner(
            "target",
            _compile_file_pattern(r"(?:GNU)?[Mm]akefile(?:\.\w+)?|[^/]+\.(?:mk|make|mak)"),
            lambda _, text: _parse_recipes(_MAKE_RULE, text),
            is_exhaustive=True,
        ),
        "just": Runner(
            "recipe",
            _compile_file_pattern(r"\.?[Jj]ustfile|[^/]+\.just"),
            lambda _, text: _parse_recipes(_JUST_RECIPE, text),
            is_exhaustive=True,
        ),
        "package": Runner(
            "script", _compile_file_pattern(r"package\.json"), _parse_scripts, is_exhaustive=True
        ),
        "composer": Runner("script", _compile_file_pattern(r"composer\.json"), _parse_scripts),
        "deno": Runner("task", _compile_file_pattern(r"(?:deno|package)\.json"), _parse_scripts),
        "task": Runner(
            "task",
            _compile_file_pattern(r"[Tt]askfile[^/]*\.ya?ml|\.?task(?:file)?s/[^/]+\.ya?ml"),
            _parse_taskfile,
            is_exhaustive=True,
        ),
        "mise": Runner(
            "task",
            _compile_file_pattern(
                r"\.?mise(?:\.\w+|/config)?\.toml|tasks(?:/[^/]+)?\.toml|\.?mise[-/]tasks/.+|xtasks/.+"
            ),
            _parse_mise,
            is_exhaustive=True,
        ),
        "gradle": Runner(
            "task",
            _compile_file_pattern(r"[^/]+\.gradle(?:\.kts)?|(?:buildSrc|build-logic)/.+\.(?:kt|groovy|java)"),
            lambda _, text: {"".join(groups): "" for groups in _GRADLE_TASK.findall(_COMMENT.sub("", text))},
        ),
        "rake": Runner(
            "task",
            _compile_file_pattern(r"Rakefile|[^/]+\.rake"),
            lambda _, text: dict.fromkeys(_RAKE_TASK.findall(_COMMENT.sub("", text)), ""),
        ),
        "cargo": Runner(
            "alias",
            _compile_file_pattern(r"\.cargo/config\.toml"),
            lambda path, text: _format_bodies(get_table(load_manifest(path, text), "alias")),
        ),
        "cargo-target": Runner(
            "target",
            _compile_file_pattern(r"Cargo\.toml|(?:src/bin|examples|benches|tests)/[^/]+(?:/main)?\.rs"),
            _parse_cargo_targets,
        ),
        "tox": Runner("environment", _compile_file_pattern(r"tox\.(?:ini|toml)|pyproject\.toml"), _parse_tox),
        "nox": Runner("session", _compile_file_pattern(r"noxfile\.py"), _parse_nox),
        "pyproject": Runner("script", _compile_file_pattern(r"(?:pyproject|pixi)\.toml"), _parse_pyproject),
        "extra": Runner("extra or group", _compile_file_pattern(r"pyproject\.toml"), _parse_extras),
        "cargo-feature": Runner("feature", _compile_file_pattern(r"Cargo\.toml"), _parse_cargo_features),
        "cargo-make": Runner("task", _compile_file_pattern(r"Makefile\.toml"), _parse_scripts),
        "turbo": Runner("task", _compile_file_pattern(r"(?:package|turbo)\.json"), _parse_scripts),
        "compose": Runner(
            "service",
            _compile_file_pattern(r"(?:docker-)?compose[^/]*\.ya?ml"),
            lambda path, text: _format_bodies(get_table(load_manifest(path, text), "services")),
        ),
        "mix": Runner("task", _compile_file_pattern(r"mix\.exs|mix/tasks/.+\.ex"), _parse_mix),
        "django": Runner(
            "command",
            _compile_file_pattern(r"management/commands/\w+\.py"),
            lambda path, text: {path.rpartition("/")[2].removesuffix(".py"): text},
        ),
        "artisan": Runner(
            "command",
            _compile_file_pattern(r"(?:Console|Commands?)/.+\.php|routes/console\.php"),
            lambda _, text: dict.fromkeys(_ARTISAN_COMMAND.findall(text), ""),
        ),
    }
)


@lru_cache(maxsize=256)
def parse_tasks(runner: str, path: str, text: str) -> Tasks | None:
    """Return the tasks that the file `path` with content `text` defines, or None if it is malformed."""
    try:
        return RUNNERS[runner].parse(path, text) if text else {}
    except ManifestError:
        return None


def find_task(runner: str, tasks: Tasks, name: str) -> str | None:
    """Return the key in `tasks` that provides `name`, allowing for namespaces and pattern rules."""
    if name in tasks:
        return name
    if runner in ("rake", "task", "just", "pyproject", "mise"):
        parts = name.split(":")
        suffixes = (":".join(parts[index:]) for index in range(1, len(parts)))
        if key := next((suffix for suffix in suffixes if suffix in tasks), None):
            return key
    for key in tasks if runner in ("make", "task") else ():
        literals = re.split(r"%|\*|\$[({].*[)}]", key)
        if (
            len(literals) > 1
            and any(literals)
            and name.startswith(literals[0])
            and name.endswith(literals[-1])
        ):
            return key
    return None
