"""Read the diff that removed a name: was the name defined there, and what took its place?"""

import re
from collections import Counter
from functools import partial
from typing import NamedTuple

from docurator.store.claims.code_search import Removal
from docurator.store.claims.extraction.tokens import SOURCE_EXTENSIONS, is_compound
from docurator.store.claims.model import Claim
from docurator.store.claims.repository import Repository
from docurator.store.claims.source_code import TEST_PATH, is_code_file, strip_comments

_GENERATED_EXTENSIONS = (".json", ".html", ".xml", ".txt", ".css")
_DATA_FILE = re.compile(r"(?<!CMakeLists)\.txt$|\.xsd$|(?:test|bench|locale|i18n).*\.json$")
_MAX_FILES = 150
_MAX_LINES = 60  # with the name, per file
_MAX_LINE_LENGTH = 400
KEYWORDS = (
    r"def|fn|func(?: \([^)]*\))?|function\*?|fun|class|module|struct|enum|trait|interface|type"
    r"|typealias|object"
    r"|record|protocol|(?<!as )const|let(?: mut)?|var|val|static|macro_rules!|defp|defmodule|#define|mod"
    r"|message|service|actor|union|namespace|defmacro"
    r"|(?i:table(?: if not exists)?)"
)
_TYPE_KEYWORDS = r"class|struct|enum|trait|interface|protocol|actor|^type"
_FUNCTION_KEYWORDS = r"def|fn|func|fun|function|export const"
_QUALIFIER = r"(?:<[^>\n]+> )?(?:self\.|(?:[A-Z][\w<>?]*(?:\.|::))+)?"  # as in `fun <T> List<T>.name`
_ENUM_BODY = re.compile(r"(?ms)^([ \t]*)(?:\S+ ){0,2}enum [^\n]*\{$(.{0,20000}?)^\1\}")
_RETURN_TYPE_FIRST_EXTENSIONS = (".c", ".h", ".cc", ".cpp", ".hpp", ".java", ".cs", ".dart")
_ROUTE_CALL = r"(?i:get|post|put|patch|delete|route|path|handle\w*|mapping)[( ]\s*"
_LOCAL_VARIABLE = re.compile(r"\s+let (?:mut )?[a-z]\w* =[^\"']*$")
_MODIFIERS = r"(?:public|private|protected|internal|static|async|void)"


class SourceChange(NamedTuple):
    """One file before and after a commit, without comments."""

    path: str
    old_code: str
    new_code: str


def list_removed_sources(repository: Repository, name: str, removal: Removal) -> list[SourceChange]:
    """Return the files from which `removal` took `name`, production code first."""
    key = ("removed sources", name, removal.commit, *removal.paths)
    return repository.memoize(key, lambda: _read_removed_sources(repository, name, removal))


def _read_removed_sources(repository: Repository, name: str, removal: Removal) -> list[SourceChange]:
    history, commit = repository.history, removal.commit
    changed_paths = repository.list_uncommitted_paths() if commit is None else history.paths_by_commit[commit]
    paths = dict.fromkeys([*removal.paths, *filter(is_code_file, changed_paths)][:_MAX_FILES])
    changes = []
    for path in sorted(
        paths, key=lambda path: (bool(TEST_PATH.search(path)), not path.endswith(SOURCE_EXTENSIONS))
    ):
        old_text = repository.read_at_commit(
            history.head if commit is None else history.get_parent(commit), path
        )
        if old_text and (name in old_text or path in removal.paths):
            if commit is None:
                new_text = repository.read_text(repository.staged_renames.get(path, path))
            else:
                new_text = repository.read_at_commit(commit, history.get_rename(path, commit) or path)
            strip_change = partial(_strip_change, path, old_text, new_text or "")
            changes.append(repository.memoize(("source change", path, commit), strip_change))
    return changes


def _strip_change(path: str, old_text: str, new_text: str) -> SourceChange:
    return SourceChange(path, strip_comments(path, old_text), strip_comments(path, new_text))


