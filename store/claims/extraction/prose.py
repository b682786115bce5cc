"""Extract tokens from inline text: code spans, links, imports, bare paths, product names and versions."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from docurator.store.claims.extraction.cues import MASK
from docurator.store.claims.extraction.tokens import (
    SCRIPT_EXTENSIONS,
    Token,
    has_file_extension,
    is_compound,
    iter_extras,
    iter_symbols,
    parse_path,
)
lazy from docurator.store.claims.extraction.commands import ShellParser
lazy from docurator.store.claims.extraction.products import PRODUCT, iter_product_tokens

_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,3})(?!`)([^`]{1,600})\1(?!`)")
_IGNORED_SPAN = re.compile(r"<!--(?:(?!<!--).)*?-->|~~[^~]+~~|\bhttps?://[^\s`)]+", re.DOTALL)
_LINK = re.compile(r"""\[([^\[\]]*)\]\(<?(?:mdc:|file:(?!//))?([^()\s<>#?]*)[^()\s]*(?:\s+"[^"]*")?\)""")
_IMPORT = re.compile(r"(?<![^\s(])@([\w.~][\w./-]*[\w/])")
_BARE_WORD = re.compile(
    r"(?a)(?:(?<![\w./@$~<{}>*\\-])|(?<=\*\*)(?<![\w/]\*\*)(?=\.?\w[^*]{0,200}\*\*)|(?<=<code>))"
    r"(?:\.{0,2}/)?\.?\w[\w./-]*[\w/](?![\w/{\\-]|<(?!/)|\*(?!\*))"
)
_BOLD = re.compile(r"\*\*([\w./-]+(?:\(\))?):?\*\*")
_CJK = re.compile(r"[\u3000-\u303f\u3040-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_BARE_COMMAND = re.compile(r"\b(?:python3?|node|bash|sh|ruby) [\w./-]+\.\w+(?: [\w./<>=-]+)*")
_BOLD_COMMAND = re.compile(r"\*\*((?:make|just|task|npm|pnpm|yarn|bun|mise) [\w: -]+?):?\*\*")
_BARE_TASK = re.compile(r"\b(?:npm|pnpm|bun|mise) run [\w:-]*\w|(?<=un )(?:make|just) \w+[-:_][\w:-]*\w")
_CODE_START = re.compile(
    r"(?:await|async|fn|pub|def|func|fun|class|struct|trait|interface|enum|impl|extends|new|raise|throw) "
)
_PATH_WITH_PLACEHOLDER = re.compile(r"((?:[\w.-]+/){2,})[\w.-]*(?:<[\w-]+>|\{[\w-]+\})\S*")
_PATH_ALTERNATIVES = re.compile(r"((?:[\w.-]+/)+)\{([\w.-]+(?:,[\w.-]+)+)\}(\.\w+|/?)")
_NAMESPACED_NAME = re.compile(r"[a-z][\w-]+(?::[a-z][\w-]+)+")  # an event, a channel or a console command
_COMMAND_START = re.compile(r"(?:\$ |\w+=\S+ |\(?[a-z./$\"][\w./${}\"-]* +:?[^\s=:({])")
_SLASH_COMMAND = re.compile(r"[/$]([a-z][\w-]*(?::[\w-]+)?)(?:\s|$)")
_SKILL_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-:][a-z0-9]+)*")
_GO_MODULE = re.compile(r"[a-z]+\.(?:com|org|io|in|land)/(?:[\w.-]+/)*?([\w.-]+)(?:/v\d+)?")
_RUNNER_BY_NOUN = frozendict(script="package", target="make", recipe="just")
_TASK_NOUN = re.compile(r" (?:npm |[Mm]ake |Makefile |just )?(script|target|recipe)\b")
_COUNT = re.compile(
    r"(?<![^\s(*])(?<!about )(?<!over )(?<!than )(?<!to )([4-9]|[1-9]\d\d?)\**"
    r"(?: (?!of |or |in )[\w-]+){0,2}? ([A-Za-z]{3,}s)\b(?![-/])"
)
_ROUTE = re.compile(
    r"(?:(?:GET|POST|PUT|PATCH|DELETE) (?=/)|(?=/(?:api|v\d)/))(\S*(/[a-z][\w-]{2,}))(?:/[:{<]\w+[}>]?)*"
)
_SKILL_NOUN = re.compile(r"(?i)[\s*]*(?:skill|sub-?agent|agent|slash command)s?\b")
# Prefilters: a pattern that starts with a lookbehind or `\b` is tried at every offset.
_EXTENSION_START, _DIGIT = re.compile(r"\.\w"), re.compile(r"[1-9]")


@lru_cache(maxsize=2)
def mask_text(text: str) -> str:
    """Return `text` with code spans, comments, struck text and URLs overwritten with `MASK`."""
    text = _mask_ignored_spans(text)
    return _mask_matches(_CODE_SPAN, text) if "`" in text else text


def _mask_ignored_spans(text: str) -> str:
    return _mask_matches(_IGNORED_SPAN, text) if "<!--" in text or "~~" in text or "://" in text else text


def _mask_matches(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "\n".join(MASK * len(line) for line in match[0].split("\n")), text)


def iter_prose_tokens(text: str) -> Iterator[tuple[Token, int, int]]:
    """Yield each token of the inline `text`, with the start and end of the markup that contains it."""
    text, words = _mask_ignored_spans(text), mask_text(text)
    link_texts: list[range] = []
    for link in _LINK.finditer(words):
        target = text[link.start(2) : link.end(2)]
        if target and ":" not in target and MASK not in target and not target.startswith("//"):
            yield Token(link.start(2), "link", target, unquote(target)), *link.span()
        elif link[2]:
            link_texts.append(range(*link.span(1)))  # it names something on another site
    parser = ShellParser()
    for span in _CODE_SPAN.finditer(text) if "`" in text else ():
        if not any(span.start() in link_text for link_text in link_texts):
            for token in _iter_span_tokens(span, parser):
                yield token, *span.span()
    words = _CJK.sub(" ", _mask_matches(_LINK, words))
    for token in _iter_text_tokens(words):
        yield token, token.offset, token.offset + len(token.text)
    for token in iter_product_tokens(words, 0, text):
        yield token, token.offset, token.offset + len(token.text)


def _iter_span_tokens(span: re.Match[str], parser: ShellParser) -> Iterator[Token]:
    code = span[2].strip()
    offset = span.start(2) + span[2].find(code)
    if command := _SLASH_COMMAND.match(code):
        yield Token(offset + 1, "skill", command[1], command[1], "command")
        if "-" in command[1]:  # it may be a chat command or a route of the product
            yield Token(offset + 1, "symbol", command[1], command[1], "/")
    if route := _ROUTE.fullmatch(code):
        yield Token(offset + route.start(1), "symbol", route[1], route[2], "route")
    if flag := re.match(r"--[A-Za-z][\w-]+", code):
        yield Token(offset, "flag", flag[0], flag[0])
        return
    if re.search(r"\s", code):
        if _COMMAND_START.match(code) and not (_CODE_START.match(code) or re.match(r"[^'\"$]*\w\(", code)):
            yield from parser.parse(code.replace("\n", " "), offset)
        else:
            yield from iter_symbols(code, offset, "span")
        return
    yield from iter_extras(code, offset)
    if pattern := _PATH_WITH_PLACEHOLDER.fullmatch(code):
        yield Token(offset, "path", pattern[1], pattern[1], is_example=True)
    if group := _PATH_ALTERNATIVES.fullmatch(code):
        for member in re.finditer(r"[^,]+", group[2]):
            start = offset + group.start(2) + member.start()
            yield Token(start, "path", member[0], group[1] + member[0] + group[3], syntax="code")
    if _NAMESPACED_NAME.fullmatch(code):
        yield Token(offset, "symbol", code, code)
    path = parse_path(code, offset)
    if path:
        is_script = code.startswith("./") and code.endswith(SCRIPT_EXTENSIONS[:3])
        yield path._replace(syntax="script") if is_script else path
    if _SKILL_NAME.fullmatch(code):
        is_named_skill = _SKILL_NOUN.match(span.string, span.end()) or re.search(
            r"(?i)\bskills?:?[\s*]*$", span.string[max(span.start() - 12, 0) : span.start()]
        )
        yield Token(offset, "skill", code, code, "skill" if is_named_skill else "")
        if ":" in code:
            yield Token(offset, "task", code, code, "package", syntax="text")
    if PRODUCT.fullmatch(code):
        yield Token(offset, "tool", code, code.lower())
    elif module := _GO_MODULE.fullmatch(code):
        yield Token(offset, "tool", code, module[1].lower())
    if _SKILL_NAME.fullmatch(code) and (noun := _TASK_NOUN.match(span.string, span.end())):
        yield Token(offset, "task", code, code, _RUNNER_BY_NOUN[noun[1]], syntax="text")
    if not path or not ("/" in code or has_file_extension(path.name)):
        yield from iter_symbols(code, offset, "span")
    elif suffix := re.search(r"::?([A-Za-z_].*)", code):
        yield from iter_symbols(suffix[1], offset + suffix.start(1), "text")


def _iter_text_tokens(words: str) -> Iterator[Token]:
    for match in _IMPORT.finditer(words) if "@" in words else ():
        if has_file_extension(match[1]) and not match[1].startswith("~"):
            yield Token(match.start(1), "import", match[1], match[1])
    for match in _BARE_COMMAND.finditer(words) if _EXTENSION_START.search(words) else ():
        tokens = ShellParser().parse(match[0].rstrip("."), match.start())
        yield from (token for token in tokens if token.type == "flag" or token.syntax == "script")
    for match in (*_BOLD_COMMAND.finditer(words), *(_BARE_TASK.finditer(words) if "un " in words else ())):
        group = match.lastindex or 0
        tokens = ShellParser().parse(match[group], match.start(group))
        yield from (token._replace(syntax="text") for token in tokens if token.type == "task")
    bold_offsets = set()
    for match in _BOLD.finditer(words):
        name = match[1].removesuffix("()")
        if name.isidentifier() and (is_compound(name) or name.istitle()):
            bold_offsets.add(match.start(1))
            yield Token(match.start(1), "symbol", name, name, syntax="text" if is_compound(name) else "word")
        elif _SKILL_NAME.fullmatch(name):
            yield Token(match.start(1), "skill", name, name, syntax="text")
    yield from (token for token in iter_word_tokens(words, 0) if token.offset not in bold_offsets)


def iter_word_tokens(words: str, offset: int) -> Iterator[Token]:
    """Yield the paths, slash commands and identifiers among plain `words`, which start at `offset`."""
    for match in _COUNT.finditer(words) if _DIGIT.search(words) else ():
        yield Token(offset + match.start(), "count", match[0], match[1], match[2].lower(), syntax="text")
    for match in _BARE_WORD.finditer(words):
        word, start = match[0], offset + match.start()
        if word.isalpha() and word[1:].islower():
            continue
        if command := _SLASH_COMMAND.fullmatch(word):
            yield Token(start + 1, "skill", command[1], command[1], "command", syntax="text")
        elif has_file_extension(word) or "/" in word or re.fullmatch(r"\.[a-z]+rc", word):
            path = parse_path(word, start)
            is_certain = has_file_extension(word) or word.endswith("/") or word.count("/") > 1
            yield from [path._replace(syntax="text" if is_certain else "word")] if path else []
        elif word.isidentifier() and is_compound(word):
            is_certain = "_" in word or words.startswith("()", match.end())
            yield Token(start, "symbol", word, word, syntax="text" if is_certain else "word")
