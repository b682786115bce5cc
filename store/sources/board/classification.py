"""Distinguish a board from a design note that is also named STATE.md or STATUS.md."""

import re

from docurator.store.core.text import normalize_name
from docurator.store.markdown.document import Document, walk_blocks
from docurator.store.sources.board.outline import get_stem, get_title, match_checkbox

_DESIGN_TITLE = (
    r"\bstate[ -](?:management|machines?|model|architecture|handling|design|diagram|persistence|stores?)\b"
    r"|\b(?:managing|application|app|ui|client|component|frontend|shared|global|reactive) state\b"
    r"|\bstatus codes?\b|状态管理|状态机|状態管理|상태 관리"
    r"|gesti[oó]n de(?:l)? estado|gerenciamento de estado"
)
_STATE_MANAGEMENT_TERMS = (
    r"\b(store|reducer|redux|zustand|pinia|vuex|mobx|usestate|selector|mutation|mutate|immutable|dispatch"
    r"|reactive|subscribe|serialize|persist|transition|getter|setter|provider|restore|localstorage"
    r"|struct|enum|invariant)(?:e?[sd])?\b"
)
_PROGRESS_HEADING = (
    r"\b(?:progress|next|blocke\w+|to-?do|backlog|milestones?|roadmap|done|completed|shipped|log|phase|sprint"
    r"|queue|known issues|open questions|current (?:status|focus|position|work|task)|where we are"
    r"|working|pending|missing|implemented)\b"
    r"|进度|下一步|待办|已完成|进行中|里程碑|日志"
)
_PROGRESS_MARKER = r"\b20\d\d-\d\d-\d\d|\b(?:current[ _](?:goal|task)|next[ _]steps?|blockers?)\b|✅"
_NON_CODE_LANGUAGES = (
    "",
    "state",
    "text",
    "txt",
    "sh",
    "bash",
    "shell",
    "console",
    "powershell",
    "yaml",
    "md",
)


def is_design_note(document: Document) -> bool:
    """Return whether `document` describes software state and contains little progress tracking.

    The topic is inferred from the title, or else from the vocabulary and code blocks.
    """
    if not normalize_name(get_stem(document.path)).endswith(("state", "status")):
        return False
    blocks = list(walk_blocks(document.blocks))
    headings = [normalize_name(block.text) for block in blocks if block.level > 1]
    progress_heading_count = sum(bool(re.search(_PROGRESS_HEADING, heading)) for heading in headings)
    if re.search(_DESIGN_TITLE, normalize_name(get_title(document))):
        return progress_heading_count * 3 < max(len(headings), 1)
    text = document.get_text().lower()
    if (
        progress_heading_count * 8 > len(headings)
        or any(map(match_checkbox, blocks))
        or len(re.findall(_PROGRESS_MARKER, text)) > 2
    ):
        return False
    code_block_count = sum(
        block.kind == "fence" and block.info.strip().lower() not in _NON_CODE_LANGUAGES for block in blocks
    )
    design_score = len(set(re.findall(_STATE_MANAGEMENT_TERMS, text))) + min(code_block_count, 3)
    return design_score >= 3 and len(re.findall(r"state(?!ment)|状态|状態", text)) >= 5