def is_defined(
    claim: Claim, source: SourceChange, *, needs_keyword: bool = False, accepts_strings: bool = True
) -> bool:
    """Return whether the old code declares the name of `claim`, as opposed to using a library's name."""
    bare_name = claim.name.rpartition("::")[2].lstrip("-")
    is_derivable = claim.syntax == "key" or (claim.type != "symbol" and claim.owner and "-" in bare_name)
    if is_derivable and bare_name not in source.old_code:
        bare_name = next((name for name in list_spellings(bare_name) if name in source.old_code), bare_name)
    name, is_test = re.escape(bare_name), TEST_PATH.search(source.path)
    code = "\n".join(
        line
        for line in source.old_code.split("\n")
        if bare_name in line and len(line) < _MAX_LINE_LENGTH and not _LOCAL_VARIABLE.match(line)
    )
    if not code or _DATA_FILE.search(source.path):
        return False
    if claim.type == "subcommand" or (claim.type == "flag" and claim.owner):
        return not is_test and bool(code) and not source.path.endswith(_GENERATED_EXTENSIONS)
    if claim.owner == "route":
        routes = re.findall(rf"""{_ROUTE_CALL}["'`](?:[A-Z]+ )?([\w/:{{}}<>-]*{name})["'`/]""", code)
        return (
            not is_test and source.path.endswith(SOURCE_EXTENSIONS) and any(map(claim.token.endswith, routes))
        )
    if claim.type == "flag":
        declaration = r"(?i:add_argument|option|flags?\(?\)?\.\w+|long|\.on)\W[^\n]{0,40}"
        comparison = rf"""(?:== |case |(?i:includes|indexOf|starts_?With)\()["']--{name}=?["']"""
        pattern = rf"{declaration}[\"' ](?:--)?{name}\b|^\s*(?:-\w\|)?--{name}[|)]|{comparison}"
        wrapped_declaration = rf"""(?:add_argument|[Oo]ption)\(\s+(?:["']-\w["'],\s+)?["']--{name}["']"""
        return not is_test and bool(
            re.search(pattern, code, re.MULTILINE) or re.search(wrapped_declaration, source.old_code)
        )
    is_plain_word = bare_name.isalpha() and not is_compound(bare_name)
    if is_test and (claim.is_example or claim.syntax == "code" or is_plain_word):
        return False
    if claim.syntax in ("key", "word") and (is_test or not source.path.endswith(SOURCE_EXTENSIONS)):
        return False
    if claim.syntax == "word":  # a word of prose names a type or a function, not any variable
        keywords = _TYPE_KEYWORDS if is_plain_word else f"{_TYPE_KEYWORDS}|{_FUNCTION_KEYWORDS}"
        is_binding = re.search(r"\b(?:external|extern|declare)\b", code)  # to a library's name
        return not is_binding and bool(re.search(rf"\b(?:{keywords})\s+{name}\b", code, re.MULTILINE))
    patterns = [rf"\b(?:{KEYWORDS})\s+{_QUALIFIER}{name}\b(?!.*\b(?:require|import)\b)"]
    if needs_keyword:
        return not is_test and bool(re.search(patterns[0], code))
    if is_test and not bare_name.isupper():
        patterns[0] = rf"\b(?:def|fn|func|function|fun|class|struct) {name}\b"
    if source.path.endswith((".sh", ".bash")):
        patterns.append(rf"^\s*{name} ?\(\) ?\{{")
    patterns.append(rf"\b{_MODIFIERS} (?:[\w<>\[\]?,.]+ ){{0,3}}{name}\s*[({{=;]")
    if accepts_strings and not is_plain_word and not claim.owner[:1].isupper() and not is_test:
        patterns.append(rf"""["']{name}["'.=]|\b(?:json|yaml|toml|mapstructure|koanf|env):"{name}\b""")
    if bare_name.isupper():
        patterns.append(rf"""\benv\.{name}\b|\$\{{?{name}\b|["']{name}["']""")
    if not is_plain_word and claim.syntax != "code" and not is_test:
        member = r"\??(?:\s*[:=](?![:=])|\s+[\w*\[]|\([^()=]*\)[^=;]*\{$)"
        patterns.append(rf"^\s*(?:(?:export|pub|readonly) )*{name}{member}")
        if source.path.endswith(_RETURN_TYPE_FIRST_EXTENSIONS):
            patterns.append(rf"^\s*(?!return|new|throw|await|else)(?:\w[\w<>\[\]?,.:*&]* ){{1,4}}{name}\(")
        if code and _is_enum_member(name, source.old_code):
            return True
    return bool(re.search("|".join(patterns), code, re.MULTILINE))


