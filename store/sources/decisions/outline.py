"""Build the heading tree of a log and classify each section by its heading text."""

import copy
import re
from typing import Self

from docurator.store.core.status import parse_status
from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.markdown.sections import Section, build_section_tree
from docurator.store.sources.decisions.fields import list_top_level_blocks
from docurator.store.sources.decisions.label_parser import classify_label
from docurator.store.sources.decisions.titles import Title, split_title

_TEMPLATE_HEADING_PATTERN = re.compile(
    r"YYYY|NNN|XXX|^\W*(?i:(\w+ ){0,2}template)\W*($|[(（]|for )|^.{0,6}(模板|テンプレート|템플릿)($|[(（])"
    r"|^\W*(?i:modelo|plantilla|modèle|vorlage|шаблон)( de)?( ADR)?\W*$"
)
_META_HEADING_PATTERN = re.compile(
    r"(?i)^\W*(\w+ ){0,2}(format|legend|index|contents|open questions)\W*($|[(（])|^\W*how (to|this) "
    r"|^\W*(purpose|overview|introduction|about|usage|summary|conventions|change ?log|see also)\W*$"
    r"|^.{0,6}(目录|索引|格式|说明)($|[(（])"
)
# Unlike "Export format", these headings are never decisions, even when numbered.
_APPENDIX_PATTERN = re.compile(
    r"(?i)\W*(related (links|doc\w*)|(revision|change|document) history|next (steps|actions)|open questions"
    r"|time spent( (per|by|on each) \w+)?|lessons learn(ed|t)|acknowledge?ments|questions (for|I|we)\b.*"
    r"|(next|future) improvements\b.*"
    r"|(修订|变更|更新)记录|目次|[更改変][新訂更]履歴|목차|(개정|변경) 이력)\W*"
)
_DECISION_LIST_PATTERN = re.compile(
    r"(?i)^\W*(\S+ ){0,3}(decisions|decision (log|records?)|log|entries|adrs)\W*($|\()"
    r"|(决策|决定)(记录|日志|列表)?$"
)
_UNDECIDED_PATTERN = re.compile(
    r"(?i)^\W*(future|upcoming|unresolved|outstanding)\b|to (be )?(ma[dk]e|decided?)\W*$"
)
_EARLIER_LIST_PATTERN = re.compile(
    r"(?i)\W*((earlier|previous|prior|older|past|inherited) (\w+ )?decisions|carried over"
    r"|(早期|历史|以往)决策)\W*"
)
_AMENDMENT_PATTERN = re.compile(
    r"(?i)\b(update[ds]?|amend\w*|addend\w*|revis\w+|review\w*|follow.?up|correction|notes?|status"
    r"|outcome)\b|更新|补充|修订|追記"
)
_TIMESTAMP_PATTERN = re.compile(r"\W{0,2}\[(\d{4}|YYYY)-")


class DecisionSection(Section):
    """A section of a decision log.

    A section with a `role`, such as `## Rationale`, is a field of an entry.
    """

    def __init__(self, heading: Block | None, parent: Self | None, title: Title, role: str = "") -> None:
        super().__init__(heading, parent)
        self.title, self.role = title, role

    def copy_without_blocks(self) -> Self:
        section = copy.copy(self)
        section.blocks = []
        return section

    @property
    def is_template(self) -> bool:
        """Whether the section is a template for new entries."""
        return not (self.title.id or self.title.date_span) and bool(
            _TEMPLATE_HEADING_PATTERN.search(extract_plain_text(self.heading.text))
        )

    @property
    def is_meta_section(self) -> bool:
        """Whether the section describes the log itself or is an appendix."""
        title = self.title
        if title.has_labelled_id or title.date_span or title.has_decision_label:
            return False
        return bool(is_appendix(title.text) or (not title.id and _META_HEADING_PATTERN.search(title.text)))

    @property
    def is_decision_list(self) -> bool:
        return not self.title.has_labelled_id and bool(_DECISION_LIST_PATTERN.search(self.title.text))

    @property
    def is_earlier_list(self) -> bool:
        """Whether the section collects decisions from before the log had its present format."""
        return bool(_EARLIER_LIST_PATTERN.fullmatch(self.title.text))

    @property
    def status(self) -> str:
        """The status that a heading such as `Rejected` or `Superseded decisions` gives its entries, or ""."""
        if self.title.has_entry_marker:
            return ""
        status_match = parse_status(self.title.text)
        if (
            status_match
            and status_match.is_first_word
            and (status_match.is_only_word or self.is_decision_list)
        ):
            return status_match.status
        return "proposed" if _UNDECIDED_PATTERN.search(self.title.text) else ""


def is_appendix(title: str) -> bool:
    return bool(_APPENDIX_PATTERN.fullmatch(title))


def starts_with_timestamp(text: str) -> bool:
    """Return whether `text` starts with a bracketed timestamp, as appended memory bank entries do."""
    return bool(_TIMESTAMP_PATTERN.match(text))


def _starts_new_entry(role: str, text: str) -> bool:
    """Return whether `text` starts a new entry. If `role` is "decision", the date needs no brackets."""
    date_span = role == "decision" and split_title(text[:80]).date_span
    return starts_with_timestamp(text) or bool(date_span and date_span[0] == 0)


def _is_misnested(title: Title, parent: DecisionSection) -> bool:
    """Return whether the heading `title` is no part of the entry `parent`, though its level is deeper."""
    if not (parent.title.has_entry_marker and parent.title.text and parent.blocks) or parent.is_decision_list:
        return False
    is_dated_entry = title.date_span and title.text and not _AMENDMENT_PATTERN.search(title.text)
    return bool((is_dated_entry and parent.title.date_span) or _EARLIER_LIST_PATTERN.fullmatch(title.text))


def _continues_numbering(title: Title, siblings: list[DecisionSection]) -> bool:
    """Return whether `title`, such as "8. Tradeoffs", has the next number after several numbered entries."""
    previous_ids = [section.title.id for section in siblings[-2:] if not section.role]
    return title.id.isdecimal() and previous_ids == [str(int(title.id) - offset) for offset in (2, 1)]


def build_outline(document: Document) -> DecisionSection:
    """Return the root of the section tree of `document`.

    An entry appended under the last subsection of the previous entry is not nested in that subsection.
    """
    blocks = list_top_level_blocks(document)

    def create_section(index: int, current_section: DecisionSection) -> DecisionSection:
        block = blocks[index]
        title = split_title(block.text)
        role = "" if title.has_labelled_id or title.date_span else classify_label(block.text)
        if role == "date" and not any(
            re.search(r"\d{4}|YYYY", next_block.leading_text) for next_block in blocks[index + 1 : index + 2]
        ):
            role = ""  # "Data" is the Portuguese date label, but a topic in English.
        starts_entry = (
            title.has_entry_marker and not role and not title.id[:1].isdigit()
        ) or title.has_labelled_id
        starts_entry = starts_entry or (
            role in ("", "decision")
            and any(
                _starts_new_entry(role, next_block.leading_text)
                for next_block in blocks[index + 1 : index + 2]
            )
        )
        parent = current_section.find_parent(block.level)
        while starts_entry and parent.role:
            parent = parent.find_parent(parent.level)
        if _is_misnested(title, parent):
            parent = parent.find_parent(parent.level)
        if role in ("number", "title", "tags") or (role and _continues_numbering(title, parent.children)):
            role = ""
        return DecisionSection(block, parent, title, role)

    return build_section_tree(DecisionSection(None, None, split_title("")), blocks, create_section)[0]
