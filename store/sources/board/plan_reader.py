"""Parse a plan file's status and count its checked and total checkboxes."""

import re

from docurator.store.core.entries import WorkPlan
from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Document, walk_blocks
from docurator.store.sources.board import outline
from docurator.store.sources.parse_result import ParseResult

_STATUS_LINE = r"(?im)^[-*> _]{0,6}(?:status|状态)[*_ ]{0,3}[:：][*_` ]{0,5}([\w -]{1,30})"


def read_document(document: Document) -> ParseResult:
    stem = outline.get_stem(document.path)
    if re.fullmatch(r"0+[-_ ]template", stem.lower()):
        return ParseResult(format="template")
    status_match = re.search(
        _STATUS_LINE, document.get_text(document.front_matter.end, document.front_matter.end + 20)
    )
    status = normalize_name(document.front_matter.get("status") or (status_match[1] if status_match else ""))
    checkbox_states = [
        checkbox[1] for checkbox in map(outline.match_checkbox, walk_blocks(document.blocks)) if checkbox
    ]
    plan = WorkPlan(
        document.front_matter.get("id") or f"plan-{stem}",
        outline.get_title(document),
        document.path,
        1,
        max(len(document.lines), 1),
        "-".join(status.replace("_", " ").split()),
        sum(bool(state.strip()) for state in checkbox_states),
        len(checkbox_states),
    )
    return ParseResult(
        (plan,),
        outline.list_front_matter_diagnostics(document),
        "plan",
        outline.get_verification_date(document),
    )