def _is_enum_member(name_pattern: str, code: str) -> bool:
    member = re.compile(rf"(?m)^\s*(?:case )?{name_pattern}\s*(?:[,({{;]|$)")
    return any(member.search(body) for _, body in _ENUM_BODY.findall(code))


def list_spellings(name: str) -> list[str]:
    """Return `name` and the identifiers from which frameworks derive it: snake, camel and Pascal case."""
    words = re.split(r"[-_]", name)
    pascal_case = "".join(map(str.capitalize, words))
    return list(dict.fromkeys((name, "_".join(words), words[0] + pascal_case[len(words[0]) :], pascal_case)))


def find_new_name(name: str, changes: list[SourceChange]) -> str:
    """Return the name that stands where `name` stood in otherwise identical lines, or "".

    The new name must be new to these files, and the lines must agree on it.
    """
    bare_name = name.lstrip("-")
    name_pattern = re.compile(rf"(?<![\w]){re.escape(bare_name)}(?!\w)")
    new_name_pattern = r"\w+" if name.isidentifier() else r"\w[\w:-]*"
    votes: Counter[str] = Counter()
    old_lines_count = 0
    for change in changes:
        old_lines = [line.strip() for line in change.old_code.split("\n")]
        new_lines = [line.strip() for line in change.new_code.split("\n")]
        added_lines = set(new_lines) - set(old_lines)
        indexes = [
            i
            for i, line in enumerate(old_lines)
            if len(line) < _MAX_LINE_LENGTH and name_pattern.search(line)
        ]
        for index in indexes[:_MAX_LINES]:
            old_lines_count += 1
            first, *rest = map(re.escape, name_pattern.split(old_lines[index]))
            template = re.compile(f"{first}({new_name_pattern})" + r"(?:\1)".join(rest))
            neighbors = (old_lines[max(index - 1, 0)], "".join(old_lines[index + 1 : index + 2]))
            names = {
                match[1]
                for position, line in enumerate(new_lines)
                if line in added_lines
                and (match := template.fullmatch(line))
                and _has_same_neighbor(neighbors, new_lines, position)
            }
            votes.update(names if len(names) == 1 else ())
    if not votes:
        return ""
    new_name, vote_count = votes.most_common(1)[0]
    is_unanimous = vote_count >= 0.8 * votes.total() and vote_count >= 0.3 * old_lines_count
    definition = re.compile(
        rf"""\b(?:{KEYWORDS})\s+{re.escape(new_name)}\b|["']-*{re.escape(new_name)}["']"""
    )
    if not is_unanimous or new_name[0].isdigit() or any(definition.search(c.old_code) for c in changes):
        return ""
    if new_name.isupper() != bare_name.isupper():  # a constant was replaced by a variable, not renamed
        return ""
    return name.removesuffix(bare_name) + new_name


def _has_same_neighbor(neighbors: tuple[str, str], lines: list[str], index: int) -> bool:
    """Return whether `lines[index]` is in the old position: the code beside it is unchanged."""
    new_neighbors = (lines[max(index - 1, 0)], "".join(lines[index + 1 : index + 2]))
    return neighbors == new_neighbors or any(
        old and old == new for old, new in zip(neighbors, new_neighbors, strict=True)
    )
