"""Extract tokens from fenced and indented code: shell commands, tree diagrams and source examples."""

import re
from collections.abc import Iterator

from docurator.store.claims.extraction.commands import ShellParser
from docurator.store.claims.extraction.cues import HEDGE
from docurator.store.claims.extraction.products import iter_product_tokens
from docurator.store.claims.extraction.prose import iter_prose_tokens
from docurator.store.claims.extraction.tokens import (
    Token,
    has_file_extension,
    is_compound,
    iter_symbols,
    parse_path,
)
from docurator.store.claims.extraction.trees import is_tree_diagram, iter_label_tokens, iter_tree_tokens

_SHELL_LANGUAGES = ("sh", "bash", "shell", "zsh", "fish", "console", "powershell", "pwsh", "shell-session")
_PLAIN_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "tree")
_PROSE_LANGUAGES = ("md", "markdown", "diff", "gitignore")
_DATA_LANGUAGES = ("env", "dotenv", "ini", "properties", "toml", "yaml", "yml", "json", "jsonc", "json5")
_DIAGRAM_LINE = re.compile(r"[│┃→←↓▶►]|\s(?:-+|=)>\s")
_KEY = re.compile(r"""\s*(?:[-{] ?|export )?["']?([A-Za-z][\w-]+)["']?\s*[:=]""")
_PATH_VALUE = re.compile(r"""(?:["']|: )(\w[\w.-]*/[\w./-]+)(?=["']|\s*$)""")
_IMPORTED_MODULE = re.compile(
    r"""\bfrom ["']((?:[@~]/|src/)[\w./-]+)["']"""
    r"|^\s*(?:from|import) ([a-z_]\w*(?:\.[a-z_]\w*)+)(?: import |$)"
)
_LINE = re.compile(r"(?:.*\\\n)*.*\n?")
_PROSE_LINE = re.compile(r"[A-Z][a-z]+ .*`.+`")  # after a nested fence that closed its block too early
_HEREDOC = re.compile(r"""<<-?\s*["']?([A-Za-z_]+)""")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s(.*)")
_DECLARATION = re.compile(
    r"\b(?:def|fn|func|function|class|const|let|var|val|fun|type|struct|interface|enum|as"
    r"|for)\s+(?:mut )?(\w+)"
    r"|\b(\w+)\s*:=|^\s*(\w+)\s*=[^=]",
    re.MULTILINE,
)
_COUNTEREXAMPLE = re.compile(r"(?im)❌|✗|(?:#|//)\s*(?:bad|wrong|don't|avoid|before|old|incorrect|never)\b")


def iter_code_tokens(text: str, language: str) -> Iterator[Token]:
    """Yield the tokens of a code block whose content is `text`."""
    if language in (*_PLAIN_LANGUAGES, *_SHELL_LANGUAGES) and is_tree_diagram(
        text, is_plain_text=language in _PLAIN_LANGUAGES
    ):
        yield from iter_tree_tokens(text)
    elif language == "mermaid":
        for line in re.finditer(r".+", text):
            yield from iter_label_tokens(line[0], line.start())
    elif language in (*_PLAIN_LANGUAGES, *_SHELL_LANGUAGES):
        yield from _iter_shell_tokens(text, is_shell=language in _SHELL_LANGUAGES)
    elif language not in _PROSE_LANGUAGES and not _COUNTEREXAMPLE.search(text):
        yield from _iter_source_tokens(text, is_data=language in _DATA_LANGUAGES)


def _iter_shell_tokens(text: str, *, is_shell: bool) -> Iterator[Token]:
    """In a block with no language, which may be output, only programs, scripts and tasks count."""
    has_prompts = bool(re.search(r"(?m)^\s*\$ ", text))
    parser, heredoc_end, is_counterexample = ShellParser(), "", False
    for match in _LINE.finditer(text):
        line = match[0].strip()
        if heredoc_end or (has_prompts and not line.startswith("$ ")):
            heredoc_end = "" if line == heredoc_end else heredoc_end
            continue
        if not line or line.startswith("#"):
            is_counterexample = bool(_COUNTEREXAMPLE.search(line))
            yield from () if is_counterexample else iter_label_tokens(match[0], match.start())
            continue
        heredoc_end = heredoc[1] if (heredoc := _HEREDOC.search(line)) else ""
        if is_counterexample or _COUNTEREXAMPLE.search(line):
            continue
        if not is_shell and _PROSE_LINE.match(line):
            tokens = iter_prose_tokens(match[0]) if not HEDGE.search(line.lower()) else ()
            yield from (token._replace(offset=match.start() + token.offset) for token, _, _ in tokens)
            continue
        if not is_shell and _DIAGRAM_LINE.search(line):
            yield from iter_label_tokens(match[0], match.start())
        for token in parser.parse(match[0], match.start()):
            if is_shell or token.type != "path" or token.syntax == "script":
                yield token
            elif line.startswith(token.text):
                yield token._replace(syntax="code")
            elif "/" in token.name and has_file_extension(token.name):
                yield token._replace(syntax="code", is_example=True)
        if line.startswith(("cd ", "(cd ")) and "&&" in line:
            parser.reset_directory()  # a list of alternatives, each run from the same directory
        if (comment := _COMMENT.search(match[0])) and not HEDGE.search(comment[1].lower()):
            yield from iter_product_tokens(comment[1], match.start() + comment.start(1))
            labels = iter_label_tokens(comment[1], match.start() + comment.start(1))
            yield from (token for token in labels if token.type == "path")


def _iter_source_tokens(text: str, *, is_data: bool) -> Iterator[Token]:
    declared_names = {name for groups in _DECLARATION.findall(text) for name in groups}
    for line in re.finditer(r".+", text):
        comment = _COMMENT.search(line[0])
        code = line[0][: comment.start()] if comment else line[0]
        key = _KEY.match(code) if is_data else None
        if key and (is_compound(key[1]) or "-" in key[1]):
            yield Token(line.start() + key.start(1), "symbol", key[1], key[1], syntax="key")
        for token in iter_symbols(code, line.start(), "code"):
            if not (token.name in declared_names or "-" in token.name or (key and token.name == key[1])):
                yield token
        if module := _IMPORTED_MODULE.search(code):
            name = module[1] or module[2]
            yield Token(line.start() + code.index(name), "path", name, name, syntax="code")
        elif (value := _PATH_VALUE.search(code)) and has_file_extension(value[1]):
            start = line.start() + value.start(1)
            yield Token(start, "path", value[1], value[1], syntax="code", is_example=True)
        words = comment[1].split() if comment and "/" in comment[1] else []
        for word in filter(has_file_extension, dict.fromkeys(words[:1] + words[-1:])):
            path = parse_path(word, line.start() + line[0].rindex(word))
            yield from [path._replace(syntax="code")] if path else []
