"""Match the shell commands of a session with those that the instructions give."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from docurator.store.claims.documents import list_instruction_scopes
from docurator.store.claims.extraction import extract_claims
from docurator.store.claims.model import Claim
from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.sessions.model import SessionEvent

_MAX_COMMAND_LENGTH, _OUTPUT_EDGE_LENGTH = 4000, 4000
_UNKNOWN_NAME_ERROR = re.compile(
    r"(?i)no rule to make target|don't know how to build task|missing script|does not contain recipe"
    r"|(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such) (?:sub)?"
    r"(?:option|flag|argument|command|task|script|target|choice|recipe)|flag provided but not defined"
    r"|\b(?:command|script|task|target)\b.{0,80}\b(?:not found|does not exist|is not defined)"
    r"|couldn't find a script|can't open file|cannot find module|(?:sh|Error): .*No such file or directory"
    r"|option does not exist|has a \S+ script"
)


class InstructionCommand(NamedTuple):
    """`key` is the program, its leading arguments and the claimed token, such as "npm run build"."""

    key: str
    claim: Claim


def _split_command(command: str) -> list[list[str]]:
    """Return the words of each simple command, without option values after `=` and a leading `./`."""
    simple_commands: list[list[str]] = []
    for line in command[:_MAX_COMMAND_LENGTH].replace("\\\n", " ").split("\n"):
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        simple_commands.append([])
        with suppress(ValueError):  # an unclosed quote
            for word in lexer:
                if word.strip("&|;()"):
                    simple_commands[-1].append(word.partition("=")[0].removeprefix("./"))
                else:
                    simple_commands.append([])
    return [words for words in simple_commands if words]


def list_instruction_commands(project: Project) -> list[InstructionCommand]:
    """Return each target, script, subcommand and flag of a command in the project's instructions."""
    commands = []
    for path in list_instruction_scopes(project):
        with suppress(DocuratorError):  # The panes report unreadable files.
            for claim in extract_claims(project.load_document(path), is_decision=False):
                words = next(iter(_split_command(claim.command)), [])
                token = claim.token.partition("=")[0].removeprefix("./")
                # A missing program says something about the machine, not about the instruction.
                is_program = words[:1] == [token] and claim.type != "path"
                if token in words and not claim.is_example and not is_program:
                    leading_words = [word for word in words[: words.index(token)] if word[:1] != "-"]
                    commands.append(InstructionCommand(" ".join([*leading_words[:3], token]), claim))
    return commands


class CommandMatcher:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys_by_token: dict[str, list[list[str]]] = {}
        for key in set(keys):
            self._keys_by_token.setdefault(key.rpartition(" ")[2], []).append(key.split(" "))

    def iter_outcomes(self, event: SessionEvent, directory: str) -> Iterator[tuple[str, str, bool]]:
        """Yield `(key, working directory, has succeeded)` for each key that succeeded or was unknown.

        The output decides what is unknown, because a pipe hides the exit code. `directory` is relative.
        """
        output = f"{event.output[:_OUTPUT_EDGE_LENGTH]}\n{event.output[-_OUTPUT_EDGE_LENGTH:]}"
        for words in _split_command(event.command):
            if words[0] == "cd" and words[1:] != [event.directory]:
                directory = posixpath.normpath(posixpath.join(directory, *words[1:2])).removeprefix(".")
            for token in self._keys_by_token.keys() & words:
                pattern = rf"(?<![\w:.-]){re.escape(token)}(?![\w-]|[:.]\w)"
                is_unknown = any(
                    (error := _UNKNOWN_NAME_ERROR.search(line))
                    and re.search(pattern, line)
                    and (token[0] == "-" or not re.search("(?i)option|flag", error[0]))
                    for line in output.split("\n")
                    if token in line
                )
                for key_words in self._keys_by_token[token]:
                    if set(key_words) <= set(words) and (is_unknown or event.has_succeeded):
                        yield " ".join(key_words), directory, not is_unknown
