"""Classify the prose around one token: does the text assert that the token exists?"""

import re
from functools import lru_cache
from typing import NamedTuple

MASK = "\ue000"  # stands for each character of a code span or URL, so that offsets are kept
_WINDOW = 160
_SENTENCE_END = re.compile(r"[.!?](?<!e\.g.)(?<!i\.e.)(?<!\bvs.)[*_)]*\s+(?=[^a-z])|[。！？]")
_CLAUSE_END = re.compile(r"[;；|—–]|\s-{1,2}\s|,\s+(?:but|so|then|and then|which|because)\b")
_FILLER = rf"(?:[\s{MASK},/*_()\[\]]|\b(?:and|or|nor)\b)*"
_REMOVED = (
    r"removed|deleted|dropped|retired|renamed|replaced|moved|migrated|superseded|deprecated|obsolete|gone"
    r"|merged into|split into|folded into|absorbed|eliminated|extracted"
)
_REMOVAL_BEFORE = re.compile(
    r"\b(?:removed|deleted|dropped|retired|renamed|replace[sd]|replacing|supersede[sd]|deprecated|obsolete"
    r"|former(?:ly)?|previous(?:ly)?|originally|used to|old|no longer|no more|there (?:is|are) no"
    r"|(?:moved?|migrat\w+|ported|extracted|switched)(?: \w+)? (?:from|off|out of)|instead of|rather than"
    r"|in place of|was|were)\b(?![-/])"
    r"(?:(?!\b(?:to|with|by|into|use|now|see|in|at|under)\b)[^:]){0,90}:?[\s*]*$"
    rf"|\b(?:no|not|without|remove|delete|drop|rename|replace)\s+(?:an? |the |any )?(?!\(){_FILLER}$"
    r"|(?: not|n't) (?:define|have|contain|include|ship|provide)\b[^:.]{0,90}$"
    r"|(?:已删除?|删除了?|移除了?|废弃|弃用|不再|取代|旧的|旧版|原来的)[^，]{0,8}$"
)
_REMOVAL_AFTER = re.compile(
    rf"{_FILLER}(?:[\w-]+ ){{0,3}}?[(:]?\s*(?:(?:was|were|is|are|has been|have been|got|now|both|all) )*"
    r"(?:(?!(?:extracted|moved|renamed|migrated) from)"  # its subject is the new name
    rf"(?:{_REMOVED}|optional|gitignored|git-ignored|ignored|planned|future|todo|tbd)"
    r"\b(?! [a-z]+s?\b"
    r"(?<! in)(?<! to)(?<! by)(?<! with)(?<! from)(?<! and)(?<! on)(?<! as)(?<! because)(?<! when))"
    r"|(?:merged|split|folded) into\b"
    r"|no longer|used to|(?:does|do|did|may|might)(?: not|n't) exist|never existed|not (?:yet"
    r"|committed|tracked)"
    r"|(?:if|when|where) (?:it |one |they |any )?(?:is |are )?(?:exists?|present|missing|absent|available)"
    r"|(?:both |all )?exists?\W*$|to be (?:created|added|written)|will be|became\b)"
    r"|[^，]{0,6}(?:已删|已移除|已废弃|已弃用|不存在|改名|如果存在|若存在)"
)
_ARROW_AFTER = re.compile(rf"{_FILLER}(?:→|->|=>)\s*{MASK}")  # a rename, or a step of a data flow
_CONDITION = re.compile(
    rf"\b(?:if|whether|unless|when)\b(?: (?:an?|the|there is an?|\w+ has an?))?"
    rf"(?: file| directory)?{_FILLER}$"
    rf"|\b(?:check|look|search|scan)\w* for (?:an? |the )?{_FILLER}$"
)
_OPTIONAL_BEFORE = re.compile(r"\boptional(?:ly)?\b[^:]{0,30}$")
_PARAMETER_AFTER = re.compile(r" (?:param|argument|field|flag|key|prop)")  # optional to pass, but it exists
_INSERTION = re.compile(
    r"\badd\b(?!.*\b(?:new|create|files?|tests?|specs?)\b) .+ (?:in|to)\b"
)  # into an existing file
_NEGATION = re.compile(
    r"(?:\b(?:never|not|avoid\w*|no|without|ban\w*|forbid\w*|unlike|over|vs)\b|n't\b|❌|✗|不要|禁止|避免)"
    rf"[*:]*(?: (?!instead|always|prefer)[\w-]+){{0,3}}[\s*:(]*(?:\w+/)*"
    rf"(?:{MASK}(?:(?!\buse\b)[^.:{MASK}]){{0,12}})*$"
)
_OUTPUT = re.compile(
    r"\b(?:(?:creat|generat|produc|sav|writ)(?:e[sd]?|ing)|written|outputs?|emits?|add|scaffolds?|touch)\b"
    rf"(?:(?!\b(?:in|under|inside|from|using|via|with|by|see|like|check)\b)[^,;{MASK}]){{0,40}}{_FILLER}$"
    rf"|\bcopy {MASK} (?:to|as) $"
    rf"|\b(?:generated|created|published|saved|written|stored|cached|output)\b[^,;{MASK}]{{0,20}}$"
    rf"|(?:创建|新建|生成|输出|写入|保存)[^，；{MASK}]{{0,12}}$"
)
_CREATION = re.compile(r"\b(?:create|write|add|put|place)\b[^,]{0,40}$")
_ADDITION_TO = re.compile(r"\badd\b.*\bto\b")
EXAMPLE = re.compile(
    r"\be\.g\b|(?<!for an )\bexamples?\b|\bfor instance\b|\bsuch as\b|\blike\s+(?:[\[\ue000]|$)"
    r"|\b(?:sample|usually|typically|naming|(?:pascal|camel|snake|kebab)[ _-]?case)\b|例如|比如|示例"
)
# A closed parenthesis, or the examples in a subject, as in "types like `Cart` belong in".
_FINISHED_EXAMPLE = re.compile(rf"\([^()]*\)|\b(?:like|such as){_FILLER}(?=(?:belong|live|go|are|is)s?\b)")
HEDGE = re.compile(
    rf"\b(?:{_REMOVED}|replaces|supersedes|no longer|no more|former(?:ly)?|previous(?:ly)?|used to|legacy|old"
    r"|was|were|had|did|historical\w*|originally|removal)\b"
    r"|n't exist|not exist|已删|删除|移除|废弃|弃用|不再|不存在|改名|取代|旧"
)
# Past tense, or the number of an issue.
PAST_EVENT = re.compile(r"\b(?:was|were|had|did|used to|previously|originally|earlier|never \w+ed)\b|#\d{3}")
# A heading, a table column or an introductory sentence whose whole content is in the past or the future.
PAST_LABEL = re.compile(
    r"\b(?:removed|deleted|retired|deprecated|obsolete|former(?:ly)?|no longer|historical|superseded"
    r"|planned|proposed|future|roadmap|rejected|recent changes|out of scope"
    r"|anti-?patterns?|banned|forbidden)\b"
    r"|^\W*(?:old\b|before\W*$|was\W*$|previous|from\W*$|history\W*$|don'?t\W*$|avoid\W*$"
    r"|replaces\W*$|not (?:in|this)\W*$|instead of|wrong\b|bad\b|incorrect\b)|已删除|已废弃|历史"
)


