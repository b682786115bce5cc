"""Tokenize prose. An identifier, path or URL is a single token."""

import re
import unicodedata

# Scripts in which spaces do not mark the end of a word: Thai, kana, Han and Hangul.
_UNSPACED_SCRIPT_RANGES = (
    *((0x0E00, 0x0E7F), (0x3005, 0x3005), (0x3041, 0x30FA), (0x30FC, 0x30FF), (0x3400, 0x9FFF)),
    *((0xAC00, 0xD7AF), (0x20000, 0x3134F)),
)
_FENCE_PATTERN = r"[ \t>]*(?:[-*+] |\d{1,9}[.)] )?(`{3,}(?!.*`)|~{3,})"
_LIST_ITEM_PATTERN = r"\s*(?:[-*+]|\d{1,9}[.)])\s"
_CODE_SPAN_PATTERN = r"(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\1(?!`)"
_EMPHASIS_PATTERN = r"(?<!\w)_([^_\n]{1,200})_(?!\w)"
_TOKEN_PATTERN = (
    r"\w{2,10}://[!-~]+"  # a URL
    r"|(?:(?<![\w.-])(?:--?|[./$@]))?"  # a flag, dot file, path or variable
    r"\w+(?:(?:[-./\\@]|::|->)\w+)*"
    # C++, a directory, a call, an assignment
    r"(?:\+\+|#|/|\((?!e?s\))(?=[a-z_)\"'])|\[(?=[\w\"'])|=(?=\S))?"
    r"|\n|[^\s*]"
)
_CHARACTER_NORMALIZATION = {0x2019: "'", 0x2010: "-", 0x00AD: None, 0x200B: None, 0xFEFF: None}
_STOP_WORD_TEXT = """
a about after again all also always am an and any are as at be because been before but by can could did do
does done each for from get go had has have he her here him his how i if in instead into is it its just let
like make may me more most must my need never new no nor not now of off on once one only or our out over per
please rather s shall she should so some t than that the their them then there these they this those through
to too under up us use used uses using via vs want was we were what when where which while who why will with
without would yes you your"""
STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())
_PARTICLES = "的了是不在和与及或而把被为用使我们你这那个吗呢吧请都也就只要以"


def strip_code(text: str) -> str:
    """Return `text` with each code block line and each code span replaced by a period."""
    lines = text.replace("\r\n", "\n").split("\n")
    fence, in_list, may_be_code = "", False, False
    for index, line in enumerate(lines):
        fence_match = re.match(_FENCE_PATTERN, line) if "```" in line or "~~~" in line else None
        if fence or fence_match:
            if not fence and fence_match:
                fence = fence_match[1]
            elif fence_match and fence_match[1].startswith(fence) and not line[fence_match.end() :].strip():
                fence = ""
            lines[index] = "."
        elif not line.strip():
            may_be_code = True
        elif may_be_code and not in_list and line.startswith(("    ", "\t")):
            lines[index] = "."
        else:
            may_be_code = False
            is_item = len(lines) > 2 and re.match(_LIST_ITEM_PATTERN, line) is not None
            in_list = is_item or (in_list and line[0].isspace())
    text = "\n".join(lines)
    return re.sub(_CODE_SPAN_PATTERN, " . ", text) if "`" in text else text


def is_unspaced_script(word: str) -> bool:
    code_point = ord(word[0])
    return code_point >= _UNSPACED_SCRIPT_RANGES[0][0] and any(
        first <= code_point <= last for first, last in _UNSPACED_SCRIPT_RANGES
    )


def pad_unspaced_characters(text: str, separator: str) -> str:
    """Return `text` with `separator` around each character of an unspaced script."""
    if text.isascii():
        return text
    return text.translate(
        {ord(char): separator + char + separator for char in set(text) if is_unspaced_script(char)}
    )


def tokenize_text(text: str) -> list[str]:
    """Split `text` into words, punctuation and newlines. Each unspaced-script character is a token."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("（", " (")).translate(_CHARACTER_NORMALIZATION)
    if "_" in text:
        text = re.sub(_EMPHASIS_PATTERN, r" \1 ", text)
    return re.findall(_TOKEN_PATTERN, pad_unspaced_characters(text, " "))


def list_singular_forms(word: str) -> list[str]:
    """Return the candidate singular forms of `word`, assuming a regular plural."""
    if len(word) < 3 or word[-1] != "s" or word[-2] == "s" or word in STOP_WORDS or word == "news":
        return []
    if word.endswith("ies"):
        return [word[:-1], word[:-3] + "y"]
    if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        return [word[:-1], word[:-2]]
    return [word[:-1]]


def stem_word(word: str) -> str:
    """Return an approximate stem, identical for "price", "prices", "priced" and "pricing"."""
    for suffix, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("s", "")):
        if word.endswith(suffix) and len(word) - len(suffix) > 2 and not word.endswith(("ss", "us", "eed")):
            word = word.removesuffix(suffix) + replacement
            break
    return word[:-1] if len(word) > 3 and word[-1] in ("e", word[-2]) else word


def extract_keywords(tokens: list[str]) -> list[str]:
    """Return the stems of `tokens` without stop words. Unspaced scripts yield character bigrams."""
    keywords, previous = [], ""
    for token in tokens:
        if is_unspaced_script(token):
            is_particle = token in _PARTICLES or "\u3041" <= token <= "\u3096"
            if previous and not is_particle:
                keywords.append(previous + token)
            previous = "" if is_particle else token
        elif token != "\n":
            previous = ""
            parts = token.casefold().split("-") if token[0].isalnum() else ()
            keywords += [stem_word(part) for part in parts if len(part) > 1 and part not in STOP_WORDS]
    return keywords
