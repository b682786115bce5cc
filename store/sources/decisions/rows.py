"""Parse decisions written as table rows."""

import re

from docurator.store.markdown.document import Block, Document
from docurator.store.markdown.inline import extract_plain_text
from docurator.store.markdown.tables import unescape_cell
from docurator.store.sources.decisions.bullets import BOLD_PATTERN
from docurator.store.sources.decisions.entry import (
    DecisionSource,
    FieldValues,
    HeadingContext,
    attach_record_link,
    build_decision,
)
from docurator.store.sources.decisions.fields import parse_line_fields
from docurator.store.sources.decisions.label_parser import classify_label
from docurator.store.sources.decisions.titles import split_title

_NEW_CLAUSE_PATTERN = re.compile(r" ?[—–]| - |\. | [A-Z][a-z]* [a-z]")
_TOPIC_HEADERS = ("topic", "subject", "主题")


def map_columns(table: Block) -> dict[str, int]:
    """Map each role to its column index, or return {} if `table` is not a decision table.

    The "title" role maps to the column that names the decision.
    """
    header = [extract_plain_text(cell).lower() for cell in table.children[0].cells]
    exact_matches = [(classify_label(cell), column) for column, cell in enumerate(header)]
    word_matches = [
        (classify_label(word), index)
        for role, index in exact_matches
        if not role
        for word in header[index].replace("/", " ").split()
    ]
    columns_by_role = dict(
        reversed(
            exact_matches + [(role, index) for role, index in word_matches if role != "number" or index == 0]
        )
    )
    if "decision" not in columns_by_role and not (
        "title" in columns_by_role and {"status", "date", "why"} & columns_by_role.keys()
    ):
        return {}
    title_columns = sorted(columns_by_role[role] for role in ("title", "decision") if role in columns_by_role)
    sample_title = split_title(table.children[-1].cells[title_columns[0]])
    skip_first_column = header[title_columns[0]] in _TOPIC_HEADERS or (
        sample_title.id and not sample_title.text
    )
    return columns_by_role | {"title": title_columns[-1] if skip_first_column else title_columns[0]}


def _extract_row_values(row: Block, columns_by_role: dict[str, int]) -> FieldValues:
    """Return the values of `row` by role, including labelled lines in a cell for roles without a column."""
    values: FieldValues = {}
    cells = []
    for cell in row.cells:
        cell_text, *extra_lines = unescape_cell(cell).split("\n")
        for text in extra_lines:
            field = next(
                (f for f in parse_line_fields(text) if f.role in ("status", "supersedes", "why")), None
            )
            if field:
                values.setdefault(field.role, text[field.column :])
            else:
                cell_text += "\n" + text
        cells.append(cell_text)
    return {
        role: cells[column] for role, column in columns_by_role.items() if cells[column].strip("—–- ")
    } | values


def locate_entries(document: Document, table: Block, context: HeadingContext) -> list[DecisionSource]:
    columns_by_role = map_columns(table)
    body_rows = table.children[1:] if columns_by_role else []
    has_numbered_titles = all(
        split_title(row.cells[columns_by_role["title"]]).id for row in body_rows[:1] + body_rows[-1:]
    )
    entries = []
    for row in body_rows:
        values = _extract_row_values(row, columns_by_role)
        title_text, _, extra_text = values.get("title", "").partition("\n")
        bold_match = BOLD_PATTERN.match(title_text)
        remainder = title_text[bold_match.end() :] if bold_match else ""
        if (
            bold_match
            and remainder.strip()
            and (bold_match[2].endswith((".", "。")) or _NEW_CLAUSE_PATTERN.match(remainder))
        ):
            title_text, extra_text = bold_match[0], f"{remainder.lstrip(' :：—–-.')}\n{extra_text}"
        title = split_title(title_text)
        number = split_title(extract_plain_text(values.get("number", "")))
        if title.id != number.id and ("number" in columns_by_role or not has_numbered_titles):
            title = title._replace(start=0, id=number.id, id_span=None, date_span=None)
        if any(map(str.isalnum, title.text)) and "YYYY" not in values.get("date", ""):
            values["prose"] = extra_text or values.get("other", "")
            if columns_by_role.get("decision") == columns_by_role["title"]:
                del values["decision"]
            decision = build_decision(document.path, row.start, row.end, title, values, context)
            decision = attach_record_link(decision, document, row.cells)
            entries.append(DecisionSource("row", decision, title, row.start, [], values, context, table))
    return entries