class Cues(NamedTuple):
    is_absent: bool = False  # said to be removed, optional or not yet there
    is_negated: bool = False  # in a prohibition
    is_output: bool = False
    is_destination: bool = False  # something is created in it
    is_example: bool = False
    is_hedged: bool = False


@lru_cache(maxsize=8)
def classify_context(masked_text: str, start: int, end: int) -> Cues:
    """Return the cues for the token at `start:end` of `masked_text`, a block with its code spans masked."""
    before = _SENTENCE_END.split(masked_text[max(start - 2 * _WINDOW, 0) : start])[-1]
    after = _SENTENCE_END.split(masked_text[end : end + _WINDOW], 1)[0]
    before, after = (re.sub(f"{MASK}+", MASK, re.sub(r"\s+", " ", text)).lower() for text in (before, after))
    clause = _CLAUSE_END.split(before)[-1][-_WINDOW:]
    description = re.sub(r"^[\s*]*(?:[|—–:#]|-\s)", " ", after)
    return Cues(
        is_absent=bool(
            _REMOVAL_BEFORE.search(clause)
            or _CONDITION.search(clause)
            or (_OPTIONAL_BEFORE.search(clause) and not _PARAMETER_AFTER.match(after))
            or _REMOVAL_AFTER.match(description)
        ),
        is_negated=bool(_NEGATION.search(clause)),
        is_output=bool(_OUTPUT.search(clause) and not _ADDITION_TO.search(clause)),
        is_destination=bool(_CREATION.search(clause) and not _INSERTION.search(clause)),
        is_example=bool(EXAMPLE.search(_FINISHED_EXAMPLE.sub("", before))),
        is_hedged=bool(HEDGE.search(before) or HEDGE.search(after) or _ARROW_AFTER.match(after)),
    )


def is_created(text_before: str) -> bool:
    """Return whether the token after `text_before` is something that the reader is told to create."""
    return bool(re.search(r"(?i)\b(?:add|create|write) (?:an? )?(?:new )?$", text_before))


def get_last_sentence(masked_text: str) -> str:
    return _SENTENCE_END.split(masked_text.rstrip(". \n"))[-1].lower()
