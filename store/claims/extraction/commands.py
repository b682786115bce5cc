"""Extract the scripts, paths, tasks, subcommands, flags and tools of a shell command without running it."""

import posixpath
import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from docurator.store.claims.extraction.task_commands import Word, iter_tasks
from docurator.store.claims.extraction.tokens import (
    SCRIPT_EXTENSIONS,
    Token,
    has_file_extension,
    is_compound,
    iter_extras,
    parse_path,
    split_words,
)
from docurator.store.claims.model import OWN_PROGRAM

_WORD = re.compile(
    r"""(?:[\w-]+=(?!"\$\())?(?:"[^"]*"|'[^']*')(?![^\s;|)])|&&|\|\||[|;\n]|\\\n|>>?|[^\s|;]+"""
)
_SUBSHELL_START = re.compile(r"""(?:\w+=)?"?\$\(|\(""")
_FLAG = re.compile(r"\[?(--[A-Za-z][\w-]+|-[A-Za-z])(?:[=\],.]|$)")
_INTERPRETER = re.compile(
    r"(?:.*/)?(?:python[\d.]*|node|bash|sh|zsh|ruby|perl|php|pwsh|tsx|ts-node|bun|deno|source)"
)
_PREFIXES = frozenset(("$", "sudo", "time", "exec", "env", "export", "nohup", "then", "do", "if", "!"))
_LAUNCHERS = frozenset(
    (
        *("npx", "bunx", "uvx", "uv run", "poetry run", "pipenv run", "pdm run", "bundle exec"),
        *("pnpm exec", "pnpm dlx", "npm exec", "yarn exec", "mise exec"),
    )
)
# Their arguments are text, revisions, or paths on another machine.
_NON_LOCAL_PROGRAMS = frozenset(("ssh", "scp", "kubectl", "adb", "echo", "printf", "curl", "wget", "gh"))
_WRITING_PROGRAMS = frozenset(("touch", "mkdir", "tee", "rm", "rmdir", "mv"))
_MODULE_PROGRAMS = frozenset(("uvicorn", "gunicorn", "hypercorn", "celery", "unittest"))  # take a dotted name
_OWN_PROGRAM_LAUNCH = re.compile(r"cargo run\b[^|;]*? --(?= )|go run \.(?:/[\w./-]*)?(?= )")
_OUTPUT_OPTION = re.compile(r">>?|-o|--?(?:out|dest|target|save|write|report|log)[\w-]*|--to")
_PROGRAM = re.compile(r"[A-Za-z][\w-]*")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9]*(?:[-:_][a-z0-9]+)*")


class _Command(NamedTuple):
    words: list[Word]
    text: str
    directory: str


class ShellParser:
    """Parses commands in order and follows `cd`. Commands in an unknown directory have no tokens."""

    def __init__(self) -> None:
        self._directory: str | None = ""

    def reset_directory(self) -> None:
        self._directory = ""

    def parse(self, text: str, offset: int) -> list[Token]:
        """Return the tokens of the commands in `text`, which starts at `offset`."""
        tokens: list[Token] = []
        words: list[Word] = []
        for match in _WORD.finditer(text + "\n"):
            word = match[0]
            if word in ("&&", "||", "|", ";", "\n") or word.startswith("#"):
                command_text = text[words[0].offset - offset : match.start()] if words else ""
                tokens += self._parse_command(words, command_text)
                words = []
                if word.startswith("#"):
                    break
            elif word != "\\\n":
                subshell = _SUBSHELL_START.match(word)
                start = subshell.end() if subshell else 0
                word = word[start:]
                word = word[:-1] if word.endswith(")") and "(" not in word else word
                words.append(Word(word, offset + match.start() + start))
        return tokens

    def _parse_command(self, words: list[Word], text: str) -> Iterator[Token]:
        text_offset = words[0].offset if words else 0
        while words and (words[0].text in _PREFIXES or "=" in words[0].text):
            variable = words[0].text.partition("=")[0]
            if variable.isupper() and variable.isidentifier() and is_compound(variable):
                yield Token(words[0].offset, "symbol", variable, variable, syntax="command")
            words = words[1:]
        if words and words[0].text in ("cd", "pushd"):
            yield from self._change_directory(words[1] if words[1:] else Word("~", 0))
        elif words and self._directory is not None:
            command = _Command(words, text[words[0].offset - text_offset :].strip(), self._directory)
            for token in _iter_command_tokens(command):
                yield token._replace(directory=token.directory or command.directory, command=command.text)
            for word in words[1:]:
                yield from iter_extras(word.text, word.offset)

    def _change_directory(self, word: Word) -> Iterator[Token]:
        path = parse_path(word.text, word.offset, allows_bare_name=True)
        name = path.name if path else word.text if word.text.startswith("..") else "/"
        if self._directory is None or name.startswith("/"):
            self._directory = None
            return
        if path:
            yield path._replace(directory=self._directory, syntax="command")
        self._directory = posixpath.normpath(posixpath.join(self._directory, name)).removesuffix(".")


