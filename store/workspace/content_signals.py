"""Judge a candidate file by its text. Hooks may run this, so it uses patterns and no Markdown parser."""

import re

from docurator.store.markdown.imports import find_prose_imports

_FENCED_BLOCK = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.M | re.S)
_CODE_SPAN_OR_COMMENT = re.compile(r"`[^`\n]*`|<!--.*?(?:-->|\Z)", re.S)
_GLOSSARY_TITLE = (
    r"(?:(?:key|core|domain|project|product|shared|common|business|canonical|important) )*"
    r"(?:glossary(?: of terms)?|terminology|vocabulary|ubiquitous language|domain (?:language|terms)"
    r"|key terms|术语表?|術語表?|词汇表|用語集?|용어집)"
)
_GLOSSARY_HEADING = re.compile(
    rf"^#{{1,6}} +([\W\d]{{0,8}}?{_GLOSSARY_TITLE}(?: *[(（:—-].{{0,60}}?)?)[ #]*$", re.M | re.I
)
_CONTEXT_GLOSSARY = re.compile(
    rf"^#{{1,6}} +(?:language|terms)\b|_Avoid_|^# .{{0,60}} {_GLOSSARY_TITLE}\s*$", re.M | re.I
)
_LABEL_START = r"^(?:#{1,6} |[-*>|] )?[ *_\d.]{0,8}"
_DECISION_LABEL = re.compile(
    rf"{_LABEL_START}(?:decision(?: outcome)?|决策|决定|決定)[ *_]{{0,4}}(?:[:：|]|$)", re.M | re.I
)
_SUPPORTING_LABEL = re.compile(
    rf"{_LABEL_START}(?:status|context(?: and problem statement)?|consequences|rationale|why|deciders"
    r"|状态|背景|理由)[ *_]{0,4}(?:[:：|]|$)",
    re.M | re.I,
)
_LOG_MARKER = re.compile(
    r"\b20\d\d-\d\d-\d\d\b|\b(?:ADR|DEC|D)[- ]?\d|\b(?:we|I) (?:chose|decided|picked|rejected|considered)\b"
    r"|^#.{0,60}\b(?:(?:design|architect\w+|technical|key) decisions?|decisions? (?:log|records?))\b"
    r"|\b(?:trade-?offs?|alternatives?|supersede[sd])\b",
    re.M | re.I,
)
_LOG_ENTRY = re.compile(r"^(?:#{2,6}|[-*|]) .{0,80}?\b(?:20\d\d-\d\d-\d\d\b|(?:ADR|DEC|D)[- ]?\d)", re.M)
_API_DIRECTIVE = re.compile(r"^(?:::: +[\w.]+\.\w+|\.\. auto\w+::|`{3}\{auto\w+\})", re.M)
_SITE_FRONT_MATTER = re.compile(
    r"\A---\n(?:(?!---).*\n){0,30}?(?:sidebar\w*|slug|permalink|layout|nav_order):"
)
_TEMPLATE_SYNTAX = re.compile(r"\{\{ ?cookiecutter\.|^\{%-? ?(?:if|for) |^<%[-=_ ]|^name: .{0,2}\{\{", re.M)


def _remove_code(text: str) -> str:
    return _CODE_SPAN_OR_COMMENT.sub("", _FENCED_BLOCK.sub("", text))


def find_imports(text: str) -> list[str]:
    """Return the `@path` targets in `text` as written, outside code and comments."""
    return [target for _, target in find_prose_imports(_FENCED_BLOCK.sub("", text))] if "@" in text else []


def find_glossary_headings(text: str) -> list[str]:
    """Return the headings, such as "Terminology", that introduce a glossary inside another file."""
    return _GLOSSARY_HEADING.findall(_FENCED_BLOCK.sub("", text))


def is_context_glossary(text: str) -> bool:
    """Return whether a file named `CONTEXT.md` defines terms."""
    return bool(_CONTEXT_GLOSSARY.search(text) or find_glossary_headings(text))


def has_record_structure(text: str) -> bool:
    """Return whether `text` has a decision field and a field such as status or context."""
    return bool(_DECISION_LABEL.search(text) and _SUPPORTING_LABEL.search(text))


def has_decision_markers(text: str) -> bool:
    """Return whether `text` has any label, id, date or phrase that is typical of decisions."""
    return bool(_SUPPORTING_LABEL.search(text) or _DECISION_LABEL.search(text) or _LOG_MARKER.search(text))


def has_log_entries(text: str) -> bool:
    """Return whether a heading, bullet or row outside code has a date or a decision id."""
    return bool(_LOG_ENTRY.search(_remove_code(text)))


def is_api_page(text: str) -> bool:
    return bool(_API_DIRECTIVE.search(text))


def is_tutorial(text: str) -> bool:
    """Return whether `text`, named like a decision log, documents a product feature called "decision"."""
    prose, block_count = _FENCED_BLOCK.subn("", text)
    return (block_count > 1 or is_api_page(text)) and not has_decision_markers(prose)


def is_instruction_sample(text: str) -> bool:
    """Return whether a file named like instructions is a site page or an unrendered template."""
    return bool(_SITE_FRONT_MATTER.match(text) or _TEMPLATE_SYNTAX.search(_remove_code(text)))
