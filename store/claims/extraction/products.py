"""Extract the words that may name a dependency or a tool, and version numbers."""

import re
from collections.abc import Iterator

from docurator.store.claims.extraction.tokens import Token
from docurator.store.claims.model import PROJECT_NAME

PRODUCT = re.compile(
    r"(?a)(?:(?<![\w./@-])|(?<=\w/)(?=[A-Z]))(?:@[\w-]+/)?[A-Za-z][A-Za-z0-9]+(?:-[A-Za-z0-9]+)*(?:\.js)?"
    r"(?!\w|/(?![A-Z])|\.\w)"
)
_VERSION = re.compile(
    r"(?a)(?<![\w./-])((?:@[\w-]+/)?[A-Za-z][A-Za-z0-9-]*?(?:\.js|\.NET| Boot| CSS| Native)?|\.NET|C\+\+)"
    r"(?:[*`\"]*(?: [Vv]ersion)?[*`]*:?[*`]*(?: is| \(|\s*\||\s+[-–=])?\s+[*`(\"]*"
    r"|@|==|(?=[>~]=)|:(?=\d[\d.]*-[a-z])|(?<=node)|(?<=python)|(?<=\+\+))"
    r"(>=|≥|\^|~[>=]?)?\s?v?(\d{1,3}(?:\.\d+){0,2})"
    r"(\.x|[*`]*\+|[*`]* (?:or|and) (?:later|higher|newer|above)|\s?[-–]\s?\d\.\d+"
    r"|-(?:alpine|slim|bookworm))?(?![\w%-]|\.\w)"
)
_MINIMUM_SUFFIX = re.compile(r"\+| or | and |\d$")
_RUST_EDITION = re.compile(
    r"(?i)\bedition[\s*:`=\"]{1,6}(20[12]\d)\b|\b(20[12]\d) edition|\bRust (20[12]\d)\b"
)
_PYTHON_UPPER_BOUND = re.compile(r"(?i)python[\s*`:]{1,6}(?:>=|≥) ?[\d.]+, ?(<3\.\d+)")
_HISTORICAL_VERSION = re.compile(
    r"(?i)\b(?:since|(?<!written )in|from|before|until|after|pre|than|to|for|(?<!built )(?<!based )on"
    r"|of|drop\w*|under)[\s*`-]+$"
)
_PROJECT_VERSION = re.compile(
    r"(?im)(?:\b(?:(?:current|project) version|current(?= v\Z))|^[\s*|-]*(?:\*\*|- )version)[\s*:|`v]+\Z"
)
_FUNCTION_WORDS = frozenset(("the", "and", "for", "with", "use", "run", "this", "that", "not", "are", "all"))


def iter_product_tokens(words: str, offset: int, unmasked_text: str = "") -> Iterator[Token]:
    """Yield the words that may name a dependency, and the version numbers that follow a name."""
    for match in PRODUCT.finditer(words):
        name = match[0].removesuffix("-based")
        if (
            len(name) > 2
            and name.lower() not in _FUNCTION_WORDS
            and (name[0].isupper() or not (name.isalpha() or name.endswith(".js")))
        ):
            yield Token(offset + match.start(), "tool", name, name.lower(), syntax="text")
    if re.search(r"\d", text := unmasked_text or words):
        for start, token, constraint, product in _iter_versions(text):
            yield Token(offset + start, "version", token, constraint, product, syntax="text")


def _iter_versions(text: str) -> Iterator[tuple[int, str, str, str]]:
    """Yield the offset, the text, the constraint and the product of each version in `text`."""
    for match in _PYTHON_UPPER_BOUND.finditer(text):
        yield match.start(1), match[1], match[1], "python"
    for match in _RUST_EDITION.finditer(text):
        group = match.lastindex or 0
        if not _is_historical(text, match.start()):
            yield match.start(group), match[group], match[group], "edition"
    for match in _VERSION.finditer(text):
        if _is_historical(text, match.start()):
            continue
        is_minimum = match[2] in (">=", "≥") or bool(_MINIMUM_SUFFIX.search(match[4] or ""))
        is_joined = match.end(1) == match.start(3) and match[1].isalpha()  # as in node20
        start, product = match.start(1 if is_joined else 3), match[1].lower()
        if product == "version":
            product = "".join(
                re.findall(r"([\w.-]+)(?: \w+)? \($", text[max(match.start() - 40, 0) : match.start()])
            )
        if product in ("current", "project", "version", "") and _PROJECT_VERSION.search(
            text[: match.start(3)]
        ):
            product, is_minimum = PROJECT_NAME, False
        elif product == PROJECT_NAME:
            continue
        number = "8" if product in ("java", "jvm", "jdk") and match[3] == "1.8" else match[3]
        yield start, text[start : match.end(3)], ">=" * is_minimum + number, product


def _is_historical(text: str, offset: int) -> bool:
    return bool(_HISTORICAL_VERSION.search(text, max(offset - 16, 0), offset))
