"""Convert the text fields of an entry to a `Term`."""

import re
from itertools import takewhile

from docurator.store.core.dates import find_date
from docurator.store.core.entries import Term
from docurator.store.core.status import parse_term_status
from docurator.store.core.text import normalize_name
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.sources.glossary import EMPTY_VALUES, keywords
from docurator.store.sources.glossary.escaping import escape_name, split_inline_fields, unescape_text
from docurator.store.sources.glossary.frequency import parse_frequency

_REPLACEMENT = re.compile(
    r"(?i)(?:\b(?:use|see|replaced by|renamed to|superseded by|in favou?r of)\b:?|改用|改为|请使用|更名为) ?"
    r"(?:\*\*((?:\\.|[^\\])+?)\*\*|`([^`]+)`|\[([^\]]+)\]|[\"“「]([^\"”」]+)|([^.,;。，；)）\n]+))"
)
_LIST_END = r"(?<!\w\.\w)\.(?:\s|$)|。| [—–] | -- "
_LIST_TOKEN = re.compile(
    rf"""(?P<end>{_LIST_END})|[(（][^()（）]*[)）]|"([^"]+)"|“([^”]+)”"""
    rf"""|((?:`[^`]*`|(?!{_LIST_END}| \()[^,;，；、\n"“（])+)"""
)


def parse_name_list(text: str) -> tuple[str, ...]:
    """Return the names in a list such as `"bag" (too vague), basket`, without their remarks."""
    if not text:
        return ()
    items = takewhile(lambda match: not match["end"], _LIST_TOKEN.finditer(text))
    names = (extract_plain_text(match[match.lastindex]) for match in items if match.lastindex)
    return tuple(name for name in names if name.lower() not in (*EMPTY_VALUES, "or", "and"))


def format_name_list(names: list[str]) -> str:
    """Format `names` as text that `parse_name_list` parses back to the same names."""
    sources = (escape_name(name) for name in names)
    quoted = (
        source
        if parse_name_list(source) == (extract_plain_text(source),)
        else f"“{source}”"
        if '"' in source
        else f'"{source}"'
        for source in sources
    )
    return ", ".join(quoted)


def apply_head_markup(term: Term, head: str, fields: dict[str, str]) -> Term:
    """Return `term` with the status or alias that the markup in `head` implies.

    Examples are `~~Old~~`, `**Old** (deprecated):` and `**Order** (PO):`.
    """
    if re.search(r"(?<!\\)~~", head) or keywords.DEPRECATED_MARKER.search("x" + head):
        return term._replace(status="deprecated", replaced_by=_find_replacement(fields))
    remark = re.search(r"[*`] ?[(（]([A-Z\u3040-\u9fff][\w .-]{1,30})[)）]", head)
    if remark and remark[1] not in term.name:
        return term._replace(aliases=(*term.aliases, remark[1]))
    return term


def decode_fields(fields: dict[str, str]) -> dict[str, str]:
    """Return `fields` unescaped, with the definition's inline fields extracted to separate keys."""
    definition, inline_fields = split_inline_fields(fields.get("definition", ""))
    explicit_fields = {field: text for field, text in fields.items() if text.lower() not in EMPTY_VALUES}
    return {
        field: unescape_text(text)
        for field, text in (inline_fields | explicit_fields | {"definition": definition}).items()
    }


def _infer_status(fields: dict[str, str], section: str) -> str:
    status_text = fields.get("status", "")
    if (
        fields.get("deprecated", "no").lower() not in ("no", "false", "否")
        or any(
            text and keywords.DEPRECATED.match(text) for text in (status_text, fields.get("type"), section)
        )
        or keywords.DEPRECATED_MARKER.search(fields["definition"][:40])
    ):
        return "deprecated"
    return parse_term_status(status_text)


def _find_replacement(fields: dict[str, str]) -> str:
    note = fields.get("deprecated", "")
    for text in (note, fields.get("deprecated_meaning", ""), fields.get("status", ""), fields["definition"]):
        if match := _REPLACEMENT.search(text[:400]):
            return extract_plain_text(match[match.lastindex or 0]).removesuffix(" instead")
        if text is note and text[:1] in ("*", "`", "["):
            return extract_plain_text(note).rstrip(".。")
    return ""


def build_term(name: str, fields: dict[str, str], path: str, start: int, end: int, section: str) -> Term:
    """Build a `Term` from `fields`, which must be a result of `decode_fields`."""
    status = _infer_status(fields, section)
    date = find_date(fields["modified"]) if "modified" in fields else None
    get_field = fields.get
    return Term(
        f"term:{normalize_name(name)}",
        name,
        fields["definition"],
        path,
        start + 1,
        end,
        status,
        section,
        get_field("type", ""),
        get_field("boundary", ""),
        get_field("source", ""),
        get_field("maintenance", ""),
        get_field("deprecated_meaning", ""),
        _find_replacement(fields) if status == "deprecated" else "",
        parse_name_list(get_field("aliases", "")),
        parse_name_list(get_field("avoid", "")),
        date.day if date else "",
        parse_frequency(get_field("frequency", "")),
    )
