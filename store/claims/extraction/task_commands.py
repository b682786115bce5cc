"""Extract the task names from the command lines of task runners."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.claims.extraction.tokens import Token, has_file_extension

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_RUNNER_BY_PROGRAM = frozendict(
    dict.fromkeys(_PACKAGE_MANAGERS, "package")
    | {
        name: name
        for name in ("make", "just", "task", "mise", "rake", "cargo", "tox", "nox", "composer", "deno")
    }
    | {"gradle": "gradle", "gradlew": "gradle", "poe": "pyproject", "hatch": "pyproject", "rails": "rake"}
    | {"pixi": "pyproject", "turbo": "turbo", "mix": "mix"}
)
_DIRECTORY_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd")
_WORKSPACE_OPTIONS = ("--filter", "-F", "--workspace", "workspace")
_OPTIONS_WITH_VALUE = ("-f", "--file", "--justfile", "-t", "--taskfile", "--tests", "-x", "-p", "-W", "-I")
# For each runner, the options whose value is a list of names, and the runner that defines those names.
_NAME_OPTIONS = frozendict(
    tox={"-e": "tox"},
    nox=dict.fromkeys(("-s", "--session", "-e"), "nox"),
    cargo=dict.fromkeys(("--bin", "--example", "--bench", "--test"), "cargo-target")
    | dict.fromkeys(("--features", "-F"), "cargo-feature"),
)
# Commands that name one definition in a fixed position, by the runner that defines it.
_FIXED_COMMANDS = frozendict(
    {
        "django": re.compile(r"(?:python3? )?(?:\S*/)?manage\.py (\w+)"),
        "artisan": re.compile(r"(?:php |\S*sail )?artisan ([\w:-]+)"),
        "cargo-make": re.compile(r"cargo make (\w[\w-]*)"),
        "compose": re.compile(
            r"docker[ -]compose(?: (?:-f|-p|--profile) \S+)* (?:up|run|exec|logs|restart|stop|build)"
            r"(?: -[\w=-]+)* ([a-z][\w-]*)(?!\S)"
        ),
        "extra": re.compile(
            r"""(?:uv (?:sync|run)|poetry install)\b.*? --(?:extra|group|extras) (\w[\w-]*)"""
            r"""|(?:uv )?pip install (?:-e )?["']?\.\[(\w[\w-]*)"""
        ),
    }
)
_PACKAGE_OPTIONS = frozendict(cargo=("-p", "--package"), package=_WORKSPACE_OPTIONS, turbo=("--filter",))
_TASK_NAME = re.compile(r":?\w[\w:./-]*(?<![:.])")
_BUILTIN_SUBCOMMANDS = frozenset(
    re.findall(
        r"\w+",
        "install i ci add remove rm update up upgrade publish pack link unlink exec dlx x audit version init"
        " create list ls why outdated info view config store cache prune dedupe patch set workspaces global"
        " require deps",
    )
)


class Word(NamedTuple):
    text: str
    offset: int


def iter_tasks(words: list[Word], directory: str) -> Iterator[Token]:
    """Yield the tasks that the command `words` runs from `directory`.

    The syntax is "command" where the word can only be a task, and "text" where it may also be a built-in
    subcommand or an installed program.
    """
    program = posixpath.basename(words[0].text)
    runner = _RUNNER_BY_PROGRAM.get(program)
    yield from _iter_fixed_tasks(words, directory)
    if not runner:
        return
    names: list[Word] = []
    arguments = iter(words[1:])
    for word in arguments:
        if owner := _NAME_OPTIONS.get(runner, {}).get(word.text):
            value = next(arguments, word)
            for match in re.finditer(r"[^,\"' ]+", value.text):
                if _TASK_NAME.fullmatch(match[0]):
                    yield Token(
                        value.offset + match.start(), "task", match[0], match[0], owner, syntax="command"
                    )
        elif word.text in _PACKAGE_OPTIONS.get(runner, ()):
            value = next(arguments, word)
            if re.fullmatch(r"(?:@[\w-]+/)?\w[\w-]*", value.text):
                yield Token(value.offset, "tool", value.text, value.text.lower(), syntax="command")
        elif word.text in _DIRECTORY_OPTIONS:
            directory = posixpath.normpath(posixpath.join(directory, next(arguments, word).text))
        elif word.text in (*_WORKSPACE_OPTIONS, *_OPTIONS_WITH_VALUE) or (program, word.text) == (
            "npm",
            "-w",
        ):
            next(arguments, None)
        elif word.text in ("--", ">", ">>", "<") or word.text.startswith("2>"):
            break
        elif not word.text.startswith("-") and "=" not in word.text and not word.text.isdigit():
            names.append(word)
    names, is_explicit = _select_task_words(program, runner, names)
    for word in names:
        text = word.text.partition("[")[0]
        if (
            _TASK_NAME.fullmatch(text)
            and not has_file_extension(text)
            and (runner == "make" or "/" not in text)
        ):
            name = text.rpartition(":")[2] if runner == "gradle" else text
            offset = word.offset + len(text) - len(name)
            if runner == "gradle" and (project := re.match(r":([\w-]+):", text)):
                yield Token(word.offset + 1, "path", project[1], project[1], syntax="code")
            yield Token(
                offset, "task", name, name, runner, directory, syntax="command" if is_explicit else "text"
            )


def _iter_fixed_tasks(words: list[Word], directory: str) -> Iterator[Token]:
    text = " ".join(word.text for word in words)
    for runner, pattern in _FIXED_COMMANDS.items():
        if match := pattern.match(text):
            name, start = match[match.lastindex or 0], match.start(match.lastindex or 0)
            for word in words:  # convert the position in `text` to one in the source
                if 0 <= start < len(word.text):
                    yield Token(word.offset + start, "task", name, name, runner, directory, syntax="text")
                start -= len(word.text) + 1


def _select_task_words(program: str, runner: str, names: list[Word]) -> tuple[list[Word], bool]:
    first = names[0].text if names else ""
    if runner in ("tox", "nox"):
        return [], False
    if first in ("run", "run-script", "r") and (
        runner in ("package", "mise", "composer", "turbo") or program in ("hatch", "pixi")
    ):
        return names[1:2], program not in ("bun", "yarn", "hatch", "pixi")
    if runner in ("mix", "turbo") or program == "pixi":
        return names[:1] if program != "pixi" else [], False
    if runner == "deno":
        return names[1:2] if first == "task" else [], True
    if program == "npm":
        return names[:1] if first in ("test", "start") else [], first == "test"
    if runner in ("package", "composer", "mise", "cargo"):
        is_builtin = first in _BUILTIN_SUBCOMMANDS or (program == "bun" and first in ("test", "build"))
        return [] if is_builtin else names[:1], ":" in first
    return names if runner in ("make", "gradle", "rake") else names[:1], program != "hatch"
