"""String utilities shared by all layers."""

import re
import unicodedata
from collections.abc import Iterable
lazy from difflib import get_close_matches
lazy from urllib.parse import unquote

lazy from docurator.store.core.credentials import find_credentials

_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_CREDENTIAL_LOOKAHEAD = 200
_LINE_PATTERN = r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+"


def split_lines(text: str) -> list[str]:
    """Split `text` at LF, CRLF and CR only, as the Markdown parser does, keeping the line endings."""
    return re.findall(_LINE_PATTERN, text)


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def normalize_name(text: str) -> str:
    """Return `text` normalized for comparison: case, width, composition and spacing are ignored."""
    return collapse_whitespace(unicodedata.normalize("NFKC", text).casefold())


def normalize_nfc(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def make_heading_id(heading: str) -> str:
    """Return GitHub's id for `heading`: lowercase, hyphens for spaces, no punctuation but `-` and `_`."""
    characters = (
        char
        for char in normalize_nfc(heading).lower()
        if char in " -_" or unicodedata.category(char)[0] in "LMN"
    )
    return "".join(characters).replace(" ", "-")


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` on one line. A credential is never split, because its prefix could not be redacted."""
    text = collapse_whitespace(text)
    if len(text) <= max_length:
        return text
    end = max_length - 1
    for credential in find_credentials(text[: end + _CREDENTIAL_LOOKAHEAD]):
        if credential.start < end <= credential.end:
            end = credential.start
    return text[:end].rstrip() + "…"


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def suggest_close_match(word: str, candidates: Iterable[str]) -> str:
    """Return a "Did you mean" hint for the candidate closest to `word`, or "" if none is close."""
    return "".join(f"Did you mean `{match}`?" for match in get_close_matches(word, candidates, 1))


def escape_control_characters(text: str, keep: str = "\n\t") -> str:
    """Replace control, bidi and zero-width characters, except those in `keep`, with visible symbols."""
    if text.isascii() and (text.replace("\n", "") if "\n" in keep else text).isprintable():
        return text
    replacements = {
        ord(char): chr(0x2400 + ord(char)) if char < " " else f"<U+{ord(char):04X}>"
        for char in set(text)
        if char not in keep
        and (unicodedata.category(char) in _INVISIBLE_CATEGORIES or char in _BLANK_LETTERS)
    }
    return text.translate(replacements) if replacements else text


def is_valid_utf8(name: str) -> bool:
    """Return whether the file name `name` is valid UTF-8. Other names cannot be stored or printed."""
    return name.isascii() or name.encode(errors="replace").decode() == name


def decode_percent(text: str) -> str:
    """Decode the `%XX` escapes in `text`. Without any, skip the import of urllib, which takes 2 ms."""
    return unquote(text) if "%" in text else text