def _iter_command_tokens(command: _Command) -> Iterator[Token]:
    words = command.words
    if words[2:] and words[1].text == "-m" and _INTERPRETER.fullmatch(words[0].text):
        yield from _iter_command_tokens(command._replace(words=words[2:]))
        return
    program = words[0]
    if _PROGRAM.fullmatch(program.text):
        yield Token(program.offset, "tool", program.text, program.text.lower(), syntax="command")
    for length in (1, 2):
        if " ".join(word.text for word in words[:length]) in _LAUNCHERS:
            rest = words[length:]
            while rest and rest[0].text.startswith("-"):
                rest = rest[1 if rest[0].text not in ("--with", "--extra", "--group", "-p") else 2 :]
            if rest:
                yield from (task for task in iter_tasks(words, command.directory) if task.owner == "extra")
                yield from _iter_command_tokens(command._replace(words=rest))
                if program.text in ("uv", "poetry", "pdm") and _SUBCOMMAND.fullmatch(rest[0].text):
                    yield Token(
                        rest[0].offset, "task", rest[0].text, rest[0].text, "pyproject", syntax="text"
                    )
            return
    tasks = list(iter_tasks(words, command.directory))
    yield from tasks
    for task in tasks:
        if task.owner == "gradle" and is_compound(task.name):  # a plugin's tasks start with its name
            yield task._replace(type="tool", name=split_words(task.name)[0], owner="")
    if program.text in _NON_LOCAL_PROGRAMS or (
        program.text in ("docker", "podman") and "exec" in command.text
    ):
        return
    script_index = _find_script_index(words)
    task_offsets = {task.offset for task in tasks}
    yield from (path for path in _iter_paths(words, script_index) if path.offset not in task_offsets)
    if launch := _OWN_PROGRAM_LAUNCH.match(" ".join(word.text for word in words)):
        arguments = words[len(launch[0].split()) :]
        yield from _iter_interface_tokens([Word(OWN_PROGRAM, program.offset), *arguments], -1)
    elif not tasks:
        yield from _iter_interface_tokens(words, script_index)
    elif arguments := list(dropwhile(lambda word: word.text != "--", words)):  # passed on to the task
        tokens = _iter_interface_tokens([Word("", program.offset), *arguments], -1)
        yield from (token for token in tokens if token.name.startswith("--"))


def _iter_paths(words: list[Word], script_index: int) -> Iterator[Token]:
    texts = [word.text for word in words]
    for index, word in enumerate(words):
        option, separator, value = word.text.rpartition("=")
        path = parse_path(value, word.offset + len(option + separator))
        is_module = not index or texts[0] in _MODULE_PROGRAMS
        if not path or not ("/" in path.name or has_file_extension(path.name) or is_module):
            continue
        if texts[0] == "git" and not has_file_extension(path.name) and not path.name.endswith("/"):
            continue  # a revision such as origin/main
        if texts[0] in ("npm", "pnpm", "yarn", "bun") and texts[1] in ("i", "install", "add"):
            continue  # a package name
        is_output = (
            texts[0] in ("test", "[", "[[")  # the command allows for the file's absence
            or "2>/dev/null" in texts
            or texts[0] in _WRITING_PROGRAMS
            or texts[:2] in (["git", "rm"], ["git", "mv"])
            or (texts[0] in ("cp", "ln") and index == len(words) - 1)
            or bool(index and _OUTPUT_OPTION.fullmatch(option or texts[index - 1]))
        )
        yield path._replace(syntax="script" if index == script_index else "command", is_output=is_output)


def _iter_interface_tokens(words: list[Word], script_index: int) -> Iterator[Token]:
    """Yield the subcommands and flags. Their `owner` is the program's name, or "./" and the script's path."""
    program = words[max(script_index, 0)]
    script = parse_path(program.text, 0) if script_index >= 0 else None
    owner = "./" + script.name if script else re.sub(r"(?<=\w)@[\w.]+$", "", program.text)
    arguments = words[max(script_index, 0) + 1 :]
    for word in arguments[:3]:
        if not _SUBCOMMAND.fullmatch(word.text):
            break
        yield Token(word.offset, "subcommand", word.text, word.text, owner, syntax="command")
    for word in arguments:
        if flag := _FLAG.match(word.text):
            yield Token(word.offset + flag.start(1), "flag", flag[1], flag[1], owner, syntax="command")


def _find_script_index(words: list[Word]) -> int:
    """Return the index of the word that is executed as a script, or -1."""
    follows_interpreter = True
    for index, word in enumerate(words):
        path = parse_path(word.text, 0)
        if path and follows_interpreter and not _INTERPRETER.fullmatch(word.text):
            is_program = not index and path.name.startswith(("./", "bin/", "scripts/", "script/"))
            has_extension = "." in posixpath.basename(path.name)
            if path.name.endswith(SCRIPT_EXTENSIONS) or (is_program and not has_extension):
                return -1 if path.name.endswith("/") else index
        is_option = word.text == "run" or (word.text.startswith("-") and word.text not in ("-m", "-c", "-e"))
        follows_interpreter = bool(_INTERPRETER.fullmatch(word.text)) or (
            follows_interpreter and is_option and index > 0
        )
    return -1
