"""Walk the outline of a single-file log, whose headings are entries, groups or subsections of an entry."""

from itertools import takewhile

from docurator.store.markdown.document import Document
from docurator.store.sources.decisions import bullets, nested, rows
from docurator.store.sources.decisions.entry import (
    DecisionSource,
    HeadingContext,
    attach_record_link,
    build_decision,
    extract_field_values,
    trim_entry_end,
)
from docurator.store.sources.decisions.fields import scan_fields
from docurator.store.sources.decisions.outline import DecisionSection, build_outline, starts_with_timestamp
from docurator.store.sources.decisions.titles import split_title

_RATIONALE_ROLES = {"decision", "why", "context"}
_DECISION_ROLES = {*_RATIONALE_ROLES, "status", "date"}


def _list_table_columns(section: DecisionSection) -> list[dict[str, int]]:
    """Return the role-to-column mapping of each decision table in `section`."""
    table_columns = (rows.map_columns(block) for block in section.blocks if block.kind == "table")
    return [columns for columns in table_columns if "decision" in columns]


def _contains_decision_list(section: DecisionSection) -> bool:
    return section.is_decision_list or bool(_list_table_columns(section))


def _is_plain_section(section: DecisionSection) -> bool:
    """Return whether `section` has no number, date, role, status or subsections.

    Templates and sections that describe the log are not plain.
    """
    is_classified = section.role or section.status or section.is_meta_section or section.is_template
    return not (section.title.has_entry_marker or is_classified or section.children)


