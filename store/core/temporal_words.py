"""Detect words that indicate temporary state, which does not belong in long-term memory."""

import re

_TEMPORAL_PATTERN = (
    r"(?i)\b(?:current(?:ly)?|latest|today|tonight|yesterday|tomorrow|this (?:batch|week|sprint|session)"
    r"|(?:(?<=\bis )|(?<=\bare )|(?<=\bstill )|(?<=\bnow ))running"  # not "a host running an agent"
    r"|temporar(?:y|ily)|test batch|for now|right now|at the moment)\b"
    r"|当前批次|当前|最新|今天|昨天|本轮|运行中|临时|暂时|测试批次"
)


def find_temporal_words(text: str) -> list[str]:
    return list(dict.fromkeys(word.lower() for word in re.findall(_TEMPORAL_PATTERN, text)))
