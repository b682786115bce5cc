"""Decide which files are code, and remove their comments. Prose and comments do not keep a name alive."""

import posixpath
import re
from functools import lru_cache

from docurator.store.claims.extraction.tokens import SCRIPT_EXTENSIONS

# Each pattern starts with a literal, which is searched much faster than an alternation.
_NOT_CODE_EXTENSION = re.compile(
    r"(?i)\.(?:md|mdx|mdc|markdown|rst|adoc|lock|lockb|sum|map|min\.js|svg|png|jpe?g|gif|webp|ico|pdf|zip|gz|jar"
    r"|woff2?|ttf|otf|mp[34]|wasm|bin|so|dll|exe|bak|backup|orig|csv|tsv|jsonl|log|patch|diff|po|cast|snap|golden)$"
)
_NOT_CODE_NAME = re.compile(
    r"(?i)/(?:(?:(?:change(?:log|s)|history|news|llms[\w-]*|license)(?:\.\w*(?<=txt))?|"
    r"[\w.-]+[-.]lock\.(?:json|ya?ml)"
    r"|\.(?:git|docker|prettier|npm|eslint)ignore|coverage[\w-]*\.json|[._]?(?:typos|cspell)\.\w+|\.\w+rules|docurator\.toml|\.docurator-baseline\.json)$"
    r"|(?:cassettes?|__snapshots__|snapshots|testdata|fixtures)/.*\.(?:json|ya?ml|txt|xml|html)$"
    r"|(?:node_modules|coverage|vendor|third_party|\.yarn|\.intent|\.docurator|\.changeset|ISSUE_TEMPLATE"
    r"|dist|storybook-static|_site|\.next)/"
    r"|\.\w+/(?:agents|commands|rules)/[^./]+$"
    r"|(?:settings\.local\.json|\.?renovate(?:rc)?\.json5?|dependabot\.ya?ml|labeler\.ya?ml|CODEOWNERS)$|\.idea/)"
)
TEST_PATH = re.compile(
    r"(?i)(?<![a-z])(?:tests?|testdata|specs?|fixtures?|examples?|samples?|templates?|vendor|e2e|mocks?)(?![a-z])"
)
_DOCUMENTATION_PATH = re.compile(r"(?:^|/)(?:docs?|documentation|website|www)/")
TEST_FILE = re.compile(r"(?:^|/)test_[^/]+$|[._-](?:test|spec|stories)\.\w+$|Tests?\.\w+$")
_SCRIPT_DIRECTORIES = ("scripts", "script", "bin", "tools")
_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_HASH_COMMENT = r"(?<!\S)#(?!!).*"
_DOCSTRING = r'''^[ \t]*r?(?:"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\')'''
# Extensions, a comment, a string, and the characters at which either can start.
_SYNTAXES = (
    (".py .pyi", f"{_DOCSTRING}|{_HASH_COMMENT}", rf'''"""[\s\S]*?"""|{_STRING}''', "\"'#\n"),
    (".sh .bash .zsh .rb .rake .pl .ps1 .ex .exs .r .nix .tf .mk", _HASH_COMMENT, _STRING, "\"'#"),
    (
        ".js .mjs .cjs .jsx .ts .mts .tsx .vue .svelte .go .rs .java .kt .kts .scala .swift .c .h .cc .cpp"
        " .hpp .m .cs .dart .php .zig .proto .gradle .groovy .jsonc .scss .css",
        r"(?<![^\s;,{(])(?://.*|/\*[\s\S]*?\*/)",
        _STRING,
        "\"'/",
    ),
    (".yml .yaml .toml", r"^[ \t]*#.*", "\n", "\n"),
    (".sql .lua .hs", r"(?<!\S)--\s.*", _STRING, "\"'-"),
)
# One match captures all the code up to the next comment, which is several times faster than one per string.
_PATTERN_BY_EXTENSION = frozendict(
    {
        extension: rf"((?:(?!{comment})(?:[^{delimiters}]++\n?|{string}|[\s\S]))*+)(?:{comment})?"
        for extensions, comment, string, delimiters in _SYNTAXES
        for extension in extensions.split()
    }
)


@lru_cache(maxsize=2**17)
def is_code_file(path: str) -> bool:
    return not (_NOT_CODE_EXTENSION.search(path) or _NOT_CODE_NAME.search(f"/{path}"))


def is_peripheral(path: str) -> bool:
    """Return whether `path` is a test, an example or a documentation site, which may quote former names."""
    return bool(TEST_PATH.search(path) or _DOCUMENTATION_PATH.search(path))


def is_script(path: str) -> bool:
    """Return whether `path` is a program in a script directory, or a shell or Python file at the root."""
    directory, name = posixpath.split(path)
    if not directory:
        return name.endswith((".sh", ".py"))
    is_program = name.endswith(SCRIPT_EXTENSIONS) or "." not in name
    return is_program and posixpath.basename(directory) in _SCRIPT_DIRECTORIES


@lru_cache(maxsize=64)
def strip_comments(path: str, text: str) -> str:
    """Return `text` without comments and docstrings. A file in an unknown language is unchanged."""
    name = posixpath.basename(path)
    is_shell_script = text.startswith("#!") and "." not in name
    extension = (
        ".sh" if is_shell_script or name.startswith(("Makefile", "Dockerfile")) or name == "justfile" else ""
    )
    extension = ".jsonc" if name.startswith("tsconfig") else extension
    pattern = _PATTERN_BY_EXTENSION.get(extension or posixpath.splitext(path)[1].lower())
    return "".join(re.findall(pattern, text, re.MULTILINE)) if pattern else text
