"""Detect and mask credential patterns. This catches accidents; it is not a secret scanner."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SEPARATOR, _BASE64 = r"(?:(?:[\s>]|\\n){1,40})", "[A-Za-z0-9+/=]"
_ASSIGNMENT = r"""["'`*]{0,3}[ \t]{0,4}[:=：]\*{0,2}[ \t]{0,4}["'`]?"""
_STRICT_PATTERNS = (
    (
        "private key",
        "private key",
        rf"(-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_SEPARATOR}?"
        r"(?:[\w-]{1,20}: .{1,80}\s{1,40}){0,4}"
        rf"{_BASE64}{{20,}}+(?:{_SEPARATOR}(?:{_BASE64}{{16,}}+|{_BASE64}++(?={_SEPARATOR}?-----)))*+)",
    ),
    *(
        ("AWS key", start.lower(), rf"\b({start}[A-Z0-9]{{{20 - len(start)}}})\b")
        for start in ("A3T", "AKIA", "ASIA", "ABIA", "ACCA")
    ),
    *(("GitHub token", f"gh{kind}_", rf"\b(gh{kind}\\?_[A-Za-z0-9]{{36,}})") for kind in "pousr"),
    ("GitHub token", "_pat_", r"\b(github\\?_pat\\?_(?:\\?_|[A-Za-z0-9]){40,})"),
    ("GitLab token", "glpat-", r"\b(glpat-(?![a-z-]+(?![\w-]))[\w-]{20,})"),
    ("API key", "_live_", r"\b([sr]k\\?_live\\?_[A-Za-z0-9]{16,})"),
    ("API key", "aiza", r"\b(AIza[\w-]{35})"),
    ("npm token", "npm_", r"\b(npm\\?_[A-Za-z0-9]{36})\b"),
    ("Hugging Face token", "hf_", r"\b(hf\\?_[A-Za-z]{34})\b"),
    ("Slack token", "xox", r"\b(xox[baprs]-[A-Za-z0-9-]{10,})"),
)
# These patterns can also match a variable name, a path or a phrase.
_LOOSE_PATTERNS = (
    ("API key", "sk-", r"(?<![\w-])(sk-(?:[a-z0-9]{2,8}-){0,2}[A-Za-z0-9_]{20}[\w-]*)"),
    ("token", "bearer ", r"(?i:\bbearer) ([\w.~+/-]{24,}=*)"),
    ("password", "://", r"://[^\s:/@]{1,64}:([^\s:/@]{8,128})@"),
    *(
        (kind, word, rf"(?i:{lead}{word}){_ASSIGNMENT}([A-Za-z0-9_+/=-]{{{length},}})")
        for kind, lead, word, length in (
            ("API key", "(?:api|access|secret|private)[ _-]?", "key", 24),
            ("secret", "", "secret", 24),
            ("token", "(?<!sealed_)(?<![?&]link_)", "token", 24),  # those are made for publication
            ("password", "", "password", 16),
            ("password", "", "passwd", 16),
        )
    ),
)
_PATTERNS = (*_STRICT_PATTERNS, *_LOOSE_PATTERNS)
MIN_CREDENTIAL_LENGTH = 14  # every match contains a word this long; the shortest is `://u:password@`
_LONG_WORD = re.compile(f" [^ ]{{{MIN_CREDENTIAL_LENGTH}}}")  # a literal prefix is searched fastest
_PLACEHOLDERS = (
    "example",
    "placeholder",
    "dummy",
    "xxxx",
    "your",
    "changeme",
    "redacted",
    "12345678",
    "****",
    "cgfzc3dvcm",  # "password" in Base64, in lower case
)
_WORD = r"(?:[A-Za-z]+\d{0,4}|\d{1,5}|e2e|k8s)"
# Public values: the elided header of a JWT or a key, an Ethereum address, and a PostHog project's key.
_PUBLIC_VALUE = r"eyJ[\w-]*\.\.\.|-----BEGIN [A-Z ]+-----\s+\S{20,48}\.\.\.|0x[0-9a-fA-F]{40}\b|phc_"
# It must be the whole value: a real password may contain it.
_SAMPLE_PASSWORD = r"(?i)pass(?:word|phrase)\W*|test1234|[a-z]*_?<[a-z_-]+>"
_PHRASE = rf"[_/-]*(?:{_WORD}[_/-]+)+{_WORD}?|[A-Z]?[a-z]+(?:[A-Z][a-z]+)*\d{{0,3}}"


class Credential(NamedTuple):
    kind: str
    start: int
    end: int


def _is_plausible_secret(secret: str) -> bool:
    """Return whether `secret` is not a placeholder.

    Only a prefix is searched, because a long key can contain any short word by chance.
    """
    prefix = secret[:120].lower()
    return (
        len(set(secret)) > 5
        and secret[0] not in "$<{%["
        and not any(word in prefix for word in _PLACEHOLDERS)
        and not re.fullmatch(_SAMPLE_PASSWORD, secret)
    )


def _iter_keyword_lines(text: str, keyword: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of each line of `text` that contains `keyword`."""
    end = 0
    while (offset := text.find(keyword, end)) >= 0:
        end = text.find("\n", offset) % (len(text) + 1)
        yield text.rfind("\n", 0, offset) + 1, end


def find_credentials(text: str, existing_text: str = "") -> list[Credential]:
    """Return the credentials in `text`, except those that also occur in `existing_text`."""
    if not _LONG_WORD.search(" " + text):
        return []
    # Markdown formatters escape underscores. The offsets stay those of `text`.
    lowered = text.encode("ascii", "replace").lower().decode().replace("\\_", "__")
    patterns = [pattern for pattern in _PATTERNS if pattern[1] in lowered]
    if not patterns:
        return []
    credentials: list[Credential] = []
    candidates = (
        Credential(kind, *match.span(1))
        for kind, keyword, pattern in patterns
        for span in ([(0, len(text))] if kind == "private key" else _iter_keyword_lines(lowered, keyword))
        for match in re.compile(pattern, re.ASCII).finditer(text, *span)
        if _is_plausible_secret(match[1])
        and ((kind, keyword, pattern) in _STRICT_PATTERNS or not re.fullmatch(_PHRASE, match[1]))
        if match[1] not in existing_text
        and not re.match(_PUBLIC_VALUE, text[match.start(1) : match.end(1) + 3])
    )
    for candidate in sorted(candidates, key=lambda candidate: (candidate.start, -candidate.end)):
        if not credentials or candidate.start >= credentials[-1].end:
            credentials.append(candidate)
    return credentials


def mask_credentials(text: str, existing_text: str = "") -> str:
    for kind, start, end in reversed(find_credentials(text, existing_text)):
        text = f"{text[:start]}[{kind} masked]{text[end:]}"
    return text