class LogParser:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.entries: list[DecisionSource] = []
        self.skipped_line_count = 0  # lines known to contain no decisions
        self.unread_table_lines: list[int] = []
        self._parse_group(build_outline(document), HeadingContext(), True)

    def _parse_group(self, section: DecisionSection, context: HeadingContext, is_decision_list: bool) -> None:
        """Collect the entries in `section`. If `is_decision_list` is true, every bullet is a decision."""
        document, children = self.document, section.children
        context = context._replace(is_earlier_list=section.is_earlier_list)
        row_entries = [
            s
            for block in section.blocks
            if block.kind == "table"
            for s in rows.locate_entries(document, block, context)
        ]
        if section.is_earlier_list and not row_entries:
            self.unread_table_lines += [block.start for block in section.blocks if block.kind == "table"]
        nested_entries, blocks = (
            nested.locate_entries(document, section.blocks, context)
            if is_decision_list
            else ([], section.blocks)
        )
        entry_starts = list(bullets.iter_entry_starts(document, blocks))
        if is_decision_list and not (entry_starts or row_entries or children):
            entry_starts = list(bullets.iter_entry_starts(document, blocks, include_unmarked=True))
        self.entries += (
            row_entries
            + nested_entries
            + bullets.locate_entries(document, entry_starts, section.body_end, context)
        )
        has_entry_siblings = is_decision_list and sum(map(_contains_decision_list, children)) * 3 < len(
            children
        )
        is_grouped_by_topic = self._is_grouped_by_topic(children)
        for index, child in enumerate(children):
            if (
                child.heading.level == 1
                and index == 0
                and (child.is_decision_list or not child.title.has_entry_marker)
            ):
                self._parse_group(child, context, True)
            elif is_grouped_by_topic and _is_plain_section(child) and not self._has_decision_fields(child):
                self._parse_group(child, context, bullets.count_bold_statements(child.blocks) > 0)
            elif child.role in ("", "decision"):
                following_sections = (children[n] for n in range(index + 1, len(children)))
                sibling_sections = list(
                    takewhile(lambda s: s.role not in ("", "decision"), following_sections)
                )
                self._parse_section(child, sibling_sections, context, has_entry_siblings)
            elif not self.entries:
                self.skipped_line_count += child.end - child.heading.start

    def _parse_section(
        self,
        section: DecisionSection,
        sibling_sections: list[DecisionSection],
        context: HeadingContext,
        has_entry_siblings: bool,
    ) -> None:
        """Classify `section` and collect its entries.

        `sibling_sections` are the following sections that belong to the same entry, such as `## Rationale`.
        """
        title, line_count = section.title, section.end - section.heading.start
        date_text = title.get_span_text(title.date_span)
        if section.is_template or (
            section.is_meta_section and not self._has_decision_fields(section, {"decision", "why"})
        ):
            self.skipped_line_count += line_count
        elif date_text and not title.text and not title.id:
            dated_context, previous_count = (
                context._replace(date_block=section.heading, date=date_text),
                len(self.entries),
            )
            self._parse_group(section, dated_context, True)
            if len(self.entries) == previous_count:
                self._parse_untitled_section(section, [], dated_context)
        elif section.role == "decision" or (not title.has_entry_marker and self._starts_with_date(section)):
            self._parse_untitled_section(section, sibling_sections, context)
        elif status := section.status:
            self.skipped_line_count += line_count * (status != "active")
            self._parse_group(
                section, context._replace(status="" if status == "active" else status), status == "active"
            )
        elif section.is_earlier_list or self._is_work_session(section):
            self._parse_group(section, context._replace(date=date_text or context.date), True)
        elif self._is_group(section) and not (has_entry_siblings and self._is_single_decision(section)):
            self._parse_group(
                section, context._replace(date=date_text or context.date), section.is_decision_list
            )
        else:
            self._parse_heading_entry(section, sibling_sections, context)

    def _has_decision_fields(self, section: DecisionSection, roles: set[str] = _DECISION_ROLES) -> bool:
        """Return whether `section` has a labelled line or a subsection with one of `roles`."""
        fields = scan_fields(self.document, section.heading.end, section.body_end)
        return any(part.role in roles for part in fields) or any(
            part.role in roles for part in section.children
        )

    def _is_grouped_by_topic(self, sections: list[DecisionSection]) -> bool:
        """Return whether the headings of `sections` are only topics for the bold statements below them."""
        statement_counts = [bullets.count_bold_statements(s.blocks) for s in sections if _is_plain_section(s)]
        has_many_statements = sum(statement_counts) > len(sections) and sum(
            map(bool, statement_counts)
        ) * 2 >= len(sections)
        return has_many_statements and sum(map(self._has_decision_fields, sections)) * 4 <= len(sections)

    def _is_work_session(self, section: DecisionSection) -> bool:
        """Return whether `section` is a day's work whose decisions are bullets tagged `[DECISION]`."""
        entry_starts = bullets.iter_entry_starts(self.document, section.blocks)
        return bool(section.title.date_span) and any(
            start.title.has_decision_label and start.title.source.lstrip("*`")[:1] in "[【"
            for start in entry_starts
        )

    def _is_single_decision(self, section: DecisionSection) -> bool:
        """Return whether the rows or bullets of `section` can be the parts of one decision.

        This requires that they have no number, date or status.
        """
        if section.children or any(bullets.iter_entry_starts(self.document, section.blocks)):
            return False
        table_columns = _list_table_columns(section)
        if any({"number", "date", "status"} & columns.keys() for columns in table_columns):
            return False
        return bool(section.title.id or (table_columns and section.heading.level > 2))

    def _starts_with_date(self, section: DecisionSection) -> bool:
        entry_start = next(bullets.iter_entry_starts(self.document, section.blocks[:1]), None)
        has_leading_date = (
            entry_start and entry_start.title.date_span and entry_start.line == section.blocks[0].start
        )
        return bool(has_leading_date and not section.children)

    def _is_group(self, section: DecisionSection) -> bool:
        title, is_list_heading = section.title, section.is_decision_list and not section.title.date_span
        subsections = [child for child in section.children if not child.role]
        if title.has_labelled_id:
            return (
                title.id[0].isalpha()
                and bool(subsections)
                and all(child.title.has_labelled_id for child in subsections)
            )
        table_columns = _list_table_columns(section)
        if any(child.title.has_labelled_id for child in subsections) or (
            is_list_heading and (subsections or table_columns)
        ):
            return True
        if (
            not title.has_entry_marker
            and len(list(bullets.iter_entry_starts(self.document, section.blocks))) > 1
        ):
            return True
        if self._has_decision_fields(section, _RATIONALE_ROLES):
            return False
        if not title.date_span and any({"number", "status"} <= columns.keys() for columns in table_columns):
            return True
        if title.has_entry_marker or self._has_decision_fields(section):
            has_numbered_subsections = any(child.title.id.startswith(title.id + ".") for child in subsections)
            return (
                has_numbered_subsections
                or any(map(self._has_decision_fields, subsections))
                or (is_list_heading and not title.has_decision_label)
            )
        return bool(subsections or table_columns or is_list_heading)

    def _split_appended_entries(
        self, section: DecisionSection, sibling_sections: list[DecisionSection]
    ) -> tuple[int, list[bullets.EntryStart], int]:
        """Return the entry's end line, the timestamped paragraphs appended to it, and their end line."""
        last_section = sibling_sections[-1] if sibling_sections else section
        while last_section.children:
            last_section = last_section.children[-1]
        title_line = section.blocks[0].start if section.blocks and not section.title.has_entry_marker else 0
        timestamped_starts = [
            entry_start
            for entry_start in bullets.iter_entry_starts(self.document, last_section.blocks)
            if entry_start.block.kind == "paragraph"
            and starts_with_timestamp(entry_start.title.source)
            and entry_start.line > title_line
        ]
        return (
            timestamped_starts[0].line if timestamped_starts else last_section.end,
            timestamped_starts,
            last_section.end,
        )

    def _parse_untitled_section(
        self, section: DecisionSection, sibling_sections: list[DecisionSection], context: HeadingContext
    ) -> None:
        """Collect entries whose title is body text, as below a memory bank's `## Decision` heading."""
        document = self.document
        end, timestamped_starts, appended_end = self._split_appended_entries(section, sibling_sections)
        blocks = [block for block in section.blocks if block.start < end]
        entry_starts = [
            entry_start
            for entry_start in bullets.iter_entry_starts(document, blocks)
            if entry_start.line < end
        ]
        bullet_starts = [
            entry_start
            for entry_start in bullets.iter_entry_starts(document, blocks[:1], include_unmarked=True)
            if entry_start.line < end
        ]
        entry_starts = (
            [entry_start for entry_start in entry_starts if entry_start.title.date_span]
            or entry_starts
            or bullet_starts
        )
        entry_starts = entry_starts or bullets.find_first_entry_start(document, blocks)
        is_date_heading = context.date_block is section.heading
        if len(entry_starts) == 1 and (
            sibling_sections or section.children or section.role or is_date_heading
        ):
            start = entry_starts[0].line if is_date_heading else section.heading.start
            self.entries.append(bullets.parse_entry(document, entry_starts[0], start, end, context))
        else:
            self.entries += bullets.locate_entries(
                document, entry_starts, min(end, section.body_end), context
            )
            self.skipped_line_count += end - min(end, section.body_end)
        self.entries += bullets.locate_entries(document, timestamped_starts, appended_end, context)
        if not entry_starts and not is_date_heading:
            self._parse_group(section.copy_without_blocks(), context, False)

    def _parse_heading_entry(
        self, section: DecisionSection, sibling_sections: list[DecisionSection], context: HeadingContext
    ) -> None:
        document, heading, title = self.document, section.heading, section.title
        end, timestamped_starts, appended_end = self._split_appended_entries(section, sibling_sections)
        end = trim_entry_end(document, heading.end - 1, end)
        fields = scan_fields(document, heading.end, end)
        values = extract_field_values(document, fields, heading.end, end)
        fallback_title = values.get("title") or values.get("decision") or values["prose"]
        effective_title = (
            title if title.text else split_title(fallback_title.partition("\n")[0])._replace(id=title.id)
        )
        if effective_title.text:
            values["date"] = values.get("date") or title.get_span_text(title.date_span)
            decision = build_decision(document.path, heading.start, end, effective_title, values, context)
            decision = attach_record_link(decision, document, [heading.text])
            self.entries.append(
                DecisionSource("heading", decision, title, heading.start, fields, values, context)
            )
        self.entries += bullets.locate_entries(document, timestamped_starts, appended_end, context)
