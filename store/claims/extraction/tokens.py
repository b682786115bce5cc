"""Recognize paths, globs and identifiers by their form."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.claims.model import ClaimType

SCRIPT_EXTENSIONS = (
    ".py",
    ".sh",
    ".bash",
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".mts",
    ".rb",
    ".pl",
    ".ps1",
    ".php",
)
SOURCE_EXTENSIONS = (
    *SCRIPT_EXTENSIONS,
    *(".tsx", ".jsx", ".vue", ".svelte", ".astro", ".go", ".rs", ".java", ".kt", ".kts", ".scala", ".swift"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".m", ".cs", ".fs", ".dart", ".ex", ".exs", ".erl", ".hs", ".ml"),
    *(".lua", ".zig", ".clj", ".jl", ".r", ".nix", ".tf", ".proto", ".sql", ".css", ".scss", ".groovy"),
)
FILE_EXTENSIONS = (
    *SOURCE_EXTENSIONS,
    *(".md", ".mdx", ".mdc", ".rst", ".txt", ".json", ".jsonc", ".yaml", ".yml", ".toml", ".xml", ".ini"),
    *(
        ".cfg",
        ".conf",
        ".html",
        ".lock",
        ".gradle",
        ".properties",
        ".csproj",
        ".sln",
        ".mk",
        ".mod",
        ".ipynb",
    ),
    *(".prisma", ".graphql", ".erb", ".plist", ".xcodeproj", ".gemspec", ".rake", ".bats", ".cmake", ".bzl"),
)
_MAX_PATH_LENGTH = 300
_BASE_VARIABLE = re.compile(
    r"""(?:\$\{?(?:\w*SKILL\w*|\w*(?:PLUGIN|PROJECT|REPO)_(?:ROOT|DIR))\}?|\{baseDir\}"""
    r"""|<(?:(?:repo|project)[-_])?root>)["']?/|@(?=[.\w])|mdc:"""
)
_PATH = re.compile(r"/?[\w.@+\[(][\w.@+$\[\]()/\\-]*")
_LOCATION_SUFFIX = re.compile(r"(?::L?[\d:,-]+|::?[A-Za-z_][\w:.()]*|#.*)$")
_ELIDED_DIRECTORIES = re.compile(r"[\w/-]*(?:\.{3}|…)/(?=.*\.\w+$)")  # as in src/.../Cart.kt
_GLOB = re.compile(r"[\w.*{][\w.*?{},@/-]*")
_WELL_KNOWN_FILE = re.compile(r"[A-Z][a-z]+file|justfile")
_QUALIFIED_NAME = re.compile(
    r"(?:(?<![\w<{/.-])|(?<=\w<)|(?<=<)(?=[A-Z]\w+(?: \w+=| ?/>))|(?<=\.)(?<![^\s)]\.)(?=\w+\())"
    r"(?!(?<=\$)[a-z])[A-Za-z_]\w*(?:(?:::|\.|-)[A-Za-z_0-9]\w*)*(?![\w/])"
)
_REQUIREMENT_WITH_EXTRAS = re.compile(r"""["']?([a-z][\w-]+)\[([a-z][\w,-]+)\]["']?""")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]")
PLACEHOLDER = re.compile(
    r"path[/_]to|\[|(?:^|/)my[a-z]{3,}|(?:^|[/_.-])(?:(?i:your|my|some|foo|bar|baz|x{1,3}|n{3,}|yyyy\w*|example|sample|name|new|acme|specific|case)"
    r"(?:$|[/_.-])|(?:[Yy]our|[Mm]y|[Ff]oo|Xxx)[A-Z])|(?:^|/)(?:(?:test_)?file(?:name)?|test_module|script|feature|module|useThing|[A-Za-z]+Case)\d?\.|[a-z](?:Name|Foo)\b"
)


class Token(NamedTuple):
    """A claim without its document position. `offset` is relative to the parsed text."""

    offset: int
    type: ClaimType
    text: str
    name: str = ""
    owner: str = ""
    directory: str = ""
    command: str = ""
    syntax: str = "span"
    is_output: bool = False
    is_example: bool = False


def parse_path(word: str, offset: int, *, allows_bare_name: bool = False) -> Token | None:
    """Return the path or glob in `word`, without quotes, a base variable or a location suffix."""
    word = word.removesuffix("/...") if word.startswith("./") else word  # a Go package pattern
    if elision := _ELIDED_DIRECTORIES.match(word):
        word, offset = word[elision.end() :], offset + elision.end()
    if len(word) > _MAX_PATH_LENGTH or "..." in word or "//" in word:
        return None
    start = len(word) - len(word.lstrip("\"'"))
    prefix = _BASE_VARIABLE.match(word, start)
    start = prefix.end() if prefix else start
    text = _LOCATION_SUFFIX.sub("", word[start:].rstrip("\"'"))
    name = text.replace("\\", "/")
    is_namespace = "\\" in text and text[0].isupper() and not has_file_extension(name)  # in PHP
    if not name.strip("./*") or is_namespace:
        return None
    if "*" in text or ("{" in text and "," in text):
        is_glob = "/" in text and _GLOB.fullmatch(text)
        return Token(offset + start, "glob", text, name) if is_glob else None
    is_path = "/" in name or "." in name or allows_bare_name or _WELL_KNOWN_FILE.fullmatch(name)
    if not is_path or not _PATH.fullmatch(text) or text.endswith(")") or text.count("(") != text.count(")"):
        return None
    return Token(offset + start, "path", text, name)


def iter_extras(word: str, offset: int) -> Iterator[Token]:
    """Yield the extras of a requirement such as shop[redis,s3], with the package as their `command`."""
    if requirement := _REQUIREMENT_WITH_EXTRAS.fullmatch(word):
        package = requirement[1].replace("_", "-")
        for extra in re.finditer(r"[^,]+", requirement[2]):
            start = offset + requirement.start(2) + extra.start()
            yield Token(start, "task", extra[0], extra[0], "package extra", command=package, syntax="command")


def has_file_extension(name: str) -> bool:
    return name.lower().endswith(FILE_EXTENSIONS)


def is_compound(identifier: str) -> bool:
    """Return whether `identifier` is in camel case or snake case, and so is not an ordinary word."""
    return bool(_COMPOUND.search(identifier))


def split_words(identifier: str) -> list[str]:
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", identifier)


def iter_symbols(code: str, offset: int, syntax: str) -> Iterator[Token]:
    """Yield the identifiers in `code` that are specific enough to search for."""
    for match in _QUALIFIED_NAME.finditer(code):
        text, start = match[0], offset + match.start()
        if has_file_extension(text) or code[match.end() : match.end() + 1] in ("*", "{"):
            continue
        if text.endswith("_") or code[max(match.start() - 1, 0) : match.start()] == "*":
            continue
        parts = [
            part
            for part in re.finditer(r"[\w-]+(?:\.\d[\w-]*)*", text)
            if is_compound(part[0]) or "-" in part[0]
        ]
        for part in parts:
            yield Token(start + part.start(), "symbol", part[0], part[0], text[: part.start()], syntax=syntax)
        is_whole_span = syntax == "span" and match.start() == 0 and code[match.end() :][:1] in "(.!<"
        if not parts and is_whole_span and len(text) > 3:
            yield Token(start, "symbol", text, text, syntax=syntax)
