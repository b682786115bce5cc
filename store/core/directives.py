"""Extract what a text requires or forbids about a code span, in English and Chinese.

Only the direct object of an order counts: "Never edit `dist/` after `make`" says nothing about `make`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docurator.store.core.passages import locate_passages, split_sentences

_GENERIC_VERB = "use"
_MAX_OBJECT_DISTANCE = 3  # words between a verb and its object
_MAX_SENTENCE_LENGTH = 1000
_TOKEN = re.compile(r"`[^`]{1,200}`|(?<![\w-])--[a-z][\w-]*|[A-Za-z][\w'-]*|[^\W\da-zA-Z_]+|[^\s*_\"]")
_REWRITES = (  # reduce each phrasing to the words that `_parse_sentence` knows
    (r"(?i)\b(?:instead of|rather than|in place of|and not)\b|而不是|而非|代替|替代", " not "),
    (
        r"(?i)\b(?:(?:don't|do not|never) (?:forget|hesitate) to|(?:make|be) sure to|remember to)\b",
        " always ",
    ),
    (r"(?i)\b(?:(?:fine|ok|okay|safe|free|allowed) to)\b", " always "),
    (
        r"(?i)\b(?:(?:do|must|should|may|shall) not|(?:do|must|should)n't|no longer|stop(?= using))\b",
        " never ",
    ),
    (
        r"禁止|严禁|不得|不要|不能|不应该?|不可以?|不准|不允许|不再|切勿|请勿|避免|[不别勿](?=使?用)",
        " never ",
    ),
    (r"必须|务必|总是|始终|一律|应该|应当|可以|允许|优先|请", " always "),
    (r"使用|采用|改用|运行|执行|调用|[加带]上|[用加](?= ?[`-])", " always use "),
    (r"(?:修改|编辑|改动)(?= ?`)", " always edit "),
)
_PREDICATE = re.compile(
    r"(?i)(`[^`]{1,200}`|--[a-z][\w-]*)\**(?: \w+)? (?:(?:is|are) (?:strictly |now |always )?"
    r"(?:(forbidden|banned|prohibited|disallowed|(?:not|never|no longer) (?:allowed|permitted))"
    r"|allowed|permitted|required|mandatory|fine)\b|(?:must|should|may) (?:(not|never) )?be used)"
)
_USE_VERBS = frozenset(("use", "using", "run", "running", "call", "calling", "pass", "prefer", "invoke"))
_EDIT_VERBS = frozenset(("edit", "editing", "modify", "modifying", "change", "update", "touch", "hand-edit"))
_OTHER_VERB_TEXT = """add build check commit create delete disable enable export format import include install
lint merge push rebase remove return set skip test throw write"""
_VERBS = _USE_VERBS | _EDIT_VERBS | frozenset(_OTHER_VERB_TEXT.split())
_REQUIRING_WORDS = frozenset(("always", "must", "should", "may", "can", "please"))
_TRANSPARENT_WORDS = frozenset(("we", "you", "just", "only", "then", "also", "ever", "manually", "directly"))
_INSTRUMENT_WORDS = frozenset(("with", "using", "via"))
_CLAUSE_WORD_TEXT = """after as at because before by except for from if in inside into like of on outside
since so that to under unless until when where which while within"""
_CLAUSE_WORDS = frozenset(_CLAUSE_WORD_TEXT.split())


class Directive(NamedTuple):
    subject: str  # a code span or flag without backticks, or the plain word that follows "use"
    verb: str
    is_forbidden: bool
    is_code: bool
    line: int  # 1-based first line of the passage
    sentence: str


def _normalize_verb(word: str) -> str:
    return _GENERIC_VERB if word in _USE_VERBS else "edit" if word in _EDIT_VERBS else word


def _parse_sentence(sentence: str) -> Iterator[tuple[str, str, bool, bool]]:
    """Yield `(subject, verb, is_forbidden, is_code)` for each object of an order in `sentence`."""
    parts = re.split("(`[^`]*`)", sentence.replace("’", "'"))
    text = "".join(
        part if index % 2 else _rewrite_cues(part, index < len(parts) - 1) for index, part in enumerate(parts)
    )
    is_forbidden: bool | None = None  # None outside an order
    verb, last_verb, distance, is_clause_start, follows_object = "", "", 0, True, False
    for token in _TOKEN.findall(text):
        word = token.lower()
        if is_code := token.startswith(("`", "--")) and len(token) > 2:
            if is_forbidden is not None and distance <= _MAX_OBJECT_DISTANCE:
                yield token.strip("`").strip(), verb or _GENERIC_VERB, is_forbidden, True
                distance = _MAX_OBJECT_DISTANCE  # only a conjunction may precede a further object
        elif word in _TRANSPARENT_WORDS:
            continue
        elif follows_object and word in (",", "、", "/", "or", "and", "nor", "或", "和"):
            is_clause_start = word in (",", "and")
            continue
        elif word in ("never", "avoid") or (word == "no" and is_clause_start):
            is_forbidden, verb, distance = True, "", 0
        elif word in ("not", "over") and last_verb:
            is_forbidden, verb, distance = True, last_verb, 0
        elif word in _REQUIRING_WORDS:
            if not is_forbidden or is_clause_start:
                is_forbidden, verb, distance = False, "", 0
        elif is_clause_start and word in _VERBS and not word.endswith("ing"):
            is_forbidden, verb, distance = False, _normalize_verb(word), 0
        elif word in _CLAUSE_WORDS or not word[0].isalnum():
            is_forbidden = None
        elif is_forbidden is not None and not verb:
            verb, distance = _normalize_verb(word), 0 if word.isascii() else len(word) // 2
        elif is_forbidden is not None and word in (*_INSTRUMENT_WORDS, "without"):
            # "Never run `a` with `b`" forbids only the combination, and is therefore about `b`.
            is_forbidden, verb, distance = is_forbidden != (word == "without"), _GENERIC_VERB, 0
        else:
            if is_forbidden is not None and verb == _GENERIC_VERB and not distance:
                yield word, verb, is_forbidden, False
            distance += 1 if word.isascii() else (len(word) + 1) // 2  # a Chinese word has about 2 characters
        last_verb = verb if is_forbidden is False else last_verb
        follows_object = is_code
        is_clause_start = not is_code and (not word[0].isalnum() or word in ("and", "but"))


def _rewrite_cues(text: str, precedes_code: bool) -> str:
    text += "`" * precedes_code  # for the lookaheads in `_REWRITES`
    for pattern, replacement in _REWRITES[: 4 if text.isascii() else None]:
        text = re.sub(pattern, replacement, text)
    return text[:-1] if precedes_code else text


def extract_directives(text: str, include_plain_words: bool = True) -> list[Directive]:
    """Return the directives in the prose of the Markdown `text`.

    A subject that one passage both requires and forbids depends on a condition, and is omitted.
    """
    directives = []
    for passage in locate_passages(text):
        if passage.kind != "prose" or not (
            include_plain_words or "`" in passage.text or "--" in passage.text
        ):
            continue
        found = []
        for sentence in split_sentences(passage.text):
            prefix = sentence[:_MAX_SENTENCE_LENGTH]
            predicates = (
                (match[1].strip("`"), _GENERIC_VERB, bool(match[2] or match[3]), True)
                for match in _PREDICATE.finditer(prefix)
            )
            found += [
                Directive(*order, passage.start + 1, sentence)
                for order in (*_parse_sentence(prefix), *predicates)
                if order[0]
            ]
        orders = {directive[:3] for directive in found}
        directives += [
            item for item in found if (item.subject, item.verb, not item.is_forbidden) not in orders
        ]
    return directives


def list_lookup_keys(directive: Directive) -> list[str]:
    """Return keys of which two opposite directives share at least one: the first word, and each flag."""
    first_word, *other_words = directive.subject.split()
    return [first_word, *(word for word in other_words if word.startswith("--"))]


def find_disputed_span(first: Directive, second: Directive) -> str:
    """Return the code that one directive forbids and the other requires, or "" if they are compatible."""
    if first.is_forbidden == second.is_forbidden or not (first.is_code or second.is_code):
        return ""
    forbidden, required = (first, second) if first.is_forbidden else (second, first)
    forbidden_words, required_words = forbidden.subject.split(), required.subject.split()
    if required.subject.startswith("--") and required_words == forbidden_words[-1:]:
        return required.subject
    if forbidden.subject.startswith("--") and forbidden.subject in required_words:
        return forbidden.subject
    if forbidden.verb != required.verb:
        return ""
    is_exact = forbidden_words == required_words
    # A ban on `npm` includes `npm install`. A plain word is too weak a signal for that.
    is_included = forbidden.is_code and required_words[: len(forbidden_words)] == forbidden_words
    return forbidden.subject if is_exact or is_included else ""
